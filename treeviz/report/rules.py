"""A tree's rules in words."""

import sys
from collections.abc import Iterator, Sequence
from itertools import groupby

from treeviz.analyse.rules.leaves import Rule
from treeviz.base.digits import percent
from treeviz.report.document import Block, Heading, Paragraph
from treeviz.tree.condition import Condition
from treeviz.tree.tree import Tree
from treeviz.wording.predictions import distance_text, prediction_text
from treeviz.wording.wording import Wording


def rules_report(rules: Sequence[Rule], tree: Tree, say: Wording) -> Iterator[Block]:
    yield Heading(say("rules_title", target=say.name(tree.schema.target), n=len(rules)), level=1)
    for rule in rules:
        text = say(
            "rule_if" if rule.conditions else "rule_always",
            conditions=conditions_text(rule.conditions, say),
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


def conditions_text(conditions: Sequence[Condition], say: Wording) -> str:
    """The two ends of a span are one phrase: 25 < age ≤ 40."""
    by_attribute = groupby(conditions, lambda condition: condition.attribute)
    return say("and").join(_test(say.name(name), [*group], say) for name, group in by_attribute)


def _test(name: str, conditions: list[Condition], say: Wording) -> str:
    first, last = conditions[0], conditions[-1]
    if first.value == ():
        return say("is_missing", attribute=name)
    if isinstance(first.value, tuple):
        return say("in_set", attribute=name, values=say.names(first.value, len(first.value)))
    if first.op == "=":
        return f"{name} = {say.name(first.value_text)}"
    # An imported model parts known from missing values at a threshold above every number.
    if first.value == sys.float_info.max:
        return say("is_missing" if first.op == ">" else "is_known", attribute=name)
    if first is last or last.value == sys.float_info.max:
        return f"{name} {first.op.replace('<=', '≤')} {say.name(first.value_text)}"
    return f"{say.name(first.value_text)} < {name} ≤ {say.name(last.value_text)}"
