"""Trees that scikit-learn has fitted."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from treeviz.base.errors import TreevizError, listed, missing_extra
from treeviz.base.segments import Array, Floats
from treeviz.learn.imported import Model, annotate
from treeviz.read.column import Column, clean
from treeviz.read.sheet import Sheet, check_width
from treeviz.read.source import only_counts_rows
from treeviz.table.schema import MAX_CLASSES, MODEL_MISSING, Attribute, Schema
from treeviz.table.table import Samples, Table
from treeviz.tree.columns import NONE
from treeviz.tree.growth import Growth
from treeviz.tree.tree import Tree


def from_sklearn(
    model: Any,
    X: Any,
    y: Any,
    *,
    sample_weight: Any = None,
    feature_names: Iterable[str] | None = None,
    ids: Iterable[object] | None = None,
    target: str | None = None,
) -> Tree:
    """A fitted DecisionTreeClassifier as a Tree, with its samples and every candidate's gain.

    `X`, `y` and `sample_weight` are those that it was fitted on.
    """
    _check_model(model)
    from sklearn.utils.class_weight import compute_sample_weight

    frame = _features(model, X, feature_names)
    classes = pd.Index(model.classes_).get_indexer(pd.Index(np.ravel(y)))
    weights = np.ones(len(frame)) if sample_weight is None else np.ravel(sample_weight)
    if not len(frame) == len(classes) == len(weights) or (classes == NONE).any():
        raise TreevizError("y must hold one of the model's classes for each row of X.")
    weights = weights * compute_sample_weight(model.class_weight, np.ravel(y))
    id_column, sample_ids = _ids(frame, ids)
    schema = Schema(
        clean(target or getattr(y, "name", None) or "class"),
        _distinct(model.classes_, "classes"),
        tuple(Attribute(name, None) for name in frame.columns),
        id_column,
        missing=("?", MODEL_MISSING) if frame.isna().any(axis=None) else ("?",),
    )
    kept = np.flatnonzero(weights > 0)
    frame = frame.iloc[kept]
    columns = {str(name): Column.of(str(name), cells) for name, cells in frame.items()}
    table = Table.of(
        schema,
        Samples(sample_ids[kept], classes[kept], weights[kept]),
        [cells.to_numpy() for _, cells in frame.items()],
        Sheet("X", columns, kept + 1, kept),
    )
    growth = Growth("gini" if model.criterion == "gini" else "gain", imported_from="scikit-learn")
    return annotate(table, growth, _structure(model.tree_))


def _check_model(model: Any) -> None:
    try:
        from sklearn.tree import DecisionTreeClassifier
    except ImportError:
        raise missing_extra("from_sklearn", "scikit-learn") from None
    if not isinstance(model, DecisionTreeClassifier):
        raise TreevizError(
            f"from_sklearn takes a DecisionTreeClassifier, not {type(model).__name__}."
        )
    if not hasattr(model, "tree_"):
        raise TreevizError("the model is not fitted. Call its fit first.")
    if model.n_outputs_ > 1 or len(model.classes_) > MAX_CLASSES:
        raise TreevizError(f"the model must have one target, of at most {MAX_CLASSES:,} classes.")
    if model.monotonic_cst is not None:
        raise TreevizError("with monotonic_cst, a model's classes do not follow from its samples.")
    check_width("the model", model.n_features_in_)


def _features(model: Any, X: Any, given_names: Iterable[str] | None) -> pd.DataFrame:
    fitted = list(getattr(model, "feature_names_in_", ()))
    is_frame = isinstance(X, pd.DataFrame)
    try:
        frame = pd.DataFrame(X.toarray() if hasattr(X, "toarray") else X)
        frame = (frame[fitted] if is_frame and fitted else frame).astype(float)
    except (KeyError, TypeError, ValueError):
        raise TreevizError(
            "X must hold the numeric columns that the model was fitted on."
        ) from None
    names = fitted or list(frame.columns if is_frame else map("x{}".format, frame.columns))
    names = names if given_names is None else list(given_names)
    if not len(names) == frame.shape[1] == model.n_features_in_:
        raise TreevizError(f"X and feature_names must have {model.n_features_in_} columns.")
    return frame.set_axis(list(_distinct(names, "columns")), axis="columns")


def _ids(frame: pd.DataFrame, given: Iterable[object] | None) -> tuple[str | None, Array]:
    """As in `build`, an index of names or labels gives the IDs, and one that counts does not."""
    index = frame.index
    if given is None and only_counts_rows(index):
        return None, np.arange(1, len(frame) + 1)
    texts = _distinct(index if given is None else given, "IDs")
    if len(texts) != len(frame):
        raise TreevizError("ids must have one item for each row of X.")
    return str(index.name or "id"), np.array(texts, dtype=object)


def _distinct(names: Iterable[object], what: str) -> tuple[str, ...]:
    texts = tuple(map(clean, names))
    if repeated := [text for text, count in Counter(texts).items() if count > 1]:
        raise TreevizError(f"the {what} repeat {listed(repeated)}.")
    return texts


def _structure(fitted: Any) -> Model:
    return Model(
        split=np.where(fitted.children_left == NONE, NONE, fitted.feature),
        threshold=_for_doubles(fitted.threshold),
        children=np.column_stack([fitted.children_left, fitted.children_right]),
        missing_branch=(fitted.missing_go_to_left == 0).astype(np.int64),
        weight=fitted.weighted_n_node_samples,
        shares=fitted.value[:, 0],
    )


def _for_doubles(thresholds: Floats) -> Floats:
    """scikit-learn rounds a value to float32 before it compares. These need no rounding."""
    below = thresholds.astype(np.float32)
    below = np.where(below > thresholds, np.nextafter(below, np.float32(-np.inf)), below)
    halfway = below.astype(float) / 2 + np.nextafter(below, np.float32(np.inf)).astype(float) / 2
    last = np.where(halfway.astype(np.float32) > below, np.nextafter(halfway, -np.inf), halfway)
    # A split of the missing values from all others has an infinite threshold.
    return np.nan_to_num(last)
