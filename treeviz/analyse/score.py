"""A score says how well a tree's predictions match the rows' targets, and how well they rank."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from math import sqrt
from typing import Literal, TypeVar

import numpy as np

from treeviz.analyse.significance import Means
from treeviz.base.segments import Array, Floats, Ints, groups_of
from treeviz.table.schema import MISSING, UNSEEN
from treeviz.table.table import Samples
from treeviz.tree.predict import Prediction, predict_own_samples
from treeviz.tree.records import Records
from treeviz.tree.tree import Tree

CurveKind = Literal["roc", "gains"]
Value = TypeVar("Value")
_CURVE_POINTS = 401
_RARE_SHARE = 0.2


def positive_class(tree: Tree, wanted: object = None) -> str | None:
    """The class that matters is the one named, or else the rarer of two: in a tie, the second."""
    if wanted is not None:
        return tree.schema.find_class(wanted, "--positive")
    # Other rows may have added classes after those that the tree grew on.
    root = tree.training[:1]
    if len(tree.schema.classes) < 2 or root.classes.label.max() > 1:
        return None
    first, second = (root.weight_of(label).item() for label in (0, 1))
    return tree.schema.classes[int(second <= first)]


@dataclass(frozen=True, eq=False)
class ScoredRows(Records):
    """Each row that has a target stands beside its prediction."""

    actual: Array
    """This is a number or a class code. The code past the last is any class that the tree lacks."""
    predicted: Array
    amount: Floats
    """An amount is 1 for a positive and 0 for a negative, or else the numeric target."""
    expected: Floats
    """Rows are ranked by the amount that the tree expects of them."""
    weight: Floats
    sample_weight: Floats
    fold: Ints

    @classmethod
    def of(
        cls, prediction: Prediction, samples: Samples, positive: str | None, folds: Ints | int = 0
    ) -> "ScoredRows":
        classes, actual = prediction.tree.schema.classes, samples.outcomes
        if classes:
            actual = np.where(actual == UNSEEN, len(classes), actual.astype(np.int64))
        predicted: Array = prediction.labels if classes else prediction.values
        amount, expected = actual, predicted
        if positive is not None:
            amount = (actual == classes.index(positive)).astype(float)
            # Noise in the last bit must not rank two leaves that have the same rate.
            expected = prediction.shares[:, classes.index(positive)].round(12)
        weights, fold = samples.weights, np.broadcast_to(folds, len(samples))
        rows = cls(actual, predicted, amount, expected, weights, samples.sample_weights, fold)
        return rows.take((samples.classes != MISSING) & (weights > 0))


@dataclass(frozen=True, eq=False, repr=False)
class Score:
    """A measure is None or empty if it does not suit the target, or if no row has a target."""

    tree: Tree
    positive: str | None
    rows: ScoredRows

    @staticmethod
    def in_training(tree: Tree, positive: str | None = None) -> "Score":
        rows = ScoredRows.of(predict_own_samples(tree), tree.samples, positive)
        return Score(tree, positive, rows)

    @property
    def is_regression(self) -> bool:
        return self.tree.schema.is_regression

    @property
    def is_weighted(self) -> bool:
        return bool((self.rows.sample_weight != 1).any())

    def _mean(self, values: Array) -> float:
        return float(np.average(values, weights=self.rows.weight))

    @cached_property
    def _losses(self) -> Floats:
        """A loss is the squared error of a number, or 1 for a wrong class."""
        errors = self.rows.actual - self.rows.predicted
        return np.square(errors) if self.is_regression else (errors != 0).astype(float)

    @property
    def loss(self) -> float:
        return self._mean(self._losses)

    @property
    def loss_standard_error(self) -> float:
        effective_count = self.rows.weight.sum() / self._mean(self.rows.sample_weight)
        return sqrt(self._mean(np.square(self._losses - self.loss)) / effective_count)

    @cached_property
    def of_baseline(self) -> "Score":
        """The baseline always answers with these rows' mean, or their majority."""
        actual, weight = self.rows.actual, self.rows.weight
        answer = self._mean(actual) if self.is_regression else np.bincount(actual, weight).argmax()
        always = np.full(len(actual), answer)
        return Score(
            self.tree, self.positive, replace(self.rows, predicted=always, expected=always)
        )

    @property
    def accuracy(self) -> float | None:
        return 1 - self.loss if self.rows and not self.is_regression else None

    @property
    def rmse(self) -> float | None:
        return sqrt(self.loss) if self.rows and self.is_regression else None

    @property
    def r2(self) -> float | None:
        """R² is also None where all the targets are equal."""
        has_spread = self.rows and self.is_regression and np.ptp(self.rows.actual)
        return 1 - self.loss / self.of_baseline.loss if has_spread else None

    @property
    def standard_error(self) -> float | None:
        """This is the standard error of the accuracy, or of the RMSE."""
        # A square root halves a relative error.
        return self.loss_standard_error / (2 * self.rmse if self.rmse else 1) if self.rows else None

    @property
    def baseline(self) -> float | None:
        """This is the baseline's accuracy or RMSE."""
        if not self.rows:
            return None
        return self.of_baseline.rmse if self.is_regression else self.of_baseline.accuracy

    @cached_property
    def confusion_matrix(self) -> Floats:
        """Add up the weight by actual and predicted class, with a last row for any other class."""
        if self.accuracy is None:
            return np.zeros((1, 0))
        count, rows = len(self.tree.schema.classes), self.rows
        cells = np.bincount(rows.actual * count + rows.predicted, rows.weight, (count + 1) * count)
        return cells.astype(float).reshape(-1, count)

    @property
    def confusion(self) -> dict[str, dict[str, float]]:
        return self._by_class(map(self._by_class, self.confusion_matrix[:-1].tolist()))

    @property
    def precision(self) -> dict[str, float | None]:
        """A class's precision is the share of its predictions that are right, if it has any."""
        return self._share_right(self.confusion_matrix.sum(axis=0))

    @property
    def recall(self) -> dict[str, float | None]:
        """A class's recall is the share of its rows that are predicted rightly."""
        return self._share_right(self.confusion_matrix[:-1].sum(axis=1))

    def _share_right(self, totals: Floats) -> dict[str, float | None]:
        pairs = zip(self.confusion_matrix.diagonal().tolist(), totals.tolist(), strict=True)
        return self._by_class(right / total if total else None for right, total in pairs)

    def _by_class(self, values: Iterable[Value]) -> dict[str, Value]:
        return dict(zip(self.tree.schema.classes, values, strict=False))

    @property
    def auc(self) -> float | None:
        return self._delong[0]

    @property
    def auc_standard_error(self) -> float | None:
        return self._delong[1]

    @property
    def is_lopsided(self) -> bool:
        """Tell whether the positives or the negatives are so rare that accuracy says little."""
        share = 0.5 if self.auc is None else self._mean(self.rows.amount)
        return round(min(share, 1 - share), 9) <= _RARE_SHARE

    def ranking_curve(self, kind: CurveKind) -> tuple[Floats, Floats] | None:
        """The curve is the mean of the folds' heights. It needs a fold with both kinds of row."""
        curves = [(x, y) for _, _, x, y in self._fold_curves(kind)]
        if len(curves) <= 1:
            return curves[0] if curves else None
        across = np.linspace(0, 1, _CURVE_POINTS)
        heights = np.mean([np.interp(across, x, y) for x, y in curves], axis=0)
        return np.append(0, across), np.append(0, heights)

    def _fold_curves(self, kind: CurveKind) -> Iterator[tuple[ScoredRows, Ints, Floats, Floats]]:
        """Each fold that has a curve gives its rows, the step of each, and the curve's x and y.

        Rows are ranked only within a fold, since two folds' trees score on different scales.
        """
        for rows in map(self.rows.take, groups_of(self.rows.fold)):
            up = rows.weight * rows.amount
            across = rows.weight - up if kind == "roc" else rows.weight
            steps = np.unique(-rows.expected, return_inverse=True)[1]
            x, y = (np.append(0, np.bincount(steps, each).cumsum()) for each in (across, up))
            if x[-1] and y[-1]:
                yield rows, steps, x / x[-1], y / y[-1]

    @cached_property
    def _delong(self) -> tuple[float, float] | tuple[None, None]:
        """Give the folds' mean AUC, and its standard error by the method of DeLong (1988)."""
        parts = []
        for rows, steps, x, y in self._fold_curves("roc") if self.rows and self.positive else ():
            is_positive = rows.amount.astype(np.int64)
            # Each row has the share of the other class that it is rightly ranked against.
            right = np.where(is_positive, 2 - x[steps] - x[steps + 1], y[steps] + y[steps + 1]) / 2
            totals = np.bincount(is_positive, rows.weight)[is_positive]
            parts.append((is_positive, right, rows.weight / totals, rows.sample_weight / totals))
        if not parts:
            return None, None
        groups, *columns = map(np.concatenate, zip(*parts, strict=True))
        means = Means.of(groups, 2, *columns)
        return means.mean.item(1), sqrt((means.variance / means.count).sum())
