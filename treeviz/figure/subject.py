"""A Subject is the tree or diff that a figure shows. It selects nodes and writes their cards."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Mapping, Sequence
from copy import copy
from dataclasses import replace
from typing import Any, Generic, Self

from treeviz.analyse.decision_path import DecisionPath
from treeviz.base.notes import note
from treeviz.figure.card.stops import with_stops_in_heading
from treeviz.figure.card.styles import DRAWN, TEXT, CardStyle
from treeviz.figure.card.targets import target_display
from treeviz.figure.card.writer import CardWriter
from treeviz.figure.charts.chart import table_of, with_chart
from treeviz.figure.colours import chosen_colours, colour_order
from treeviz.figure.figure import Card, Emphasis, Figure
from treeviz.figure.selection import FIGURE_CARDS, Item, Policy, Shown, select, select_for
from treeviz.figure.themes import COLOURED_CLASSES, THEMES, Theme, paired
from treeviz.options.drawing import MAX_CARDS, DrawOptions
from treeviz.tree.tree import Node, Tree
from treeviz.wording.wording import Wording


class Subject(ABC, Generic[Item]):
    path: DecisionPath | None = None
    """The figure highlights this path."""

    def __init__(self, trees: list[Tree], tops: list[Item], options: DrawOptions) -> None:
        """The `trees` are the one tree, or a diff's new tree and then its old one."""
        self.trees, self.tops, self.options = trees, tops, options
        for tree in trees if options["charts"] else ():
            table_of(tree)
        self.size = sum(top.size for top in tops)
        say = Wording.of(options, trees)
        self._chosen = chosen_colours(options["colors"], trees, say.class_names)
        target = target_display(trees, options["positive"], self._chosen)
        if any(target.colours[name] == COLOURED_CLASSES for name in self._chosen):
            note("with --positive, only that class takes its colour from --colors")
        self.writer = CardWriter(
            say,
            target,
            TEXT[options["detail"] or "full"],
            max(top.weight for top in tops),
            top=options["top"],
        )
        self._cards: dict[Shown[Item], Card] = {}
        self.theme = self.theme_named(options["theme"])

    def theme_named(self, name: str) -> Theme:
        """Return a theme with the colours of this subject's classes."""
        if name == "auto":
            return paired(self.theme_named("default"), self.theme_named("dark"))
        indices = self.writer.target.colours
        return THEMES[name].for_classes(indices, colour_order(self.trees), self._chosen)

    def drawn_at(self, detail: str, styles: Mapping[str, CardStyle] = DRAWN) -> Self:
        """Return the same subject for a drawn figure, which writes each card once for all tries."""
        drawn, say = copy(self), replace(self.writer.say, shortens_weights=True)
        drawn.writer, drawn._cards = replace(self.writer, say=say, style=styles[detail]), {}
        return drawn

    @abstractmethod
    def urgency(self, item: Item) -> float:
        """Rank an item for an explorer that cannot hold them all. The highest goes in first."""

    @abstractmethod
    def policy(self, is_short: bool) -> Policy[Item]:
        """Say what shows first. Where space `is_short`, what says next to nothing stays folded."""

    @abstractmethod
    def sharing_key(self, item: Item) -> Hashable:
        """Return what sibling leaves must have in common to share a card, or None if it cannot."""

    @abstractmethod
    def node_of(self, item: Item) -> Node: ...

    @abstractmethod
    def card(self, item: Item, writer: CardWriter) -> Card: ...

    @abstractmethod
    def figure(self, shown: Sequence[Shown[Item]], cards: list[Card]) -> Figure: ...

    @property
    def has_set_extent(self) -> bool:
        return self.options["cards"] is not None or self.options["depth"] is not None

    def select(self, usual_cards: int = FIGURE_CARDS, shares: bool = False) -> list[Shown[Item]]:
        policy = self.policy(is_short=self.size > usual_cards and not self.has_set_extent)
        if shares:
            policy = replace(policy, sharing_key=self.sharing_key)
        return select_for(self.tops, self.options, usual_cards, policy)

    def select_fitting(
        self, fits: Callable[[Sequence[Shown[Item]]], bool] | None, skipped_splits: int = 0
    ) -> list[Shown[Item]]:
        """Select the needed path and all else that `fits`; without that test, the path alone."""
        policy = replace(
            self.policy(is_short=True),
            sharing_key=self.sharing_key,
            fits=fits,
            is_needed=self.is_needed,
            skipped_splits=skipped_splits,
        )
        return select(self.tops, MAX_CARDS if fits else 0, None, policy)

    def is_needed(self, item: Item) -> bool:
        """Tell whether a figure that is folded to fit must show this item."""
        return False

    def settle(self, shown: Sequence[Shown[Item]]) -> None:
        """Work out what is too slow to do for every try, now that these cards are the figure's."""
        if self.writer.win_rates is None:
            return
        is_drawn = self.writer.style.is_drawn
        self.writer.win_rates.work_out(
            self.node_of(each.item)
            for each in shown
            if not each.rest and not (is_drawn and each.is_folded and each.parent is not None)
        )
        self._cards.clear()

    def rest_emphasis(self, items: Sequence[Item]) -> Emphasis:
        return "plain"

    def rest_nodes(self, items: Sequence[Item]) -> list[Node]:
        """Return the nodes, all of one tree, that the card for several branches adds up."""
        return list(map(self.node_of, items))

    def hidden_changes(self, items: Sequence[Item], is_folded: bool) -> int:
        """Count the changes below a folded item, or in the branches that one card stands for."""
        return 0

    def folded_card(self, item: Item) -> Card:
        card = self.writer.folded(self.node_of(item))
        return card._replace(emphasis=self.rest_emphasis([item]))

    def figure_of(self, shown: Sequence[Shown[Item]]) -> Figure:
        if not self.writer.style.is_drawn:
            self.settle(shown)
            return self.figure(shown, list(map(self.card_for, shown)))
        cards = []
        for each in shown:
            key = each.key
            if key not in self._cards:
                self._cards[key] = self.card_for(each)
            card = self._cards[key]
            # A branch's name means nothing under a card that does not ask its question.
            is_after_gap = each.parent is not None and shown[each.parent].skipped
            cards.append(card._replace(branch="") if is_after_gap else card)
        figure = with_stops_in_heading(self.figure(shown, cards), self.writer.say)
        lines = dict.fromkeys(line for card in cards if card.chart for line in card.chart.key())
        return replace(
            figure, subtitles=(*figure.subtitles, *lines), shows_flow=self.writer.style.shows_flow
        )

    def card_for(self, shown: Shown[Item]) -> Card:
        if shown.rest:
            return self._rest_card(shown.rest)
        if shown.skipped:
            card = self.writer.skipped(list(map(self.node_of, (shown.item, *shown.skipped))))
            return card._replace(emphasis="strong")
        if shown.alike:
            card = self.writer.shared(list(map(self.node_of, shown.alike)))
            return card._replace(emphasis=self.rest_emphasis(shown.alike))
        if shown.is_folded and shown.parent is not None and self.writer.style.is_drawn:
            card = self.folded_card(shown.item)
        else:
            card = self.card(shown.item, self.writer)
        is_reached_split = card.kind == "split" and card.flow > 0
        if self.options["charts"] and self.writer.style.is_drawn and is_reached_split:
            card = with_chart(card, self.node_of(shown.item), self.writer, self.path)
        self.node_of(shown.item).forget()
        if shown.is_folded:
            card = card._replace(hides=self.hides(shown.item))
        return card._replace(branch="") if shown.parent is None else card

    def _rest_card(self, items: Sequence[Item]) -> Card:
        card = self.writer.rest(self.rest_nodes(items))
        hidden, changes = sum(item.size for item in items), self.hidden_changes(items, False)
        hides = self.writer.hides(hidden, changes) if hidden > len(items) or changes else ""
        return card._replace(hides=hides, emphasis=self.rest_emphasis(items))

    def name_of(self, figure: Figure) -> str:
        """Name a figure for a window or a screen reader, even if it has no title."""
        return figure.title or self.trees[0].schema.target

    def hides(self, item: Item) -> str:
        return self.writer.hides(item.size - 1, self.hidden_changes([item], True))


def leaf_key(node: Node) -> Hashable:
    """Leaves share a card by their class. The two sides of a threshold make no list of values."""
    is_listable = node.split is None and node.condition is not None and node.condition.op == "="
    is_marked = node.outvoted_by is not None
    return node.label if is_listable and not is_marked else None


def folding_line(shown: Sequence[Shown[Any]], total: int, say: Wording) -> list[str]:
    count = sum(len(each.alike) or 1 for each in shown if not (each.rest or each.skipped))
    return [say("showing", shown=count, total=total)] if count < total else []
