"""The notes of a slide give its node's arithmetic, for the speaker to read."""

from collections.abc import Iterator

from treeviz.options.drawing import ViewOptions
from treeviz.report.arithmetic import SolutionDetail
from treeviz.report.document import Block, Paragraph
from treeviz.report.givens import is_printable
from treeviz.report.node_text import decision, node_heading, samples_at
from treeviz.report.node_work import ID_LENGTH, NodeWork
from treeviz.report.solution import pruning_work
from treeviz.report.trace import ranking, report_writer
from treeviz.tree.tree import Node


def speaker_notes(node: Node, options: ViewOptions) -> Iterator[Block]:
    table, writer = node.tree.table, report_writer(node, options, options["top"], ID_LENGTH)
    if table is None:
        # A saved tree keeps its scores, but not the rows that they were worked out from.
        yield from (node_heading(node, writer.say), Paragraph.of(samples_at(node, writer)))
        yield from (*ranking(node, writer), *decision(node, writer))
        return
    detail = SolutionDetail(node, is_printable(table, len(node.entries[0])))
    yield from NodeWork(table, node, writer, detail).blocks()
    yield from pruning_work([node], writer.say, detail)
