"""This importer reads a forest of scikit-learn. A decision tree is a forest of one."""

from copy import copy
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import sklearn

from treeviz.base.errors import TreevizError
from treeviz.base.segments import ratio
from treeviz.importers.features import Features
from treeviz.importers.fitted import FittedModel, FittedTree, for_doubles
from treeviz.importers.inputs import Inputs
from treeviz.importers.splits import imported_tree
from treeviz.learn.prune.cut import cut
from treeviz.table.schema import Schema
from treeviz.table.table import Samples
from treeviz.tree.growth import Growth
from treeviz.tree.model import Reason
from treeviz.tree.pruning import Cuts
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

    def tree(self, index: int, features: Features, schema: Schema, samples: Samples) -> Tree:
        fitted, is_drawn = self.arrays(index), getattr(self.model, "bootstrap", False)
        samples = self._bootstrap(index, samples) if is_drawn else samples
        criterion: Any = "gini" if self.model.criterion == "gini" else "gain"
        growth = Growth(criterion if schema.classes else "variance", imported_from=self.name)
        if self.model.class_weight is not None:
            samples, class_weight = _with_class_weights(fitted, samples)
            growth = replace(growth, class_weight=class_weight)
        tree = imported_tree(fitted, features, schema, samples, growth)
        _check_rows(tree, fitted)
        # Where classes tie, the model's own rounding decides.
        tree.stored.label[:] = fitted.value[tree.stored.source].argmax(axis=1)
        # Rounding can make scikit-learn split a node whose samples all have one target.
        is_pure = tree.is_inner & ~tree.observed.is_mixed
        tree = cut(tree, Cuts.of(np.flatnonzero(is_pure), Reason.PURE))
        return tree if hasattr(self.model, "tree_") else self._among_the_rest(tree, index, features)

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

    def _bootstrap(self, index: int, samples: Samples) -> Samples:
        """Count each row as often as it was drawn for this tree."""
        # A forest of one saves drawing every other tree's sample again.
        forest = copy(self.model)
        forest.estimators_ = [self.trees[index]]
        counts = np.bincount(forest.estimators_samples_[0], minlength=len(samples)).astype(float)
        if len(counts) > len(samples):
            raise TreevizError("X has fewer rows than the forest was fitted on. Pass them all.")
        weights = counts if _FORESTS_DRAW_BY_WEIGHT else samples.weights * counts
        return replace(samples, weights=weights, counts=counts)


def _with_class_weights(fitted: FittedTree, samples: Samples) -> tuple[Samples, tuple[float, ...]]:
    """A class's weight is what it weighs at the model's root, over what its samples weigh."""
    recorded = fitted.weight[0] * fitted.value[0]
    own = np.bincount(samples.classes, samples.weights, len(recorded))
    factors = np.array([float(f"{each:.12g}") for each in np.where(own, ratio(recorded, own), 1)])
    # A class of no weight has no row in the tree.
    samples = replace(samples, weights=samples.weights * (factors > 0)[samples.classes])
    return samples, () if (factors == 1).all() else tuple(factors.tolist())


def _check_rows(tree: Tree, fitted: FittedTree) -> None:
    """Every node must have the weight and the answer that the model recorded."""
    weights, values = fitted.weight[tree.stored.source], fitted.value[tree.stored.source]
    found = tree.scored
    if (targets := tree.samples.targets) is None:
        at, labels = found.classes.node, found.classes.label
        agrees = np.allclose(found.classes.weight, weights[at] * values[at, labels])
    else:
        agrees = np.allclose(found.mean, values[:, 0], rtol=0, atol=1e-9 * np.abs(targets).max())
    if not (agrees and np.allclose(found.weight, weights)):
        raise TreevizError(
            "X and y are not the rows that the model was fitted on. "
            "Pass those, and its sample_weight if it had one. "
            "For other rows, give them with model=from_sklearn(model, X, y). "
            "For a tree of a forest, pass the forest and tree=. "
            "With missing values, fit it with scikit-learn 1.8 or later."
        )
