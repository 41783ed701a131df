"""One tree of scikit-learn's boosted models, against their own leaves, scores and gains."""

from copy import deepcopy

import numpy as np
import pytest
from pytest import approx
from sklearn import ensemble
from sklearn.linear_model import LinearRegression
from threadpoolctl import threadpool_limits

import treeviz
from tests.support.boosted import check_against, leaves_of, patients
from treeviz import TreevizError
from treeviz.importers.boosting import winners_gains


@pytest.fixture(autouse=True, scope="module")
def one_thread():
    """On so few rows, HistGradientBoosting's threads only wait for each other."""
    with threadpool_limits(1, "openmp"):
        yield


def exact(y, **settings):
    kind = "Regressor" if y.dtype.kind == "f" else "Classifier"
    return getattr(ensemble, f"GradientBoosting{kind}")(n_estimators=3, random_state=0, **settings)


def binned(y, **settings):
    kind = "Regressor" if y.dtype.kind == "f" else "Classifier"
    return getattr(ensemble, f"HistGradientBoosting{kind}")(
        max_iter=3, max_leaf_nodes=7, **settings
    )


def numbers(seed, classes):
    X, y = patients(seed, classes, holes=0)
    return X.assign(town=X.town.cat.codes, ward=X.ward.astype(int)), y


def whole(model, X):
    return getattr(model, "predict_proba", model.predict)(X)


@pytest.mark.parametrize(
    ("seed", "classes", "settings"),
    [
        (0, 2, {}),
        (1, 2, {"loss": "exponential", "min_samples_leaf": 0.1}),
        (2, 3, {"max_leaf_nodes": 5, "min_samples_leaf": 30}),
        (3, 0, {"init": "zero", "min_weight_fraction_leaf": 0.1}),
        (4, 2, {"n_iter_no_change": 2}),
    ],
)
def test_gradient_boosting_chooses_the_best_split_of_the_residuals(seed, classes, settings):
    X, y = numbers(seed, classes)
    weights = np.random.default_rng(seed).uniform(0.5, 2, len(y)) if seed % 2 else None
    model = exact(y, **settings).fit(X, y, sample_weight=weights)
    for index in (0, -1):
        tree = treeviz.from_sklearn(model, X, y, tree=index, sample_weight=weights)
        own, rows = model.estimators_.flat[index].tree_, X.iloc[tree.samples.ids - 1]
        assert len(rows) == own.n_node_samples[0]
        sums, inner = own.impurity * own.weighted_n_node_samples, own.children_left >= 0
        gains = (sums - sums[own.children_left] - sums[own.children_right])[inner]
        leaves = own.apply(rows.to_numpy(np.float32, copy=True))
        check_against(tree, leaves, whole(model, rows), gains)
        assert tree.stored.value[leaves_of(tree)] == approx(0.1 * own.value[leaves, 0, 0])
        # The search is exact, so no loser leads.
        assert max(tree.root.gains.values()) == approx(gains[0])


@pytest.mark.parametrize(
    ("seed", "classes", "settings"),
    [
        (0, 2, {}),
        (1, 2, {"class_weight": "balanced", "l2_regularization": 3, "early_stopping": True}),
        (2, 3, {"class_weight": {0: 3, 1: 1, 2: 1}, "max_features": 0.7}),
        (3, 0, {"max_bins": 15, "l2_regularization": 9}),
        (4, 0, {"loss": "poisson", "early_stopping": True}),
        (5, 0, {"loss": "gamma"}),
    ],
)
def test_hist_gradient_boosting_gives_its_own_leaves_and_gains(seed, classes, settings):
    X, y = patients(seed, classes)
    weights = np.random.default_rng(seed).uniform(0.5, 2, len(y)) if seed % 2 else None
    model = binned(y, random_state=seed, **settings).fit(X, y, sample_weight=weights)
    predictors = [each for round in model._predictors for each in round]
    for index in (0, -1):
        tree = treeviz.from_sklearn(model, X, y, tree=index, sample_weight=weights)
        nodes, rows = predictors[index].nodes, X.iloc[tree.samples.ids - 1]
        assert len(rows) == nodes["count"][0]
        known = model._bin_mapper.make_known_categories_bitsets()
        numbered = deepcopy(predictors[index])
        numbered.nodes["value"] = np.arange(len(nodes))
        leaves = numbered.predict(model._preprocess_X(rows, reset=False), *known, 1).astype(int)
        assert tree.stored.value[leaves_of(tree)] == approx(nodes["value"][leaves])
        # At the root it records the children's terms, without taking off the parent's.
        gains, (g, h) = nodes["gain"][nodes["is_leaf"] == 0], tree.table.gradients.sum(axis=1)
        gains[0] -= g**2 / (h + model.l2_regularization)
        check_against(tree, leaves, whole(model, rows), gains)


def test_rows_given_for_validation_leave_all_of_x_to_fit():
    (X, y), (other_x, other_y) = patients(6), patients(7)
    model = binned(y, early_stopping=True).fit(X, y, X_val=other_x, y_val=other_y)
    tree = treeviz.from_sklearn(model, X, y, tree=1)
    assert len(tree.samples) == len(X) and tree.growth.boosting.has_gradients


def test_drawn_rows_are_owned_up_to():
    X, y = numbers(8, 2)
    tree = treeviz.from_sklearn(exact(y, subsample=0.6).fit(X, y), X, y, tree=1)
    assert tree.growth.boosting.has_gradients and "rows" in tree.growth.boosting.approximations


@pytest.mark.parametrize("kind", [exact, binned])
def test_a_loss_without_known_gradients_keeps_the_models_own_gains(kind, notes):
    X, y = numbers(9, 0)
    model = kind(y, loss="absolute_error").fit(X, y)
    tree = treeviz.from_sklearn(model, X, y, tree=1)
    assert "gradients of absolute_error are not known" in notes.text
    assert not tree.growth.boosting.has_gradients and winners_gains(tree)[0] > 0
    assert tree.whole_model(tree.table) == approx(model.predict(X))


def test_an_estimator_as_init_and_an_unfitted_model_are_refused():
    X, y = numbers(10, 0)
    with pytest.raises(TreevizError, match="as init"):
        treeviz.from_sklearn(exact(y, init=LinearRegression()).fit(X, y), X, y)
    with pytest.raises(TreevizError, match="not fitted"):
        treeviz.from_sklearn(binned(y), X, y)


def test_a_share_as_the_least_leaf_is_of_all_the_rows():
    X, y = numbers(1, 2)
    model = exact(y, min_samples_leaf=0.25).fit(X, y)
    assert treeviz.from_sklearn(model, X, y, tree=0).growth.min_leaf == np.ceil(len(y) / 4)
