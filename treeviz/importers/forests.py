"""This importer reads a forest of scikit-learn. A decision tree is a forest of one."""

from copy import copy
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import sklearn

from treeviz.base.errors import TreevizError, listed
from treeviz.base.notes import warn
from treeviz.base.segments import Array, Floats, ratio
from treeviz.importers.features import Features
from treeviz.importers.fitted import FittedModel, FittedTree, for_doubles
from treeviz.importers.inputs import Inputs
from treeviz.importers.rows import codes_of
from treeviz.importers.splits import imported_tree
from treeviz.learn.learner import on_other_rows
from treeviz.learn.prune.cut import cut
from treeviz.table.schema import Schema
from treeviz.table.table import Samples
from treeviz.tree.growth import Growth
from treeviz.tree.model import Reason
from treeviz.tree.pruning import Cuts
from treeviz.tree.records import NONE
from treeviz.tree.statistics import ClassWeights, Statistics
from treeviz.tree.tree import Tree

# From 1.9, weights are a row's chance to be drawn.
_FORESTS_DRAW_BY_WEIGHT = tuple(map(int, sklearn.__version__.split(".")[:2])) >= (1, 9)


def from_model(model: Any) -> "Forest":
    if model.n_outputs_ > 1:
        raise TreevizError("the model must have one target.")
    if model.monotonic_cst is not None:
        raise TreevizError("with monotonic_cst, a model's answers do not follow from its samples.")
    if model.criterion == "absolute_error":
        raise TreevizError(
            "with absolute_error, a model's leaves predict medians, and a Tree's predict means. "
            "Fit it with squared_error."
        )
    is_alone = hasattr(model, "tree_")
    # The matrix of features has no names, and a forest that was fitted on names would warn of that.
    unnamed = copy(model)
    vars(unnamed).pop("feature_names_in_", None)
    return Forest(
        name="scikit-learn" if is_alone else f"scikit-learn {type(model).__name__}",
        trees=[model] if is_alone else model.estimators_,
        inputs=replace(Inputs.of(model), absent=None),
        classes=getattr(model, "classes_", None),
        model=unnamed,
    )


def arrays_of(tree: Any) -> FittedTree:
    children = np.column_stack([tree.children_left, tree.children_right])
    errors = tree.impurity * tree.weighted_n_node_samples
    return FittedTree(
        children=children,
        feature=tree.feature,
        threshold=for_doubles(tree.threshold),
        missing_side=tree.missing_go_to_left == 0,
        weight=tree.weighted_n_node_samples,
        gain=errors - errors[children].sum(axis=1),
        value=tree.value[:, 0],
    )


@dataclass(frozen=True, eq=False, kw_only=True)
class Forest(FittedModel):
    """A Forest's answers follow from its samples. Its trees are read only when they are wanted."""

    model: Any

    def arrays(self, index: int) -> FittedTree:
        return arrays_of(self.trees[index].tree_)

    def classes_for(self, y: Any, features: Features) -> Array | None:
        """Other rows may have new classes beside the model's own."""
        if self.classes is None:
            return None
        labels = pd.Series(np.ravel(y)).dropna().unique()
        is_new = np.isnan(codes_of(labels, self.classes))
        if is_new.all() or not is_new.any():
            return self.classes
        return np.array([*self.classes, *labels[is_new]], dtype=object)

    def tree(self, index: int, features: Features, schema: Schema, samples: Samples) -> Tree:
        """Samples that do not give what the model recorded are other rows than it was fitted on."""
        tree = self._on_own_rows(index, features, schema, samples)
        tree = tree or self._on_other_rows(index, features, schema, samples)
        return tree if hasattr(self.model, "tree_") else self._among_the_rest(tree, index, features)

    def _growth(self, factors: Floats) -> Growth:
        criterion: Any = "gini" if self.model.criterion == "gini" else "gain"
        return Growth(
            "variance" if self.classes is None else criterion,
            imported_from=self.name,
            class_weight=() if (factors == 1).all() else tuple(factors.tolist()),
        )

    def _on_own_rows(
        self, index: int, features: Features, schema: Schema, samples: Samples
    ) -> Tree | None:
        fitted, drawn = self.arrays(index), self._drawn(index, samples)
        if drawn is None or len(schema.classes) > self.class_count:
            return None
        factors = np.ones(self.class_count)
        if self.model.class_weight is not None:
            drawn, factors = _with_class_weights(fitted, drawn)
            # Some weights would make any rows fit a tree with one leaf for each class.
            counts = np.count_nonzero(drawn.weights), drawn.weights.sum()
            if self.trees[index].tree_.n_node_samples[0] not in counts:
                return None
        tree = imported_tree(fitted, features, schema, drawn, self._growth(factors))
        if not _is_as_recorded(tree, fitted):
            return None
        # Where classes tie, the model's own rounding decides.
        tree.stored.label[:] = fitted.value[tree.stored.source].argmax(axis=1)
        return _without_pure_splits(tree)

    def _on_other_rows(
        self, index: int, features: Features, schema: Schema, samples: Samples
    ) -> Tree:
        """The answers, and the statistics of the training rows, are those that the model holds."""
        fitted, factors = self.arrays(index), self._class_factors(index)
        tree = imported_tree(fitted, features, schema, samples, self._growth(factors))
        nodes, training = tree.stored, self._recorded(index, factors)[tree.stored.source]
        nodes.label[:] = fitted.value[nodes.source].argmax(axis=1)
        nodes.value[:] = training.mean
        # A recorded variance is only rounding if it is that small, and no mean below differs.
        differs = ~np.isclose(nodes.value, nodes.value[nodes.parent], rtol=1e-13, atol=0)
        is_level = tree.sum_up(differs.astype(np.int64)) == differs
        training.variance[is_level & (training.variance < 1e-13 * nodes.value**2)] = 0
        # A missing cell that has no branch of its own is shared as the training rows were.
        is_shared = tree.of_splits(tree.splits.missing_branch, 0)[nodes.parent] == NONE
        is_shared[0] = False
        nodes.share[is_shared] = ratio(training.weight, training.weight[nodes.parent])[is_shared]
        # Where no row tells how finely to write a threshold, single precision does.
        is_empty = tree.observed.weight[tree.is_inner] == 0
        tree.splits.margin[is_empty] = 1e-6 * np.abs(tree.splits.threshold[is_empty])
        if np.array_equal(tree.n_samples, self.trees[index].tree_.n_node_samples[nodes.source]):
            warn(
                "these seem to be the rows that the model was fitted on, but with another target "
                "or other weights (--target, --weight)"
            )
        if new := schema.classes[self.class_count :]:
            warn(f"the tree never answers {listed(new)}, which it did not grow on")
        assert tree.table is not None
        return on_other_rows(_without_pure_splits(replace(tree, training=training)), tree.table)

    def _recorded(self, index: int, factors: Floats) -> Statistics:
        """Give each node's statistics in training, with the classes' factors taken out."""
        if self.model.criterion == "poisson":
            raise _not_recorded("variance")
        tree = self.trees[index].tree_
        weights, values = tree.weighted_n_node_samples, tree.value[:, 0]
        mean = variance = np.zeros(len(weights))
        if self.classes is None:
            by_class, mean, variance = weights[:, None], values[:, 0], tree.impurity.clip(0)
        else:
            by_class = ratio(weights[:, None] * values, factors)
            # A share times a total may leave a whole count at 2.9999999999999996.
            is_whole = np.isclose(by_class, by_class.round(), rtol=1e-10, atol=0)
            by_class = np.where(is_whole, by_class.round(), by_class)
        is_held = by_class > 0
        classes = ClassWeights(is_held.sum(axis=1), is_held.nonzero()[1], by_class[is_held])
        return Statistics(by_class.sum(axis=1), mean, variance, classes)

    def _class_factors(self, index: int) -> Floats:
        """Give what a tree's weights of each class were multiplied by, without its rows."""
        given, tree = self.model.class_weight, self.trees[index].tree_
        is_by_weight = self._is_drawn and _FORESTS_DRAW_BY_WEIGHT
        is_in_the_draw = is_by_weight and given != "balanced_subsample"
        if given is None or self.classes is None or is_in_the_draw:
            return np.ones(self.class_count)
        if isinstance(given, dict):
            return np.array([given.get(label, 1) for label in self.classes], dtype=float)
        # Each node's rows are the sum of its classes' weights over their factors.
        weights = tree.weighted_n_node_samples[:, None] * tree.value[:, 0]
        inverses, _, rank, _ = np.linalg.lstsq(weights, tree.n_node_samples)
        counts = weights * inverses
        are_whole = np.allclose(counts, counts.round(), rtol=0, atol=1e-6)
        if self._is_drawn or rank < self.class_count or not are_whole:
            raise _not_recorded("balanced class weights")
        return ratio(weights[0], counts[0].round())

    @property
    def _is_drawn(self) -> bool:
        return getattr(self.model, "bootstrap", False)

    def _among_the_rest(self, tree: Tree, index: int, features: Features) -> Tree:
        """Tell a forest's tree which one it is, and how it compares with the whole on all of X."""
        own, whole = (each.predict(features.matrix) for each in (self.trees[index], self.model))
        agreement = None
        if self.classes is not None:
            agreement = float(np.mean(self.classes[own.astype(np.int64)] == whole))
        elif np.ptp(whole):
            agreement = float(1 - np.mean((own - whole) ** 2) / whole.var())
        count, predict = len(self.trees), getattr(self.model, "predict_proba", self.model.predict)
        growth = replace(tree.growth, tree_index=index, tree_count=count, agreement=agreement)
        return replace(tree, growth=growth, whole_model=partial(features.whole_model, predict))

    def _drawn(self, index: int, samples: Samples) -> Samples | None:
        """Count each row as often as it was drawn for this tree. Too few rows give None."""
        if not self._is_drawn:
            return samples
        # A forest of one saves drawing every other tree's sample again.
        forest = copy(self.model)
        forest.estimators_ = [self.trees[index]]
        counts = np.bincount(forest.estimators_samples_[0], minlength=len(samples)).astype(float)
        if len(counts) > len(samples):
            return None
        weights = counts if _FORESTS_DRAW_BY_WEIGHT else samples.weights * counts
        return replace(samples, weights=weights, counts=counts)


def _without_pure_splits(tree: Tree) -> Tree:
    """Rounding can make scikit-learn split a node whose samples all have one target."""
    is_pure = tree.is_inner & ~tree.training.is_mixed
    return cut(tree, Cuts.of(np.flatnonzero(is_pure), Reason.PURE))


def _with_class_weights(fitted: FittedTree, samples: Samples) -> tuple[Samples, Floats]:
    """A class's weight is what it weighs at the model's root, over what its samples weigh."""
    recorded = fitted.weight[0] * fitted.value[0]
    own = np.bincount(samples.classes, samples.weights, len(recorded))
    factors = np.array([float(f"{each:.12g}") for each in np.where(own, ratio(recorded, own), 1)])
    # A class of no weight has no row in the tree.
    samples = replace(samples, weights=samples.weights * (factors > 0)[samples.classes])
    return samples, factors


def _is_as_recorded(tree: Tree, fitted: FittedTree) -> bool:
    """Tell whether every node has the weight and the answer that the model recorded."""
    weights, values = fitted.weight[tree.stored.source], fitted.value[tree.stored.source]
    found = tree.class_weighted
    if (targets := tree.samples.targets) is None:
        at, labels = found.classes.owners, found.classes.label
        agrees = np.allclose(found.classes.weight, weights[at] * values[at, labels])
    else:
        agrees = np.allclose(found.mean, values[:, 0], rtol=0, atol=1e-9 * np.abs(targets).max())
    return agrees and np.allclose(found.weight, weights)


def _not_recorded(what: str) -> TreevizError:
    return TreevizError(
        "these are not the rows that the model was fitted on, and it does not record their "
        f"{what}. Pass those rows and any sample_weight to from_sklearn, and give that Tree as "
        "the model."
    )
