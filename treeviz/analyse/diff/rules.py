"""The rules of a diff say where two trees disagree. They are found by walking both at once.

A region is the complete rows that reach one node of each tree. Regions are cut at the shallower of
the two nodes until both trees have settled on an answer, and then merged into short rules.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from math import inf
from typing import NamedTuple

import numpy as np

from treeviz.analyse.diff.alignment import Alignment, Side
from treeviz.analyse.diff.samples import SampleAnswers
from treeviz.analyse.rules import (
    Allowed,
    CodedRule,
    Interval,
    heaviest_first,
    is_uniform,
    joined,
    rule_text,
    totals,
    value_condition,
)
from treeviz.table.schema import Attribute
from treeviz.tree.condition import Condition
from treeviz.tree.records import NONE

# Two unrelated trees can cut each other into nodes x nodes regions, so the search has limits.
_MOST_CUTS = 100_000
_MOST_REGIONS = 5_000
# Past those, it still finds this many regions with the most flips, and any with this share of rows.
_HEAVIEST_REGIONS = 200
_HEAVY_SHARE = 1e-3
# A branch that no sample took still needs a rank among its like.
_TRACE = 1e-3
NodePair = tuple[int, int]


@dataclass(frozen=True)
class Transition:
    """A transition holds the old tree's prediction and the new tree's."""

    old: str | float
    new: str | float

    @property
    def shift(self) -> float | None:
        """The shift is how far a predicted number moved. A class has no distance from another."""
        old, new = self.old, self.new
        return None if isinstance(old, str) or isinstance(new, str) else new - old


@dataclass(frozen=True)
class DiffRule(Transition):
    conditions: tuple[Condition, ...]
    weight: float
    """The samples that the rule covers have this total weight."""
    n_samples: float
    flips: tuple[int, ...] = field(repr=False)
    """These are the positions of its samples among the diff's flips."""

    def __str__(self) -> str:
        return rule_text(self.conditions, self.old, self.new)


class Disagreement(NamedTuple):
    rules: list[DiffRule]
    is_complete: bool
    is_estimated: bool
    """Estimated weights come from the branches' shares, for want of the samples' cells."""


class Region(NamedTuple):
    share: float
    """Its share of the samples is estimated from the shares of the branches."""
    nodes: NodePair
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
            for value in allowed.intersection(branches):
                groups[children.get(branches[value], node)].append(value)
            groups[node] += allowed.difference(branches)
            parts = {child: frozenset(groups[child]) for child in sorted(groups) if groups[child]}
        trace = _TRACE / tree.observed.weight.item(0)
        shares = {child: trace + (child != node) * tree.stored.share.item(child) for child in parts}
        total = sum(shares.values())
        return [
            (shares[child] / total, child, inf if child == node else self.depths.item(child), part)
            for child, part in parts.items()
        ]

    def ends_below(self, ends: Iterable[int]) -> defaultdict[int, set[int]]:
        """Give each node the positions in `ends` of the nodes that are at or below it."""
        below = defaultdict(set)
        for at, node in enumerate(ends):
            while node != NONE:
                below[node].add(at)
                node = self.side.tree.stored.parent.item(node)
        return below


def disagreement(alignment: Alignment, flips: SampleAnswers, is_estimated: bool) -> Disagreement:
    attributes, top_down = alignment.schema.attributes, _tested_top_down(*alignment.sides)
    if len({attributes[at].name for at in top_down}) < len(top_down):
        # The trees test one column in two ways that cannot be compared, such as kg and g.
        return Disagreement([], False, is_estimated)
    regions, inside, is_complete = _heaviest_regions(alignment, flips)

    # A rule adds up the flips that it covers or, where none could be found, its regions' shares.
    weights, counts = flips.weight, flips.n_samples
    if is_estimated:
        shares = np.array([region.share for region in regions])
        weights = shares * max(side.tree.root.weight for side in alignment.sides)
        counts = shares * max(side.tree.root.n_samples for side in alignment.sides)
    coded = []
    for at, (_, (was, now), _, tests) in enumerate(regions):
        answers = alignment.old.answers.item(was), alignment.new.answers.item(now)
        coded.append(CodedRule(at, answers, tests, (at,) if is_estimated else (*inside[was, now],)))
    coded = heaviest_first(_merged(coded, attributes, top_down[::-1]), weights)

    conditions_of = cache(lambda at, allowed: tuple(_conditions(attributes[at], allowed)))

    def named(rule: CodedRule, weight: float, count: float) -> DiffRule:
        was, now = rule.answer
        tests = rule.tests
        found = [each for at in top_down if at in tests for each in conditions_of(at, tests[at])]
        covered = () if is_estimated else sorted(rule.covers)
        return DiffRule(was, now, tuple(found), weight, count, tuple(covered))

    rules = list(map(named, coded, totals(coded, weights), totals(coded, counts)))
    return Disagreement(rules, is_complete, is_estimated)


def _conditions(attribute: Attribute, allowed: Allowed) -> Iterator[Condition]:
    if not isinstance(allowed, Interval):
        yield value_condition(attribute, allowed)
        return
    # The short form of an interval's end strays so little that the rule stays true.
    (low, high), text = allowed, attribute.scale.threshold_text
    margin = min(high - low, abs(low), abs(high)) * 1e-6
    if low > -inf:
        yield Condition(attribute.name, ">", low, text(low, margin))
    if high < inf:
        yield Condition(attribute.name, "<=", high, text(high, margin))


def _heaviest_regions(
    alignment: Alignment, flips: SampleAnswers
) -> tuple[list[Region], dict[NodePair, list[int]], bool]:
    """Give the regions of disagreement, the flips at each one's nodes, and whether that is all."""
    old, new = (Walker(side, alignment.schema.attributes) for side in alignment.sides)
    ends = old.settling_nodes[flips.old_end].tolist(), new.settling_nodes[flips.new_end].tolist()
    inside, weights = defaultdict(list), defaultdict[NodePair, float](float)
    for at, nodes in enumerate(zip(*ends, strict=True)):
        inside[nodes].append(at)
        weights[nodes] += flips.weight.item(at)
    wanted = sorted(weights, key=lambda nodes: -weights[nodes])[:_HEAVIEST_REGIONS]
    regions, is_complete = _search(alignment, old, new, wanted)
    # The estimates settle the order of regions that hold equally many flips.
    regions.sort(key=lambda region: (-weights[region.nodes], -round(region.share, 12)))
    return regions if is_complete else regions[:_HEAVIEST_REGIONS], inside, is_complete


def _search(
    alignment: Alignment, old: Walker, new: Walker, wanted: list[NodePair]
) -> tuple[list[Region], bool]:
    """Find regions where the trees disagree, the heavy and `wanted` first, and if that is all."""
    olds, news = old.side.nodes, new.side.nodes
    alike = alignment.predicts_alike() & olds.is_stored & news.is_stored
    twins = dict(zip(olds.index[alike].tolist(), news.index[alike].tolist(), strict=True))
    in_old = old.ends_below(was for was, _ in wanted)
    in_new = new.ends_below(now for _, now in wanted)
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
        at = walker.side.splits.item(node)
        cuts += 1
        for part, child, depth, allowed in reversed(walker.cut(node, tests.get(at))):
            nodes = (child, now) if walker is old else (was, child)
            below = (depth, depths[1]) if walker is old else (depths[0], depth)
            is_urgent = share * part >= _HEAVY_SHARE or in_old[nodes[0]] & in_new[nodes[1]]
            piece = Region(share * part, nodes, below, tests | {at: allowed})
            (urgent if is_urgent else others).append(piece)
    return found, not others and len(found) <= _MOST_REGIONS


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
            testing = [rule for rule in rules if at in rule.tests]
            rules = [rule for rule in rules if at not in rule.tests]
            # Few rules are alike but for this attribute, and hashes of the others find those.
            keys = [sum(map(hash, rule.tests.values())) - hash(rule.tests[at]) for rule in testing]
            counts, alike = Counter(keys), list[CodedRule]()
            for rule, key in zip(testing, keys, strict=True):
                (alike if counts[key] > 1 else rules).append(rule)
            rules += joined(alike, at)
            everything = _everything(attributes[at])
            for rule in rules:
                if rule.tests.get(at) == everything:
                    del rule.tests[at]
    return rules


def _everything(attribute: Attribute) -> Allowed:
    return Interval() if attribute.values is None else frozenset(range(len(attribute.values)))
