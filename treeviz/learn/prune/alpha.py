"""One pass of some rows gives the error of every tree on a cost path."""

from typing import NamedTuple

import numpy as np

from treeviz.base.segments import (
    Floats,
    Ints,
    groups_of,
    lengths_of,
    owners,
    running_totals,
    stable_sort,
    starts_of,
)
from treeviz.learn.prune.cost import WeakestLinks
from treeviz.learn.targets import target_of
from treeviz.table.table import Table
from treeviz.tree.entries import Entries
from treeviz.tree.model import Model
from treeviz.tree.predict import route
from treeviz.tree.pruning import CostPath
from treeviz.tree.ties import TOLERANCE

# Rows x classes at a time. Each row has an answer for every node that it passes.
_ANSWERS = 1 << 15
# A pass also takes time for every node, so there must not be more of them in a larger tree.
_MOST_PASSES = 64


def typical_alphas(path: CostPath) -> Floats:
    """Pick an alpha in each tree's range: the geometric mean of its ends, as in CART."""
    roots = np.sqrt(path.alpha)
    return np.append(roots[:-1] * roots[1:], np.finfo(float).max)


class LossCurve(NamedTuple):
    """Some rows' loss and its square have these weighted sums, as a rising alpha cuts a tree."""

    alphas: Floats
    """Each step begins here."""
    sums: Floats

    def at(self, alphas: Floats) -> Floats:
        return self.sums[:, np.searchsorted(self.alphas, alphas, side="right") - 1]


def loss_curves(models: Model, table: Table, tests: list[tuple[int, Entries]]) -> list[LossCurve]:
    """Give a curve for each test, which is a root of the models and the rows to pass down it."""
    # A node answers from the first alpha that makes it a leaf, until one does that to its parent.
    own_alphas = WeakestLinks(models).alphas * (1 - TOLERANCE)
    steps, firsts = [], np.empty(len(own_alphas), dtype=np.int64)
    for nodes in groups_of(models.roots):
        alphas, firsts[nodes] = np.unique(own_alphas[nodes], return_inverse=True)
        steps.append(alphas)
    width = max(map(len, steps)) + 1
    ends = np.append(firsts, width - 1)[models.stored.parent]

    tested = Entries.join([rows for _, rows in tests])
    owner = owners(np.array([len(rows) for _, rows in tests]))
    weights = tested.weight * table.samples.class_factors(models.growth.class_weight)[tested.row]
    roots = np.array([root for root, _ in tests])[owner]
    changes = np.zeros((2, len(tests) * width))
    size = max(_ANSWERS // max(len(models.schema.classes), 2), len(tested) // _MOST_PASSES)
    for some in (slice(start, start + size) for start in range(0, len(tested), size)):
        rows, at, losses = _losses(models, table.take(tested.row[some]), roots[some], firsts, ends)
        for total, sums in zip(changes, (losses, losses * losses), strict=True):
            change = np.diff(sums * weights[some][rows], prepend=0)
            np.add.at(total, owner[some][rows] * width + at, change)
    sums = np.cumsum(changes.reshape(2, len(tests), width), axis=2)
    return [LossCurve(steps[root], sums[:, at]) for at, (root, _) in enumerate(tests)]


def _losses(
    models: Model, table: Table, roots: Ints, firsts: Ints, ends: Ints
) -> tuple[Ints, Ints, Floats]:
    """List each row, the steps at which its loss changes, and its loss after each change.

    A node adds its error to the row's from its first step until its end, so every row ends at 0.
    """
    answering, spans = [], []
    for entries, stops, _ in route(models, table, roots):
        span = np.array([firsts[entries.node] * ~stops, ends[entries.node]])
        answers = np.flatnonzero(span[0] < span[1])
        answering.append(entries[answers])
        spans.append(span.take(answers, axis=1))
    entries, width = Entries.join(answering), int(ends.max()) + 1
    errors = target_of(table.samples).errors(models, entries)
    keys, order = stable_sort((entries.row * width + np.hstack(spans)).ravel())
    rows = keys // width
    starts = starts_of(rows)
    errors = np.hstack([errors, -errors]).take(order, axis=1)
    errors = running_totals(errors, starts, lengths_of(starts, len(rows)))
    errors[:, np.append(starts[1:], len(rows)) - 1] = 0
    return rows, keys - rows * width, np.square(errors).sum(axis=0)
