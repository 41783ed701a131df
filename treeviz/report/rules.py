"""A tree's rules in words."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from treeviz.analyse.rules.leaves import Rule
from treeviz.base.digits import percent
from treeviz.report.document import Block, Heading, Paragraph
from treeviz.tree.condition import Condition
from treeviz.tree.tree import Tree
from treeviz.wording.predictions import distance_text, prediction_text
from treeviz.wording.wording import ONLY_MISSING_ABOVE, Wording


def rules_report(rules: Sequence[Rule], tree: Tree, say: Wording) -> Iterator[Block]:
    yield Heading(say("rules_title", target=say.name(tree.schema.target), n=len(rules)), level=1)
    for rule in rules:
        text = say(
            "rule_if" if rule.conditions else "rule_always",
            conditions=conditions_text(rule, say),
            answer=prediction_text(rule.prediction, tree, say),
            facts=_facts(rule, tree, say),
        )
        yield Paragraph((text,), "item")


def _facts(rule: Rule, tree: Tree, say: Wording) -> str:
    samples = say.sample_count(rule.weight)
    if rule.precision is not None:
        return say("rule_precision", samples=samples, share=percent(rule.precision))
    if rule.spread is not None:
        return say("rule_spread", samples=samples, spread=distance_text(rule.spread, tree, say))
    return say("rule_no_samples")


def conditions_text(rule: Rule, say: Wording) -> str:
    by_attribute = groupby(rule.conditions, lambda condition: condition.attribute)
    return say("and").join(
        _test([*conditions], name in rule.takes_missing, say) for name, conditions in by_attribute
    )


def _test(conditions: list[Condition], takes_missing: bool, say: Wording) -> str:
    """All that a rule asks of one attribute."""
    first, name = conditions[0], say.name(conditions[0].attribute)
    if first.value in ((), ONLY_MISSING_ABOVE):
        return say.condition(first)
    text = _allowed(name, first, conditions[-1], say)
    return f"({say('or_missing', branch=text)})" if takes_missing else text


def _allowed(name: str, first: Condition, last: Condition, say: Wording) -> str:
    """The two ends of a span are one phrase: 25 < age ≤ 40."""
    if isinstance(first.value, tuple):
        return say("in_set", attribute=name, values=say.names(first.value, len(first.value)))
    if first is last or last.value == ONLY_MISSING_ABOVE:
        return f"{name} {first.op.replace('<=', '≤')} {say.name(first.value_text)}"
    return f"{say.name(first.value_text)} < {name} ≤ {say.name(last.value_text)}"
