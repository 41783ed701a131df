"""A node's appearance is how a page shows it: its card, its branch and the details in its panel.

All the words are a CardWriter's. For the many light nodes of a large tree, it is asked only once
for each text that recurs, which makes the page of 18,000 nodes about five times as quick to write.
"""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from treeviz.base.segments import Array, Floats, Ints, ratio
from treeviz.figure.card.counts import counts_of
from treeviz.figure.card.styles import PANEL
from treeviz.figure.card.writer import CardWriter
from treeviz.figure.charts.chart import Chart
from treeviz.figure.charts.layout import chart_marks
from treeviz.figure.figure import Card, Emphasis, Row, Swatch
from treeviz.figure.scene.tree import branch_stroke
from treeviz.figure.selection import Shown
from treeviz.output.explorer.contents import Contents, PageNode
from treeviz.output.explorer.drawings import Drawings, blank_number, paint
from treeviz.output.explorer.packing import (
    Packed,
    packed_lists,
    packed_once_each,
    packed_records,
)
from treeviz.tree.candidates import Candidate
from treeviz.tree.model import Reason
from treeviz.tree.records import NONE
from treeviz.tree.scores import Obstacle
from treeviz.tree.tree import Node, Tree

_CHART_WIDTH = 240
# A bar is under fifty pixels long.
_BAR_STEPS = 50


class Details(NamedTuple):
    """A panel lists these fields of a card, with nothing shortened."""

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

    @classmethod
    def of(cls, card: Card) -> "Details":
        bar = tuple(each._replace(share=round(each.share, 3)) for each in card.bar)
        return cls(*(getattr(card, field) for field in cls._fields))._replace(
            title=card.full_title, bar=bar
        )


class Appearance(NamedTuple):
    branch: str
    condition: str
    edge: str
    colour: int | None
    emphasis: Emphasis
    details: Details
    answer: str = ""
    hides: str = ""
    """A folded short card shows `answer`, and this count of the nodes below it."""
    drawing: int | None = None
    """A short card has no drawing: the page makes it from the top of the details."""
    folded_drawing: int | None = None
    chart: int | None = None
    chart_key: tuple[str, ...] = ()


class _Style(NamedTuple):
    edge: str
    colour: int | None
    emphasis: Emphasis


class OldNode(NamedTuple):
    """Where a card stands for a node of both trees, the old tree has these words of its own."""

    number: int = 0
    """The number is 0 where the card is of one tree alone."""
    branch: str = ""
    condition: str = ""
    answer: str = ""
    """Each text is empty where nothing changed that could make it differ from the card's."""
    colour: int | None = None


class AppearanceWriter:
    def __init__(self, contents: Contents[Any]) -> None:
        self._contents, subject = contents, contents.subject
        self.drawn = subject.drawn_at(subject.writer.style.detail)
        # The page keeps its charts for the panel.
        self.drawn.options = subject.options | {"charts": False}
        self._panel_writer = replace(
            subject.writer,
            say=replace(subject.writer.say, name_length=None),
            style=PANEL,
            top=None,
        )
        self.drawings = Drawings(subject)
        self.cards: dict[Shown[Any], Card] = {}
        """These cards have been drawn in full."""

    def full(self, page_node: PageNode) -> Appearance:
        """A full appearance has the cards that a figure would draw."""
        shown = Shown(page_node.item, page_node.parent)
        card = self.cards[shown] = self.drawn.card_for(shown)
        drawing = folded_drawing = self.drawings.of_card(card)
        if page_node.item.size > 1:
            folded = self.drawn.card_for(replace(shown, is_folded=True))
            folded_drawing = self.drawings.of_card(folded)
        answer = self._panel_writer.say.answer(page_node.node)
        return self._appearance(page_node.item)._replace(
            drawing=drawing, folded_drawing=folded_drawing, answer=answer
        )

    def old_node(self, page_node: PageNode, parent: PageNode | None) -> OldNode:
        contents, node = self._contents, self._contents.old_node(page_node.item)
        if node is None:
            return OldNode()
        old_node = OldNode(node.number)
        if parent is None or contents.is_step(parent.item):
            old_node = OldNode(node.number, *self.names(node))
        if contents.is_step(page_node.item):
            return old_node._replace(
                answer=self._panel_writer.say.answer(node),
                colour=self._panel_writer.target.colour(node),
            )
        return old_node

    def short(self, item: Any) -> Appearance:
        """A short appearance has no drawing, so the page makes a card from its details."""
        hides = self.drawn.hides(item) if item.size > 1 else ""
        answer = self.drawn.writer.say.answer(self.drawn.node_of(item))
        return self._appearance(item)._replace(answer=answer, hides=hides)

    def with_chart(self, appearance: Appearance, node: Node) -> Appearance:
        # A chart names its rows as the page names their branches.
        chart = Chart(node, self.drawn.writer, branch_name=lambda each: self.names(each)[0])
        drawing = self.drawings.add(partial(chart_marks, chart, _CHART_WIDTH))
        return appearance._replace(chart=drawing, chart_key=tuple(chart.key()))

    def empty(self, item: Any, side: int) -> Appearance:
        """One appearance serves all the empty branches that differ only in name and number."""
        card = self.drawn.card(item, self.drawn.writer)
        drawing = self.drawings.of_card(card._replace(number=self._blank_number(side), branch=""))
        return self._appearance(item)._replace(
            drawing=drawing, folded_drawing=drawing, branch="", condition=""
        )

    def many_short(self, page_nodes: Sequence[PageNode], side: int) -> Packed:
        """Pack what `short` gives, for stored nodes of one tree that a diff leaves unchanged."""
        writer, say = self.drawn.writer, self.drawn.writer.say
        tree, indices = self.drawn.trees[side], np.array([each.node.index for each in page_nodes])
        emphases = np.array([self.drawn.emphasis([each.item]) for each in page_nodes], dtype=object)
        flows = (tree.statistics.weight[indices] / writer.total_weight).round(2)

        once_each = partial(_once_each, tree, indices)

        def style(at: int) -> _Style:
            colour, emphasis = writer.target.colour(page_nodes[at].node), emphases[at]
            card = Card("leaf", "", flow=flows.item(at), colour=colour, emphasis=emphasis)
            return _Style(self._edge(card), colour, emphasis)

        def hides(node: Node) -> str:
            return writer.hides(node.size - 1, 0) if node.size > 1 else ""

        answers, branches = tree.answers[indices], _branch_keys(tree, indices)
        colours = answers if self.drawn.options["positive"] is None else indices
        return packed_records(
            others=packed_once_each(style, colours, flows, emphases),
            answer=once_each(say.answer, answers),
            hides=once_each(hides, tree.sizes[indices]),
            branch=once_each(say.branch, *branches),
            condition=once_each(self._condition, *branches),
            details=self._many_details(tree, indices),
        )

    def _many_details(self, tree: Tree, indices: Ints) -> Packed:
        writer, stored = self._panel_writer, tree.stored.take(indices)
        columns = {"rows": _candidate_rows(tree, indices, writer)}
        keys: list[Array] = [indices]
        if tree.answer_classes and self.drawn.options["positive"] is None:
            columns |= _class_columns(tree, indices, writer, self._contents.is_measured_by_entropy)
            # Remarks recur, except those on pruning and on what is kept, which are a node's own.
            if tree.verdicts is None and not tree.is_kept.any():
                is_tied = tree.scored.majority_count[indices] > 1
                keys = [stored.split, stored.origin, stored.label, stored.reason, is_tied]

        def other_facts(node: Node) -> Details:
            details = Details.of(writer.facts(node)._replace(headings=writer.headings(tree)))
            blanks: dict[str, Any] = dict.fromkeys(columns)
            return details._replace(**blanks)

        return packed_records(others=_once_each(tree, indices, other_facts, *keys), **columns)

    def names(self, node: Node) -> tuple[str, str]:
        """Name the branch that leads to a node, and its condition in a path."""
        say = self.drawn.writer.say
        if self._contents.names_a_value_of_other_rows(node):
            name, other = self._panel_writer.say.name(node.path[-1].attribute), say("other_value")
            return other, f"{name}: {other}"
        return say.branch(node), self._condition(node)

    def _condition(self, node: Node) -> str:
        condition = node.condition
        return self._panel_writer.say.condition(condition) if condition else ""

    def _blank_number(self, side: int) -> str:
        writer, widest = self.drawn.writer, f"#{self.drawn.trees[side].root.size}"
        text = writer.say("was_number", number=widest) if side else widest
        return blank_number(text) if writer.style.shows_working else ""

    def _appearance(self, item: Any) -> Appearance:
        card, node = self._contents.panel_card(item, self._panel_writer), self.drawn.node_of(item)
        node.forget()
        details = Details.of(card)
        return Appearance(*self.names(node), self._edge(card), card.colour, card.emphasis, details)

    def _edge(self, card: Card) -> str:
        themes = self.drawings.theme, self.drawings.paper_theme
        shows_flow = self.drawn.writer.style.shows_flow
        strokes = (branch_stroke(card, theme, shows_flow) for theme in themes)
        # Unlike a card, a branch is drawn in pixels.
        return paint(
            None, None, *(each._replace(width=round(each.width * 4 / 3, 1)) for each in strokes)
        )


def _once_each(tree: Tree, indices: Ints, word: Callable[[Node], Hashable], *keys: Array) -> Packed:
    """Pack what `word` says of these nodes, asking it once for all those with equal keys."""
    return packed_once_each(lambda at: word(Node(tree, indices.item(at))), *keys)


def _class_columns(
    tree: Tree, indices: Ints, writer: CardWriter, by_entropy: bool
) -> dict[str, Packed]:
    """Pack the details that follow from the nodes' classes: this halves a large page's time."""
    say, classes = writer.say, tree.statistics.classes[indices]
    names = [tree.schema.classes[label] for label in classes.label.tolist()]
    colour = packed_once_each(lambda at: writer.target.colours[names[at]], classes.label)
    counts = counts_of(tree, say)
    weights = replace(tree.statistics.classes, weight=counts.classes)[indices].weight
    text = packed_once_each(
        lambda at: f"{say.label(names[at])}: {counts.text(weights.item(at))}",
        classes.label,
        weights,
    )
    share = _bars(classes.weight / tree.statistics.weight[indices[classes.node]])
    is_pure = tree.stored.reason[indices] == Reason.PURE.code
    is_obvious = is_pure & ~tree.is_outvoted[indices] & (not tree.samples.is_weighted)
    sizes = np.where(is_obvious, NONE, counts.sizes[indices])
    if by_entropy:
        impurity = _once_each(tree, indices, lambda node: say.measure(node.entropy), indices)
    else:
        shown = _as_shown(tree.impurities[indices], say.precision)
        impurity = _once_each(tree, indices, say.impurity, shown)

    def size(at: int) -> str:
        return "" if is_obvious[at] else counts.size([Node(tree, indices.item(at))])

    return {
        "counts": packed_lists(classes.lengths, packed_records(colour=colour, text=text)),
        "bar": packed_lists(classes.lengths, packed_records(colour=colour, share=share)),
        "samples": packed_once_each(size, sizes, classes.lengths > 0),
        "impurity": impurity,
    }


def _branch_keys(tree: Tree, indices: Ints) -> tuple[Array, ...]:
    """Two nodes have equal keys if the branches that lead to them are the same test."""
    parents = tree.stored.parent[indices]
    splits, at = tree.splits, tree.split_rows[parents]
    own_sets = np.where(splits.divisions.sizes[at] > 0, parents, NONE)
    tests = splits.attribute, splits.threshold, splits.margin, splits.missing_branch
    return tree.stored.branch[indices], own_sets, *(each[at] for each in tests)


def _candidate_rows(tree: Tree, indices: Ints, writer: CardWriter) -> Packed:
    """Pack each node's list of candidates. The arrays here have an item for each candidate."""
    scores, ranking, schema = tree.scores, tree.ranking(tree.scores), tree.schema
    orders = [
        [] if row == NONE else ranking.order(row) for row in tree.score_rows[indices].tolist()
    ]
    lengths = np.array(list(map(len, orders)))
    nodes = np.repeat(indices, lengths)
    cells = tree.score_rows[nodes], np.fromiter(chain.from_iterable(orders), np.int64)
    rows, attributes = cells

    def once_each(word: Callable[[Node, Candidate], Hashable], *keys: Array) -> Packed:
        def value_at(at: int) -> Hashable:
            candidate = ranking.candidate(rows.item(at), attributes.item(at))
            return word(Node(tree, nodes.item(at)), candidate)

        return packed_once_each(value_at, *keys)

    def marks(node: Node, candidate: Candidate) -> Row:
        return writer.rows(node, [candidate])[0]._replace(name="", values=(), bar=None)

    gains, deciding, impurities = scores.gain[cells], scores.deciding[cells], tree.full_gains[nodes]
    decreases = impurities - deciding if tree.criterion.impurity == "gini" else gains
    shown = [_as_shown(each, writer.say.precision) for each in (gains, deciding)]
    if not tree.answer_classes:
        shown = [gains, impurities]
    obstacles, wins = ranking.obstacles[cells], tree.stored.split[nodes] == attributes
    separates = obstacles != Obstacle.INSEPARABLE.code
    best = scores.best_splits(schema, rows, attributes)
    own_sets = np.where(separates & (best.divisions.sizes > 0), rows, NONE)
    tests = attributes, separates, best.threshold, best.margin, own_sets
    records = packed_records(
        name=once_each(lambda _, candidate: writer.candidate_name(candidate), *tests),
        values=once_each(writer.scores, *shown),
        bar=_bars(ratio(decreases, tree.bar_gains[nodes])),
        others=once_each(marks, obstacles, ranking.tied[cells], wins),
    )
    return packed_lists(lengths, records)


def _bars(shares: Floats) -> Packed:
    steps = (shares.clip(0, 1) * _BAR_STEPS + 1e-6).round()
    return packed_once_each(lambda at: steps.item(at) / _BAR_STEPS, steps)


def _as_shown(numbers: Floats, decimals: int) -> Floats:
    """Round numbers so that only those that are written alike become equal."""
    is_near_half = np.abs(numbers * 10.0**decimals % 1 - 0.5) < 0.01
    return numbers if decimals > 9 else np.where(is_near_half, numbers, numbers.round(decimals))
