"""Finding the one tree in a model, and the steps that come before it."""

from copy import copy
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
import sklearn
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import Pipeline
from sklearn.tree import BaseDecisionTree
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.validation import check_is_fitted

from treeviz.base.errors import TreevizError
from treeviz.base.notes import warn
from treeviz.base.segments import Array, Floats, Ints, ratio
from treeviz.table.schema import MAX_CLASSES
from treeviz.table.sheet import check_width

_BOOSTED = ("Boost", "XGB", "LGBM")
# From 1.9, weights are a row's chance to be drawn, and "balanced" takes them into account.
_FORESTS_DRAW_BY_WEIGHT = tuple(map(int, sklearn.__version__.split(".")[:2])) >= (1, 9)


@dataclass(frozen=True)
class Fitted:
    steps: list[Any]
    """The transformers that rows pass through first."""
    estimator: Any
    """A tree or a forest."""
    place: int | None
    """Of the tree in its forest."""

    @classmethod
    def of(cls, model: Any, place: int | None) -> "Fitted":
        *steps, estimator = steps_of(model) or [model]
        _check_kind(estimator)
        _check_settings(estimator)
        return cls(steps, estimator, _place(estimator, place))

    @property
    def tree(self) -> Any:
        """scikit-learn's arrays."""
        own = self.estimator if self.place is None else self.estimator.estimators_[self.place]
        return own.tree_

    @property
    def classes(self) -> Array | None:
        return getattr(self.estimator, "classes_", None)

    @property
    def source(self) -> str:
        if self.place is None:
            return "scikit-learn"
        return f"scikit-learn {type(self.estimator).__name__}[{self.place}]"

    def weights(self, y: Array, given: Floats) -> tuple[Floats, Floats | None, tuple[float, ...]]:
        """Each row's weight, how often this tree drew it, and each class's weight."""
        estimator, by_class = self.estimator, self.estimator.class_weight
        drawn = self._bootstrap(len(y)) if self.place is not None and estimator.bootstrap else None
        counts = None if drawn is None else np.bincount(drawn, minlength=len(y)).astype(float)
        if _FORESTS_DRAW_BY_WEIGHT and drawn is not None:
            given = np.ones(len(y))
            by_class = by_class if by_class == "balanced_subsample" else None
        if by_class is None:
            return given, counts, ()
        if isinstance(by_class, str):
            rows = drawn if by_class == "balanced_subsample" and drawn is not None else slice(None)
            weighs_rows = _FORESTS_DRAW_BY_WEIGHT and self.place is not None
            codes = np.searchsorted(estimator.classes_, y)[rows]
            totals = np.bincount(codes, given[rows] if weighs_rows else None, estimator.n_classes_)
            factors = ratio(np.array(totals.sum() / np.count_nonzero(totals)), totals)
        else:
            factors = compute_class_weight(by_class, classes=estimator.classes_, y=y)
        # A class of no weight has no row in the tree.
        given = given * (factors > 0)[np.searchsorted(estimator.classes_, y)]
        return given, counts, tuple(factors.tolist())

    def _bootstrap(self, row_count: int) -> Ints:
        # A forest of one saves drawing every other tree's sample again.
        forest = copy(self.estimator)
        forest.estimators_ = [forest.estimators_[self.place]]
        drawn = forest.estimators_samples_[0]
        if drawn.max() >= row_count:
            raise TreevizError("X has fewer rows than the forest was fitted on. Pass them all.")
        return drawn


def steps_of(model: Any) -> list[Any]:
    """What a model is made of, in order, with its searches and pipelines opened."""
    if model is None or (isinstance(model, str) and model == "passthrough"):
        return []
    if isinstance(model, Pipeline):
        return [inner for _, step in model.steps for inner in steps_of(step)]
    if hasattr(model, "best_estimator_"):
        return steps_of(model.best_estimator_)
    if hasattr(model, "refit") and hasattr(model, "cv"):
        raise TreevizError("the search has no best estimator. Fit it first, with refit=True.")
    return [model]


def _check_kind(estimator: Any) -> None:
    name = type(estimator).__name__
    if any(word in name for word in _BOOSTED):
        raise TreevizError(
            f"{name} is a boosted model. Each of its trees is fitted to what the trees before it "
            "got wrong, so no tree can be explained by y alone. Use a decision tree or a forest."
        )
    if not isinstance(estimator, BaseDecisionTree) and not _is_forest(estimator):
        raise TreevizError(
            "from_sklearn takes a decision tree, a random forest or extra trees, "
            f"alone or in a Pipeline or a search, not {name}."
        )
    try:
        check_is_fitted(estimator)
    except NotFittedError:
        raise TreevizError("the model is not fitted. Call its fit first.") from None


def _is_forest(estimator: Any) -> bool:
    from sklearn import ensemble

    return isinstance(
        estimator,
        ensemble.RandomForestClassifier
        | ensemble.RandomForestRegressor
        | ensemble.ExtraTreesClassifier
        | ensemble.ExtraTreesRegressor,
    )


def _check_settings(estimator: Any) -> None:
    if estimator.n_outputs_ > 1 or len(getattr(estimator, "classes_", ())) > MAX_CLASSES:
        raise TreevizError(f"the model must have one target, of at most {MAX_CLASSES:,} classes.")
    if estimator.monotonic_cst is not None:
        raise TreevizError("with monotonic_cst, a model's answers do not follow from its samples.")
    if estimator.criterion == "absolute_error":
        raise TreevizError(
            "with absolute_error, a model's leaves predict medians, and a Tree's predict means. "
            "Fit it with squared_error."
        )
    check_width("the model", estimator.n_features_in_)


def _place(estimator: Any, wanted: int | None) -> int | None:
    if isinstance(estimator, BaseDecisionTree):
        if wanted not in (None, 0):
            raise TreevizError("tree= picks one tree of a forest, and this model is a single tree.")
        return None
    count = len(estimator.estimators_)
    if wanted is None:
        warn(f"this is the first of the forest's {count} trees; tree= picks another")
        return 0
    if not isinstance(wanted, Integral) or not -count <= wanted < count:
        raise TreevizError(f"tree must be a whole number from 0 to {count - 1}, not {wanted!r}.")
    return int(wanted) % count
