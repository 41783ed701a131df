"""An evaluation scores a tree on rows that it has not seen: held-out folds, or other rows."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import sqrt
from typing import Any

import numpy as np

from treeviz.analyse.leaves import Ends, Leaves
from treeviz.analyse.score import Score, are_training_rows, rarer_class, row_hashes
from treeviz.analyse.stability import win_shares
from treeviz.base.errors import TreevizError
from treeviz.base.notes import note, warn_of_loss
from treeviz.base.segments import Floats, Ints
from treeviz.learn.cross_validation import cross_validating
from treeviz.learn.folds import Folds, whole_counts
from treeviz.learn.learner import Learner
from treeviz.learn.prune.alpha import loss_curves, typical_alphas
from treeviz.learn.prune.cost import WeakestLinks
from treeviz.learn.targets import target_of
from treeviz.table.table import Table
from treeviz.tree.entries import Entries
from treeviz.tree.predict import Prediction, predict_own_samples, predict_rows
from treeviz.tree.tree import Tree

NO_ERROR_CURVE = "the error curve needs folds, and --model has none. Choose --curve roc or gains."
_MANY_COPIES = 0.15


@dataclass(frozen=True, eq=False)
class Curve:
    """Cost-complexity pruning gives these trees, from the largest.

    An error is the mean squared error: of the numbers, or of the class shares (the Brier score).
    """

    leaves: Ints
    training: Floats
    cross_validated: Floats
    standard_error: Floats
    in_use: float
    """This is the cross-validated error of the tree that the options give."""


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """Each measure is of new rows unless it says `training`, and None if it does not apply."""

    tree: Tree
    """The tree is grown on the whole table, or it is the model that was given."""
    held_out: Score | None
    training: Score | None
    by_leaf: Leaves
    is_positive_given: bool
    folds: Folds | None = None
    seed: int = 0
    fold_predictions: tuple[tuple[Prediction, Entries], ...] = ()
    is_on_training_rows: bool = False
    """This is true where a model was given the very rows that it grew on."""

    def __repr__(self) -> str:
        measures = {"AUC": self.auc, "accuracy": self.accuracy, "RMSE": self.rmse, "PSI": self.psi}
        says = [
            f"{name} {value:{'.1%' if name == 'accuracy' else '.4g'}}"
            for name, value in measures.items()
            if value is not None
        ]
        return f"<Evaluation for {self.tree.schema.target}: {', '.join(says)}>"

    def _repr_markdown_(self) -> str:
        from treeviz.api.evaluations import notebook_text

        return notebook_text(self)

    @property
    def is_regression(self) -> bool:
        return self.tree.schema.is_regression

    @property
    def positive(self) -> str | None:
        code = self.by_leaf.positive
        return None if code is None else self.tree.schema.classes[code]

    @property
    def auc(self) -> float | None:
        return _auc(self.held_out)[0]

    @property
    def auc_standard_error(self) -> float | None:
        return _auc(self.held_out)[1]

    @property
    def training_auc(self) -> float | None:
        return _auc(self.training)[0]

    @property
    def accuracy(self) -> float | None:
        return _accuracy(self.held_out)

    @property
    def training_accuracy(self) -> float | None:
        return _accuracy(self.training)

    @property
    def rmse(self) -> float | None:
        return _rmse(self.held_out)

    @property
    def training_rmse(self) -> float | None:
        return _rmse(self.training)

    @property
    def r2(self) -> float | None:
        return self.held_out.r2 if self.held_out and self.is_regression else None

    @property
    def standard_error(self) -> float | None:
        """This is the standard error of the accuracy, or of the RMSE."""
        if self.held_out is None:
            return None
        # A square root halves a relative error.
        return self.held_out.standard_error / (2 * self.rmse if self.rmse else 1)

    @property
    def baseline(self) -> float | None:
        """The baseline is the accuracy of always answering the majority, or the mean's RMSE."""
        if self.held_out is None:
            return None
        error = self.held_out.baseline_error
        return sqrt(error) if self.is_regression else 1 - error

    @property
    def confusion(self) -> dict[str, dict[str, float]]:
        """The confusion matrix holds the weight by actual class, then by predicted class."""
        if self.held_out is None or self.is_regression:
            return {}
        classes, rows = self.tree.schema.classes, self.held_out.confusion[:-1].tolist()
        return {
            name: dict(zip(classes, row, strict=True))
            for name, row in zip(classes, rows, strict=True)
        }

    @property
    def precision(self) -> dict[str, float | None]:
        return self.held_out.precision if self.held_out and not self.is_regression else {}

    @property
    def recall(self) -> dict[str, float | None]:
        return self.held_out.recall if self.held_out and not self.is_regression else {}

    @property
    def importances(self) -> dict[str, float]:
        return {} if self.tree.is_on_other_rows else self.tree.importances

    @property
    def leaves(self) -> int:
        return int(self.tree.sizes[0]) - len(self.tree.splits)

    @property
    def psi(self) -> float | None:
        return self.by_leaf.psi

    @cached_property
    def leaf_table(self) -> list[dict[str, Any]]:
        """The table has a dict for each leaf that any row reaches, the highest rate first."""
        return list(map(self.by_leaf.as_dict, range(len(self.by_leaf))))

    @cached_property
    def stability(self) -> dict[str, float]:
        """Each candidate wins the root in this share of the resamples."""
        return win_shares([self.tree.root], self.seed)[0] if self.folds else {}

    @cached_property
    def curve(self) -> Curve:
        if self.folds is None:
            raise TreevizError(NO_ERROR_CURVE)
        tree, table = self.tree, self.tree.table
        assert table is not None
        grown, path = tree.pruning.grown if tree.pruning else tree, tree.cost_path
        if path is None or np.isnan(path.error).any():
            learner = Learner.like(tree)
            with cross_validating(learner.scorer, learner.given, self.folds) as cross_validation:
                path = cross_validation().choose(WeakestLinks(grown).path())
        samples, target = table.samples, target_of(table.samples)
        factors = samples.class_factors(tree.growth.class_weight)
        total, own = float(samples.weights @ factors), 0.0
        for prediction, tested in self.fold_predictions:
            answers = target.answers(
                prediction.tree, prediction.ends, tested.row[prediction.ends.row]
            )
            own += float(target.losses(answers, tested.row) @ (tested.weight * factors[tested.row]))
        (losses,) = loss_curves(grown, table, [(0, Entries.of_all(samples))])
        training = np.maximum(losses.at(typical_alphas(path))[0] / total, 0)
        return Curve(path.leaves, training, path.error, path.standard_error, own / total)

    def as_dict(self) -> dict[str, Any]:
        """Give every measure that applies, as JSON holds it."""
        about: dict[str, Any] = {"target": self.tree.schema.target}
        if self.is_regression:
            names = ["rmse", "r2", "training_rmse"]
        else:
            names = ["positive", "auc", "auc_standard_error", "training_auc", "accuracy"]
            names += ["training_accuracy", "confusion", "precision", "recall"]
        names += ["standard_error", "baseline", "leaves", "importances"]
        if self.folds:
            about["folds"] = self.folds.count
        names += ["stability", "seed"] if self.folds else ["psi", "is_on_training_rows"]
        return about | {name: getattr(self, name) for name in (*names, "leaf_table")}


def _auc(score: Score | None) -> tuple[float | None, float | None]:
    return score.auc if score and score.auc else (None, None)


def _accuracy(score: Score | None) -> float | None:
    return 1 - score.error if score and score.classes else None


def _rmse(score: Score | None) -> float | None:
    return sqrt(score.error) if score and not score.classes else None


def cross_validate(tree: Tree, fold_count: int, seed: int, given: int | None) -> Evaluation:
    """Each fold's tree is grown and pruned from the other folds alone, its alpha included.

    `given` is the code of the positive class, if the user named one.
    """
    table, samples = tree.table, tree.samples
    assert table is not None
    available = int(whole_counts(samples, samples.weights).sum())
    if available < 2:
        raise TreevizError("cross-validation needs at least two samples.")
    if available < fold_count:
        note(f"with only {available} samples, each is a fold of its own (--folds)")
    _warn_of_copies(table)
    folds = Folds.of(samples, samples.weights, min(fold_count, available), seed)
    positive = rarer_class(tree) if given is None else given
    learner, scores, predictions, done = Learner.like(tree), [], [], 0
    for models, tested in learner.held_out_models(folds, seed):
        rows = table.take(tested.row)
        prediction = predict_rows(models, rows, tested.node)
        counts = samples.counts_of(tested.row, tested.weight)
        own = replace(rows.samples, weights=tested.weight, counts=counts)
        scores.append(Score.of(prediction, own, positive, done + tested.node))
        predictions.append((prediction, tested))
        done += models.root_count
    training, leaves = _in_training(tree, positive), Leaves.of(tree, positive)
    return Evaluation(
        tree, Score.join(scores), training, leaves, given is not None, folds, seed, (*predictions,)
    )


def evaluate_on(tree: Tree, rows: Table, given: int | None) -> Evaluation:
    """The tree is scored as it stands, on other rows. Any or all of them may lack a target."""
    positive = rarer_class(tree) if given is None else given
    prediction = predict_rows(tree, rows)
    score = Score.of(prediction, rows.samples, positive)
    leaves = Leaves.of(tree, positive, Ends.of(prediction, rows.samples))
    if are_own := are_training_rows(prediction, rows, tree):
        warn_of_loss("these are the rows that the tree grew on, so every score flatters it")
    training, is_given = _in_training(tree, positive), given is not None
    return Evaluation(tree, score or None, training, leaves, is_given, is_on_training_rows=are_own)


def _in_training(tree: Tree, positive: int | None) -> Score | None:
    if tree.is_on_other_rows:
        return None
    return Score.of(predict_own_samples(tree), tree.samples, positive)


def _warn_of_copies(table: Table) -> None:
    """Rows of categories repeat by chance, but rows of fine measurements hardly do."""
    count = len(table.samples)
    copies = count - len(np.unique(row_hashes(table)))
    if copies < max(_MANY_COPIES * count, 5) or not len(table.numbers):
        return
    # With each column shuffled, rows that repeat only by chance still do.
    shuffled = np.random.default_rng(0).permuted(table.numbers, axis=1)
    by_chance = count - len(np.unique(row_hashes(replace(table, numbers=shuffled))))
    if copies > 4 * by_chance:
        warn_of_loss(
            f"{copies:,} of {count:,} rows repeat another exactly. If they are copies, they fall "
            "on both sides of a fold and flatter the tree: keep one of each"
        )
