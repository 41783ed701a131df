"""Pruning against validation rows, as in Zhou's Machine Learning, section 4.3.

Whether a split helps depends only on the rows that reach it. So pre-pruning gives the same tree
whether it stops the growth or, as here, cuts the grown tree from the top.
"""

from dataclasses import dataclass, replace

import numpy as np

from treeviz.base.segments import Flags, Floats, tally
from treeviz.table.table import Table
from treeviz.tree.parts import NONE, Entries, Reason, Verdicts
from treeviz.tree.route import route
from treeviz.tree.ties import TOLERANCE
from treeviz.tree.tree import Tree


@dataclass(frozen=True)
class _Hits:
    """Per node: the share of all validation rows that its label gets right."""

    arriving: Floats
    stopping: Floats

    @classmethod
    def of(cls, tree: Tree, validation: Table) -> "_Hits":
        samples = validation.samples
        shares = samples.weights / samples.weights.sum()
        hits = cls(np.zeros(len(tree.stored)), np.zeros(len(tree.stored)))
        for arrivals in route(tree, validation):
            entries = arrivals.entries
            is_right = samples.classes[entries.row] == tree.stored.label[entries.node]
            credit = entries.weight * shares[entries.row] * is_right
            np.add.at(hits.arriving, entries.node, credit)
            np.add.at(hits.stopping, entries.node, credit * arrivals.stops)
        return hits


def pre_prune(tree: Tree, validation: Table) -> Tree:
    """From the top, keep a split only if it raises the accuracy."""
    hits, parents = _Hits.of(tree, validation), tree.stored.parent
    rise = hits.stopping + np.bincount(parents[1:], hits.arriving[1:], len(parents)) - hits.arriving
    is_inner = tree.stored.split != NONE
    is_cut = is_inner & (rise <= TOLERANCE)
    is_tried = is_inner & ~_below(tree, is_cut)
    kept_rise = np.where(is_tried & ~is_cut, rise, 0)
    as_leaf = np.where(is_tried, hits.arriving[0] + np.cumsum(kept_rise) - kept_rise, np.nan)
    return _cut(tree, is_cut, Reason.PRE_PRUNED, Verdicts(as_leaf, as_leaf + rise))


def post_prune(tree: Tree, validation: Table) -> Tree:
    """From the bottom, make a split a leaf if that raises the accuracy."""
    hits, count = _Hits.of(tree, validation), len(tree.stored)
    below = hits.stopping.copy()
    accuracy = below.sum()
    verdicts = Verdicts(np.full(count, np.nan), np.full(count, np.nan))
    is_cut = np.zeros(count, dtype=bool)
    for level in reversed(tree.levels):
        inner = level.start + np.flatnonzero(tree.stored.split[level] != NONE)
        rise = hits.arriving[inner] - below[inner]
        is_cut[inner] = rise > TOLERANCE
        taken = rise * is_cut[inner]
        verdicts.as_split[inner] = accuracy + np.cumsum(taken) - taken
        verdicts.as_leaf[inner] = verdicts.as_split[inner] + rise
        accuracy += taken.sum()
        below[inner] += taken
        if level.start:
            np.add.at(below, tree.stored.parent[level], below[level].copy())
    return _cut(tree, is_cut, Reason.POST_PRUNED, verdicts)


def _below(tree: Tree, marked: Flags) -> Flags:
    return tree.sum_down(marked.astype(np.int64)) > marked


def _cut(tree: Tree, is_cut: Flags, reason: Reason, verdicts: Verdicts) -> Tree:
    nodes, is_kept = tree.stored, ~_below(tree, is_cut)
    places = tree.inherited(np.cumsum(is_kept) - 1, is_kept)
    nodes = replace(
        nodes,
        parent=np.where(nodes.parent == NONE, NONE, places[nodes.parent]),
        split=np.where(is_cut, NONE, nodes.split),
        reason=np.where(is_cut, reason.code, nodes.reason),
    )
    entries, row_count = tree.leaf_entries, len(tree.samples)
    keys, weights = tally(places[entries.node] * row_count + entries.row, entries.weight)
    return replace(
        tree,
        stored=nodes.take(is_kept),
        scores=tree.scores.take(is_kept[nodes.mixed]),
        leaf_entries=Entries(keys % row_count, keys // row_count, weights),
        verdicts=verdicts.take(is_kept),
    )
