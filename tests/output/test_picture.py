"""PDFs and PNGs, handed to the programs that will read them."""

import io
import re
import struct
import tempfile

import numpy as np
import pytest
from PIL import Image
from pypdf import PdfReader

import treeviz
from tests.support.paths import TENNIS, WATERMELON
from tests.support.tex import compile_tex
from treeviz.output.graph import picture

INCLUDING = r"""\documentclass{article}\usepackage{graphicx}\begin{document}
\includegraphics[width=\linewidth]{tree.pdf}\end{document}"""


@pytest.mark.parametrize("engine", ["xelatex", "pdflatex"])
def test_latex_includes_a_pdf(engine):
    treeviz.render(WATERMELON, "tree.pdf", detail="compact")
    assert "纹理" in compile_tex(engine, INCLUDING)[0]


def test_pypdf_reads_a_pdf_without_mending_it(caplog):
    (page,) = PdfReader(io.BytesIO(treeviz.draw(TENNIS, "pdf")), strict=True).pages
    assert "Outlook" in page.extract_text() and "pypdf" not in caplog.text


def test_a_pdf_is_refused_only_when_tex_could_not_include_it(table):
    def render(branches):
        rows = "a,y\n" + "".join(f"v{n:03},{n % 2}\n" for n in range(branches)) * 3
        treeviz.render(table(rows), "tree.pdf", cards=500)

    with pytest.raises(treeviz.TreevizError, match="limit is 16,383") as refusal:
        render(400)
    width = int(re.search(r"([\d,]+) pt", str(refusal.value))[1].replace(",", ""))
    render(400 * 16_000 // width)
    assert PdfReader("tree.pdf").pages[0].mediabox.width > 15_000
    assert "v001" in compile_tex("xelatex", INCLUDING)[0]


def test_a_png_of_too_many_pixels_is_told_a_resolution_that_fits(monkeypatch):
    monkeypatch.setattr(picture, "MAX_PNG_PIXELS", 500_000)
    with pytest.raises(treeviz.TreevizError, match="500,000 in all") as refusal:
        treeviz.draw(TENNIS, "png")
    dpi = int(re.search(r"--dpi to (\d+)", str(refusal.value))[1])
    png = treeviz.draw(TENNIS, "png", dpi=dpi)
    width, height = struct.unpack_from(">II", png, 16)
    assert 480_000 < width * height < 502_000
    assert struct.unpack_from(">I", png, png.index(b"pHYs") + 4)[0] == round(dpi / 0.0254)


def test_an_unwritable_temporary_folder_gets_one_line(cli, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(tempfile, "tempdir", "no-such-folder")
        result = cli("render", TENNIS)
    assert (result.status, len(result.err.splitlines())) == (2, 1) and "TMPDIR" in result.err


@pytest.mark.parametrize(("theme", "dpi"), [("default", 192), ("dark", 97), ("print", 10)])
def test_a_png_is_opaque_to_its_edges_and_the_same_each_time(theme, dpi):
    png = treeviz.draw(WATERMELON, "png", theme=theme, dpi=dpi)
    pixels = np.asarray(Image.open(io.BytesIO(png)).convert("RGBA"))
    assert (pixels[..., 3] == 255).all() and (pixels[-1, -1] == pixels[0, 0]).all()
    assert treeviz.draw(WATERMELON, "png", theme=theme, dpi=dpi) == png
