"""Cost-complexity pruning is told by each cut's alpha, the trees that result, and the choice."""

from collections.abc import Iterator, Sequence

import numpy as np

from treeviz.base.digits import shortest
from treeviz.learn.workings.pruning import before_the_cut, leaves_of, weakest_links
from treeviz.report.arithmetic import Arithmetic, SolutionDetail
from treeviz.report.document import Block, Grid, Heading, Paragraph, Text
from treeviz.report.formulas import MOST_TERMS, ONE, Formula, number, total
from treeviz.tree.pruning import CostPath, Costs
from treeviz.tree.tree import Node, Tree
from treeviz.wording.alpha import alpha_text
from treeviz.wording.wording import Wording

_ALL_ROWS_UP_TO = 20
_NEIGHBOURS = 2
_SPREAD_ROWS = 8


def by_cost(nodes: Sequence[Node], say: Wording, detail: SolutionDetail) -> Iterator[Block]:
    tree = nodes[0].tree
    cuts = [(node, node.costs) for node in nodes if node.costs and node.split is None]
    if tree.cost_path is not None and detail.is_by_hand:
        cuts += weakest_links(nodes)
    shows_path = tree.cost_path is not None and nodes[0] == tree.root
    if cuts or shows_path:
        yield Heading(say("pruning"))
        yield Paragraph.of(say("cost_rule"))
        for node, costs in sorted(cuts, key=lambda cut: cut[1].alpha):
            yield from _weakest_link(node, costs, say)
        yield from alpha_table(tree, say)


def _weakest_link(node: Node, costs: Costs, say: Wording) -> Iterator[Block]:
    arithmetic, root_weight = Arithmetic.near(costs.alpha, say), node.tree.scored.weight.item(0)

    def cost(leaf: Node) -> Formula:
        weight = leaf.tree.scored.weight.item(leaf.index)
        return Arithmetic(say).share(weight, root_weight) * arithmetic.measure(leaf.impurity)

    as_leaf = arithmetic.equation("R(t)", cost(node), costs.as_leaf)
    as_split = arithmetic.equation("R(T)", arithmetic.measure(costs.as_split), costs.as_split)
    if costs.leaves <= MOST_TERMS:
        leaves = leaves_of(before_the_cut(node).tree)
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


def alpha_table(tree: Tree, say: Wording) -> Iterator[Block]:
    path = tree.cost_path
    if path is None:
        return
    is_validated = not np.isnan(path.error).any()
    best = int(np.argmin(path.error)) if is_validated else None
    arithmetic = Arithmetic.at(tree.root, say)
    columns = {say("cost_column"): path.impurity}
    if is_validated:
        columns[say("validated_column")] = path.error
        columns[say("standard_error_column")] = path.standard_error
    headings = ("α", say("leaves_column"), *columns, "")
    rows: list[tuple[str, ...]] = []
    chosen, listed = [], _rows_that_matter(path, best)
    for previous, at in zip([-1, *listed], listed, strict=False):
        if at > previous + 1:
            rows.append(("…", *[""] * (len(headings) - 1)))
        marks = [say("lowest_error")] if at == best else []
        if path.chosen[at]:
            chosen.append(len(rows))
            marks.append(say("chosen"))
        alpha = alpha_text(tree, path.alpha.item(at), say.precision)
        measures = (arithmetic.say.measure(column.item(at)) for column in columns.values())
        rows.append((alpha, str(path.leaves[at]), *measures, say("comma").join(marks)))
    yield Paragraph.of(say("path_of_trees", n=len(path)))
    yield Grid(headings, rows, range(1, len(headings) - 1), strong_rows=chosen)
    if best is not None:
        yield from _choice(tree, path.error.item(best), path.standard_error.item(best), arithmetic)
    elif tree.alpha is None:
        yield Paragraph((say("too_few_for_alpha"),), "strong")
    else:
        yield Paragraph((say("alpha_given", alpha=shortest(tree.alpha)),), "strong")


def _choice(tree: Tree, error: float, margin: float, arithmetic: Arithmetic) -> Iterator[Block]:
    say = arithmetic.say
    loss = say("class_loss" if tree.growth.alpha_by_classes else "squared_loss")
    limit = arithmetic.measure(error) + arithmetic.measure(margin)
    yield Paragraph.of(
        say("one_standard_error", loss=loss, folds=tree.growth.folds),
        arithmetic.equation("", limit, error + margin).in_full,
    )
    alpha = alpha_text(tree, tree.alpha or 0, say.precision)
    yield Paragraph((say("alpha_chosen", alpha=alpha),), "strong")


def _rows_that_matter(path: CostPath, best: int | None) -> list[int]:
    """Keep the two ends, the best and the chosen with their neighbours, and a few between."""
    count = len(path)
    if count <= _ALL_ROWS_UP_TO:
        return list(range(count))
    marked = [*np.flatnonzero(path.chosen).tolist(), *([] if best is None else [best])]
    near = {at + step for at in marked for step in range(-_NEIGHBOURS, _NEIGHBOURS + 1)}
    spread = count - np.geomspace(1, count, _SPREAD_ROWS).round().astype(int)
    return sorted(at for at in near | set(spread.tolist()) if 0 <= at < count)
