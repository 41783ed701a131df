"""A model is written as rules: one for each leaf, or for the sibling leaves that answer alike."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain
from math import inf, sqrt
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from treeviz.base.digits import shortest
from treeviz.base.segments import Array, Flags, Floats, owners, ratio
from treeviz.table.schema import UNSEEN, Attribute
from treeviz.tree import ties
from treeviz.tree.condition import Condition
from treeviz.tree.model import Model
from treeviz.tree.records import NONE
from treeviz.tree.tree import Node, Tree


@dataclass(frozen=True)
class Rule:
    conditions: tuple[Condition, ...]
    prediction: str | float
    weight: float
    """The samples that the rule covers have this total weight."""
    n_samples: float
    precision: float | None
    """This share of them have its class. It is None if it covers none, or predicts a number."""
    spread: float | None = None
    """Where it predicts a number, their targets have this standard deviation."""
    takes_missing: tuple[str, ...] = ()
    """It covers these attributes' missing values too, in a model that was fitted on some."""
    leaf: int | None = None
    """Its leaf has this number, where there is a rule for each."""
    rate: float | None = None
    """This share of its samples have the positive class, if one was named, or the class
    that a boosted tree's score is of."""

    def __str__(self) -> str:
        return rule_text(self.conditions, self.prediction)


def rule_text(conditions: Sequence[Condition], *answers: str | float) -> str:
    """A rule reads as "x>1 and y=a: yes" or, with two answers, as "x>1: no -> yes"."""
    texts = (answer if isinstance(answer, str) else shortest(answer) for answer in answers)
    return f"{' and '.join(map(str, conditions)) or 'always'}: {' -> '.join(texts)}"


def decoded(classes: Sequence[str], answer: float) -> str | float:
    """An answer is a class's code, which this turns into its name, or else a number."""
    return classes[int(answer)] if classes else answer


class Interval(NamedTuple):
    """An interval holds the numbers for which low < number <= high."""

    low: float = -inf
    high: float = inf

    def cut(self, threshold: float) -> "list[Interval]":
        """Cut it into the numbers up to a threshold and those above. Either part may be empty."""
        low, high = self
        return [Interval(low, min(high, threshold)), Interval(max(low, threshold), high)]


Allowed: TypeAlias = frozenset[int] | Interval
"""A test allows some of a category's values, by their codes, or an interval of numbers."""


class CodedRule(NamedTuple):
    """A coded rule has indices and codes where a Rule has names."""

    rank: int
    """Among rules of equal weight, the lowest rank comes first. In one tree it is a node number."""
    answer: Any
    """This is the index of a node that answers for it or, in a diff, the pair of answers."""
    tests: dict[int, Allowed]
    """The rule allows this of each attribute that it tests."""
    covers: tuple[int, ...]
    """It stands for these stored nodes or, in a diff, these regions."""
    takes_missing: frozenset[int] = frozenset()
    """A missing value passes the tests of these attributes, as an imported model may let it."""


def rules_of(tree: Tree, positive: str | None = None) -> list[Rule]:
    """The rules come heaviest first. With a positive class, each leaf has one, by its rate."""
    if positive is not None:
        rules = _named(tree, None, tree.schema.classes.index(positive))
        return sorted(rules, key=lambda rule: inf if rule.rate is None else -round(rule.rate, 12))
    precisions = (
        ratio(each.weight_of(tree.stored.label), each.weight).round(12)
        for each in (tree.training, tree.observed)
    )
    towards = NONE if tree.towards is None else tree.schema.classes.index(tree.towards)
    return _named(tree, np.column_stack([tree.answers, *precisions]), towards)


def leaf_rules(tree: Tree) -> dict[Node, Rule]:
    """Give each leaf its own rule, in preorder and with the empty branches."""
    by_number = {rule.leaf: rule for rule in _named(tree, None)}
    return {node: by_number[node.number] for node in tree.nodes if node.split is None}


def _named(tree: Tree, outputs: Array | None, positive: int = NONE) -> list[Rule]:
    schema, statistics = tree.schema, tree.observed
    rules = heaviest_first(coded_rules(tree, outputs), statistics.weight)
    per_node = (
        statistics.weight,
        tree.n_samples,
        statistics.weight_of(tree.stored.label),
        statistics.weight_of(positive),
        statistics.weight * statistics.variance,
    )
    sums = (totals(rules, amounts) for amounts in per_node)
    # Where several splits share an attribute and a threshold, the narrowest margin counts.
    splits = tree.splits.take(np.argsort(-tree.splits.margin))
    keys = zip(splits.attribute.tolist(), splits.threshold.tolist(), strict=True)
    margins = dict(zip(keys, splits.margin.tolist(), strict=True))

    @cache
    def conditions_of(at: int, allowed: Allowed) -> tuple[Condition, ...]:
        ends = allowed if isinstance(allowed, Interval) else Interval()
        low, high = (margins.get((at, end), inf) for end in ends)
        found = conditions(schema.attributes[at], allowed, (low, high))
        return tuple(replace(each, is_boosted=tree.is_boosted) for each in found)

    def named(
        rule: CodedRule, weight: float, count: float, right: float, positives: float, squares: float
    ) -> Rule:
        found = chain.from_iterable(map(conditions_of, rule.tests, rule.tests.values()))
        precision = min(right / weight, 1.0) if weight and tree.answer_classes else None
        spread = sqrt(squares / weight) if weight and not schema.classes else None
        names = (schema.names[at] for at in sorted(rule.takes_missing))
        missing = tuple(name for name in names if name in tree.growth.incomplete)
        answer = decoded(tree.answer_classes, tree.answers.item(rule.answer))
        leaf = rule.rank if outputs is None else None
        rate = min(positives / weight, 1.0) if weight and positive != NONE else None
        return Rule(tuple(found), answer, weight, count, precision, spread, missing, leaf, rate)

    return list(map(named, rules, *sums))


def coded_rules(
    model: Model, outputs: Array | None, covers_unseen: bool = False
) -> list[CodedRule]:
    """Leaves with equal `outputs` share a rule. Without outputs, each leaf has its own.

    With `covers_unseen`, every complete row has a rule, and UNSEEN stands for any new value.
    """
    alike = np.arange(len(model.stored))
    if outputs is not None:
        _, firsts, groups = np.unique(outputs, axis=0, return_index=True, return_inverse=True)
        alike = firsts[groups.ravel()]
    answers, numbers = alike.tolist(), model.numbers.tolist()
    uniform = ~model.is_inner if outputs is None else is_uniform(model, alike)
    if uniform[0]:
        return [CodedRule(1, answers[0], {}, (0,))]
    rules: list[CodedRule] = []
    waiting: list[tuple[int, dict[int, Allowed], frozenset[int]]] = [(0, {}, frozenset())]
    while waiting:
        node, tests, takes_missing = waiting.pop()
        attribute, leaves = model.stored.split.item(node), []
        children = range(*model.first_child[node : node + 2].tolist())
        by_branch = {model.stored.branch.item(child): child for child in children}
        missing_branch = model.splits.missing_branch.item(model.split_rows.item(node))
        missing_arrives = attribute in takes_missing or attribute not in tests
        branches = _allowed_by_branch(model, node, tests.get(attribute), covers_unseen)
        number = numbers[node] + 1
        for branch, allowed in enumerate(branches):
            missing = takes_missing - {attribute}
            if missing_arrives and branch == missing_branch:
                missing |= {attribute}
            child, below = by_branch.get(branch), tests | {attribute: allowed}
            if branch == model.branch_counts[node]:
                number = numbers[node]
            if child is None:
                leaves.append(CodedRule(number, answers[node], below, (), missing))
            elif uniform[child]:
                leaves.append(CodedRule(number, answers[child], below, (child,), missing))
            else:
                waiting.append((child, below, missing))
            number += 1 if child is None else model.sizes.item(child)
        rules += leaves if outputs is None else joined(leaves, attribute)
    return rules


def _allowed_by_branch(
    model: Model, node: int, so_far: Allowed | None, covers_unseen: bool
) -> Sequence[Allowed]:
    """Each branch allows a part of what the path to the node allows of its attribute."""
    values = model.schema.attributes[model.stored.split.item(node)].values
    if values is None:
        return Interval(*so_far or ()).cut(model.thresholds.item(node))
    if not isinstance(so_far, frozenset):
        so_far = frozenset(range(len(values))) | ({UNSEEN} if covers_unseen else set())
    sets = value_sets(model, node, so_far)
    # The values that stop at the node get its own answer, as an empty branch does.
    stopping = so_far.difference(*sets)
    return [*sets, stopping] if stopping and covers_unseen else sets


def value_sets(model: Model, node: int, values: frozenset[int]) -> list[frozenset[int]]:
    """These values are parted among a node's branches. Any that is left over stops there."""
    split = model.split_rows.item(node)
    if not model.splits.divisions.sizes[split]:
        return [values & {value} for value in range(model.branch_counts[node])]
    sets = list(map(values.intersection, model.splits.divisions.sets(split)))
    if (unseen_branch := model.splits.unseen_branch.item(split)) != NONE:
        sets[unseen_branch] = values - sets[1 - unseen_branch]
    return sets


def is_uniform(model: Model, answers: Array) -> Flags:
    """A node is uniform if every node below it has the same one of these answers as it does."""
    parents = model.stored.parent[1:]
    differs = answers[1:] != answers[parents]
    return model.sum_up(np.bincount(parents[differs], minlength=len(answers))) == 0


def totals(rules: Sequence[CodedRule], amounts: Floats) -> list[float]:
    """Each rule's total is the sum of the amounts of all that it covers."""
    lengths = np.array([len(rule.covers) for rule in rules], dtype=np.int64)
    covered = [at for rule in rules for at in rule.covers]
    return list(map(float, np.bincount(owners(lengths), amounts[covered], len(rules))))


def heaviest_first(rules: list[CodedRule], weights: Floats) -> list[CodedRule]:
    in_order = sorted(rules, key=lambda rule: rule.rank)
    return [in_order[at] for at in ties.ranked(totals(in_order, weights))]


def joined(rules: list[CodedRule], attribute: int) -> Iterator[CodedRule]:
    """Join the rules that have one answer and differ only in their test of this attribute."""
    groups: dict[Hashable, list[CodedRule]] = {}
    for rule in rules:
        other_tests = frozenset((rule.tests | {attribute: None}).items())
        groups.setdefault((rule.answer, other_tests), []).append(rule)
    for group in groups.values():
        for allowed, parts in _unions(group, attribute):
            yield CodedRule(
                min(part.rank for part in parts),
                parts[0].answer,
                parts[0].tests | {attribute: allowed},
                tuple(at for part in parts for at in part.covers),
                frozenset(at for part in parts for at in part.takes_missing),
            )


def _unions(rules: list[CodedRule], attribute: int) -> Sequence[tuple[Allowed, list[CodedRule]]]:
    """Sets of values all make one union, but intervals join only where they touch."""
    if not isinstance(rules[0].tests[attribute], Interval):
        return [(frozenset(int(code) for rule in rules for code in rule.tests[attribute]), rules)]
    runs: list[tuple[Interval, list[CodedRule]]] = []
    for rule in sorted(rules, key=lambda rule: tuple(rule.tests[attribute])):
        low, high = rule.tests[attribute]
        parts: list[CodedRule] = []
        if runs and runs[-1][0].high == low:
            (low, _), parts = runs.pop()
        runs.append((Interval(low, high), [*parts, rule]))
    return runs


def conditions(
    attribute: Attribute, allowed: Allowed, margins: tuple[float, float]
) -> Iterator[Condition]:
    """An interval's ends are shown in short forms, which stray by less than their `margins`."""
    if isinstance(allowed, Interval):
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
