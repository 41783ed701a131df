"""A report as a list of blocks, in no syntax: a trace, a worked solution, the text of a diff."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from treeviz.figure.figure import Figure

Terms: TypeAlias = "tuple[str | Fraction | Enclosed, ...]"


@dataclass(frozen=True)
class Fraction:
    top: Terms
    bottom: Terms


@dataclass(frozen=True)
class Enclosed:
    kind: Literal["brackets", "root", "exponent"]
    terms: Terms


@dataclass(frozen=True)
class Math:
    """Numbers, fractions, signs and names such as Ent. It never holds users' text."""

    terms: Terms


BLANK = "\0"
"""A cell of a form, to be filled in by hand."""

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
    number_columns: Collection[int] = ()
    """These are set flush right."""
    group_starts: Collection[int] = ()
    """The rows that have a line above them."""
    strong_rows: Collection[int] = ()
    is_form: bool = False
    """Whether it has BLANK cells, and needs room to write in them."""


@dataclass(frozen=True)
class Illustration:
    figure: Figure
    """For a syntax that has no pictures, and for a report that is not written to a file."""
    picture: str | None = None
    """The name of a file beside the report, or a data: address."""


@dataclass(frozen=True)
class Space:
    """Room to draw in."""


Block: TypeAlias = Heading | Paragraph | Grid | Illustration | Space
