"""A branch's name and line. Points here are (across, along) the tree, as in the layout."""

import re
from functools import lru_cache
from math import copysign

from treeviz.figure.scene.layout import Position
from treeviz.figure.scene.marks import Group, Point
from treeviz.figure.scene.stack import Stack, Style
from treeviz.figure.themes import Theme

_CORNER = 7
_WIDEST_VALUE = 120


@lru_cache(maxsize=1024)
def branch_label(text: str, theme: Theme, most_width: float) -> Group:
    style = Style(theme.ink)
    lines = _lines(text, style, most_width)
    if not lines:
        return Group(0, 0)
    stack = Stack(max(map(style.room, lines)) + 8)
    stack.shade(len(lines) * style.height + 1, theme.wash, radius=4)
    stack.space(0.5)
    for line in lines:
        stack.add(style.cell(line, stack.width, "center"))
    stack.space(0.5)
    return stack.group()


def _lines(text: str, style: Style, width: float) -> list[str]:
    """A list breaks between its values, and within one only if that is too long for a line."""
    lines: list[str] = []
    for value in re.split("(?<=, )|(?<=，)", text):
        if lines and style.room((lines[-1] + value).rstrip()) <= width:
            lines[-1] += value
        else:
            lines.append(value)
    if len(lines) > 1:
        width = max(width, _WIDEST_VALUE)
    return [part for line in lines for part in style.wrap(line.rstrip(), width)]


def elbow(start: Point, end: Position) -> list[Point]:
    """A cubic spline: out from the parent, round a corner, across, round again and in."""
    (across, _), fork = start, end.fork
    radius = min(_CORNER, abs(end.centre - across) / 2)
    turn = copysign(radius, end.centre - across)
    first, second, last = (across, fork), (end.centre, fork), (end.centre, end.top)
    bends = (
        (across, fork - radius),
        (across + turn, fork),
        (end.centre - turn, fork),
        (end.centre, fork + radius),
    )
    return [
        *(start, start, bends[0], bends[0]),
        *(first, first, bends[1]),
        *(bends[1], bends[2], bends[2]),
        *(second, second, bends[3]),
        *(bends[3], last, last),
    ]


def sweep(start: Point, end: Position, stem: float) -> list[Point]:
    """A cubic spline: out from the parent, over in one S, and in."""
    # The curve ends under the branch's name.
    leaving, arriving = (start[0], end.fork - stem), (end.centre, end.fork + 1.5 * stem)
    last = end.centre, end.top
    return [
        *(start, start, leaving, leaving),
        *((start[0], end.fork + stem / 2), (end.centre, end.fork - stem / 2), arriving),
        *(arriving, last, last),
    ]
