"""A column's cells are parsed as numbers: plain ones, those that share a unit, dates or times."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from treeviz.base.errors import TreevizError, quoted
from treeviz.base.notes import warn
from treeviz.base.segments import Flags, Floats
from treeviz.infer.dates import CELLS_TO_TRY, read_times
from treeviz.read.numerals import CURRENCY, MARKERS, NOTATIONS, numeral
from treeviz.table.column import Column
from treeviz.table.scale import PLAIN, Scale, shifted
from treeviz.table.sheet import Sheet

_MULTIPLIER = re.compile(r"[KkMB]|bn|mn|Mio|Mrd|[千万萬亿億].?")
_LARGEST_SHARE = 10


@dataclass(frozen=True, eq=False)
class NumberReading:
    """Each of a column's values is a number, a marker such as NA, or else a stray word."""

    column: Column
    written: Floats
    """Each value has a number without its unit (10 for 10%), or NaN if it is not on the scale."""
    scale: Scale
    doubt: str | None = None
    """This tells why dates or times cannot be put in order, and how to write them."""
    in_hundredths: Flags | None = None
    """These values are percentages, on a scale of shares."""
    converted: Sequence[int] = ()
    """The user is told of such a value: it lacks the unit, or has a % that the scale lacks."""

    @cached_property
    def is_marker(self) -> Flags:
        is_marker = np.isnan(self.written)
        cells = self.column.values[is_marker]
        is_marker[is_marker] = [str(cell).casefold() in MARKERS for cell in cells]
        return is_marker

    @cached_property
    def is_stray(self) -> Flags:
        return np.isnan(self.written) & ~self.is_marker

    @cached_property
    def distinct(self) -> Floats:
        return self.written[~np.isnan(self.written)]

    @property
    def markers(self) -> list[str]:
        return list(self.column.values[self.is_marker])

    @property
    def strays(self) -> list[str]:
        return list(map(str, self.column.values[self.is_stray]))

    @property
    def marks(self) -> str | None:
        """Return the punctuation in the cells that are numbers, unless the source held no text."""
        if self.column.holds_numbers:
            return None
        cells = "".join(self.column.values[~np.isnan(self.written)])
        return "".join(mark for mark in ",. '%−" if mark in cells)

    @property
    def is_whole(self) -> bool:
        return bool((self.distinct == np.floor(self.distinct)).all())

    @property
    def numbers(self) -> Floats:
        """Return each value's number on the scale: 0.1 for 10%."""
        numbers = self.written.copy()
        if (values := self.in_hundredths) is not None:
            numbers[values] = [shifted(each, -2) for each in numbers[values].tolist()]
        return numbers

    def like(self, other: Scale | None) -> "NumberReading":
        """Both sides of a diff must agree whether 10% is 0.1 or 10, and where the day is."""
        if other and ("%" in other.unit + self.scale.unit or (other.date_order and self.doubt)):
            alike = read_numbers(self.column, other)
            return self if alike.is_stray.any() else alike
        return self

    def per_row(self, sheet: Sheet, advice: str) -> Floats:
        if self.is_stray.any():
            raise self.error(sheet, advice)
        numbers = self.numbers
        for value in self.converted:
            warn(f"{sheet.name}: read {self._cell(value)} as {self.scale.text(numbers[value])}")
        return self.column.spread(numbers, np.nan, float)

    def error(self, sheet: Sheet, advice: str) -> TreevizError:
        """Return the error that names the first value that is no number."""
        value, decimal = int(np.argmax(self.is_stray)), self.column.decimal or "point"
        written, wanted = numeral(self.column.texts[value]), "a number"
        if self.scale.is_in_seconds:
            wanted = "a time in hours, minutes and seconds, such as 0:59:30"
        elif self.scale.dates:
            wanted = "a date such as 2025-04-30"
        elif written and written.proves not in (None, decimal):
            wanted = f"a number with a decimal {decimal}"
        elif unit := self.scale.prefix + self.scale.unit.strip():
            wanted = f"a number written with {quoted(unit)}"
        where = f"{sheet.name}, row {sheet.row_of(self.column, value)}"
        return TreevizError(f"{where}: {self._cell(value)} is not {wanted}. {advice}")

    def _cell(self, value: int) -> str:
        return f"{quoted(self.column.texts[value])} in column {quoted(self.column.name)}"


def read_numbers(column: Column, given: Scale | None = None) -> NumberReading:
    """Parse a column on the given scale, or else on the one that most of its cells share."""
    if times := read_times(column, given):
        return NumberReading(column, *times)
    written, units = _numerals(column)
    has_unit, is_percent = np.zeros((2, len(written)), dtype=bool)
    for unit, values in units.items():
        has_unit[values], is_percent[values] = True, _unit_key(unit) == "%"
    scale = given or _shared_scale(column, written, units, ~has_unit & ~np.isnan(written))

    # A value in another unit is no number, but $5 or 5% may stand against a tree's plain numbers.
    key = _unit_key(scale)
    for unit, values in units.items():
        if _unit_key(unit) != key and not (given and not key and _may_be_left_off(unit)):
            written[values] = np.nan

    # A bare number has no unit. Nought needs none.
    is_bare = ~has_unit & (np.nan_to_num(written) != 0)
    are_shares = key == "%" and _look_like_shares(written[is_bare])
    if _needs_its_unit(column, scale, bool(units)):
        written[is_bare] = np.nan
    elif are_shares:
        # Beside 0.35 or 1, which are read as shares, 35 would become 3500%.
        written[is_bare & (np.abs(written) >= _LARGEST_SHARE)] = np.nan

    percent = scale.percent or ("share" if column.has_number_cells else "points")
    lacks_signs = key == "%" and not are_shares
    in_hundredths = (is_percent & (percent == "share")) | (is_bare & lacks_signs)
    is_told = scale.percent and not CURRENCY.fullmatch(key)
    converted = np.flatnonzero(is_bare if key else is_percent)[:1].tolist() if is_told else []
    return NumberReading(column, written, scale, None, in_hundredths, converted)


def _numerals(column: Column) -> tuple[Floats, dict[Scale, list[int]]]:
    """Return each value's number or NaN, and the values that have each unit."""
    if column.holds_numbers:
        return np.where(np.isinf(column.values), np.nan, column.values.astype(float)), {}
    texts, read = column.texts, NOTATIONS[column.decimal or "point"].read
    written = np.full(len(texts), np.nan)
    units: dict[Scale, list[int]] = defaultdict(list)
    if first := next(filter(None, map(numeral, texts[:CELLS_TO_TRY])), None):
        # Most cells have the first one's unit, and cutting that off is quicker than parsing it.
        prefix, suffix = first.prefix, first.unit
        written[:] = [
            read(text[len(prefix) : len(text) - len(suffix)])
            if text.startswith(prefix) and text.endswith(suffix)
            else math.nan
            for text in texts
        ]
        units[Scale(prefix, suffix)] = np.flatnonzero(~np.isnan(written)).tolist()
    for value in np.flatnonzero(np.isnan(written)).tolist():
        if (parts := numeral(texts[value])) and not math.isnan(number := read(parts.digits)):
            written[value] = number
            units[Scale(parts.prefix, parts.unit)].append(value)
    written[np.isinf(written)] = np.nan
    return written, {unit: values for unit, values in units.items() if values and unit != PLAIN}


def _shared_scale(
    column: Column, written: Floats, units: dict[Scale, list[int]], is_bare: Flags
) -> Scale:
    """Return the scale of the commonest unit, or a plain one if most numbers do without."""
    scale = PLAIN
    if units:
        counts = column.counts()
        commonest = max(units, key=lambda unit: counts[units[unit]].sum())
        if _may_be_left_off(commonest) or counts[units[commonest]].sum() > counts[is_bare].sum():
            scale = commonest
    if _unit_key(scale) == "%":
        percentages = written[units[scale]]
        are_small = percentages.any() and _look_like_shares(percentages[percentages != 0])
        return replace(scale, percent="share", small_percentages=bool(are_small))
    # Against humidities of 65 and 80, a new row's 70% is 70.
    return replace(scale, percent="share" if _look_like_shares(written[is_bare]) else "points")


def _needs_its_unit(column: Column, scale: Scale, others_have_one: bool) -> bool:
    """Against 125K, 900 may mean 900K or nine hundred. Against 0.4%, 0.4 may mean that or 40%."""
    if scale.small_percentages:
        return not column.has_number_cells
    is_usual = bool(scale.unit and others_have_one) and not _may_be_left_off(scale)
    return is_usual or multiplies(scale)


def multiplies(scale: Scale) -> bool:
    """Return whether the unit is a factor, such as K or 万."""
    return bool(_MULTIPLIER.fullmatch(scale.unit.strip()))


def _unit_key(scale: Scale) -> str:
    """Return what the spellings of a unit have in common."""
    unit = scale.unit.strip()
    # M is a million, and m a thousandth.
    is_cased = (len(unit) <= 2 and unit.startswith("M")) or CURRENCY.fullmatch(unit)
    return scale.prefix + (unit if is_cased else unit.casefold())


def _may_be_left_off(scale: Scale) -> bool:
    return (key := _unit_key(scale)) == "%" or bool(CURRENCY.fullmatch(key))


def _look_like_shares(numbers: Floats) -> bool:
    """Return whether the numbers are such as 0.35 and 1.2, rather than 35 and 120."""
    return bool(2 * np.count_nonzero(np.abs(numbers) < 2) >= len(numbers))
