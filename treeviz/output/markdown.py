"""A report as Markdown with math."""

import re
from collections.abc import Iterable

from treeviz.output.tex_math import tex_math
from treeviz.report.document import Block, Heading, Paragraph

# Inline marks anywhere, the marks that open a list, and colons that make a link or an emoji.
_MARKS = re.compile(r"[\\`*_\[\]{}<>#|&~]|^[-+=]|:(?=//|[\w+-]+:)")
_LIST_NUMBER = re.compile(r"^(\d+)([.)])(?= |$)")


def escape(text: str) -> str:
    text = _LIST_NUMBER.sub(r"\1\\\2", _MARKS.sub(r"\\\g<0>", text))
    # GitHub looks for math after it has read the backslashes, but not across elements.
    return text.replace("$", r"<span>\$</span>")


def to_markdown(blocks: Iterable[Block]) -> str:
    pieces: list[str] = []
    after_item = False
    for block in blocks:
        is_item = isinstance(block, Paragraph) and block.tone == "item"
        pieces += ["\n" if is_item and after_item else "\n\n", _block(block)]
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
    rows = [map(escape, row) for row in (block.headings, *block.rows)]
    lines = [f"| {' | '.join(row)} |" for row in rows]
    return "\n".join([lines[0], "|" + "---|" * len(block.headings), *lines[1:]])
