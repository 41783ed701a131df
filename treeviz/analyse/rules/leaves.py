"""A tree as rules: one for each leaf, or for the sibling leaves that predict the same."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from math import inf, sqrt
from typing import NamedTuple

import numpy as np

from treeviz.analyse.rules.merging import Allowed, Draft, Span, conditions, joined
from treeviz.base.digits import shortest
from treeviz.base.segments import Array, Flags
from treeviz.tree import ties
from treeviz.tree.condition import Condition
from treeviz.tree.tree import Tree


@dataclass(frozen=True)
class Rule:
    conditions: tuple[Condition, ...]
    prediction: str | float
    weight: float
    """Of the samples that it covers."""
    precision: float | None
    """The share of them that have its class. None where it covers none, or predicts a number."""
    spread: float | None = None
    """The standard deviation of their targets, where it predicts a number."""

    def __str__(self) -> str:
        return f"{conjunction(self.conditions)}: {plain_text(self.prediction)}"


def conjunction(conditions: tuple[Condition, ...]) -> str:
    return " and ".join(map(str, conditions)) or "always"


def plain_text(prediction: str | float) -> str:
    return prediction if isinstance(prediction, str) else shortest(prediction)


def node_predictions(tree: Tree) -> Array:
    """Each stored node's class code, or its mean."""
    return tree.stored.mean if tree.schema.is_regression else tree.stored.label


def is_uniform(tree: Tree) -> Flags:
    """Per node: whether its whole subtree predicts what it does."""
    predictions, parents = node_predictions(tree), tree.stored.parent[1:]
    is_turn = predictions[1:] != predictions[parents]
    return tree.sum_up(np.bincount(parents[is_turn], minlength=len(predictions))) == 0


def heaviest_first(drafts: list[Draft]) -> list[Draft]:
    weights = [draft.weight for draft in drafts]
    in_order = sorted(range(len(drafts)), key=lambda at: drafts[at].rank)
    return [drafts[at] for at in ties.ranked(weights, in_order)]


class Fork(NamedTuple):
    """A node whose branches do not all predict the same."""

    node: int
    attribute: int
    tests: dict[int, Allowed]
    """Those on the way to it."""
    branches: list[Allowed]
    leaves: list[Draft]
    """The rules that end at its children."""


class TreeRules:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.outcomes: list[float] = node_predictions(tree).tolist()
        self._is_uniform = is_uniform(tree)

    def rules(self) -> list[Rule]:
        """The heaviest first."""
        drafts = [draft for fork in self.forks() for draft in fork.leaves] or [self._leaf(0, {})]
        return list(map(self._rule, heaviest_first(drafts)))

    def forks(self) -> Iterator[Fork]:
        """In preorder."""
        tree = self.tree
        waiting: list[tuple[int, dict[int, Allowed]]] = [] if self._is_uniform[0] else [(0, {})]
        while waiting:
            node, tests = waiting.pop()
            attribute = tree.stored.split.item(node)
            branches = self._branches(node, tests.get(attribute))
            children = range(*tree.first_child[node : node + 2].tolist())
            by_branch = {tree.stored.branch.item(child): child for child in children}
            leaves, inner = [], []
            for branch, allowed in enumerate(branches):
                child, below = by_branch.get(branch), tests | {attribute: allowed}
                if child is None:
                    leaves.append(self.empty_leaf(node, below))
                elif self._is_uniform[child]:
                    leaves.append(self._leaf(child, below))
                else:
                    inner.append((child, below))
            yield Fork(node, attribute, tests, branches, list(joined(leaves, attribute)))
            waiting += reversed(inner)

    def empty_leaf(self, parent: int, tests: dict[int, Allowed]) -> Draft:
        last_below = self.tree.numbers.item(parent) + self.tree.sizes.item(parent) - 1
        return Draft(last_below, self.outcomes[parent], tests, 0.0)

    def prediction(self, draft: Draft) -> str | float:
        outcome = draft.outcome
        assert isinstance(outcome, int | float)
        return outcome if self.tree.schema.is_regression else self.tree.schema.classes[int(outcome)]

    def _branches(self, node: int, so_far: Allowed | None) -> list[Allowed]:
        """What each branch allows of the attribute, given what the way to the node does."""
        tree = self.tree
        split = tree.split_rows.item(node)
        if tree.schema.is_numeric[tree.stored.split[node]]:
            (low, high), threshold = so_far or Span(), tree.thresholds.item(node)
            return [Span(low, min(high, threshold)), Span(max(low, threshold), high)]
        if tree.splits.divisions.sizes[split]:
            sets = list(map(frozenset, tree.splits.divisions.sets(split)))
        else:
            sets = [frozenset([value]) for value in range(tree.branch_counts[node])]
        return [values if so_far is None else values.intersection(so_far) for values in sets]

    def _leaf(self, node: int, tests: dict[int, Allowed]) -> Draft:
        number, weight = self.tree.numbers.item(node), self.tree.stored.weight.item(node)
        return Draft(number, self.outcomes[node], tests, weight, self._fits[node])

    @cached_property
    def _fits(self) -> list[float]:
        """Per node: the weight of its own class, or its squared error."""
        nodes = self.tree.stored
        if self.tree.schema.is_regression:
            return list((nodes.weight * nodes.variance).tolist())
        held = self.tree.class_weights
        own = held.weight * (held.label == nodes.label[held.node])
        return list(np.bincount(held.node, own, len(nodes)).tolist())

    @cached_property
    def _margins(self) -> dict[tuple[int, float], float]:
        """By attribute and threshold. Where several splits share them, the narrowest."""
        splits = self.tree.splits.take(np.argsort(-self.tree.splits.margin))
        keys = zip(splits.attribute.tolist(), splits.threshold.tolist(), strict=True)
        return dict(zip(keys, splits.margin.tolist(), strict=True))

    def _rule(self, draft: Draft) -> Rule:
        schema, found = self.tree.schema, list[Condition]()
        for at, allowed in draft.tests.items():
            ends = allowed if isinstance(allowed, Span) else Span()
            low, high = (self._margins.get((at, end), inf) for end in ends)
            found += conditions(schema.attributes[at], allowed, (low, high))
        precision = spread = None
        if draft.weight and schema.is_regression:
            spread = sqrt(draft.fit / draft.weight)
        elif draft.weight:
            precision = min(draft.fit / draft.weight, 1.0)
        return Rule(tuple(found), self.prediction(draft), draft.weight, precision, spread)
