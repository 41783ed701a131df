"""The data in a page: it is the tree's own, and holds nothing that was not asked for."""

import re
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import treeviz
from tests.support.diffs import frame
from tests.support.explorer_data import appearances_by_node, page_data
from tests.support.tables import learnable, make
from treeviz.output.explorer import nodes

GROWTHS = [
    {},
    {"criterion": "gini", "min_leaf": 3},
    {"algorithm": "c4.5"},
    {"algorithm": "c4.5", "prune": "none", "min_gain": 0.1},
    {"algorithm": "cart"},
    {"algorithm": "cart", "prune": "none"},
]
REGRESSIONS = [{}, {"splits": "multiway"}, {"min_leaf": 4}]


def short_data(source, **options):
    """With no card drawn in full but the top one, as deep in a large tree."""
    with patch.multiple(nodes, ALL_FULL_UP_TO=0, FULL_IN_A_LARGER_TREE=0):
        return page_data(source, depth=0, **options)


def told_apart(appearance):
    """What must be equal, and the lengths of the bars, which need only be close."""
    details = dict(appearance["details"])
    shares = {}
    for part in details.pop("bar"):
        shares[part["colour"]] = shares.get(part["colour"], 0) + part["share"]
    bars = [shares[colour] for colour in sorted(shares)] + [row["bar"] for row in details["rows"]]
    details["rows"] = [row | {"bar": None} for row in details["rows"]]
    details["counts"] = [(count["colour"], count["text"]) for count in details["counts"]]
    details["headings"] = details["headings"] if details["rows"] else []
    words = {name: appearance[name] for name in ("branch", "condition", "colour", "emphasis")}
    return words | {name: value for name, value in details.items() if value}, bars


def assert_worded_alike(source, **options):
    full = appearances_by_node(page_data(source, **options))
    short = appearances_by_node(short_data(source, **options))
    assert full.keys() == short.keys()
    for key, appearance in full.items():
        (words, bars), (short_words, short_bars) = told_apart(appearance), told_apart(short[key])
        assert short_words == words
        assert short_bars == pytest.approx(bars, abs=0.021)


@given(
    learnable(classes=(0, 2, 3, 12), rows=(40, 15)),
    st.integers(0, 5),
    st.sampled_from([{}, {"lang": "zh", "precision": 1}, {"precision": 6}]),
)
def test_panels_worded_an_array_at_a_time_say_what_the_cards_do(made, growth, options):
    growths = REGRESSIONS if "y" in made.options["numeric"] else GROWTHS
    assert_worded_alike(made.build(**growths[growth % len(growths)]), **options)


@pytest.mark.parametrize("old_growth", [{}, {"criterion": "gini"}], ids=str)
def test_so_do_those_of_a_diff(old_growth):
    old = make(3, 40, 2, 1, 3, 2).build(root="c0", **old_growth)
    assert_worded_alike(treeviz.diff(old, make(4, 40, 2, 1, 3, 2).build(root="c1")))


def test_every_panel_of_a_large_tree_has_the_numbers_of_its_node(shared):
    tree = treeviz.build(shared / "uci" / "soybean.csv")
    data = short_data(tree)
    appearances, (samples,) = appearances_by_node(data), data["samples"]
    assert len(appearances) == sum(not node.is_empty for node in tree.nodes) > 100
    for record, entries in zip(data["nodes"], samples["entries"], strict=True):
        node, details = tree.node(record["number"]), appearances[0, record["number"]]["details"]
        assert float(details["impurity"]) == pytest.approx(node.entropy, abs=0.00051)
        gains = {row["name"]: float(row["values"][0]) for row in details["rows"]}
        assert gains == pytest.approx(node.gains, abs=0.00051)
        if node.split is None:
            assert [str(samples["ids"][entry["row"]]) for entry in entries] == node.ids
            assert [entry["part"] for entry in entries] == pytest.approx(node.weights)


def two_sided(seed):
    """Every text of a row holds its side's name, "inside" or "outside". Node 2 is the inside."""
    random = np.random.default_rng(seed)
    sides = pd.Series(["inside", "outside"] * 30)
    rows = pd.DataFrame({"id": sides + "-id" + sides.index.astype(str), "side": sides})
    rows["side"] = rows.side.map({"inside": "here", "outside": "there"})
    rows["Name"] = sides + " person " + sides.index.astype(str)
    for name in ("a", "b", "y"):
        rows[name] = sides + "-" + random.choice(list("pqr"), len(rows))
    return rows.assign(pay="ignored-" + rows.a, size=random.integers(10, 99, len(rows)) + 0.4321)


@pytest.mark.parametrize(
    "options", [{"rows": True, "charts": True}, {"detail": "summary"}], ids=str
)
@pytest.mark.parametrize("source", ["tree", "binary", "diff"])
def test_a_page_of_a_branch_holds_no_text_of_other_rows(source, options):
    growth = {"target": "y", "root": "side", "ignore": ["pay", "size"], "max_depth": 3}
    growth |= {"splits": "binary"} if source == "binary" else {}
    subject = treeviz.build(two_sided(0), **growth)
    if source == "diff":
        old = two_sided(0)[6:].replace({"a": {"outside-p": "outside-gone"}})
        subject = treeviz.diff(treeviz.build(old, **growth), subject)
    for data in (page_data(subject, node=2, **options), short_data(subject, node=2, **options)):
        text = str(data)
        assert "inside-id8" in text and "inside-p" in text
        assert "outside" not in text and "ignored" not in text
        assert ("person" in text) == ("rows" in options)


def test_without_rows_a_page_holds_no_cells():
    tree = treeviz.build(two_sided(0), target="y", ignore="pay")
    assert ".4321" not in str(page_data(tree)) and ".4321" in str(page_data(tree, rows=True))


@pytest.mark.parametrize("index", [False, True], ids=["row numbers", "the index of pandas"])
def test_a_diff_without_ids_does_not_say_which_samples_moved(index):
    rows = pd.DataFrame({"a": list("pq") * 5, "y": list("AB") * 5})
    rows.to_csv("old.csv", index=index)
    rows[1:].reset_index(drop=True).to_csv("new.csv", index=index)
    appearances = appearances_by_node(page_data(treeviz.diff("old.csv", "new.csv"))).values()
    assert [appearance["details"]["remarks"] for appearance in appearances] == [[], [], []]


def test_a_branch_of_a_diff_lists_the_flips_of_its_own_samples():
    old = frame("id a y; s1 p A; s2 q B; s3 r A; s4 r A; s5 p A")
    diff = treeviz.diff(old, frame("id a y; s1 p B; s2 q A; s3 r A; s4 p B; s6 p A; s7 p B"))
    assert {flip.id for flip in diff.flips} == {"s1", "s2", "s4", "s5", "s6", "s7"}
    reports = (
        str(page_data(diff, node=child.number)["report"]) for child in diff.new.root.children
    )
    assert [sorted(re.findall(r"s\d", report)) for report in reports] == [
        ["s1", "s4", "s5", "s6", "s7"],
        ["s2"],
        ["s4"],
    ]


def test_a_weighted_sample_is_whole_in_its_leaf():
    rows = pd.DataFrame({"a": list("ppq"), "w": [2.5, 3, 0.5], "y": list("uuv")})
    [samples] = page_data(treeviz.build(rows, weight="w", target="y"))["samples"]
    assert [entry["part"] for entries in samples["entries"] for entry in entries] == [1, 1, 1]
