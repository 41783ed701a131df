"""How a page shows a node: the faces of its card, its branch, and the details in its panel."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from treeviz.figure.charts.writer import node_chart, with_blank_chart, with_chart_key
from treeviz.figure.model import Captions, Card, Emphasis, Figure, Row, Swatch
from treeviz.figure.scene.card import DENSE_TYPE, PLAIN_TYPE
from treeviz.figure.scene.marks import Group
from treeviz.figure.scene.tree import branch_stroke
from treeviz.figure.selection import Shown
from treeviz.output.explorer.columns import NodeColumns
from treeviz.output.explorer.contents import Contents, Held
from treeviz.output.explorer.faces import Faces, paint, stand_in
from treeviz.output.explorer.packing import (
    Packed,
    once_each,
    packed_once_each,
    packed_records,
    packed_values,
)
from treeviz.table.schema import MAX_CLASSES, MAX_COLUMNS
from treeviz.tree.node import Node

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
    face: int
    folded_face: int
    branch: str
    condition: str
    edge: str
    colour: int | None
    emphasis: Emphasis
    details: Details
    chart: int | None = None
    chart_key: tuple[str, ...] = ()


class Looks:
    def __init__(self, contents: Contents[Any]) -> None:
        self._contents, subject = contents, contents.subject
        self.drawn = subject.drawn_at(subject.writer.detail)
        # The page keeps its charts for the panel.
        self.drawn.options = subject.options | {"charts": False}
        self.whole = replace(
            subject.writer,
            say=replace(subject.writer.say, name_length=None),
            detail="full",
            top=MAX_COLUMNS,
            id_room=None,
            listed_classes=MAX_CLASSES,
        )
        captions = Captions.of(subject.writer.say, subject.trees[0])
        sizes = DENSE_TYPE if subject.writer.shows_working else PLAIN_TYPE
        self.faces = Faces(subject.options["theme"], captions, sizes)
        self.cards: list[Card] = []
        """Those that are drawn in full."""

    def full(self, held: Held) -> Look:
        """With the cards that a figure would draw."""
        whole = self._contents.whole_card(held.item, self.whole)
        card = self.drawn.placed_card(Shown(held.item, held.parent))
        self.cards.append(card)
        face = folded_face = self.faces.of_card(card)
        if held.item.size > 1:
            folded = self.drawn.placed_card(Shown(held.item, held.parent, is_folded=True))
            folded_face = self.faces.of_card(folded)
        return self._look(face, folded_face, held.node, card, whole)

    def with_chart(self, look: Look, node: Node) -> Look:
        writer, blank = self.drawn.writer, Group(0, 0)
        chart = self.faces.add(
            lambda theme: node_chart(node, _CHART_WIDTH, theme, writer) or blank, {}
        )
        cards = [with_blank_chart(Card("split", ""), node, writer)]
        figure = Figure("", (), (), Captions.of(writer.say), cards, [None])
        key = with_chart_key(figure, [node.tree], writer.say).subtitles
        return look._replace(chart=chart, chart_key=key)

    def empty(self, item: Any, side: int) -> Look:
        """For all the empty branches that differ from this one only in name and number."""
        card = self.drawn.card(item, self.drawn.writer)
        face = self.faces.of_card(card._replace(number=self._number_slot(side)))
        whole = self._contents.whole_card(item, self.whole)
        return self._look(face, face, self.drawn.node_of(item), card, whole)

    def small(self, held: Sequence[Held], side: int) -> Packed:
        """Looks whose cards have only a title, a number and a count, so that many share a face."""
        writer, say = self.drawn.writer, self.drawn.writer.say
        tree, indexes = self.drawn.trees[side], np.array([each.node.index for each in held])
        columns = NodeColumns(tree, indexes, self.whole)
        stored, sizes = columns.stored, tree.sizes[indexes]
        emphases = [self.drawn.rest_emphasis([each.item]) for each in held]

        def count(node: Node) -> str:
            return "" if writer.detail == "minimal" else say.weight(node.weight)

        slots = {
            "samples": once_each(lambda at: count(held[at].node), stored.weight),
            "hides": once_each(lambda at: writer.hides(sizes.item(at) - 1, 0), sizes),
            "title": once_each(lambda at: say.answer(held[at].node), stored.label, stored.mean),
        }
        blanks = {
            slot: np.array([stand_in(slot, text) for text in texts], dtype=object)[codes]
            for slot, (texts, codes) in slots.items()
        }
        colours, shades = once_each(
            lambda at: writer.colour(held[at].node), stored.label, stored.mean
        )
        flows = (stored.weight / writer.whole).round(2)
        number = self._number_slot(side)

        def drawing(at: int) -> dict[str, object]:
            node, emphasis = held[at].node, emphases[at]
            title = say.answer(node) if node.mean is None else blanks["title"][at]
            card = Card("leaf", title, number, flow=flows.item(at), colour=writer.colour(node))
            card = card._replace(samples=blanks["samples"][at], emphasis=emphasis)
            opened = folded = card._replace(flow=0)
            if node.split is not None:
                opened = opened._replace(kind="split", title=writer.title(node))
                folded = folded._replace(kind="folded", hides=blanks["hides"][at])
            faces = {"face": self.faces.of_card(opened), "folded_face": self.faces.of_card(folded)}
            return faces | {"edge": self._edge(card), "colour": card.colour, "emphasis": emphasis}

        keys = stored.split, stored.label, np.array(colours)[shades], flows, *blanks.values()
        return packed_records(
            **{slot: packed_values(*column) for slot, column in slots.items()},
            others=packed_once_each(drawing, *keys, np.array(emphases, dtype=object)),
            branch=columns.once_each(say.branch, *columns.branch_keys),
            condition=columns.once_each(self.condition, *columns.branch_keys),
            details=columns.details(),
        )

    def condition(self, node: Node) -> str:
        condition = node.condition
        return self.whole.say.condition(condition) if condition else ""

    def _number_slot(self, side: int) -> str:
        writer, widest = self.drawn.writer, f"#{self.drawn.trees[side].root.size}"
        text = writer.say("was_number", number=widest) if side else widest
        return stand_in("number", text) if writer.shows_working else ""

    def _look(self, face: int, folded_face: int, node: Node, card: Card, whole: Card) -> Look:
        whole = whole._replace(
            bar=tuple(each._replace(share=round(each.share, 3)) for each in whole.bar)
        )
        details = Details(*(getattr(whole, field) for field in Details._fields))
        branch = card.branch, self.condition(node), self._edge(card)
        return Look(face, folded_face, *branch, card.colour, card.emphasis, details)

    def _edge(self, card: Card) -> str:
        themes, shows_flow = (
            (self.faces.theme, self.faces.paper_theme),
            self.drawn.writer.detail == "summary",
        )
        strokes = (branch_stroke(card, theme, shows_flow) for theme in themes)
        # Unlike a card, a branch is drawn in pixels.
        return paint(
            None, None, *(each._replace(width=round(each.width * 4 / 3, 1)) for each in strokes)
        )
