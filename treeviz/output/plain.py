"""A report is written as plain text."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from math import inf

from rich.cells import cell_len

from treeviz.figure.figure import Figure
from treeviz.output.terminal import aligned, styled, tree_text
from treeviz.report.document import BLANK, Block, Heading, Illustration, Paragraph, Tabular, Text
from treeviz.report.formulas import Formula, Structure

WRITING_LINE = "_____"
_WORD = re.compile(r"[^ ，。；：]+[ ，。；：]*|[ ，。；：]+")
_BEFORE_A_SIGN = re.compile(r"(?<= )(?=[-+=≈] )")
_HANGING_INDENT = "    "


def document_text(blocks: Iterable[Block], colour: bool = False, width: float = inf) -> str:
    """Paragraphs are wrapped to `width` columns. Tables never are."""
    lines: list[str] = []
    indent, previous = "", None
    for block in blocks:
        if isinstance(block, Heading):
            margin = "  " if block.level == 3 else ""
            lines += [""] if lines else []
            lines.append(margin + styled(block.text, block.tone, colour))
            indent = "  " * (block.level - 1)
        elif isinstance(block, Paragraph):
            margin = indent + ("  " if block.tone == "item" else "")
            wrapped = _wrapped(block.parts, width - len(margin))
            lines += [margin + styled(line, block.tone, colour) for line in wrapped]
        elif isinstance(block, Tabular):
            lines += [""] if isinstance(previous, Tabular) else []
            lines += [f"{indent}  {line}" for line in _table(block, colour)]
        elif isinstance(block, Illustration) and block.figure:
            lines += [indent + line for line in bare_tree_text(block.figure).split("\n")]
        previous = block
    return "\n".join(lines) + "\n"


def _wrapped(parts: Sequence[Text], width: float) -> list[str]:
    """A formula stays whole if a line can hold it, and otherwise breaks before a sign."""
    texts = list(map(plain_text, parts))
    if width == inf or cell_len("".join(texts)) <= width:
        return ["".join(texts)]
    pieces = []
    for part, text in zip(parts, texts, strict=True):
        if isinstance(part, str):
            pieces += _WORD.findall(text)
        else:
            fits = cell_len(_HANGING_INDENT + text) <= width
            pieces += [text] if fits else _BEFORE_A_SIGN.split(text)
    lines = pieces[:1]
    for piece in pieces[1:]:
        if cell_len(lines[-1] + piece.rstrip()) <= width or not piece.strip(" ,;，；"):
            lines[-1] += piece
        else:
            lines.append(_HANGING_INDENT + piece)
    return [line.rstrip() for line in lines]


def bare_tree_text(figure: Figure) -> str:
    """The tree is written without its heading, which the report has already."""
    return tree_text(replace(figure, title="", subtitles=())).strip("\n")


def _table(grid: Tabular, colour: bool) -> Iterator[str]:
    columns = []
    for at, column in enumerate(zip(grid.headings, *grid.rows, strict=True)):
        cells = [WRITING_LINE if cell == BLANK else cell for cell in column]
        width = max(map(cell_len, cells)) if at in grid.number_columns else 0
        columns.append([" " * (width - cell_len(cell)) + cell for cell in cells])
    heading, *rows = aligned(list(zip(*columns, strict=True)))
    yield styled(heading, "faint", colour)
    for at, row in enumerate(rows):
        yield styled(row, "strong" if at in grid.strong_rows else "plain", colour)


def plain_text(text: Text | Structure) -> str:
    if isinstance(text, str):
        return text
    if isinstance(text, Formula):
        return "".join(map(plain_text, text.terms))
    first, *others = parts = list(map(plain_text, text.parts))
    grouped = [f"({part})" if " " in part or "/" in part else part for part in parts]
    if text.kind == "power":
        return first + ("²" if others == ["2"] else f"^{grouped[1]}")
    if text.kind == "fraction":
        return "/".join(grouped)
    return f"√({first})" if text.kind == "root" else f"({first})"
