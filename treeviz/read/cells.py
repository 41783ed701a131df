"""Rows of cells as a file holds them, and their addresses as a spreadsheet shows them."""

import re
from dataclasses import dataclass
from decimal import Decimal
from typing import TypeAlias

from treeviz.base.errors import TreevizError, quoted

Row: TypeAlias = list[str]
"""Cells without the spaces round them. A row may stop short of the others."""

_RANGE = re.compile(r"([A-Z]{1,3})([1-9]\d{0,9})?:([A-Z]{1,3})([1-9]\d{0,9})?")


class Number(str):
    """A workbook's cell that holds a number, where text such as 1.200 could be read two ways."""

    __slots__ = ()

    @classmethod
    def of(cls, value: float) -> "Number":
        return cls(int(value) if value % 1 == 0 and abs(value) < 2**53 else value)

    @property
    def value(self) -> int | float:
        return int(self) if self.lstrip("-").isdecimal() else float(self)


class Percentage(str):
    """A workbook's number that is shown as a percentage."""

    __slots__ = ()

    @classmethod
    def of(cls, number: str) -> "Percentage":
        """0.35 gives 35%. Excel keeps 15 digits, and any after them are noise from arithmetic."""
        return cls(f"{Decimal(f'{float(number):.15g}').scaleb(2):f}%")


class Padded(str):
    """A cell that had white space round it which a database would not trim, such as a tab."""

    source: str


@dataclass(frozen=True)
class Area:
    """A rectangle of cells. Rows and columns count from 0."""

    rows: range
    columns: range

    @classmethod
    def named(cls, text: str, height: int) -> "Area":
        """B3:F20, or B3:F and B:F, which go down to the last of `height` rows."""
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
    """A to Z, then AA."""
    before = column_letters(column // 26 - 1) if column >= 26 else ""
    return before + chr(ord("A") + column % 26)


def column_number(letters: str) -> int:
    before = column_number(letters[:-1]) + 1 if len(letters) > 1 else 0
    return 26 * before + ord(letters[-1]) - ord("A")


def trimmed(cell: str) -> str:
    text = cell.strip()
    if text == cell or text == cell.strip(" "):
        return text
    padded = Padded(text)
    padded.source = cell.strip(" ")
    return padded


def stripped(cells: list[str]) -> Row:
    return list(map(trimmed, cells))


def cell_at(row: Row, column: int) -> str:
    return row[column] if column < len(row) else ""


def within(row: Row, columns: range) -> Row:
    """A cell for each of the columns."""
    if columns.start == 0 and len(row) == columns.stop:
        return row
    cells = row[columns.start : columns.stop]
    return cells + [""] * (len(columns) - len(cells))


def reach(row: Row) -> int:
    """How many cells a row has, up to its last filled one."""
    return next((len(row) - back for back, cell in enumerate(reversed(row)) if cell), 0)
