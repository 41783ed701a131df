"""Passing rows down splits that are already chosen: a pruned tree's, or an imported model's."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from treeviz.base.segments import Flags, Ints
from treeviz.learn.descend import Children, descend, still_available
from treeviz.learn.frontier import Frontier
from treeviz.learn.levels import Level
from treeviz.learn.scoring import Scorer
from treeviz.table.table import Table
from treeviz.tree.columns import NONE
from treeviz.tree.parts import Reason
from treeviz.tree.splits import Splits


@dataclass(frozen=True, eq=False)
class Plan:
    """A tree of *places*, each with one of the splits or none. The place NONE is a leaf."""

    splits: Splits
    split_at: Ints
    below: Callable[[Ints, Ints], Ints]
    """The place on each branch of each split."""
    reason_at: Ints


@dataclass(frozen=True, eq=False)
class Step:
    """The nodes of one level, and the places that they have come to."""

    children: Children
    places: Ints
    is_inner: Flags
    splits: Splits


def steps(table: Table, plan: Plan, roots: Frontier, places: Ints) -> Iterator[Step]:
    children = Children.roots(roots)
    while True:
        chosen = np.where(places == NONE, NONE, plan.split_at[places])
        is_inner = chosen != NONE
        splits = plan.splits.take(chosen[is_inner])
        yield Step(children, places, is_inner, splits)
        if not len(splits):
            return
        children = descend(table, children.frontier.keep(is_inner), splits)
        places = plan.below(chosen[is_inner][children.parents], children.branches)


def follow(
    scorer: Scorer, plan: Plan, path: Iterable[Step], explains: bool = True
) -> Iterator[Level]:
    """The levels that the steps make. To explain them, every node is scored on its rows."""
    table, above = scorer.table, None
    available = np.ones((1, len(table.schema.attributes)), dtype=bool)
    for step in path:
        frontier, splits, scores = step.children.frontier, step.splits, None
        summary = scorer.target.summary(frontier)
        reasons = np.where(step.places == NONE, Reason.RAISED.code, plan.reason_at[step.places])
        # A leaf that was pure, or an empty branch, may have been given other rows since.
        reasons[reasons == Reason.PURE.code] = Reason.RAISED.code
        reasons[~summary.mixed] = Reason.PURE.code
        reasons[step.is_inner] = NONE
        if explains:
            if above is not None:
                available = available[above.is_inner]
                available = still_available(table.schema, available, above.splits, step.children)
            mixed = summary.mixed
            scores = scorer.score(frontier.keep(mixed), summary.take(mixed), available[mixed])
            if len(splits):
                inner, rows = frontier.keep(step.is_inner), np.flatnonzero(step.is_inner[mixed])
                splits = _with_margins(table, inner, splits)
                scorer.score_as_made(inner, summary.take(step.is_inner), splits, scores, rows)
        yield Level(step.children, summary, reasons, splits, scores)
        above = step


def _with_margins(table: Table, frontier: Frontier, splits: Splits) -> Splits:
    if np.isnan(splits.threshold).all():
        return splits
    slots = np.where(np.isnan(splits.threshold), 0, table.schema.slots[splits.attribute])
    values = table.numbers[slots[frontier.nodes], frontier.rows]
    distances = np.abs(values - splits.threshold[frontier.nodes])
    margins = np.nan_to_num(np.fmin.reduceat(distances, frontier.starts))
    return replace(splits, margin=np.where(np.isnan(splits.threshold), np.nan, margins))
