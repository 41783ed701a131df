"""A Scene is written as DOT: a plain graph of its cards, and one line that paints it exactly.

That line holds every mark as xdot, Graphviz's drawing operations, and hides the graph's own layer.
Without it, `dot` lays out the graph.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache, lru_cache
from itertools import product
from typing import NamedTuple

import graphviz

from treeviz.figure.scene.marks import Box, Mark, Path, Point, Scene, Stroke, Text, texts_in
from treeviz.figure.scene.text import BODY_SIZE
from treeviz.figure.themes import light_and_dark
from treeviz.output.graph.fonts import BOLD_FONT, FONT

_COMMENT = "Drawn by treeviz. To have Graphviz place the cards itself, delete the last long line."
# A quoted string of over 16,384 bytes is a syntax error, and a platform's font names may be longer.
_LONGEST_STRING = 4000
# Graphviz rounds every glyph's advance to a whole pixel. Drawing at three times the size, then
# scaling down, evens the letter spacing.
SCALE = 3
_ALIGNMENTS = {"left": -1, "center": 0, "right": 1}
# Graphviz lifts a line of text by this share of its size.
_LIFT = 0.05
# A cubic curve is nearest to a quarter circle with its controls this far from the corner.
_ROUNDING = 0.448
_WORD_JOINER = "\u2060"


class DotGraph(NamedTuple):
    """A DotGraph is a Scene's DOT, its size in points, and each string that it draws."""

    dot: str
    width: float
    height: float
    texts: tuple[str, ...]
    focus: str
    """The focus is the zoom and the centre, as they end Graphviz's `viewport`."""
    dark_colours: dict[str, str]
    """Under `--theme auto`, each colour of the DOT becomes this one on a dark page."""


def to_dot(scene: Scene, with_graph: bool = False) -> DotGraph:
    """A picture needs only the painting. Graphviz would measure the hidden graph all the same."""
    canvas, marks = _Canvas(scene.height), list(scene.painted())
    graph = _plain_graph(scene if with_graph else replace(scene, cards=()), canvas)
    width, height = scene.width * scene.scale, scene.height * scene.scale
    centre = canvas.points([(scene.width / 2, scene.height / 2)], ",")
    focus = f"{scene.scale / SCALE:.6f},{centre}"
    # Graphviz reads continued lines far faster than "+", but a person wants one line to delete.
    joint = '" + "' if with_graph else "\\\n"
    graph.body.append(
        '\tlayout=nop2 layers="picture:cards" layerselect=picture notranslate=true pad=0 '
        f'viewport="{width:.2f},{height:.2f},{focus}" '
        f'_background="{joint.join(_pieces(canvas.operations(marks)))}"\n'
    )
    texts = dict.fromkeys(mark.text for mark in marks if isinstance(mark, Text))
    return DotGraph(graph.source, width, height, tuple(texts), focus, canvas.dark_colours)


def _plain_graph(scene: Scene, canvas: "_Canvas") -> graphviz.Digraph:
    graph = graphviz.Digraph("tree", comment=_COMMENT)
    graph.attr(bgcolor=canvas.colour(scene.paper), margin="0", ordering="out")
    shared = {"fontname": FONT, "fontsize": str(BODY_SIZE), "layer": "cards"}
    graph.attr("node", shape="box", **shared)
    graph.attr("edge", arrowhead="none", **shared)
    ink = canvas.colour(scene.cards[0].colours.ink) if scene.cards else None
    # Graphviz draws nothing of a graph without nodes, so this one is there even when blank.
    heading = _label(scene.marks) if scene.cards else ""
    graph.node("heading", heading, shape="plain", fontcolor=ink, pos="0,0")
    for number, (body, colours, branch) in enumerate(scene.cards, start=1):
        graph.node(
            f"n{number}",
            _label(body.marks),
            pos=canvas.points([body.centre], ","),
            style="rounded,filled,dashed" if colours.border.is_dashed else "rounded,filled",
            color=canvas.colour(colours.border.colour),
            fillcolor=canvas.colour(colours.fill),
            fontcolor=canvas.colour(colours.ink),
        )
        if branch:
            graph.edge(
                f"n{branch.parent + 1}",
                f"n{number}",
                _label(branch.label.marks),
                pos=canvas.points(branch.line.points, ","),
                lp=canvas.points([branch.label.centre], ","),
                color=canvas.colour((branch.line.stroke or colours.border).colour),
                fontcolor=canvas.colour(colours.ink),
            )
    return graph


def _label(marks: Iterable[Mark]) -> str:
    """A label holds the marks' text, line by line."""
    label, baseline = "", None
    for text in texts_in(marks):
        if baseline is not None:
            label += "  " if abs(text.y - baseline) < text.size / 2 else "\\l"
        label += text.text.replace("\\", "\\\\").replace("&", "&amp;")
        baseline = text.y
        # The whole text of a huge card would pass DOT's limit.
        if len(label.encode()) > _LONGEST_STRING:
            label += "…"
            break
    return label + "\\l" if label else ""


def _pieces(operations: Iterable[str]) -> Iterator[str]:
    pieces: list[str] = []
    length = 0
    for operation in operations:
        size = len(operation.encode()) + 1
        if length + size > _LONGEST_STRING:
            yield " ".join(pieces) + " "
            pieces, length = [], 0
        pieces.append(operation)
        length += size
    yield " ".join(pieces) + " "


class _Canvas:
    """A canvas writes marks in Graphviz's coordinates, in which y runs up."""

    def __init__(self, height: float) -> None:
        self.height = height
        self.dark_colours: dict[str, str] = {}

    def colour(self, colour: str) -> str:
        """Return the light form of a colour, which tells the dark one.

        Paper and card are both white, but differ in the dark. So one is changed imperceptibly.
        """
        light, dark = light_and_dark(colour)
        if light == colour:
            return colour
        nudges = (red << 16 | green << 8 | blue for red, green, blue in product(range(8), repeat=3))
        nearby = (f"#{int(light[1:7], 16) ^ bits:06x}" for bits in nudges)
        key = next(c for c in nearby if self.dark_colours.setdefault(c, dark[:7]) == dark[:7])
        return key + light[7:]

    def points(self, points: Iterable[Point], separator: str = " ") -> str:
        top = self.height
        return " ".join([f"{_length(x)}{separator}{_length(top - y)}" for x, y in points])

    def operations(self, marks: Iterable[Box | Text | Path]) -> Iterator[str]:
        """The operations are escaped for DOT's quotes. A setting is written only as it changes."""
        current: dict[str, str] = {}
        of_text, of_shape = cache(self._text_settings), cache(self._shape_settings)
        for mark in marks:
            if isinstance(mark, Text):
                settings = of_text(mark.size, mark.bold, mark.colour)
                position = self.points([(mark.x, mark.y + _LIFT * mark.size)])
                drawing = f"T {position} {_ALIGNMENTS[mark.align]} 0 {_escaped(mark.text)}"
            else:
                points, stroke, fill, is_curved = _outline(mark) if isinstance(mark, Box) else mark
                settings, (filled, unfilled) = of_shape(stroke, fill), "bB" if is_curved else "PL"
                drawing = f"{filled if fill else unfilled} {len(points)} {self.points(points)}"
            for name, value in settings.items():
                if current.get(name) != value:
                    current[name] = value
                    yield value
            yield drawing

    def _text_settings(self, size: float, is_bold: bool, colour: str) -> dict[str, str]:
        font = f"F {size * SCALE:g} {_counted(BOLD_FONT if is_bold else FONT)}"
        return {"font": font, "pen": f"c {_counted(self.colour(colour))}"}

    def _shape_settings(self, stroke: Stroke | None, fill: str | None) -> dict[str, str]:
        settings = {
            "pen": f"c {_counted(self.colour(stroke.colour) if stroke else 'transparent')}",
            "dashes": f"S {_counted('dashed' if stroke and stroke.is_dashed else 'solid')}",
        }
        if stroke:
            settings["width"] = "S " + _counted(f"setlinewidth({stroke.width * SCALE:.1f})")
        if fill:
            settings["fill"] = f"C {_counted(self.colour(fill))}"
        return settings


# Neighbouring marks repeat the same few coordinates.
@lru_cache(maxsize=256)
def _length(points: float) -> str:
    return f"{points * SCALE:z.1f}"


def _counted(text: str) -> str:
    return f"{len(text.encode())} -{text}"


def _escaped(text: str) -> str:
    # DOT cannot write a backslash straight before a quote.
    text = text.replace('\\"', f'\\{_WORD_JOINER}"')
    # Newer releases leave backslashes out of a text's length, and so read on into these spaces.
    return _counted(text).replace('"', '\\"') + " " * text.count("\\")


def _outline(box: Box) -> Path:
    left, top, right, bottom = box.x, box.y, box.x + box.width, box.y + box.height
    if not box.radius:
        corners = (left, top), (right, top), (right, bottom), (left, bottom), (left, top)
        return Path(corners[:4] if box.fill else corners, box.stroke, box.fill)
    radius = min(box.radius, box.width / 2, box.height / 2)
    points: list[Point] = [(left + radius, top)]
    # Each corner, with the direction of the side that comes to it.
    turns = (right, top, 1, 0), (right, bottom, 0, 1), (left, bottom, -1, 0), (left, top, 0, -1)
    for x, y, dx, dy in turns:
        before, after = (x - dx * radius, y - dy * radius), (x - dy * radius, y + dx * radius)
        near = radius * _ROUNDING
        points += [points[-1], before, before]
        points += [(x - dx * near, y - dy * near), (x - dy * near, y + dx * near), after]
    return Path(tuple(points), box.stroke, box.fill, is_curved=True)
