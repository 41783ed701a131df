"""Trees that scikit-learn has fitted."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from treeviz.base.errors import TreevizError
from treeviz.learn.imported import annotate
from treeviz.models.fitted import check_model
from treeviz.models.rows import distinct, features, ids_of
from treeviz.models.structure import structure
from treeviz.read.column import Column, clean
from treeviz.read.sheet import Sheet
from treeviz.table.schema import MODEL_MISSING, Attribute, Schema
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
    check_model(model)
    from sklearn.utils.class_weight import compute_sample_weight

    frame = features(model, X, feature_names)
    classes = pd.Index(model.classes_).get_indexer(pd.Index(np.ravel(y)))
    weights = np.ones(len(frame)) if sample_weight is None else np.ravel(sample_weight)
    if not len(frame) == len(classes) == len(weights) or (classes == NONE).any():
        raise TreevizError("y must hold one of the model's classes for each row of X.")
    weights = weights * compute_sample_weight(model.class_weight, np.ravel(y))
    id_column, sample_ids = ids_of(frame, ids)
    schema = Schema(
        clean(target or getattr(y, "name", None) or "class"),
        distinct(model.classes_, "classes"),
        tuple(Attribute(name, None) for name in frame.columns),
        id_column,
        missing=("?", MODEL_MISSING) if frame.isna().any(axis=None) else ("?",),
        truths_are_numbers=True,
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
    return annotate(table, growth, structure(model.tree_))
