"""A Schema tells what the codes and numbers of a table mean."""

from dataclasses import dataclass, field
from functools import cached_property
from numbers import Real
from typing import Literal

import numpy as np

from treeviz.base.errors import TreevizError, listed, quoted
from treeviz.base.segments import Flags, Ints
from treeviz.base.text import folded
from treeviz.table.scale import PLAIN, Scale

DecimalMark = Literal["point", "comma"]
MISSING = -1
UNSEEN = -2
INDEX_NAME = "index"
"""A first column with no name, as pandas writes its index, gets this one."""
MAX_COLUMNS = 10_000
MAX_CLASSES = 1_000


@dataclass(frozen=True)
class Written:
    """How a table wrote an attribute's cells, which SQL must know to read them alike."""

    missing: tuple[str, ...] = ()
    """The texts that meant a missing value, with "" for a blank."""
    spellings: tuple[tuple[str, str], ...] = ()
    """The other texts of its categories, each with the value that it was read as."""
    is_plain: bool = True
    """Whether SQL can read all of its numbers or dates."""
    fits_float32: bool | None = None
    """Whether a float32 can stand for each of its numbers. None where that is not known."""


@dataclass(frozen=True)
class Attribute:
    name: str
    values: tuple[str, ...] | None
    """The categories in branch order, or None for a numeric attribute."""
    scale: Scale = PLAIN
    """What a numeric attribute's numbers stand for."""
    marks: str | None = field(default=None, compare=False)
    """The punctuation in its numbers, such as "," for 1,200. None where that is not known."""
    lowest: float | None = field(default=None, compare=False)
    """Where a model took its logarithm or root: below this, thresholds do not follow the model."""
    blank: str | None = None
    """In a column that is ticked or left blank, the value that a blank cell stands for."""
    written: Written | None = field(default=None, compare=False)
    """None for an imported model, and for a tree that was saved without it."""
    is_ordered: bool = field(default=False, compare=False)
    """Whether a binary split may part its categories only at a point in their order."""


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
    decimal: DecimalMark | Literal["either"] | None = field(default=None, compare=False)
    """The table's decimal mark: "either" where no cell showed it, None where it is not recorded."""
    target_scale: Scale = PLAIN
    """What the target's numbers stand for, where it has no classes."""
    truths_are_numbers: bool = False
    """Whether true and false count as 1 and 0, as they do for scikit-learn."""
    count_column: str | None = None
    """The column that says how many samples each row stands for."""
    left_out: tuple[str, ...] | None = field(default=None, compare=False)
    """The names of the columns that were ignored or set aside, or None if they are not recorded."""
    has_declared_classes: bool = field(default=False, compare=False)
    """Whether the table declared the order of the classes, which otherwise is that of its rows."""

    @property
    def decimal_mark(self) -> DecimalMark | None:
        return None if self.decimal == "either" else self.decimal

    @property
    def is_regression(self) -> bool:
        return not self.classes

    def find_class(self, wanted: object, flag: str) -> str:
        """The class that a flag names, in any letter case. In Python, 1.0 and True name 1."""
        if self.is_regression:
            raise TreevizError(f"{flag} is for classes, and {quoted(self.target)} is a number.")
        texts = [str(wanted).strip()]
        if isinstance(wanted, Real | np.bool_) and float(wanted).is_integer():
            texts.append(str(int(float(wanted))))
        alike = {folded(name): name for name in self.classes}
        for text in texts:
            if found := text if text in self.classes else alike.get(folded(text)):
                return found
        raise TreevizError(
            f"{flag} names {quoted(wanted)}, which is no class of {quoted(self.target)}. "
            f"They are {listed(self.classes, most=12)}."
        )

    @cached_property
    def names(self) -> list[str]:
        return [attribute.name for attribute in self.attributes]

    @property
    def used_columns(self) -> list[str]:
        """These columns have a role: the attributes, target, IDs, weights and counts."""
        roles = (self.target, self.id_column, self.weight_column, self.count_column)
        return [*self.names, *filter(None, roles)]

    @cached_property
    def is_numeric(self) -> Flags:
        return np.array([attribute.values is None for attribute in self.attributes], dtype=bool)

    @cached_property
    def is_ordered(self) -> Flags:
        return np.array([attribute.is_ordered for attribute in self.attributes], dtype=bool)

    @cached_property
    def column_indices(self) -> Ints:
        """Each attribute's index among those of its kind: the numeric ones, or the categories."""
        return np.where(self.is_numeric, self.is_numeric.cumsum(), (~self.is_numeric).cumsum()) - 1

    @cached_property
    def branch_counts(self) -> Ints:
        return np.array([2 if a.values is None else len(a.values) for a in self.attributes])

    @cached_property
    def most_branches(self) -> int:
        """An imported split may part a lone value from the missing cells, so this is at least 2."""
        return int(self.branch_counts.max(initial=2))
