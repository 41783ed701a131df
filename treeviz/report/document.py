"""A report is a list of blocks, in no syntax."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from treeviz.figure.figure import Figure
from treeviz.figure.scene.marks import Scene
from treeviz.report.formulas import Formula

BLANK = "\0"
"""A blank is a cell of a form, to be filled in by hand."""

Text: TypeAlias = str | Formula
Medium = Literal["text", "screen", "paper"]
"""A report is made for a medium. Text has no pictures, and paper has a width."""
IllustrationName = Literal["tree", "curves"]
Tone = Literal["plain", "strong", "item", "removed", "added", "changed", "advice"]
"""Advice names options to try. Only text has it, since a document's reader runs no command."""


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
class Tabular:
    """This block is a table of text."""

    headings: tuple[str, ...]
    rows: Sequence[tuple[str, ...]]
    number_columns: Collection[int] = ()
    """These columns are set flush right."""
    group_starts: Collection[int] = ()
    """These rows have a line above them."""
    strong_rows: Collection[int] = ()
    is_form: bool = False
    """A form has BLANK cells, which must be large enough to write in."""


@dataclass(frozen=True)
class Illustration:
    figure: Figure | None = None
    """The figure is a tree, for writing as text where there is no picture. A curve has none."""
    picture: str | None = None
    """The picture is the name of a file beside the report, or a data: address."""
    scene: Scene | None = None
    """The scene is the drawing, in points. On paper it fits 17 cm of text, and text has none."""
    description: str = ""
    """The description is the picture's alternative text."""
    name: IllustrationName = "tree"
    """The name ends that of the picture's file."""


@dataclass(frozen=True)
class Space:
    """A space is left for the reader to draw in."""


Block: TypeAlias = Heading | Paragraph | Tabular | Illustration | Space
