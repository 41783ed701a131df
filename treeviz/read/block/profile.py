"""A profile of what each column holds tells whether another row belongs to the table."""

from collections import Counter
from enum import Enum, auto
from itertools import zip_longest

from treeviz.read.cells import HEAD_ROWS, Row, cell_at
from treeviz.read.numerals import MARKERS, is_number

_NO_VALUE = {"", "?", *MARKERS}


class Match(Enum):
    """A cell compares with the others in its column in one of these ways."""

    KNOWN_WORD = auto()
    NUMBER = auto()
    NEW_WORD = auto()
    """The word is new to a column whose words repeat."""
    WRONG_KIND = auto()
    """The cell is a word among numbers, or a number among words."""
    NO_EVIDENCE = auto()


_ALIKE = (Match.KNOWN_WORD, Match.NUMBER)


class Profile:
    def __init__(self, rows: list[Row]) -> None:
        self._columns = list(zip_longest(*rows[:HEAD_ROWS], fillvalue=""))
        # A column is counted when first asked, as one often settles the matter for thousands.
        self._counts: dict[int, Counter[str]] = {}

    def compare(self, row: Row) -> list[Match]:
        return [self._match(row, at) for at in range(len(self._columns))]

    def count_alike(self, row: Row) -> int:
        return sum(each in _ALIKE for each in self.compare(row))

    def is_named_by(self, row: Row, fewest: int = 2) -> bool:
        """Return whether a row is like a header: no cell is alike, and several are unlike."""
        if any(self._match(row, at) in _ALIKE for at in range(len(self._columns))):
            return False
        return sum(each is not Match.NO_EVIDENCE for each in self.compare(row)) >= fewest

    def _match(self, row: Row, at: int) -> Match:
        if at not in self._counts:
            cells = map(str.casefold, self._columns[at])
            self._counts[at] = Counter(cell for cell in cells if cell not in _NO_VALUE)
        cell, counts = cell_at(row, at), self._counts[at]
        if cell.casefold() in _NO_VALUE or not counts:
            return Match.NO_EVIDENCE
        if is_number(cell):
            return Match.NUMBER if any(map(is_number, counts)) else Match.WRONG_KIND
        if cell.casefold() in counts:
            return Match.KNOWN_WORD
        if all(map(is_number, counts)):
            return Match.WRONG_KIND
        return Match.NEW_WORD if 1 < len(counts) <= counts.total() / 2 else Match.NO_EVIDENCE
