"""The frames of pruning share one layout, so that no card moves."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from treeviz.figure.figure import Card, CardKind, Figure
from treeviz.figure.fitting import TreeLayout
from treeviz.figure.scene.marks import Box, Group, PlacedCard, Point, Scene
from treeviz.figure.scene.tree import DrawnCard, TreeArrangement
from treeviz.figure.steps.history import NodePosition, parents_of
from treeviz.figure.steps.marks import faded
from treeviz.figure.steps.script import Script, Step
from treeviz.figure.themes import blend

_HALO = 4


class PruningLayout(TreeArrangement):
    """Each position in the layout is large enough for every card that ever stands there."""

    def __init__(self, script: Script, layout: TreeLayout) -> None:
        self._cards_at: dict[NodePosition, list[Card]] = defaultdict(list)
        for cards in script.grown_cards, *script.cut_cards:
            for position, card in cards.items():
                self._cards_at[position].append(card)
        self._indices = {position: at for at, position in enumerate(sorted(self._cards_at))}
        self._sizes: dict[tuple[NodePosition, CardKind], Point] = {}
        writer = script.subject.writer
        captions = writer.captions(script.subject.trees)
        firsts = [self._cards_at[position][0] for position in self._indices]
        parents = parents_of(list(self._indices))
        figure = Figure("", (), (), captions, writer.style, firsts, parents)
        super().__init__(figure, script.subject.theme, layout.is_sideways, layout.max_size)

    def drawn(self, step: Step) -> Scene:
        placed = self._placed(step)
        halo = () if step.focus is None else (self._halo(placed[step.focus].body),)
        return Scene(self.width, self.height, self.theme.paper, halo, (*placed.values(),))

    def _halo(self, card: Group) -> Box:
        theme, reach = self.theme, min(_HALO, self.margin)
        size = card.width + 2 * reach, card.height + 2 * reach
        fill = blend(theme.ink, theme.paper, 0.2)
        return Box(card.x - reach, card.y - reach, *size, fill, 2 * reach)

    def drawn_cards(self) -> list[DrawnCard]:
        drawn = []
        for position in self._indices:
            cards = self._cards_at[position]
            for kind in {card.kind for card in cards}:
                alike = [card for card in cards if card.kind == kind and not card.rows]
                self._sizes[position, kind] = self._size_for(alike)
            body = Group(*self._size_for(cards))
            label = Group(*_largest(self.label(card, body) for card in cards))
            drawn.append((cards[0], body, label))
        return drawn

    def _size_for(self, cards: Sequence[Card]) -> Point:
        """Give the size that holds each of these cards. One that is widened may be lower."""
        width, _ = _largest(map(self.body, cards))
        return _largest(self.body(card, (width, 0)) for card in cards)

    def _placed(self, step: Step) -> dict[NodePosition, PlacedCard]:
        """Arrange one step's cards as they stand among all."""
        cards = dict(sorted(step.cards.items()))
        if step.focus is not None:
            cards[step.focus] = cards[step.focus]._replace(emphasis="strong")
        parents, drawn = parents_of(list(cards)), {}
        for at, (position, card) in enumerate(cards.items()):
            _, bounds, _ = self.parts[self._indices[position]]
            # Branches leave from the far side of these bounds, so a card with any fills them.
            fills = card.kind == "split" or card.rows or at in parents
            least = (bounds.width, bounds.height) if fills else self._sizes[position, card.kind]
            body, label = self.body(card, least), self.label(card, bounds)
            if card.emphasis == "former":
                body, label = faded(body, self.theme.paper), faded(label, self.theme.paper)
            drawn[self._indices[position]] = card, body, label
        return dict(zip(cards, self.placed(drawn), strict=True))


def _largest(groups: Iterable[Group]) -> Point:
    sizes = [(0.0, 0.0), *((group.width, group.height) for group in groups)]
    return max(width for width, _ in sizes), max(height for _, height in sizes)
