"""A TreeSubject makes the figure of one tree."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from functools import cached_property
from math import sqrt

from treeviz.analyse.decision_path import DecisionPath
from treeviz.analyse.stability import RESAMPLES
from treeviz.base.digits import shortest
from treeviz.base.errors import TreevizError
from treeviz.base.segments import Floats
from treeviz.figure.card.candidates import WinRates
from treeviz.figure.card.writer import CardWriter
from treeviz.figure.figure import Card, Emphasis, Figure
from treeviz.figure.selection import FIRST_BRANCHES, NEVER, Policy, Shown
from treeviz.figure.subject import Subject, folding_line, leaf_key
from treeviz.options.drawing import DrawOptions
from treeviz.table.schema import DecimalMark
from treeviz.tree.tree import Node, Tree
from treeviz.wording.method import (
    boosting_caveats,
    disagreements,
    method,
    method_in_brief,
    one_leaf,
    provenance,
    weighting,
    whole_answer,
)
from treeviz.wording.wording import Wording, prediction_text

# A split that removes less than this share of the impurity stays folded if space is short.
_SLIGHT = 0.004
# Priorities: a share of the impurity is under 1, and a branch beside a highlighted one under 2.
_HIGHLIGHTED = 2
_LISTED_CELLS = 12


class TreeSubject(Subject[Node]):
    def __init__(
        self, tree: Tree, options: DrawOptions, seed: int = 0, decimal: DecimalMark | None = None
    ) -> None:
        """`seed` is for --stability, and `decimal` for the numbers of --case."""
        sample, case = options["highlight"], options["case"]
        if sample is not None and case is not None:
            raise TreevizError("a figure marks one path: give --highlight or --case, not both.")
        self.path = None if sample is None else DecisionPath.of_sample(tree, str(sample))
        if case is not None:
            self.path = DecisionPath.of_case(tree, case, decimal)
            tree = self.path.tree
        super().__init__([tree], [tree.node(options["node"] or 1)], options)
        if options["stability"]:
            self.writer = replace(self.writer, win_rates=WinRates(seed))

    def urgency(self, item: Node) -> float:
        return item.weight + self.writer.total_weight if self._is_highlighted(item) else item.weight

    def policy(self, is_short: bool) -> Policy[Node]:
        """The highlighted path shows first, then the subtrees that remove the most impurity."""
        top = self.tops[0]
        by_subtree = self._removed_by_subtree
        top_impurity = by_subtree.item(top.index) if top.tree.is_boosted else 0
        top_impurity = top_impurity or top.weight * top.impurity or 1
        half_a_sample = 0.5 / max(len(top.entries[0]), 1)

        def removed(node: Node) -> float:
            # A kept split that has lost its worth matters as much as the one that would win.
            missed = node.weight * node.decrease_by(rival) if (rival := node.rival) else 0
            own = max(node.impurity_removed, missed, 0)
            # A weak split may lead to strong ones, so its subtree counts for as much as it does.
            return sqrt(own * max(own, by_subtree.item(node.index))) / top_impurity

        least = max(half_a_sample, min(_SLIGHT, removed(top) / 20))

        def split_priority(node: Node) -> float:
            if self._is_highlighted(node):
                return _HIGHLIGHTED + self._part_at(node)
            is_slight = is_short and node != top and removed(node) < least
            return NEVER if is_slight and self.writer.style.is_drawn else removed(node)

        def branch_priority(node: Node) -> float:
            parent = node.parent or node
            share = max(removed(parent), half_a_sample) * node.weight / (parent.weight or 1)
            if self._is_highlighted(node):
                return _HIGHLIGHTED + self._part_at(node)
            is_beside_path = self.is_needed(parent) and len(parent.children) <= FIRST_BRANCHES
            return 1 + share if is_beside_path else share

        return Policy(split_priority, branch_priority)

    @cached_property
    def _removed_by_subtree(self) -> Floats:
        tree = self.trees[0]
        return tree.sum_up(tree.impurity_removed)

    def is_needed(self, item: Node) -> bool:
        return self.path is not None and self.path.leads_through(item)

    def sharing_key(self, item: Node) -> Hashable:
        is_alone = self.writer.style.numbers_leaves or self.options["positive"] is not None
        return None if is_alone or self._is_highlighted(item) else leaf_key(item)

    def node_of(self, item: Node) -> Node:
        return item

    def card(self, item: Node, writer: CardWriter) -> Card:
        card = writer.with_win_rates(writer.card(item), item)
        return card._replace(emphasis=self.rest_emphasis([item]))

    def rest_emphasis(self, items: Sequence[Node]) -> Emphasis:
        if self.path is None:
            return "plain"
        return "strong" if any(map(self._is_highlighted, items)) else "faded"

    def figure(self, shown: Sequence[Shown[Node]], cards: list[Card]) -> Figure:
        tree, options, say = self.trees[0], self.options, self.writer.say
        style = self.writer.style
        is_bare = not style.shows_target
        how, *where = self.description()
        subtitles = where if is_bare else [how, *where]
        if style.shows_target and not style.shows_working:
            subtitles = [*self._in_brief(shown), *where]
        if tree.spreads and any("×" in card.ids for card in cards):
            subtitles.append(say("fraction_key"))
        subtitles += self.writer.mark_meanings(cards, tree)
        if any(say("win_rate") in card.headings for card in cards):
            subtitles.append(say("win_rate") + say("colon") + say("meaning_win_rate", n=RESAMPLES))
        folding = folding_line(shown, self.size, say)
        title = "" if is_bare else say.name(tree.schema.target)
        return Figure(
            title if options["title"] is None else options["title"],
            (*subtitles, *one_leaf(tree, say), *folding),
            () if is_bare and options["positive"] is None else self.writer.target.legend(say),
            self.writer.target.captions(say, tree),
            cards,
            [each.parent for each in shown],
            () if self.path is None else (("strong", self._path_key(self.path, shown, cards)),),
            bool(folding),
            sides=self.writer.target.sides(say),
        )

    def description(self) -> list[str]:
        """Describe the tree, and then what the whole model says of a highlighted row."""
        say = self.writer.say
        shows_gains = self.writer.style.shows_working or self.options["charts"]
        return [
            *describe(self.tops[0], say),
            *(boosting_caveats(self.trees[0], say) if shows_gains else ()),
            *(whole_answer(self.path, say) if self.path else ()),
        ]

    def _in_brief(self, shown: Sequence[Shown[Node]]) -> list[str]:
        """Write the heading's lines for a reader who is not studying the algorithm."""
        tree, say = self.trees[0], self.writer.say
        samples = say("n_samples", n=say.rough_weight(self.tops[0].n_samples))
        facts = [samples, *weighting(tree, say), *method_in_brief(tree, say)]
        if self.options["charts"] and tree.criterion.lowest_wins:
            facts.append(say("lowest_gini_wins"))
        lines = [say("comma").join(facts)]
        if tree.spreads and any("." in say.rough_weight(each.item.n_samples) for each in shown):
            lines.append(say("fraction_in_brief"))
        return lines

    def _path_key(self, path: DecisionPath, shown: Sequence[Shown[Node]], cards: list[Card]) -> str:
        say = self.writer.say
        if path.cells is None:
            text = say("path_of_sample", id=say.name(str(self.options["highlight"])))
        else:
            cells = _deciding_cells(path, say)
            answer = prediction_text(path.answer, path.tree, say)
            text = say("path_of_case", cells=say.names(cells, _LISTED_CELLS), answer=answer)
        is_cut_short = any(
            (each.is_folded or each.rest) and card.emphasis == "strong"
            for each, card in zip(shown, cards, strict=True)
        )
        return say("path_folded", path=text) if is_cut_short else text

    def _part_at(self, node: Node) -> float:
        return 0 if self.path is None else self.path.part_at(node)

    def _is_highlighted(self, node: Node) -> bool:
        return self._part_at(node) > 0


def _deciding_cells(path: DecisionPath, say: Wording) -> list[str]:
    """List the case's values in the order that the tree asks for them, and then those it lacks."""
    given = {name: value for name, value in (path.cells or {}).items() if path.has_value(name)}
    asked = path.attributes or list(given)
    return [
        *(f"{name} = {_cell_text(given[name])}" for name in asked if name in given),
        *(say("is_missing", attribute=name) for name in asked if name not in given),
    ]


def _cell_text(value: object) -> str:
    """Write a cell without the ".0" that a whole number gets in a DataFrame's row."""
    return shortest(value) if isinstance(value, float) else str(value)


def describe(top: Node, say: Wording) -> list[str]:
    """Say what was split and how, and then the path to a top node that is not the root."""
    tree = top.tree
    samples = say.sample_count(top.n_samples)
    if tree.samples.counts is not None:
        samples += " " + say("n_rows", n=len(top.entries[0]))
    facts = [samples, *weighting(tree, say), *method(tree, say)]
    where = [say("below", path=say.path(top.path))] if top.depth else []
    return [say("comma").join(facts), *provenance(tree, say), *where, *disagreements(top, say)]
