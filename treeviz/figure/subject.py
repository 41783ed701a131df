"""What a figure is of: a tree or a diff. It chooses the nodes, and says what each card says."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, Generic

from treeviz.figure.cards import CardWriter, class_colours
from treeviz.figure.model import Card, Emphasis, Figure
from treeviz.figure.selection import FIGURE_CARDS, Item, Shown, select_for
from treeviz.options.drawing import DrawOptions
from treeviz.tree.node import Node
from treeviz.tree.tree import Tree
from treeviz.wording.wording import Wording


class Subject(ABC, Generic[Item]):
    def __init__(self, trees: list[Tree], tops: list[Item], options: DrawOptions) -> None:
        """`trees` is the one tree, or the new and then the old."""
        self.trees, self.tops, self.options = trees, tops, options
        self.size = sum(top.size for top in tops)
        say, whole = Wording.of(options), max(top.weight for top in tops)
        self.writer = CardWriter(
            say, class_colours(trees), whole, options["detail"], options["top"]
        )

    @abstractmethod
    def urgency(self, item: Item) -> float:
        """The higher, the sooner it unfolds."""

    @abstractmethod
    def node_of(self, item: Item) -> Node: ...

    @abstractmethod
    def card(self, item: Item, writer: CardWriter) -> Card: ...

    @abstractmethod
    def figure(self, shown: Sequence[Shown[Item]], cards: list[Card]) -> Figure: ...

    def select(self, usual_cards: int = FIGURE_CARDS) -> list[Shown[Item]]:
        return select_for(self.tops, self.options, usual_cards, self.urgency)

    @property
    def shares_ids(self) -> bool:
        """Whether an ID names the same sample in each of the trees."""
        return True

    def rest_emphasis(self, items: Sequence[Item]) -> Emphasis:
        return "plain"

    def is_step(self, item: Item) -> bool:
        """Whether a walk from change to change stops here."""
        return False

    def rest_nodes(self, items: Sequence[Item]) -> list[Node]:
        """The nodes, all of one tree, whose samples the card for several branches adds up."""
        return list(map(self.node_of, items))

    def hidden_changes(self, items: Sequence[Item], is_folded: bool) -> int:
        """The changes below a folded item, or in the branches that one card stands for."""
        return 0

    def figure_of(self, shown: Sequence[Shown[Item]]) -> Figure:
        return self.figure(shown, [self.placed_card(place) for place in shown])

    def placed_card(self, place: Shown[Item]) -> Card:
        if place.rest:
            card = self.writer.rest(self.rest_nodes(place.rest))
            hidden, changes = (
                sum(i.size for i in place.rest),
                self.hidden_changes(place.rest, False),
            )
            is_more = hidden > len(place.rest) or changes
            hides = self.writer.hides(hidden, changes) if is_more else ""
            return card._replace(hides=hides, emphasis=self.rest_emphasis(place.rest))
        card = self.card(place.item, self.writer)
        self.node_of(place.item).forget()
        if place.is_folded:
            card = card._replace(hides=self.hides(place.item))
        return card._replace(branch="") if place.parent is None else card

    def name_of(self, figure: Figure) -> str:
        """For a window or a screen reader, which need one even where the figure has no title."""
        return figure.title or self.trees[0].schema.target

    def hides(self, item: Item) -> str:
        return self.writer.hides(item.size - 1, self.hidden_changes([item], True))


def folding_line(shown: Sequence[Shown[Any]], total: int, say: Wording) -> list[str]:
    count = sum(not place.rest for place in shown)
    return [say("showing", shown=count, total=total)] if count < total else []
