"""A score says how well some predictions match their rows' targets."""

from dataclasses import dataclass
from functools import cached_property
from math import sqrt

import numpy as np

from treeviz.analyse.ranking import Ranking
from treeviz.base.segments import Array, Floats, Ints
from treeviz.table.schema import MISSING, UNSEEN
from treeviz.table.table import Samples, Table
from treeviz.tree.predict import Prediction, predict_own_samples
from treeviz.tree.tree import Tree

# Other rows may well fill fewer leaves just as the tree's own did, so then their order must match.
_TELLING_LEAVES = 5
_RARE_SHARE = 0.2


@dataclass(frozen=True, eq=False)
class Score:
    classes: tuple[str, ...]
    """There are no classes where the target is a number."""
    actual: Array
    """These are numbers or class codes. The code past the last is any class that the tree lacks."""
    predicted: Array
    weights: Floats
    sample_weights: Floats
    """Each of a row's samples has this weight."""
    scores: Floats
    """A score is the predicted share of the positive class, or else the prediction itself."""
    folds: Ints
    positive: int | None

    @classmethod
    def of(
        cls, prediction: Prediction, samples: Samples, positive: int | None, folds: Ints | int = 0
    ) -> "Score":
        """Only the rows that have a target are scored."""
        classes = prediction.tree.schema.classes
        if samples.targets is None:
            actual: Array = np.where(samples.classes == UNSEEN, len(classes), samples.classes)
        else:
            actual = samples.targets
        predicted: Array = prediction.labels if classes else prediction.values
        # Noise in the last bit must not rank two leaves that have the same rate.
        scores = predicted if positive is None else prediction.shares[:, positive].round(12)
        known = (samples.classes != MISSING) & (samples.weights > 0)
        weights = samples.weights[known], samples.sample_weights[known]
        ranked = scores[known], np.broadcast_to(folds, known.shape)[known]
        return cls(classes, actual[known], predicted[known], *weights, *ranked, positive)

    @classmethod
    def join(cls, parts: list["Score"]) -> "Score":
        names = ("actual", "predicted", "weights", "sample_weights", "scores", "folds")
        arrays = {name: np.concatenate([getattr(part, name) for part in parts]) for name in names}
        return cls(parts[0].classes, positive=parts[0].positive, **arrays)

    def __len__(self) -> int:
        return len(self.weights)

    @property
    def weight(self) -> float:
        return float(self.weights.sum())

    @property
    def n_samples(self) -> float:
        return float((self.weights / self.sample_weights).sum())

    @property
    def is_weighted(self) -> bool:
        return bool((self.sample_weights != 1).any())

    @property
    def _losses(self) -> Floats:
        if self.classes:
            return (self.actual != self.predicted).astype(float)
        return np.square(self.actual - self.predicted)

    def _mean(self, values: Array) -> float:
        return float(np.average(values, weights=self.weights))

    @property
    def error(self) -> float:
        """The error is the share of wrong classes, or the mean squared error."""
        return self._mean(self._losses)

    @property
    def standard_error(self) -> float:
        """This is the standard error of `error`."""
        effective_count = self.weight / self._mean(self.sample_weights)
        return sqrt(self._mean(np.square(self._losses - self.error)) / effective_count)

    @property
    def baseline_answer(self) -> float:
        """The baseline always answers with the code of these rows' majority, or their mean."""
        if self.classes:
            return int(np.bincount(self.actual, self.weights).argmax())
        return self._mean(self.actual)

    @property
    def baseline_error(self) -> float:
        if self.classes:
            return self._mean(self.actual != self.baseline_answer)
        return self._mean(np.square(self.actual - self.baseline_answer))

    @property
    def ranking(self) -> Ranking:
        amounts = self.actual if self.positive is None else self.actual == self.positive
        weights = self.weights, self.sample_weights
        return Ranking(self.scores, amounts.astype(float), *weights, self.folds)

    @cached_property
    def auc(self) -> tuple[float, float] | None:
        """The AUC comes with its standard error. It needs a positive class, and rows of both."""
        return None if self.positive is None else self.ranking.auc()

    @property
    def is_lopsided(self) -> bool:
        """Tell whether the positives or the negatives are so rare that accuracy says little."""
        share = self._mean(self.actual == self.positive)
        return self.auc is not None and round(min(share, 1 - share), 9) <= _RARE_SHARE

    @property
    def r2(self) -> float | None:
        """R² is None where all the targets are equal."""
        is_constant = self.actual.min() == self.actual.max()
        return None if is_constant else 1 - self.error / self.baseline_error

    @property
    def confusion(self) -> Floats:
        """Add up the weight by actual and predicted class, with a last row for any other class."""
        count = len(self.classes)
        # Class codes are held in the narrowest type, which the product would overflow.
        keys = self.actual.astype(np.int64) * count + self.predicted
        cells = np.bincount(keys, self.weights, (count + 1) * count)
        return cells.astype(float).reshape(-1, count)

    @property
    def precision(self) -> dict[str, float | None]:
        """A class's precision is the share of its predictions that are right, if it has any."""
        return self._right_of(self.confusion.sum(axis=0))

    @property
    def recall(self) -> dict[str, float | None]:
        """A class's recall is the share of its rows that are predicted rightly."""
        return self._right_of(self.confusion.sum(axis=1)[:-1])

    def _right_of(self, totals: Floats) -> dict[str, float | None]:
        cells = zip(self.classes, self.confusion.diagonal().tolist(), totals.tolist(), strict=True)
        return {name: right / total if total else None for name, right, total in cells}


def rarer_class(tree: Tree) -> int | None:
    """Of two classes, the one with less weight in training matters. In a tie it is the second."""
    if len(tree.schema.classes) != 2:
        return None
    root = tree.training.classes[:1]
    first, second = np.bincount(root.label, root.weight, 2)
    return int(second <= first)


def are_training_rows(prediction: Prediction, rows: Table, tree: Tree) -> bool:
    """Tell whether the rows with a target are those that the tree was grown on."""
    scored = np.flatnonzero((rows.samples.classes != MISSING) & (rows.samples.weights > 0))
    if len(scored) != len(tree.samples) or tree.is_on_other_rows:
        return False
    given = rows.take(scored)
    if tree.table is not None:
        return np.array_equal(np.sort(row_hashes(given)), np.sort(row_hashes(tree.table)))
    # A saved tree keeps no cells, but it knows each of its rows' target and leaf.
    theirs = np.stack([given.samples.outcomes, prediction.leaves[scored]])
    own = np.stack([tree.samples.outcomes, predict_own_samples(tree).leaves])
    if len(np.unique(own[1])) >= _TELLING_LEAVES:
        theirs, own = (pairs[:, np.lexsort(pairs)] for pairs in (theirs, own))
    return np.array_equal(theirs, own)


def row_hashes(table: Table) -> Floats:
    """Give each row one number, which is made from all its cells."""
    sums = np.zeros(len(table.samples))
    for index, cells in enumerate([table.samples.outcomes, *table.codes, *table.numbers]):
        sums += np.nan_to_num(np.arctan(cells.astype(float)), nan=2) * sqrt(index + np.pi)
    return sums
