"""The two sides of a diff are read alike."""

import json
from itertools import cycle, product

import pandas as pd
import pytest

import treeviz
from tests.support.paths import ROOT, SAMPLES, SHARED, TRAIN, VALIDATION, WATERMELON

FORMAT_1 = ROOT / "tests/tree/format_1"
FORMAT_2 = ROOT / "tests/tree/format_2"
CUSTOMERS = FORMAT_2 / "customers.csv"
FORMAT_1_TABLES = {
    "decimal_comma": FORMAT_1 / "prices.csv",
    "gain_ratio": "watermelon_numeric",
    "gini": "watermelon_numeric",
    "missing": "watermelon_missing",
    "numeric": "watermelon_numeric",
    "percent": FORMAT_1 / "rates.csv",
    "plain": "watermelon",
    "post_pruned": "watermelon_train",
    "pre_pruned": "watermelon_train",
    "weighted": "employees",
}
ALGORITHMS = ["id3", "cart", "c4.5"]
TARGETS = {
    "titanic": "Survived",
    "penguins": "species",
    "hitters": "LogSalary",
    "carseats": "Sales",
}


@pytest.mark.parametrize("is_saved", [False, True])
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("B,Y|p,u|q,v", "b,y|p,u|q,v"),
        ("x;y|950,00;u|1.500;u|2.500;v", "x;y|950;u|1.500;u|2.500;v"),
        ("x,y|10,u|20,u|60,v", "x,y|10%,u|20%,u|60%,v"),
        ("x,y|10%,u|20%,u|60%,v", "x,y|10,u|20,u|60,v"),
        ("s,x,y|m,NA,u|NA,1.5,u|f,1.5,v|m,1.5,u", "s,x,y|m,?,u|NA,1.5,u|f,1.5,v|m,1.5,u"),
    ],
)
def test_one_table_written_in_two_ways_has_no_changes(cli, table, old, new, is_saved):
    old, new = (table(text.replace("|", "\n"), name) for text, name in ((old, "1"), (new, "2")))
    if is_saved:
        treeviz.save(treeviz.build(old), old := "old.json")
    assert cli("diff", old, new).status == cli("diff", new, old).status == 0


def saved(rows, **options):
    treeviz.save(treeviz.build(rows, **options), "tree.json")
    return "tree.json"


def assert_same(diff):
    assert (diff.counts, diff.differences, diff.flips) == ({}, [], [])


def stated(diff):
    return {each.aspect: (*each.old, "→", *each.new) for each in diff.differences}


def released_trees():
    for name, rows in FORMAT_1_TABLES.items():
        yield FORMAT_1 / f"{name}.json", SAMPLES / f"{rows}.csv" if isinstance(rows, str) else rows
    for seen in sorted(FORMAT_2.glob("*.seen.json")):
        # That release held --min-leaf against fractional weights, where today it counts rows.
        if not seen.name.startswith(("imported", "weighted")):
            rows = json.loads(seen.read_bytes())["rows"]
            yield seen.with_name(seen.name.replace(".seen", "")), ROOT / rows


@pytest.mark.parametrize(("tree", "rows"), list(released_trees()), ids=lambda path: path.stem)
def test_a_released_tree_equals_its_table(tree, rows):
    options = {"validation": VALIDATION} if tree.stem.endswith("_pruned") else {}
    if tree.stem == "regression_post_pruned":
        options = {"validation": FORMAT_2 / "customers_holes.csv"}
    diff = treeviz.diff(tree, rows, **options)
    if tree.stem == "cart":
        assert [each.aspect for each in diff.differences] == ["loss"]
        assert not diff.counts
    else:
        assert_same(diff)


@pytest.mark.parametrize(
    ("folder", "algorithms"),
    [
        *(("data/textbook", [each]) for each in ALGORITHMS),
        *(("data/regression", [each]) for each in ("id3", "cart")),
        ("data/uci", ALGORITHMS),
        ("cases", ALGORITHMS),
    ],
    ids=str,
)
def test_every_saved_tree_equals_the_table_that_it_grew_on(shared, folder, algorithms):
    paths = [path for path in (SHARED.parent / folder).iterdir() if path.stat().st_size < 200_000]
    compared = []
    for path, algorithm in zip(sorted(paths), cycle(algorithms)):
        try:
            tree = saved(path, algorithm=algorithm, target=TARGETS.get(path.stem))
        except treeviz.TreevizError:
            continue
        diff = treeviz.diff(tree, path)
        compared.append((path.name, diff.counts, diff.differences))
    assert [each for each in compared if any(each[1:])] == []
    assert len(compared) > len(paths) / 3


READING = [
    {"ignore": "age,spend"},
    {"attributes": "plan,income"},
    {"missing": ["W", "33"]},
    {"categorical": "age"},
    {"numeric": "w"},
    {"no_id": True},
    {"target": "plan"},
    {"keep_case": True},
]
LEARNING = [
    {"count": "age"},
    {"weight": "w"},
    {"weight": "w", "count": "age"},
    {"max_depth": 2, "min_split": 9, "min_gain": 0.02, "prefer": "plan", "root": "region"},
    {"criterion": "gini", "splits": "binary", "min_leaf": 4, "prune": "none"},
    {"prune": "cost", "folds": 3, "seed": 5},
    {"prune": "errors", "confidence": 0.05},
]


@pytest.mark.parametrize(
    ("options", "algorithm"),
    [*zip(READING, cycle(ALGORITHMS)), *product(LEARNING, ALGORITHMS)],
    ids=lambda each: each if each in ALGORITHMS else "+".join(each),
)
def test_a_saved_tree_needs_none_of_its_options_again(algorithm, options):
    rows = FORMAT_2 / "customers_holes.csv"
    tree = saved(rows, algorithm=algorithm, **options)
    assert_same(treeviz.diff(tree, rows))
    assert_same(treeviz.diff(rows, tree, algorithm=algorithm, **options))


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("sex,region,x,y|m,NA,NA,u|NA,EU,1.5,u|f,NA,2.5,v|m,AS,3.5,u|f,EU,1.5,v", {}),
        ("sex,x,y|m,NA,u|NA,1.5,u|f,2.5,v|m,3.5,u", {"categorical": "sex"}),
        ("a,y|none,u|p,u|q,v|q,none|p,u", {"missing": "none"}),
        ("a,x,y|-,1.5,u|p,-,u|q,2.5,v|-,3.5,v", {}),
        ("a,count,y|p,1,u|p,2,v|q,3,v|q,1,u", {"no_weight": True}),
        ("n,a,y|1,p,u|2,p,u|3,q,v|4,p,v", {"no_id": True}),
        ("a,y|Aa,u|AA,u|b,v", {"fold_case": True}),
        ("x,y|1.500,u|950,u|2.500,v", {"decimal": "comma"}),
        ("tea,a,y|x,p,u|,p,v|x,q,u|,q,v", {}),
    ],
)
def test_a_saved_tree_says_what_its_cells_meant(table, text, options):
    rows = table(text.replace("|", "\n"))
    assert_same(treeviz.diff(saved(rows, **options), rows))


@pytest.mark.parametrize("is_saved", [False, True])
def test_blanks_stay_missing_where_only_one_value_is_left(table, is_saved):
    old = table("a,b,y\np,s,u\nq,t,v\n,s,v\np,t,u", "old.csv")
    new = table("a,b,y\np,s,u\n,t,v\n,s,v\np,t,u", "new.csv")
    diff = treeviz.diff(saved(old) if is_saved else old, new)
    assert diff.new.schema.attributes[0].values == ("p",)


def test_dates_that_could_be_either_have_the_order_of_the_tree(table):
    text = "placed,y\n01/02/2025,u\n02/02/2025,u\n01/03/2025,v\n"
    tree = saved(table(text + "13/03/2025,v", "all.csv"))
    assert set(treeviz.diff(tree, table(text)).counts) == {"numbers"}


@pytest.mark.parametrize(
    ("grown", "flags", "line"),
    [
        ({"algorithm": "cart"}, ["--algorithm", "id3"], "algorithm: cart → id3"),
        ({"algorithm": "cart", "alpha": 0.01}, ["--prune", "none"], "prune: cost → none"),
        ({"algorithm": "cart", "alpha": 0.01}, ["--folds", "10"], "alpha: 0.01 → none"),
        ({"algorithm": "cart"}, ["--alpha", "0.1"], "alpha: none → 0.1"),
        ({"algorithm": "cart", "seed": 4}, ["--seed", "0"], "seed: 4 → 0"),
        ({"min_gain": 0.1}, ["--min-gain", "0"], "min-gain: 0.1 → 0"),
        ({"weight": "w"}, ["--no-weight"], "weighted by w → not weighted"),
        ({}, ["--ignore", "age"], "Columns only in the old tree: age"),
        ({"ignore": "age"}, ["--numeric", "age"], "Columns only in the new tree: age"),
        ({}, ["--categorical", "age"], "Numeric only in the old tree: age"),
    ],
)
def test_a_flag_overrides_the_tree_even_at_its_default(cli, grown, flags, line):
    lines = cli("diff", saved(CUSTOMERS, **grown), CUSTOMERS, *flags).out.splitlines()
    assert line in map(str.strip, lines)


def test_another_algorithm_keeps_the_limits_but_not_what_the_first_one_set():
    tree = saved(CUSTOMERS, algorithm="cart", alpha=0.01, max_depth=2)
    grown = treeviz.diff(tree, CUSTOMERS, algorithm="c4.5").new
    assert_same(treeviz.diff(grown, treeviz.build(CUSTOMERS, algorithm="c4.5", max_depth=2)))
    assert stated(treeviz.diff(tree, CUSTOMERS, max_depth=None)) == {"max_depth": ("2", "→")}


def test_columns_that_came_or_went_are_named():
    rows = pd.read_csv(WATERMELON)
    tree = saved(rows.drop(columns="色泽"), root="脐部", prefer="脐部")
    diff = treeviz.diff(tree, rows.drop(columns="脐部"))
    gone = ("脐部", "→")
    assert stated(diff) == {"columns": (*gone, "色泽"), "prefer": gone, "root": gone}
    with pytest.raises(treeviz.TreevizError, match="none of the tree's attributes"):
        treeviz.diff(tree, rows[["色泽", "好瓜"]])
    with pytest.raises(treeviz.TreevizError, match="which the tree predicts"):
        treeviz.diff(tree, rows.drop(columns="好瓜"))


def test_validation_rows_are_asked_for_only_where_the_tree_has_lost_them():
    options = {"prune": "post", "validation": VALIDATION, "prefer": "脐部"}
    assert_same(treeviz.diff(treeviz.build(TRAIN, **options), TRAIN))
    with pytest.raises(treeviz.TreevizError, match=r"--validation FILE.*--prune none"):
        treeviz.diff(tree := saved(TRAIN, **options), TRAIN)
    assert stated(treeviz.diff(tree, TRAIN, prune="none")) == {"prune": ("post", "→")}


def test_a_table_beside_an_imported_model_needs_an_algorithm():
    tree = FORMAT_2 / "imported.json"
    with pytest.raises(treeviz.TreevizError, match=r"fitted by scikit-learn.*--algorithm"):
        treeviz.diff(tree, CUSTOMERS)
    diff = treeviz.diff(tree, CUSTOMERS, algorithm="cart", prune="none")
    assert diff.new.schema.names == ["age", "income"] and diff.new.root.gains == pytest.approx(
        diff.old.root.gains
    )


def test_a_released_tree_with_fractional_weights_is_read_with_them():
    diff = treeviz.diff(FORMAT_2 / "weighted.json", CUSTOMERS)
    assert diff.differences == [] and diff.new.root.counts == diff.old.root.counts


def test_class_weights_are_stated_by_class():
    models = pytest.importorskip("sklearn.tree")
    rows = pd.read_csv(CUSTOMERS)
    X, y = rows[["age", "income"]], rows.churn
    fitted = (models.DecisionTreeClassifier(class_weight=by) for by in (None, {"no": 1, "yes": 3}))
    diff = treeviz.diff(*(treeviz.from_sklearn(model.fit(X, y), X, y) for model in fitted))
    assert stated(diff) == {"class_weight": ("→", "no=1", "yes=3")}


@pytest.mark.parametrize("options", [{"ignore": "secret"}, {"attributes": "a"}])
def test_an_added_column_is_used_and_an_ignored_one_is_not(table, options):
    tree = saved(table("a,secret,y\np,s,u\np,t,v\nq,s,u\nq,t,v", "old.csv"), **options)
    new = table("a,Secret,b,name,y\np,s,k,Ann,u\np,t,l,Bo,v\nq,s,k,Cy,u\nq,t,l,Di,v")
    grown = treeviz.diff(tree, new).new
    assert grown.schema.names == ["a", "b"] and grown.root.split == "b"
    assert grown.table.ignored == ("secret",)


def test_a_released_tree_may_have_ignored_any_column(caplog):
    diff = treeviz.diff(FORMAT_2 / "weighted.json", pd.read_csv(CUSTOMERS).assign(added="x"))
    assert "added" not in diff.new.schema.names and '"added", which the tree lacks' in caplog.text


def test_times_of_day_are_not_compared_with_dates(table):
    old = table("at,y\n2025-01-01,u\n2025-01-02,u\n2025-01-09,v", "old.csv")
    new = table("at,y\n09:00,u\n10:00,u\n17:30,v", "new.csv")
    assert stated(treeviz.diff(old, new))["units"] == ("at (YYYY-MM-DD)", "→", "at (h:mm)")


@pytest.mark.parametrize("marker", ["?", "NA"])
def test_numbered_categories_keep_their_order_beside_a_missing_cell(table, marker):
    rows = table("x,y\n" + "1,u\n2,v\n3,u\n" * 4 + f"{marker},u")
    assert_same(treeviz.diff(saved(rows, algorithm="cart", prune="none"), rows))


def test_a_text_file_takes_the_order_of_the_trees_categories():
    sizes = pd.Categorical(list("MSLMSL"), list("SML"), ordered=True)
    rows = pd.DataFrame({"size": sizes, "y": list("abbabb")})
    rows.to_csv("rows.csv", index=False)
    assert not treeviz.diff(treeviz.build(rows, algorithm="cart", prune="none"), "rows.csv").counts


def test_a_text_file_takes_the_order_of_the_trees_classes_which_breaks_ties():
    rows = pd.DataFrame({"a": list("ppqq"), "y": pd.Categorical(list("uvuv"), list("vu"), True)})
    rows.to_csv("rows.csv", index=False)
    assert treeviz.diff(treeviz.build(rows), "rows.csv").new.root.prediction == "v"


@pytest.mark.parametrize("weights", ["balanced", {"No": 5}])
def test_a_table_is_grown_with_the_trees_class_weights(weights):
    tree = treeviz.build(SAMPLES / "play_tennis.csv", class_weight=weights)
    again = treeviz.diff(tree, SAMPLES / "play_tennis.csv").new
    assert again.root.gains == tree.root.gains
