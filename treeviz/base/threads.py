"""Array work is shared among the cores, as NumPy and pandas release the GIL in large steps."""

import os
from collections.abc import Callable, Iterable
from typing import TypeVar

COUNT = min(os.cpu_count() or 1, 4)
_WORTHWHILE_CELLS = 1 << 17
Item = TypeVar("Item")
Result = TypeVar("Result")


def each(work: Callable[[Item], Result], items: Iterable[Item], cells: int) -> list[Result]:
    """`cells` is the size of all the work together."""
    if cells <= _WORTHWHILE_CELLS:
        return list(map(work, items))
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(COUNT) as pool:
        return list(pool.map(work, items))
