"""The texts that commands print."""

from treeviz.base.notes import note
from treeviz.figure.tree_figure import TreeSubject
from treeviz.options.drawing import DrawOptions
from treeviz.output import terminal
from treeviz.output.figure_formats import folding_advice
from treeviz.report.trace import TERMINAL_NODES
from treeviz.tree.tree import Tree


def tree_text(tree: Tree, options: DrawOptions, colour: bool, seed: int = 0) -> str:
    subject = TreeSubject(tree, options, seed)
    figure = subject.figure_of(subject.select(TERMINAL_NODES))
    if figure.is_folded:
        note(folding_advice(subject))
    return terminal.tree_text(figure, colour)
