"""Array work is shared among the cores, as NumPy and pandas release the GIL in large steps."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

COUNT = min(os.cpu_count() or 1, 4)
_WORTHWHILE_CELLS = 1 << 18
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


def count_for(cells: int) -> int:
    """Say how many threads are worth starting, for work of this size in all."""
    return COUNT if cells > _WORTHWHILE_CELLS and has_spare_cores.get() else 1


def each(work: Callable[[Item], Result], items: Iterable[Item], cells: int) -> list[Result]:
    if count_for(cells) == 1:
        return list(map(work, items))
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(COUNT) as pool:
        return list(pool.map(work, items))
