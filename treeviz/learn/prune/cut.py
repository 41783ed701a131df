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
    nodes = replace(
        tree.stored, reason=tree.stored.reason.copy(), source=np.arange(len(tree.stored))
    )
    nodes.reason[cuts.node] = cuts.reason
    is_cut = tree.is_inner & (nodes.reason != NONE)
    is_kept = ~tree.below(is_cut)
    indices = tree.inherited(np.cumsum(is_kept) - 1, is_kept)
    parents = np.where(nodes.parent == NONE, NONE, indices[nodes.parent])
    pruned = replace(
        tree,
        stored=replace(nodes, parent=parents, split=np.where(is_cut, NONE, nodes.split))[is_kept],
        splits=tree.splits[(is_kept & ~is_cut)[tree.is_inner]],
        training=tree.training[is_kept],
    )
    if not isinstance(pruned, Tree):
        return pruned
    entries, scores = pruned.entries, pruned.best_scores[is_kept[pruned.best_scores.node]]
    return replace(
        pruned,
        entries=replace(entries, node=indices[entries.node]).merged(len(pruned.samples)),
        observed=pruned.training,
        best_scores=replace(scores, node=indices[scores.node]),
    )
