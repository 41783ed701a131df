"""From a fitted model and its rows to a Tree."""

from typing import Any

import numpy as np
import pandas as pd

from treeviz.base.errors import TreevizError
from treeviz.base.segments import Array
from treeviz.learn.imported import annotate
from treeviz.models import rows
from treeviz.models.attributes import sources_of
from treeviz.models.fitted import Fitted
from treeviz.models.preparation import Preparation
from treeviz.models.structure import structure
from treeviz.table.schema import Schema
from treeviz.table.table import Samples
from treeviz.tree.growth import Growth
from treeviz.tree.tree import Tree


def imported(
    fitted: Fitted,
    preparation: Preparation,
    weighed: tuple[Samples, tuple[float, ...]],
    target: str,
    class_names: Any,
    id_column: str | None,
) -> Tree:
    samples, class_weight = weighed
    sources = sources_of(preparation, fitted.tree.feature)
    if fitted.classes is None and class_names is not None:
        raise TreevizError("class_names is for a classifier, and this model predicts a number.")
    classes = [] if fitted.classes is None else rows.names_of_classes(fitted.classes, class_names)
    incomplete = tuple(each.attribute.name for each in sources if each.is_missing.any())
    schema = Schema(
        target,
        rows.distinct(classes, "classes"),
        tuple(source.attribute for source in sources),
        id_column,
        missing=rows.MARKERS,
        fold_case=False,
        truths_are_numbers=True,
    )
    rows.distinct(schema.names, "columns")
    table = rows.weighed_table(schema, samples, [source.cells for source in sources])
    is_gini = fitted.estimator.criterion == "gini"
    growth = Growth(
        "variance" if schema.is_regression else "gini" if is_gini else "gain",
        imported_from=fitted.source,
        splits="binary",
        incomplete=incomplete,
        class_weight=class_weight,
    )
    return annotate(table, growth, structure(fitted.tree, preparation, sources))


def targets_of(y: Any, count: int) -> Array:
    targets = np.ravel(y)
    if len(targets) != count:
        raise TreevizError(f"X has {count:,} rows, and y has {len(targets):,} items.")
    return targets


def samples_of(
    fitted: Fitted, y: Array, sample_weight: Any, ids: Array
) -> tuple[Samples, tuple[float, ...]]:
    """The samples, and the weight of each class."""
    classes, numbers = np.zeros(len(y), dtype=np.int64), None
    if fitted.classes is None:
        numbers = pd.to_numeric(y, errors="coerce").astype(float)
        if not np.isfinite(numbers).all():
            raise TreevizError("y must hold a number for each row of X.")
    else:
        classes = pd.Index(fitted.classes).get_indexer(pd.Index(y))
        if (classes < 0).any():
            raise TreevizError(
                "y must hold one of the model's classes for each row of X. "
                "For a tree of a forest, pass the forest and tree=."
            )
    weights, counts, class_weight = fitted.weights(y, rows.weights_of(sample_weight, len(y)))
    weights = weights if counts is None else weights * counts
    return Samples(ids, classes, weights, numbers, counts), class_weight
