"""A tree's rules are put into words: all of them, or those by which it answers one case."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import groupby
from math import fsum
from operator import attrgetter

from treeviz.analyse.decision_path import DecisionPath
from treeviz.analyse.rules import Rule, rules_at
from treeviz.base.digits import percent
from treeviz.report.document import Block, Heading, Illustration, Paragraph, Tabular
from treeviz.report.trace import why_one_leaf
from treeviz.tree import ties
from treeviz.tree.condition import ONLY_MISSING_ABOVE, Condition
from treeviz.tree.tree import Tree
from treeviz.wording.method import provenance, relation_to_model, weighting, whole_answer
from treeviz.wording.wording import Wording

_RULES_OF_A_CASE = 8
_CLASSES_OF_A_CASE = 6


def rules_report(
    rules: Sequence[Rule],
    tree: Tree,
    say: Wording,
    positive: str | None,
    figure: Illustration | None,
) -> Iterator[Block]:
    """With a figure it is a document. That has a table, as a long rule would hide its answer."""
    yield Heading(say("rules_title", target=say.name(tree.schema.target), n=len(rules)), level=1)
    yield from map(Paragraph.of, [*weighting(tree, say), *provenance(tree, say)])
    yield from why_one_leaf(tree, say)
    uncovered = round(tree.root.n_samples - fsum(rule.n_samples for rule in rules), 6)
    if tree.is_on_other_rows and uncovered > 0:
        yield Paragraph.of(say("rule_uncovered", n=say.weight(uncovered)))
    if figure is None:
        yield from (Paragraph((text,), "item") for text in _rule_texts(rules, tree, say, positive))
        return
    rated, rows = positive or tree.towards, []
    fit = say("class_precision") if rated is None else say("rate_of", name=say.label(rated))
    headings = say("rule_if_heading"), say("rule_then_heading"), say("rule_samples_heading"), fit
    for rule, conditions in zip(rules, conditions_texts(rules, say), strict=True):
        answer = say.prediction(tree, rule.prediction)
        cells = conditions, answer, say.tenths(rule.n_samples), _fit(rule, tree, say)
        rows.append((str(rule.leaf), *cells) if positive else cells)
    numbers = [2, 3] if tree.answer_classes else [1, 2, 3]
    yield figure
    if positive:
        yield Tabular((say("leaf_number"), *headings), rows, [0, *(at + 1 for at in numbers)])
    else:
        yield Tabular(headings, rows, numbers)


def _rule_texts(
    rules: Sequence[Rule], tree: Tree, say: Wording, positive: str | None = None
) -> Iterator[str]:
    for rule, conditions in zip(rules, conditions_texts(rules, say), strict=True):
        facts, fit = say.sample_count(rule.n_samples), _fit(rule, tree, say)
        if not rule.weight:
            facts = say("no_samples")
        elif rated := positive or tree.towards:
            facts = say("rule_rate", samples=facts, name=say.label(rated), rate=fit)
        elif fit:
            facts = say("rule_precision", samples=facts, fit=fit)
        phrase = "rule_if" if rule.conditions else "rule_always"
        answer = say.prediction(tree, rule.prediction)
        yield say(phrase, conditions=conditions, answer=answer, facts=facts)


def _fit(rule: Rule, tree: Tree, say: Wording) -> str:
    if rule.rate is not None:
        return say.rate(rule.rate)
    if rule.precision is not None:
        return say.percent(rule.precision)
    return "" if rule.spread is None else say.distance(tree, rule.spread)


def conditions_texts(rules: Iterable[Rule], say: Wording) -> Iterator[str]:
    """Word each rule's conditions. Most are shared with other rules, and are worded only once."""

    @cache
    def test(takes_missing: bool, first: Condition, last: Condition | None = None) -> str:
        if first.value in ((), ONLY_MISSING_ABOVE):
            return say.condition(first)
        if last is None or last.value == ONLY_MISSING_ABOVE:
            text = say.condition(first, in_a_rule=True)
        else:
            text = say.span(first, last)
        return f"({say('or_missing', branch=text)})" if takes_missing else text

    for rule in rules:
        by_attribute = groupby(rule.conditions, attrgetter("attribute"))
        tests = [test(name in rule.takes_missing, *ends) for name, ends in by_attribute]
        yield say("and").join(tests) or say("always")


def case_report(path: DecisionPath, say: Wording) -> Iterator[Block]:
    tree, count = path.tree, len(path.ends)
    answer = say.prediction(tree, path.answer)
    target = say.name(tree.schema.target)
    # One tree of many has no right to the headline.
    is_whole = tree.growth.tree_index is None
    yield Heading(target + say("colon") + answer if is_whole else target, level=1)
    yield from map(Paragraph.of, [*relation_to_model(tree, say), *weighting(tree, say)])
    yield from (Paragraph((line,), "strong") for line in whole_answer(path, say))
    if count > 1:
        if tree.answer_classes:
            yield Paragraph.of(_class_shares(path, say))
        forks = (at for at in path.splits if len(list(filter(path.part_at, at.children))) > 1)
        names = say.names(list(dict.fromkeys(str(at.split) for at in forks)))
        yield Paragraph.of(say("case_shared", names=names, n=count))
    numbers = list(path.ends)[:_RULES_OF_A_CASE]
    rules = rules_at(tree, numbers)
    for node in map(tree.node, numbers):
        part = f"{percent(path.ends[node.number])} → " if count > 1 else ""
        (rule,) = _rule_texts([rules[node.number]], tree, say)
        yield Paragraph((f"{part}#{node.number}", say("colon"), rule), "item")
        if node.split is not None:
            unseen = say("case_unseen", number=node.number, attribute=say.name(node.split))
            yield Paragraph((unseen,), "item")
    if count > _RULES_OF_A_CASE:
        yield Paragraph((say("more", n=count - _RULES_OF_A_CASE),), "item")


def _class_shares(path: DecisionPath, say: Wording) -> str:
    classes, shares = path.tree.schema.classes, path.prediction.shares[0]
    likeliest = ties.ranked(shares.tolist())[:_CLASSES_OF_A_CASE]
    return say("comma").join(
        f"{say.label(classes[at])} {percent(shares[at])}" for at in likeliest if shares[at]
    )
