"""Samples are dealt into folds for cross-validation, alike on every machine."""

from dataclasses import dataclass
from itertools import combinations, pairwise
from math import ceil

import numpy as np

from treeviz.base.errors import TreevizError
from treeviz.base.segments import Floats, Ints, owners, stable_sort, tally
from treeviz.table.table import Samples
from treeviz.tree.entries import Entries

# Past this many samples, those of one row are drawn in one step and not dealt one by one.
_MOST_DEALT = 5_000_000
# On Windows NumPy draws counts in 32 bits. They must fit, and so must the square of a draw's
# distance from its mean, or its numbers are not those of other systems.
_LARGEST_COUNT = 2_000_000_000
LARGEST_DRAW = 100_000_000
# Folds grow side by side while they hold no more entries than this.
_ENTRIES_AT_ONCE = 200_000
HeldOut = tuple[int, ...]
"""One tree is grown without these folds."""


def whole_counts(samples: Samples, weights: Floats) -> Ints:
    """Count the samples of each row that take part, given the weight of it that does."""
    counts = np.rint(samples.counts_of(slice(None), weights))
    return (counts if counts.max() <= _LARGEST_COUNT else counts > 0).astype(np.int64)


@dataclass(frozen=True, eq=False)
class Folds:
    weights: Floats
    """Every row of the table has a weight here, which is 0 if it takes no part."""
    held_out: Entries
    """An entry is the weight of a row that a fold holds out. Its `node` is the fold's index."""
    count: int

    @classmethod
    def of(cls, samples: Samples, weights: Floats, count: int, seed: int) -> "Folds":
        """Shuffle the samples, sort them by class, and deal them round like cards."""
        counts = whole_counts(samples, weights)
        if count > counts.sum():
            raise TreevizError(
                f"{count} folds need {count} samples, and there are {counts.sum():,}. "
                "Lower --folds."
            )
        # NumPy promises that this older generator's numbers will never change.
        random = np.random.RandomState(seed)
        if counts.sum() > max(_MOST_DEALT, len(counts)):
            held = _drawn(counts, count, random)
        else:
            rows = owners(counts)[random.permutation(counts.sum())]
            rows = rows[stable_sort(samples.classes[rows])[1]]
            cells, dealt = tally(np.arange(len(rows)) % count * len(counts) + rows)
            held = Entries(cells % len(counts), cells // len(counts), dealt)
        # A row that is held out whole must leave exactly no weight behind.
        is_whole, own = held.weight == counts[held.row], weights[held.row]
        parts = np.where(is_whole, own, held.weight * (own / counts[held.row]))
        return cls(weights, Entries(held.row, held.node, parts), count)

    def test_rows(self, fold: int) -> Entries:
        return self.held_out[slice(*np.searchsorted(self.held_out.node, (fold, fold + 1)))]

    def without(self, held: HeldOut) -> Floats:
        """Give the weight that each row has left."""
        weights = self.weights.copy()
        for rows in map(self.test_rows, held):
            weights[rows.row] -= rows.weight
        return np.where(weights > 1e-12 * self.weights, weights, 0)

    def training_rows(self, batch: list[HeldOut]) -> Entries:
        """Make a root for each set of folds, with the rows that are left without them."""
        weights = np.array([self.without(held) for held in batch])
        roots, rows = np.nonzero(weights)
        return Entries(rows, roots, weights[roots, rows])

    def batches(self, held_at_once: int = 1) -> list[list[HeldOut]]:
        """List every set of so many folds, in even groups whose trees are to grow side by side."""
        trees = list(combinations(range(self.count), held_at_once))
        count = ceil(len(trees) / max(1, _ENTRIES_AT_ONCE // len(self.weights)))
        bounds = [at * len(trees) // count for at in range(count + 1)]
        return [trees[start:stop] for start, stop in pairwise(bounds)]


def _drawn(left: Ints, count: int, random: "np.random.RandomState") -> Entries:
    parts = []
    for fold in range(count):
        drawn = np.zeros_like(left)
        for done in range(0, left.max(), LARGEST_DRAW):
            drawn += random.binomial((left - done).clip(0, LARGEST_DRAW), 1 / (count - fold))
        rows, left = np.flatnonzero(drawn), left - drawn
        parts.append(Entries(rows, np.full(len(rows), fold), drawn[rows].astype(float)))
    return Entries.join(parts)
