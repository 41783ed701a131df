"""The subtrees that pruning cut. A tree does not keep them, so they are grown again."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from math import inf, isclose

import numpy as np

from treeviz.base.segments import Floats, Ints
from treeviz.learn.follow import Plan, steps
from treeviz.learn.learner import learn
from treeviz.learn.prune.cost import WeakestLinks
from treeviz.learn.workings.candidate import frontier_at
from treeviz.table.table import Table
from treeviz.tree.node import Costs, Node
from treeviz.tree.parts import Reason
from treeviz.tree.ties import C45_TOLERANCE
from treeviz.tree.tree import Tree

_JUST_UNDER = 1 - 1e-6


def before_the_cut(
    table: Table, node: Node, alpha: float | None = None, validation: Table | None = None
) -> Node:
    """The root of a node's subtree, with what pruning cuts before it already gone.

    Under cost pruning, `alpha` is where the node itself is cut. `validation` has the
    validation samples that reach the node.
    """
    tree, (rows, weights) = node.tree, node.entries
    # Pruning never cuts a forced root.
    growth = replace(
        tree.growth,
        root=node.split or node.candidates[0].attribute,
    )
    if growth.max_depth is not None:
        growth = replace(growth, max_depth=growth.max_depth - node.depth)
    if growth.prune == "pre":
        growth = replace(growth, max_depth=1)
    if node.reason == Reason.COLLAPSED:
        growth = replace(growth, prune=None)
    if alpha is not None:
        growth = replace(growth, alpha=alpha * _JUST_UNDER * tree.root.weight / node.weight)
    return learn(reweighted(table, rows, weights), growth, validation).root


def reweighted(table: Table, rows: Ints, weights: Floats) -> Table:
    own = table.take(rows)
    counts = table.samples.counts_of(rows, weights)
    return replace(own, samples=replace(own.samples, weights=weights, counts=counts))


def leaves_if_raised(table: Table, node: Node) -> list[tuple[float, float]]:
    """Each leaf's weight and errors, if all of a node's samples went down its heaviest branch."""
    tree, splits = node.tree, np.flatnonzero(node.tree.is_inner)
    most = max(child.weight for child in node.children)
    *_, heaviest = (child for child in node.children if child.weight >= most - C45_TOLERANCE)
    plan = Plan(
        tree.splits,
        tree.split_rows,
        lambda at, branches: tree.children(splits[at], branches),
        tree.stored.reason,
    )
    leaves: list[tuple[float, float]] = []
    for step in steps(table, plan, frontier_at(table, node), np.array([heaviest.index])):
        frontier, is_leaf = step.children.frontier, ~step.is_inner
        weights, right = frontier.node_weights[is_leaf], frontier.majority_weights[is_leaf]
        leaves += zip(weights.tolist(), (weights - right).tolist(), strict=True)
    return leaves


def weakest_links(tree: Tree, nodes: Iterable[Node]) -> Iterator[tuple[Node, Costs]]:
    """Of the splits that still stand, those that a higher alpha cuts before the one above."""
    links = WeakestLinks(tree)
    judged = replace(tree, verdicts=links.verdicts())
    for node in nodes:
        costs = Node(judged, node.index).costs if node.split else None
        above = links.alphas[node.parent.index] if node.parent else inf
        if costs and costs.alpha < above * _JUST_UNDER:
            yield node, costs


def is_same(worked: float, recorded: float) -> bool:
    """Whether a subtree that was grown again gives the number that pruning recorded."""
    return isclose(worked, recorded, rel_tol=1e-6, abs_tol=1e-12)


def leaves_below(root: Node) -> list[Node]:
    return [node for node in root.tree.nodes if node.split is None and not node.is_empty]
