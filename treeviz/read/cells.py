"""Most formats give rows of cells, which are then turned into columns."""

from dataclasses import replace
from decimal import Decimal
from typing import Any, TypeAlias

import numpy as np

from treeviz.table.column import Column
from treeviz.table.sheet import check_width

Row: TypeAlias = list[str]
"""A row's cells have no spaces round them. It may stop short of the other rows."""


class Number(str):
    """A workbook's cell holds a true number, where text such as 1.200 could be read two ways."""

    __slots__ = ()

    @classmethod
    def of(cls, value: float) -> "Number":
        return cls(int(value) if value % 1 == 0 and abs(value) < 2**53 else value)

    @property
    def value(self) -> int | float:
        return int(self) if self.lstrip("-").isdecimal() else float(self)


class Percentage(str):
    """A workbook shows this number as a percentage."""

    __slots__ = ()

    @classmethod
    def of(cls, number: str) -> "Percentage":
        """Write 0.35 as 35%. Excel keeps 15 digits, and any more are noise from arithmetic."""
        return cls(f"{Decimal(f'{float(number):.15g}').scaleb(2):f}%")


class Padded(str):
    """This cell had white space round it that a database would not trim, such as a tab."""

    source: str


def trimmed(cell: str) -> str:
    text = cell.strip()
    if text == cell or text == cell.strip(" "):
        return text
    padded = Padded(text)
    padded.source = cell.strip(" ")
    return padded


def stripped(cells: list[str]) -> Row:
    row = list(map(str.strip, cells))
    return row if row == cells else list(map(trimmed, cells))


def cell_at(row: Row, column: int) -> str:
    return row[column] if column < len(row) else ""


def within(row: Row, columns: range) -> Row:
    """Return a cell for each of the columns."""
    if columns.start == 0 and len(row) == columns.stop:
        return row
    cells = row[columns.start : columns.stop]
    return cells + [""] * (len(columns) - len(cells))


def reach(row: Row) -> int:
    """Return how many cells a row has, up to its last filled one."""
    return next((len(row) - back for back, cell in enumerate(reversed(row)) if cell), 0)


def columns_of_rows(name: str, names: list[str], rows: list[Row]) -> list[Column]:
    """Turn rows that each have a cell for every name into columns."""
    check_width(name, len(names))
    return list(map(_column, names, zip(*rows, strict=True)))


def _column(name: str, cells: tuple[str, ...]) -> Column:
    column, kinds = Column.of_texts(name, cells), set(map(type, filter(None, cells)))
    padded = dict.fromkeys(cell.source for cell in cells if isinstance(cell, Padded))
    column = replace(column, untidy=(*column.untidy, *padded))
    if kinds == {Number}:
        return replace(column, values=np.array([Number(text).value for text in column.texts]))
    return replace(column, has_number_cells=bool(kinds & {Number, Percentage}))


def frame_of_rows(names: list[str], rows: list[Row]) -> Any:
    import pandas as pd

    values = [[cell.value if isinstance(cell, Number) else cell for cell in row] for row in rows]
    return pd.DataFrame(values, columns=names)
