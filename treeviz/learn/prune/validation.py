"""Pruning against validation rows, as in Zhou's Machine Learning, section 4.3.

Whether a split helps depends only on the rows that reach it. So pre-pruning gives the same tree
whether it stops the growth or, as here, cuts the grown tree from the top.
"""

from dataclasses import dataclass, replace

import numpy as np

from treeviz.base.segments import Flags, Floats
from treeviz.learn.prune.cut import Grown, cut, may_be_cut
from treeviz.learn.targets import Target, target_of
from treeviz.table.table import Table
from treeviz.tree.parts import Reason, Verdicts
from treeviz.tree.route import route
from treeviz.tree.skeleton import Skeleton
from treeviz.tree.ties import TOLERANCE


@dataclass(frozen=True)
class _Losses:
    """Per node: its part of the mean loss over the validation rows, by its own answer."""

    arriving: Floats
    stopping: Floats
    target: Target
    tolerance: float

    @classmethod
    def of(cls, tree: Skeleton, validation: Table) -> "_Losses":
        target, weights = target_of(validation.samples), validation.samples.weights
        shares = weights / weights.sum()
        arriving, stopping = np.zeros((2, len(tree.stored)))
        for arrivals in route(tree, validation):
            entries = arrivals.entries
            losses = entries.weight * shares[entries.row] * target.own_losses(tree.stored, entries)
            np.add.at(arriving, entries.node, losses)
            np.add.at(stopping, entries.node, losses * arrivals.stops)
        return cls(arriving, stopping, target, TOLERANCE * target.units(tree.stored).item(0))

    def verdicts(self, as_leaf: Floats, as_split: Floats) -> Verdicts:
        quality = self.target.quality
        blank = Verdicts.blank(len(as_leaf))
        return replace(blank, as_leaf=quality(as_leaf), as_split=quality(as_split))


def pre_prune(tree: Grown, validation: Table) -> Grown:
    """From the top, keep a split only if it does better than a leaf."""
    losses, parents = _Losses.of(tree, validation), tree.stored.parent
    after = losses.stopping + np.bincount(parents[1:], losses.arriving[1:], len(parents))
    saved = losses.arriving - after
    is_cut = may_be_cut(tree) & (saved <= losses.tolerance)
    is_reached = tree.is_inner & ~tree.below(is_cut)
    kept = np.where(is_reached & ~is_cut, saved, 0)
    as_leaf = losses.arriving[0] - (np.cumsum(kept) - kept)
    as_leaf[~(is_reached & may_be_cut(tree))] = np.nan
    return cut(tree, is_cut, Reason.PRE_PRUNED, losses.verdicts(as_leaf, as_leaf - saved))


def post_prune(tree: Grown, validation: Table) -> Grown:
    is_cut, verdicts = post_verdicts(tree, validation)
    return cut(tree, is_cut, Reason.POST_PRUNED, verdicts)


def post_verdicts(tree: Skeleton, validation: Table) -> tuple[Flags, Verdicts]:
    """From the bottom, a split becomes a leaf if that does better."""
    losses, is_tried = _Losses.of(tree, validation), may_be_cut(tree)
    below = losses.stopping.copy()
    loss = below.sum()
    as_leaf, as_split = np.full((2, len(tree.stored)), np.nan)
    is_cut = np.zeros(len(tree.stored), dtype=bool)
    for level in reversed(tree.levels):
        inner = level.start + np.flatnonzero(is_tried[level])
        saved = below[inner] - losses.arriving[inner]
        is_cut[inner] = saved > losses.tolerance
        taken = np.where(is_cut[inner], saved, 0)
        as_split[inner] = loss - (np.cumsum(taken) - taken)
        as_leaf[inner] = as_split[inner] - saved
        loss -= taken.sum()
        below[inner] -= taken
        if level.start:
            np.add.at(below, tree.stored.parent[level], below[level].copy())
    return is_cut, losses.verdicts(as_leaf, as_split)
