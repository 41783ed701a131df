"""A cut makes a leaf of a split."""

from dataclasses import replace
from typing import TypeVar

import numpy as np

from treeviz.tree.model import Model
from treeviz.tree.pruning import Cuts
from treeviz.tree.records import NONE
from treeviz.tree.tree import Tree

Grown = TypeVar("Grown", bound=Model)


def cut(tree: Grown, cuts: Cuts) -> Grown:
    """Make leaves of these nodes. No row changes branch, so statistics and scores are kept."""
    nodes, reasons = tree.stored, tree.stored.reason.copy()
    reasons[cuts.node] = cuts.reason
    is_cut = tree.is_inner & (reasons != NONE)
    remains = ~tree.below(is_cut)
    # A node that is gone takes the index of the leaf that now holds its rows.
    indices = tree.inherited(np.cumsum(remains) - 1, remains)
    nodes = replace(
        nodes,
        parent=np.where(nodes.parent == NONE, NONE, indices[nodes.parent]),
        split=np.where(is_cut, NONE, nodes.split),
        reason=reasons,
        source=np.arange(len(nodes)),
    )
    pruned = replace(
        tree,
        stored=nodes[remains],
        splits=tree.splits[(remains & ~is_cut)[tree.is_inner]],
        training=tree.training[remains],
    )
    if not isinstance(pruned, Tree):
        return pruned
    entries, scores = pruned.entries, pruned.best_scores[remains[pruned.best_scores.node]]
    return replace(
        pruned,
        entries=replace(entries, node=indices[entries.node]).merged(len(pruned.samples)),
        observed=pruned.training,
        best_scores=replace(scores, node=indices[scores.node]),
    )
