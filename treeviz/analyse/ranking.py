"""A tree ranks rows by their scores. The AUC, the ROC curve and the gains curve judge that."""

from dataclasses import dataclass
from math import sqrt
from typing import Literal

import numpy as np

from treeviz.analyse.significance import Means
from treeviz.base.segments import Floats, Ints

CurveKind = Literal["roc", "gains"]
_POINTS = 401


@dataclass(frozen=True, eq=False)
class Ranking:
    """Rows are compared only within a fold, since two folds' trees score on different scales."""

    scores: Floats
    amounts: Floats
    """An amount is 1 for a positive and 0 for a negative, or else the numeric target."""
    weights: Floats
    sample_weights: Floats
    folds: Ints

    def _steps(self, kind: CurveKind) -> list[tuple[Ints, Ints, Floats, Floats]]:
        """Each fold that has a curve gives its rows, the step of each, and the curve's x and y."""
        up = self.weights * self.amounts
        across = self.weights - up if kind == "roc" else self.weights
        found: list[tuple[Ints, Ints, Floats, Floats]] = []
        for fold in np.unique(self.folds):
            rows = np.flatnonzero(self.folds == fold)
            steps = np.unique(-self.scores[rows], return_inverse=True)[1]
            x, y = (np.append(0, np.bincount(steps, each[rows]).cumsum()) for each in (across, up))
            if x[-1] and y[-1]:
                found.append((rows, steps, x / x[-1], y / y[-1]))
        return found

    def curve(self, kind: CurveKind) -> tuple[Floats, Floats] | None:
        """The curve is the mean of the folds' heights. It needs a fold with both kinds of row."""
        curves = [(x, y) for _, _, x, y in self._steps(kind)]
        if len(curves) <= 1:
            return curves[0] if curves else None
        across = np.linspace(0, 1, _POINTS)
        heights = np.mean([np.interp(across, x, y) for x, y in curves], axis=0)
        return np.append(0, across), np.append(0, heights)

    def auc(self) -> tuple[float, float] | None:
        """Give the folds' mean AUC, and its standard error by the method of DeLong (1988)."""
        parts = []
        for rows, steps, x, y in self._steps("roc"):
            is_positive = self.amounts[rows].astype(np.int64)
            # Each row has the share of the other class that it is rightly ranked against.
            right = np.where(is_positive, 2 - x[steps] - x[steps + 1], y[steps] + y[steps + 1]) / 2
            totals = np.bincount(is_positive, self.weights[rows])[is_positive]
            weights = self.weights[rows] / totals, self.sample_weights[rows] / totals
            parts.append((is_positive, right, *weights))
        if not parts:
            return None
        groups, *columns = map(np.concatenate, zip(*parts, strict=True))
        means = Means.of(groups, 2, *columns)
        return means.mean.item(1), sqrt((means.variance / means.count).sum())
