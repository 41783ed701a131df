"""The subtrees that pruning cut. A tree does not keep them, so they are grown again."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from math import inf, isclose

from treeviz.learn.learner import learn
from treeviz.learn.prune.cost import WeakestLinks
from treeviz.table.table import Table
from treeviz.tree.node import Costs, Node
from treeviz.tree.parts import Reason
from treeviz.tree.tree import Tree

_JUST_UNDER = 1 - 1e-6


def before_the_cut(table: Table, node: Node, alpha: float | None = None) -> Node:
    """The root of a node's subtree, with what pruning cuts before it already gone.

    Under cost pruning, `alpha` is where the node itself is cut.
    """
    tree, (rows, weights) = node.tree, node.entries
    # Pruning never cuts a forced root.
    growth = replace(
        tree.growth,
        root=node.split or node.candidates[0].attribute,
        min_split=max(tree.growth.min_split, tree.samples.one_row),
    )
    if growth.max_depth is not None:
        growth = replace(growth, max_depth=growth.max_depth - node.depth)
    if node.reason == Reason.COLLAPSED:
        growth = replace(growth, prune=None)
    if alpha is not None:
        growth = replace(growth, alpha=alpha * _JUST_UNDER * tree.root.weight / node.weight)
    own = table.take(rows)
    return learn(replace(own, samples=replace(own.samples, weights=weights)), growth).root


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
