"""The one loop, where some splits or all are given."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import treeviz
from tests.support.paths import SAMPLES
from tests.support.tables import learnable, outline
from treeviz.learn.given import Given
from treeviz.learn.grower import Grower, follow
from treeviz.learn.scoring import Scorer
from treeviz.tree.criterion import Criterion
from treeviz.tree.model import Origin, Reason


@settings(max_examples=25)
@given(learnable(classes=(0, 2, 4)), st.sampled_from(["binary", "multiway"]))
def test_a_tree_given_its_own_splits_is_that_tree(made, splits):
    tree = made.build(splits=splits, max_depth=3)
    for known in (Given.splits_of(tree), Given.of(tree, Reason.EMPTY)):
        grower = Grower(Scorer(tree.table, tree.growth), known)
        assert outline(grower.tree()) == outline(tree)


def test_a_fitted_model_keeps_its_answers_and_its_unreached_nodes():
    tree = treeviz.build(SAMPLES / "play_tennis.csv")
    sunny_and_no = tree.table.take(np.array([0, 1, 7]))
    again = follow(tree, sunny_and_no, Reason.EMPTY)
    assert [(n.split, n.label) for n in again.nodes] == [(n.split, n.label) for n in tree.nodes]
    assert (again.root.label, again.root.counts) == ("Yes", {"No": 3})
    assert [node.weight for node in again.nodes] == [3, 3, 3, 0, 0, 0, 0, 0]


def test_each_split_knows_where_it_came_from():
    tree = treeviz.build(SAMPLES / "play_tennis.csv", root="Wind")
    origins = [node.origin for node in tree.nodes if node.split]
    assert origins[0] == Origin.FORCED
    assert set(origins[1:]) == {Origin.CHOSEN}


@pytest.mark.parametrize(
    "options",
    [
        {"algorithm": "c4.5", "min_leaf": 1},
        {"algorithm": "cart", "alpha": 0.15},
        {"prune": "post", "validation": SAMPLES / "watermelon_validation.csv"},
    ],
)
def test_explaining_the_cuts_chooses_no_split_again(options, monkeypatch):
    tree = treeviz.build(SAMPLES / "watermelon_train.csv", **options)
    assert len(tree.nodes) < len(tree.pruning.grown.nodes)
    monkeypatch.setattr(Criterion, "winners", None)
    assert "Pruning" in treeviz.explain(tree)
    assert len(treeviz.render(tree, "frame.svg", steps=True)) > 2
