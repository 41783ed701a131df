import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from sklearn.tree import DecisionTreeClassifier

import treeviz
from tests.support.reference import Reference
from tests.support.tables import Made, criteria, make, outline, tables, thoroughly
from treeviz.base import threads
from treeviz.learn.search import blocks, counting


def assert_agrees(made, criterion="gain", max_depth=None):
    ours = list(made.build(criterion=criterion, max_depth=max_depth).nodes)
    theirs = list(Reference(made.rows, made.numeric, criterion, max_depth).tree().preorder())
    assert [node.split for node in ours] == [node.split for node in theirs]
    for number, (node, expected) in enumerate(zip(ours, theirs, strict=True), start=1):
        assert (node.number, node.label, node.threshold) == (
            number,
            expected.label,
            expected.threshold,
        )
        assert node.ids == [str(at + 1) for at in expected.weights]
        assert node.weights == approx(list(expected.weights.values()))
        assert node.entropy == approx(expected.entropy, abs=1e-10)
        assert node.gains == approx(expected.gains, abs=1e-10)
        assert {c.attribute: c.score for c in node.candidates} == approx(expected.scores, abs=1e-9)


@thoroughly
@given(tables(numbers=(0, 0), holes=[0]))
def test_plain_id3_agrees(made):
    assert_agrees(made)


@thoroughly
@given(tables(), criteria, st.sampled_from([None, None, 0, 2]))
def test_reference_agrees_on_mixed_tables_with_holes_and_weights(made, criterion, max_depth):
    assert_agrees(made, criterion, max_depth)


@pytest.mark.parametrize("cells_per_entry", [0, 10**6])
@pytest.mark.parametrize("criterion", ["gain", "gain-ratio", "gini"])
def test_cutting_the_work_into_blocks_changes_nothing(monkeypatch, cells_per_entry, criterion):
    monkeypatch.setattr(blocks, "BLOCK", 32)
    monkeypatch.setattr(threads, "_WORTHWHILE_CELLS", 32)
    monkeypatch.setattr(counting, "CELLS_PER_ENTRY", cells_per_entry)
    assert_agrees(make(1, 150, 3, 2, 4, 3, holes=0.05, weighted=True), criterion)
    assert_agrees(make(2, 150, 3, 2, 4, 3), criterion)


@given(tables(weighted=[True]), criteria)
def test_weights_equal_repeated_rows(made, criterion):
    rows = [
        {k: v for k, v in row.items() if k != "w"} for row in made.rows for _ in range(row["w"])
    ]
    repeated = Made(rows, made.numeric).build(criterion=criterion, min_split=3)
    assert outline(made.build(criterion=criterion, min_split=3), ids=False) == outline(
        repeated, ids=False
    )


@given(tables())
def test_children_weigh_as_much_as_their_parent(made):
    for node in made.build().nodes:
        if node.split:
            assert sum(sum(child.weights) for child in node.children) == approx(sum(node.weights))


@given(tables())
def test_nodes_are_found_by_number(made):
    nodes = made.build().nodes
    assert list(nodes) == [nodes[at] for at in range(len(nodes))]


@given(tables())
def test_a_complete_row_is_predicted_by_the_leaf_that_lists_it(made):
    tree = made.build()
    predicted = treeviz.predict(tree, made.frame)
    for at, row in enumerate(made.rows):
        if None not in row.values():
            leaf = tree.node(predicted["leaf"][at])
            assert leaf.split is None and str(at + 1) in leaf.ids
            assert predicted["prediction"][at] == leaf.label


@given(tables(holes=[0]), st.sampled_from(["pre", "post"]))
def test_pruning_reports_the_accuracy_that_predicting_gives(made, prune):
    random = np.random.default_rng(0)
    validation = made.frame.apply(lambda column: random.permutation(column.to_numpy()))
    tree = made.build(prune=prune, validation=validation)

    def accuracy(of):
        is_right = treeviz.predict(of, validation)["prediction"] == validation["y"]
        return np.average(is_right, weights=validation.get("w"))

    assert accuracy(tree) >= accuracy(made.build(max_depth=0)) - 1e-9
    if prune == "post" and tree.root.verdict:
        assert accuracy(tree) == approx(max(tree.root.verdict[:2]))
        assert accuracy(tree) >= accuracy(made.build()) - 1e-9
    elif tree.root.verdict:
        best = max(max(node.verdict[:2]) for node in tree.nodes if node.verdict)
        assert accuracy(tree) == approx(best)


@pytest.mark.parametrize("criterion", ["gain", "gini"])
@pytest.mark.parametrize("seed", range(3))
def test_numeric_splits_agree_with_scikit_learn(seed, criterion):
    random = np.random.default_rng(seed)
    x = random.normal(size=(600, 4)).astype(np.float32).astype(float)
    y = (x[:, 0] + x[:, 1] * x[:, 2] + random.normal(size=600)).round().clip(-1, 1).astype(int)
    model = DecisionTreeClassifier(criterion={"gain": "entropy"}.get(criterion, criterion))
    theirs = model.fit(x, y).tree_
    pairs, compared = [(treeviz.build(pd.DataFrame(x).assign(y=y), criterion=criterion).root, 0)], 0
    while pairs:
        node, at = pairs.pop()
        # Small nodes are full of ties, which scikit-learn breaks at random.
        if node.split and node.weight >= 40 and not node.candidates[0].tied:
            assert (node.split, node.threshold) == (
                str(theirs.feature[at]),
                approx(theirs.threshold[at]),
            )
            pairs += zip(
                node.children, (theirs.children_left[at], theirs.children_right[at]), strict=True
            )
            compared += 1
    assert compared >= 10


@given(
    st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=2, max_size=12, unique=True)
)
def test_a_printed_threshold_routes_as_the_exact_one(values):
    frame = pd.DataFrame({"x": values, "y": (["a", "b"] * 6)[: len(values)]})
    tree = treeviz.build(frame, numeric=["x"])
    for node in tree.nodes:
        assert node.split or node.reason == "pure"
        if node.split:
            printed = float(node.children[0].path[-1].value_text)
            assert [i for i in node.ids if values[int(i) - 1] <= printed] == node.children[0].ids
