"""Cutting the scoring of a level into blocks, for the processor's cache and its cores."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from treeviz.base import threads
from treeviz.base.segments import Ints, starts_of
from treeviz.learn.frontier import Frontier

# Work is cut into blocks of about this many entries x attributes: few enough to stay in the
# processor's cache, and enough that NumPy does the work, which lets threads run side by side.
_BLOCK = 1 << 17


def blocks(attributes: Ints, cells: Ints, slots: Ints, rows: Ints) -> Iterator[tuple[Ints, Ints]]:
    """A few attributes at a time, with their cells in these rows as attributes x entries."""
    if not len(attributes):
        return
    gathered = np.empty((len(attributes), len(rows)), dtype=cells.dtype)
    step = max(1, _BLOCK // cells.shape[1])
    for start in range(0, len(rows), step):
        span = slice(start, start + step)
        gathered[:, span] = cells.take(rows[span], axis=0).T[slots[attributes]]
    size = max(1, _BLOCK // len(rows))
    for start in range(0, len(attributes), size):
        yield attributes[start : start + size], gathered[start : start + size]


def jobs(frontier: Frontier, width: int) -> list[tuple[slice, slice]]:
    """Pieces of work for the threads: runs of nodes, each with some or all of the attributes."""
    if not len(frontier):
        return []
    large = np.flatnonzero(frontier.lengths > _BLOCK)
    cuts = np.union1d(starts_of(frontier.starts // _BLOCK), [*large, len(frontier)]).tolist()
    is_uneven = len(cuts) <= 4 * threads.COUNT or len(large) > 0
    ways = min(width, threads.COUNT) if is_uneven and len(frontier.rows) * width > _BLOCK else 1
    return [
        (slice(start, stop), slice(way, None, ways))
        for start, stop in pairwise(cuts)
        for way in range(ways)
    ]
