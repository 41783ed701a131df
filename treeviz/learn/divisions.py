"""Trying to divide a category's values in two.

With two classes or a numeric target, the best division is a cut in the values' order of class
share or mean (Breiman and others, 1984). With more classes, every division of a few values is
tried; more values are put in order of their share of the node's majority class.
"""

from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise

import numpy as np

from treeviz.base.segments import (
    Flags,
    Floats,
    Ints,
    lengths_of,
    owners,
    running_totals,
    starts_of,
    tally,
)
from treeviz.learn.categories import CELLS_PER_ENTRY
from treeviz.learn.trial import Batch, Outcome, best_cuts
from treeviz.tree.divisions import Divisions
from treeviz.tree.impurity import Impurity, x_log_x
from treeviz.tree.ties import reaches

MOST_VALUES_TRIED_IN_FULL = 12
# The most numbers in one table of counts, whatever the numbers of values and classes.
_TABLE_SIZE = 1 << 20


@dataclass(frozen=True, eq=False)
class ValueCounts:
    """The values that some candidates have at their nodes: a segment for each candidate."""

    totals: Floats
    """A column per value: its weight, and then its amount of each class."""
    lengths: Ints

    @cached_property
    def starts(self) -> Ints:
        return np.cumsum(self.lengths) - self.lengths

    @cached_property
    def wholes(self) -> Floats:
        return np.add.reduceat(self.totals, self.starts, axis=1)

    def order(self, by_majority: bool) -> Ints:
        """Each segment's values by their mean, or their share of the first or majority class."""
        segments = owners(self.lengths)
        classes = self.wholes[1:].argmax(axis=0)[segments] if by_majority else 0
        shares = self.totals[1 + classes, np.arange(len(segments))] / self.totals[0]
        return np.lexsort((shares.round(12), segments))


def mass_of(impurity: Impurity, totals: Floats) -> Floats:
    """`totals` has the weight and then each class's amount along its first axis."""
    return impurity.mass(totals[0], impurity.term(totals[1:]).sum(axis=0))


@cache
def every_division(values: int) -> Flags:
    """Values x divisions: whether each is on the second branch. The first value never is."""
    return (2 * np.arange(1, 2 ** (values - 1)) >> np.arange(values)[:, None]) % 2 == 1


class DivisionTrial:
    def __init__(self, batch: Batch, has_many_classes: bool) -> None:
        self._batch, self._has_many_classes = batch, has_many_classes
        self._class_count = int(batch.frontier.class_counts.max())

    def outcome(self, codes: Ints, value_count: int, weights: Floats | None) -> Outcome:
        """`codes` is attributes x entries."""
        batch, class_count = self._batch, self._class_count
        shape = len(codes), len(batch.frontier)
        keys, cell_weights, amounts = self._cells(codes, value_count, weights)
        value_keys, classes = np.divmod(keys, class_count)
        value_starts = starts_of(value_keys)
        value_of_cell = owners(lengths_of(value_starts, len(keys)))
        value_weights = np.bincount(value_of_cell, cell_weights)
        candidate_of_value, values = np.divmod(value_keys[value_starts], value_count)
        firsts = starts_of(candidate_of_value)
        candidates, lengths = candidate_of_value[firsts], lengths_of(firsts, len(values))

        is_second = np.zeros(len(values), dtype=bool)
        halves = np.zeros((2, 1 + class_count, shape[0] * shape[1]))
        value_bounds, cell_bounds = (
            np.append(firsts, len(values)),
            np.append(value_starts, len(keys)),
        )
        runs = starts_of(firsts * class_count // _TABLE_SIZE).tolist()
        for start, stop in pairwise([*runs, len(firsts)]):
            low, high = value_bounds[[start, stop]]
            cells = slice(cell_bounds[low], cell_bounds[high])
            totals = np.zeros((1 + class_count, high - low))
            totals[0] = value_weights[low:high]
            totals[1 + classes[cells], value_of_cell[cells] - low] = amounts[cells]
            counts, at = ValueCounts(totals, lengths[start:stop]), candidates[start:stop]
            is_second[low:high] = self._best(counts, batch.tolerances[at % shape[1]])
            for half, is_in in zip(
                halves, (~is_second[low:high], is_second[low:high]), strict=True
            ):
                half[:, at] = np.add.reduceat(totals * is_in, counts.starts, axis=1)

        first, second = halves.reshape(2, -1, *shape)
        sizes = np.zeros(shape, dtype=np.min_scalar_type(-value_count - 1))
        sizes.ravel()[candidates] = np.where(lengths > 1, lengths, 0)
        members = (2 * values + is_second)[np.repeat(lengths > 1, lengths)]
        return Outcome(
            sizes > 0,
            (sizes > 0) & reaches(np.minimum(first[0], second[0]), batch.min_leaf),
            {
                each: mass_of(each, first + second) - mass_of(each, first) - mass_of(each, second)
                for each in batch.impurities
            },
            x_log_x(first[0]) + x_log_x(second[0]),
            Divisions(sizes, members.astype(np.min_scalar_type(-2 * value_count))),
        )

    def _cells(
        self, codes: Ints, value_count: int, weights: Floats | None
    ) -> tuple[Ints, Floats, Floats]:
        """Each (attribute, node, value, class) that occurs, as a key, its weight and its amount."""
        batch, frontier = self._batch, self._batch.frontier
        per_node = value_count * self._class_count
        keys = np.multiply(codes, self._class_count, dtype=np.int64)
        keys += frontier.nodes * per_node + frontier.local_classes
        keys[1:] += np.arange(1, len(codes))[:, None] * (len(frontier) * per_node)
        fits = len(frontier) * per_node <= CELLS_PER_ENTRY * len(frontier.rows)

        def count(per_entry: Floats | None) -> tuple[Ints | None, Floats]:
            flat = None if per_entry is None else per_entry.ravel()
            return (None, np.bincount(keys.ravel(), flat)) if fits else tally(keys.ravel(), flat)  # type: ignore[return-value]

        occurring, sums = count(weights)
        amounts = sums if batch.deviations is None else count(batch.amounts(weights, len(codes)))[1]
        kept = np.flatnonzero(sums)
        return kept if occurring is None else occurring[kept], sums[kept], amounts[kept]

    def _best(self, counts: ValueCounts, tolerances: Floats) -> Flags:
        """Whether each value is on the second branch, which is the one without the first value."""
        is_second = self._best_in_order(counts, tolerances)
        if not self._has_many_classes:
            return is_second
        for size in range(3, min(int(counts.lengths.max()), MOST_VALUES_TRIED_IN_FULL) + 1):
            divisions, chosen = every_division(size), np.flatnonzero(counts.lengths == size)
            step = max(1, _TABLE_SIZE // (divisions.shape[1] * len(counts.totals)))
            for at in (chosen[start : start + step] for start in range(0, len(chosen), step)):
                values = counts.starts[at, None] + np.arange(size)
                parts = counts.totals[:, values] @ divisions.astype(float)
                rests = counts.totals[:, values] @ (~divisions).astype(float)
                lengths = np.full(len(at), divisions.shape[1])
                parts, rests = (side.reshape(len(side), -1) for side in (parts, rests))
                best = self._least(parts, rests, lengths, tolerances[at])
                is_second[values] = divisions.T[best % divisions.shape[1]]
        return is_second

    def _best_in_order(self, counts: ValueCounts, tolerances: Floats) -> Flags:
        order, starts, lengths = counts.order(self._has_many_classes), counts.starts, counts.lengths
        parts = running_totals(counts.totals[:, order], starts, lengths)
        rests = np.repeat(parts[:, starts + lengths - 1], lengths, axis=1) - parts
        best = self._least(parts, rests, lengths, tolerances)
        is_above = np.empty(len(order), dtype=bool)
        is_above[order] = np.arange(len(order)) > np.repeat(best, lengths)
        return is_above != np.repeat(is_above[starts], lengths)

    def _least(self, parts: Floats, rests: Floats, lengths: Ints, tolerances: Floats) -> Ints:
        impurity, min_leaf = self._batch.impurities[0], self._batch.min_leaf
        masses = mass_of(impurity, parts) + mass_of(impurity, rests)
        lighter = np.minimum(parts[0], rests[0])[None, :]
        is_allowed = (lighter > 0) & reaches(lighter, min_leaf) if min_leaf else None
        return best_cuts(masses[None, :], lighter > 0, is_allowed, lengths, tolerances)[0]
