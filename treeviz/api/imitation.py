"""`--imitate` grows a small tree on a model's predictions, in place of the true target."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from treeviz.analyse.evaluation import cross_validate
from treeviz.api.importing import x_of
from treeviz.api.trees import grown, table_of
from treeviz.base.errors import TreevizError, listed, quoted
from treeviz.base.notes import held, note
from treeviz.base.segments import Array
from treeviz.importers.boosting import Booster
from treeviz.importers.features import Features
from treeviz.importers.inputs import Inputs
from treeviz.importers.libraries import from_model
from treeviz.importers.pipelines import inputs_of, steps_of
from treeviz.importers.rows import apart_from
from treeviz.infer.columns import NamedColumns
from treeviz.infer.new_rows import code_rows
from treeviz.options.declarations import BuildOptions
from treeviz.read.formats.frames import column_of
from treeviz.table.column import Column
from treeviz.table.sheet import Sheet, is_id_name
from treeviz.table.table import Table
from treeviz.tree.predict import predict_rows
from treeviz.tree.tree import Tree
from treeviz.wording.wording import Wording

# A model that does not say what it predicts has classes if it gives only so many whole numbers.
_MOST_NUMBERED_CLASSES = 20

Predictions = tuple[str, Array, bool]
"""These are a model's name, its prediction for each row, and whether those are classes."""


def imitation(model: Any, sheet: Sheet, options: BuildOptions, source: object) -> Tree:
    """Grow a tree on the model's predictions. `source` is what the sheet was read from."""
    model = _opened(model)
    inputs = (
        Inputs(0, model.schema.names) if isinstance(model, Tree) else inputs_of(steps_of(model))
    )
    named = _roles(sheet, inputs, options)
    # The column has a name of its own, so that no output can take it for the true target.
    say, target = Wording(str(options.get("lang", "en"))), named.target
    name = say("predicted_target", target=target) if target else say("unnamed_prediction")
    name = apart_from(list(sheet.columns), [name], "model")[0]
    options = {**options, "target": name, "attributes": named.attributes, "ignore": named.ignore}

    def table_with(sheet: Sheet, values: Array, are_classes: bool) -> Table:
        sheet = replace(sheet, columns={**sheet.columns, name: column_of(name, pd.Series(values))})
        if are_classes:
            return table_of(sheet, {**options, "categorical": [*named.categorical, name]})
        return table_of(sheet, {**options, "numeric": [*named.numeric, name]})

    if isinstance(model, Tree):
        imitates, values, are_classes = _of_tree(model, sheet, options)
    else:
        # Reading X needs a target, and the row numbers stand in for one.
        with held() as notes:
            table = table_with(sheet, sheet.row_numbers, are_classes=False)
            notes.clear()
        assert table.sheet is not None
        sheet = sheet.take(np.isin(sheet.row_numbers, table.sheet.row_numbers))
        columns = [name for name in sheet.columns if name in named.attributes]
        X, truth = x_of(table, inputs, columns, source), sheet.columns.get(target or "")
        imitates, values, are_classes = (
            _of_booster(model, X, truth) if isinstance(model, Booster) else _of_predictor(model, X)
        )
    if target in named.categorical or target in named.numeric:
        are_classes = target in named.categorical
    tree = grown(table_with(sheet, values, are_classes), options)

    with held() as notes:
        score = cross_validate(tree, options["folds"], options["seed"])
        notes.clear()
    agreement = score.accuracy if are_classes else score.r2
    growth = replace(tree.growth, imitates=imitates, agreement=agreement)
    # Slides show the tree as it was before pruning, and must say that it imitates too.
    if pruning := tree.pruning:
        pruning = pruning._replace(grown=replace(pruning.grown, growth=growth))
    return replace(tree, growth=growth, pruning=pruning)


def _opened(model: Any) -> Any:
    """Give a Tree, a Booster, which takes categories as a file has them, or any other predictor."""
    try:
        if isinstance(fitted := from_model(model), Booster):
            return fitted
    except TreevizError:
        # An estimator that cannot be read can still predict for itself.
        if not hasattr(model, "fit"):
            raise
    if not isinstance(model, Tree | Booster) and not hasattr(model, "predict"):
        raise TreevizError(
            "--imitate takes a model of XGBoost or LightGBM, a saved tree or, in Python, "
            "anything with predict."
        )
    return model


def _roles(sheet: Sheet, inputs: Inputs, options: BuildOptions) -> NamedColumns:
    """Find the columns that the model takes. A last column beside those is the true target."""
    named = NamedColumns.of(sheet, options)
    target, taken = named.target, {named.target, named.id, named.weight, named.count, *named.ignore}
    free = [name for name in sheet.columns if name not in taken and not is_id_name(name)]
    columns = [*inputs.found_in(list(sheet.columns), sheet.name).values()] or named.attributes
    if not target and free and free[-1] not in (columns or free[: inputs.count or None]):
        target = free.pop()
        note(f"{sheet.name}: target {quoted(target)} (--target)")
    if not inputs.count and not inputs.names:
        note(f"the model is given {listed(columns or free)} (--target, --ignore)")
    attributes = named.attributes or [each for each in columns or free if each not in taken]
    ignore = [*named.ignore, target] if target else named.ignore
    return replace(named, target=target, attributes=attributes, ignore=ignore)


def _of_tree(tree: Tree, sheet: Sheet, options: BuildOptions) -> Predictions:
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
    return tree.growth.imported_from or "a decision tree", values, bool(len(classes))


def _of_booster(model: Booster, X: pd.DataFrame, truth: Column | None) -> Predictions:
    features = Features([model], X, None, tested=np.arange(0))
    features.inputs.refuse_guesses()
    outputs, classes = model.predictions(features.matrix), model.classes
    # A model's file knows its classes only by number, and the true target may name them.
    if truth is not None:
        with suppress(TreevizError):
            classes = model.classes_for(truth.spread(truth.texts, None, object), features)
    values = outputs if classes is None else classes[outputs.argmax(axis=1)]
    return model.name, values, classes is not None


def _of_predictor(model: Any, X: pd.DataFrame) -> Predictions:
    name, inputs = type(steps_of(model)[-1]).__name__, Inputs.of(model)
    try:
        values = np.asarray(model.predict(X.to_numpy() if inputs.count and not inputs.names else X))
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        raise TreevizError(f"{name} cannot predict from {listed(list(X))}: {error}") from None
    if values.shape not in ((len(X),), (len(X), 1)) or pd.isna(values).any():
        raise TreevizError(f"to be imitated, {name} must predict one class or number for each row.")
    return name, values.ravel(), _are_classes(model, values)


def _are_classes(model: Any, values: Array) -> bool:
    if hasattr(model, "classes_") or values.dtype.kind not in "iuf":
        return True
    if hasattr(model, "__sklearn_tags__") and values.dtype.kind == "f":
        return False
    return not (values % 1).any() and len(np.unique(values)) <= _MOST_NUMBERED_CLASSES
