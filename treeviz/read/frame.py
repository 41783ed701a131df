"""To and from pandas' DataFrames."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from treeviz.base import threads
from treeviz.base.errors import TreevizError, quoted
from treeviz.base.segments import Array
from treeviz.options.option import split_lists
from treeviz.options.reading import ReadOptions
from treeviz.read.arrow import as_pandas
from treeviz.read.cells import Number, Row
from treeviz.read.column import Column, clean
from treeviz.read.sheet import check_width, match_name


def checked_frame(source: object) -> pd.DataFrame:
    frame = as_pandas(source)
    if not isinstance(frame, pd.DataFrame):
        raise TreevizError(f"expected a path or a DataFrame, not {type(source).__name__}.")
    return frame


def refuse_lists(name: str, frame: pd.DataFrame, options: ReadOptions) -> None:
    """A column of lists or records is an error, unless the options leave it out."""
    names = list(map(_as_name, frame.columns))

    def named(wanted: Sequence[str]) -> set[str | None]:
        return {match_name(each, names) for each in split_lists(wanted, names)}

    used = named(options.get("attributes", ())) or set(names) - named(options.get("ignore", ()))
    for at, kind in enumerate(frame.dtypes):
        if kind.kind == "O" and names[at] in used and _holds_lists(frame.iloc[:, at]):
            raise TreevizError(
                f"{name}: column {quoted(names[at])} holds lists or records, and a cell must be "
                "one value. Give each item a column of its own, or leave the column out"
                + (" with --ignore." if options else ".")
            )


def _holds_lists(cells: "pd.Series[Any]") -> bool:
    if pd.api.types.infer_dtype(cells) in ("string", "categorical"):
        return False
    return not {list, dict, set, np.ndarray}.isdisjoint(map(type, cells))


def columns_of(name: str, frame: pd.DataFrame) -> list[Column]:
    check_width(name, frame.shape[1])
    labelled = [(_as_name(label), cells) for label, cells in frame.items()]
    # A short column's time is all Python, which threads only slow.
    cell_count = frame.size if len(frame) > 20_000 else 0
    return threads.each(lambda pair: column_of(*pair), labelled, cell_count)


def column_of(name: str, cells: "pd.Series[Any]") -> Column:
    if cells.dtype == object and pd.api.types.infer_dtype(cells) != "string":
        # As objects, True equals 1, and a list cannot be hashed.
        cells = cells.map(str, na_action="ignore")
    wide_codes, distinct = pd.factorize(cells)
    codes = wide_codes.astype(np.min_scalar_type(-len(distinct) - 2))
    if distinct.dtype.kind in "iuf":
        values = np.asarray(distinct.to_numpy())
        # A float32 means the short decimal that it prints as.
        return Column(
            name, codes, values.astype(str).astype(float) if _is_short(values) else values
        )
    order = None
    if isinstance(cells.dtype, pd.CategoricalDtype) and cells.dtype.ordered:
        order = tuple(map(clean, cells.dtype.categories.astype(str)))
    return Column(name, codes, np.empty(0), order).cleaned(distinct.astype(str).tolist())


def frame_of(names: list[str], rows: list[Row]) -> pd.DataFrame:
    return pd.DataFrame([list(map(_as_value, row)) for row in rows], columns=names)


def only_counts_rows(index: "pd.Index[Any]") -> bool:
    return index.name is None and (index.dtype.kind in "iu" or not index.is_unique)


def with_index(frame: pd.DataFrame) -> pd.DataFrame:
    """An index of names or labels is the first column. One that only counts rows is none."""
    names = frame.index.names
    if all(name in frame.columns for name in names):
        return frame
    if len(names) == 1 and only_counts_rows(frame.index):
        return frame
    return frame.reset_index(names=[name or "" for name in names], allow_duplicates=True)


def _as_name(label: object) -> str:
    return " ".join(map(str, label)) if isinstance(label, tuple) else str(label)


def _as_value(cell: str) -> object:
    return cell.value if isinstance(cell, Number) else cell


def _is_short(values: Array) -> bool:
    return values.dtype.kind == "f" and values.dtype.itemsize < 8
