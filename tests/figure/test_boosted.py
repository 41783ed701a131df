"""What a reader sees of one tree of a boosted model, against XGBoost's own numbers."""

import html
import re
import sqlite3

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import treeviz
from treeviz.figure.charts.chart import Chart
from treeviz.figure.charts.threshold import Histogram
from treeviz.figure.themes import THEMES
from treeviz.figure.tree_subject import TreeSubject
from treeviz.options.declarations import DrawOptions, RulesOptions
from treeviz.options.option import resolve
from treeviz.output.sql.query import to_sql

xgboost = pytest.importorskip("xgboost")

KINDS = ["two", "three", "number"]
INDEX = 4


def fitted(kind, **settings):
    """Give the rows, the tree, XGBoost's table of its nodes, and what it adds for each row."""
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.integers(0, 30, (300, 3)).astype(float), columns=["a", "b", "c"])
    y = (X.a + X.b / 2 + random.normal(0, 4, 300)).rename("y")
    X.loc[::7, "b"] = np.nan
    if kind != "number":
        y = pd.qcut(y, 2 if kind == "two" else 3, labels=False)
    maker = xgboost.XGBRegressor if kind == "number" else xgboost.XGBClassifier
    model = maker(n_estimators=5, max_depth=2, n_jobs=1, **settings).fit(X, y)
    nodes = model.get_booster().trees_to_dataframe().query(f"Tree == {INDEX}").set_index("Node")
    added = nodes.Gain[model.apply(X)[:, INDEX].astype(int)].to_numpy()
    return X, treeviz.from_sklearn(model, X, y, tree=INDEX), nodes, added


def sql_of(tree, **options):
    return to_sql(tree, resolve(RulesOptions, options))


def figure_of(tree, **options):
    subject = TreeSubject(tree, resolve(DrawOptions, options)).drawn_at("full")
    return subject.figure_of(subject.select())


@pytest.mark.parametrize("kind", KINDS)
def test_predict_rules_and_sql_give_what_the_tree_adds_after_saving(kind, tmp_path):
    X, tree, _, added = fitted(kind)
    treeviz.save(tree, tmp_path / "tree.json")
    loaded = treeviz.load(tmp_path / "tree.json")
    assert treeviz.draw(loaded) == treeviz.draw(tree)
    predicted = treeviz.predict(loaded, X)
    assert list(predicted.columns[3:]) == ["adds_to_score", "leaf"]
    assert predicted.adds_to_score.to_numpy() == approx(added, rel=1e-5)
    rules = treeviz.rules(loaded)
    assert sorted(rule.prediction for rule in rules) == approx(np.unique(added), rel=1e-5)
    assert {rule.precision for rule in rules} == {None}
    database = sqlite3.connect(":memory:")
    X.to_sql("t", database)
    found = database.execute(f"SELECT {sql_of(loaded)} FROM t").fetchall()
    database.close()
    assert np.ravel(found) == approx(added, rel=1e-5)


@pytest.mark.parametrize("kind", KINDS)
def test_importances_are_shares_of_the_models_gains(kind):
    _, tree, nodes, _ = fitted(kind)
    gains = nodes.query("Feature != 'Leaf'").groupby("Feature").Gain.sum()
    shares = (gains / gains.sum()).reindex(list("abc"), fill_value=0)
    assert tree.importances == approx(shares.to_dict(), rel=1e-4)


@pytest.mark.parametrize("kind", KINDS)
def test_a_card_has_the_models_gain_and_bars_in_proportion(kind):
    _, tree, nodes, _ = fitted(kind)
    root = figure_of(tree).cards[0]
    gains = np.array([float(row.values[0]) for row in root.rows])
    assert (root.headings, root.impurity) == (("gain",), "")
    assert gains[[row.wins for row in root.rows]] == approx([nodes.Gain[0]], rel=1e-3)
    assert [row.bar for row in root.rows] == approx(gains / gains.max(), abs=1e-3)


@pytest.mark.parametrize(
    ("kind", "line", "below", "above"),
    [
        ("two", "round 4: a leaf adds to the log-odds of 1", "towards 0", "towards 1"),
        ("three", "round 1: a leaf adds to the score of 1", "away from 1", "towards 1"),
        ("number", "round 4: a leaf adds to the predicted y", "", ""),
    ],
)
def test_a_leaf_says_what_it_adds_and_is_shaded_by_it(kind, line, below, above):
    _, tree, _, added = fitted(kind)
    figure = figure_of(tree)
    assert f"Boosting {line}" in figure.subtitles
    leaves = [card for card in figure.cards if card.kind == "leaf"]
    assert sorted(float(leaf.title) for leaf in leaves) == approx(np.unique(added), abs=0.05)
    for leaf in leaves:
        value = float(leaf.title)
        assert leaf.towards == (above if value > 0 else below)
        assert leaf.colour == figure.sides[value > 0].colour
        assert leaf.strength == approx(abs(value) / abs(added).max(), abs=0.02)


@pytest.mark.parametrize("kind", KINDS)
def test_a_charts_curve_peaks_at_the_models_gain(kind):
    _, tree, _, _ = fitted(kind, tree_method="exact")
    writer = TreeSubject(tree, resolve(DrawOptions, {})).writer
    for node in (node for node in tree.nodes if node.split):
        _, scores, is_allowed = Histogram(Chart(node, writer), THEMES["default"], 10).scores()
        assert max(scores[is_allowed]) == approx(node.gains[node.split], rel=1e-4)


def test_a_charts_key_does_not_call_a_boosted_gain_an_information_gain():
    svg = treeviz.draw(fitted("two")[1], charts=True, lang="zh", depth=1).decode()
    assert "曲线" in svg and "信息增益" not in svg


def test_a_threshold_is_written_as_the_library_has_it():
    _, tree, nodes, _ = fitted("two")
    name, bound = nodes.Feature[0], f"{nodes.Split[0]:g}"
    figure = figure_of(tree)
    assert f"{name} < {bound}" in [row.name for row in figure.cards[0].rows]
    branches = [
        card.branch for card, at in zip(figure.cards, figure.parents, strict=True) if at == 0
    ]
    assert branches == [f"< {bound}", f"≥ {bound}"]


def test_without_gradients_only_winners_show_even_after_saving(tmp_path):
    tree = fitted("number", objective="reg:absoluteerror")[1]
    treeviz.save(tree, tmp_path / "tree.json")
    figure = figure_of(treeviz.load(tmp_path / "tree.json"))
    assert {row.wins for card in figure.cards for row in card.rows} == {True}
    assert b"Curve" not in treeviz.draw(tree, charts=True)


@pytest.mark.parametrize("options", [{}, {"layout": "outline"}])
def test_the_heading_says_why_a_loser_may_lead(options):
    svg = treeviz.draw(fitted("two", colsample_bytree=0.5)[1], **options).decode()
    text = html.unescape(" ".join(re.findall(r">([^<]+)</text>", svg))).replace("\xa0", " ")
    assert "A loser may lead" in text
    assert "sampled columns" in text


@pytest.mark.parametrize("output_format", ["mermaid", "html"])
def test_other_formats_say_which_class_a_leaf_favours(output_format):
    assert "偏向 1" in treeviz.draw(fitted("two")[1], output_format, lang="zh").decode()


@pytest.mark.parametrize(
    "use",
    [
        lambda tree, X, folder: treeviz.explain(tree),
        lambda tree, X, folder: treeviz.evaluate(tree),
        lambda tree, X, folder: treeviz.evaluate(X, model=tree),
        lambda tree, X, folder: treeviz.build(X, model=tree),
        lambda tree, X, folder: treeviz.stability(tree),
        lambda tree, X, folder: treeviz.diff(tree, tree),
        lambda tree, X, folder: treeviz.draw(tree, stability=True),
        lambda tree, X, folder: treeviz.draw(tree, positive="1"),
        lambda tree, X, folder: sql_of(tree, returns="probability"),
        lambda tree, X, folder: treeviz.render(tree, folder / "a.pdf", steps=True),
        lambda tree, X, folder: treeviz.save(tree, folder / "a.txt"),
    ],
)
def test_what_would_be_wrong_is_refused(use, tmp_path):
    X, tree, _, _ = fitted("two")
    with pytest.raises(treeviz.TreevizError, match="not for one tree of a boosted model: "):
        use(tree, X, tmp_path)


@pytest.mark.parametrize(("kind", "classes"), [("two", 2), ("number", 0)])
def test_the_explorer_opens_on_a_lower_node(kind, classes):
    page = treeviz.draw(fitted(kind)[1], "html", node=2).decode()
    legend = re.search(r'"legend":\[(.*?)\]', page)[1]
    assert legend.count('"text"') == classes
