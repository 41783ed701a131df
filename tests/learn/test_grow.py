"""The growing rules, and the ways in which ID3 scripts commonly break them."""

import re
import sys
from functools import partial

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import treeviz
from tests.support.paths import SAMPLES, TENNIS, WATERMELON
from treeviz.tree import entries

XOR = "same,a,b,y\ns,p,p,no\ns,p,q,yes\ns,q,p,yes\ns,q,q,no\n"


def test_sibling_branches_each_have_their_own_candidates():
    tree = treeviz.build(WATERMELON)
    clear, blurred = tree.root.children[:2]
    assert clear.gains.keys() == blurred.gains.keys() == {"色泽", "根蒂", "敲声", "脐部", "触感"}
    assert [node.number for node in tree.nodes if node.split == "触感"] == [6, 11]


def test_leaves_with_the_same_branch_value_stay_apart():
    leaves = [n for n in treeviz.build(WATERMELON).nodes if n.path and n.path[-1].value == "硬滑"]
    assert [(leaf.label, leaf.ids) for leaf in leaves] == [
        ("是", ["8"]),
        ("否", ["9", "13", "14", "17"]),
    ]


def test_gains_are_compared_unrounded(table):
    rows = "a,b,n,y\np,p,500000,yes\nq,q,500000,no\nq,p,100001,yes\np,q,100000,yes\n"
    root = treeviz.build(table(rows), weight="n").root
    assert 0 < root.gains["b"] - root.gains["a"] < 1e-5
    assert root.split == "b" and not any(candidate.tied for candidate in root.candidates)


def test_the_highest_gain_wins_and_not_the_last_positive_one():
    root = treeviz.build(TENNIS).root
    assert root.split == "Outlook" and root.gains["Wind"] > 0


def test_many_classes_with_any_names(table):
    tree = treeviz.build(table("a,y\np,0\nq,1\nr,None\ns,否\n"))
    assert tree.root.entropy == approx(2)
    assert [node.label for node in tree.nodes[1:]] == ["0", "1", "None", "否"]


def test_xor_splits_on_the_leftmost_attribute_that_separates(table):
    root = treeviz.build(table(XOR)).root
    assert root.gains == {"same": 0, "a": 0, "b": 0}
    assert root.split == "a"
    assert [c.attribute for c in root.candidates if c.tied] == ["a", "b"]
    assert treeviz.build(table(XOR), prefer=["same", "b"]).root.split == "b"


@pytest.mark.parametrize("min_gain", [0.1, 1e-12])
def test_min_gain_stops_xor(table, min_gain):
    assert treeviz.build(table(XOR), min_gain=min_gain).root.reason == "min-gain"


def test_inseparable_rows_take_the_first_class_of_a_tie(table):
    root = treeviz.build(table("a,y\np,zebra\np,ant\n")).root
    assert (root.reason, root.label, root.label_tied) == ("inseparable", "zebra", True)
    assert root.counts == {"zebra": 1, "ant": 1}


def test_an_empty_branch_has_its_parents_label():
    empty = treeviz.build(WATERMELON).nodes[8]
    assert [str(condition) for condition in empty.path] == ["纹理=清晰", "根蒂=稍蜷", "色泽=浅白"]
    assert (empty.ids, empty.label, empty.reason, empty.entropy, empty.gains) == (
        [],
        "是",
        "empty",
        0,
        {},
    )


def test_a_stopped_node_keeps_its_gains():
    node = treeviz.build(WATERMELON, max_depth=1).nodes[1]
    assert (node.reason, node.gains["根蒂"]) == ("max-depth", approx(0.458, abs=1e-3))


def test_min_split_counts_weight():
    employees = SAMPLES / "employees.csv"
    assert treeviz.build(employees, min_split=165).root.split == "salary"
    assert treeviz.build(employees, min_split=166).root.reason == "min-split"


def test_a_limit_is_the_reason_before_a_low_gain():
    assert treeviz.build(TENNIS, max_depth=0, min_gain=0.9).root.reason == "max-depth"


def test_parts_that_add_up_to_min_split_reach_it(table):
    # Each of the seven branches gets one row and seven sevenths, which floats make 1.999...
    rows = "".join(f"{value},p,{'uv'[at % 2]}\n,q,w\n" for at, value in enumerate("abcdefg"))
    tree = treeviz.build(table("a,b,y\n" + rows), categorical="a", root="a", min_split=2)
    assert {child.split for child in tree.root.children} == {"b"}


def test_a_row_of_weight_zero_is_in_no_node(table):
    assert treeviz.build(table("a,count,y\np,2,u\nq,0,v\nq,1,u\n")).root.ids == ["1", "3"]


def test_weights_that_are_shares_still_grow_a_tree():
    frame = pd.read_csv(TENNIS).assign(w=1 / 14)
    assert len(treeviz.build(frame, weight="w").nodes) == 8


def test_a_row_with_no_values_does_not_grow_a_chain():
    frame = pd.DataFrame({"x": [*np.arange(50) / 7, None], "y": ["a"] * 50 + ["b"]})
    assert treeviz.build(frame).root.reason == "inseparable"


def test_missing_values_that_spread_too_far_are_refused(monkeypatch):
    monkeypatch.setattr(entries, "MAX_EXTRA_ENTRIES", 100)
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.choice(["p", "q", "r", "?"], (300, 8))).assign(y=list("ab") * 150)
    with pytest.raises(treeviz.TreevizError, match="--min-split"):
        treeviz.build(frame)


def test_a_tree_deeper_than_python_can_recurse_builds_saves_loads_and_draws(cli, request):
    request.addfinalizer(partial(sys.setrecursionlimit, sys.getrecursionlimit()))
    sys.setrecursionlimit(500)
    frame = pd.DataFrame({"x": np.arange(600) / 2, "y": list("ab") * 300})
    treeviz.save(treeviz.build(frame), "deep.json")
    tree = treeviz.load("deep.json")
    assert len(tree.nodes[-1].path) == 599
    assert b" nodes</text>" in treeviz.draw(tree)
    dot = treeviz.draw(tree, "dot", cards=5000, detail="minimal")
    assert len(re.findall(rb"\bn\d+ -> n\d+ \[label=", dot)) == 1198
    assert cli("build", "deep.json").status == 0
