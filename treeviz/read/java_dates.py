"""Dates in a format of Java's SimpleDateFormat, such as dd/MM/yyyy, which ARFF declares."""

import re
from datetime import date, datetime
from functools import lru_cache

from treeviz.base.errors import TreevizError, quoted

_FIELD = re.compile(r"'([^']*)'|([A-Za-z])\2*")
# A field is looked up as it is written, and then by its letter.
_DIRECTIVES = {
    **{"yy": "%y", "y": "%Y", "MMMM": "%B", "MMM": "%b", "M": "%m", "d": "%d", "D": "%j"},
    **{"EEEE": "%A", "E": "%a", "H": "%H", "h": "%I", "a": "%p", "m": "%M", "s": "%S", "S": "%f"},
    **{"Z": "%z", "X": "%z", "z": "%Z"},
}
# Java reads a year of two digits as at most this many years ahead.
_YEARS_AHEAD = 20


def iso_date(where: str, text: str, java_format: str) -> str:
    """The text as 2024-01-31, 2024-01-31 09:30:00, or 09:30:00 if the format has no date."""
    try:
        python_format = _python_format(java_format)
        moment = datetime.strptime(text, python_format)
    except (KeyError, ValueError, re.error):
        raise TreevizError(
            f"{where}: cannot read {quoted(text)} as a date of the format {quoted(java_format)}."
        ) from None
    if "%y" in python_format and moment.year > date.today().year + _YEARS_AHEAD:
        moment = moment.replace(year=moment.year - 100)
    if not re.search("%[yYBbmdj]", python_format):
        return moment.time().isoformat()
    return moment.isoformat(" ").removesuffix(" 00:00:00")


@lru_cache
def _python_format(java_format: str) -> str:
    def directive(field: re.Match[str]) -> str:
        if field[2] is None:
            return field[1] or "'"
        return _DIRECTIVES.get(field[0]) or _DIRECTIVES[field[2]]

    python_format = _FIELD.sub(directive, java_format.replace("%", "%%"))
    # People write hh for the hour of the day, and Java lets them.
    return python_format if "%p" in python_format else python_format.replace("%I", "%H")
