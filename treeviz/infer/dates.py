"""Dates, written with the year first (2025-04-30, 2025年4月30日) or last (30/04/2025)."""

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
_MONTHS = 12


def has_year_last(text: str) -> bool:
    return bool(_YEAR_LAST.fullmatch(text))


def proven_order(texts: Iterable[str]) -> DateOrder | None:
    """Whether a column's dates begin with the day or the month, if one of them shows it."""
    for found in filter(None, map(_YEAR_LAST.fullmatch, texts)):
        if int(found["second"]) > _MONTHS:
            return "month"
        # No country that puts the month first writes dots.
        if int(found["first"]) > _MONTHS or found["mark"] == ".":
            return "day"
    return None


def days_of(text: str, order: DateOrder | None) -> float | None:
    """The days since 1970, or None for what is no date. With the year last, it needs the order."""
    found = _YEAR_FIRST.fullmatch(text) or (_YEAR_LAST.fullmatch(text) if order else None)
    if not found:
        return None
    month, day = found["first"], found["second"]
    if found.re is _YEAR_LAST and order == "day":
        month, day = day, month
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
