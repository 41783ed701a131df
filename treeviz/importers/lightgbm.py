"""This importer reads LightGBM's text, from a file or from a fitted model."""

import json
import re
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from treeviz.base.errors import TreevizError
from treeviz.base.segments import Array, Floats, ratio
from treeviz.importers import objectives
from treeviz.importers.boosting import BoostedTree, Ensemble, approximations, codes_in
from treeviz.importers.inputs import Inputs
from treeviz.importers.objectives import Objective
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


def from_model(model: Any) -> Ensemble:
    """Read a Booster, or a scikit-learn wrapper such as LGBMClassifier."""
    if hasattr(model, "fit") and not model.__sklearn_is_fitted__():
        raise TreevizError("the model is not fitted. Call its fit first.")
    booster = getattr(model, "booster_", model)
    if not hasattr(booster, "dump_model"):
        raise TreevizError(f"{type(model).__name__} is not a model. Give the fitted Booster.")
    classes, by_class = getattr(model, "classes_", None), getattr(model, "class_weight", None)
    if isinstance(by_class, dict) and classes is not None:
        by_class = {code: by_class.get(label, 1) for code, label in enumerate(classes)}
    # After early stopping, the text ends at the best round, as the predictions do.
    ensemble = _ensemble(booster.model_to_string(), by_class)
    if classes is not None and len(classes) != ensemble.class_count:
        raise TreevizError("the model must give probabilities. Fit it as binary or multiclass.")
    return replace(ensemble, classes=classes)


def from_file(content: bytes) -> Ensemble:
    return _ensemble(content.decode().replace("\r\n", "\n"), None)


def _ensemble(text: str, by_class: Any) -> Ensemble:
    body, tail = text.split("\nend of trees\n")
    head, *trees = (dict(re.findall(r"(?m)^(\w+)=(.*)", each)) for each in body.split("\nTree="))
    settings = dict(re.findall(r"(?m)^\[(\w+): (.*)\]$", tail))
    _check(head, trees, settings)
    outputs, name = int(head["num_tree_per_iteration"]), head.get("objective", "custom").split()[0]
    objective = _objective(name, settings, outputs)
    for key, plain in _PLAIN_SETTINGS.items():
        if settings.get(key, plain) != plain:
            why = f"the gains under {key}={settings[key]} cannot be worked out again"
            objective = objective.without_gradients(why)
    # The first round holds the starting score, and says so by a shrinkage of 1.
    has_start = settings["boost_from_average"] == "1"
    base = np.array(
        [
            float((tree["internal_value"] or tree["leaf_value"]).split()[0])
            * (has_start and tree["shrinkage"] == "1")
            for tree in trees[:outputs]
        ]
    )
    # A categorical feature lists its bins, and a numeric one its range in brackets.
    infos = enumerate(head["feature_infos"].split())
    bins = {at: info.count(":") + 1 for at, info in infos if info[0] not in "[n"}
    row_share = float(settings["bagging_fraction"]) if int(settings["bagging_freq"]) > 0 else 1
    class_count = outputs if outputs > 1 else 2 if name == "binary" else 0
    return Ensemble(
        name="LightGBM",
        trees=[
            _tree(tree, *divmod(at, outputs), base[at] if at < outputs else 0)
            for at, tree in enumerate(trees)
        ],
        base=base,
        start=partial(_start, objective, class_count, by_class) if has_start else None,
        inputs=_inputs(head, settings, tail, list(bins)),
        objective=objective,
        boosting=_boosting(settings, row_share),
        smoothed=[at for at in bins if bins[at] > int(settings["max_cat_to_onehot"])],
        min_leaf=int(settings["min_data_in_leaf"]),
        class_count=class_count,
        weigh=partial(_weights, settings if name == "binary" else None, by_class),
        row_share=row_share,
        node_weight="rows",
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


def _tree(tree: Fields, round: int, output: int, start: float) -> BoostedTree:
    """LightGBM lists the splits apart from the leaves, and writes leaf i as ~i."""

    def read(key: str, kind: Any = float) -> Array:
        return np.array(tree.get(key, "").split(), dtype=kind)

    def padded(values: Array, fill: int = 0) -> Array:
        return np.concatenate([values, np.full((len(values) + 1, *values.shape[1:]), fill)])

    children = np.column_stack([read("left_child", int), read("right_child", int)])
    kinds, thresholds = read("decision_type", int), np.nan_to_num(read("threshold"))
    is_set, has_default = kinds & _CATEGORICAL > 0, kinds & (_ZERO_IS_MISSING | _NAN_IS_MISSING) > 0
    missing_side = is_set | np.where(has_default, kinds & _DEFAULT_LEFT == 0, thresholds < 0)
    # A set's threshold is the index of its bitset.
    bitsets = np.split(read("cat_threshold", "<u4"), read("cat_boundaries", int)[1:])
    counts = np.append(read("internal_count"), read("leaf_count"))
    return BoostedTree(
        children=padded(np.where(children < 0, len(children) + ~children, children), NONE),
        feature=padded(read("split_feature", int), NONE),
        threshold=padded(thresholds),
        missing_side=padded(missing_side),
        category_sets={
            node: codes_in(bitsets[int(thresholds[node])])
            for node in np.flatnonzero(is_set).tolist()
        },
        weight=counts if len(counts) else np.zeros(1),
        value=np.append(read("internal_value"), read("leaf_value"))[:, None] - start,
        gain=padded(read("split_gain")),
        round=round,
        output=output,
    ).in_level_order()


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
    match name:
        case "regression":
            return Objective("target", objectives.squared_error)
        case "binary" | "multiclassova":
            steepness = float(settings["sigmoid"])
            return Objective("log-odds", partial(_steep_log_loss, steepness), steepness)
        case "cross_entropy":
            return Objective("log-odds", objectives.log_loss)
        case "multiclass":
            return Objective("score", partial(objectives.log_loss, factor=outputs / (outputs - 1)))
        case "poisson":
            factor = np.exp(float(settings["poisson_max_delta_step"]))
            return Objective("log", partial(objectives.poisson, factor=factor))
        case "gamma" | "tweedie":
            power = 2 if name == "gamma" else float(settings["tweedie_variance_power"])
            return Objective("log", partial(objectives.tweedie, power=power))
    is_on_target = name in ("regression_l1", "huber", "fair", "quantile", "mape")
    why = f"the gradients of the objective {name} are not known"
    return Objective("target" if is_on_target else "score", why_no_losers=why)


def _steep_log_loss(steepness: float, predicted: Floats, y: Floats) -> tuple[Floats, Floats]:
    gradients, hessians = objectives.log_loss(predicted, y, factor=steepness)
    return steepness * gradients, steepness * hessians


def _boosting(settings: Fields, row_share: float) -> Boosting:
    shares = settings["feature_fraction"], settings["feature_fraction_bynode"]
    draws_columns = min(map(float, shares)) < 1
    # It also estimates a branch's rows from their hessians, and passes over small categories.
    inexact = approximations(rows=row_share < 1, columns=draws_columns, bins=True, other=True)
    return Boosting(
        float(settings["lambda_l2"]),
        float(settings["lambda_l1"]),
        float(settings["min_sum_hessian_in_leaf"]),
        approximations=inexact,
        category_l2=float(settings["cat_l2"]),
    )


def _weights(binary: Fields | None, by_class: Any, y: Array, weights: Floats) -> Floats:
    """Apply the wrapper's class_weight, and the settings of a model of two classes."""
    if by_class is not None:
        from sklearn.utils.class_weight import compute_sample_weight

        weights = weights * compute_sample_weight(by_class, y)
    if binary is None:
        return weights
    counts, factors = np.bincount(y, minlength=2), np.array([1, float(binary["scale_pos_weight"])])
    if binary["is_unbalance"] == "1":
        factors *= ratio(counts.max(), counts)
    return weights * factors[y]


def _start(
    objective: Objective, class_count: int, by_class: Any, y: Array, weights: Floats
) -> Floats:
    """The scores start from the mean, in which scale_pos_weight and is_unbalance play no part."""
    weights = _weights(None, by_class, y, weights)
    sums = np.bincount(y, weights, class_count) if class_count else np.array([y @ weights])
    means = sums[1 if class_count == 2 else 0 :] / weights.sum()
    if objective.unit == "target":
        return means
    odds = ratio(means, 1 - means) if objective.unit == "log-odds" else means
    return np.log(np.maximum(odds, 1e-15)) / objective.steepness
