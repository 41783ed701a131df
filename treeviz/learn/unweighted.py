"""Short cuts for a sweep in which every entry weighs 1 and has a value.

The weight on each side then does not depend on the entries' order, so all attributes share it.
"""

from functools import cached_property

import numpy as np

from treeviz.base.segments import Floats, Ints, accumulated, lengths_of
from treeviz.learn.cuts import Sides
from treeviz.learn.trial import Batch
from treeviz.tree.impurity import ENTROPY, VARIANCE, Impurity

# With more classes at a node, one running total for them all is faster than a look-up for each.
_MOST_CLASSES = 4


class Unweighted:
    def __init__(self, batch: Batch) -> None:
        self._batch, self._frontier = batch, batch.frontier

    @cached_property
    def sides(self) -> Sides:
        batch = self._batch
        return Sides.of(batch.whole_weights[None, :], self._frontier.lengths, batch.entry_units)

    def masses(self, entries: Ints) -> dict[Impurity, Floats] | None:
        """For attributes x entries in order of value, or None where there is no short cut."""
        batch = self._batch
        if batch.deviations is not None:
            return {VARIANCE: self._variance_masses(entries)}
        if batch.impurities == (ENTROPY,) and batch.total_count <= _MOST_CLASSES:
            return {ENTROPY: self._entropy_masses(entries)}
        return None

    def _entropy_masses(self, entries: Ints) -> Floats:
        """A class's terms depend only on how many of its entries have crossed."""
        classes, (first_table, *tables) = self._classes.take(entries), self._term_tables
        masses = np.tile(self.sides.terms, (len(entries), 1))
        others: Ints = self._crossed_in_all
        for local_class, table in enumerate(tables, start=1):
            crossed = accumulated(classes == local_class)
            masses -= table.take(crossed)
            others = np.subtract(others, crossed, out=crossed)
        masses -= first_table.take(others)
        return masses

    @cached_property
    def _crossed_in_all(self) -> Ints:
        return np.arange(1, len(self._frontier.rows) + 1)

    @cached_property
    def _classes(self) -> Ints:
        return self._frontier.local_classes.astype(np.int8)

    @cached_property
    def _term_tables(self) -> list[Floats]:
        """For each class: how far its terms have changed once 0, 1, 2... of its entries have
        crossed, through node after node. The change is back at 0 after each node."""
        frontier = self._frontier
        lengths = lengths_of(frontier.group_starts, len(frontier.rows))
        terms = Sides.of(self._batch.whole_weights, lengths, self._batch.entry_units).terms
        terms -= np.repeat(terms[frontier.group_starts + lengths - 1], lengths)
        classes = range(self._batch.total_count)
        return [np.append(0, terms[self._classes == each]) for each in classes]

    def _variance_masses(self, entries: Ints) -> Floats:
        """The two sides' sums of deviations cancel, so the left one's decides."""
        masses = accumulated(self._cancelling_deviations.take(entries)).astype(float)
        masses *= masses
        masses *= self._variance_factors
        return masses

    @cached_property
    def _cancelling_deviations(self) -> Ints:
        """Shifted to sum to exactly 0 at each node, so one running total serves all the nodes."""
        frontier, deviations = self._frontier, self._batch.whole_deviations
        shifts, remainders = np.divmod(frontier.per_group(deviations), frontier.lengths)
        deviations = deviations - np.repeat(shifts, frontier.lengths)
        deviations[frontier.starts] -= remainders
        return deviations

    @cached_property
    def _variance_factors(self) -> Floats:
        sides, squares = self.sides, np.square(self._batch.entry_units)[None, :]
        return VARIANCE.mass(sides.left, squares) + VARIANCE.mass(sides.right, squares)
