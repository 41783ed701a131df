"""One tree of a boosted model becomes a Tree here, whichever library fitted it.

The rows go through the earlier rounds, which gives the gradients that this tree was fitted to.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from treeviz.base.errors import TreevizError, listed
from treeviz.base.notes import note, warn
from treeviz.base.segments import Array, Floats, Ints
from treeviz.importers.features import Features, TracedAttribute, WholeModel
from treeviz.importers.fitted_tree import BinaryTree, imported_growth, imported_model
from treeviz.importers.inputs import Inputs
from treeviz.importers.objectives import Objective
from treeviz.learn.boosted import (
    winners_gains,
    with_recorded_gains,
    without_gradients,
)
from treeviz.learn.grower import follow
from treeviz.table.table import Table
from treeviz.tree.growth import Boosting
from treeviz.tree.model import Reason
from treeviz.tree.records import NONE
from treeviz.tree.ties import TOLERANCE
from treeviz.tree.tree import Tree


@dataclass(frozen=True, eq=False, kw_only=True)
class BoostedTree(BinaryTree):
    """A boosted tree's `value` has one column: what each node adds to the score."""

    gain: Floats
    """The library recorded this gain for each node's split, in the units of `boosting_loss`."""
    round: int
    output: int = 0
    """It adds to this score. With three or more classes, each has a score of its own."""


def codes_in(bitset: Array) -> Ints:
    """List the bits that are set in words of 32 bits: 5, 1 give 0, 2, 32."""
    return np.flatnonzero(np.unpackbits(bitset.astype("<u4").view(np.uint8), bitorder="little"))


def approximations(**applies: bool) -> Any:
    """List the approximations that apply: rows=False, bins=True give ("bins",)."""
    return tuple(kind for kind in applies if applies[kind])


@dataclass(frozen=True, eq=False, kw_only=True)
class Ensemble:
    """An Ensemble is a whole boosted model, as plain arrays. Each library's module gives one."""

    name: str
    trees: Sequence[BoostedTree]
    """These are the trees that the model predicts with, in order."""
    base: Floats
    """Each score starts from this."""
    start: Callable[[Array, Floats], Floats] | None = None
    """Where the first round holds the start, `base` is only near it, and y and weights give it."""
    inputs: Inputs
    objective: Objective
    boosting: Boosting
    """This needs only the penalties and the approximations."""
    smoothed: Sequence[int] = ()
    """These features' splits have the penalty for categories."""
    min_leaf: float = 0.0
    omits_root_term: bool = False
    """HistGradientBoosting records a root's gain without taking off the root's own term."""
    class_count: int = 0
    """This is 0 for a number."""
    classes: Array | None = None
    """These are None where the model knows its classes only as 0, 1 and so on."""
    weigh: Callable[[Array, Floats], Floats]
    """This takes the class codes or numbers and sample_weight, and adds any weights of classes.

    A row that the model was not fitted on gets 0.
    """
    row_share: float = 1.0
    """Each tree was fitted on this share of the rows, drawn at random."""
    node_weight: Literal["hessians", "weights", "rows"] = "hessians"
    """A node's recorded `weight` is the sum of these."""

    def scores(self, matrix: Floats, rounds: float = np.inf) -> Floats:
        """Give rows x scores, after so many rounds."""
        scores = np.repeat(self.base[:, None].astype(float), len(matrix), axis=1)
        for tree in self.trees:
            if tree.round < rounds:
                scores[tree.output] += tree.value[:, 0].take(tree.leaves(matrix))
        return scores.T

    def predictions(self, matrix: Floats, rounds: float = np.inf) -> Floats:
        """Give rows x class probabilities, or each row's number."""
        found = self.objective.predictions(self.scores(matrix, rounds))
        if not self.class_count:
            return found[:, 0]
        return np.hstack([1 - found, found]) if len(self.base) == 1 else found

    def classes_for(self, y: Any, features: Features) -> Array | None:
        """Give the classes in the model's order. Where it has only codes, y may have names."""
        if self.classes is not None or not self.class_count:
            return self.classes
        codes, labels = pd.factorize(np.ravel(y), sort=True)
        own = np.arange(self.class_count)
        if set(map(str, labels)) <= set(map(str, own)) or set(labels) <= set(own):
            return own.astype(bool) if labels.dtype == bool else own
        if len(labels) != len(own) or len(codes) != len(features.rows) or (codes < 0).any():
            raise TreevizError(
                f"the model has {len(own)} classes, and the target must hold one for each row. "
                f"It has {len(labels):,} different values (y, --target)."
            )
        # A model gives each class its highest probabilities on the rows of that class.
        early = pd.DataFrame(self.predictions(features.matrix, rounds=10))
        order = early.groupby(codes).mean().to_numpy().argmax(axis=0)
        labels = labels[order if len(set(order)) == len(own) else own]
        names = listed([str(label) for label in labels])
        note(f"the model numbers its classes from 0; they are taken as {names}")
        return labels


def boosted_tree(
    ensemble: Ensemble,
    index: int,
    features: Features,
    attributes: list[TracedAttribute],
    table: Table,
    weights: Floats,
) -> Tree:
    """Give one tree with its samples and gains. The table has the rows that have `weights`."""
    fitted, objective, schema = ensemble.trees[index], ensemble.objective, table.schema
    favoured = fitted.output if len(ensemble.base) > 1 else 1
    boosting = replace(
        ensemble.boosting,
        round=fitted.round,
        towards=schema.classes[favoured] if schema.classes else None,
        unit=objective.unit if objective.steepness == 1 else "score",
        smoothed=tuple(
            each.attribute.name
            for each in attributes
            if set(each.feature_indices) & set(ensemble.smoothed)
        ),
    )
    criterion = "variance" if schema.is_regression else "gain"
    growth = replace(
        imported_growth(ensemble.name, criterion, attributes),
        min_leaf=ensemble.min_leaf,
        boosting=boosting,
        tree_index=index,
        tree_count=len(ensemble.trees),
    )
    model = imported_model(fitted, features, attributes, schema, growth)
    model.stored.label[:], model.stored.value[:] = NONE, fitted.value[model.stored.source, 0]

    samples = table.samples
    gradients = np.array([np.zeros(len(samples)), np.ones(len(samples))])
    y, kept, start = samples.outcomes, weights > 0, ensemble.base
    if objective.derivatives is not None:
        if ensemble.start and not fitted.round:
            start = ensemble.start(y, samples.weights)
        predicted = replace(ensemble, base=start).predictions(features.matrix, fitted.round)[kept]
        if schema.classes:
            predicted, y = predicted[:, favoured], (y == favoured).astype(float)
        gradients = np.array(objective.derivatives(predicted, y)) * weights[kept]
    table = replace(table, gradients=gradients)
    tree = follow(model, table, Reason.MODEL)
    tree.stored.reason[~tree.is_inner & (tree.observed.weight > 0)] = Reason.MODEL.code
    tree = replace(tree, whole_model=WholeModel(ensemble.predictions, features, attributes))

    sources = model.stored.source[tree.stored.source]
    recorded = fitted.gain[sources]
    if ensemble.omits_root_term:
        recorded[0] -= gradients[0].sum() ** 2 / (gradients[1].sum() + boosting.l2)
    if objective.derivatives is not None and _was_fitted_on(
        tree, ensemble, weights[kept], fitted.weight[sources], recorded
    ):
        tree.stored.value[:] += (ensemble.base - start)[fitted.output]
        tree = _without_needless_caveat(tree)
        # A gain on some of the rows cannot be ranked among gains on them all.
        return tree if ensemble.row_share < 1 else with_recorded_gains(tree, recorded)
    assert features.inputs is not None
    features.inputs.refuse_guesses()
    if objective.derivatives is None:
        note(f"no losing candidates are shown, as {objective.why_no_losers}")
    else:
        warn(
            "no losing candidates are shown, as these rows do not give the gains that the model "
            "recorded. It was fitted on other rows or weights, or with a constraint, an objective "
            "or a random draw that it does not record"
        )
    return with_recorded_gains(without_gradients(tree), fitted.gain[sources])


def _without_needless_caveat(tree: Tree) -> Tree:
    """A file may hide constraints, which are worth a mention only where some loser leads."""
    scores, boosting = tree.best_scores, tree.growth.boosting
    assert boosting is not None
    if (scores.gain > scores.given_gain[:, None] * (1 + TOLERANCE)).any():
        return tree
    known = tuple(each for each in boosting.approximations if each != "other")
    growth = replace(tree.growth, boosting=replace(boosting, approximations=known))
    return replace(tree, growth=growth)


def _was_fitted_on(
    tree: Tree, ensemble: Ensemble, weights: Floats, node_weights: Floats, recorded: Floats
) -> bool:
    """Tell whether the tree's rows give what the library recorded, as far as chance allows."""
    assert tree.table is not None and tree.table.gradients is not None
    (gradients, hessians), entries = tree.table.gradients, tree.entries

    def sums(values: Floats) -> Floats:
        return tree.sum_up(np.bincount(entries.node, values[entries.row], len(recorded)))

    if (share := ensemble.row_share) < 1:
        by_kind = {"hessians": hessians, "weights": weights, "rows": np.ones(len(weights))}
        each = by_kind[ensemble.node_weight]
        deviation = np.sqrt(share * (1 - share) * sums(each**2))
        errors = np.abs(share * sums(each) - node_weights)
        return bool((errors <= 6 * deviation + each.max()).all())
    # A gain is a difference of large terms, which a library may hold in single precision.
    terms = sums(np.abs(gradients)) ** 2 / np.maximum(sums(hessians), 1e-16)
    is_close = np.abs(winners_gains(tree) - recorded) <= 1e-3 * np.abs(recorded) + 1e-5 * terms
    return bool(is_close[tree.is_inner].all())
