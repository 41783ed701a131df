"""The scoring of a level is cut into blocks, for the processor's cache and its cores."""

from functools import cache
from itertools import pairwise

import numpy as np

from treeviz.base.segments import Ints, starts_of
from treeviz.tree.entries import Frontier

# Work is cut into blocks of about this many entries x attributes: few enough to stay in the
# processor's cache, and enough that NumPy does the work, which lets threads run side by side.
BLOCK = 1 << 17
_WORTH_A_BLOCK = 1 << 15
# NumPy fetches a row faster if its size is a power of two, up to this many bytes.
_QUICKEST_ROW = 32


@cache
def keep_freed_blocks() -> None:
    """Linux's allocator keeps up to twice the largest array that was ever freed. Without one, it
    returns each block's arrays to the system, and getting them back takes a fifth of the time."""
    np.empty(16 * BLOCK)


def by_row(cells: Ints) -> Ints:
    """Transpose attributes x rows, so that each row's cells lie side by side.

    That is faster deep in a tree, where a node's rows lie far apart.
    """
    width = len(cells)
    if 0 < width * cells.itemsize < _QUICKEST_ROW:
        width = 1 << (width - 1).bit_length()
    rows = np.zeros((cells.shape[1], width), dtype=cells.dtype)
    rows[:, : len(cells)] = cells.T
    return rows


def gathered(by_row: Ints, columns: Ints, rows: Ints) -> Ints:
    """Fetch some cells from the result of `by_row`, as an array of attributes x rows."""
    cells = np.empty((len(columns), len(rows)), dtype=by_row.dtype)
    step = max(1, BLOCK // by_row.shape[1])
    for start in range(0, len(rows), step):
        span = slice(start, start + step)
        cells[:, span] = by_row.take(rows[span], axis=0).T[columns]
    return cells


def blocks(cells: Ints, first: int = 0) -> list[slice]:
    """Slice an array of attributes x entries into blocks of a few attributes each."""
    size = max(1, BLOCK // cells.shape[1])
    return [slice(start, start + size) for start in range(first, len(cells), size)]


def is_worth_a_block(cells: int) -> bool:
    """Say whether so many cells repay the fixed cost of handling them apart from the others."""
    return cells > _WORTH_A_BLOCK


def jobs(frontier: Frontier, width: int, threads: int) -> list[tuple[slice, slice]]:
    """A job for one of the threads is a run of nodes, with some or all of the attributes."""
    if len(frontier.rows) <= 2 * BLOCK and threads == 1:
        return [(slice(0, len(frontier)), slice(None))]
    large = np.flatnonzero(frontier.lengths > BLOCK)
    bounds = np.union1d(starts_of(frontier.starts // BLOCK), [*large, len(frontier)]).tolist()
    is_uneven = len(bounds) <= 4 * threads or len(large) > 0
    parts = min(width, threads) if is_uneven else 1
    return [
        (slice(start, stop), slice(part, None, parts))
        for start, stop in pairwise(bounds)
        for part in range(parts)
    ]
