"""A tree that is one leaf says why, and following its advice gives a tree that splits."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import treeviz
from tests.support.paths import TENNIS

RARE = pd.DataFrame(
    [(x, "bad" if at < bad else "good") for x, bad in (("a", 4), ("b", 60)) for at in range(200)],
    columns=["plan", "y"],
)
NOISE = pd.DataFrame(np.random.default_rng(0).choice(["p", "q"], (200, 4)), columns=[*"abcy"])
XOR = pd.DataFrame([list("ppN"), list("pqY"), list("qpY"), list("qqN")] * 9, columns=[*"aby"])
ALL_YES = pd.read_csv(TENNIS).assign(PlayTennis="Yes")


@pytest.mark.parametrize(
    ("rows", "options", "advice", "followed"),
    [
        (RARE, {"algorithm": "c4.5"}, "--algorithm cart", {"algorithm": "cart"}),
        (RARE, {"prune": "errors"}, "--algorithm cart", {"algorithm": "cart"}),
        (TENNIS, {"prune": "post", "validation": ALL_YES}, "--prune cost", {"prune": "cost"}),
        (RARE, {"prune": "pre", "validation": RARE}, "--prune cost", {"prune": "cost"}),
        (RARE, {"algorithm": "cart", "alpha": 0.5}, "--alpha", {"algorithm": "cart"}),
        (RARE, {"min_leaf": 300}, "Loosen --min-leaf", {"min_leaf": 100}),
        (RARE, {"min_gain": 0.9}, "Loosen --min-gain", {"min_gain": 0.01}),
        (XOR, {"algorithm": "c4.5"}, "--algorithm id3", {"algorithm": "id3"}),
        (XOR, {"prune": "balanced"}, "--prune none", {"prune": "none", "max_depth": 2}),
        (
            NOISE,
            {"algorithm": "cart"},
            "--prune none --max-depth 2",
            {"algorithm": "cart", "prune": "none", "max_depth": 2},
        ),
    ],
)
def test_the_advice_helps(rows, options, advice, followed):
    text = treeviz.draw(rows, "mmd", **options).decode()
    assert "The tree is one leaf (" in text and advice in text
    assert "one leaf" not in treeviz.draw(rows, "mmd", **followed).decode()


@pytest.mark.parametrize(
    "command",
    [
        "build",
        "build --trace",
        "explain",
        "rules",
        "rules --format sql",
        "render -o - --format dot --detail minimal",
        "render -o - --format dot --layout outline",
        "render -o - --format html",
    ],
)
def test_every_output_says_it(cli, command):
    out = cli(*command.split(), TENNIS, "--max-depth", 0).out
    assert "The tree is one leaf" in out and "Loosen" in out


def test_an_exercise_does_not_give_it_away(cli):
    result = cli("explain", TENNIS, "--min-gain", 0.9, "--blank")
    assert result.status == 0 and "one leaf" not in result.out


@pytest.mark.parametrize("command", ["explain", "rules"])
def test_a_document_says_why_and_its_figure_advises_no_flag(cli, command):
    assert cli(command, TENNIS, "--max-depth", 0, "-o", "report.md").status == 0
    [figure] = Path().glob("report*.svg")
    svg = figure.read_text("utf-8")
    assert "The tree is one leaf" in svg and "Loosen" not in svg
