import csv
import io
import statistics
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import lightgbm
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.tree import DecisionTreeClassifier

import treeviz
from tests.support.awkward import AWKWARD
from tests.support.conditions import fits, ways_to_grow
from tests.support.paths import SAMPLES, TENNIS, WATERMELON
from tests.support.tables import learnable
from tests.support.tex import compile_tex
from treeviz.analyse.rules import rules_at

AGES = "age,y\n20.5,A\n24,A\n26,B\n30,B\n39,B\n41,A\n50,A\n60,A\n70,A"


def test_tennis_has_the_five_rules_of_the_book():
    assert [(str(rule), rule.weight, rule.precision) for rule in treeviz.rules(TENNIS)] == [
        ("Outlook=Overcast: Yes", 4, 1),
        ("Outlook=Sunny and Humidity=High: No", 3, 1),
        ("Outlook=Rain and Wind=Weak: Yes", 3, 1),
        ("Outlook=Sunny and Humidity=Normal: Yes", 2, 1),
        ("Outlook=Rain and Wind=Strong: No", 2, 1),
    ]


def test_sibling_leaves_share_a_rule_only_if_their_precision_is_the_same_too(table):
    counts = {"a": (3, 1), "b": (6, 2), "c": (2, 1), "d": (0, 1)}
    rows = "".join(f"{x},Y\n" * yes + f"{x},N\n" * no for x, (yes, no) in counts.items())
    found = treeviz.rules(table("x,y\n" + rows))
    assert [(str(rule), rule.weight, rule.precision) for rule in found] == [
        ("x in {a, b}: Y", 12, 3 / 4),
        ("x=c: Y", 3, 2 / 3),
        ("x=d: N", 1, 1),
    ]


def test_each_leaf_can_have_its_own_rule_even_an_empty_one():
    tree = treeviz.build(WATERMELON)
    found = {n: rules_at(tree, [n.number])[n.number] for n in tree.nodes if n.split is None}
    assert len(found) == 9 and sum(leaf.is_empty for leaf in found) == 1
    for leaf, rule in found.items():
        assert list(map(str, rule.conditions)) == list(map(str, leaf.path))
        assert (rule.prediction, rule.weight) == (leaf.prediction, leaf.weight)


def test_with_a_positive_class_each_leaf_has_a_rule_and_the_highest_rate_is_first(cli):
    options = "--max-depth", 1, "--positive", "no"
    assert cli("rules", TENNIS, *options).out.splitlines()[1:] == [
        "  If Outlook = Sunny, then No (5 samples, rate of No 60.0%)",
        "  If Outlook = Rain, then Yes (5 samples, rate of No 40.0%)",
        "  If Outlook = Overcast, then Yes (4 samples, rate of No 0.0%)",
    ]
    assert (
        "| Outlook = Rain | Yes | 5 | 40.0% |"
        in cli("rules", TENNIS, *options, "--format", "md").out
    )
    listed = pd.read_csv(io.StringIO(cli("rules", TENNIS, *options, "--format", "csv").out))
    predicted = treeviz.predict(TENNIS, TENNIS, max_depth=1).groupby("leaf")["p(No)"].first()
    assert listed.set_index("leaf").rate.to_dict() == pytest.approx(predicted.to_dict())


def test_on_other_rows_the_rules_count_them_but_the_sql_is_the_models(cli, table):
    cli("build", TENNIS, "--max-depth", 1, "-o", "tree.json")
    days = pd.read_csv(TENNIS)[:4].assign(Outlook=["Rain", "Rain", "Rain", "Fog"])
    on_days = "rules", table(days.to_csv(index=False)), "--model", "tree.json"
    out = cli(*on_days, "--positive", "No").out
    assert "If Outlook = Rain, then Yes (3 samples, rate of No 66.7%)" in out
    assert "If Outlook = Sunny, then No (no samples)" in out and "1 sample has a new value" in out
    for returns in "answer", "leaf", "probability":
        as_sql = "--format", "sql", "--returns", returns
        assert cli(*on_days, *as_sql).out == cli("rules", "tree.json", *as_sql).out != ""


def test_two_thresholds_are_one_span(cli, table):
    assert "If 25 < age ≤ 40, then B (3 samples, precision 100.0%)" in cli("rules", table(AGES)).out


def test_a_tree_of_one_leaf_has_one_rule(cli):
    assert "Always Yes (14 samples, precision 64.3%)" in cli("rules", TENNIS, "--max-depth", 0).out


def test_the_ten_points_give_the_means_of_the_book(cli):
    points = SAMPLES / "ten_points.csv"
    out = cli("rules", points, "--target", "y", "--max-depth", 1).out
    assert "If x ≤ 6.5, then 6.24 (6 samples" in out and "If x > 6.5, then 8.91 (4 samples" in out


@given(learnable(classes=(0, 2, 3), holes=[0], weighted=[False], rows=(60, 15)), st.data())
def test_each_row_fits_one_rule_which_says_what_predict_does(made, data):
    is_regression = "y" in made.options["numeric"]
    tree = made.build(**data.draw(ways_to_grow(is_regression)))
    rules, answers = treeviz.rules(tree), treeviz.predict(tree, made.frame).prediction
    for row, answer in zip(made.rows, answers, strict=True):
        assert [rule.prediction for rule in rules if fits(row, rule.conditions)] == [answer]
    for rule in rules:
        targets = [row["y"] for row in made.rows if fits(row, rule.conditions)]
        assert rule.weight == len(targets)
        if targets and is_regression:
            assert rule.spread == pytest.approx(statistics.pstdev(targets), abs=1e-9)
        elif targets:
            assert rule.precision == pytest.approx(targets.count(rule.prediction) / len(targets))
        tests = [(each.attribute, each.op) for each in rule.conditions]
        assert len(tests) == len(set(tests))
    assert [rule.weight for rule in rules] == sorted((r.weight for r in rules), reverse=True)


def test_a_saved_tree_gives_the_rules_of_its_table(cli):
    cli("build", WATERMELON, "-o", "tree.json")
    out = cli("rules", "tree.json", "--lang", "zh").out
    assert out == cli("rules", WATERMELON, "--lang", "zh").out and "若 纹理 = 模糊，则 否" in out


def test_every_format_takes_class_names(cli):
    paths = [f"rules.{extension}" for extension in ("txt", "md", "tex", "csv", "sql")]
    outputs = [part for path in paths for part in ("-o", path)]
    assert cli("rules", TENNIS, "--class-names", "Yes=play,No=rest", *outputs).status == 0
    for text in (Path(path).read_text("utf-8") for path in paths):
        assert "rest" in text and "Yes" not in text
    first = pd.read_csv("rules.csv").iloc[0].tolist()
    assert first == ["Outlook = Overcast", "play", 4, 1, 4]
    assert "| Outlook = Overcast | play | 4 | 100.0% |" in Path("rules.md").read_text("utf-8")


def test_the_latex_compiles_with_its_signs(cli, table):
    source = cli("rules", table(AGES.replace("age", "R&D")), "--format", "tex").out
    assert "25<R&D≤40" in compile_tex("pdflatex", source)[0]


def test_no_value_is_cut_short_or_becomes_a_formula(cli):
    values = [*AWKWARD, "x" * 100]
    pd.DataFrame({"=a": [*values, "z"] * 2, "y": [*["=1+1"] * len(values), "B"] * 2}).to_csv(
        "t.csv", index=False
    )
    out = cli("rules", "t.csv", "--format", "csv", "--categorical", "=a").out
    _, first, _ = csv.reader(io.StringIO(out))
    assert first[:2] == ["'=a in {" + ", ".join(values) + "}", "'=1+1"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-o", "rules.svg"], "txt, md, tex, docx, pdf, csv, sql"),
        (["-o", "table.csv"], "table.csv"),
    ],
)
def test_a_bad_output_gets_one_line(cli, table, arguments, message):
    result = cli("rules", table(AGES), *arguments)
    assert result.status == 2 and message in result.err and Path("table.csv").read_text() == AGES


def test_an_imported_models_rule_says_that_it_takes_missing_values(cli):
    rows, targets = pd.DataFrame({"age": [1, 2, 8, 9, None]}), list("AABBB")
    tree = treeviz.from_sklearn(DecisionTreeClassifier().fit(rows, targets), rows, targets)
    treeviz.save(tree, "tree.json")
    assert cli("rules", "tree.json").out.splitlines()[1:] == [
        "  If (age > 5 or missing), then B (3 samples, precision 100.0%)",
        "  If age ≤ 5, then A (2 samples, precision 100.0%)",
    ]
    assert "If (age > 5 or missing), then B" in cli("predict", "tree.json", "--case", "age=?").out


def test_a_missing_value_fits_one_rule_though_every_split_names_a_branch_for_it(table):
    # Format 1 names one even at a split that a missing value cannot reach.
    tree = treeviz.build(table(AGES))
    for branch in (0, 1):
        splits = replace(tree.splits, missing_branch=np.full(len(tree.splits), branch))
        model = replace(tree, splits=splits, growth=replace(tree.growth, incomplete=("age",)))
        assert sum(rule.takes_missing == ("age",) for rule in treeviz.rules(model)) == 1


def test_the_spread_of_leaves_that_share_an_answer_is_that_of_all_their_samples(table):
    Path("tree.txt").write_text("x = a: 1\nx = b: 1\nx = c: 2\n")
    rows = table("x,y\na,0.5\na,1.5\nb,6.5\nb,8.5\nc,2.5")
    rule = treeviz.rules(rows, model="tree.txt", numeric=["y"])[0]
    assert rule.spread == pytest.approx(statistics.pstdev([0.5, 1.5, 6.5, 8.5]))


def test_rules_as_csv_need_no_pandas():
    code = "import sys, treeviz; treeviz.rules(sys.argv[1], 'r.csv'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code, TENNIS], text=True).split()
    assert "pandas" not in loaded and "Outlook = Overcast,Yes,4,1.0,4" in Path("r.csv").read_text()


def test_a_rule_that_no_number_fits_is_for_the_missing_alone():
    X = pd.DataFrame({"x": [1.0] * 30 + [2.0] * 10 + [np.nan] * 10})
    y = pd.Series([0.0] * 30 + [9.0] * 10 + [7.0] * 10, name="y")
    model = lightgbm.LGBMRegressor(n_estimators=1, min_child_samples=5, verbose=-1).fit(X, y)
    treeviz.rules(treeviz.from_sklearn(model, X, y, tree=0), "rules.txt")
    assert "If x is missing, then" in Path("rules.txt").read_text("utf-8")


def test_a_threshold_of_two_splits_has_the_digits_that_the_closer_needs():
    middle, step = 1.2578125, 2**-20
    x = [middle - 1, middle + 1, middle - step, middle + step]
    rules = treeviz.rules(pd.DataFrame({"a": list("ppqq"), "x": x, "y": list("ABBA")}), root="a")
    shown = [float(rule.conditions[1].value_text) for rule in rules if "a=q" in str(rule)]
    assert shown == pytest.approx([middle] * 2, abs=step)


def test_leaves_share_no_rule_where_other_rows_tell_them_apart(table):
    tree = treeviz.build(table("x,y\na,Y\nb,Y\nc,N"))
    rules = treeviz.rules(table("x,y\na,Y\nb,N\nc,N", "other.csv"), model=tree)
    assert [rule.precision for rule in rules] == [1, 0, 1]
