"""These prunings go by validation rows, as in Zhou's Machine Learning, section 4.3.

Whether a split helps depends only on the rows that reach it. So pre-pruning gives the same tree
whether it stops the growth or, as here, cuts the grown tree from the top.
"""

from dataclasses import replace

import numpy as np

from treeviz.base.segments import Floats
from treeviz.learn.targets import target_of
from treeviz.table.table import Table
from treeviz.tree.model import Model, Reason
from treeviz.tree.predict import route
from treeviz.tree.pruning import Cuts, Verdicts
from treeviz.tree.ties import TOLERANCE


class _Losses:
    """Each node's own answer adds this to the mean loss, for the rows that arrive or stop there."""

    def __init__(self, tree: Model, validation: Table) -> None:
        self.target, samples = target_of(validation.samples), validation.samples
        self.tolerance = TOLERANCE * self.target.typical_loss(tree)
        weights = samples.weights * samples.class_factors(tree.growth.class_weight)
        shares = weights / weights.sum()
        self.arriving, self.stopping = np.zeros((2, len(tree.stored)))
        for entries, stops, _ in route(tree, validation):
            losses = entries.weight * shares[entries.row] * self.target.own_losses(tree, entries)
            np.add.at(self.arriving, entries.node, losses)
            np.add.at(self.stopping, entries.node, losses * stops)

    def verdicts(self, as_leaf: Floats, as_split: Floats) -> Verdicts:
        quality = self.target.quality
        blank = Verdicts.blank(len(as_leaf))
        return replace(blank, as_leaf=quality(as_leaf), as_split=quality(as_split))


def pre_prune(tree: Model, validation: Table) -> tuple[Cuts, Verdicts]:
    """From the top, keep a split only if it does better than a leaf."""
    losses, parents = _Losses(tree, validation), tree.stored.parent
    after = losses.stopping + np.bincount(parents[1:], losses.arriving[1:], len(parents))
    saved = losses.arriving - after
    is_cut = tree.may_be_cut & (saved <= losses.tolerance)
    is_reached = tree.is_inner & ~tree.below(is_cut)
    kept = np.where(is_reached & ~is_cut, saved, 0)
    as_leaf = losses.arriving[0] - (np.cumsum(kept) - kept)
    as_leaf[~(is_reached & tree.may_be_cut)] = np.nan
    cuts = Cuts.of(np.flatnonzero(is_cut & is_reached), Reason.PRE_PRUNED)
    return cuts, losses.verdicts(as_leaf, as_leaf - saved)


def post_prune(tree: Model, validation: Table) -> tuple[Cuts, Verdicts]:
    """From the bottom, a split becomes a leaf if that does better."""
    losses, is_tried = _Losses(tree, validation), tree.may_be_cut
    below = losses.stopping.copy()
    loss = below.sum()
    as_leaf, as_split = np.full((2, len(tree.stored)), np.nan)
    cut_nodes = []
    for level in reversed(tree.levels):
        inner = level.start + np.flatnonzero(is_tried[level])
        saved = below[inner] - losses.arriving[inner]
        is_cut = saved > losses.tolerance
        cut_nodes.append(inner[is_cut])
        taken = np.where(is_cut, saved, 0)
        as_split[inner] = loss - (np.cumsum(taken) - taken)
        as_leaf[inner] = as_split[inner] - saved
        loss -= taken.sum()
        below[inner] -= taken
        if level.start:
            np.add.at(below, tree.stored.parent[level], below[level].copy())
    cuts = Cuts.of(np.concatenate(cut_nodes), Reason.POST_PRUNED)
    return cuts, losses.verdicts(as_leaf, as_split)
