import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import treeviz
from tests.support.paths import SAMPLES, VALIDATION, WATERMELON
from tests.support.tables import criteria, outline, tables
from treeviz import TreevizError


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
        (lambda text: text.replace('"version": 1', '"version": 2'), "newer treeviz"),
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
