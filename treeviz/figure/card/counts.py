"""Fractional counts are rounded together, so that branches add up to their split."""

from collections.abc import Sequence
from math import fsum
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from treeviz.base.digits import amount
from treeviz.base.segments import Floats, Ints
from treeviz.tree.node import Node
from treeviz.tree.tree import Tree
from treeviz.wording.wording import Wording

# A smaller table is checked by hand, so each of its counts keeps its own nearest digits.
_LARGE = 100


class RoundedCounts(NamedTuple):
    decimals: int
    sizes: Floats
    """Each node holds this many samples."""
    classes: Floats
    """There is a weight for each item of the tree's `observed.classes`."""

    def text(self, count: float) -> str:
        """Write a count of some samples, which may have been rounded down to nothing."""
        return amount(count, self.decimals) if count else f"<{10**-self.decimals:g}"

    def size(self, nodes: Sequence[Node]) -> str:
        sizes = [self.sizes.item(node.index) for node in nodes if node.n_samples]
        return self.text(fsum(sizes)) if sizes else "0"

    def of_classes(self, nodes: Sequence[Node]) -> dict[str, float]:
        tree = nodes[0].tree
        weights, items = np.zeros(len(tree.schema.classes)), tree.observed.classes
        for span in (items.span_of(node.index) for node in nodes if node.weight):
            weights[items.label[span]] += self.classes[span]
        return dict(zip(tree.schema.classes, weights.tolist(), strict=True))


_known: WeakKeyDictionary[Tree, dict[tuple[int, bool], RoundedCounts]] = WeakKeyDictionary()


def counts_of(tree: Tree, say: Wording, is_rough: bool = False) -> RoundedCounts:
    """Return a tree's counts as cards show them. Rough ones are for cards that list no classes."""
    known, key = _known.setdefault(tree, {}), (say.precision, is_rough)
    if key not in known:
        known[key] = _rounded(tree, *key)
    return known[key]


def _rounded(tree: Tree, precision: int, is_rough: bool) -> RoundedCounts:
    items, parents = tree.observed.classes, tree.stored.parent
    starts = [level.start for level in tree.levels]
    if is_rough:
        decimals = int(tree.root.n_samples < _LARGE)
        return RoundedCounts(
            decimals, _apportion(tree.n_samples, parents, starts, decimals), items.weight
        )
    if tree.root.weight < _LARGE:
        return RoundedCounts(max(precision, 1), tree.n_samples, items.weight)
    decimals, width = max(precision - 2, 1), len(tree.schema.classes) or 1
    above = np.searchsorted(
        items.owners * width + items.label, parents[items.owners] * width + items.label
    )
    classes = _apportion(items.weight, above, items.owners.searchsorted(starts).tolist(), decimals)
    if tree.schema.classes and not tree.samples.is_weighted:
        return RoundedCounts(decimals, items.total(classes), classes)
    return RoundedCounts(decimals, _apportion(tree.n_samples, parents, starts, decimals), classes)


def _apportion(counts: Floats, parents: Ints, starts: list[int], decimals: int) -> Floats:
    """Round by largest remainders, a level at a time: 546 parts into 118.5 and 427.5 as 119, 427.

    `starts` has the index at which each level begins.
    """
    exact = (counts * 10**decimals).round(6)
    units = exact.round()
    if (units == exact).all():
        return counts
    for level in map(slice, starts[1:], [*starts[2:], None]):
        above, family = np.unique(parents[level], return_inverse=True)
        remainders, floors = np.modf(exact[level])
        # Rows whose value has no branch stay at the split.
        staying = (exact[above] - np.bincount(family, exact[level])).round()
        spare = units[above] - staying - np.bincount(family, floors)
        order = np.lexsort((-remainders, family))
        ranks = np.argsort(order) - np.searchsorted(family[order], family)
        units[level] = floors + ((ranks < spare[family]) & (remainders > 0))
    rounded: Floats = units / 10**decimals
    return rounded
