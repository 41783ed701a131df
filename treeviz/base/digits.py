"""These functions write numbers for people to read."""

import math
import re
import sys
from functools import lru_cache


@lru_cache(maxsize=4096)
def fixed(number: float, decimals: int) -> str:
    # Rounding first keeps noise in the last bit from deciding a half, differently on each machine.
    return f"{round(number, 13):z.{decimals}f}"


@lru_cache(maxsize=4096)
def amount(weight: float, decimals: int = 3) -> str:
    """A weight or count has no decimals where it is an integer, and is never 0 unless it is."""
    if 0 < weight < 10**-decimals:
        return f"{weight:.1g}"
    text = fixed(weight, decimals)
    return text.rstrip("0").rstrip(".") if "." in text else text


def percent(share: float) -> str:
    return f"{fixed(100 * share, 1)}%"


def whole_percent(share: float) -> str:
    """The text says 100% only of everything, and 0% only of nothing."""
    if 0 < share <= 0.005:
        return "<1%"
    if 0.995 <= share < 1 - 1e-9:
        return ">99%"
    return f"{fixed(100 * share, 0)}%"


def shortest(number: float) -> str:
    """The text has the fewest digits that read back as this very number."""
    return f"{number:z}".removesuffix(".0")


def rounded(number: float, digits: int = 4) -> str:
    """The text has so many significant digits, but every digit of the integer part."""
    whole_digits = len(str(int(abs(number))))
    return shortest(float(f"{number:.{max(digits, whole_digits)}g}"))


def grouped(text: str) -> str:
    """An integer part of five digits or more gets commas: $447,367."""
    return re.sub(r"(?<![\d.])\d{5,}", lambda digits: f"{int(digits[0]):,}", text, count=1)


def decimals_for(number: float, digits: int) -> int:
    """So many decimals show these significant digits: 3 digits of 0.0452 need 4 decimals."""
    return max(digits - 1 - _exponent(number), 0)


def beside(number: float, total: float, decimals: int) -> str:
    """A part of a total is written so that the parts line up: 0.31e9 beside 1.24e9."""
    exponent = _exponent(total)
    if not -5 < exponent < 7:
        text = fixed(number / 10.0**exponent, decimals)
        return f"{text}e{exponent}" if float(text) else "0"
    if exponent < 2:
        return fixed(number, max(decimals, decimals_for(total, decimals)))
    return fixed(number, decimals_for(total, decimals + 1))


def _exponent(number: float) -> int:
    return int(f"{number:.9e}".partition("e")[2])


def threshold_text(threshold: float, margin: float) -> str:
    """A threshold has four significant digits, or as many more as keep each row on its side.

    The nearest value of any row is `margin` away.
    """
    if threshold >= sys.float_info.max:
        return shortest(math.inf)
    for significant in range(4, 17):
        rounded = float(f"{threshold:.{significant}g}")
        # The margin is itself rounded, so a number just inside it may be that very value.
        if abs(rounded - threshold) < 0.999 * margin:
            return shortest(rounded)
    return shortest(threshold)
