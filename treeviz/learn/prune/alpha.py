"""Choosing alpha: the errors of every tree on a cost path, from one pass of the rows."""

from dataclasses import dataclass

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
    """One within each tree's range: the geometric mean of its ends, as in CART."""
    roots = np.sqrt(path.alpha)
    return np.append(roots[:-1] * roots[1:], np.finfo(float).max)


@dataclass(frozen=True, eq=False)
class LossCurve:
    """The weighted sums of some rows' loss and of its square, as alpha rises and cuts a tree."""

    alphas: Floats
    """Where each step begins."""
    sums: Floats

    def at(self, alphas: Floats) -> Floats:
        return self.sums[:, np.searchsorted(self.alphas, alphas, side="right") - 1]


def loss_curves(models: Model, table: Table, tests: list[tuple[int, Entries]]) -> list[LossCurve]:
    """A curve for each test, which is a root of the models and the rows to pass down it."""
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
    tested = Entries(tested.row, np.array([root for root, _ in tests])[owner], weights)
    changes = np.zeros((2, len(tests) * width))
    size = max(_ANSWERS // max(len(models.schema.classes), 2), len(tested) // _MOST_PASSES)
    for some in (slice(start, start + size) for start in range(0, len(tested), size)):
        rows, at, sums = _changes(
            models, table.take(tested.row[some]), tested[some], firsts, ends, width
        )
        for total, part in zip(changes, sums, strict=True):
            np.add.at(total, owner[some][rows] * width + at, part)
    sums = np.cumsum(changes.reshape(2, len(tests), width), axis=2)
    return [LossCurve(steps[root], sums[:, at]) for at, (root, _) in enumerate(tests)]


def _changes(
    tree: Model, table: Table, tested: Entries, firsts: Ints, ends: Ints, width: int
) -> tuple[Ints, Ints, Floats]:
    """Each row and step at which its two sums change, and by how much."""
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
    return rows, steps, changes
