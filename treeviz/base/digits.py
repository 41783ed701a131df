"""How numbers are written."""

import math
import sys
from functools import lru_cache


@lru_cache(maxsize=4096)
def fixed(number: float, decimals: int) -> str:
    # Rounding first keeps noise in the last bit from deciding a half, differently on each machine.
    return f"{round(number, 13):z.{decimals}f}"


@lru_cache(maxsize=4096)
def amount(weight: float, decimals: int = 3) -> str:
    """A weight or count: whole where it is whole, and never 0 unless it is."""
    if 0 < weight < 10**-decimals:
        return f"{weight:.1g}"
    text = fixed(weight, decimals)
    return text.rstrip("0").rstrip(".") if "." in text else text


def percent(share: float) -> str:
    return f"{fixed(100 * share, 1)}%"


def shortest(number: float) -> str:
    """The fewest digits that read back as this very number."""
    return f"{number:z}".removesuffix(".0")


def threshold_text(threshold: float, margin: float) -> str:
    """A short form of a threshold that stays closer to it than the nearest value, `margin` away."""
    if threshold >= sys.float_info.max:
        return shortest(math.inf)
    if float(f"{threshold:.9g}") != threshold:
        for significant in range(5, 17):
            rounded = float(f"{threshold:.{significant}g}")
            if abs(rounded - threshold) < margin / 2:
                return shortest(rounded)
    return shortest(threshold)
