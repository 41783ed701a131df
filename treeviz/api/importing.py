"""`from_sklearn` joins a tree that another library fitted to the rows that it was fitted on."""

import logging
from collections.abc import Iterable, Mapping
from dataclasses import replace
from importlib.util import find_spec
from typing import Any

import numpy as np
import pandas as pd

from treeviz.api.trees import table_of
from treeviz.base.errors import TreevizError, missing_extra, quoted
from treeviz.base.notes import held, note
from treeviz.importers import rows
from treeviz.importers.boosting import Ensemble, boosted_tree
from treeviz.importers.features import Features, traced_attributes
from treeviz.importers.fitted_tree import imported_growth, imported_model, imported_tree, tree_index
from treeviz.importers.inputs import Inputs
from treeviz.importers.libraries import ensemble_of
from treeviz.options.commands import BuildOptions
from treeviz.read.formats.frames import as_pandas
from treeviz.table.column import clean
from treeviz.table.schema import Schema
from treeviz.table.sheet import Sheet, check_width
from treeviz.table.table import Samples
from treeviz.tree.tree import Tree


def from_sklearn(
    model: Any,
    X: Any,
    y: Any,
    *,
    tree: int | None = None,
    sample_weight: Any = None,
    feature_names: Iterable[str] | None = None,
    class_names: Iterable[str] | Mapping[Any, str] | None = None,
    ids: Iterable[object] | None = None,
    target: str | None = None,
) -> Tree:
    """Turn a fitted decision tree into a Tree, with its samples and every candidate's gain.

    It may be one `tree` of a forest or a boosted model, the last step of a Pipeline or the best
    of a search. `X`, `y` and `sample_weight` are those that the model was fitted on.
    """
    X, y, steps = rows.as_model_saw(X), as_pandas(y), steps_in(model)
    if isinstance(ensemble := steps[-1], Ensemble):
        index = _tree_index(ensemble, tree)
        features = Features.of(steps, X, feature_names)
        classes, split_features = ensemble.classes_for(y, features), ensemble.trees[index].feature
    else:
        from treeviz.importers.scikit_learn import fitted_tree, in_its_forest

        fitted = fitted_tree(steps[-1], tree)
        features = Features.of(steps, X, feature_names)
        classes, split_features = fitted.classes, fitted.feature

    count = len(features.rows)
    codes, numbers = rows.targets_of(y, classes, count)
    id_column, sample_ids = rows.ids_of(X, y, count, ids)
    weights = rows.weights_of(sample_weight, count)

    traced = traced_attributes(features, split_features)
    # X may hold the target too, in a column that the model drops.
    used = [features.names[lineage.column] for lineage in features.lineages if lineage]
    schema = Schema(
        clean(target or rows.target_name(y, used, classes is None)),
        rows.names_of_classes(classes, class_names),
        tuple(each.attribute for each in traced),
        id_column,
        missing=rows.MARKERS,
        fold_case=False,
        truths_are_numbers=True,
    )
    rows.distinct(schema.names, "columns")
    samples, cells = Samples(sample_ids, codes, weights, numbers), [each.cells for each in traced]
    if isinstance(ensemble, Ensemble):
        fitting = ensemble.weigh(samples.outcomes, weights)
        table = rows.table_of(schema, replace(samples, weights=weights * (fitting > 0)), cells)
        return boosted_tree(ensemble, index, features, traced, table, fitting)

    weights, counts, class_weight = fitted.weigh(codes, weights)
    growth = imported_growth(fitted.name, fitted.criterion, traced)
    growth = replace(growth, class_weight=class_weight)
    table = rows.table_of(schema, replace(samples, weights=weights, counts=counts), cells)
    found = imported_tree(fitted, imported_model(fitted, features, traced, schema, growth), table)
    if fitted.index is None:
        return found
    return in_its_forest(found, steps[-1], fitted.index, features, traced)


def steps_in(model: Any) -> list[Any]:
    """List a model's steps. A boosted model, which comes last, is read as an Ensemble."""
    if ensemble := model if isinstance(model, Ensemble) else ensemble_of(model):
        return [ensemble]
    if find_spec("sklearn") is None:
        raise missing_extra("from_sklearn", "scikit-learn")
    from treeviz.importers.lineage import steps_of

    *transformers, last = model if isinstance(model, list) else steps_of(model) or [model]
    return [*transformers, ensemble_of(last) or last]


def _tree_index(ensemble: Ensemble, wanted: int | None) -> int:
    check_width("the model", ensemble.inputs.count)
    count = len(ensemble.trees)
    if wanted is None and count > 1:
        note(f"this is the first of {count} trees; --tree picks another, --imitate sums them up")
    return tree_index(wanted or 0, count)


def fitted_on_sheet(model: Any, sheet: Sheet, options: BuildOptions, source: object) -> Tree:
    """Do as `from_sklearn` does, with X, y, IDs and weights taken from a table."""
    steps = steps_in(model)
    inputs = Inputs.of(steps[0])
    if inputs.names is not None:
        options = {**options, "attributes": rows.columns_named(sheet, inputs.names, options)}
    last = steps[-1]
    class_count = (
        last.class_count if isinstance(last, Ensemble) else len(getattr(last, "classes_", ()))
    )
    target = options["target"] or rows.likely_target(sheet, options, class_count)
    if len(steps) == 1 and sheet.find(target) in map(sheet.match, inputs.names or ()):
        raise TreevizError(f"the model predicts from {quoted(target)}, so that is not its target.")
    kinds: Any = {"categorical" if class_count else "numeric": [target]}
    with held() as notes:
        table = table_of(sheet, {**options, "target": target, **kinds})
        # The model decides each column's kind and where a missing value goes, so those notes err.
        notes[:] = [each for each in notes if each.levelno > logging.INFO]
    schema, samples = table.schema, table.samples
    if schema.count_column and not (options["count"] or options["weight"]):
        note(f"{sheet.name}: counts from {quoted(schema.count_column)} (--no-weight)")
    assert table.sheet is not None
    X = rows.features_in(table, inputs.names, inputs.count, inputs.categories, source)
    y = np.array(schema.classes)[samples.classes] if schema.classes else samples.targets
    if schema.id_column:
        X.index = pd.Index(samples.ids, name=schema.id_column)
    tree = from_sklearn(
        steps[0] if isinstance(steps[0], Ensemble) else steps,
        X if inputs.names or isinstance(steps[0], Ensemble) else X.to_numpy(),
        pd.Series(y, X.index),
        tree=options["tree"],
        sample_weight=samples.weights,
        feature_names=None if inputs.names else list(X.columns),
        target=schema.target,
    )
    # A later table is read as this one was.
    tree = replace(
        tree, schema=replace(tree.schema, missing=schema.missing, decimal=schema.decimal)
    )
    assert tree.table is not None
    if samples.counts is None or not np.array_equal(tree.samples.weights, samples.weights):
        return tree
    counted = replace(tree.samples, counts=samples.counts)
    return replace(tree, samples=counted, table=replace(tree.table, samples=counted))
