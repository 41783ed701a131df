"""What a rule allows of each attribute, and how rules that differ in one attribute are joined."""

from collections.abc import Hashable, Iterator, Sequence
from math import inf
from typing import NamedTuple, TypeAlias

from treeviz.table.schema import Attribute
from treeviz.tree.condition import Condition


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
