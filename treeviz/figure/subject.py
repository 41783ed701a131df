"""A Subject is the tree or diff that a figure shows. It selects nodes and writes their cards."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from copy import copy
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Generic, Self

from treeviz.base.errors import TreevizError
from treeviz.base.notes import note
from treeviz.figure.card.candidates import WinRates
from treeviz.figure.card.styles import STYLES, CardStyle
from treeviz.figure.card.targets import target_display
from treeviz.figure.card.writer import CardWriter
from treeviz.figure.colours import chosen_colours, colour_order
from treeviz.figure.figure import Card, Emphasis, Figure
from treeviz.figure.selection import FIGURE_CARDS, Item, Policy, Shown, select_for
from treeviz.figure.themes import COLOURED_CLASSES, THEMES, Theme, paired
from treeviz.options.declarations import DrawOptions
from treeviz.tree.node import Node
from treeviz.tree.tree import Tree
from treeviz.wording.wording import Wording

if TYPE_CHECKING:
    from treeviz.analyse.decision_path import DecisionPath


class Subject(ABC, Generic[Item]):
    path: "DecisionPath | None" = None
    """The figure highlights this path."""

    def __init__(
        self, trees: list[Tree], tops: list[Item], options: DrawOptions, seed: int = 0
    ) -> None:
        """The `trees` are the one tree, or a diff's new tree and then its old one."""
        self.trees, self.tops, self.options, self._seed = trees, tops, options, seed
        if options["charts"] and any(tree.table is None for tree in trees):
            raise TreevizError(
                "--charts needs the table: a saved tree does not keep its samples' attributes."
            )
        self.size = sum(top.size for top in tops)
        self.has_set_extent = options["cards"] is not None or options["depth"] is not None
        self.needed: list[Item] = []
        """Even a figure that is folded to fit shows this path from its top."""
        say = Wording.of(options, trees)
        self._chosen = chosen_colours(options["colors"], trees, say.class_names)
        target = target_display(trees, options["positive"], self._chosen)
        if any(target.colours[name] == COLOURED_CLASSES for name in self._chosen):
            note("with --positive, only that class takes its colour from --colors")
        style, weight = STYLES[options["detail"] or "full"], max(top.weight for top in tops)
        rates: WinRates | None = {} if options["stability"] else None
        self.writer = CardWriter(say, target, style, weight, top=options["top"], win_rates=rates)
        self._cards: dict[Shown[Item], Card] = {}
        self.theme = self.theme_named(options["theme"])

    @abstractmethod
    def node_of(self, item: Item) -> Node: ...

    @abstractmethod
    def urgency(self, item: Item) -> float:
        """Rank an item for an explorer that cannot hold them all. The highest goes in first."""

    @abstractmethod
    def policy(self, lacks_space: bool) -> Policy[Item]:
        """Say what shows first. If a figure `lacks_space`, slight splits stay folded."""

    @abstractmethod
    def sharing_key(self, item: Item) -> Hashable:
        """Return what sibling leaves must have in common to share a card, or None if it cannot."""

    @abstractmethod
    def card(self, item: Item, writer: CardWriter) -> Card: ...

    @abstractmethod
    def emphasis(self, items: Sequence[Item]) -> Emphasis:
        """Give the emphasis of one card that stands for these items."""

    def rest_nodes(self, items: Sequence[Item]) -> list[Node]:
        """Return the nodes, all of one tree, that the card for several branches adds up."""
        return list(map(self.node_of, items))

    def hidden_changes(self, items: Sequence[Item], is_folded: bool) -> int:
        """Count the changes below a folded item, or in the branches that one card stands for."""
        return 0

    def folded_card(self, item: Item) -> Card:
        return self.writer.folded(self.node_of(item))._replace(emphasis=self.emphasis([item]))

    def figure(self, shown: Sequence[Shown[Item]], cards: list[Card]) -> Figure:
        """Make a figure whose heading says only how much is folded. A subclass says the rest."""
        say, target, title = self.writer.say, self.writer.target, self.options["title"]
        folding = folding_line(shown, self.size, say)
        return Figure(
            say.name(self.trees[0].schema.target) if title is None else title,
            tuple(folding),
            target.legend(say),
            self.writer.captions(self.trees),
            self.writer.style,
            cards,
            [each.parent for each in shown],
            is_folded=bool(folding),
            sides=target.sides(say),
        )

    def theme_named(self, name: str) -> Theme:
        """Return a theme with the colours of this subject's classes."""
        if name == "auto":
            return paired(self.theme_named("default"), self.theme_named("dark"))
        indices = self.writer.target.colours
        return THEMES[name].for_classes(indices, colour_order(self.trees), self._chosen)

    def drawn_at(self, detail: str, styles: Mapping[str, CardStyle] = STYLES) -> Self:
        """Return the same subject for a drawn figure, which writes each card once for all tries."""
        drawn, say = copy(self), replace(self.writer.say, shortens_weights=True)
        drawn.writer = replace(self.writer, say=say, style=replace(styles[detail], is_drawn=True))
        drawn._cards = {}
        return drawn

    def select(
        self, usual_cards: int = FIGURE_CARDS, joins_leaves: bool = False
    ) -> list[Shown[Item]]:
        """Select what the flags ask for. With `joins_leaves`, alike leaves share a card."""
        policy = self.policy(lacks_space=self.size > usual_cards and not self.has_set_extent)
        policy = replace(policy, sharing_key=self.sharing_key if joins_leaves else None)
        return select_for(self.tops, self.options, usual_cards, policy)

    def find_win_rates(self, shown: Sequence[Shown[Item]]) -> None:
        """Work out the win rates, which are too slow for every try, for the cards that show."""
        if (rates := self.writer.win_rates) is None:
            return
        from treeviz.analyse.stability import win_shares

        lists_all = self.options["layout"] == "outline"
        asking = (each for each in shown if lists_all or not self._is_stack(each))
        nodes = [self.node_of(each.item) for each in asking if len(each.items) == 1]
        splits = {node.number: node for node in nodes if node.split}
        rates.update(zip(splits, win_shares(list(splits.values()), self._seed), strict=True))
        self._cards.clear()

    def figure_of(self, shown: Sequence[Shown[Item]]) -> Figure:
        if not self.writer.style.is_drawn:
            self.find_win_rates(shown)
            return self.figure(shown, list(map(self.card_for, shown)))
        cards = []
        for each in shown:
            if (key := each.key) not in self._cards:
                self._cards[key] = self.card_for(each)
            # A branch's name means nothing under a card that does not ask its question.
            is_after_gap = each.parent is not None and shown[each.parent].skipped
            cards.append(self._cards[key]._replace(branch="") if is_after_gap else self._cards[key])
        figure = with_stops_in_heading(self.figure(shown, cards), self.writer.say)
        keys = dict.fromkeys(line for card in cards if card.chart for line in card.chart.key())
        return replace(figure, subtitles=(*figure.subtitles, *keys))

    def card_for(self, shown: Shown[Item]) -> Card:
        writer, items, node = self.writer, shown.items, self.node_of(shown.item)
        if shown.rest:
            hidden, changes = sum(item.size for item in items), self.hidden_changes(items, False)
            hides = writer.hides(hidden, changes) if hidden > len(items) or changes else ""
            card = writer.rest(self.rest_nodes(items))
            return card._replace(hides=hides, emphasis=self.emphasis(items))
        if shown.skipped:
            card = writer.skipped([node, *map(self.node_of, shown.skipped)])
            return card._replace(emphasis="strong")
        if shown.alike:
            card = writer.shared(list(map(self.node_of, items)))
            return card._replace(emphasis=self.emphasis(items))
        card = self.folded_card(items[0]) if self._is_stack(shown) else self.card(items[0], writer)
        if self.options["charts"] and writer.style.is_drawn and card.kind == "split" and card.flow:
            from treeviz.figure.charts.chart import with_chart

            card = with_chart(card, node, writer, self.path)
        node.forget()
        card = card._replace(hides=self.hides(shown.item)) if shown.is_folded else card
        return card._replace(branch="") if shown.parent is None else card

    def hides(self, item: Item) -> str:
        return self.writer.hides(item.size - 1, self.hidden_changes([item], True))

    def name_of(self, figure: Figure) -> str:
        """Name a figure for a window or a screen reader, even if it has no title."""
        return figure.title or self.trees[0].schema.target

    def _is_stack(self, shown: Shown[Item]) -> bool:
        """A folded subtree is drawn as a stack of small cards, unless it is the whole figure."""
        return shown.is_folded and shown.parent is not None and self.writer.style.is_drawn


def leaf_key(node: Node) -> Hashable:
    """Leaves share a card by their class. The two sides of a threshold make no list of values."""
    is_listable = node.split is None and node.condition is not None and node.condition.op == "="
    return node.label if is_listable and node.outvoted_by is None else None


def folding_line(shown: Sequence[Shown[Any]], total: int, say: Wording) -> list[str]:
    count = sum(len(each.alike) or 1 for each in shown if not (each.rest or each.skipped))
    return [say("showing", shown=count, total=total)] if count < total else []


def with_stops_in_heading(figure: Figure, say: Wording) -> Figure:
    """Say once the reason that most leaves have, and what the short lines on the others mean."""
    stops = Counter(card.stop for card in figure.cards if card.stop)
    usual = next((stop for stop, n in stops.items() if n >= 2 and 2 * n > stops.total()), None)
    lines = [say("every_stop" if len(stops) == 1 else "usual_stop", reason=usual)] if usual else []
    cards = []
    for card in figure.cards:
        remarks = tuple(remark for remark in card.remarks if remark != usual)
        if not (remarks and card.unused):
            lines.append(card.meaning)
        remarks = (card.unused,) if card.unused and not remarks else remarks
        cards.append(card if remarks == card.remarks else card._replace(remarks=remarks))
    subtitles = (*figure.subtitles, *filter(None, dict.fromkeys(lines)))
    return replace(figure, subtitles=subtitles, cards=cards)
