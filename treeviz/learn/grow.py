"""Growing, one level at a time. ID3, C4.5 and CART differ only in the options that this reads."""

from collections.abc import Iterator
from itertools import count

import numpy as np

from treeviz.base.segments import Floats, Ints
from treeviz.learn.descend import Children, descend, still_available
from treeviz.learn.frontier import Frontier
from treeviz.learn.levels import Level
from treeviz.learn.scoring import Scorer
from treeviz.learn.targets import Summary
from treeviz.table.schema import Schema
from treeviz.tree import ties
from treeviz.tree.columns import NONE
from treeviz.tree.divisions import Divisions
from treeviz.tree.parts import Obstacle, Reason, Scores
from treeviz.tree.splits import Splits


def grow(scorer: Scorer, roots: Frontier, explains: bool = True) -> Iterator[Level]:
    """Grow a tree from each root."""
    table, schema = scorer.table, scorer.table.schema
    children = Children.roots(roots)
    available = np.ones((len(roots), len(schema.attributes)), dtype=bool)
    del roots
    for depth in count():
        summary = scorer.target.summary(children.frontier)
        mixed = children.frontier.keep(summary.mixed)
        mixed_summary, available = summary.take(summary.mixed), available[summary.mixed]
        scores = scorer.score(mixed, mixed_summary, available, explains)
        winners, stops = choose(
            scorer, scores, mixed_summary, mixed.node_counts(table.samples), depth
        )
        splits = _splits(schema, scores, winners)
        reasons = np.full(len(summary), Reason.PURE.code)
        reasons[summary.mixed] = stops
        yield Level(children, summary, reasons, splits, scores)
        if not len(splits):
            return
        children = descend(table, mixed.keep(winners != NONE), splits)
        available = still_available(schema, available[winners != NONE], splits, children)


def choose(
    scorer: Scorer, scores: Scores, summary: Summary, counts: Floats, depth: int
) -> tuple[Ints, Ints]:
    """Each mixed node's attribute, or else the reason that it stays a leaf."""
    growth, criterion, names = scorer.growth, scorer.criterion, scorer.table.schema.names
    leading = criterion.leaders(scores, criterion.tolerances(summary.mean, summary.variance))
    winners = ties.winners(leading, ties.preference(names, growth.prefer))
    is_forced = np.zeros(len(winners), dtype=bool)
    if depth == 0 and growth.root is not None:
        forced = names.index(growth.root)
        is_forced = np.isin(scores.obstacle[:, forced], (NONE, Obstacle.PENALTY.code))
        winners[is_forced] = forced
    nearly = 1 - ties.TOLERANCE
    gains = scores.gain[np.arange(len(winners)), winners]
    stops = {
        Reason.MAX_DEPTH: np.full(len(winners), depth == growth.max_depth),
        Reason.LIGHT: counts < nearly,
        Reason.MIN_SPLIT: counts < growth.min_split * nearly,
        Reason.BALANCED: summary.is_balanced & (growth.prune == "balanced") & ~is_forced,
        Reason.MIN_GAIN: (gains < growth.min_gain * nearly) & ~is_forced,
    }
    reasons = np.full(len(winners), NONE)
    for reason, applies in reversed(stops.items()):
        reasons[applies] = reason.code
    reasons[winners == NONE] = _why_none_wins(scores.obstacle[winners == NONE])
    return np.where(reasons == NONE, winners, NONE), reasons


def _why_none_wins(obstacles: Ints) -> Ints:
    is_inseparable = obstacles == Obstacle.INSEPARABLE.code
    has_no_split = (is_inseparable | (obstacles == Obstacle.MIN_LEAF.code)).all(axis=1)
    reasons = np.where(has_no_split, Reason.MIN_LEAF.code, Reason.NO_GAIN.code)
    return np.where(is_inseparable.all(axis=1), Reason.INSEPARABLE.code, reasons)


def _splits(schema: Schema, scores: Scores, winners: Ints) -> Splits:
    """The winners' best splits."""
    rows = np.flatnonzero(winners != NONE)
    attributes = winners[rows]
    is_numeric, slots = schema.is_numeric[attributes], schema.slots[attributes]
    thresholds, margins = np.full((2, len(rows)), np.nan)
    thresholds[is_numeric] = scores.threshold[rows[is_numeric], slots[is_numeric]]
    margins[is_numeric] = scores.margin[rows[is_numeric], slots[is_numeric]]
    divisions = Divisions.none(len(rows))
    if scores.divisions.sizes.size:
        chosen = scores.divisions[rows[~is_numeric], slots[~is_numeric]]
        divisions = Divisions(np.zeros(len(rows), dtype=chosen.sizes.dtype), chosen.members)
        divisions.sizes[~is_numeric] = chosen.sizes
    no_branch = np.full(len(rows), NONE, np.int8)
    return Splits(attributes, thresholds, margins, divisions, no_branch, no_branch)
