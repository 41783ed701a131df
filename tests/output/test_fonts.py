import ctypes
import os
import re
import subprocess
import sys
from types import SimpleNamespace

import pytest

import treeviz
from tests.support.paths import WATERMELON, program
from treeviz.output.graph import fonts, picture

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has fontconfig")


def run_with_settings(settings, *arguments):
    environment = os.environ | {"FONTCONFIG_FILE": str(settings)}
    done = subprocess.run([sys.executable, *arguments], env=environment, capture_output=True)
    assert done.returncode == 0, done.stderr
    return done.stderr.decode()


@on_linux
def test_text_that_no_font_has_is_named(table):
    no_fonts = table("<fontconfig/>", "fonts.conf")
    rows = table("soil,y\nดินเหนียว,no\nदोमट,yes\n黏土,no\n" + "한국,yes\n" * 5)
    said = run_with_settings(no_fonts, "-m", "treeviz", "render", rows, "-o", "t.png", "--no-id")
    (warning,) = [line for line in said.splitlines() if "boxes" in line]
    assert "ดินเหนียว" in warning and "दोमट" in warning
    assert "黏土" not in warning and "한국" not in warning


@on_linux
def test_an_svg_is_left_to_its_viewers_fonts(table, notes):
    rows = table("a,y\n\U0010fffd,no\nb,yes\n")
    treeviz.draw(rows, "svg", encoding="utf-8")
    assert "boxes" not in notes.text
    treeviz.draw(rows, "pdf", encoding="utf-8")
    assert "boxes" in notes.text


@on_linux
def test_an_earlier_drawing_does_not_hide_the_chinese_font(table):
    script = (
        "import sys, pygraphviz, treeviz\n"
        "pygraphviz.AGraph('digraph { 纹理 }').draw(format='png', prog='dot')\n"
        "treeviz.render(sys.argv[1], 'tree.pdf')"
    )
    latin = "<fontconfig><dir>/usr/share/fonts/opentype/freefont</dir></fontconfig>"
    assert "boxes" not in run_with_settings(table(latin, "fonts.conf"), "-c", script, WATERMELON)
    assert b"NotoSansCJK" in subprocess.check_output([program("pdffonts"), "tree.pdf"])


@on_linux
@pytest.mark.parametrize("settings", ["/etc/fonts/fonts.conf", "/no/such/fonts.conf"])
def test_the_systems_settings_or_none_cause_no_complaint(settings):
    command = "-m", "treeviz", "render", WATERMELON, "-q", "-o", "t.pdf"
    assert run_with_settings(settings, *command) == ""


def fonts_given_to_graphviz(platform, monkeypatch):
    given = []
    run_graphviz = picture.run_graphviz
    monkeypatch.setattr(
        picture, "run_graphviz", lambda *call: given.append(call[0]) or run_graphviz(*call)
    )
    dot = treeviz.draw(WATERMELON, "dot")
    monkeypatch.setattr(fonts, "sys", SimpleNamespace(platform=platform))
    treeviz.render(WATERMELON, ["t.pdf", "t.dot"])
    monkeypatch.setattr(fonts, "sys", sys)
    assert treeviz.render(WATERMELON, ["t.pdf", "t.dot"], check=True) == []
    assert treeviz.draw(WATERMELON, "dot") == dot and fonts.FONT not in given[0]
    svg = run_graphviz(given[0], "svg").decode()
    return set(re.findall(r'font-family="(.*?)"', svg))


def test_macos_is_given_single_names_and_one_is_bold(monkeypatch):
    assert fonts_given_to_graphviz("darwin", monkeypatch) == {"ArialMT", "Arial-BoldMT"}


def test_windows_is_given_its_korean_font(monkeypatch):
    regular, bold = sorted(fonts_given_to_graphviz("win32", monkeypatch))
    assert "Malgun Gothic" in regular.split(",") and bold == f"{regular} Bold"


@pytest.fixture
def load_with(monkeypatch):
    # The fonts are set up once in a process, and other tests need them.
    treeviz.draw(WATERMELON, "svg")
    fonts._library.cache_clear()
    yield lambda loader: monkeypatch.setattr(ctypes, "PyDLL", loader)
    fonts._library.cache_clear()


def refuse(path):
    raise OSError(f"could not find module {path}")


class WithoutPangoCairo(ctypes.PyDLL):
    def __getattr__(self, name):
        if name.startswith("pango_cairo"):
            raise AttributeError(name)
        return super().__getattr__(name)


@pytest.mark.parametrize("loader", [refuse, WithoutPangoCairo])
def test_a_failed_lookup_stops_no_drawing(load_with, loader):
    load_with(loader)
    assert treeviz.draw(WATERMELON, "png", dpi=40).startswith(b"\x89PNG")
    assert treeviz.draw(WATERMELON, "pdf").startswith(b"%PDF")
