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


class Fit(Enum):
    """How a cell compares with the others in its column."""

    KNOWN_WORD = auto()
    NUMBER = auto()
    NEW_WORD = auto()
    """In a column whose words repeat."""
    WRONG_KIND = auto()
    """A word among numbers, or a number among words."""
    BLANK = auto()
    """In a column that is usually filled."""
    NO_SIGN = auto()


@dataclass(frozen=True)
class Likeness:
    fits: list[Fit]

    def count(self, *kinds: Fit) -> int:
        return sum(map(self.fits.count, kinds))

    @property
    def alike(self) -> int:
        return self.count(Fit.KNOWN_WORD, Fit.NUMBER)

    @property
    def is_foreign(self) -> bool:
        """A new value alone proves nothing: rows sorted into groups have them too."""
        wrong, new, blank = map(self.count, (Fit.WRONG_KIND, Fit.NEW_WORD, Fit.BLANK))
        if wrong:
            return wrong + new + blank > self.alike
        if blank >= len(self.fits) / 2:
            return blank + self.alike < len(self.fits)
        return new >= 2 and not self.alike

    @property
    def reads_as_names(self) -> bool:
        unlike = self.count(Fit.WRONG_KIND, Fit.NEW_WORD)
        return unlike >= 2 and not self.alike


class Pattern:
    """What each column holds, in some rows of one width."""

    def __init__(self, rows: Iterable[Row]) -> None:
        self.columns = [_Values(cells) for cells in zip(*rows, strict=True)]

    def compare(self, row: Row) -> Likeness:
        return Likeness([values.fit(cell) for values, cell in zip(self.columns, row, strict=False)])


@dataclass
class _Values:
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

    def fit(self, cell: str) -> Fit:
        if not cell and self.is_usually_filled:
            return Fit.BLANK
        if cell.casefold() in _NO_VALUE or not self.counts:
            return Fit.NO_SIGN
        if is_number(cell):
            return Fit.NUMBER if self.has_numbers else Fit.WRONG_KIND
        if cell.casefold() in self.counts:
            return Fit.KNOWN_WORD
        if not self.has_words:
            return Fit.WRONG_KIND
        return Fit.NEW_WORD if 1 < len(self.counts) <= self.counts.total() / 2 else Fit.NO_SIGN
