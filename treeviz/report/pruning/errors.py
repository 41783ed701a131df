"""C4.5's pruning: each node's estimated errors, from the bottom of the tree."""

from collections.abc import Iterator, Sequence

import numpy as np

from treeviz.base.digits import shortest
from treeviz.learn.prune.errors import ALLOWANCE, estimated_errors, quantile
from treeviz.learn.workings.pruning import before_the_cut, leaves_if_raised, leaves_of
from treeviz.report.arithmetic import Arithmetic
from treeviz.report.document import Block, Heading, Math, Paragraph
from treeviz.report.formulas import MOST_TERMS, ONE, Equation, Formula, number, symbol, total
from treeviz.report.node_text import is_below_a_raise
from treeviz.report.node_work import Detail
from treeviz.tree.model import Reason
from treeviz.tree.pruning import Errors
from treeviz.tree.tree import Node
from treeviz.wording.wording import Wording


def by_errors(nodes: Sequence[Node], say: Wording, detail: Detail) -> Iterator[Block]:
    bottom_up = sorted(nodes, key=lambda node: (node.number + node.size, -node.depth))
    if judged := [(node, node.errors) for node in bottom_up if node.errors]:
        yield Heading(say("pruning"))
        confidence = nodes[0].tree.growth.confidence or 0
        estimates = _Estimates(Arithmetic(say), confidence, detail)
        yield Paragraph.of(say("errors_rule", c=shortest(confidence), allowance=ALLOWANCE))
        yield from estimate_formulas(confidence, say)
        for node, errors in judged:
            yield from estimates.blocks(node, errors)


def estimate_formulas(confidence: float, say: Wording) -> list[Paragraph]:
    n, e, f, z = map(symbol, "Nefz")
    values = Math((f"z = {say.measure(quantile(confidence))}",))
    rate = Math(("f = ", *_rate(n, e).terms))
    return [
        Paragraph((Math(("E(N, 0) = ", *_with_none_wrong(n, confidence).terms)),), "item"),
        Paragraph(
            (
                Math(("E(N, e) = ", *_upper_limit(n, f, z).terms)),
                say("where"),
                rate,
                say("comma"),
                values,
            ),
            "item",
        ),
        Paragraph((say("estimate_limits"),), "item"),
    ]


def _with_none_wrong(n: Formula, confidence: float) -> Formula:
    return n * (ONE - number(shortest(confidence)) ** (ONE / n))


def _rate(n: Formula, wrong: Formula) -> Formula:
    return (wrong + number("0.5")) / n


def _upper_limit(n: Formula, f: Formula, z: Formula) -> Formula:
    two, four = number("2"), number("4")
    spread = (f / n - f.squared() / n + z.squared() / (four * n.squared())).root()
    return n * ((f + z.squared() / (two * n) + z * spread) / (ONE + z.squared() / n))


def _size(node: Node) -> float:
    return node.tree.scored.weight.item(node.index) / _unit(node)


def _wrong(node: Node) -> float:
    scored = node.tree.scored
    wrong = scored.weight.item(node.index) - scored.majority_weight.item(node.index)
    # Parts of samples may add up to 0.999… where they make a whole one.
    return round(wrong / _unit(node), 12)


def _unit(node: Node) -> float:
    return node.tree.samples.mean_weight(node.tree.growth.class_weight)


class _Estimates:
    def __init__(self, arithmetic: Arithmetic, confidence: float, detail: Detail) -> None:
        self._arithmetic, self._say = arithmetic, arithmetic.say
        self._confidence, self._detail = confidence, detail
        self._z = arithmetic.measure(quantile(confidence))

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
        wrong = list(map(_wrong, leaves_of(before_the_cut(node).tree)))
        formula, below = total(map(weight, wrong)), weight(errors.as_split)
        yield Paragraph.of(say("wrong_as_leaf", n=say.weight(errors.as_leaf)))
        yield Paragraph.of(say("wrong_as_subtree"), Equation("", formula, below).in_full)
        yield Paragraph((say("verdict_collapsed"),), "strong")

    def _comparison(self, node: Node, errors: Errors) -> Iterator[Block]:
        say = self._say
        top = node if node.split else before_the_cut(node)
        branches = [child for child in top.children if not child.is_empty]
        estimates = list(map(self._of_subtree, branches))
        for leaf in (node, *(each for each in branches[:MOST_TERMS] if each.split is None)):
            if self._detail.writes_out(node, ("estimate", self._case(leaf))):
                yield from (Paragraph.of(each.in_full) for each in self._steps(leaf))
        as_leaf = Math(
            (self._symbol(_size(node), _wrong(node)), f" = {say.measure(errors.as_leaf)}")
        )
        yield Paragraph((say("as_a_leaf"), as_leaf), "item")
        as_split = self._sum(
            [self._term(each, node) for each in branches], estimates, errors.as_split
        )
        yield Paragraph((say("as_a_subtree"), as_split), "item")
        if errors.as_raised is not None:
            yield Paragraph(
                (say("as_raised"), self._raised(node, branches, errors.as_raised)), "item"
            )
        yield Paragraph((say("verdict_kept" if node.split else "verdict_cut"),), "strong")

    def _raised(self, node: Node, branches: list[Node], recorded: float) -> Math:
        leaves = [(_size(leaf), _wrong(leaf)) for leaf in leaves_if_raised(node, branches)]
        estimates = [self._estimate(*leaf) for leaf in leaves]
        return self._sum([self._symbol(*leaf) for leaf in leaves], estimates, recorded)

    def _sum(self, names: Sequence[str], estimates: Sequence[float], result: float) -> Math:
        name = " + ".join(names) if len(names) <= MOST_TERMS else ""
        formula = total(map(self._arithmetic.measure, estimates))
        return self._arithmetic.equation(name, formula, result).in_full

    def _estimate(self, weight: float, wrong: float) -> float:
        return float(estimated_errors(np.array(weight), np.array(wrong), self._confidence))

    def _of_subtree(self, node: Node) -> float:
        if node.split and node.errors:
            return node.errors.as_split
        return self._estimate(_size(node), _wrong(node))

    def _symbol(self, weight: float, wrong: float) -> str:
        return f"E({self._say.weight(weight)}, {self._say.weight(wrong)})"

    def _term(self, branch: Node, node: Node) -> str:
        if branch.split is None:
            return self._symbol(_size(branch), _wrong(branch))
        # A subtree that was cut has no node numbers in the document.
        return f"E(T{branch.number})" if branch.tree is node.tree else "E(T)"

    @staticmethod
    def _case(leaf: Node) -> str:
        wrong = _wrong(leaf)
        if wrong < 1:
            return "under one" if wrong else "none"
        return "nearly all" if wrong + 0.5 >= _size(leaf) else "some"

    def _steps(self, leaf: Node) -> list[Equation]:
        """The equations that lead to a leaf's estimate."""
        arithmetic, wrong = self._arithmetic, _wrong(leaf)
        if wrong >= 1 or not wrong:
            return self._whole_steps(leaf, wrong)
        none, one = self._whole_steps(leaf, 0), self._whole_steps(leaf, 1)
        low, high = none[-1].result, one[-1].result
        between = low + arithmetic.weight(wrong) * (high - low)
        estimate = self._estimate(_size(leaf), wrong)
        return [
            *none,
            *one,
            arithmetic.equation(self._symbol(_size(leaf), wrong), between, estimate),
        ]

    def _whole_steps(self, leaf: Node, wrong: float) -> list[Equation]:
        arithmetic, z = self._arithmetic, self._z
        name, estimate = self._symbol(_size(leaf), wrong), self._estimate(_size(leaf), wrong)
        n = arithmetic.weight(_size(leaf))
        if not wrong:
            return [arithmetic.equation(name, _with_none_wrong(n, self._confidence), estimate)]
        if wrong + 0.5 >= _size(leaf):
            return [arithmetic.equation(name, arithmetic.measure(estimate), estimate)]
        rate = arithmetic.equation(
            "f", _rate(n, arithmetic.weight(wrong)), (wrong + 0.5) / _size(leaf)
        )
        return [rate, arithmetic.equation(name, _upper_limit(n, rate.result, z), estimate)]
