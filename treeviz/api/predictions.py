"""Predicting the class of new rows."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from treeviz.api.keywords import with_keywords
from treeviz.api.trees import Source, read_source, sheet_of, tree_of
from treeviz.base.errors import listed, quoted
from treeviz.base.notes import warn
from treeviz.base.segments import Array, Ints
from treeviz.options.commands import BuildOptions
from treeviz.options.reading import Data
from treeviz.options.resolving import resolve
from treeviz.table.schema import MISSING, UNSEEN
from treeviz.table.table import Table
from treeviz.tree.columns import NONE
from treeviz.tree.predict import Prediction, predict_rows

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True)
class Predicted:
    frame: "DataFrame"
    confusion: dict[str, dict[str, float]]
    """Weight by actual class, then by predicted class. Empty where the rows have no target."""


@with_keywords
def predict(tree: Source, rows: "Data | Array", **options: Unpack[BuildOptions]) -> "DataFrame":
    """The rows, with a `prediction` column, each class's share and the number of the leaf.

    Columns are matched by name; those of an array are the tree's attributes, in order.
    """
    return predict_and_score(tree, rows, resolve(BuildOptions, options)).frame


def predict_and_score(source: Source, rows: "Data | Array", options: BuildOptions) -> Predicted:
    import pandas as pd

    from treeviz.infer.new_rows import code_rows

    tree = tree_of(source, options, also_reads_rows=True)
    sheet = sheet_of(read_source(_with_names(rows, tree.schema.names)), options, as_written=True)
    table = code_rows(sheet, tree.schema)
    prediction = predict_rows(tree, table)
    added = _answers(prediction) | {"leaf": prediction.leaves}
    if len(unseen := np.flatnonzero(prediction.unseen != NONE)):
        added["unseen"] = _unseen_attributes(prediction, unseen, sheet.name)
    given = sheet.given
    assert given is not None
    added_frame = pd.DataFrame(added, index=sheet.places).reindex(range(len(given)))
    added_frame = added_frame.astype({"leaf": "Int64"} if len(sheet) < len(given) else {})
    given = given.rename(columns=_clashes(list(given.columns), list(added)))
    frame = pd.concat([given, added_frame.set_axis(given.index)], axis="columns")
    return Predicted(
        frame, {} if tree.schema.is_regression else _confusion(table, prediction.labels)
    )


def _answers(prediction: Prediction) -> dict[str, Array]:
    classes = prediction.tree.schema.classes
    if not classes:
        return {"prediction": prediction.values}
    shares = prediction.shares
    return {
        "prediction": np.array(classes, dtype=object)[prediction.labels],
        **{f"p({name})": shares[:, at] for at, name in enumerate(classes)},
    }


def _with_names(rows: Any, names: list[str]) -> object:
    """An array, a sparse matrix or a list of rows as a DataFrame. Anything else as it is."""
    import pandas as pd

    cells = rows.toarray() if hasattr(type(rows), "toarray") else rows
    if not isinstance(cells, np.ndarray | list):
        return rows
    frame = pd.DataFrame(cells)
    return (
        frame.set_axis(names, axis=1) if frame.columns.equals(pd.RangeIndex(len(names))) else frame
    )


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


def _clashes(given: list[object], added: list[str]) -> dict[object, str]:
    """A column of the rows' own keeps its cells, under another name."""
    renamed = {}
    for name in added:
        if name in given:
            renamed[name] = name
            while renamed[name] in given:
                renamed[name] += " (given)"
            warn(f"the rows' own column {quoted(name)} is now {quoted(renamed[name])}")
    return dict(renamed.items())


def _confusion(table: Table, labels: Ints) -> dict[str, dict[str, float]]:
    samples, classes = table.samples, table.schema.classes
    known = samples.classes != MISSING
    actual = np.where(samples.classes == UNSEEN, len(classes), samples.classes)[known]
    size = (len(classes) + 1) * len(classes)
    cells = np.bincount(actual * len(classes) + labels[known], samples.weights[known], size)
    return {
        name: {guess: weight for guess, weight in zip(classes, row, strict=True) if weight}
        for name, row in zip(
            [*classes, "(another class)"], cells.reshape(-1, len(classes)).tolist(), strict=True
        )
        if any(row)
    }
