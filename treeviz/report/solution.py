"""A worked solution is what a teacher hands out: the table, each node's work, the pruning."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from treeviz.analyse.marking import Finding
from treeviz.figure.card.writer import CardWriter
from treeviz.figure.selection import Shown, select_for
from treeviz.options.drawing import ViewOptions
from treeviz.report.arithmetic import SolutionDetail
from treeviz.report.document import Block, Paragraph
from treeviz.report.givens import MOST_ATTRIBUTES, MOST_ROWS, given_tables, is_printable
from treeviz.report.marks import feedback_opening, mistakes_by_node
from treeviz.report.node_text import leaf_verdict, samples_at
from treeviz.report.node_work import ID_LENGTH, NodeWork
from treeviz.report.pruning.cost import by_cost
from treeviz.report.pruning.errors import by_errors
from treeviz.report.pruning.validation import by_validation
from treeviz.report.trace import opening, report_writer
from treeviz.table.table import Table
from treeviz.tree.tree import Node, Tree
from treeviz.wording.method import disagreements
from treeviz.wording.wording import Wording


def is_one_node(options: ViewOptions) -> bool:
    return bool(options["node"]) and options["depth"] is None and options["cards"] is None


def solution(
    tree: Tree, table: Table, options: ViewOptions, findings: Sequence[Finding] | None = None
) -> Iterator[Block]:
    """With the `findings` of marking a written tree, the solution is its writer's feedback."""
    top, is_alone = tree.node(options["node"] or 1), is_one_node(options)
    shown = select_for([top], (options | {"depth": 0}) if is_alone else options)
    detail = SolutionDetail(
        top if options["node"] else None, is_printable(table, len(top.entries[0]))
    )
    # An answer key lists every attribute that its exercise does.
    candidates = options["top"] or (MOST_ATTRIBUTES if detail.is_by_hand else None)
    writer = report_writer(top, options, candidates, ID_LENGTH)
    title, summary, *further = opening(top, shown, writer.say)
    if findings is not None:
        # These counts are of two kinds of mistake only, and would quarrel with the list of all.
        counts = list(map(Paragraph.of, disagreements(top, writer.say)))
        further = [block for block in further if block not in counts]
    # A node alone has its path in its own heading, and nothing of it is folded.
    yield from (title, summary) if is_alone else (title, summary, *further)
    if findings is not None and top == tree.root:
        yield from feedback_opening(tree, findings, writer)
    if not top.is_empty and not detail.is_by_hand:
        yield Paragraph.of(
            writer.say("table_too_large", rows=MOST_ROWS, attributes=MOST_ATTRIBUTES)
        )
    yield from given_tables(table, top, writer.say)
    yield Paragraph.of(writer.say("rounding"))
    branches, mistakes = defaultdict(list), mistakes_by_node(findings or (), writer)
    for each in shown:
        branches[each.parent].append(each)
    for at, each in enumerate(shown):
        if each.parent is None or _has_work(each):
            heading, *work = NodeWork(table, each.item, writer, detail).blocks()
            yield heading
            yield from (Paragraph((text,), "strong") for text in mistakes[each.item])
            yield from work
            yield from _branches(branches[at], writer, mistakes)
            if each.is_folded and not is_alone:
                yield Paragraph.of(writer.say("not_followed", n=each.item.size - 1))
    if not tree.is_on_other_rows:
        yield from pruning_work([each.item for each in shown if not each.rest], writer.say, detail)


def pruning_work(nodes: Sequence[Node], say: Wording, detail: SolutionDetail) -> Iterator[Block]:
    """Each kind of pruning tells only of the nodes that it judged."""
    for pruning in (by_errors, by_cost, by_validation):
        yield from pruning(nodes, say, detail)


def _has_work(shown: Shown[Node]) -> bool:
    """A leaf with nothing to weigh is told among its parent's branches."""
    node = shown.item
    return not shown.rest and bool(node.split or any(each.separates for each in node.candidates))


def _branches(
    children: Sequence[Shown[Node]], writer: CardWriter, mistakes: Mapping[Node, list[str]]
) -> Iterator[Block]:
    say = writer.say
    for each in children:
        node = each.item
        if each.rest:
            yield Paragraph((say("branches_left_out", n=len(each.rest)),), "item")
            continue
        text = say("branch_to", branch=say.branch(node), number=node.number)
        if not node.is_empty:
            text = samples_at(node, writer, lead=text)
        if not _has_work(each):
            text += say("full_stop") + leaf_verdict(node, writer)
            text = say("sentences").join([text, *mistakes[node]])
        yield Paragraph((text,), "item")
