"""Each kind of pruning is worked by hand, at the nodes that it judged, or set as a task."""

from collections.abc import Iterator, Sequence
from math import isclose

import numpy as np

from treeviz.base.digits import percent, shortest
from treeviz.base.segments import Floats
from treeviz.learn import workings
from treeviz.learn.prune.errors import ALLOWANCE, estimated_errors, quantile
from treeviz.report.arithmetic import ID_LENGTH, Arithmetic, SolutionDetail
from treeviz.report.document import BLANK, Block, Heading, Paragraph, Tabular
from treeviz.report.formulas import MOST_TERMS, ONE, TWO, Equation, Formula, joined, number, total
from treeviz.report.givens import printed_validation
from treeviz.tree.model import Reason
from treeviz.tree.node import Node
from treeviz.tree.pruning import Verdict
from treeviz.tree.ties import TOLERANCE
from treeviz.tree.tree import Tree
from treeviz.wording.id_list import id_list
from treeviz.wording.method import alpha_text
from treeviz.wording.wording import Wording

_ROWS_IN_A_FORM = 6
_ALL_ALPHAS_UP_TO = 20
_NEIGHBOURS = 2
_SPREAD_ALPHAS = 8


def pruning_work(nodes: Sequence[Node], say: Wording, detail: SolutionDetail) -> list[Block]:
    method = _METHODS.get(nodes[0].tree.growth.prune)
    blocks = list(method(nodes[0].tree, say).work(nodes, detail)) if method else []
    return [Heading(say("pruning")), *blocks] if blocks else []


def pruning_form(tree: Tree, say: Wording) -> Iterator[Block]:
    if method := _METHODS.get(tree.growth.prune):
        task, headings = method(tree, say).task()
        rows = [(BLANK,) * len(headings)] * _ROWS_IN_A_FORM
        yield Heading(say("pruning"))
        yield from task
        yield Tabular(headings, rows, group_starts=range(1, len(rows)), is_form=True)


Task = tuple[list[Block], tuple[str, ...]]
"""A task is what to do, and the headings of the form to do it in."""


class _ByValidation:
    """Pre- and post-pruning are told by how the validation samples judge each split in turn."""

    def __init__(self, tree: Tree, say: Wording) -> None:
        self._tree, self._say, self._validation = tree, say, printed_validation(tree)

    def task(self) -> Task:
        say = self._say

        def both(what: str) -> tuple[str, str]:
            return say("if_leaf", what=what), say("if_split", what=what)

        samples = (say("arriving_column"), *both(say("right_column"))) if self._validation else ()
        rule = Paragraph.of(say(f"how_{self._tree.growth.prune}"))
        return [rule], (say("node_column"), *samples, *both(say("quality")), say("verdict_column"))

    def work(self, nodes: Sequence[Node], detail: SolutionDetail) -> Iterator[Block]:
        direction = 1 if self._tree.growth.prune == "pre" else -1
        nodes = sorted(nodes, key=lambda node: direction * node.depth)
        if rows := [tuple(self._cells(node, node.verdict)) for node in nodes if node.verdict]:
            rule, headings = self.task()
            yield from [*rule, Tabular(headings, rows)]

    def _cells(self, node: Node, verdict: Verdict) -> Iterator[str]:
        say = self._say
        yield str(node.number)
        if self._validation:
            samples = self._validation.samples
            weights, *losses = workings.validation_losses(self._validation, node)

            def ids(some: Floats) -> str:
                rows = np.flatnonzero(some > TOLERANCE * weights)
                return id_list(samples, rows, some[rows], say, ID_LENGTH) or say("no_ids")

            yield ids(weights)
            for loss in losses:
                error = say.score(self._tree.root, loss.sum())
                yield error if say.is_regression else ids(weights - loss)
        yield from map(self._quality, (verdict.as_leaf, verdict.as_split))
        yield say("kept_cell" if node.split else "cut_cell")

    def _quality(self, quality: float) -> str:
        say, validation = self._say, self._tree.validation
        if say.is_regression or validation is None:
            return say.qualities(self._tree, [quality])[0]
        factors = validation.samples.class_factors(self._tree.growth.class_weight)
        weight = float(np.sum(validation.samples.weights * factors))
        right = say.weight(round(quality * weight, 12))
        sign = "=" if isclose(float(right), quality * weight, rel_tol=1e-6) else "≈"
        return f"{right}/{say.weight(weight)} {sign} {percent(quality)}"


class _ByCost:
    """Pruning by cost is told by each cut's alpha, the trees that result, and the choice."""

    def __init__(self, tree: Tree, say: Wording) -> None:
        self._tree, self._say = tree, say

    def task(self) -> Task:
        say, alpha = self._say, self._tree.growth.alpha
        goal = say("task_path") if alpha is None else say("task_alpha", alpha=shortest(alpha))
        headings = say("node_column"), say("leaves_column"), "R(t)", "R(T)", "g(t)"
        return [Paragraph.of(say("cost_rule"), say("sentences"), goal)], headings

    def work(self, nodes: Sequence[Node], detail: SolutionDetail) -> Iterator[Block]:
        tree, has_path = self._tree, self._tree.cost_path is not None
        cuts = [(node, node.verdict) for node in nodes if node.verdict and node.split is None]
        if has_path and detail.is_by_hand:
            cuts += workings.weakest_links(nodes)
        if cuts or (has_path and nodes[0] == tree.root):
            yield Paragraph.of(self._say("cost_rule"))
            yield from (self._cut(*cut) for cut in sorted(cuts, key=lambda cut: cut[1].alpha))
            yield from alpha_table(tree, self._say)

    def _cut(self, node: Node, costs: Verdict) -> Paragraph:
        say, arithmetic = self._say, Arithmetic(self._say, node, costs.alpha)

        def cost(leaf: Node) -> Formula:
            weight = leaf.tree.class_weighted.weight.item(leaf.index)
            total_weight = self._tree.class_weighted.weight.item(0)
            return arithmetic.share(weight, total_weight) * arithmetic.measure(leaf.impurity)

        below = arithmetic.measure(costs.as_split)
        if costs.leaves <= MOST_TERMS:
            below = total(map(cost, workings.leaves_of(workings.before_the_cut(node))))
        as_leaf = arithmetic.equation("R(t)", cost(node), costs.as_leaf)
        as_split = arithmetic.equation("R(T)", below, costs.as_split)
        per_leaf = (as_leaf.result - as_split.result) / (number(str(costs.leaves)) - ONE)
        alpha = arithmetic.equation("g(t)", per_leaf, costs.alpha)
        lead, gap = say("cut_with_leaves", number=node.number, n=costs.leaves), say("semicolon")
        return Paragraph((lead, as_leaf.in_full, gap, as_split.in_full, gap, alpha.in_full), "item")


def alpha_table(tree: Tree, say: Wording) -> Iterator[Block]:
    """List the trees that a rising alpha leaves, and say how one was chosen."""
    if (path := tree.cost_path) is None:
        return
    arithmetic, columns = Arithmetic(say, tree.root), {"cost_column": path.impurity}
    lowest = [] if np.isnan(path.error).any() else [int(path.error.argmin())]
    if lowest:
        columns |= {"validated_column": path.error, "standard_error_column": path.standard_error}
    headings = ("α", say("leaves_column"), *map(say, columns), "")
    rows, chosen = list[tuple[str, ...]](), []
    listed = _rows_that_matter(len(path), [*lowest, *np.flatnonzero(path.chosen).tolist()])
    for at in listed:
        if at and at - 1 not in listed:
            rows.append(("…", *[""] * (len(headings) - 1)))
        marks = [say("lowest_error")] if at in lowest else []
        if path.chosen[at]:
            chosen.append(len(rows))
            marks.append(say("chosen"))
        alpha = alpha_text(tree, path.alpha.item(at), say)
        measures = (arithmetic.text(column.item(at)) for column in columns.values())
        rows.append((alpha, str(path.leaves[at]), *measures, say("comma").join(marks)))
    yield Paragraph.of(say("path_of_trees", n=len(path)))
    yield Tabular(headings, rows, range(1, len(headings) - 1), strong_rows=chosen)
    if tree.alpha is None:
        verdict = say("too_few_for_alpha")
    elif lowest:
        error, margin = path.error[lowest].item(), path.standard_error[lowest].item()
        limit = arithmetic.measure(error) + arithmetic.measure(margin)
        loss = say("class_loss" if tree.growth.alpha_by_classes else "squared_loss")
        rule = say("one_standard_error", loss=loss, folds=tree.growth.folds)
        yield Paragraph.of(rule, arithmetic.equation("", limit, error + margin).in_full)
        verdict = say("alpha_chosen", alpha=alpha_text(tree, tree.alpha, say))
    else:
        verdict = say("alpha_given", alpha=shortest(tree.alpha))
    yield Paragraph((verdict,), "strong")


def _rows_that_matter(count: int, marked: Sequence[int]) -> Sequence[int]:
    """Keep the two ends, the marked rows with their neighbours, and a few between."""
    if count <= _ALL_ALPHAS_UP_TO:
        return range(count)
    near = {at + step for at in marked for step in range(-_NEIGHBOURS, _NEIGHBOURS + 1)}
    spread = count - np.geomspace(1, count, _SPREAD_ALPHAS).round().astype(int)
    return sorted(at for at in near | set(spread.tolist()) if 0 <= at < count)


class _ByErrors(Arithmetic):
    """C4.5's pruning is told by each node's estimated errors, from the bottom of the tree."""

    def __init__(self, tree: Tree, say: Wording) -> None:
        super().__init__(say)
        self._tree, self._confidence = tree, tree.growth.confidence or 0
        self._z = self.measure(quantile(self._confidence))
        self._average_weight = tree.samples.mean_weight(tree.growth.class_weight)

    def task(self) -> Task:
        columns = ("node", "leaf", "subtree", "raised", "verdict")
        return self._rule("task_errors"), tuple(self.say(f"{each}_column") for each in columns)

    def work(self, nodes: Sequence[Node], detail: SolutionDetail) -> Iterator[Block]:
        say, bottom_up = self.say, sorted(nodes, key=lambda n: (n.number + n.size, -n.depth))
        if judged := [(node, node.verdict) for node in bottom_up if node.verdict]:
            yield from self._rule("errors_rule")
        for node, errors in judged:
            yield Heading(say("node_number", number=node.number), level=3)
            if node.split is None and workings.is_below_a_raise(node):
                as_leaf, as_split = map(say.measure, errors[:2])
                kind = "collapsed" if node.reason == Reason.COLLAPSED else "cut"
                yield Paragraph.of(say(f"{kind}_below_a_raise", as_leaf=as_leaf, as_split=as_split))
            elif node.reason == Reason.COLLAPSED:
                yield from self._collapse(node, errors)
            else:
                yield from self._comparison(node, errors, detail)

    def _rule(self, phrase: str) -> list[Block]:
        say = self.say
        n, e, f, z = map(joined, "Nefz")
        limit = joined("E(N, e) = ", _upper_limit(n, f, z))
        rate = joined("f = ", _rate(n, e))
        remarks, average = [say("estimate_limits")], say.weight(self._average_weight)
        if average != "1":
            remarks.append(say("in_average_weights", weight=average))
        return [
            Paragraph.of(say(phrase, c=shortest(self._confidence), allowance=ALLOWANCE)),
            Paragraph((joined("E(N, 0) = ", self._with_none_wrong(n)),), "item"),
            Paragraph((limit, say("where"), rate, say("comma"), joined("z = ", self._z)), "item"),
            Paragraph((say("sentences").join(remarks),), "item"),
        ]

    def _collapse(self, node: Node, errors: Verdict) -> Iterator[Block]:
        say, leaves = self.say, workings.leaves_of(workings.before_the_cut(node))
        wrong = total(self.weight(self._tally(leaf)[1]) for leaf in leaves)
        below = Equation("", wrong, say.weight(errors.as_split))
        yield Paragraph.of(say("wrong_as_leaf", n=say.weight(errors.as_leaf)))
        yield Paragraph.of(say("wrong_as_subtree"), below.in_full)
        yield Paragraph((say("verdict_collapsed"),), "strong")

    def _comparison(self, node: Node, errors: Verdict, detail: SolutionDetail) -> Iterator[Block]:
        say, top = self.say, node if node.split else workings.before_the_cut(node).root
        branches = [child for child in top.children if not child.is_empty]
        for leaf in (node, *(each for each in branches[:MOST_TERMS] if not each.split)):
            case, steps = self._steps(*self._tally(leaf))
            if detail.writes_out(node, ("estimate", case)):
                yield from (Paragraph.of(each.in_full) for each in steps)
        as_leaf = joined(f"{self._estimate(node, as_leaf=True)[0]} = {say.measure(errors.as_leaf)}")
        yield Paragraph((say.lead(say("leaf_column")), as_leaf), "item")
        yield self._sum("subtree_column", branches, errors.as_split)
        if errors.as_raised is not None:
            leaves = workings.leaves_if_raised(node, branches)
            yield self._sum("as_raised", leaves, errors.as_raised)
        yield Paragraph((say("verdict_kept" if node.split else "verdict_cut"),), "strong")

    def _sum(self, phrase: str, nodes: Sequence[Node], result: float) -> Paragraph:
        names, estimates = zip(*map(self._estimate, nodes[: MOST_TERMS + 1]), strict=True)
        name = " + ".join(names) if len(names) <= MOST_TERMS else ""
        equation = self.equation(name, total(estimates), result)
        return Paragraph((self.say.lead(self.say(phrase)), equation.in_full), "item")

    def _estimate(self, node: Node, as_leaf: bool = False) -> tuple[str, Formula]:
        """Give the symbol and the value of a node's estimate."""
        _, steps = self._steps(*self._tally(node))
        own = steps[-1]
        if as_leaf or node.split is None:
            return own.name, own.result
        # A subtree that was cut has no node numbers in the document.
        name = f"E(T{node.number})" if node.tree is self._tree else "E(T)"
        return name, self.measure(node.verdict.as_split) if node.verdict else own.result

    def _tally(self, node: Node) -> tuple[float, float]:
        """Give the N and the e of a leaf, in samples of average weight."""
        weight = node.tree.class_weighted.weight.item(node.index)
        wrong = weight - node.tree.class_weighted.majority_weight.item(node.index)
        # Parts of samples may add up to 0.999… where they make one.
        return weight / self._average_weight, round(wrong / self._average_weight, 12)

    def _steps(self, size: float, wrong: float) -> tuple[str, list[Equation]]:
        """Say which formula gives a leaf's estimate, and give the equations that lead to it."""
        steps: list[Equation] = []
        n, e = self.weight(size), self.weight(wrong)
        estimate = float(estimated_errors(np.array(size), np.array(wrong), self._confidence))
        if not wrong:
            case, formula = "none", self._with_none_wrong(n)
        elif wrong < 1:
            (_, none), (_, one) = self._steps(size, 0), self._steps(size, 1)
            low, high = none[-1].result, one[-1].result
            case, steps, formula = "under one", none + one, low + e * (high - low)
        elif wrong + 0.5 >= size:
            case, formula = "nearly all", self.measure(estimate)
        else:
            rate = self.equation("f", _rate(n, e), (wrong + 0.5) / size)
            case, steps, formula = "some", [rate], _upper_limit(n, rate.result, self._z)
        name = f"E({self.say.weight(size)}, {self.say.weight(wrong)})"
        return case, [*steps, self.equation(name, formula, estimate)]

    def _with_none_wrong(self, n: Formula) -> Formula:
        return n * (ONE - number(shortest(self._confidence)) ** (ONE / n))


def _rate(n: Formula, wrong: Formula) -> Formula:
    return (wrong + number("0.5")) / n


def _upper_limit(n: Formula, f: Formula, z: Formula) -> Formula:
    spread = (f / n - f**TWO / n + z**TWO / (number("4") * n**TWO)).root()
    return n * ((f + z**TWO / (TWO * n) + z * spread) / (ONE + z**TWO / n))


_METHODS: dict[str | None, type[_ByValidation | _ByCost | _ByErrors]] = {
    "pre": _ByValidation,
    "post": _ByValidation,
    "cost": _ByCost,
    "errors": _ByErrors,
}
