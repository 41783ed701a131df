"""An Option holds its help and its limits, and checks a value against them."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from numbers import Integral, Real
from typing import Any, Literal, get_args, get_origin

from treeviz.base.errors import TreevizError, listed, quoted

# Options are saved as JSON, whose readers lose the last digits of much larger numbers.
_LARGEST = 10**15
_TRUTHS = {"": True, "true": True, "yes": True, "false": False, "no": False}


@dataclass(frozen=True)
class Option:
    help: str
    metavar: str | None = None
    default: Any = None
    least: float = 0
    most: float = math.inf
    # `of` fills these in from the declaration.
    name: str = ""
    kind: type = str
    choices: tuple[str, ...] = ()

    @staticmethod
    @cache
    def of(name: str, declaration: Any) -> "Option":
        """Complete the Option in a declaration such as `Annotated[int | None, Option(...)]`."""
        kind, option = get_args(declaration)
        if type(None) in get_args(kind):
            kind = get_args(kind)[0]
        if get_origin(kind) is Literal:
            return replace(option, name=name, choices=get_args(kind))
        if get_origin(kind) is Sequence:
            return replace(option, name=name, kind=list, default=())
        default = False if kind is bool else option.default
        return replace(option, name=name, kind=kind, default=default)

    @property
    def flag(self) -> str:
        return "--" + self.name.replace("_", "-")

    def from_text(self, text: str) -> Any:
        """Read a value that was typed after a flag, or in a page of documentation."""
        if self.kind is bool:
            if text.lower() not in _TRUTHS:
                raise self._refusal("true or false", text)
            return _TRUTHS[text.lower()]
        with suppress(ValueError):
            return self.kind(text) if self.kind in (int, float) else text
        return self.checked(text)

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
