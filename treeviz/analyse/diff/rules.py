"""Regions of disagreement, merged into short rules that do not overlap."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import inf
from typing import NamedTuple, TypeAlias

import numpy as np

from treeviz.analyse.diff.alignment import Alignment
from treeviz.analyse.diff.flips import Flips
from treeviz.analyse.diff.regions import Search
from treeviz.analyse.diff.vocabulary import Vocabulary
from treeviz.tree.condition import Condition

# Where the regions are too many to find them all, this many of the heaviest become rules.
_PARTIAL_REGIONS = 200


@dataclass(frozen=True)
class Rule:
    conditions: tuple[Condition, ...]
    old: str
    new: str
    weight: float
    """Of the samples that it covers."""

    def __str__(self) -> str:
        return f"{' and '.join(map(str, self.conditions)) or 'always'}: {self.old} -> {self.new}"


@dataclass(frozen=True)
class Disagreement:
    rules: list[Rule]
    """The heaviest first."""
    is_complete: bool
    is_estimated: bool
    """Whether the weights come from the branches' shares, for want of the samples' cells."""


class _Span(NamedTuple):
    low: float
    high: float


_Allowed: TypeAlias = frozenset[int] | _Span


class _Draft(NamedTuple):
    rank: int
    labels: tuple[int, int]
    tests: dict[int, _Allowed]
    weight: float


def disagreement(alignment: Alignment, flips: Flips | None) -> Disagreement:
    vocabulary, search = alignment.vocabulary, Search(alignment)
    tested = {vocabulary.attributes[at].name for at in search.attributes}
    if len(tested) < len(search.attributes):
        # One tree tests a column by threshold and the other by value: they have no rows in common.
        return Disagreement([], False, flips is None)
    regions = search.disagreements(flips)
    regions = regions if search.is_complete else regions.take(slice(_PARTIAL_REGIONS))
    was, now = (labels.tolist() for labels in search.labels(regions))
    drafts = [
        _Draft(at, (was[at], now[at]), {}, weight)
        for at, weight in enumerate(regions.weight.tolist())
    ]
    bounded = np.nonzero((regions.low > -inf) | (regions.high < inf))
    for at, attribute, low, high in zip(
        bounded[0].tolist(),
        search.attributes[bounded[1]].tolist(),
        regions.low[bounded].tolist(),
        regions.high[bounded].tolist(),
        strict=True,
    ):
        drafts[at].tests[attribute] = frozenset([int(low)]) if low == high else _Span(low, high)
    phrasing = _Phrasing(vocabulary)
    drafts = _merged(drafts, phrasing.top_down[::-1], vocabulary)
    drafts.sort(key=lambda draft: (-round(draft.weight, 9), draft.rank))
    return Disagreement(list(map(phrasing.rule, drafts)), search.is_complete, flips is None)


def _merged(drafts: list[_Draft], attributes: list[int], vocabulary: Vocabulary) -> list[_Draft]:
    """Join rules that differ in one attribute alone, until none do."""
    count = 0
    while count != len(drafts):
        count = len(drafts)
        for attribute in attributes:
            alike: dict[object, list[_Draft]] = {}
            kept = [draft for draft in drafts if attribute not in draft.tests]
            for draft in drafts:
                if attribute in draft.tests:
                    others = frozenset((draft.tests | {attribute: None}).items())
                    alike.setdefault((draft.labels, others), []).append(draft)
            value_count = int(vocabulary.value_counts[attribute])
            drafts = kept + [
                draft
                for group in alike.values()
                for draft in _joined(group, attribute, value_count)
            ]
    return drafts


def _joined(group: list[_Draft], attribute: int, value_count: int) -> Iterator[_Draft]:
    group.sort(key=lambda draft: min(draft.tests[attribute]))
    whole = group[0]
    for draft in group[1:]:
        ours, theirs = whole.tests[attribute], draft.tests[attribute]
        if isinstance(ours, frozenset) and isinstance(theirs, frozenset):
            allowed: _Allowed = ours | theirs
        elif max(ours) == min(theirs):
            allowed = _Span(min(ours), max(theirs))
        else:
            yield whole
            whole = draft
            continue
        tests = whole.tests | {attribute: allowed}
        whole = _Draft(
            min(whole.rank, draft.rank), whole.labels, tests, whole.weight + draft.weight
        )
    allowed = whole.tests[attribute]
    if len(allowed) == value_count if isinstance(allowed, frozenset) else allowed == (-inf, inf):
        del whole.tests[attribute]
    yield whole


class _Phrasing:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        sides = vocabulary.new, vocabulary.old
        splits = np.concatenate([side.splits for side in sides])
        depths = np.concatenate([side.tree.depths for side in sides])
        in_order = splits[np.argsort(depths, kind="stable")]
        self.top_down: list[int] = list(dict.fromkeys(in_order[in_order >= 0].tolist()))

    def rule(self, draft: _Draft) -> Rule:
        conditions = [
            condition
            for attribute in self.top_down
            if attribute in draft.tests
            for condition in self._conditions(attribute, draft.tests[attribute])
        ]
        was, now = (self._vocabulary.classes[label] for label in draft.labels)
        return Rule(tuple(conditions), was, now, draft.weight)

    def _conditions(self, at: int, allowed: _Allowed) -> Iterator[Condition]:
        attribute = self._vocabulary.attributes[at]
        if isinstance(allowed, frozenset):
            values = tuple((attribute.values or ())[value] for value in sorted(allowed))
            is_one = len(values) == 1
            yield Condition(
                attribute.name, "=" if is_one else "in", values[0] if is_one else values
            )
            return
        # A short form may stray only by a sliver of the span, so that the rule stays true.
        margin = min(allowed.high - allowed.low, *map(abs, allowed)) * 1e-6
        if allowed.low > -inf:
            yield Condition(
                attribute.name, ">", allowed.low, attribute.threshold_text(allowed.low, margin)
            )
        if allowed.high < inf:
            yield Condition(
                attribute.name, "<=", allowed.high, attribute.threshold_text(allowed.high, margin)
            )
