import json
import re

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier

import treeviz
from tests.support.diffs import frame, summary
from tests.support.paths import ROOT, TENNIS

FORMAT_1 = ROOT / "tests" / "tree" / "format_1"


def saved(rows, name, **options):
    treeviz.save(treeviz.build(rows, **options), name)
    return name


def test_a_moved_value_keeps_the_branches_aligned(cli):
    old, new = frame("a y;p A;p A;q A;r B;r B"), frame("a y;r B;r B;q B;p A;p A")
    diff = treeviz.diff(old, new, splits="binary")
    assert summary(diff, ["numbers"]) == [("division", "")]
    assert diff.changes[0].moved_values == ["q"] and list(map(str, diff.rules)) == ["a=q: A -> B"]
    files = saved(old, "a.json", splits="binary"), saved(new, "b.json", splits="binary")
    assert "division at the root (#1): a in {p, q} → {p}" in cli("diff", *files).out
    assert "改变去向的取值：q" in cli("diff", *files, "--lang", "zh").out
    change = json.loads(cli("diff", *files, "--json").out)["changes"][0]
    assert (change["old"]["division"], change["moved_values"]) == ([["p", "q"], ["r"]], ["q"])
    assert "new division" in treeviz.draw(diff, "mmd").decode()


def test_a_value_that_a_node_never_saw_stops_there():
    old, new = frame("a y;p A;p A;q B"), frame("a y;p A;p A;q B;r B")
    diff = treeviz.diff(old, new, splits="binary")
    assert list(map(str, diff.rules)) == ["a=r: A -> B"]


def test_like_sets_disagree_on_a_value_that_both_nodes_never_saw():
    others = ";".join(f"z {value} C" for value in "pqrpqrpqr")
    old, new = (frame(f"g a y;x p A;x q B;x {more};{others}") for more in ("p A", "q B"))
    diff = treeviz.diff(old, new, splits="binary")
    assert summary(diff, ["numbers"]) == []
    assert list(map(str, diff.rules)) == ["g=x and a=r: A -> B"]


def test_two_values_split_alike_in_two_ways_but_three_do_not(cli):
    two, three = frame("a y;p A;q B"), frame("a y;p A;q B;r B")
    assert treeviz.diff(treeviz.build(two), two, splits="binary").changes == []
    files = saved(three, "a.json"), saved(three, "b.json", splits="binary")
    out = cli("diff", *files).out
    assert "a? (branches: 3 → 2)" in out and "predict the same everywhere" in out


@pytest.mark.parametrize(
    ("old", "new", "aspects"),
    [
        ({}, {"algorithm": "c4.5"}, ["algorithm"]),
        ({"algorithm": "c4.5"}, {"algorithm": "cart"}, ["algorithm"]),
        ({}, {"algorithm": "cart", "splits": "multiway", "min_leaf": 3}, ["algorithm", "min_leaf"]),
        ({}, {"prune": "cost"}, ["prune"]),
        ({"algorithm": "c4.5"}, {"algorithm": "c4.5", "confidence": 0.1}, ["confidence"]),
    ],
)
def test_options_that_follow_from_the_algorithm_are_not_listed(old, new, aspects):
    diff = treeviz.diff(treeviz.build(TENNIS, **old), treeviz.build(TENNIS, **new))
    assert [each.aspect for each in diff.differences] == aspects


def test_a_leaf_says_how_far_its_mean_moved(cli, table):
    rows = "id,a,y\ns,p,1.5\nt,p,2.5\nu,q,10.5\nv,q,{}"
    files = table(rows.format(11.5), "a.csv"), table(rows.format(14.5), "b.csv")
    diff = treeviz.diff(*files, target="y")
    assert summary(diff) == [("numbers", ""), ("mean", "a=q")]
    assert (diff.changes[0].reclassed, diff.changes[1].shift) == ({"v": (11.5, 14.5)}, 1.5)
    assert [(flip.id, flip.shift) for flip in diff.flips] == [("u", 1.5), ("v", 1.5)]
    assert list(map(str, diff.rules)) == ["a=q: 11 -> 12.5"]
    out = cli("diff", *files, "--target", "y").out
    assert "2 predictions move, by 1.50 on average\n  11.00 → 12.50 (+1.50): u, v" in out
    report = json.loads(cli("diff", *files, "--target", "y", "--json").out)
    assert [report[part][-1]["shift"] for part in ("changes", "flips", "rules")] == [1.5] * 3
    assert "11.00 → 12.50" in treeviz.draw(diff, "mmd", lang="zh").decode()


def test_reordered_rows_move_no_mean():
    random = np.random.default_rng(0)
    rows = pd.DataFrame({"a": random.choice([*"pqr"], 3000), "y": random.normal(0, 1e6, 3000)})
    assert treeviz.diff(rows, rows[::-1].reset_index(drop=True), target="y").changes == []


def test_numbers_and_classes_are_not_compared():
    rows = frame("a y;p 1;q 2")
    trees = (treeviz.build(rows, target="y", **{kind: "y"}) for kind in ("numeric", "categorical"))
    with pytest.raises(treeviz.TreevizError, match="as a number, and the other as classes"):
        treeviz.diff(*trees)


def test_two_grown_trees_match_their_columns_as_predict_does():
    old, new = treeviz.build(frame("B Y;p k;q m;q m")), treeviz.build(frame("b y;p m;q k;q k"))
    diff = treeviz.diff(old, new)
    assert diff.differences == [] and list(map(str, diff.rules)) == ["b=q: m -> k", "b=p: k -> m"]


@pytest.mark.parametrize("order", [1, -1])
def test_percentages_of_format_1_are_those_of_today(order):
    sides = [FORMAT_1 / "percent.json", saved(FORMAT_1 / "rates.csv", "new.json")]
    diff = treeviz.diff(*sides[::order])
    assert (diff.changes, diff.rules) == ([], [])
    assert str(diff.old.nodes[1].condition) == str(diff.new.nodes[1].condition)


def test_a_rule_keeps_its_unit():
    old, new = frame("x y;10% A;20% B"), frame("x y;10% A;40% B")
    assert list(map(str, treeviz.diff(old, new).rules)) == ["x>15% and x<=25%: B -> A"]


def test_two_units_are_stated_and_no_rule_is_made_up(cli):
    old, new = frame("x y;1.5kg A;2.5kg B"), frame("x y;1500.5g A;2500.5g B")
    diff = treeviz.diff(treeviz.build(old), treeviz.build(new))
    assert [(each.old, each.new) for each in diff.differences] == [(("x (kg)",), ("x (g)",))]
    assert diff.rules == [] and not diff.disagreement.is_complete
    files = saved(old, "a.json"), saved(new, "b.json")
    assert "(#1): x ≤ 2kg → x ≤ 2000g\n" in cli("diff", *files).out


def test_one_model_on_two_tables_gives_the_means_of_their_samples(cli, table):
    model = saved(frame("a y;p 1.5;q 2.5"), "m.json", target="y")
    files = table("a,y\np,1.5\nq,2.5\n", "a.csv"), table("a,y\np,1.5\nq,902.5\n", "b.csv")
    assert "(#1): mean 2.0 → 452 (+450)" in cli("diff", *files, "--model", model).out


def noisy_copies(a_errors, b_errors):
    """Two attributes that are the class, each but for some of its rows."""
    y = np.arange(200) % 2
    a, b = y ^ (np.arange(200) < a_errors), y ^ (np.arange(200) >= 200 - b_errors)
    return pd.DataFrame({"a": a, "b": b, "y": y}).replace({0: "p", 1: "q"})


@pytest.mark.parametrize(("gap", "is_near"), [(1, True), (40, False)])
def test_noise_is_told_from_drift(cli, gap, is_near):
    noisy_copies(20, 20 + gap).to_csv("a.csv", index=False)
    noisy_copies(20 + gap, 20).to_csv("b.csv", index=False)
    found = treeviz.diff("a.csv", "b.csv").changes[0].resampling
    assert found.is_near == is_near and found.old == treeviz.stability("a.csv")[1]
    assert ("  a close call" if is_near else "  not a close call") in cli(
        "diff", "a.csv", "b.csv"
    ).out
    change = json.loads(cli("diff", "a.csv", "b.csv", "--json").out)["changes"][0]
    assert change["resampling"]["near"] == is_near
    assert treeviz.diff(saved("a.csv", "a.json"), "b.csv").changes[0].resampling is None


def test_a_rival_that_seldom_wins_is_no_near_thing():
    found = treeviz.diff(noisy_copies(20, 32), noisy_copies(32, 20)).changes[0].resampling
    assert 0 < min(found.old.values()) < 0.1 and not found.is_near


def test_a_target_in_two_units_is_not_compared():
    with pytest.raises(treeviz.TreevizError, match="in kg, and the other in g"):
        treeviz.diff(frame("a y;p 1.5kg;q 2.5kg"), frame("a y;p 1500g;q 2500g"), numeric="y")


def test_a_changed_target_keeps_its_digits(cli, table):
    old, new = (table(f"id,a,y\ns,p,{y}\nt,q,900.5\n", f"{y}.csv") for y in ("10.25", "31.5"))
    assert "s (10.25 → 31.5)" in cli("diff", old, new, "--numeric", "y", "--id", "id").out


def test_a_candidate_that_is_split_in_another_way_is_named_both_ways(cli):
    rows = frame("a y;p A;q B;r C;r C")
    files = saved(rows, "a.json"), saved(rows, "b.json", splits="binary")
    assert re.search(r"a → a = r +1.500 → 1.000", cli("diff", *files).out)


def test_a_zero_with_other_decimals_is_no_change(table):
    model = saved(frame("a y;p 1.5;q 2.5"), "m.json", target="y")
    old, new = (table(f"a,y\np,1.5\np,{y}\nq,1.5\nq,{y}\n", f"{y}.csv") for y in (2.5, 90))
    text = treeviz.draw(treeviz.diff(old, new, model=model), "mmd").decode()
    assert "<b>a 0" in text and not re.search(r"a 0[.0]* →", text)


def test_a_fitted_model_is_not_said_to_have_our_default_options():
    rows = pd.DataFrame({"x": [1, 2, 3, 4], "y": [*"AABB"]})
    model = DecisionTreeClassifier(criterion="entropy", max_depth=2).fit(rows[["x"]], rows.y)
    ours = treeviz.build(rows, algorithm="cart", max_depth=2, numeric="x")
    diff = treeviz.diff(ours, treeviz.from_sklearn(model, rows[["x"]], rows.y))
    assert [each.aspect for each in diff.differences] == ["criterion", "imported_from"]


def test_numbers_cannot_be_put_to_a_tree_of_dates():
    dates = treeviz.build(frame("x y;2024-01-05 A;2024-03-05 B"), numeric="x")
    numbers = treeviz.build(pd.DataFrame({"x": [1.5, 2.5], "y": [*"AB"]}))
    assert treeviz.diff(dates, numbers).unchecked == 4


def test_a_wrong_answer_is_not_put_down_to_a_pure_leaf(cli, table):
    out = cli("diff", table("a,y\np,A\nq,B\n"), table("a = p: B\na = q: B\n", "tree.txt")).out
    assert "Leaf B (given as a leaf)." in out
