"""Which cells are numbers, in the notations that spreadsheets write."""

import re
from dataclasses import dataclass
from unicodedata import normalize

import numpy as np

from treeviz.base.errors import TreevizError, quoted
from treeviz.base.segments import Flags, Floats
from treeviz.read.column import Column
from treeviz.read.sheet import Sheet

FEW_VALUES = 5
_MARKERS = {"na", "n/a", "#n/a", "nan", "null", "none", "-"}
_UNITS = "$€£¥% "


@dataclass(frozen=True)
class _Notation:
    pattern: re.Pattern[str]
    to_plain: dict[int, int | None]

    @classmethod
    def of(cls, point: str, grouping: str) -> "_Notation":
        whole = rf"[1-9]\d{{0,2}}(?:[{grouping}]\d{{3}})+|\d+"
        number = rf"[-+]?(?:(?:{whole})(?:[{point}]\d*)?|[{point}]\d+)(?:[eE][-+]?\d+)?"
        return cls(re.compile(number, re.ASCII), str.maketrans(point, ".", grouping))

    def read(self, texts: list[str]) -> Floats:
        match, to_plain = self.pattern.fullmatch, self.to_plain
        return np.array(
            [float(text.translate(to_plain)) if match(text) else np.nan for text in texts]
        )


_POINT = _Notation.of(".", ", '")
_COMMA = _Notation.of(",", ". '")


@dataclass(frozen=True, eq=False)
class Reading:
    """A column's values as numbers, NaN where they are none."""

    column: Column
    numbers: Floats
    is_marker: Flags

    @property
    def is_stray(self) -> Flags:
        return np.isnan(self.numbers) & ~self.is_marker

    @property
    def distinct(self) -> Floats:
        return self.numbers[~np.isnan(self.numbers)]

    @property
    def markers(self) -> list[str]:
        return [self.column.texts[value] for value in np.flatnonzero(self.is_marker)]

    @property
    def is_whole(self) -> bool:
        return bool((self.distinct == np.floor(self.distinct)).all())

    @property
    def is_numbers(self) -> bool:
        """All numbers, or so nearly all that the rest must be slips."""
        if not self.is_stray.any():
            return len(self.distinct) > 0
        if len(self.distinct) <= FEW_VALUES:
            return False
        counts = self.column.counts()
        return bool(counts[self.is_stray].sum() <= 0.1 * counts[~self.is_marker].sum())

    def per_row(self, sheet: Sheet, advice: str) -> Floats:
        if self.is_stray.any():
            value = int(np.argmax(self.is_stray))
            raise TreevizError(
                f"{sheet.name}, row {sheet.row_of(self.column, value)}: "
                f"{quoted(self.column.texts[value])} in column {quoted(self.column.name)} "
                f"is not a number. {advice}"
            )
        return self.column.spread(self.numbers, np.nan, float)


def read_numbers(column: Column, decimal_comma: bool) -> Reading:
    is_marker = np.zeros(len(column.values), dtype=bool)
    if column.holds_numbers:
        numbers = column.values.astype(float)
    else:
        texts = [_without_unit(text) for text in column.texts]
        usual, other = (_COMMA, _POINT) if decimal_comma else (_POINT, _COMMA)
        numbers = usual.read(texts)
        unread = np.flatnonzero(np.isnan(numbers)).tolist()
        is_marker[unread] = [texts[value].casefold() in _MARKERS for value in unread]
        if any(other.pattern.fullmatch(texts[value]) for value in unread):
            numbers = min(numbers, other.read(texts), key=lambda read: int(np.isnan(read).sum()))
    return Reading(column, np.where(np.isinf(numbers), np.nan, numbers), is_marker)


def _without_unit(text: str) -> str:
    if not text.isascii():
        text = normalize("NFKC", text).replace("−", "-").replace("’", "'")
    return "-" + text[2:] if text[:2] in ("-$", "-€", "-£", "-¥") else text.strip(_UNITS)
