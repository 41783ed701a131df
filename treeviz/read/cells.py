"""Most formats give rows of cells, which are then turned into columns."""

from dataclasses import replace
from decimal import Decimal
from itertools import islice
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from treeviz.table.column import Column
from treeviz.table.sheet import Sheet, check_width

HEAD_ROWS = 200
"""A table is judged by this many of its rows."""
Row: TypeAlias = list[str]
"""A row's cells are trimmed. It may stop short of the other rows."""


class Skipped(NamedTuple):
    """A run of a long text's rows is not read, if they are as wide as those round them."""

    start: int = 0
    rows: int = 0
    lines: int = 0


class Grid(NamedTuple):
    """A grid is all the rows of a text or a worksheet, before the table is found among them."""

    name: str
    rows: list[Row]
    skipped: Skipped = Skipped()

    def position(self, index: int) -> int:
        """Return a row's index in the file."""
        return index + self.skipped.rows * (index >= self.skipped.start)

    def line(self, index: int) -> int:
        """Return the line on which a row begins, given that cells may hold line breaks."""
        breaks = sum("".join(row).count("\n") for row in self.rows[:index])
        return 1 + index + breaks + self.skipped.lines * (index >= self.skipped.start)


class Number(str):
    """A workbook's cell holds a true number, where text such as 1.200 could be read two ways."""

    __slots__ = ()

    @classmethod
    def of(cls, value: float) -> "Number":
        """Excel shows 15 digits, and any more are noise from arithmetic: 0.1 + 0.2 is 0.3."""
        return cls(int(value) if value % 1 == 0 and abs(value) < 2**53 else f"{value:.15g}")

    @classmethod
    def percentage(cls, number: str) -> "Number":
        """Write 0.35 as 35%."""
        return cls(f"{Decimal(number).scaleb(2):f}%")

    @property
    def value(self) -> int | float | str:
        if self.endswith("%"):
            return str(self)
        return int(self) if self.lstrip("-").isdecimal() else float(self)


def trimmed(cell: str) -> str:
    """Trim spaces, as a database would. Other white space stays, so that SQL can be told of it."""
    return "" if cell.isspace() else cell.strip(" ")


def cell_at(row: Row, column: int) -> str:
    return row[column] if column < len(row) else ""


def within(rows: list[Row], columns: range) -> list[Row]:
    """Cut the rows down to these columns."""
    if columns.start == 0 and max(map(len, rows), default=0) <= columns.stop:
        return rows
    return [row[columns.start : columns.stop] for row in rows]


def reach(row: Row) -> int:
    """Return how many cells a row has, up to its last filled one."""
    return next((len(row) - back for back, cell in enumerate(reversed(row)) if cell), 0)


def head_of(rows: list[Row], start: int = 0) -> list[Row]:
    """Return the first rows, from `start` on, that are not empty."""
    return list(islice(filter(any, islice(rows, start, None)), HEAD_ROWS))


def next_filled(rows: list[Row], start: int = 0) -> int:
    """Return the index of the next row that is not empty, or else the number of rows."""
    return next((index for index in range(start, len(rows)) if any(rows[index])), len(rows))


def sheet_of_rows(name: str, names: list[str], rows: list[Row]) -> Sheet:
    check_width(name, len(names))
    rows = [row + [""] * (len(names) - len(row)) for row in rows]

    def as_frame() -> Any:
        import pandas as pd

        frame = pd.DataFrame(rows, columns=names, dtype=object)
        return frame.map(lambda cell: cell.value if isinstance(cell, Number) else cell)

    return Sheet.of(name, list(map(_column, names, zip(*rows, strict=True))), as_frame)


def _column(name: str, cells: tuple[str, ...]) -> Column:
    column, kinds = Column.of_texts(name, cells), set(map(type, filter(None, cells)))
    if kinds == {Number} and "%" not in "".join(column.texts):
        return replace(column, values=np.array([Number(text).value for text in column.texts]))
    return replace(column, has_number_cells=Number in kinds)
