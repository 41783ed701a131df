"""A condition is one test on the path to a node."""

import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from treeviz.base.digits import shortest

ONLY_MISSING_ABOVE = sys.float_info.max
"""With this threshold, an imported model parts missing values from all the rest."""
_SHORT_NUMBER = len("-12.345")
_PLAIN_NUMBER = re.compile(r"-?[\d.]+(e[-+]\d+)?")


@dataclass(frozen=True)
class Condition:
    attribute: str
    op: Literal["=", "<=", ">", "in"]
    value: str | float | tuple[str, ...]
    shown: str = field(default="", compare=False, repr=False)
    """This is a threshold's short form."""
    is_boosted: bool = field(default=False, compare=False, repr=False)
    """A boosted model's threshold is written as its own library writes it, such as x<3."""

    @property
    def value_text(self) -> str:
        if isinstance(self.value, tuple):
            return "{" + ", ".join(self.value) + "}"
        return self.shown or str(self.value)

    def __str__(self) -> str:
        if self.value in ((), ONLY_MISSING_ABOVE):
            return f"{self.attribute} is {'known' if self.op == '<=' else 'missing'}"
        op, text = self.comparison(self._exact_text, self.is_boosted)
        return f"{self.attribute}{' in ' if op == 'in' else op}{text}"

    def comparison(self, text: str, is_boosted: bool) -> tuple[str, str]:
        """Give the operator and the value's `text`, or a boosted model's own form of them."""
        if not is_boosted or not isinstance(self.value, float):
            return self.op, text
        if bound := _strict_bound(self.value, self.value_text):
            return "<" if self.op == "<=" else ">=", bound
        return self.op, _single_precision(self.value, text)

    @property
    def _exact_text(self) -> str:
        """Write a plain threshold in full, unless its digits are the noise of single precision."""
        value, shown = self.value, self.value_text
        if isinstance(value, float) and _PLAIN_NUMBER.fullmatch(shown):
            return shortest(value) if float(f"{value:.9g}") == value else shown
        return shown


def _strict_bound(threshold: float, shown: str) -> str | None:
    """Give "3" for a threshold that stands for x < 3 in single precision, as XGBoost's do."""
    if not _PLAIN_NUMBER.fullmatch(shown) or abs(threshold) >= float(np.finfo(np.float32).max):
        return None
    below, above = np.float32(threshold), np.float32(np.nextafter(threshold, np.inf))
    text = shortest(float(str(above)))
    return text if below != above and len(text) <= max(len(shown), _SHORT_NUMBER) else None


def _single_precision(threshold: float, shown: str) -> str:
    """Give "63.6" for 63.599998474121094, a threshold that is a row's value in single precision."""
    if shown != shortest(threshold) or abs(threshold) >= float(np.finfo(np.float32).max):
        return shown
    single = np.float32(threshold)
    return shortest(float(str(single))) if float(single) == threshold else shown


def narrowest(path: Sequence[Condition]) -> list[dict[str, Condition]]:
    """Give each attribute's conditions by operator. Of two alike, the narrower stands."""
    by_attribute: dict[str, dict[str, Condition]] = {}
    for condition in path:
        tests = by_attribute.setdefault(condition.attribute, {})
        value, earlier = condition.value, tests.get(condition.op, condition).value
        # Only in a written tree can the later of two thresholds be the wider.
        if isinstance(value, float) and isinstance(earlier, float):
            is_wider = value < earlier if condition.op == ">" else value > earlier
            if is_wider:
                continue
        tests[condition.op] = condition
    return list(by_attribute.values())
