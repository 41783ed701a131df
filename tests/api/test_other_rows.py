"""A tree on other rows keeps its splits and answers, and marks those that the rows reject."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import treeviz
from treeviz.base.errors import TreevizError
from treeviz.embed.request import input_files, pictures


def table(seed, count, is_numeric=False, values="pqr"):
    random = np.random.default_rng(seed)
    rows = pd.DataFrame(
        {
            "a": random.choice(list(values), count),
            "b": random.choice(list("uvw"), count),
            "x": random.normal(size=count).round(2),
        }
    )
    signal = (rows.a == "p") + rows.x + random.normal(size=count)
    return rows.assign(y=signal.round(2) if is_numeric else np.where(signal > 0.4, "hi", "lo"))


def impurity(rows):
    if rows.y.dtype == float:
        return rows.y.var(ddof=0)
    shares = rows.y.value_counts(normalize=True)
    return -(shares * np.log2(shares)).sum()


def gain(rows, keys):
    return impurity(rows) - sum(len(p) / len(rows) * impurity(p) for _, p in rows.groupby(keys))


def rows_at(node, rows):
    for test in node.path:
        compare = {"=": "eq", "<=": "le", ">": "gt"}[test.op]
        rows = rows[getattr(rows[test.attribute], compare)(test.value)]
    return rows


def text(tree, **options):
    return treeviz.draw(tree, "mmd", **options).decode()


@pytest.mark.parametrize("is_numeric", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_counts_gains_and_marks_are_those_of_pandas(seed, is_numeric):
    model = treeviz.build(table(seed, 80, is_numeric), target="y", max_depth=3, splits="multiway")
    rows = table(seed + 10, 40, is_numeric)
    tree = treeviz.build(rows, model=model)
    assert [(n.split, n.label) for n in tree.nodes] == [(n.split, n.label) for n in model.nodes]
    assert any(node.is_outscored for node in tree.nodes)
    for node in tree.nodes:
        here = rows_at(node, rows)
        assert node.weight == len(here)
        if here.empty:
            assert not node.is_outscored and node.outvoted_by is None
        elif node.split:
            own = gain(here, here.x <= node.threshold if node.split == "x" else node.split)
            best = max(gain(here, keys) for keys in ["a", "b", *(here.x <= x for x in here.x)])
            is_constant = here.y.nunique() == 1 or len(here[["a", "b", "x"]].drop_duplicates()) == 1
            assert node.gains[node.split] == pytest.approx(own, abs=1e-9)
            assert node.is_outscored == (best > own + 1e-9 or is_constant)
            assert node.rival is None or node.rival.gain == pytest.approx(best)
        elif is_numeric:
            assert node.mean == pytest.approx(here.y.mean())
        else:
            assert (node.outvoted_by is None) == (node.label in set(here.y.mode()))


@pytest.mark.parametrize("algorithm", ["id3", "cart"])
def test_nothing_is_marked_on_the_rows_that_it_grew_on(algorithm):
    rows = table(0, 200)
    tree = treeviz.build(rows, model=treeviz.build(rows, algorithm=algorithm))
    assert not tree.is_outscored.any() and not tree.is_outvoted.any()


def test_a_new_value_stops_at_its_split_and_is_scored_as_missing():
    model = treeviz.build(table(0, 80), root="a", max_depth=1)
    rows = table(1, 60, values="pqrs")
    root, known = treeviz.build(rows, model=model).root, rows[rows.a != "s"]
    assert root.stopped[0].tolist() == rows.index[rows.a == "s"].tolist()
    assert root.gains["a"] == pytest.approx(len(known) / len(rows) * gain(known, "a"))
    assert root.gains["b"] == pytest.approx(gain(rows, "b"))
    assert "no branch has the value of" in text(root.tree)


def test_a_new_value_is_on_neither_side_of_the_divisions_that_a_solution_tries():
    model = treeviz.build(table(0, 80), algorithm="cart", alpha=0.01, root="x")
    rows = table(1, 30, values="pqrs")
    new_as_blank = rows.assign(a=rows.a.where(rows.a != "s"))

    def divisions(data):
        lines = treeviz.explain(data, model=model, node=1).splitlines()
        return [line for line in lines if "} / {" in line]

    assert divisions(rows) == divisions(new_as_blank) != []


@pytest.fixture
def moved():
    """The classes part at 2.5 in training, and at 5.5 in these rows."""
    x = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]
    model = treeviz.build(pd.DataFrame({"x": x, "y": list("aabbbbb")}), numeric="x", no_id=True)
    return treeviz.build(pd.DataFrame({"x": x, "y": list("aaaaabb")}), model=model)


@pytest.mark.parametrize("detail", ["full", "compact", "summary", "minimal"])
def test_every_detail_has_both_marks(moved, detail):
    figure = text(moved, detail=detail)
    assert "outscored by x ≤ 5.5" in figure and "majority is a" in figure


def test_a_solution_works_both_thresholds_and_claims_no_win(moved):
    solution = treeviz.explain(moved)
    assert "x ≤ 5.5 would win" in solution and "kept: x ≤ 2.5" in solution
    assert "chosen" not in solution


@pytest.mark.parametrize("algorithm", ["id3", "c4.5", "cart"])
def test_a_few_rows_with_holes_can_be_shown_and_saved(algorithm, tmp_path):
    pruning = {"alpha": 0.005} if algorithm == "cart" else {}
    model = treeviz.build(table(0, 80), algorithm=algorithm, max_depth=3, **pruning)
    rows = table(1, 4, values="ps").assign(x=[0.1, None, None, 2])
    tree, path = treeviz.build(rows, model=model), tmp_path / "tree.json"
    assert "Pruning" not in treeviz.explain(tree)
    assert treeviz.draw(tree, "html", charts=True)
    treeviz.save(tree, path)
    assert text(treeviz.load(path)) == text(tree)
    again = treeviz.build(rows, model=path)
    assert again.training.weight[0] == 80
    assert text(treeviz.build(rows, model=treeviz.load(path))) == text(tree)


@pytest.mark.parametrize(
    ("section", "name", "value"),
    [("training", "weight", -1), ("training", "label", 9), ("scores", "given_gain", None)],
)
def test_a_damaged_one_is_refused(moved, tmp_path, section, name, value):
    treeviz.save(moved, path := tmp_path / "tree.json")
    saved = json.loads(path.read_text())
    saved[section][name][0] = value
    path.write_text(json.dumps(saved))
    with pytest.raises(TreevizError, match="damaged"):
        treeviz.load(path)


def test_a_diff_finds_means_that_moved_under_the_same_answers():
    rows = table(0, 60, is_numeric=True)
    model = treeviz.build(rows, target="y", max_depth=1)
    found = treeviz.diff(rows, rows.assign(y=rows.y + 10), model=model)
    assert list(found.counts) == ["numbers"]
    assert f"{rows.y.mean():.2f} → {rows.y.mean() + 10:.2f}" in text(found)


def test_growth_is_not_shown(moved, tmp_path):
    with pytest.raises(TreevizError, match="did not grow on these rows"):
        treeviz.render(moved, tmp_path / "steps.pdf", steps=True)
    with pytest.raises(TreevizError, match="already grown"):
        treeviz.explain(moved, blank=True)


def test_a_model_is_an_input(tmp_path):
    table(0, 30).to_csv(rows := tmp_path / "rows.csv", index=False)
    treeviz.save(treeviz.build(rows), model := tmp_path / "tree.json")
    for write, name in (treeviz.render, "svg"), (treeviz.explain, "txt"):
        with pytest.raises(TreevizError, match="is an input"):
            write(rows, model, model=model, format=name)
    settings = {"data": str(rows), "model": "tree.json"}
    files = input_files(settings, tmp_path.joinpath)
    assert list(files.values()) == [rows, model]
    assert b"tree.json" in pictures(settings, files, "svg")["svg"].content()


def written(text, name="rows.csv"):
    Path(name).write_text(text.replace("|", "\n") + "\n")
    return name


@pytest.mark.parametrize(("grown", "given"), [("count", "weight"), ("weight", "count")])
def test_a_column_is_never_both_the_count_and_the_weight(grown, given):
    rows = written("a,y,n|p,yes,10|q,no,3|p,no,2")
    tree = treeviz.build(rows, **{grown: "n"})
    again = treeviz.build(rows, model=tree, **{given: "n"})
    assert (again.root.weight, again.root.n_samples) == (15, 15)
    assert treeviz.evaluate(rows, model=tree, **{given: "n"}).accuracy == pytest.approx(13 / 15)


def test_a_files_own_weights_count_unless_the_tree_did_without_them():
    plain = "@relation r|@attribute a {p,q}|@attribute y {yes,no}|@data|p,yes|q,no|p,yes|p,no"
    tree = treeviz.build(written(plain, "a.arff"))
    weighted = written(plain + ",{5}", "b.arff")
    assert treeviz.evaluate(weighted, model=tree).accuracy == 3 / 8
    assert treeviz.evaluate(weighted, model=tree, no_weight=True).accuracy == 3 / 4
    assert treeviz.diff(tree, weighted).new.root.weight == 8
    assert not treeviz.diff(treeviz.build(weighted, no_weight=True), weighted).counts


def test_a_marker_with_a_decimal_comma_is_not_a_list():
    rows = written("x;y|-99,5;a|5;a|1,5;a|30;b|40,5;b")
    tree = treeviz.build(written("x;y|2,5;a|3;a|30;b|40;b", "train.csv"))
    numbers = treeviz.build(rows, model=tree, missing="-99,5").table.numbers[0]
    assert np.isnan(numbers).tolist() == [True, False, False, False, False]


@pytest.mark.parametrize("total", ["Total;28,5;", "Total;28,5;4"])
def test_a_total_is_no_row_to_evaluate_on(total):
    rows = "c;x;y|p;1,5;a|q;20;b|p;3;b|p;4;a"
    tree = treeviz.build(written(rows, "train.csv"))
    result = treeviz.evaluate(written(f"{rows}|{total}"), model=tree)
    assert len(result.other_rows[1]) == 4


def test_a_row_of_no_weight_is_not_evaluated_on():
    tree = treeviz.build(written("a,y,w|p,yes,1|q,no,2", "train.csv"), weight="w")
    result = treeviz.evaluate(written("a,y,w|p,yes,1|p,no,0|q,no,2"), model=tree)
    assert len(result.other_rows[1]) == 2
