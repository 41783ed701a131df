"""An evaluation scores a tree on rows that it has not seen: held-out folds, or other rows."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from treeviz.analyse.leaves import Ends, Leaves
from treeviz.analyse.score import Score, ScoredRows, positive_class
from treeviz.analyse.stability import win_shares
from treeviz.base.errors import TreevizError
from treeviz.base.notes import note, warn_of_loss
from treeviz.base.segments import Floats, Ints, row_hashes
from treeviz.learn.cross_validation import cross_validation
from treeviz.learn.folds import Folds, whole_counts
from treeviz.learn.grower import Grower
from treeviz.learn.learner import held_out_models
from treeviz.learn.prune.cost import WeakestLinks, loss_curves, typical_alphas
from treeviz.learn.targets import target_of
from treeviz.table.schema import MISSING
from treeviz.table.table import Samples, Table
from treeviz.tree.entries import Entries
from treeviz.tree.predict import Prediction, predict_own_samples, predict_rows
from treeviz.tree.tree import Tree

NO_ERROR_CURVE = "the error curve needs folds, and --model has none. Choose --curve roc or gains."
_MANY_COPIES = 0.15
# Other rows may well fill fewer leaves just as the tree's own did, so then their order must match.
_TELLING_LEAVES = 5


class Curve(NamedTuple):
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
class Evaluation(Score):
    """An evaluation is a score on new rows. Its tree grew on the whole table, or was given."""

    is_positive_given: bool
    folds: Folds | None = None
    seed: int = 0
    fold_predictions: tuple[tuple[Prediction, Entries], ...] = ()
    other_rows: tuple[Prediction, Samples] | None = None
    """A given tree met these rows, whether or not they have a target."""
    is_on_training_rows: bool = False
    """This is true where a tree was given the very rows that it grew on."""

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

    @cached_property
    def training(self) -> Score | None:
        return None if self.tree.is_on_other_rows else Score.in_training(self.tree, self.positive)

    @property
    def training_auc(self) -> float | None:
        return self.training.auc if self.training else None

    @property
    def training_accuracy(self) -> float | None:
        return self.training.accuracy if self.training else None

    @property
    def training_rmse(self) -> float | None:
        return self.training.rmse if self.training else None

    @property
    def importances(self) -> dict[str, float]:
        return {} if self.tree.is_on_other_rows else self.tree.importances

    @property
    def leaves(self) -> int:
        return int(self.tree.sizes[0]) - len(self.tree.splits)

    @cached_property
    def by_leaf(self) -> Leaves:
        other = Ends.of(*self.other_rows) if self.other_rows else None
        return Leaves(self.tree, self.positive, other)

    @property
    def psi(self) -> float | None:
        return None if self.folds else self.by_leaf.psi

    @cached_property
    def leaf_table(self) -> list[dict[str, Any]]:
        """The table has a dict for each leaf that any row reaches, the highest rate first."""
        return self.by_leaf.with_rules()

    @cached_property
    def stability(self) -> dict[str, float]:
        """Each candidate wins the root in this share of the resamples."""
        return win_shares([self.tree.root], self.seed)[0] if self.folds else {}

    @cached_property
    def curve(self) -> Curve:
        tree, table = self.tree, self.tree.table
        if self.folds is None or table is None:
            raise TreevizError(NO_ERROR_CURVE)
        grown, path = tree.pruning.grown if tree.pruning else tree, tree.cost_path
        if path is None or np.isnan(path.error).any():
            folds = cross_validation(Grower.like(tree), self.folds)
            path = folds.choose(WeakestLinks(grown).path(), tree.samples, tree.growth.class_weight)
        samples, target = table.samples, target_of(table.samples)
        factors = samples.class_factors(tree.growth.class_weight)
        total, own = float(samples.weights @ factors), 0.0
        for prediction, tested in self.fold_predictions:
            ends = replace(prediction.ends, row=tested.row[prediction.ends.row])
            errors = np.add.reduceat(
                target.errors(prediction.tree, ends), prediction.starts, axis=1
            )
            own += float(np.square(errors).sum(axis=0) @ (tested.weight * factors[tested.row]))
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


def cross_validate(tree: Tree, fold_count: int, seed: int, wanted: object = None) -> Evaluation:
    """Each fold's tree is grown and pruned from the other folds alone, its alpha included."""
    table, samples, positive = tree.table, tree.samples, positive_class(tree, wanted)
    assert table is not None
    available = int(whole_counts(samples, samples.weights).sum())
    if available < 2:
        raise TreevizError("cross-validation needs at least two samples.")
    if available < fold_count:
        note(f"with only {available} samples, each is a fold of its own (--folds)")
    _warn_of_copies(table)
    folds = Folds.of(samples, samples.weights, min(fold_count, available), seed)
    parts, predictions, done = [], [], 0
    for models, tested in held_out_models(tree, folds, seed):
        rows = table.take(tested.row)
        prediction = predict_rows(models, rows, tested.node)
        counts = samples.counts_of(tested.row, tested.weight)
        own = replace(rows.samples, weights=tested.weight, counts=counts)
        parts.append(ScoredRows.of(prediction, own, positive, done + tested.node))
        predictions.append((prediction, tested))
        done += models.root_count
    scored = ScoredRows.join(parts)
    return Evaluation(tree, positive, scored, wanted is not None, folds, seed, tuple(predictions))


def evaluate_on(
    tree: Tree, rows: Table, prediction: Prediction, wanted: object = None
) -> Evaluation:
    """The tree is scored as it stands, on other rows. Any or all of them may lack a target."""
    positive = positive_class(tree, wanted)
    return Evaluation(
        tree,
        positive,
        ScoredRows.of(prediction, rows.samples, positive),
        is_positive_given=wanted is not None,
        other_rows=(prediction, rows.samples),
        is_on_training_rows=_are_training_rows(prediction, rows, tree),
    )


def _are_training_rows(prediction: Prediction, rows: Table, tree: Tree) -> bool:
    """Tell whether the rows with a target are those that the tree was grown on."""
    scored = np.flatnonzero((rows.samples.classes != MISSING) & (rows.samples.weights > 0))
    if len(scored) != len(tree.samples) or tree.is_on_other_rows:
        return False
    given = rows.take(scored)
    if tree.table is not None:
        return np.array_equal(_sorted_hashes(given), _sorted_hashes(tree.table))
    # A saved tree keeps no cells, but it knows each of its rows' target and leaf.
    theirs = np.stack([given.samples.outcomes, prediction.leaves[scored]])
    own = np.stack([tree.samples.outcomes, predict_own_samples(tree).leaves])
    if len(np.unique(own[1])) >= _TELLING_LEAVES:
        theirs, own = (pairs[:, np.lexsort(pairs)] for pairs in (theirs, own))
    return np.array_equal(theirs, own)


def _warn_of_copies(table: Table) -> None:
    """Rows of categories repeat by chance, but rows of fine measurements hardly do."""
    count, copies = len(table.samples), _copy_count(table)
    if copies < max(_MANY_COPIES * count, 5) or not len(table.numbers):
        return
    # With each column shuffled, rows that repeat only by chance still do.
    shuffled = np.random.default_rng(0).permuted(table.numbers, axis=1)
    if copies > 4 * _copy_count(replace(table, numbers=shuffled)):
        warn_of_loss(
            f"{copies:,} of {count:,} rows repeat another exactly. If they are copies, they fall "
            "on both sides of a fold and flatter the tree: keep one of each"
        )


def _sorted_hashes(table: Table) -> Ints:
    return np.sort(row_hashes([table.samples.outcomes, *table.codes, *table.numbers]))


def _copy_count(table: Table) -> int:
    return int(np.count_nonzero(np.diff(_sorted_hashes(table)) == 0))
