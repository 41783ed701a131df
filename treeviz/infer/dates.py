"""Dates (2025-04-30, 4/30/25) are read as days, and times (9:30 PM, 1h 30m) as seconds."""

import re
from datetime import UTC, datetime, timedelta
from itertools import compress

import numpy as np

from treeviz.base.errors import quoted
from treeviz.base.segments import Floats
from treeviz.read.numerals import MARKERS, is_number
from treeviz.table.column import Column
from treeviz.table.scale import EPOCH, DateOrder, Scale

CELLS_TO_TRY = 20
_FIRST_YEAR = 1930
"""A year of two digits lies in the hundred years from this one, as it does in Excel."""
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_DAY, _MONTH, _YEAR = r"(?P<day>\d\d?)", r"(?P<month>\d\d?)", r"(?P<year>\d{4}|\d\d)"
_MONTH_NAME = rf"(?P<name>{'|'.join(_MONTHS)})[a-z]*\.?"
# Browsers and macOS put a narrow space before AM and PM.
_AM_OR_PM = r"[ \u202f]?(?P<half>[ap])\.?m\.?"
_TIME = (
    r"(?:(?:T|,? )(?:(?P<chinese_half>[上下])午 ?)?(?P<hour>\d\d?)(?P<minutes>:\d\d.*?)"
    rf"(?:{_AM_OR_PM})?(?: UTC| GMT)?)?"
)
# 1.2.10 is a version, where a date would be 01.02.10.
_NO_VERSION = r"(?!(?:\d\.\d\d?|\d\d\.\d)\.\d\d$)"


def _forms(*patterns: str) -> list[re.Pattern[str]]:
    return [re.compile(pattern, re.ASCII) for pattern in patterns]


_DATES = _forms(
    rf"(?i){_NO_VERSION}{_DAY}(?P<mark>[-/.]){_MONTH}(?P=mark){_YEAR}{_TIME}",
    rf"(?i)(?P<year>\d{{4}}|\d\d(?=年))[-/.年]{_MONTH}[-/.月]{_DAY}日?{_TIME}",
    rf"(?i){_DAY}[ -]{_MONTH_NAME},?[ -]{_YEAR}{_TIME}",
    rf"(?i){_MONTH_NAME} {_DAY},?[ -]{_YEAR}{_TIME}",
)
_YEAR_LAST = _DATES[0]
"""Only in this form may the day and the month change places."""
_SECONDS = r"(?P<seconds>[0-5]\d(?:\.\d+)?)"
_HOURS, _MINUTES = r"(?P<hours>1[0-2]|0?\d)", rf":(?P<minutes>[0-5]\d)(?::{_SECONDS})?"
_HALF_DAYS = _forms(
    rf"(?i){_HOURS}(?:{_MINUTES})?{_AM_OR_PM}",
    rf"(?P<half>[上下])午 ?{_HOURS}{_MINUTES}",
)
_UNITS = {
    "days": (86_400, "d|days?|天"),
    "hours": (3_600, "h|hrs?|hours?|小时|时"),
    "minutes": (60, "m|mins?|minutes?|分钟|分"),
    "seconds": (1, "s|secs?|seconds?|秒"),
}
_AMOUNTS = (rf"(?:(?P<{unit}>\d{{1,9}}(?:\.\d+)?) ?(?:{_UNITS[unit][1]}) ?)?" for unit in _UNITS)
_DURATIONS = _forms(
    # Python and pandas write an hour before nought as "-1 days +23:00:00".
    rf"(?:(?P<days>-?\d{{1,9}}) days?,? \+?|(?P<minus>-))?(?P<hours>\d{{1,9}}){_MINUTES}",
    r"(?P<minutes>\d{1,9}):(?P<seconds>[0-5]\d\.\d+)",
    rf"(?P<minus>-)?(?=\d){''.join(_AMOUNTS)}",
)
Times = tuple[Floats, Scale, str | None]
"""These are each value's number or NaN, the scale, and any doubt about their order."""


def read_times(column: Column, given: Scale | None) -> Times | None:
    """Read a column that the scale, or else most of its first cells, show to be dates or times."""
    if given and given.dates:
        numbers, _, _ = _seconds(column) if given.is_in_seconds else _days(column, given.date_order)
        return np.floor(numbers) if given.dates == "days" else numbers, given, None
    if given or column.holds_numbers:
        return None
    tried = [text for text in column.texts[:CELLS_TO_TRY] if text.casefold() not in MARKERS]
    if all(text.isalpha() or text.isdecimal() for text in tried):
        return None
    times = [text for text in tried if _seconds_of(text) is not None]
    # 45m is a number with a unit, unless it stands beside a time such as 1h 30m.
    if 2 * len(times) > len(tried) and not all(map(is_number, times)):
        return _seconds(column)
    return _days(column, None) if 2 * sum(map(_looks_like_a_date, tried)) > len(tried) else None


def _days(column: Column, usual: DateOrder | None) -> Times:
    texts, where = column.texts, f"in column {quoted(column.name)}"
    order = _proven_order(texts) or usual
    days = np.array([_days_of(text, order) for text in texts], dtype=float)
    unread, doubt = compress(texts, np.isnan(days)), None
    if not order and (date := next(filter(_looks_like_a_date, unread), None)):
        doubt = f"cannot tell the day, month and year apart in dates such as {quoted(date)} {where}"
    elif _has_doubtful_century(texts, days):
        doubt = f"cannot tell the century of the dates {where}"
    scale = Scale(dates="times" if (days % 1 > 0).any() else "days", date_order=order)
    return days, scale, doubt and f"{doubt}. Write them as 2025-04-30"


def _looks_like_a_date(text: str) -> bool:
    return _days_of(text, "day") is not None or _days_of(text, "month") is not None


def _proven_order(texts: list[str]) -> DateOrder | None:
    """Return whether a column's dates begin with the day or the month, if they show it."""
    dates = filter(None, map(_YEAR_LAST.fullmatch, texts))
    parts = {date.group("day", "month", "year", "mark") for date in dates}
    if not parts:
        return None
    firsts, seconds, lasts, marks = map(set, zip(*parts, strict=True))
    # 24/01/15 may be in 2024 or 2015. The year is last where it varies far less than the day, and
    # is not always 01, as the day is in monthly figures.
    could_be_days = all(1 <= int(last) <= 31 for last in lasts) and min(map(len, firsts)) == 2
    is_year_unclear = could_be_days and (len(firsts) <= 2 * len(lasts) or lasts == {"01"})
    if max(map(int, seconds)) > len(_MONTHS):
        return "month"
    # No country that puts the month first writes dots.
    is_day_first = max(map(int, firsts)) > len(_MONTHS) or "." in marks
    return "day" if is_day_first and not is_year_unclear else None


def _has_doubtful_century(texts: list[str], days: Floats) -> bool:
    """Years such as 28 and 31 would be read as 2028 and 1931, though they lie closer otherwise."""
    first = (_match(text, _DATES) for text in texts[:CELLS_TO_TRY])
    if not any(found and len(found["year"]) == 2 for found in first):
        return False
    gaps = np.diff(np.unique(days[~np.isnan(days)]))
    return bool(gaps.max(initial=0) > 100 * 365.25 - gaps.sum())


def _days_of(text: str, order: DateOrder | None) -> float | None:
    """Return the days since 1970, or None. A date with the year last needs the `order`."""
    found = _match(text, _DATES)
    if not found or (found.re is _YEAR_LAST and not order):
        return None
    name = found.groupdict().get("name")
    day, month = found["day"], _MONTHS.index(name.lower()) + 1 if name else found["month"]
    if found.re is _YEAR_LAST and order == "month":
        day, month = month, day
    year = int(found["year"])
    hour = _hour(float(found["hour"] or 0), found["half"] or found["chinese_half"])
    if len(found["year"]) == 2:
        year = _FIRST_YEAR + (year - _FIRST_YEAR) % 100
    try:
        time = f"{hour:02.0f}{found['minutes'] or ''}"
        moment = datetime.fromisoformat(f"{year:04}-{month:0>2}-{day:0>2}T{time}")
    except ValueError:
        return None
    return (moment - (EPOCH.replace(tzinfo=UTC) if moment.tzinfo else EPOCH)) / timedelta(days=1)


def _seconds(column: Column) -> Times:
    texts, doubt = column.texts, None
    seconds = np.array(list(map(_seconds_of, texts)), dtype=float)
    # Beside 1:02:10 or 58:10.5, the time 59:30 may be in hours or in minutes.
    short = [at for at, text in enumerate(texts) if re.fullmatch(r"-?\d+:\d\d", text)]
    if short and any(re.search(r":\d\d[:.]\d", text) for text in texts):
        cell = f"{quoted(texts[short[0]])} in column {quoted(column.name)}"
        seconds[short], doubt = np.nan, f"{cell} may be hours or minutes. Write it as 0:59:30"
    is_clock = not ((seconds < 0) | (seconds > 86_400)).any() and all(
        (":" in text and "day" not in text) or _match(text, _HALF_DAYS)
        for text in column.values[~np.isnan(seconds)]
    )
    return seconds, Scale(dates="clock" if is_clock else "duration"), doubt


def _seconds_of(text: str) -> float | None:
    """Return the seconds in a duration or since midnight, or None for any other text."""
    if not (found := _match(text, _DURATIONS + _HALF_DAYS)):
        return None
    parts = found.groupdict()
    amounts = {unit: float(parts.get(unit) or 0) for unit in _UNITS}
    amounts["hours"] = _hour(amounts["hours"], parts.get("half"))
    seconds = sum(amounts[unit] * length for unit, (length, _) in _UNITS.items())
    return -seconds if parts.get("minus") else seconds


def _hour(written: float, half: str | None) -> float:
    """Return the hour of the day: 12 AM is 0, and 9 PM is 21."""
    return written % 12 + (12 if half in "Pp下" else 0) if half else written


def _match(text: str, forms: list[re.Pattern[str]]) -> re.Match[str] | None:
    return next(filter(None, (form.fullmatch(text) for form in forms)), None)
