"""A report as a list of blocks: traces, worked solutions and the text of a diff."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias


@dataclass(frozen=True)
class Fraction:
    top: str
    bottom: str


@dataclass(frozen=True)
class Math:
    """Numbers, fractions, signs and names such as Ent. It never holds users' text."""

    terms: tuple[str | Fraction, ...]


Text: TypeAlias = str | Math
Tone = Literal["plain", "strong", "item", "removed", "added", "changed"]


@dataclass(frozen=True)
class Heading:
    text: str
    level: Literal[1, 2, 3] = 2
    tone: Tone = "strong"


@dataclass(frozen=True)
class Paragraph:
    parts: tuple[Text, ...]
    tone: Tone = "plain"

    @classmethod
    def of(cls, *parts: Text) -> "Paragraph":
        return cls(parts)


@dataclass(frozen=True)
class Grid:
    headings: tuple[str, ...]
    rows: Sequence[tuple[str, ...]]


Block: TypeAlias = Heading | Paragraph | Grid
