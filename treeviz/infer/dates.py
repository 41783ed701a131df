"""Dates (2025-04-30, 4/30/25) are read as days, and times (9:30 PM, 1h 30m) as seconds."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from itertools import pairwise

import numpy as np

from treeviz.base.errors import quoted
from treeviz.base.segments import Floats
from treeviz.read.numerals import MARKERS, is_number
from treeviz.table.column import Column
from treeviz.table.scale import EPOCH, DateOrder, Scale

CELLS_TO_TRY = 20
_TIME = r"(?:[T ](?P<hour>\d\d?)(?P<minutes>:\d\d.*?)(?: ?(?P<half>[AaPp])[Mm])?)?"
_YEAR_FIRST = re.compile(
    rf"(?P<year>\d{{4}}|\d\d(?=年))[-/.年](?P<first>\d\d?)[-/.月](?P<second>\d\d?)日?{_TIME}",
    re.ASCII,
)
_YEAR = r"(?P<year>\d{4}|\d\d)"
# 1.2.10 is a version, where a date would be 01.02.10.
_VERSION = r"(?:\d\.\d\d?|\d\d\.\d)\.\d\d$"
_YEAR_LAST = re.compile(
    rf"(?!{_VERSION})(?P<first>\d\d?)(?P<mark>[-/.])(?P<second>\d\d?)(?P=mark){_YEAR}{_TIME}",
    re.ASCII,
)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH_NAME = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]*\.?"
_WITH_MONTH_NAME = [
    re.compile(rf"{day_and_month},?[ -]{_YEAR}{_TIME}", re.ASCII | re.IGNORECASE)
    for day_and_month in (rf"(?P<day>\d\d?)[ -]{_MONTH_NAME}", rf"{_MONTH_NAME} (?P<day>\d\d?)")
]
_FIRST_YEAR = 1930
"""A year of two digits lies in the hundred years from this one, as it does in Excel."""
_SECONDS = r"(?P<seconds>[0-5]\d(?:\.\d+)?)"
_HOURS_OR_MINUTES = re.compile(r"-?\d+:\d\d")
_HALF_DAYS = [
    re.compile(form, re.ASCII | re.IGNORECASE)
    for form in (
        rf"(?P<hours>1[0-2]|0?\d)(?::(?P<minutes>[0-5]\d)(?::{_SECONDS})?)? ?(?P<half>[ap])\.?m\.?",
        rf"(?P<half>[上下])午 ?(?P<hours>1[0-2]|0?\d):(?P<minutes>[0-5]\d)(?::{_SECONDS})?",
    )
]
_UNITS = {
    "days": (86_400, "d|days?|天"),
    "hours": (3_600, "h|hrs?|hours?|小时|时"),
    "minutes": (60, "m|mins?|minutes?|分钟|分"),
    "seconds": (1, "s|secs?|seconds?|秒"),
}
_DURATIONS = [
    re.compile(form, re.ASCII)
    for form in (
        # Python and pandas write an hour before nought as "-1 days +23:00:00".
        r"(?:(?P<days>-?\d{1,9}) days?,? \+?|(?P<minus>-))?"
        rf"(?P<hours>\d{{1,9}}):(?P<minutes>[0-5]\d)(?::{_SECONDS})?",
        r"(?P<minutes>\d{1,9}):(?P<seconds>[0-5]\d\.\d+)",
        r"(?P<minus>-)?(?=\d)"
        + "".join(
            rf"(?:(?P<{unit}>\d{{1,9}}(?:\.\d+)?) ?(?:{names}) ?)?"
            for unit, (_, names) in _UNITS.items()
        ),
    )
]


def read_times(column: Column, given: Scale | None) -> tuple[Floats, Scale, str | None] | None:
    """Return each value's number or NaN, the scale, and any doubt; or None for other columns."""
    if (given and not given.dates) or (column.holds_numbers and not given):
        return None
    if given:
        numbers, _, doubt = (
            _seconds(column) if given.is_in_seconds else _days(column, given.date_order)
        )
        return np.floor(numbers) if given.dates == "days" else numbers, given, doubt
    tried = [text for text in column.texts[:CELLS_TO_TRY] if text.casefold() not in MARKERS]
    times = [text for text in tried if _seconds_of(text) is not None]
    # 45m is a number with a unit, unless it stands beside a time such as 1h 30m.
    if 2 * len(times) > len(tried) and not all(map(is_number, times)):
        return _seconds(column)
    return _days(column, None) if 2 * sum(map(_looks_like_a_date, tried)) > len(tried) else None


def _days(column: Column, usual: DateOrder | None) -> tuple[Floats, Scale, str | None]:
    texts, where, doubt = column.texts, f"in column {quoted(column.name)}", None
    order = _proven_order(texts) or usual
    days = np.array([_days_of(text, order) for text in texts], dtype=float)
    unread = (texts[value] for value in np.flatnonzero(np.isnan(days)))
    if not order and (date := next(filter(_looks_like_a_date, unread), None)):
        doubt = f"cannot tell the day, month and year apart in dates such as {quoted(date)} {where}"
    elif _has_doubtful_century(texts):
        doubt = f"cannot tell the century of the dates {where}"
    scale = Scale(dates="times" if (days % 1 > 0).any() else "days", date_order=order)
    return days, scale, doubt and f"{doubt}. Write them as 2025-04-30"


def _looks_like_a_date(text: str) -> bool:
    return _days_of(text, "day") is not None or _days_of(text, "month") is not None


def _proven_order(texts: Sequence[str]) -> DateOrder | None:
    """Return whether a column's dates begin with the day or the month, if they show it."""
    for found in filter(None, map(_YEAR_LAST.fullmatch, texts)):
        if int(found["second"]) > len(_MONTHS):
            return "month"
        # No country that puts the month first writes dots.
        if int(found["first"]) > len(_MONTHS) or found["mark"] == ".":
            return None if _may_begin_with_the_year(texts) else "day"
    return None


def _may_begin_with_the_year(texts: Sequence[str]) -> bool:
    """24/01/15 may be in 2024 or 2015. The year is last where it varies far less than the day."""
    firsts, lasts = set(), set()
    for found in filter(None, map(_YEAR_LAST.fullmatch, texts)):
        first, month, last = found["first"], int(found["second"]), int(found["year"])
        if len(first) == 1 or month > len(_MONTHS) or not 1 <= last <= 31:
            return False
        firsts.add(first)
        lasts.add(last)
    # Monthly figures are all dated the 1st.
    return len(firsts) <= 2 * len(lasts) or lasts == {1}


def _has_doubtful_century(texts: Sequence[str]) -> bool:
    """Years such as 28 and 31 would be read as 2028 and 1931, though they lie closer otherwise."""
    if not any(
        len(found["year"]) == 2 for found in filter(None, map(_date_in, texts[:CELLS_TO_TRY]))
    ):
        return False
    years = sorted({_year(found) for found in filter(None, map(_date_in, texts))})
    widest_gap = max((later - year for year, later in pairwise(years)), default=0)
    return widest_gap > 100 - (years[-1] - years[0])


def _days_of(text: str, order: DateOrder | None) -> float | None:
    """Return the days since 1970, or None. A date with the year last needs the `order`."""
    found = _date_in(text)
    if not found or (found.re is _YEAR_LAST and not order):
        return None
    if found.re in _WITH_MONTH_NAME:
        month, day = str(_MONTHS.index(found["month"].lower()) + 1), found["day"]
    elif found.re is _YEAR_LAST and order == "day":
        day, month = found["first"], found["second"]
    else:
        month, day = found["first"], found["second"]
    hour = int(found["hour"] or 0)
    if found["half"]:
        hour = hour % 12 + (12 if found["half"] in "Pp" else 0)
    day = f"{_year(found):04}-{month:0>2}-{day:0>2}"
    try:
        moment = datetime.fromisoformat(f"{day}T{hour:02}{found['minutes'] or ''}")
    except ValueError:
        return None
    return (moment - (EPOCH.replace(tzinfo=UTC) if moment.tzinfo else EPOCH)) / timedelta(days=1)


def _date_in(text: str) -> re.Match[str] | None:
    return _first_match(text, _YEAR_FIRST, _YEAR_LAST, *_WITH_MONTH_NAME)


def _year(found: re.Match[str]) -> int:
    year = int(found["year"])
    return year if len(found["year"]) == 4 else _FIRST_YEAR + (year - _FIRST_YEAR) % 100


def _seconds(column: Column) -> tuple[Floats, Scale, str | None]:
    texts, doubt = column.texts, None
    seconds = np.array(list(map(_seconds_of, texts)), dtype=float)
    # Beside 1:02:10 or 58:10.5, the time 59:30 may be in hours or in minutes.
    short = [at for at, text in enumerate(texts) if _HOURS_OR_MINUTES.fullmatch(text)]
    if short and any(re.search(r":\d\d[:.]\d", text) for text in texts):
        cell = f"{quoted(texts[short[0]])} in column {quoted(column.name)}"
        seconds[short], doubt = np.nan, f"{cell} may be hours or minutes. Write it as 0:59:30"
    is_clock = all(
        (":" in text and "day" not in text and 0 <= each <= 86_400)
        or _first_match(text, *_HALF_DAYS)
        for text, each in zip(texts, seconds.tolist(), strict=True)
        if not np.isnan(each)
    )
    return seconds, Scale(dates="clock" if is_clock else "duration"), doubt


def _seconds_of(text: str) -> float | None:
    """Return the seconds in a duration or since midnight, or None for any other text."""
    found = _first_match(text, *_DURATIONS, *_HALF_DAYS)
    if not found:
        return None
    parts = found.groupdict()
    amounts = {unit: float(parts.get(unit) or 0) for unit in _UNITS}
    if half := parts.get("half"):
        amounts["hours"] = amounts["hours"] % 12 + (12 if half in "Pp下" else 0)
    seconds = sum(amounts[unit] * length for unit, (length, _) in _UNITS.items())
    return -seconds if parts.get("minus") else seconds


def _first_match(text: str, *forms: re.Pattern[str]) -> re.Match[str] | None:
    return next(filter(None, (form.fullmatch(text) for form in forms)), None)
