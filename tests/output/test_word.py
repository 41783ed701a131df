"""A report's blocks as a Word document."""

from io import BytesIO
from zipfile import ZipFile

import docx
import pytest
from PIL import Image

from treeviz.figure.scene.marks import Scene
from treeviz.output.word import to_docx
from treeviz.report.document import BLANK, Heading, Illustration, Paragraph, Space, Tabular
from treeviz.report.formulas import ONE, TWO, number, total


def read(*blocks):
    return docx.Document(BytesIO(to_docx(blocks)))


def math_text(document, path):
    return "".join(document.element.xpath(f"//{path}//m:t/text()"))


def test_headings_and_lists_have_words_own_styles():
    document = read(Heading("a", 1), Heading("b"), Heading("c", 3), Paragraph(("d",), "item"))
    names = [paragraph.style.name for paragraph in document.paragraphs]
    assert names == ["Heading 1", "Heading 2", "Heading 3", "List Bullet"]
    assert document.core_properties.title == "a"


def test_a_table_repeats_its_header_and_keeps_within_the_margins():
    rows = [("word " * 60, "x" * 200, str(n)) for n in range(3)]
    (table,) = read(Tabular(("a", "b", "n"), rows, number_columns=[2])).tables
    assert [tuple(cell.text for cell in row.cells) for row in table.rows[1:]] == rows
    assert [len(row._tr.xpath(".//w:tblHeader")) for row in table.rows] == [1, 0, 0, 0]
    assert sum(column.width.cm for column in table.columns) == pytest.approx(17, abs=0.05)


def test_a_blank_cell_has_room_to_write_in():
    (table,) = read(Tabular(tuple("abcdefgh"), [(BLANK,) * 8], is_form=True)).tables
    assert table.rows[1].height.cm > 0.7
    assert all(cell.text == "" and cell.width.cm > 1.2 for cell in table.rows[1].cells)


def test_a_formula_is_an_equation():
    share = number("5") / number("14")
    document = read(Paragraph.of(TWO.log2() * ((ONE - share) ** TWO).root()))
    assert len(document.element.xpath("//m:oMath")) == 1
    parts = ["m:num", "m:den", "m:sSub", "m:rad//m:sSup/m:e/m:d", "m:sup"]
    assert [math_text(document, part) for part in parts] == ["5", "14", "log2", "1−514", "2"]


def test_a_long_formula_can_break_and_loses_nothing():
    terms = [str(n) for n in range(100_000, 100_012)]
    document = read(Paragraph.of(TWO * total(map(number, terms))))
    assert len(document.element.xpath("//m:oMath")) > 2
    texts = document.element.xpath("//m:t/text() | //w:t/text()")
    assert "".join(texts) == f"2 × ({' + '.join(terms)})"


@pytest.mark.parametrize(("width", "shown"), [(144, 144), (1000, 17 / 2.54 * 72)])
def test_a_figure_is_sharp_and_at_its_true_size_if_that_fits(width, shown):
    document = read(Illustration(scene=Scene(width, 72, "#ffffff"), description='a "<tree>"'))
    (picture,) = document.inline_shapes
    assert picture.width.pt == pytest.approx(shown, abs=0.1)
    assert picture._inline.docPr.get("descr") == 'a "<tree>"'
    (image,) = document.part.package.image_parts
    assert Image.open(BytesIO(image.blob)).width / picture.width.inches >= 299


def test_users_text_stays_text():
    text, shown = "</w:t>&amp; \x01\ufffe\u202e 好", r"</w:t>&amp; \x01\ufffe\u202e 好"
    document = read(Heading(text), Paragraph.of(text), Tabular((text,), [(text,)]))
    cells = document.tables[0].columns[0].cells
    assert [each.text for each in (*document.paragraphs, *cells)] == [shown] * 4
    assert document.styles.element.xpath("w:docDefaults//@w:eastAsia")[0] == "Microsoft YaHei"


def test_a_right_to_left_name_does_not_turn_its_condition_round():
    runs = read(Paragraph.of("אזור 5 צפון ≤ 3")).paragraphs[0].runs
    assert [(run.text, run.font.rtl) for run in runs] == [
        ("אזור 5 צפון", True),
        ("\u200e ≤ 3", None),
    ]


def test_the_bytes_do_not_depend_on_the_time():
    content = to_docx([Heading("a")])
    assert content == to_docx([Heading("a")])
    assert {entry.date_time[0] for entry in ZipFile(BytesIO(content)).infolist()} == {1980}


def test_a_line_stays_with_the_table_or_the_space_that_it_leads_to():
    line = Paragraph.of("line")
    document = read(line, line, Tabular(("a",), [("1",)]), line, Space())
    kept = [each.paragraph_format.keep_with_next for each in document.paragraphs if each.text]
    assert kept == [None, True, True]
