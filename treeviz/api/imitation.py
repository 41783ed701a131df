"""`--imitate` grows a small tree on a model's predictions, in place of the true target."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from treeviz.analyse.evaluation import cross_validate
from treeviz.api.trees import grown, named_array, read_source, table_of
from treeviz.base.errors import TreevizError, listed, quoted
from treeviz.base.files import File, is_path
from treeviz.base.notes import held, note
from treeviz.base.segments import Array
from treeviz.importers.rows import apart_from, as_model_saw
from treeviz.infer.columns import NamedColumns
from treeviz.infer.new_rows import code_rows
from treeviz.options.commands import BuildOptions
from treeviz.read.formats.frames import column_of
from treeviz.table.sheet import Sheet, is_id_name
from treeviz.tree.predict import predict_rows
from treeviz.tree.saved import from_json, is_saved_tree
from treeviz.tree.tree import Tree
from treeviz.wording.wording import Wording

# A model that does not say what it predicts has classes if it gives only so many whole numbers.
_MOST_NUMBERED_CLASSES = 20


@dataclass(frozen=True)
class ModelPredictions:
    """These are a model's predictions for a sheet's rows."""

    model_name: str
    sheet: Sheet
    inputs: list[str]
    """The model read these columns."""
    values: Array
    are_classes: bool


def imitation(
    sheet: Sheet, options: BuildOptions, source: object, also_takes: Collection[str] = ()
) -> Tree:
    """`source` is what the sheet was read from."""
    model, named = _opened(options), NamedColumns.of(sheet, options)
    if isinstance(model, Tree):
        predicted = _of_tree(model, sheet, options)
    else:
        predicted = _of_predictor(model, sheet, named, options, source)
    target, are_classes = named.target, predicted.are_classes
    if target in named.categorical or target in named.numeric:
        are_classes = target in named.categorical

    # The column has a name of its own, so that no output can take it for the true target.
    say = Wording(str(options.get("lang", "en")))
    name = say("predicted_target", target=target) if target else say("unnamed_prediction")
    name = apart_from(list(sheet.columns), [name], "model")[0]
    left_out = {*named.ignore, named.id, named.weight, named.count}
    attributes = named.attributes or [each for each in predicted.inputs if each not in left_out]
    options = _with_target(options, named, name, are_classes, attributes)
    sheet = _with_column(predicted.sheet, name, predicted.values, without=target)
    tree = grown(table_of(sheet, options), options, (*also_takes, "folds", "seed"))

    with held() as notes:
        score = cross_validate(tree, options["folds"], options["seed"], None).held_out
        notes.clear()
    assert score is not None
    agreement = 1 - score.error if are_classes else score.r2
    growth = replace(tree.growth, imitates=predicted.model_name, agreement=agreement)
    pruning = tree.pruning and replace(
        tree.pruning, grown=replace(tree.pruning.grown, growth=growth)
    )
    return replace(tree, growth=growth, pruning=pruning)


def _opened(options: BuildOptions) -> Any:
    model = read_source(options["model"])
    if isinstance(model, File) and is_saved_tree(model):
        return from_json(model)
    if not isinstance(model, Tree) and not hasattr(model, "predict"):
        raise TreevizError(
            "--imitate takes a model of XGBoost or LightGBM, a saved tree or, in Python, "
            "anything with predict."
        )
    return model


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
    rows, classes = code_rows(sheet, schema, decimal=options["decimal"]), np.array(schema.classes)
    if tree.growth.tree_index is None:
        prediction = predict_rows(tree, rows)
        values = classes[prediction.labels] if len(classes) else prediction.values
    elif tree.whole_model is None:
        raise TreevizError("--imitate needs the whole model, and a saved tree is only one of many.")
    elif np.isnan(outputs := tree.whole_model(rows)).any():
        raise TreevizError(f"the model does not take the rows of {sheet.name}.")
    else:
        values = classes[outputs.argmax(axis=1)] if len(classes) else outputs.ravel()
    name = tree.growth.imported_from or "a decision tree"
    inputs = list(map(sheet.find, schema.names))
    return ModelPredictions(name, sheet, inputs, values, bool(len(classes)))


def _of_predictor(
    model: Any, sheet: Sheet, named: NamedColumns, options: BuildOptions, source: object
) -> ModelPredictions:
    names = getattr(model, "feature_names_in_", None)
    inputs = _unnamed_inputs(model, sheet, named) if names is None else [*map(sheet.find, names)]
    if is_path(source):
        sheet, frame = _typed_rows(sheet, inputs, named, options)
    else:
        frame = as_model_saw(named_array(source))
        frame = frame.iloc[sheet.positions, _places(frame, sheet, inputs)]
    if names is not None:
        frame = frame.set_axis(list(names), axis="columns")
    was_fitted_on_array = names is None and hasattr(model, "n_features_in_")
    last = model
    while inner := getattr(last, "best_estimator_", None) or getattr(last, "steps", None):
        last = inner[-1][1] if isinstance(inner, list) else inner
    name = type(last).__name__
    try:
        values = np.asarray(model.predict(frame.to_numpy() if was_fitted_on_array else frame))
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        raise TreevizError(f"{name} cannot predict from {listed(inputs)}: {error}") from None
    if values.shape not in ((len(frame),), (len(frame), 1)) or pd.isna(values).any():
        raise TreevizError(f"to be imitated, {name} must predict one class or number for each row.")
    values = values.ravel()
    return ModelPredictions(name, sheet, inputs, values, _are_classes(model, values))


def _unnamed_inputs(model: Any, sheet: Sheet, named: NamedColumns) -> list[str]:
    """A model that has no names for its inputs gets the columns that have no other role."""
    taken = {named.target, named.id, named.weight, named.count, *named.ignore}
    free = [name for name in sheet.columns if name not in taken and not is_id_name(name)]
    inputs = named.attributes or free
    if (width := getattr(model, "n_features_in_", None)) is None:
        note(f"the model is given {listed(inputs)} (--target, --ignore)")
    elif width != len(inputs):
        raise TreevizError(
            f"the model takes {width} columns, and {sheet.name} has {len(inputs)}: "
            f"{listed(inputs)}. Name any others with --target, --id or --ignore."
        )
    return inputs


def _places(frame: pd.DataFrame, sheet: Sheet, inputs: list[str]) -> list[int]:
    places = {sheet.match(str(name)): at for at, name in enumerate(frame.columns)}
    for name in set(inputs) - set(places):
        raise TreevizError(f"the model takes {quoted(name)}, which is no column of the DataFrame.")
    return [places[name] for name in inputs]


def _typed_rows(
    sheet: Sheet, inputs: list[str], named: NamedColumns, options: BuildOptions
) -> tuple[Sheet, pd.DataFrame]:
    """Read a file's cells as they are read for any tree, so that the model sees what it does."""
    name = apart_from(list(sheet.columns), ["row"], "number")[0]
    numbered = _with_column(sheet, name, sheet.row_numbers, without=None)
    with held() as notes:
        reading = _with_target({**options, "ignore": ()}, named, name, False, inputs)
        table = table_of(numbered, reading)
        notes.clear()
    cells: dict[str, Any] = {}
    for at, attribute in enumerate(table.schema.attributes):
        column = table.column(at)
        if attribute.values is not None:
            texts = pd.Series(np.array([*attribute.values, np.nan], dtype=object)[column])
            numbers = pd.to_numeric(texts, errors="coerce")
            column = (numbers if numbers.count() == texts.count() else texts).to_numpy()
        cells[attribute.name] = column
    assert table.sheet is not None
    kept = sheet.take(np.isin(sheet.row_numbers, table.sheet.row_numbers))
    return kept, pd.DataFrame(cells).reindex(columns=inputs)


def _are_classes(model: Any, values: Array) -> bool:
    if hasattr(model, "classes_") or values.dtype.kind not in "iuf":
        return True
    if hasattr(model, "__sklearn_tags__") and values.dtype.kind == "f":
        return False
    return not (values % 1).any() and len(np.unique(values)) <= _MOST_NUMBERED_CLASSES
