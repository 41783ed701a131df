"""A node's appearance is how a page shows it: its card, its branch and the details in its panel."""

import re
from dataclasses import replace
from typing import Any, NamedTuple

from treeviz.figure.card.styles import PANEL
from treeviz.figure.charts.chart import Chart
from treeviz.figure.figure import Card
from treeviz.figure.selection import Shown
from treeviz.output.explorer.contents import Contents, PageNode
from treeviz.output.explorer.drawings import BLANK_DIGIT, Drawings
from treeviz.tree.node import Node

Appearance = dict[str, Any]
_CHART_WIDTH = 240
_FACTS = "counts", "mean", "deviation", "impurity", "samples"
_LISTED = "badge", *_FACTS, "remarks", "headings", "rows"


def details_of(card: Card) -> Card:
    """Keep only what a panel lists, so that nothing else of the card enters the file."""
    bar = tuple(each._replace(share=round(each.share, 3)) for each in card.bar)
    return Card("leaf", card.full_title, bar=bar, **{key: getattr(card, key) for key in _LISTED})


class Names(NamedTuple):
    branch: str
    condition: str
    """A path names the branch by this condition."""


class AppearanceWriter:
    def __init__(self, contents: Contents) -> None:
        self._contents, subject, writer = contents, contents.subject, contents.subject.writer
        self.drawn, self.drawings = subject.drawn_at(writer.style.detail), Drawings(subject)
        # The page keeps its charts for the panel.
        self.drawn.options = subject.options | {"charts": False}
        say = writer.say.in_full()
        self.panel_writer = replace(writer, say=say, style=PANEL, top=None)
        self.cards: dict[Shown[Any], Card] = {}
        """These cards have been drawn in full."""

    def short(self, item: Any) -> Appearance:
        """A short appearance has no drawing, so the page makes a card from its details."""
        card, node = self._contents.panel_card(item, self.panel_writer), self.drawn.node_of(item)
        node.forget()
        return self.names(node)._asdict() | {
            "edge": self.drawings.edge(card),
            "colour": card.colour,
            "emphasis": card.emphasis,
            "details": details_of(card),
            "answer": self.panel_writer.say.answer(node),
            "hides": self.hides(item),
        }

    def full(self, page_node: PageNode, has_chart: bool) -> Appearance:
        """A full appearance has the cards that a figure would draw, open and folded."""
        shown, drawings = Shown(page_node.item, page_node.parent), self.drawings
        card = folded = self.cards[shown] = self.drawn.card_for(shown)
        if page_node.item.size > 1:
            folded = self.drawn.card_for(replace(shown, is_folded=True))
        drawn: Appearance = {
            "drawing": drawings.of_card(card),
            "folded_drawing": drawings.of_card(folded),
        }
        if has_chart:
            # A chart names its rows as the page names their branches.
            chart = Chart(page_node.node, self.drawn.writer, None, lambda n: self.names(n).branch)
            drawn["chart"] = drawings.add(chart.drawn(_CHART_WIDTH, drawings.theme))
            drawn["chart_key"] = tuple(chart.key())
        return self.short(page_node.item) | drawn

    def empty(self, item: Any) -> Appearance:
        """One appearance serves all the empty branches that differ only in name and number."""
        size = max(tree.root.size for tree in self.drawn.trees)
        card, digits = self.drawn.card(item, self.drawn.writer), len(str(size))
        number = re.sub(r"\d+", BLANK_DIGIT * digits, card.number)
        drawing = self.drawings.of_card(card._replace(number=number, branch=""))
        shared = {"drawing": drawing, "folded_drawing": drawing, "branch": "", "condition": ""}
        return self.short(item) | shared

    def in_old_tree(self, page_node: PageNode) -> Appearance:
        """Where a card stands for a node of both trees, give what may differ in the old one."""
        node, parent, writer = page_node.old_node, page_node.parent, self.panel_writer
        if node is None:
            return {"number": 0}
        words: Appearance = {"number": node.number}
        if parent is None or self._contents.nodes[parent].is_step:
            words |= self.names(node)._asdict()
        if page_node.is_step:
            words |= {"answer": writer.say.answer(node), "colour": writer.target.colour(node)}
        return words

    def hides(self, item: Any) -> str:
        return self.drawn.hides(item) if item.size > 1 else ""

    def names(self, node: Node) -> Names:
        say, condition = self.panel_writer.say, node.condition
        if condition is None:
            return Names("", "")
        if self._contents.names_a_value_of_other_rows(node):
            other = say("other_value")
            return Names(other, f"{say.name(condition.attribute)}: {other}")
        return Names(self.drawn.writer.say.branch(node), say.condition(condition))
