"""A solution as a document: what it opens and ends with, and how it prints."""

import pickle
import subprocess
from pathlib import Path

import pandas as pd
import pytest
from rich.cells import cell_len

import treeviz
from tests.support.paths import SAMPLES, TENNIS, WATERMELON, program
from tests.support.solutions import lacking, solved
from tests.support.tex import compile_tex
from treeviz.output.latex import to_latex
from treeviz.report.document import Paragraph, Space, Tabular


def printed(engine, source, **options):
    """The text of the compiled pages without its spaces, and how many they are."""
    text, log = compile_tex(engine, treeviz.explain(source, "s.tex", **options))
    assert "Overfull" not in log and "Missing character" not in log
    return text, subprocess.check_output([program("pdftotext"), "page.pdf", "-"]).count(b"\f")


def test_play_tennis_fits_two_pages_with_its_table_and_its_tree():
    text, pages = printed("pdflatex", TENNIS)
    assert pages == 2 and text.index("D14") < text.index("Node1")
    assert lacking(text.partition("Thetree")[2], ["Outlook?", "Humidity?", "Wind?"]) == []


def test_watermelon_fits_three_pages_with_its_whole_tree():
    text, pages = printed("xelatex", WATERMELON, lang="zh")
    assert pages == 3 and text.partition("决策树")[2].count("?") == 5


def test_the_exercise_compiles_and_holds_no_result():
    text, pages = printed("pdflatex", TENNIS, blank=True)
    assert pages == 2 and "weightedentropy" in text and "0." not in text


def test_the_widest_tables_and_formulas_keep_within_the_page():
    frame = pd.read_csv(SAMPLES / "watermelon_missing.csv").assign(x=range(17))
    frame = frame.rename(columns={"色泽": "an_attribute_with_a_very_long_name_and_no_space_in_it"})
    text, _ = printed("xelatex", frame, algorithm="c4.5", target="好瓜", numeric="x")
    assert "Asasubtree" in text


def test_many_classes_are_counted_in_one_column_without_their_names():
    frame = pd.DataFrame({"a": list("ppppqqq"), "y": list("uvvwxyy")})
    assert (
        lacking(solved(frame), ["class counts, largest first entropy", "a p 2, 1, 1 1.500"]) == []
    )


def test_a_bar_in_a_cell_is_a_rule_of_its_length():
    assert r"\rule{1.250em}" in to_latex([Tabular(("share",), [("██▌",)])])


def test_formulas_are_written_out_once_unless_a_node_is_named():
    assert solved(TENNIS).count("Gain =") == solved(TENNIS).count("Ent(D) = -") == 1
    assert solved(TENNIS, node=1).count("Gain =") == 4


def test_a_column_that_was_left_out_is_never_printed():
    frame = pd.read_csv(TENNIS)
    frame.insert(1, "email", [f"private{n}@example.com" for n in range(14)])
    frame.insert(1, "remark", ["private", "also private"] * 7)
    for blank in (False, True):
        text = treeviz.explain(frame, ignore="remark", blank=blank)
        assert "Overcast" in text and "private" not in text


def test_a_large_table_is_not_printed():
    text = solved(pd.concat([pd.read_csv(TENNIS).drop(columns="Day")] * 3))
    assert "The table is not printed" in text and "Sunny Hot" not in text


def test_markdown_links_to_the_figure_beside_it():
    Path("week 1").mkdir()
    text = treeviz.explain(TENNIS, "week 1/my #1.md")
    assert text.endswith("for PlayTennis, which first splits on Outlook](my%20-1-tree.svg)\n")
    assert "Humidity?" in Path("week 1/my -1-tree.svg").read_text("utf-8")


def test_each_output_is_written_as_it_would_be_alone(cli):
    def written():
        return {path.name: path.read_bytes() for path in Path().glob("*") if path.suffix != ".pdf"}

    for name in ("a.tex", "a.md", "a.txt"):
        treeviz.explain(TENNIS, name)
    alone = written()
    for path in list(Path().iterdir()):
        path.unlink()
    result = cli("explain", TENNIS, "-o", "a.tex", "-o", "a.md", "-o", "a.txt")
    assert (result.out, written()) == ("", alone) and Path("a-tree.pdf").exists()
    assert treeviz.explain(TENNIS, ["a.md", "a.tex"]).encode() == alone["a.md"]


@pytest.mark.parametrize("syntax", ["txt", "md", "tex"])
def test_with_no_file_the_tree_is_text(syntax):
    assert "Humidity?" in treeviz.explain(TENNIS, format=syntax).partition("The tree")[2]
    assert list(Path().iterdir()) == []


def test_a_notebook_typesets_what_is_still_a_string():
    formatters = pytest.importorskip("IPython.core.formatters")
    text = treeviz.explain(TENNIS)
    markdown = formatters.DisplayFormatter().format(text)[0]["text/markdown"]
    assert r"\frac{5}{14}" in markdown and "](data:image/png;base64,iVBOR" in markdown
    assert isinstance(text, str) and "5/14" in text and pickle.loads(pickle.dumps(text)) == text


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_a_terminal_gets_the_same_words_within_its_width(lang):
    text = treeviz.explain(SAMPLES / "ten_points.csv", target="y", algorithm="cart", lang=lang)
    wrapped = text.on_a_terminal(colour=False, width=90).partition(
        f"\n{'The tree' if lang == 'en' else '决策树'}"
    )[0]
    assert max(map(cell_len, wrapped.splitlines())) <= 90 < max(map(cell_len, text.splitlines()))
    assert "".join(text.split()).startswith("".join(wrapped.split()))


def test_no_page_ends_between_a_line_and_its_table():
    # Three spaces leave room on the page for the line, but not for the table.
    blocks = [*[Space()] * 3, Paragraph.of("lead"), Tabular(("cells",), [("x",)] * 24)]
    compile_tex("pdflatex", to_latex([Paragraph.of("first"), *blocks]))
    pages = subprocess.check_output([program("pdftotext"), "page.pdf", "-"], text=True).split("\f")
    assert ["lead" in page for page in pages] == ["cells" in page for page in pages]


def test_a_form_rules_off_each_values_cells_but_not_the_attributes_scores():
    # Outlook's second row has its value, two counts and an entropy.
    assert "\\cline{2-5}\n & Overcast" in treeviz.explain(TENNIS, blank=True, format="tex")


def test_rows_of_several_lines_are_ruled_off():
    short, long = (to_latex([Tabular(("if",), [("word " * words,)] * 3)]) for words in (2, 60))
    assert (short.count("specialrule"), long.count("specialrule")) == (0, 2)
