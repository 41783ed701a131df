"""C4.5's pruning, by a pessimistic estimate of each leaf's errors. It needs no other rows."""

from dataclasses import dataclass, replace
from statistics import NormalDist

import numpy as np

from treeviz.base.segments import Flags, Floats, Ints, starts_of
from treeviz.learn.follow import Plan, Step, steps
from treeviz.learn.frontier import Frontier
from treeviz.learn.prune.cut import may_be_cut
from treeviz.table.table import Table
from treeviz.tree.columns import NONE
from treeviz.tree.parts import Entries, Reason, Verdicts
from treeviz.tree.skeleton import Forest
from treeviz.tree.ties import C45_TOLERANCE

# The simpler tree is taken unless it is expected to make over this many more errors.
ALLOWANCE = 0.1
_FEWER_ERRORS = 1e-3


def quantile(confidence: float) -> float:
    """The z of the formulas."""
    return NormalDist().inv_cdf(1 - confidence)


def estimated_errors(weights: Floats, errors: Floats, confidence: float) -> Floats:
    """The upper confidence limit of the errors of leaves that made `errors` in training."""
    z = quantile(confidence)
    at_least_one = np.maximum(errors, 1)
    rate = np.minimum((at_least_one + 0.5) / weights, 1)
    spread = np.sqrt(rate * (1 - rate) / weights + (z / weights) ** 2 / 4)
    limit = weights * (rate + z * z / (2 * weights) + z * spread) / (1 + z * z / weights)
    extra = np.maximum(np.where(rate < 1, limit, weights) - at_least_one, 0)
    with_none = weights * (1 - confidence ** (1 / weights))
    return errors + np.where(errors < 1, with_none + errors * (extra - with_none), extra)


@dataclass(frozen=True)
class _Tier:
    """What is kept of a level on the way down. Its splits' entries are not: they would add up to
    the rows times the depth, and the way back up can collect them from the leaves."""

    places: Ints
    is_inner: Flags
    attributes: Ints
    parents: Ints
    weights: Floats
    as_leaves: Floats
    settled: Entries
    """The entries at its leaves."""


class ErrorPruning:
    """Prunes a plan of the forest: a cut removes a place's split, and a raise moves one up."""

    def __init__(self, forest: Forest, table: Table, roots: Frontier) -> None:
        assert forest.growth.confidence is not None
        self._table, self._confidence = table, forest.growth.confidence
        # The estimate is of samples, so the scale of any weights must not change it.
        self._mean_weight = table.samples.mean_weight
        self._is_tried = may_be_cut(forest)
        # A division knows only its own node's values, so it could not take its siblings' rows.
        self._may_raise = not len(forest.splits.divisions.members)
        nodes = np.flatnonzero(forest.is_inner)
        self.plan = Plan(
            forest.splits,
            forest.split_rows.copy(),
            lambda splits, branches: forest.children(nodes[splits], branches),
            forest.stored.reason.copy(),
        )
        self.verdicts = Verdicts.blank(len(forest.stored))
        self._collapse(forest)
        self._prune(roots, np.arange(len(roots)))

    def _collapse(self, forest: Forest) -> None:
        """A subtree that makes no fewer training errors than its root becomes a leaf."""
        held = forest.class_weights
        errors = forest.stored.weight - np.maximum.reduceat(held.weight, starts_of(held.node))
        errors /= self._mean_weight
        below = forest.sum_up(np.where(forest.is_inner, 0, errors))
        places = np.flatnonzero(self._is_tried & (below >= errors - _FEWER_ERRORS))
        self._make_leaves(places, Reason.COLLAPSED)
        self.verdicts.as_leaf[places], self.verdicts.as_split[places] = (
            errors[places],
            below[places],
        )

    def _make_leaves(self, places: Ints, reason: Reason) -> None:
        self.plan.split_at[places], self.plan.reason_at[places] = NONE, reason.code
        self.verdicts.replaced[places] = NONE

    def _prune(self, roots: Frontier, places: Ints) -> Floats:
        """From the bottom. Gives each root's estimated errors afterwards."""
        path = [self._tier(step) for step in steps(self._table, self.plan, roots, places)]
        below = path.pop()
        estimates, held = below.as_leaves, below.settled
        while path:
            tier = path.pop()
            as_split = np.add.reduceat(estimates, starts_of(below.parents))
            inner = Frontier.joined(self._table, replace(held, node=below.parents[held.node]))
            estimates = tier.as_leaves
            estimates[tier.is_inner] = self._judge(tier, below, inner, as_split)
            passed_up = Entries(
                inner.rows, np.flatnonzero(tier.is_inner)[inner.nodes], inner.weights
            )
            below, held = tier, Entries.join([passed_up, tier.settled])
        return estimates

    def _tier(self, step: Step) -> _Tier:
        frontier = step.children.frontier
        return _Tier(
            step.places,
            step.is_inner,
            step.splits.attribute,
            step.children.parents,
            frontier.node_weights,
            self._as_leaves(frontier),
            frontier.entries_at(~step.is_inner, np.arange(len(frontier))),
        )

    def _judge(self, tier: _Tier, below: _Tier, inner: Frontier, as_split: Floats) -> Floats:
        """Leave each split, cut it, or raise its heaviest branch."""
        plan, verdicts = self.plan, self.verdicts
        places, as_leaf = tier.places[tier.is_inner], tier.as_leaves[tier.is_inner]
        heaviest = below.places[_heaviest(below)]
        is_tried = self._is_tried[places]
        can_rise = (heaviest != NONE) & (plan.split_at[heaviest] != NONE) & is_tried
        can_rise &= self._may_raise
        as_raised = np.full(len(places), np.nan)
        if can_rise.any():
            as_raised[can_rise] = self._estimate(inner.keep(can_rise), heaviest[can_rise])
        verdicts.as_leaf[places] = np.where(is_tried, as_leaf, np.nan)
        verdicts.as_split[places], verdicts.as_raised[places] = as_split, as_raised
        allowance = ALLOWANCE + C45_TOLERANCE
        is_cut = is_tried & (as_leaf < np.fmin(as_split, as_raised) + allowance)
        rises = ~is_cut & (as_raised < as_split + allowance)
        self._make_leaves(places[is_cut], Reason.ERROR_PRUNED)
        estimates = np.where(is_cut, as_leaf, as_split)
        if rises.any():
            verdicts.replaced[places[rises]] = tier.attributes[rises]
            verdicts.as_replaced[places[rises]] = as_split[rises]
            plan.split_at[places[rises]] = plan.split_at[heaviest[rises]]
            estimates[rises] = self._prune(inner.keep(rises), places[rises])
        return estimates

    def _estimate(self, roots: Frontier, places: Ints) -> Floats:
        """The errors expected if each root's rows went down the subtree at a place."""
        owners, leaves = np.arange(len(roots)), []
        for depth, step in enumerate(steps(self._table, self.plan, roots, places)):
            if depth:
                owners = owners[step.children.parents]
            frontier, is_leaf = step.children.frontier, ~step.is_inner
            about = owners, frontier.node_weights, frontier.majority_weights
            leaves.append([each[is_leaf] for each in about])
            owners = owners[step.is_inner]
        owners, weights, right = map(np.concatenate, zip(*leaves, strict=True))
        return np.bincount(owners, self._estimates(weights, right), len(roots)).astype(float)

    def _as_leaves(self, frontier: Frontier) -> Floats:
        return self._estimates(frontier.node_weights, frontier.majority_weights)

    def _estimates(self, weights: Floats, right: Floats) -> Floats:
        unit = self._mean_weight
        return estimated_errors(weights / unit, (weights - right) / unit, self._confidence)


def _heaviest(children: _Tier) -> Ints:
    """Each parent's heaviest child, or the last of those that tie."""
    weights, parents = children.weights, children.parents
    most = np.maximum.reduceat(weights, starts_of(parents))
    leading = np.flatnonzero(weights >= most[parents] - C45_TOLERANCE)
    return leading[np.append(starts_of(parents[leading])[1:], len(leading)) - 1]
