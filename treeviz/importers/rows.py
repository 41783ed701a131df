"""These functions read X, y, IDs and weights, as scikit-learn's users pass them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from treeviz.base.errors import TreevizError, listed
from treeviz.base.segments import Array, Floats, Ints
from treeviz.read.formats.frames import as_pandas, column_of
from treeviz.table.column import Column, clean
from treeviz.table.schema import MAX_CLASSES, Attribute, Schema
from treeviz.table.sheet import Sheet
from treeviz.table.table import Samples, Table

MARKERS = ("?",)
"""These texts mean a missing value, as in `build`."""
_LARGEST_SINGLE = 1e38


def frame_of(X: Any) -> pd.DataFrame:
    """An array's columns are named x0, x1 and so on."""
    if isinstance(X, pd.DataFrame):
        return X
    cells = X.toarray() if hasattr(X, "toarray") else X
    try:
        frame = pd.DataFrame(cells, dtype=object if getattr(X, "dtype", 0) == "O" else None)
    except (TypeError, ValueError):
        raise TreevizError(f"X must be a table of rows, not {type(X).__name__}.") from None
    return frame.add_prefix("x")


def as_model_saw(X: Any) -> Any:
    """Convert X to pandas, with a missing number as NaN and missing text as None, as in `fit`."""
    frame = as_pandas(X)
    if frame is X or not isinstance(frame, pd.DataFrame):
        return frame
    for name in frame.columns[frame.isna().any()]:
        cells = frame[name]
        if cells.dtype.kind in "iu":
            frame[name] = cells.astype(float)
        elif cells.dtype.kind == "O":
            frame[name] = cells.astype(object).where(cells.notna(), None)
    return frame


def samples_of(
    X: Any, y: Any, columns: dict[Attribute, Array], classes: Array | None, weights: Any, ids: Any
) -> tuple[Schema, Samples]:
    """Make a sample of each row of the attributes' cells. A number has no `classes`."""
    count, names = len(next(iter(columns.values()))), [each.name for each in columns]
    codes, numbers = _targets(y, classes, count)
    id_column, sample_ids = _ids(X, y, count, ids)
    target = y.columns[0] if isinstance(y, pd.DataFrame) else getattr(y, "name", None)
    target = clean(target or ("value" if classes is None else "class"))
    schema = Schema(
        apart_from(names, [target], "y")[0],
        () if classes is None else distinct(classes, "classes"),
        tuple(columns),
        id_column,
        missing=MARKERS,
        fold_case=False,
    )
    return schema, Samples(sample_ids, codes, _weights(weights, count), numbers)


def _targets(y: Any, classes: Array | None, count: int) -> tuple[Ints, Floats | None]:
    """Give each row's index among a model's classes and, where it has none, each row's number."""
    targets = np.asarray(y).ravel()
    if len(targets) != count:
        raise TreevizError(f"X has {count:,} rows, and y has {len(targets):,} items.")
    if classes is None:
        numbers = pd.to_numeric(targets, errors="coerce").astype(float)
        if not np.isfinite(numbers).all():
            raise TreevizError("y must hold a number for each row of X.")
        return np.zeros(count, dtype=np.int64), numbers
    if len(classes) > MAX_CLASSES:
        raise TreevizError(f"y has {len(classes):,} classes; the limit is {MAX_CLASSES:,}.")
    if np.isnan(codes := codes_of(targets, classes)).any():
        raise TreevizError(
            f"each row's target (y, --target) must be one of the model's classes, "
            f"{listed(list(map(str, classes)))}. For a tree of a forest, pass the forest and tree=."
        )
    return codes.astype(np.int64), None


def codes_of(cells: Any, values: Sequence[Any] | Array) -> Floats:
    """Give each cell's index among the values, or NaN. A file holds any of them as text."""
    code_of = {text: code for code, value in enumerate(values) for text in spellings(value)}
    code_of |= {value: code for code, value in enumerate(values)}
    indices, held = pd.factorize(cells)
    codes = [code_of.get(each, code_of.get(clean(each), np.nan)) for each in held]
    return np.append(codes, np.nan)[indices]


def spellings(*values: Any) -> set[str]:
    """Excel and R write True as TRUE, databases as true, and pandas a float32 in few digits."""
    truths = [str(each) for each in values if isinstance(each, bool | np.bool_)]
    singles = [np.float32(each) for each in values if _is_single(each)]
    return {*map(clean, [*values, *singles]), *map(str.upper, truths), *map(str.lower, truths)}


def _is_single(value: object) -> bool:
    """Tell whether a number has a float32's noise, as 0.10000000149011612 does."""
    if not isinstance(value, float | np.float32) or not abs(float(value)) < _LARGEST_SINGLE:
        return False
    return float(np.float32(value)) == float(value) != float(str(np.float32(value)))


def as_known(numbers: Floats, known: Sequence[Any]) -> "pd.Series[Any]":
    """A file does not say that a model's categories are dates, or numbers in single precision."""
    if isinstance(own := pd.Index(known), pd.DatetimeIndex):
        moments = pd.to_datetime(numbers, unit="D", utc=True).round("ms")
        return pd.Series(moments.tz_convert(own.tz).as_unit(own.unit))
    return pd.Series(numbers, dtype=np.float32 if any(map(_is_single, known)) else float)


def _weights(given: Any, count: int) -> Floats:
    try:
        weights = np.broadcast_to(np.asarray(1 if given is None else given, dtype=float), count)
    except (TypeError, ValueError):
        raise TreevizError("sample_weight must be a number, or one for each row of X.") from None
    if not (np.isfinite(weights).all() and weights.min() >= 0 and weights.any()):
        raise TreevizError("sample_weight must be finite, never negative, and not all zero.")
    return weights


def _ids(X: Any, y: Any, count: int, given: Iterable[object] | None) -> tuple[str | None, Array]:
    """Give the ID column's name and the IDs: the index's labels, unless they only count rows."""
    indexed = [each.index for each in (X, y) if isinstance(each, pd.DataFrame | pd.Series)]
    counting = pd.RangeIndex(count)
    index = indexed[0] if indexed else counting
    if given is None and (not index.is_unique or (index.name is None and index.equals(counting))):
        return None, np.arange(1, count + 1)
    texts = distinct(index if given is None else given, "IDs")
    if len(texts) != count:
        raise TreevizError("ids must have one item for each row of X.")
    return str(index.name or "id"), np.array(texts, dtype=object)


def distinct(names: Iterable[object], what: str) -> tuple[str, ...]:
    texts = tuple(map(clean, names))
    if repeated := [text for text, count in Counter(texts).items() if count > 1]:
        raise TreevizError(f"the {what} repeat {listed(repeated)}.")
    return texts


def apart_from(taken: Sequence[str], names: Iterable[str], mark: str) -> list[str]:
    """Add a mark to each name that matches a taken one, whatever its letter case."""
    folded = {name.casefold() for name in taken}
    return [f"{name} ({mark})" if name.casefold() in folded else name for name in names]


def table_of(schema: Schema, samples: Samples, columns: list[Array]) -> Table:
    """Make a table of the rows that have any weight, from each attribute's codes or numbers."""
    kept = np.flatnonzero(samples.weights > 0)
    columns = [cells[kept] for cells in columns]
    as_text = {
        attribute.name: column_of(attribute.name, pd.Series(cells))
        if attribute.values is None
        else Column(attribute.name, cells, np.array(attribute.values, dtype=object))
        for attribute, cells in zip(schema.attributes, columns, strict=True)
    }
    return Table.of(schema, samples.take(kept), columns, Sheet("X", as_text, kept + 1, kept))
