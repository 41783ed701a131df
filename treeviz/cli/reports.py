"""The texts that commands print."""

from treeviz.base.digits import amount, percent
from treeviz.base.notes import note
from treeviz.figure.tree_figure import TreeSubject
from treeviz.options.drawing import DrawOptions
from treeviz.output import terminal
from treeviz.output.formats import FOLDING_ADVICE
from treeviz.report.document import Block, Grid, Paragraph
from treeviz.report.trace import TERMINAL_NODES, trace
from treeviz.tree.tree import Tree
from treeviz.wording.wording import Wording

_WIDEST_CONFUSION_TABLE = 8


def tree_text(tree: Tree, options: DrawOptions, colour: bool) -> str:
    subject = TreeSubject(tree, options)
    figure = subject.figure_of(subject.select(TERMINAL_NODES))
    if figure.is_folded:
        note(FOLDING_ADVICE)
    return terminal.tree_text(figure, colour)


def trace_text(tree: Tree, options: DrawOptions, colour: bool) -> str:
    return terminal.document_text(trace(tree, options), colour)


def score_text(confusion: dict[str, dict[str, float]]) -> str:
    say = Wording()
    total = sum(sum(row.values()) for row in confusion.values())
    right = sum(row.get(name, 0) for name, row in confusion.items())
    guesses = {guess for row in confusion.values() for guess in row}
    columns = [name for name in confusion if name in guesses] + sorted(guesses - confusion.keys())
    blocks: list[Block] = [
        Paragraph.of(f"accuracy {percent(right / total)} ({amount(right)} of {amount(total)})")
    ]
    if len(columns) <= _WIDEST_CONFUSION_TABLE:
        rows = [
            (say.name(name), *(amount(row.get(guess, 0)) for guess in columns))
            for name, row in confusion.items()
        ]
        blocks.append(Grid(("actual \\ predicted", *map(say.name, columns)), rows))
    else:
        rows = [
            (say.name(name), ", ".join(say.count(*cell) for cell in row.items()))
            for name, row in confusion.items()
        ]
        blocks.append(Grid(("actual", "predicted"), rows))
    return terminal.document_text(blocks)
