"""A tree's features are made from X by a pipeline's steps, and are shown as the columns of X.

So `cat__Sex_male` is the attribute Sex. What the steps do to a value is found by running them on
made-up rows.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from treeviz.base.errors import TreevizError, listed
from treeviz.base.segments import Array, Floats, Ints
from treeviz.importers.inputs import Inputs, numbers_of
from treeviz.importers.rows import apart_from, as_model_saw, column_names, distinct, frame_of
from treeviz.table.column import clean
from treeviz.table.schema import Attribute
from treeviz.table.table import Table

# Past any measurement, and with room to be scaled in single precision.
FAR = 1e30
_NEW_TEXT = "a value that no encoder has seen"


@dataclass(frozen=True)
class Lineage:
    """A feature's lineage is its column of X, and what the steps have done to that column."""

    column: int
    is_changed: bool = False
    """The column's known values have been turned into others."""
    fills: tuple[Any, ...] = ()
    """Imputers have put these values in the column's missing cells."""
    categories: tuple[Any, ...] | None = None
    """The column's encoder, if it has one, knows these categories."""
    is_indicator: bool = False
    """The feature says only whether the cell was missing."""
    lowest: float | None = None
    """The steps are monotonic only from this number up, as a logarithm is from 0."""


Lineages = list[Lineage | None]
"""Each output has a lineage, or None where a step that cannot be undone made it."""


@dataclass(frozen=True, eq=False)
class Features:
    """Features holds the steps that make a tree's features, and the rows that they take."""

    steps: list[Any]
    rows: pd.DataFrame
    """The first of the steps takes these rows."""
    takes_frames: bool
    names: list[str]
    """These are the names of the rows' columns."""
    lineages: Lineages
    """Each of the tree's features has one lineage."""
    raw_names: list[str]
    """These name the columns of X, which `predict` must not take for transformed ones."""
    inputs: Inputs | None = None
    """A boosted model reads the steps' output in this way."""

    @classmethod
    def of(cls, model_steps: list[Any], X: Any, feature_names: Iterable[str] | None) -> "Features":
        """Trace the steps before the estimator. The output of one that cannot be undone is X."""
        *transformers, estimator = model_steps
        last, inputs = Inputs.of(estimator), getattr(estimator, "inputs", None)
        first = Inputs.of(transformers[0]) if transformers else last
        given = None if feature_names is None else list(feature_names)
        X = first.dense(X) if first is inputs else X
        if isinstance(X, pd.DataFrame) and first.names is not None:
            X = _fitted_columns(X, list(first.names))
            first = replace(first, names=list(X.columns))
        names = raw_names = _names(X, first, given)
        start = 0
        for end, step in enumerate(transformers, start=1):
            if _trace([step], [None] * getattr(step, "n_features_in_", 0)) is None:
                X = _transformed(transformers[start:end], X)
                if isinstance(X, pd.DataFrame):
                    names = list(distinct(X.columns, "columns"))
                else:
                    names = _output_names(transformers[start:end], names, np.shape(X)[1])
                names, start = apart_from(raw_names, names, "transformed"), end
        steps = transformers[start:]
        rows = frame_of(inputs.dense(X) if inputs and not steps else X)
        lineages = _trace(steps, [Lineage(column) for column in range(rows.shape[1])])
        assert lineages is not None
        if not len(rows) or len(lineages) != last.count:
            raise TreevizError("X must hold the rows and columns that the model was fitted on.")
        if inputs and (inputs.categories or inputs.category_lists):
            inputs = inputs.with_categories_of(_transformed(steps, X))
            for at, values in inputs.categories.items():
                if (lineage := lineages[at]) and lineage.categories is None:
                    lineages[at] = replace(lineage, categories=tuple(values or ()))
        return cls(steps, rows, isinstance(X, pd.DataFrame), names, lineages, raw_names, inputs)

    @cached_property
    def matrix(self) -> Any:
        """The matrix holds the tree's own features, for every row."""
        return self._matrix(self.steps, self.rows)

    def missing_cell(self, traced: "TracedAttribute") -> Array:
        """A missing cell is written as in X, since an imputer of NaN leaves None alone."""
        assert traced.column is not None
        own = self.rows.iloc[:, traced.column].to_numpy()
        blank = np.array([np.nan], dtype=float if own.dtype.kind in "biuf" else object)
        return own[traced.is_missing][:1] if traced.is_missing.any() else blank

    @cached_property
    def output_names(self) -> list[str]:
        names = _output_names(self.steps, self.names, len(self.lineages))
        return apart_from([*self.raw_names, *self.names], names, "transformed")

    def probe(self, cells: Mapping[int, Array]) -> Any:
        """Give the features of rows that have these cells, or None if a step refuses them.

        Shorter columns are repeated, and the others hold the first row's cell.
        """
        count = max(map(len, cells.values()), default=1)
        first = self.rows.iloc[np.zeros(count, dtype=int)].reset_index(drop=True)
        for column, values in cells.items():
            repeated = np.resize(values, count)
            first.isetitem(column, pd.Series(repeated, dtype=repeated.dtype))  # type: ignore[arg-type]
        try:
            with np.errstate(all="ignore"):
                return self._matrix(self._quiet_steps, first)
        except TreevizError:
            return None

    def probe_each(self, cells: Mapping[int, Any]) -> dict[int, Floats]:
        """Give the features of a row with each column's one cell, where the steps accept it."""
        features = self.probe(cells) if cells else None
        if features is not None:
            return dict.fromkeys(cells, cells_at(features, 0, np.arange(len(self.lineages))))
        if len(cells) < 2:
            return {}
        items = list(cells.items())
        half = len(items) // 2
        return self.probe_each(dict(items[:half])) | self.probe_each(dict(items[half:]))

    @cached_property
    def _quiet_steps(self) -> list[Any]:
        """These copies do not warn of a made-up category. A filter would act on every thread."""
        if not self.steps:
            return []
        from sklearn.preprocessing import OneHotEncoder

        copies: dict[int, Any] = {}
        steps = deepcopy(self.steps, copies)
        for encoder in (each for each in copies.values() if isinstance(each, OneHotEncoder)):
            # Once it is fitted, this setting decides only whether it warns.
            encoder.drop = None
            if encoder.handle_unknown == "warn":
                encoder.handle_unknown = "infrequent_if_exist"
        return steps

    def _matrix(self, steps: list[Any], rows: pd.DataFrame) -> Any:
        features = _transformed(steps, rows if self.takes_frames else rows.to_numpy())
        if self.inputs:
            return self.inputs.matrix(features)
        if hasattr(features, "tocsr"):
            return features.tocsr()
        return frame_of(features).to_numpy(float, na_value=np.nan)


def _trace(steps: list[Any], inputs: Lineages) -> Lineages | None:
    """Only a model with steps needs scikit-learn."""
    if not steps:
        return inputs
    from treeviz.importers.lineage import trace

    return trace(steps, inputs)


def cells_at(features: Any, rows: Any, columns: Any) -> Floats:
    """Take some cells of a dense or a sparse matrix."""
    rows, columns = np.broadcast_arrays(rows, columns)
    cells = features[rows.flatten(), columns.flatten()]
    return np.asarray(cells, dtype=float).reshape(rows.shape)


def _transformed(steps: list[Any], rows: Any) -> Any:
    try:
        for step in steps:
            rows = step.transform(rows)
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        raise TreevizError(f"the model's {type(step).__name__} does not take X: {error}") from None
    return as_model_saw(rows)


def _fitted_columns(X: pd.DataFrame, wanted: list[str]) -> pd.DataFrame:
    X = X if set(wanted) <= set(X.columns) else X.rename(columns=str)
    # LightGBM writes _ for each space in a name.
    spaced = {str(name).replace(" ", "_"): name for name in X.columns}
    wanted = [name if name in X.columns else spaced.get(name, name) for name in wanted]
    if absent := [name for name in wanted if name not in X.columns]:
        raise TreevizError(f"X lacks columns that the model was fitted on: {listed(absent)}.")
    return X[wanted]


def _names(X: Any, first: Inputs, given: list[str] | None) -> list[str]:
    if not first.count and np.ndim(X) == 1:
        return []
    frame = frame_of(X)
    width, own = first.count or frame.shape[1], first.names or column_names(X, frame)
    names = list(own) if given is None else given
    if not len(names) == frame.shape[1] == width:
        raise TreevizError(
            f"X and feature_names must have {width} columns. "
            "If the model is the last step of a Pipeline, pass the whole Pipeline."
        )
    return list(distinct(names, "columns"))


def _output_names(steps: list[Any], names: list[str], width: int) -> list[str]:
    """Give scikit-learn's own names for the steps' outputs, or else number them."""
    try:
        for step in steps:
            names = list(step.get_feature_names_out(getattr(step, "feature_names_in_", names)))
    except (AttributeError, ValueError):
        return [f"feature {at}" for at in range(width)]
    return names


@dataclass(frozen=True, eq=False)
class TracedAttribute:
    """A traced attribute is an attribute, with the features that are made from it alone."""

    attribute: Attribute
    cells: Array
    """Every row has a number or a category's code."""
    feature_indices: list[int]
    column: int | None = None
    """This is the column's index in X, or None where the attribute is the feature itself."""
    categories: Array | None = None
    """These are the attribute's values as X holds them."""

    @property
    def is_missing(self) -> Array:
        return np.isnan(self.cells) if self.categories is None else self.cells < 0

    @property
    def new_cell(self) -> Array:
        """This holds one value that is none of the categories."""
        assert self.categories is not None
        kind = object if self.categories.dtype == object else float
        return np.array([_NEW_TEXT if isinstance(self.categories[0], str) else FAR], dtype=kind)


@dataclass(frozen=True, eq=False)
class WholeModel:
    """A forest or a boosted model predicts for rows that are coded as one of its trees has them."""

    predict: Callable[[Floats], Floats]
    features: Features
    attributes: list[TracedAttribute]

    def __call__(self, table: Table) -> Floats:
        matrix = self._features_of(table)
        try:
            return self.predict(matrix)
        except ValueError as error:
            raise TreevizError(f"the whole model does not take these rows: {error}") from None

    def _features_of(self, table: Table) -> Floats:
        cells = {
            each.column: self._decoded(each, table.column(at))
            for at, each in enumerate(self.attributes)
            if each.column is not None
        }
        shape = len(table.samples), len(self.features.lineages)
        matrix = self.features.probe(cells) if cells else np.empty(shape, order="F")
        if matrix is None:
            raise TreevizError("the model's own steps refuse a missing or a new value in the rows.")
        matrix = matrix.toarray() if hasattr(matrix, "toarray") else np.require(matrix, None, "W")
        for at, each in enumerate(self.attributes):
            if each.column is None:
                matrix[:, each.feature_indices[0]] = table.column(at)
        return matrix

    def _decoded(self, traced: TracedAttribute, codes: Array) -> Array:
        if traced.categories is None:
            return codes
        others = traced.new_cell, self.features.missing_cell(traced)
        cells = np.concatenate([traced.categories, *others])
        # UNSEEN and MISSING count from the end. Without them, the cells keep their own type.
        return (cells if (codes < 0).any() else traced.categories)[codes]


def traced_attributes(features: Features, split_features: Ints) -> list[TracedAttribute]:
    """List the columns of X in their order, and then the features that cannot be traced to one."""
    by_column: dict[int, dict[int, Lineage]] = defaultdict(dict)
    is_split_on = set(split_features.tolist())
    for feature, lineage in enumerate(features.lineages):
        if lineage is not None:
            lowest = lineage.lowest if feature in is_split_on else None
            by_column[lineage.column][feature] = replace(lineage, lowest=lowest)
    columns = (_traced_column(features, column, by_column[column]) for column in sorted(by_column))
    traced = [each for each in columns if each is not None]
    # A tree's tables have room only for as many branches as some attribute has values.
    values = (each.attribute.values for each in traced)
    if all(each is not None and len(each) < 2 for each in values):
        traced = []
    taken = {feature for each in traced for feature in each.feature_indices}
    rows = np.arange(len(features.rows))
    for feature in sorted(set(range(len(features.lineages))) - taken):
        attribute = Attribute(clean(features.output_names[feature]), None)
        traced.append(
            TracedAttribute(attribute, cells_at(features.matrix, rows, feature), [feature])
        )
    return traced


def _traced_column(
    features: Features, column: int, lineages: dict[int, Lineage]
) -> TracedAttribute | None:
    name, cells = features.names[column], features.rows.iloc[:, column]
    as_numbers = [at for at, lineage in lineages.items() if lineage.categories is None]
    is_measured = any(not lineages[at].is_indicator for at in as_numbers)
    if is_measured or (len(as_numbers) == len(lineages) and cells.dtype.kind in "biuf"):
        numbers = numbers_of(name, cells)
        # No threshold can send one number, such as a sparse matrix's 0, with the missing values.
        if features.inputs and np.isnan(features.matrix[:, as_numbers][~np.isnan(numbers)]).any():
            return None
        limits = (each.lowest for each in lineages.values() if each.lowest is not None)
        lowest = max(limits, default=None)
        if lowest is not None and (numbers < lowest).any():
            return None
        index = column if features.steps else None
        return TracedAttribute(Attribute(name, None, lowest=lowest), numbers, as_numbers, index)
    categories = _categories(cells, list(lineages.values()))
    texts = tuple(map(clean, categories))
    codes = pd.Index(categories, dtype=object).get_indexer(pd.Index(cells, dtype=object))
    # A table cannot tell " a" from "a", or None from NaN or "", and an encoder can.
    if not texts or len(set(texts)) < len(texts) or len(set(map(str, cells[codes < 0]))) > 1:
        return None
    return TracedAttribute(Attribute(name, texts), codes, list(lineages), column, categories)


def _categories(cells: "pd.Series[Any]", lineages: list[Lineage]) -> Array:
    """List a column's values in its encoder's order, without blanks or an imputer's fills."""
    held = cells.dropna().drop_duplicates()
    own = {value: value for value in held.to_numpy()}
    known = [
        own.get(value, value)
        for lineage in lineages
        for value in lineage.categories or ()
        if value in own or value not in lineage.fills
    ]
    values = [value for value in dict.fromkeys([*known, *own]) if clean(value)]
    if held.to_numpy().dtype.kind not in "biuf":
        return np.array(values, dtype=object)
    # scikit-learn takes pandas' own types of whole numbers as floats, and then insists on floats.
    is_whole = held.to_numpy().dtype.kind in "iu" and not isinstance(cells.dtype, np.dtype)
    return np.array(values, dtype=float if is_whole else None)
