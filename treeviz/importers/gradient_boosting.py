"""This importer reads scikit-learn's GradientBoosting and HistGradientBoosting."""

from dataclasses import replace
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import train_test_split
from sklearn.utils.class_weight import compute_sample_weight

from treeviz.base.errors import TreevizError
from treeviz.base.segments import Array, Floats, Ints
from treeviz.importers import objectives
from treeviz.importers.boosting import BoostedTree, Ensemble, approximations, codes_in
from treeviz.importers.inputs import Inputs
from treeviz.importers.objectives import Objective
from treeviz.importers.thresholds import for_doubles
from treeviz.tree.growth import Boosting
from treeviz.tree.records import NONE

_LEAST_HESSIAN = 1e-3
"""HistGradientBoosting wants this much in each branch, and has no setting for it."""


def from_model(model: Any) -> Ensemble:
    if not hasattr(model, "estimators_") and not hasattr(model, "_predictors"):
        raise TreevizError("the model is not fitted. Call its fit first.")
    return _exact(model) if hasattr(model, "estimators_") else _binned(model)


def _exact(model: Any) -> Ensemble:
    """GradientBoosting chooses its splits by the residuals alone, as if each hessian were 1."""
    if model.init not in (None, "zero"):
        raise TreevizError(
            "with an estimator as init, each row starts from a score of its own, which the trees "
            "do not hold. Fit the model without init."
        )
    objective = _objective(model)
    if model.loss == "log_loss":
        objective = replace(objective, derivatives=objectives.squared_error)
    held_out = None
    if model.n_iter_no_change is not None and isinstance(model.random_state, Integral):
        held_out = model.validation_fraction
    elif model.n_iter_no_change is not None:
        why = "early stopping held out rows at random, with no random_state"
        objective = objective.without_gradients(why)
    first = model.estimators_[0, 0]
    inexact = approximations(
        rows=model.subsample < 1, columns=first.max_features_ < model.n_features_in_
    )
    least = first.tree_.weighted_n_node_samples[0] * model.min_weight_fraction_leaf
    rows = first.tree_.n_node_samples[0]
    min_leaf = model.min_samples_leaf
    return Ensemble(
        name=type(model).__name__,
        trees=[
            _exact_tree(each.tree_, round, output, model.learning_rate)
            for (round, output), each in np.ndenumerate(model.estimators_)
        ],
        base=model._raw_predict_init(np.zeros((1, model.n_features_in_)))[0],
        inputs=Inputs.of(model),
        objective=objective,
        boosting=Boosting(least_hessian=least, approximations=inexact),
        min_leaf=min_leaf if min_leaf >= 1 else np.ceil(min_leaf * rows / model.subsample),
        class_count=len(getattr(model, "classes_", ())),
        classes=getattr(model, "classes_", None),
        weigh=partial(_weights, model, held_out, model.random_state),
        row_share=model.subsample,
        node_weight="weights",
    )


def _exact_tree(tree: Any, round: int, output: int, rate: float) -> BoostedTree:
    children = np.column_stack([tree.children_left, tree.children_right])
    weights = tree.weighted_n_node_samples
    errors = tree.impurity * weights
    return BoostedTree(
        children=children,
        feature=np.where(children[:, 0] == NONE, NONE, tree.feature),
        threshold=for_doubles(tree.threshold),
        missing_side=(tree.missing_go_to_left == 0).astype(np.int64),
        weight=weights,
        value=_averaged(rate * tree.value[:, 0, 0], children, weights),
        gain=errors - errors[children].sum(axis=1),
        round=round,
        output=output,
    )


def _binned(model: Any) -> Ensemble:
    """HistGradientBoosting puts its categorical columns first, and codes them itself."""
    inputs, columns = Inputs.of(model), np.arange(model.n_features_in_)
    if model.is_categorical_ is not None:
        columns = np.argsort(~model.is_categorical_, kind="stable")
        encoded = model._preprocessor.named_transformers_["encoder"].categories_
        known = (list(values[~pd.isna(values)]) for values in encoded)
        inputs = replace(inputs, categories=dict(zip(columns.tolist(), known, strict=False)))
    trees = [
        _binned_tree(each, round, output, columns)
        for round, predictors in enumerate(model._predictors)
        for output, each in enumerate(predictors)
    ]
    objective = _objective(model)
    if model.monotonic_cst is not None:
        why = "the gains under monotonic_cst cannot be worked out again"
        objective = objective.without_gradients(why)
    # It passes over small categories, and tries the others in a smoothed order.
    other = bool(inputs.categories) or model.interaction_cst is not None
    held_out = model.validation_fraction if model.do_early_stopping_ else None
    return Ensemble(
        name=type(model).__name__,
        trees=trees,
        base=model._baseline_prediction[0],
        inputs=inputs,
        objective=objective,
        boosting=Boosting(
            model.l2_regularization,
            least_hessian=_LEAST_HESSIAN,
            approximations=approximations(columns=model.max_features < 1, bins=True, other=other),
        ),
        min_leaf=model.min_samples_leaf,
        class_count=len(getattr(model, "classes_", ())),
        classes=getattr(model, "classes_", None),
        weigh=partial(_weights, model, held_out, model._random_seed, fitted=trees[0].weight[0]),
        node_weight="rows",
        omits_root_term=True,
    )


def _binned_tree(predictor: Any, round: int, output: int, columns: Ints) -> BoostedTree:
    nodes = predictor.nodes
    is_leaf, counts = nodes["is_leaf"] > 0, nodes["count"].astype(float)
    children = np.column_stack([nodes["left"], nodes["right"]]).astype(np.int64)
    children[is_leaf] = NONE
    sets = np.flatnonzero(nodes["is_categorical"]).tolist()
    return BoostedTree(
        children=children,
        feature=np.where(is_leaf, NONE, columns[nodes["feature_idx"]]),
        threshold=np.nan_to_num(nodes["num_threshold"]),
        missing_side=(nodes["missing_go_to_left"] == 0).astype(np.int64),
        category_sets={
            node: codes_in(predictor.raw_left_cat_bitsets[nodes["bitset_idx"][node]])
            for node in sets
        },
        weight=counts,
        value=_averaged(nodes["value"].copy(), children, counts),
        gain=nodes["gain"],
        round=round,
        output=output,
    )


def _averaged(values: Floats, children: Ints, weights: Floats) -> Floats:
    """Only the leaves hold what is added to the score, so each other node takes their mean."""
    sums = (values * weights).tolist()
    inner = np.flatnonzero(children[:, 0] != NONE)[::-1]
    for node, (left, right) in zip(inner.tolist(), children[inner].tolist(), strict=True):
        sums[node] = sums[left] + sums[right]
    values[inner] = np.take(sums, inner) / weights[inner]
    return values[:, None]


def _objective(model: Any) -> Objective:
    match model.loss:
        case "squared_error":
            return Objective("target", objectives.squared_error)
        case "log_loss":
            unit: Any = "log-odds" if model.n_trees_per_iteration_ == 1 else "score"
            return Objective(unit, objectives.log_loss)
        case "exponential":
            return Objective("log-odds", _exponential, steepness=2)
        case "poisson":
            return Objective("log", objectives.poisson)
        case "gamma":
            return Objective("log", partial(objectives.tweedie, power=2))
        case str():
            return Objective("target", why_no_losers=f"the gradients of {model.loss} are not known")
    raise TreevizError("with a loss of your own, what the trees add up to is not known.")


def _exponential(predicted: Floats, y: Floats) -> tuple[Floats, Floats]:
    root = np.sqrt(predicted / (1 - predicted))
    return np.where(y == 1, -1 / root, root), np.ones(len(y))


def _weights(
    model: Any, held_out: float | None, seed: int, y: Array, weights: Floats, fitted: float = 0
) -> Floats:
    """Apply class_weight, and give no weight to the rows that early stopping held out."""
    weights = weights * compute_sample_weight(getattr(model, "class_weight", None), y)
    # A model that was given rows to validate on was fitted on all of X.
    if held_out is not None and fitted != len(y):
        strata = y if hasattr(model, "classes_") else None
        try:
            _, rows = train_test_split(
                np.arange(len(y)), test_size=held_out, stratify=strata, random_state=seed
            )
        except ValueError:
            raise TreevizError("X and y are not the rows that the model was fitted on.") from None
        weights[rows] = 0
    return weights
