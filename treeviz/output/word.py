"""A report is written as a Word document: first its styles, then text, equations and tables."""

import re
from collections.abc import Sequence
from itertools import chain, groupby
from typing import Any

import docx
from docx.document import Document
from docx.enum.table import WD_CELL_VERTICAL_ALIGNMENT
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement, parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.shared import Cm, Pt, RGBColor
from docx.text.paragraph import Paragraph as WordParagraph

from treeviz.output import office, paper
from treeviz.output.graph.dot import to_dot
from treeviz.output.plain import plain_text
from treeviz.report.document import BLANK, Block, Heading, Illustration, Paragraph, Tabular
from treeviz.report.formulas import Formula

# These lengths are in points.
_TEXT_HEIGHT, _BLANK_HEIGHT = 680, 21
_HEADING_SIZES = {1: 16, 2: 12.5, 3: 10.5}


def to_docx(blocks: Sequence[Block]) -> bytes:
    document, is_after_table = _empty_document(), False
    for block, stays_with_next in paper.with_page_breaks(blocks):
        if isinstance(block, Tabular):
            # Word joins tables that touch.
            if is_after_table:
                document.add_paragraph()
            _add_table(document, block, stays_with_next)
        else:
            paragraph = document.add_paragraph()
            _fill(paragraph, block)
            paragraph.paragraph_format.keep_with_next = stays_with_next or None
            if is_after_table and not isinstance(block, Heading):
                paragraph.paragraph_format.space_before = Pt(7)
        is_after_table = isinstance(block, Tabular)
    return office.packed(document, paper.title_of(blocks))


def _element(tag: str, *children: Any, **attributes: object) -> Any:
    element = OxmlElement(f"w:{tag}", {qn(f"w:{name}"): str(v) for name, v in attributes.items()})
    element.extend(children)
    return element


_DEFAULTS = f"""<w:docDefaults {nsdecls("w")}><w:rPrDefault><w:rPr>
<w:rFonts w:ascii="{office.LATIN_FONT}" w:hAnsi="{office.LATIN_FONT}" w:cs="{office.LATIN_FONT}"
  w:eastAsia="{office.EAST_ASIAN_FONT}"/>
<w:sz w:val="20"/><w:szCs w:val="20"/><w:lang w:val="en-GB" w:eastAsia="zh-CN"/>
</w:rPr></w:rPrDefault>
<w:pPrDefault><w:pPr><w:spacing w:after="80"/></w:pPr></w:pPrDefault></w:docDefaults>"""
_TABLE_STYLE = f"""<w:style {nsdecls("w")} w:type="table" w:customStyle="1" w:styleId="{{name}}">
<w:name w:val="{{name}}"/><w:basedOn w:val="TableNormal"/>
<w:pPr><w:spacing w:before="10" w:after="10"/></w:pPr><w:rPr><w:sz w:val="18"/></w:rPr>
<w:tblPr><w:tblBorders>{{borders}}</w:tblBorders><w:tblCellMar>
<w:left w:w="{Pt(paper.CELL_PADDING).twips}" w:type="dxa"/>
<w:right w:w="{Pt(paper.CELL_PADDING).twips}" w:type="dxa"/>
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
    footer._p.append(_element("fldSimple", _element("r"), instr="PAGE"))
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
                _add_equation(paragraph, part)
    elif isinstance(block, Illustration):
        _add_picture(paragraph, block)
    else:
        paragraph.paragraph_format.line_spacing = Cm(6)


def _add_text(
    paragraph: WordParagraph, text: str, is_strong: bool = False, size: float | None = None
) -> None:
    """Word orders and shapes right-to-left words only in a run that is marked as such."""
    for at, words in enumerate(paper.RIGHT_TO_LEFT_WORDS.split(office.office_text(text))):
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
    scale = min(1, paper.TEXT_WIDTH / drawing.width, _TEXT_HEIGHT / drawing.height)
    size = Pt(drawing.width * scale), Pt(drawing.height * scale)
    picture = paragraph.add_run().add_picture(office.sharp_png(drawing), *size)
    picture._inline.docPr.set("descr", office.office_text(illustration.description))
    paragraph.alignment = WD_ALIGN_PARAGRAPH.CENTER


_MATH_FONT = '<w:rPr><w:rFonts w:ascii="Cambria Math" w:hAnsi="Cambria Math"/></w:rPr>'
_RUN = f'<m:r>{_MATH_FONT}<m:t xml:space="preserve">%s</m:t></m:r>'
_UPRIGHT_RUN = _RUN.replace("<m:r>", "<m:r><m:rPr><m:nor/></m:rPr>")
_SUBSCRIPT = "<m:sSub><m:e>%s</m:e><m:sub>%s</m:sub></m:sSub>"
_NOTATION = {
    "fraction": "<m:f><m:num>%s</m:num><m:den>%s</m:den></m:f>",
    "power": "<m:sSup><m:e>%s</m:e><m:sup>%s</m:sup></m:sSup>",
    "root": '<m:rad><m:radPr><m:degHide m:val="1"/></m:radPr><m:deg/><m:e>%s</m:e></m:rad>',
    "brackets": "<m:d><m:e>%s</m:e></m:d>",
    "subtree": _SUBSCRIPT % (_RUN % "T", _RUN),
    "name": _UPRIGHT_RUN,
    "scientific": _UPRIGHT_RUN,
    "operand": _RUN,
    "sign": _RUN,
    "log2": _SUBSCRIPT % (_UPRIGHT_RUN % "log", _RUN % "2"),
    "ȳ": f'<m:bar><m:barPr><m:pos m:val="top"/></m:barPr><m:e>{_RUN % "y"}</m:e></m:bar>',
    **{"-": _RUN % "−", ",": _RUN % ", "},
}
_SIGN = re.compile(r"( [-+=≈×] |^[()]$)")
_LETTERS_IN_A_LINE = 80


def _add_equation(paragraph: WordParagraph, formula: Formula) -> None:
    """LibreOffice breaks no equation, so a long one becomes several, with text between them."""
    is_long = len(plain_text(formula)) > _LETTERS_IN_A_LINE
    pieces = (_SIGN.split(term) if isinstance(term, str) else [term] for term in formula.terms)
    terms = filter(None, chain.from_iterable(pieces))
    for is_sign, run in groupby(terms, lambda term: is_long and bool(_SIGN.fullmatch(str(term)))):
        if is_sign:
            _add_text(paragraph, "".join(map(str, run)).replace("-", "−"))
        else:
            xml = Formula(tuple(run)).written(_NOTATION)
            paragraph._p.append(parse_xml(f"<m:oMath {nsdecls('m', 'w')}>{xml}</m:oMath>"))


def _add_table(document: Document, grid: Tabular, stays_with_next: bool) -> None:
    layout = paper.TableLayout(grid, office.WIDER_FONT)
    table = document.add_table(0, len(grid.headings))
    table._tbl.tblStyle_val, table.autofit = "Form" if grid.is_form else "Report", False
    for column, width in zip(table.columns, layout.widths, strict=True):
        column.width = Pt(width)
    for at, texts in enumerate([grid.headings, *grid.rows], start=-1):
        row, is_heading = table.add_row(), at < 0
        row._tr.get_or_add_trPr().append(_element("cantSplit"))
        if is_heading:
            row._tr.trPr.append(_element("tblHeader"))
        elif grid.is_form:
            row.height = Pt(_BLANK_HEIGHT)
        starts_group = at == 0 or at in layout.ruled_rows
        is_kept = stays_with_next if at == len(grid.rows) - 1 else is_heading or not layout.is_long
        for column, (cell, text) in enumerate(zip(row.cells, texts, strict=True)):
            # In a form, a cell that is filled once for a group stays one tall box.
            if starts_group or (grid.is_form and text):
                line = _element("top", val="single", sz=4 if starts_group else 2)
                cell._tc.get_or_add_tcPr().append(_element("tcBorders", line))
            if grid.is_form:
                cell.vertical_alignment = WD_CELL_VERTICAL_ALIGNMENT.CENTER
            paragraph = cell.paragraphs[0]
            paragraph.paragraph_format.keep_with_next = is_kept or None
            if column in grid.number_columns:
                paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT
            is_strong = is_heading or at in grid.strong_rows
            _add_text(paragraph, "" if text == BLANK else text, is_strong, layout.size)
