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
    """SQL must know how a table wrote an attribute's cells, to read them alike."""

    missing: tuple[str, ...] = ()
    """These texts meant a missing value. A blank is the empty one."""
    spellings: tuple[tuple[str, str], ...] = ()
    """Each pair is another text for a category, and the value that it was read as."""
    is_plain: bool = True
    """SQL can read all of its numbers or dates."""
    fits_float32: bool | None = None
    """A float32 can stand for each of its numbers. This is None if that is not known."""


@dataclass(frozen=True)
class Attribute:
    name: str
    values: tuple[str, ...] | None
    """The categories are in branch order. A numeric attribute has None."""
    scale: Scale = PLAIN
    marks: str | None = field(default=None, compare=False)
    """Its numbers hold this punctuation, such as "," for 1,200. None means not known."""
    lowest: float | None = field(default=None, compare=False)
    """If a model took its logarithm or root, thresholds do not follow the model below this."""
    blank: str | None = None
    """In a column that is ticked or left blank, a blank cell stands for this value."""
    written: Written | None = field(default=None, compare=False)
    """An imported model has None, and so has a tree that was saved without it."""
    is_ordered: bool = field(default=False, compare=False)
    """A binary split may part its categories only at a point in their order."""


@dataclass(frozen=True)
class Schema:
    target: str
    classes: tuple[str, ...]
    """There are no classes if the target is a number."""
    attributes: tuple[Attribute, ...]
    id_column: str | None = None
    """There is no such column if the IDs are only row numbers."""
    weight_column: str | None = None
    missing: tuple[str, ...] = ()
    fold_case: bool = True
    decimal: DecimalMark | Literal["either"] | None = field(default=None, compare=False)
    """The decimal mark is "either" if no cell showed it, and None if it is not recorded."""
    target_scale: Scale = PLAIN
    truths_are_numbers: bool = False
    """True and false count as 1 and 0, as they do for scikit-learn."""
    count_column: str | None = None
    """This column says how many samples each row stands for."""
    left_out: tuple[str, ...] | None = field(default=None, compare=False)
    """These columns were ignored or set aside. None means that they are not recorded."""
    has_declared_classes: bool = field(default=False, compare=False)
    """The table declared the order of the classes, which otherwise is that of its rows."""

    @property
    def decimal_mark(self) -> DecimalMark | None:
        return None if self.decimal == "either" else self.decimal

    @property
    def is_regression(self) -> bool:
        return not self.classes

    def find_class(self, wanted: object, flag: str) -> str:
        """Find the class that a flag names, in any letter case. In Python, 1.0 and True name 1."""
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
        """Number each attribute among those of its kind: the numeric ones, or the categories."""
        return np.where(self.is_numeric, self.is_numeric.cumsum(), (~self.is_numeric).cumsum()) - 1

    @cached_property
    def branch_counts(self) -> Ints:
        return np.array([2 if a.values is None else len(a.values) for a in self.attributes])

    @cached_property
    def most_branches(self) -> int:
        """An imported split may part a lone value from the missing cells, so this is at least 2."""
        return int(self.branch_counts.max(initial=2))
