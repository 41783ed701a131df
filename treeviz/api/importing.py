"""A tree that another library fitted is joined to its rows, given as X and y or as a table."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from importlib.util import find_spec
from typing import Any

import numpy as np
import pandas as pd

from treeviz.api.trees import named_array
from treeviz.base.errors import TreevizError, listed, missing_extra, quoted
from treeviz.base.notes import note, warn
from treeviz.importers import rows
from treeviz.importers.features import Features
from treeviz.importers.fitted import FittedModel
from treeviz.importers.inputs import Inputs
from treeviz.importers.libraries import from_model
from treeviz.importers.pipelines import inputs_of, steps_of
from treeviz.infer import missing
from treeviz.infer.columns import NamedColumns
from treeviz.infer.numbers import read_numbers
from treeviz.infer.training import training_table
from treeviz.options.declarations import BuildOptions
from treeviz.read.formats.frames import as_pandas
from treeviz.table.column import clean
from treeviz.table.schema import Schema
from treeviz.table.sheet import Sheet, check_width
from treeviz.table.table import Samples, Table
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
    X, y, steps = rows.as_model_saw(X), as_pandas(y), _steps(model)
    index = steps[-1].index_of(tree)
    features = _features(steps, index, X, feature_names)
    schema, samples = _samples(steps[-1], features, X, y, sample_weight, ids)
    schema = replace(schema, target=clean(target or schema.target))
    if class_names is not None:
        schema = replace(schema, classes=_renamed(schema.classes, class_names))
    result: Tree = steps[-1].tree(index, features, schema, samples)
    if result.is_on_other_rows:
        raise TreevizError(
            "X and y are not the rows that the model was fitted on. "
            "Pass them all, and its sample_weight if it had one. "
            "For other rows, use build(rows, model=model). "
            "For a tree of a forest, pass the forest and tree=. "
            "With missing values, fit it with scikit-learn 1.8 or later."
        )
    return result


def _features(steps: list[Any], index: int, X: Any, names: Iterable[str] | None) -> Features:
    check_width("the model", steps[-1].inputs.count)
    return Features(steps, X, names, steps[-1].arrays(index).feature)


def _samples(
    fitted: FittedModel, features: Features, X: Any, y: Any, weights: Any, ids: Any
) -> tuple[Schema, Samples]:
    columns = {each.attribute: each.cells for each in features.attributes}
    schema, samples = rows.samples_of(X, y, columns, fitted.classes_for(y, features), weights, ids)
    return replace(schema, truths_are_numbers=True), samples


def _steps(model: Any) -> list[Any]:
    """List a model's steps, with the last read as a FittedModel."""
    *transformers, last = steps_of(model) or [model]
    if type(last).__module__.startswith("sklearn") and find_spec("sklearn") is None:
        raise missing_extra("from_sklearn", "scikit-learn")
    if fitted := last if isinstance(last, FittedModel) else from_model(last):
        return [*transformers, fitted]
    raise TreevizError(
        "treeviz reads a decision tree, a random forest, extra trees, GradientBoosting, "
        f"HistGradientBoosting, XGBoost or LightGBM, not {type(last).__name__}. "
        "For any model, build(rows, model=model, imitate=True) grows a tree that imitates it."
    )


def _renamed(own: tuple[str, ...], given: Iterable[str] | Mapping[Any, str]) -> tuple[str, ...]:
    if not own:
        raise TreevizError("class_names is for a classifier, and this model predicts a number.")
    if isinstance(given, Mapping):
        renamed = {clean(label): name for label, name in given.items()}
        if renamed.keys() <= set(own):
            return rows.distinct((renamed.get(label, label) for label in own), "classes")
    elif not isinstance(given, str) and len(names := list(given)) == len(own):
        return rows.distinct(names, "classes")
    raise TreevizError(
        f"class_names must be a list of {len(own)} names, or a dict, for the classes {listed(own)}."
    )


def fitted_on_sheet(model: Any, sheet: Sheet, options: BuildOptions, source: object) -> Tree:
    """Take X, y, IDs and weights from a table, whose rows the model need not have seen."""
    steps = _steps(model)
    fitted, inputs = steps[-1], inputs_of(steps)
    table, likely = _table_for(steps, sheet, options)
    read = table.schema
    free = [name for name in sheet.columns if name not in (*read.used_columns, *table.ignored)]
    X = x_of(table, inputs, free, source)
    index = fitted.index_of(options["tree"])
    given = X if inputs.names or len(steps) == 1 else X.to_numpy()
    features = _features(steps, index, given, X.columns)
    y = np.array(read.classes)[table.samples.classes] if read.classes else table.samples.targets
    schema, samples = _samples(fitted, features, given, y, None, None)
    # A later table is read as this one was.
    kept = "target", "id_column", "weight_column", "count_column", "missing", "decimal"
    schema = replace(schema, **{name: getattr(read, name) for name in kept})
    samples = replace(table.samples, classes=samples.classes)
    tree: Tree = fitted.tree(index, features, schema, samples)
    # The model's own rows prove these guesses, and other rows cannot.
    if tree.is_on_other_rows and not inputs.names:
        warn(f"the model does not know its columns' names, and is given {listed(list(X))} in turn")
    elif tree.is_on_other_rows and len(likely) > 1:
        warn(f"{sheet.name}: of {listed(likely)}, the last is taken as the --target")
    return tree


def _table_for(steps: list[Any], sheet: Sheet, options: BuildOptions) -> tuple[Table, list[str]]:
    """Read a model's samples. Unless the target is named, list the columns that could be it."""
    named, class_count = NamedColumns.of(sheet, options), steps[-1].class_count
    columns = Inputs.of(steps[0]).found_in(list(sheet.columns), sheet.name).values()
    if len(steps) == 1 and (target := named.target) in columns:
        raise TreevizError(f"the model predicts from {quoted(target)}, so that is not its target.")
    roles = {named.target, named.id, named.weight, named.count}
    target, likely = named.target, []
    if not target:
        likely = _likely_targets(sheet, {*roles, *columns, *named.ignore}, class_count)
        target = likely[-1]
        note(f"{sheet.name}: target {quoted(target)} (--target)")
    known: Any = {"target": target, "attributes": [each for each in columns if each not in roles]}
    known["categorical" if class_count else "numeric"] = [target]
    table = training_table(sheet, options | known, has_attributes=False)
    others = table.schema.id_column, table.schema.count_column
    return table, [name for name in likely if name not in others]


def _likely_targets(sheet: Sheet, taken: set[str | None], class_count: int) -> list[str]:
    """List the columns that have no other role and, if any has, as many values as classes."""
    free = [name for name in sheet.columns if name not in taken]
    if not free:
        raise TreevizError(f"{sheet.name} needs the column that the model predicts (--target).")
    return [name for name in free if len(sheet.columns[name].values) == class_count] or free


def x_of(table: Table, inputs: Inputs, others: list[str], source: object) -> pd.DataFrame:
    """Make a model's X from a table. A model without names takes the `others`, in order."""
    sheet, schema, given = table.sheet, table.schema, rows.as_model_saw(named_array(source))
    assert sheet is not None
    found = inputs.found_in(list(sheet.columns), sheet.name) or {name: name for name in others}
    if inputs.count not in (0, len(found)):
        raise TreevizError(
            f"the model takes {inputs.count} columns and does not know their names, and "
            f"{sheet.name} has {len(found)}: {listed(others)}. Leave the others out with --ignore."
        )
    X = {}
    for at, name in enumerate(found):
        if isinstance(given, pd.DataFrame) and name in given.columns:
            X[name] = given[name].iloc[sheet.positions].reset_index(drop=True)
            continue
        column = sheet.columns[found[name]]
        known = inputs.categories_for(at, column)
        # The model gets its own texts, even those that look like 007 or NA, or have spaces round.
        texts = {clean(each): each for each in known if isinstance(each, str)}
        column = missing.without(column, schema.missing - texts.keys(), schema.decimal_mark)
        reading, takes_codes = read_numbers(column), at in inputs.categories and not known
        if not texts and {text.lower() for text in column.texts} <= {"true", "false"}:
            truths = [text.lower() == "true" for text in column.texts]
            X[name] = pd.Series(column.spread(truths, np.nan, object)).infer_objects()
        elif texts or reading.strays or (takes_codes and not reading.is_whole):
            cells = [texts.get(text, text) for text in column.texts]
            X[name] = pd.Series(column.spread(cells, np.nan, object), dtype=object)
        else:
            X[name] = rows.as_known(reading.per_row(sheet, "Correct it."), known)
    return pd.DataFrame(X)
