"""A case's report says what the tree answers for it, and by which rule."""

from collections.abc import Iterator

from treeviz.analyse.decision_path import DecisionPath
from treeviz.analyse.rules import rules_at
from treeviz.base.digits import percent
from treeviz.report.document import Block, Heading, Paragraph
from treeviz.report.rules import rule_texts
from treeviz.tree import ties
from treeviz.wording.method import relation_to_model, weighting, whole_answer
from treeviz.wording.wording import Wording, prediction_text

_MOST_RULES = 8
_MOST_CLASSES = 6


def case_report(path: DecisionPath, say: Wording) -> Iterator[Block]:
    tree, count = path.tree, len(path.prediction.ends)
    answer = prediction_text(path.answer, tree, say)
    target = say.name(tree.schema.target)
    # One tree of many has no right to the headline.
    is_whole = tree.growth.tree_index is None
    yield Heading(target + say("colon") + answer if is_whole else target, level=1)
    yield from map(Paragraph.of, [*relation_to_model(tree, say), *weighting(tree, say)])
    yield from (Paragraph((line,), "strong") for line in whole_answer(path, say))
    if count > 1:
        if tree.answer_classes:
            yield Paragraph.of(_class_shares(path, say))
        yield Paragraph.of(say("case_shared", names=say.names(_forks(path), 12), n=count))
    ends = path.ends(_MOST_RULES)
    rules = rules_at(tree, (node.number for node, _ in ends))
    for node, part in ends:
        lead = f"{percent(part)} → #{node.number}" if count > 1 else f"#{node.number}"
        yield Paragraph((lead, say("colon"), *rule_texts([rules[node.number]], tree, say)), "item")
        if node.split is not None:
            unseen = say("case_unseen", number=node.number, attribute=say.name(node.split))
            yield Paragraph((unseen,), "item")
    if count > _MOST_RULES:
        yield Paragraph((say("more", n=count - _MOST_RULES),), "item")


def _class_shares(path: DecisionPath, say: Wording) -> str:
    classes, shares = path.tree.schema.classes, path.prediction.shares[0]
    likeliest = ties.ranked(shares.tolist())[:_MOST_CLASSES]
    return say("comma").join(
        f"{say.label(classes[at])} {percent(shares[at])}" for at in likeliest if shares[at]
    )


def _forks(path: DecisionPath) -> list[str]:
    """Name the attributes at which the path takes several branches."""
    names, waiting = [], [path.tree.root]
    for node in waiting:
        taken = [child for child in node.children if path.part_at(child)]
        names += [str(node.split)] if len(taken) > 1 else []
        waiting += taken
    return list(dict.fromkeys(names))
