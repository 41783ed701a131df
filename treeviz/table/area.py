"""Cells and rectangles of cells have the addresses that a spreadsheet shows, such as B3:F20."""

import re
from dataclasses import dataclass

from treeviz.base.errors import TreevizError, quoted

_RANGE = re.compile(r"([A-Z]{1,3})([1-9]\d{0,9})?:([A-Z]{1,3})([1-9]\d{0,9})?")


@dataclass(frozen=True)
class Area:
    """An area is a rectangle of cells. Its rows and columns count from 0."""

    rows: range
    columns: range

    @classmethod
    def named(cls, text: str, height: int) -> "Area":
        """Parse B3:F20, or B3:F and B:F, which go down to the last of `height` rows."""
        if match := _RANGE.fullmatch(re.sub(r"[$\s]", "", text.upper().replace("：", ":"))):
            left, top, right, bottom = match.groups()
            rows = range(int(top or 1) - 1, int(bottom) if bottom else 2**40)
            columns = range(column_number(left), column_number(right) + 1)
            if rows and columns:
                return cls(range(rows.start, min(rows.stop, height)), columns)
        raise TreevizError(
            f"--range takes the table's first and last cell, such as B3:F20, not {quoted(text)}."
        )

    def __str__(self) -> str:
        first = address(self.rows.start, self.columns.start)
        return f"{first}:{address(self.rows.stop - 1, self.columns.stop - 1)}"


def address(row: int, column: int) -> str:
    return f"{column_letters(column)}{row + 1}"


def column_letters(column: int) -> str:
    """Return a column's letters: A to Z, then AA."""
    before = column_letters(column // 26 - 1) if column >= 26 else ""
    return before + chr(ord("A") + column % 26)


def column_number(letters: str) -> int:
    before = column_number(letters[:-1]) + 1 if len(letters) > 1 else 0
    return 26 * before + ord(letters[-1]) - ord("A")
