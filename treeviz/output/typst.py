"""A report is written as Typst and compiled to a PDF. The page's design is in report.typ."""

import re
from collections.abc import Iterable, Sequence
from importlib.resources import files
from itertools import zip_longest

import typst

from treeviz.base.text import visible
from treeviz.output.graph.dot import to_dot
from treeviz.output.graph.fonts import packaged_font_folder, with_platform_fonts
from treeviz.output.graph.picture import run_graphviz, warn_of_boxes
from treeviz.output.scripts import CHINESE, RIGHT_TO_LEFT_WORDS
from treeviz.report.document import (
    BLANK,
    MATH_WORD,
    Block,
    Enclosed,
    Fraction,
    Grid,
    Heading,
    Illustration,
    Paragraph,
    Space,
    Terms,
    Text,
    stay_together,
    title_of,
)

_NOT_ASCII = re.compile(r"[^\0-\x7f\u2067\u2069]+")


def to_pdf(blocks: Sequence[Block]) -> bytes:
    body = "\n".join(
        f"#{_block(block, _boolean(stay_together(block, following)))}"
        for block, following in zip_longest(blocks, blocks[1:])
    )
    source = f"""
        #set document(title: {_string(title_of(blocks))})
        #set text(lang: "{"zh" if CHINESE.search(body) else "en"}")
        {files("treeviz.output").joinpath("report.typ").read_text("utf-8")}
        {body}"""
    scenes = [block.scene for block in blocks if isinstance(block, Illustration) and block.scene]
    drawn = [text for scene in scenes for text in to_dot(scene).texts]
    warn_of_boxes(_NOT_ASCII.findall(" ".join([body, *drawn])), instead="Markdown")
    folder = packaged_font_folder()
    fonts = typst.Fonts(font_paths=[folder] if folder else [])
    return typst.compile(source.encode(), font_paths=fonts)


def _block(block: Block, sticky: str) -> str:
    """A sticky block stays on one page with the next."""
    if isinstance(block, Heading):
        return f"heading(level: {block.level}, {_string(block.text)})"
    if isinstance(block, Paragraph):
        parts = _array(map(_text, block.parts))
        return f'paragraph({parts}, tone: "{block.tone}", sticky: {sticky})'
    if isinstance(block, Illustration):
        return _illustration(block)
    if isinstance(block, Space):
        return "space-to-draw"
    return _table(block, sticky)


def _illustration(block: Illustration) -> str:
    assert block.scene is not None
    pdf = run_graphviz(with_platform_fonts(to_dot(block.scene).dot), "pdf")
    return f"illustration(bytes({_array(map(str, pdf))}), {_string(block.description)})"


def _table(grid: Grid, sticky: str) -> str:
    def cells(row: tuple[str, ...]) -> str:
        return _array("none" if cell == BLANK else _string(cell) for cell in row)

    return f"""report-table(
        {cells(grid.headings)},
        {_array(map(cells, grid.rows))},
        number-columns: {_array(map(str, grid.number_columns))},
        group-starts: {_array(map(str, grid.group_starts))},
        strong-rows: {_array(map(str, grid.strong_rows))},
        is-form: {_boolean(grid.is_form)},
        sticky: {sticky},
    )"""


def _text(text: Text) -> str:
    return _string(text) if isinstance(text, str) else f"${_formula(text.terms, is_nested=False)}$"


def _string(text: str) -> str:
    """Users' text is only ever written as a string, in which Typst reads no markup."""
    # Unless isolated, Hebrew or Arabic would reverse the numbers and names that follow it.
    text = RIGHT_TO_LEFT_WORDS.sub("\u2067\\g<0>\u2069", visible(text))
    return '"' + re.sub(r'["\\]', r"\\\g<0>", text) + '"'


def _array(items: Iterable[str]) -> str:
    return f"({''.join(f'{item},' for item in items)})"


def _boolean(value: bool) -> str:
    return str(value).lower()


_SIGNS = {"log2": "log_2", "max": "max", "…": "dots.c", "ȳ": "macron(y)", "-": "-"}
_TOKEN = re.compile(
    rf"log2|max|T(?P<subtree>\d+)|(?P<name>{MATH_WORD})"
    r"|(?P<number>\d+(?:\.\d+)?(?:e[-+]?\d+)?)|\S"
)


def _formula(terms: Terms, is_nested: bool) -> str:
    return " ".join(_term(term, is_nested) for term in terms)


def _term(term: str | Fraction | Enclosed, is_nested: bool) -> str:
    if isinstance(term, str):
        return " ".join(map(_token, _TOKEN.finditer(term)))
    if isinstance(term, Fraction):
        top, bottom = (_formula(part, is_nested=True) for part in (term.top, term.bottom))
        return f"frac({top}, {bottom})" if is_nested else f"display(frac({top}, {bottom}))"
    inside = _formula(term.terms, is_nested or term.kind == "exponent")
    return {"brackets": "({})", "root": "sqrt({})", "exponent": "^({})"}[term.kind].format(inside)


def _token(token: re.Match[str]) -> str:
    if token["subtree"]:
        return f"T_{token['subtree']}"
    if token["name"]:
        return f'op("{token[0]}")'
    if token["number"]:
        return f'class("normal", "{token[0]}")' if "e" in token[0] else token[0]
    return _SIGNS.get(token[0], token[0] if token[0].isalpha() else f"\\{token[0]}")
