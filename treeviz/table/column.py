"""A Column holds each distinct cell once, and a code for every row."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any
from unicodedata import normalize

import numpy as np

from treeviz.base.digits import shortest
from treeviz.base.segments import Array, Flags, Floats, Ints
from treeviz.table.scale import Scale
from treeviz.table.schema import MISSING, DecimalMark

# 3.0 is 3, but 3.000 may be three thousand.
_WHOLE_WITH_POINT = re.compile(r"(?![-+]?[1-9]\d{0,2}\.000$)([-+]?\d+)\.0+")
_INVISIBLE = "\ufeff\u200b\u200e\u200f\u2060"


def clean(cell: object) -> str:
    """Return a cell's text, without invisible characters, outer spaces or the .0 of 3.0."""
    text = str(cell).strip()
    if not text.isascii():
        text = normalize("NFC", text.strip(_INVISIBLE).replace("\xa0", " ").strip())
    if text.endswith("0") and "." in text and (whole := _WHOLE_WITH_POINT.fullmatch(text)):
        return whole[1]
    return text.replace("\r\n", "\n")


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    codes: Ints
    values: Array
    """The values are texts, or numbers if the source held those, in order of first appearance."""
    order: tuple[str, ...] | None = None
    """An ordered Categorical or a file's header may declare the order of the values."""
    has_number_cells: bool = False
    """Some of the texts may stand for a workbook's number cells, such as 1.234 or 10%."""
    decimal: DecimalMark | None = None
    """The decimal mark is None until the table's notation is decided."""
    scale: Scale | None = None
    """The other side of a diff holds its numbers on this scale."""
    untidy: tuple[str, ...] = ()
    """Cleaning changed these cells of the source by more than the spaces round them."""
    has_literal_question_mark: bool = False
    """The text ? is a value if the file has its own way to say that a cell is missing."""

    @classmethod
    def of_texts(cls, name: str, cells: Sequence[str]) -> "Column":
        """Each cell is cleaned, and a blank one is missing."""
        codes, distinct = _numbered(cells)
        return cls(name, codes, distinct).cleaned(distinct.tolist())

    def cleaned(self, cells: list[str]) -> "Column":
        """Return the column with these cells as its values, once each is cleaned."""
        texts = list(map(clean, cells))
        changed = (cell.strip(" ") for cell, text in zip(cells, texts, strict=True) if cell != text)
        untidy = tuple(cell for cell in changed if cell != clean(cell))
        return replace(self, untidy=untidy).renamed([text or None for text in texts])

    @property
    def holds_numbers(self) -> bool:
        return self.values.dtype != object

    @cached_property
    def texts(self) -> list[str]:
        if not self.holds_numbers:
            return list(self.values.tolist())
        spell = shortest if self.values.dtype.kind == "f" else str
        return list(map(spell, self.values.tolist()))

    @cached_property
    def known(self) -> Flags:
        return self.codes != MISSING

    @cached_property
    def is_unique(self) -> bool:
        return len(self.values) == len(self.codes)

    def counts(self, weights: Floats | None = None) -> Array:
        return np.bincount(self.codes + 1, weights, minlength=len(self.values) + 1)[1:]

    def spread(self, per_value: Array | Sequence[object], missing: object, dtype: Any) -> Array:
        """Give every row what its value was given."""
        lookup = np.empty(len(per_value) + 1, dtype=dtype)
        lookup[:-1], lookup[-1] = per_value, missing
        return lookup[self.codes]

    def filled(self, rows: Flags, text: str) -> "Column":
        """Return the column with `text` in these rows, as one value with any that had it."""
        texts = [*self.texts, text]
        codes = np.where(rows, np.intp(len(self.values)), self.codes)
        return replace(self, codes=codes, values=np.array(texts, dtype=object)).renamed(texts)

    def renamed(self, texts: Sequence[str | None]) -> "Column":
        """Give the values new texts. Those given the same merge, and None makes one missing."""
        merged, values = _numbered(texts)
        if len(values) == len(texts):
            return replace(self, values=values)
        return replace(self, codes=self.spread(merged, MISSING, self.codes.dtype), values=values)

    def without(self, markers: Collection[str]) -> "Column":
        """Return the column with the cells that hold one of these texts missing."""
        if self.has_literal_question_mark:
            markers = set(markers) - {"?"}
        if self.holds_numbers or not markers or set(markers).isdisjoint(self.texts):
            return self
        return self.keeping(np.array([text not in markers for text in self.texts], dtype=bool))

    def marked_missing(self, markers: Collection[str]) -> "Column":
        """Write ? for these texts, since a blank may be read as "not ticked"."""
        if self.holds_numbers:
            return self
        return self.renamed(["?" if text in markers else text for text in self.texts])

    def keeping(self, kept: Flags) -> "Column":
        """Return the column with the cells of all but the `kept` values missing."""
        if kept.all():
            return self
        codes = self.spread(np.where(kept, kept.cumsum() - 1, MISSING), MISSING, self.codes.dtype)
        return replace(self, codes=codes, values=self.values[kept])

    def take(self, rows: Flags) -> "Column":
        taken = replace(self, codes=self.codes[rows])
        count = len(taken.codes)
        first_rows = np.full(len(self.values) + 1, count)
        np.minimum.at(first_rows, taken.codes, np.arange(count))
        present = np.flatnonzero(first_rows[:-1] < count)
        seen = present[np.argsort(first_rows[present])]
        indexes = np.full(len(self.values), MISSING)
        indexes[seen] = np.arange(len(seen))
        codes = taken.spread(indexes, MISSING, self.codes.dtype)
        return replace(self, codes=codes, values=self.values[seen])


def _numbered(texts: Sequence[str | None]) -> tuple[Ints, Array]:
    """Return codes and the distinct texts: b, a, None, b get the codes 0, 1, MISSING, 0."""
    distinct = dict.fromkeys(texts)
    distinct.pop(None, None)
    code_type = np.min_scalar_type(-len(distinct) - 2)
    values = np.fromiter(distinct, dtype=object, count=len(distinct))
    if len(distinct) == len(texts):
        return np.arange(len(texts), dtype=code_type), values
    codes = dict(zip(distinct, range(len(distinct)), strict=True)) | {None: MISSING}
    return np.fromiter(map(codes.__getitem__, texts), dtype=code_type, count=len(texts)), values
