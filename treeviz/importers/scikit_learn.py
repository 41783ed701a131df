"""This importer reads a scikit-learn decision tree, or one tree of a forest."""

from copy import copy
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import sklearn
from sklearn.exceptions import NotFittedError
from sklearn.tree import BaseDecisionTree
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.validation import check_is_fitted

from treeviz.base.errors import TreevizError
from treeviz.base.notes import warn
from treeviz.base.segments import Floats, Ints, ratio
from treeviz.importers.features import Features, TracedAttribute, WholeModel
from treeviz.importers.fitted_tree import FittedTree, tree_index
from treeviz.importers.thresholds import for_doubles
from treeviz.table.schema import MAX_CLASSES
from treeviz.table.sheet import check_width
from treeviz.tree.tree import Tree

# From 1.9, weights are a row's chance to be drawn, and "balanced" takes them into account.
_FORESTS_DRAW_BY_WEIGHT = tuple(map(int, sklearn.__version__.split(".")[:2])) >= (1, 9)


def fitted_tree(estimator: Any, wanted: int | None) -> FittedTree:
    _check_kind(estimator)
    _check_settings(estimator)
    index = _tree_index(estimator, wanted)
    tree = (estimator if index is None else estimator.estimators_[index]).tree_
    classes = getattr(estimator, "classes_", None)
    is_gini = estimator.criterion == "gini"
    return FittedTree(
        name="scikit-learn" + ("" if index is None else f" {type(estimator).__name__}"),
        criterion="variance" if classes is None else "gini" if is_gini else "gain",
        classes=classes,
        index=index,
        children=np.column_stack([tree.children_left, tree.children_right]),
        feature=tree.feature,
        threshold=for_doubles(tree.threshold),
        missing_side=(tree.missing_go_to_left == 0).astype(np.int64),
        weight=tree.weighted_n_node_samples,
        value=tree.value[:, 0],
        weigh=partial(_weights, estimator, index),
    )


def in_its_forest(
    tree: Tree, estimator: Any, index: int, features: Features, traced: list[TracedAttribute]
) -> Tree:
    """Tell a forest's tree which one it is, and how it compares with the whole on all of X."""
    # The matrix has no names, and a forest that was fitted on names would warn of that.
    forest = copy(estimator)
    vars(forest).pop("feature_names_in_", None)
    own, whole = forest.estimators_[index].predict(features.matrix), forest.predict(features.matrix)
    agreement: float | None
    if tree.schema.classes:
        agreement = float(np.mean(forest.classes_[own.astype(np.int64)] == whole))
    else:
        agreement = float(1 - np.mean((own - whole) ** 2) / whole.var()) if np.ptp(whole) else None
    count = len(forest.estimators_)
    growth = replace(tree.growth, tree_index=index, tree_count=count, agreement=agreement)
    predict = forest.predict_proba if tree.schema.classes else forest.predict
    return replace(tree, growth=growth, whole_model=WholeModel(predict, features, traced))


def _weights(
    estimator: Any, index: int | None, codes: Ints, given: Floats
) -> tuple[Floats, Floats | None, tuple[float, ...]]:
    """Give each row's weight, how often this tree's bootstrap drew it, and each class's weight."""
    by_class, drawn, counts = estimator.class_weight, None, None
    if index is not None and estimator.bootstrap:
        drawn = _bootstrap(estimator, index, len(codes))
        counts = np.bincount(drawn, minlength=len(codes)).astype(float)
        if _FORESTS_DRAW_BY_WEIGHT:
            given = np.ones(len(codes))
            by_class = by_class if by_class == "balanced_subsample" else None
    weights = given if counts is None else given * counts
    if by_class is None:
        return weights, counts, ()
    if isinstance(by_class, str):
        rows = drawn if by_class == "balanced_subsample" and drawn is not None else slice(None)
        weighs_rows = _FORESTS_DRAW_BY_WEIGHT and index is not None
        totals = np.bincount(
            codes[rows], given[rows] if weighs_rows else None, estimator.n_classes_
        )
        factors = ratio(np.array(totals.sum() / np.count_nonzero(totals)), totals)
    else:
        classes = estimator.classes_
        factors = compute_class_weight(by_class, classes=classes, y=classes[codes])
    # A class of no weight has no row in the tree.
    return weights * (factors > 0)[codes], counts, tuple(factors.tolist())


def _bootstrap(forest: Any, index: int, row_count: int) -> Ints:
    # A forest of one saves drawing every other tree's sample again.
    forest = copy(forest)
    forest.estimators_ = [forest.estimators_[index]]
    drawn = forest.estimators_samples_[0]
    if drawn.max() >= row_count:
        raise TreevizError("X has fewer rows than the forest was fitted on. Pass them all.")
    return drawn


def _check_kind(estimator: Any) -> None:
    name = type(estimator).__name__
    if "Boost" in name:
        raise TreevizError(
            f"{name} is a boosted model that treeviz cannot read: it reads XGBoost, LightGBM, "
            "GradientBoosting and HistGradientBoosting. For a tree that imitates it, "
            "use build(rows, model=model, imitate=True)."
        )
    if not isinstance(estimator, BaseDecisionTree) and not _is_forest(estimator):
        raise TreevizError(
            "from_sklearn takes a decision tree, a random forest or extra trees, "
            f"alone or in a Pipeline or a search, not {name}. "
            "For any model, build(rows, model=model, imitate=True) grows a tree that imitates it."
        )
    try:
        check_is_fitted(estimator)
    except NotFittedError:
        raise TreevizError("the model is not fitted. Call its fit first.") from None


def _is_forest(estimator: Any) -> bool:
    from sklearn import ensemble

    return isinstance(
        estimator,
        ensemble.RandomForestClassifier
        | ensemble.RandomForestRegressor
        | ensemble.ExtraTreesClassifier
        | ensemble.ExtraTreesRegressor,
    )


def _check_settings(estimator: Any) -> None:
    if estimator.n_outputs_ > 1 or len(getattr(estimator, "classes_", ())) > MAX_CLASSES:
        raise TreevizError(f"the model must have one target, of at most {MAX_CLASSES:,} classes.")
    if estimator.monotonic_cst is not None:
        raise TreevizError("with monotonic_cst, a model's answers do not follow from its samples.")
    if estimator.criterion == "absolute_error":
        raise TreevizError(
            "with absolute_error, a model's leaves predict medians, and a Tree's predict means. "
            "Fit it with squared_error."
        )
    check_width("the model", estimator.n_features_in_)


def _tree_index(estimator: Any, wanted: int | None) -> int | None:
    if isinstance(estimator, BaseDecisionTree):
        if wanted not in (None, 0):
            raise TreevizError("tree= picks one tree of a forest, and this model is a single tree.")
        return None
    count = len(estimator.estimators_)
    if wanted is None:
        warn(
            f"this is the first of the forest's {count} trees; tree= picks another, and "
            "build(rows, model=forest, imitate=True) grows one tree that imitates them all"
        )
    return tree_index(wanted or 0, count)
