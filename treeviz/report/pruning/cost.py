"""Cost-complexity pruning: the alpha of each cut."""

from collections.abc import Iterator, Sequence

from treeviz.learn.workings.subtrees import before_the_cut, leaves_of, weakest_links
from treeviz.report.arithmetic import Arithmetic
from treeviz.report.document import Block, Heading, Paragraph, Text
from treeviz.report.formulas import MOST_TERMS, ONE, Formula, number, total
from treeviz.report.node_work import Detail
from treeviz.report.pruning.alpha_table import alpha_table
from treeviz.tree.pruning import Costs
from treeviz.tree.tree import Node
from treeviz.wording.wording import Wording


def by_cost(nodes: Sequence[Node], say: Wording, detail: Detail) -> Iterator[Block]:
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
    arithmetic, whole = Arithmetic.near(costs.alpha, say), node.tree.scored.weight.item(0)

    def cost(leaf: Node) -> Formula:
        weight = leaf.tree.scored.weight.item(leaf.index)
        return Arithmetic(say).share(weight, whole) * arithmetic.measure(leaf.impurity)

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
