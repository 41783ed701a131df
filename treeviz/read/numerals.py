"""A numeral is how a cell writes a number: 1,234.5 or 1.234,5, with or without a unit."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple
from unicodedata import normalize

from treeviz.table.schema import DecimalMark

NOT_AVAILABLE = {"na", "n/a", "#n/a", "nan", "null"}
MARKERS = {*NOT_AVAILABLE, "none", "-", "−", "–", "—"}
"""These words stand for a missing value among numbers."""
CURRENCY = re.compile(r"[A-Z]{0,2}[$€£¥₹₩₽₺₪]")
_WORD = r"[^\W\d_]{1,10}"
# 4th and 4pm are labels, which do not sort as their numbers do.
_UNIT = (
    rf"%|‰|°|{CURRENCY.pattern}|(?!(?i:st|nd|rd|th|am|pm)$)°?{_WORD}(?:/{_WORD})?(?:(?<=m)[23])?"
)
_DIGITS = r"[-+]?[.,]?[0-9][0-9.,' ]*?(?:[eE][-+]?[0-9]+)?"
_CELL = re.compile(rf"([-+]?)({CURRENCY.pattern}|) ?({_DIGITS})( ?(?:{_UNIT})|)")
_TYPOGRAPHY = str.maketrans("−–’", "--'")
# Made plain, 10³ would be 103.
_RAISED_DIGIT = re.compile(r"\d[⁰¹²³⁴-⁹]")
# Such a number depends on the decimal mark, as 1.500 does.
_AMBIGUOUS = re.compile(r"[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}")
_CELLS_TO_JUDGE_BY = 200


class Notation:
    def __init__(self, point: str, grouping: str) -> None:
        whole = rf"\d+|[1-9]\d{{0,2}}([{grouping}])\d{{3}}(?:\1\d{{3}})*"
        number = rf"[-+]?(?:(?:{whole})(?:[{point}]\d*)?|[{point}]\d+)(?:[eE][-+]?\d+)?"
        self.pattern = re.compile(number, re.ASCII)
        self._to_plain = str.maketrans(point, ".", grouping)

    def read(self, digits: str) -> float:
        """Return the number, or NaN if the digits are none in this notation."""
        is_number = self.pattern.fullmatch(digits)
        return float(digits.translate(self._to_plain)) if is_number else math.nan


NOTATIONS: dict[DecimalMark, Notation] = {
    "point": Notation(".", ", '"),
    "comma": Notation(",", ". '"),
}


class Numeral(NamedTuple):
    """-$1,200 has the prefix "$" and the digits "-1,200"."""

    prefix: str
    digits: str
    unit: str

    @property
    def proves(self) -> DecimalMark | None:
        """Return the only decimal mark with which this is a number."""
        marks = [mark for mark, each in NOTATIONS.items() if each.pattern.fullmatch(self.digits)]
        return marks[0] if len(marks) == 1 else None


def numeral(text: str) -> Numeral | None:
    found = _match(text)
    return Numeral(found[2], found[1] + found[3], found[4]) if found else None


def is_number(text: str) -> bool:
    # Most numbers are plain, and are told more quickly without the pattern.
    is_plain = text.isascii() and text.removeprefix("-").replace(".", "", 1).isdecimal()
    return is_plain or bool(_match(text))


def _match(text: str) -> re.Match[str] | None:
    if not text.isascii():
        if _RAISED_DIGIT.search(text):
            return None
        text = normalize("NFKC", text).translate(_TYPOGRAPHY)
    return _CELL.fullmatch(text)


def are_mostly_numerals(texts: Sequence[str]) -> bool:
    first = texts[:_CELLS_TO_JUDGE_BY]
    return 2 * sum(map(is_number, first)) >= len(first)


def notation_clue(texts: Sequence[str]) -> tuple[str, DecimalMark | None] | None:
    """Return a column's first cell that proves its decimal mark, or else the first in doubt."""
    if not are_mostly_numerals(texts):
        return None
    doubtful = None
    for text in texts:
        if not text.isdecimal() and (written := numeral(text)):
            if _AMBIGUOUS.fullmatch(written.digits):
                doubtful = doubtful or (text, None)
            elif mark := written.proves:
                return text, mark
    return doubtful
