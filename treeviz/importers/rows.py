"""X, y and their weights, as scikit-learn's users pass them."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from treeviz.base.errors import TreevizError, listed
from treeviz.base.segments import Array, Floats
from treeviz.read.formats.frames import as_pandas, column_of
from treeviz.table.column import Column, clean
from treeviz.table.schema import Schema
from treeviz.table.sheet import Sheet
from treeviz.table.table import Samples, Table

MARKERS = ("?",)
"""The texts that mean a missing value, as in `build`."""


def frame_of(X: Any) -> pd.DataFrame:
    if isinstance(X, pd.DataFrame):
        return X
    cells = X.toarray() if hasattr(X, "toarray") else X
    try:
        return pd.DataFrame(cells, dtype=object if getattr(X, "dtype", 0) == "O" else None)
    except (TypeError, ValueError):
        raise TreevizError(f"X must be a table of rows, not {type(X).__name__}.") from None


def as_model_saw(X: Any) -> Any:
    """X for pandas. Elsewhere, scikit-learn finds NaN for a missing number, and None for text."""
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


def weights_of(given: Any, count: int) -> Floats:
    try:
        weights = np.broadcast_to(np.asarray(1 if given is None else given, dtype=float), count)
    except (TypeError, ValueError):
        raise TreevizError("sample_weight must be a number, or one for each row of X.") from None
    if not (np.isfinite(weights).all() and weights.min() >= 0 and weights.any()):
        raise TreevizError("sample_weight must be finite, never negative, and not all zero.")
    return weights


def target_name(y: Any, columns: Sequence[str], is_regression: bool) -> str:
    name = y.columns[0] if isinstance(y, pd.DataFrame) else getattr(y, "name", None)
    return apart_from(columns, [clean(name or ("value" if is_regression else "class"))], "y")[0]


def ids_of(
    X: Any, y: Any, count: int, given: Iterable[object] | None = None
) -> tuple[str | None, Array]:
    """The name of the IDs, and the IDs: an index's labels, unless it only counts 0, 1, 2..."""
    indexed = [each.index for each in (X, y) if isinstance(each, pd.DataFrame | pd.Series)]
    counting = pd.RangeIndex(count)
    index = indexed[0] if indexed else counting
    if given is None and (not index.is_unique or (index.name is None and index.equals(counting))):
        return None, np.arange(1, count + 1)
    texts = distinct(index if given is None else given, "IDs")
    if len(texts) != count:
        raise TreevizError("ids must have one item for each row of X.")
    return str(index.name or "id"), np.array(texts, dtype=object)


def names_of_classes(classes: Array, given: Iterable[str] | Mapping[Any, str] | None) -> list[Any]:
    if given is None:
        return list(classes)
    own = list(map(clean, classes))
    if isinstance(given, Mapping):
        renamed = {clean(label): name for label, name in given.items()}
        if renamed.keys() <= set(own):
            return [renamed.get(label, label) for label in own]
    elif not isinstance(given, str) and len(names := list(given)) == len(own):
        return names
    raise TreevizError(
        f"class_names must be a list of {len(own)} names, or a dict, for the classes {listed(own)}."
    )


def distinct(names: Iterable[object], what: str) -> tuple[str, ...]:
    texts = tuple(map(clean, names))
    if repeated := [text for text, count in Counter(texts).items() if count > 1]:
        raise TreevizError(f"the {what} repeat {listed(repeated)}.")
    return texts


def apart_from(taken: Sequence[str], names: list[str], mark: str) -> list[str]:
    """The names, with a mark on each that new rows would match with one that is taken."""
    folded = {name.casefold() for name in taken}
    return [f"{name} ({mark})" if name.casefold() in folded else name for name in names]


def weighed_table(schema: Schema, samples: Samples, columns: list[Array]) -> Table:
    """The rows that have any weight. `columns` are each attribute's codes or numbers."""
    kept = np.flatnonzero(samples.weights > 0)
    columns = [cells[kept] for cells in columns]
    as_text = {
        attribute.name: column_of(attribute.name, pd.Series(cells))
        if attribute.values is None
        else Column(attribute.name, cells, np.array(attribute.values, dtype=object))
        for attribute, cells in zip(schema.attributes, columns, strict=True)
    }
    return Table.of(schema, samples.take(kept), columns, Sheet("X", as_text, kept + 1, kept))
