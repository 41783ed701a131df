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
from treeviz.figure.steps.script import Cards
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

    def frame(self, cards: Cards, focus: NodePosition | None, headed_as: Figure) -> Scene:
        theme, margin = self._setting.theme, self._setting.margin
        if focus is not None:
            cards = cards | {focus: cards[focus]._replace(emphasis="strong")}
        placed = self._placed(cards)
        top = self._corner.heading
        marks: list[Mark] = [heading(headed_as, theme, top.width).at(margin + top.x, margin)]
        if focus is not None:
            face, reach = placed[focus].face, min(_HALO, margin)
            size = face.width + 2 * reach, face.height + 2 * reach
            fill = blend(theme.ink, theme.paper, 0.2)
            marks.append(Box(face.x - reach, face.y - reach, *size, fill, 2 * reach))
        return Scene(self.width, self.height, theme.paper, tuple(marks), tuple(placed.values()))

    def _parts(self) -> tuple[list[Group], list[Group]]:
        faces, labels = [], []
        for position in self._indices:
            cards = self._cards_at[position]
            for kind in {card.kind for card in cards}:
                alike = [card for card in cards if card.kind == kind and not card.rows]
                self._sizes[position, kind] = self._size_for(alike)
            face = Group(*self._size_for(cards))
            faces.append(face)
            labels.append(Group(*_largest(self._label(card, face) for card in cards)))
        return faces, labels

    def _size_for(self, cards: Sequence[Card]) -> Point:
        """A card that is widened to match the others may take fewer lines."""
        width, _ = _largest(map(self._face, cards))
        return _largest(self._face(card, (width, 0)) for card in cards)

    def _placed(self, cards: Cards) -> dict[NodePosition, PlacedCard]:
        view = copy(self)
        absent = Card("empty", "")
        view.figure = replace(self.figure, cards=[cards.get(at, absent) for at in self._indices])
        view._faces, view._labels = list(self._faces), list(self._labels)
        parents = {position[:-1] for position in cards if position}
        placed, paper = {}, self._setting.theme.paper
        for position in sorted(cards):
            at, card = self._indices[position], cards[position]
            bounds = self._faces[at]
            # Branches leave from the far side of these bounds, so a card with any fills them.
            fills = card.kind == "split" or card.rows or position in parents
            least = (bounds.width, bounds.height) if fills else self._sizes[position, card.kind]
            view._faces[at], view._labels[at] = self._face(card, least), self._label(card, bounds)
            if card.emphasis == "former":
                view._faces[at] = _faded(view._faces[at], paper)
                view._labels[at] = _faded(view._labels[at], paper)
            placed[position] = self._at_its_branch(view._placed_card(at), bounds)
        return _renumbered(placed)

    def _at_its_branch(self, card: PlacedCard, bounds: Group) -> PlacedCard:
        """A leaf is smaller than the split that it replaces."""
        face = card.face
        if self._setting.is_sideways:
            return card._replace(face=face.at(face.x - (bounds.width - face.width) / 2, face.y))
        return card._replace(face=face.at(face.x, face.y - (bounds.height - face.height) / 2))


def _faded(group: Group, paper: str) -> Group:
    """What is being cut fades into the paper."""

    def fade(colour: str) -> str:
        # A chart's dots are see-through: their colour has an opacity after its #rrggbb.
        return blend(colour[:7], paper, _FADED_OPACITY) + colour[7:]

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


def _renumbered(placed: dict[NodePosition, PlacedCard]) -> dict[NodePosition, PlacedCard]:
    """Each branch names its parent by its index among this frame's cards."""
    parents = parents_of(list(placed))
    return {
        position: card._replace(branch=card.branch._replace(parent=parent))
        if card.branch and parent is not None
        else card
        for (position, card), parent in zip(placed.items(), parents, strict=True)
    }


def page_below_band(page: Page) -> Page:
    band = _USUAL_HEIGHT * page.smallest_text / SMALL_SIZE
    return page._replace(height=max(min(page.height, _sheet(page)[1] - band), 1))


def _sheet(page: Page) -> Point:
    """Slides are shown as they are, so their margins are there to use. Paper's are not."""
    return _SLIDE_SIZE if page == PAGES["slide"] else (floor(page.width), floor(page.height))


def captioned(
    scenes: Sequence[Scene], captions: Sequence[Caption], theme: Theme, page: Page | None
) -> list[Scene]:
    """Put each scene under its caption.

    All have one size, which on a page is the most that fits.
    """
    tree = scenes[0]
    if page is None:
        return _under_bands(scenes, _bands(captions, theme, max(tree.width, _NARROWEST)))
    width, height = _sheet(page)
    usable = height - _FOOT if (width, height) == _SLIDE_SIZE else height
    usual_scale = usable / (tree.height + _USUAL_HEIGHT)
    scale = min(floor(page.width) / tree.width, usual_scale, page.largest_scale)
    band = _bands(captions, theme, width / scale)[0]
    scale = min(scale, usable / (band.height + _BELOW + tree.height))
    scenes = _under_bands(scenes, _bands(captions, theme, width / scale))
    full_height = height / scale if (width, height) == _SLIDE_SIZE else scenes[0].height
    return [replace(scene, height=full_height, scale=scale) for scene in scenes]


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


def _under_bands(scenes: Sequence[Scene], bands: Sequence[Group]) -> list[Scene]:
    width = bands[0].width
    right, down = (width - scenes[0].width) / 2, bands[0].height + _BELOW
    return [
        Scene(
            width,
            scene.height + down,
            scene.paper,
            (band, Group(0, 0, scene.marks, right, down)),
            tuple(_moved(card, right, down) for card in scene.cards),
        )
        for scene, band in zip(scenes, bands, strict=True)
    ]


def _moved(card: PlacedCard, right: float, down: float) -> PlacedCard:
    face, _, branch = card
    if branch:
        points = tuple((x + right, y + down) for x, y in branch.line.points)
        label = branch.label.at(branch.label.x + right, branch.label.y + down)
        branch = branch._replace(line=branch.line._replace(points=points), label=label)
    return card._replace(face=face.at(face.x + right, face.y + down), branch=branch)
