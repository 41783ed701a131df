"""X for the estimators, where a column's type says whether it is numeric.

A guess from the cells could differ from one fold of a cross-validation to the next.
"""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from treeviz.base.errors import TreevizError, quoted, suggestion
from treeviz.base.segments import Array
from treeviz.importers.rows import MARKERS
from treeviz.infer.kinds import in_order
from treeviz.infer.numbers import read_numbers
from treeviz.read.formats.frames import columns_of
from treeviz.table.scale import Scale
from treeviz.table.schema import Attribute
from treeviz.table.sheet import Sheet


def sheet_of(frame: pd.DataFrame, names: tuple[str, ...]) -> Sheet:
    """Every row and column as it stands."""
    columns = zip(names, columns_of("X", frame), strict=True)
    places = np.arange(len(frame))
    return Sheet(
        "X", {name: replace(each, name=name) for name, each in columns}, places + 1, places
    )


def coded(
    frame: pd.DataFrame, names: tuple[str, ...], categorical: Collection[str]
) -> tuple[tuple[Attribute, ...], list[Array]]:
    """The attributes, and the codes or numbers of each."""
    for name in set(categorical) - set(names):
        hint = suggestion(name, names)
        raise TreevizError(f"categorical names {quoted(name)}, which is no column of X. {hint}")
    sheet, attributes, cells = sheet_of(frame, names), [], []
    for name, kind in zip(names, frame.dtypes, strict=True):
        column = sheet.columns[name].without(MARKERS)
        if kind.kind in "iufmM" and name not in categorical:
            reading = read_numbers(column, Scale(dates="duration") if kind.kind == "m" else None)
            attributes.append(Attribute(name, None, reading.scale))
            cells.append(reading.per_row(sheet, "Correct it."))
        else:
            values, codes = in_order(column)
            # An attribute needs a value, even in a fold where its column is empty.
            attributes.append(Attribute(name, values or ("",)))
            cells.append(codes)
    return tuple(attributes), cells
