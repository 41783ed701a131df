"""Pruning worked by hand, from the bottom of the tree: C4.5's estimates, and each cut's alpha."""

import math
from collections.abc import Iterator, Sequence
from statistics import NormalDist

import numpy as np

from treeviz.learn.prune.errors import ALLOWANCE, estimated_errors
from treeviz.learn.workings.subtrees import before_the_cut, leaves_below, weakest_links
from treeviz.report.alpha_table import alpha_table
from treeviz.report.arithmetic import Arithmetic
from treeviz.report.document import Block, Heading, Math, Paragraph, Text
from treeviz.report.formulas import MOST_TERMS, ONE, Equation, Formula, number, total
from treeviz.report.node_text import is_below_a_raise
from treeviz.report.node_work import Detail
from treeviz.table.table import Table
from treeviz.tree.node import Costs, Errors, Node
from treeviz.tree.parts import Reason
from treeviz.wording.wording import Wording


def pruning(table: Table, nodes: Sequence[Node], say: Wording, detail: Detail) -> Iterator[Block]:
    tree = nodes[0].tree
    bottom_up = sorted(nodes, key=lambda node: (node.number + node.size, -node.depth))
    if judged := [(node, node.errors) for node in bottom_up if node.errors]:
        yield Heading(say("pruning"))
        estimates = _Estimates(table, Arithmetic(say), tree.growth.confidence or 0, detail)
        yield estimates.rule()
        for node, errors in judged:
            yield from estimates.blocks(node, errors)
    cuts = [(node, node.costs) for node in nodes if node.costs and node.split is None]
    if tree.cost_path is not None and detail.is_by_hand:
        cuts += weakest_links(tree, nodes)
    shows_path = tree.cost_path is not None and nodes[0] == tree.root
    if cuts or shows_path:
        yield Heading(say("pruning"))
        yield Paragraph.of(say("cost_rule"))
        for node, costs in sorted(cuts, key=lambda cut: cut[1].alpha):
            yield from _weakest_link(table, node, costs, say)
        yield from alpha_table(tree, say)


def _is_same(one: float, other: float) -> bool:
    return math.isclose(one, other, rel_tol=1e-6, abs_tol=1e-12)


def _weakest_link(table: Table, node: Node, costs: Costs, say: Wording) -> Iterator[Block]:
    arithmetic, whole = Arithmetic.near(costs.alpha, say), node.tree.root.weight

    def cost(leaf: Node) -> Formula:
        return Arithmetic(say).share(leaf.weight, whole) * arithmetic.measure(leaf.impurity)

    as_leaf = arithmetic.equation("R(t)", cost(node), costs.as_leaf)
    as_split = arithmetic.equation("R(T)", arithmetic.measure(costs.as_split), costs.as_split)
    if costs.leaves <= MOST_TERMS:
        leaves = leaves_below(before_the_cut(table, node, costs.alpha))
        if _is_same(sum(leaf.weight * leaf.impurity for leaf in leaves) / whole, costs.as_split):
            as_split = arithmetic.equation("R(T)", total(map(cost, leaves)), costs.as_split)
    per_leaf = (as_leaf.result - as_split.result) / (number(str(costs.leaves)) - ONE)
    parts: tuple[Text, ...] = (
        say("cut_with_leaves", number=node.number, n=costs.leaves),
        as_leaf.in_full,
        say("semicolon"),
        as_split.in_full,
        say("semicolon"),
        arithmetic.equation("g(t)", per_leaf, costs.alpha).in_full,
    )
    yield Paragraph(parts, "item")


def _wrong(node: Node) -> float:
    weights = node.class_weights
    # Parts of samples may add up to 0.999… where they make a whole one.
    return round(float(weights.sum() - weights.max()), 12)


class _Estimates:
    def __init__(
        self, table: Table, arithmetic: Arithmetic, confidence: float, detail: Detail
    ) -> None:
        self._table, self._arithmetic, self._say = table, arithmetic, arithmetic.say
        self._confidence, self._detail = confidence, detail
        self._z = arithmetic.measure(NormalDist().inv_cdf(1 - confidence))

    def rule(self) -> Paragraph:
        c, z = f"{self._confidence:g}", self._z.terms[0]
        return Paragraph.of(self._say("errors_rule", c=c, z=z, allowance=ALLOWANCE))

    def blocks(self, node: Node, errors: Errors) -> Iterator[Block]:
        say = self._say
        yield Heading(say("node_number", number=node.number), level=3)
        if node.split is None and is_below_a_raise(node):
            as_leaf, as_split = map(say.measure, errors[:2])
            kind = "collapsed" if node.reason == Reason.COLLAPSED else "cut"
            yield Paragraph.of(say(f"{kind}_below_a_raise", as_leaf=as_leaf, as_split=as_split))
        elif node.reason == Reason.COLLAPSED:
            yield from self._collapse(node, errors)
        else:
            yield from self._comparison(node, errors)

    def _collapse(self, node: Node, errors: Errors) -> Iterator[Block]:
        say, weight = self._say, self._arithmetic.weight
        wrong = list(map(_wrong, leaves_below(before_the_cut(self._table, node))))
        below = weight(errors.as_split)
        formula = total(map(weight, wrong)) if _is_same(sum(wrong), errors.as_split) else below
        yield Paragraph.of(say("wrong_as_leaf", n=say.weight(errors.as_leaf)))
        yield Paragraph.of(say("wrong_as_subtree"), Equation("", formula, below).in_full)
        yield Paragraph((say("verdict_collapsed"),), "strong")

    def _comparison(self, node: Node, errors: Errors) -> Iterator[Block]:
        say, arithmetic = self._say, self._arithmetic
        top = node if node.split else before_the_cut(self._table, node)
        branches = [child for child in top.children if not child.is_empty]
        estimates = list(map(self._of_subtree, branches))
        if not _is_same(sum(estimates), errors.as_split):
            branches, estimates = [], [errors.as_split]
        for leaf in (node, *(each for each in branches[:MOST_TERMS] if each.split is None)):
            if self._detail.writes_out(("estimate", self._case(leaf)), node):
                yield from (Paragraph.of(each.in_full) for each in self._steps(leaf))
        as_leaf = Math((self._symbol(node), f" = {say.measure(errors.as_leaf)}"))
        yield Paragraph((say("as_a_leaf"), as_leaf), "item")
        name = " + ".join(map(self._term, branches)) if len(branches) <= MOST_TERMS else ""
        as_split = arithmetic.equation(
            name, total(map(arithmetic.measure, estimates)), errors.as_split
        )
        yield Paragraph((say("as_a_subtree"), as_split.in_full), "item")
        if errors.as_raised is not None:
            yield Paragraph((say("as_raised", value=say.measure(errors.as_raised)),), "item")
        yield Paragraph((say("verdict_kept" if node.split else "verdict_cut"),), "strong")

    def _estimate(self, weight: float, wrong: float) -> float:
        return float(estimated_errors(np.array(weight), np.array(wrong), self._confidence))

    def _of_subtree(self, node: Node) -> float:
        if node.split and node.errors:
            return node.errors.as_split
        return self._estimate(node.weight, _wrong(node))

    def _symbol(self, node: Node, wrong: float | None = None) -> str:
        counts = (node.weight, _wrong(node) if wrong is None else wrong)
        return f"E({', '.join(map(self._say.weight, counts))})"

    def _term(self, branch: Node) -> str:
        if branch.split is None:
            return self._symbol(branch)
        # A subtree that was grown again has no node numbers in the document.
        return f"E(T{branch.number})" if branch.tree.table is self._table else "E(T)"

    @staticmethod
    def _case(leaf: Node) -> str:
        wrong = _wrong(leaf)
        if wrong < 1:
            return "under one" if wrong else "none"
        return "nearly all" if wrong + 0.5 >= leaf.weight else "some"

    def _steps(self, leaf: Node) -> list[Equation]:
        """The equations that lead to a leaf's estimate."""
        arithmetic, wrong = self._arithmetic, _wrong(leaf)
        if wrong >= 1 or not wrong:
            return self._whole_steps(leaf, wrong)
        none, one = self._whole_steps(leaf, 0), self._whole_steps(leaf, 1)
        low, high = none[-1].result, one[-1].result
        between = low + arithmetic.weight(wrong) * (high - low)
        estimate = self._estimate(leaf.weight, wrong)
        return [*none, *one, arithmetic.equation(self._symbol(leaf), between, estimate)]

    def _whole_steps(self, leaf: Node, wrong: float) -> list[Equation]:
        arithmetic, z = self._arithmetic, self._z
        name, estimate = self._symbol(leaf, wrong), self._estimate(leaf.weight, wrong)
        n, two, four = arithmetic.weight(leaf.weight), number("2"), number("4")
        if not wrong:
            formula = n * (ONE - number(f"{self._confidence:g}") ** (ONE / n))
            return [arithmetic.equation(name, formula, estimate)]
        if wrong + 0.5 >= leaf.weight:
            return [arithmetic.equation(name, arithmetic.measure(estimate), estimate)]
        corrected = (arithmetic.weight(wrong) + number("0.5")) / n
        rate = arithmetic.equation("f", corrected, (wrong + 0.5) / leaf.weight)
        f = rate.result
        spread = (f / n - f.squared() / n + z.squared() / (four * n.squared())).root()
        limit = (f + z.squared() / (two * n) + z * spread) / (ONE + z.squared() / n)
        return [rate, arithmetic.equation(name, n * limit, estimate)]
