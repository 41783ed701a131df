"""Inputs say which columns a model takes, and how it turns their cells into numbers."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from treeviz.base.errors import TreevizError, listed
from treeviz.base.segments import Floats
from treeviz.importers.rows import codes_of, frame_of, spellings
from treeviz.table.column import Column
from treeviz.table.sheet import match_name


@dataclass(frozen=True, eq=False)
class Inputs:
    """A model takes `count` columns, which is 0 where it does not say."""

    count: int
    names: Sequence[str] | None = None
    categories: Mapping[int, Sequence[Any] | None] = field(default_factory=dict)
    """Each categorical feature has its values in order of code, or None if they are not saved."""
    missing: float = np.nan
    """This number means a missing value, as NaN does."""
    codes_can_be_missing: bool = True
    """A category whose code is the `missing` number is missing too."""
    absent: float | None = 0.0
    """A cell that a sparse matrix leaves out has this value. With None, the matrix stays sparse."""
    category_lists: Sequence[Sequence[Any]] = ()
    """LightGBM saves the values of each of pandas' categorical columns, but not which it was."""
    confirm: Callable[[int, list[Any]], bool] | None = None
    """This tells whether a feature's unsaved categories are these or, given none, were codes."""
    guessed: tuple[str, ...] = ()
    """These columns were coded in an order that nothing has confirmed."""

    @classmethod
    def of(cls, step: Any) -> "Inputs":
        """Read what a step of scikit-learn remembers of its X. A FittedModel has its own inputs."""
        if isinstance(own := getattr(step, "inputs", None), Inputs):
            return own
        names = getattr(step, "feature_names_in_", None)
        return cls(getattr(step, "n_features_in_", 0), None if names is None else list(names))

    def found_in(self, columns: Sequence[str], source: str) -> dict[str, str]:
        """Match each of the model's names to a column. LightGBM writes _ for each space."""
        spaced = {each.replace(" ", "_"): each for each in columns} | {c: c for c in columns}
        names = [spaced.get(name, name) for name in self.names or ()]
        found = {name: spaced.get(name) or match_name(name, columns) or "" for name in names}
        if absent := [name for name in names if found[name] not in spaced]:
            raise TreevizError(f"{source} lacks columns that the model takes: {listed(absent)}.")
        return found

    def categories_for(self, at: int, column: Column) -> Sequence[Any]:
        """Give a feature's saved categories. Of LightGBM's lists, its own shares the most cells."""
        if at not in self.categories:
            return ()
        cells, lists = set(column.texts), [(), *self.category_lists]
        return self.categories[at] or max(lists, key=lambda each: len(cells & spellings(*each)))

    def with_categories_of(self, frame: pd.DataFrame) -> "Inputs":
        """Fill in the categories that the model did not save, as pandas would code them."""
        categories, guessed = {**self.categories, **self._placed_lists(frame)}, []
        for at in [at for at, values in categories.items() if values is None]:
            cells = frame.iloc[:, at]
            are_codes = cells.dtype.kind in "biuf"
            values = [] if are_codes else list(cells.astype("category").cat.categories)
            categories[at] = None if are_codes else values
            is_confirmed = self.confirm(at, values) if self.confirm else are_codes
            if cells.dtype != "category" and not is_confirmed:
                guessed.append(str(cells.name))
        return replace(self, categories=categories, guessed=tuple(guessed))

    def refuse_guesses(self) -> None:
        if self.guessed:
            raise TreevizError(
                f"the model does not name the categories of {listed(self.guessed)}, and these rows "
                "do not prove their order. In Python, give a DataFrame with the categorical types "
                "that it was fitted on."
            )

    def _placed_lists(self, frame: pd.DataFrame) -> dict[int, Sequence[Any]]:
        """Find the column of each list. A table from a file has lost pandas' types."""
        if not self.category_lists:
            return {}
        typed = {at for at, kind in enumerate(frame.dtypes) if kind == "category"}
        texts = {at for at, kind in enumerate(frame.dtypes) if kind.kind not in "biuf"}
        for columns in (typed, texts | set(self.categories), texts):
            if len(columns) == len(self.category_lists):
                return dict(zip(sorted(columns), self.category_lists, strict=True))
        raise TreevizError(
            f"the model was fitted on {len(self.category_lists)} of pandas' category columns, and "
            "does not say which. Pass a DataFrame in which just those have that type."
        )

    def frame(self, features: Any) -> pd.DataFrame:
        if self.absent is None or not hasattr(features, "tocoo"):
            return frame_of(features)
        cells, matrix = features.tocoo(), np.full(features.shape, self.absent, order="F")
        matrix[cells.row, cells.col] = cells.data
        return frame_of(matrix)

    def matrix(self, features: Any) -> Any:
        """Give rows x features, with codes for categories. An unknown category is missing."""
        if self.absent is None and hasattr(features, "tocsr"):
            return features.tocsr().astype(float, copy=False)
        frame = self.frame(features).copy(deep=False)
        for at, values in self.categories.items():
            if values is not None:
                frame.isetitem(at, codes_of(frame.iloc[:, at], values))
        matrix = np.array(numbers_of(frame), order="F")
        is_missing = matrix == self.missing
        is_missing[:, list(self.categories)] &= self.codes_can_be_missing
        matrix[is_missing] = np.nan
        return matrix


def numbers_of(cells: "pd.DataFrame | pd.Series[Any]") -> Floats:
    try:
        return cells.to_numpy(float, na_value=np.nan)
    except (TypeError, ValueError):
        names = list(pd.DataFrame(cells).select_dtypes(exclude=["number", "bool"]))
        raise TreevizError(
            f"the model was fitted on numbers in {listed(names)}, and X has other cells there. "
            "Pass the encoded X, or the whole Pipeline as the model."
        ) from None
