"""A table has one notation, which says whether 1.500 is one and a half or fifteen hundred."""

from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

from treeviz.base.digits import shortest
from treeviz.base.errors import quoted
from treeviz.base.notes import note, warn
from treeviz.read.numerals import NOTATIONS, notation_clue, numeral
from treeviz.table.column import Column
from treeviz.table.schema import DecimalMark
from treeviz.table.sheet import Sheet

_OTHER: dict[DecimalMark, DecimalMark] = {"point": "comma", "comma": "point"}


class Clue(NamedTuple):
    """A clue is the cell that shows the most about one column's notation."""

    column: Column
    cell: str
    proves: DecimalMark | None
    """The mark is None if every cell of the column is a number in either notation."""

    def __str__(self) -> str:
        return f"{quoted(self.cell)} in column {quoted(self.column.name)}"

    def value(self, mark: DecimalMark) -> str:
        written = numeral(self.cell)
        return shortest(NOTATIONS[mark].read(written.digits if written else ""))


def clues_in(
    sheet: Sheet, labels: Collection[str | None], unused: Collection[str], markers: Collection[str]
) -> list[Clue]:
    """Collect a clue from each column but the `labels`. Doubts in `unused` ones are dropped."""
    clues = (_clue(column, markers) for name, column in sheet.columns.items() if name not in labels)
    return [clue for clue in clues if clue and (clue.proves or clue.column.name not in unused)]


def _clue(column: Column, markers: Collection[str]) -> Clue | None:
    if column.holds_numbers and column.decimal:
        # A long text's numbers come parsed, and only where a cell has proved the notation.
        fractions = column.values[column.values != column.values.round()]
        if not len(fractions):
            return None
        cell = shortest(fractions.item(0)).replace(".", "," if column.decimal == "comma" else ".")
        return Clue(column, cell, column.decimal)
    found = notation_clue(column.without(markers).texts) if _needs_a_mark(column) else None
    return Clue(column, *found) if found else None


def _needs_a_mark(column: Column) -> bool:
    return not (column.holds_numbers or column.has_number_cells or column.decimal)


def proven(clues: list[Clue]) -> DecimalMark | None:
    marks = {clue.proves for clue in clues if clue.proves}
    return marks.pop() if len(marks) == 1 else None


def decided(
    sheet: Sheet, clues: list[Clue], given: DecimalMark | None, usual: DecimalMark | None
) -> tuple[Sheet, DecimalMark | None]:
    """Return the sheet with its columns' decimal marks, and the table's mark if it has one.

    `usual` is that of the tree, or of the other side of a diff.
    """
    doubts = [clue for clue in clues if not clue.proves]
    mark = given or proven(clues) or (usual or _default_mark(sheet, clues) if doubts else None)
    used = mark or "point"
    if odd := [clue for clue in clues if clue.proves == _OTHER[used]]:
        warn(
            f"{sheet.name}: read {odd[0]} with a decimal {_OTHER[used]}, "
            f"though the table has a decimal {used} (--categorical)"
        )
    if not given and doubts and (used == "comma" or "," in doubts[0].cell):
        doubt = doubts[0]
        note(f"{sheet.name}: read {doubt} as {doubt.value(used)} (--decimal {_OTHER[used]})")
    elif not given and used == "comma":
        note(f"{sheet.name}: numbers have a decimal comma (--decimal)")
    own = {clue.column.name: clue.proves for clue in clues}
    columns = filter(_needs_a_mark, sheet.columns.values())
    marked = [replace(each, decimal=own.get(each.name) or used) for each in columns]
    return sheet.with_columns(marked), mark


def _default_mark(sheet: Sheet, clues: list[Clue]) -> DecimalMark:
    """Take semicolons to go with a decimal comma, but ask where that seems wrong."""
    has_semicolons, is_mixed = sheet.separator == ";", any(clue.proves for clue in clues)
    for clue in (clue for clue in clues if not clue.proves):
        is_decimal = ("," in clue.cell) == has_semicolons
        if is_mixed or (_suggests_thousands(clue.column) if is_decimal else has_semicolons):
            raise sheet.error(
                f"{clue} could be {clue.value('point')} or {clue.value('comma')}. "
                "Pass --decimal point for the first, or --decimal comma for the second."
            )
    return "comma" if has_semicolons else "point"


def _suggests_thousands(column: Column) -> bool:
    """Whoever writes 950 or 80 without decimals does not write 1.2 as 1.200."""
    digits = [written.digits.lstrip("+-") for written in map(numeral, column.texts) if written]
    longest = max((len(each) for each in digits if each.isdecimal() and each != "0"), default=0)
    has_spare_zero = any(each.endswith("0") and not each.isdecimal() for each in digits)
    return longest == 3 or (longest in (1, 2) and has_spare_zero)
