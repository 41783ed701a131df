"""C4.5's rules for thresholds, as Weka's J48 applies them."""

from dataclasses import replace
from typing import TypeVar

import numpy as np

from treeviz.base.segments import Floats, Ints, groups_of
from treeviz.learn.frontier import Frontier
from treeviz.table.table import Table
from treeviz.tree.skeleton import Skeleton
from treeviz.tree.tree import Tree

_HEAVIEST_LEAST_SIDE = 25
_EQUAL_WITHIN = 1e-5
Grown = TypeVar("Grown", bound=Skeleton)


def least_side(known_weights: Floats, class_count: int, min_leaf: float) -> Floats:
    """What each side of a threshold must weigh."""
    return np.maximum(np.minimum(0.1 * known_weights / class_count, _HEAVIEST_LEAST_SIDE), min_leaf)


def penalty(thresholds_allowed: Ints, node_weights: Floats) -> Floats:
    """The bits that it takes to say which threshold was chosen, per sample."""
    return np.log2(np.maximum(thresholds_allowed, 1)) / node_weights


def equal_within(numbers: Floats) -> float:
    """How near two of a column's values must be to count as one, or 0 if no two are."""
    distinct = np.unique(numbers[~np.isnan(numbers)])
    # J48's fixed gap would leave a column of tiny numbers with no threshold at all.
    gap = min(_EQUAL_WITHIN, distinct[-1] / 1000 - distinct[0] / 1000) if len(distinct) else 0
    return gap if (distinct[1:] <= distinct[:-1] + gap).any() else 0


def with_lowered_thresholds(tree: Grown, table: Table, roots: Frontier) -> Grown:
    """Move each threshold down to the largest value in its tree's rows that does not exceed it."""
    splits = tree.splits
    numeric = np.flatnonzero(~np.isnan(splits.threshold))
    owners = tree.roots[tree.is_inner]
    for group in groups_of(owners[numeric] * len(table.schema.names) + splits.attribute[numeric]):
        at = numeric[group]
        rows = roots.part(slice(owners[at[0]], owners[at[0]] + 1)).rows
        values = table.column(splits.attribute[at[0]])[rows]
        splits.threshold[at], splits.margin[at] = _lowered(
            splits.threshold[at], splits.margin[at], values
        )
    if not isinstance(tree, Tree):
        return tree
    thresholds, margins = tree.scores.threshold.copy(), tree.scores.margin.copy()
    for slot, values in enumerate(table.numbers):
        thresholds[:, slot], margins[:, slot] = _lowered(
            thresholds[:, slot], margins[:, slot], values
        )
    return replace(tree, scores=replace(tree.scores, threshold=thresholds, margin=margins))


def _lowered(thresholds: Floats, margins: Floats, values: Floats) -> tuple[Floats, Floats]:
    values = np.sort(values)
    lowered = values[np.searchsorted(values, thresholds, side="right") - 1]
    lowered[np.isnan(thresholds)] = np.nan
    return lowered, np.maximum(margins - (thresholds - lowered), 0)
