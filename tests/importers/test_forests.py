"""One tree of a forest is never passed off as the forest."""

import numpy as np
import pandas as pd
import pytest
import xgboost
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_breast_cancer, load_diabetes
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.impute import SimpleImputer
from sklearn.metrics import r2_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import treeviz
from tests.support.paths import ROOT

WHICH = "Tree 3: just one of the forest"


@pytest.fixture(scope="module")
def cancer():
    X, y = load_breast_cancer(return_X_y=True, as_frame=True)
    X, y = X.iloc[:, :6], y.map({0: "malignant", 1: "benign"})
    forest = RandomForestClassifier(9, max_depth=2, random_state=0).fit(X, y)
    return forest, X, y, treeviz.from_sklearn(forest, X, y, tree=3)


def drawn(tree, **options):
    return treeviz.draw(tree, format="mmd", **options).decode().replace("#37;", "%")


def test_agreement_is_counted_on_every_row(cancer):
    forest, X, _, tree = cancer
    expected = np.mean(treeviz.predict(tree, X).prediction == forest.predict(X))
    assert tree.growth.agreement == pytest.approx(expected) and expected < 1
    assert f"agrees with the whole forest on {expected:.1%}" in drawn(tree)


def test_agreement_on_numbers_is_r2():
    X, y = load_diabetes(return_X_y=True, as_frame=True)
    forest = RandomForestRegressor(5, max_depth=2, random_state=0).fit(X, y)
    tree = treeviz.from_sklearn(forest, X, y, tree=-1)
    expected = r2_score(forest.predict(X), treeviz.predict(tree, X).prediction)
    assert (tree.growth.tree_index, tree.growth.agreement) == (4, pytest.approx(expected))
    assert f"whole model says {forest.predict(X[:1])[0]:.1f}" in drawn(tree, case=X[:1])


@pytest.mark.parametrize(
    "command",
    [
        "render tree.json --detail minimal --title Mine -o out.svg",
        "render tree.json --detail compact --page a4 -o out.svg",
        "render tree.json --layout outline -o out.svg",
        "render tree.json -o out.html",
        "render tree.json -o out.mmd",
        "build tree.json",
        "build tree.json -o out.txt",
        "explain rows.csv --model tree.json",
        "rules tree.json",
        "rules tree.json -o out.sql",
        "rules tree.json -o out.csv",
        "predict tree.json rows.csv",
        "render rows.csv --model tree.json -o out.svg",
        "evaluate rows.csv --model tree.json",
        "evaluate rows.csv --model tree.json -o out.svg",
        "diff tree.json other.json",
        "diff other.json tree.json -o out.svg",
    ],
)
def test_every_output_says_which_tree_it_is(cli, cancer, tmp_path, monkeypatch, command):
    forest, X, y, tree = cancer
    monkeypatch.chdir(tmp_path)
    treeviz.save(tree, "tree.json")
    treeviz.save(treeviz.from_sklearn(forest, X, y, tree=0), "other.json")
    X.join(y).to_csv("rows.csv", index=False)
    result = cli(*command.split())
    files = [path.read_text("utf-8") for path in tmp_path.glob("out*") if path.suffix != ".csv"]
    assert WHICH in ("".join(files) or result.out + result.err)


def test_every_slide_says_which_tree_it_is(cancer, tmp_path):
    treeviz.render(cancer[-1], tmp_path / "slide.svg", steps=True)
    slides = [path.read_text("utf-8") for path in tmp_path.glob("*.svg")]
    assert slides and all("Tree 3: just one" in slide for slide in slides)


def test_a_tree_saved_in_format_2_says_which_it_is():
    tree = treeviz.load(ROOT / "tests/tree/format_2/imported_forest.json")
    assert "Tree 1: just one of a forest" in drawn(tree, detail="minimal")


def test_a_highlighted_sample_has_the_forests_answer(cancer):
    forest, X, _, tree = cancer
    sample = tree.root.ids[5]
    row = X.iloc[[int(sample) - 1]]
    answer = f"{forest.predict(row)[0]} ({forest.predict_proba(row).max():.1%})"
    assert f"The whole model says {answer}" in drawn(tree, highlight=sample)
    assert answer in treeviz.draw(tree, highlight=sample, layout="outline").decode()


def test_a_saved_tree_says_that_it_lacks_the_forest(cli, cancer, tmp_path):
    treeviz.save(cancer[-1], tmp_path / "tree.json")
    result = cli("predict", str(tmp_path / "tree.json"), "--case", "mean radius=12")
    assert "A saved tree cannot give the whole model's answer" in result.out


def test_a_pipeline_answers_a_case_as_it_predicts():
    random = np.random.default_rng(0)
    X = pd.DataFrame({"Sex": random.choice(["f", "m"], 200), "Age": random.uniform(1, 80, 200)})
    y = np.where((X.Sex == "f") ^ (X.Age < 20) ^ (random.random(200) < 0.2), "lived", "died")
    X.loc[::7, "Age"], X.loc[::9, "Sex"] = np.nan, np.nan
    steps = make_column_transformer(
        (make_pipeline(SimpleImputer(strategy="most_frequent"), OneHotEncoder()), ["Sex"]),
        (make_pipeline(SimpleImputer(), StandardScaler()), ["Age"]),
    )
    model = make_pipeline(steps, RandomForestClassifier(7, max_depth=3, random_state=0)).fit(X, y)
    tree = treeviz.from_sklearn(model, X, y, tree=2)
    for at in (1, 2, 7, 9):
        row = X.iloc[[at]]
        answer = f"{model.predict(row)[0]} ({model.predict_proba(row).max():.1%})"
        assert f"whole model says {answer}" in drawn(tree, case=row.iloc[0].dropna())


def test_a_case_gets_a_boosted_models_answer_and_this_trees_part(cancer):
    _, X, y, _ = cancer
    model = xgboost.XGBClassifier(n_estimators=5, max_depth=2, n_jobs=1).fit(X, y == "malignant")
    row = X.iloc[[40]]
    before, after = (model.predict(row, output_margin=True, iteration_range=(0, n)) for n in (2, 3))
    text = drawn(treeviz.from_sklearn(model, X, y == "malignant", tree=2), case=row)
    assert "Tree 2: just one of the model" in text
    assert f"({model.predict_proba(row).max():.1%})" in text
    assert f"this tree adds {(after - before).item():+.3f}" in text.replace("−", "-")


def test_a_pipeline_that_refuses_a_case_says_so():
    X, y = pd.DataFrame({"Sex": ["f", "m"] * 10, "Town": list("abcd") * 5}), [0, 1] * 10
    model = make_pipeline(OneHotEncoder(), RandomForestClassifier(3, random_state=0)).fit(X, y)
    tree = treeviz.from_sklearn(model, X, y, tree=0)
    assert "needs more of this case" in drawn(tree, case="Sex=f")
    assert "whole model says 0" in drawn(tree, case="Sex=f, Town=a")


def test_a_forest_given_as_the_model_says_which_tree_it_is(cancer):
    forest, X, y, tree = cancer
    built = treeviz.build(X.join(y), model=forest, tree=3)
    assert built.growth.agreement == tree.growth.agreement and WHICH in drawn(built)
