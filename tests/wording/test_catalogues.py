"""The catalogues agree with one another, and with the code that says their phrases."""

import ast
import re
import subprocess
import sys
from functools import cache
from pathlib import Path
from string import Formatter

import pytest

import treeviz
from tests.support.diffs import frame
from treeviz.figure.scene.text import drawn_width
from treeviz.options.declarations import LANGUAGES
from treeviz.wording.wording import Wording, catalogue

PACKAGE = Path(treeviz.__file__).parent
ENGLISH = catalogue("en")


def placeholders(text):
    return {name for _, name, _, _ in Formatter().parse(text) if name}


@cache
def source_nodes():
    paths = (path for path in PACKAGE.rglob("*.py") if path.stem not in LANGUAGES.values())
    return [node for path in paths for node in ast.walk(ast.parse(path.read_text("utf-8")))]


@pytest.mark.parametrize("lang", LANGUAGES)
def test_a_catalogue_has_each_english_key_once_and_in_order(lang):
    source = (PACKAGE / "wording" / f"{LANGUAGES[lang]}.py").read_text("utf-8")
    assert [key.value for key in ast.parse(source).body[-1].value.keys] == list(ENGLISH)


@pytest.mark.parametrize("lang", LANGUAGES)
def test_a_phrase_has_the_english_placeholders(lang):
    for key, text in catalogue(lang).items():
        # A phrase with a plural is given `n`, whether or not it shows it.
        optional = {"n"} if "|" in ENGLISH[key] else set()
        assert placeholders(text) | optional == placeholders(ENGLISH[key]) | optional, key


def test_every_phrase_is_used():
    """Its key is in the source, whole or as f"how_{limit}" makes it, or in the page's script."""
    nodes = list(source_nodes())
    texts = {node.value for node in nodes if isinstance(node, ast.Constant)}
    names = texts | {node.id for node in nodes if isinstance(node, ast.Name)}
    script = " ".join(path.read_text("utf-8") for path in PACKAGE.rglob("static/*.js"))
    patterns = {
        "".join(
            re.escape(part.value) if isinstance(part, ast.Constant) else "(.+)"
            for part in node.values
        )
        for node in nodes
        if isinstance(node, ast.JoinedStr)
    }
    patterns = [re.compile(pattern) for pattern in patterns if "_" in pattern]

    def is_used(key):
        if key.startswith("ui_") and re.search(rf"\b{re.sub('^ui_(side_)?', '', key)}\b", script):
            return True
        matches = filter(None, (pattern.fullmatch(key) for pattern in patterns))
        return key in texts or any(names.issuperset(match.groups()) for match in matches)

    variants = {f"{key}_{kind}" for key in ENGLISH for kind in ("numeric", "boosted")}
    assert [key for key in ENGLISH if key not in variants and not is_used(key)] == []


def test_every_key_that_is_said_has_a_phrase():
    calls = (node for node in source_nodes() if isinstance(node, ast.Call) and node.args)
    said = [call.args[0] for call in calls if ast.unparse(call.func).endswith("say")]
    said += [side for key in said if isinstance(key, ast.IfExp) for side in (key.body, key.orelse)]
    keys = {key.value for key in said if isinstance(key, ast.Constant)}
    assert len(keys) > 100
    assert keys - set(ENGLISH) == set()


def test_a_numeric_target_takes_the_numeric_phrase():
    assert Wording()("pure") == "all of one class"
    assert Wording(is_regression=True)("pure") == "all of one value"
    assert Wording(is_regression=True)("tie") == "tie"


def test_the_count_picks_the_singular_or_the_plural():
    assert Wording()("more_classes", n=1) == "1 smaller class is left out."
    assert Wording()("more_classes", n=2) == "2 smaller classes are left out."
    assert Wording()("rules_title", target="[a|b]", n=1) == "[a|b]: 1 rule"


def test_only_the_language_in_use_is_imported():
    code = "import sys, treeviz.wording.wording as w; w.Wording('zh')('tie'); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "treeviz.wording.chinese" in modules and "treeviz.wording.english" not in modules


@pytest.mark.parametrize("lang", LANGUAGES)
def test_every_character_has_a_width_for_an_svg_to_hold_it_to(lang):
    characters = set("".join(catalogue(lang).values()))
    assert [each for each in characters if drawn_width(each, 10, False) is None] == []


def test_what_is_too_small_to_show_has_no_sign():
    tree = treeviz.build(frame("a y;p 1.5;q 3.5"), target="y")
    assert [Wording().shift(tree, each) for each in (-1e-17, -0.5)] == ["0.00", "-0.50"]
