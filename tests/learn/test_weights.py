"""A count is samples, a weight is how much a row matters, and neither is a class's weight."""

import logging
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier

import treeviz
from treeviz.learn.grower import Grower
from treeviz.tree.entries import Entries


def noise(rows=200, seed=0):
    random = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "a": random.normal(size=rows).round(3),
            "b": random.choice(list("pqrst"), rows),
            "w": random.integers(20, 200, rows),
            "y": random.choice(["u", "v"], rows),
        }
    )


def shape(tree):
    return [(node.path, node.label, node.reason) for node in tree.nodes]


def test_weighted_noise_scores_at_chance():
    options = {"weight": "w", "algorithm": "cart", "folds": 5}
    results = [treeviz.evaluate(noise(seed=seed), **options) for seed in range(5)]
    assert np.mean([result.accuracy for result in results]) == approx(0.5, abs=0.06)
    assert np.median([result.leaves for result in results]) <= 2
    assert min(result.standard_error for result in results) > 0.03


@pytest.mark.parametrize("algorithm", ["id3", "c4.5", "cart"])
def test_the_scale_of_the_weights_changes_nothing(algorithm):
    rows = noise().assign(y=lambda rows: np.where(rows.a > 0.8, "u", rows.y))
    rows.loc[::9, "b"] = None
    options = {"weight": "w", "algorithm": algorithm, "min_split": 6}
    small = treeviz.build(rows.assign(w=rows.w / 1024), **options)
    assert shape(small) == shape(treeviz.build(rows, **options))


@pytest.mark.parametrize("splits", ["multiway", "binary"])
@pytest.mark.parametrize("classes", ["uv", "uvw"])
def test_min_leaf_counts_rows(splits, classes):
    rows = noise().assign(y=np.random.default_rng(1).choice(list(classes), 200))
    tree = treeviz.build(rows, weight="w", min_leaf=9, splits=splits)
    second_largest = [
        sorted(len(child.ids) for child in node.children)[-2] for node in tree.nodes if node.split
    ]
    assert min(second_largest) == 9
    assert [node.n_samples for node in tree.nodes] == approx([len(n.ids) for n in tree.nodes])


def test_min_leaf_counts_the_samples_of_rows_that_weigh_the_same(table):
    path = table("x,n,w,y\n0.5,1,1,u\n1.5,4,0.25,u\n2.5,1,1,u\n3.5,1,1,v\n4.5,2,0.5,v\n5.5,1,1,u\n")
    tree = treeviz.build(path, count="n", weight="w", min_leaf=4)
    assert [child.n_samples for child in tree.root.children] == [6, 4]


@pytest.mark.parametrize("options", [{"min_split": 30}, {"root": "a <= 0", "max_depth": 0}])
def test_a_folds_model_stops_where_the_tree_does(options):
    tree = treeviz.build(noise().assign(w=lambda rows: rows.w / 1000), weight="w", **options)
    model = Grower.like(tree).models(Entries.of_all(tree.samples))
    assert model.stored.split.tolist() == tree.stored.split.tolist()
    assert tree.root.split


def test_a_weight_is_never_called_samples(table):
    path = table("a,w,y\np,70,u\np,10,v\nq,20,v\n")
    figure = treeviz.draw(path, "mmd", weight="w").decode()
    assert "3 samples, weighted by w" in figure
    assert "100 samples" not in figure
    assert "100 samples in 3 rows" in treeviz.draw(path, "mmd", count="w").decode()


def test_weight_may_name_a_column_of_counts(table):
    tree = treeviz.build(table("a,Freq,y\np,70,u\np,10,v\nq,20,v\n"), weight="Freq")
    assert tree.root.n_samples == 100


def test_counts_and_weights_go_together(table):
    tree = treeviz.build(table("a,n,w,y\np,7,0.5,u\np,2,3,v\nq,1,1,v\n"), count="n", weight="w")
    treeviz.save(tree, "t.json")
    root = treeviz.load("t.json").root
    assert (root.n_samples, root.counts, root.label) == (10, {"u": 3.5, "v": 7}, "v")


def test_a_count_is_a_whole_number(table):
    with pytest.raises(treeviz.TreevizError, match=r"no whole number.*--weight.*row 2"):
        treeviz.build(table("a,n,y\np,7,u\nq,0.5,v\n"), count="n")


@pytest.mark.parametrize("class_weight", ["balanced", {"leaves": 5}])
def test_a_models_class_weights_leave_the_counts_true(class_weight):
    random = np.random.default_rng(0)
    X = pd.DataFrame({"a": random.random(600), "b": random.random(600)})
    y = pd.Series(np.where(random.random(600) < 0.02 + 0.3 * (X.a > 0.5), "leaves", "stays"))
    model = DecisionTreeClassifier(max_depth=2, class_weight=class_weight).fit(X, y)
    treeviz.save(treeviz.from_sklearn(model, X, y), "t.json")
    tree = treeviz.load("t.json")
    for node in tree.nodes:
        assert node.counts == approx(y.iloc[np.array(node.ids, int) - 1].value_counts().to_dict())
    assert [node.impurity for node in tree.nodes] == approx(model.tree_.impurity)
    predicted = treeviz.predict(tree, X)
    assert predicted["p(leaves)"].to_numpy() == approx(model.predict_proba(X)[:, 0])
    leaf = next(node for node in tree.nodes if node.split is None and node.label == "leaves")
    share = leaf.counts["leaves"] / len(leaf.ids)
    figure = treeviz.draw(tree, "mmd", detail="summary").decode()
    assert share < 0.5
    assert f"{share:.0%} of {len(leaf.ids)}" in figure.replace("#37;", "%")
    assert "classes weighted" in figure


def test_a_forests_draws_are_counts():
    rows = noise()
    forest = RandomForestClassifier(2, max_depth=2, random_state=0).fit(rows[["a"]], rows.y)
    root = treeviz.from_sklearn(forest, rows[["a"]], rows.y, tree=0).root
    assert root.n_samples == 200 > len(root.ids)


def test_copied_measurements_are_warned_of(caplog):
    rows = noise().drop(columns="w")
    with caplog.at_level(logging.WARNING):
        treeviz.evaluate(rows.assign(a=rows.a.round()), numeric="a")
        assert not caplog.text
        treeviz.evaluate(pd.concat([rows, rows], ignore_index=True))
    assert "200 of 400 rows repeat" in caplog.text


def test_saving_a_regression_tree_says_what_it_holds(caplog):
    tree = treeviz.build(noise(), target="a", max_depth=1)
    with caplog.at_level(logging.INFO, "treeviz"):
        treeviz.save(tree, "t.json")
    assert "t.json holds each sample's ID and exact a" in caplog.text


def test_precision_sets_the_decimals_of_an_evaluation():
    result = treeviz.evaluate(noise(90), "e.txt", ignore="w", precision=5)
    assert f"{result.accuracy:.3%}" in Path("e.txt").read_text("utf-8")


def test_a_very_light_last_row_does_not_draw_the_gini_threshold_to_itself():
    random = np.random.default_rng(0)
    for _ in range(20):
        weights = np.append(random.uniform(1, 2, 11), 1e-16)
        rows = pd.DataFrame({"x": np.arange(12) / 2, "y": list("aaaabbbbcccc"), "w": weights})
        tree = treeviz.build(rows, target="y", weight="w", criterion="gini", max_depth=1)
        assert tree.root.threshold in (1.75, 3.75)


def test_a_heavy_node_costs_the_light_one_beside_it_no_precision():
    random = np.random.default_rng(0)
    for _ in range(10):
        weights = random.uniform(1, 2, 24) * np.repeat([1e9, 1e-9], 12)
        rows = pd.DataFrame({"x": np.arange(24) / 2, "side": list("p" * 12 + "q" * 12)})
        rows = rows.assign(y=list("aaaabbbbcccc" + "aaaaaaaaabbb"), w=weights)
        tree = treeviz.build(rows, target="y", weight="w", criterion="gini", root="side")
        assert tree.root.children[1].threshold == 10.25
