"""These are C4.5's rules for thresholds, as Weka's J48 applies them."""

import numpy as np

from treeviz.base.segments import Floats, Ints, groups_of
from treeviz.table.table import Table
from treeviz.tree.entries import Entries
from treeviz.tree.model import Model, Origin
from treeviz.tree.tree import Tree

_HEAVIEST_LEAST_SIDE = 25
_EQUAL_WITHIN = 1e-5


def least_side(n_samples: Floats, class_count: int, min_leaf: float) -> Floats:
    """Each side of a threshold needs this many samples, given how many have a value."""
    return np.maximum(np.minimum(0.1 * n_samples / class_count, _HEAVIEST_LEAST_SIDE), min_leaf)


def penalty(thresholds_allowed: Ints, n_samples: Floats) -> Floats:
    """It takes this many bits per sample to say which threshold was chosen."""
    return np.log2(np.maximum(thresholds_allowed, 1)) / n_samples


def equal_within(numbers: Floats) -> float:
    """Two of a column's values count as one if they are this near. It is 0 if no two are."""
    distinct = np.unique(numbers[~np.isnan(numbers)])
    # J48's fixed gap would leave a column of tiny numbers with no threshold at all.
    gap = min(_EQUAL_WITHIN, distinct[-1] / 1000 - distinct[0] / 1000) if len(distinct) else 0
    return gap if (distinct[1:] <= distinct[:-1] + gap).any() else 0


def lower_thresholds(tree: Model, table: Table, rows: Entries, keeps_splits: bool) -> None:
    """Move each threshold down to the largest value in its tree's rows that does not exceed it."""
    splits, origins = tree.splits, tree.stored.origin[tree.is_inner]
    is_found = np.isin(origins, (Origin.CHOSEN.code, Origin.FORCED.code)) & (not keeps_splits)
    numeric = np.flatnonzero(~np.isnan(splits.threshold) & is_found)
    roots = tree.roots[tree.is_inner]
    for group in groups_of(roots[numeric] * len(table.schema.names) + splits.attribute[numeric]):
        at = numeric[group]
        own = slice(*np.searchsorted(rows.node, (roots[at[0]], roots[at[0]] + 1)))
        values = table.column(splits.attribute[at[0]])[rows.row[own]]
        splits.threshold[at], splits.margin[at] = _lowered(
            splits.threshold[at], splits.margin[at], values
        )
    if isinstance(tree, Tree):
        best = tree.best_scores
        for column, values in enumerate(table.numbers):
            best.threshold[:, column], best.margin[:, column] = _lowered(
                best.threshold[:, column], best.margin[:, column], values
            )


def _lowered(thresholds: Floats, margins: Floats, values: Floats) -> tuple[Floats, Floats]:
    values = np.sort(values)
    lowered = values[np.searchsorted(values, thresholds, side="right") - 1]
    lowered[np.isnan(thresholds)] = np.nan
    return lowered, np.maximum(margins - (thresholds - lowered), 0)
