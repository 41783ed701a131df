"""Pruning as a solution and a trace tell it."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import treeviz
from tests.support.paths import SAMPLES, TENNIS, TRAIN, VALIDATION
from tests.support.solutions import lacking, solved
from tests.support.tables import learnable
from treeviz.learn.learner import learn
from treeviz.learn.workings import validation_losses

TEN_POINTS = SAMPLES / "ten_points.csv"


def traced(cli, *arguments):
    return " ".join(cli("build", *arguments, "--trace").out.split())


def test_a_cut_is_worked_from_the_leaves_that_the_tree_no_longer_has():
    # The health plan node of Witten and Frank's labour tree.
    rows = [("none", "bad")] * 4 + [("none", "good")] * 2 + [("half", "bad"), ("half", "good")]
    rows += [("full", "bad")] * 4 + [("full", "good")] * 2
    steps = ["as a leaf: 5", "leaves: 2 + 1 + 2 = 5", "collapses to a leaf"]
    frame = pd.DataFrame(rows, columns=["plan", "y"])
    assert lacking(solved(frame, algorithm="c4.5"), steps) == []


def test_the_estimates_are_those_of_quinlans_voting_example():
    frame = pd.DataFrame({"spending": ["n"] * 6 + ["y"] * 9 + ["u"], "party": ["d"] * 15 + ["r"]})
    # C4.5, chapter 4: 6 × 0.206 + 9 × 0.143 + 1 × 0.750 = 3.273, and the leaf does better.
    steps = [
        "E(6, 0) = 6 × (1 - 0.25^(1/6)) = 1.238",
        "E(6, 0) + E(9, 0) + E(1, 0) = 1.238 + 1.285 + 0.750 = 3.273",
        "As a leaf: E(16, 1) = 2.4",
        "It becomes a leaf.",
    ]
    assert lacking(solved(frame, algorithm="c4.5"), steps) == []


@settings(max_examples=15)
@given(learnable(rows=(60,)))
def test_every_cut_that_no_raise_disturbed_shows_its_former_branches(made):
    tree = made.build(algorithm="c4.5")
    if not any(node.origin == "raised" for node in tree.nodes):
        text = treeviz.explain(tree)
        assert re.findall(r"(?:As a subtree|in its place): [\d.]+$", text, re.M) == []


def test_a_raised_node_says_so_and_a_cut_below_it_shows_no_arithmetic(shared, cli):
    titanic = shared / "uci/titanic.csv"
    text = solved(titanic, algorithm="c4.5", cards=100)
    assert "Pruning raised its largest branch in its place" in text
    assert re.search(r"Node \d+ It became a leaf with [^:]* A subtree above it was raised", text)
    assert "Pruning raised its largest" in traced(cli, titanic, "--algorithm", "c4.5")


def test_the_alphas_are_scikit_learns_and_each_gives_its_tree_when_passed_back():
    sklearn = pytest.importorskip("sklearn.tree")
    frame = pd.read_csv(TEN_POINTS)
    path = sklearn.DecisionTreeRegressor().cost_complexity_pruning_path(frame[["x"]], frame.y)
    text = treeviz.explain(frame, target="y", algorithm="cart")
    worked = [float(alpha) for alpha in re.findall(r"g\(t\) = .* (\S+)$", text, re.M)]
    assert worked == pytest.approx(path.ccp_alphas[1:], rel=0.005)
    rows = re.findall(r"^ {4}([\d.]+) +(\d+) +\d\.\d+$", text, re.M)
    assert len(rows) == len(path.ccp_alphas)
    for alpha, leaves in rows:
        tree = treeviz.build(frame, target="y", algorithm="cart", alpha=float(alpha))
        assert sum(node.split is None for node in tree.nodes) == int(leaves)


def test_a_long_table_of_alpha_keeps_the_rows_that_matter(shared, cli):
    data = shared / "regression/hitters.csv"
    tree = treeviz.build(data, target="LogSalary", algorithm="cart")
    text = treeviz.explain(tree, depth=0)
    rows = re.findall(r"^ {4}([\d.e-]+) +(\d+)(?: +[\d.]+){3}(.*)$", text, re.M)
    assert len(rows) < 20 < len(tree.cost_path) and "    …\n" in text
    assert [rows[0][0], rows[-1][1]] == ["0", "1"] and any("lowest" in row[2] for row in rows)
    ((alpha, leaves, _),) = [row for row in rows if "chosen" in row[2]]
    again = treeviz.build(data, target="LogSalary", algorithm="cart", alpha=float(alpha))
    assert len(again.nodes) == len(tree.nodes) == 2 * int(leaves) - 1
    treeviz.save(tree, "t.json")
    assert f"is chosen: α = {alpha}." in traced(cli, "t.json")


@pytest.mark.parametrize(
    ("prune", "step"),
    [  # The means are 7.307, or 6.237 and 8.913.
        ("pre", "validation RMSE falls from 1.51 to 0.18"),
        ("post", "validation RMSE is 0.18, and 1.51 as a leaf"),
    ],
)
def test_validation_rows_judge_numbers_by_rmse(table, cli, prune, step):
    rows = table("x,y\n2,6.0\n9,9.0\n")
    text = solved(TEN_POINTS, target="y", max_depth=1, prune=prune, validation=rows)
    assert step in text and "The validation samples: ID x y 1 2 6 2 9 9" in text
    flags = ["--target", "y", "--max-depth", "1", "--prune", prune, "--validation", rows]
    assert step in traced(cli, TEN_POINTS, *flags)


def test_a_forced_root_names_the_attribute_that_would_have_won(cli):
    step = "This split was forced. Otherwise Outlook would have won. Split on Humidity."
    assert step in solved(TENNIS, root="Humidity")
    assert step in traced(cli, TENNIS, "--root", "Humidity")


def test_a_raised_branch_is_estimated_from_all_the_nodes_samples():
    # The largest branch asks for a density up to 0.36, which 4 bad melons of the 17 have.
    text = solved(SAMPLES / "watermelon_numeric.csv", algorithm="c4.5")
    assert "raised in its place: E(4, 0) + E(13, 5) =" in text


@pytest.mark.parametrize(
    ("prune", "rows"),
    [  # Zhou, sections 4.3.1 and 4.3.2
        (
            "pre",
            "1 4, 5, 8, 9, 11–13 4, 5, 8 4, 5, 8, 11, 12 3/7 = 42.9% 5/7 = 71.4% split "
            "2 4, 5, 13 4, 5 4 5/7 = 71.4% 4/7 = 57.1% leaf",
        ),
        (
            "post",
            "7 8, 9 8 none 4/7 = 57.1% 3/7 = 42.9% leaf 5 8, 9 8 8 4/7 = 57.1% 4/7 = 57.1% split "
            "2 4, 5, 13 4, 5 4 5/7 = 71.4% 4/7 = 57.1% leaf",
        ),
    ],
)
def test_validation_is_worked_in_the_books_order_under_the_samples_own_ids(prune, rows):
    text = solved(treeviz.build(TRAIN, prefer="脐部", prune=prune, validation=VALIDATION))
    assert f"decision {rows}" in text and "13 青绿 稍蜷 浊响 稍糊 凹陷 硬滑 否" in text


@settings(max_examples=15)
@given(learnable(classes=(0, 2, 3), rows=(60,)), st.sampled_from(["pre", "post"]))
def test_the_samples_at_a_node_account_for_the_whole_trees_change(made, prune):
    grown = made.build()
    table, validation = (
        grown.table.take(np.arange(start, len(grown.samples), 2)) for start in (0, 1)
    )
    tree = learn(table, replace(grown.growth, prune=prune), validation)
    for node in [node for node in tree.nodes if node.verdict][:4]:
        as_leaf, as_split = (q**2 if tree.schema.is_regression else 1 - q for q in node.verdict[:2])
        _, losses_as_leaf, losses_as_split = validation_losses(validation, node)
        saved = (losses_as_leaf - losses_as_split).sum()
        assert saved / validation.samples.weights.sum() == pytest.approx(
            as_leaf - as_split, abs=1e-6
        )


def test_a_validation_value_or_class_that_the_tree_never_saw_is_printed_as_it_is(table):
    rows = table(
        "Outlook,Temperature,Humidity,Wind,PlayTennis\nFog,Hot,,Weak,Maybe\nRain,Hot,High,Weak,No\n"
    )
    assert "1 Fog Hot ? Weak Maybe" in solved(TENNIS, prune="post", validation=rows)
