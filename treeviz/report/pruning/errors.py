"""C4.5's pruning: each node's estimated errors, from the bottom of the tree."""

from collections.abc import Iterator, Sequence
from statistics import NormalDist

import numpy as np

from treeviz.learn.prune.errors import ALLOWANCE, estimated_errors
from treeviz.learn.workings.subtrees import before_the_cut, is_same, leaves_below
from treeviz.report.arithmetic import Arithmetic
from treeviz.report.document import Block, Heading, Math, Paragraph
from treeviz.report.formulas import MOST_TERMS, ONE, Equation, number, total
from treeviz.report.node_text import is_below_a_raise
from treeviz.report.node_work import Detail
from treeviz.table.table import Table
from treeviz.tree.node import Errors, Node
from treeviz.tree.parts import Reason
from treeviz.wording.wording import Wording


def by_errors(table: Table, nodes: Sequence[Node], say: Wording, detail: Detail) -> Iterator[Block]:
    bottom_up = sorted(nodes, key=lambda node: (node.number + node.size, -node.depth))
    if judged := [(node, node.errors) for node in bottom_up if node.errors]:
        yield Heading(say("pruning"))
        confidence = nodes[0].tree.growth.confidence or 0
        estimates = _Estimates(table, Arithmetic(say), confidence, detail)
        yield estimates.rule()
        for node, errors in judged:
            yield from estimates.blocks(node, errors)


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
        formula = total(map(weight, wrong)) if is_same(sum(wrong), errors.as_split) else below
        yield Paragraph.of(say("wrong_as_leaf", n=say.weight(errors.as_leaf)))
        yield Paragraph.of(say("wrong_as_subtree"), Equation("", formula, below).in_full)
        yield Paragraph((say("verdict_collapsed"),), "strong")

    def _comparison(self, node: Node, errors: Errors) -> Iterator[Block]:
        say, arithmetic = self._say, self._arithmetic
        top = node if node.split else before_the_cut(self._table, node)
        branches = [child for child in top.children if not child.is_empty]
        estimates = list(map(self._of_subtree, branches))
        if not is_same(sum(estimates), errors.as_split):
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
