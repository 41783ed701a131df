"""The scoring of a level is cut into blocks, for the processor's cache and its cores."""

from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from math import ceil

import numpy as np

from treeviz.base.segments import Ints, starts_of
from treeviz.tree.entries import Frontier

# Work is cut into blocks of about this many entries x attributes: few enough to stay in the
# processor's cache, and enough that NumPy does the work, which lets threads run side by side.
BLOCK = 1 << 17
_WORTH_A_BLOCK = 1 << 15
# NumPy fetches a row faster if its size is a power of two, up to this many bytes.
_QUICKEST_ROW = 32
# Nodes are scored together if their numbers of classes lie between the same two of these.
_CLASS_COUNTS = (12, 48, 192)


@cache
def keep_freed_blocks() -> None:
    """Make Linux keep freed memory, as getting each block's afresh takes a fifth of the time.

    Its allocator keeps up to twice the largest array that was ever freed, if that was under 32 MB.
    The second array comes out of the memory that is kept, and NumPy asks for huge pages for it.
    """
    for _ in range(2):
        np.empty(30 * BLOCK)


class CellsByRow:
    """Each row's cells lie side by side, and small ones share a byte.

    That makes them quicker to fetch deep in a tree, where a node's rows lie far apart. A *word*
    is an item of the array that holds them: one cell, or a byte of several, each less the least.
    """

    def __init__(self, cells: Ints) -> None:
        """Take attributes x rows of codes or ranks."""
        self._least = int(cells.min(initial=0))
        self._bits = max(1, (int(cells.max(initial=0)) - self._least).bit_length())
        self._per_word = max(1, 8 // self._bits)
        width = word_count = ceil(len(cells) / self._per_word)
        if 0 < width * cells.itemsize < _QUICKEST_ROW:
            width = 1 << (width - 1).bit_length()
        if self._per_word > 1:
            unpacked, cells = cells - self._least, np.zeros_like(cells[:word_count])
            for at, column in enumerate(unpacked):
                cells[at // self._per_word] |= column << (at % self._per_word * self._bits)
        self._words = np.zeros((cells.shape[1], width), dtype=cells.dtype)
        self._words[:, :word_count] = cells.T

    def take(self, columns: Ints, rows: Ints) -> Ints:
        """Fetch some cells, as an array of attributes x rows."""
        if self._per_word == 1:
            return self._words_at(columns, rows)
        words, within = np.divmod(columns, self._per_word)
        cells = self._words_at(np.arange(words.max() + 1), rows)[words]
        cells >>= (within * self._bits).astype(np.int8)[:, None]
        cells &= (1 << self._bits) - 1
        cells += self._least
        return cells

    def _words_at(self, columns: Ints, rows: Ints) -> Ints:
        words = np.empty((len(columns), len(rows)), dtype=self._words.dtype)
        step = max(1, BLOCK // self._words.shape[1])
        for start in range(0, len(rows), step):
            span = slice(start, start + step)
            words[:, span] = self._words.take(rows[span], axis=0).T[columns]
        return words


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


def by_class_count(frontier: Frontier) -> Iterator[tuple[Ints, Frontier]]:
    """Part nodes with few classes from those with many, as a batch has totals for its most."""
    sizes = np.searchsorted(_CLASS_COUNTS, frontier.class_weights.lengths)
    for size in range(sizes.max() + 1):
        if (is_chosen := sizes == size).any():
            yield is_chosen.nonzero()[0], frontier.keep(is_chosen)
