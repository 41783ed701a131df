import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import treeviz
from tests.support.paths import TENNIS
from tests.support.reference_c45 import C45
from tests.support.tables import learnable, thoroughly
from treeviz.base.digits import shortest
from treeviz.learn.prune.errors import estimated_errors

J48 = ["car", "credit-g", "iris", "lenses", "soybean", "tic-tac-toe", "titanic", "vote"]
TITANIC = {"target": "Survived", "ignore": ["Name", "Ticket", "Cabin"]}


def as_weka_prints(tree):
    for node in list(tree.nodes)[1:]:
        test = node.condition
        value = test.value if test.op == "=" else shortest(test.value)
        line = f"{'|   ' * (node.depth - 1)}{test.attribute} {test.op} {value}"
        if not node.split:
            errors = node.weight - node.counts.get(node.label, 0)
            wrong = f"/{round(errors, 2)}" if errors > 1e-6 else ""
            line += f": {node.label} ({round(node.weight, 2)}{wrong})"
        yield line


@pytest.mark.parametrize("name", J48)
def test_it_grows_j48s_tree(shared, name):
    options = TITANIC if name == "titanic" else {}
    tree = treeviz.build(shared / "uci" / f"{name}.csv", algorithm="c4.5", **options)
    expected = (shared / "weka_j48" / f"{name}.txt").read_text().splitlines()
    assert list(as_weka_prints(tree)) == expected


@thoroughly
@given(learnable(), st.sampled_from([2, 1, 4]), st.sampled_from([0.25, 0.5, 0.05]))
def test_a_recursive_reference_agrees(made, min_leaf, confidence):
    reference = C45(made.rows, made.numeric, min_leaf, confidence)
    grown = made.build(algorithm="c4.5", min_leaf=min_leaf, prune="none")
    pruned = made.build(algorithm="c4.5", min_leaf=min_leaf, confidence=confidence)
    for tree, root in (
        (grown, reference.tree()),
        (pruned, reference.pruned(reference.collapsed(reference.tree()))),
    ):
        theirs = list(root.preorder())
        assert [(n.split, n.threshold, n.label) for n in tree.nodes] == [
            (n.split, n.threshold, n.label) for n in theirs
        ]
        assert [n.weight for n in tree.nodes] == approx([sum(n.weights.values()) for n in theirs])
    if pruned.root.split:
        assert pruned.root.verdict.as_split == approx(reference.estimate(root))


def test_quinlans_estimates():
    # C4.5: Programs for Machine Learning, chapter 4: U(0, 6), U(0, 9) and U(0, 1) at 25%.
    weights = np.array([6.0, 9, 1])
    rates = estimated_errors(weights, np.zeros(3), 0.25) / weights
    assert rates == approx([0.206, 0.143, 0.750], abs=1e-3)


def test_a_raised_node_is_scored_on_the_rows_that_it_now_holds(shared):
    path = shared / "uci" / "credit-g.csv"
    frame = pd.read_csv(path, keep_default_na=False)
    nodes = treeviz.build(path, algorithm="c4.5").nodes
    raised = [node for node in nodes if node.verdict and node.verdict.replaced]
    assert raised
    for node in raised:
        rows = frame.iloc[[int(each) - 1 for each in node.ids]]
        alone = treeviz.build(rows[["purpose", "job", "class"]], target="class").root
        for name in alone.gains.keys() & node.gains.keys():
            assert node.gains[name] == approx(alone.gains[name])
        winner = next(each for each in node.candidates if each.attribute == node.split)
        assert winner.threshold == node.threshold


def test_a_candidate_says_why_it_could_not_win():
    rain = treeviz.build(TENNIS, algorithm="c4.5", min_leaf=3, prune="none").nodes[-1]
    assert rain.reason == "min-leaf"
    assert {each.obstacle for each in rain.candidates} == {"min-leaf"}
    assert rain.gains["Wind"] == approx(0.971, abs=1e-3)


@pytest.mark.parametrize(("step", "nodes"), [(1e-6, 1), (1e-4, 3)])
def test_values_within_a_hundred_thousandth_are_one(step, nodes):
    frame = pd.DataFrame({"x": [-9.5, *[1] * 9, *[1 + step] * 10], "y": ["a"] * 10 + ["b"] * 10})
    assert len(treeviz.build(frame, algorithm="c4.5").nodes) == nodes


def test_a_column_of_tiny_numbers_still_splits():
    frame = pd.DataFrame({"x": np.arange(20) * 1e-8, "y": ["a"] * 10 + ["b"] * 10})
    assert treeviz.build(frame, algorithm="c4.5").root.threshold == approx(9e-8)


@pytest.mark.parametrize(("few", "threshold"), [(30, 969), (10, 974)])
def test_a_side_of_a_threshold_never_needs_over_25_samples(few, threshold):
    frame = pd.DataFrame({"x": np.arange(1000), "y": ["a"] * (1000 - few) + ["b"] * few})
    assert treeviz.build(frame, algorithm="c4.5", no_id=True).root.threshold == threshold
