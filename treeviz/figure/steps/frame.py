"""A frame has a fixed size, so its marks are shrunk or cut short to suit it."""

from collections.abc import Sequence
from typing import NamedTuple

from treeviz.figure.scene.marks import Align, Box, Group, Mark, Point, Text, flattened
from treeviz.figure.scene.text import Style
from treeviz.tree.node import Node

SMALLEST_TEXT = 12


class Frame(NamedTuple):
    statement: str
    details: Sequence[str]
    """The caption is the statement, over a sentence for each detail that is not empty."""
    picture: Group
    node: Node | None = None
    """The frame asks or answers at this node, or cuts it. One about the whole tree has none."""


def one_line(
    text: str, style: Style, size: Point, align: Align = "center", least: float = SMALLEST_TEXT
) -> Group:
    """Set text in a box: smaller, down to the `least` size, and then cut short."""
    width, height = size
    if style.width(text) > width:
        fitting = style.size * (width - 1.01) / (style.width(text) - 1)
        style = style._replace(size=max(fitting, min(least, style.size)))
    cell = style.cell(style.elided(text, width), width, align)
    return Group(width, height, (cell.at(0, (height - style.height) / 2),))


def scaled(group: Group, scale: float) -> Group:
    marks: list[Mark] = []
    for mark in flattened(group.marks):
        if isinstance(mark, Text):
            marks.append(mark._replace(x=mark.x * scale, y=mark.y * scale, size=mark.size * scale))
            continue
        stroke = mark.stroke and mark.stroke._replace(width=mark.stroke.width * scale)
        if isinstance(mark, Box):
            x, y, width, height = (length * scale for length in mark[:4])
            marks.append(Box(x, y, width, height, mark.fill, mark.radius * scale, stroke))
        else:
            points = tuple((x * scale, y * scale) for x, y in mark.points)
            marks.append(mark._replace(points=points, stroke=stroke))
    return Group(group.width * scale, group.height * scale, tuple(marks))
