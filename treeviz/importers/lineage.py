"""Each output of a pipeline's steps is traced back to the column of X that it comes from."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn import preprocessing
from sklearn.compose import ColumnTransformer
from sklearn.impute import MissingIndicator, SimpleImputer
from sklearn.pipeline import FeatureUnion, Pipeline

from treeviz.base.errors import TreevizError
from treeviz.importers.features import Lineage, Lineages

# Each output of these follows one input, and is monotonic in it.
_MONOTONIC = (
    preprocessing.Binarizer,
    preprocessing.MaxAbsScaler,
    preprocessing.MinMaxScaler,
    preprocessing.PowerTransformer,
    preprocessing.QuantileTransformer,
    preprocessing.RobustScaler,
    preprocessing.StandardScaler,
)
# Below these a function gives NaN, which the model takes for a missing value.
_LOWEST_INPUTS: dict[Any, float] = {
    np.log: 0.0,
    np.log1p: -1.0,
    np.log2: 0.0,
    np.log10: 0.0,
    np.sqrt: 0.0,
}
_INCREASING_FUNCTIONS = (*_LOWEST_INPUTS, np.cbrt, np.arcsinh)


def steps_of(model: Any) -> list[Any]:
    """List a model's steps in order, with its searches and nested pipelines opened."""
    if model is None or (isinstance(model, str) and model == "passthrough"):
        return []
    if isinstance(model, Pipeline):
        return [inner for _, step in model.steps for inner in steps_of(step)]
    if hasattr(model, "best_estimator_"):
        return steps_of(model.best_estimator_)
    if hasattr(model, "refit") and hasattr(model, "cv"):
        raise TreevizError("the search has no best estimator. Fit it first, with refit=True.")
    return [model]


def trace(steps: list[Any], inputs: Lineages) -> Lineages | None:
    """Give the lineages of the last step's outputs, or None if a step cannot be undone at all."""
    for step in steps:
        outputs = _outputs(step, inputs)
        if outputs is None:
            return None
        inputs = outputs
    return inputs


def _outputs(step: Any, inputs: Lineages) -> Lineages | None:
    if isinstance(step, preprocessing.TargetEncoder):
        raise TreevizError(
            "a TargetEncoder gives the rows other numbers in fit than afterwards, so the samples "
            "of the tree's nodes cannot be found again. Pass the tree alone, with the rows "
            "that fit_transform gave."
        )
    if isinstance(step, ColumnTransformer):
        return _by_column(step, inputs)
    if isinstance(step, FeatureUnion):
        parts = [part for _, part in step.transformer_list if part != "drop"]
        traced = [trace(steps_of(part), inputs) for part in parts]
        return None if None in traced else [lineage for part in traced for lineage in part or ()]
    if isinstance(step, preprocessing.OneHotEncoder | preprocessing.OrdinalEncoder):
        return _encoded(step, inputs)
    if isinstance(step, SimpleImputer | MissingIndicator):
        return _imputed(step, inputs) if pd.isna(step.missing_values) else None
    if hasattr(step, "get_support"):
        return [inputs[at] for at in step.get_support(indices=True)]
    if isinstance(step, preprocessing.FunctionTransformer) and step.func is None:
        return inputs
    if _is_monotonic(step):
        lowest = _LOWEST_INPUTS.get(getattr(step, "func", None))
        return [lineage and _changed(lineage, lowest) for lineage in inputs]
    return None


def _changed(lineage: Lineage, lowest: float | None) -> Lineage | None:
    if lowest is None or lineage.categories is not None or lineage.is_indicator:
        return replace(lineage, is_changed=True)
    # After another change, `lowest` is not in the units of X.
    return None if lineage.is_changed else replace(lineage, is_changed=True, lowest=lowest)


def _is_monotonic(step: Any) -> bool:
    if isinstance(step, preprocessing.FunctionTransformer):
        return step.func in _INCREASING_FUNCTIONS
    if isinstance(step, preprocessing.KBinsDiscretizer):
        return step.encode == "ordinal"
    return isinstance(step, _MONOTONIC)


def _by_column(step: Any, inputs: Lineages) -> Lineages:
    indices = pd.Series(range(len(inputs)), index=getattr(step, "feature_names_in_", None))
    outputs: Lineages = []
    for name, part, columns in step.transformers_:
        span = step.output_indices_[name]
        if width := span.stop - span.start:
            chosen = [inputs[at] for at in _selected(indices, columns)]
            outputs += trace(steps_of(part), chosen) or [None] * width
    return outputs


def _selected(indices: "pd.Series[int]", columns: Any) -> list[int]:
    """A ColumnTransformer takes a name or an index, a list or a slice of them, or a mask."""
    items = (columns.start, columns.stop) if isinstance(columns, slice) else np.ravel(columns)
    by_name = any(isinstance(item, str) for item in items)
    key: Any = columns if isinstance(columns, slice) else list(items)
    return (indices.loc[key] if by_name else indices.iloc[key]).tolist()


def _imputed(step: Any, inputs: Lineages) -> Lineages:
    if isinstance(step, MissingIndicator):
        chosen = [inputs[at] for at in step.features_]
        return [
            lineage and replace(lineage, is_changed=True, is_indicator=True) for lineage in chosen
        ]
    filled: Lineages = [
        lineage and replace(lineage, fills=(*lineage.fills, fill))
        for lineage, fill in zip(inputs, step.statistics_, strict=True)
        if step.keep_empty_features or not pd.isna(fill)
    ]
    return filled + (_imputed(step.indicator_, inputs) if step.add_indicator else [])


def _encoded(step: Any, inputs: Lineages) -> Lineages:
    outputs: Lineages = []
    for at, (lineage, categories) in enumerate(zip(inputs, step.categories_, strict=True)):
        if lineage is not None and lineage.categories is None and not lineage.is_indicator:
            known = [each for each in categories if not pd.isna(each)]
            lineage = None if lineage.is_changed else replace(lineage, categories=tuple(known))
        outputs += [lineage] * _encoded_width(step, at)
    return outputs


def _encoded_width(step: Any, at: int) -> int:
    if isinstance(step, preprocessing.OrdinalEncoder):
        return 1
    width = len(step.categories_[at])
    if hasattr(step, "infrequent_categories_") and step.infrequent_categories_[at] is not None:
        width -= len(step.infrequent_categories_[at]) - 1
    is_dropped = step.drop_idx_ is not None and step.drop_idx_[at] is not None
    return width - 1 if is_dropped else width
