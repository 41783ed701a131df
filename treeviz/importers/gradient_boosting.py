"""This importer reads scikit-learn's GradientBoosting and HistGradientBoosting."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import train_test_split

from treeviz.base.errors import TreevizError
from treeviz.base.segments import Array, Floats, Ints
from treeviz.importers.boosting import Booster, Objective, approximations
from treeviz.importers.fitted import FittedTree, codes_in
from treeviz.importers.forests import arrays_of
from treeviz.importers.inputs import Inputs
from treeviz.tree.growth import Boosting
from treeviz.tree.records import NONE

_LEAST_HESSIAN = 1e-3
"""HistGradientBoosting wants this much in each branch, and has no setting for it."""


class _Residuals(Objective):
    """GradientBoosting chooses its splits by the residuals alone, as if each hessian were 1."""

    def derivatives(self, predicted: Floats, y: Floats) -> tuple[Floats, Floats]:
        if self.steepness == 1:
            return predicted - y, np.ones(len(y))
        # These are the residuals of the exponential loss.
        root = np.sqrt(predicted / (1 - predicted))
        return np.where(y == 1, -1 / root, root), np.ones(len(y))


def from_model(model: Any) -> Booster:
    if not isinstance(model.loss, str):
        raise TreevizError("with a loss of your own, what the trees add up to is not known.")
    objective = {
        "squared_error": Objective("target"),
        "log_loss": Objective("log-odds" if model.n_trees_per_iteration_ == 1 else "score"),
        "exponential": Objective("log-odds", steepness=2),
        "poisson": Objective("log"),
        "gamma": Objective("log", power=2),
    }.get(model.loss, Objective("target", unknown=model.loss))
    return _exact(model, objective) if hasattr(model, "estimators_") else _binned(model, objective)


def _exact(model: Any, objective: Objective) -> Booster:
    if model.init not in (None, "zero"):
        raise TreevizError(
            "with an estimator as init, each row starts from a score of its own, which the trees "
            "do not hold. Fit the model without init."
        )
    held_out = None if model.n_iter_no_change is None else model.validation_fraction
    if held_out and not isinstance(model.random_state, Integral):
        unknown = "the rows that early stopping kept, with no random_state,"
        objective, held_out = replace(objective, unknown=unknown), None
    first, min_leaf = model.estimators_[0, 0], model.min_samples_leaf
    draws_columns = first.max_features_ < model.n_features_in_
    trees = (arrays_of(each.tree_) for each in model.estimators_.flat)
    rows = first.tree_.n_node_samples[0]
    return Booster(
        name=type(model).__name__,
        classes=getattr(model, "classes_", None),
        trees=[_averaged(tree, model.learning_rate * tree.value[:, 0]) for tree in trees],
        base=model._raw_predict_init(np.zeros((1, model.n_features_in_)))[0],
        inputs=Inputs.of(model),
        objective=_Residuals(**vars(objective)),
        boosting=Boosting(
            least_hessian=first.tree_.weighted_n_node_samples[0] * model.min_weight_fraction_leaf,
            approximations=approximations(rows=model.subsample < 1, columns=draws_columns),
        ),
        min_leaf=min_leaf if min_leaf >= 1 else np.ceil(min_leaf * rows / model.subsample),
        row_factors=partial(_is_kept, held_out, model.random_state, 0),
        row_share=model.subsample,
    )


def _binned(model: Any, objective: Objective) -> Booster:
    """HistGradientBoosting puts its categorical columns first, and codes them itself."""
    inputs, columns = Inputs.of(model), np.arange(model.n_features_in_)
    if model.is_categorical_ is not None:
        columns = np.argsort(~model.is_categorical_, kind="stable")
        encoded = model._preprocessor.named_transformers_["encoder"].categories_
        known = (list(values[~pd.isna(values)]) for values in encoded)
        inputs = replace(inputs, categories=dict(zip(columns.tolist(), known, strict=False)))
    trees = [_binned_tree(each, columns) for round in model._predictors for each in round]
    if model.monotonic_cst is not None:
        objective = replace(objective, unknown="a model with monotonic_cst")
    # It passes over small categories, and tries the others in a smoothed order.
    other = bool(inputs.categories) or model.interaction_cst is not None
    inexact = approximations(columns=model.max_features < 1, bins=True, other=other)
    held_out = model.validation_fraction if model.do_early_stopping_ else None
    return Booster(
        name=type(model).__name__,
        classes=getattr(model, "classes_", None),
        trees=trees,
        base=model._baseline_prediction[0],
        inputs=inputs,
        objective=objective,
        boosting=Boosting(model.l2_regularization, 0.0, _LEAST_HESSIAN, approximations=inexact),
        min_leaf=model.min_samples_leaf,
        class_weight=getattr(model, "class_weight", None),
        row_factors=partial(_is_kept, held_out, model._random_seed, trees[0].weight[0]),
        omits_root_term=True,
    )


def _binned_tree(predictor: Any, columns: Ints) -> FittedTree:
    nodes = predictor.nodes
    children = np.column_stack([nodes["left"], nodes["right"]]).astype(np.int64)
    children[nodes["is_leaf"] > 0] = NONE
    tree = FittedTree(
        children=children,
        feature=np.where(nodes["is_leaf"], NONE, columns[nodes["feature_idx"]]),
        threshold=np.nan_to_num(nodes["num_threshold"]),
        missing_side=nodes["missing_go_to_left"] == 0,
        category_sets={
            node: codes_in(predictor.raw_left_cat_bitsets[nodes["bitset_idx"][node]])
            for node in np.flatnonzero(nodes["is_categorical"]).tolist()
        },
        weight=nodes["count"].astype(float),
        gain=nodes["gain"],
        value=nodes["value"],
    )
    return _averaged(tree, tree.value)


def _averaged(tree: FittedTree, values: Floats) -> FittedTree:
    """Only the leaves hold what is added to the score, so each other node takes their mean."""
    sums, children = (values * tree.weight).tolist(), tree.children.tolist()
    for node in np.flatnonzero(tree.is_inner)[::-1].tolist():
        sums[node] = sums[children[node][0]] + sums[children[node][1]]
    return replace(tree, value=np.where(tree.is_inner, sums / tree.weight, values))


def _is_kept(held_out: float | None, seed: int, fitted_count: float, y: Array) -> Floats:
    """Give 0 to the rows that early stopping held out, and 1 to the others."""
    factors = np.ones(len(y))
    # A model that was given rows to validate on was fitted on all of X.
    if held_out is not None and fitted_count != len(y):
        strata = None if y.dtype.kind == "f" else y
        # Rows that are too few to split so are not those that the model was fitted on.
        with suppress(ValueError):
            _, rows = train_test_split(
                np.arange(len(y)), test_size=held_out, stratify=strata, random_state=seed
            )
            factors[rows] = 0
    return factors
