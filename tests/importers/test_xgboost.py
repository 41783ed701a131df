"""One tree of an XGBoost model, against XGBoost's own leaves, scores and gains."""

import json
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import xgboost
from pytest import approx
from sklearn.compose import make_column_transformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier

import treeviz
from treeviz import TreevizError
from treeviz.importers.boosting import winners_gains
from treeviz.infer.new_rows import code_rows
from treeviz.learn.grower import follow
from treeviz.read.formats.frames import read_frame
from treeviz.tree.model import Reason
from treeviz.tree.predict import predict_rows

SMALL = {"n_estimators": 4, "max_depth": 3, "n_jobs": 1, "enable_categorical": True}


def rows(seed=0, classes=2, count=400, towns=("Ely", "Bath", "York", "Hull", "Rye", "Wells")):
    random = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "age": random.normal(40, 10, count).round(1),
            "dose": random.integers(0, 9, count) / 10,
            "town": pd.Categorical(random.choice(towns, count)),
            "ward": pd.Categorical(random.choice([7, 3, 12], count)),
        }
    )
    y = X.age / 10 + 3 * X.dose + X.town.cat.codes % 3 + (X.ward == 3) + random.normal(size=count)
    X = X.mask(random.random(X.shape) < 0.1)
    return X, pd.qcut(y, classes, labels=False) if classes else y.abs()


def fitted(X, y, weights=None, **settings):
    kind = xgboost.XGBRegressor if y.dtype.kind == "f" else xgboost.XGBClassifier
    return kind(**SMALL | settings).fit(X, y, sample_weight=weights)


def check(tree, model, X):
    """Rows part as in XGBoost, the whole predicts alike, and our own gains are those recorded."""
    leaves = model.get_booster().predict(
        xgboost.DMatrix(X, enable_categorical=True), pred_leaf=True
    )
    theirs = leaves[:, tree.growth.tree_index]
    ours = predict_rows(tree, tree.table).leaves
    assert len({*zip(ours, theirs, strict=True)}) == len({*ours}) == len({*theirs})
    whole = getattr(model, "predict_proba", model.predict)(X)
    assert tree.whole_model(tree.table) == approx(whole, rel=1e-4, abs=1e-5)
    assert tree.growth.boosting.has_gradients
    again = follow(tree, tree.table, Reason.MODEL)
    dump = model.get_booster().get_dump(with_stats=True)[tree.growth.tree_index]
    recorded = sorted(float(part.split(",")[0]) for part in dump.split("gain=")[1:])
    assert recorded
    for each in (tree, again):
        assert sorted(winners_gains(each)[each.is_inner]) == approx(recorded, rel=1e-3, abs=1e-3)


CASES = [
    (2, {}),
    (2, {"scale_pos_weight": 3, "base_score": 0.2, "reg_lambda": 4}),
    (2, {"reg_alpha": 0.7, "gamma": 2, "min_child_weight": 3, "learning_rate": 0.1}),
    (2, {"grow_policy": "lossguide", "max_leaves": 6, "tree_method": "approx"}),
    (2, {"num_parallel_tree": 2, "colsample_bynode": 0.6}),
    (2, {"booster": "dart"}),
    (3, {"reg_lambda": 0.3}),
    (0, {"reg_lambda": 0}),
    (0, {"objective": "reg:gamma"}),
    (0, {"objective": "reg:tweedie", "tweedie_variance_power": 1.3}),
    (0, {"objective": "count:poisson"}),
]


@pytest.mark.parametrize("seed", range(len(CASES)))
@pytest.mark.parametrize("from_file", [False, True])
def test_leaves_scores_and_gains_are_xgboosts(seed, from_file, tmp_path):
    classes, settings = CASES[seed]
    X, y = rows(seed, classes)
    weights = np.random.default_rng(seed).uniform(0.5, 2, len(y))
    model = fitted(X, y, weights, **settings)
    if from_file:
        model.save_model(tmp_path / "m.json")
        X.assign(w=weights, y=y).to_csv(tmp_path / "t.csv", index=False)
        tree = treeviz.build(tmp_path / "t.csv", model=tmp_path / "m.json", weight="w", tree=-1)
    else:
        tree = treeviz.from_sklearn(model, X, y, tree=-1, sample_weight=weights)
    check(tree, model, X)


def test_the_trees_add_up_to_the_score():
    X, y = rows(classes=0)
    model = fitted(X, y, base_score=5)
    trees = [treeviz.from_sklearn(model.get_booster(), X, y, tree=at) for at in range(4)]
    total = 5 + sum(predict_rows(tree, tree.table).values for tree in trees)
    assert total == approx(model.predict(X), rel=1e-5)


def test_no_loser_beats_an_exact_search_and_pruned_nodes_are_dropped():
    X, y = rows()
    X = X[["age", "dose"]].assign(twin=X.age)
    model = fitted(X, y, tree_method="exact", gamma=3, max_depth=5, enable_categorical=False)
    tree = treeviz.from_sklearn(model, X, y, tree=1)
    check(tree, model, X)
    for node in (node for node in tree.nodes if node.split):
        assert node.gains[node.split] == approx(max(node.gains.values()), rel=1e-9)


@pytest.mark.parametrize("sparse", [0, 1])
def test_a_pipeline_is_shown_in_the_columns_of_x(sparse):
    X, y = rows()
    X = X.astype({"town": object})
    steps = make_column_transformer(
        (OneHotEncoder(), ["town"]),
        (StandardScaler(), ["age"]),
        ("passthrough", ["dose"]),
        sparse_threshold=sparse,
    )
    pipeline = make_pipeline(steps, xgboost.XGBClassifier(**SMALL)).fit(X, y)
    tree = treeviz.build(X.assign(y=y), target="y", model=pipeline, tree=2)
    check(tree, pipeline[-1], steps.transform(X))
    assert tree.growth.boosting.has_gradients
    assert tree.whole_model(tree.table) == approx(pipeline.predict_proba(X), abs=1e-5)
    # A sparse matrix leaves out a dose of 0, which XGBoost then takes as missing.
    assert {"age", "town"} <= {*tree.schema.names} and ("dose" in tree.schema.names) != sparse


def test_chinese_categories_and_named_classes(tmp_path):
    X, y = rows(towns=("北京", "上海", "广州", "Ely", "西安"))
    X = X.drop(columns="ward")
    model = fitted(X, y)
    model.save_model(tmp_path / "m.json")
    X.assign(y=y.map({0: "well", 1: "ill"})).to_csv(tmp_path / "t.csv", index=False)
    tree = treeviz.build(tmp_path / "t.csv", model=tmp_path / "m.json", tree=1)
    check(tree, model, X)
    assert tree.growth.boosting.towards == "ill"


def test_early_stopping_keeps_the_trees_that_predict():
    (X, y), held_out = rows(), rows(1)
    model = xgboost.XGBClassifier(**SMALL | {"n_estimators": 99}, early_stopping_rounds=3)
    model.fit(X, y, eval_set=[held_out], verbose=False)
    tree = treeviz.from_sklearn(model, X, y, tree=-1)
    check(tree, model, X)
    assert tree.growth.tree_count == model.best_iteration + 1 < 99


def test_rows_drawn_at_random_are_all_scored_alike():
    X, y = rows()
    tree = treeviz.from_sklearn(fitted(X, y, subsample=0.5), X, y, tree=1)
    assert tree.growth.boosting.has_gradients and "rows" in tree.growth.boosting.approximations
    assert len(tree.root.gains) == 4


@pytest.mark.parametrize(
    ("settings", "seed"),
    [
        ({}, 1),
        ({"objective": "reg:absoluteerror"}, 0),
        ({"booster": "dart", "rate_drop": 0.5, "one_drop": 1}, 0),
    ],
)
def test_without_the_gradients_there_are_no_losers(settings, seed):
    model = fitted(*rows(classes=0), **settings)
    X, y = rows(seed, classes=0)
    tree = treeviz.from_sklearn(model, X, y, tree=2)
    saved = json.loads(model.get_booster().get_dump(with_stats=True, dump_format="json")[2])
    assert tree.root.gains == {saved["split"]: approx(saved["gain"])}
    assert tree.whole_model(tree.table) == approx(model.predict(X), rel=1e-5)


def test_the_whole_model_answers_for_new_rows_and_categories():
    (X, y), (other, truth) = rows(), rows(1)
    model = fitted(X, y)
    tree = treeviz.from_sklearn(model, X, y.rename("y"), tree=1)
    new = other.assign(y=truth, town=other.town.cat.add_categories("Diss").fillna("Diss"))
    coded = code_rows(read_frame("new", new, {}, as_written=True), tree.schema)
    assert tree.whole_model(coded) == approx(model.predict_proba(other), abs=1e-5)


def test_categories_whose_order_is_lost_are_refused():
    X, y = rows(towns=("北京", "上海", "广州", "西安", "南京"))
    X["town"] = X.town.cat.reorder_categories(X.town.cat.categories[::-1])
    model = fitted(X, y, max_depth=5)
    tree = treeviz.from_sklearn(model, X, y, tree=1)
    # XGBoost 3.2 confuses such names when it predicts, so it is given the codes.
    codes = X.assign(**{name: X[name].cat.codes.replace(-1, np.nan) for name in ("town", "ward")})
    assert tree.whole_model(tree.table) == approx(model.predict_proba(codes.to_numpy()), abs=1e-5)
    with pytest.raises(TreevizError, match="does not name the categories"):
        treeviz.from_sklearn(model, X.astype({"town": object}), y, tree=1)


def test_a_file_is_imitated_as_the_fitted_model_is(tmp_path):
    X, y = rows()
    model = fitted(X, y)
    model.save_model(tmp_path / "m.json")
    X.assign(y=y.map({0: "well", 1: "ill"})).to_csv(tmp_path / "t.csv", index=False)
    for given in (tmp_path / "m.json", model, model.get_booster()):
        tree = treeviz.build(tmp_path / "t.csv", model=given, target="y", imitate=True)
        predicted = np.array(tree.schema.classes)[tree.samples.classes]
        assert list(predicted) == list(np.array(["well", "ill"])[model.predict(X)])


def test_the_target_is_the_column_that_fits_the_model(cli):
    X, y = rows()
    fitted(X, y).save_model("m.json")
    X.assign(ill=y, remark=np.arange(400) % 7).to_csv("t.csv", index=False)
    result = cli("rules", "t.csv", "--model", "m.json", "--tree", "1")
    assert result.out.startswith("ill") and 'target "ill"' in result.err
    assert "every branch" not in result.err and "as categories" not in result.err


@pytest.mark.parametrize("towns", [("01", "02", "10", "007"), ("true", "false")])
def test_categories_that_look_like_numbers_stay_text(towns, tmp_path):
    X, y = rows(towns=towns)
    model = fitted(X, y)
    X.assign(y=y).to_csv(tmp_path / "t.csv", index=False)
    check(treeviz.build(tmp_path / "t.csv", model=model, tree=1), model, X)


def test_a_row_with_a_count_is_that_many_samples():
    X, y = rows()
    model = fitted(X, y, np.full(400, 2))
    tree = treeviz.build(X.assign(n=2, y=y), model=model, count="n", tree=1)
    check(tree, model, X)
    assert tree.root.n_samples == 800


def test_a_decision_tree_is_a_model_too():
    X, y = rows()
    model = DecisionTreeClassifier(max_depth=2).fit(X[["dose", "age"]], y)
    tree = treeviz.build(X.assign(y=y), target="y", model=model)
    assert tree.root.gains == treeviz.from_sklearn(model, X, y).root.gains


def test_what_cannot_be_shown_is_refused(tmp_path):
    X, y = rows()
    X, model = X[["age"]], xgboost.XGBClassifier(n_estimators=2, n_jobs=1)
    table = X.assign(y=y)
    with pytest.raises(TreevizError, match="not fitted"):
        treeviz.build(table, model=model)
    with pytest.raises(TreevizError, match="from 0 to 1"):
        treeviz.build(table, model=model.fit(X, y), tree=2)
    with pytest.raises(TreevizError, match="lacks columns"):
        treeviz.build(table.rename(columns={"age": "x"}), model=model)
    with pytest.raises(TreevizError, match="not its target"):
        treeviz.build(table, model=model, target="age")
    with pytest.raises(TreevizError, match="linear"):
        treeviz.build(table, model=xgboost.XGBClassifier(booster="gblinear", n_jobs=1).fit(X, y))
    saved = model.get_booster().save_raw("json")
    for content, cause in [
        (pickle.dumps(1), "pickle"),
        (model.get_booster().save_raw("ubj"), "binary"),
        (saved[:300], "damaged"),
        (saved.replace(b'"left_children":[1,', b'"left_children":[0,'), "damaged"),
        (saved.replace(b'"split_indices":[0,', b'"split_indices":[7,'), "damaged"),
    ]:
        (tmp_path / "m.json").write_bytes(content)
        with pytest.raises(TreevizError, match=cause):
            treeviz.build(table, model=tmp_path / "m.json")


def test_a_file_needs_neither_library(tmp_path):
    X, y = rows()
    X = X.drop(columns="ward")
    fitted(X, y).save_model(tmp_path / "m.json")
    X.assign(y=y).to_csv(tmp_path / "t.csv", index=False)
    program = (
        "import sys, treeviz; sys.modules.update(sklearn=None, xgboost=None);"
        "print(len(treeviz.build(sys.argv[1], model=sys.argv[2], tree=3).root.gains))"
    )
    command = [sys.executable, "-c", program, tmp_path / "t.csv", tmp_path / "m.json"]
    assert subprocess.run(command, capture_output=True, check=True).stdout.strip() == b"3"


def test_a_condition_reads_as_in_xgboosts_own_dump():
    X = pd.DataFrame({"a": [12.3, 40.07, 55.41, 70.2] * 10})
    y = (X.a > 50).astype(int)
    model = fitted(X, y, n_estimators=1)
    assert "[a<55.4099998]" in model.get_booster().get_dump()[0]
    tree = treeviz.from_sklearn(model, X, y)
    assert [str(child.condition) for child in tree.root.children] == ["a<55.41", "a>=55.41"]
    assert {str(rule.conditions[0]) for rule in treeviz.rules(tree)} == {"a<55.41", "a>=55.41"}
