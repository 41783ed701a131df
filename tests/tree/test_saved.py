import json
from pathlib import Path

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

import treeviz
from tests.support.paths import SAMPLES, TENNIS, VALIDATION, WATERMELON
from tests.support.tables import criteria, learnable, outline, tables
from treeviz import TreevizError


@settings(max_examples=20)
@given(tables(), criteria, st.sampled_from([None, "pre", "post", "balanced"]))
def test_save_then_load_changes_nothing(made, criterion, prune):
    validation = made.frame.iloc[::2] if prune in ("pre", "post") else None
    tree = made.build(criterion=criterion, prune=prune, validation=validation)
    treeviz.save(tree, "first.json")
    loaded = treeviz.load("first.json")
    treeviz.save(loaded, "second.json")
    assert Path("first.json").read_bytes() == Path("second.json").read_bytes()
    assert outline(loaded) == outline(tree)
    assert treeviz.draw(loaded, "dot") == treeviz.draw(tree, "dot")


def insides(tree):
    return [(node.reason, node.candidates, repr(node.verdict)) for node in tree.nodes], tree.alpha


@given(
    learnable(classes=(0, 2, 4)),
    st.sampled_from(["id3", "c4.5", "cart"]),
    st.sampled_from([None, "binary", "multiway"]),
    st.sampled_from([None, "errors", "cost", "pre", "post"]),
    st.sampled_from([0, 1e9]),
)
def test_every_kind_of_tree_loads_whole(made, algorithm, splits, prune, offset):
    if "y" in made.options["numeric"]:
        assume(algorithm != "c4.5" and prune != "errors")
        for row in made.rows:
            row["y"] += offset
    validation = made.frame.iloc[::2] if prune in ("pre", "post") else None
    options = {"algorithm": algorithm, "splits": splits, "prune": prune, "validation": validation}
    tree = made.build(**options, min_split=3, folds=2)
    treeviz.save(tree, "tree.json")
    loaded = treeviz.load("tree.json")
    assert (outline(loaded), insides(loaded)) == (outline(tree), insides(tree))
    assert_frame_equal(*(treeviz.predict(t, made.frame) for t in (loaded, tree)), rtol=1e-13)


@pytest.mark.parametrize(
    ("section", "name", "place", "value", "message"),
    [
        ("nodes", "label", 2, 2, "has no answer"),
        ("nodes", "share", 1, 0.4, "shares of a split's branches do not add up"),
        ("nodes", "reason", 2, "cost-pruned", "cut by another pruning"),
        ("samples", "classes", 2, 0, "wrongly said to be pure"),
        ("samples", "weights", 0, 2, "parts do not add up"),
        ("samples", "ids", 0, "D2", "ID is repeated"),
        ("scores", "gain", 0, [0.2467498198, -1, 0.1, 0.1], "gain is out of range"),
        ("entries", "node", 0, 99, "names no node"),
    ],
)
def test_a_tree_that_contradicts_itself_is_refused(table, section, name, place, value, message):
    treeviz.save(treeviz.build(TENNIS), "tree.json")
    document = json.loads(Path("tree.json").read_text())
    document[section][name][place] = value
    with pytest.raises(TreevizError, match=message):
        treeviz.load(table(json.dumps(document), "bad.json"))


def test_a_saved_tree_draws_the_same_bytes_as_its_table():
    treeviz.save(treeviz.build(WATERMELON), "tree.json")
    for name in ("svg", "png"):
        assert treeviz.draw("tree.json", name) == treeviz.draw(WATERMELON, name)


@pytest.fixture
def saved():
    missing = SAMPLES / "watermelon_missing.csv"
    treeviz.save(treeviz.build(missing, prune="post", validation=VALIDATION), "a.json")
    treeviz.save(
        treeviz.build(SAMPLES / "watermelon_numeric.csv", criterion="gini", no_id=True), "b.json"
    )
    return [Path(name).read_text("utf-8") for name in ("a.json", "b.json")]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text.replace('"version": 3', '"version": 4'), "newer treeviz"),
        (lambda text: text[:500], "damaged"),
        (lambda text: "[1, 2]", "not a tree saved by treeviz"),
        (lambda text: text.replace('"parent": [-1,0', '"parent": [-1,1'), "before its parent"),
        (lambda text: text.replace('"entries"', '"x"'), "lacks 'entries'"),
    ],
)
def test_a_bad_saved_tree_is_refused(saved, table, change, message):
    with pytest.raises(TreevizError, match=message):
        treeviz.load(table(change(saved[0]), "bad.json"))


@given(st.data())
def test_a_damaged_tree_works_or_is_refused(saved, table, data):
    document = json.loads(data.draw(st.sampled_from(saved)))
    holder, value = None, document
    while (
        isinstance(value, dict | list)
        and value
        and (holder is None or data.draw(st.integers(0, 9)))
    ):
        holder = value
        key = data.draw(
            st.sampled_from(list(value) if isinstance(value, dict) else range(len(value)))
        )
        value = holder[key]
    holder[key] = data.draw(
        st.sampled_from([None, -1, 0, 1, 2, 99, 0.5, 1e308, 2**63, "x", [], {}, True])
    )
    try:
        tree = treeviz.load(table(json.dumps(document), "bad.json"))
    except TreevizError as error:
        assert "bad.json" in str(error)
    else:
        assert len(outline(tree)) == len(tree.nodes)
        assert treeviz.draw(tree, "dot").startswith(b"//")
