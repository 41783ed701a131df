"""A boosted model reads categories and missing values itself, after any steps of a pipeline."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from treeviz.base.errors import TreevizError, listed, quoted
from treeviz.base.segments import Floats
from treeviz.importers.rows import frame_of
from treeviz.table.column import clean


@dataclass(frozen=True, eq=False)
class Inputs:
    """Inputs say which features a model takes, and how it turns them into numbers."""

    count: int
    names: Sequence[str] | None = None
    categories: Mapping[int, Sequence[Any] | None] = field(default_factory=dict)
    """Each categorical feature has its values in order of code, or None if they are not saved."""
    missing: float = np.nan
    """This number means a missing value, as NaN does."""
    absent: float = 0.0
    """A cell that a sparse matrix leaves out has this value."""
    codes_can_be_missing: bool = True
    """A category whose code is the `missing` number is missing too."""
    category_lists: Sequence[Sequence[Any]] = ()
    """LightGBM saves the values of each of pandas' categorical columns, but not which it was."""
    confirm: Callable[[int, list[Any]], bool] | None = None
    """This tells whether a feature's unsaved categories are these, from what is left of them.

    With no categories, it tells whether the feature was given as codes.
    """
    guessed: tuple[str, ...] = ()
    """These columns were coded in an order that nothing has confirmed."""

    @classmethod
    def of(cls, step: Any) -> "Inputs":
        """Read what a step of scikit-learn remembers of its X. An Ensemble has its own inputs."""
        if isinstance(own := getattr(step, "inputs", None), Inputs):
            return own
        names = getattr(step, "feature_names_in_", None)
        return cls(getattr(step, "n_features_in_", 0), None if names is None else list(names))

    def with_categories_of(self, features: Any) -> "Inputs":
        """Fill in the categories that the model did not save, as pandas would code them."""
        frame, categories, guessed = frame_of(features), dict(self.categories), []
        categories |= self._placed_lists(frame)
        for at in [at for at, values in categories.items() if values is None]:
            if (cells := frame.iloc[:, at]).dtype.kind not in "biuf":
                categories[at] = values = list(cells.astype("category").cat.categories)
                if cells.dtype != "category" and not (self.confirm and self.confirm(at, values)):
                    guessed.append(str(cells.name))
            elif self.confirm and not self.confirm(at, []):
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

    def dense(self, features: Any) -> Any:
        if not hasattr(features, "tocoo"):
            return features
        cells, matrix = features.tocoo(), np.full(features.shape, self.absent, order="F")
        matrix[cells.row, cells.col] = cells.data
        return matrix

    def matrix(self, features: Any) -> Floats:
        """Give rows x features, with codes for categories. An unknown category is missing."""
        frame = frame_of(self.dense(features))
        matrix = np.empty(frame.shape, order="F")
        for at, (name, cells) in enumerate(frame.items()):
            if (values := self.categories.get(at)) is None:
                matrix[:, at] = numbers_of(str(name), cells)
            else:
                code_of = {clean(value): code for code, value in enumerate(values)}
                code_of |= {value: code for code, value in enumerate(values)}
                indices, held = pd.factorize(cells)
                codes = [code_of.get(each, code_of.get(clean(each), np.nan)) for each in held]
                matrix[:, at] = np.append(codes, np.nan)[indices]
            if self.codes_can_be_missing or at not in self.categories:
                matrix[matrix[:, at] == self.missing, at] = np.nan
        return matrix


def numbers_of(name: str, cells: "pd.Series[Any]") -> Floats:
    try:
        return cells.to_numpy(float, na_value=np.nan)
    except (TypeError, ValueError):
        raise TreevizError(
            f"the model was fitted on numbers in {quoted(name)}, and X has other cells there. "
            "Pass the encoded X, or the whole Pipeline as the model."
        ) from None
