"""What an outline's table holds, and what all its columns have in common."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from treeviz.figure.model import Figure
from treeviz.figure.outline.lines import Line
from treeviz.figure.scene.marks import Align, Group
from treeviz.figure.scene.stack import Stack, Style
from treeviz.figure.themes import Theme

ROW_HEIGHT = 16
CHIP_HEIGHT = 13
"""Of the coloured ground behind an answer or a score."""


@dataclass(frozen=True)
class Content:
    figure: Figure
    lines: Sequence[Line]
    attributes: Sequence[str]
    """Those with a column, in the table's order."""
    has_others: bool
    """Whether one more column has the best of the other attributes."""
    score_name: str
    answer_name: str
    shows_working: bool
    shows_ids: bool
    is_tight: bool
    """Whether conditions wrap sooner and names overlap their columns, to make room for more."""


class Column(NamedTuple):
    heading: str
    width: float
    align: Align
    draw: Callable[[int, Theme], Group]
    """Gives the cell of the row at this place."""


def centred(group: Group) -> Group:
    return Group(group.width, ROW_HEIGHT, (group.at(0, (ROW_HEIGHT - group.height) / 2),))


def wrapped(text: str, style: Style, width: float, align: Align = "left") -> Group:
    """One row high, and higher by each further line."""
    stack, padding = Stack(width), (ROW_HEIGHT - style.height) / 2
    stack.space(padding)
    stack.text(text, style, align)
    return Group(width, max(stack.height + padding, ROW_HEIGHT), tuple(stack.marks))
