"""A tree's rules are put into words, as a list or as a table."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from math import fsum

from treeviz.analyse.rules import Rule
from treeviz.report.document import Block, Grid, Heading, Illustration, Paragraph
from treeviz.report.node_text import why_one_leaf
from treeviz.tree.condition import ONLY_MISSING_ABOVE, Condition
from treeviz.tree.tree import Tree
from treeviz.wording.method import provenance, weighting
from treeviz.wording.wording import Wording, distance_text, prediction_text


def rules_report(
    rules: Sequence[Rule], tree: Tree, say: Wording, positive: str | None
) -> Iterator[Block]:
    yield from _opening(rules, tree, say)
    for rule in rules:
        yield Paragraph((rule_text(rule, tree, say, positive),), "item")


def rule_text(rule: Rule, tree: Tree, say: Wording, positive: str | None = None) -> str:
    return say(
        "rule_if" if rule.conditions else "rule_always",
        conditions=conditions_text(rule, say),
        answer=prediction_text(rule.prediction, tree, say),
        facts=_facts(rule, tree, say, positive or tree.towards),
    )


def rules_document(
    rules: Sequence[Rule], tree: Tree, say: Wording, positive: str | None, figure: Illustration
) -> Iterator[Block]:
    """A table suits a page, where a long rule wraps and would hide its answer."""
    positive = positive or tree.towards
    headings: tuple[str, ...] = (
        say("rule_if_heading"),
        say("rule_then_heading"),
        say("rule_samples_heading"),
        say("class_precision") if positive is None else say("rate_of", name=say.label(positive)),
    )
    rows: list[tuple[str, ...]] = [
        (
            conditions_text(rule, say) or say("always"),
            prediction_text(rule.prediction, tree, say),
            say.tenths(rule.n_samples),
            _fit(rule, tree, say),
        )
        for rule in rules
    ]
    numbers = [2, 3] if tree.answer_classes else [1, 2, 3]
    if all(rule.leaf for rule in rules):
        headings, numbers = (say("leaf_number"), *headings), [0, *(at + 1 for at in numbers)]
        rows = [(str(rule.leaf), *row) for rule, row in zip(rules, rows, strict=True)]
    yield from _opening(rules, tree, say)
    yield figure
    yield Grid(headings, rows, number_columns=numbers)


def _opening(rules: Sequence[Rule], tree: Tree, say: Wording) -> Iterator[Block]:
    yield Heading(say("rules_title", target=say.name(tree.schema.target), n=len(rules)), level=1)
    yield from map(Paragraph.of, [*weighting(tree, say), *provenance(tree, say)])
    yield from why_one_leaf(tree, say)
    uncovered = round(tree.root.n_samples - fsum(rule.n_samples for rule in rules), 6)
    if tree.is_on_other_rows and uncovered > 0:
        yield Paragraph.of(say("rule_uncovered", n=say.weight(uncovered)))


def _fit(rule: Rule, tree: Tree, say: Wording) -> str:
    if rule.rate is not None:
        return say.rate(rule.rate)
    if rule.precision is not None:
        return say.percent(rule.precision)
    return "" if rule.spread is None else distance_text(rule.spread, tree, say)


def _facts(rule: Rule, tree: Tree, say: Wording, positive: str | None) -> str:
    if not rule.weight:
        return say("rule_no_samples")
    samples, fit = say.sample_count(rule.n_samples), _fit(rule, tree, say)
    if positive is None:
        return say("rule_precision", samples=samples, fit=fit) if fit else samples
    return say("rule_rate", samples=samples, name=say.label(positive), rate=fit)


def conditions_text(rule: Rule, say: Wording) -> str:
    by_attribute = groupby(rule.conditions, lambda condition: condition.attribute)
    return say("and").join(
        _test([*conditions], name in rule.takes_missing, say) for name, conditions in by_attribute
    )


def _test(conditions: list[Condition], takes_missing: bool, say: Wording) -> str:
    """Say all that a rule asks of one attribute."""
    first, name = conditions[0], say.name(conditions[0].attribute)
    if first.value in ((), ONLY_MISSING_ABOVE):
        return say.condition(first)
    text = _allowed(name, first, conditions[-1], say)
    return f"({say('or_missing', branch=text)})" if takes_missing else text


def _allowed(name: str, first: Condition, last: Condition, say: Wording) -> str:
    if isinstance(first.value, tuple):
        return say("in_set", attribute=name, values=say.names(first.value, len(first.value)))
    if first is last or last.value == ONLY_MISSING_ABOVE:
        return f"{name} {' '.join(say.comparison(first))}"
    return say.span(first, last)
