"""Numeric columns as whole numbers, which are faster to sort and can be counted."""

import numpy as np

from treeviz.base import threads
from treeviz.base.segments import Floats, Ints
from treeviz.learn.blocks import by_row
from treeviz.table.schema import MISSING

# A column has few values if they are no more than this, or if each has many rows on average.
_FEW_VALUES = 256
_MANY_ROWS = 16


class Ranks:
    def __init__(self, numbers: Floats) -> None:
        ranks = np.array(threads.each(ranks_of, numbers, numbers.size), dtype=np.int32, ndmin=2)
        self.by_row = by_row(ranks)
        self.value_counts = ranks.max(axis=1, initial=MISSING)[: len(numbers)].astype(np.int64) + 1
        self.has_few = self.value_counts <= max(_FEW_VALUES, numbers.shape[1] // _MANY_ROWS)
        # Each column's values follow one place that takes its missing ones.
        sizes = np.where(self.has_few, self.value_counts, 0) + 1
        self._firsts, self._values = np.cumsum(sizes) - sizes + 1, np.empty(sizes.sum())
        for slot in np.flatnonzero(self.has_few):
            self._values[self._firsts[slot] + ranks[slot]] = numbers[slot]

    def values(self, slots: Ints, ranks: Ints) -> Floats:
        """What ranks stand for, in columns that have few values."""
        return self._values[self._firsts[slots] + ranks]


def ranks_of(numbers: Floats) -> Ints:
    """Each value's place among the distinct values."""
    order = np.argsort(numbers)
    in_order = numbers[order]
    steps = np.zeros(len(numbers), dtype=np.int32)
    steps[1:] = in_order[1:] != in_order[:-1]
    ranks = np.empty_like(steps)
    ranks[order] = np.cumsum(steps, out=steps)
    ranks[np.isnan(numbers)] = MISSING
    return ranks
