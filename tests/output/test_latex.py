"""No character vanishes from the compiled page without a warning."""

import re
import sys
import textwrap
from pathlib import Path

import pytest

import treeviz
from tests.support.tex import compile_tex, require_font
from treeviz.output.latex import is_in_the_fonts, to_latex
from treeviz.output.paper import CHINESE
from treeviz.report.document import Heading, Paragraph


def missing(log):
    return re.findall(r"Missing character: There is no (\S+)", log)


@pytest.mark.parametrize("engine", ["xelatex", "pdflatex"])
def test_greater_or_equal_reaches_the_page(table, notes, engine):
    source = treeviz.explain(table("age,y\n≥50,old\n<50,young\n"), format="tex")
    assert "≥50" in compile_tex(engine, source)[0] and "LaTeX" not in notes.text


@pytest.mark.parametrize(
    ("engine", "with_chinese"), [("xelatex", True), ("xelatex", False), ("pdflatex", False)]
)
def test_every_character_that_gets_no_warning_is_printed(notes, engine, with_chinese):
    characters = filter(is_in_the_fonts, map(chr, range(0x10000)))
    text = "".join(char for char in characters if with_chinese or not CHINESE.match(char))
    lines = textwrap.wrap(text, 30)
    source = to_latex([block for line in lines for block in (Heading(line), Paragraph.of(line))])
    assert missing(compile_tex(engine, source)[1]) == [] and notes.text == ""


def test_other_scripts_are_named_in_a_warning_and_printed_if_freeserif_has_them(table, notes):
    require_font("FreeSerif")
    rows = table("soil,y\nглина,no\nดิน,no\n한국,yes\n")
    page, log = compile_tex("xelatex", treeviz.explain(rows, format="tex", no_id=True))
    assert '"глина", "ดิน", "한국"' in notes.text
    assert "глина" in page and set(missing(log)) == {"한", "국"}


@pytest.mark.skipif(sys.platform != "linux", reason="borrows the packaged font")
def test_the_font_that_the_user_names_supplies_a_rare_chinese_character(table, notes):
    import noto_cjk_sans_otc

    Path("mine.ttc").symlink_to(next(Path(noto_cjk_sans_otc.__file__).parent.glob("*.ttc")))
    source = treeviz.explain(table("who,y\n王喆,no\n李明,yes\n"), format="tex", no_id=True)
    page, log = compile_tex("xelatex", source.replace("{FreeSerif}", "{mine.ttc}"))
    assert '"喆"' in notes.text and "王喆" in page and missing(log) == []


@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_reports_own_words_need_no_warning(table, notes, language):
    rows = table("a,x,y\np,0.5,u\nq,1.5,v\n,2.5,v\np,3.5,v\n")
    for criterion in ("gain", "gain-ratio", "gini"):
        treeviz.explain(rows, format="tex", lang=language, criterion=criterion)
    assert "LaTeX" not in notes.text
