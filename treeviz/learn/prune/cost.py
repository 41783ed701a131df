"""Cost-complexity pruning: a tree costs its leaves' mean impurity, plus alpha for each leaf."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from treeviz.base.segments import Floats, Ints
from treeviz.tree.model import Model, Reason
from treeviz.tree.pruning import CostPath, Cuts, Verdicts
from treeviz.tree.records import Records
from treeviz.tree.ties import TOLERANCE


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
        owners, alphas = links.node - level.start, links.removed / links.added

        def with_higher_alpha(some: Ints, removed: Floats, added: Floats) -> Ints:
            at = owners[some]
            return some[alphas[some] * added[at] >= removed[at] * (1 - TOLERANCE)]

        # Taking links in raises a split's own alpha, which may then pass that of some of them.
        taken = with_higher_alpha(np.arange(len(links)), own_removed, own_added)
        while True:
            at = owners[taken]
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
