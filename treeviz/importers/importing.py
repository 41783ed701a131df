"""From a fitted model and its rows to a Tree."""

from typing import Any

import numpy as np
import pandas as pd

from treeviz.base.errors import TreevizError
from treeviz.base.segments import Array, Ints
from treeviz.importers import rows
from treeviz.importers.attributes import sources_of
from treeviz.importers.fitted import Fitted
from treeviz.importers.preparation import Preparation
from treeviz.importers.structure import structure
from treeviz.learn.given import Given
from treeviz.learn.learner import Learner
from treeviz.learn.prune.cut import cut
from treeviz.table.schema import Schema
from treeviz.table.table import Samples
from treeviz.tree.growth import Growth
from treeviz.tree.model import Reason
from treeviz.tree.pruning import Cuts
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
    model = structure(fitted.tree, preparation, sources, schema, growth)
    tree = Learner.of(table, growth, given=Given.of(model, Reason.MODEL)).tree()
    _check_fitted_on(tree, fitted.tree, model.stored.source)
    # Rounding can make scikit-learn split a node whose samples all have one target.
    return cut(tree, Cuts.of(np.flatnonzero(tree.is_inner & ~tree.observed.is_mixed), Reason.PURE))


def _check_fitted_on(tree: Tree, theirs: Any, nodes: Ints) -> None:
    """`nodes` are those of scikit-learn's arrays, in the order of the tree's."""
    ours, weights, answers = (
        tree.scored,
        theirs.weighted_n_node_samples[nodes],
        theirs.value[nodes, 0],
    )
    if (targets := tree.samples.targets) is None:
        at, labels = ours.classes.node, ours.classes.label
        agrees = np.allclose(ours.classes.weight, weights[at] * answers[at, labels])
    else:
        agrees = np.allclose(ours.mean, answers[:, 0], rtol=0, atol=1e-9 * np.abs(targets).max())
    if not (agrees and np.allclose(ours.weight, weights)):
        raise TreevizError(
            "X and y are not the rows that the model was fitted on. "
            "Pass those, and its sample_weight if it had one. "
            "For a tree of a forest, pass the forest and tree=. "
            "With missing values, fit it with scikit-learn 1.8 or later."
        )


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
