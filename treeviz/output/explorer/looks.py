"""How a page shows a node: the faces of its card, its branch, and the details in its panel."""

from collections.abc import Sequence
from dataclasses import fields, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from treeviz.figure.card.styles import PANEL
from treeviz.figure.charts.writer import node_chart, with_blank_chart, with_chart_key
from treeviz.figure.figure import Captions, Card, Emphasis, Figure, Row, Swatch
from treeviz.figure.scene.card import DENSE_TYPE, PLAIN_TYPE
from treeviz.figure.scene.marks import Group
from treeviz.figure.scene.tree import branch_stroke
from treeviz.figure.selection import Shown
from treeviz.output.explorer.columns import NodeColumns
from treeviz.output.explorer.contents import Contents, Held
from treeviz.output.explorer.faces import Faces, blank_number, paint
from treeviz.output.explorer.packing import Packed, packed_once_each, packed_records
from treeviz.tree.tree import Node
from treeviz.wording.wording import Wording

_CHART_WIDTH = 240


class Details(NamedTuple):
    """The fields of a card that its panel lists, with nothing shortened."""

    badge: str
    title: str
    bar: tuple[Swatch, ...]
    counts: tuple[Swatch, ...]
    mean: str
    deviation: str
    impurity: str
    samples: str
    remarks: tuple[str, ...]
    headings: tuple[str, ...]
    rows: tuple[Row, ...]


class Look(NamedTuple):
    branch: str
    condition: str
    edge: str
    colour: int | None
    emphasis: Emphasis
    details: Details
    answer: str = ""
    hides: str = ""
    """With `answer`, what a short card says when it is folded."""
    face: int | None = None
    """None for a short card, which the page makes from the top of the details."""
    folded_face: int | None = None
    chart: int | None = None
    chart_key: tuple[str, ...] = ()


class Former(NamedTuple):
    """The old tree's own words for a card that stands for a node of both trees."""

    number: int = 0
    """0 where the card is of one tree alone."""
    branch: str = ""
    condition: str = ""
    answer: str = ""
    """Each text is empty where nothing changed that could make it differ from the card's."""
    colour: int | None = None


class Looks:
    def __init__(self, contents: Contents[Any]) -> None:
        self._contents, subject = contents, contents.subject
        self.drawn = subject.drawn_at(subject.writer.style.detail)
        # The page keeps its charts for the panel.
        self.drawn.options = subject.options | {"charts": False}
        self.whole = replace(
            subject.writer,
            say=replace(subject.writer.say, name_length=None),
            style=PANEL,
            top=None,
        )
        measured = None if contents.is_measured_by_entropy else subject.trees[0]
        captions = Captions.of(subject.writer.say, measured)
        sizes = DENSE_TYPE if subject.writer.style.shows_working else PLAIN_TYPE
        self.faces = Faces(subject.options["theme"], captions, sizes)
        self.cards: dict[Shown[Any], Card] = {}
        """Those that are drawn in full."""

    def full(self, held: Held) -> Look:
        """With the cards that a figure would draw."""
        place = Shown(held.item, held.parent)
        card = self.cards[place] = self.drawn.card_for(place)
        face = folded_face = self.faces.of_card(card)
        if held.item.size > 1:
            folded = self.drawn.card_for(replace(place, is_folded=True))
            folded_face = self.faces.of_card(folded)
        answer = self.whole.say.answer(held.node)
        return self._look(held.item)._replace(face=face, folded_face=folded_face, answer=answer)

    def former(self, held: Held, parent: Held | None) -> Former:
        contents, node = self._contents, self._contents.former(held.item)
        if node is None:
            return Former()
        former = Former(node.number)
        if parent is None or contents.is_step(parent.item):
            former = Former(node.number, *self.names(node))
        if contents.is_step(held.item):
            return former._replace(
                answer=self.whole.say.answer(node), colour=self.whole.target.colour(node)
            )
        return former

    def short(self, item: Any) -> Look:
        hides = self.drawn.hides(item) if item.size > 1 else ""
        answer = self.drawn.writer.say.answer(self.drawn.node_of(item))
        return self._look(item)._replace(answer=answer, hides=hides)

    def with_chart(self, look: Look, node: Node) -> Look:
        writer, blank = replace(self.drawn.writer, say=self._chart_wording), Group(0, 0)
        chart = self.faces.add(lambda theme: node_chart(node, _CHART_WIDTH, theme, writer) or blank)
        cards = [with_blank_chart(Card("split", ""), node, writer)]
        figure = Figure("", (), (), Captions.of(writer.say), cards, [None])
        key = with_chart_key(figure, [node.tree], writer.say).subtitles
        return look._replace(chart=chart, chart_key=key)

    def empty(self, item: Any, side: int) -> Look:
        """For all the empty branches that differ from this one only in name and number."""
        card = self.drawn.card(item, self.drawn.writer)
        face = self.faces.of_card(card._replace(number=self._blank_number(side), branch=""))
        return self._look(item)._replace(face=face, folded_face=face, branch="", condition="")

    def many_short(self, held: Sequence[Held], side: int) -> Packed:
        """What `short` gives, an array at a time, for nodes that a diff leaves unchanged."""
        writer, say = self.drawn.writer, self.drawn.writer.say
        tree, indexes = self.drawn.trees[side], np.array([each.node.index for each in held])
        columns = NodeColumns(tree, indexes, self.whole)
        stored, sizes = columns.stored, tree.sizes[indexes]
        emphases = np.array([self.drawn.rest_emphasis([each.item]) for each in held], dtype=object)
        flows = (tree.statistics.weight[indexes] / writer.total_weight).round(2)

        def style(at: int) -> dict[str, object]:
            colour, emphasis = writer.target.colour(held[at].node), emphases[at]
            card = Card("leaf", "", flow=flows.item(at), colour=colour, emphasis=emphasis)
            return {"edge": self._edge(card), "colour": colour, "emphasis": emphasis}

        def hides(node: Node) -> str:
            return writer.hides(node.size - 1, 0) if node.size > 1 else ""

        return packed_records(
            others=packed_once_each(style, stored.label, stored.value, flows, emphases),
            answer=columns.once_each(say.answer, stored.label, stored.value),
            hides=columns.once_each(hides, sizes),
            branch=columns.once_each(say.branch, *columns.branch_keys),
            condition=columns.once_each(self._condition, *columns.branch_keys),
            details=columns.details(by_entropy=self._contents.is_measured_by_entropy),
        )

    def names(self, node: Node) -> tuple[str, str]:
        """Of the branch that leads to a node, and of its step in a path."""
        say = self.drawn.writer.say
        if self._contents.names_a_value_of_other_rows(node):
            attribute = node.path[-1].attribute
            return say("other_value"), f"{self.whole.say.name(attribute)}: {say('other_value')}"
        return say.branch(node), self._condition(node)

    @cached_property
    def _chart_wording(self) -> Wording:
        """A chart names its rows as the page names their branches."""
        say, names = self.drawn.writer.say, self.names

        class ChartWording(Wording):
            def branch(self, node: Node) -> str:
                return names(node)[0]

        return ChartWording(**{field.name: getattr(say, field.name) for field in fields(say)})

    def _condition(self, node: Node) -> str:
        condition = node.condition
        return self.whole.say.condition(condition) if condition else ""

    def _blank_number(self, side: int) -> str:
        writer, widest = self.drawn.writer, f"#{self.drawn.trees[side].root.size}"
        text = writer.say("was_number", number=widest) if side else widest
        return blank_number(text) if writer.style.shows_working else ""

    def _look(self, item: Any) -> Look:
        whole, node = self._contents.whole_card(item, self.whole), self.drawn.node_of(item)
        whole = whole._replace(
            bar=tuple(each._replace(share=round(each.share, 3)) for each in whole.bar)
        )
        details = Details(*(getattr(whole, field) for field in Details._fields))
        node.forget()
        return Look(*self.names(node), self._edge(whole), whole.colour, whole.emphasis, details)

    def _edge(self, card: Card) -> str:
        themes, shows_flow = (
            (self.faces.theme, self.faces.paper_theme),
            self.drawn.writer.style.shows_flow,
        )
        strokes = (branch_stroke(card, theme, shows_flow) for theme in themes)
        # Unlike a card, a branch is drawn in pixels.
        return paint(
            None, None, *(each._replace(width=round(each.width * 4 / 3, 1)) for each in strokes)
        )
