"""The files of `render --steps`."""

import shutil
from pathlib import Path

import pytest
from PIL import Image
from pypdf import PdfReader

import treeviz
from tests.support.paths import TENNIS
from tests.support.tex import compile_tex


def render(output, **options):
    return [path.name for path in treeviz.render(TENNIS, output, steps=True, **options)]


def files():
    return sorted(path.name for path in Path().iterdir())


def test_a_pdf_has_a_page_for_each_frame():
    assert render("slides.pdf", page="slide") == ["slides.pdf"]
    pages = PdfReader("slides.pdf", strict=True).pages
    assert [(page.mediabox.width, page.mediabox.height) for page in pages] == [(960, 540)] * 7
    assert ["0.247" in page.extract_text() for page in pages] == [False, True] + [False] * 5
    assert render("slides.pdf", page="slide", check=True) == []
    assert render("slides.pdf", page="slide", check=True, theme="dark") == ["slides.pdf"]


def test_xelatex_takes_a_page():
    render("slides.pdf", page="slide")
    page, _ = compile_tex(
        "xelatex",
        r"\documentclass{article}\usepackage{graphicx}\begin{document}"
        r"\includegraphics[page=4,width=\linewidth]{slides.pdf}\end{document}",
    )
    assert "Humidityhasthehighestgain" in page


@pytest.mark.parametrize("kind", ["svg", "png"])
def test_frames_of_a_longer_run_are_stale_and_then_removed(kind):
    names, output = [f"step-0{number}.{kind}" for number in range(1, 8)], f"step.{kind}"
    assert render(output, dpi=30) == names == files()
    assert render(output, dpi=30, check=True) == []
    short = {"dpi": 30, "depth": 1}
    render(output, **short)
    assert files() == names[:3]
    render(output, dpi=30)
    kept = Path(names[6]).read_bytes()
    render(output, **short)
    Path(names[6]).write_bytes(kept)
    assert render(output, **short, check=True) == [names[6]]
    assert Path(names[6]).exists()


def test_pngs_are_of_one_size():
    assert len({Image.open(name).size for name in render("step.png", dpi=40)}) == 1


def test_only_untouched_frames_are_removed():
    render("step.svg")
    Path("step-05.svg").write_text(Path("step-05.svg").read_text().replace("Wind", "Breeze"))
    shutil.copy("step-06.svg", "step-60.svg")
    Path("step-08.svg").write_text("mine")
    treeviz.render(TENNIS, "step-2024.svg")
    written = render("step.svg", depth=1)
    assert files() == [*written, "step-05.svg", "step-08.svg", "step-2024.svg", "step-60.svg"]
    assert render("step.svg", depth=1, check=True) == []


@pytest.mark.parametrize(
    ("output", "options", "message"),
    [
        ("a.html", {}, "not .html"),
        (["a.pdf", "a.mmd"], {}, "not .mmd"),
        ("-", {}, "--format pdf"),
        (".", {"format": "png"}, "folder"),
        ("a.pdf", {"layout": "outline"}, "not an outline"),
        ("a.pdf", {"page": "3x2"}, "larger page"),
    ],
)
def test_what_has_no_steps_is_refused(output, options, message):
    with pytest.raises(treeviz.TreevizError, match=message):
        render(output, **options)
    assert files() == []


def test_a_diff_has_no_steps():
    with pytest.raises(treeviz.TreevizError, match="not a diff"):
        treeviz.render(treeviz.diff(TENNIS, TENNIS), "a.pdf", steps=True)


def test_the_command_writes_a_pdf_by_default(cli):
    cli("render", str(TENNIS), "--steps")
    assert len(PdfReader("play_tennis-steps.pdf").pages) == 7
