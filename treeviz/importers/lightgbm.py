"""This importer reads LightGBM's text, from a file or from a fitted model."""

import json
import re
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from treeviz.base.errors import TreevizError
from treeviz.base.segments import Array, Floats, ratio
from treeviz.importers.boosting import Booster, Objective, approximations
from treeviz.importers.fitted import FittedTree, codes_in
from treeviz.importers.inputs import Inputs
from treeviz.tree.growth import Boosting
from treeviz.tree.records import NONE

Fields = dict[str, str]

# These are bits of a split's decision_type. With neither of the last two, NaN is read as 0.
_CATEGORICAL, _DEFAULT_LEFT, _ZERO_IS_MISSING, _NAN_IS_MISSING = 1, 2, 4, 8
# With any other value, each of these settings makes the gains depend on more than the gradients.
_PLAIN_SETTINGS = {
    "boosting": "gbdt",
    "data_sample_strategy": "bagging",
    "pos_bagging_fraction": "1",
    "neg_bagging_fraction": "1",
    "max_delta_step": "0",
    "path_smooth": "0",
    "use_quantized_grad": "0",
}


def from_model(model: Any) -> Booster:
    """Read LightGBM's own Booster, or a scikit-learn wrapper such as LGBMClassifier."""
    # After early stopping, the text ends at the best round, as the predictions do.
    booster = from_file(getattr(model, "booster_", model).model_to_string().encode())
    classes = getattr(model, "classes_", booster.classes)
    if classes is not None and len(classes) != booster.class_count:
        raise TreevizError("the model must give probabilities. Fit it as binary or multiclass.")
    by_class = getattr(model, "class_weight", None)
    if isinstance(by_class, dict) and classes is not None:
        by_class = {code: by_class.get(label, 1) for code, label in enumerate(classes)}
    return replace(booster, classes=classes, class_weight=by_class)


def from_file(content: bytes) -> Booster:
    body, tail = content.decode().replace("\r\n", "\n").split("\nend of trees\n")
    head, *trees = (dict(re.findall(r"(?m)^(\w+)=(.*)", each)) for each in body.split("\nTree="))
    settings = dict(re.findall(r"(?m)^\[(\w+): (.*)\]$", tail))
    _check(head, trees, settings)
    outputs, name = int(head["num_tree_per_iteration"]), head.get("objective", "custom").split()[0]
    objective = _objective(name, settings, outputs)
    for key, plain in _PLAIN_SETTINGS.items():
        if settings.get(key, plain) != plain:
            objective = replace(objective, unknown=f"a model with {key}={settings[key]}")
    # The first round holds the starting score, and says so by a shrinkage of 1.
    holds_start, base = settings["boost_from_average"] == "1", np.zeros(outputs)
    fitted = list(map(_tree, trees))
    for at in range(outputs):
        if holds_start and trees[at]["shrinkage"] == "1":
            base[at] = fitted[at].value[0]
            fitted[at].value[:] -= base[at]
    # A categorical feature lists its bins, and a numeric one its range in brackets.
    infos = enumerate(head["feature_infos"].split())
    bins = {at: info.count(":") + 1 for at, info in infos if info[0] not in "[n"}
    row_share = float(settings["bagging_fraction"]) if int(settings["bagging_freq"]) > 0 else 1
    column_share = min(float(settings[f"feature_fraction{each}"]) for each in ("", "_bynode"))
    # It also estimates a branch's rows from their hessians, and passes over small categories.
    inexact = approximations(rows=row_share < 1, columns=column_share < 1, bins=True, other=True)
    return Booster(
        name="LightGBM",
        trees=fitted,
        base=base,
        holds_start=holds_start,
        inputs=_inputs(head, settings, tail, list(bins)),
        objective=objective,
        boosting=Boosting(
            float(settings["lambda_l2"]),
            float(settings["lambda_l1"]),
            float(settings["min_sum_hessian_in_leaf"]),
            approximations=inexact,
            category_l2=float(settings["cat_l2"]),
        ),
        smoothed=[at for at in bins if bins[at] > int(settings["max_cat_to_onehot"])],
        min_leaf=int(settings["min_data_in_leaf"]),
        classes=np.arange(max(outputs, 2)) if outputs > 1 or name == "binary" else None,
        row_factors=partial(_row_factors, settings) if name == "binary" else np.ones_like,
        row_share=row_share,
    )


def _check(head: Fields, trees: list[Fields], settings: Fields) -> None:
    if not trees:
        raise TreevizError("this LightGBM model has no trees. Fit it first.")
    if any(tree.get("is_linear") == "1" for tree in trees):
        raise TreevizError("with linear_tree, a leaf holds a formula, which a Tree cannot show.")
    if settings["boosting"] == "rf":
        raise TreevizError(
            "with boosting=rf, LightGBM averages its trees, so a leaf adds nothing fixed to the "
            "score. Fit it with gbdt, or use scikit-learn's random forest."
        )
    if "sqrt" in head.get("objective", "").split():
        raise TreevizError("with reg_sqrt, the trees add up to the target's root. Fit without it.")


def _tree(tree: Fields) -> FittedTree:
    """LightGBM lists the splits apart from the leaves, and writes leaf i as ~i."""

    def read(key: str, kind: Any = float) -> Array:
        return np.array(tree.get(key, "").split(), dtype=kind)

    def with_leaves(key: str, kind: Any = float, fill: int = 0) -> Array:
        return np.append(read(key, kind), np.full(len(values) // 2 + 1, fill))

    values = np.append(read("internal_value"), read("leaf_value"))
    children = np.column_stack([read("left_child", int), read("right_child", int)])
    children = np.where(children < 0, len(children) + ~children, children)
    kinds, thresholds = with_leaves("decision_type", int), np.nan_to_num(with_leaves("threshold"))
    is_set, has_default = kinds & _CATEGORICAL > 0, kinds & (_ZERO_IS_MISSING | _NAN_IS_MISSING) > 0
    # A set's threshold is the index of its bitset.
    bitsets = np.split(read("cat_threshold", "<u4"), read("cat_boundaries", int)[1:])
    return FittedTree(
        children=np.vstack([children, np.full((len(children) + 1, 2), NONE)]),
        feature=with_leaves("split_feature", int, NONE),
        threshold=thresholds,
        missing_side=is_set | np.where(has_default, kinds & _DEFAULT_LEFT == 0, thresholds < 0),
        category_sets={
            node: codes_in(bitsets[int(thresholds[node])])
            for node in np.flatnonzero(is_set).tolist()
        },
        weight=np.resize(np.append(read("internal_weight"), read("leaf_weight")), len(values)),
        gain=with_leaves("split_gain"),
        value=values,
    )


def _inputs(head: Fields, settings: Fields, tail: str, categorical: list[int]) -> Inputs:
    names = head["feature_names"].split(" ")
    is_unnamed = names == [f"Column_{at}" for at in range(len(names))]
    saved = re.search(r"(?m)^pandas_categorical:(.*)", tail)
    declared = re.findall(r"(?:^|,)(\d+)(?=,|$)", settings["categorical_feature"])
    zero_is_missing = settings["zero_as_missing"] == settings["use_missing"] == "1"
    return Inputs(
        len(names),
        None if is_unnamed else names,
        dict.fromkeys([*categorical, *map(int, declared)]),
        missing=0 if zero_is_missing else np.nan,
        codes_can_be_missing=False,
        category_lists=(saved and json.loads(saved[1])) or (),
    )


def _objective(name: str, settings: Fields, outputs: int) -> Objective:
    sigmoid, step = float(settings["sigmoid"]), float(settings["poisson_max_delta_step"])
    is_on_target = name in ("regression_l1", "huber", "fair", "quantile", "mape")
    return {
        "regression": Objective("target"),
        "binary": Objective("log-odds", steepness=sigmoid),
        "multiclassova": Objective("log-odds", steepness=sigmoid),
        "cross_entropy": Objective("log-odds"),
        "multiclass": Objective("score", hessian_factor=outputs / max(outputs - 1, 1)),
        "poisson": Objective("log", hessian_factor=np.exp(step)),
        "gamma": Objective("log", power=2),
        "tweedie": Objective("log", power=float(settings["tweedie_variance_power"])),
    }.get(name, Objective("target" if is_on_target else "score", unknown=f"the objective {name}"))


def _row_factors(settings: Fields, y: Array) -> Floats:
    """These settings of a model of two classes play no part in its starting score."""
    counts = np.bincount(y, minlength=2)
    factors = np.array([1, float(settings["scale_pos_weight"])])
    if settings["is_unbalance"] == "1":
        factors *= ratio(counts.max(), counts)
    return factors[y]
