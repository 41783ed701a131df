"""Pruning judged each node by its subtree as it then stood, and by the samples that reach it."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from treeviz.base.segments import Floats
from treeviz.learn.given import Given
from treeviz.learn.grower import Grower
from treeviz.learn.scoring import Scorer
from treeviz.learn.targets import target_of
from treeviz.learn.workings.candidate import table_of
from treeviz.table.table import Table
from treeviz.tree.entries import Entries
from treeviz.tree.model import Origin, Reason
from treeviz.tree.predict import predict_rows, route
from treeviz.tree.pruning import Costs, Cuts
from treeviz.tree.records import NONE
from treeviz.tree.ties import C45_TOLERANCE
from treeviz.tree.tree import Node, Tree

_PRUNED = (
    Reason.PRE_PRUNED,
    Reason.POST_PRUNED,
    Reason.COLLAPSED,
    Reason.ERROR_PRUNED,
    Reason.COST_PRUNED,
)


def is_pruned_leaf(node: Node) -> bool:
    """Say whether the node had a winning split, and pruning made it a leaf."""
    return node.reason in _PRUNED and bool(node.candidates)


def is_below_a_raise(node: Node) -> bool:
    """Say whether C4.5 raised a subtree above the node, and so changed its samples."""
    return node.parent is not None and node.parent.origin == Origin.RAISED


def before_the_cut(node: Node) -> Tree:
    """Give the node's subtree, with only the earlier cuts made."""
    return _passed_down(node, _source(node))


def leaves_if_raised(node: Node, branches: list[Node]) -> list[Node]:
    """Give the leaves of the node's heaviest branch, with all of the node's samples."""
    most = max(child.weight for child in branches)
    *_, heaviest = (child for child in branches if child.weight >= most - C45_TOLERANCE)
    return sorted(leaves_of(_passed_down(node, _source(heaviest))), key=lambda leaf: leaf.index)


def weakest_links(nodes: Iterable[Node]) -> Iterator[tuple[Node, Costs]]:
    """Find the remaining splits that a higher alpha would cut before the one above."""
    for node in nodes:
        pruning, source = node.tree.pruning, _source(node)
        if pruning and node.split and source in pruning.cuts.node:
            yield node, Costs.of(pruning.verdicts[source])


def leaves_of(tree: Tree) -> list[Node]:
    return [node for node in tree.nodes if node.split is None and not node.is_empty]


def _passed_down(node: Node, start: int) -> Tree:
    """Pass a node's samples down from node `start` of the grown tree."""
    pruning, source = node.tree.pruning, _source(node)
    assert pruning is not None
    cuts, given = pruning.cuts, Given.splits_of(pruning.grown)
    own = np.flatnonzero(cuts.node == source)
    is_judged = len(own) and cuts.splits_as[own[-1]] == NONE
    given.make(cuts[: own[-1]] if is_judged else cuts[cuts.is_made])
    if node.tree.growth.prune == "pre":
        # Pre-pruning judges a split before its branches have grown.
        given.make(Cuts.of(given.children(np.array([source]))[0], Reason.PRE_PRUNED))
    grower = Grower(Scorer(table_of(node.tree), node.tree.growth), given)
    tree = grower.tree(Entries.at_root(*node.entries), np.array([start]), explains=False)
    return replace(tree, verdicts=pruning.verdicts.at(tree.stored.source))


def _source(node: Node) -> int:
    return node.tree.stored.source.item(node.index)


def validation_losses(validation: Table, node: Node) -> tuple[Floats, Floats, Floats]:
    """Give each row's weight at a node, and its weighted loss without the node's split and with it.

    A loss is 1 for a wrong class, or the squared error.
    """
    arrivals = Entries.join([level.entries for level in route(node.tree, validation)])
    parts = np.bincount(arrivals.row, arrivals.weight * (arrivals.node == node.index))
    weights = parts * validation.samples.weights
    subtree, losses = before_the_cut(node), target_of(validation.samples).own_losses
    ends = predict_rows(subtree, validation).ends
    below = losses(subtree, ends)
    own = losses(node.tree, replace(ends, node=np.full(len(ends), node.index)))
    as_leaf, as_split = (np.bincount(ends.row, ends.weight * each) for each in (own, below))
    return weights, weights * as_leaf, weights * as_split
