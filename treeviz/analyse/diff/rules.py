"""The rules of a diff say where two trees disagree. They are found by walking both at once.

A region is the complete rows that reach one node of each tree. Regions are cut at the shallower of
the two nodes until both trees have settled on an answer, and then merged into short rules.
"""

from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from heapq import nlargest
from math import inf
from typing import NamedTuple

import numpy as np

from treeviz.analyse.diff.alignment import Alignment, Side
from treeviz.analyse.diff.samples import Outcomes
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
from treeviz.base.segments import Ints
from treeviz.table.schema import Attribute
from treeviz.tree.condition import Condition
from treeviz.tree.records import NONE

# Two unrelated trees can cut each other into nodes x nodes regions, so the search has limits.
_MOST_CUTS = 100_000
_MOST_REGIONS = 5_000
# Past those, it still has this many regions with the most flips, and all with this share of rows.
_HEAVIEST_REGIONS = 200
_HEAVY_SHARE = 1e-3
# A branch that no sample took still needs a rank among its like.
_TRACE = 1e-3


@dataclass(frozen=True)
class Turn:
    """A turn is from the old tree's prediction to the new tree's."""

    old: str | float
    new: str | float

    @property
    def shift(self) -> float | None:
        """The shift is how far a predicted number moved. A class has no distance from another."""
        return (
            None if isinstance(self.old, str) or isinstance(self.new, str) else self.new - self.old
        )


@dataclass(frozen=True)
class DiffRule(Turn):
    conditions: tuple[Condition, ...]
    weight: float
    """The samples that the rule covers have this total weight."""
    n_samples: float

    def __str__(self) -> str:
        return rule_text(self.conditions, self.old, self.new)


class Disagreement(NamedTuple):
    rules: list[DiffRule]
    is_complete: bool
    is_estimated: bool
    """Estimated weights come from the branches' shares, for want of the samples' cells."""
    flip_rules: Ints
    """Each flip is under the rule with this index, or NONE, as when it ends in several leaves."""


class Region(NamedTuple):
    share: float
    """Its share of the samples is estimated from the shares of the branches."""
    nodes: tuple[int, int]
    depths: tuple[float, float]
    """A depth is endless where that tree has settled on its answer, and need not be cut."""
    tests: dict[int, Allowed]


class Walker:
    """A walker cuts regions by the splits of one tree."""

    def __init__(self, side: Side, attributes: tuple[Attribute, ...]) -> None:
        self.side, self._attributes, tree = side, attributes, side.tree
        uniform = is_uniform(tree, tree.answers)
        self.depths = np.where(uniform, inf, tree.depths)
        # A region settles at the highest uniform node. The last item keeps NONE as it is.
        tops = tree.inherited(np.arange(len(uniform)), ~uniform[tree.stored.parent])
        self.settling_nodes = np.append(tops, NONE)
        self.cut = cache(self._cut)

    def _cut(self, node: int, allowed: Allowed | None) -> list[tuple[float, int, float, Allowed]]:
        """Part what is allowed among a node's children, each with its share, index and depth.

        What reaches no child settles at the node itself.
        """
        side, tree, parts = self.side, self.side.tree, dict[int, Allowed]()
        indices = range(tree.first_child.item(node), tree.first_child.item(node + 1))
        children = {tree.stored.branch.item(child): child for child in indices}
        allowed = allowed or _everything(self._attributes[side.splits.item(node)])
        if isinstance(allowed, Interval):
            for branch, part in enumerate(allowed.cut(side.thresholds.item(node))):
                if part.low < part.high:
                    parts[children.get(branch, node)] = part
        else:
            branches, groups = side.branches_by_value(node), defaultdict(list)
            for value in allowed:
                groups[children.get(branches.get(value, NONE), node)].append(value)
            parts = {child: frozenset(groups[child]) for child in sorted(groups)}
        trace = _TRACE / tree.statistics.weight.item(0)
        shares = {child: trace + (child != node) * tree.stored.share.item(child) for child in parts}
        total = sum(shares.values())
        return [
            (shares[child] / total, child, inf if child == node else self.depths.item(child), part)
            for child, part in parts.items()
        ]

    def above(self, ends: list[int]) -> defaultdict[int, set[int]]:
        """Give each node the positions in `ends` of the nodes that are at or below it."""
        below = defaultdict(set)
        for at, node in enumerate(ends):
            while node != NONE:
                below[node].add(at)
                node = self.side.tree.stored.parent.item(node)
        return below


def _everything(attribute: Attribute) -> Allowed:
    return Interval() if attribute.values is None else frozenset(range(len(attribute.values)))


def _search(
    alignment: Alignment, old: Walker, new: Walker, wanted: list[tuple[int, int]]
) -> tuple[list[Region], bool]:
    """Find regions where the trees disagree, the heavy and `wanted` first, and if that is all."""
    pairs = alignment.pairs
    alike = alignment.predicts_alike() & pairs.old.is_stored & pairs.new.is_stored
    twins = dict(zip(pairs.old.index[alike].tolist(), pairs.new.index[alike].tolist(), strict=True))
    in_old, in_new = (
        old.above([each[0] for each in wanted]),
        new.above([each[1] for each in wanted]),
    )
    urgent = [Region(1, (0, 0), (old.depths.item(0), new.depths.item(0)), {})]
    found, others, cuts = list[Region](), list[Region](), 0
    while urgent or (others and len(found) <= _MOST_REGIONS and cuts < _MOST_CUTS):
        share, (was, now), depths, tests = region = (urgent or others).pop()
        if twins.get(was) == now:
            continue
        if min(depths) == inf:
            if alignment.differ(old.side.answers[was], new.side.answers[now]):
                found.append(region)
            continue
        walker, node = (old, was) if depths[0] <= depths[1] else (new, now)
        at, cuts = walker.side.splits.item(node), cuts + 1
        for part, child, depth, allowed in reversed(walker.cut(node, tests.get(at))):
            nodes = (child, now) if walker is old else (was, child)
            below = (depth, depths[1]) if walker is old else (depths[0], depth)
            is_urgent = share * part >= _HEAVY_SHARE or in_old[nodes[0]] & in_new[nodes[1]]
            piece = Region(share * part, nodes, below, tests | {at: allowed})
            (urgent if is_urgent else others).append(piece)
    return found, not others and len(found) <= _MOST_REGIONS


def disagreement(alignment: Alignment, flips: Outcomes, is_estimated: bool) -> Disagreement:
    attributes, sides = alignment.schema.attributes, (alignment.old, alignment.new)
    top_down = _tested_top_down(*sides)
    if len({attributes[at].name for at in top_down}) < len(top_down):
        # The trees test one column in two ways that cannot be compared, such as kg and g.
        return Disagreement([], False, is_estimated, np.full(len(flips), NONE))
    old, new = (Walker(side, attributes) for side in sides)
    olds, news = old.settling_nodes[flips.old_end], new.settling_nodes[flips.new_end]
    ends = list(zip(olds.tolist(), news.tolist(), strict=True))
    weights, counts = (defaultdict[tuple[int, int], float](float) for _ in range(2))
    for nodes, weight, count in zip(
        ends, flips.weight.tolist(), flips.n_samples.tolist(), strict=True
    ):
        weights[nodes] += weight
        counts[nodes] += count
    wanted = nlargest(_HEAVIEST_REGIONS, weights, key=weights.__getitem__)
    regions, is_complete = _search(alignment, old, new, wanted)
    # The estimates settle the order of regions that hold equally many flips.
    regions.sort(key=lambda region: (-weights[region.nodes], -round(region.share, 12)))
    regions = regions if is_complete else regions[:_HEAVIEST_REGIONS]
    sizes = np.reshape([(weights[each.nodes], counts[each.nodes]) for each in regions], (-1, 2)).T
    if is_estimated:
        whole = np.max(
            [(side.tree.root.weight, side.tree.root.n_samples) for side in sides], axis=0
        )
        sizes = np.outer(whole, [region.share for region in regions])

    coded = [
        CodedRule(at, (old.side.answers.item(was), new.side.answers.item(now)), tests, (at,))
        for at, (_, (was, now), _, tests) in enumerate(regions)
    ]
    coded = heaviest_first(_merged(coded, attributes, top_down[::-1]), sizes[0])
    rules = []
    for rule, weight, count in zip(coded, *(totals(coded, each) for each in sizes), strict=True):
        found: list[Condition] = []
        for at in filter(rule.tests.__contains__, top_down):
            margin = _margin(rule.tests[at])
            found += conditions(attributes[at], rule.tests[at], (margin, margin))
        rules.append(DiffRule(rule.answer[0], rule.answer[1], tuple(found), weight, count))
    indices = {regions[at].nodes: index for index, rule in enumerate(coded) for at in rule.covers}
    flip_rules = np.array([indices.get(nodes, NONE) for nodes in ends], dtype=np.int64)
    return Disagreement(rules, is_complete, is_estimated, flip_rules)


def _tested_top_down(old: Side, new: Side) -> list[int]:
    depths = np.append(new.tree.depths, old.tree.depths)
    splits = np.append(new.splits, old.splits)[np.argsort(depths, kind="stable")]
    return list(dict.fromkeys(splits[splits != NONE].tolist()))


def _merged(
    rules: list[CodedRule], attributes: tuple[Attribute, ...], order: list[int]
) -> list[CodedRule]:
    """Join rules of one answer that differ in one attribute alone, until none do."""
    count = 0
    while count != len(rules):
        count = len(rules)
        for at in order:
            everything = _everything(attributes[at])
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
