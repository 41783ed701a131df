"""C4.5's pruning is told by each node's estimated errors, from the bottom of the tree."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from treeviz.base.digits import shortest
from treeviz.learn.prune.errors import ALLOWANCE, estimated_errors, quantile
from treeviz.learn.workings.pruning import (
    before_the_cut,
    is_below_a_raise,
    leaves_if_raised,
    leaves_of,
)
from treeviz.report.arithmetic import Arithmetic, SolutionDetail
from treeviz.report.document import Block, Heading, Paragraph
from treeviz.report.formulas import MOST_TERMS, ONE, TWO, Equation, Formula, joined, number, total
from treeviz.tree.model import Reason
from treeviz.tree.pruning import Errors
from treeviz.tree.tree import Node
from treeviz.wording.wording import Wording


def by_errors(nodes: Sequence[Node], say: Wording, detail: SolutionDetail) -> Iterator[Block]:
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
    n, e, f, z = map(joined, "Nefz")
    values = Formula((f"z = {say.measure(quantile(confidence))}",))
    rate = Formula(("f = ", *_rate(n, e).terms))
    return [
        Paragraph((Formula(("E(N, 0) = ", *_with_none_wrong(n, confidence).terms)),), "item"),
        Paragraph(
            (
                Formula(("E(N, e) = ", *_upper_limit(n, f, z).terms)),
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
    spread = (f / n - f**TWO / n + z**TWO / (four * n**TWO)).root()
    return n * ((f + z**TWO / (two * n) + z * spread) / (ONE + z**TWO / n))


class _Tally(NamedTuple):
    """A tally holds the N and the e of a leaf, in samples of average weight."""

    size: float
    wrong: float

    @classmethod
    def at(cls, node: Node) -> "_Tally":
        tree = node.tree
        average = tree.samples.mean_weight(tree.growth.class_weight)
        weight = tree.scored.weight.item(node.index)
        wrong = weight - tree.scored.majority_weight.item(node.index)
        # Parts of samples may add up to 0.999… where they make one.
        return cls(weight / average, round(wrong / average, 12))

    @property
    def case(self) -> str:
        """The case says which formula gives the estimate."""
        if self.wrong < 1:
            return "under one" if self.wrong else "none"
        return "nearly all" if self.wrong + 0.5 >= self.size else "some"


class _Estimates:
    def __init__(self, arithmetic: Arithmetic, confidence: float, detail: SolutionDetail) -> None:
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
        wrong = [_Tally.at(leaf).wrong for leaf in leaves_of(before_the_cut(node).tree)]
        formula, below = total(map(weight, wrong)), say.weight(errors.as_split)
        yield Paragraph.of(say("wrong_as_leaf", n=say.weight(errors.as_leaf)))
        yield Paragraph.of(say("wrong_as_subtree"), Equation("", formula, below).in_full)
        yield Paragraph((say("verdict_collapsed"),), "strong")

    def _comparison(self, node: Node, errors: Errors) -> Iterator[Block]:
        say, own = self._say, _Tally.at(node)
        top = node if node.split else before_the_cut(node)
        branches = [child for child in top.children if not child.is_empty]
        for leaf in (own, *(_Tally.at(each) for each in branches[:MOST_TERMS] if not each.split)):
            if self._detail.writes_out(node, ("estimate", leaf.case)):
                yield from (Paragraph.of(each.in_full) for each in self._steps(leaf))
        as_leaf = Formula((self._symbol(own), f" = {say.measure(errors.as_leaf)}"))
        yield Paragraph((say("as_a_leaf"), as_leaf), "item")
        terms = [self._branch_term(each, node) for each in branches]
        yield Paragraph((say("as_a_subtree"), self._sum(terms, errors.as_split)), "item")
        if errors.as_raised is not None:
            terms = list(map(self._leaf_term, leaves_if_raised(node, branches)))
            yield Paragraph((say("as_raised"), self._sum(terms, errors.as_raised)), "item")
        yield Paragraph((say("verdict_kept" if node.split else "verdict_cut"),), "strong")

    def _sum(self, terms: Sequence[tuple[str, float]], result: float) -> Formula:
        names, estimates = zip(*terms, strict=True)
        name = " + ".join(names) if len(names) <= MOST_TERMS else ""
        formula = total(map(self._arithmetic.measure, estimates))
        return self._arithmetic.equation(name, formula, result).in_full

    def _estimate(self, leaf: _Tally) -> float:
        return float(estimated_errors(np.array(leaf.size), np.array(leaf.wrong), self._confidence))

    def _leaf_term(self, node: Node) -> tuple[str, float]:
        leaf = _Tally.at(node)
        return self._symbol(leaf), self._estimate(leaf)

    def _symbol(self, leaf: _Tally) -> str:
        return f"E({self._say.weight(leaf.size)}, {self._say.weight(leaf.wrong)})"

    def _branch_term(self, branch: Node, node: Node) -> tuple[str, float]:
        name, estimate = self._leaf_term(branch)
        if branch.split is None:
            return name, estimate
        # A subtree that was cut has no node numbers in the document.
        name = f"E(T{branch.number})" if branch.tree is node.tree else "E(T)"
        return name, branch.errors.as_split if branch.errors else estimate

    def _steps(self, leaf: _Tally) -> list[Equation]:
        """Give the equations that lead to a leaf's estimate."""
        arithmetic, estimate, steps = self._arithmetic, self._estimate(leaf), list[Equation]()
        n, e = map(arithmetic.weight, leaf)
        if leaf.case == "none":
            formula = _with_none_wrong(n, self._confidence)
        elif leaf.case == "under one":
            none, one = (self._steps(_Tally(leaf.size, wrong)) for wrong in (0, 1))
            low, high = none[-1].result, one[-1].result
            steps, formula = none + one, low + e * (high - low)
        elif leaf.case == "nearly all":
            formula = arithmetic.measure(estimate)
        else:
            rate = arithmetic.equation("f", _rate(n, e), (leaf.wrong + 0.5) / leaf.size)
            steps, formula = [rate], _upper_limit(n, rate.result, self._z)
        return [*steps, arithmetic.equation(self._symbol(leaf), formula, estimate)]
