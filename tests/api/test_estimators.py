import subprocess
import sys
from inspect import signature

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_score
from sklearn.tree import DecisionTreeRegressor
from sklearn.utils.estimator_checks import check_class_weight_classifiers, check_estimator

import treeviz
from tests.support.paths import ROOT
from treeviz import TreeClassifier, TreeRegressor
from treeviz.options.declarations import LearnOptions


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("estimator", [TreeClassifier(), TreeRegressor()], ids=repr)
def test_scikit_learns_own_checks_pass(estimator):
    pure = {"check_class_weight_classifiers": "weights change no answer where leaves are pure"}
    check_estimator(estimator, expected_failed_checks=pure)


def test_the_check_of_class_weights_passes_where_leaves_are_mixed():
    check_class_weight_classifiers("TreeClassifier", TreeClassifier(min_leaf=10))


def test_every_option_of_learning_is_a_keyword():
    keywords = set(signature(TreeClassifier).parameters)
    assert set(LearnOptions.__annotations__) - keywords == {
        "validation",
        "model",
        "tree",
        "imitate",
    }


@pytest.fixture
def votes(shared):
    rows = pd.read_csv(shared / "uci" / "vote.csv", na_values="?")
    return rows.iloc[:, :-1], rows.iloc[:, -1]


def test_text_and_holes_give_the_tree_that_build_gives(votes):
    X, y = votes
    model = TreeClassifier(algorithm="c4.5").fit(X, y)
    built = treeviz.build(X.join(y), algorithm="c4.5")
    assert [(n.path, n.label) for n in model.tree_.nodes] == [
        (n.path, n.label) for n in built.nodes
    ]
    assert model.predict(X).tolist() == treeviz.predict(built, X).prediction.tolist()


def test_it_works_in_cross_validation_and_in_a_search(votes):
    folds = StratifiedKFold(3, shuffle=True, random_state=0)
    assert cross_val_score(TreeClassifier(algorithm="c4.5"), *votes, cv=folds).min() > 0.9
    search = GridSearchCV(TreeClassifier(), {"max_depth": np.arange(2)}, cv=folds).fit(*votes)
    assert search.best_estimator_.tree_.root.split == "physician-fee-freeze"
    assert treeviz.evaluate(pd.concat(votes, axis=1), model=search).accuracy == search.score(*votes)


@pytest.mark.parametrize("labels", [[10, 9], [True, False], ["b", "A"], [2.0, 1.0]])
def test_labels_keep_their_type(labels):
    X, y = [["u", 1], ["v", 1]], np.array(labels)
    predicted = TreeClassifier().fit(X, y).predict(X)
    assert predicted.dtype == y.dtype and predicted.tolist() == labels


def test_a_columns_type_decides_its_kind():
    X = pd.DataFrame(
        {
            "few": [1, 2, 1, 2],
            "code": [1, 2, 3, 1],
            "digits": ["1", "2", "3", "4"],
            "flag": [True, False, True, True],
            "day": pd.date_range("2025-01-01", periods=4),
            "blank": None,
            "class": list("uuvu"),
        },
        index=[7, 3, 9, 1],
    )
    model = TreeClassifier(categorical=["code"], root="day").fit(X, list("aabb"))
    assert model.tree_.schema.is_numeric.tolist() == [1, 0, 0, 0, 1, 0, 0]
    assert model.tree_.node(2).ids == ["7", "3"]
    treeviz.save(model.tree_, "t.json")
    assert treeviz.predict("t.json", X).prediction.tolist() == list("aabb")
    assert model.predict(X).tolist() == list("aabb")


def test_a_blank_row_and_an_unseen_value_get_an_answer():
    model = TreeClassifier().fit(pd.DataFrame({"x": list("uuv")}), [1, 1, 0])
    shares = model.predict_proba(pd.DataFrame({"x": [None, "w", "v"]}))
    assert shares == pytest.approx(np.array([[1, 2], [1, 2], [3, 0]]) / 3)


def test_a_regressor_agrees_with_scikit_learns():
    random = np.random.default_rng(0)
    X, y = random.normal(size=(200, 3)), random.normal(size=200)
    ours = TreeRegressor(max_depth=3, min_leaf=10, prune="none").fit(X, y)
    theirs = DecisionTreeRegressor(max_depth=3, min_samples_leaf=10).fit(X, y)
    assert ours.predict(X) == pytest.approx(theirs.predict(X))
    assert ours.feature_importances_ == pytest.approx(theirs.feature_importances_)


def test_a_column_is_not_taken_for_an_unnamed_target():
    X = pd.DataFrame({"value": ["low", "high"]})
    assert TreeRegressor().fit(X, [1, 5]).predict(X).tolist() == [1, 5]


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"algorithm": "c5"}, "c4.5"),
        ({"prune": "post"}, "treeviz.build"),
        ({"categorical": ["x9"]}, "no column of X"),
    ],
)
def test_wrong_keywords_are_refused(keywords, message):
    with pytest.raises(treeviz.TreevizError, match=message):
        TreeClassifier(**keywords).fit([[1], [2]], [0, 1])


def test_scikit_learn_is_imported_only_for_an_estimator():
    program = (
        "import sys, pydoc, treeviz; from treeviz import *; pydoc.render_doc(treeviz);"
        "assert 'sklearn' not in sys.modules; sys.modules['sklearn'] = None; treeviz.TreeClassifier"
    )
    ran = subprocess.run([sys.executable, "-c", program], cwd=ROOT, capture_output=True, text=True)
    assert ran.stderr.strip().endswith("pip install scikit-learn")


def test_calls_in_scikit_learns_manner_are_told_what_to_pass():
    X, y = pd.DataFrame({"a": list("pq")}), pd.Series(list("uv"))
    with pytest.raises(treeviz.TreevizError, match="from_sklearn"):
        treeviz.draw(treeviz.TreeClassifier().fit(X, y))
    with pytest.raises(treeviz.TreevizError, match="not X and y"):
        treeviz.evaluate(X, y)
