"""Dates (2025-04-30, 4/30/25) are read as days, and times (9:30 PM, 1h 30m) as seconds."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from itertools import pairwise

from treeviz.table.scale import EPOCH, DateOrder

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


def looks_like_a_date(text: str) -> bool:
    return days_of(text, "day") is not None or days_of(text, "month") is not None


def proven_order(texts: Sequence[str]) -> DateOrder | None:
    """Return whether a column's dates begin with the day or the month, if they show it."""
    if _may_begin_with_the_year(texts):
        return None
    for found in filter(None, map(_YEAR_LAST.fullmatch, texts)):
        if int(found["second"]) > len(_MONTHS):
            return "month"
        # No country that puts the month first writes dots.
        if int(found["first"]) > len(_MONTHS) or found["mark"] == ".":
            return "day"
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


def has_doubtful_century(texts: Sequence[str]) -> bool:
    """Years such as 28 and 31 would be read as 2028 and 1931, though they lie closer otherwise."""
    if not any(len(found["year"]) == 2 for found in filter(None, map(_date_in, texts[:20]))):
        return False
    years = sorted({_year(found) for found in filter(None, map(_date_in, texts))})
    widest_gap = max((later - year for year, later in pairwise(years)), default=0)
    return widest_gap > 100 - (years[-1] - years[0])


def days_of(text: str, order: DateOrder | None) -> float | None:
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
    try:
        moment = datetime.fromisoformat(f"{_year(found):04}-{month:0>2}-{day:0>2}{_time(found)}")
    except ValueError:
        return None
    return (moment - (EPOCH.replace(tzinfo=UTC) if moment.tzinfo else EPOCH)) / timedelta(days=1)


def _date_in(text: str) -> re.Match[str] | None:
    return _first_match(text, _YEAR_FIRST, _YEAR_LAST, *_WITH_MONTH_NAME)


def _year(found: re.Match[str]) -> int:
    year = int(found["year"])
    return year if len(found["year"]) == 4 else _FIRST_YEAR + (year - _FIRST_YEAR) % 100


def _time(found: re.Match[str]) -> str:
    if not found["hour"]:
        return ""
    hour = int(found["hour"])
    if found["half"]:
        hour = hour % 12 + (12 if found["half"] in "Pp" else 0)
    return f"T{hour:02}{found['minutes']}"


def seconds_of(text: str) -> float | None:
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


def is_time_of_day(text: str, seconds: float) -> bool:
    is_on_the_clock = ":" in text and "day" not in text and 0 <= seconds <= _UNITS["days"][0]
    return is_on_the_clock or bool(_first_match(text, *_HALF_DAYS))


def doubtful_times(texts: Sequence[str]) -> set[str]:
    """Beside 1:02:10 or 58:10.5, the time 59:30 may be in hours or in minutes."""
    short = set(filter(_HOURS_OR_MINUTES.fullmatch, texts))
    has_seconds = short and any(re.search(r":\d\d[:.]\d", text) for text in texts)
    return short if has_seconds else set()


def _first_match(text: str, *forms: re.Pattern[str]) -> re.Match[str] | None:
    return next(filter(None, (form.fullmatch(text) for form in forms)), None)
