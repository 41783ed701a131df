"""All frames share one layout, so that no card moves, under a band for the caption."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import replace
from math import floor

from treeviz.figure.figure import Card, CardKind, Figure
from treeviz.figure.pages import PAGES, Page
from treeviz.figure.scene.heading import heading
from treeviz.figure.scene.marks import Box, Group, Mark, PlacedCard, Point, Scene, Text, flattened
from treeviz.figure.scene.text import SMALL_SIZE, Stack, Style
from treeviz.figure.scene.tree import Setting, TreeArrangement
from treeviz.figure.steps.captions import Caption
from treeviz.figure.steps.history import NodePosition, parents_of
from treeviz.figure.steps.script import Cards, Step
from treeviz.figure.themes import Theme, blend

_HALO = 4
_FADED_OPACITY = 0.4

_STATEMENT_SIZE = 14
_INSET = 12
_PADDING = 4
_BELOW = 6
# This is a band's height with one line of each size.
_USUAL_HEIGHT = 48
_NARROWEST = 420
_SLIDE_SIZE = 960, 540
_FOOT = 8


class FrameLayout(TreeArrangement):
    """Each position in the layout is large enough for every card that ever stands there."""

    def __init__(
        self, frames: Sequence[Cards], headings: Sequence[Figure], setting: Setting
    ) -> None:
        """`headings` are the figures whose headings the frames will have."""
        self._cards_at: dict[NodePosition, list[Card]] = defaultdict(list)
        for cards in frames:
            for position, card in cards.items():
                self._cards_at[position].append(card)
        self._indices = {position: at for at, position in enumerate(sorted(self._cards_at))}
        self._sizes: dict[tuple[NodePosition, CardKind], Point] = {}
        figure = replace(
            headings[-1],
            subtitles=tuple(dict.fromkeys(line for each in headings for line in each.subtitles)),
            cards=[self._cards_at[position][0] for position in self._indices],
            parents=parents_of(list(self._indices)),
        )
        super().__init__(figure, setting)

    def scenes(
        self, steps: Sequence[Step], figures: list[Figure], page: Page | None
    ) -> list[Scene]:
        """Draw each step under its caption and its figure's heading. All have one size."""
        captions, theme = [step.caption for step in steps], self._setting.theme
        width, scale = max(self.width, _NARROWEST), 1.0
        if page:
            scale = self._scale_on(page, captions)
            width = _sheet(page)[0] / scale
        bands = _bands(captions, theme, width)
        right, down = (width - self.width) / 2, bands[0].height + _BELOW
        is_slide = page is not None and _sheet(page) == _SLIDE_SIZE
        height = _SLIDE_SIZE[1] / scale if is_slide else self.height + down
        scenes = []
        for step, figure, band in zip(steps, figures, bands, strict=True):
            margin, top = self._setting.margin, self._corner.heading
            title = heading(figure, theme, top.width).at(margin + top.x + right, margin + down)
            placed = self._placed(step, right, down)
            halo = [] if step.focus is None else [self._halo(placed[step.focus].body)]
            marks: tuple[Mark, ...] = (band, title, *halo)
            scenes.append(Scene(width, height, theme.paper, marks, (*placed.values(),), scale))
        return scenes

    def _scale_on(self, page: Page, captions: Sequence[Caption]) -> float:
        """The frames are as large as the page allows, however small that is."""
        width, height = _sheet(page)
        usable = height - _FOOT if (width, height) == _SLIDE_SIZE else height
        usual_scale = usable / (self.height + _USUAL_HEIGHT)
        scale = min(floor(page.width) / self.width, usual_scale, page.largest_scale)
        band = _bands(captions, self._setting.theme, width / scale)[0]
        return min(scale, usable / (band.height + _BELOW + self.height))

    def _halo(self, card: Group) -> Box:
        theme, reach = self._setting.theme, min(_HALO, self._setting.margin)
        size = card.width + 2 * reach, card.height + 2 * reach
        fill = blend(theme.ink, theme.paper, 0.2)
        return Box(card.x - reach, card.y - reach, *size, fill, 2 * reach)

    def _parts(self) -> tuple[list[Group], list[Group]]:
        bodies, labels = [], []
        for position in self._indices:
            cards = self._cards_at[position]
            for kind in {card.kind for card in cards}:
                alike = [card for card in cards if card.kind == kind and not card.rows]
                self._sizes[position, kind] = self._size_for(alike)
            body = Group(*self._size_for(cards))
            bodies.append(body)
            labels.append(Group(*_largest(self._label(card, body) for card in cards)))
        return bodies, labels

    def _size_for(self, cards: Sequence[Card]) -> Point:
        """A card that is widened to match the others may take fewer lines."""
        width, _ = _largest(map(self._body, cards))
        return _largest(self._body(card, (width, 0)) for card in cards)

    def _placed(self, step: Step, right: float, down: float) -> dict[NodePosition, PlacedCard]:
        """Arrange one step's cards as they stand among all, moved right and down by this much."""
        cards = dict(sorted(step.cards.items()))
        if step.focus is not None:
            cards[step.focus] = cards[step.focus]._replace(emphasis="strong")
        view, corner, indices = copy(self), self._corner, [self._indices[at] for at in cards]
        parents = parents_of(list(cards))
        view.figure = replace(self.figure, cards=list(cards.values()), parents=parents)
        view._corner = corner._replace(right=corner.right + right, down=corner.down + down)
        view._extents = [self._extents[at] for at in indices]
        view._positions = [self._positions[at] for at in indices]
        view._bodies, view._labels = [], []
        placed, paper = {}, self._setting.theme.paper
        for at, (position, card) in enumerate(cards.items()):
            bounds = self._bodies[indices[at]]
            # Branches leave from the far side of these bounds, so a card with any fills them.
            fills = card.kind == "split" or card.rows or at in parents
            least = (bounds.width, bounds.height) if fills else self._sizes[position, card.kind]
            body, label = self._body(card, least), self._label(card, bounds)
            if card.emphasis == "former":
                body, label = _faded(body, paper), _faded(label, paper)
            view._bodies.append(body)
            view._labels.append(label)
            placed[position] = self._at_its_branch(view._placed_card(at), bounds)
        return placed

    def _at_its_branch(self, card: PlacedCard, bounds: Group) -> PlacedCard:
        """A leaf is smaller than the split that it replaces."""
        body = card.body
        if self._setting.is_sideways:
            return card._replace(body=body.at(body.x - (bounds.width - body.width) / 2, body.y))
        return card._replace(body=body.at(body.x, body.y - (bounds.height - body.height) / 2))


def _faded(group: Group, paper: str) -> Group:
    """What is being cut fades into the paper."""

    def fade(colour: str) -> str:
        # A chart's dots are see-through: their colour has an opacity after its channels.
        return blend(colour[: len(paper)], paper, _FADED_OPACITY) + colour[len(paper) :]

    marks: list[Mark] = []
    for mark in flattened(group.marks):
        if isinstance(mark, Text):
            marks.append(mark._replace(colour=fade(mark.colour)))
        else:
            stroke = mark.stroke and mark.stroke._replace(colour=fade(mark.stroke.colour))
            marks.append(mark._replace(fill=mark.fill and fade(mark.fill), stroke=stroke))
    return group._replace(marks=tuple(marks))


def _largest(groups: Iterable[Group]) -> Point:
    sizes = [(0.0, 0.0), *((group.width, group.height) for group in groups)]
    return max(width for width, _ in sizes), max(height for _, height in sizes)


def page_below_band(page: Page) -> Page:
    band = _USUAL_HEIGHT * page.smallest_text / SMALL_SIZE
    return page._replace(height=max(min(page.height, _sheet(page)[1] - band), 1))


def _sheet(page: Page) -> Point:
    """Slides are shown as they are, so their margins are there to use. Paper's are not."""
    return _SLIDE_SIZE if page == PAGES["slide"] else (floor(page.width), floor(page.height))


def _bands(captions: Sequence[Caption], theme: Theme, width: float) -> list[Group]:
    """Every band is as tall as the longest caption needs."""
    texts = [_text(caption, theme, width - 2 * _INSET) for caption in captions]
    height = max(text.height for text in texts) + 2 * _PADDING
    background = Box(0, 0, width, height, theme.wash)
    return [Group(width, height, (background, text.at(_INSET, _PADDING))) for text in texts]


def _text(caption: Caption, theme: Theme, width: float) -> Group:
    stack = Stack(width)
    stack.text(caption.statement, Style(theme.ink, _STATEMENT_SIZE, bold=True))
    stack.text(caption.detail, Style(theme.ink))
    return stack.group()
