"""An imitation grows on a model's predictions, and says so."""

import numpy as np
import pandas as pd
import pytest
import xgboost
from sklearn.datasets import load_diabetes, load_iris
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier

import treeviz
from treeviz import TreevizError


class Rule:
    def predict(self, rows):
        return np.where((rows["Age"] > 40) & (rows["Smokes"] == "yes"), "high", "low")


@pytest.fixture
def people():
    random = np.random.default_rng(0)
    cells = {"Age": random.integers(20, 60, 300), "Smokes": random.choice(["yes", "no"], 300)}
    return pd.DataFrame(cells | {"Risk": random.choice(["high", "low"], 300)})


@pytest.fixture(scope="module")
def iris():
    X, y = load_iris(return_X_y=True, as_frame=True)
    return X, y, RandomForestClassifier(10, random_state=0).fit(X, y)


def test_it_finds_a_models_rule_whatever_the_true_classes(people):
    tree = treeviz.build(people, model=Rule(), imitate=True, target="Risk")
    assert (treeviz.predict(tree, people).prediction == Rule().predict(people)).all()
    assert (tree.schema.target, tree.schema.names) == ("predicted Risk", ["Age", "Smokes"])
    assert (len(tree.nodes), tree.growth.agreement) == (5, 1)
    drawn = treeviz.draw(tree, detail="minimal", title="Mine", format="mmd").decode()
    assert "Imitates Rule" in drawn and "not the true ones" in drawn and "did not grow on" in drawn


def test_a_file_gives_the_tree_that_its_frame_gives(people, tmp_path):
    people["Age"] += 0.5
    people.to_csv(tmp_path / "people.csv", sep=";", decimal=",", index=False)
    trees = [
        treeviz.build(rows, model=Rule(), imitate=True, target="Risk")
        for rows in (people, tmp_path / "people.csv")
    ]
    assert not treeviz.diff(*trees).counts


def test_agreement_is_measured_on_rows_that_it_did_not_grow_on():
    random = np.random.default_rng(0)
    X = random.random((200, 3))
    noise = KNeighborsClassifier(1).fit(X, random.integers(0, 2, 200))
    tree = treeviz.build(X, model=noise, imitate=True, prune="none", max_depth=50)
    assert (treeviz.predict(tree, X).prediction.astype(int) == noise.predict(X)).all()
    assert 0.35 < tree.growth.agreement < 0.65


def test_a_column_that_the_model_never_saw_is_no_attribute(iris):
    X, y, forest = iris
    tree = treeviz.build(X.join(y), model=forest, imitate=True)
    assert tree.schema.names == list(X.columns) and tree.schema.classes == ("0", "1", "2")
    assert tree.growth.prune == "cost" and max(node.depth for node in tree.nodes) <= 3


def test_a_forests_tree_stands_for_its_forest_until_it_is_saved(iris, tmp_path):
    X, y, forest = iris
    one = treeviz.from_sklearn(forest, X, y, tree=1)
    trees = [treeviz.build(X, model=model, imitate=True) for model in (one, forest)]
    assert not treeviz.diff(*trees).counts
    treeviz.save(one, tmp_path / "one.json")
    with pytest.raises(TreevizError, match="needs the whole model"):
        treeviz.build(X, model=tmp_path / "one.json", imitate=True)


def test_numbers_are_imitated_and_evaluate_gives_the_headings_r2(tmp_path):
    X, y = load_diabetes(return_X_y=True, as_frame=True)
    forest = RandomForestRegressor(10, max_depth=3, random_state=0).fit(X, y)
    result = treeviz.evaluate(X, tmp_path / "out.txt", model=forest, imitate=True)
    assert result.tree.root.mean == pytest.approx(forest.predict(X).mean())
    assert result.tree.growth.agreement == pytest.approx(result.r2)
    assert "the numbers are its predictions" in (tmp_path / "out.txt").read_text("utf-8")


def test_a_report_does_not_call_the_models_classes_actual(iris, tmp_path):
    X, _, forest = iris
    treeviz.evaluate(X, tmp_path / "out.txt", model=forest, imitate=True)
    report = (tmp_path / "out.txt").read_text("utf-8")
    assert report.count("Imitates") == 1 and "model \\ this tree" in report
    assert "actual" not in report and "accuracy" not in report


def test_a_saved_imitation_is_still_one(iris, tmp_path):
    X, _, forest = iris
    treeviz.save(treeviz.build(X, model=forest, imitate=True), tmp_path / "tree.json")
    drawn = treeviz.draw(tmp_path / "tree.json", lang="zh", format="mmd").decode()
    assert "模仿 RandomForestClassifier" in drawn


@pytest.mark.parametrize("has_target", [True, False])
def test_a_boosted_models_file_is_imitated_with_or_without_the_target(people, tmp_path, has_target):
    X = people[["Age", "Smokes"]].astype({"Smokes": "category"})
    people["Risk"] = Rule().predict(people)
    model = xgboost.XGBClassifier(n_estimators=9, enable_categorical=True, n_jobs=1)
    model.fit(X, people["Risk"] == "low").save_model(tmp_path / "model.json")
    (people if has_target else X).to_csv(tmp_path / "rows.csv", index=False)
    tree = treeviz.build(tmp_path / "rows.csv", model=tmp_path / "model.json", imitate=True)
    names = np.array(["high", "low"] if has_target else ["0", "1"])
    assert (treeviz.predict(tree, X).prediction == names[model.predict(X)]).all()


def test_a_column_that_the_model_takes_can_be_kept_out_of_the_tree(iris):
    X, _, forest = iris
    tree = treeviz.build(X, model=forest, imitate=True, ignore=[X.columns[3]])
    assert tree.schema.names == list(X.columns[:3])
    assert list(tree.samples.classes) == list(forest.predict(X))


def test_a_file_that_declares_the_true_target_is_imitated(people, tmp_path):
    header = "@relation r\n@attribute Age numeric\n@attribute Smokes {yes,no}\n"
    header += "@attribute Risk {high,low}\n@data\n"
    (tmp_path / "t.arff").write_text(header + people.to_csv(header=False, index=False), "utf-8")
    tree = treeviz.build(tmp_path / "t.arff", model=Rule(), imitate=True, target="Risk")
    assert (treeviz.predict(tree, people).prediction == Rule().predict(people)).all()


def test_what_cannot_be_imitated_is_refused(iris):
    X, y, forest = iris
    on_array = LogisticRegression(max_iter=500).fit(X.to_numpy(), y)
    for options, message in [
        ({}, "needs the model"),
        ({"model": forest, "tree": 1}, "Leave one out"),
        ({"model": object()}, "anything with predict"),
        ({"model": on_array, "ignore": ["target", X.columns[0]]}, "takes 4 columns"),
        ({"model": LogisticRegression()}, "not fitted"),
    ]:
        with pytest.raises(TreevizError, match=message):
            treeviz.build(X.join(y), imitate=True, **options)


def test_a_flag_decides_whether_whole_numbers_are_classes(people):
    class Decade:
        def predict(self, rows):
            return rows["Age"] // 10

    options = {"model": Decade(), "imitate": True, "target": "Risk"}
    assert treeviz.build(people, **options).schema.classes
    assert not treeviz.build(people, numeric="Risk", **options).schema.classes
