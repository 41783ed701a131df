"""These are faster ways to a sweep's impurities. They change no result."""

from functools import cached_property

import numpy as np

from treeviz.base.segments import Array, Floats, Ints, Segments, accumulated, running_totals
from treeviz.learn.search.batch import Batch
from treeviz.learn.search.cut_points import Sides
from treeviz.tree.impurity import ENTROPY, GINI, Impurity

# w log2 w can be hundreds of times w, so it is totalled in larger units.
_TERM_SCALE = 512


class Unweighted:
    """Where every entry weighs 1 and has a value, all attributes share the weight of each side."""

    def __init__(self, batch: Batch) -> None:
        self._batch, self._frontier = batch, batch.frontier

    @cached_property
    def sides(self) -> Sides:
        batch = self._batch
        return Sides.of(batch.fixed_weights[None, :], self._frontier, batch.entry_units)

    def entropies(self, classes: Ints) -> Floats:
        """Take the classes in order of value. A class's terms depend on how many have crossed."""
        first_table, *tables = self._term_tables
        impurities = np.tile(self.sides.terms, (len(classes), 1))
        others: Ints = self._crossed_in_all
        for local_class, table in enumerate(tables, start=1):
            crossed = accumulated(classes == local_class)
            impurities -= table.take(crossed)
            others = np.subtract(others, crossed, out=crossed)
        impurities -= first_table.take(others)
        return impurities

    @cached_property
    def _crossed_in_all(self) -> Ints:
        return np.arange(1, len(self._frontier.rows) + 1)

    @cached_property
    def _term_tables(self) -> list[Floats]:
        """A class's table says how far its terms have changed once 0, 1, 2... of its entries have
        crossed, through node after node. The change is back at 0 after each node."""
        groups = self._frontier.groups
        terms = Sides.of(self._batch.fixed_weights, groups, self._batch.entry_units).terms
        terms -= groups.spread(terms[groups.ends])
        classes = groups.spread(self._batch.local_classes)
        return [np.append(0, terms[classes == each]) for each in range(self._batch.target_totals)]


class Deviations:
    """Where every entry has a value, the two sides' deviations from the node's mean cancel.

    So one running total gives the variance, and the Gini value of two classes, which is twice the
    variance of being in the first.
    """

    def __init__(self, batch: Batch) -> None:
        frontier, factors = batch.frontier, -batch.node_weights * np.square(batch.units[0])
        if batch.deviations is not None:
            # A mean far from 0 is rounded, and what that leaves over would fall on the last side.
            excess = np.add.reduceat(batch.fixed_deviations, frontier.starts) / batch.node_weights
            excess = frontier.spread(excess) * frontier.weights
            self._fixed = batch.fixed_deviations - excess.astype(np.int64)
        else:
            firsts = frontier.class_weights.starts
            shares = frontier.class_weights.weight[firsts] / batch.node_weights
            deviations = frontier.class_weights.spread(-shares)
            deviations[firsts] += 1
            deviations = frontier.groups.spread(deviations) * batch.fixed_weights
            self._fixed, factors = deviations.astype(np.int64), 2 * factors
        # Rounding leaves each node's sum a little off 0, and the next node must not start there.
        sums = np.add.reduceat(self._fixed, frontier.starts)
        self._before = frontier.spread(sums.cumsum() - sums)
        self._ends = frontier.ends
        self._factors = frontier.spread(factors)

    def impurities(self, entries: Ints, weights: Sides) -> Floats:
        """With D on the left, the sides' -D² / left - D² / right is -D² W / (left × right)."""
        products = weights.left * weights.right
        products[:, self._ends] = np.inf
        impurities = (accumulated(self._fixed.take(entries)) - self._before).astype(float)
        impurities *= impurities
        impurities *= self._factors / products
        return impurities


class _Groups:
    """These are the sides of each entry's own class, with the entries in order of class."""

    def __init__(self, fixed: Ints, groups: Segments, units: Floats) -> None:
        self._fixed, self._groups, self._units = fixed, groups, units
        self._sides = Sides.of(fixed, groups, units)

    @cached_property
    def entropy_steps(self) -> Ints:
        """Each entry, in crossing, changes its class's terms on both sides by this much."""
        terms = (self._sides.terms / (self._units * _TERM_SCALE)).astype(np.int64)
        steps, starts, ends = np.empty_like(terms), self._groups.starts, self._groups.ends
        np.subtract(terms[:, 1:], terms[:, :-1], out=steps[:, 1:])
        # A group begins with all of its weight on the right, and ends with it all on the left.
        steps[:, starts] = terms.take(starts, axis=1) - terms.take(ends, axis=1)
        return steps

    @cached_property
    def gini_steps(self) -> tuple[Floats, Floats]:
        """The steps are in fixed-point units, so a heavy node's rounding cannot swamp the next."""
        own = self._fixed.astype(float)
        left, right = self._sides.left / self._units, self._sides.right / self._units
        return own * (2 * left - own), own * (2 * right + own)


class ManyClasses:
    """This sweep's time does not depend on the number of classes.

    An entry that crosses the threshold changes only its own class's terms, so one running total of
    such steps scores every threshold.
    """

    def __init__(self, batch: Batch) -> None:
        self._batch, self._frontier = batch, batch.frontier
        frontier = batch.frontier
        by_class = np.argsort(frontier.class_weights.label, kind="stable")
        self._groups = Segments(frontier.groups.lengths[by_class])
        self._units = self._groups.spread(frontier.class_weights.spread(batch.units[0])[by_class])
        self._term_units = batch.entry_units * _TERM_SCALE

    def impurities(
        self, wanted: list[Impurity], entries: Ints, weights: Ints | None, sides: Sides
    ) -> dict[Impurity, Floats]:
        """Take attributes x entries in order of value, and their fixed weights unless all 1."""
        by_class = np.argsort(self._frontier.classes.take(entries), axis=1, kind="stable")
        by_class[1:] += np.arange(1, len(entries))[:, None] * entries.shape[1]
        if weights is None:
            groups = self._unweighted_groups
        else:
            groups = _Groups(weights.take(by_class), self._groups, self._units)

        def by_value(steps: Array) -> Array:
            moved = np.empty(entries.size, steps.dtype)
            moved[by_class.ravel()] = np.broadcast_to(steps, entries.shape).ravel()
            return moved.reshape(entries.shape)

        def measured(impurity: Impurity) -> Floats:
            if impurity is GINI:
                return self._gini_impurity(sides, *map(by_value, groups.gini_steps))
            assert impurity is ENTROPY
            # A node's steps sum to zero, so one running total can serve all the nodes.
            change = accumulated(by_value(groups.entropy_steps)) * self._term_units
            return np.subtract(sides.terms, change, out=change)

        return {each: measured(each) for each in wanted}

    @cached_property
    def _unweighted_groups(self) -> _Groups:
        return _Groups((1 / self._units[None, :]).astype(np.int64), self._groups, self._units)

    def _gini_impurity(self, sides: Sides, left_steps: Floats, right_steps: Floats) -> Floats:
        frontier = self._frontier
        left, right = running_totals(left_steps, frontier), np.empty_like(right_steps)
        # Taking the left from the total would leave a light right side with only rounding.
        backwards = running_totals(right_steps[:, ::-1], Segments(frontier.lengths[::-1]))
        right[:, :-1], right[:, frontier.ends] = backwards[:, -2::-1], 0
        squares = np.square(self._batch.entry_units)
        left *= squares
        right *= squares
        return GINI.weighted(sides.left, left) + GINI.weighted(sides.right, right)
