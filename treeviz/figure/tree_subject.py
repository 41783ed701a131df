"""A TreeSubject makes the figure of one tree."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from math import sqrt
from typing import TYPE_CHECKING

from treeviz.base.digits import shortest
from treeviz.base.errors import TreevizError
from treeviz.figure.card.writer import CardWriter
from treeviz.figure.figure import Card, Emphasis, Figure
from treeviz.figure.selection import FIRST_BRANCHES, NEVER, Policy, Shown
from treeviz.figure.subject import Subject, leaf_key
from treeviz.options.declarations import DrawOptions
from treeviz.table.schema import DecimalMark
from treeviz.tree.node import Node
from treeviz.tree.tree import Tree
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
from treeviz.wording.wording import Wording

if TYPE_CHECKING:
    from treeviz.analyse.decision_path import DecisionPath

# A split that removes less than this share of the impurity stays folded if space is short.
_SLIGHT = 0.005
# Priorities: a share of the impurity is under 1, and a branch beside a highlighted one under 2.
_HIGHLIGHTED = 2
_LISTED_CELLS = 12


class TreeSubject(Subject[Node]):
    gives_advice = True
    """A tree of one leaf says which flag to try, unless it is for the readers of a document."""

    def __init__(
        self, tree: Tree, options: DrawOptions, seed: int = 0, decimal: DecimalMark | None = None
    ) -> None:
        """`seed` is for --stability, and `decimal` for the numbers of --case."""
        self.path = path = _path_of(tree, options, decimal)
        tree = path.tree if path else tree
        super().__init__([tree], [tree.node(options["node"] or 1)], options, seed)
        self._removed_by_subtree = tree.sum_up(tree.impurity_removed)
        steps = self.tops
        while path and (step := next(filter(path.leads_through, steps), None)):
            self.needed.append(step)
            steps = list(step.children)

    def urgency(self, item: Node) -> float:
        return item.weight + self.writer.total_weight if self._part_at(item) else item.weight

    def policy(self, lacks_space: bool) -> Policy[Node]:
        """The highlighted path shows first, then the subtrees that remove the most impurity."""
        top, by_subtree, needed = self.tops[0], self._removed_by_subtree, set(self.needed)
        top_impurity = by_subtree.item(top.index) if top.tree.is_boosted else 0
        top_impurity = top_impurity or top.weight * top.impurity or 1
        half_a_sample = 0.5 / max(len(top.entries[0]), 1)

        def removed(node: Node) -> float:
            # A kept split that has lost its worth matters as much as the one that would win.
            missed = node.weight * node.decrease_by(rival) if (rival := node.rival) else 0
            return max(node.impurity_removed, missed, 0) / top_impurity

        def worth(node: Node) -> float:
            """A weak split may lead to strong ones, so its subtree counts as much as it does."""
            own = removed(node)
            return sqrt(own * max(own, by_subtree.item(node.index) / top_impurity))

        folds_slight = lacks_space and self.writer.style.is_drawn
        least = max(half_a_sample, min(_SLIGHT, worth(top) / 20)) if folds_slight else 0

        def is_slight(node: Node) -> bool:
            """The subtree is no guide here: unpruned, it removes all the impurity, even noise."""
            return node != top and all(removed(each) < least for each in (node, *node.children))

        def split_priority(node: Node) -> float:
            if part := self._part_at(node):
                return _HIGHLIGHTED + part
            return NEVER if is_slight(node) else worth(node)

        def branch_priority(node: Node) -> float:
            if part := self._part_at(node):
                return _HIGHLIGHTED + part
            parent = node.parent or node
            share = max(worth(parent), half_a_sample) * node.weight / (parent.weight or 1)
            is_beside_path = parent in needed and len(parent.children) <= FIRST_BRANCHES
            return 1 + share if is_beside_path else share

        return Policy(split_priority, branch_priority)

    def sharing_key(self, item: Node) -> Hashable:
        is_alone = self.writer.style.numbers_leaves or self.options["positive"] is not None
        return None if is_alone or self._part_at(item) else leaf_key(item)

    def node_of(self, item: Node) -> Node:
        return item

    def card(self, item: Node, writer: CardWriter) -> Card:
        return writer.card(item)._replace(emphasis=self.emphasis([item]))

    def emphasis(self, items: Sequence[Node]) -> Emphasis:
        if self.path is None:
            return "plain"
        return "strong" if any(map(self._part_at, items)) else "faded"

    def figure(self, shown: Sequence[Shown[Node]], cards: list[Card]) -> Figure:
        tree, options, say, style = self.trees[0], self.options, self.writer.say, self.writer.style
        figure = super().figure(shown, cards)
        how, *lines = describe(self.tops[0], say)
        if style.shows_target:
            lines[:0] = [how] if style.shows_working else self._in_brief(shown)
        else:
            legend = () if options["positive"] is None else figure.legend
            figure = replace(figure, title=options["title"] or "", legend=legend)
        if style.shows_working or options["charts"]:
            lines += boosting_caveats(tree, say)
        if self.path:
            lines += whole_answer(self.path, say)
            figure = replace(figure, key=(("strong", self._path_key(self.path, shown)),))
        if tree.spreads and any("×" in card.ids for card in cards):
            lines.append(say("fraction_key"))
        lines += self.writer.mark_meanings((row for card in cards for row in card.rows), tree)
        if any(say("win_rate") in card.headings for card in cards):
            from treeviz.analyse.stability import RESAMPLES

            lines.append(say("win_rate") + say("colon") + say("meaning_win_rate", n=RESAMPLES))
        lines += one_leaf(tree, say) if self.gives_advice else one_leaf(tree, say)[:1]
        return replace(figure, subtitles=(*lines, *figure.subtitles))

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

    def _path_key(self, path: "DecisionPath", shown: Sequence[Shown[Node]]) -> str:
        say = self.writer.say
        if path.cells is None:
            text = say("path_of_sample", id=say.name(str(self.options["highlight"])))
        else:
            cells = _deciding_cells(path, say)
            answer = say.prediction(path.tree, path.answer)
            text = say("path_of_case", cells=say.names(cells, _LISTED_CELLS), answer=answer)
        hidden = (node for each in shown if each.is_folded or each.rest for node in each.items)
        is_cut_short = any(map(self._part_at, hidden))
        return say("path_folded", path=text) if is_cut_short else text

    def _part_at(self, node: Node) -> float:
        return 0 if self.path is None else self.path.part_at(node)


def _path_of(
    tree: Tree, options: DrawOptions, decimal: DecimalMark | None
) -> "DecisionPath | None":
    sample, case = options["highlight"], options["case"]
    if sample is None and case is None:
        return None
    from treeviz.analyse.decision_path import DecisionPath

    if case is None:
        return DecisionPath.of_sample(tree, str(sample))
    if sample is not None:
        raise TreevizError("a figure marks one path: give --highlight or --case, not both.")
    return DecisionPath.of_case(tree, case, decimal)


def _deciding_cells(path: "DecisionPath", say: Wording) -> list[str]:
    """List the case's values in the order that the tree asks for them, and then those it lacks."""
    # A whole number has a ".0" in a DataFrame's row.
    given = {
        name: shortest(value) if isinstance(value, float) else value
        for name, value in (path.cells or {}).items()
        if path.has_value(name)
    }
    asked = path.attributes or list(given)
    lacking = [say("is_missing", attribute=name) for name in asked if name not in given]
    return [f"{name} = {given[name]}" for name in asked if name in given] + lacking


def describe(top: Node, say: Wording) -> list[str]:
    """Say what was split and how, and then the path to a top node that is not the root."""
    tree = top.tree
    samples = say.sample_count(top.n_samples)
    if tree.samples.counts is not None:
        samples += " " + say("n_rows", n=len(top.entries[0]))
    facts = [samples, *weighting(tree, say), *method(tree, say)]
    where = [say("below", path=say.path(top.path))] if top.depth else []
    return [say("comma").join(facts), *provenance(tree, say), *where, *disagreements(top, say)]
