"""A fitted tree's nodes and splits."""

from typing import Any

import numpy as np

from treeviz.base.segments import Floats
from treeviz.learn.imported import Model
from treeviz.tree.columns import NONE


def structure(fitted: Any) -> Model:
    return Model(
        split=np.where(fitted.children_left == NONE, NONE, fitted.feature),
        threshold=_for_doubles(fitted.threshold),
        children=np.column_stack([fitted.children_left, fitted.children_right]),
        missing_branch=(fitted.missing_go_to_left == 0).astype(np.int64),
        weight=fitted.weighted_n_node_samples,
        shares=fitted.value[:, 0],
    )


def _for_doubles(thresholds: Floats) -> Floats:
    """scikit-learn rounds a value to float32 before it compares. These need no rounding."""
    below = thresholds.astype(np.float32)
    below = np.where(below > thresholds, np.nextafter(below, np.float32(-np.inf)), below)
    halfway = below.astype(float) / 2 + np.nextafter(below, np.float32(np.inf)).astype(float) / 2
    last = np.where(halfway.astype(np.float32) > below, np.nextafter(halfway, -np.inf), halfway)
    # A split of the missing values from all others has an infinite threshold.
    return np.nan_to_num(last)
