"""An attribute's alternatives are all the thresholds or divisions that could split a node.

The learner keeps only the best of them, so its own search is run again here, for one node.
"""

from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np

from treeviz.base.segments import Flags, Floats, Ints
from treeviz.learn.c45 import equal_within
from treeviz.learn.search.batch import Batch
from treeviz.learn.search.counting import Counts, count_values
from treeviz.learn.search.cut_points import CutPoints
from treeviz.learn.search.divisions import (
    MOST_VALUES_TRIED_IN_FULL,
    division_points,
    every_division,
    value_shares,
)
from treeviz.learn.search.sorting import Sweep
from treeviz.learn.search.thresholds import midpoints, ranks_of
from treeviz.learn.workings.candidate import Subset, Working
from treeviz.table.schema import MISSING
from treeviz.tree.entries import Entries, Frontier
from treeviz.tree.growth import Boosting
from treeviz.tree.impurity import boosting_loss
from treeviz.tree.ties import reaches


class Alternatives(ABC):
    def __init__(self, working: Working, tried: CutPoints) -> None:
        self.working, known, node = working, working.known, working.node
        is_possible = tried.is_possible[0]
        self.is_allowed = tried.allowed(working.least_branch)[0, is_possible]
        (impurities,) = next(iter(tried.impurities.values()))
        # The learner measures numbers in standard deviations.
        removed = (impurities[-1] - impurities[is_possible]) * (node.variance or 1)
        self.decreases = removed / working.samples.weight
        """These are the decreases in the node's impurity, before any penalty."""
        self.impurities = np.maximum(known.weight * known.impurity - removed, 0)
        """These are the branches' weighted impurities: for numbers, the squared error."""

    @abstractmethod
    def _goes_first(self, alternative: int) -> Flags:
        """Say whether each sample that has a value takes the first branch."""

    @property
    @abstractmethod
    def taken(self) -> int | None:
        """This is the alternative that the candidate stands for."""

    def __len__(self) -> int:
        return len(self.impurities)

    def sides(self, alternative: int) -> tuple[Subset, Subset]:
        known, is_first = self.working.known, self._goes_first(alternative)
        return known.take(np.flatnonzero(is_first)), known.take(np.flatnonzero(~is_first))


class Thresholds(Alternatives):
    def __init__(self, working: Working) -> None:
        batch, column = _batch(working), working.column
        values = column[batch.frontier.rows]
        tried, (order,) = Sweep(batch, len(values)).cut_points(ranks_of(values)[None, :])
        values = values[order]
        if working.node.tree.criterion.is_corrected:
            tried.is_possible[0, :-1] &= values[:-1] + equal_within(column) < values[1:]
        below = np.flatnonzero(tried.is_possible)
        self._below, self._above = values[below], values[below + 1]
        self.thresholds, self.margins = midpoints(self._below, self._above)
        super().__init__(working, tried)

    def _goes_first(self, alternative: int) -> Flags:
        values = self.working.column[self.working.known.rows]
        return np.less_equal(values, self._below[alternative])

    @cached_property
    def taken(self) -> int | None:
        # C4.5 and imported models set a threshold elsewhere in the gap than at its middle.
        threshold = self.working.candidate.threshold
        gaps = np.flatnonzero((self._below <= threshold) & (self._above > threshold))
        return gaps.item() if len(gaps) else None


class TriedDivisions(Alternatives):
    def __init__(self, working: Working, counts: Counts, tried: CutPoints) -> None:
        super().__init__(working, tried)
        self._values = counts.values
        self._is_second = np.isin(counts.values, working.column[working.branches[1].rows])
        """This says whether each value is in the candidate's own second set."""

    @abstractmethod
    def _is_first(self, alternative: int) -> Flags:
        """Say whether each value is in the first set."""

    def sets(self, alternative: int) -> tuple[Ints, Ints]:
        is_first = self._is_first(alternative)
        return self._values[is_first], self._values[~is_first]

    def _goes_first(self, alternative: int) -> Flags:
        return np.isin(self.working.column[self.working.known.rows], self.sets(alternative)[0])


class EveryDivision(TriedDivisions):
    def __init__(self, working: Working, counts: Counts) -> None:
        self._seconds = every_division(len(counts.values))
        # A line of cut points ends with every value on the first branch.
        seconds = np.pad(self._seconds, ((0, 0), (0, 1)))
        tried = division_points(counts, np.arange(len(seconds))[None, :], seconds)
        super().__init__(working, counts, tried)

    def _is_first(self, alternative: int) -> Flags:
        return ~self._seconds[:, alternative]

    @cached_property
    def taken(self) -> int | None:
        is_second = self._is_second != self._is_second[0]
        return int((self._seconds == is_second[:, None]).all(axis=0).argmax())


class OrderedDivisions(TriedDivisions):
    """The values are divided between each two, in their own order or by mean or class share."""

    def __init__(self, working: Working, counts: Counts) -> None:
        shares = value_shares(counts, len(working.table.schema.classes) > 2)
        if working.table.schema.is_ordered[working.attribute]:
            shares = counts.values.astype(float)
        self._order = np.argsort(shares, kind="stable")
        super().__init__(working, counts, CutPoints.between_values(counts, self._order))

    def _is_first(self, alternative: int) -> Flags:
        is_low = np.argsort(self._order) <= alternative
        return np.equal(is_low, is_low[0])

    @cached_property
    def taken(self) -> int | None:
        changes = np.flatnonzero(np.diff(self._is_second[self._order]))
        return changes.item() if len(changes) == 1 else None


def alternatives_of(working: Working) -> Alternatives | None:
    """A candidate has no alternatives if it is kept, has a branch per value, or has one value."""
    candidate, tree = working.candidate, working.node.tree
    if working.is_kept:
        return None
    if candidate.threshold is not None:
        return Thresholds(working)
    if candidate.division is None or not all(candidate.division):
        return None
    batch = _batch(working)
    codes = working.column[None, batch.frontier.rows].clip(MISSING)
    sizes = tree.schema.branch_counts[[working.attribute]], np.array([True])
    counts = next(count_values(batch, codes, *sizes), None)
    if counts is None:
        return None
    # With two classes or numbers the learner tries only the ordered divisions. The best of all is
    # among them, unless --min-leaf rules some out.
    finds_the_best = len(tree.schema.classes) > 2 or not tree.growth.min_leaf
    is_few = len(counts.values) <= MOST_VALUES_TRIED_IN_FULL
    finds_the_best &= not tree.schema.is_ordered[working.attribute]
    return (EveryDivision if is_few and finds_the_best else OrderedDivisions)(working, counts)


def _batch(working: Working) -> Batch:
    table, node = working.table, working.node
    frontier = Frontier.of(table.samples, Entries.at_root(*node.entries))
    return Batch.of(frontier, table, node.tree.growth, explains=False)


def boosted_thresholds(
    values: Floats, gradients: Floats, boosting: Boosting, min_leaf: float
) -> tuple[Floats, Floats, Flags]:
    """Give every threshold, its boosted gain, and whether both its sides are heavy enough.

    The rows with a missing value go to the side that gains more.
    """
    loss, is_known = boosting_loss(boosting.l1, boosting.l2, 1), ~np.isnan(values)
    distinct, groups = np.unique(values[is_known], return_inverse=True)
    amounts = np.vstack([gradients, np.ones(len(values))])
    below = np.array([np.bincount(groups, each[is_known]).cumsum()[:-1] for each in amounts])
    total, missing = (each.sum(axis=1, keepdims=True) for each in (amounts, amounts[:, ~is_known]))
    left = np.stack([below, below + missing], axis=1)
    right = total[:, None] - left
    before, *after = (loss.weighted(h, loss.term(g)) for g, h, _ in (total, left, right))
    gains = before - after[0] - after[1]
    is_heavy = reaches(np.minimum(left[1], right[1]), boosting.least_hessian)
    is_heavy &= np.minimum(left[2], right[2]) >= min_leaf
    is_allowed = is_heavy[0] | is_heavy[1]
    return distinct[:-1], np.where(is_heavy | ~is_allowed, gains, -np.inf).max(axis=0), is_allowed
