"""C4.5's pruning, by a pessimistic estimate of each leaf's errors. It needs no other rows."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from statistics import NormalDist

import numpy as np

from treeviz.base.segments import Flags, Floats, Ints, starts_of
from treeviz.learn.given import Given
from treeviz.learn.grow import Level, grow
from treeviz.learn.prune.cut import may_be_cut
from treeviz.learn.scoring import Scorer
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
    """The upper confidence limit of the errors of leaves that made `errors` in training."""
    z = quantile(confidence)
    at_least_one = np.maximum(errors, 1)
    rate = np.minimum((at_least_one + 0.5) / weights, 1)
    spread = np.sqrt(rate * (1 - rate) / weights + (z / weights) ** 2 / 4)
    limit = weights * (rate + z * z / (2 * weights) + z * spread) / (1 + z * z / weights)
    extra = np.maximum(np.where(rate < 1, limit, weights) - at_least_one, 0)
    with_none = weights * (1 - confidence ** (1 / weights))
    return errors + np.where(errors < 1, with_none + errors * (extra - with_none), extra)


def sizes_and_errors(scored: Statistics, unit: float) -> tuple[Floats, Floats]:
    """Each node's samples and its errors as a leaf, where the average sample weighs `unit`."""
    return scored.weight / unit, (scored.weight - scored.majority_weight) / unit


@dataclass(frozen=True)
class _LevelSummary:
    """What is kept of a level on the way down.

    The entries at its splits are not: they would add up to the rows times the depth, and the way
    back up can collect them from the leaves.
    """

    sources: Ints
    is_inner: Flags
    attributes: Ints
    parents: Ints
    weights: Floats
    as_leaves: Floats
    settled: Entries
    """The entries at its leaves."""


class ErrorPruning:
    """This pruning passes rows down the grown splits, and cuts or raises each from the bottom."""

    def __init__(self, grown: Model, scorer: Scorer, rows: Entries) -> None:
        assert grown.growth.confidence is not None
        self._scorer, self._samples = scorer, scorer.table.samples
        self._confidence, self._unit = (
            grown.growth.confidence,
            self._samples.mean_weight(grown.growth.class_weight),
        )
        self._is_tried = np.append(may_be_cut(grown), False)
        # A division knows only its own node's values, so it could not take its siblings' rows.
        self._may_raise = not len(grown.splits.divisions.members)
        self._given = Given.splits_of(grown)
        self.cuts: list[Cuts] = []
        self.verdicts = Verdicts.blank(len(grown.stored))
        self._collapse(grown)
        self._prune(Frontier.of(self._samples, rows), np.arange(grown.root_count))

    def _collapse(self, grown: Model) -> None:
        """A subtree that makes no fewer training errors than its root becomes a leaf."""
        errors = sizes_and_errors(grown.scored, self._unit)[1]
        below = grown.sum_up(np.where(grown.is_inner, 0, errors))
        collapses = may_be_cut(grown) & (below >= errors - _FEWER_ERRORS)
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
        path = list(map(self._summary, self._levels(rows, sources)))
        below = path.pop()
        estimates, held = below.as_leaves, below.settled
        while path:
            level = path.pop()
            count = int(level.is_inner.sum())
            as_split = np.bincount(below.parents, estimates, count).astype(float)
            inner = Frontier.merging(
                self._samples, replace(held, node=below.parents[held.node]), count
            )
            estimates = level.as_leaves
            estimates[level.is_inner] = self._judge(level, below, inner, as_split)
            nodes = np.flatnonzero(level.is_inner)[inner.nodes]
            below, held = (
                level,
                Entries.join([Entries(inner.rows, nodes, inner.weights), level.settled]),
            )
        return estimates

    def _judge(
        self, level: _LevelSummary, below: _LevelSummary, inner: Frontier, as_split: Floats
    ) -> Floats:
        """Leave each split, cut it, or raise its heaviest branch."""
        nodes, as_leaf = level.sources[level.is_inner], level.as_leaves[level.is_inner]
        is_tried, verdicts = self._is_tried[nodes], self.verdicts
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
        splits_as = np.where(rises, self._given.splits_as[heaviest], NONE)
        reasons = np.where(rises, NONE, Reason.ERROR_PRUNED.code)
        self._make(Cuts(nodes, splits_as, reasons, np.ones(len(nodes), dtype=bool))[is_cut | rises])
        estimates = np.where(is_cut, as_leaf, as_split)
        if rises.any():
            verdicts.replaced[nodes[rises]] = level.attributes[rises]
            verdicts.as_replaced[nodes[rises]] = as_split[rises]
            estimates[rises] = self._prune(inner.keep(rises), nodes[rises])
        return estimates

    def _estimate(self, rows: Frontier, sources: Ints) -> Floats:
        """The errors expected if each node's rows went down the subtree at its source."""
        roots, totals = np.arange(len(rows)), np.zeros(len(rows))
        for depth, level in enumerate(self._levels(rows, sources)):
            roots = roots[level.children.parents] if depth else roots
            totals += np.bincount(roots, self._as_leaves(level) * ~level.is_inner, len(rows))
            roots = roots[level.is_inner]
        return totals

    def _levels(self, rows: Frontier, sources: Ints) -> Iterator[Level]:
        return grow(self._scorer, rows, self._given, sources, explains=False)

    def _summary(self, level: Level) -> _LevelSummary:
        children = level.children
        return _LevelSummary(
            children.sources,
            level.is_inner,
            level.splits.attribute,
            children.parents,
            level.statistics.weight,
            self._as_leaves(level),
            children.frontier.entries_at(~level.is_inner),
        )

    def _as_leaves(self, level: Level) -> Floats:
        scored = level.statistics.weighted(self._scorer.growth.class_weight)
        sizes, errors = sizes_and_errors(scored, self._unit)
        return estimated_errors(np.where(sizes > 0, sizes, 1), errors, self._confidence) * (
            sizes > 0
        )


def _heaviest(children: _LevelSummary) -> Ints:
    """Each parent's heaviest child, or the last of those that tie."""
    weights, parents = children.weights, children.parents
    most = np.maximum.reduceat(weights, starts_of(parents))
    leading = np.flatnonzero(weights >= most[parents] - C45_TOLERANCE)
    return leading[np.append(starts_of(parents[leading])[1:], len(leading)) - 1]
