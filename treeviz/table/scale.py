"""A Scale tells what a column's numbers stand for, and how they are written."""

import math
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Literal

from treeviz.base.digits import shortest, threshold_text

EPOCH = datetime(1970, 1, 1)
"""A date is held as the number of days since this."""
_SECONDS_IN_A_DAY = 86_400
DateOrder = Literal["day", "month"]


@dataclass(frozen=True)
class Scale:
    prefix: str = ""
    """This currency sign stands before each number."""
    unit: str = ""
    """The unit, such as "%", "K" or " kg", stands after each number."""
    dates: Literal["days", "times", "clock", "duration"] | None = None
    """The numbers stand for this kind of time, if any.

    Dates without and with a time of day ("days", "times") are held in days since 1970. A time of
    day alone ("clock") is held in seconds since midnight, and a "duration" in seconds.
    """
    percent: Literal["share", "points"] | None = None
    """10% is the share 0.1, or 10 points. With None, it is a share only in a workbook's cell."""
    date_order: DateOrder | None = None
    """This comes first in dates such as 03/04/2025, if the table has those."""
    small_percentages: bool = field(default=False, compare=False)
    """Most cells are like 0.4%, so that a bare 0.4 could be that or 40%."""

    @property
    def is_in_seconds(self) -> bool:
        return self.dates in ("clock", "duration")

    def text(self, value: float) -> str:
        """Write a value as the table would."""
        if self.dates == "days":
            return _moment(math.floor(value) * _SECONDS_IN_A_DAY).date().isoformat()
        if self.dates == "times":
            return _time_text(value, step=1)
        if self.dates:
            return self._clock_text(value)
        return self._with_unit(shortest(self._as_written(value)))

    def threshold_text(self, threshold: float, margin: float) -> str:
        """Write a threshold in few digits. The nearest value lies `margin` away."""
        if self.dates == "times":
            seconds = margin * _SECONDS_IN_A_DAY
            return _time_text(threshold, next((step for step in (60, 1) if step < seconds), 1e-6))
        if self.dates == "days":
            return self.text(threshold)
        if self.dates:
            # Rounding down keeps 3:20 and 3:21 apart as 3:20, whether they are hours or minutes.
            rounded = (threshold - threshold % step for step in (60, 1, 0.1, 0.01, 0.001))
            near = (each for each in rounded if threshold - each <= margin)
            return self._clock_text(next(near, threshold), shows_seconds=0 < margin < 30)
        return self._with_unit(threshold_text(*map(self._as_written, (threshold, margin))))

    def _clock_text(self, seconds: float, shows_seconds: bool = False) -> str:
        """A time of day is written as 09:30, and a duration as 9:30."""
        minutes, microseconds = divmod(round(abs(seconds) * 1e6), 60_000_000)
        hours, minutes = divmod(minutes, 60)
        text = f"{hours:0{2 if self.dates == 'clock' else 1}}:{minutes:02}"
        if microseconds or shows_seconds:
            text += f":{microseconds / 1e6:09.6f}".rstrip("0").rstrip(".")
        return f"-{text}" if seconds < 0 else text

    def _as_written(self, value: float) -> float:
        return shifted(value, 2) if self.unit.strip() == "%" else value

    def _with_unit(self, digits: str) -> str:
        sign = "-" if digits.startswith("-") else ""
        return f"{sign}{self.prefix}{digits.removeprefix('-')}{self.unit}"


PLAIN = Scale()


def shifted(number: float, places: int) -> float:
    """Move the decimal point to the right: 0.07 gives 7, where 0.07 * 100 does not."""
    return float(Decimal(repr(float(number))).scaleb(places))


def _time_text(days: float, step: float) -> str:
    """Write a date and time, rounded to the nearest `step` seconds."""
    moment = _moment(round(days * _SECONDS_IN_A_DAY / step) * step)
    return moment.isoformat(" ", "auto" if moment.second or moment.microsecond else "minutes")


def _moment(seconds: float) -> datetime:
    """A chart's axis may reach past the calendar, and gets its first or last day."""
    try:
        return EPOCH + timedelta(seconds=seconds)
    except OverflowError:
        return datetime.max if seconds > 0 else datetime.min
