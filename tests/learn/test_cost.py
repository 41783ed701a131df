"""Cost-complexity pruning, and the folds that choose its alpha."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import treeviz
from tests.support.paths import TENNIS
from tests.support.tables import learnable, make, outline, with_a_pattern
from treeviz.learn import folds as folding
from treeviz.learn.folds import Folds
from treeviz.learn.learner import learn
from treeviz.table.table import Samples
from treeviz.tree.predict import predict_rows


def test_the_three_leaves_of_hitters(shared):
    path = shared / "regression" / "hitters.csv"
    tree = treeviz.build(path, target="LogSalary", algorithm="cart", alpha=0.06)
    leaves = {" ".join(map(str, n.path)): n.mean for n in tree.nodes if not n.split}
    expected = {"Years<=4.5": 5.107, "Years>4.5 Hits<=117.5": 5.998, "Years>4.5 Hits>117.5": 6.740}
    assert leaves == approx(expected, abs=1e-3)


@pytest.mark.parametrize("kind", [DecisionTreeRegressor, DecisionTreeClassifier])
@pytest.mark.parametrize("seed", range(2))
def test_the_path_is_scikit_learns(kind, seed):
    random = np.random.default_rng(seed)
    x, weights = random.normal(size=(500, 3)).astype(np.float32), random.uniform(1, 2, 500)
    y = x[:, 0] * x[:, 1] + random.normal(size=500)
    y = y if kind is DecisionTreeRegressor else np.where(y > 0, "a", "b")
    model = kind(min_samples_leaf=15)
    theirs = model.cost_complexity_pruning_path(x, y, weights)
    frame = pd.DataFrame(x).assign(w=weights, y=y)
    options = {"target": "y", "weight": "w", "algorithm": "cart", "min_leaf": 15}
    path = treeviz.build(frame, **options, alpha=0).cost_path
    is_distinct = np.diff(theirs.ccp_alphas, append=np.inf) > 1e-12
    assert path.alpha == approx(theirs.ccp_alphas[is_distinct], abs=1e-12)
    assert path.impurity == approx(theirs.impurities[is_distinct])
    alpha = path.alpha[len(path) // 2] * 1.0001
    tree = treeviz.build(frame, **options, alpha=alpha)
    model.set_params(ccp_alpha=alpha).fit(x, y, weights)
    assert [n.weight for n in tree.nodes] == approx(model.tree_.weighted_n_node_samples)
    assert tree.cost_path.leaves[tree.cost_path.chosen] == model.get_n_leaves()


def least_cost(node, alpha, whole):
    """(cost, leaves) of the best subtree, the smallest on a tie."""
    own = node.weight * node.impurity / whole + alpha, 1
    if not node.split:
        return own
    cost, leaves = np.sum([least_cost(child, alpha, whole) for child in node.children], axis=0)
    return own if own[0] <= cost + 1e-11 else (cost, leaves)


@given(learnable(classes=(0, 2, 3), rows=(40, 15)), st.sampled_from(["binary", "multiway"]))
def test_each_tree_on_the_path_has_the_least_cost(made, splits):
    options = {"algorithm": "cart", "splits": splits, "min_split": 3}
    grown = made.build(**options, prune="none").root
    path = made.build(**options, alpha=0).cost_path
    for at in {0, len(path) // 2, len(path) - 1}:
        alpha = path.alpha[at]
        expected = path.impurity[at] + alpha * path.leaves[at], path.leaves[at]
        assert least_cost(grown, alpha, grown.weight) == approx(expected)
        for node in made.build(**options, alpha=alpha).nodes:
            if node.verdict:
                assert (node.verdict.alpha <= alpha + 1e-10) == (node.reason == "cost-pruned")


@pytest.mark.parametrize(
    ("classes", "holes", "weighted"), [(2, 0, False), (3, 0.15, True), (0, 0.15, False)]
)
def test_the_cross_validated_errors_are_those_of_a_plain_loop(classes, holes, weighted):
    made = with_a_pattern(make(3, 70, 2, 1, 3, 2, holes, weighted), 1, classes)
    tree = made.build(algorithm="cart", folds=3, seed=5, max_depth=4)
    table, path, samples = tree.table, tree.cost_path, tree.samples
    held_out = Folds.of(samples, samples.weights, 3, 5).held_out
    middles = [*np.sqrt(path.alpha[:-1] * path.alpha[1:]), 1e9]
    for at, alpha in enumerate(middles):
        losses = []
        for fold in range(3):
            test = held_out.take(held_out.node == fold)
            weights = samples.weights - np.bincount(test.row, test.weight, len(samples))
            train = replace(table, samples=replace(samples, weights=weights, counts=weights))
            pruned = learn(train.take(np.flatnonzero(weights)), replace(tree.growth, alpha=alpha))
            said = predict_rows(pruned, table.take(test.row))
            if classes:
                actual = np.eye(len(table.schema.classes))[samples.classes[test.row]]
                loss = ((said.shares - actual) ** 2).sum(axis=1)
            else:
                loss = (said.values - samples.targets[test.row]) ** 2
            losses += np.repeat(loss, test.weight.astype(int)).tolist()
        assert path.error[at] == approx(np.mean(losses))
        assert path.standard_error[at] == approx(np.std(losses) / len(losses) ** 0.5)
    best = path.error.argmin()
    within = path.error <= path.error[best] + path.standard_error[best]
    assert sum(not node.split for node in tree.nodes) == path.leaves[within].min()
    assert outline(made.build(algorithm="cart", alpha=tree.alpha, max_depth=4)) == outline(tree)


def test_a_small_table_stays_as_grown(notes):
    tree = treeviz.build(TENNIS, algorithm="cart")
    assert outline(tree) == outline(treeviz.build(TENNIS, algorithm="cart", prune="none"))
    assert tree.alpha is None and "--alpha" in notes.text


def dealt(classes, weights, count=4, seed=0):
    weights = np.array(weights, dtype=float)
    counts = None if (weights % 1).any() else weights
    samples = Samples(np.arange(len(classes)), np.array(classes), weights, counts=counts)
    held = Folds.of(samples, samples.weights, count, seed).held_out
    table = np.zeros((count, len(classes)))
    table[held.node, held.row] = held.weight
    return table


def test_folds_are_stratified_and_seeded():
    classes = np.array([0, 1, 1, 2] * 25)
    table = dealt(classes, [1] * 100)
    assert (table.sum(axis=0) == 1).all() and (table.sum(axis=1) == 25).all()
    assert all(np.ptp(table[:, classes == each].sum(axis=1)) <= 1 for each in range(3))
    assert (dealt(classes, [1] * 100) == table).all()
    assert (dealt(classes, [1] * 100, seed=1) != table).any()


def test_a_count_is_that_many_samples(monkeypatch):
    repeated = dealt([0] * 7 + [1] * 9, [1] * 16)
    assert (dealt([0, 1], [7, 9]) == np.add.reduceat(repeated, [0, 7], axis=1)).all()
    assert np.count_nonzero(dealt([0, 1, 0, 1], [7.5, 9, 1, 2])) == 4
    monkeypatch.setattr(folding, "_MOST_DEALT", 10)
    drawn = dealt([0, 1], [1e6, 2e6])
    assert drawn.sum(axis=0).tolist() == [1e6, 2e6] and drawn[:, 0] == approx(25e4, rel=0.01)


def test_the_default_folds_never_change():
    # NumPy's RandomState(0) shuffles ten items into this order, on every machine and version.
    assert dealt([0] * 10, [1] * 10, count=10).argmax(axis=1).tolist() == [
        2,
        8,
        4,
        9,
        1,
        6,
        7,
        3,
        0,
        5,
    ]
