"""The rules of a diff say where two trees disagree. They are found by walking both at once.

A region is the complete rows that reach one node of each tree. Regions are cut at the shallower of
the two nodes until both trees have settled on a prediction, and then merged into short rules.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import chain, repeat
from math import inf

import numpy as np

from treeviz.analyse.diff.alignment import Alignment, PairedNodes, follow
from treeviz.analyse.diff.samples import Flips, shift_of
from treeviz.analyse.diff.vocabulary import Vocabulary
from treeviz.analyse.rules import (
    Allowed,
    CodedRule,
    Interval,
    conditions,
    heaviest_first,
    is_uniform,
    joined,
    rule_text,
    totals,
)
from treeviz.base.segments import Array, Flags, Floats, Ints, find, owners
from treeviz.table.schema import Attribute
from treeviz.tree.condition import Condition
from treeviz.tree.records import NONE, Records

MAX_REGIONS = 5_000
# Two unrelated trees can cut each other into nodes x nodes regions, so only the heaviest go on.
_OPEN_REGIONS = 30_000
_OPEN_BOUNDS = 2_000_000
# A branch that no sample took still needs a rank among its like.
_TRACE = 1e-3


# Where the regions are too many to find them all, this many of the heaviest become rules.
_PARTIAL_REGIONS = 200


@dataclass(frozen=True)
class DiffRule:
    conditions: tuple[Condition, ...]
    old: str | float
    new: str | float
    weight: float
    """The samples that the rule covers have this total weight."""
    n_samples: float

    @property
    def shift(self) -> float | None:
        """The shift is how far a predicted number moved."""
        return shift_of(self.old, self.new)

    def __str__(self) -> str:
        return rule_text(self.conditions, self.old, self.new)


@dataclass(frozen=True)
class Disagreement:
    rules: list[DiffRule]
    """The heaviest rule comes first."""
    is_complete: bool
    is_estimated: bool
    """Estimated weights come from the branches' shares, for want of the samples' cells."""
    flip_rules: Ints
    """Each flip is under the rule with this index, or NONE, as when it ends in several leaves."""


@dataclass(frozen=True, eq=False)
class Regions(Records):
    """`index`, `empty_branch` and `is_settled` have a column per tree, the old one first."""

    weight: Floats
    """The weight of the samples inside is estimated from the shares of the branches."""
    index: Ints
    empty_branch: Ints
    is_settled: Flags
    allowed: Array
    """Each tested attribute has a column, which holds an Interval, a set, or None for all."""


class RegionSearch:
    """With `flips`, the search counts each region's samples. Without them, it estimates."""

    def __init__(self, alignment: Alignment, flips: Flips | None) -> None:
        self._vocabulary = vocabulary = alignment.vocabulary
        self._sides = vocabulary.old, vocabulary.new
        self._is_uniform = [is_uniform(side.tree, side.tree.answers) for side in self._sides]
        splits = np.concatenate([side.splits for side in self._sides])
        self._tested = np.unique(splits[splits != NONE])
        self._parts = cache(self._parts_of)
        alike = alignment.predicts_alike & alignment.old.is_stored & alignment.new.is_stored
        self._twins = np.full(len(vocabulary.old.splits), NONE)
        self._twins[alignment.old.index[alike]] = alignment.new.index[alike]
        self._flips = flips
        self.is_complete = True

    def disagreements(self) -> Regions:
        """The regions where the trees disagree come heaviest first."""
        regions = self._everything()
        found = [regions.take(slice(0))]
        while len(regions):
            are_twins = self._twins[regions.index[:, 0]] == regions.index[:, 1]
            regions = regions.take(~are_twins)
            is_done = regions.is_settled.all(axis=1)
            disagree = self._vocabulary.differ(*self.predictions(regions))
            found.append(regions.take(is_done & disagree))
            regions, cutters = self._affordable(regions, np.flatnonzero(~is_done))
            regions = Regions.join([self._cut(regions.take(cutters == at), at) for at in (0, 1)])
            if len(found) > 8:
                found = [self._heaviest(Regions.join(found))]
        return self._heaviest(Regions.join(found))

    def sizes(self, regions: Regions) -> tuple[Floats, Floats]:
        """A region's weight and count are those of its flips, or its share of the larger table."""
        if self._flips is None:
            most = max(side.tree.root.n_samples for side in self._sides)
            return regions.weight, regions.weight * (most / self._everything().weight.item())
        found = self.regions_of_flips(regions)
        flips, inside = self._flips.take(found != NONE), found[found != NONE]
        return (
            np.bincount(inside, flips.weight, len(regions)).astype(float),
            np.bincount(inside, flips.n_samples, len(regions)).astype(float),
        )

    def regions_of_flips(self, regions: Regions) -> Ints:
        """Find the index of each flip's region, or NONE."""
        if self._flips is None:
            return np.empty(0, dtype=np.int64)
        was, now = (
            PairedNodes(regions.index[:, at], regions.empty_branch[:, at]).numbers(side)
            for at, side in enumerate(self._sides)
        )
        keys, firsts = np.unique(self._key(was, now), return_index=True)
        return np.append(firsts, NONE)[find(keys, self._flip_keys)]

    def predictions(self, regions: Regions) -> list[Array]:
        return [side.predictions[regions.index[:, at]] for at, side in enumerate(self._sides)]

    def tests(self, regions: Regions) -> list[dict[int, Allowed]]:
        """A region's tests say what it allows of each attribute that bounds it."""
        tested = self._tested.tolist()
        return [
            {at: allowed for at, allowed in zip(tested, row, strict=True) if allowed is not None}
            for row in regions.allowed.tolist()
        ]

    def _everything(self) -> Regions:
        total = np.array([max(side.tree.statistics.weight[0] for side in self._sides)])
        is_settled = np.array([[each[0] for each in self._is_uniform]])
        roots = np.zeros((1, 2), dtype=np.int64)
        allowed = np.full((1, len(self._tested)), None)
        return Regions(total, roots, roots + NONE, is_settled, allowed)

    def _affordable(self, regions: Regions, waiting: Ints) -> tuple[Regions, Flags]:
        """Choose the regions to cut next, and which tree cuts each."""
        (old, new), index = self._sides, regions.index[waiting]
        is_settled = regions.is_settled[waiting]
        is_deeper = old.tree.depths[index[:, 0]] > new.tree.depths[index[:, 1]]
        cutters = is_settled[:, 0] | (is_deeper & ~is_settled[:, 1])
        splits = np.where(cutters, new.splits[index[:, 1]], old.splits[index[:, 0]])
        branch_counts = new.tree.branch_counts[index[:, 1]], old.tree.branch_counts[index[:, 0]]
        pieces = np.where(cutters, *branch_counts)
        allowed = regions.allowed[waiting, np.searchsorted(self._tested, splits)].tolist()
        sizes = [len(each) if isinstance(each, frozenset) else inf for each in allowed]
        pieces = np.minimum(pieces, sizes)
        limit = min(_OPEN_REGIONS, _OPEN_BOUNDS // max(len(self._tested), 1))
        if pieces.sum() > limit:
            order = _by_weight(regions.weight[waiting])
            kept = order[: np.searchsorted(np.cumsum(pieces[order]), limit) + 1]
            self.is_complete &= len(kept) == len(waiting)
            waiting, cutters = waiting[kept], cutters[kept]
        return regions.take(waiting), cutters

    def _cut(self, regions: Regions, at: int) -> Regions:
        """Cut each region into the branches of one tree's node that it can reach."""
        side, nodes = self._sides[at], regions.index[:, at]
        columns = np.searchsorted(self._tested, side.splits[nodes])
        allowed = regions.allowed[np.arange(len(nodes)), columns].tolist()
        parts = list(map(self._parts, repeat(at), nodes.tolist(), allowed))
        source = owners(np.fromiter(map(len, parts), np.int64))
        cut = self._moved_down(
            regions, at, source, np.fromiter(chain.from_iterable(parts), np.int64)
        )
        narrowed = chain.from_iterable(each.values() for each in parts)
        cut.allowed[np.arange(len(cut)), columns[source]] = np.fromiter(narrowed, object)
        return cut

    def _parts_of(self, at: int, node: int, allowed: Allowed | None) -> Mapping[int, Allowed]:
        """Part what a region allows of a node's attribute among the branches that it reaches."""
        side = self._sides[at]
        values = self._vocabulary.attributes[side.splits[node]].values
        if values is not None:
            codes = allowed if isinstance(allowed, frozenset) else frozenset(range(len(values)))
            return side.by_branch(node, codes)
        parts = Interval(*allowed or ()).cut(side.thresholds.item(node))
        return {branch: part for branch, part in enumerate(parts) if part.low < part.high}

    def _moved_down(self, regions: Regions, at: int, source: Ints, branches: Ints) -> Regions:
        """Copy each `source` region one step down a branch of one tree."""
        side, cut = self._sides[at], regions.take(source)
        nodes = cut.index[:, at].copy()
        children = follow(side, nodes, branches)
        shares = children.of(side.tree.stored.share, 0) + _TRACE / side.tree.statistics.weight[0]
        cut.weight[:] *= shares / np.bincount(source, shares)[source]
        # At a value that a node has never seen, the tree answers as the node itself would.
        cut.index[:, at] = np.where(children.index == NONE, nodes, children.index)
        cut.empty_branch[:, at] = children.empty_branch
        cut.is_settled[:, at] = children.of(self._is_uniform[at], True)
        return cut

    def _heaviest(self, regions: Regions) -> Regions:
        # The estimates settle the order of regions that hold equally many flips.
        order = _by_weight(regions.weight)
        order = order[_by_weight(self.sizes(regions)[0][order])]
        self.is_complete &= len(order) <= MAX_REGIONS
        return regions.take(order[:MAX_REGIONS])

    def _key(self, old_numbers: Ints, new_numbers: Ints) -> Ints:
        return old_numbers * (int(self._sides[1].tree.sizes[0]) + 1) + new_numbers

    @cached_property
    def _flip_keys(self) -> Ints:
        """A flipped sample is in the region of its two leaves."""
        flips = self._flips
        assert flips is not None
        return self._key(self._settling(0, flips.old_leaf), self._settling(1, flips.new_leaf))

    def _settling(self, at: int, numbers: Ints) -> Ints:
        """Find the number of the first uniform node on the path to each of these nodes."""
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


def disagreement(alignment: Alignment, flips: Flips | None) -> Disagreement:
    vocabulary, search = alignment.vocabulary, RegionSearch(alignment, flips)
    top_down = _tested_top_down(vocabulary)
    if len({vocabulary.attributes[at].name for at in top_down}) < len(top_down):
        # The trees test one column in two ways that cannot be compared, such as kg and g.
        return Disagreement([], False, flips is None, np.full(len(flips or ()), NONE))
    regions = search.disagreements()
    regions = regions if search.is_complete else regions.take(slice(_PARTIAL_REGIONS))
    was, now = (each.tolist() for each in search.predictions(regions))
    coded = [
        CodedRule(at, (was[at], now[at]), tests, (at,))
        for at, tests in enumerate(search.tests(regions))
    ]
    weights, counts = search.sizes(regions)
    coded = heaviest_first(_merged(coded, vocabulary.attributes, top_down[::-1]), weights)

    def named(rule: CodedRule, weight: float, count: float) -> DiffRule:
        found: list[Condition] = []
        for at in filter(rule.tests.__contains__, top_down):
            margin = _margin(rule.tests[at])
            found += conditions(vocabulary.attributes[at], rule.tests[at], (margin, margin))
        old, new = map(vocabulary.prediction, rule.answer)
        return DiffRule(tuple(found), old, new, weight, count)

    rules = list(map(named, coded, totals(coded, weights), totals(coded, counts)))
    # The extra item answers for the flips that are in no region.
    region_rules = np.full(len(regions) + 1, NONE)
    for at, rule in enumerate(coded):
        region_rules[list(rule.covers)] = at
    flip_rules = region_rules[search.regions_of_flips(regions)]
    return Disagreement(rules, search.is_complete, flips is None, flip_rules)


def _tested_top_down(vocabulary: Vocabulary) -> list[int]:
    sides = vocabulary.new, vocabulary.old
    splits = np.concatenate([side.splits for side in sides])
    depths = np.concatenate([side.tree.depths for side in sides])
    in_order = splits[np.argsort(depths, kind="stable")]
    return list(dict.fromkeys(in_order[in_order != NONE].tolist()))


def _merged(
    rules: list[CodedRule], attributes: Sequence[Attribute], order: list[int]
) -> list[CodedRule]:
    """Join rules of one answer that differ in one attribute alone, until none do."""
    count = 0
    while count != len(rules):
        count = len(rules)
        for at in order:
            values = attributes[at].values
            everything = Interval() if values is None else frozenset(range(len(values)))
            testing = [rule for rule in rules if at in rule.tests]
            rules = [rule for rule in rules if at not in rule.tests]
            for rule in joined(testing, at):
                if rule.tests[at] == everything:
                    del rule.tests[at]
                rules.append(rule)
    return rules


def _margin(allowed: Allowed) -> float:
    """The short form of an interval's end may stray this far, and the rule stays true."""
    if not isinstance(allowed, Interval):
        return inf
    return min(allowed.high - allowed.low, *map(abs, allowed)) * 1e-6
