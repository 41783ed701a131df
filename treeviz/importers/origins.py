"""Which column of X each output of a pipeline's steps comes from."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn import preprocessing
from sklearn.compose import ColumnTransformer
from sklearn.impute import MissingIndicator, SimpleImputer
from sklearn.pipeline import FeatureUnion

from treeviz.base.errors import TreevizError
from treeviz.importers.fitted import steps_of

# Each output of these follows one input, and either never falls or never rises as that grows.
_KEEP_ORDER = (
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
_RISING_FUNCTIONS = (*_LOWEST_INPUTS, np.cbrt, np.arcsinh)


@dataclass(frozen=True)
class Origin:
    column: int
    is_changed: bool = False
    """Whether its known values have been turned into others."""
    fills: tuple[Any, ...] = ()
    """What imputers have put in its missing cells."""
    categories: tuple[Any, ...] | None = None
    """Those that its encoder knows, if it has been through one."""
    is_indicator: bool = False
    """Whether it says only if the cell was missing."""
    lowest: float | None = None
    """The steps keep the order of the numbers from here up, where they do not for all."""


Origins = list[Origin | None]
"""One for each output; None where a step that cannot be undone made it."""


def trace(steps: list[Any], inputs: Origins) -> Origins | None:
    """None where one of the steps cannot be undone at all."""
    for step in steps:
        outputs = _outputs(step, inputs)
        if outputs is None:
            return None
        inputs = outputs
    return inputs


def _outputs(step: Any, inputs: Origins) -> Origins | None:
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
        return None if None in traced else [origin for part in traced for origin in part or ()]
    if isinstance(step, preprocessing.OneHotEncoder | preprocessing.OrdinalEncoder):
        return _encoded(step, inputs)
    if isinstance(step, SimpleImputer | MissingIndicator):
        return _imputed(step, inputs) if pd.isna(step.missing_values) else None
    if hasattr(step, "get_support"):
        return [inputs[at] for at in step.get_support(indices=True)]
    if isinstance(step, preprocessing.FunctionTransformer) and step.func is None:
        return inputs
    if _keeps_order(step):
        lowest = _LOWEST_INPUTS.get(getattr(step, "func", None))
        return [origin and _changed(origin, lowest) for origin in inputs]
    return None


def _changed(origin: Origin, lowest: float | None) -> Origin | None:
    if lowest is None or origin.categories is not None or origin.is_indicator:
        return replace(origin, is_changed=True)
    # After another change, `lowest` is not in the units of X.
    return None if origin.is_changed else replace(origin, is_changed=True, lowest=lowest)


def _keeps_order(step: Any) -> bool:
    if isinstance(step, preprocessing.FunctionTransformer):
        return step.func in _RISING_FUNCTIONS
    if isinstance(step, preprocessing.KBinsDiscretizer):
        return step.encode == "ordinal"
    return isinstance(step, _KEEP_ORDER)


def _by_column(step: Any, inputs: Origins) -> Origins:
    places = pd.Series(range(len(inputs)), index=getattr(step, "feature_names_in_", None))
    outputs: Origins = []
    for name, part, columns in step.transformers_:
        span = step.output_indices_[name]
        if width := span.stop - span.start:
            chosen = [inputs[at] for at in _selected(places, columns)]
            outputs += trace(steps_of(part), chosen) or [None] * width
    return outputs


def _selected(places: "pd.Series[int]", columns: Any) -> list[int]:
    """A ColumnTransformer takes a name or a place, a list or a slice of them, or a mask."""
    items = (columns.start, columns.stop) if isinstance(columns, slice) else np.ravel(columns)
    by_name = any(isinstance(item, str) for item in items)
    key: Any = columns if isinstance(columns, slice) else list(items)
    return (places.loc[key] if by_name else places.iloc[key]).tolist()


def _imputed(step: Any, inputs: Origins) -> Origins:
    if isinstance(step, MissingIndicator):
        chosen = [inputs[at] for at in step.features_]
        return [origin and replace(origin, is_changed=True, is_indicator=True) for origin in chosen]
    filled: Origins = [
        origin and replace(origin, fills=(*origin.fills, fill))
        for origin, fill in zip(inputs, step.statistics_, strict=True)
        if step.keep_empty_features or not pd.isna(fill)
    ]
    return filled + (_imputed(step.indicator_, inputs) if step.add_indicator else [])


def _encoded(step: Any, inputs: Origins) -> Origins:
    outputs: Origins = []
    for at, (origin, categories) in enumerate(zip(inputs, step.categories_, strict=True)):
        if origin is not None and origin.categories is None and not origin.is_indicator:
            known = [each for each in categories if not pd.isna(each)]
            origin = None if origin.is_changed else replace(origin, categories=tuple(known))
        outputs += [origin] * _encoded_width(step, at)
    return outputs


def _encoded_width(step: Any, at: int) -> int:
    if isinstance(step, preprocessing.OrdinalEncoder):
        return 1
    width = len(step.categories_[at])
    if hasattr(step, "infrequent_categories_") and step.infrequent_categories_[at] is not None:
        width -= len(step.infrequent_categories_[at]) - 1
    is_dropped = step.drop_idx_ is not None and step.drop_idx_[at] is not None
    return width - 1 if is_dropped else width
