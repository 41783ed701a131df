import numpy as np
import pytest
from sklearn import ensemble
from sklearn.tree import DecisionTreeRegressor, ExtraTreeRegressor

import treeviz


def rows_with_holes(random):
    X = random.normal(size=(60, 3)).round(1)
    X[random.random(X.shape) < 0.1] = np.nan
    return X


@pytest.mark.parametrize("seed", range(12))
def test_a_regressor_has_the_models_means_and_importances(seed):
    random = np.random.default_rng(seed)
    X, new = rows_with_holes(random), rows_with_holes(random)
    # Few values far from 0 make scikit-learn split nodes whose targets are all the same.
    y = random.normal(size=60) if seed % 2 else 100.1 + (X[:, 0] > 0) / 3
    weights = random.integers(0, 4, 60) / 3 if seed % 3 else None
    kind = ExtraTreeRegressor if seed > 7 else DecisionTreeRegressor
    model = kind(random_state=0).fit(X, y, weights)
    treeviz.save(treeviz.from_sklearn(model, X, y, sample_weight=weights), "t.json")
    tree = treeviz.load("t.json")
    assert treeviz.predict(tree, new).prediction.tolist() == pytest.approx(model.predict(new))
    assert tree.root.variance == pytest.approx(model.tree_.impurity[0])
    assert list(tree.importances.values()) == pytest.approx(model.feature_importances_, abs=1e-8)


@pytest.mark.parametrize("is_weighted", [False, True])
@pytest.mark.parametrize(
    "forest",
    [
        ensemble.RandomForestClassifier(3),
        ensemble.RandomForestClassifier(3, max_samples=0.5, class_weight={"a": 3}),
        ensemble.RandomForestClassifier(3, class_weight="balanced"),
        ensemble.RandomForestClassifier(3, class_weight="balanced_subsample"),
        ensemble.ExtraTreesClassifier(3, class_weight="balanced_subsample"),
        ensemble.RandomForestRegressor(3),
        ensemble.ExtraTreesRegressor(3),
    ],
)
def test_a_tree_of_a_forest_has_its_own_sample(forest, is_weighted):
    random = np.random.default_rng(0)
    X, new = rows_with_holes(random), rows_with_holes(random)
    is_regression = "Regressor" in type(forest).__name__
    y = random.normal(size=60) if is_regression else random.choice(list("cab"), 60)
    weights = random.integers(1, 4, 60) if is_weighted else None
    own = forest.set_params(random_state=0).fit(X, y, weights).estimators_[1]
    tree = treeviz.from_sklearn(forest, X, y, tree=1, sample_weight=weights)
    assert tree.root.ids == [str(row + 1) for row in np.unique(forest.estimators_samples_[1])]
    assert list(tree.importances.values()) == pytest.approx(own.feature_importances_)
    predicted, expected = treeviz.predict(tree, new).prediction.tolist(), own.predict(new)
    if is_regression:
        assert predicted == pytest.approx(expected)
    else:
        assert predicted == forest.classes_[expected.astype(int)].tolist()


def test_which_tree_is_said_and_checked(notes):
    X, y = [[1], [2], [3], [4]], list("aabb")
    forest = ensemble.ExtraTreesClassifier(3).fit(X, y)
    assert "Tree 0: just one of" in treeviz.draw(treeviz.from_sklearn(forest, X, y)).decode()
    assert "the first of the model's 3 trees" in notes.text
    with pytest.raises(treeviz.TreevizError, match="from 0 to 2, not 3"):
        treeviz.from_sklearn(forest, X, y, tree=3)
    with pytest.raises(treeviz.TreevizError, match="a single tree"):
        treeviz.from_sklearn(forest.estimators_[0], X, y, tree=1)
