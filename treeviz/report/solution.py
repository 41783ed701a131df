"""A worked solution is what a teacher hands out: the table, each node's work, the pruning."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import reduce

import numpy as np

from treeviz.analyse.marking import Finding
from treeviz.figure.card.writer import CardWriter
from treeviz.figure.selection import Shown, select_for
from treeviz.learn.workings.candidate import Subset, own_candidate
from treeviz.options.drawing import ViewOptions
from treeviz.report import trace
from treeviz.report.arithmetic import Arithmetic, SolutionDetail
from treeviz.report.candidate_work import CandidateWork
from treeviz.report.document import Block, Heading, Paragraph
from treeviz.report.formulas import abridged, joined
from treeviz.report.givens import MOST_ATTRIBUTES, MOST_ROWS, given_tables, is_printable
from treeviz.report.marks import feedback_opening, mistakes_by_node
from treeviz.report.pruning import pruning_work
from treeviz.report.work_table import columns_of, work_table
from treeviz.tree.tree import Node, Tree
from treeviz.wording.method import disagreements


def is_one_node(options: ViewOptions) -> bool:
    return bool(options["node"]) and options["depth"] is None and options["cards"] is None


def solution(
    tree: Tree, options: ViewOptions, findings: Sequence[Finding] | None
) -> Iterator[Block]:
    """With the `findings` of marking a written tree, the solution is its writer's feedback."""
    top, is_alone = tree.node(options["node"] or 1), is_one_node(options)
    shown = select_for([top], (options | {"depth": 0}) if is_alone else options)
    detail = SolutionDetail(top if options["node"] else None, is_printable(top))
    # An answer key lists every attribute that its exercise does.
    candidates = options["top"] or (MOST_ATTRIBUTES if detail.is_by_hand else None)
    writer = trace.report_writer(top, options, candidates, trace.SOLUTION_ID_LENGTH)
    say, (title, summary, *further) = writer.say, trace.opening(top, shown, writer.say)
    yield from (title, summary)
    # A node alone has its path in its own heading, and nothing of it is folded.
    if not is_alone:
        # These counts are of two kinds of mistake only, and would quarrel with the list of all.
        counts = [] if findings is None else list(map(Paragraph.of, disagreements(top, say)))
        yield from (block for block in further if block not in counts)
    if findings is not None and top == tree.root:
        yield from feedback_opening(tree, findings, writer)
    if not top.is_empty and not detail.is_by_hand:
        yield Paragraph.of(say("table_too_large", rows=MOST_ROWS, attributes=MOST_ATTRIBUTES))
    yield from given_tables(top, say)
    yield Paragraph.of(say("rounding"))
    branches, mistakes = defaultdict(list), mistakes_by_node(findings or (), writer)
    for each in shown:
        branches[each.parent].append(_branch(each, writer, mistakes[each.item]))
    for at, each in enumerate(shown):
        if each.parent is None or _has_work(each):
            heading, *work = node_work(each.item, writer, detail)
            yield heading
            yield from (Paragraph((text,), "strong") for text in mistakes[each.item])
            yield from work
            yield from (Paragraph((text,), "item") for text in branches[at])
            if each.is_folded and not is_alone:
                yield Paragraph.of(say("not_followed", n=each.item.size - 1))
    if not tree.is_on_other_rows:
        yield from pruning_work([each.item for each in shown if not each.rest], say, detail)


def _has_work(shown: Shown[Node]) -> bool:
    """A leaf with nothing to weigh is told among its parent's branches."""
    node = shown.item
    return not shown.rest and bool(node.split or any(each.separates for each in node.candidates))


def _branch(shown: Shown[Node], writer: CardWriter, mistakes: Sequence[str]) -> str:
    say, node = writer.say, shown.item
    if shown.rest:
        return say("branches_left_out", n=len(shown.rest))
    text = say("branch_to", branch=say.branch(node), number=node.number)
    text = text if node.is_empty else trace.samples_at(node, writer, lead=text)
    if _has_work(shown):
        return text
    return (
        text
        + say("full_stop")
        + say("sentences").join([trace.leaf_verdict(node, writer), *mistakes])
    )


def node_work(node: Node, writer: CardWriter, detail: SolutionDetail) -> Iterator[Block]:
    say, arithmetic = writer.say, Arithmetic(writer.say, node.variance)
    yield trace.node_heading(node, say)
    if not node.is_empty:
        subset, samples = Subset.at(node), trace.samples_at(node, writer)
        impurity = arithmetic.impurity(subset, "(D)")
        if detail.writes_out(node, "impurity"):
            yield Paragraph.of(samples)
            if say.is_regression:
                yield Paragraph.of(
                    arithmetic.equation("ȳ", arithmetic.average(subset), subset.mean).in_full
                )
            yield Paragraph.of(impurity.in_full)
        else:
            yield Paragraph.of(samples, say("semicolon"), impurity.in_short)
    if node.candidates:
        yield from _candidates(node, writer, detail, arithmetic)
    yield from trace.decision(node, writer)
    if node.tree.spreads and (chosen := own_candidate(node)):
        yield from _shares_of_the_missing(node, CandidateWork(node, chosen, arithmetic), arithmetic)


def _candidates(
    node: Node, writer: CardWriter, detail: SolutionDetail, arithmetic: Arithmetic
) -> Iterator[Block]:
    say, (listed, more) = writer.say, writer.listed_candidates(node)
    listed = sorted(listed, key=lambda each: node.tree.schema.names.index(each.attribute))
    works, in_short = [CandidateWork(node, each, arithmetic) for each in listed], []
    for work in works:
        if detail.writes_out(node, *work.formulas):
            yield from work.in_full(writer.candidate_name(work.candidate))
        else:
            in_short.append(work)
    if len(in_short) < len(works):
        yield Heading(say("choice"), level=3)
    for work in in_short if detail.is_by_hand else ():
        if alternatives := work.alternatives():
            yield from alternatives.in_short()
    groups = [work.rows(trace.candidate_note(node, work.candidate, writer)) for work in works]
    used = {column for group in groups for row in group for column in row if row[column]}
    columns = columns_of(node.tree, say) | {"note": ""}
    winners = [at for at, each in enumerate(listed) if node.splits_by(each)]
    yield work_table({key: text for key, text in columns.items() if key in used}, groups, winners)
    if any(work.has_unseen for work in works):
        yield Paragraph.of(say("new_is_missing"))
    if more:
        yield Paragraph.of(more)
    if average := arithmetic.average_gain(node):
        is_new = detail.writes_out(node, "average")
        yield Paragraph.of(say("average_gain"), average.in_full if is_new else average.cell)
    yield from trace.obstacles(node, listed, say)


def _shares_of_the_missing(
    node: Node, work: CandidateWork, arithmetic: Arithmetic
) -> Iterator[Block]:
    say, lacking = arithmetic.say, np.setdiff1d(work.unknown.rows, node.stopped[0])
    if len(lacking) and node.tree.is_on_other_rows:
        shares = say("comma").join(say.measure(each.share) for each in node.children)
        yield Paragraph.of(say("shared_as_before", ids=trace.ids_at(node, lacking, say)), shares)
    elif len(lacking) and work.branches:
        fractions = abridged(
            arithmetic.shares(np.array([each.weight for each in work.branches.values()]))
        )
        listed = reduce(lambda first, second: joined(first, ", ", second), fractions)
        yield Paragraph.of(say("shared_out", ids=trace.ids_at(node, lacking, say)), listed)
