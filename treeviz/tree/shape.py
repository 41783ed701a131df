"""These steps work on any tree whose nodes are in level order, given each node's parent."""

from itertools import pairwise

import numpy as np

from treeviz.base.segments import Array, Ints, ranges
from treeviz.tree.records import NONE


def first_children(parents: Ints) -> Ints:
    """Node i's children run from item i up to item i + 1."""
    return np.cumsum(np.bincount(parents + 1, minlength=len(parents) + 1))


def levels_of(first_child: Ints) -> list[slice]:
    bounds = [0]
    while bounds[-1] < len(first_child) - 1:
        bounds.append(int(first_child[bounds[-1]]))
    return [slice(start, stop) for start, stop in pairwise(bounds)]


def gather_up(values: Array, parents: Ints, levels: list[slice], combine: np.ufunc) -> Array:
    """Combine each node's value with those of all the nodes below it."""
    totals = values.copy()
    for level in levels[:0:-1]:
        combine.at(totals, parents[level], totals[level].copy())
    return totals


def level_order(parents: Ints, branches: Ints) -> tuple[Ints, Ints]:
    """Give the indices that put nodes in level order, and each node's parent in that order."""
    by_parent, first_child = np.lexsort((branches, parents)), first_children(parents)
    levels = [by_parent[: first_child[0]]]
    while len(above := levels[-1]):
        levels.append(by_parent[ranges(first_child[above], np.diff(first_child)[above])])
    order = np.concatenate(levels)
    return order, np.append(np.argsort(order), NONE)[parents[order]]
