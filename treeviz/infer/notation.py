"""A table has one notation, which says whether 1.500 is one and a half or fifteen hundred."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from treeviz.base.digits import shortest
from treeviz.base.errors import TreevizError, quoted
from treeviz.base.notes import note, warn
from treeviz.read.numerals import NOTATIONS, notation_clue, numeral
from treeviz.table.column import Column
from treeviz.table.schema import DecimalMark
from treeviz.table.sheet import Sheet

_OTHER: dict[DecimalMark, DecimalMark] = {"point": "comma", "comma": "point"}


@dataclass(frozen=True)
class Clue:
    """A clue is the cell that shows the most about one column's notation."""

    column: Column
    cell: str
    proves: DecimalMark | None
    """The mark is None if every cell of the column is a number in either notation."""

    def __str__(self) -> str:
        return f"{quoted(self.cell)} in column {quoted(self.column.name)}"

    def value(self, mark: DecimalMark) -> str:
        written = numeral(self.cell)
        assert written is not None
        return shortest(NOTATIONS[mark].read(written.digits))


@dataclass(frozen=True)
class NotationEvidence:
    sheet: Sheet
    proofs: list[Clue]
    doubts: list[Clue]

    @classmethod
    def of(
        cls,
        sheet: Sheet,
        labels: Collection[str | None] = (),
        unused: Collection[str] = (),
        markers: Collection[str] = (),
    ) -> "NotationEvidence":
        """Collect a clue from each column but the `labels`. Doubts in `unused` ones are dropped."""
        columns = [column for name, column in sheet.columns.items() if name not in labels]
        clues = [clue for column in columns if (clue := _clue(column, markers))]
        doubts = [clue for clue in clues if not clue.proves and clue.column.name not in unused]
        return cls(sheet, [clue for clue in clues if clue.proves], doubts)

    @property
    def proven(self) -> DecimalMark | None:
        marks = {clue.proves for clue in self.proofs}
        return marks.pop() if len(marks) == 1 else None

    def decided(
        self, given: DecimalMark | None, usual: DecimalMark | None
    ) -> tuple[Sheet, DecimalMark | None]:
        """Return the sheet with its columns' decimal marks, and the table's mark if it has one.

        `usual` is that of the tree, or of the other side of a diff.
        """
        mark = given or self.proven or (usual if self.doubts else None)
        if mark is None and self.doubts:
            mark = self._default_mark()
        self._report(mark, is_guess=given is None)
        own = {clue.column.name: clue.proves for clue in self.proofs}
        columns = {
            name: replace(column, decimal=own.get(name) or mark or "point")
            if _is_open(column)
            else column
            for name, column in self.sheet.columns.items()
        }
        return replace(self.sheet, columns=columns), mark

    def _default_mark(self) -> DecimalMark:
        """Take semicolons to go with a decimal comma, but ask where that seems wrong."""
        has_semicolons = self.sheet.separator == ";"
        mark: DecimalMark = "comma" if has_semicolons else "point"
        for clue in self.doubts:
            is_decimal = ("," in clue.cell) == has_semicolons
            if self.proofs or (_suggests_thousands(clue.column) if is_decimal else has_semicolons):
                raise TreevizError(
                    f"{self.sheet.name}: {clue} could be {clue.value('point')} or "
                    f"{clue.value('comma')}. Pass --decimal point for the first, "
                    "or --decimal comma for the second."
                )
        return mark

    def _report(self, mark: DecimalMark | None, is_guess: bool) -> None:
        usual = mark or "point"
        odd = [clue for clue in self.proofs if clue.proves != usual]
        if odd:
            warn(
                f"{self.sheet.name}: read {odd[0]} with a decimal {_OTHER[usual]}, "
                f"though the table has a decimal {usual} (--categorical)"
            )
        if is_guess and self.doubts and (usual == "comma" or "," in self.doubts[0].cell):
            clue = self.doubts[0]
            note(
                f"{self.sheet.name}: read {clue} as {clue.value(usual)} (--decimal {_OTHER[usual]})"
            )
        elif is_guess and usual == "comma":
            note(f"{self.sheet.name}: numbers have a decimal comma (--decimal)")


def _is_open(column: Column) -> bool:
    return not (column.holds_numbers or column.has_number_cells or column.decimal)


def _clue(column: Column, markers: Collection[str]) -> Clue | None:
    if column.holds_numbers and column.decimal:
        # A long text's numbers come parsed, and only where a cell has proved the notation.
        fractions = column.values[column.values != column.values.round()]
        point = "," if column.decimal == "comma" else "."
        if len(fractions):
            return Clue(column, shortest(fractions.item(0)).replace(".", point), column.decimal)
    found = notation_clue(column.without(markers).texts) if _is_open(column) else None
    return Clue(column, *found) if found else None


def _suggests_thousands(column: Column) -> bool:
    """Whoever writes 950 or 80 without decimals does not write 1.2 as 1.200."""
    digits = [written.digits.lstrip("+-") for written in map(numeral, column.texts) if written]
    longest_whole = max(
        (len(each) for each in digits if each.isdecimal() and each != "0"), default=0
    )
    has_spare_zero = any(each.endswith("0") and not each.isdecimal() for each in digits)
    return longest_whole == 3 or (longest_whole in (1, 2) and has_spare_zero)
