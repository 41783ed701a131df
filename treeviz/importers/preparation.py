"""The steps between X and the tree, run on X or on made-up rows to see what they do."""

from collections.abc import Iterable, Mapping
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from sklearn.preprocessing import OneHotEncoder

from treeviz.base.errors import TreevizError, listed
from treeviz.base.segments import Array, Floats
from treeviz.importers.fitted import Fitted
from treeviz.importers.origins import Origin, Origins, trace
from treeviz.importers.rows import apart_from, as_model_saw, distinct, frame_of


@dataclass(frozen=True, eq=False)
class Preparation:
    steps: list[Any]
    rows: pd.DataFrame
    """What the first of the steps takes."""
    takes_frames: bool
    names: list[str]
    """Of the rows' columns."""
    origins: Origins
    """One for each feature of the tree."""
    raw_names: list[str]
    """Of the columns of X, which `predict` must not take for transformed ones."""

    @classmethod
    def of(cls, fitted: Fitted, X: Any, feature_names: Iterable[str] | None) -> "Preparation":
        """Up to the last step that cannot be undone at all, outputs stand in for X."""
        parts = [*fitted.steps, fitted.estimator]
        given = None if feature_names is None else list(feature_names)
        if isinstance(X, pd.DataFrame) and hasattr(parts[0], "feature_names_in_"):
            X = _fitted_columns(X, parts[0])
        names = raw_names = _names(X, parts[0], given)
        start = 0
        for end, step in enumerate(fitted.steps, start=1):
            if trace([step], [None] * getattr(step, "n_features_in_", 0)) is None:
                X = transformed(fitted.steps[start:end], X)
                if isinstance(X, pd.DataFrame):
                    names = list(distinct(X.columns, "columns"))
                else:
                    names = _output_names(fitted.steps[start:end], names, np.shape(X)[1])
                names, start = apart_from(raw_names, names, "transformed"), end
        steps, rows = fitted.steps[start:], frame_of(X)
        origins = trace(steps, [Origin(column) for column in range(rows.shape[1])])
        assert origins is not None
        if not len(rows) or len(origins) != fitted.estimator.n_features_in_:
            raise TreevizError("X must hold the rows and columns that the model was fitted on.")
        return cls(steps, rows, isinstance(X, pd.DataFrame), names, origins, raw_names)

    @cached_property
    def features(self) -> Any:
        """The tree's own features, for every row."""
        return _matrix(transformed(self.steps, self._as_taken(self.rows)))

    @cached_property
    def feature_names(self) -> list[str]:
        names = _output_names(self.steps, self.names, len(self.origins))
        return apart_from([*self.raw_names, *self.names], names, "transformed")

    def try_out(self, cells: Mapping[int, Array]) -> Any:
        """The features of rows with these cells in some columns, or None if a step refuses them.

        Shorter columns are repeated, and the others hold the first row's cell.
        """
        count = max(map(len, cells.values()), default=1)
        first = self.rows.iloc[np.zeros(count, dtype=int)].reset_index(drop=True)
        for column, values in cells.items():
            repeated = np.resize(values, count)
            first.isetitem(column, pd.Series(repeated, dtype=repeated.dtype))  # type: ignore[arg-type]
        try:
            with np.errstate(all="ignore"):
                return _matrix(transformed(self._quiet_steps, self._as_taken(first)))
        except TreevizError:
            return None

    def try_each(self, cells: Mapping[int, Any]) -> dict[int, Floats]:
        """For each column whose one cell the steps accept: the features of a row that has it."""
        features = self.try_out(cells) if cells else None
        if features is not None:
            return dict.fromkeys(cells, pick(features, 0, np.arange(len(self.origins))))
        if len(cells) < 2:
            return {}
        items = list(cells.items())
        half = len(items) // 2
        return self.try_each(dict(items[:half])) | self.try_each(dict(items[half:]))

    @cached_property
    def _quiet_steps(self) -> list[Any]:
        """Copies that do not warn of a made-up category. A filter would act on every thread."""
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


def pick(features: Any, rows: Any, columns: Any) -> Floats:
    """Some cells of a dense or a sparse matrix."""
    rows, columns = np.broadcast_arrays(rows, columns)
    cells = features[rows.flatten(), columns.flatten()]
    return np.asarray(cells, dtype=float).reshape(rows.shape)


def transformed(steps: list[Any], rows: Any) -> Any:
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
    own = frame.columns if isinstance(X, pd.DataFrame) else map("x{}".format, frame.columns)
    names = list(getattr(first, "feature_names_in_", own)) if given is None else given
    if not len(names) == frame.shape[1] == width:
        raise TreevizError(
            f"X and feature_names must have {width} columns. "
            "If the model is the last step of a Pipeline, pass the whole Pipeline."
        )
    return list(distinct(names, "columns"))


def _output_names(steps: list[Any], names: list[str], width: int) -> list[str]:
    """scikit-learn's own, or else numbered."""
    try:
        for step in steps:
            names = list(step.get_feature_names_out(getattr(step, "feature_names_in_", names)))
    except (AttributeError, ValueError):
        return [f"feature {at}" for at in range(width)]
    return names
