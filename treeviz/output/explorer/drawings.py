"""A drawing is a card or a chart as SVG shapes. The page only has to position it."""

from functools import cache, lru_cache
from typing import Any, NamedTuple

from treeviz.figure.figure import Card
from treeviz.figure.scene.card import card_body
from treeviz.figure.scene.marks import Box, Group, Path, Stroke, Text, flattened
from treeviz.figure.scene.text import drawn_width
from treeviz.figure.scene.tree import branch_stroke
from treeviz.figure.subject import Subject
from treeviz.figure.themes import light_and_dark

BLANK_DIGIT = "0\u0300"
"""A number of these digits is filled in by the page. The accent marks it, and has no width."""
_ANCHORS = {"left": "start", "center": "middle", "right": "end"}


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


class Drawings:
    """A page's drawings are referred to by their indices in `all`."""

    def __init__(self, subject: Subject[Any]) -> None:
        # Even a dark page prints in light colours, so it needs both.
        is_dark = subject.options["theme"] == "dark"
        self.theme = subject.theme_named("auto") if is_dark else subject.theme
        self._captions, self._style = subject.writer.captions(subject.trees), subject.writer.style
        self.all: list[dict[str, object]] = []
        self.of_card = cache(self._add_card)

    def add(self, group: Group) -> int:
        width, height, shapes = _tenths(group.width), _tenths(group.height), flattened([group])
        self.all.append({"width": width, "height": height, "shapes": list(map(_shape, shapes))})
        return len(self.all) - 1

    def edge(self, card: Card) -> str:
        """Give the style of the branch to a card. Unlike a card, it is drawn in pixels."""
        stroke = branch_stroke(card, self.theme, self._style.shows_flow)
        return _paint(None, stroke._replace(width=round(stroke.width * 4 / 3, 1)))

    def _add_card(self, card: Card) -> int:
        return self.add(card_body(card, self.theme, self._captions, self._style))


def css_colour(colour: str) -> str:
    light, dark = light_and_dark(colour)
    return light if light == dark else f"light-dark({light},{dark})"


def _tenths(length: float) -> int:
    # The nudge keeps noise in the last bit from deciding a half.
    return round(length * 10 + 1e-6)


# Cards repeat their captions and frames in the same places.
@lru_cache(maxsize=4096)
def _shape(mark: Box | Text | Path) -> Shape:
    if isinstance(mark, Box):
        x, y, width, height, radius = map(_tenths, (*mark[:4], mark.radius))
        return Shape("rect", _paint(mark.fill, mark.stroke), x, y, width, height, radius)
    if isinstance(mark, Path):
        start, *others = (f"{_tenths(x) / 10} {_tenths(y) / 10}" for x, y in mark.points)
        outline = f"M{start}{'C' if mark.is_curved else 'L'}{' '.join(others)}"
        return Shape("path", _paint(mark.fill, mark.stroke), text=outline)
    style = (
        f"fill:{css_colour(mark.colour)};font-size:{mark.size:g}px;"
        f"font-weight:{700 if mark.bold else 400};text-anchor:{_ANCHORS[mark.align]}"
    )
    if f"#{BLANK_DIGIT}" in mark.text:
        return Shape("number", style, _tenths(mark.x), _tenths(mark.y))
    # With its width, a text stays in its box where the browser has only a wider font.
    length = drawn_width(mark.text.rstrip(), mark.size, mark.bold) or 0
    return Shape("text", style, _tenths(mark.x), _tenths(mark.y), _tenths(length), text=mark.text)


@cache
def _paint(fill: str | None, stroke: Stroke | None) -> str:
    style = f"fill:{css_colour(fill or 'none')}"
    if stroke is None:
        return style
    style += f";stroke:{css_colour(stroke.colour)};stroke-width:{stroke.width:g}"
    return f"{style};stroke-dasharray:4 3" if stroke.is_dashed else style
