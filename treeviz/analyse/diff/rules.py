"""Regions of disagreement, merged into short rules that do not overlap."""

from dataclasses import dataclass
from math import inf
from typing import cast

import numpy as np

from treeviz.analyse.diff.alignment import Alignment
from treeviz.analyse.diff.flips import Flips, shift_of
from treeviz.analyse.diff.regions import Regions, Search
from treeviz.analyse.diff.vocabulary import Vocabulary
from treeviz.analyse.rules.leaves import conjunction, heaviest_first, plain_text
from treeviz.analyse.rules.merging import Allowed, Draft, Span, conditions, merged
from treeviz.tree.condition import Condition
from treeviz.tree.records import NONE

# Where the regions are too many to find them all, this many of the heaviest become rules.
_PARTIAL_REGIONS = 200


@dataclass(frozen=True)
class Rule:
    conditions: tuple[Condition, ...]
    old: str | float
    new: str | float
    weight: float
    """The total weight of the samples that it covers."""
    n_samples: float

    @property
    def shift(self) -> float | None:
        """How far a predicted number moved."""
        return shift_of(self.old, self.new)

    def __str__(self) -> str:
        return f"{conjunction(self.conditions)}: {plain_text(self.old)} -> {plain_text(self.new)}"


@dataclass(frozen=True)
class Disagreement:
    rules: list[Rule]
    """The heaviest first."""
    is_complete: bool
    is_estimated: bool
    """Whether the weights come from the branches' shares, for want of the samples' cells."""


def disagreement(alignment: Alignment, flips: Flips | None) -> Disagreement:
    vocabulary, search = alignment.vocabulary, Search(alignment)
    top_down = _tested_top_down(vocabulary)
    if len({vocabulary.attributes[at].name for at in top_down}) < len(top_down):
        # The trees test one column in two ways that cannot be compared, such as kg and g.
        return Disagreement([], False, flips is None)
    regions = search.disagreements(flips)
    regions = regions if search.is_complete else regions.take(slice(_PARTIAL_REGIONS))
    drafts = merged(_drafts(search, regions, flips), vocabulary.attributes, top_down[::-1])
    rules = [_rule(draft, top_down, vocabulary) for draft in heaviest_first(drafts)]
    return Disagreement(rules, search.is_complete, flips is None)


def _tested_top_down(vocabulary: Vocabulary) -> list[int]:
    sides = vocabulary.new, vocabulary.old
    splits = np.concatenate([side.splits for side in sides])
    depths = np.concatenate([side.tree.depths for side in sides])
    in_order = splits[np.argsort(depths, kind="stable")]
    return list(dict.fromkeys(in_order[in_order != NONE].tolist()))


def _drafts(search: Search, regions: Regions, flips: Flips | None) -> list[Draft]:
    was, now = (each.tolist() for each in search.predictions(regions))
    weights, counts = regions.weight.tolist(), search.n_samples(regions, flips).tolist()
    columns = zip(was, now, search.tests(regions), weights, counts, strict=True)
    return [
        Draft(rank, (old, new), tests, weight, count)
        for rank, (old, new, tests, weight, count) in enumerate(columns)
    ]


def _rule(draft: Draft, top_down: list[int], vocabulary: Vocabulary) -> Rule:
    found: list[Condition] = []
    for at in top_down:
        if at in draft.tests:
            margin = _sliver(draft.tests[at])
            found += conditions(vocabulary.attributes[at], draft.tests[at], (margin, margin))
    was, now = map(vocabulary.prediction, cast(tuple[float, float], draft.outcome))
    return Rule(tuple(found), was, now, draft.weight, draft.n_samples)


def _sliver(allowed: Allowed) -> float:
    """How far the short form of a span's end may stray, so that the rule stays true."""
    if not isinstance(allowed, Span):
        return inf
    return min(allowed.high - allowed.low, *map(abs, allowed)) * 1e-6
