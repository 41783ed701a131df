"""A fitted model takes rows that it was not fitted on, by what it recorded of those that it was."""

from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import (
    FunctionTransformer,
    OneHotEncoder,
    PowerTransformer,
    StandardScaler,
)
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import treeviz

NUMBERS = ["debt", "age"]


def loans(seed, count, is_numeric=False):
    random = np.random.default_rng(seed)
    rows = pd.DataFrame(
        {
            "debt": random.gamma(2, size=count).round(2) + 0.01,
            "age": random.integers(20, 70, count),
            "town": random.choice(["Ayr", "Bath", "Cork"], count, p=[0.5, 0.3, 0.2]),
        }
    )
    risk = rows.debt + 2 * (rows.town == "Ayr") - rows.age / 20 + random.normal(size=count)
    return rows.assign(y=risk.round(2) if is_numeric else np.where(risk > 1.5, "bad", "good"))


def piped(for_numbers, unknown="ignore"):
    for_town = make_pipeline(
        SimpleImputer(strategy="most_frequent"), OneHotEncoder(handle_unknown=unknown)
    )
    steps = make_column_transformer((for_numbers, NUMBERS), (for_town, ["town"]))
    return make_pipeline(steps, DecisionTreeClassifier(max_depth=4, random_state=0))


@pytest.mark.parametrize(
    "model",
    [
        DecisionTreeClassifier(max_depth=3),
        DecisionTreeClassifier(max_depth=3, criterion="entropy", class_weight={"bad": 3}),
        DecisionTreeClassifier(max_depth=3, class_weight="balanced"),
        DecisionTreeRegressor(max_depth=3),
        RandomForestClassifier(2, max_depth=3, random_state=0),
        RandomForestClassifier(2, max_depth=3, random_state=0, class_weight={"bad": 3}),
    ],
    ids=str,
)
@pytest.mark.parametrize("count", [1, 200])
def test_it_is_as_if_the_training_rows_had_been_given_first(model, count):
    is_numeric = isinstance(model, DecisionTreeRegressor)
    train, rows = loans(0, 150, is_numeric), loans(1, count, is_numeric).drop(columns="town")
    rows.loc[3::7, "debt"] = np.nan
    model.fit(train[NUMBERS], train.y)
    rows.to_csv("q2.csv", index=False)
    tree = treeviz.build("q2.csv", model=model, tree=0)
    expected = treeviz.build(
        "q2.csv", model=treeviz.from_sklearn(model, train[NUMBERS], train.y, tree=0)
    )
    for node, other in zip(tree.nodes, expected.nodes, strict=True):
        assert (node.split, node.ids) == (other.split, other.ids)
        assert node.prediction == pytest.approx(other.prediction)
        assert node.gains == pytest.approx(other.gains)
    assert tree.training.classes.weight.tolist() == expected.training.classes.weight.tolist()
    assert tree.training.variance == pytest.approx(expected.training.variance)
    assert "counts and scores from q2.csv" in treeviz.explain(tree)
    treeviz.save(tree, "tree.json")
    pd.testing.assert_frame_equal(*(treeviz.predict(t, train) for t in ("tree.json", expected)))


@pytest.mark.parametrize(
    "for_numbers",
    [
        StandardScaler(),
        FunctionTransformer(np.log),
        make_pipeline(FunctionTransformer(np.log1p), StandardScaler()),
        PowerTransformer("box-cox"),
        PowerTransformer(),
    ],
    ids=str,
)
def test_thresholds_and_categories_that_a_few_rows_lack_are_still_the_models(for_numbers):
    train = loans(0, 300)
    X = train.drop(columns="y")
    model = piped(for_numbers).fit(X, train.y)
    rows = pd.DataFrame({"debt": [2, 2.1], "age": [44, 45], "town": "Cork", "y": ["bad", "good"]})
    tree = treeviz.build(rows, model=model)
    np.testing.assert_equal(tree.thresholds, treeviz.from_sklearn(model, X, train.y).thresholds)
    assert treeviz.predict(tree, X).prediction.tolist() == model.predict(X).tolist()


def test_a_new_class_is_shown_and_a_new_category_goes_as_in_the_pipeline(caplog):
    train, rows = loans(0, 300), loans(1, 40)
    rows.loc[:4, "town"], rows.loc[7, "y"] = "Derby", "lost"
    model = piped("passthrough").fit(train.drop(columns="y"), train.y)
    tree = treeviz.build(rows, model=model)
    assert 'never answers "lost"' in caplog.text and tree.root.weight == 40
    assert treeviz.predict(tree, rows).prediction.tolist() == model.predict(rows).tolist()
    with pytest.raises(treeviz.TreevizError, match="Derby"):
        treeviz.build(rows, model=piped("passthrough", "error").fit(train.iloc[:, :3], train.y))


def test_a_column_of_categories_may_be_empty():
    train, rows = loans(0, 300), loans(1, 40)
    model = piped("passthrough").fit(train.drop(columns="y"), train.y)
    tree = treeviz.build(rows.assign(town=np.nan), model=model)
    assert treeviz.predict(tree, rows).prediction.tolist() == model.predict(rows).tolist()


def test_a_threshold_that_no_row_reaches_is_written_short():
    model = DecisionTreeClassifier().fit(pd.DataFrame({"x": [1, 2, 3, 8.1, 8.2]}), [*"aaabc"])
    tree = treeviz.build(pd.DataFrame({"x": [1, 2], "y": [*"ab"]}), model=model)
    assert '≤ 8.15"' in treeviz.draw(tree, "mmd").decode()


def test_class_weights_are_not_bent_to_fit_other_rows():
    model = DecisionTreeClassifier(class_weight={"b": 2}).fit(pd.DataFrame({"x": [1, 9]}), [*"ab"])
    tree = treeviz.build(pd.DataFrame({"x": [2, 1, 3, 8], "y": [*"aaab"]}), model=model)
    assert tree.is_on_other_rows and tree.growth.class_weight == (1, 2)


def test_guesses_that_other_rows_cannot_prove_are_warned_of(caplog):
    train, rows = loans(0, 100), loans(1, 50).drop(columns="town")
    named = DecisionTreeClassifier(max_depth=2).fit(train[NUMBERS], train.y)
    treeviz.build(rows, model=named)
    assert not caplog.text
    treeviz.build(rows.assign(last_year=rows.y), model=named)
    assert 'of "y", "last_year", the last' in caplog.text
    treeviz.build(rows, model=named.fit(train[NUMBERS].to_numpy(), train.y))
    assert 'is given "debt", "age" in turn' in caplog.text


def test_the_training_rows_without_their_weights_do_not_pass_for_new_ones(caplog):
    train = loans(0, 100)
    model = DecisionTreeClassifier(max_depth=2).fit(train[NUMBERS], train.y, train.debt)
    assert not treeviz.build(train.assign(w=train.debt), model=model, weight="w").is_on_other_rows
    assert not caplog.text
    treeviz.evaluate(train, model=model)
    assert "seem to be the rows that the model was fitted on" in caplog.text


def test_what_the_model_did_not_record_is_not_guessed():
    train, rows = loans(0, 100), loans(1, 50)
    balanced = DecisionTreeClassifier(class_weight="balanced", max_depth=1)
    for model, target in [
        (balanced.fit(train[NUMBERS], train.y, sample_weight=train.debt), "y"),
        (DecisionTreeRegressor(criterion="poisson").fit(train[["age"]], train.debt), "debt"),
    ]:
        with pytest.raises(treeviz.TreevizError, match=r"does not record.*from_sklearn"):
            treeviz.build(rows, model=model, target=target)


@pytest.mark.parametrize("count", [3, 80])
def test_early_stopping_holds_out_none_of_them(count):
    train = loans(0, 200)
    model = HistGradientBoostingClassifier(max_iter=2, early_stopping=True, random_state=0)
    model.fit(train[NUMBERS], train.y)
    rows = loans(1, count).assign(y=np.resize(["bad", "good"], count))
    assert treeviz.build(rows, model=model, tree=1).root.n_samples == count


def test_a_step_that_cannot_be_undone_still_makes_the_rows_to_score():
    train, test = loans(0, 200), loans(1, 100)
    model = piped(PCA(1)).fit(train.drop(columns="y"), train.y)
    assert treeviz.evaluate(test, model=model).accuracy == pytest.approx(model.score(test, test.y))
    assert treeviz.evaluate(train, model=model).is_on_training_rows
    with pytest.raises(treeviz.TreevizError, match="If a step of a pipeline makes it"):
        treeviz.predict(treeviz.from_sklearn(model, train, train.y), test)


@pytest.mark.parametrize("towns", [["007", "07", "7"], ["AA", "Aa", "aa"]])
def test_a_files_cells_are_read_as_the_encoder_knows_them(towns):
    named = dict(zip(["Ayr", "Bath", "Cork"], towns, strict=True))
    train, test = loans(0, 200).replace(named), loans(1, 100).replace(named)
    model = piped("passthrough").fit(train.drop(columns="y"), train.y)
    test.to_csv("test.csv", index=False)
    accuracy = treeviz.evaluate("test.csv", model=model).accuracy
    assert accuracy == pytest.approx(model.score(test, test.y))


def test_classes_that_differ_only_in_case_take_the_flag_that_is_asked_for():
    rows = loans(0, 100).drop(columns="town").replace({"bad": "A", "good": "a"})
    model = DecisionTreeClassifier(max_depth=2).fit(rows[NUMBERS], rows.y)
    assert not treeviz.build(rows, model=model, keep_case=True).is_on_other_rows


def test_a_model_may_take_the_column_that_pandas_calls_unnamed():
    loans(0, 100).drop(columns="town").to_csv("rows.csv")
    rows = pd.read_csv("rows.csv")
    model = DecisionTreeClassifier().fit(rows.drop(columns="y"), rows.y)
    tree = treeviz.build("rows.csv", model=model)
    assert treeviz.predict(tree, rows).prediction.tolist() == rows.y.tolist()


def test_a_files_truths_and_a_frames_rows_with_no_target_keep_their_places():
    rows = loans(0, 200).assign(town=lambda rows: rows.town == "Ayr")
    model = DecisionTreeClassifier(max_depth=4).fit(rows[7:].drop(columns="y"), rows.y[7:])
    rows.loc[:6, "y"] = None
    rows.to_csv("rows.csv", index=False)
    for source in (rows, "rows.csv"):
        assert not treeviz.build(source, model=model).is_on_other_rows


@pytest.mark.parametrize("spelling", [str, str.upper])
def test_encoded_truths_are_the_models_however_a_file_spells_them(spelling):
    rows = loans(0, 200).assign(town=lambda rows: rows.town == "Ayr", y=lambda rows: rows.y < "c")
    X = rows.drop(columns="y")
    steps = make_column_transformer((OneHotEncoder(), ["town"]), remainder="passthrough")
    model = make_pipeline(steps, DecisionTreeClassifier(max_depth=4)).fit(X, rows.y)
    written = rows.assign(**rows[["town", "y"]].astype(str).map(spelling))
    written.to_csv("rows.csv", index=False)
    assert treeviz.evaluate("rows.csv", model=model).accuracy == pytest.approx(
        model.score(X, rows.y)
    )
    tree = treeviz.build("rows.csv", model=model)
    assert tree.schema.attributes[2].values == ("False", "True")
    found = duckdb.from_df(written).select(treeviz.draw(tree, "sql").decode()).fetchall()
    assert found == [(str(answer),) for answer in model.predict(X)]


def test_a_model_fitted_on_padded_cells_takes_their_file():
    rows = loans(0, 200).replace("Bath", "?")
    Path("rows.csv").write_text(rows.to_csv(index=False).replace(",", ", "), "utf-8", newline="")
    X = pd.read_csv("rows.csv")
    y = X.pop(" y")
    steps = make_column_transformer((OneHotEncoder(), [" town"]), remainder="passthrough")
    model = make_pipeline(steps, DecisionTreeClassifier(max_depth=4)).fit(X, y)
    assert treeviz.evaluate("rows.csv", model=model).accuracy == pytest.approx(model.score(X, y))


def test_a_new_class_leaves_the_model_its_rarer_class():
    rows, other = loans(0, 200), loans(1, 100)
    model = DecisionTreeClassifier(max_depth=2).fit(rows[NUMBERS], rows.y)
    other.loc[:4, "y"] = "withdrawn"
    result = treeviz.evaluate(other, model=model, target="y")
    risks = model.predict_proba(other[NUMBERS])[:, 0]
    assert result.auc == pytest.approx(roc_auc_score(other.y == "bad", risks))


def test_rows_that_count_in_the_shares_are_not_said_to_be_left_out(caplog):
    rows, other = loans(0, 200), loans(1, 100)
    model = DecisionTreeClassifier(max_depth=2).fit(rows[NUMBERS], rows.y)
    other.loc[:29, "y"] = None
    result = treeviz.evaluate(other, model=model, target="y")
    assert sum(leaf["samples"] for leaf in result.leaf_table) == 100
    assert "left out" not in caplog.text


def test_leaves_keep_their_numbers_where_rounding_split_a_pure_node():
    rows, other = loans(0, 200), loans(1, 50)
    weights = 0.37 * (1 + rows.index % 4)
    model = DecisionTreeClassifier(random_state=0).fit(rows[NUMBERS], rows.y, weights)
    own = treeviz.from_sklearn(model, rows[NUMBERS], rows.y, sample_weight=weights)
    assert len(own.nodes) < model.tree_.node_count
    tree = treeviz.build(other, model=model, target="y")
    assert treeviz.predict(tree, other).leaf.equals(treeviz.predict(own, other).leaf)


@pytest.mark.parametrize("offset", [100.3, 1e7 + 0.1])
def test_a_regression_trees_leaves_keep_their_numbers_and_answers_too(offset):
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 2)), columns=["a", "b"])
    y = 11.1 * (X.a > 0) + 7.7 * (X.b > 0.5) + offset
    model, other = DecisionTreeRegressor(random_state=0).fit(X, y), -X[:50]
    own = treeviz.from_sklearn(model, X, y)
    assert len(own.nodes) < model.tree_.node_count
    found = treeviz.predict(treeviz.build(other.assign(y=y), model=model, target="y"), other)
    assert found.leaf.equals(treeviz.predict(own, other).leaf)
    assert list(found.prediction) == pytest.approx(model.predict(other), rel=1e-12)


@pytest.mark.parametrize(
    "values",
    [
        np.array([0.1, 0.2, 0.3], dtype=np.float32),
        pd.to_datetime(["2020-01-01 10:31:07", "2020-01-01 11:00:01", "2020-03-01 00:00:00"]),
        pd.to_datetime(["2020-01-01", "2020-02-01", "2020-03-01"]).tz_localize("+08:00"),
    ],
)
def test_a_file_gives_an_encoder_its_categories_in_their_own_type(values, tmp_path):
    codes = np.arange(30) % 3
    rows = pd.DataFrame({"c": values[codes], "y": np.where(codes == 1, "a", "b")})
    model = make_pipeline(OneHotEncoder(handle_unknown="ignore"), DecisionTreeClassifier())
    model.fit(rows[["c"]], rows.y)
    rows.to_csv(file := tmp_path / "rows.csv", index=False)
    tree = treeviz.build(file, model=model, target="y")
    assert sorted(child.n_samples for child in tree.root.children) == [10, 20]
    assert list(treeviz.predict(tree, file).prediction) == list(model.predict(rows[["c"]]))
