"""A sweep whose time does not depend on the number of classes.

An entry that crosses the threshold changes only its own class's terms, so one running total of
such steps scores every threshold.
"""

from functools import cached_property

import numpy as np

from treeviz.base.segments import Array, Floats, Ints, accumulated, lengths_of, running_totals
from treeviz.learn.cuts import Sides
from treeviz.learn.trial import Batch
from treeviz.tree.impurity import ENTROPY, GINI, Impurity

# w log2 w can be hundreds of times w, so it is totalled in larger units.
_TERM_SCALE = 512


class _Groups:
    """The sides of each entry's own class, with the entries in order of class."""

    def __init__(self, wholes: Ints, lengths: Ints, units: Floats) -> None:
        self._wholes, self._lengths, self._units = wholes, lengths, units
        self._sides = Sides.of(wholes, lengths, units)

    @cached_property
    def entropy_steps(self) -> Ints:
        """How each entry, in crossing, changes its class's terms on both sides together."""
        terms = (self._sides.terms / (self._units * _TERM_SCALE)).astype(np.int64)
        steps, ends = np.empty_like(terms), np.cumsum(self._lengths) - 1
        np.subtract(terms[:, 1:], terms[:, :-1], out=steps[:, 1:])
        # A group begins with all of its weight on the right, and ends with it all on the left.
        starts = ends + 1 - self._lengths
        steps[:, starts] = terms.take(starts, axis=1) - terms.take(ends, axis=1)
        return steps

    @cached_property
    def gini_steps(self) -> tuple[Floats, Floats]:
        own, left, right = self._wholes * self._units, self._sides.left, self._sides.right
        return own * (2 * left - own), own * (2 * right + own)


class ManyClasses:
    def __init__(self, batch: Batch) -> None:
        self._batch, self._frontier = batch, batch.frontier
        frontier = batch.frontier
        by_class = np.argsort(frontier.classes[frontier.group_starts], kind="stable")
        self._lengths = lengths_of(frontier.group_starts, len(frontier.rows))[by_class]
        self._units = np.repeat(batch.units[frontier.group_nodes[by_class]], self._lengths)
        self._term_units = batch.entry_units * _TERM_SCALE

    def masses(self, entries: Ints, weights: Ints | None, sides: Sides) -> dict[Impurity, Floats]:
        """For attributes x entries in order of value, with their weights in units unless all 1."""
        by_class = np.argsort(self._frontier.classes.take(entries), axis=1, kind="stable")
        by_class[1:] += np.arange(1, len(entries))[:, None] * entries.shape[1]
        if weights is None:
            groups = self._unweighted_groups
        else:
            groups = _Groups(weights.take(by_class), self._lengths, self._units)

        def by_value(steps: Array) -> Array:
            moved = np.empty(entries.size, steps.dtype)
            moved[by_class.ravel()] = np.broadcast_to(steps, entries.shape).ravel()
            return moved.reshape(entries.shape)

        masses = {}
        for impurity in self._batch.impurities:
            if impurity is ENTROPY:
                # A node's steps sum to zero, so one running total can serve all the nodes.
                change = accumulated(by_value(groups.entropy_steps)) * self._term_units
                masses[ENTROPY] = np.subtract(sides.terms, change, out=change)
            else:
                masses[GINI] = self._gini_mass(sides, *map(by_value, groups.gini_steps))
        return masses

    @cached_property
    def _unweighted_groups(self) -> _Groups:
        return _Groups((1 / self._units[None, :]).astype(np.int64), self._lengths, self._units)

    def _gini_mass(self, sides: Sides, left_steps: Floats, right_steps: Floats) -> Floats:
        starts, lengths = self._frontier.starts, self._frontier.lengths
        left = running_totals(left_steps, starts, lengths)
        gone = running_totals(right_steps, starts, lengths)
        right = np.maximum(np.repeat(gone[:, starts + lengths - 1], lengths, axis=1) - gone, 0)
        return GINI.mass(sides.left, left) + GINI.mass(sides.right, right)
