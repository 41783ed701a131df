"""A drawing is a card or a chart as SVG shapes. The page only has to position it."""

import re
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

from treeviz.figure.figure import Card
from treeviz.figure.scene.card import card_body
from treeviz.figure.scene.marks import Box, Group, Path, Stroke, Text, flattened
from treeviz.figure.scene.text import drawn_width
from treeviz.figure.subject import Subject
from treeviz.figure.themes import Theme

_ANCHORS = {"left": "start", "center": "middle", "right": "end"}
_DIGIT = re.compile(r"\d")
# An accent has no width, so it marks a text as blank without moving anything.
_BLANK_SIGN = "\u0300"


class Shape(NamedTuple):
    """A Shape is one SVG element. Its lengths are in tenths of a point."""

    tag: str
    """The tag is the element's name, or "number" for the text that the page fills in."""
    style: str
    x: int = 0
    y: int = 0
    width: int = 0
    height: int = 0
    rx: int = 0
    text: str = ""
    """For an SVG path, this is its outline."""


class Drawing(NamedTuple):
    width: int
    height: int
    shapes: list[Shape]


def blank_number(widest: str) -> str:
    """A blank number reserves space for a node's own, on a drawing that many nodes share."""
    return _DIGIT.sub("0", widest) + _BLANK_SIGN


def on_screen_and_paper(screen: str, paper: str) -> str:
    return screen if screen == paper else f"light-dark({paper},{screen})"


class Drawings:
    """A page's drawings are referred to by their indices in `all`."""

    def __init__(self, subject: Subject[Any]) -> None:
        name = subject.options["theme"]
        self.scheme = {"dark": "dark", "auto": "light dark"}.get(name, "light")
        self.theme = self.paper_theme = subject.theme
        if self.scheme != "light":
            self.theme, self.paper_theme = map(subject.theme_named, ("dark", "default"))
        self.all: list[Drawing] = []
        self._captions, self._style = subject.writer.captions(subject.trees), subject.writer.style
        self._indices: dict[Card, int] = {}

    def of_card(self, card: Card) -> int:
        if card not in self._indices:
            blank = card.number if card.number.endswith(_BLANK_SIGN) else None
            self._indices[card] = self.add(
                lambda theme: card_body(card, theme, self._captions, self._style), blank
            )
        return self._indices[card]

    def add(self, arrange: Callable[[Theme], Group], blank: str | None = None) -> int:
        group = arrange(self.theme)
        marks = printed = list(flattened([group]))
        if self.paper_theme is not self.theme:
            printed = list(flattened([arrange(self.paper_theme)]))
        shapes = [_shape(*twins, blank) for twins in zip(marks, printed, strict=True)]
        self.all.append(Drawing(_tenths(group.width), _tenths(group.height), shapes))
        return len(self.all) - 1


def _tenths(length: float) -> int:
    # The nudge keeps noise in the last bit from deciding a half.
    return round(length * 10 + 1e-6)


def _shape(mark: Box | Text | Path, printed: Box | Text | Path, blank: str | None) -> Shape:
    if isinstance(mark, Text):
        assert isinstance(printed, Text)
        style = _type(mark.colour, printed.colour, mark.size, mark.bold, mark.align)
        tag = "number" if mark.text == blank else "text"
        # With its width, a text stays in its box where the browser has only a wider font.
        width = drawn_width(mark.text.rstrip(), mark.size, mark.bold) if tag == "text" else None
        x, y = _tenths(mark.x), _tenths(mark.y)
        return Shape(tag, style, x, y, _tenths(width or 0), text=mark.text)
    assert not isinstance(printed, Text)
    style = paint(mark.fill, printed.fill, mark.stroke, printed.stroke)
    if isinstance(mark, Box):
        x, y, width, height, radius = map(_tenths, (*mark[:4], mark.radius))
        return Shape("rect", style, x, y, width, height, radius)
    start, *others = (f"{_tenths(x) / 10} {_tenths(y) / 10}" for x, y in mark.points)
    return Shape("path", style, text=f"M{start}{'C' if mark.is_curved else 'L'}{' '.join(others)}")


@cache
def _type(colour: str, printed: str, size: float, is_bold: bool, align: str) -> str:
    return (
        f"fill:{on_screen_and_paper(colour, printed)};font-size:{size:g}px;"
        f"font-weight:{700 if is_bold else 400};text-anchor:{_ANCHORS[align]}"
    )


@cache
def paint(
    fill: str | None, printed_fill: str | None, stroke: Stroke | None, printed: Stroke | None
) -> str:
    style = f"fill:{on_screen_and_paper(fill or 'none', printed_fill or 'none')}"
    if stroke is None or printed is None:
        return style
    colour = on_screen_and_paper(stroke.colour, printed.colour)
    style += f";stroke:{colour};stroke-width:{stroke.width:g}"
    return f"{style};stroke-dasharray:4 3" if stroke.is_dashed else style
