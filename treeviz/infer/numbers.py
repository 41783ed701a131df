"""A column's cells are parsed as numbers: plain ones, those that share a unit, dates or times."""

import math
import re
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from treeviz.base.errors import TreevizError, quoted
from treeviz.base.notes import warn
from treeviz.base.segments import Flags, Floats
from treeviz.infer.dates import (
    days_of,
    doubtful_times,
    is_time_of_day,
    looks_like_a_date,
    proven_order,
    seconds_of,
)
from treeviz.read.numerals import CURRENCY, MARKERS, NOTATIONS, numeral
from treeviz.table.column import Column
from treeviz.table.scale import PLAIN, Scale, shifted
from treeviz.table.sheet import Sheet

_MULTIPLIER = re.compile(r"[KkMB]|bn|mn|Mio|Mrd|[千万萬亿億].?")
_CELLS_TO_TRY = 20
_LARGEST_SHARE = 10
_PUNCTUATION = ",. '%−"


@dataclass(frozen=True, eq=False)
class NumberReading:
    column: Column
    written: Floats
    """Each value has a number without its unit (10 for 10%), or NaN if it is not on the scale."""
    is_marker: Flags
    has_unit: Flags
    is_percent: Flags
    scale: Scale

    @cached_property
    def is_stray(self) -> Flags:
        return np.isnan(self.written) & ~self.is_marker

    @cached_property
    def distinct(self) -> Floats:
        return self.written[~np.isnan(self.written)]

    @property
    def markers(self) -> list[str]:
        return [self.column.texts[value] for value in np.flatnonzero(self.is_marker)]

    @property
    def strays(self) -> list[str]:
        return [self.column.texts[value] for value in np.flatnonzero(self.is_stray)]

    @property
    def marks(self) -> str | None:
        """Return the punctuation in the cells that are numbers, unless the source held no text."""
        if self.column.holds_numbers:
            return None
        cells = "".join(self.column.values[~np.isnan(self.written)])
        return "".join(mark for mark in _PUNCTUATION if mark in cells)

    @property
    def is_whole(self) -> bool:
        return bool((self.distinct == np.floor(self.distinct)).all())

    @property
    def numbers(self) -> Floats:
        """Return each value's number on the scale: 0.1 for 10%."""
        percent = self.scale.percent or ("share" if self.column.has_number_cells else "points")
        in_hundredths = self.is_percent if percent == "share" else np.zeros_like(self.is_percent)
        if self._lacks_percent_signs:
            in_hundredths = in_hundredths | self._is_bare
        if not in_hundredths.any():
            return self.written
        numbers = self.written.copy()
        numbers[in_hundredths] = [shifted(each, -2) for each in numbers[in_hundredths].tolist()]
        return numbers

    def per_row(self, sheet: Sheet, advice: str) -> Floats:
        if self.is_stray.any():
            raise self.error(sheet, advice)
        numbers = self.numbers
        self._warn_of_other_units(sheet, numbers)
        return self.column.spread(numbers, np.nan, float)

    def error(self, sheet: Sheet, advice: str) -> TreevizError:
        """Return the error that names the first value that is no number."""
        value = int(np.argmax(self.is_stray))
        text, wanted = self.column.texts[value], "a number"
        decimal = self.column.decimal or "point"
        if self.scale.is_in_seconds:
            wanted = "a time in hours, minutes and seconds, such as 0:59:30"
        elif self.scale.dates:
            wanted = "a date such as 2025-04-30"
        elif (written := numeral(text)) and written.proves not in (None, decimal):
            wanted = f"a number with a decimal {decimal}"
        elif unit := self.scale.prefix + self.scale.unit.strip():
            wanted = f"a number written with {quoted(unit)}"
        return TreevizError(
            f"{sheet.name}, row {sheet.row_of(self.column, value)}: "
            f"{quoted(text)} in column {quoted(self.column.name)} is not {wanted}. {advice}"
        )

    @cached_property
    def _is_bare(self) -> Flags:
        return ~self.has_unit & (np.nan_to_num(self.written) != 0)

    @property
    def _lacks_percent_signs(self) -> bool:
        return _unit_key(self.scale) == "%" and not _look_like_shares(self.written[self._is_bare])

    def _warn_of_other_units(self, sheet: Sheet, numbers: Floats) -> None:
        is_other = self._is_bare if _unit_key(self.scale) else self.is_percent
        if self.scale.percent and not _is_money(self.scale) and is_other.any():
            value = int(np.argmax(is_other))
            warn(
                f"{sheet.name}: read {quoted(self.column.texts[value])} in column "
                f"{quoted(self.column.name)} as {self.scale.text(numbers.item(value))}"
            )


def read_numbers(column: Column, scale: Scale | None = None) -> NumberReading:
    """Parse a column on the given scale, or else on the one that most of its cells share."""
    written, units, is_marker = _numerals(column, scale or PLAIN)
    has_unit, is_percent = np.zeros_like(is_marker), np.zeros_like(is_marker)
    for unit, values in units.items():
        has_unit[values], is_percent[values] = True, _unit_key(unit) == "%"
    is_bare = ~has_unit & ~np.isnan(written)
    is_given = scale is not None
    scale = scale or _shared_scale(column, written, units, is_bare)
    for unit, values in units.items():
        if not _fits(unit, scale, is_given):
            written[values] = np.nan
    if scale.dates:
        written[is_bare] = np.nan
    elif _multiplies(scale) or (scale.unit and not _may_be_left_off(scale) and has_unit.any()):
        # Against 125K, the number 900 may mean 900K or nine hundred.
        written[is_bare & (written != 0)] = np.nan
    elif scale.small_percentages and not column.has_number_cells:
        written[is_bare & (written != 0)] = np.nan
    elif _unit_key(scale) == "%" and _look_like_shares(written[is_bare & (written != 0)]):
        # Beside 0.35 or 1, which are read as shares, 35 would become 3500%.
        written[is_bare & (np.abs(written) >= _LARGEST_SHARE)] = np.nan
    written = np.floor(written) if scale.dates == "days" else written
    return NumberReading(column, written, is_marker, has_unit, is_percent, scale)


def _numerals(column: Column, usual: Scale) -> tuple[Floats, dict[Scale, list[int]], Flags]:
    """Return each value's number, the values that have each unit, and those that are markers."""
    is_marker = np.zeros(len(column.values), dtype=bool)
    if column.holds_numbers:
        return np.where(np.isinf(column.values), np.nan, column.values.astype(float)), {}, is_marker
    texts, read = column.texts, NOTATIONS[column.decimal or "point"].read
    written = np.full(len(texts), np.nan)
    units: dict[Scale, list[int]] = defaultdict(list)
    unread, tried = np.arange(len(texts)), texts[:_CELLS_TO_TRY]
    # 45m is a number with a unit, unless it stands beside a time such as 1h 30m.
    if usual.is_in_seconds or any(seconds_of(text) and not numeral(text) for text in tried):
        written, unit = _times(texts)
        unread = np.flatnonzero(np.isnan(written))
        units[unit] = np.flatnonzero(~np.isnan(written)).tolist()
    elif first := next(filter(None, map(numeral, tried)), None):
        # Most cells have the first one's unit, and cutting that off is quicker than parsing it.
        prefix, suffix = first.prefix, first.unit
        written[:] = [
            read(text[len(prefix) : len(text) - len(suffix)])
            if text.startswith(prefix) and text.endswith(suffix)
            else math.nan
            for text in texts
        ]
        unread = np.flatnonzero(np.isnan(written))
        if (prefix or suffix) and len(unread) < len(texts):
            units[Scale(prefix, suffix)] = np.flatnonzero(~np.isnan(written)).tolist()
    has_dates = any(map(looks_like_a_date, tried))
    order = (proven_order(texts) if has_dates else None) or usual.date_order
    dates = Scale(dates="days", date_order=order)
    for value in unread.tolist():
        text = texts[value]
        if text.casefold() in MARKERS:
            is_marker[value] = True
        elif (parts := numeral(text)) and not math.isnan(number := read(parts.digits)):
            written[value] = number
            if parts.prefix or parts.unit:
                units[Scale(parts.prefix, parts.unit)].append(value)
        elif has_dates and (days := days_of(text, order)) is not None:
            written[value] = days
            units[dates].append(value)
    written[np.isinf(written)] = np.nan
    return written, units, is_marker


def _times(texts: list[str]) -> tuple[Floats, Scale]:
    """Return each text's seconds or NaN, and whether they are times of day or durations."""
    doubtful = doubtful_times(texts)
    seconds = [None if text in doubtful else seconds_of(text) for text in texts]
    is_clock = all(
        is_time_of_day(text, each)
        for text, each in zip(texts, seconds, strict=True)
        if each is not None
    )
    return np.array(seconds, dtype=float), Scale(dates="clock" if is_clock else "duration")


def _shared_scale(
    column: Column, written: Floats, units: dict[Scale, list[int]], is_bare: Flags
) -> Scale:
    scale = PLAIN
    if units:
        counts = column.counts()
        commonest = max(units, key=lambda unit: counts[units[unit]].sum())
        if _may_be_left_off(commonest) or counts[units[commonest]].sum() > counts[is_bare].sum():
            scale = commonest
    if scale.is_in_seconds:
        return scale
    if scale.dates:
        return replace(scale, dates="times") if (written[units[scale]] % 1).any() else scale
    # Against humidities of 65 and 80, a new row's 70% is 70.
    if _unit_key(scale) == "%":
        percentages = written[units[scale]]
        are_small = percentages.any() and _look_like_shares(percentages[percentages != 0])
        return replace(scale, percent="share", small_percentages=bool(are_small))
    return replace(scale, percent="share" if _look_like_shares(written[is_bare]) else "points")


def _fits(unit: Scale, scale: Scale, is_given: bool) -> bool:
    if unit.dates or scale.dates:
        return bool(unit.dates and scale.dates) and unit.is_in_seconds == scale.is_in_seconds
    return _unit_key(unit) == _unit_key(scale) or (
        is_given and not _unit_key(scale) and _may_be_left_off(unit)
    )


def _unit_key(scale: Scale) -> str:
    """Return what the spellings of a unit have in common."""
    unit = scale.unit.strip()
    # M is a million, and m a thousandth.
    return scale.prefix + (unit if len(unit) <= 2 and unit.startswith("M") else unit.casefold())


def _multiplies(scale: Scale) -> bool:
    return bool(_MULTIPLIER.fullmatch(scale.unit.strip()))


def _may_be_left_off(scale: Scale) -> bool:
    return _unit_key(scale) == "%" or _is_money(scale)


def _is_money(scale: Scale) -> bool:
    return bool(CURRENCY.fullmatch(scale.prefix + scale.unit.strip()))


def _look_like_shares(numbers: Floats) -> bool:
    """Return whether the numbers are such as 0.35 and 1.2, rather than 35 and 120."""
    return bool(2 * np.count_nonzero(np.abs(numbers) < 2) >= len(numbers))
