"""Times of day (9:30 PM) and durations (26:10:05, 1h 30m)."""

import re
from collections.abc import Sequence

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


def seconds_of(text: str) -> float | None:
    """The seconds in a duration, or since midnight. It is None for any other text."""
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
