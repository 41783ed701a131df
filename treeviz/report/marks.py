"""Each mistake is told with the numbers that show it, and a class's answers as a list."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from treeviz.analyse.marking import Finding, Grade, answering_node, branches_wanted, is_pruned
from treeviz.base.digits import decimals_for, fixed, shortest
from treeviz.base.text import visible
from treeviz.figure.card.writer import CardWriter
from treeviz.learn.workings.candidate import Subset
from treeviz.report.document import Block, Grid, Paragraph
from treeviz.report.trace import contents
from treeviz.tree.candidates import Candidate
from treeviz.tree.model import Reason
from treeviz.tree.tree import Node, Tree
from treeviz.wording.wording import Wording

_MOST_DECIMALS = 12
_MOST_LISTED = 20


def mistake_text(finding: Finding, writer: CardWriter) -> str:
    (node, kind, better, last_digit, is_forced), say = finding, writer.say
    where = _where(node, say)
    if kind == "missing":
        return say("mistake_missing", where=where, samples=_samples(node, say))
    if kind == "answer":
        return _wrong_answer(node, last_digit, where, say)
    if isinstance(better, Reason):
        attribute, reason = say.name(node.split or ""), _why_a_leaf(node, better, say)
        return say("mistake_late", where=where, attribute=attribute, reason=reason)
    assert better is not None
    if kind == "early":
        return say(
            "mistake_early",
            where=where,
            samples=_samples(node, say),
            best=writer.candidate_name(better),
            score=f"{say(f'score_{node.tree.criterion.name}')} {say.score(node, better.score)}",
        )
    if is_forced:
        own = writer.candidate_name(next(filter(node.splits_by, node.candidates)))
        return say("mistake_root", own=own, best=writer.candidate_name(better))
    return _wrong_split(node, better, where, writer)


def _where(node: Node, say: Wording) -> str:
    if not node.depth:
        return say("at_the_root")
    tests = (
        say.division(each.attribute, [[each.value_text]], None)
        if each.op == "="
        else say.condition(each)
        for each in node.path
    )
    return say("under", path=say("and").join(tests))


def _samples(node: Node, say: Wording) -> str:
    return contents(Subset.at(node), say)


def _wrong_answer(leaf: Node, last_digit: float, where: str, say: Wording) -> str:
    tree, source = leaf.tree, answering_node(leaf)
    if source.mean is None:
        answer = say.answer(leaf)
        right = say.label(tree.schema.classes[tree.scored[[source.index]].majority.item()])
        majority = "outweighed_by" if tree.growth.class_weight else "outvoted_by"
        truth = say("with_counts", text=say(majority, label=right), counts=say.counts(source))
    else:
        value, scale = float(leaf.prediction), tree.schema.target_scale
        decimals = decimals_for(last_digit, 1)
        # The zeros of 6.20 are what makes it wrong for 6.237.
        answer = scale.text(value).replace(shortest(value), fixed(value, decimals))
        truth = say("mean_is", mean=scale.text(round(source.mean, decimals + 2)))
    phrase = "mistake_empty_answer" if leaf.is_empty else "mistake_answer"
    return say(phrase, where=where, answer=answer, truth=truth)


def _why_a_leaf(node: Node, reason: Reason, say: Wording) -> str:
    if node.is_empty:
        return say("no_samples")
    counts = _samples(node, say)
    if reason == Reason.MIN_GAIN:
        best = node.candidates_in(node.tree.best_scores)[0]
        counts = f"{say('score_gain')} {say.score(node, best.gain)}"
    return say("with_counts", text=say.reason(node, reason), counts=counts)


def _wrong_split(node: Node, better: Candidate, where: str, writer: CardWriter) -> str:
    say, criterion = writer.say, node.tree.criterion
    own = next(filter(node.splits_by, node.candidates))
    # Among one attribute's splits, the gain ratio leaves the choice to the gain.
    by_gain = own.attribute == better.attribute and criterion.formula == "ratio"
    scores = [each.gain if by_gain else each.score for each in (own, better)]
    lead = (scores[1] - scores[0]) * (-1 if criterion.lowest_wins else 1)
    is_beaten = lead > node.tree.tolerances[node.index]
    while is_beaten and say.precision < _MOST_DECIMALS and len(set(_texts(node, scores, say))) == 1:
        say = replace(say, precision=say.precision + 1)
    own_score, best_score = _texts(node, scores, say)
    text = say(
        "mistake_split",
        where=where,
        own=writer.candidate_name(own),
        measure=say(f"score_{'gain' if by_gain else criterion.name}"),
        own_score=own_score,
        best=writer.candidate_name(better),
        best_score=best_score,
    )
    branches = [each for each in node.children if not each.is_empty]
    if not is_beaten or len(branches) != branches_wanted(node):
        return text + say("sentences") + _broken_rule(node, own, branches, say)
    return text + say("sentences") + say("how_gini") if criterion.lowest_wins else text


def _texts(node: Node, scores: Sequence[float], say: Wording) -> list[str]:
    return [say.score(node, score) for score in scores]


def _broken_rule(node: Node, own: Candidate, branches: Sequence[Node], say: Wording) -> str:
    """Say why a split is wrong, whatever its score."""
    growth = node.tree.growth
    if len(branches) < 2:
        return say("parts_nothing")
    if len(branches) != branches_wanted(node):
        return say(f"how_{growth.splits}")
    if own.obstacle == "low-gain":
        gain, average = _texts(node, [own.gain, node.average_gain], say)
        return say("under_average", gain=gain, average=average)
    sizes = say("comma").join(say.weight(each.n_samples) for each in branches)
    if sum(each.n_samples >= growth.min_leaf for each in branches) < 2:
        return say("too_few_in_branches", sizes=sizes, n=shortest(growth.min_leaf))
    return say("not_a_candidate", sizes=sizes)


def feedback_opening(
    tree: Tree, findings: Sequence[Finding], writer: CardWriter
) -> Iterator[Block]:
    say = writer.say
    count = say("feedback_mistakes", n=len(findings)) if findings else say("all_right")
    yield Paragraph((count,), "strong")
    yield from (
        Paragraph((mistake_text(each, writer),), "item") for each in findings[:_MOST_LISTED]
    )
    if others := len(findings[_MOST_LISTED:]):
        yield Paragraph((say("more", n=others),), "item")
    if findings:
        yield Paragraph.of(say("own_terms"))
    if is_pruned(tree.growth):
        yield Paragraph.of(say("pruning_not_judged"))


def mistakes_by_node(findings: Sequence[Finding], writer: CardWriter) -> dict[Node, list[str]]:
    """Group the mistakes by node. A node without one gives an empty list."""
    by_node = defaultdict[Node, list[str]](list)
    for each in findings:
        by_node[each.node].append(writer.say("mistake_here", text=mistake_text(each, writer)))
    return by_node


def _verdict(count: int, say: Wording) -> str:
    return say("count_mistakes", n=count) if count else say("is_right")


def grades_report(grades: Sequence[Grade], say: Wording) -> Iterator[Block]:
    """One answer has all its mistakes listed. Of several, each has a line with its first."""
    if len(grades) == 1 and (grade := grades[0]).error is None:
        heading = visible(grade.file) + say("colon") + _verdict(len(grade.mistakes), say)
        yield Paragraph((heading,), "strong")
        yield from (Paragraph((each.message,), "item") for each in grade.mistakes)
    else:
        yield from _line_for_each(grades, say)
    if not all(each.is_stopping_judged for each in grades):
        yield Paragraph.of(say("pruning_not_judged"))


def _line_for_each(grades: Sequence[Grade], say: Wording) -> Iterator[Block]:
    rows = [
        (
            visible(each.file),
            say("unreadable") if each.error else _verdict(len(each.mistakes), say),
            visible(each.error or "") or (each.mistakes[0].message if each.mistakes else ""),
        )
        for each in grades
    ]
    yield Grid((say("file_column"), say("mark_column"), say("first_mistake_column")), rows)
    right = sum(each.is_right for each in grades)
    yield Paragraph((say("count_right", n=right, total=len(grades)),), "strong")
