"""explain, evaluate and rules reach their files by one path."""

import re
import sys
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path

import docx
import numpy as np
import pandas as pd
import pytest
from pypdf import PdfReader

import treeviz
from tests.support.paths import SAMPLES

TENNIS = SAMPLES / "play_tennis.csv"
pytestmark = pytest.mark.usefixtures("coarse_pictures")
COMMANDS = {"explain": ["tree"], "evaluate": ["tree", "curves"], "rules": ["tree"]}
each_command = pytest.mark.parametrize("command", COMMANDS)


def files():
    return {path.name for path in Path().iterdir()}


def pages(name):
    return [" ".join(page.extract_text().split()) for page in PdfReader(name).pages]


@each_command
def test_word_and_pdf_hold_their_figures_and_python_writes_the_same(cli, command):
    assert cli(command, TENNIS, "-o", "a.docx", "-o", "a.pdf").status == 0
    assert files() == {"a.docx", "a.pdf"}
    assert len(docx.Document("a.docx").inline_shapes) == len(COMMANDS[command])
    getattr(treeviz, command)(TENNIS, ["b.docx", "b.pdf"])
    for extension in ("docx", "pdf"):
        assert Path(f"a.{extension}").read_bytes() == Path(f"b.{extension}").read_bytes()


@each_command
@pytest.mark.parametrize(("extension", "picture"), [("md", "svg"), ("tex", "pdf")])
def test_markdown_and_latex_name_the_figures_beside_them(command, extension, picture):
    getattr(treeviz, command)(TENNIS, f"a.{extension}")
    figures = [f"a-{name}.{picture}" for name in COMMANDS[command]]
    assert files() == {f"a.{extension}", *figures}
    assert re.findall(r"a-\w+\.\w+", Path(f"a.{extension}").read_text("utf-8")) == figures


@each_command
def test_printed_markdown_has_the_tree_as_text(cli, command):
    out = cli(command, TENNIS, "--format", "md").out
    assert "└" in out and "![" not in out and not files()


@pytest.mark.parametrize(
    ("command", "name"), [("explain", "pdf"), ("evaluate", "docx"), ("rules", "docx")]
)
def test_a_terminal_gets_no_binary(cli, monkeypatch, command, name):
    monkeypatch.setattr("treeviz.base.files.is_terminal", lambda stream: True)
    result = cli(command, TENNIS, "--format", name)
    assert (result.status, result.out) == (2, "") and "Name a file with -o" in result.err


def test_a_standard_output_that_takes_only_text_gets_text():
    with redirect_stdout(StringIO()) as printed:
        treeviz.rules(TENNIS, "-")
        with pytest.raises(treeviz.TreevizError, match="Name a file"):
            treeviz.render(TENNIS, "-", format="png")
    assert "Outlook = Overcast" in printed.getvalue()


@each_command
@pytest.mark.parametrize(
    ("name", "module", "package"), [("docx", "docx", "python-docx"), ("pdf", "typst", "typst")]
)
def test_a_missing_extra_says_how_to_install_it(cli, monkeypatch, command, name, module, package):
    monkeypatch.setitem(sys.modules, module, None)
    result = cli(command, TENNIS, "-o", "a.md", "-o", f"a.{name}")
    assert result.status == 2 and f"pip install {package}" in result.err and not files()


def test_an_evaluation_stands_alone_in_two_pages():
    treeviz.evaluate(TENNIS, "a.pdf")
    assert len(pages("a.pdf")) <= 2
    text = " ".join(pages("a.pdf"))
    assert "predicts PlayTennis from 4 attributes: Outlook, Temperature, Humidity, Wind" in text
    assert re.search("Leaves.*Outlook = Overcast.*How good it is.*Importance", text)


def test_with_a_curve_a_pdf_is_that_alone_and_needs_no_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "typst", None)
    treeviz.evaluate(TENNIS, "a.pdf", curve="errors")
    (page,) = pages("a.pdf")
    assert "Brier" in page and "How good" not in page


def test_a_document_lists_the_largest_of_many_leaves_and_text_lists_all():
    random = np.random.default_rng(0)
    rows = pd.DataFrame({"x": random.random(200), "y": random.choice(["a", "b"], 200)})
    leaves = treeviz.evaluate(rows, ["a.md", "a.txt"], folds=2).leaf_table
    text = Path("a.md").read_text("utf-8")
    listed = [int(number) for number in re.findall(r"^\| (\d+) \|", text, re.MULTILINE)]
    assert len(listed) == 12 and f"{len(leaves) - 12} more leaves" in text
    assert max(leaves, key=lambda leaf: leaf["samples"])["leaf"] in listed
    assert Path("a.txt").read_text("utf-8").count("% to ") == len(leaves)


def test_curves_that_no_longer_apply_are_removed():
    treeviz.evaluate(TENNIS, "a.md")
    rows = pd.read_csv(TENNIS).drop(columns="PlayTennis")
    treeviz.evaluate(rows, "a.md", model=treeviz.build(TENNIS))
    assert files() == {"a.md", "a-tree.svg"}


def test_an_output_cannot_take_the_name_of_a_figure(cli):
    result = cli("evaluate", TENNIS, "-o", "a.md", "-o", "a-curves.svg")
    assert "own figure" in result.err and not files()


@pytest.mark.parametrize("command", ["evaluate", "rules"])
def test_the_tree_numbers_the_leaves_that_the_table_lists(command):
    getattr(treeviz, command)(TENNIS, "a.md", positive="Yes")
    listed = re.findall(r"^\| (\d+) \|", Path("a.md").read_text("utf-8"), re.MULTILINE)
    drawn = re.findall(r">#(\d+)<", Path("a-tree.svg").read_text("utf-8"))
    assert sorted(listed) == sorted(drawn) == ["3", "4", "5", "7", "8"]


@pytest.mark.parametrize("lang", ["en", "zh"])
@pytest.mark.parametrize(
    ("command", "options"),
    [("evaluate", {}), ("rules", {"max_depth": 0}), ("explain", {"max_depth": 0})],
)
def test_only_text_tells_its_reader_of_flags(command, options, lang):
    getattr(treeviz, command)(TENNIS, ["a.txt", "a.docx"], lang=lang, **options)
    assert re.search("--[a-z]", Path("a.txt").read_text("utf-8"))
    assert not any(re.search("--[a-z]", each.text) for each in docx.Document("a.docx").paragraphs)
