"""C4.5 prunes by a pessimistic estimate of each leaf's errors. It needs no other rows."""

from collections.abc import Iterator
from dataclasses import replace
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from treeviz.base.segments import Flags, Floats, Ints, starts_of
from treeviz.learn.descend import Children, descend
from treeviz.learn.given import Given
from treeviz.table.table import Table
from treeviz.tree.entries import Entries, Frontier
from treeviz.tree.model import Model, Reason
from treeviz.tree.pruning import Cuts, Verdicts
from treeviz.tree.records import NONE
from treeviz.tree.statistics import Statistics
from treeviz.tree.ties import C45_TOLERANCE

# The simpler tree is taken unless it is expected to make over this many more errors.
ALLOWANCE = 0.1
_FEWER_ERRORS = 1e-3


def quantile(confidence: float) -> float:
    """Give z, the normal quantile of a confidence: 0.25 gives 0.674."""
    return NormalDist().inv_cdf(1 - confidence)


def estimated_errors(weights: Floats, errors: Floats, confidence: float) -> Floats:
    """Give the upper confidence limit of the errors of leaves that made `errors` in training."""
    z = quantile(confidence)
    at_least_one = np.maximum(errors, 1)
    rate = np.minimum((at_least_one + 0.5) / weights, 1)
    spread = np.sqrt(rate * (1 - rate) / weights + (z / weights) ** 2 / 4)
    limit = weights * (rate + z * z / (2 * weights) + z * spread) / (1 + z * z / weights)
    extra = np.maximum(np.where(rate < 1, limit, weights) - at_least_one, 0)
    with_none = weights * (1 - confidence ** (1 / weights))
    return errors + np.where(errors < 1, with_none + errors * (extra - with_none), extra)


def _sizes_and_errors(nodes: Statistics, mean_weight: float) -> tuple[Floats, Floats]:
    """Count each node's samples, and its errors as a leaf, in samples of the mean weight."""
    return nodes.weight / mean_weight, (nodes.weight - nodes.majority_weight) / mean_weight


class _LevelPassed(NamedTuple):
    """This much is kept of a level on the way down.

    The entries at its splits are not: they would add up to the rows times the depth, and the way
    back up can collect them from the leaves.
    """

    sources: Ints
    parents: Ints
    is_inner: Flags
    weights: Floats
    errors: Floats
    """Each node's estimate is that of a leaf, until its split is judged."""
    in_leaves: Entries


class ErrorPruning:
    """This pruning passes rows down the grown splits, and cuts or raises each from the bottom."""

    def __init__(self, grown: Model, table: Table, rows: Entries) -> None:
        self._table, self._growth = table, grown.growth
        self._mean_weight = table.samples.mean_weight(grown.growth.class_weight)
        self._is_tried = np.append(grown.may_be_cut, False)
        # A division knows only its own node's values, so it could not take its siblings' rows.
        self._may_raise = not len(grown.splits.divisions.members)
        self._given = Given.splits_of(grown)
        self.cuts: list[Cuts] = []
        self.verdicts = Verdicts.blank(len(grown.stored))
        self._collapse(grown)
        self._prune(Frontier.of(table.samples, rows), np.arange(grown.root_count))

    def _collapse(self, grown: Model) -> None:
        """A subtree that makes no fewer training errors than its root becomes a leaf."""
        errors = _sizes_and_errors(grown.class_weighted, self._mean_weight)[1]
        below = grown.sum_up(np.where(grown.is_inner, 0, errors))
        collapses = grown.may_be_cut & (below >= errors - _FEWER_ERRORS)
        nodes = np.flatnonzero(collapses & ~grown.below(collapses))
        self.verdicts.as_leaf[nodes], self.verdicts.as_split[nodes] = errors[nodes], below[nodes]
        nodes = nodes[np.argsort(-grown.depths[nodes], kind="stable")]
        self._make(Cuts.of(nodes, Reason.COLLAPSED))

    def _make(self, cuts: Cuts) -> None:
        self.cuts.append(cuts)
        self._given.make(cuts)
        self.verdicts.replaced[cuts.node[cuts.splits_as == NONE]] = NONE

    def _prune(self, rows: Frontier, sources: Ints) -> Floats:
        """Prune below these nodes, and give the estimated errors of each afterwards."""
        path = []
        for at, is_inner in self._descent(rows, sources):
            statistics = at.frontier.statistics(self._table.samples)
            weights, errors = statistics.weight, self._as_leaves(statistics)
            in_leaves = at.frontier.entries_at(~is_inner)
            path.append(_LevelPassed(at.sources, at.parents, is_inner, weights, errors, in_leaves))
        held = path[-1].in_leaves
        while len(path) > 1:
            below, level = path.pop(), path[-1]
            nodes = np.flatnonzero(level.is_inner)
            held = replace(held, node=below.parents[held.node])
            inner = Frontier.merging(self._table.samples, held, len(nodes))
            level.errors[nodes] = self._judge(level, below, inner)
            held = Entries(inner.rows, nodes[inner.owners], inner.weights)
            held = Entries.join([held, level.in_leaves])
        return path[0].errors

    def _judge(self, level: _LevelPassed, below: _LevelPassed, inner: Frontier) -> Floats:
        """Leave each split, cut it, or raise its heaviest branch."""
        nodes, as_leaf = level.sources[level.is_inner], level.errors[level.is_inner]
        is_tried, verdicts = self._is_tried[nodes], self.verdicts
        as_split = np.bincount(below.parents, below.errors, len(nodes)).astype(float)
        heaviest = below.sources[_heaviest(below)]
        can_rise = self._given.has_split(heaviest) & is_tried & self._may_raise
        as_raised = np.full(len(nodes), np.nan)
        if can_rise.any():
            as_raised[can_rise] = self._estimate(inner.keep(can_rise), heaviest[can_rise])
        verdicts.as_leaf[nodes] = np.where(is_tried, as_leaf, np.nan)
        verdicts.as_split[nodes], verdicts.as_raised[nodes] = as_split, as_raised

        allowance = ALLOWANCE + C45_TOLERANCE
        is_cut = is_tried & (as_leaf < np.fmin(as_split, as_raised) + allowance)
        rises = ~is_cut & (as_raised < as_split + allowance)
        attributes = self._given.nodes.split[self._given.splits_as[nodes]]
        splits_as = np.where(rises, self._given.splits_as[heaviest], NONE)
        reasons = np.where(rises, NONE, Reason.ERROR_PRUNED.code)
        self._make(Cuts(nodes, splits_as, reasons, np.ones(len(nodes), dtype=bool))[is_cut | rises])
        estimates = np.where(is_cut, as_leaf, as_split)
        if rises.any():
            verdicts.replaced[nodes[rises]] = attributes[rises]
            verdicts.as_replaced[nodes[rises]] = as_split[rises]
            estimates[rises] = self._prune(inner.keep(rises), nodes[rises])
        return estimates

    def _estimate(self, rows: Frontier, sources: Ints) -> Floats:
        """Give the errors expected if each node's rows went down the subtree at its source."""
        roots, leaves, leaf_roots = np.arange(len(rows)), [], []
        for depth, (at, is_inner) in enumerate(self._descent(rows, sources)):
            roots = roots[at.parents] if depth else roots
            leaves.append(at.frontier.keep(~is_inner))
            leaf_roots.append(roots[~is_inner])
            roots = roots[is_inner]
        estimates = self._as_leaves(Frontier.join(leaves).statistics(self._table.samples))
        return np.bincount(np.concatenate(leaf_roots), estimates, len(rows)).astype(float)

    def _descent(self, rows: Frontier, sources: Ints) -> Iterator[tuple[Children, Flags]]:
        """Pass rows down from these nodes, giving each level and which of its nodes split."""
        given, children = self._given, Children.roots(rows, sources)
        while (is_inner := given.has_split(children.sources)).any():
            yield children, is_inner
            inner, sources = children.frontier.keep(is_inner), children.sources[is_inner]
            children = descend(self._table, inner, given.splits(sources), given, sources)
        yield children, is_inner

    def _as_leaves(self, statistics: Statistics) -> Floats:
        assert self._growth.confidence is not None
        weighted = statistics.weighted(self._growth.class_weight)
        sizes, errors = _sizes_and_errors(weighted, self._mean_weight)
        estimates = estimated_errors(np.where(sizes > 0, sizes, 1), errors, self._growth.confidence)
        return estimates * (sizes > 0)


def _heaviest(children: _LevelPassed) -> Ints:
    """Find each parent's heaviest child, or the last of those that tie."""
    weights, parents = children.weights, children.parents
    most = np.maximum.reduceat(weights, starts_of(parents))
    leading = np.flatnonzero(weights >= most[parents] - C45_TOLERANCE)
    return leading[np.append(starts_of(parents[leading])[1:], len(leading)) - 1]
