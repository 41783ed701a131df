"""A tree as text: what is written is kept, what is open is grown, and mistakes name their line."""

import random
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor, export_text

import treeviz
from tests.support.paths import SAMPLES, WATERMELON
from treeviz import TreevizError
from treeviz.tree.condition import narrowest
from treeviz.tree.text import reader

pytestmark = pytest.mark.usefixtures("in_scratch_folder")

TENNIS = SAMPLES / "play_tennis.csv"
AGES = pd.DataFrame({"Age": [10, 20, 25, 30, 40, 50, 60, 70], "y": list("ppqqqqpq")})
AWKWARD = [
    *("<=50K", ">50K", "a: b", "x # y", "#1", 'say "hi"', "it's", "{a, b}", "a,b", "a -> b", "in"),
    *("a in b", "1 (2.0)", "| bar", "- dash", "back\\slash", "甲：乙", "“丙”", "two\nlines", "≤3"),
    *("class", "属于", "a  b", "a b", "not", "y"),
]


def written(data, text, encoding="utf-8", **options):
    Path("tree.txt").write_bytes(text.encode(encoding))
    return treeviz.build(data, model="tree.txt", **options)


def outline(tree):
    return [(node.path, node.split or node.prediction) for node in tree.nodes]


def mixed_table(seed, count=120, is_regression=False):
    draw = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "x": draw.normal(size=count).round(2),
            "c": draw.choice(list("pqrs"), count),
            "z": draw.integers(0, 30, count).astype(float),
            "d": draw.choice(list("uvw"), count),
        }
    )
    signal = table.x + (table.c == "p") + draw.normal(size=count)
    table = table.mask(draw.random(table.shape) < 0.05 * (seed % 2))
    return table.assign(y=signal if is_regression else np.where(signal > 0.3, "hi", "lo"))


@pytest.mark.parametrize("seed", range(12))
def test_random_trees_with_awkward_names_come_back(seed):
    pick, is_regression = random.Random(seed), seed % 4 == 3
    table = mixed_table(seed, 40, is_regression)
    for name in ["c", "d"] + ["y"] * (not is_regression):
        values = table[name].dropna().unique()
        table[name] = table[name].map(dict(zip(values, pick.sample(AWKWARD, 4), strict=False)))
    table.columns = pick.sample([name for name in AWKWARD if name != "a  b"], 5)
    algorithm = "cart" if is_regression else ("id3", "c4.5", "cart")[seed % 3]
    options = {"algorithm": algorithm, "target": table.columns[-1]}
    options["numeric"] = [table.columns[-1]] * is_regression
    tree = treeviz.build(table, **options)
    treeviz.save(tree, "tree.txt")
    again = treeviz.build(table, model="tree.txt", **options)
    assert outline(again) == outline(tree)
    assert not treeviz.diff(table, "tree.txt", **options).counts


@pytest.mark.parametrize(
    "cells",
    [
        [f"{n}.5%" for n in range(10, 18)],
        [f"${n},250" for n in range(1, 9)],
        [f"{n},125 kg" for n in range(8)],
        [f"{n}K" for n in range(61, 69)],
        [f"2025-03-{n}" for n in range(11, 19)],
        [f"2025-03-01 10:{n}" for n in range(11, 19)],
        [f"09:{n}" for n in range(11, 19)],
    ],
)
def test_units_dates_and_times_come_back(cells):
    table = AGES.assign(Age=cells)
    tree = treeviz.build(table)
    treeviz.save(tree, "tree.txt")
    again = treeviz.build(table, model="tree.txt")
    assert tree.root.threshold is not None
    assert [node.ids for node in again.nodes] == [node.ids for node in tree.nodes]
    assert not treeviz.diff(table, "tree.txt").counts


@pytest.mark.parametrize("value", ["上海\u3000浦东", "上海\n浦东", "上海＂浦东", "上海浦东＼"])
def test_only_the_awkward_character_of_a_value_is_escaped(value):
    table = pd.DataFrame({"城市": [value, "北京"] * 2, "y": list("pqpq")})
    tree = treeviz.build(table)
    treeviz.save(tree, "tree.txt")
    assert re.search("上海.*浦东", Path("tree.txt").read_text("utf-8"))
    assert outline(treeviz.build(table, model="tree.txt")) == outline(tree)


def test_empty_branches_and_a_single_leaf_come_back():
    for options in ({}, {"max_depth": 0}):
        tree = treeviz.build(WATERMELON, **options)
        treeviz.save(tree, "tree.txt")
        assert outline(treeviz.build(WATERMELON, model="tree.txt")) == outline(tree)


@pytest.mark.parametrize(
    "text",
    [
        "Outlook = Sunny\n  Humidity = High: No\n  Humidity = Normal: Yes\nOutlook = Overcast:\n",
        "outlook＝SUNNY：\r\n\thumidity == high -> no\r\n\tHumidity=Normal→Yes。  # why\r\n",
        "```\n- Outlook = “Sunny”\n\u3000\u3000- Humidity\xa0= 'High' => Play = No\n```",
        "Outlook = Rain\n|   Wind = Weak: Yes (3.0)\n|   Wind = Strong\n|   |   No\n",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_what_people_type_gives_the_textbook_tree(text, encoding):
    tree = treeviz.build(TENNIS)
    text = text.replace("Play =", f"{tree.schema.target} =")
    assert outline(written(TENNIS, text, encoding)) == outline(tree)


def test_chinese_from_windows_is_read():
    assert written(WATERMELON, "色泽＝青绿：是", "gbk").root.split == "色泽"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Outlok = Sunny", 'line 1: "Outlok" is no attribute. Did you mean "Outlook"?'),
        ("\nOutlook = Suny: No", 'line 2: "Outlook" has no value "Suny". Did you mean "Sunny"?'),
        ("Outlook = Sunny: Yess", 'Did you mean "Yes"?'),
        ("Outlook = Sunny\nWind = Weak", 'line 2: it asks "Wind", but line 1'),
        ("Outlook = Rain\nOutlook in {Rain, Sunny}", "line 2: its branch overlaps that of line 1"),
        ("Outlook = Sunny\n Outlook = Rain", 'line 2: no value of "Outlook" can come here'),
        ("Outlook = Sunny: No\n  Wind = Weak", "line 2: it is indented below a leaf"),
        ("Outlook = Sunny\nYes", "line 2: an answer stands beside branches"),
        ("Outlook in {Sunny, Rain, Overcast}", "leaves no value"),
        ("Outlook <= 3", "is a category"),
        ("Wind?", 'such as "Wind = Weak"'),
        ("# nothing", "holds no tree"),
    ],
)
def test_a_mistake_names_its_line(text, message):
    with pytest.raises(TreevizError, match=re.escape(message)):
        written(TENNIS, text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Age <= 30\nAge > 31", "same threshold"),
        ("Age < 30", 'Did you mean "Age <= 25"'),
        ("Age <= 30\n Age > 30", "line 2: line 1 has made this cut"),
        ("Age = 30", "is a number"),
        ("Age <= old: p", '"old" is not a number'),
        ("".join(f"{' ' * n}Age > {n}\n" for n in range(501)), "line 501: .* over 500 splits deep"),
        ("#" * 10_000_001, "over 10 MB"),
    ],
    ids=range(7),
)
def test_a_bad_threshold_or_size_is_refused(text, message):
    with pytest.raises(TreevizError, match=message):
        written(AGES, text)


def test_the_last_digit_of_a_given_number_is_known():
    tree = written(
        mixed_table(0, is_regression=True), "c = p: 2.50\nc = q: 19\nc = r: 1.0e3", numeric="y"
    )
    assert isinstance(tree.written, reader.WrittenTree)
    assert sorted(tree.written.last_digits[1:]) == [0.01, 1, 100]


def test_root_takes_a_condition_and_the_figure_names_the_winner():
    root = treeviz.build(AGES, root="Age <= 45").root
    assert (root.threshold, root.is_outscored, root.rival.threshold) == (45, True, 22.5)
    with pytest.raises(TreevizError, match="both give the first split"):
        written(AGES, "Age <= 3", root="Age")


def test_a_path_is_told_by_its_narrower_threshold_even_if_that_comes_first():
    node = written(AGES, "Age > 30\n  Age > 5:").root.children[1].children[1]
    assert narrowest(node.path)[0][">"].value == 30


def test_slides_do_not_say_that_a_given_split_won():
    treeviz.render(written(TENNIS, "Wind = Weak:\nWind = Strong:"), "slide.svg", steps=True)
    slides = "".join(path.read_text("utf-8") for path in Path().glob("slide*.svg"))
    assert "This split is given: Wind" in slides
    assert "highest gain" not in slides


def test_one_value_is_set_against_the_rest_only_under_binary_splits():
    assert len(written(TENNIS, "Outlook = Rain").root.children) == 3
    assert len(written(TENNIS, "Outlook != Rain").root.children) == 2
    assert len(written(TENNIS, "Outlook = Rain", algorithm="cart").root.children) == 2
    root = written(TENNIS, "Outlook = Rain\nOutlook = Sunny", algorithm="cart").root
    assert len(root.children) == 3
    assert root.candidates[0].division is None


EDITED = """\
z <= 14.25
  d in {u, v}
    d = u: ANSWER
  d = w
    d = w:
z > 14.25
  z <= 3
    c = p: ANSWER
    c = q
      x > 0
"""


@pytest.mark.parametrize("seed", [0, 1])
@pytest.mark.parametrize(
    "options",
    [
        {"max_depth": 1},
        {"algorithm": "c4.5"},
        {"algorithm": "c4.5", "splits": "binary"},
        {"algorithm": "cart"},
        {"algorithm": "cart", "alpha": 9},
        {"algorithm": "cart", "numeric": "y"},
        {"prune": "balanced"},
        {"prune": "pre"},
        {"prune": "post"},
    ],
    ids=str,
)
def test_what_is_given_outlasts_pruning_folds_and_saving(options, seed):
    options = dict(options)
    is_regression = "numeric" in options
    table, answer = mixed_table(seed, is_regression=is_regression), 7 if is_regression else "lo"
    if options.get("prune") in ("pre", "post"):
        options["validation"] = mixed_table(9)
    tree = written(table, EDITED.replace("ANSWER", str(answer)), **options)
    given = [node for node in tree.nodes if node.is_kept]
    assert [node.split for node in given if node.split] == list("zdddzcx")
    assert tree.root.threshold == 14.25
    assert [node.prediction for node in given if not node.split].count(answer) >= 2
    if "max_depth" in options:
        assert all(node.is_kept for node in tree.nodes if node.split)

    result = treeviz.evaluate(table, ["report.txt"], model="tree.txt", folds=3, **options)
    assert "kept in every fold" in Path("report.txt").read_text("utf-8")
    for prediction, _ in result.fold_predictions:
        folds = prediction.tree
        assert (folds.is_inner & ~folds.may_be_cut).sum() == 7 * folds.root_count
    assert result.curve.leaves.min() >= 8

    treeviz.save(tree, "tree.json")
    assert outline(treeviz.load("tree.json")) == outline(tree)
    treeviz.save(tree, "again.txt")
    assert outline(treeviz.build(table, model="again.txt", **options)) == outline(tree)
    if seed:
        treeviz.render(tree, ["tree.dot", "tree.html"])
        treeviz.explain(tree, "solution.txt")


@pytest.mark.parametrize("name", ["iris", "vote", "credit-g", "soybean"])
def test_wekas_trees_paste_in(shared, name):
    table, text = shared / "uci" / f"{name}.csv", shared / "weka_j48" / f"{name}.txt"
    pasted = treeviz.build(table, algorithm="c4.5", model=text)
    assert outline(pasted) == outline(treeviz.build(table, algorithm="c4.5"))


def test_a_given_root_leaves_c45s_raising_and_thresholds_as_they_were(shared):
    table = shared / "uci" / "credit-g.csv"
    tree = written(table, "checking_status = <0", algorithm="c4.5")
    assert any(node.origin == "raised" for node in tree.nodes)
    assert outline(tree) == outline(treeviz.build(table, algorithm="c4.5"))


@pytest.mark.parametrize("kind", [DecisionTreeClassifier, DecisionTreeRegressor])
def test_export_text_pastes_in(kind):
    table = mixed_table(0, is_regression=kind is DecisionTreeRegressor)
    features = pd.get_dummies(table.drop(columns="y"))
    model = kind(max_depth=5, random_state=0).fit(features, table.y)
    text = export_text(model, feature_names=list(features), decimals=6, show_weights=True)
    tree = written(table, text, numeric=["y"] * (kind is DecisionTreeRegressor))
    answers = treeviz.predict(tree, table)["prediction"]
    assert list(answers) == pytest.approx(list(model.predict(features)), abs=1e-6)


def test_an_imported_models_text_predicts_as_it_does():
    table = mixed_table(0)
    features = table.drop(columns="y")
    encoder = make_column_transformer((OneHotEncoder(), ["c", "d"]), remainder="passthrough")
    model = make_pipeline(encoder, DecisionTreeClassifier(random_state=0)).fit(features, table.y)
    treeviz.save(treeviz.from_sklearn(model, features, table.y), "tree.txt")
    others = mixed_table(2)
    answers = treeviz.predict(treeviz.build(table, model="tree.txt"), others)["prediction"]
    assert list(answers) == list(model.predict(others))


def test_a_learned_branch_for_missing_values_is_refused():
    table = mixed_table(1)
    model = DecisionTreeClassifier(max_depth=2).fit(table[["x"]], table.y)
    with pytest.raises(TreevizError, match=r"Save it as \.json"):
        treeviz.save(treeviz.from_sklearn(model, table[["x"]], table.y), "tree.txt")


def test_diff_tells_what_an_edit_costs_and_for_whom(cli):
    leaf = written(TENNIS, "Outlook = Overcast: No").root.children[1]
    assert leaf.outvoted_by == "Yes"
    report = cli("diff", str(TENNIS), "tree.txt").out
    assert "accuracy 100.0% → 71.4%" in report
    assert "Yes → No: D3, D7, D12, D13" in report
    assert treeviz.diff("tree.txt", TENNIS).old.root.is_kept
    with pytest.raises(TreevizError, match="needs its table"):
        treeviz.build("tree.txt")


@pytest.mark.parametrize(("sign", "first"), [("<", ("1",)), ("<=", ("1", "2"))])
def test_numbered_categories_are_compared_as_the_sign_says(sign, first):
    rows = pd.DataFrame({"Grade": [1, 2, 3] * 2, "y": list("pqqpqp")})
    assert written(rows, f"Grade {sign} 2").root.children[0].condition.value == first
