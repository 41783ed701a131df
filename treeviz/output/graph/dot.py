"""A Figure as DOT, with every card and edge already placed."""

import re
from dataclasses import dataclass
from html import unescape
from math import copysign

import graphviz

from treeviz.figure.model import Captions, Card, Figure
from treeviz.figure.scene.layout import Box, Position, lay_out
from treeviz.figure.themes import Theme
from treeviz.output.graph.card_label import Typesetter
from treeviz.output.graph.fonts import FONT
from treeviz.output.graph.label import BODY_SIZE, SCALE, Label

_MARGIN = 12
_PADDING = (7, 3)
_STEM = 11
_CORNER = 7
_ABOVE_CARD = 6
_LAYERS = {"faded": 0, "former": 1, "plain": 2, "strong": 3}
Point = tuple[float, float]


@dataclass(frozen=True)
class Drawing:
    dot: str
    width: float
    height: float
    """In points."""
    texts: tuple[str, ...]
    """Every string that is drawn, once each."""


@dataclass(frozen=True)
class _Piece:
    card: Card
    theme: Theme
    label: Label
    branch: Label

    @property
    def size(self) -> Point:
        return self.label.width + 2 * _PADDING[0], self.label.height + 2 * _PADDING[1]

    def box(self, is_sideways: bool) -> Box:
        (width, height), branch = self.size, self.branch
        if is_sideways:
            return Box(max(height, branch.height), width, branch.width + _ABOVE_CARD)
        return Box(max(width, branch.width), height, branch.height + _ABOVE_CARD)


@dataclass(frozen=True)
class _Page:
    """Turns (across, along) into Graphviz's coordinates."""

    is_sideways: bool
    top: float
    height: float

    def xy(self, across: float, along: float) -> Point:
        return (along, across) if self.is_sideways else (across, along)

    def at(self, *points: Point) -> str:
        return " ".join(self.absolute(x, y + self.top) for x, y in (self.xy(*p) for p in points))

    def absolute(self, x: float, y: float) -> str:
        return f"{x * SCALE:z.1f},{(self.height - y) * SCALE:z.1f}"


def to_dot(figure: Figure, theme: Theme, direction: str) -> Drawing:
    is_sideways = direction == "right"
    plain = Typesetter(theme, figure.captions)
    pieces = [_piece(card, theme, figure.captions) for card in figure.cards]
    boxes = [piece.box(is_sideways) for piece in pieces]
    positions = lay_out(boxes, figure.parents, _STEM)
    upright = _Page(is_sideways, 0, 0)
    extents = [
        (
            upright.xy(at.centre - box.across / 2, at.fork),
            upright.xy(at.centre + box.across / 2, at.top + box.along),
        )
        for at, box in zip(positions, boxes, strict=True)
    ]
    width, height = (max(far[axis] for _, far in extents) for axis in (0, 1))
    heading = plain.heading(figure, min(max(width, 280), 520))
    top = _drop_below(heading, extents, figure.parents, is_sideways)
    width, height = max(width, heading.width), max(height + top, heading.height)
    page = _Page(is_sideways, top, height)

    full_size = width + 2 * _MARGIN, height + 2 * _MARGIN
    graph = _empty_graph(theme, full_size)
    if heading.rows:
        centre = page.absolute(heading.width / 2, heading.height / 2)
        graph.node("heading", heading.markup(), shape="plain", style="solid", pos=centre)
    # Siblings' edges share a stem, and Graphviz paints them in the order of their cards.
    for at in sorted(range(len(pieces)), key=lambda at: _LAYERS[pieces[at].card.emphasis]):
        middle = page.at((positions[at].centre, positions[at].top + boxes[at].along / 2))
        graph.node(f"n{at + 1}", pieces[at].label.markup(), pos=middle, **_card_look(pieces[at]))
    for at, (piece, parent) in enumerate(zip(pieces, figure.parents, strict=True)):
        if parent is not None:
            start = positions[parent].centre, positions[parent].top + boxes[parent].along
            graph.edge(
                f"n{parent + 1}",
                f"n{at + 1}",
                **_edge(piece, start, positions[at], boxes[at], page),
            )
    drawn = re.findall(r"<font [^>]*>(.*?)</font>", graph.source)
    texts = (unescape(text).replace("\\\\", "\\") for text in drawn)
    return Drawing(graph.source, *full_size, tuple(dict.fromkeys(texts)))


def _piece(card: Card, theme: Theme, captions: Captions) -> _Piece:
    typesetter = Typesetter(theme.behind(card), captions)
    label = typesetter.card(card)
    return _Piece(card, theme, label, typesetter.branch(card.branch, max(label.width, 110)))


def _drop_below(
    heading: Label, extents: list[tuple[Point, Point]], parents: list[int | None], is_sideways: bool
) -> float:
    """The heading takes the corner beside the root, and moves the tree only to clear it."""
    if not heading.rows:
        return 0
    under = [
        near[1] if is_sideways or parent is not None else 0
        for (near, _), parent in zip(extents, parents, strict=True)
        if near[0] < heading.width + 16
    ]
    return max(heading.height + 10 - min(under, default=heading.height + 10), 0)


def _empty_graph(theme: Theme, size: Point) -> graphviz.Digraph:
    graph = graphviz.Digraph(
        "tree",
        comment="Drawn by treeviz. Delete layout=nop2 to have Graphviz place the cards itself.",
    )
    graph.attr(
        layout="nop2",
        size=f"{size[0] / 72:.3f},{size[1] / 72:.3f}",
        pad=f"{_MARGIN * SCALE / 72:g}",
        margin="0",
        bgcolor=theme.paper,
        outputorder="edgesfirst",
        ordering="out",
    )
    font = {"fontname": FONT, "fontsize": str(BODY_SIZE * SCALE)}
    graph.attr("node", shape="box", margin="0", **font)
    graph.attr("edge", arrowhead="none", **font)
    return graph


def _card_look(piece: _Piece) -> dict[str, str]:
    look = piece.theme.look(piece.card)
    return {
        "width": f"{piece.size[0] * SCALE / 72:.3f}",
        "height": f"{piece.size[1] * SCALE / 72:.3f}",
        "style": "rounded,filled" + ",dashed" * look.is_dashed,
        "color": look.border,
        "fillcolor": look.fill,
        "penwidth": f"{look.pen * SCALE:g}",
    }


def _edge(piece: _Piece, start: Point, end: Position, box: Box, page: _Page) -> dict[str, str]:
    card, theme = piece.card, piece.theme
    attributes = {
        "pos": page.at(*_elbow(start, end)),
        "color": theme.look(card).edge,
        "penwidth": f"{card.edge_width * SCALE:.1f}",
        "style": "dashed" if card.has_dashed_edge else "solid",
    }
    if piece.branch.rows:
        attributes["label"] = piece.branch.markup(f' style="rounded" bgcolor="{theme.wash}"')
        attributes["lp"] = page.at((end.centre, end.top - (box.lead + _ABOVE_CARD) / 2))
    return attributes


def _elbow(start: Point, end: Position) -> list[Point]:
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
