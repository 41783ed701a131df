"""A slide has a fixed size, so its marks are shrunk, cut short or faded to suit it."""

from treeviz.figure.scene.marks import Align, Box, Group, Mark, Text, flattened
from treeviz.figure.scene.text import Style
from treeviz.figure.themes import blend

SMALLEST_TEXT = 12
_FADED_OPACITY = 0.4


def one_line(
    text: str, style: Style, width: float, align: Align = "left", least: float = SMALLEST_TEXT
) -> Group:
    """Set text within a width: smaller, down to the `least` size, and then cut short."""
    if style.width(text) > width:
        fitting = style.size * (width - 1.01) / (style.width(text) - 1)
        style = style._replace(size=max(fitting, min(least, style.size)))
    if style.width(text) > width:
        # Part of a number would be read as another number.
        ends = range(min(len(text), int(width)), 0, -1)
        starts = (text[:end].rstrip("0123456789., ") + "…" for end in ends)
        text = next((start for start in starts if style.width(start) <= width), "")
    return style.cell(text, width, align)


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


def faded(group: Group, paper: str) -> Group:
    """Blend a group's colours with the paper, to show that it is being cut."""
    marks: list[Mark] = []
    for mark in flattened(group.marks):
        if isinstance(mark, Text):
            marks.append(mark._replace(colour=blend(mark.colour, paper, _FADED_OPACITY)))
        else:
            fill, stroke = mark.fill and blend(mark.fill, paper, _FADED_OPACITY), mark.stroke
            stroke = stroke and stroke._replace(colour=blend(stroke.colour, paper, _FADED_OPACITY))
            marks.append(mark._replace(fill=fill, stroke=stroke))
    return group._replace(marks=tuple(marks))
