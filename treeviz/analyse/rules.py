"""A model is written as rules: one for each leaf, or for the sibling leaves that answer alike."""

from bisect import bisect_left
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain
from math import inf, sqrt
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from treeviz.base.digits import shortest
from treeviz.base.segments import Array, Flags, Floats, Ints, owners, ratio
from treeviz.table.schema import UNSEEN, Attribute
from treeviz.tree import ties
from treeviz.tree.condition import ONLY_MISSING_ABOVE, Condition
from treeviz.tree.model import Model
from treeviz.tree.records import NONE
from treeviz.tree.tree import Tree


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
    """It stands for these stored nodes or, in a diff, these flips or regions."""
    takes_missing: frozenset[int] = frozenset()
    """A missing value passes the tests of these attributes, as an imported model may let it."""

    def allows_no_number(self, attribute: int) -> bool:
        allowed = self.tests[attribute]
        return isinstance(allowed, Interval) and allowed.low >= allowed.high


_ROOT = CodedRule(1, 0, {}, (0,))


def rules_of(tree: Tree, positive: str | None = None) -> list[Rule]:
    """The rules come heaviest first. With a positive class, each leaf has one, by its rate."""
    outputs = None
    if positive is None:
        precisions = (
            ratio(each.weight_of(tree.stored.label), each.weight).round(12)
            for each in (tree.training, tree.observed)
        )
        outputs = np.column_stack([tree.answers, *precisions])
    by_rank = _named(tree, coded_rules(tree, outputs), positive)
    rules = [by_rank[rank] for rank in sorted(by_rank)]
    rules = [rules[at] for at in ties.ranked([rule.weight for rule in rules])]
    if positive is None:
        return rules
    return sorted(rules, key=lambda rule: inf if rule.rate is None else -round(rule.rate, 12))


def rules_at(tree: Tree, numbers: Iterable[int]) -> dict[int, Rule]:
    """Give the rule of each node that has one of these numbers, be it a leaf or a split."""
    wanted, reached, found = [*sorted(numbers), inf], [_ROOT], []
    for rule in reached:
        next_wanted = wanted[bisect_left(wanted, rule.rank)]
        if next_wanted == rule.rank:
            found.append(rule)
        is_split = rule.covers and tree.is_inner.item(rule.answer)
        if is_split and next_wanted < rule.rank + tree.sizes.item(rule.answer):
            reached += _branches(tree, rule)
    return _named(tree, found)


def _named(tree: Tree, coded: Iterable[CodedRule], positive: str | None = None) -> dict[int, Rule]:
    """Turn codes into names, and pool the statistics of the nodes that each rule covers.

    No coded rule is kept. With so many objects alive, collecting garbage would double the time.
    """
    schema, classes, rated = tree.schema, tree.answer_classes, positive or tree.towards
    conditions_of, tests = _condition_writer(tree), []
    ranks, answers, missing, covers = [], [], [], []
    for rule in coded:
        ranks.append(rule.rank)
        answers.append(rule.answer)
        only_missing = filter(rule.allows_no_number, rule.takes_missing)
        allowed = rule.tests | dict.fromkeys(only_missing, Interval(ONLY_MISSING_ABOVE))
        tests.append(sum(map(conditions_of, allowed, allowed.values()), ()))
        names = map(schema.names.__getitem__, sorted(rule.takes_missing))
        missing.append(tuple(filter(tree.growth.incomplete.__contains__, names)))
        covers.append(rule.covers)
    groups, nodes = _flattened(covers)
    pooled = tree.observed[nodes].pooled(groups, len(ranks))
    counts = np.bincount(groups, tree.n_samples[nodes], len(ranks)).astype(float)
    right = pooled.weight_of(tree.stored.label[answers])
    positives = pooled.weight_of(schema.classes.index(rated) if rated else NONE)
    rules, outputs = {}, tree.answers[answers].tolist()
    for at, (rank, weight) in enumerate(zip(ranks, pooled.weight.tolist(), strict=True)):
        rules[rank] = Rule(
            tests[at],
            decoded(classes, outputs[at]),
            weight,
            counts.item(at),
            precision=right.item(at) / weight if weight and classes else None,
            spread=sqrt(pooled.variance.item(at)) if weight and not schema.classes else None,
            takes_missing=missing[at],
            leaf=rank if positive else None,
            rate=positives.item(at) / weight if weight and rated else None,
        )
    return rules


def _condition_writer(tree: Tree) -> Callable[[int, Allowed], tuple[Condition, ...]]:
    """Make a function from a coded test to its conditions, which many rules will share."""
    # Where several splits share an attribute and a threshold, the narrowest margin counts.
    splits, attributes = tree.splits.take(np.argsort(-tree.splits.margin)), tree.schema.attributes
    keys = zip(splits.attribute.tolist(), splits.threshold.tolist(), strict=True)
    margins = dict(zip(keys, splits.margin.tolist(), strict=True))

    @cache
    def sides(at: int, threshold: float) -> tuple[Condition, Condition]:
        name, scale = attributes[at].name, attributes[at].scale
        text = scale.threshold_text(threshold, margins.get((at, threshold), inf))
        rest = threshold, text, tree.is_boosted
        return Condition(name, "<=", *rest), Condition(name, ">", *rest)

    of_values = cache(lambda at, codes: value_condition(attributes[at], codes))

    def conditions_of(at: int, allowed: Allowed) -> tuple[Condition, ...]:
        if not isinstance(allowed, Interval):
            return (of_values(at, allowed),)
        above = sides(at, allowed.low)[1:] if allowed.low > -inf else ()
        return above + (sides(at, allowed.high)[:1] if allowed.high < inf else ())

    return conditions_of


def coded_rules(
    model: Model, outputs: Array | None, covers_unseen: bool = False
) -> Iterator[CodedRule]:
    """Sibling leaves with equal `outputs` share a rule. Without outputs, each leaf has its own.

    With `covers_unseen`, every complete row has a rule, and UNSEEN stands for any new value.
    """
    if outputs is None:
        alike, is_leaf = np.arange(len(model.stored)), ~model.is_inner
    else:
        _, firsts, groups = np.unique(outputs, axis=0, return_index=True, return_inverse=True)
        alike = firsts[groups.ravel()]
        is_leaf = is_uniform(model, alike)
    waiting = [_ROOT]
    if is_leaf[0]:
        yield waiting.pop()
    while waiting:
        above, leaves = waiting.pop(), []
        for rule in _branches(model, above, covers_unseen):
            if rule.covers and not is_leaf.item(rule.answer):
                waiting.append(rule)
            else:
                leaves.append(CodedRule(rule.rank, alike.item(rule.answer), *rule[2:]))
        if outputs is None or len({rule.answer for rule in leaves}) == len(leaves):
            yield from leaves
        else:
            yield from joined(leaves, model.stored.split.item(above.answer))


def _branches(model: Model, above: CodedRule, covers_unseen: bool = False) -> Iterator[CodedRule]:
    """Extend a split's rule by each branch, which allows a part of what the path to it allows."""
    node, number = above.answer, above.rank + 1
    attribute = model.stored.split.item(node)
    values, so_far = model.schema.attributes[attribute].values, above.tests.get(attribute)
    missing_arrives = so_far is None or attribute in above.takes_missing
    missing_branch = model.splits.missing_branch.item(model.split_rows.item(node))
    others, parts = above.takes_missing - {attribute}, list[Allowed]()
    if values is None:
        parts += Interval(*so_far or ()).cut(model.thresholds.item(node))
    else:
        if not isinstance(so_far, frozenset):
            so_far = frozenset(range(len(values))) | ({UNSEEN} if covers_unseen else set())
        parts += value_sets(model, node, so_far)
        # The values that stop at the node get its own answer, as an empty branch does.
        if covers_unseen and (stopping := so_far.difference(*parts)):
            yield CodedRule(above.rank, node, above.tests | {attribute: stopping}, (), others)
    children = range(*model.first_child[node : node + 2].tolist())
    by_branch = {model.stored.branch.item(child): child for child in children}
    for branch, allowed in enumerate(parts):
        missing = others | {attribute} if missing_arrives and branch == missing_branch else others
        child, tests = by_branch.get(branch), above.tests | {attribute: allowed}
        if child is None:
            yield CodedRule(number, node, tests, (), missing)
        else:
            yield CodedRule(number, child, tests, (child,), missing)
        number += 1 if child is None else model.sizes.item(child)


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


def _flattened(covers: Sequence[tuple[int, ...]]) -> tuple[Ints, Ints]:
    """Covers of (4, 7) and (5,) give their owners, 0, 0, 1, and themselves, 4, 7, 5."""
    lengths = np.fromiter(map(len, covers), np.int64)
    return owners(lengths), np.fromiter(chain.from_iterable(covers), np.int64)


def totals(rules: Sequence[CodedRule], amounts: Floats) -> list[float]:
    """Each rule's total is the sum of the amounts of all that it covers."""
    groups, covered = _flattened([rule.covers for rule in rules])
    return list(map(float, np.bincount(groups, amounts[covered], len(rules))))


def heaviest_first(rules: Iterable[CodedRule], weights: Floats) -> list[CodedRule]:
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


def value_condition(attribute: Attribute, codes: frozenset[int]) -> Condition:
    values = tuple((attribute.values or ())[code] for code in sorted(codes))
    if len(values) == 1:
        return Condition(attribute.name, "=", values[0])
    return Condition(attribute.name, "in", values)
