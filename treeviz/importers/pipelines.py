"""A pipeline's steps are run here, and each output is traced to the column that it comes from.

Steps are known by the names of their classes, so that a model without any needs no scikit-learn.
"""

from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, replace
from itertools import takewhile
from textwrap import shorten
from typing import Any

import numpy as np
import pandas as pd

from treeviz.base.errors import TreevizError
from treeviz.importers.inputs import Inputs
from treeviz.importers.rows import as_model_saw

# Each output of these follows one input, and is monotonic in it.
_SCALERS = ("MaxAbsScaler", "MinMaxScaler", "RobustScaler", "StandardScaler")
_MONOTONIC = (*_SCALERS, "Binarizer", "PowerTransformer", "QuantileTransformer")
# Below these a function gives NaN, which the model takes for a missing value.
_LOWEST_INPUTS = {np.log: 0.0, np.log1p: -1.0, np.log2: 0.0, np.log10: 0.0, np.sqrt: 0.0}
_INCREASING_FUNCTIONS = (*_LOWEST_INPUTS, np.cbrt, np.arcsinh)


@dataclass(frozen=True)
class Lineage:
    """A feature's lineage is its column of X, and what the steps have done to that column."""

    column: int
    is_changed: bool = False
    """The column's known values have been turned into others."""
    fills: tuple[Any, ...] = ()
    """Imputers have made up these values for the column's missing cells."""
    categories: tuple[Any, ...] | None = None
    """The column's encoder, if it has one, knows these categories."""
    refuses_others: bool = False
    """That encoder raises an error for any other value."""
    is_indicator: bool = False
    """The feature says only whether the cell was missing."""
    lowest: float | None = None
    """The steps are monotonic only from this number up, as a logarithm is from 0."""

    @property
    def is_number(self) -> bool:
        return self.categories is None and not self.is_indicator


Lineages = list[Lineage | None]
"""Each output has a lineage, or None where a step that cannot be undone made it."""


def steps_of(model: Any) -> list[Any]:
    """List a model's steps in order, with its searches and nested pipelines opened."""
    if model is None or (isinstance(model, str) and model == "passthrough"):
        return []
    if _kind(model) == "Pipeline":
        return [inner for _, step in model.steps for inner in steps_of(step)]
    if hasattr(model, "best_estimator_"):
        return steps_of(model.best_estimator_)
    if hasattr(model, "refit") and hasattr(model, "cv"):
        raise TreevizError("the search has no best estimator. Fit it first, with refit=True.")
    return [model]


def inputs_of(steps: list[Any]) -> Inputs:
    """Give the first step's inputs, with the values that an encoder expects in each column."""
    inputs, known = Inputs.of(steps[0]), {}
    # A pipeline that cannot be traced may still be imitated.
    with suppress(TreevizError):
        columns: Lineages = list(map(Lineage, range(inputs.count)))
        for lineage in filter(None, trace(list(takewhile(can_be_undone, steps)), columns) or ()):
            if lineage.categories:
                known[lineage.column] = lineage.categories
    return replace(inputs, categories={**inputs.categories, **known})


def _kind(step: Any) -> str:
    """Name the class of scikit-learn that a step belongs to, if any."""
    own = (kind for kind in type(step).__mro__ if kind.__module__.startswith("sklearn."))
    return next(own, object).__name__


def transformed(steps: list[Any], rows: Any) -> Any:
    try:
        for step in steps:
            rows = step.transform(rows)
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        cause = shorten(str(error), 300)
        raise TreevizError(f"the model's {type(step).__name__} does not take X: {cause}") from None
    return as_model_saw(rows)


def output_names(steps: list[Any], names: list[str], width: int) -> list[str]:
    """Give scikit-learn's own names for the steps' outputs, or else number them."""
    try:
        for step in steps:
            names = list(step.get_feature_names_out(getattr(step, "feature_names_in_", names)))
    except (AttributeError, ValueError):
        return [f"feature {at}" for at in range(width)]
    return names


def quiet_copies(steps: list[Any]) -> list[Any]:
    """Copy steps so that none warns of a made-up category. A filter would act on every thread."""
    copies: dict[int, Any] = {}
    steps = deepcopy(steps, copies)
    for encoder in (each for each in copies.values() if _kind(each) == "OneHotEncoder"):
        # Once it is fitted, this setting decides only whether it warns.
        encoder.drop = None
        if encoder.handle_unknown == "warn":
            encoder.handle_unknown = "infrequent_if_exist"
    return steps


def can_be_undone(step: Any) -> bool:
    return _outputs(step, [None] * getattr(step, "n_features_in_", 0)) is not None


def trace(steps: list[Any], inputs: Lineages) -> Lineages | None:
    """Give the lineages of the last step's outputs, or None if a step cannot be undone at all."""
    for step in steps:
        if (outputs := _outputs(step, inputs)) is None:
            return None
        inputs = outputs
    return inputs


def _outputs(step: Any, inputs: Lineages) -> Lineages | None:
    match kind := _kind(step):
        case "TargetEncoder":
            raise TreevizError(
                "a TargetEncoder gives the rows other numbers in fit than afterwards, so the "
                "samples of the tree's nodes cannot be found again. Pass the tree alone, with the "
                "rows that fit_transform gave."
            )
        case "ColumnTransformer":
            return _by_column(step, inputs)
        case "FeatureUnion":
            parts = [part for _, part in step.transformer_list if part != "drop"]
            traced = [trace(steps_of(part), inputs) for part in parts]
            return None if None in traced else [each for part in traced for each in part or ()]
        case "OneHotEncoder" | "OrdinalEncoder":
            return _encoded(step, inputs)
        case "SimpleImputer" | "MissingIndicator" if pd.isna(step.missing_values):
            return _imputed(step, inputs)
        case "FunctionTransformer" if step.func is None:
            return inputs
        case "FunctionTransformer" if step.func in _INCREASING_FUNCTIONS:
            return [each and _changed(each, _LOWEST_INPUTS.get(step.func)) for each in inputs]
    if kind in _MONOTONIC or (kind == "KBinsDiscretizer" and step.encode == "ordinal"):
        return [each and replace(each, is_changed=True) for each in inputs]
    if hasattr(step, "get_support"):
        return [inputs[at] for at in step.get_support(indices=True)]
    return None


def _changed(lineage: Lineage, lowest: float | None) -> Lineage | None:
    if lowest is None or not lineage.is_number:
        return replace(lineage, is_changed=True)
    # After another change, `lowest` is not in the units of X.
    return None if lineage.is_changed else replace(lineage, is_changed=True, lowest=lowest)


def _by_column(step: Any, inputs: Lineages) -> Lineages:
    # Despite its underscore, this is public. It takes names, indices, slices and masks.
    from sklearn.utils import _safe_indexing

    row = pd.DataFrame([range(len(inputs))], columns=getattr(step, "feature_names_in_", None))
    outputs: Lineages = []
    for name, part, columns in step.transformers_:
        span = step.output_indices_[name]
        if width := span.stop - span.start:
            chosen = [inputs[at] for at in np.ravel(_safe_indexing(row, columns, axis=1))]
            outputs += trace(steps_of(part), chosen) or [None] * width
    return outputs


def _imputed(step: Any, inputs: Lineages) -> Lineages:
    if _kind(step) == "MissingIndicator":
        chosen = [inputs[at] for at in step.features_]
        return [each and replace(each, is_changed=True, is_indicator=True) for each in chosen]
    is_made_up = step.strategy != "most_frequent"
    filled: Lineages = [
        replace(lineage, fills=(*lineage.fills, fill)) if lineage and is_made_up else lineage
        for lineage, fill in zip(inputs, step.statistics_, strict=True)
        if step.keep_empty_features or not pd.isna(fill)
    ]
    return filled + (_imputed(step.indicator_, inputs) if step.add_indicator else [])


def _encoded(step: Any, inputs: Lineages) -> Lineages:
    outputs: Lineages = []
    refuses = step.handle_unknown == "error"
    for at, (lineage, categories) in enumerate(zip(inputs, step.categories_, strict=True)):
        if lineage is not None and lineage.is_number:
            known = tuple(each for each in categories if not pd.isna(each))
            lineage = replace(lineage, categories=known, refuses_others=refuses)
            lineage = None if lineage.is_changed else lineage
        outputs += [lineage] * (_one_hot_width(step, at) if _kind(step) == "OneHotEncoder" else 1)
    return outputs


def _one_hot_width(step: Any, at: int) -> int:
    width = len(step.categories_[at])
    if hasattr(step, "infrequent_categories_") and step.infrequent_categories_[at] is not None:
        width -= len(step.infrequent_categories_[at]) - 1
    is_dropped = step.drop_idx_ is not None and step.drop_idx_[at] is not None
    return width - 1 if is_dropped else width
