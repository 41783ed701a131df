"""The frames of pandas, polars and Arrow all become columns by way of a pandas DataFrame."""

import sys
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from treeviz.base import threads
from treeviz.base.errors import TreevizError, missing_extra, quoted
from treeviz.options.declarations import ReadOptions
from treeviz.options.option import split_lists
from treeviz.table.column import Column, clean
from treeviz.table.sheet import Sheet, check_width, match_name

_ARROW_INTERFACES = ("__arrow_c_stream__", "__arrow_c_array__")


def read_frame(name: str, source: object, options: ReadOptions, as_written: bool) -> Sheet:
    frame = as_pandas(source)
    if not isinstance(frame, pd.DataFrame):
        raise TreevizError(f"expected a path or a DataFrame, not {type(source).__name__}.")
    if not as_written:
        refuse_lists(name, frame, options)
    return Sheet.of(name, columns_of(name, with_index(frame)), lambda: frame)


def refuse_lists(name: str, frame: pd.DataFrame, options: ReadOptions) -> None:
    """A column of lists or records is an error, unless the options leave it out."""
    names = list(map(_as_name, frame.columns))

    def named(wanted: Sequence[str]) -> set[str | None]:
        return {match_name(each, names) for each in split_lists(wanted, names)}

    used = named(options.get("attributes", ())) or set(names) - named(options.get("ignore", ()))
    for at, kind in enumerate(frame.dtypes):
        if kind.kind != "O" or names[at] not in used:
            continue
        is_text = pd.api.types.infer_dtype(cells := frame.iloc[:, at]) in ("string", "categorical")
        if not is_text and {list, dict, set, np.ndarray}.intersection(map(type, cells)):
            raise TreevizError(
                f"{name}: column {quoted(names[at])} holds lists or records, and a cell must be "
                "one value. Give each item a column of its own, or leave the column out"
                + (" with --ignore." if options else ".")
            )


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
    # A Series would make an Index of its distinct values, which is slow for thousands of columns.
    wide_codes, distinct = cells.array.factorize()
    codes = wide_codes.astype(np.min_scalar_type(-len(distinct) - 2))
    if distinct.dtype.kind in "iuf":
        values = np.asarray(distinct.to_numpy())
        if values.dtype in (np.float16, np.float32):
            # A float32 means the short decimal that it prints as.
            values = values.astype(str).astype(float)
        return Column(name, codes, values)
    order = None
    if isinstance(cells.dtype, pd.CategoricalDtype) and cells.dtype.ordered:
        order = tuple(map(clean, cells.dtype.categories.astype(str)))
    texts = distinct.to_numpy() if cells.dtype == object else pd.Index(distinct).astype(str)
    return Column(name, codes, np.empty(0), order).cleaned(texts.tolist())


def with_index(frame: pd.DataFrame) -> pd.DataFrame:
    """An index of names or labels is the first column. One that only counts rows is none."""
    names = list(frame.index.names)
    if all(name in frame.columns for name in names):
        return frame
    if names == [None] and (frame.index.dtype.kind in "iu" or not frame.index.is_unique):
        return frame
    return frame.reset_index(names=[name or "" for name in names], allow_duplicates=True)


def _as_name(label: object) -> str:
    return " ".join(map(str, label)) if isinstance(label, tuple) else str(label)


def as_pandas(given: Any) -> Any:
    """A frame becomes a DataFrame and a column a Series. Anything else is returned as it is."""
    # Whoever holds one of polars' frames has imported it. Its own `to_pandas` needs pyarrow.
    polars = sys.modules.get("polars")
    if polars and isinstance(given, polars.Series):
        return _from_polars(given)
    if polars and isinstance(given, polars.DataFrame | polars.LazyFrame):
        return pd.DataFrame({each.name: _from_polars(each) for each in given.lazy().collect()})
    is_arrow = any(hasattr(type(given), name) for name in _ARROW_INTERFACES)
    if is_arrow and not isinstance(given, pd.DataFrame | pd.Series):
        return _from_arrow(given)
    return given


def _from_polars(column: Any) -> "pd.Series[Any]":
    import polars as pl

    kind = column.dtype
    if isinstance(kind, pl.Enum):
        cells = pd.Series(column.to_numpy(), dtype=pd.CategoricalDtype(list(kind.categories), True))
    elif kind.is_nested() or (kind.is_integer() and column.has_nulls()) or kind == pl.Int128:
        cells = pd.Series(column.to_list(), dtype=object)
    else:
        array = column.to_numpy()
        cells = pd.Series(array, dtype=object if array.dtype == object else None)
    if isinstance(kind, pl.Datetime) and kind.time_zone:
        cells = cells.dt.tz_localize("UTC").dt.tz_convert(kind.time_zone)
    return _typed(cells).rename(column.name or None)


def _from_arrow(given: Any) -> Any:
    try:
        import pyarrow as pa  # type: ignore[import-untyped]
    except ImportError:
        raise missing_extra(f"reading a {type(given).__name__}", "pyarrow") from None
    # As floats, which pandas would choose beside a null, long IDs lose their last digits.
    settings = {"date_as_object": False, "integer_object_nulls": True}
    if isinstance(given, pa.Array | pa.ChunkedArray):
        return _typed(given.to_pandas(**settings))
    frame = pa.table(given).to_pandas(**settings)
    for at, (_, cells) in enumerate(frame.items()):
        frame.isetitem(at, _typed(cells))
    return frame


def _typed(cells: "pd.Series[Any]") -> "pd.Series[Any]":
    """Decimals, and whole numbers beside a null, arrive as Python objects."""
    if cells.dtype != object or pd.api.types.infer_dtype(cells) not in ("integer", "decimal"):
        return cells
    known = cells.dropna()
    if any(number != int(number) for number in known):
        return cells.astype(float)
    # Whole numbers past 63 bits are hashes, and stay as they are.
    if max(map(abs, known)) >= 2**63:
        return cells
    whole = [None if number is None else int(number) for number in cells]
    return pd.Series(whole, index=cells.index, dtype="Int64")
