"""One tree of a LightGBM model, against LightGBM's own leaves, scores and gains."""

import lightgbm
import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.compose import make_column_transformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import treeviz
from tests.support.boosted import check_against, leaves_of, patients
from treeviz import TreevizError

SMALL = {"n_estimators": 3, "num_leaves": 7, "n_jobs": 1, "verbose": -1, "min_data_per_group": 10}


def fitted(X, y, weights=None, **settings):
    kind = lightgbm.LGBMRegressor if y.dtype.kind == "f" else lightgbm.LGBMClassifier
    return kind(**SMALL | settings).fit(X, y, sample_weight=weights)


def gains_in(node):
    if "split_gain" not in node:
        return []
    return [node["split_gain"], *gains_in(node["left_child"]), *gains_in(node["right_child"])]


def check(tree, model, X):
    index = tree.growth.tree_index
    check_against(
        tree,
        model.predict(X, pred_leaf=True)[:, index],
        getattr(model, "predict_proba", model.predict)(X),
        gains_in(model.booster_.dump_model()["tree_info"][index]["tree_structure"]),
    )


CASES = [
    (2, {}),
    (2, {"scale_pos_weight": 3, "reg_lambda": 4, "sigmoid": 0.6}),
    (2, {"is_unbalance": True, "reg_alpha": 0.7, "cat_l2": 3}),
    (2, {"class_weight": {1: 2.5}, "zero_as_missing": True}),
    (2, {"boost_from_average": False, "use_missing": False, "colsample_bytree": 0.7}),
    (3, {"class_weight": "balanced", "reg_lambda": 2, "max_cat_to_onehot": 9}),
    (3, {"objective": "multiclassova"}),
    (0, {"reg_lambda": 5, "max_bin": 15}),
    (0, {"objective": "poisson"}),
    (0, {"objective": "gamma", "extra_trees": True}),
    (0, {"objective": "tweedie", "tweedie_variance_power": 1.2}),
]


@pytest.mark.parametrize(("seed", "case"), list(enumerate(CASES)))
def test_leaves_scores_and_gains_are_lightgbms(seed, case):
    X, y = patients(seed, case[0])
    weights = np.random.default_rng(seed).uniform(0.5, 2, len(y)) if seed % 2 else None
    model = fitted(X, y, weights, **case[1])
    for index in (0, -1):
        check(treeviz.from_sklearn(model, X, y, tree=index, sample_weight=weights), model, X)


def test_the_leaves_add_up_to_the_score_from_the_log_odds_of_the_classes():
    X, y = patients(1)
    model = fitted(X, y, scale_pos_weight=4)
    trees = [treeviz.from_sklearn(model, X, y, tree=index) for index in range(3)]
    added = sum(tree.stored.value[leaves_of(tree)] for tree in trees)
    assert added + np.log(y.mean() / (1 - y.mean())) == approx(model.predict(X, raw_score=True))


def test_missing_values_that_the_model_never_saw_are_read_as_zero(notes):
    X, y = patients(2, 0, holes=0)
    X["age in years"] -= 40
    model = fitted(X, y, n_estimators=1, num_leaves=20)
    tree = treeviz.from_sklearn(model, X, y)
    holed = X.mask(np.random.default_rng(0).random(X.shape) < 0.3)
    other = treeviz.from_sklearn(model, holed, y)
    assert "do not give the gains" in notes.text
    added = other.stored.value[leaves_of(other)]
    assert added + y.mean() == approx(model.predict(holed), abs=1e-4)
    check(tree, model, X)


def test_ordered_categories_and_codes_in_an_array():
    X, y = patients(3)
    X["town"] = X["town"].cat.as_ordered()
    model = fitted(X, y)
    check(treeviz.from_sklearn(model, X, y, tree=1), model, X)
    codes = np.random.default_rng(0).integers(0, 70, (2000, 2))
    y = pd.Series(codes[:, 0] % 3 + codes[:, 1] / 50)
    model = lightgbm.LGBMRegressor(**SMALL).fit(codes, y, categorical_feature=[0])
    check(treeviz.from_sklearn(model, codes, y, tree=1), model, codes)


@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
def test_a_pipeline_is_shown_in_the_columns_of_x():
    X, y = patients(4, holes=0)
    steps = make_column_transformer((OneHotEncoder(), ["town"]), remainder=StandardScaler())
    pipeline = make_pipeline(steps, lightgbm.LGBMClassifier(**SMALL)).fit(X, y)
    tree = treeviz.from_sklearn(pipeline, X, y, tree=2)
    assert list(tree.schema.names) == list(X.columns)
    check(tree, pipeline[-1], steps.transform(X))


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_saved_model_explains_a_csv(tmp_path, newline):
    X, y = patients(5)
    y = y.map({0: "ill", 1: "well"})
    model = fitted(X, y)
    (tmp_path / "model.txt").write_text(model.booster_.model_to_string(), "utf-8", newline=newline)
    X.assign(health=y).to_csv(tmp_path / "rows.csv", index=False)
    tree = treeviz.build(tmp_path / "rows.csv", model=tmp_path / "model.txt", tree=2)
    assert list(tree.schema.names) == list(X.columns)
    check(tree, model, X)


@pytest.mark.parametrize("values", [["01", "02", "NA"], ["True", "False"], [1.5, 2.5, 10.0]])
def test_a_csv_keeps_categories_that_look_like_other_cells(tmp_path, values):
    X, y = patients(5)
    X["ward"] = pd.Categorical([values[each] for each in y * (X.index % len(values))])
    model = fitted(X, y)
    X.assign(health=y).to_csv(tmp_path / "rows.csv", index=False)
    tree = treeviz.build(tmp_path / "rows.csv", model=model, tree=1)
    assert tree.root.split == "ward"
    check(tree, model, X)


def test_a_model_fitted_on_codes_takes_the_names_of_its_classes():
    X, y = patients(5)
    model = fitted(X, y)
    tree = treeviz.from_sklearn(model, X, y.map({0: "well", 1: "ill"}), tree=1)
    assert tree.schema.classes == ("well", "ill")
    check(tree, model, X)


def test_early_stopping_leaves_the_trees_that_predict():
    (X, y), other = patients(6, 0), patients(7, 0)
    data = lightgbm.Dataset(X, y)
    settings = {"verbose": -1, "learning_rate": 0.7, "early_stopping_round": 2, "num_threads": 1}
    valid = [data.create_valid(*other)]
    booster = lightgbm.train(settings, data, valid_sets=valid, keep_training_booster=True)
    tree = treeviz.from_sklearn(booster, X, y, tree=-1)
    assert tree.growth.tree_count == booster.best_iteration < booster.num_trees()
    assert tree.whole_model(tree.table) == approx(booster.predict(X))


def test_drawn_rows_are_owned_up_to():
    X, y = patients(8)
    tree = treeviz.from_sklearn(fitted(X, y, subsample=0.6, subsample_freq=1), X, y, tree=1)
    assert tree.growth.boosting.has_gradients and "rows" in tree.growth.boosting.approximations


@pytest.mark.parametrize(
    "settings", [{"boosting_type": "dart"}, {"objective": "quantile"}, {"path_smooth": 2}]
)
def test_losers_are_left_out_with_the_reason(settings, notes):
    X, y = patients(9, 0)
    model = fitted(X, y, **settings)
    tree = treeviz.from_sklearn(model, X, y, tree=1)
    assert "no losing" in notes.text and f"{next(iter(settings.values()))} " in notes.text
    assert not tree.growth.boosting.has_gradients
    assert tree.whole_model(tree.table) == approx(model.predict(X))


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"linear_tree": True}, "formula"),
        ({"boosting_type": "rf", "colsample_bytree": 0.5}, "averages"),
        ({"reg_sqrt": True}, "root"),
    ],
)
def test_what_cannot_be_shown_is_refused(settings, reason):
    X, y = patients(10, 0)
    with pytest.raises(TreevizError, match=reason):
        treeviz.from_sklearn(fitted(X, y, **settings), X, y)


def test_a_tree_without_a_split_an_unfitted_model_and_half_a_file(tmp_path):
    X, y = patients(11, 0)
    assert treeviz.from_sklearn(fitted(X, y, min_child_samples=999), X, y).root.split is None
    with pytest.raises(TreevizError, match="not fitted"):
        treeviz.from_sklearn(lightgbm.LGBMRegressor(), X, y)
    (tmp_path / "half.txt").write_text(fitted(X, y).booster_.model_to_string()[:900], "utf-8")
    with pytest.raises(TreevizError, match="damaged"):
        treeviz.build(X.assign(y=y), model=tmp_path / "half.txt")


@pytest.mark.parametrize(("sigmoid", "unit"), [(1, "log-odds"), (0.5, "score")])
def test_a_score_is_called_log_odds_only_if_it_is(sigmoid, unit):
    X, y = patients(0, 2)
    tree = treeviz.from_sklearn(fitted(X, y, sigmoid=sigmoid), X, y)
    assert tree.growth.boosting.unit == unit


def test_counts_give_the_losers_the_gains_of_repeated_rows():
    random = np.random.default_rng(0)
    rows = pd.DataFrame(random.normal(size=(150, 3)).round(2), columns=list("abc"))
    rows["k"] = random.integers(1, 6, 150)
    rows["y"] = (rows.a + random.normal(size=150) > 0).astype(int)
    repeated = rows.loc[rows.index.repeat(rows.k)].reset_index(drop=True).drop(columns="k")
    model = lightgbm.LGBMClassifier(n_estimators=2, num_leaves=6, verbose=-1, n_jobs=1)
    model.fit(repeated[list("abc")], repeated.y)
    counted = treeviz.build(rows, model=model, tree=1, target="y", count="k")
    expected = treeviz.build(repeated, model=model, tree=1, target="y")
    assert len(expected.nodes) > 5
    for ours, theirs in zip(counted.nodes, expected.nodes, strict=True):
        assert ours.gains == pytest.approx(theirs.gains)
