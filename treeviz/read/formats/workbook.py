"""A workbook has several sheets, of which one holds the table."""

from collections.abc import Collection
from typing import Protocol

from treeviz.base.errors import TreevizError, listed, quoted, suggestion
from treeviz.base.notes import warn
from treeviz.options.reading import ReadOptions
from treeviz.read.block.find import read_block
from treeviz.read.cells import Row
from treeviz.table.area import address
from treeviz.table.sheet import Sheet

_ALWAYS_AFFORDABLE = 2_000_000
_MOST_EMPTY_CELLS_FOR_EACH_FILLED = 50


class Workbook(Protocol):
    names: list[str]
    """These are the names of all its sheets, in order."""
    hidden: set[str]

    def rows(self, name: str) -> list[Row]:
        """Return the rows from cell A1 on. A cell merged down several rows is in each of them."""


def read_workbook(name: str, book: Workbook, options: ReadOptions) -> Sheet:
    if options["sheet"] is None:
        rows = _first_table(name, book)
    else:
        rows = book.rows(_sheet_name(name, book.names, str(options["sheet"])))
    return read_block(name, rows, options)


def _first_table(file_name: str, book: Workbook) -> list[Row]:
    """A sheet of one column is read only if there is no other: it is usually a cover."""
    filled: dict[str, list[Row]] = {}
    for name in book.names:
        if name not in book.hidden and any(map(any, rows := book.rows(name))):
            filled[name] = rows
            if sum(len(row) - row.count("") > 1 for row in rows) > 1:
                break
    else:
        if not filled:
            hint = f" Name a hidden one with --sheet: {listed(sorted(book.hidden))}."
            raise TreevizError(
                f"{file_name} has no sheet with a table on it.{hint if book.hidden else ''}"
            )
        name = next(iter(filled))
    if len(book.names) > 1:
        warn(f"{file_name}: read sheet {quoted(name)} of {listed(book.names)} (--sheet)")
    return filled[name]


def _sheet_name(file_name: str, names: list[str], wanted: str) -> str:
    if wanted in names:
        return wanted
    if wanted.isdecimal() and 1 <= int(wanted) <= len(names):
        return names[int(wanted) - 1]
    raise TreevizError(f"{file_name} has no sheet {quoted(wanted)}. {suggestion(wanted, names)}")


def is_affordable(area: int, filled_count: int) -> bool:
    return area <= max(_ALWAYS_AFFORDABLE, _MOST_EMPTY_CELLS_FOR_EACH_FILLED * filled_count)


def check_extent(file_name: str, sheet_name: str, filled: Collection[tuple[int, int]]) -> None:
    """Refuse a sheet whose `filled` cells, as rows and columns, are too far apart to load."""
    height = max((row for row, _ in filled), default=0) + 1
    width = max((column for _, column in filled), default=0) + 1
    if not is_affordable(height * width, len(filled)):
        farthest = max(filled, key=lambda cell: (cell[0] + 1) * (cell[1] + 1))
        raise TreevizError(
            f"{file_name}: cell {address(*farthest)} of sheet {quoted(sheet_name)} is far from the "
            "others, and holds something, perhaps only a space. Delete it, or copy the table to "
            "a new workbook."
        )


def damaged(file_name: str) -> TreevizError:
    return TreevizError(
        f"{file_name} is a damaged or password-protected workbook, or another kind of archive."
    )
