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
        if not missing.any():
            return np.ones(left.shape[1], dtype=bool), self._is_heavy(left, right)
        left_loss, fits_left = self._tried(left + missing, right)
        right_loss, fits_right = self._tried(left, right + missing)
        goes_left = np.where(fits_left == fits_right, left_loss <= right_loss, fits_left)
        return goes_left, np.minimum(left_loss, right_loss) < np.inf

    def _tried(self, left: Floats, right: Floats) -> tuple[Floats, Flags]:
        """Give each cut point's loss, which is infinite if it is too light, and whether it fits."""
        is_heavy, (loss,) = self._is_heavy(left, right), self.impurities
        losses = sum(self.weighted_impurity(loss, side, side[0]) for side in (left, right))
        has_samples = reaches(np.minimum(left[-1], right[-1]), self._min_leaf)
        return np.where(is_heavy, losses, np.inf), is_heavy & has_samples

    def _is_heavy(self, left: Floats, right: Floats) -> Flags:
        return reaches(np.minimum(left[0], right[0]), self._least_hessian)
