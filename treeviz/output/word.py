"""A report is written as a Word document: first its styles, then text, equations and tables."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, zip_longest
from typing import Any

import docx
from docx.document import Document
from docx.enum.table import WD_CELL_VERTICAL_ALIGNMENT
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement, parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.shared import Cm, Pt, RGBColor
from docx.text.paragraph import Paragraph as WordParagraph

from treeviz.output.graph.dot import to_dot
from treeviz.output.office import (
    EAST_ASIAN_FONT,
    LATIN_FONT,
    office_text,
    packed,
    safe_width,
    sharp_png,
)
from treeviz.output.scripts import RIGHT_TO_LEFT_WORDS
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
    Terms,
    stay_together,
    title_of,
)

# These lengths are in points.
_TEXT_WIDTH, _TEXT_HEIGHT = Cm(17).pt, Cm(24).pt
_HEADING_SIZES = {1: 16, 2: 12.5, 3: 10.5}
_TABLE_SIZES = (9, 8, 7)
_CELL_PADDING = 4
_BLANK_WIDTH, _BLANK_HEIGHT = 34, 21
_WIDEST_WORD = 90
_ROWS_KEPT_TOGETHER = 24


def to_docx(blocks: Sequence[Block]) -> bytes:
    document = _empty_document()
    for previous, block, following in zip_longest([None, *blocks[:-1]], blocks, blocks[1:]):
        if isinstance(block, Grid):
            # Word joins tables that touch.
            if isinstance(previous, Grid):
                document.add_paragraph()
            _add_table(document, block, stay_together(block, following))
            continue
        paragraph = document.add_paragraph()
        _fill(paragraph, block)
        if stay_together(block, following):
            paragraph.paragraph_format.keep_with_next = True
        if isinstance(previous, Grid) and not isinstance(block, Heading):
            paragraph.paragraph_format.space_before = Pt(7)
    return packed(document, title_of(blocks))


def _element(tag: str, *children: Any, **attributes: object) -> Any:
    """The attributes are in the namespace of the tag."""
    prefix = tag.partition(":")[0]
    element = OxmlElement(tag, {qn(f"{prefix}:{name}"): str(v) for name, v in attributes.items()})
    element.extend(children)
    return element


_DEFAULTS = f"""<w:docDefaults {nsdecls("w")}><w:rPrDefault><w:rPr>
<w:rFonts w:ascii="{LATIN_FONT}" w:hAnsi="{LATIN_FONT}" w:cs="{LATIN_FONT}"
  w:eastAsia="{EAST_ASIAN_FONT}"/>
<w:sz w:val="20"/><w:szCs w:val="20"/><w:lang w:val="en-GB" w:eastAsia="zh-CN"/>
</w:rPr></w:rPrDefault>
<w:pPrDefault><w:pPr><w:spacing w:after="80"/></w:pPr></w:pPrDefault></w:docDefaults>"""
_TABLE_STYLE = f"""<w:style {nsdecls("w")} w:type="table" w:customStyle="1" w:styleId="{{name}}">
<w:name w:val="{{name}}"/><w:basedOn w:val="TableNormal"/>
<w:pPr><w:spacing w:before="10" w:after="10"/></w:pPr><w:rPr><w:sz w:val="18"/></w:rPr>
<w:tblPr><w:tblBorders>{{borders}}</w:tblBorders><w:tblCellMar>
<w:left w:w="{Pt(_CELL_PADDING).twips}" w:type="dxa"/>
<w:right w:w="{Pt(_CELL_PADDING).twips}" w:type="dxa"/>
</w:tblCellMar></w:tblPr></w:style>"""
_TABLE_BORDERS = {"Report": "top bottom", "Form": "top left bottom right insideV"}


def _empty_document() -> Document:
    """The library's template is made A4, with plain styles and numbered pages."""
    document = docx.Document()
    page, styles = document.sections[0], document.styles
    page.page_width, page.page_height = Cm(21), Cm(29.7)
    page.left_margin = page.right_margin = page.bottom_margin = Cm(2)
    page.top_margin, page.footer_distance = Cm(1.8), Cm(1)
    footer = page.footer.paragraphs[0]
    footer.alignment, footer.style = WD_ALIGN_PARAGRAPH.CENTER, styles["Normal"]
    footer._p.append(_element("w:fldSimple", _element("w:r"), instr="PAGE"))
    styles.element.replace(styles.element.find(qn("w:docDefaults")), parse_xml(_DEFAULTS))
    for level, size in _HEADING_SIZES.items():
        style = styles[f"Heading {level}"]
        style.element.remove(style.element.rPr)
        style.font.size, style.font.bold, style.font.color.rgb = Pt(size), True, RGBColor(0, 0, 0)
        style.paragraph_format.space_before = Pt(size - 2)
        style.paragraph_format.space_after = Pt(3)
    for name, sides in _TABLE_BORDERS.items():
        borders = "".join(f'<w:{side} w:val="single" w:sz="6"/>' for side in sides.split())
        styles.element.append(parse_xml(_TABLE_STYLE.format(name=name, borders=borders)))
    # The template is of Word 2010, which later versions open in a mode with fewer features.
    for mode in document.settings.element.xpath("//*[@w:name='compatibilityMode']"):
        mode.set(qn("w:val"), "15")
    return document


def _fill(paragraph: WordParagraph, block: Block) -> None:
    # A style is set by its id, since finding it by name searches every style each time.
    if isinstance(block, Heading):
        paragraph._p.style = f"Heading{block.level}"
        _add_text(paragraph, block.text)
    elif isinstance(block, Paragraph):
        paragraph._p.style = "ListBullet" if block.tone == "item" else None
        for part in block.parts:
            if isinstance(part, str):
                _add_text(paragraph, part, is_strong=block.tone == "strong")
            else:
                _add_equation(paragraph, part.terms)
    elif isinstance(block, Illustration):
        _add_picture(paragraph, block)
    else:
        paragraph.paragraph_format.line_spacing = Cm(6)


def _add_text(
    paragraph: WordParagraph, text: str, is_strong: bool = False, size: float | None = None
) -> None:
    """Word orders and shapes right-to-left words only in a run that is marked as such."""
    for at, words in enumerate(RIGHT_TO_LEFT_WORDS.split(office_text(text))):
        if words:
            font = paragraph.add_run(words).font
            if size:
                font.size = Pt(size)
            if is_strong:
                font.bold = font.cs_bold = True
            if at % 2:
                font.rtl = True


def _add_picture(paragraph: WordParagraph, illustration: Illustration) -> None:
    assert illustration.scene is not None
    drawing = to_dot(illustration.scene)
    scale = min(1, _TEXT_WIDTH / drawing.width, _TEXT_HEIGHT / drawing.height)
    size = Pt(drawing.width * scale), Pt(drawing.height * scale)
    picture = paragraph.add_run().add_picture(sharp_png(drawing), *size)
    picture._inline.docPr.set("descr", office_text(illustration.description))
    paragraph.alignment = WD_ALIGN_PARAGRAPH.CENTER


_SIGN = re.compile(r"( [-+=≈×] |^[()]$)")
_LETTERS_IN_A_LINE = 72


def _add_equation(paragraph: WordParagraph, terms: Terms) -> None:
    """LibreOffice breaks no equation, so a long one becomes several, with text between them."""
    if _length(terms) <= _LETTERS_IN_A_LINE:
        paragraph._p.append(_element("m:oMath", *_formula(terms)))
        return
    for is_sign, run in groupby(_opened(terms), lambda t: bool(_SIGN.fullmatch(str(t)))):
        if is_sign:
            _add_text(paragraph, "".join(map(str, run)).replace("-", "−"))
        else:
            paragraph._p.append(_element("m:oMath", *_formula(tuple(run))))


def _opened(terms: Terms) -> Iterator[str | Fraction | Enclosed]:
    """Each sign becomes a term of its own, and so does each bracket of a long sum."""
    for term in terms:
        if isinstance(term, str):
            yield from filter(None, _SIGN.split(term))
        elif (
            isinstance(term, Enclosed)
            and term.kind == "brackets"
            and _length(term) > _LETTERS_IN_A_LINE / 2
        ):
            yield from ("(", *_opened(term.terms), ")")
        else:
            yield term


def _length(term: "Terms | str | Fraction | Enclosed") -> int:
    if isinstance(term, Fraction):
        return max(_length(term.top), _length(term.bottom))
    if isinstance(term, Enclosed):
        return _length(term.terms) + 1
    return len(term) if isinstance(term, str) else sum(map(_length, term))


_TOKEN = re.compile(rf"(log2|max|{MATH_WORD}|e-\d+|T\d+|ȳ)")


def _formula(terms: Terms) -> list[Any]:
    elements: list[Any] = []
    for term in terms:
        if isinstance(term, str):
            elements += map(_token, filter(str.strip, _TOKEN.split(term)))
        elif isinstance(term, Fraction):
            top, bottom = _formula(term.top), _formula(term.bottom)
            elements.append(_element("m:f", _element("m:num", *top), _element("m:den", *bottom)))
        elif term.kind == "exponent":
            base, exponent = _element("m:e", *elements[-1:]), _formula(term.terms)
            elements[-1:] = [_element("m:sSup", base, _element("m:sup", *exponent))]
        else:
            elements.append(_enclosed(term))
    return elements


def _enclosed(term: Enclosed) -> Any:
    inside = _element("m:e", *_formula(term.terms))
    if term.kind == "brackets":
        return _element("m:d", inside)
    no_degree = _element("m:radPr", _element("m:degHide", val=1))
    return _element("m:rad", no_degree, _element("m:deg"), inside)


def _token(text: str) -> Any:
    if indexed := re.fullmatch(r"(log|T)(\d+)", text):
        base = _math_run(indexed[1], is_upright=indexed[1] == "log")
        return _element("m:sSub", _element("m:e", base), _element("m:sub", _math_run(indexed[2])))
    if text == "ȳ":
        bar = _element("m:barPr", _element("m:pos", val="top"))
        return _element("m:bar", bar, _element("m:e", _math_run("y")))
    if _TOKEN.fullmatch(text):
        return _math_run(text, is_upright=True)
    # Word spaces the signs itself.
    return _math_run(re.sub("(?<!,) ", "", text).replace("-", "−"))


def _math_run(text: str, is_upright: bool = False) -> Any:
    content = _element("m:t")
    content.text = text
    content.set(qn("xml:space"), "preserve")
    upright = [_element("m:rPr", _element("m:nor"))] if is_upright else []
    font = _element("w:rPr", _element("w:rFonts", ascii="Cambria Math", hAnsi="Cambria Math"))
    return _element("m:r", *upright, font, content)


def _add_table(document: Document, grid: Grid, stays_with_next: bool) -> None:
    size, widths = _fit_columns(grid)
    table = document.add_table(0, len(widths))
    table._tbl.tblStyle_val, table.autofit = "Form" if grid.is_form else "Report", False
    for column, width in zip(table.columns, widths, strict=True):
        column.width = Pt(width)
    is_short = len(grid.rows) <= _ROWS_KEPT_TOGETHER
    for at, texts in enumerate([grid.headings, *grid.rows], start=-1):
        row, is_heading = table.add_row(), at < 0
        row._tr.get_or_add_trPr().append(_element("w:cantSplit"))
        if is_heading:
            row._tr.trPr.append(_element("w:tblHeader"))
        elif grid.is_form:
            row.height = Pt(_BLANK_HEIGHT)
        starts_group = at == 0 or at in grid.group_starts
        is_kept = stays_with_next if at == len(grid.rows) - 1 else is_short or is_heading
        for column, (cell, text) in enumerate(zip(row.cells, texts, strict=True)):
            # In a form, a cell that is filled once for a group stays one tall box.
            if starts_group or (grid.is_form and text):
                line = _element("w:top", val="single", sz=4 if starts_group else 2)
                cell._tc.get_or_add_tcPr().append(_element("w:tcBorders", line))
            if grid.is_form:
                cell.vertical_alignment = WD_CELL_VERTICAL_ALIGNMENT.CENTER
            paragraph = cell.paragraphs[0]
            paragraph.paragraph_format.keep_with_next = is_kept or None
            if column in grid.number_columns:
                paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT
            is_strong = is_heading or at in grid.strong_rows
            _add_text(paragraph, "" if text == BLANK else text, is_strong, size)


def _fit_columns(grid: Grid) -> tuple[float, list[float]]:
    """A table gets the largest text in which no word is broken, and its columns their widths."""
    columns = list(zip(grid.headings, *grid.rows, strict=True))
    for size in _TABLE_SIZES:
        full = [_width(column, size) for column in columns]
        words = ([word for cell in column for word in cell.split(" ")] for column in columns)
        least = [min(_width(column, size), _WIDEST_WORD) for column in words]
        if sum(least) <= _TEXT_WIDTH:
            break
    else:
        return size, [width * _TEXT_WIDTH / sum(least) for width in least]
    spare = _TEXT_WIDTH - sum(full)
    if spare >= 0:
        return size, [width + grid.is_form * spare / len(full) for width in full]
    # Columns that need little get all of it, so that only the widest wrap.
    widths = least.copy()
    by_need = sorted(range(len(full)), key=lambda at: full[at] - least[at])
    for done, at in enumerate(by_need):
        widths[at] = min(full[at], least[at] + (_TEXT_WIDTH - sum(widths)) / (len(full) - done))
    return size, widths


def _width(texts: Iterable[str], size: float) -> float:
    widths = (_BLANK_WIDTH if text == BLANK else safe_width(text, size) for text in texts)
    return max(widths) + 2 * _CELL_PADDING
