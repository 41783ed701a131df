"""A tree's features are made from X by a pipeline's steps, and are shown as the columns of X.

So `cat__Sex_male` is the attribute Sex. What the steps do to a value is found by *probing*: running
them on made-up rows.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from treeviz.base.errors import TreevizError
from treeviz.base.segments import Array, Floats, Ints
from treeviz.importers import pipelines
from treeviz.importers.inputs import Inputs, numbers_of
from treeviz.importers.pipelines import Lineage
from treeviz.importers.rows import apart_from, distinct, frame_of
from treeviz.table.column import clean
from treeviz.table.schema import Attribute
from treeviz.table.table import Table

# Past any measurement, and with room to be scaled in single precision.
FAR = 1e30
_NEW_TEXT = "a value that no encoder has seen"

_ByFeature = dict[int, Lineage]


class TracedAttribute(NamedTuple):
    """A traced attribute is an attribute, with the features that are made from it alone."""

    attribute: Attribute
    cells: Array
    """Every row has a number or a category's code."""
    features: list[int]
    column: int | None = None
    """This is the column's index in X, or None where the attribute is the feature itself."""
    categories: Array | None = None
    """These are the attribute's values as X holds them."""

    @property
    def is_missing(self) -> Array:
        return np.isnan(self.cells) if self.categories is None else self.cells < 0


class Features:
    """Features joins the attributes that a Tree shows to the features that a model's trees test."""

    def __init__(self, model: list[Any], X: Any, names: Iterable[str] | None, tested: Ints) -> None:
        """`model` is a pipeline's steps and then a FittedModel, whose tree splits on `tested`."""
        steps, self.inputs = model[:-1], model[-1].inputs
        X, raw_names = _fitted_columns(X, Inputs.of(model[0]), names)
        self._names = raw_names
        # The output of the last step that cannot be undone takes the place of X.
        ends = (end for end, step in enumerate(steps, 1) if not pipelines.can_be_undone(step))
        if start := max(ends, default=0):
            X = pipelines.transformed(steps[:start], X)
            names = pipelines.output_names(steps[:start], raw_names, np.shape(X)[1])
            names = distinct(X.columns, "columns") if isinstance(X, pd.DataFrame) else names
            self._names = apart_from(raw_names, names, "transformed")
        self._steps = pipelines.quiet_copies(steps[start:])
        self._takes_frames = isinstance(X, pd.DataFrame)
        self.rows = frame_of(X) if self._steps else self.inputs.frame(X)

        lineages = pipelines.trace(self._steps, list(map(Lineage, range(self.rows.shape[1]))))
        if not len(self.rows) or not lineages or len(lineages) != self.inputs.count:
            raise TreevizError("X must hold the rows and columns that the model was fitted on.")
        if self.inputs.categories or self.inputs.category_lists:
            taken = self.inputs.frame(pipelines.transformed(self._steps, X))
            self.inputs = self.inputs.with_categories_of(taken)
        self.attributes = self._traced_columns(lineages, set(tested.tolist()))
        self.attributes += self._untraced_features(raw_names)
        distinct((each.attribute.name for each in self.attributes), "columns")
        self.attribute_of = np.empty(self.inputs.count, dtype=np.int64)
        for at, each in enumerate(self.attributes):
            self.attribute_of[each.features] = at

    @cached_property
    def matrix(self) -> Any:
        """The matrix holds the tree's own features, for every row."""
        return self._matrix_of(self.rows)

    def probe(self, cells: Mapping[int, Array]) -> Any:
        """Give the features of rows that have these numbers or codes, by attribute.

        Shorter columns are repeated, and any other attribute has the first row's cell.
        """
        count = max(map(len, cells.values()))
        rows = self.rows.iloc[np.zeros(count, dtype=int)].reset_index(drop=True)
        as_they_are = {}
        for at, own in cells.items():
            if (traced := self.attributes[at]).column is None:
                as_they_are[traced.features[0]] = np.resize(own, count)
            else:
                held = np.resize(self._as_in_x(traced, own), count)
                rows.isetitem(traced.column, pd.Series(held, dtype=held.dtype))  # type: ignore[arg-type]
        with np.errstate(all="ignore"):
            matrix = self._matrix_of(rows)
        matrix = matrix.toarray() if as_they_are and hasattr(matrix, "toarray") else matrix
        for feature, numbers in as_they_are.items():
            matrix[:, feature] = numbers
        return matrix

    def probe_each(self, cells: Mapping[int, float]) -> dict[int, Floats]:
        """Give the features of a row with each attribute's one cell, where the steps accept it."""
        if not cells:
            return {}
        try:
            row = self.probe({at: np.array([cell]) for at, cell in cells.items()})
        except TreevizError:
            items, half = list(cells.items()), len(cells) // 2
            if not half:
                return {}
            return self.probe_each(dict(items[:half])) | self.probe_each(dict(items[half:]))
        return dict.fromkeys(cells, cells_at(row, 0, np.arange(self.inputs.count)))

    def whole_model(self, predict: Callable[[Any], Floats], table: Table) -> Floats:
        """Predict from the features of rows that are coded as the Tree has them."""
        try:
            return predict(self.probe({at: table.column(at) for at in range(len(self.attributes))}))
        except ValueError as error:
            raise TreevizError(f"the whole model does not take these rows: {error}") from None

    def _matrix_of(self, rows: pd.DataFrame) -> Any:
        given = rows if self._takes_frames else rows.to_numpy()
        return self.inputs.matrix(pipelines.transformed(self._steps, given))

    def _as_in_x(self, traced: TracedAttribute, cells: Array) -> Array:
        """Write an attribute's numbers or codes as X would, since steps depend on their type."""
        assert traced.column is not None
        own, categories = self.rows.iloc[:, traced.column], traced.categories
        if categories is None:
            return cells.astype(np.float32 if str(own.dtype).lower() == "float32" else float)
        if (cells >= 0).all():
            return categories[cells]
        kind = object if categories.dtype == object else float
        new = _NEW_TEXT if isinstance(categories[0], str) else FAR
        # An imputer of NaN leaves None alone, so a missing cell is copied from X if it has any.
        blanks = own[traced.is_missing].to_numpy()[:1]
        others = np.array([new], kind), blanks if len(blanks) else np.array([np.nan], kind)
        # UNSEEN and MISSING count from the end.
        return np.concatenate([categories, *others])[cells]

    def _traced_columns(
        self, lineages: pipelines.Lineages, tested: set[int]
    ) -> list[TracedAttribute]:
        """Make an attribute of each column of X whose features a split on it can stand for."""
        by_column: dict[int, _ByFeature] = defaultdict(dict)
        for feature, lineage in enumerate(lineages):
            if lineage is None:
                continue
            if feature in self.inputs.categories and lineage.categories is None:
                lineage = replace(lineage, categories=tuple(self.inputs.categories[feature] or ()))
            lowest = lineage.lowest if feature in tested else None
            by_column[lineage.column][feature] = replace(lineage, lowest=lowest)
        traced = []
        for column, own in sorted(by_column.items()):
            cells = self.rows.iloc[:, column]
            is_encoded = any(each.categories is not None for each in own.values())
            is_category = is_encoded or cells.dtype.kind not in "biuf"
            # No threshold can be sought between the values of a column that may hold no others.
            is_closed = any(each.refuses_others for each in own.values())
            if is_closed or (is_category and not any(each.is_number for each in own.values())):
                traced.append(self._as_categories(column, cells, own))
            else:
                traced.append(self._as_numbers(column, cells, own))
        return [each for each in traced if each]

    def _as_numbers(self, column: int, cells: Any, lineages: _ByFeature) -> TracedAttribute | None:
        numbers = numbers_of(cells)
        features = [at for at, each in lineages.items() if each.categories is None]
        # No threshold can send one number, such as a sparse matrix's 0, with the missing values.
        is_dense = self.inputs.absent is not None
        if is_dense and np.isnan(self.matrix[:, features][~np.isnan(numbers)]).any():
            return None
        limits = (each.lowest for each in lineages.values() if each.lowest is not None)
        if (lowest := max(limits, default=None)) is not None and (numbers < lowest).any():
            return None
        attribute = Attribute(self._names[column], None, lowest=lowest)
        return TracedAttribute(attribute, numbers, features, column if self._steps else None)

    def _as_categories(
        self, column: int, cells: Any, lineages: _ByFeature
    ) -> TracedAttribute | None:
        categories = _categories(cells, lineages.values())
        are_dates = cells.dtype.kind == "M"
        texts = tuple(map(clean, pd.Index(categories).astype(str) if are_dates else categories))
        codes = pd.Index(categories, dtype=object).get_indexer(pd.Index(cells, dtype=object))
        # A table cannot tell " a" from "a", or None from NaN or "", and an encoder can.
        if not texts or len(set(texts)) < len(texts) or len(set(map(str, cells[codes < 0]))) > 1:
            return None
        attribute = Attribute(self._names[column], texts)
        return TracedAttribute(attribute, codes, list(lineages), column, categories)

    def _untraced_features(self, raw_names: list[str]) -> list[TracedAttribute]:
        """Make an attribute of each feature that is left, which `predict` must not take for raw."""
        taken = {feature for each in self.attributes for feature in each.features}
        names = pipelines.output_names(self._steps, self._names, self.inputs.count)
        names = apart_from([*raw_names, *self._names], names, "transformed")
        rows = np.arange(len(self.rows))
        return [
            TracedAttribute(Attribute(clean(name), None), cells_at(self.matrix, rows, at), [at])
            for at, name in enumerate(names)
            if at not in taken
        ]


def cells_at(features: Any, rows: Any, columns: Any) -> Floats:
    """Take some cells of a dense or a sparse matrix."""
    rows, columns = np.broadcast_arrays(rows, columns)
    cells = features[rows.flatten(), columns.flatten()]
    return np.asarray(cells, dtype=float).reshape(rows.shape)


def _fitted_columns(X: Any, inputs: Inputs, given: Iterable[str] | None) -> tuple[Any, list[str]]:
    """Give the columns of X that the first step takes, in its order, and their names."""
    own = inputs.names
    if isinstance(X, pd.DataFrame) and own is not None:
        found = inputs.found_in(list(map(str, X.columns)), "X")
        X = X.rename(columns=str)[list(found.values())]
        X, own = X.rename(columns={column: name for name, column in found.items()}), list(found)
    if not inputs.count and np.ndim(X) == 1:
        return X, []
    frame = frame_of(X)
    names = distinct((own or frame.columns) if given is None else given, "columns")
    width = inputs.count or frame.shape[1]
    if not len(names) == frame.shape[1] == width:
        raise TreevizError(
            f"X and feature_names must have {width} columns. "
            "If the model is the last step of a Pipeline, pass the whole Pipeline."
        )
    return X, list(names)


def _categories(cells: "pd.Series[Any]", lineages: Iterable[Lineage]) -> Array:
    """List a column's values in its encoder's order, without blanks or an imputer's fills."""
    held = cells.dropna().drop_duplicates().to_numpy()
    own = {value: value for value in held}
    known = [
        own.get(value, value)
        for lineage in lineages
        for value in lineage.categories or ()
        if value in own or value not in lineage.fills
    ]
    values = [value for value in dict.fromkeys([*known, *own]) if clean(value)]
    if held.dtype.kind not in "biuf" or any(isinstance(value, str) for value in values):
        return np.array(values, dtype=object)
    # scikit-learn takes pandas' own types of whole numbers as floats, and then insists on floats.
    is_whole = held.dtype.kind in "iu" and not isinstance(cells.dtype, np.dtype)
    return np.array(values, dtype=float if is_whole else None)
