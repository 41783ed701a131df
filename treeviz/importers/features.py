"""A tree's features are made from X by a pipeline's steps, and are shown as the columns of X.

So `cat__Sex_male` is the attribute Sex. What the steps do to a value is found by running them on
made-up rows.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from sklearn.preprocessing import OneHotEncoder

from treeviz.base.errors import TreevizError, listed, quoted
from treeviz.base.segments import Array, Floats, Ints
from treeviz.importers.lineage import Lineage, Lineages, trace
from treeviz.importers.rows import apart_from, as_model_saw, column_names, distinct, frame_of
from treeviz.table.column import clean
from treeviz.table.schema import Attribute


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

    @classmethod
    def of(cls, model_steps: list[Any], X: Any, feature_names: Iterable[str] | None) -> "Features":
        """Trace the steps before the estimator. The output of one that cannot be undone is X."""
        *transformers, estimator = model_steps
        given = None if feature_names is None else list(feature_names)
        if isinstance(X, pd.DataFrame) and hasattr(model_steps[0], "feature_names_in_"):
            X = _fitted_columns(X, model_steps[0])
        names = raw_names = _names(X, model_steps[0], given)
        start = 0
        for end, step in enumerate(transformers, start=1):
            if trace([step], [None] * getattr(step, "n_features_in_", 0)) is None:
                X = _transformed(transformers[start:end], X)
                if isinstance(X, pd.DataFrame):
                    names = list(distinct(X.columns, "columns"))
                else:
                    names = _output_names(transformers[start:end], names, np.shape(X)[1])
                names, start = apart_from(raw_names, names, "transformed"), end
        steps, rows = transformers[start:], frame_of(X)
        lineages = trace(steps, [Lineage(column) for column in range(rows.shape[1])])
        assert lineages is not None
        if not len(rows) or len(lineages) != estimator.n_features_in_:
            raise TreevizError("X must hold the rows and columns that the model was fitted on.")
        return cls(steps, rows, isinstance(X, pd.DataFrame), names, lineages, raw_names)

    @cached_property
    def matrix(self) -> Any:
        """The matrix holds the tree's own features, for every row."""
        return _matrix(_transformed(self.steps, self._as_taken(self.rows)))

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
                return _matrix(_transformed(self._quiet_steps, self._as_taken(first)))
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
        copies: dict[int, Any] = {}
        steps = deepcopy(self.steps, copies)
        for encoder in (each for each in copies.values() if isinstance(each, OneHotEncoder)):
            # Once it is fitted, this setting decides only whether it warns.
            encoder.drop = None
            if encoder.handle_unknown == "warn":
                encoder.handle_unknown = "infrequent_if_exist"
        return steps

    def _as_taken(self, rows: pd.DataFrame) -> Any:
        return rows if self.takes_frames else rows.to_numpy()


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


def _matrix(features: Any) -> Any:
    if hasattr(features, "tocsr"):
        return features.tocsr()
    return frame_of(features).to_numpy(float, na_value=np.nan)


def _fitted_columns(X: pd.DataFrame, first: Any) -> pd.DataFrame:
    wanted = list(first.feature_names_in_)
    if absent := [name for name in wanted if name not in X.columns]:
        raise TreevizError(f"X lacks columns that the model was fitted on: {listed(absent)}.")
    return X[wanted]


def _names(X: Any, first: Any, given: list[str] | None) -> list[str]:
    if not hasattr(first, "n_features_in_") and np.ndim(X) == 1:
        return []
    frame = frame_of(X)
    width = getattr(first, "n_features_in_", frame.shape[1])
    own = getattr(first, "feature_names_in_", column_names(X, frame))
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
        numbers = _numbers(name, cells)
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


def _numbers(name: str, cells: "pd.Series[Any]") -> Floats:
    try:
        return cells.to_numpy(float, na_value=np.nan)
    except (TypeError, ValueError):
        raise TreevizError(
            f"the model was fitted on numbers in {quoted(name)}, and X has other cells there. "
            "Pass the encoded X, or the whole Pipeline as the model."
        ) from None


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
