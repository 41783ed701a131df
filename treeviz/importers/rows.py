"""These functions read X, y, IDs and weights, as scikit-learn's users pass them."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from treeviz.base.errors import TreevizError, listed, quoted, suggestion
from treeviz.base.notes import note
from treeviz.base.segments import Array, Floats, Ints
from treeviz.infer import missing
from treeviz.infer.kinds import has_order, in_order
from treeviz.infer.numbers import read_numbers
from treeviz.options.option import split_lists
from treeviz.options.reading import ReadOptions
from treeviz.read.formats.frames import as_pandas, column_of, columns_of
from treeviz.table.column import Column, clean
from treeviz.table.scale import Scale
from treeviz.table.schema import Attribute, Schema
from treeviz.table.sheet import Sheet
from treeviz.table.table import Samples, Table

MARKERS = ("?",)
"""These texts mean a missing value, as in `build`."""


def frame_of(X: Any) -> pd.DataFrame:
    if isinstance(X, pd.DataFrame):
        return X
    cells = X.toarray() if hasattr(X, "toarray") else X
    try:
        return pd.DataFrame(cells, dtype=object if getattr(X, "dtype", 0) == "O" else None)
    except (TypeError, ValueError):
        raise TreevizError(f"X must be a table of rows, not {type(X).__name__}.") from None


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


def column_names(X: Any, frame: pd.DataFrame) -> list[Any]:
    """Give a DataFrame's own names, or for an array x0, x1 and so on."""
    return list(frame.columns if isinstance(X, pd.DataFrame) else map("x{}".format, frame.columns))


def targets_of(y: Any, classes: Array | None, count: int) -> tuple[Ints, Floats | None]:
    """Give each row's index among a model's classes and, where it has none, each row's number."""
    targets = np.ravel(y)
    if len(targets) != count:
        raise TreevizError(f"X has {count:,} rows, and y has {len(targets):,} items.")
    if classes is None:
        numbers = pd.to_numeric(targets, errors="coerce").astype(float)
        if not np.isfinite(numbers).all():
            raise TreevizError("y must hold a number for each row of X.")
        return np.zeros(count, dtype=np.int64), numbers
    codes = pd.Index(classes).get_indexer(pd.Index(targets))
    if (codes < 0).any():
        # A file holds its classes as text.
        by_text = {clean(label): code for code, label in enumerate(classes)}
        codes = np.array([by_text.get(clean(label), -1) for label in targets])
    if (codes < 0).any():
        raise TreevizError(
            "y must hold one of the model's classes for each row of X. "
            "For a tree of a forest, pass the forest and tree=."
        )
    return codes, None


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


def names_of_classes(
    classes: Array | None, given: Iterable[str] | Mapping[Any, str] | None
) -> tuple[str, ...]:
    if given is None:
        return () if classes is None else distinct(classes, "classes")
    if classes is None:
        raise TreevizError("class_names is for a classifier, and this model predicts a number.")
    own = list(map(clean, classes))
    if isinstance(given, Mapping):
        renamed = {clean(label): name for label, name in given.items()}
        if renamed.keys() <= set(own):
            return distinct((renamed.get(label, label) for label in own), "classes")
    elif not isinstance(given, str) and len(names := list(given)) == len(own):
        return distinct(names, "classes")
    raise TreevizError(
        f"class_names must be a list of {len(own)} names, or a dict, for the classes {listed(own)}."
    )


def distinct(names: Iterable[object], what: str) -> tuple[str, ...]:
    texts = tuple(map(clean, names))
    if repeated := [text for text, count in Counter(texts).items() if count > 1]:
        raise TreevizError(f"the {what} repeat {listed(repeated)}.")
    return texts


def apart_from(taken: Sequence[str], names: list[str], mark: str) -> list[str]:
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


def sheet_of(frame: pd.DataFrame, names: tuple[str, ...]) -> Sheet:
    """Make a sheet of every row and column, as they stand."""
    columns = zip(names, columns_of("X", frame), strict=True)
    rows = np.arange(len(frame))
    return Sheet("X", {name: replace(each, name=name) for name, each in columns}, rows + 1, rows)


def columns_named(sheet: Sheet, names: Sequence[str], options: ReadOptions) -> list[str]:
    """Find the columns that a model was fitted on, but for any that holds the target or IDs."""
    if absent := [name for name in names if not _column_for(sheet, name)]:
        raise TreevizError(f"{sheet.name} lacks columns that the model takes: {listed(absent)}.")
    taken = {sheet.match(options[role] or "") for role in ("target", "id", "weight", "count")}
    return [found for name in names if (found := _column_for(sheet, name)) not in taken]


def likely_target(sheet: Sheet, options: ReadOptions, class_count: int) -> str:
    """Find the last column that has no other role and, if any has, as many values as classes."""
    named = [options[role] or "" for role in ("id", "weight", "count")]
    taken = set(map(sheet.match, [*named, *options["attributes"], *split_lists(options["ignore"])]))
    free = [name for name in sheet.columns if name not in taken]
    free = [name for name in free if len(sheet.columns[name].values) == class_count] or free
    if not free:
        raise TreevizError(f"{sheet.name} needs the column that the model predicts (--target).")
    note(f"{sheet.name}: target {quoted(free[-1])} (--target)")
    return free[-1]


def _column_for(sheet: Sheet, name: str) -> str:
    """LightGBM writes _ for each space in a name."""
    spaced = {each.replace(" ", "_"): each for each in sheet.columns}
    return sheet.match(clean(name)) or spaced.get(name, "")


def features_in(
    table: Table,
    names: Sequence[str] | None,
    count: int,
    categories: Mapping[int, Sequence[Any] | None],
    source: Any,
) -> pd.DataFrame:
    """Make a model's X from a table. A model without names takes all the other columns in order."""
    sheet, schema = table.sheet, table.schema
    assert sheet is not None
    if names is None:
        names = [name for name in sheet.columns if name in (*schema.names, *table.set_aside)]
        if count not in (0, len(names)):
            raise TreevizError(
                f"the model takes {count} columns and does not know their names, and {sheet.name} "
                f"has {len(names)}: {listed(names)}. Leave the others out with --ignore."
            )
    columns = {}
    for name in names:
        found = _column_for(sheet, name)
        name = found if found.replace(" ", "_") == name else name
        if isinstance(source, pd.DataFrame) and name in source.columns:
            columns[name] = source[name].iloc[sheet.positions].reset_index(drop=True)
            continue
        column = sheet.columns[found]
        # The model's own categories stay text, even where they look like 007, true or NA.
        texts = {each for each in categories.get(len(columns)) or () if isinstance(each, str)}
        column = missing.without(column, set(schema.missing) - texts, schema.decimal_mark)
        reading = read_numbers(column)
        if not texts and {text.lower() for text in column.texts} <= {"true", "false"}:
            truths = [text.lower() == "true" for text in column.texts]
            columns[name] = pd.Series(column.spread(truths, np.nan, float))
        elif texts or reading.strays or (len(columns) in categories and not reading.is_whole):
            columns[name] = pd.Series(column.spread(column.texts, np.nan, object), dtype=object)
        else:
            columns[name] = pd.Series(reading.per_row(sheet, "Correct it."))
    return pd.DataFrame(columns)


def typed_attributes(
    frame: pd.DataFrame, names: tuple[str, ...], categorical: Collection[str]
) -> tuple[tuple[Attribute, ...], list[Array]]:
    """Give the attributes and their codes or numbers. A column's type says if it is numeric.

    A guess from the cells could differ from one fold of a cross-validation to the next.
    """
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
            is_ordered = name not in categorical and has_order(column)
            # An attribute needs a value, even in a fold where its column is empty.
            attributes.append(Attribute(name, values or ("",), is_ordered=is_ordered))
            cells.append(codes)
    return tuple(attributes), cells
