"""A marker is a text, such as ? or -99, that stands for a missing value."""

import re
from collections.abc import Collection, Sequence

import numpy as np

from treeviz.infer.numbers import read_numbers
from treeviz.options.option import split_lists
from treeviz.read.numerals import NOT_AVAILABLE, NOTATIONS, are_mostly_numerals
from treeviz.table.column import Column, clean
from treeviz.table.schema import DecimalMark
from treeviz.table.sheet import Sheet

SHORT_WORDS = {"no", "ok", "on", "up", "ja", "si", "sí"}
"""These are words, where other pairs of letters are codes."""
_NOT_BETWEEN_DIGITS = re.compile(r",(?!\d)|(?<!\d),|，")


def given_markers(items: Sequence[str], sheet: Sheet, mark: DecimalMark | None) -> list[str]:
    """Return what --missing names. A comma makes a list, unless it is in a cell or a number."""

    def is_one(text: str) -> bool:
        return bool(mark == "comma" and NOTATIONS[mark].pattern.fullmatch(text)) or any(
            not column.holds_numbers and text in column.texts for column in sheet.columns.values()
        )

    markers = ["?"]
    for item in map(clean, items):
        for part in [item] if is_one(item) else map(clean, _NOT_BETWEEN_DIGITS.split(item)):
            markers += [part] if is_one(part) else map(clean, split_lists([part]))
    return list(dict.fromkeys(markers))


def without(column: Column, markers: Collection[str], mark: DecimalMark | None) -> Column:
    """Make the markers' cells missing. A number matches by value: -99 covers -99.00."""
    column = column.without(markers)
    numbers = [number for text in markers if not np.isnan(number := _number(text, mark))]
    if not numbers or not (column.holds_numbers or are_mostly_numerals(column.texts)):
        return column
    reading = read_numbers(column)
    return column if reading.scale.dates else column.keeping(~np.isin(reading.written, numbers))


def without_question_marks(column: Column) -> Column:
    """An exercise marks a row to be predicted with the class ???."""
    texts = [] if column.holds_numbers else column.texts
    return column.without({text for text in texts if not text.strip("?？ ")})


def markers_in_text(markers: Collection[str], column: Column) -> list[str]:
    """Return the markers found among numbers that mean missing in this column of text too."""
    # NA is a region beside EU and AS, but not beside YES and NO.
    pairs = {text for text in column.texts if len(text) == 2 and text.isalpha()}
    codes = [text for text in pairs if text.casefold() not in SHORT_WORDS | NOT_AVAILABLE]
    cases = {tuple(map(str.isupper, text)) for text in codes}
    words = [marker for marker in markers if marker.casefold() in NOT_AVAILABLE]
    return [marker for marker in words if tuple(map(str.isupper, marker)) not in cases]


def _number(text: str, mark: DecimalMark | None) -> float:
    readings = (NOTATIONS[each].read(text) for each in (mark or "point", *NOTATIONS))
    return next((number for number in readings if not np.isnan(number)), np.nan)
