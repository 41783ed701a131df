"""polars' and Arrow's frames and columns as those of pandas, which the rest of treeviz takes."""

import sys
from typing import Any

import pandas as pd

from treeviz.base.errors import missing_extra

_ARROW_INTERFACES = ("__arrow_c_stream__", "__arrow_c_array__")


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
