"""A report is written as Markdown with math."""

import re
import textwrap
from collections.abc import Iterable
from urllib.parse import quote

from treeviz.output.latex import tex_math
from treeviz.output.plain import WRITING_LINE, bare_tree_text
from treeviz.report.document import BLANK, Block, Heading, Illustration, Paragraph, Space, Tabular

# Inline marks anywhere, the marks that open a list, and colons that make a link or an emoji.
_MARKS = re.compile(r"[\\`*_\[\]{}<>#|&~]|^[-+=]|:(?=//|[\w+-]+:)")
_LIST_NUMBER = re.compile(r"^(\d+)([.)])(?= |$)")
_LINES_TO_DRAW_IN = 8


def escape(text: str) -> str:
    text = _LIST_NUMBER.sub(r"\1\\\2", _MARKS.sub(r"\\\g<0>", text))
    # GitHub looks for math after it has read the backslashes, but not across elements.
    return text.replace("$", r"<span>\$</span>")


def to_markdown(blocks: Iterable[Block]) -> str:
    pieces: list[str] = []
    after_item = False
    for block in blocks:
        is_item = isinstance(block, Paragraph) and block.tone == "item"
        if text := _block(block):
            pieces += ["\n" if is_item and after_item else "\n\n", text]
        after_item = is_item
    return "".join(pieces[1:]) + "\n"


def _block(block: Block) -> str:
    if isinstance(block, Heading):
        return f"{'#' * block.level} {escape(block.text)}"
    if isinstance(block, Paragraph):
        # Math is seen only after a space, which Chinese punctuation lacks.
        parts = (escape(p) if isinstance(p, str) else f" {tex_math(p)}" for p in block.parts)
        text = "".join(parts).strip().replace("  $", " $")
        return {"item": f"- {text}", "strong": f"**{text}**"}.get(block.tone, text)
    if isinstance(block, Illustration):
        return _illustration(block)
    if isinstance(block, Space):
        return "\n\n".join(["&nbsp;"] * _LINES_TO_DRAW_IN)
    return _table(block)


def _illustration(block: Illustration) -> str:
    if block.picture is not None:
        return f"![{escape(block.description)}]({quote(block.picture, safe='/:;,+=')})"
    return textwrap.indent(bare_tree_text(block.figure), "    ").rstrip() if block.figure else ""


def _table(grid: Tabular) -> str:
    def line(row: tuple[str, ...], is_strong: bool = False) -> str:
        texts = (WRITING_LINE if cell == BLANK else cell.strip() for cell in row)
        cells = (f"**{escape(text)}**" if is_strong and text else escape(text) for text in texts)
        return f"| {' | '.join(cells)} |"

    rules = ("--:|" if at in grid.number_columns else "---|" for at in range(len(grid.headings)))
    rows = (line(row, at in grid.strong_rows) for at, row in enumerate(grid.rows))
    return "\n".join([line(grid.headings), "|" + "".join(rules), *rows])
