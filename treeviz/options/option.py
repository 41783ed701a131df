"""An Option holds its help and its limits, and checks a value against them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

from treeviz.base.errors import TreevizError, listed, quoted

# Options are saved as JSON, whose readers lose the last digits of much larger numbers.
_LARGEST = 10**15


@dataclass(frozen=True)
class Option:
    help: str
    metavar: str | None = None
    default: Any = None
    least: float = 0
    most: float = math.inf
    # `declared` fills these in from the declaration.
    name: str = ""
    group: str = ""
    kind: type = str
    choices: tuple[str, ...] = ()

    @property
    def flag(self) -> str:
        return "--" + self.name.replace("_", "-")

    def checked(self, value: Any) -> Any:
        if value is None:
            return self.default
        if self.choices:
            if value not in self.choices:
                raise self._refusal(f"one of {listed(self.choices)}", value)
            return value
        if self.kind is list:
            many = isinstance(value, str) or not hasattr(value, "__iter__")
            return (str(value),) if many else tuple(map(str, value))
        if self.kind in (int, float):
            fits = isinstance(value, Integral if self.kind is int else Real)
            if not (fits and self.least <= value <= min(self.most, _LARGEST)):
                most = min(self.most, _LARGEST) if fits and value > _LARGEST else self.most
                span = "up" if most == math.inf else f"to {most:,}"
                number = "a whole number" if self.kind is int else "a number"
                raise self._refusal(f"{number} from {self.least} {span}", value)
        return value if self.kind is object else self.kind(value)

    def _refusal(self, wanted: str, value: object) -> TreevizError:
        return TreevizError(f"{self.flag} takes {wanted}, not {quoted(value)}.")


def split_lists(items: Sequence[str], unsplit: Sequence[str] = ()) -> list[str]:
    """Split `a,b` lists, except for names that have a comma of their own."""
    return [
        part.strip()
        for item in items
        for part in ([item] if item in unsplit else item.replace("，", ",").split(","))
        if part.strip()
    ]
