"""The notes of a slide give its node's arithmetic, for the speaker to read."""

from collections.abc import Iterator

from treeviz.options.declarations import ViewOptions
from treeviz.report.arithmetic import ID_LENGTH, SolutionDetail
from treeviz.report.document import Block
from treeviz.report.givens import is_printable
from treeviz.report.pruning import pruning_work
from treeviz.report.solution import Solution
from treeviz.report.trace import Trace, report_writer
from treeviz.tree.node import Node


def speaker_notes(node: Node, options: ViewOptions) -> Iterator[Block]:
    writer = report_writer(node, options, options["top"], ID_LENGTH)
    if node.tree.table is None:
        # A saved tree keeps its scores, but not the rows that they were worked out from.
        yield from Trace(writer).step(node)
        return
    detail = SolutionDetail(node, is_printable(node))
    yield from Solution(writer, detail).step(node)
    yield from pruning_work([node], writer.say, detail)
