"""Choosing alpha: the errors of every tree on a cost path, from one pass of the rows."""

from dataclasses import replace

import numpy as np

from treeviz.base.segments import Floats, Ints, lengths_of, running_totals, stable_sort, starts_of
from treeviz.learn.prune.cost import WeakestLinks
from treeviz.learn.targets import target_of
from treeviz.table.table import Table
from treeviz.tree.entries import Entries
from treeviz.tree.model import Model
from treeviz.tree.predict import route
from treeviz.tree.pruning import CostPath
from treeviz.tree.records import NONE
from treeviz.tree.ties import TOLERANCE

# Rows x classes at a time. Each row has an answer for every node that it passes.
_ANSWERS = 1 << 13
# A pass also takes time for every node, so there must not be more of them in a larger tree.
_MOST_PASSES = 64


def typical_alphas(path: CostPath) -> Floats:
    """One within each tree's range: the geometric mean of its ends, as in CART."""
    roots = np.sqrt(path.alpha)
    return np.append(roots[:-1] * roots[1:], np.finfo(float).max)


def with_choice(path: CostPath, losses: Floats, weight: float, samples: float) -> CostPath:
    """Choose the smallest tree within one standard error of the best. See `path_losses`."""
    error, squares = np.maximum(losses / weight, 0)
    standard_error = np.sqrt(np.maximum(squares - error * error, 0) / samples)
    best = np.argmin(error)
    within = error <= error[best] + standard_error[best] + TOLERANCE * error[-1]
    chosen = np.arange(len(path)) == np.flatnonzero(within)[-1]
    return replace(path, error=error, standard_error=standard_error, chosen=chosen)


def path_losses(tree: Model, table: Table, tested: Entries, alphas: Floats) -> Floats:
    """At each alpha: the weighted sums of the loss and of its square, over some rows.

    `tested` gives each row, the root that it starts from, and its weight.
    """
    # A node answers from the first alpha that makes it a leaf, until one does that to its parent.
    firsts = np.searchsorted(alphas, WeakestLinks(tree).alphas * (1 - TOLERANCE))
    parents = tree.stored.parent
    ends = np.where(parents == NONE, len(alphas), firsts[parents])
    changes = np.zeros((2, len(alphas) + 1))
    factors = table.samples.class_factors(tree.growth.class_weight)
    tested = replace(tested, weight=tested.weight * factors[tested.row])
    size = max(_ANSWERS // max(len(tree.schema.classes), 2), len(tested) // _MOST_PASSES)
    for start in range(0, len(tested), size):
        some = tested.take(slice(start, start + size))
        changes += _changes(tree, table.take(some.row), some, firsts, ends, len(alphas) + 1)
    return np.cumsum(changes[:, :-1], axis=1)


def _changes(
    tree: Model, table: Table, tested: Entries, firsts: Ints, ends: Ints, width: int
) -> Floats:
    """How the two sums change from each alpha to the next."""
    events = []
    for arrivals in route(tree, table, tested.node):
        entries = arrivals.entries
        begin, end = np.where(arrivals.stops, 0, firsts[entries.node]), ends[entries.node]
        entries, begin, end = entries.take(begin < end), begin[begin < end], end[begin < end]
        events.append(Entries(entries.row * width + begin, entries.node, entries.weight))
        events.append(Entries(entries.row * width + end, entries.node, -entries.weight))
    parts = Entries.join(events)
    parts = parts.take(stable_sort(parts.row)[1])
    rows, steps = np.divmod(parts.row[starts_of(parts.row)], width)
    target, starts = target_of(table.samples), starts_of(rows)
    answers = target.answers(tree, parts, parts.row // width)
    answers = running_totals(answers.T, starts, lengths_of(starts, len(rows))).T
    losses = target.losses(answers, rows)
    sums = np.array([losses, losses * losses]) * tested.weight[rows]
    changes = np.diff(sums, prepend=0)
    changes[:, starts] = sums[:, starts]
    return np.array([np.bincount(steps, each, width) for each in changes])
