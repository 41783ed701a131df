"""Dates, with the year first (2025-04-30) or last (30/04/2025, 30 Apr 2025)."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta

from treeviz.table.scale import EPOCH, DateOrder

_TIME = r"(?:[T ](?P<hour>\d\d?)(?P<minutes>:\d\d.*?)(?: ?(?P<half>[AaPp])[Mm])?)?"
_YEAR_FIRST = re.compile(
    rf"(?P<year>\d{{4}})[-/.年](?P<first>\d\d?)[-/.月](?P<second>\d\d?)日?{_TIME}", re.ASCII
)
_YEAR_LAST = re.compile(
    rf"(?P<first>\d\d?)(?P<mark>[-/.])(?P<second>\d\d?)(?P=mark)(?P<year>\d{{4}}){_TIME}", re.ASCII
)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH_NAME = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]*\.?"
_WITH_MONTH_NAME = [
    re.compile(rf"{day_and_month},?[ -](?P<year>\d{{4}}){_TIME}", re.ASCII | re.IGNORECASE)
    for day_and_month in (rf"(?P<day>\d\d?)[ -]{_MONTH_NAME}", rf"{_MONTH_NAME} (?P<day>\d\d?)")
]


def looks_like_a_date(text: str) -> bool:
    return has_year_last(text) or days_of(text, None) is not None


def has_year_last(text: str) -> bool:
    return bool(_YEAR_LAST.fullmatch(text))


def proven_order(texts: Iterable[str]) -> DateOrder | None:
    """Whether a column's dates begin with the day or the month, if one of them shows it."""
    for found in filter(None, map(_YEAR_LAST.fullmatch, texts)):
        if int(found["second"]) > len(_MONTHS):
            return "month"
        # No country that puts the month first writes dots.
        if int(found["first"]) > len(_MONTHS) or found["mark"] == ".":
            return "day"
    return None


def days_of(text: str, order: DateOrder | None) -> float | None:
    """The days since 1970, or None for what is no date. With the year last, it needs the order."""
    if found := _YEAR_FIRST.fullmatch(text):
        month, day = found["first"], found["second"]
    elif order and (found := _YEAR_LAST.fullmatch(text)):
        month, day = found["first"], found["second"]
        if order == "day":
            month, day = day, month
    elif found := next(filter(None, (form.fullmatch(text) for form in _WITH_MONTH_NAME)), None):
        month, day = str(_MONTHS.index(found["month"].lower()) + 1), found["day"]
    else:
        return None
    try:
        moment = datetime.fromisoformat(f"{found['year']}-{month:0>2}-{day:0>2}{_time(found)}")
    except ValueError:
        return None
    return (moment - (EPOCH.replace(tzinfo=UTC) if moment.tzinfo else EPOCH)) / timedelta(days=1)


def _time(found: re.Match[str]) -> str:
    if not found["hour"]:
        return ""
    hour = int(found["hour"])
    if found["half"]:
        hour = hour % 12 + (12 if found["half"] in "Pp" else 0)
    return f"T{hour:02}{found['minutes']}"
