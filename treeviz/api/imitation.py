"""`--imitate` grows a small tree on a model's predictions, in place of the true target."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from treeviz.analyse.evaluation import cross_validate
from treeviz.api.models import read_model
from treeviz.api.trees import grown, named_array, table_of
from treeviz.base.errors import TreevizError, listed, quoted
from treeviz.base.notes import held, note
from treeviz.base.segments import Array
from treeviz.importers import rows
from treeviz.importers.boosting import Ensemble
from treeviz.importers.features import Features
from treeviz.importers.inputs import Inputs
from treeviz.importers.libraries import ensemble_of
from treeviz.infer.columns import NamedColumns
from treeviz.infer.new_rows import code_rows
from treeviz.options.commands import BuildOptions
from treeviz.read.formats.frames import column_of
from treeviz.table.column import Column
from treeviz.table.sheet import Sheet, is_id_name
from treeviz.tree.predict import predict_rows
from treeviz.tree.tree import Tree
from treeviz.wording.wording import Wording

# A model that does not say what it predicts has classes if it gives only so many whole numbers.
_MOST_NUMBERED_CLASSES = 20


@dataclass(frozen=True)
class ModelPredictions:
    """These are a model's predictions for a sheet's rows."""

    model_name: str
    values: Array
    are_classes: bool


def imitation(
    sheet: Sheet, options: BuildOptions, source: object, also_takes: Collection[str] = ()
) -> Tree:
    """Grow a tree on the model's predictions. `source` is what the sheet was read from."""
    model = _opened(options)
    inputs = _inputs_of(model)
    named, columns = _roles(sheet, inputs, options)
    if isinstance(model, Tree):
        predicted = _of_tree(model, sheet, options)
    else:
        sheet, X = _features(sheet, inputs, columns, named, options, source)
        if isinstance(model, Ensemble):
            predicted = _of_ensemble(model, X, sheet.columns.get(named.target or ""))
        else:
            predicted = _of_predictor(model, inputs, X)
    target, are_classes = named.target, predicted.are_classes
    if target in named.categorical or target in named.numeric:
        are_classes = target in named.categorical

    # The column has a name of its own, so that no output can take it for the true target.
    say = Wording(str(options.get("lang", "en")))
    name = say("predicted_target", target=target) if target else say("unnamed_prediction")
    name = rows.apart_from(list(sheet.columns), [name], "model")[0]
    left_out = {*named.ignore, named.id, named.weight, named.count}
    attributes = named.attributes or [each for each in columns if each not in left_out]
    options = _with_target(options, named, name, are_classes, attributes)
    sheet = _with_column(sheet, name, predicted.values, without=target)
    tree = grown(table_of(sheet, options), options, (*also_takes, "folds", "seed"))

    with held() as notes:
        score = cross_validate(tree, options["folds"], options["seed"])
        notes.clear()
    agreement = score.accuracy if are_classes else score.r2
    growth = replace(tree.growth, imitates=predicted.model_name, agreement=agreement)
    pruning = tree.pruning and replace(
        tree.pruning, grown=replace(tree.pruning.grown, growth=growth)
    )
    return replace(tree, growth=growth, pruning=pruning)


def _opened(options: BuildOptions) -> Any:
    """Give a Tree, an Ensemble, or an object with `predict`."""
    model = read_model(options)
    if not hasattr(model, "fit"):
        model = ensemble_of(model) or model
    else:
        # An Ensemble takes categories as a file has them. Any other can still predict for itself.
        with suppress(TreevizError):
            model = ensemble_of(model) or model
    if not isinstance(model, Tree | Ensemble) and not hasattr(model, "predict"):
        raise TreevizError(
            "--imitate takes a model of XGBoost or LightGBM, a saved tree or, in Python, "
            "anything with predict."
        )
    return model


def _inputs_of(model: Any) -> Inputs:
    if isinstance(model, Tree):
        return Inputs(len(model.schema.names), model.schema.names)
    return Inputs.of(model)


def _roles(sheet: Sheet, inputs: Inputs, options: BuildOptions) -> tuple[NamedColumns, list[str]]:
    """Find the columns that the model takes. A last column beside those is the true target."""
    named = NamedColumns.of(sheet, options)
    taken = {named.target, named.id, named.weight, named.count, *named.ignore}
    free = [name for name in sheet.columns if name not in taken and not is_id_name(name)]
    if inputs.names is not None:
        columns = rows.columns_named(sheet, inputs.names, options)
    elif not inputs.count:
        columns = named.attributes or free
        note(f"the model is given {listed(columns)} (--target, --ignore)")
        return named, columns
    else:
        has_target = named.target is None and len(free) == inputs.count + 1
        columns = named.attributes or (free[:-1] if has_target else free)
        if len(columns) != inputs.count:
            raise TreevizError(
                f"the model takes {inputs.count} columns, and {sheet.name} has {len(columns)}: "
                f"{listed(columns)}. Name any others with --target, --id or --ignore."
            )
    if named.target is None and free and free[-1] not in columns:
        note(f"{sheet.name}: target {quoted(free[-1])} (--target)")
        named = replace(named, target=free[-1])
    return named, columns


def _with_column(sheet: Sheet, name: str, values: Array, without: str | None) -> Sheet:
    columns = {key: column for key, column in sheet.columns.items() if key != without}
    columns[name] = column_of(name, pd.Series(values))
    return replace(sheet, columns=columns, declared={**sheet.declared, "target": None})


def _with_target(
    options: BuildOptions, named: NamedColumns, name: str, are_classes: bool, attributes: list[str]
) -> BuildOptions:
    numeric, categorical = (
        [each for each in names if each != named.target]
        for names in (named.numeric, named.categorical)
    )
    (categorical if are_classes else numeric).append(name)
    return {
        **options,
        "target": name,
        "attributes": attributes,
        "numeric": numeric,
        "categorical": categorical,
    }


def _of_tree(tree: Tree, sheet: Sheet, options: BuildOptions) -> ModelPredictions:
    """One tree of many stands for its whole model."""
    schema = tree.schema
    table, classes = code_rows(sheet, schema, decimal=options["decimal"]), np.array(schema.classes)
    if tree.growth.tree_index is None:
        prediction = predict_rows(tree, table)
        values = classes[prediction.labels] if len(classes) else prediction.values
    elif tree.whole_model is None:
        raise TreevizError("--imitate needs the whole model, and a saved tree is only one of many.")
    else:
        outputs = tree.whole_model(table)
        values = classes[outputs.argmax(axis=1)] if len(classes) else outputs.ravel()
    name = tree.growth.imported_from or "a decision tree"
    return ModelPredictions(name, values, bool(len(classes)))


def _features(
    sheet: Sheet,
    inputs: Inputs,
    columns: list[str],
    named: NamedColumns,
    options: BuildOptions,
    source: object,
) -> tuple[Sheet, pd.DataFrame]:
    """Give the rows that are samples, and the model's X, with cells read as for any tree."""
    # Reading needs a target, and the row numbers stand in for one.
    name = rows.apart_from(list(sheet.columns), ["row"], "number")[0]
    numbered = _with_column(sheet, name, sheet.row_numbers, without=named.target)
    with held() as notes:
        table = table_of(numbered, _with_target(options, named, name, False, columns))
        notes.clear()
    assert table.sheet is not None
    frame = rows.as_model_saw(named_array(source))
    X = rows.features_in(table, inputs.names or columns, inputs.count, inputs.categories, frame)
    return sheet.take(np.isin(sheet.row_numbers, table.sheet.row_numbers)), X


def _of_ensemble(model: Ensemble, X: pd.DataFrame, target: Column | None) -> ModelPredictions:
    features = Features.of([model], X, None)
    assert features.inputs is not None
    features.inputs.refuse_guesses()
    outputs, classes = model.predictions(features.matrix), model.classes
    if not model.class_count:
        return ModelPredictions(model.name, outputs, False)
    # A model's file knows its classes only by number, and the true target may name them.
    if target is not None:
        with suppress(TreevizError):
            classes = model.classes_for(target.spread(target.texts, None, object), features)
    codes = outputs.argmax(axis=1)
    return ModelPredictions(model.name, codes if classes is None else classes[codes], True)


def _of_predictor(model: Any, inputs: Inputs, X: pd.DataFrame) -> ModelPredictions:
    last = model
    while hasattr(last, "best_estimator_") or hasattr(last, "named_steps"):
        last = last.best_estimator_ if hasattr(last, "best_estimator_") else last.steps[-1][1]
    name, was_fitted_on_array = type(last).__name__, inputs.count and inputs.names is None
    try:
        values = np.asarray(model.predict(X.to_numpy() if was_fitted_on_array else X))
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        raise TreevizError(f"{name} cannot predict from {listed(list(X))}: {error}") from None
    if values.shape not in ((len(X),), (len(X), 1)) or pd.isna(values).any():
        raise TreevizError(f"to be imitated, {name} must predict one class or number for each row.")
    return ModelPredictions(name, values.ravel(), _are_classes(model, values))


def _are_classes(model: Any, values: Array) -> bool:
    if hasattr(model, "classes_") or values.dtype.kind not in "iuf":
        return True
    if hasattr(model, "__sklearn_tags__") and values.dtype.kind == "f":
        return False
    return not (values % 1).any() and len(np.unique(values)) <= _MOST_NUMBERED_CLASSES
