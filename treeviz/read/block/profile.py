"""A profile of what each column holds tells whether another row belongs to the table."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

from treeviz.read.cells import Row
from treeviz.read.numerals import numeral

_NO_VALUE = {"", "?", "-", "na", "n/a", "nan", "null", "none"}


def is_number(cell: str) -> bool:
    return numeral(cell) is not None


class CellMatch(Enum):
    """A cell compares with the others in its column in one of these ways."""

    KNOWN_WORD = auto()
    NUMBER = auto()
    NEW_WORD = auto()
    """The word is new to a column whose words repeat."""
    WRONG_KIND = auto()
    """The cell is a word among numbers, or a number among words."""
    BLANK = auto()
    """The cell is empty, in a column that is usually filled."""
    NO_EVIDENCE = auto()


@dataclass(frozen=True)
class RowMatch:
    cells: list[CellMatch]

    def count(self, *kinds: CellMatch) -> int:
        return sum(map(self.cells.count, kinds))

    @property
    def matching(self) -> int:
        return self.count(CellMatch.KNOWN_WORD, CellMatch.NUMBER)

    @property
    def is_mismatch(self) -> bool:
        """A new value alone proves nothing: rows sorted into groups have them too."""
        wrong, new, blank = map(
            self.count, (CellMatch.WRONG_KIND, CellMatch.NEW_WORD, CellMatch.BLANK)
        )
        if wrong:
            return wrong + new + blank > self.matching
        if blank >= len(self.cells) / 2:
            return blank + self.matching < len(self.cells)
        return new >= 2 and not self.matching

    @property
    def reads_as_names(self) -> bool:
        unlike = self.count(CellMatch.WRONG_KIND, CellMatch.NEW_WORD)
        return unlike >= 2 and not self.matching


class Profile:
    """A profile records what each column holds, in some rows of one width."""

    def __init__(self, rows: Iterable[Row]) -> None:
        self.columns = [_ColumnProfile(cells) for cells in zip(*rows, strict=True)]

    def compare(self, row: Row) -> RowMatch:
        return RowMatch(
            [values.match(cell) for values, cell in zip(self.columns, row, strict=False)]
        )


@dataclass
class _ColumnProfile:
    cells: tuple[str, ...]

    @cached_property
    def counts(self) -> Counter[str]:
        counts: Counter[str] = Counter()
        for cell, count in Counter(self.cells).items():
            if (folded := cell.casefold()) not in _NO_VALUE:
                counts[folded] += count
        return counts

    @cached_property
    def has_numbers(self) -> bool:
        return any(map(is_number, self.counts))

    @cached_property
    def has_words(self) -> bool:
        return not all(map(is_number, self.counts))

    @cached_property
    def is_usually_filled(self) -> bool:
        return self.cells.count("") < len(self.cells) / 2

    def match(self, cell: str) -> CellMatch:
        if not cell and self.is_usually_filled:
            return CellMatch.BLANK
        if cell.casefold() in _NO_VALUE or not self.counts:
            return CellMatch.NO_EVIDENCE
        if is_number(cell):
            return CellMatch.NUMBER if self.has_numbers else CellMatch.WRONG_KIND
        if cell.casefold() in self.counts:
            return CellMatch.KNOWN_WORD
        if not self.has_words:
            return CellMatch.WRONG_KIND
        return (
            CellMatch.NEW_WORD
            if 1 < len(self.counts) <= self.counts.total() / 2
            else CellMatch.NO_EVIDENCE
        )
