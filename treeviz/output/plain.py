"""A report as plain text."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from rich.cells import cell_len

from treeviz.figure.model import Figure
from treeviz.output.terminal import aligned, styled, tree_text
from treeviz.report.document import (
    Block,
    Enclosed,
    Fraction,
    Grid,
    Heading,
    Illustration,
    Paragraph,
    Terms,
    Text,
)

_EMPTY_CELL = "_____"


def document_text(blocks: Iterable[Block], colour: bool = False) -> str:
    lines: list[str] = []
    indent = ""
    for block in blocks:
        if isinstance(block, Heading):
            margin = "  " if block.level == 3 else ""
            lines += [""] if lines else []
            lines.append(margin + styled(block.text, block.tone, colour))
            indent = "  " * (block.level - 1)
        elif isinstance(block, Paragraph):
            text = styled("".join(map(_text, block.parts)), block.tone, colour)
            lines.append(indent + ("  " if block.tone == "item" else "") + text)
        elif isinstance(block, Grid):
            lines += [f"{indent}  {line}" for line in _table(block, colour)]
        elif isinstance(block, Illustration):
            lines += [indent + line for line in bare_tree_text(block.figure).split("\n")]
    return "\n".join(lines) + "\n"


def bare_tree_text(figure: Figure) -> str:
    """Without the heading, which the report has already."""
    return tree_text(replace(figure, title="", subtitles=())).strip("\n")


def _table(grid: Grid, colour: bool) -> Iterator[str]:
    columns = []
    for at, cells in enumerate(zip(grid.headings, *grid.rows, strict=True)):
        # In a form, a column that has text in some row is not to be filled in.
        if grid.is_form and not any(cells[1:]):
            cells = (cells[0], *[_EMPTY_CELL] * len(grid.rows))
        width = max(map(cell_len, cells)) if at in grid.number_columns else 0
        columns.append([" " * (width - cell_len(cell)) + cell for cell in cells])
    heading, *rows = aligned(list(zip(*columns, strict=True)))
    yield styled(heading, "faint", colour)
    for at, row in enumerate(rows):
        yield styled(row, "strong" if at in grid.strong_rows else "plain", colour)


def _text(text: Text) -> str:
    return text if isinstance(text, str) else _spelt(text.terms)


def _spelt(terms: Terms) -> str:
    return "".join(map(_term, terms))


def _term(term: str | Fraction | Enclosed) -> str:
    if isinstance(term, str):
        return term
    if isinstance(term, Fraction):
        return f"{_as_one(term.top)}/{_as_one(term.bottom)}"
    if term.kind == "exponent":
        return "²" if term.terms == ("2",) else f"^{_as_one(term.terms)}"
    return f"{'√' if term.kind == 'root' else ''}({_spelt(term.terms)})"


def _as_one(terms: Terms) -> str:
    text = _spelt(terms)
    return f"({text})" if " " in text or "/" in text else text
