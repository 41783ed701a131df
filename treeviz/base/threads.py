"""Array work is shared among the cores, as NumPy and pandas release the GIL in large steps."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

COUNT = min(os.cpu_count() or 1, 4)
_WORTHWHILE_CELLS = 1 << 17
Item = TypeVar("Item")
Result = TypeVar("Result")
has_spare_cores = ContextVar("has_spare_cores", default=True)


@contextmanager
def on_one_core() -> Iterator[None]:
    """While other processes keep the other cores busy, threads would only get in their way."""
    token = has_spare_cores.set(False)
    try:
        yield
    finally:
        has_spare_cores.reset(token)


def each(work: Callable[[Item], Result], items: Iterable[Item], cells: int) -> list[Result]:
    """`cells` is the size of all the work together."""
    if cells <= _WORTHWHILE_CELLS or not has_spare_cores.get():
        return list(map(work, items))
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(COUNT) as pool:
        return list(pool.map(work, items))
