"""Diffs of every kind of tree against every other, checked against predict."""

import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier

import treeviz
from tests.support.conditions import fits, ways_to_grow
from tests.support.tables import learnable, thoroughly
from treeviz.figure.diff.subject import DiffSubject
from treeviz.options.declarations import DrawOptions
from treeviz.options.option import resolve

TABLES = {"classes": (0, 2, 3), "rows": (40, 15), "numbers": (0, 1), "values": (3, 4, 2)}


@st.composite
def pairs(draw, holes=(0, 0.1)):
    """A table with IDs, and two trees that each grew on most of it."""
    made = draw(learnable(holes=holes, **TABLES))
    random = np.random.default_rng(draw(st.integers(0, 10**6)))
    rows = made.frame.assign(n=[f"s{at}" for at in range(len(made.rows))])
    options = made.options | {"id": "n", "no_id": False}
    ways = ways_to_grow("y" in options["numeric"])
    parts = [rows[(random.random(len(rows)) < 0.85) | (rows.index < 2)] for _ in range(2)]
    trees = [treeviz.build(part, **options, **draw(ways)) for part in parts]
    return rows[rows.n.isin(pd.concat(parts).n)], trees


def turns(trees, rows):
    """Per row: its two predictions, or None where they are the same."""
    was, now = (treeviz.predict(tree, rows).prediction.tolist() for tree in trees)
    return [
        None if old == pytest.approx(new, abs=1e-12) else (old, new)
        for old, new in zip(was, now, strict=True)
    ]


def check_rules(trees):
    space = {}
    for attribute in (each for tree in trees for each in tree.schema.attributes):
        space.setdefault(attribute.name, set()).update(attribute.values or np.arange(-1, 16) / 8)
    grid = pd.DataFrame(itertools.product(*map(sorted, space.values())), columns=list(space))
    grid = grid.sample(min(len(grid), 400), random_state=0)
    diff = treeviz.diff(*trees)
    assert diff.disagreement.is_complete
    for row, turn in zip(grid.to_dict("records"), turns(trees, grid), strict=True):
        matching = [(rule.old, rule.new) for rule in diff.rules if fits(row, rule.conditions)]
        assert matching == ([turn] if turn else [])
    weights = [round(rule.weight, 6) for rule in diff.rules]
    assert weights == sorted(weights, reverse=True)


@thoroughly
@given(pairs())
def test_rules_cover_exactly_the_rows_that_predict_answers_differently(pair):
    check_rules(pair[1])


def test_the_rules_of_an_imported_model_follow_its_way_with_new_values():
    random = np.random.default_rng(0)
    rows = pd.DataFrame({name: random.choice([*"abcd"], 60) for name in "pqy"})
    fewer = rows[rows.p != "d"]
    model = make_pipeline(OneHotEncoder(handle_unknown="ignore"), DecisionTreeClassifier())
    cells = fewer[["p", "q"]]
    imported = treeviz.from_sklearn(model.fit(cells, fewer.y), cells, fewer.y)
    check_rules([imported, treeviz.build(rows, splits="binary")])


@given(pairs(holes=[0]))
def test_flips_and_the_weights_of_rules_equal_those_of_predict(pair):
    rows, trees = pair
    diff = treeviz.diff(*trees)
    expected = {n: turn for n, turn in zip(rows.n, turns(trees, rows), strict=True) if turn}
    assert {flip.id: (flip.old, flip.new) for flip in diff.flips} == expected
    for rule in diff.rules:
        inside = [row.get("w", 1) for row in rows.to_dict("records") if fits(row, rule.conditions)]
        assert rule.weight == pytest.approx(sum(inside))


@given(learnable(**TABLES), st.data())
def test_a_tree_has_no_diff_with_its_saved_copy(made, data):
    tree = made.build(**data.draw(ways_to_grow("y" in made.options["numeric"])))
    treeviz.save(tree, "tree.json")
    diff = treeviz.diff("tree.json", tree)
    assert (diff.changes, diff.flips, diff.rules, diff.differences) == ([], [], [], [])


@given(pairs())
def test_the_overlay_holds_each_node_once_and_marks_each_change(pair):
    diff = treeviz.diff(*pair[1])
    subject = DiffSubject(diff, resolve(DrawOptions, {"cards": 10_000}))
    figure = subject.figure_of(subject.select())
    assert len(figure.cards) == sum(top.size for top in subject.tops)
    kept = [card.number for card in figure.cards if card.emphasis != "former"]
    assert kept == [f"#{node.number}" for node in diff.new.nodes]
    marked = [card for card in figure.cards if card.badge not in ("", "before")]
    assert len(marked) == sum(change.kind != "numbers" for change in diff.changes)
