"""What a numeric column's numbers stand for, and how they are written."""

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
    """A currency sign that stands before each number."""
    unit: str = ""
    """What stands after each number, such as "%", "K" or " kg"."""
    dates: Literal["days", "times"] | None = None
    """Whether the numbers are dates, without or with a time of day."""
    percent: Literal["share", "points"] | None = None
    """Whether 10% is 0.1 or 10. With None, it is 0.1 in a workbook's cell and 10 elsewhere."""
    date_order: DateOrder | None = None
    """What comes first in dates such as 03/04/2025, if the table has those."""
    small_percentages: bool = field(default=False, compare=False)
    """Whether most are like 0.4%, so that a bare 0.4 could be that or 40%."""

    def text(self, value: float) -> str:
        """A value as the table would write it."""
        if self.dates == "days":
            return _moment(math.floor(value) * _SECONDS_IN_A_DAY).date().isoformat()
        if self.dates:
            return _time_text(value, step=1)
        return self._with_unit(shortest(self._as_written(value)))

    def threshold_text(self, threshold: float, margin: float) -> str:
        """A short form of a threshold. The nearest value lies `margin` away."""
        if self.dates == "times":
            seconds = margin * _SECONDS_IN_A_DAY
            return _time_text(threshold, next((step for step in (60, 1) if step < seconds), 1e-6))
        if self.dates:
            return self.text(threshold)
        return self._with_unit(threshold_text(*map(self._as_written, (threshold, margin))))

    def _as_written(self, value: float) -> float:
        return shifted(value, 2) if self.unit.strip() == "%" else value

    def _with_unit(self, digits: str) -> str:
        sign = "-" if digits.startswith("-") else ""
        return f"{sign}{self.prefix}{digits.removeprefix('-')}{self.unit}"


PLAIN = Scale()


def shifted(number: float, places: int) -> float:
    """With the decimal point moved to the right: 0.07 gives 7, where 0.07 * 100 does not."""
    return float(Decimal(repr(float(number))).scaleb(places))


def _time_text(days: float, step: float) -> str:
    """Rounded to the nearest `step` seconds."""
    moment = _moment(round(days * _SECONDS_IN_A_DAY / step) * step)
    return moment.isoformat(" ", "auto" if moment.second or moment.microsecond else "minutes")


def _moment(seconds: float) -> datetime:
    """A chart's axis may reach past the calendar, and gets its first or last day."""
    try:
        return EPOCH + timedelta(seconds=seconds)
    except OverflowError:
        return datetime.max if seconds > 0 else datetime.min
