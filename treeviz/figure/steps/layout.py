"""The frames of pruning share one layout, so that no card moves."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import replace

from treeviz.figure.figure import Card, CardKind, Figure
from treeviz.figure.scene.marks import Box, Group, PlacedCard, Point, Scene
from treeviz.figure.scene.tree import Setting, TreeArrangement
from treeviz.figure.steps.history import NodePosition, parents_of
from treeviz.figure.steps.marks import faded
from treeviz.figure.steps.script import Script, Step
from treeviz.figure.themes import blend

_HALO = 4


class PruningLayout(TreeArrangement):
    """Each position in the layout is large enough for every card that ever stands there."""

    def __init__(self, script: Script, setting: Setting) -> None:
        self._cards_at: dict[NodePosition, list[Card]] = defaultdict(list)
        for cards in script.grown_cards, *script.cut_cards:
            for position, card in cards.items():
                self._cards_at[position].append(card)
        self._indices = {position: at for at, position in enumerate(sorted(self._cards_at))}
        self._sizes: dict[tuple[NodePosition, CardKind], Point] = {}
        writer = script.subject.writer
        captions = writer.target.captions(writer.say, script.subject.trees[0])
        firsts = [self._cards_at[position][0] for position in self._indices]
        parents = parents_of(list(self._indices))
        figure = Figure("", (), (), captions, firsts, parents, shows_flow=writer.style.shows_flow)
        super().__init__(figure, setting)

    def drawn(self, step: Step) -> Scene:
        placed = self._placed(step)
        halo = () if step.focus is None else (self._halo(placed[step.focus].body),)
        return Scene(self.width, self.height, self._setting.theme.paper, halo, (*placed.values(),))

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
        """Give the size that holds each of these cards. One that is widened may be lower."""
        width, _ = _largest(map(self._body, cards))
        return _largest(self._body(card, (width, 0)) for card in cards)

    def _placed(self, step: Step) -> dict[NodePosition, PlacedCard]:
        """Arrange one step's cards as they stand among all."""
        cards = dict(sorted(step.cards.items()))
        if step.focus is not None:
            cards[step.focus] = cards[step.focus]._replace(emphasis="strong")
        view, indices = copy(self), [self._indices[at] for at in cards]
        parents = parents_of(list(cards))
        view.figure = replace(self.figure, cards=list(cards.values()), parents=parents)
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
                body, label = faded(body, paper), faded(label, paper)
            view._bodies.append(body)
            view._labels.append(label)
            placed[position] = self._at_its_branch(view._placed_card(at), bounds)
        return placed

    def _at_its_branch(self, card: PlacedCard, bounds: Group) -> PlacedCard:
        """Move a card up to its branch, since a leaf is smaller than the split that it replaces."""
        body = card.body
        if self._setting.is_sideways:
            return card._replace(body=body.at(body.x - (bounds.width - body.width) / 2, body.y))
        return card._replace(body=body.at(body.x, body.y - (bounds.height - body.height) / 2))


def _largest(groups: Iterable[Group]) -> Point:
    sizes = [(0.0, 0.0), *((group.width, group.height) for group in groups)]
    return max(width for width, _ in sizes), max(height for _, height in sizes)
