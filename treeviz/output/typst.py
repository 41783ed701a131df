"""A report is written as Typst and compiled to a PDF. The page's design is in report.typ."""

import re
from collections.abc import Iterable, Sequence
from importlib.resources import files

import typst

from treeviz.base.text import visible
from treeviz.output.graph.dot import to_dot
from treeviz.output.graph.fonts import packaged_font_folder, with_platform_fonts
from treeviz.output.graph.picture import run_graphviz, warn_of_boxes
from treeviz.output.paper import CHINESE, RIGHT_TO_LEFT_WORDS, title_of, with_page_breaks
from treeviz.report.document import BLANK, Block, Heading, Illustration, Paragraph, Space
from treeviz.report.formulas import Formula

_NOT_ASCII = re.compile(r"[^\0-\x7f\u2067\u2069]+")
_NOTATION = {
    "fraction": "frac(%s, %s) ",
    "power": "attach(%s, t: %s) ",
    "root": "sqrt(%s) ",
    "brackets": "(%s) ",
    "subtree": "T_%s ",
    "name": 'op("%s") ',
    "scientific": 'class("normal", op("%s")) ',
    "operand": "%s ",
    "sign": r"\%s ",
    **{"log2": "log_2 ", "…": "dots.c ", "ȳ": "macron(y) ", "-": "- "},
}


def to_pdf(blocks: Sequence[Block]) -> bytes:
    body = "\n".join(_block(*each) for each in with_page_breaks(blocks))
    source = f"""
        #set document(title: {_literal(title_of(blocks))})
        #set text(lang: "{"zh" if CHINESE.search(body) else "en"}")
        {files("treeviz.output").joinpath("report.typ").read_text("utf-8")}
        {body}"""
    scenes = [block.scene for block in blocks if isinstance(block, Illustration) and block.scene]
    drawn = [text for scene in scenes for text in to_dot(scene).texts]
    warn_of_boxes(_NOT_ASCII.findall(" ".join([body, *drawn])), instead="Markdown")
    folder = packaged_font_folder()
    fonts = typst.Fonts(font_paths=[folder] if folder else [])
    return typst.compile(source.encode(), font_paths=fonts)


def _block(block: Block, sticky: bool) -> str:
    """A sticky block stays on one page with the next."""
    if isinstance(block, Heading):
        return f"#heading(level: {block.level}, {_literal(block.text)})"
    if isinstance(block, Paragraph):
        return _call("paragraph", block.parts, block.tone, sticky)
    if isinstance(block, Space):
        return _call("space-to-draw")
    if isinstance(block, Illustration):
        assert block.scene is not None
        pdf = run_graphviz(with_platform_fonts(to_dot(block.scene).dot), "pdf")
        return _call("illustration", pdf, block.description)
    rows = [[None if cell == BLANK else cell for cell in row] for row in block.rows]
    marked = block.number_columns, block.group_starts, block.strong_rows
    return _call("report-table", block.headings, rows, *marked, block.is_form, sticky)


def _call(function: str, *arguments: object) -> str:
    return f"#{function}(..{_literal(arguments)})"


def _literal(value: object) -> str:
    """Users' text is only ever written as a string, in which Typst reads no markup."""
    if isinstance(value, str):
        # Unless isolated, Hebrew or Arabic would reverse the numbers and names that follow it.
        text = RIGHT_TO_LEFT_WORDS.sub("\u2067\\g<0>\u2069", visible(value))
        return '"' + re.sub(r'["\\]', r"\\\g<0>", text) + '"'
    if isinstance(value, Formula):
        return f"$display({value.written(_NOTATION)})$"
    if isinstance(value, Iterable):
        return f"({''.join(f'{_literal(item)},' for item in value)})"
    return str(value).lower()
