"""How well a tree does on rows that it has not seen, by cross-validation."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import sqrt
from typing import Any

import numpy as np

from treeviz.analyse.score import Score, row_hashes
from treeviz.analyse.stability import win_shares
from treeviz.base.errors import TreevizError
from treeviz.base.notes import note, warn_of_loss
from treeviz.base.segments import Floats, Ints
from treeviz.learn.folds import Folds, whole_counts
from treeviz.learn.learner import Learner
from treeviz.learn.prune.alpha import path_losses, typical_alphas
from treeviz.learn.prune.cost import WeakestLinks
from treeviz.table.table import Table
from treeviz.tree.entries import Entries
from treeviz.tree.predict import predict_own_samples, predict_rows
from treeviz.tree.tree import Tree

_MANY_COPIES = 0.15


@dataclass(frozen=True, eq=False)
class Curve:
    """The trees that cost-complexity pruning gives, from the largest. Errors are as in Score."""

    leaves: Ints
    training: Floats
    cross_validated: Floats
    standard_error: Floats


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """Each measure is cross-validated unless it says `training`, and None if it does not apply."""

    tree: Tree
    """Grown on the whole table."""
    held_out: Score
    training: Score
    folds: Folds
    seed: int

    def __repr__(self) -> str:
        says = f"RMSE {self.rmse:.4g}" if self.accuracy is None else f"accuracy {self.accuracy:.1%}"
        return f"<Evaluation for {self.tree.schema.target}: {says}>"

    def _repr_markdown_(self) -> str:
        from treeviz.api.evaluations import notebook_text

        return notebook_text(self)

    @property
    def is_regression(self) -> bool:
        return self.tree.schema.is_regression

    @property
    def accuracy(self) -> float | None:
        return None if self.is_regression else 1 - self.held_out.error

    @property
    def training_accuracy(self) -> float | None:
        return None if self.is_regression else 1 - self.training.error

    @property
    def rmse(self) -> float | None:
        return sqrt(self.held_out.error) if self.is_regression else None

    @property
    def training_rmse(self) -> float | None:
        return sqrt(self.training.error) if self.is_regression else None

    @property
    def r2(self) -> float | None:
        return self.held_out.r2 if self.is_regression else None

    @property
    def standard_error(self) -> float:
        """Of the accuracy, or of the RMSE."""
        # A square root halves a relative error.
        return self.held_out.standard_error / (2 * self.rmse if self.rmse else 1)

    @property
    def baseline(self) -> float:
        """The accuracy of always answering the majority, or the RMSE of always the mean."""
        error = self.held_out.baseline_error
        return sqrt(error) if self.is_regression else 1 - error

    @property
    def confusion(self) -> dict[str, dict[str, float]]:
        """Weight by actual class, then by predicted class."""
        classes = self.tree.schema.classes
        rows = self.held_out.confusion[:-1].tolist() if classes else []
        return {
            name: dict(zip(classes, row, strict=True))
            for name, row in zip(classes, rows, strict=True)
        }

    @property
    def precision(self) -> dict[str, float | None]:
        return {} if self.is_regression else self.held_out.precision

    @property
    def recall(self) -> dict[str, float | None]:
        return {} if self.is_regression else self.held_out.recall

    @property
    def importances(self) -> dict[str, float]:
        return self.tree.importances

    @property
    def leaves(self) -> int:
        return int(self.tree.sizes[0]) - len(self.tree.splits)

    @cached_property
    def stability(self) -> dict[str, float]:
        """The share of resamples in which each candidate wins the root."""
        return win_shares([self.tree.root], self.seed)[0]

    @cached_property
    def curve(self) -> Curve:
        table = self.tree.table
        assert table is not None
        tree, samples = self.tree, table.samples
        grown, path = tree.pruning.grown if tree.pruning else tree, tree.cost_path
        if path is None or np.isnan(path.error).any():
            learner = Learner.of(table, tree.growth)
            path = learner.cross_validated(WeakestLinks(grown).path(), self.folds)
        rows = Entries.of_all(samples)
        training = path_losses(grown, table, rows, typical_alphas(path))[0] / samples.weights.sum()
        return Curve(path.leaves, np.maximum(training, 0), path.error, path.standard_error)

    def as_dict(self) -> dict[str, Any]:
        """Every measure that applies, as JSON holds it."""
        names: tuple[str, ...] = (
            ("rmse", "r2", "training_rmse")
            if self.is_regression
            else ("accuracy", "training_accuracy", "confusion", "precision", "recall")
        )
        names += ("standard_error", "baseline", "leaves", "importances", "stability", "seed")
        about = {"target": self.tree.schema.target, "folds": self.folds.count}
        return about | {name: getattr(self, name) for name in names}


def evaluate_tree(tree: Tree, fold_count: int, seed: int, validation: Table | None) -> Evaluation:
    """Each fold's tree is grown and pruned from the other folds alone, its alpha included."""
    table, samples = tree.table, tree.samples
    assert table is not None
    available = int(whole_counts(samples, samples.weights).sum())
    if available < 2:
        raise TreevizError("cross-validation needs at least two samples.")
    if available < fold_count:
        note(f"with only {available} samples, each is a fold of its own (--folds)")
    _warn_of_copies(table)
    folds = Folds.of(samples, samples.weights, min(fold_count, available), seed)
    learner, scores = Learner.of(table, tree.growth, validation), []
    for grown_on, tested in folds.batches(at_once=None if validation is None else 1):
        models, rows = learner.models(grown_on), table.take(tested.row)
        prediction = predict_rows(models, rows, tested.node)
        counts = samples.counts_of(tested.row, tested.weight)
        own = replace(rows.samples, weights=tested.weight, counts=counts)
        scores.append(Score.of(prediction, own))
    training = Score.of(predict_own_samples(tree), samples)
    return Evaluation(tree, Score.join(scores), training, folds, seed)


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
