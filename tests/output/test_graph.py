"""DOT, SVG, PNG and PDF: geometry, safety and the engine."""

import os
import subprocess
import sys
from itertools import combinations
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd
import pytest
from hypothesis import given, settings
from pytest import approx

import treeviz
from tests.support.awkward import AWKWARD, awkward_frame
from tests.support.paths import ROOT, WATERMELON, program
from tests.support.svg import all_text, by_number, cards_of, texts_of
from tests.support.tables import tables
from treeviz.figure.scene.marks import Path as MarkPath
from treeviz.figure.scene.marks import Scene, Stroke, Text
from treeviz.output.graph.dot import to_dot
from treeviz.output.graph.picture import finish_svg, run_graphviz


@settings(max_examples=15)
@given(tables(values=[2, 3]))
def test_siblings_are_level_parents_centred_and_no_cards_overlap(made):
    tree = made.build(max_depth=4)
    cards = by_number(tree, cards=500)
    for node in tree.nodes:
        if children := [cards[child.number] for child in node.children]:
            assert [child.top for child in children] == approx(
                [children[0].top] * len(children), abs=3
            )
            assert cards[node.number].centre == approx(
                (children[0].centre + children[-1].centre) / 2, abs=3
            )
    assert_apart(cards.values())


def assert_apart(cards):
    for a, b in combinations(cards, 2):
        assert a.right < b.left or b.right < a.left or a.bottom < b.top or b.bottom < a.top


def test_a_sideways_tree_grows_to_the_right():
    cards = by_number(WATERMELON, direction="right")
    assert cards[1].right < cards[2].left == approx(cards[11].left, abs=3)
    assert_apart(cards.values())


@pytest.mark.parametrize("text", AWKWARD)
def test_any_text_stays_text(text):
    texts = all_text(awkward_frame(text), id="n")
    assert texts.count(text) >= 3  # A branch, a leaf and the legend.
    assert any(text in each and "column" in each for each in texts)


def test_control_characters_are_spelt_out_and_long_values_shortened():
    frame = pd.DataFrame({"a": ["bell\x07", "two\nlines", "x" * 50_000 + "end"], "y": list("uvw")})
    texts = all_text(frame)
    assert {"bell\\x07", "two lines"} <= set(texts)
    assert any(text.endswith("end") for text in texts) and max(map(len, texts)) < 70
    assert_apart(cards_of(frame))


def test_the_callers_environment_is_left_alone():
    before = dict(os.environ)
    treeviz.draw(WATERMELON)
    assert dict(os.environ) == before


def test_dot_is_as_recorded():
    golden = ROOT / "tests" / "output" / "golden.dot"
    assert treeviz.draw(WATERMELON, "dot", detail="minimal", depth=1) == golden.read_bytes()


def run_treeviz(*arguments, **environment):
    command = [sys.executable, "-m", "treeviz", *map(str, arguments)]
    return subprocess.run(command, env=os.environ | environment, capture_output=True, check=True)


def test_every_run_gives_the_same_bytes():
    for seed in "12":
        run_treeviz(
            "render", WATERMELON, "-o", f"{seed}.svg", "-o", f"{seed}.dot", PYTHONHASHSEED=seed
        )
        run_treeviz("build", WATERMELON, "-o", f"{seed}.json", PYTHONHASHSEED=seed)
    for suffix in ("svg", "dot", "json"):
        assert Path(f"1.{suffix}").read_bytes() == Path(f"2.{suffix}").read_bytes()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux needs the packaged font")
def test_a_machine_with_no_fonts_and_no_dot_draws_chinese_and_agrees_on_check(table):
    bare = {"FONTCONFIG_FILE": str(table("<fontconfig/>", "fonts.conf")), "PATH": ""}
    outputs = ["-o", "w.pdf", "-o", "w.svg", "-o", "w.png"]
    assert run_treeviz("render", WATERMELON, "-q", *outputs, **bare).stderr == b""
    assert treeviz.render(WATERMELON, outputs[1::2], check=True) == []
    fonts = subprocess.check_output([program("pdffonts"), "w.pdf"], text=True).splitlines()[2:]
    assert any("NotoSansCJK" in font for font in fonts)
    assert all(font.split()[-5] == "yes" for font in fonts)  # Embedded.
    assert "纹理" in subprocess.check_output([program("pdftotext"), "w.pdf", "-"]).decode()


@pytest.mark.parametrize("text", ["纹理", *AWKWARD[:6]])
def test_the_systems_dot_draws_it_too(text):
    dot = treeviz.draw(awkward_frame(text), "dot", id="n")
    drawn = subprocess.run([program("dot"), "-Tsvg"], input=dot, capture_output=True, check=True)
    assert drawn.stderr == b""
    assert text in [each.rstrip() for each in texts_of(ElementTree.fromstring(drawn.stdout))]


@pytest.mark.parametrize("text", ["纹理", *AWKWARD[:7]])
def test_dot_lays_the_graph_out_again_with_its_text(text):
    lines = treeviz.draw(awkward_frame(text), "dot", id="n").splitlines()
    graph = b"\n".join(line for line in lines if b"layout=nop2" not in line)
    drawn = subprocess.run([program("dot"), "-Tsvg"], input=graph, capture_output=True, check=True)
    assert drawn.stderr == b""
    assert (drawn.stdout.count(b'class="node"'), drawn.stdout.count(b'class="edge"')) == (4, 2)
    assert {text, f"{text}  #2"} <= set(texts_of(ElementTree.fromstring(drawn.stdout)))


def test_the_dot_file_draws_the_same_picture():
    from_dot = run_graphviz(treeviz.draw(WATERMELON, "dot").decode(), "svg").decode()
    assert treeviz.draw(WATERMELON).decode().startswith(finish_svg(from_dot, "好瓜"))


def test_a_scene_of_free_marks_is_drawn_at_its_scale():
    curve = MarkPath(((0, 50), (40, 10), (100, 0)), Stroke("#ff0000", 1))
    marks = curve, Text(10, 20, 'a\\"b', 10, "#000000")
    drawing = to_dot(Scene(100, 50, "#ffffff", marks, scale=2))
    svg = run_graphviz(drawing.dot, "svg").decode()
    assert 'width="200pt" height="100pt"' in svg and 'points="0,0 120,-120 300,-150"' in svg
    assert drawing.texts == ('a\\"b',) and "&quot;b" in svg


@pytest.mark.parametrize("text", AWKWARD)
def test_graphviz_has_no_complaint_of_any_text(text, capfd):
    treeviz.render(awkward_frame(text), ["t.svg", "t.pdf"], id="n")
    assert capfd.readouterr().err == ""
