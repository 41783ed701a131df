"""One test on the way to a node."""

from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True)
class Condition:
    attribute: str
    op: Literal["=", "<=", ">", "in"]
    value: str | float | tuple[str, ...]
    shown: str = field(default="", compare=False, repr=False)
    """A threshold's short form."""

    @property
    def value_text(self) -> str:
        if isinstance(self.value, tuple):
            return "{" + ", ".join(self.value) + "}"
        return self.shown or str(self.value)

    def __str__(self) -> str:
        return f"{self.attribute}{' in ' if self.op == 'in' else self.op}{self.value_text}"
