"""Every way in which one attribute could have parted a node in two: thresholds, or divisions."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from treeviz.base.segments import Flags, Floats
from treeviz.learn.corrections import equal_within
from treeviz.learn.divisions import MOST_VALUES_TRIED_IN_FULL, every_division, value_shares
from treeviz.learn.thresholds import midpoints
from treeviz.learn.workings.candidate import Subset, Working
from treeviz.tree.impurity import IMPURITIES
from treeviz.tree.ties import reaches


class Alternatives(ABC):
    def __init__(self, working: Working) -> None:
        self.working, self._known = working, working.known
        self._column = working.table.column(working.attribute)
        self.values, self._places = np.unique(self._column[self._known.rows], return_inverse=True)
        self._weights = np.bincount(self._places, self._known.weights).astype(float)

    @abstractmethod
    def _first_totals(self, per_value: Floats) -> Floats:
        """For each alternative, the sum over the values on its first branch."""

    @abstractmethod
    def is_first(self, alternative: int) -> Flags:
        """Whether each value is on the first branch."""

    @property
    @abstractmethod
    def taken(self) -> int | None:
        """The one that the candidate stands for."""

    def __len__(self) -> int:
        return len(self.masses)

    def sides(self, alternative: int) -> tuple[Subset, Subset]:
        is_first = self.is_first(alternative)[self._places]
        first, second = (self._known.take(np.flatnonzero(side)) for side in (is_first, ~is_first))
        return first, second

    @cached_property
    def is_allowed(self) -> Flags:
        return reaches(self._both_totals(self._weights).min(axis=0), self.working.least_branch)

    @cached_property
    def masses(self) -> Floats:
        """The two branches' impurities times their weights. For numbers, the squared error."""
        known = self._known
        impurity = IMPURITIES[known.tree.criterion.impurity]
        terms = sum(impurity.term(self._both_totals(amounts)) for amounts in self._amounts())
        masses = impurity.mass(self._both_totals(self._weights), np.asarray(terms)).sum(axis=0)
        left_out = known.weight * known.impurity if known.tree.schema.is_regression else 0
        return np.maximum(masses + left_out, 0)

    @cached_property
    def falls(self) -> Floats:
        """In the node's impurity, before any penalty."""
        known = self._known
        return (known.weight * known.impurity - self.masses) / self.working.node.weight

    def _both_totals(self, per_value: Floats) -> Floats:
        first = self._first_totals(per_value)
        return np.array([first, per_value.sum() - first])

    def _amounts(self) -> Iterator[Floats]:
        """Each value's weight of one class after another, or its deviations from the mean."""
        known = self._known
        if known.tree.schema.is_regression:
            yield np.bincount(self._places, known.weights * (known.targets - known.mean)).astype(
                float
            )
            return
        classes = known.tree.samples.classes[known.rows]
        for label in np.flatnonzero(self.working.node.class_weights):
            yield np.bincount(self._places, known.weights * (classes == label)).astype(float)


class Cuts(Alternatives):
    def __init__(self, working: Working) -> None:
        super().__init__(working)
        gap = equal_within(self._column) if working.node.tree.criterion.is_corrected else 0
        self._below = np.flatnonzero(self.values[:-1] + gap < self.values[1:])
        self.thresholds, self.margins = midpoints(
            self.values[self._below], self.values[self._below + 1]
        )

    def _first_totals(self, per_value: Floats) -> Floats:
        return np.cumsum(per_value)[self._below]

    def is_first(self, alternative: int) -> Flags:
        return np.arange(len(self.values)) <= self._below[alternative]

    @cached_property
    def taken(self) -> int | None:
        # C4.5 and imported models set a threshold elsewhere in the gap than at its middle.
        below = np.count_nonzero(self.values <= self.working.candidate.threshold) - 1
        return next(iter(np.flatnonzero(self._below == below).tolist()), None)


class EveryDivision(Alternatives):
    def _first_totals(self, per_value: Floats) -> Floats:
        return per_value @ ~every_division(len(self.values))

    def is_first(self, alternative: int) -> Flags:
        return ~every_division(len(self.values))[:, alternative]

    @cached_property
    def taken(self) -> int | None:
        is_second = _is_second(self)[:, None]
        return int((every_division(len(self.values)) == is_second).all(axis=0).argmax())


class OrderedDivisions(Alternatives):
    """The values in order of their mean or their share of a class, and cut at each place."""

    def __init__(self, working: Working) -> None:
        super().__init__(working)
        schema, amounts = working.table.schema, np.array(list(self._amounts()))
        if schema.is_regression:
            amounts /= np.sqrt(working.node.impurity)
        lengths = np.array([len(self.values)])
        shares = value_shares(self._weights, amounts, lengths, len(schema.classes) > 2)
        self._order = np.argsort(shares, kind="stable")

    def _first_totals(self, per_value: Floats) -> Floats:
        return np.cumsum(per_value[self._order])[:-1]

    def is_first(self, alternative: int) -> Flags:
        is_low = np.argsort(self._order) <= alternative
        return np.equal(is_low, is_low[0])

    @cached_property
    def taken(self) -> int | None:
        changes = np.flatnonzero(np.diff(_is_second(self)[self._order]))
        return int(changes[0]) if len(changes) == 1 else None


def _is_second(divisions: Alternatives) -> Flags:
    working = divisions.working
    second = working.table.column(working.attribute)[working.branches[1].rows]
    return np.isin(divisions.values, second)


def alternatives_of(working: Working) -> Alternatives | None:
    """None where the candidate has a branch for each value."""
    candidate, tree = working.candidate, working.node.tree
    if candidate.threshold is not None:
        return Cuts(working)
    if candidate.division is None:
        return None
    # With two classes or numbers the learner tries only the ordered divisions. The best of all is
    # among them, unless a least weight rules some out.
    finds_the_best = len(tree.schema.classes) > 2 or not tree.growth.min_leaf
    is_few = sum(map(len, candidate.division)) <= MOST_VALUES_TRIED_IN_FULL
    return EveryDivision(working) if is_few and finds_the_best else OrderedDivisions(working)
