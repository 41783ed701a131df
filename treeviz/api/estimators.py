"""These scikit-learn estimators run the learner, for tables with text columns and missing cells."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from treeviz.api.trees import grown
from treeviz.base.errors import TreevizError, missing_extra, quoted, suggestion
from treeviz.base.segments import Array, Floats
from treeviz.importers import rows
from treeviz.infer.kinds import categorical_attribute
from treeviz.infer.new_rows import code_rows
from treeviz.infer.numbers import read_numbers
from treeviz.learn.algorithms import check_combination
from treeviz.options.declarations import BuildOptions
from treeviz.options.option import resolve, split_lists
from treeviz.read.formats.frames import as_pandas, columns_of, refuse_lists
from treeviz.table.scale import Scale
from treeviz.table.schema import Attribute
from treeviz.table.sheet import Sheet
from treeviz.tree.predict import Prediction, class_shares, predict_rows

try:
    from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, is_classifier
    from sklearn.utils import validation
    from sklearn.utils.multiclass import check_classification_targets
except ImportError:
    raise missing_extra("TreeClassifier or TreeRegressor", "scikit-learn") from None


@dataclass(eq=False, repr=False)
class _Estimator(BaseEstimator):  # type: ignore[misc]
    algorithm: str = "id3"
    criterion: str | None = None
    splits: str | None = None
    root: str | None = None
    prefer: Sequence[str] = ()
    max_depth: int | None = None
    min_split: float = 0
    min_leaf: float | None = None
    min_gain: float = 0
    prune: str | None = None
    confidence: float | None = None
    alpha: float | None = None
    folds: int = 10
    seed: int = 0
    categorical: Sequence[str] = ()

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Grow `tree_`. Columns of numbers or dates split at thresholds, and others by value."""
        options = resolve(BuildOptions, self.get_params())
        if options["prune"] in ("pre", "post"):
            raise TreevizError("pre- and post-pruning need validation rows: use treeviz.build.")
        check_combination(options)
        X, y = as_pandas(X), as_pandas(y)
        frame = self._frame(X, y=y)
        targets = validation.column_or_1d(y, warn=True)
        validation.check_consistent_length(frame, targets)
        if pd.isna(targets).any():
            raise TreevizError("y has missing values (NaN). Leave those rows out.")
        sheet = _sheet_of(frame, rows.distinct(frame.columns, "columns"))
        columns = _attributes(sheet, frame, split_lists(options["categorical"], [*sheet.columns]))
        classes = None
        if is_classifier(self):
            check_classification_targets(targets)
            self.classes_ = classes = np.unique(targets)
        schema, samples = rows.samples_of(X, y, columns, classes, sample_weight, None)
        self.tree_ = grown(rows.table_of(schema, samples, list(columns.values())), options)
        return self

    @property
    def feature_importances_(self) -> Floats:
        validation.check_is_fitted(self)
        return np.array(list(self.tree_.importances.values()))

    def _prediction(self, X: Any) -> Prediction:
        validation.check_is_fitted(self)
        schema = self.tree_.schema
        sheet = _sheet_of(self._frame(as_pandas(X), reset=False), schema.names)
        return predict_rows(self.tree_, code_rows(sheet, schema))

    def _frame(self, X: Any, **checks: Any) -> pd.DataFrame:
        if not isinstance(X, pd.DataFrame) or X.empty:
            # As an array of strings, a list's numbers would become text.
            kind = object if isinstance(X, list) else None
            X = validation.check_array(X, dtype=kind, ensure_all_finite=False, estimator=self)
        else:
            refuse_lists("X", X, {})
        validation.validate_data(self, X, skip_check_array=True, **checks)
        return rows.frame_of(X).infer_objects()

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags


@dataclass(eq=False, repr=False)
class TreeClassifier(ClassifierMixin, _Estimator):  # type: ignore[misc]
    """This scikit-learn classifier grows ID3, C4.5 or CART. The keywords are those of `build`."""

    class_weight: Any = None

    def predict(self, X: Any) -> Array:
        labels = self._prediction(X).labels
        return self.classes_[labels]

    def predict_proba(self, X: Any) -> Floats:
        """The shares have a column for each of `classes_`."""
        # As in scikit-learn, class weights count.
        ends = self._prediction(X).ends
        return class_shares(self.tree_, ends, weighted=True)


@dataclass(eq=False, repr=False)
class TreeRegressor(RegressorMixin, _Estimator):  # type: ignore[misc]
    """This scikit-learn regressor grows a regression tree. The keywords are those of `build`."""

    algorithm: str = "cart"

    def predict(self, X: Any) -> Floats:
        return self._prediction(X).values


def _sheet_of(frame: pd.DataFrame, names: Sequence[str]) -> Sheet:
    """Make a sheet of every row and column, as they stand."""
    named = zip(names, columns_of("X", frame), strict=True)
    columns = {name: replace(column, name=name) for name, column in named}
    positions = np.arange(len(frame))
    return Sheet("X", columns, positions + 1, positions)


def _attributes(
    sheet: Sheet, frame: pd.DataFrame, categorical: list[str]
) -> dict[Attribute, Array]:
    """Give each attribute its codes or numbers. A column's type says if it is numeric.

    A guess from the cells could differ from one fold of a cross-validation to the next.
    """
    for name in set(categorical) - set(sheet.columns):
        hint = suggestion(name, sheet.columns)
        raise TreevizError(f"categorical names {quoted(name)}, which is no column of X. {hint}")
    columns = {}
    for name, kind in zip(sheet.columns, frame.dtypes, strict=True):
        column = sheet.columns[name].without(rows.MARKERS)
        if kind.kind in "iufmM" and name not in categorical:
            reading = read_numbers(column, Scale(dates="duration") if kind.kind == "m" else None)
            columns[Attribute(name, None, reading.scale)] = reading.per_row(sheet, "Correct it.")
        else:
            attribute, codes = categorical_attribute(column, keeps_order=name not in categorical)
            # An attribute needs a value, even in a fold where its column is empty.
            columns[replace(attribute, values=attribute.values or ("",))] = codes
    return columns
