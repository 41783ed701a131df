"""A case's report says what the tree answers for it, and by which rule."""

from collections.abc import Iterator

from treeviz.analyse.decision_path import DecisionPath
from treeviz.analyse.rules import rules_at
from treeviz.base.digits import percent
from treeviz.report.document import Block, Heading, Paragraph
from treeviz.report.rules import rule_texts
from treeviz.tree import ties
from treeviz.wording.method import relation_to_model, weighting, whole_answer
from treeviz.wording.wording import Wording

_MOST_RULES = 8
_MOST_CLASSES = 6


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
    numbers = list(path.ends)[:_MOST_RULES]
    rules = rules_at(tree, numbers)
    for node in map(tree.node, numbers):
        part = f"{percent(path.ends[node.number])} → " if count > 1 else ""
        (rule,) = rule_texts([rules[node.number]], tree, say)
        yield Paragraph((f"{part}#{node.number}", say("colon"), rule), "item")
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
