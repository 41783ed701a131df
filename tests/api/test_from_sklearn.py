import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_matrix
from sklearn.base import clone
from sklearn.datasets import load_iris
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import AdaBoostClassifier
from sklearn.model_selection import GridSearchCV, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import TargetEncoder
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from sklearn.utils.class_weight import compute_class_weight

import treeviz
from tests.support.paths import ROOT
from tests.support.svg import all_text


@pytest.fixture
def iris():
    X, y = load_iris(return_X_y=True, as_frame=True)
    return DecisionTreeClassifier(criterion="entropy", max_depth=3, random_state=0).fit(X, y), X, y


def test_iris_gains_the_losing_candidates_and_the_ids(iris):
    tree = treeviz.from_sklearn(*iris)
    assert tree.node(2).ids == [str(n) for n in range(1, 51)]
    assert sorted(tree.root.gains.values()) == pytest.approx([0.283, 0.557, 0.918, 0.918], abs=1e-3)
    assert {"≤ 0.8", "≤ 2.45"} & set(all_text(tree))
    assert "the model stops here" in " ".join(all_text(tree))


def test_it_saves_diffs_and_explains_like_any_other(iris):
    model, X, y = iris
    tree = treeviz.from_sklearn(model, X, y)
    treeviz.save(tree, "t.json")
    assert treeviz.draw("t.json") == treeviz.draw(tree)
    stump = DecisionTreeClassifier(criterion="entropy", max_depth=1, random_state=0).fit(X, y)
    diff = treeviz.diff(tree, treeviz.from_sklearn(stump, X, y))
    assert [change.kind for change in diff.changes] == ["pruned"]
    assert len(diff.flips) == (model.predict(X) != stump.predict(X)).sum()
    assert "= 1.585" in treeviz.explain(tree)


@given(
    st.integers(0, 10**6),
    st.sampled_from([0, 0.3]),
    st.fixed_dictionaries(
        {
            "criterion": st.sampled_from(["gini", "entropy"]),
            "splitter": st.sampled_from(["best", "random"]),
            "class_weight": st.sampled_from([None, "balanced"]),
            "min_samples_leaf": st.sampled_from([1, 4]),
            "max_leaf_nodes": st.sampled_from([None, 6]),
        }
    ),
    st.booleans(),
)
def test_it_has_the_models_nodes_and_predicts_as_it_does(seed, holes, settings, is_weighted):
    random = np.random.default_rng(seed)
    X, y = random.normal(size=(60, 2)).round(1), random.choice(["b", "a", "c"], 60)
    X[random.random(X.shape) < holes] = np.nan
    weights = random.integers(0, 4, 60) if is_weighted else None
    model = DecisionTreeClassifier(random_state=0, **settings).fit(X, y, weights)
    by_class = compute_class_weight(settings["class_weight"], classes=model.classes_, y=y)
    treeviz.save(treeviz.from_sklearn(model, X, y, sample_weight=weights), "t.json")
    tree = treeviz.load("t.json")

    edges = model.tree_.threshold[np.isfinite(model.tree_.threshold)]
    edges = [*edges, *(node.threshold for node in tree.nodes if node.split and node.threshold < 9)]
    near = np.outer(edges, [1, 1 + 2e-16, 1 - 2e-16, 1 + 3e-8, 1 - 3e-8, 1 + 1e-7, np.nan])
    rows = np.vstack([X, random.choice(near.ravel(), (400, 2))])
    predicted = treeviz.predict(tree, rows)
    assert predicted.prediction.tolist() == model.predict(rows).tolist()
    assert predicted[["p(a)", "p(b)", "p(c)"]].to_numpy() == pytest.approx(
        model.predict_proba(rows)
    )
    assert list(tree.importances.values()) == pytest.approx(model.feature_importances_)
    for node in (node for node in tree.nodes if node.split):
        scored = [child.class_weights @ by_class for child in node.children]
        after = np.average([child.entropy for child in node.children], weights=scored)
        assert node.gains[node.split] == pytest.approx(node.entropy - after, abs=1e-9)


def test_the_side_that_takes_missing_values_is_marked():
    X, y = pd.DataFrame({"x": [1, 2, None, 8, 9]}, index=list("abcde")), list("AABBB")
    tree = treeviz.from_sklearn(DecisionTreeClassifier().fit(X, y), X, y)
    assert tree.node(3).ids == ["c", "d", "e"] and "> 5 or missing" in all_text(tree)


def test_wrong_input_is_refused(iris, monkeypatch):
    model, X, y = iris
    for arguments, message in [
        ((model, X[:100], y[:100]), "not the rows"),
        ((model, X, y[::-1]), "not the rows"),
        ((model, X, y + 5), "model's classes"),
        ((model, X.iloc[:, :2], y), "lacks columns"),
        ((DecisionTreeClassifier(), X, y), "not fitted"),
        ((model, X.astype(str) + " cm", y), "the whole Pipeline"),
        ((model, X, y[:10]), "y has 10 items"),
        ((model, X[:0], y[:0]), "must hold the rows"),
        ((model, None, y), "4 columns"),
        (("a model", X, y), "not str"),
        ((DummyClassifier().fit(X, y), X, y), "not DummyClassifier"),
        ((AdaBoostClassifier(n_estimators=1).fit(X, y), X, y), "not AdaBoostClassifier"),
        ((GridSearchCV(model, {}), X, y), "no best estimator"),
        ((DecisionTreeRegressor().fit(X, y), X, y + 0.001), "not the rows"),
        ((DecisionTreeRegressor(criterion="absolute_error").fit(X, y), X, y), "medians"),
        ((make_pipeline(TargetEncoder(), clone(model)).fit(X, y), X, y), "fit_transform"),
    ]:
        with pytest.raises(treeviz.TreevizError, match=message):
            treeviz.from_sklearn(*arguments)
    monkeypatch.setitem(sys.modules, "sklearn", None)
    with pytest.raises(treeviz.TreevizError, match="pip install scikit-learn"):
        treeviz.from_sklearn(*iris)


def test_it_predicts_whatever_it_was_fitted_on():
    X, y = pd.get_dummies(pd.Series(list("ppqr"))), list("AABA")
    for rows in (X, X.to_numpy(int).tolist(), csr_matrix(X.to_numpy(float))):
        tree = treeviz.from_sklearn(DecisionTreeClassifier().fit(rows, y), rows, y)
        assert treeviz.predict(tree, rows).prediction.tolist() == y


def test_single_precision_is_no_difference_from_a_grown_tree():
    rows = pd.DataFrame({"x": [-0.3, -0.1, 0.1, 0.2], "y": list("aabb")})
    model = DecisionTreeClassifier(max_depth=1).fit(rows[["x"]], rows.y)
    imported = treeviz.from_sklearn(model, rows[["x"]], rows.y)
    diff = treeviz.diff(imported, rows, algorithm="id3")
    assert (diff.changes, diff.rules) == ([], [])
    moved = treeviz.diff(imported, rows.assign(x=rows.x + 1e-4), algorithm="id3")
    assert moved.changes[0].kind == "threshold"


def test_a_shuffled_index_gives_the_ids_that_loc_takes(iris):
    model, X, y = iris
    rows, _, classes, _ = train_test_split(X, y, random_state=0)
    for given_rows in (rows, rows.to_numpy()):
        tree = treeviz.from_sklearn(model.fit(given_rows, classes), given_rows, classes)
        for leaf in (node for node in tree.nodes if not node.split):
            found = y.loc[list(map(int, leaf.ids))]
            assert found.astype(str).value_counts().to_dict() == leaf.counts


def test_classes_can_be_named(iris):
    named = treeviz.from_sklearn(*iris, class_names=load_iris().target_names)
    assert named.node(2).counts == {"setosa": 50}
    assert list(treeviz.from_sklearn(*iris, class_names={1: "b"}).root.counts) == ["0", "b", "2"]
    for wrong in (["a", "b"], "abc", {5: "a"}, ["a", "a", "b"]):
        with pytest.raises(treeviz.TreevizError, match="classes"):
            treeviz.from_sklearn(*iris, class_names=wrong)


def test_one_weight_may_stand_for_every_row(iris):
    model, X, y = iris
    assert treeviz.from_sklearn(model.fit(X, y, 2.0), X, y, sample_weight=2.0).root.weight == 300
    for wrong in ([1, 2], -1, "heavy"):
        with pytest.raises(treeviz.TreevizError, match="sample_weight must"):
            treeviz.from_sklearn(model, X, y, sample_weight=wrong)


def test_a_model_saved_in_format_1_reads_truths_as_numbers():
    tree = treeviz.load(ROOT / "tests" / "tree" / "format_1" / "imported.json")
    truths = np.array([[True, False], [False, True]])
    assert treeviz.predict(tree, truths).leaf.equals(treeviz.predict(tree, truths * 1).leaf)
