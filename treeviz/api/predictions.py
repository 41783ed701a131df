"""`predict` gives the class or the number of new rows."""

import re
from typing import Any, NamedTuple, Unpack

import numpy as np
import pandas as pd

from treeviz.analyse.decision_path import DecisionPath
from treeviz.analyse.evaluation import evaluate_on
from treeviz.api.trees import Source, for_second_file, read_source, sheet_of, tree_of
from treeviz.base.errors import TreevizError, listed, quoted
from treeviz.base.notes import note, warn
from treeviz.base.segments import Array, Ints
from treeviz.infer.new_rows import code_rows
from treeviz.options.declarations import Data, FileOptions, PredictOptions
from treeviz.options.option import declared, resolve, with_keywords
from treeviz.report.document import Block
from treeviz.report.evaluation import score_report
from treeviz.report.rules import case_report
from treeviz.tree.predict import Prediction, predict_rows
from treeviz.tree.records import NONE
from treeviz.wording.method import relation_to_model
from treeviz.wording.wording import Wording


class Predicted(NamedTuple):
    frame: pd.DataFrame
    report: list[Block]
    """The report scores rows that have the target, or gives the rule that answers a case."""


@with_keywords
def predict(
    source: Source,
    rows: "Data | Array | None" = None,
    *,
    case: object = None,
    **options: Unpack[PredictOptions],
) -> pd.DataFrame:
    """Return the rows, with a `prediction` column, each class's share and the number of the leaf.

    One tree of a boosted model gives `adds_to_score` in place of a prediction and shares.

    Columns are matched by name; those of an array are the tree's attributes, in order. Instead
    of rows, `case` is one row: a dict, a Series or text such as "Outlook=Sunny, Wind=Weak".
    """
    return predict_rows_or_case(source, rows, case, resolve(PredictOptions, options)).frame


def predict_rows_or_case(
    source: Source, rows: "Data | Array | None", case: object, options: PredictOptions
) -> Predicted:
    if (rows is None) == (case is None):
        raise TreevizError('predict takes a table of rows or one --case "NAME=VALUE, ...".')
    if rows is not None:
        return _predict_table(source, rows, options)
    tree = tree_of(source, options, also_used=["decimal"])
    path, say = DecisionPath.of_case(tree, case, options["decimal"]), Wording.of(options, [tree])
    frame = _beside(pd.DataFrame([path.cells]), _answers(path.prediction, say))
    return Predicted(frame, list(case_report(path, say.in_full())))


def _predict_table(source: Source, rows: "Data | Array", options: PredictOptions) -> Predicted:
    tree = tree_of(source, options, also_used=declared(FileOptions))
    is_grown_here = tree is not source and tree.table is not None
    reading = for_second_file(options) if is_grown_here else options
    sheet = sheet_of(read_source(_with_names(rows, tree.schema.names)), reading, as_written=True)
    table = code_rows(sheet, tree.schema, decimal=options["decimal"])
    prediction = predict_rows(tree, table)
    say = Wording.of(options, [tree])
    for line in relation_to_model(tree, say):
        note(line)
    added = _answers(prediction, say)
    if len(unseen := np.flatnonzero(prediction.unseen != NONE)):
        added["unseen"] = _unseen_attributes(prediction, unseen, sheet.name)
    frame = _beside(sheet.given_rows(), added)
    if tree.is_boosted:
        return Predicted(frame, [])
    score = evaluate_on(tree, table, prediction)
    if score.confusion and not score.confusion_matrix[:-1].any():
        warn(
            f"{sheet.name}: no accuracy is given, because no row's {quoted(tree.schema.target)} "
            f"is one of the tree's classes, {listed(tree.schema.classes)}"
        )
        return Predicted(frame, [])
    return Predicted(frame, list(score_report(score, say)))


def _answers(prediction: Prediction, say: Wording) -> dict[str, Array]:
    classes = [say.class_names.get(name, name) for name in prediction.tree.answer_classes]
    columns: dict[str, Array]
    if classes:
        columns = {"prediction": np.array(classes, dtype=object)[prediction.labels]}
        columns |= zip((f"p({name})" for name in classes), prediction.shares.T, strict=True)
    else:
        name = "adds_to_score" if prediction.tree.is_boosted else "prediction"
        columns = {name: prediction.values}
    return columns | {"leaf": prediction.leaves}


def _with_names(rows: Any, names: list[str]) -> object:
    """An array, a sparse matrix or a list of rows becomes a DataFrame. Anything else stays."""
    cells = rows.toarray() if hasattr(type(rows), "toarray") else rows
    if not isinstance(cells, np.ndarray | list):
        return rows
    frame = pd.DataFrame(cells)
    if not frame.columns.equals(pd.RangeIndex(frame.shape[1])):
        return frame
    if frame.shape[1] == len(names):
        return frame.set_axis(names, axis=1)
    # A pipeline that drops columns of an array leaves attributes such as x0, x2 and x5.
    return frame.add_prefix("x") if all(re.fullmatch(r"x\d+", name) for name in names) else frame


def _unseen_attributes(prediction: Prediction, ends: Ints, name: str) -> np.ndarray:
    names = np.array(prediction.tree.schema.names, dtype=object)[prediction.unseen[ends]]
    rows = prediction.ends.row[ends]
    flags = np.full(len(prediction.starts), "", dtype=object)
    flags[rows] = names
    warn(
        f"{name}: {len(np.unique(rows))} row(s) stop early, at a value of "
        f'{listed(list(dict.fromkeys(names)))} that their node has never seen; see column "unseen"'
    )
    return flags


def _beside(given: pd.DataFrame, added: dict[str, Array]) -> pd.DataFrame:
    """Add columns to the rows. One of their own of the same name is kept, and renamed."""
    renamed: dict[str, str] = {}
    for name in (name for name in added if name in list(given.columns)):
        renamed[name] = f"{name} (given)"
        while renamed[name] in list(given.columns):
            renamed[name] += " (given)"
        warn(f"the rows' own column {quoted(name)} is now {quoted(renamed[name])}")
    parts = [given.rename(columns=renamed), pd.DataFrame(added).set_axis(given.index)]
    return pd.concat(parts, axis="columns")
