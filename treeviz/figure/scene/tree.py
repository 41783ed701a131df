"""A Figure's cards, branches and heading are arranged as a tree."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from math import copysign
from typing import NamedTuple

from treeviz.figure.figure import Card, Figure
from treeviz.figure.scene.card import DENSE_TYPE, TypeSizes, card_body
from treeviz.figure.scene.heading import divided, footnotes
from treeviz.figure.scene.layout import Extent, Position, lay_out
from treeviz.figure.scene.marks import Branch, Group, Path, PlacedCard, Point, Scene, Stroke
from treeviz.figure.scene.text import Stack, Style
from treeviz.figure.themes import Theme

MARGIN = 12
_STEM = 11
# A ribbon that runs down bends in one curve, and needs less space than a line with two corners.
_RIBBON_STEM = 7
_WIDEST_RIBBON = 14
_THINNEST_RIBBON = 1.2
_ABOVE_CARD = 6
_BESIDE_HEADING = 16
_BELOW_HEADING = 10
_NARROWEST_HEADING = 150
# Beside even the smallest card, a heading may have its title, one line and the legend.
_LOWEST_HEADING = 53
# Readers look for a heading on the left, so it moves right only to save this much height.
_WORTH_CHANGING_SIDES = 30
_BRANCH_WIDTH = 80


@dataclass(frozen=True)
class Setting:
    theme: Theme
    is_sideways: bool = False
    sizes: TypeSizes = DENSE_TYPE
    margin: float = MARGIN
    max_size: Point | None = None
    """On a page of this size, the heading goes wherever the tree then fits best."""


class _Corner(NamedTuple):
    """A corner holds the heading, and says how far the tree moves to clear it."""

    heading: Group
    footnotes: Group
    right: float = 0
    down: float = 0

    @property
    def below(self) -> float:
        """The footnotes add this height under the tree."""
        return self.footnotes.height + _BELOW_HEADING if self.footnotes.marks else 0


def branch_stroke(card: Card, theme: Theme, shows_flow: bool) -> Stroke:
    """Return the stroke of the branch that leads to a card."""
    if not shows_flow:
        return Stroke(theme.appearance(card).edge, card.edge_width, card.has_dashed_edge)
    width = 0 if card.has_dashed_edge else _WIDEST_RIBBON * card.flow
    return Stroke(theme.ribbon(card), max(width, _THINNEST_RIBBON), card.has_dashed_edge)


class TreeArrangement:
    """An arrangement's size is known at once, and its marks are placed only for a scene."""

    def __init__(self, figure: Figure, setting: Setting) -> None:
        self.figure, self._setting = figure, setting
        self._stem = _RIBBON_STEM if figure.shows_flow and not setting.is_sideways else _STEM
        self._above_card = _ABOVE_CARD / 2 if figure.shows_flow else _ABOVE_CARD
        self._bodies, self._labels = self._parts()
        # What would make the heading taller than the root's card goes into the footnotes.
        self._tallest = max(self._bodies[0].height, _LOWEST_HEADING)
        self._extents = list(map(self._extent, self._bodies, self._labels))
        self._positions = lay_out(self._extents, figure.parents, self._stem)
        corners = [
            self._xy(at.centre + extent.across / 2, at.top + extent.along)
            for at, extent in zip(self._positions, self._extents, strict=True)
        ]
        self._tree_size = max(x for x, _ in corners), max(y for _, y in corners)
        self._corner = min(self._left_corners(), key=self._cost)
        if self._corner.down + self._corner.below > _WORTH_CHANGING_SIDES or self._corner.right:
            self._corner = min([self._corner, *self._free_right_corner()], key=self._cost)
        self.width, self.height = self._size_with(self._corner)

    def scene(self) -> Scene:
        theme, margin = self._setting.theme, self._setting.margin
        cards = tuple(map(self._placed_card, range(len(self._bodies))))
        top, notes = self._corner.heading, self._corner.footnotes
        marks = [top.at(margin + top.x, margin)]
        if notes.marks:
            marks.append(notes.at(margin, self.height - margin - notes.height))
        return Scene(self.width, self.height, theme.paper, tuple(marks), cards)

    def _parts(self) -> tuple[list[Group], list[Group]]:
        """Draw each card, and the label of its branch."""
        bodies = list(map(self._body, self.figure.cards))
        return bodies, list(map(self._label, self.figure.cards, bodies))

    def _body(self, card: Card, least: Point = (0, 0)) -> Group:
        setting = self._setting
        return card_body(card, setting.theme, self.figure.captions, setting.sizes, least)

    def _label(self, card: Card, body: Group) -> Group:
        width = self._label_width(card.branch, body)
        return branch_label(card.branch, self._setting.theme.on_card(card), width)

    def _label_width(self, text: str, body: Group) -> float:
        """A list of values wraps to about its card's width, and a long one takes more."""
        usual = _BRANCH_WIDTH if self._setting.is_sideways else max(body.width - 8, _BRANCH_WIDTH)
        longest_word = max(map(len, text.split()), default=0)
        return max(usual, min(max(1.4 * len(text), 6.5 * longest_word), 140))

    def _extent(self, body: Group, label: Group) -> Extent:
        if self._setting.is_sideways:
            return Extent(
                max(body.height, label.height), body.width, label.width + self._above_card
            )
        return Extent(max(body.width, label.width), body.height, label.height + self._above_card)

    def _xy(self, across: float, along: float) -> Point:
        return (along, across) if self._setting.is_sideways else (across, along)

    def _in_scene(self, across: float, along: float) -> Point:
        x, y = self._xy(across, along)
        margin = self._setting.margin
        return x + margin + self._corner.right, y + margin + self._corner.down

    def _left_corners(self) -> Iterator[_Corner]:
        """The heading takes the corner beside the root, as it is or wrapped to fit there."""
        setting, starts = self._setting, self._starts(-1)
        widest = min(max(self._tree_size[0], 280), 520)
        if setting.max_size:
            widest = min(widest, setting.max_size[0] - 2 * setting.margin)
        beside = min((x for x, y in starts if y < _BELOW_HEADING), default=0) - _BESIDE_HEADING
        narrow = max(beside, _NARROWEST_HEADING)
        for width in (widest, narrow) if narrow < widest else (widest,):
            group, notes = self._heading(width, widest)
            if width < widest and group.height > self._tallest:
                return
            right, bottom = group.width + _BESIDE_HEADING, group.height + _BELOW_HEADING
            covered = [(x, y) for x, y in starts if group.marks and x < right - 0.01 and y < bottom]
            yield _Corner(group, notes, down=max((bottom - y for _, y in covered), default=0))
            if setting.max_size and covered:
                yield _Corner(group, notes, right=max(right - x for x, _ in covered))

    def _free_right_corner(self) -> Iterator[_Corner]:
        """A summary that leans to the left can have its heading on the root's other side."""
        if self._setting.is_sideways or not self.figure.shows_flow:
            return
        ends, tree_width = self._starts(1), self._tree_size[0]
        root_right = max(x for x, y in ends if y < _BELOW_HEADING)
        width = tree_width - root_right - _BESIDE_HEADING
        if width >= _NARROWEST_HEADING:
            group, notes = self._heading(width, width)
            left = tree_width - group.width
            is_free = all(x < left or y >= group.height for x, y in ends)
            if is_free and group.height <= self._tallest:
                yield _Corner(group.at(left, 0), notes)

    def _heading(self, width: float, notes_width: float) -> tuple[Group, Group]:
        """Draw the heading, and the footnotes, which may always be as wide as the tree."""
        theme = self._setting.theme
        group, rest = divided(self.figure, theme, width, self._tallest)
        return group, footnotes(rest, theme, max(notes_width, self._tree_size[0]))

    def _starts(self, side: int) -> list[Point]:
        """Find where each card with its branch begins: its first side for -1, its last for 1."""
        cards = zip(self._positions, self._extents, self.figure.parents, strict=True)
        return [
            self._xy(at.centre + side * extent.across / 2, at.top if parent is None else at.fork)
            for at, extent, parent in cards
        ]

    def _size_with(self, corner: _Corner) -> Point:
        (width, height), margins = self._tree_size, 2 * self._setting.margin
        return (
            max(width + corner.right, corner.heading.width, corner.footnotes.width) + margins,
            max(height + corner.down, corner.heading.height) + corner.below + margins,
        )

    def _cost(self, corner: _Corner) -> tuple[float, ...]:
        """Rank a corner by how far the figure overflows its page, is widened, and by its area."""
        (width, height), limit = self._size_with(corner), self._setting.max_size
        if limit is None:
            return 1, corner.down + corner.below
        return max(width / limit[0], height / limit[1], 1), corner.right, width * height

    def _centred(self, group: Group, across: float, along: float) -> Group:
        x, y = self._in_scene(across, along)
        return group.at(x - group.width / 2, y - group.height / 2)

    def _placed_card(self, at: int) -> PlacedCard:
        card, parent = self.figure.cards[at], self.figure.parents[at]
        position, extent = self._positions[at], self._extents[at]
        appearance = self._setting.theme.appearance(card)
        body = self._centred(self._bodies[at], position.centre, position.top + extent.along / 2)
        if parent is None:
            return PlacedCard(body, appearance, None)
        line = self._line(at, parent)
        label_at = position.top - (extent.lead + self._above_card) / 2
        label = self._centred(self._labels[at], position.centre, label_at)
        return PlacedCard(body, appearance, Branch(parent, line, label))

    def _line(self, at: int, parent: int) -> Path:
        card, end, theme = self.figure.cards[at], self._positions[at], self._setting.theme
        above = self._positions[parent]
        across, along = above.centre, above.top + self._extents[parent].along
        if self.figure.shows_flow:
            points = sweep((across + self._ribbon_offsets[at], along), end, self._stem)
        else:
            points = elbow((across, along), end)
        stroke = branch_stroke(card, theme, self.figure.shows_flow)
        return Path(tuple(self._in_scene(*point) for point in points), stroke, is_curved=True)

    @cached_property
    def _ribbon_offsets(self) -> list[float]:
        """Siblings' ribbons leave their parent side by side."""
        totals: dict[int | None, float] = defaultdict(float)
        middles = []
        for card, parent in zip(self.figure.cards, self.figure.parents, strict=True):
            middles.append(totals[parent] + card.flow / 2)
            totals[parent] += card.flow
        return [
            _WIDEST_RIBBON * (middle - totals[parent] / 2)
            for middle, parent in zip(middles, self.figure.parents, strict=True)
        ]


_CORNER = 7
_WIDEST_VALUE = 120


@lru_cache(maxsize=1024)
def branch_label(text: str, theme: Theme, most_width: float) -> Group:
    style = Style(theme.ink)
    lines = _lines(text, style, most_width)
    if not lines:
        return Group(0, 0)
    stack = Stack(max(map(style.width, lines)) + 8)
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
    """Return a cubic spline: out from the parent, over in one S, and in."""
    # The curve ends under the branch's name.
    leaving, arriving = (start[0], end.fork - stem), (end.centre, end.fork + 1.5 * stem)
    last = end.centre, end.top
    return [
        *(start, start, leaving, leaving),
        *((start[0], end.fork + stem / 2), (end.centre, end.fork - stem / 2), arriving),
        *(arriving, last, last),
    ]
