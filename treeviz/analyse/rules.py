"""A model is written as rules: one for each leaf, or for the sibling leaves that answer alike."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import inf, sqrt
from typing import NamedTuple, TypeAlias

import numpy as np

from treeviz.base.digits import shortest
from treeviz.base.segments import Flags
from treeviz.table.schema import UNSEEN, Attribute
from treeviz.tree import ties
from treeviz.tree.condition import Condition
from treeviz.tree.records import NONE
from treeviz.tree.tree import Tree


class Span(NamedTuple):
    """The numbers for which low < number <= high."""

    low: float = -inf
    high: float = inf


Allowed: TypeAlias = frozenset[int] | Span
"""A category's values by their codes, or a span of numbers."""


class Draft(NamedTuple):
    """A rule in codes."""

    rank: int
    """Orders rules of equal weight."""
    outcome: Hashable
    tests: dict[int, Allowed]
    """By attribute."""
    weight: float
    n_samples: float
    fit: float = 0.0
    """The weight of its samples that have its class or, for a number, their squared error."""
    takes_missing: frozenset[int] = frozenset()
    """The attributes whose tests a missing value passes, as an imported model may let it."""


def merged(drafts: list[Draft], attributes: Sequence[Attribute], order: list[int]) -> list[Draft]:
    """Join rules of one outcome that differ in one attribute alone, until none do."""
    count = 0
    while count != len(drafts):
        count = len(drafts)
        for at in order:
            testing = [draft for draft in drafts if at in draft.tests]
            drafts = [draft for draft in drafts if at not in draft.tests]
            for draft in joined(testing, at):
                if _allows_all(attributes[at], draft.tests[at]):
                    del draft.tests[at]
                drafts.append(draft)
    return drafts


def joined(drafts: list[Draft], attribute: int) -> Iterator[Draft]:
    """Join the rules that have one outcome and differ only in their test of this attribute."""
    groups: dict[Hashable, list[Draft]] = {}
    for draft in drafts:
        other_tests = frozenset((draft.tests | {attribute: None}).items())
        groups.setdefault((draft.outcome, other_tests), []).append(draft)
    for group in groups.values():
        if isinstance(group[0].tests[attribute], Span):
            yield from _joined_spans(group, attribute)
        else:
            values = frozenset(int(value) for draft in group for value in draft.tests[attribute])
            yield _whole(group, attribute, values)


def _joined_spans(group: list[Draft], attribute: int) -> Iterator[Draft]:
    runs: list[tuple[Span, list[Draft]]] = []
    for draft in sorted(group, key=lambda draft: tuple(draft.tests[attribute])):
        low, high = draft.tests[attribute]
        if runs and runs[-1][0].high == low:
            span, parts = runs.pop()
            runs.append((Span(span.low, high), [*parts, draft]))
        else:
            runs.append((Span(low, high), [draft]))
    return (_whole(parts, attribute, span) for span, parts in runs)


def _whole(parts: list[Draft], attribute: int, allowed: Allowed) -> Draft:
    return Draft(
        min(part.rank for part in parts),
        parts[0].outcome,
        parts[0].tests | {attribute: allowed},
        sum(part.weight for part in parts),
        sum(part.n_samples for part in parts),
        sum(part.fit for part in parts),
        frozenset(at for part in parts for at in part.takes_missing),
    )


def _allows_all(attribute: Attribute, allowed: Allowed) -> bool:
    return allowed == Span() if attribute.values is None else len(allowed) == len(attribute.values)


def conditions(
    attribute: Attribute, allowed: Allowed, margins: tuple[float, float]
) -> Iterator[Condition]:
    """A span's ends are shown in short forms, which stray by less than their `margins`."""
    if isinstance(allowed, Span):
        (low, high), text = allowed, attribute.threshold_text
        if low > -inf:
            yield Condition(attribute.name, ">", low, text(low, margins[0]))
        if high < inf:
            yield Condition(attribute.name, "<=", high, text(high, margins[1]))
        return
    values = tuple((attribute.values or ())[code] for code in sorted(allowed))
    if len(values) == 1:
        yield Condition(attribute.name, "=", values[0])
    else:
        yield Condition(attribute.name, "in", values)


@dataclass(frozen=True)
class Rule:
    conditions: tuple[Condition, ...]
    prediction: str | float
    weight: float
    """The total weight of the samples that it covers."""
    n_samples: float
    precision: float | None
    """The share of them that have its class. None where it covers none, or predicts a number."""
    spread: float | None = None
    """The standard deviation of their targets, where it predicts a number."""
    takes_missing: tuple[str, ...] = ()
    """The attributes whose missing values it covers too, in a model that was fitted on some."""

    def __str__(self) -> str:
        return f"{conjunction(self.conditions)}: {plain_text(self.prediction)}"


def conjunction(conditions: tuple[Condition, ...]) -> str:
    return " and ".join(map(str, conditions)) or "always"


def plain_text(prediction: str | float) -> str:
    return prediction if isinstance(prediction, str) else shortest(prediction)


def is_uniform(tree: Tree) -> Flags:
    """Per node: whether its whole subtree predicts what it does."""
    predictions, parents = tree.answers, tree.stored.parent[1:]
    is_turn = predictions[1:] != predictions[parents]
    return tree.sum_up(np.bincount(parents[is_turn], minlength=len(predictions))) == 0


def heaviest_first(drafts: list[Draft]) -> list[Draft]:
    weights = [draft.weight for draft in drafts]
    in_order = sorted(range(len(drafts)), key=lambda at: drafts[at].rank)
    return [drafts[at] for at in ties.ranked(weights, in_order)]


def value_sets(tree: Tree, node: int, values: frozenset[int]) -> list[frozenset[int]]:
    """Which of these values take each branch of a node. Any that is left over stops there."""
    split = tree.split_rows.item(node)
    if not tree.splits.divisions.sizes[split]:
        return [values & {value} for value in range(tree.branch_counts[node])]
    sets = list(map(values.intersection, tree.splits.divisions.sets(split)))
    if (unseen_branch := tree.splits.unseen_branch.item(split)) != NONE:
        sets[unseen_branch] = values - sets[1 - unseen_branch]
    return sets


class TreeRules:
    def __init__(self, tree: Tree, covers_unseen: bool = False) -> None:
        """With `covers_unseen`, every complete row has a rule, and UNSEEN is any new value."""
        self._tree, self._covers_unseen = tree, covers_unseen
        self._outcomes: list[float] = tree.answers.tolist()
        self._is_uniform = is_uniform(tree)

    def rules(self) -> list[Rule]:
        return list(map(self._rule, self.drafts()))

    def drafts(self) -> list[Draft]:
        """The heaviest first."""
        if self._is_uniform[0]:
            return [self._leaf(0, {}, frozenset())]
        tree, drafts = self._tree, list[Draft]()
        waiting: list[tuple[int, dict[int, Allowed], frozenset[int]]] = [(0, {}, frozenset())]
        while waiting:
            node, tests, takes_missing = waiting.pop()
            attribute, leaves = tree.stored.split.item(node), []
            children = range(*tree.first_child[node : node + 2].tolist())
            by_branch = {tree.stored.branch.item(child): child for child in children}
            missing_branch = tree.splits.missing_branch.item(tree.split_rows.item(node))
            missing_arrives = attribute in takes_missing or attribute not in tests
            for branch, allowed in enumerate(self._branches(node, tests)):
                missing = takes_missing - {attribute}
                if missing_arrives and branch == missing_branch:
                    missing |= {attribute}
                child, below = by_branch.get(branch), tests | {attribute: allowed}
                if child is None:
                    last_below = tree.numbers.item(node) + tree.sizes.item(node) - 1
                    outcome = self._outcomes[node]
                    leaves.append(
                        Draft(last_below, outcome, below, 0.0, 0.0, takes_missing=missing)
                    )
                elif self._is_uniform[child]:
                    leaves.append(self._leaf(child, below, missing))
                else:
                    waiting.append((child, below, missing))
            drafts += joined(leaves, attribute)
        return heaviest_first(drafts)

    def prediction(self, draft: Draft) -> str | float:
        outcome = draft.outcome
        assert isinstance(outcome, int | float)
        schema = self._tree.schema
        return outcome if schema.is_regression else schema.classes[int(outcome)]

    def _branches(self, node: int, tests: dict[int, Allowed]) -> Sequence[Allowed]:
        """What each branch allows of the attribute, given the tests on the way to the node."""
        tree = self._tree
        at = tree.stored.split.item(node)
        so_far, values = tests.get(at), tree.schema.attributes[at].values
        if values is None:
            (low, high), threshold = so_far or Span(), tree.thresholds.item(node)
            return [Span(low, min(high, threshold)), Span(max(low, threshold), high)]
        if not isinstance(so_far, frozenset):
            so_far = frozenset(range(len(values))) | ({UNSEEN} if self._covers_unseen else set())
        sets = value_sets(tree, node, so_far)
        # The values that stop at the node get its own prediction, as an empty branch does.
        stopping = so_far.difference(*sets)
        return [*sets, stopping] if stopping and self._covers_unseen else sets

    def _leaf(self, node: int, tests: dict[int, Allowed], takes_missing: frozenset[int]) -> Draft:
        number, weight = self._tree.numbers.item(node), self._tree.statistics.weight.item(node)
        n_samples, fit = self._tree.n_samples.item(node), self._fits[node]
        return Draft(number, self._outcomes[node], tests, weight, n_samples, fit, takes_missing)

    @cached_property
    def _fits(self) -> list[float]:
        """Per node: the weight of its own class, or its squared error."""
        nodes = self._tree.statistics
        if self._tree.schema.is_regression:
            return list((nodes.weight * nodes.variance).tolist())
        held = nodes.classes
        own = held.weight * (held.label == self._tree.stored.label[held.node])
        return list(np.bincount(held.node, own, len(nodes)).tolist())

    @cached_property
    def _margins(self) -> dict[tuple[int, float], float]:
        """By attribute and threshold. Where several splits share them, the narrowest."""
        splits = self._tree.splits.take(np.argsort(-self._tree.splits.margin))
        keys = zip(splits.attribute.tolist(), splits.threshold.tolist(), strict=True)
        return dict(zip(keys, splits.margin.tolist(), strict=True))

    def _rule(self, draft: Draft) -> Rule:
        schema, found = self._tree.schema, list[Condition]()
        for at, allowed in draft.tests.items():
            ends = allowed if isinstance(allowed, Span) else Span()
            low, high = (self._margins.get((at, end), inf) for end in ends)
            found += conditions(schema.attributes[at], allowed, (low, high))
        precision = spread = None
        if draft.weight and schema.is_regression:
            spread = sqrt(draft.fit / draft.weight)
        elif draft.weight:
            precision = min(draft.fit / draft.weight, 1.0)
        names = (schema.names[at] for at in sorted(draft.takes_missing))
        missing = tuple(name for name in names if name in self._tree.growth.incomplete)
        return Rule(
            tuple(found),
            self.prediction(draft),
            draft.weight,
            draft.n_samples,
            precision,
            spread,
            missing,
        )
