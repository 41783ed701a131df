"""One layout for all frames: each place has room for every card that ever takes it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import replace

from treeviz.figure.model import Card, Figure, Kind
from treeviz.figure.scene.heading import heading
from treeviz.figure.scene.marks import Box, Group, Mark, PlacedCard, Point, Scene, Text, flattened
from treeviz.figure.scene.tree import Setting, TreeArrangement
from treeviz.figure.steps.positions import Position, parents_of
from treeviz.figure.steps.script import Cards
from treeviz.figure.themes import blend

_HALO = 4
_GHOST = 0.4


class Stage(TreeArrangement):
    def __init__(self, cast: Sequence[Cards], headings: Sequence[Figure], setting: Setting) -> None:
        """`headings` are the figures whose headings the frames will have."""
        self._cast: dict[Position, list[Card]] = defaultdict(list)
        for cards in cast:
            for position, card in cards.items():
                self._cast[position].append(card)
        self._places = {position: at for at, position in enumerate(sorted(self._cast))}
        self._sizes: dict[tuple[Position, Kind], Point] = {}
        figure = replace(
            headings[-1],
            subtitles=tuple(dict.fromkeys(line for each in headings for line in each.subtitles)),
            cards=[self._cast[position][0] for position in self._places],
            parents=parents_of(list(self._places)),
        )
        super().__init__(figure, setting)

    def frame(self, cards: Cards, focus: Position | None, headed_as: Figure) -> Scene:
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
        for position in self._places:
            cards = self._cast[position]
            for kind in {card.kind for card in cards}:
                alike = [card for card in cards if card.kind == kind and not card.rows]
                self._sizes[position, kind] = self._room_for(alike)
            face = Group(*self._room_for(cards))
            faces.append(face)
            labels.append(Group(*_largest(self._label(card, face) for card in cards)))
        return faces, labels

    def _room_for(self, cards: Sequence[Card]) -> Point:
        """A card that is widened to match the others may take fewer lines."""
        width, _ = _largest(map(self._face, cards))
        return _largest(self._face(card, (width, 0)) for card in cards)

    def _placed(self, cards: Cards) -> dict[Position, PlacedCard]:
        view = copy(self)
        absent = Card("empty", "")
        view.figure = replace(self.figure, cards=[cards.get(at, absent) for at in self._places])
        view._faces, view._labels = list(self._faces), list(self._labels)
        parents = {position[:-1] for position in cards if position}
        placed, paper = {}, self._setting.theme.paper
        for position in sorted(cards):
            at, card = self._places[position], cards[position]
            room = self._faces[at]
            # Branches leave from the far side of a place, so a card that has any must fill it.
            fills = card.kind == "split" or card.rows or position in parents
            least = (room.width, room.height) if fills else self._sizes[position, card.kind]
            view._faces[at], view._labels[at] = self._face(card, least), self._label(card, room)
            if card.emphasis == "former":
                view._faces[at] = _ghost(view._faces[at], paper)
                view._labels[at] = _ghost(view._labels[at], paper)
            placed[position] = self._at_its_branch(view._placed_card(at), room)
        return _renumbered(placed)

    def _at_its_branch(self, card: PlacedCard, room: Group) -> PlacedCard:
        """A leaf is smaller than the split that it replaces."""
        face = card.face
        if self._setting.is_sideways:
            return card._replace(face=face.at(face.x - (room.width - face.width) / 2, face.y))
        return card._replace(face=face.at(face.x, face.y - (room.height - face.height) / 2))


def _ghost(group: Group, paper: str) -> Group:
    """What is being cut fades into the paper."""

    def faded(colour: str) -> str:
        # A chart's dots are see-through: their colour has an opacity after its #rrggbb.
        return blend(colour[:7], paper, _GHOST) + colour[7:]

    marks: list[Mark] = []
    for mark in flattened(group.marks):
        if isinstance(mark, Text):
            marks.append(mark._replace(colour=faded(mark.colour)))
        else:
            stroke = mark.stroke and mark.stroke._replace(colour=faded(mark.stroke.colour))
            marks.append(mark._replace(fill=mark.fill and faded(mark.fill), stroke=stroke))
    return group._replace(marks=tuple(marks))


def _largest(groups: Iterable[Group]) -> Point:
    sizes = [(0.0, 0.0), *((group.width, group.height) for group in groups)]
    return max(width for width, _ in sizes), max(height for _, height in sizes)


def _renumbered(placed: dict[Position, PlacedCard]) -> dict[Position, PlacedCard]:
    """Each branch names its parent by its place among this frame's cards."""
    parents = parents_of(list(placed))
    return {
        position: card._replace(branch=card.branch._replace(parent=parent))
        if card.branch and parent is not None
        else card
        for (position, card), parent in zip(placed.items(), parents, strict=True)
    }
