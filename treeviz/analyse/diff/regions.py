"""Where two trees disagree, found by walking both at once.

A *region* is the complete rows that reach one node of each tree. Regions are cut at the shallower
of the two nodes until both trees have settled on a class.
"""

from dataclasses import dataclass, replace

import numpy as np

from treeviz.analyse.diff.alignment import Alignment, PairedNodes, follow
from treeviz.analyse.diff.flips import Flips
from treeviz.analyse.diff.vocabulary import Side
from treeviz.base.segments import Flags, Floats, Ints, find, owners, ranges, tally
from treeviz.tree.columns import NONE, Columns

MAX_REGIONS = 5_000
# Two unrelated trees can cut each other into nodes x nodes regions, so only the heaviest go on.
_OPEN_REGIONS = 30_000
_OPEN_BOUNDS = 2_000_000
# A branch that no sample took still needs a rank among its like.
_TRACE = 1e-3


@dataclass(frozen=True, eq=False)
class Regions(Columns):
    """`index`, `empty_branch` and `is_settled` have a column per tree, the old one first."""

    weight: Floats
    """Of the samples inside, estimated from the shares of the branches."""
    index: Ints
    empty_branch: Ints
    is_settled: Flags
    low: Floats
    """A column per tested attribute: low < value <= high, or low = high = a category."""
    high: Floats


class Search:
    def __init__(self, alignment: Alignment) -> None:
        self._vocabulary = vocabulary = alignment.vocabulary
        self._sides = vocabulary.old, vocabulary.new
        self._is_uniform = [_is_uniform(side) for side in self._sides]
        splits = np.concatenate([side.splits for side in self._sides])
        self.attributes = np.flatnonzero(np.bincount(splits[splits != NONE], minlength=1))
        alike = alignment.decides_alike & alignment.old.is_stored & alignment.new.is_stored
        self._twins = np.full(len(vocabulary.old.splits), NONE)
        self._twins[alignment.old.index[alike]] = alignment.new.index[alike]
        self.is_complete = True

    def disagreements(self, flips: Flips | None) -> Regions:
        """The heaviest first. With `flips`, the weights are counted and not estimated."""
        regions, tallied = self._everything(), None if flips is None else self._by_region(flips)
        found = [regions.take(slice(0))]
        while len(regions):
            regions = regions.take(self._twins[regions.index[:, 0]] != regions.index[:, 1])
            is_done = regions.is_settled.all(axis=1)
            was, now = self.labels(regions)
            found.append(regions.take(is_done & (was != now)))
            regions, cutters = self._affordable(regions, np.flatnonzero(~is_done))
            regions = Regions.join([self._cut(regions.take(cutters == at), at) for at in (0, 1)])
            if len(found) > 8:
                found = [self._ranked(Regions.join(found), tallied)]
        regions = self._ranked(Regions.join(found), tallied)
        return replace(regions, weight=self._counted(regions, *tallied)) if tallied else regions

    def labels(self, regions: Regions) -> list[Ints]:
        return [side.labels[regions.index[:, at]] for at, side in enumerate(self._sides)]

    def _everything(self) -> Regions:
        total = max(side.tree.stored.weight[0] for side in self._sides)
        unbounded = np.full((1, len(self.attributes)), np.inf)
        is_settled = np.array([[is_uniform[0] for is_uniform in self._is_uniform]])
        roots = np.zeros((1, 2), dtype=np.int64)
        return Regions(np.array([total]), roots, roots + NONE, is_settled, -unbounded, unbounded)

    def _affordable(self, regions: Regions, waiting: Ints) -> tuple[Regions, Flags]:
        """The regions to cut next, and which tree cuts each."""
        (old, new), index = self._sides, regions.index[waiting]
        is_settled = regions.is_settled[waiting]
        is_deeper = old.tree.depths[index[:, 0]] > new.tree.depths[index[:, 1]]
        cutters = is_settled[:, 0] | (is_deeper & ~is_settled[:, 1])
        splits = np.where(cutters, new.splits[index[:, 1]], old.splits[index[:, 0]])
        columns = np.searchsorted(self.attributes, splits)
        is_fixed = regions.low[waiting, columns] == regions.high[waiting, columns]
        pieces = np.where(is_fixed, 1, self._vocabulary.value_counts[splits])
        room = min(_OPEN_REGIONS, _OPEN_BOUNDS // max(len(self.attributes), 1))
        if pieces.sum() > room:
            order = _by_weight(regions.weight[waiting])
            kept = order[: np.searchsorted(np.cumsum(pieces[order]), room) + 1]
            self.is_complete &= len(kept) == len(waiting)
            waiting, cutters = waiting[kept], cutters[kept]
        return regions.take(waiting), cutters

    def _cut(self, regions: Regions, at: int) -> Regions:
        """Cut each region into the branches of one tree's node that it can reach."""
        side, nodes = self._sides[at], regions.index[:, at]
        splits, thresholds = side.splits[nodes], side.thresholds[nodes]
        columns, is_numeric = np.searchsorted(self.attributes, splits), ~np.isnan(thresholds)
        low, high = (bound[np.arange(len(nodes)), columns] for bound in (regions.low, regions.high))
        last_values = self._vocabulary.value_counts[splits] - 1
        first = np.where(is_numeric, low >= thresholds, np.maximum(low, 0)).astype(np.int64)
        last = np.where(is_numeric, high > thresholds, np.minimum(high, last_values)).astype(int)
        source, values = owners(last - first + 1), ranges(first, last - first + 1)

        cut = regions.take(source)
        is_numeric, thresholds, low, high = (a[source] for a in (is_numeric, thresholds, low, high))
        cells = np.arange(len(cut)), columns[source]
        above, below = np.maximum(low, thresholds), np.minimum(high, thresholds)
        cut.low[cells] = np.where(is_numeric, np.where(values == 1, above, low), values)
        cut.high[cells] = np.where(is_numeric, np.where(values == 0, below, high), values)
        children = follow(side, self._vocabulary, nodes[source], values)
        shares = children.of(side.tree.stored.share, 0) + _TRACE / side.tree.stored.weight[0]
        cut.weight[:] *= shares / np.bincount(source, shares)[source]
        # At a value that it has never seen, a tree answers with the label of the node itself.
        cut.index[:, at] = np.where(children.index == NONE, nodes[source], children.index)
        cut.empty_branch[:, at] = children.empty_branch
        cut.is_settled[:, at] = children.of(self._is_uniform[at], True)
        return cut

    def _ranked(self, regions: Regions, tallied: tuple[Ints, Floats] | None) -> Regions:
        order = _by_weight(regions.weight)
        if tallied:
            order = order[_by_weight(self._counted(regions, *tallied)[order])]
        self.is_complete &= len(order) <= MAX_REGIONS
        return regions.take(order[:MAX_REGIONS])

    def _key(self, old_numbers: Ints, new_numbers: Ints) -> Ints:
        return old_numbers * (int(self._sides[1].tree.sizes[0]) + 1) + new_numbers

    def _by_region(self, flips: Flips) -> tuple[Ints, Floats]:
        """A flipped sample is in the region of its two leaves."""
        keys = self._key(self._settling(0, flips.old_leaf), self._settling(1, flips.new_leaf))
        return tally(keys, flips.weight)

    def _counted(self, regions: Regions, occurring: Ints, weights: Floats) -> Floats:
        was, now = (
            PairedNodes(regions.index[:, at], regions.empty_branch[:, at]).numbers(side)
            for at, side in enumerate(self._sides)
        )
        keys, firsts = np.unique(self._key(was, now), return_index=True)
        places, counted = find(keys, occurring), np.zeros(len(regions))
        counted[firsts[places[places != NONE]]] = weights[places != NONE]
        return counted

    def _settling(self, at: int, numbers: Ints) -> Ints:
        """The number of the node where a tree settles, on the way to each of these."""
        tree, is_uniform = self._sides[at].tree, self._is_uniform[at]
        is_top = is_uniform & (~is_uniform[tree.stored.parent] | (tree.stored.parent == NONE))
        tops = np.flatnonzero(is_top)
        tops = tops[np.argsort(tree.numbers[tops])]
        nearest = tops[np.searchsorted(tree.numbers[tops], numbers, side="right") - 1]
        top = tree.numbers[nearest]
        return np.where((top <= numbers) & (numbers < top + tree.sizes[nearest]), top, numbers)


def _by_weight(weights: Floats) -> Ints:
    # Single precision keeps noise in the last bits from choosing between equals.
    return np.argsort(-(weights / weights.max(initial=1)).astype(np.float32), kind="stable")


def _is_uniform(side: Side) -> Flags:
    """Per node: whether its whole subtree predicts one class."""
    nodes = side.tree.stored
    is_turn = nodes.label[1:] != nodes.label[nodes.parent[1:]]
    return side.tree.sum_up(np.bincount(nodes.parent[1:][is_turn], minlength=len(nodes))) == 0
