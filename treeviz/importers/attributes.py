"""The tree's features as the user knows them: `cat__Sex_male` is the column Sex."""

from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from treeviz.base.errors import TreevizError, quoted
from treeviz.base.segments import Array, Floats, Ints
from treeviz.importers.origins import Origin
from treeviz.importers.preparation import Preparation, pick
from treeviz.table.column import clean
from treeviz.table.schema import Attribute


@dataclass(frozen=True, eq=False)
class Source:
    """An attribute, and the features that are made from it alone."""

    attribute: Attribute
    cells: Array
    """Its numbers or its codes, for every row."""
    features: list[int]
    column: int | None = None
    """Its place in X, or None where it is the feature itself."""
    categories: Array | None = None
    """Its values as X holds them."""

    @property
    def is_missing(self) -> Array:
        return np.isnan(self.cells) if self.categories is None else self.cells < 0


def sources_of(preparation: Preparation, split_features: Ints) -> list[Source]:
    """The columns of X in their order, and then the features that cannot be traced to one."""
    by_column: dict[int, dict[int, Origin]] = defaultdict(dict)
    is_split_on = set(split_features.tolist())
    for feature, origin in enumerate(preparation.origins):
        if origin is not None:
            lowest = origin.lowest if feature in is_split_on else None
            by_column[origin.column][feature] = replace(origin, lowest=lowest)
    traced = (_source(preparation, column, by_column[column]) for column in sorted(by_column))
    sources = [source for source in traced if source is not None]
    # A tree's tables have room only for as many branches as some attribute has values.
    values = (source.attribute.values for source in sources)
    if all(each is not None and len(each) < 2 for each in values):
        sources = []
    taken = {feature for source in sources for feature in source.features}
    rows = np.arange(len(preparation.rows))
    for feature in sorted(set(range(len(preparation.origins))) - taken):
        attribute = Attribute(clean(preparation.feature_names[feature]), None)
        sources.append(Source(attribute, pick(preparation.features, rows, feature), [feature]))
    return sources


def attribute_of_features(sources: list[Source]) -> Ints:
    places = {feature: at for at, source in enumerate(sources) for feature in source.features}
    return np.array([places[feature] for feature in range(len(places))])


def _source(preparation: Preparation, column: int, origins: dict[int, Origin]) -> Source | None:
    name, cells = preparation.names[column], preparation.rows.iloc[:, column]
    as_numbers = [at for at, origin in origins.items() if origin.categories is None]
    is_measured = any(not origins[at].is_indicator for at in as_numbers)
    if is_measured or (len(as_numbers) == len(origins) and cells.dtype.kind in "biuf"):
        numbers = _numbers(name, cells)
        limits = (each.lowest for each in origins.values() if each.lowest is not None)
        lowest = max(limits, default=None)
        if lowest is not None and (numbers < lowest).any():
            return None
        source_column = column if preparation.steps else None
        return Source(Attribute(name, None, lowest=lowest), numbers, as_numbers, source_column)
    categories = _categories(cells, list(origins.values()))
    texts = tuple(map(clean, categories))
    codes = pd.Index(categories, dtype=object).get_indexer(pd.Index(cells, dtype=object))
    # A table cannot tell " a" from "a", or None from NaN or "", and an encoder can.
    if not texts or len(set(texts)) < len(texts) or len(set(map(str, cells[codes < 0]))) > 1:
        return None
    return Source(Attribute(name, texts), codes, list(origins), column, categories)


def _numbers(name: str, cells: "pd.Series[Any]") -> Floats:
    try:
        return cells.to_numpy(float, na_value=np.nan)
    except (TypeError, ValueError):
        raise TreevizError(
            f"the model was fitted on numbers in {quoted(name)}, and X has other cells there. "
            "Pass the encoded X, or the whole Pipeline as the model."
        ) from None


def _categories(cells: "pd.Series[Any]", origins: list[Origin]) -> Array:
    """In the encoder's order. A blank is no value, nor is what only an imputer wrote."""
    held = cells.dropna().drop_duplicates()
    own = {value: value for value in held.to_numpy()}
    known = [
        own.get(value, value)
        for origin in origins
        for value in origin.categories or ()
        if value in own or value not in origin.fills
    ]
    values = [value for value in dict.fromkeys([*known, *own]) if clean(value)]
    if held.to_numpy().dtype.kind not in "biuf":
        return np.array(values, dtype=object)
    # scikit-learn takes pandas' own types of whole numbers as floats, and then insists on floats.
    is_whole = held.to_numpy().dtype.kind in "iu" and not isinstance(cells.dtype, np.dtype)
    return np.array(values, dtype=float if is_whole else None)
