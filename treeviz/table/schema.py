"""What the codes of a table mean."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from treeviz.base.digits import threshold_text
from treeviz.base.segments import Flags, Ints

DecimalMark = Literal["point", "comma"]
MISSING = -1
UNSEEN = -2
MODEL_MISSING = "NaN"
"""Among the missing markers of an imported model that was fitted on missing values."""
INDEX_NAME = "index"
"""For a first column with no name, as pandas writes its index."""
MAX_COLUMNS = 10_000
MAX_CLASSES = 1_000


@dataclass(frozen=True)
class Attribute:
    name: str
    values: tuple[str, ...] | None
    """The categories in branch order, or None for a numeric attribute."""

    def threshold_text(self, threshold: float, margin: float) -> str:
        """A threshold as people read it. The nearest value lies `margin` away."""
        return threshold_text(threshold, margin)


@dataclass(frozen=True)
class Schema:
    target: str
    classes: tuple[str, ...]
    """Empty where the target is a number."""
    attributes: tuple[Attribute, ...]
    id_column: str | None = None
    """None where the IDs are only row numbers."""
    weight_column: str | None = None
    missing: tuple[str, ...] = ()
    fold_case: bool = True

    @property
    def is_regression(self) -> bool:
        return not self.classes

    @cached_property
    def names(self) -> list[str]:
        return [attribute.name for attribute in self.attributes]

    @cached_property
    def is_numeric(self) -> Flags:
        return np.array([attribute.values is None for attribute in self.attributes], dtype=bool)

    @cached_property
    def slots(self) -> Ints:
        """Each attribute's place among those of its kind."""
        return np.where(self.is_numeric, self.is_numeric.cumsum(), (~self.is_numeric).cumsum()) - 1

    @cached_property
    def branch_counts(self) -> Ints:
        return np.array([2 if a.values is None else len(a.values) for a in self.attributes])

    @cached_property
    def most_branches(self) -> int:
        return int(self.branch_counts.max())
