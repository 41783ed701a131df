"""A boosted tree is searched as a regression tree of -g / h, in which each row weighs h."""

from dataclasses import replace

import numpy as np

from treeviz.base.segments import Flags, Floats, Ints, ratio
from treeviz.learn.search.batch import Batch
from treeviz.table.table import Table
from treeviz.tree.entries import Frontier
from treeviz.tree.growth import Growth
from treeviz.tree.impurity import boosting_loss
from treeviz.tree.ties import TOLERANCE, reaches

_LEAST_HESSIAN = 1e-16


class GradientBatch(Batch):
    def __init__(self, frontier: Frontier, table: Table, growth: Growth, extra_l2: float) -> None:
        """A split's branches have `extra_l2` on top of the l2 that its node has."""
        assert table.gradients is not None and growth.boosting is not None
        l1, l2 = growth.boosting.l1, growth.boosting.l2
        self._least_hessian, self._min_leaf = growth.boosting.least_hessian, growth.min_leaf
        gradients, hessians = table.gradients[:, frontier.rows]
        hessians = np.maximum(hessians, _LEAST_HESSIAN)
        sums, sizes, self._hessians = np.add.reduceat(
            [gradients, np.abs(gradients), hessians], frontier.starts, axis=1
        )
        unit = float((sizes / self._hessians).max()) or 1
        self.frontier = replace(frontier, weights=hessians)
        self.counts = table.samples.counts_of(frontier.rows, frontier.weights)
        self.deviations = gradients / hessians / -unit
        self.impurities = (boosting_loss(l1, l2 + extra_l2, unit),)
        self.tolerances = TOLERANCE * (sizes / self._hessians) ** 2
        squares, weights = np.maximum(np.abs(sums) - l1, 0) ** 2, self._hessians + l2
        self._surcharges = ratio(squares, weights) - ratio(squares, weights + extra_l2)

    def in_own_units(self, gains: Floats, nodes: Ints) -> Floats:
        return np.maximum(gains * self._hessians[nodes] - self._surcharges[nodes], 0)

    def totals_of(self, nodes: Ints) -> Floats:
        """Give the totals of all the entries at these nodes."""
        fixed = [units for _, units in self.contributions]
        return (np.add.reduceat(fixed, self.frontier.starts, axis=1) * self.units)[:, nodes]

    def send_missing(self, left: Floats, right: Floats, missing: Floats) -> tuple[Flags, Flags]:
        """Boosting libraries send the rows with a missing value to the side that gains more.

        From the totals at each cut point, say whether that is the left, and whether it can be made.
        """
        sides = np.array([[left + missing, right], [left, right + missing]])
        hessians, gradients, counts = np.moveaxis(sides, 2, 0)
        (loss,), is_heavy = self.impurities, reaches(hessians.min(axis=1), self._least_hessian)
        losses = np.where(
            is_heavy, loss.weighted(hessians, loss.term(gradients)).sum(axis=1), np.inf
        )
        fits = is_heavy & reaches(counts.min(axis=1), self._min_leaf)
        return np.where(fits[0] == fits[1], losses[0] <= losses[1], fits[0]), is_heavy[
            0
        ] | is_heavy[1]
