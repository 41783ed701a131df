"""Making leaves of some splits."""

from dataclasses import replace
from typing import TypeVar

import numpy as np

from treeviz.base.segments import Flags, tally
from treeviz.tree.columns import NONE
from treeviz.tree.parts import Entries, Reason, Verdicts
from treeviz.tree.skeleton import Forest, Skeleton
from treeviz.tree.tree import Tree

Grown = TypeVar("Grown", Tree, Forest)


def may_be_cut(tree: Skeleton) -> Flags:
    """Every split but one that the user forced."""
    forced = NONE if tree.growth.root is None else tree.schema.names.index(tree.growth.root)
    return tree.is_inner & ~((tree.stored.parent == NONE) & (tree.stored.split == forced))


def cut(tree: Grown, is_cut: Flags, reason: Reason, verdicts: Verdicts) -> Grown:
    nodes, is_kept = tree.stored, ~tree.below(is_cut)
    places = tree.inherited(np.cumsum(is_kept) - 1, is_kept)
    nodes = replace(
        nodes,
        parent=np.where(nodes.parent == NONE, NONE, places[nodes.parent]),
        split=np.where(is_cut, NONE, nodes.split),
        reason=np.where(is_cut, reason.code, nodes.reason),
    ).take(is_kept)
    splits = tree.splits.take((is_kept & ~is_cut)[tree.is_inner])
    if isinstance(tree, Tree):
        entries, row_count = tree.leaf_entries, len(tree.samples)
        keys, weights = tally(places[entries.node] * row_count + entries.row, entries.weight)
        return replace(
            tree,
            stored=nodes,
            splits=splits,
            scores=tree.scores.take(is_kept[tree.stored.mixed]),
            leaf_entries=Entries(keys % row_count, keys // row_count, weights),
            verdicts=verdicts.take(is_kept),
        )
    held = tree.held.take(is_kept[tree.held.node])
    return Forest(tree.schema, tree.growth, nodes, splits, replace(held, node=places[held.node]))
