"""One loop makes every tree, a whole level at a time.

At each node the split is either given or chosen. ID3, C4.5 and CART differ only in their options.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from treeviz.base.segments import Flags, Floats, Ints
from treeviz.learn.descend import Children, descend
from treeviz.learn.given import Given
from treeviz.learn.scoring import Scorer
from treeviz.table.table import Table
from treeviz.tree import ties
from treeviz.tree.entries import Entries, Frontier
from treeviz.tree.model import Nodes, Reason
from treeviz.tree.records import NONE
from treeviz.tree.scores import Obstacle, Scores
from treeviz.tree.splits import Splits
from treeviz.tree.statistics import Statistics


class Level(NamedTuple):
    """A level holds the nodes at one depth, once each has a split or a reason to be a leaf."""

    first: int
    """Its nodes' indices in the tree start here. They are what scores and entries name."""
    nodes: Nodes
    frontier: Frontier
    statistics: Statistics
    splits: Splits
    scores: Scores
    stopped: Entries
    """These entries stay at a split, because no branch has their value."""

    def ends(self) -> Entries:
        """Give the entries that go no further."""
        at_leaves = self.frontier.entries_at(self.nodes.split == NONE)
        return Entries.join([replace(at_leaves, node=at_leaves.node + self.first), self.stopped])


def grow(
    scorer: Scorer, rows: Frontier, given: Given, start: Ints | None = None, explains: bool = True
) -> Iterator[Level]:
    """Grow a tree from each node of `rows`, following the given model from its roots or `start`.

    A node's *source* is its index in the given model, or NONE. A node is *open* if that model
    gives it neither a split nor a reason to be a leaf, so that `choose` decides.

    A tree that `explains` itself has its candidates scored even where there is no choice to make.
    """
    table = scorer.table
    sources = np.arange(len(rows)) % given.model.root_count if start is None else start
    children = Children.roots(rows, sources)
    available = np.ones((len(rows), len(table.schema.attributes)), dtype=bool)
    depth, first, inner = 0, 0, np.array([NONE])
    del rows
    while frontier := children.frontier:
        sources, statistics = children.sources, frontier.statistics(table.samples)
        is_given, reasons = given.has_split(sources), given.nodes.reason[sources]
        if not given.model.is_fitted:
            reasons[~is_given & ~statistics.is_mixed] = Reason.PURE.code
            reasons[~is_given & (frontier.lengths == 0)] = Reason.EMPTY.code
        is_open = ~is_given & (reasons == NONE)

        is_scored = is_open
        if explains:
            is_scored = statistics.is_mixed | (is_given & (frontier.lengths > 0))
        scored = frontier.keep(is_scored)
        scores = scorer.score(scored, available[is_scored], explains)
        scores = replace(scores, node=np.flatnonzero(is_scored))

        splits = _with_margins(table, frontier, is_given, given.splits(sources[is_given]))
        if len(rows_given := np.flatnonzero(is_given[is_scored])):
            reached = splits[is_scored[is_given]]
            scorer.score_given(scored.keep(is_given[is_scored]), reached, scores, rows_given)
        if is_open.any():
            own = scores if is_open[is_scored].all() else scores[is_open[is_scored]]
            forced = given.nodes.split[sources[is_open]]
            winners, reasons[is_open] = choose(scorer, own, frontier, statistics, forced, depth)
            won = np.flatnonzero(winners != NONE)
            chosen = own.best_splits(table.schema, won, winners[won])
            order = np.argsort(np.append(own.node[won], np.flatnonzero(is_given)))
            splits = Splits.join([chosen, splits])[order] if len(splits) else chosen

        is_inner = reasons == NONE
        branches = {"branch": children.branches, "share": children.shares}
        nodes = Nodes.of(inner[children.parents], reason=reasons, source=sources, **branches)
        nodes.split[is_inner] = splits.attribute
        inner = first + np.flatnonzero(is_inner)
        splitting = scored if (is_inner == is_scored).all() else frontier.keep(is_inner)
        children = descend(table, splitting, splits, given, sources[is_inner])
        stopped = replace(children.stopped, node=inner[children.stopped.node])
        scores = replace(scores, node=scores.node + first)
        yield Level(first, nodes, frontier, statistics, splits, scores, stopped)
        available = _still_available(table, available[is_inner], splits, children)
        depth, first = depth + 1, first + len(frontier)


def choose(
    scorer: Scorer,
    scores: Scores,
    frontier: Frontier,
    statistics: Statistics,
    forced: Ints,
    depth: int,
) -> tuple[Ints, Ints]:
    """Pick each scored node's winning attribute, or else the reason that it stays a leaf."""
    growth, nodes = scorer.growth, scores.node
    rows = np.arange(len(nodes))
    tolerances = scorer.criterion.tolerances(statistics)[nodes]
    winners = scorer.criterion.winners(scores, tolerances, scorer.preference)
    obstacles = scores.obstacle[rows, forced]
    is_forced = (forced != NONE) & ((obstacles == NONE) | (obstacles == Obstacle.PENALTY.code))
    winners = np.where(is_forced, forced, winners)

    n_samples, nearly = frontier.n_samples(scorer.table.samples)[nodes], 1 - ties.TOLERANCE
    is_too_deep = growth.max_depth is not None and depth >= growth.max_depth
    stops = {
        Reason.MAX_DEPTH: np.full(len(nodes), is_too_deep),
        Reason.LIGHT: n_samples < nearly,
        Reason.MIN_SPLIT: n_samples < growth.min_split * nearly,
    }
    if growth.prune == "balanced":
        scored = statistics.weighted(growth.class_weight)
        is_balanced = scored.majority_count == scored.classes.lengths
        stops[Reason.BALANCED] = is_balanced[nodes] & ~is_forced
    stops[Reason.MIN_GAIN] = (scores.gain[rows, winners] < growth.min_gain * nearly) & ~is_forced
    reasons = np.full(len(nodes), NONE)
    # Where several reasons apply, the first is written last, and stands.
    for reason, applies in reversed(stops.items()):
        reasons[applies] = reason.code
    reasons[winners == NONE] = _why_none_wins(scores.obstacle[winners == NONE])
    return np.where(reasons == NONE, winners, NONE), reasons


def _why_none_wins(obstacles: Ints) -> Ints:
    is_inseparable = obstacles == Obstacle.INSEPARABLE.code
    has_no_split = (is_inseparable | (obstacles == Obstacle.MIN_LEAF.code)).all(axis=1)
    reasons = np.where(has_no_split, Reason.MIN_LEAF.code, Reason.NO_GAIN.code)
    return np.where(is_inseparable.all(axis=1), Reason.INSEPARABLE.code, reasons)


def _still_available(table: Table, available: Flags, splits: Splits, children: Children) -> Flags:
    """A child has its parent's candidates, less a category that has only one value left."""
    parents = children.parents
    available = available[parents]
    is_open = splits.stays_available(table.schema, parents, children.branches)
    available[np.arange(len(parents)), splits.attribute[parents]] = is_open
    return available


def _with_margins(table: Table, frontier: Frontier, has_split: Flags, splits: Splits) -> Splits:
    """A threshold that was chosen on other rows is measured against the nearest of these."""
    is_unmeasured = np.isnan(splits.margin) & ~np.isnan(splits.threshold)
    if not is_unmeasured.any():
        return splits
    frontier = frontier.keep(has_split)
    columns = np.where(is_unmeasured, table.schema.column_indices[splits.attribute], 0)
    values = table.numbers[columns[frontier.nodes], frontier.rows]
    distances: Floats = np.append(np.abs(values - splits.threshold[frontier.nodes]), np.nan)
    nearest = np.nan_to_num(np.fmin.reduceat(distances, frontier.starts)) * (frontier.lengths > 0)
    return replace(splits, margin=np.where(is_unmeasured, nearest, splits.margin))
