"""A table as coded arrays, and the schema that says what the codes mean."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from treeviz.segments import Array, Flags, Floats, Ints

if TYPE_CHECKING:
    from treeviz.data.sheet import Sheet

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


@dataclass(frozen=True)
class Schema:
    target: str
    classes: tuple[str, ...]
    attributes: tuple[Attribute, ...]
    id_column: str | None = None
    """None where the IDs are only row numbers."""
    weight_column: str | None = None
    missing: tuple[str, ...] = ()
    fold_case: bool = True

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


@dataclass(frozen=True, eq=False)
class Samples:
    ids: Array
    """Strings, or integers where they are row numbers."""
    classes: Ints
    weights: Floats

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def one_row(self) -> float:
        """The weight of one row: 1, or less where weights are shares and not counts."""
        return min(1.0, float(self.weights.min()))

    def ids_of(self, rows: Ints) -> list[str]:
        return list(map(str, self.ids[rows].tolist()))


@dataclass(frozen=True, eq=False)
class Table:
    schema: Schema
    samples: Samples
    codes: Ints
    """Category attributes x rows: an index into the values, MISSING or UNSEEN."""
    numbers: Floats
    """Numeric attributes x rows; NaN is missing."""
    sheet: "Sheet | None" = field(default=None, repr=False)
    """The same rows as text, with the columns that are not attributes."""
    ignored: tuple[str, ...] = ()
    """The columns that the user asked to leave out."""
    set_aside: tuple[str, ...] = ()
    """Those left out for nearly naming the rows."""

    @classmethod
    def of(
        cls,
        schema: Schema,
        samples: Samples,
        columns: Iterable[Array],
        sheet: "Sheet | None" = None,
    ) -> "Table":
        numeric = int(schema.is_numeric.sum())
        code_type = np.min_scalar_type(-schema.most_branches - 2)
        codes = np.empty((len(schema.attributes) - numeric, len(samples)), dtype=code_type)
        numbers = np.empty((numeric, len(samples)))
        for column, is_numeric, slot in zip(columns, schema.is_numeric, schema.slots, strict=True):
            (numbers if is_numeric else codes)[slot] = column
        return cls(schema, samples, codes, numbers, sheet)

    def column(self, attribute: int) -> Array:
        kind = self.numbers if self.schema.is_numeric[attribute] else self.codes
        return kind[self.schema.slots[attribute]]

    def take(self, rows: Ints) -> "Table":
        samples = self.samples
        taken = Samples(samples.ids[rows], samples.classes[rows], samples.weights[rows])
        return Table(self.schema, taken, self.codes.take(rows, 1), self.numbers.take(rows, 1))
