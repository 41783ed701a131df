"""The rows that a model was fitted on."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from treeviz.base.errors import TreevizError, listed
from treeviz.base.segments import Array
from treeviz.read.column import clean
from treeviz.read.source import only_counts_rows


def features(model: Any, X: Any, given_names: Iterable[str] | None) -> pd.DataFrame:
    fitted = list(getattr(model, "feature_names_in_", ()))
    is_frame = isinstance(X, pd.DataFrame)
    try:
        frame = pd.DataFrame(X.toarray() if hasattr(X, "toarray") else X)
        frame = (frame[fitted] if is_frame and fitted else frame).astype(float)
    except (KeyError, TypeError, ValueError):
        raise TreevizError(
            "X must hold the numeric columns that the model was fitted on."
        ) from None
    names = fitted or list(frame.columns if is_frame else map("x{}".format, frame.columns))
    names = names if given_names is None else list(given_names)
    if not len(names) == frame.shape[1] == model.n_features_in_:
        raise TreevizError(f"X and feature_names must have {model.n_features_in_} columns.")
    return frame.set_axis(list(distinct(names, "columns")), axis="columns")


def ids_of(frame: pd.DataFrame, given: Iterable[object] | None) -> tuple[str | None, Array]:
    """As in `build`, an index of names or labels gives the IDs, and one that counts does not."""
    index = frame.index
    if given is None and only_counts_rows(index):
        return None, np.arange(1, len(frame) + 1)
    texts = distinct(index if given is None else given, "IDs")
    if len(texts) != len(frame):
        raise TreevizError("ids must have one item for each row of X.")
    return str(index.name or "id"), np.array(texts, dtype=object)


def distinct(names: Iterable[object], what: str) -> tuple[str, ...]:
    texts = tuple(map(clean, names))
    if repeated := [text for text, count in Counter(texts).items() if count > 1]:
        raise TreevizError(f"the {what} repeat {listed(repeated)}.")
    return texts
