"""Cost-complexity pruning: a tree costs its leaves' mean impurity, plus alpha for each leaf.

The weakest links give the tree at every alpha, and one pass of some rows gives the error of each.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from treeviz.base.segments import (
    Array,
    Floats,
    Ints,
    Segments,
    groups_of,
    lengths_of,
    owners,
    running_totals,
    stable_sort,
    starts_of,
)
from treeviz.learn.targets import target_of
from treeviz.table.table import Table
from treeviz.tree.entries import Entries
from treeviz.tree.model import Model, Reason
from treeviz.tree.predict import route
from treeviz.tree.pruning import CostPath, Cuts, Verdicts
from treeviz.tree.records import Records
from treeviz.tree.ties import TOLERANCE

# Rows x classes at a time. Each row has an answer for every node that it passes.
_ANSWERS = 1 << 15
# A pass also takes time for every node, so there must not be more of them in a larger tree.
_MOST_PASSES = 64


@dataclass(frozen=True, eq=False)
class _Links(Records):
    """A link is a set of splits that are cut together, and hangs from an ancestor `node`."""

    node: Ints
    removed: Floats
    """They remove this much impurity."""
    added: Floats
    """They add this many leaves."""


class WeakestLinks:
    """This finds the alpha at which each split is no longer worth its leaves."""

    def __init__(self, tree: Model) -> None:
        self._tree = tree
        self._scale = 1 / tree.class_weighted.weight[tree.roots]
        self._own_cost = tree.class_weighted.weight * tree.impurities * self._scale
        removed = tree.impurity_removed * self._scale
        self._own_removed = np.where(removed > 1e-12 * self._own_cost, removed, 0)
        self._own_added = np.maximum(tree.branch_counts - 1.0, 0)
        self._removed, self._added = self._own_removed.copy(), self._own_added.copy()
        links = _Links(np.empty(0, dtype=np.int64), np.empty(0), np.empty(0))
        for level in reversed(tree.levels):
            links = self._absorb(level, links)
            links = replace(links, node=tree.stored.parent[links.node])

    def _absorb(self, level: slice, links: _Links) -> _Links:
        """Cutting a split also cuts those below it that have a higher alpha, so they count too."""
        own_removed, own_added = self._own_removed[level], self._own_added[level]
        nodes, alphas = links.node - level.start, links.removed / links.added

        def with_higher_alpha(some: Ints, removed: Array, added: Array) -> Ints:
            at = nodes[some]
            return some[alphas[some] * added[at] >= removed[at] * (1 - TOLERANCE)]

        # Taking links in raises a split's own alpha, which may then pass that of some of them.
        taken = with_higher_alpha(np.arange(len(links)), own_removed, own_added)
        while True:
            at = nodes[taken]
            removed = own_removed + np.bincount(at, links.removed[taken], len(own_removed))
            added = own_added + np.bincount(at, links.added[taken], len(own_added))
            still_higher = with_higher_alpha(taken, removed, added)
            if len(still_higher) == len(taken):
                break
            taken = still_higher
        self._removed[level], self._added[level] = removed, added
        inner = level.start + np.flatnonzero(added)
        remaining = np.ones(len(links), dtype=bool)
        remaining[taken] = False
        joined = _Links(inner, self._removed[inner], self._added[inner])
        return _Links.join([links.take(remaining), joined])

    @cached_property
    def alphas(self) -> Floats:
        """From this alpha each node is a leaf, or gone. It is infinite at a given split."""
        tree = self._tree
        alphas = self._removed / np.maximum(self._added, 1)
        alphas[tree.is_inner & ~tree.may_be_cut] = np.inf
        for level in tree.levels[1:]:
            alphas[level] = np.minimum(alphas[level], alphas[tree.stored.parent[level]])
        return alphas

    def cuts(self, alpha: Floats) -> Cuts:
        """List the splits that a rising alpha cuts before those above. `alpha` is by node."""
        tree, alphas, parents = self._tree, self.alphas, self._tree.stored.parent
        is_cut = alphas * (1 - TOLERANCE) <= alpha
        precedes_parent = alphas < np.append(alphas, np.inf)[parents] * (1 - TOLERANCE)
        is_first = precedes_parent | (is_cut & ~np.append(is_cut, False)[parents])
        nodes = np.flatnonzero(tree.may_be_cut & is_first)
        nodes = nodes[np.lexsort((-tree.depths[nodes], alphas[nodes]))]
        return replace(Cuts.of(nodes, Reason.COST_PRUNED), is_made=is_cut[nodes])

    def verdicts(self) -> Verdicts:
        as_leaf = np.where(self._tree.may_be_cut, self._own_cost, np.nan)
        return replace(
            Verdicts.blank(len(as_leaf)),
            as_leaf=as_leaf,
            as_split=np.maximum(as_leaf - self._removed, 0),
            leaves=self._added.astype(np.int64) + 1,
        )

    def path(self, root: int = 0) -> CostPath:
        """Give the cost path of one tree, not yet cross-validated."""
        inner = np.flatnonzero(self._tree.is_inner & (self._tree.roots == root))
        inner = inner[np.argsort(self.alphas[inner], kind="stable")]
        alphas = np.append(0, self.alphas[inner])
        is_last = np.append(alphas[1:] * (1 - TOLERANCE) > alphas[:-1], True) & (alphas < np.inf)

        def still_to_cut(per_split: Floats) -> Floats:
            return np.append(np.cumsum(per_split[inner][::-1])[::-1], 0)[is_last]

        untried = np.full(is_last.sum(), np.nan)
        return CostPath(
            alphas[is_last],
            still_to_cut(self._own_added).astype(np.int64) + 1,
            np.maximum(self._own_cost[root] - still_to_cut(self._own_removed), 0),
            untried,
            untried,
            np.zeros(len(untried), dtype=bool),
        )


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
        rows, first, end, losses = _losses(
            models, table.take(tested.row[some]), roots[some], firsts, ends
        )
        offsets, sums = owner[some][rows] * width, weights[some][rows]
        for total in changes:
            sums *= losses
            np.add.at(total, offsets + first, sums)
            np.subtract.at(total, offsets + end, sums)
    sums = np.cumsum(changes.reshape(2, len(tests), width), axis=2)
    return [LossCurve(steps[root], sums[:, at]) for at, (root, _) in enumerate(tests)]


def _losses(
    models: Model, table: Table, roots: Ints, firsts: Ints, ends: Ints
) -> tuple[Ints, Ints, Ints, Floats]:
    """List each row with a span of steps, from the first until the end, and its loss there."""
    answering, spans = [], []
    for entries, stops, _ in route(models, table, roots):
        span = np.array([firsts[entries.node] * ~stops, ends[entries.node]])
        answers = np.flatnonzero(span[0] < span[1])
        answering.append(entries[answers])
        spans.append(span.take(answers, axis=1))
    entries, span = Entries.join(answering), np.hstack(spans)
    rows, errors = entries.row, target_of(table.samples).errors(models, entries)
    if len(parts := np.flatnonzero(entries.weight < 1)):
        blended, own_span, own_errors = _blended(rows[parts], span[:, parts], errors[:, parts])
        errors[:, parts] = 0
        rows, span = np.append(rows, blended), np.hstack([span, own_span])
        errors = np.hstack([errors, own_errors])
    return rows, span[0], span[1], np.square(errors).sum(axis=0)


def _blended(rows: Ints, spans: Ints, errors: Floats) -> tuple[Ints, Ints, Floats]:
    """The parts of a row answer together, so their errors add up wherever their spans overlap."""
    width = int(spans.max()) + 1
    keys, order = stable_sort((rows * width + spans).ravel())
    rows, steps = np.divmod(keys, width)
    changes = np.hstack([errors, -errors]).take(order, axis=1)
    errors = running_totals(changes, Segments(lengths_of(starts_of(rows), len(rows))))
    return rows[:-1], np.array([steps[:-1], steps[1:]]), errors[:, :-1] * (rows[:-1] == rows[1:])
