"""A report as plain text."""

from collections.abc import Iterable

from treeviz.output.terminal import aligned, styled
from treeviz.report.document import Block, Fraction, Heading, Paragraph, Text


def document_text(blocks: Iterable[Block], colour: bool = False) -> str:
    lines: list[str] = []
    indent = ""
    for block in blocks:
        if isinstance(block, Heading):
            margin = "  " if block.level == 3 else ""
            if lines:
                lines.append("")
            lines.append(margin + styled(block.text, block.tone, colour))
            indent = "  " * (block.level - 1)
        elif isinstance(block, Paragraph):
            text = styled("".join(map(_plain, block.parts)), block.tone, colour)
            lines.append(indent + "  " * (block.tone == "item") + text)
        else:
            heading, *rows = aligned([block.headings, *block.rows])
            lines += [f"{indent}  {line}" for line in (styled(heading, "faint", colour), *rows)]
    return "\n".join(lines) + "\n"


def _plain(text: Text) -> str:
    if isinstance(text, str):
        return text
    return "".join(f"{t.top}/{t.bottom}" if isinstance(t, Fraction) else t for t in text.terms)
