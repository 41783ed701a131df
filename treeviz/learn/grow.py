"""One loop makes every tree, a whole level at a time.

At each node the split is either given or chosen. ID3, C4.5 and CART differ only in their options.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from treeviz.base.segments import Flags, Floats, Ints
from treeviz.learn.descend import Children, descend
from treeviz.learn.given import Given
from treeviz.learn.scoring import Scorer
from treeviz.table.table import Table
from treeviz.tree import ties
from treeviz.tree.entries import Entries, Frontier
from treeviz.tree.growth import Growth
from treeviz.tree.model import Nodes, Reason
from treeviz.tree.records import NONE
from treeviz.tree.scores import Obstacle, Scores
from treeviz.tree.splits import Splits
from treeviz.tree.statistics import Statistics

_NEARLY = 1 - ties.TOLERANCE


def grow(level: "Level | None", explains: bool) -> Iterator["Level"]:
    """Give this level and those below it, once each node has a split or a reason to be a leaf.

    A tree that `explains` itself has its candidates scored even where there is no choice to make.
    """
    while level is not None:
        level.stop_where_pure()
        level.score_candidates(explains)
        level.keep_given_splits()
        level.choose_other_splits()
        below = level.send_rows_down()
        yield level
        level = below


@dataclass
class Level:
    """A level holds the nodes at one depth. The steps of `grow` fill in its last three fields."""

    scorer: Scorer
    given: Given
    frontier: Frontier
    nodes: Nodes
    available: Flags
    """The array is nodes x attributes, and is false for a category that is used up."""
    depth: int = 0
    first: int = 0
    """Its nodes' indices in the whole tree start here."""
    scores: Scores = field(init=False)
    splits: Splits = field(init=False)
    """There is one for each node that splits."""
    stopped: Entries = field(init=False)
    """These entries stay at a split, because no branch has their value."""

    @classmethod
    def of_roots(cls, scorer: Scorer, given: Given, rows: Entries, start: Ints | None) -> "Level":
        """Each node of `rows` is a root, and follows the given model from its top or `start`."""
        frontier = Frontier.of(scorer.table.samples, rows)
        count = len(frontier)
        sources = np.arange(count) % given.model.root_count if start is None else start
        nodes = Nodes.of(np.full(count, NONE), share=np.ones(count), source=sources)
        available = np.ones((count, len(scorer.table.schema.attributes)), dtype=bool)
        return cls(scorer, given, frontier, nodes, available)

    def __post_init__(self) -> None:
        self._table = self.scorer.table
        self.statistics = self.frontier.statistics(self._table.samples)
        self.nodes.reason[:] = self.given.nodes.reason[self.nodes.source]
        self._is_given = self.given.has_split(self.nodes.source)

    @cached_property
    def _n_samples(self) -> Floats:
        return self.frontier.n_samples(self._table.samples)

    @property
    def _is_open(self) -> Flags:
        """An open node has neither a given split nor a reason to be a leaf."""
        return ~self._is_given & (self.nodes.reason == NONE)

    def stop_where_pure(self) -> None:
        """A node with one target or none is a leaf. A fitted model keeps its own reasons."""
        if not self.given.model.is_fitted:
            self.nodes.reason[~self._is_given & ~self.statistics.is_mixed] = Reason.PURE.code
            self.nodes.reason[~self._is_given & (self.frontier.lengths == 0)] = Reason.EMPTY.code

    def score_candidates(self, explains: bool) -> None:
        """Find each available attribute's best split, and its gain."""
        if explains:
            is_scored = self.statistics.is_mixed | (self._is_given & (self.frontier.lengths > 0))
        else:
            # A node at a limit is a leaf whatever its scores, and nobody will read them.
            limits = _reasons_by_limits(self.scorer.growth, self._n_samples, self.depth)
            np.copyto(self.nodes.reason, limits, where=self._is_open)
            is_scored = self._is_open
        self._is_scored, self._scored_rows = is_scored, self.frontier.keep(is_scored)
        scores = self.scorer.score(self._scored_rows, self.available[is_scored], explains)
        self.scores = replace(scores, node=np.flatnonzero(is_scored))

    def keep_given_splits(self) -> None:
        """A given split stands whatever it gains, and is scored beside the candidates."""
        is_given, is_scored = self._is_given, self._is_scored
        splits = self.given.splits(self.nodes.source[is_given])
        self.splits = _with_margins(self._table, self.frontier, is_given, splits)
        if len(score_rows := np.flatnonzero(is_given[is_scored])):
            rows, splits = self._rows_at(is_given & is_scored), self.splits[is_scored[is_given]]
            self.scorer.score_given(rows, splits, self.scores, score_rows)

    def choose_other_splits(self) -> None:
        """An open node splits on its best candidate, unless some rule makes it a leaf."""
        is_open = self._is_open[self._is_scored]
        if not is_open.any():
            return
        scores = self.scores if is_open.all() else self.scores[is_open]
        forced = self.given.nodes.split[self.nodes.source[scores.node]]
        winners, reasons = choose(
            self.scorer, scores, self.statistics, self._n_samples, self.depth, forced
        )
        self.nodes.reason[scores.node] = reasons
        won = np.flatnonzero(winners != NONE)
        chosen = scores.best_splits(self._table.schema, won, winners[won])
        by_node = np.argsort(np.append(scores.node[won], np.flatnonzero(self._is_given)))
        self.splits = Splits.join([chosen, self.splits])[by_node] if len(self.splits) else chosen

    def send_rows_down(self) -> "Level | None":
        """Make the splits, and give the level of their children, if there are any."""
        inner = np.flatnonzero(is_inner := self.nodes.reason == NONE)
        self.nodes.split[inner] = self.splits.attribute
        rows, sources = self._rows_at(is_inner), self.nodes.source[inner]
        children = descend(self._table, rows, self.splits, self.given, sources)
        self.stopped = replace(children.stopped, node=inner[children.stopped.node])
        if not len(children.frontier):
            return None
        parents = self.first + inner[children.parents]
        nodes = Nodes.of(
            parents, branch=children.branches, share=children.shares, source=children.sources
        )
        available = _still_available(self._table, self.available[inner], self.splits, children)
        depth, first = self.depth + 1, self.first + len(self.nodes)
        return Level(self.scorer, self.given, children.frontier, nodes, available, depth, first)

    def _rows_at(self, nodes: Flags) -> Frontier:
        """Most often these are the scored nodes, whose rows have been picked out already."""
        return self._scored_rows if (nodes == self._is_scored).all() else self.frontier.keep(nodes)

    def ends(self) -> Entries:
        """Give the entries that go no further."""
        return Entries.join([self.frontier.entries_at(self.nodes.split == NONE), self.stopped])


def choose(
    scorer: Scorer,
    scores: Scores,
    statistics: Statistics,
    n_samples: Floats,
    depth: int,
    forced: Ints | int = NONE,
) -> tuple[Ints, Ints]:
    """Give each scored node's winning attribute and its reason to be a leaf. One of them is NONE.

    A `forced` attribute wins whatever its score, if it can split the node.
    """
    growth, nodes = scorer.growth, scores.node
    rows = np.arange(len(nodes))
    tolerances = scorer.criterion.tolerances(statistics)[nodes]
    winners = scorer.criterion.winners(scores, tolerances, scorer.preference)
    obstacles = scores.obstacle[rows, forced]
    is_forced = (forced != NONE) & ((obstacles == NONE) | (obstacles == Obstacle.PENALTY.code))
    winners = np.where(is_forced, forced, winners)

    reasons = np.full(len(nodes), NONE)
    # Where several reasons apply, the last that is written stands.
    gains_little = scores.gain[rows, winners] < growth.min_gain * _NEARLY
    reasons[gains_little & ~is_forced] = Reason.MIN_GAIN.code
    if growth.prune == "balanced":
        weighted = statistics.weighted(growth.class_weight)
        is_balanced = weighted.majority_count == weighted.classes.lengths
        reasons[is_balanced[nodes] & ~is_forced] = Reason.BALANCED.code
    limits = _reasons_by_limits(growth, n_samples[nodes], depth)
    reasons = np.where(limits == NONE, reasons, limits)
    reasons[winners == NONE] = _why_none_wins(scores.obstacle[winners == NONE])
    return np.where(reasons == NONE, winners, NONE), reasons


def _reasons_by_limits(growth: Growth, n_samples: Floats, depth: int) -> Ints:
    """Give the limit that makes each node a leaf whatever its scores, or NONE."""
    if growth.max_depth is not None and depth >= growth.max_depth:
        return np.full(len(n_samples), Reason.MAX_DEPTH.code)
    reasons = np.where(n_samples < growth.min_split * _NEARLY, Reason.MIN_SPLIT.code, NONE)
    return np.where(n_samples < _NEARLY, Reason.LIGHT.code, reasons)


def _why_none_wins(obstacles: Ints) -> Ints:
    is_inseparable = obstacles == Obstacle.INSEPARABLE.code
    has_no_split = (is_inseparable | (obstacles == Obstacle.MIN_LEAF.code)).all(axis=1)
    reasons = np.where(has_no_split, Reason.MIN_LEAF.code, Reason.NO_GAIN.code)
    return np.where(is_inseparable.all(axis=1), Reason.INSEPARABLE.code, reasons)


def _still_available(table: Table, available: Flags, splits: Splits, children: Children) -> Flags:
    """A child has its parent's candidates, less a category that has only one value left."""
    parents = children.parents
    available = available[parents]
    stays = splits.stays_available(table.schema, parents, children.branches)
    available[np.arange(len(parents)), splits.attribute[parents]] = stays
    return available


def _with_margins(table: Table, frontier: Frontier, has_split: Flags, splits: Splits) -> Splits:
    """A threshold that was chosen on other rows is measured against the nearest of these."""
    is_unmeasured = np.isnan(splits.margin) & ~np.isnan(splits.threshold)
    if not is_unmeasured.any():
        return splits
    frontier = frontier.keep(has_split)
    columns = np.where(is_unmeasured, table.schema.column_indices[splits.attribute], 0)
    values = table.numbers[frontier.spread(columns), frontier.rows]
    distances: Floats = np.append(np.abs(values - frontier.spread(splits.threshold)), np.nan)
    nearest = np.nan_to_num(np.fmin.reduceat(distances, frontier.starts)) * (frontier.lengths > 0)
    return replace(splits, margin=np.where(is_unmeasured, nearest, splits.margin))
