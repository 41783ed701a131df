"""A worked solution is what a teacher hands out: the table, each node's work, the pruning."""

from collections.abc import Iterator, Sequence

from treeviz.analyse.marking import Finding
from treeviz.figure.card.writer import CardWriter
from treeviz.figure.selection import select_for
from treeviz.learn.workings import Subset, own_candidate
from treeviz.options.declarations import ViewOptions
from treeviz.report.arithmetic import ID_LENGTH, Arithmetic, SolutionDetail
from treeviz.report.candidate_work import CandidateWork
from treeviz.report.document import Block, Heading, Paragraph
from treeviz.report.givens import MOST_ATTRIBUTES, MOST_ROWS, given_tables, is_printable
from treeviz.report.marks import feedback_opening, mistakes_by_node
from treeviz.report.pruning import pruning_work
from treeviz.report.trace import Trace, opening, report_writer
from treeviz.report.work_table import columns_of, work_table
from treeviz.tree.candidates import Candidate
from treeviz.tree.node import Node
from treeviz.tree.tree import Tree
from treeviz.wording.method import disagreements, provenance


def is_one_node(options: ViewOptions) -> bool:
    return bool(options["node"]) and options["depth"] is None and options["cards"] is None


def solution(tree: Tree, options: ViewOptions, findings: Sequence[Finding] | None) -> list[Block]:
    """With the `findings` of marking a written tree, the solution is its writer's feedback."""
    top, is_alone = tree.node(options["node"] or 1), is_one_node(options)
    shown = select_for([top], (options | {"depth": 0}) if is_alone else options)
    detail = SolutionDetail(top if options["node"] else None, is_printable(top))
    # An answer key lists every attribute that its exercise does.
    candidates = options["top"] or (MOST_ATTRIBUTES if detail.is_by_hand else None)
    writer = report_writer(top, options, candidates, ID_LENGTH)
    say, work = writer.say, Solution(writer, detail, findings or ())
    blocks = list(opening(top, shown, say))
    if is_alone:
        # A node alone has its path in its own heading, and nothing of it is folded.
        title, facts, *_ = blocks
        blocks = [title, facts, *map(Paragraph.of, provenance(tree, say))]
    if findings is not None:
        # These counts are of two kinds of mistake only, and would quarrel with the list of all.
        counts = list(map(Paragraph.of, disagreements(top, say)))
        blocks = [block for block in blocks if block not in counts]
        blocks += feedback_opening(tree, findings, writer) if top == tree.root else ()
    if not top.is_empty and not detail.is_by_hand:
        text = say("table_too_large", rows=MOST_ROWS, attributes=MOST_ATTRIBUTES)
        blocks.append(Paragraph.of(text))
    blocks += [*given_tables(top, say), Paragraph.of(say("rounding"))]
    if tree.growth.class_weight:
        blocks.append(Paragraph.of(say("how_class_weights")))
    blocks += work.step(top) if is_alone else work.steps(shown)
    if not tree.is_on_other_rows:
        blocks += pruning_work([each.item for each in shown if not each.rest], say, detail)
    return blocks


class Solution(Trace):
    """A Solution is a trace with its arithmetic, and with any mistakes marked."""

    def __init__(
        self, writer: CardWriter, detail: SolutionDetail, findings: Sequence[Finding] = ()
    ) -> None:
        super().__init__(writer)
        self._detail, self._mistakes = detail, mistakes_by_node(findings, writer)

    def _has_step(self, node: Node) -> bool:
        """A leaf with nothing to weigh is told among its parent's branches."""
        return bool(node.split) or any(each.separates for each in node.candidates)

    def _branch(self, node: Node) -> str:
        if self._has_step(node):
            return super()._branch(node)
        verdict = self.say("sentences").join([self._leaf(node), *self._mistakes[node]])
        return super()._branch(node) + self.say("full_stop") + verdict

    def _impurity(self, node: Node) -> Iterator[Block]:
        yield from (Paragraph((text,), "strong") for text in self._mistakes[node])
        if node.is_empty:
            return
        subset, arithmetic = Subset.at(node), Arithmetic(self.say, node)
        impurity = arithmetic.impurity(subset, "(D)")
        if not self._detail.writes_out(node, "impurity"):
            yield Paragraph.of(self._samples(node), self.say("semicolon"), impurity.in_short)
            return
        yield Paragraph.of(self._samples(node))
        if self.say.is_regression:
            yield Paragraph.of(arithmetic.mean(subset).in_full)
        yield Paragraph.of(impurity.in_full)

    def _candidates(self, node: Node, listed: Sequence[Candidate]) -> Iterator[Block]:
        say, names = self.say, node.tree.schema.names
        listed = sorted(listed, key=lambda each: names.index(each.attribute))
        works = [CandidateWork(node, each, say) for each in listed]
        in_full = [work for work in works if self._detail.writes_out(node, *work.formulas)]
        for work in in_full:
            yield from work.in_full(self.writer.candidate_name(work.candidate))
        if in_full:
            yield Heading(say("choice"), level=3)
        for work in works:
            if self._detail.is_by_hand and work not in in_full and work.alternatives:
                yield from work.alternatives.in_short()
        groups = [work.rows(self._note(node, work.candidate)) for work in works]
        used = {column for group in groups for row in group for column in row if row[column]}
        columns = columns_of(node.tree, say) | {"note": ""}
        winners = [at for at, each in enumerate(listed) if node.splits_by(each)]
        yield work_table({key: columns[key] for key in columns if key in used}, groups, winners)
        if any(work.has_unseen for work in works):
            yield Paragraph.of(say("new_is_missing"))

    def _average_gain(self, node: Node) -> Iterator[Block]:
        if average := Arithmetic(self.say).average_gain(node):
            value = average.in_full if self._detail.writes_out(node, "average") else average.cell
            yield Paragraph.of(self.say("average_gain"), value)

    def _afterwards(self, node: Node) -> Iterator[Block]:
        if node.tree.spreads and (chosen := own_candidate(node)):
            yield from CandidateWork(node, chosen, self.say).shares_of_the_missing()


def speaker_notes(node: Node, options: ViewOptions) -> Iterator[Block]:
    """The notes of a slide give its node's part of the solution, for the speaker to read."""
    writer = report_writer(node, options, options["top"], ID_LENGTH)
    if node.tree.table is None:
        # A saved tree keeps its scores, but not the rows that they were worked out from.
        yield from Trace(writer).step(node)
        return
    detail = SolutionDetail(node, is_printable(node))
    yield from Solution(writer, detail).step(node)
    yield from pruning_work([node], writer.say, detail)
