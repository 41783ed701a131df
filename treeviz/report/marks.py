"""Each mistake is told with the numbers that show it, and a class's answers as a list."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from treeviz.analyse.marking import (
    Finding,
    Grade,
    answering_node,
    broken_rule,
    judges_stopping,
    lead,
    own_split,
)
from treeviz.base.digits import decimals_for, fixed, shortest
from treeviz.base.text import visible
from treeviz.figure.card.writer import CardWriter
from treeviz.learn.workings import Subset
from treeviz.report.arithmetic import Arithmetic
from treeviz.report.document import Block, Paragraph, Tabular
from treeviz.tree.candidates import Candidate
from treeviz.tree.model import Reason
from treeviz.tree.node import Node
from treeviz.tree.tree import Tree
from treeviz.wording.method import why_a_leaf
from treeviz.wording.wording import Wording

_MOST_LISTED = 20


def mistake_text(finding: Finding, writer: CardWriter) -> str:
    node, kind, better, last_digit, is_forced = finding
    say = writer.say
    tests = (say.condition(each, in_a_rule=True) for each in node.path)
    where = say("under", path=say("and").join(tests)) if node.depth else say("at_the_root")
    if kind == "answer":
        return _wrong_answer(node, last_digit, where, say)
    samples = "" if node.is_empty else Arithmetic(say, node).contents(Subset.at(node))
    if better is None:
        return say("mistake_missing", where=where, samples=samples)
    if isinstance(better, Reason):
        if better == Reason.MIN_GAIN:
            gain = node.candidates_in(node.tree.best_scores)[0].gain
            samples = f"{say('score_gain')} {say.score(node, gain)}"
        reason = say("bracketed", text=why_a_leaf(node, say, better), aside=samples)
        reason = say("no_samples") if node.is_empty else reason
        return say("mistake_late", where=where, attribute=say.name(str(node.split)), reason=reason)
    best = writer.candidate_name(better)
    if kind == "early":
        score = f"{say(f'score_{node.tree.criterion.name}')} {say.score(node, better.score)}"
        return say("mistake_early", where=where, samples=samples, best=best, score=score)
    names = {"where": where, "own": writer.candidate_name(own_split(node)), "best": best}
    return say("mistake_root", **names) if is_forced else _wrong_split(node, better, names, say)


def _wrong_answer(leaf: Node, last_digit: float, where: str, say: Wording) -> str:
    tree, source = leaf.tree, answering_node(leaf)
    if source.mean is None:
        answer = say.answer(leaf)
        right = say.label(tree.schema.classes[tree.class_weighted[[source.index]].majority.item()])
        majority = "outweighed_by" if tree.growth.class_weight else "outvoted_by"
        truth = say("bracketed", text=say(majority, label=right), aside=say.counts(source.counts))
    else:
        value, scale = float(leaf.prediction), tree.schema.target_scale
        decimals = decimals_for(last_digit, 1)
        # The zeros of 6.20 are what makes it wrong for 6.237.
        answer = scale.text(value).replace(shortest(value), fixed(value, decimals))
        truth = say("mean_is", mean=scale.text(round(source.mean, decimals + 2)))
    phrase = "mistake_empty_answer" if leaf.is_empty else "mistake_answer"
    return say(phrase, where=where, answer=answer, truth=truth)


def _wrong_split(node: Node, better: Candidate, names: dict[str, str], say: Wording) -> str:
    """Set the two scores side by side, and add the rule that was broken if they do not tell all."""
    own, growth, criterion = own_split(node), node.tree.growth, node.tree.criterion
    by_gain = own.attribute == better.attribute and criterion.formula == "ratio"
    scores = [each.gain if by_gain else each.score for each in (own, better)]
    if is_beaten := lead(node, better) > node.tree.tolerances[node.index]:
        say = say.telling_apart(lambda say: (say.score(node, score) for score in scores))
    own_score, best_score = (say.score(node, score) for score in scores)
    names["measure"] = say(f"score_{'gain' if by_gain else criterion.name}")
    text = say("mistake_split", own_score=own_score, best_score=best_score, **names)

    rule = broken_rule(node)
    if rule in ("undivided", "branches"):
        why = say("parts_nothing" if rule == "undivided" else f"how_{growth.splits}")
    elif is_beaten:
        why = say("how_gini") if criterion.lowest_wins else ""
    elif own.obstacle == "low-gain":
        gain, average = say.score(node, own.gain), say.score(node, node.average_gain)
        why = say("under_average", gain=gain, average=average)
    else:
        sizes = (say.weight(each.n_samples) for each in node.children if not each.is_empty)
        phrase = "too_few_in_branches" if rule else "not_a_candidate"
        why = say(phrase, sizes=say("comma").join(sizes), n=shortest(growth.min_leaf))
    return text + say("sentences") + why if why else text


def feedback_opening(
    tree: Tree, findings: Sequence[Finding], writer: CardWriter
) -> Iterator[Block]:
    say = writer.say
    count = say("feedback_mistakes", n=len(findings)) if findings else say("all_right")
    yield Paragraph((count,), "strong")
    for each in findings[:_MOST_LISTED]:
        yield Paragraph((mistake_text(each, writer),), "item")
    if others := len(findings[_MOST_LISTED:]):
        yield Paragraph((say("more", n=others),), "item")
    if findings:
        yield Paragraph.of(say("own_terms"))
    if not judges_stopping(tree.growth):
        yield Paragraph.of(say("pruning_not_judged"))


def mistakes_by_node(findings: Sequence[Finding], writer: CardWriter) -> dict[Node, list[str]]:
    """Group the mistakes by node. A node without one gives an empty list."""
    by_node = defaultdict[Node, list[str]](list)
    for each in findings:
        by_node[each.node].append(writer.say("mistake_here", text=mistake_text(each, writer)))
    return by_node


def grades_report(grades: Sequence[Grade], say: Wording) -> Iterator[Block]:
    """One answer has all its mistakes listed. Of several, each has a line with its first."""
    rows = []
    for grade in grades:
        verdict = say("count_mistakes" if grade.mistakes else "is_right", n=len(grade.mistakes))
        first = grade.mistakes[0].message if grade.mistakes else visible(grade.error or "")
        rows.append((visible(grade.file), say("unreadable") if grade.error else verdict, first))
    if len(grades) == 1 and grades[0].error is None:
        yield Paragraph((say("colon").join(rows[0][:2]),), "strong")
        yield from (Paragraph((each.message,), "item") for each in grades[0].mistakes)
    else:
        yield Tabular((say("file_column"), say("mark_column"), say("first_mistake_column")), rows)
        right = sum(each.is_right for each in grades)
        yield Paragraph((say("count_right", n=right, total=len(grades)),), "strong")
    if not all(each.is_stopping_judged for each in grades):
        yield Paragraph.of(say("pruning_not_judged"))
