"""A Figure's cards, branches and heading are arranged as a tree."""

import re
from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache
from math import copysign, inf

from treeviz.figure.figure import Card, Figure
from treeviz.figure.scene.card import card_body
from treeviz.figure.scene.groups import column, gap, on_ground
from treeviz.figure.scene.heading import Placement, placements
from treeviz.figure.scene.layout import Extent, Position, lay_out
from treeviz.figure.scene.marks import Box, Branch, Group, Path, PlacedCard, Point, Scene, Stroke
from treeviz.figure.scene.text import Style
from treeviz.figure.themes import Theme, blend

MARGIN = 12
MARGIN_ON_A_PAGE = 4
"""A page has margins of its own."""
_STEM = 11
# A ribbon that runs down bends in one curve, and needs less space than a line with two corners.
_RIBBON_STEM = 7
_WIDEST_RIBBON, _THINNEST_RIBBON = 14, 1.2
_CORNER = 7
_ABOVE_CARD = 6
# Beside even the smallest card, a heading may have its title, one line and the legend.
_LOWEST_HEADING = 53
_BRANCH_WIDTH, _WIDEST_VALUE = 80, 120

DrawnCard = tuple[Card, Group, Group]
"""A card is drawn as its body and the label of its branch."""


class TreeArrangement:
    """An arrangement's size is known at once, and its marks are placed only for a scene."""

    def __init__(
        self, figure: Figure, theme: Theme, is_sideways: bool, max_size: Point | None = None
    ) -> None:
        """On a page of `max_size`, the heading goes wherever the tree then fits best."""
        self.figure, self.theme, self.is_sideways = figure, theme, is_sideways
        self.margin, self._max_size = MARGIN_ON_A_PAGE if max_size else MARGIN, max_size
        shows_flow = figure.style.shows_flow
        self._stem = _RIBBON_STEM if shows_flow and not is_sideways else _STEM
        self._above_card = _ABOVE_CARD / 2 if shows_flow else _ABOVE_CARD
        self.parts = self.drawn_cards()
        self._extents = [self._extent(body, label) for _, body, label in self.parts]
        self._positions = lay_out(self._extents, figure.parents, self._stem)
        self._placement = self._best_placement()
        self.width = self._placement.group.width + 2 * self.margin
        self.height = self._placement.group.height + 2 * self.margin

    def scene(self) -> Scene:
        heading = self._placement.group.at(self.margin, self.margin)
        cards = self.placed(dict(enumerate(self.parts)))
        return Scene(self.width, self.height, self.theme.paper, (heading,), cards)

    def drawn_cards(self) -> list[DrawnCard]:
        bodies = ((card, self.body(card)) for card in self.figure.cards)
        return [(card, body, self.label(card, body)) for card, body in bodies]

    def body(self, card: Card, least: Point = (0, 0)) -> Group:
        return card_body(card, self.theme, self.figure.captions, self.figure.style, least)

    def label(self, card: Card, body: Group) -> Group:
        """A list of values wraps to about its card's width, and a long one takes more."""
        text, theme = card.branch, self.theme.around(card)
        usual = _BRANCH_WIDTH if self.is_sideways else max(body.width - 8, _BRANCH_WIDTH)
        longest_word = max(map(len, text.split()), default=0)
        return _label(text, theme, max(usual, min(max(1.4 * len(text), 6.5 * longest_word), 140)))

    def placed(self, cards: Mapping[int, DrawnCard]) -> tuple[PlacedCard, ...]:
        """Put cards at these indices of the figure. One that is too small keeps to its branch."""
        parents, shows_flow, placed = self.figure.parents, self.figure.style.shows_flow, []
        # Siblings' ribbons leave their parent side by side.
        ribbon_edges: dict[int | None, float] = defaultdict(float)
        for at, (card, _, _) in cards.items():
            ribbon_edges[parents[at]] -= _WIDEST_RIBBON * card.flow / 2
        for at, (card, body, label) in cards.items():
            end, parent, branch = self._positions[at], parents[at], None
            if parent is not None:
                centre, top, _ = self._positions[parent]
                foot, ribbon = top + self._extents[parent].along, _WIDEST_RIBBON * card.flow
                points = elbow((centre, foot), end)
                if shows_flow:
                    start = centre + ribbon_edges[parent] + ribbon / 2, foot
                    points = sweep(start, end, self._stem)
                    ribbon_edges[parent] += ribbon
                stroke = branch_stroke(card, self.theme, shows_flow)
                line = Path(tuple(self._in_scene(*each) for each in points), stroke, is_curved=True)
                label_at = end.top - (self._extents[at].lead + self._above_card) / 2
                branch = Branch(parent, line, self._centred(label, end.centre, label_at))
            body = self._centred(body, end.centre, end.top + self._extent(body, label).along / 2)
            placed.append(PlacedCard(body, self.theme.colours_of(card), branch))
        return tuple(placed)

    def _extent(self, body: Group, label: Group) -> Extent:
        across, along = self._xy(body.width, body.height)
        label_across, lead = self._xy(label.width, label.height)
        return Extent(max(across, label_across), along, lead + self._above_card)

    def _xy(self, across: float, along: float) -> Point:
        return (along, across) if self.is_sideways else (across, along)

    def _in_scene(self, across: float, along: float) -> Point:
        x, y = self._xy(across, along)
        return x + self.margin + self._placement.right, y + self.margin + self._placement.down

    def _centred(self, group: Group, across: float, along: float) -> Group:
        x, y = self._in_scene(across, along)
        return group.at(x - group.width / 2, y - group.height / 2)

    def _best_placement(self) -> Placement:
        """Rank the heading's places by how far the figure overflows its page, widens, and grows."""
        cards = []
        for at, extent in zip(self._positions, self._extents, strict=True):
            # A card's box starts where its branch forks.
            side, start = at.centre - extent.across / 2, max(at.fork, 0)
            size = self._xy(extent.across, at.top + extent.along - start)
            cards.append(Box(*self._xy(side, start), *size, None))
        tree = max(box.x + box.width for box in cards), max(box.y + box.height for box in cards)
        width, height = (side - 2 * self.margin for side in self._max_size or (inf, inf))
        most = min(max(tree[0], 280), 520, width), max(self.parts[0][1].height, _LOWEST_HEADING)

        def cost(placement: Placement) -> tuple[float, float, float]:
            overflow = max(placement.group.width / width, placement.group.height / height, 1)
            return overflow, placement.right, placement.cost

        return min(placements(self.figure, self.theme, cards, tree, most), key=cost)


def branch_stroke(card: Card, theme: Theme, shows_flow: bool) -> Stroke:
    """Return the stroke of the branch that leads to a card."""
    if not shows_flow:
        line, width = theme.around(card).line, 0.8 + 2.4 * min(card.flow, 1)
        if card.emphasis == "strong":
            line, width = theme.ink, max(width, 1.6)
        return Stroke(line, width, card.has_dashed_edge)
    if card.has_dashed_edge:
        return Stroke(theme.line, _THINNEST_RIBBON, is_dashed=True)
    colour, strength = theme.line, {"strong": 1, "faded": 0.25}.get(card.emphasis, 0.5)
    if card.colour is not None:
        colour = blend(theme.colour(card.colour), theme.paper, strength)
    return Stroke(colour, max(_WIDEST_RIBBON * card.flow, _THINNEST_RIBBON))


@lru_cache(maxsize=1024)
def _label(text: str, theme: Theme, most_width: float) -> Group:
    style, padding = Style(theme.ink), gap(height=0.5)
    if not (lines := _lines(text, style, most_width)):
        return gap()
    width = max(map(style.width, lines)) + 8
    cells = (style.cell(line, width, "center") for line in lines)
    return on_ground(column([padding, *cells, padding]), theme.wash, radius=4)


def _lines(text: str, style: Style, width: float) -> list[str]:
    """A list breaks between its values, and within one only if that is too long for a line."""
    lines: list[str] = []
    for value in re.split("(?<=, )|(?<=，)", text):
        if lines and style.width((lines[-1] + value).rstrip()) <= width:
            lines[-1] += value
        else:
            lines.append(value)
    if len(lines) > 1:
        width = max(width, _WIDEST_VALUE)
    return [part for line in lines for part in style.wrap(line.rstrip(), width)]


def elbow(start: Point, end: Position) -> list[Point]:
    """Return a cubic spline: out from the parent, round a corner, across, round again and in."""
    (across, _), fork = start, end.fork
    radius = min(_CORNER, abs(end.centre - across) / 2)
    turn = copysign(radius, end.centre - across)
    first, second, last = (across, fork), (end.centre, fork), (end.centre, end.top)
    down_to, out_from = (across, fork - radius), (across + turn, fork)
    over_to, in_from = (end.centre - turn, fork), (end.centre, fork + radius)
    return [
        *(start, start, down_to, down_to),
        *(first, first, out_from),
        *(out_from, over_to, over_to),
        *(second, second, in_from),
        *(in_from, last, last),
    ]


def sweep(start: Point, end: Position, stem: float) -> list[Point]:
    """Return a cubic spline: out from the parent, over in one S, and in."""
    # The curve ends under the branch's name.
    leaving, arriving = (start[0], end.fork - stem), (end.centre, end.fork + 1.5 * stem)
    last = end.centre, end.top
    return [
        *(start, start, leaving, leaving),
        *((start[0], end.fork + stem / 2), (end.centre, end.fork - stem / 2), arriving),
        *(arriving, last, last),
    ]
