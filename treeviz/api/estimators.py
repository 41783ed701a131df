"""These scikit-learn estimators run the learner, for tables with text columns and missing cells."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from treeviz.api.trees import grown
from treeviz.base.errors import TreevizError, missing_extra
from treeviz.base.segments import Array, Floats
from treeviz.importers import rows
from treeviz.infer.new_rows import code_rows
from treeviz.learn.algorithms import check_combination
from treeviz.options.commands import BuildOptions
from treeviz.options.option import split_lists
from treeviz.options.resolving import resolve
from treeviz.read.formats.frames import as_pandas, refuse_lists
from treeviz.table.schema import MAX_CLASSES, Schema
from treeviz.table.table import Samples
from treeviz.tree.predict import Prediction, class_shares, predict_rows

try:
    from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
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
        names = rows.distinct(rows.column_names(X, frame), "columns")
        id_column, ids = rows.ids_of(X, y, len(frame))
        classes, samples = self._samples(targets, ids, rows.weights_of(sample_weight, len(frame)))
        attributes, cells = rows.typed_attributes(
            frame, names, split_lists(options["categorical"], names)
        )
        target = rows.target_name(y, names, is_regression=not classes)
        schema = Schema(
            target, classes, attributes, id_column, missing=rows.MARKERS, fold_case=False
        )
        self.tree_ = grown(rows.table_of(schema, samples, cells), options)
        return self

    @property
    def feature_importances_(self) -> Floats:
        validation.check_is_fitted(self)
        return np.array(list(self.tree_.importances.values()))

    def _samples(self, y: Array, ids: Array, weights: Floats) -> tuple[tuple[str, ...], Samples]:
        """Return the names of the classes, and the samples."""
        raise NotImplementedError

    def _prediction(self, X: Any) -> Prediction:
        validation.check_is_fitted(self)
        schema = self.tree_.schema
        sheet = rows.sheet_of(self._frame(as_pandas(X), reset=False), tuple(schema.names))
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

    def _samples(self, y: Array, ids: Array, weights: Floats) -> tuple[tuple[str, ...], Samples]:
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        if len(self.classes_) > MAX_CLASSES:
            raise TreevizError(
                f"y has {len(self.classes_):,} classes; the limit is {MAX_CLASSES:,}."
            )
        return rows.distinct(self.classes_, "classes"), Samples(ids, codes, weights)


@dataclass(eq=False, repr=False)
class TreeRegressor(RegressorMixin, _Estimator):  # type: ignore[misc]
    """This scikit-learn regressor grows a regression tree. The keywords are those of `build`."""

    algorithm: str = "cart"

    def predict(self, X: Any) -> Floats:
        return self._prediction(X).values

    def _samples(self, y: Array, ids: Array, weights: Floats) -> tuple[tuple[str, ...], Samples]:
        numbers = validation.check_array(y, dtype=float, ensure_2d=False, input_name="y")
        return (), Samples(ids, np.zeros(len(y), dtype=np.int64), weights, numbers)
