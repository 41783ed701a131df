"""A report's PDF is read back with pypdf and Poppler."""

import re
import subprocess
import sys
from functools import partial
from io import BytesIO
from pathlib import Path

import pytest
import typst
from pypdf import PdfReader
from pypdf.generic import ContentStream

import treeviz
from tests.support.paths import ROOT, SAMPLES, WATERMELON
from treeviz.output.typst import to_pdf
from treeviz.report.document import BLANK, Heading, Paragraph, Tabular
from treeviz.report.formulas import joined, number

RIGHT_MARGIN = (210 - 20) / 25.4 * 72
WORD = re.compile(r'<word xMin="(.*?)" yMin="(.*?)" xMax="(.*?)" yMax=".*?">(.*?)</word>')


def poppler(pdf, *options):
    command = ["pdftotext", *options, "-", "-"]
    return subprocess.run(command, input=pdf, capture_output=True, check=True).stdout.decode()


def read(pdf):
    return PdfReader(BytesIO(pdf))


def pages(pdf):
    return poppler(pdf, "-layout").split("\f")[:-1]


def places(pdf):
    """Each word has a left, a top and a right, in points."""
    found = WORD.findall(poppler(pdf, "-bbox"))
    return {word: tuple(map(float, edges)) for *edges, word in found}


def solution(table, **options):
    treeviz.explain(table, output="solution.pdf", **options)
    return Path("solution.pdf").read_bytes()


@pytest.fixture
def bare_machine(monkeypatch):
    monkeypatch.setattr(typst, "Fonts", partial(typst.Fonts, include_system_fonts=False))


def test_play_tennis_takes_two_pages_and_ends_with_a_vector_figure():
    pdf = solution(SAMPLES / "play_tennis.csv")
    first, last = pages(pdf)
    assert "0.940" in first and "Outlook?" in last
    assert not read(pdf).pages[1].images


@pytest.mark.skipif(sys.platform != "linux", reason="uses the packaged font")
def test_watermelon_takes_three_pages_with_every_glyph_on_a_bare_machine(bare_machine):
    pdf = solution(WATERMELON, lang="zh")
    assert len(pages(pdf)) == 3 and "信息增益" in pages(pdf)[0]
    # A missing glyph is shown as glyph 0 of a font.
    streams = [ContentStream(page.get_contents(), None, "bytes") for page in read(pdf).pages]
    operations = [operation for stream in streams for operation in stream.operations]
    runs = [run for shown, name in operations if name == b"TJ" for run in shown[0]]
    runs += [shown[0] for shown, name in operations if name == b"Tj"]
    glyphs = {
        run[at : at + 2] for run in runs if isinstance(run, bytes) for at in range(0, len(run), 2)
    }
    assert glyphs and b"\0\0" not in glyphs


def test_the_same_input_gives_the_same_bytes():
    pdf = solution(WATERMELON)
    assert solution(WATERMELON) == pdf and read(pdf).metadata.creation_date is None


@pytest.mark.parametrize(
    "text",
    ['#panic("x")', '"); \\', "$x^2$ *a* _b_ `c`", "= a <b> @c // d", "a--b ... ~ 'c' \\u{41} ]"],
)
def test_markup_stays_text(text):
    blocks = [
        Heading(text),
        Paragraph((text,), "item"),
        Tabular((text,), [(text,)], strong_rows=[0]),
    ]
    assert poppler(to_pdf(blocks), "-raw").replace(" ", "").count(text.replace(" ", "")) == 4


def test_control_characters_are_spelt_out():
    assert r"a\x1bb\u202ec d" in pages(to_pdf([Paragraph.of("a\x1bb\u202ec\nd")]))[0]


def test_hebrew_does_not_reverse_the_numbers_after_it():
    at = places(to_pdf([Paragraph.of("שלום : 11 , 22 , 33")]))
    assert at["11"] < at["22"] < at["33"]


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS has no Pango to ask")
def test_a_character_that_no_font_has_is_named_in_a_warning(notes):
    to_pdf([Paragraph.of("a \U0010fffd")])
    assert "boxes are drawn" in notes.text


def test_a_fraction_is_stacked_and_an_exponent_raised():
    formula = number("11") / number("22") + number("33") ** number("44")
    at = places(to_pdf([Paragraph.of(joined(formula, " = 1e-05"))]))
    assert at["11"][0] == at["22"][0] and at["11"][1] < at["22"][1]
    assert "1e-05" in at


def test_a_long_table_repeats_its_header_and_keeps_each_group_on_a_page():
    rows = [("" if at % 7 else "group", f"row{at}") for at in range(140)]
    printed = pages(to_pdf([Tabular(("name", "value"), rows, group_starts=range(7, 140, 7))]))
    assert len(printed) == 3
    assert all(page.split()[:3] == ["name", "value", "group"] for page in printed)


@pytest.mark.parametrize("cell", ["0.123", "many short words " * 9, "W" * 24, "x" * 200, "长" * 60])
@pytest.mark.parametrize("columns", [3, 25])
def test_a_wide_table_keeps_within_the_margin(cell, columns):
    pdf = to_pdf([Tabular(("heading",) * columns, [(cell,) * columns])])
    rights = [float(right) for _, _, right, _ in WORD.findall(poppler(pdf, "-bbox"))]
    assert max(rights) <= RIGHT_MARGIN


def test_a_row_taller_than_a_page_loses_nothing():
    assert poppler(to_pdf([Tabular(("a", "b"), [("word " * 2000, "c")])])).count("word") == 2000


def test_a_blank_has_room_to_write_in():
    rows = [("one", BLANK, "end"), (BLANK, BLANK, BLANK), ("two", BLANK, BLANK)]
    at = places(to_pdf([Tabular(("a", "b", "c"), rows, is_form=True)]))
    assert at["two"][1] - at["one"][1] >= 2 * 16.9 and at["c"][0] - at["b"][0] >= 30


def test_the_manuals_recipe_for_typst_runs(cli):
    recipe = (ROOT / "docs" / "reports.md").read_text("utf-8").split("## Typst")[1]
    flags = re.search(r"^\$ treeviz render \S+ (.*)", recipe, re.M)[1]
    assert cli("render", WATERMELON, *flags.split()).status == 0
    Path("paper.typ").write_text(re.search(r"```typst\n(.*?)```", recipe, re.S)[1], "utf-8")
    (page,) = pages(typst.compile("paper.typ"))
    assert "纹理" in page and "Figure 1: Texture" in page


def test_a_hyphenated_hebrew_name_reads_from_the_right():
    pdf = to_pdf([Paragraph.of("אאא - בבב")])
    at = places(pdf)
    assert at["אאא"][0] > at["בבב"][0]
