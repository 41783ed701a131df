"""This importer reads XGBoost's JSON, from a file or from a fitted model."""

import json
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from treeviz.base.errors import TreevizError
from treeviz.base.notes import note
from treeviz.base.segments import Array, Floats
from treeviz.importers.boosting import Booster, Objective, approximations
from treeviz.importers.fitted import FittedTree, for_doubles
from treeviz.importers.inputs import Inputs
from treeviz.tree.growth import Boosting
from treeviz.tree.records import NONE

Json = dict[str, Any]

_DEFAULTS = {"lambda": 1.0, "alpha": 0.0, "eta": 0.3}


def from_model(model: Any) -> Booster:
    """Read XGBoost's own Booster, or a scikit-learn wrapper such as XGBClassifier."""
    is_wrapper = hasattr(model, "get_booster")
    booster = model.get_booster() if is_wrapper else model
    config = json.loads(booster.save_config())["learner"]["gradient_booster"]
    config = config.get("gbtree", config)
    settings = config.get("tree_train_param", {}) | config.get("gbtree_train_param", {})
    missing = getattr(model, "missing", None)
    learner = json.loads(booster.save_raw("json"))["learner"]
    return _booster(learner, settings, np.nan if missing is None else missing, is_wrapper)


def from_file(content: bytes) -> Booster:
    learner = json.loads(content)["learner"]
    return _booster(learner, {}, np.nan, "scikit_learn" in learner["attributes"])


def _booster(learner: Json, settings: Json, missing: float, is_wrapper: bool) -> Booster:
    booster, shape = learner["gradient_booster"], learner["learner_model_param"]
    if booster["name"] == "gblinear":
        raise TreevizError("this XGBoost model is linear (gblinear), so it has no trees.")
    model = booster.get("gbtree", booster)["model"]
    if not (trees := model["trees"]):
        raise TreevizError("this XGBoost model has no trees. Fit it first.")
    if int(shape.get("num_target", 1)) > 1 or int(trees[0]["tree_param"]["size_leaf_vector"]) > 1:
        raise TreevizError("the model must have one target, and one number in each leaf.")

    outputs, name = max(int(shape["num_class"]), 1), learner["objective"]["name"]
    parallel = int(model["gbtree_model_param"]["num_parallel_tree"])
    # After early stopping the wrapper predicts with the best rounds, and a Booster with them all.
    if is_wrapper and (best := learner["attributes"].get("best_iteration")) is not None:
        trees = trees[: (int(best) + 1) * outputs * parallel]
        if len(trees) < len(model["trees"]):
            note(f"the model stopped early, and predicts with its first {len(trees)} trees")
    boosting, rate, row_share = _penalties(trees, settings, parallel)
    groups = ("reg_loss_param", "poisson_regression_param", "tweedie_regression_param")
    own = {key: text for each in groups for key, text in learner["objective"].get(each, {}).items()}
    objective = _objective(name, own)
    # DART's weights lie beside the model up to XGBoost 3.2, and inside it in 3.4.
    scales = (booster | model).get("weight_drop", [1] * len(trees))
    if any(scale != 1 for scale in scales):
        objective = replace(objective, unknown="a round in which DART dropped trees")
    # The base score is saved as a prediction, except for raw scores and for many classes.
    base = np.array(shape["base_score"].strip("[]").split(","), dtype=np.float32).astype(float)
    is_raw = objective.unit == "score" or name == "binary:logitraw"
    types = learner.get("feature_types", [])
    encodings = dict(enumerate(model.get("cats", {}).get("enc", [])))
    return Booster(
        name="XGBoost",
        trees=[_tree(tree, rate, scale) for tree, scale in zip(trees, scales, strict=False)],
        parallel=parallel,
        base=np.resize(base if is_raw else objective.scores(base), outputs),
        inputs=Inputs(
            int(shape["num_feature"]),
            learner.get("feature_names") or None,
            {at: _categories(encodings.get(at)) for at, kind in enumerate(types) if kind == "c"},
            missing,
            absent=np.nan,
            confirm=partial(_could_be, encodings) if "cats" in model else lambda *_: False,
        ),
        objective=objective,
        boosting=boosting,
        classes=np.arange(max(outputs, 2)) if outputs > 1 or "binary:" in name else None,
        row_factors=partial(_row_factors, float(own.get("scale_pos_weight", 1))),
        row_share=row_share,
    )


def _row_factors(positive: float, y: Array) -> Floats:
    return np.where(y == 1, positive, 1)


def _tree(tree: Json, rate: float, scale: float) -> FittedTree:
    children = np.column_stack([tree["left_children"], tree["right_children"]])
    is_leaf = children[:, 0] == NONE
    conditions = np.array(tree["split_conditions"], dtype=np.float32)
    sets = (tree[f"categories_{part}"] for part in ("nodes", "segments", "sizes"))
    return FittedTree(
        children=children,
        feature=np.where(is_leaf, NONE, tree["split_indices"]),
        # A row goes left if it is below the condition, in single precision.
        threshold=for_doubles(np.nextafter(conditions, np.float32(-np.inf)).astype(float)),
        missing_side=np.array(tree["default_left"]) == 0,
        category_sets={
            node: np.array(tree["categories"][start : start + size])
            for node, start, size in zip(*sets, strict=True)
        },
        set_side=1,
        weight=np.array(tree["sum_hessian"]),
        gain=np.array(tree["loss_changes"]),
        value=scale * np.where(is_leaf, conditions, rate * np.array(tree["base_weights"])),
    )


def _categories(encoding: Json | None) -> list[Any] | None:
    """XGBoost saves the categories from 3.1 on, but cuts them short unless all are ASCII."""
    if not encoding or not encoding["values"]:
        return None
    if "offsets" not in encoding:
        return list(encoding["values"])
    if not all(0 <= byte < 128 for byte in encoding["values"]):
        return None
    text = bytes(encoding["values"]).decode()
    return [text[start:end] for start, end in pairwise(encoding["offsets"])]


def _could_be(encodings: dict[int, Json], feature: int, values: list[Any]) -> bool:
    """Categories that were cut short still have their lengths, and their first bytes."""
    saved, texts = encodings.get(feature, {}), list(map(str, values))
    opening = bytes(byte % 256 for byte in saved.get("values", ()))
    lengths = np.diff(saved.get("offsets", [])).tolist()
    return lengths == list(map(len, texts)) and "".join(texts).encode().startswith(opening)


def _objective(name: str, settings: Json) -> Objective:
    match name:
        case "reg:squarederror":
            return Objective("target")
        case "binary:logistic" | "binary:logitraw" | "reg:logistic":
            return Objective("log-odds")
        case "multi:softprob" | "multi:softmax":
            return Objective("score", hessian_factor=2)
        case "count:poisson":
            return Objective("log", hessian_factor=np.exp(float(settings["max_delta_step"])))
        case "reg:gamma" | "reg:tweedie":
            return Objective("log", power=float(settings.get("tweedie_variance_power", 2)))
        case "binary:hinge":
            raise TreevizError("binary:hinge gives no probabilities. Fit with binary:logistic.")
        case "survival:cox" | "survival:aft":
            return Objective("log", unknown=name)
    return Objective("target" if name.startswith("reg:") else "score", unknown=name)


def _penalties(trees: list[Json], settings: Json, parallel: int) -> tuple[Boosting, float, float]:
    """Give the penalties, the learning rate and the share of rows that each tree drew.

    A saved model holds no settings, and once loaded it claims the defaults.
    """
    splits = _Splits(trees[:20])
    l2, l1, rate = (float(settings.get(key, usual)) for key, usual in _DEFAULTS.items())
    rate /= parallel
    if not splits.agree_with(l2, rate) and splits.agree_with(*(solved := splits.solve())):
        (l2, rate), settings = solved, {}
    lightest = min(min(filter(None, tree["sum_hessian"]), default=0) for tree in trees)
    row_share = float(settings.get("subsample", 1))
    may_be_constrained = not settings or bool(
        settings["interaction_constraints"] or settings["monotone_constraints"].strip("()")
    )
    inexact = approximations(
        rows=row_share < 1,
        columns=any(float(settings[key]) < 1 for key in settings if "colsample" in key),
        bins=settings.get("tree_method") != "exact",
        other=may_be_constrained,
    )
    least = min(float(settings.get("min_child_weight", 1)), lightest)
    return Boosting(l2, l1 or splits.l1(l2, rate), least, approximations=inexact), rate, row_share


class _Splits:
    """The recorded splits give away the penalties that they were made under.

    With w for a node's weight and H for its cover, a gain is the children's w² (H + λ) less the
    parent's. A leaf holds w times the learning rate. Each array is (parent, left, right) x splits.
    """

    _SIGNS = np.array([[-1], [1], [1]])

    def __init__(self, trees: list[Json]) -> None:
        parts = []
        for tree in trees:
            left, right = np.array(tree["left_children"]), np.array(tree["right_children"])
            inner = np.flatnonzero(left != NONE)
            weights = np.where(left == NONE, tree["split_conditions"], tree["base_weights"])
            columns = np.array([weights, tree["sum_hessian"], tree["loss_changes"], left == NONE])
            parts.append(columns[:, [inner, left[inner], right[inner]]])
        self.weight, self.cover, gains, is_leaf = np.concatenate(parts, axis=2)
        self.gain, self.is_leaf = gains[0], is_leaf > 0

    def _unscaled(self, rate: float) -> Floats:
        return np.where(self.is_leaf, self.weight / rate, self.weight)

    def agree_with(self, l2: float, rate: float) -> bool:
        if not rate > 0:
            return False
        terms = self._unscaled(rate) ** 2 * (self.cover + l2)
        errors = np.abs((self._SIGNS * terms).sum(axis=0) - self.gain)
        return bool((errors <= 2e-5 * terms.sum(axis=0)).all())

    def solve(self) -> tuple[float, float]:
        """Find λ and the rate. The gains are linear in λ, 1 / rate² and their product."""
        squares = self._SIGNS * self.weight**2
        inner, leaves = squares * ~self.is_leaf, squares * self.is_leaf
        known = self.gain - (inner * self.cover).sum(axis=0)
        factors = np.array([inner, leaves * self.cover, leaves]).sum(axis=1)
        sizes = (np.abs(squares) * self.cover).sum(axis=0) + 1e-300
        _, inverse, _ = np.linalg.lstsq((factors / sizes).T, known / sizes)[0]
        if inverse <= 0:
            return 0, 0
        slopes = (factors[0] + inverse * factors[2]) / sizes
        l2 = np.linalg.lstsq(slopes[:, None], (known - inverse * factors[1]) / sizes)[0].item()
        return max(l2, 0), float(inverse**-0.5)

    def l1(self, l2: float, rate: float) -> float:
        """Each sum of gradients is shrunk by this, so the children's miss their parent's."""
        shrunk = self._unscaled(rate) * (self.cover + l2)
        signs = (self._SIGNS * np.sign(shrunk)).sum(axis=0)
        usable = (signs != 0) & shrunk.all(axis=0)
        if not usable.any() or not self.agree_with(l2, rate):
            return 0
        found = float(np.median(-(self._SIGNS * shrunk).sum(axis=0)[usable] / signs[usable]))
        return found if found > 1e-5 * np.median(np.abs(shrunk)) else 0
