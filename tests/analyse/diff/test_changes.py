import json
import re
from pathlib import Path

import pandas as pd
import pytest

import treeviz
from tests.support.diffs import frame, summary
from tests.support.paths import RELABELLED, SAMPLES, TENNIS, TRAIN, VALIDATION, WATERMELON


def test_relabelling_sample_7_prunes_one_node():
    diff = treeviz.diff(WATERMELON, RELABELLED)
    assert summary(diff) == [("numbers", ""), ("pruned", "纹理=稍糊")]
    assert [change.reclassed for change in diff.changes] == [{"7": ("是", "否")}, {}]
    assert [(flip.id, flip.old, flip.new) for flip in diff.flips] == [("7", "是", "否")]
    assert list(map(str, diff.rules)) == ["纹理=稍糊 and 触感=软粘: 是 -> 否"]


def test_a_preferred_root_is_one_split_and_a_tie():
    diff = treeviz.diff(treeviz.build(TRAIN), treeviz.build(TRAIN, prefer="脐部"))
    assert summary(diff) == [("split", "")] and diff.changes[0].is_tie


def test_an_overtaking_is_no_tie():
    rows = pd.read_csv(TENNIS)
    change = treeviz.diff(rows, rows[rows.Outlook != "Overcast"]).changes[0]
    assert (change.kind, change.old.split, change.new.split) == ("split", "Outlook", "Humidity")
    assert not change.is_tie and change.left == ["D3", "D7", "D12", "D13"]


def test_post_pruning_cuts_the_two_nodes_of_the_book():
    pruned = treeviz.build(TRAIN, prefer="脐部", prune="post", validation=VALIDATION)
    assert summary(treeviz.diff(treeviz.build(TRAIN, prefer="脐部"), pruned)) == [
        ("pruned", "脐部=凹陷"),  # Zhou, figure 4.7
        ("pruned", "脐部=稍凹/根蒂=稍蜷/色泽=乌黑"),
    ]


def test_branches_come_and_go_by_name():
    diff = treeviz.diff(frame("a y;p A;q B;r A"), frame("a y;s B;q B;p A"))
    assert summary(diff, ["numbers"]) == [("added", "a=s"), ("removed", "a=r")]


def test_a_moved_threshold_keeps_its_sides_aligned():
    diff = treeviz.diff(frame("x y;1.5 A;2.5 B"), frame("x y;1.5 A;4.5 B"))
    assert summary(diff) == [("threshold", "")]
    assert list(map(str, diff.rules)) == ["x>2 and x<=3: B -> A"]


def test_a_sample_that_moves_is_listed_where_it_arrives_and_where_it_leaves():
    diff = treeviz.diff(
        frame("id a y;1 p A;2 p A;3 q B;4 q B;5 r A"), frame("id a y;1 p A;2 r A;3 q B;4 q B;5 r A")
    )
    moves = {str(c.path[0]): (c.entered, c.left) for c in diff.changes}
    assert moves == {"a=p": ([], ["2"]), "a=r": (["2"], [])}


def test_a_majority_that_ties_is_said_to():
    diff = treeviz.diff(frame("a y;p A;p B"), frame("a y;p B;p A"))
    assert summary(diff) == [("label", "")] and diff.changes[0].is_tie


def test_reordered_rows_and_columns_are_no_difference():
    rows = pd.read_csv(SAMPLES / "loan.csv")
    shuffled = rows.sample(frac=1, random_state=1)[[*rows.columns[-2::-1], rows.columns[-1]]]
    assert treeviz.diff(rows, shuffled).changes == []
    assert treeviz.diff(rows.iloc[:, 1:], shuffled.drop(columns=rows.columns[0])).changes == []


def test_another_usual_spelling_is_no_difference():
    assert treeviz.diff(frame("a y;Hot Yes;Cold No"), frame("a y;hot yes;cold no")).changes == []


def test_other_shapes_may_predict_the_same(cli):
    xor = frame("a b y;p p A;p q B;q p B;q q A")
    treeviz.save(treeviz.build(xor), "a.json")
    treeviz.save(treeviz.build(xor, prefer="b"), "b.json")
    assert "predict the same everywhere" in cli("diff", "a.json", "b.json").out


@pytest.mark.parametrize(("extra", "is_numeric"), [("6 B", True), ("many B", False)])
def test_a_column_has_one_kind_on_both_sides(extra, is_numeric, notes):
    few = "x y;1 A;1 A;2 A;3 A;4 B;5 B"
    sides = (few, f"{few};{extra}") if is_numeric else ("x y;2.5 A;2 B", f"x y;2.5 A;2 B;{extra}")
    diff = treeviz.diff(*map(frame, sides))
    assert [tree.root.threshold is not None for tree in (diff.old, diff.new)] == [is_numeric] * 2
    assert "few whole numbers" not in notes.text


def test_a_table_is_read_as_the_saved_tree_beside_it_was():
    rows = frame("y x z;A 1 p;A 1 q;B 2 p;B 3 q")
    assert treeviz.diff(treeviz.build(rows, target="y", numeric="x"), rows).changes == []


def test_a_column_of_two_kinds_is_stated_and_no_rule_is_made_up():
    rows = frame("x y;1 A;1 A;2 B")
    diff = treeviz.diff(treeviz.build(rows), treeviz.build(rows, numeric="x"))
    assert [(each.aspect, each.new) for each in diff.differences] == [("numeric", ("x",))]
    assert diff.rules == [] and not diff.disagreement.is_complete


def test_other_columns_classes_and_criteria_are_stated(cli):
    treeviz.save(treeviz.build(frame("a b y;p p A;q p B")), "a.json")
    treeviz.save(treeviz.build(frame("a c y;p p A;q p C"), criterion="gini"), "b.json")
    out = cli("diff", "a.json", "b.json").out
    for fact in (
        "in the old tree: b",
        "in the new tree: c",
        "new tree: C",
        "criterion: gain → gini",
    ):
        assert fact in out


def test_nursery_against_a_sample_flips_only_rows_that_were_left_out(shared):
    rows = pd.read_csv(shared / "uci" / "nursery.csv")
    sample = rows.sample(frac=0.9, random_state=1)
    diff = treeviz.diff(rows, sample)
    wrong = rows.index[treeviz.predict(diff.new, rows).prediction != rows["class"]]
    assert len(wrong) and [(f.id, f.table) for f in diff.flips] == [
        (str(n + 1), "old") for n in wrong
    ]
    assert sum(rule.weight for rule in diff.rules) == len(wrong)


def test_the_command_prints_a_verdict_and_sets_the_status(cli):
    result = cli("diff", WATERMELON, RELABELLED)
    assert result.status == 0 and "\x1b" not in result.out
    assert result.out.splitlines()[0].endswith(
        "the trees differ (1 pruned, 1 node with new numbers)"
    )
    assert cli("diff", WATERMELON, RELABELLED, "--exit-code").status == 1
    assert cli("diff", WATERMELON, WATERMELON, "--exit-code").status == 0


def test_json_has_every_change_flip_and_rule(cli):
    report = json.loads(cli("diff", WATERMELON, RELABELLED, "--json").out)
    numbers, pruned = report["changes"]
    assert numbers["old"]["gains"]["纹理"] == pytest.approx(0.381, abs=1e-3)
    assert (pruned["path"], pruned["old"]["split"], pruned["new"]["split"]) == (
        ["纹理=稍糊"],
        "触感",
        None,
    )
    assert report["flips"] == [{"id": "7", "old": "是", "new": "否", "table": "new"}]
    assert report["rules"][0]["conditions"][1] == {"attribute": "触感", "op": "=", "value": "软粘"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([WATERMELON, TENNIS], "different targets"),
        ([TENNIS, TENNIS, "--node", "2"], "-o must name"),
        (["-", "-"], "only one side"),
        ([TENNIS, TENNIS, "--check"], "-o must name"),
        ([TENNIS, TENNIS, "-o", "d.svg", "--highlight", "D1"], "No such option"),
        ([TENNIS, TENNIS, "-o", "d.svg", "--node", "99"], "no node 99"),
    ],
)
def test_bad_diffs_get_one_line(cli, arguments, message):
    result = cli("diff", *arguments)
    assert (result.status, result.out, len(result.err.splitlines())) == (2, "", 1)
    assert message in result.err and not Path("d.svg").exists()


def test_a_column_set_aside_on_one_side_is_left_out_of_both(cli):
    rows = frame("name p y;Ann a Y;Bob a Y;Cy b N;Di b N;Ed a N;Flo b N")
    diff = treeviz.diff(rows, pd.concat([rows, rows[:1]], ignore_index=True))
    assert diff.differences == [] and b'"Flo"' not in treeviz.draw(diff, "html")


def test_the_index_that_pandas_writes_is_only_row_numbers():
    rows = pd.read_csv(TENNIS).drop(columns="Day")
    rows.to_csv("a.csv")
    rows[::-1].reset_index(drop=True).to_csv("b.csv")
    assert treeviz.diff("a.csv", "b.csv").changes == []


def test_a_flip_from_an_edited_cell_is_said_to_be_one(cli, table):
    old, new = (f"id,p,y\n1,a,Y\n2,{cell},Y\n3,b,N\n4,b,N" for cell in "ab")
    out = cli("diff", table(old, "a.csv"), table(new, "b.csv")).out
    assert "Y → N: 2" in out and "own changed or missing cells" in out


def test_a_narrow_overtaking_gets_the_decimals_that_show_it(cli, table):
    rows = "a,b,n,y\np,p,5000,A\nq,q,5000,B\np,q,{},A\nq,p,{},A"
    old, new = table(rows.format(1000, 1000), "a.csv"), table(rows.format(1000, 1001), "b.csv")
    out = cli("diff", old, new, "--weight", "n").out
    gains = re.findall(r"^    [ab] +(?:\S+ → )?(\S+)", out, re.M)
    assert "the two tied before" in out and float(gains[0]) > float(gains[1])


@pytest.mark.parametrize(
    ("was", "now", "told"),
    [("A", "B", "30 predictions flip"), ("1.5", "2.5", "30 predictions move")],
)
def test_a_counted_row_flips_for_all_of_its_samples(cli, table, was, now, told):
    rows = f"id,a,n,y\nr,p,30,{{}}\ns,q,7,{was}\nt,r,2,{now}"
    files = table(rows.format(was), "a.csv"), table(rows.format(now), "b.csv")
    out = cli("diff", *files, "--count", "n", "--target", "y").out
    assert told in out and "(30 samples)" in out


def test_a_counted_row_that_cannot_be_checked_counts_as_all_of_its_samples(cli, table):
    old = table("id,x,n,y\nr1,a,2,p\nr2,b,3,q\nr3,b,40,q\n", "old.csv")
    new = table("id,x,n,y\nr1,a,2,p\nr2,b,3,p\n", "new.csv")
    cli("build", old, "--count", "n", "-o", "old.json")
    assert "Not checked: 40 samples" in cli("diff", "old.json", new).out
    assert json.loads(cli("diff", "old.json", new, "--json").out)["unchecked"] == 40
    assert treeviz.diff(old, new, count="n").unchecked == 0


def test_a_class_weight_that_decides_a_label_is_no_tie():
    rows = frame("a y;p A;p B")
    weighted = treeviz.build(rows, class_weight={"B": 2})
    change = treeviz.diff(treeviz.build(rows), weighted).changes[0]
    assert change.kind == "label" and not change.is_tie


@pytest.mark.parametrize("order", [1, -1])
def test_flips_come_from_the_table_that_has_both_trees_columns(order):
    rows = frame("a b y;p u A;p u A;p u A;q u A;q v B;q v B;r u A")
    diff = treeviz.diff(*[rows, rows.drop(columns="b")][::order])
    assert [(flip.id, flip.table) for flip in diff.flips] == [("4", ["old", "new"][order < 0])]
    assert diff.rules[0].n_samples == 1 and not diff.unchecked


def test_a_row_without_a_column_that_the_other_tree_tests_is_not_checked():
    old = frame("ID a y;s1 p A;s2 p A;s3 q B;s4 q B")
    diff = treeviz.diff(old, frame("ID a b y;s1 p u A;s2 p u A;s3 p v B"))
    assert not diff.flips and diff.unchecked == 1


def test_a_leaf_whose_only_news_is_a_gain_says_so(cli):
    frame("a b y;p u A;p v B;p u A;q u B;q u B;q u B").to_csv("old.csv", index=False)
    frame("a b y;p u A;p v B;p v A;q u B;q u B;q u B").to_csv("new.csv", index=False)
    assert "gain of b: 0.918 → 0.252" in cli("diff", "old.csv", "new.csv", "--max-depth", "1").out


def test_like_decisions_agree_only_where_no_value_is_missing(cli):
    frame("a y;p A;p A;q B;? A").to_csv("old.csv", index=False)
    frame("a y;p A;q B;q B;q B;q B;? A").to_csv("new.csv", index=False)
    text = cli("diff", "old.csv", "new.csv").out
    assert "1 prediction flips" in text and "the same wherever no value is missing" in text


def test_a_missing_value_leaves_a_sample_unchecked_even_between_like_trees():
    treeviz.save(treeviz.build(frame("ID a y;s1 p A;s2 p A;s3 q B;s4 ? A")), "old.json")
    diff = treeviz.diff("old.json", frame("ID a y;s1 p A;s2 p A;s3 q B"))
    assert not diff.rules and diff.unchecked == 1


def test_a_written_answer_is_no_tie_break():
    frame("a y;p A;p B;q B").to_csv("rows.csv", index=False)
    Path("tree.txt").write_text("a = p: B\na = q: B\n")
    (change,) = treeviz.diff("rows.csv", "tree.txt").changes
    assert change.kind == "label" and not change.is_tie


def test_a_leaf_with_only_another_variance_has_new_numbers():
    old, new = (pd.DataFrame({"a": "p", "y": [2.5 - d, 2.5 + d]}) for d in (1, 2))
    trees = (treeviz.build(rows, numeric=["y"]) for rows in (old, new))
    assert summary(treeviz.diff(*trees)) == [("numbers", "")]


def test_a_new_value_adds_even_an_empty_branch():
    rows = "a b y;p u A;p u A;p v B;q u B;q u B;q v B;q v B"
    diff = treeviz.diff(frame(rows), frame(rows + ";q w B"), root="a")
    assert summary(diff, ["numbers"]) == [("added", "a=p/b=w")]


def test_a_rule_counts_no_flip_that_a_missing_value_blends():
    diff = treeviz.diff(
        frame("ID a y;s1 p A;s2 p A;s3 q B;s4 ? A"), frame("ID a y;s1 p B;s2 p B;s3 q B;s4 ? A")
    )
    assert len(diff.flips) == 3
    assert [(str(rule), rule.n_samples) for rule in diff.rules] == [("a=p: A -> B", 2)]


def test_a_rule_drops_a_test_that_every_value_passes():
    old = frame("a b y;p u A;p v B;q u A;q v B")
    trees = treeviz.build(old, root="a"), treeviz.build(old.assign(y="A"))
    assert list(map(str, treeviz.diff(*trees).rules)) == ["b=v: B -> A"]


def test_a_written_date_is_the_threshold_that_it_was_written_from():
    days = pd.date_range("2025-04-01", periods=8).strftime("%Y-%m-%d")
    pd.DataFrame({"day": days.repeat(2), "y": ["A"] * 8 + ["B"] * 8}).to_csv("t.csv", index=False)
    Path("tree.txt").write_text("day <= 2025-04-04: A\nday > 2025-04-04: B\n")
    assert not treeviz.diff("t.csv", "tree.txt").changes


def test_moves_are_averaged_by_weight_and_listed_furthest_first(cli):
    Path("old.csv").write_text("a,w,y\np,3,1.5\nq,1,10.5\nr,1,20.5\n")
    Path("new.csv").write_text("a,w,y\np,3,2.5\nq,1,15.5\nr,1,20.5\n")
    text = cli("diff", "old.csv", "new.csv", "--weight", "w", "--numeric", "y").out
    assert re.search(r"2 predictions move, by 2.0* on average\n.*row 2 of.*\n.*row 1 of", text)


def test_a_flip_of_a_row_that_is_gone_names_the_old_table(cli):
    Path("old.csv").write_text("a,y\np,A\nq,B\nr,B\n")
    Path("new.csv").write_text("a,y\np,A\np,A\nq,B\n")
    assert "B → A: row 3 of the old table" in cli("diff", "old.csv", "new.csv").out


def test_a_rule_counts_an_edited_sample_only_if_its_new_cells_meet_it():
    columns = ["ID", "a", "b", "y"]
    old = pd.DataFrame(map(list, ["1puA", "2pvA", "3quB", "4qvB", "5puA"]), columns=columns)
    new = pd.DataFrame(map(list, ["1puA", "2pvB", "3quA", "4qvB", "5qvB"]), columns=columns)
    diff = treeviz.diff(old, new)
    assert sorted(flip.id for flip in diff.flips) == ["2", "3", "5"]
    counts = {frozenset(map(str, rule.conditions)): rule.n_samples for rule in diff.rules}
    assert counts == {frozenset({"a=p", "b=v"}): 1, frozenset({"a=q", "b=u"}): 1}
