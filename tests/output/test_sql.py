"""The SQL is run by real databases, and compared with predict."""

from contextlib import ExitStack, suppress
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder
from sklearn.tree import DecisionTreeClassifier

import treeviz
from tests.support.awkward import AWKWARD
from tests.support.conditions import ways_to_grow
from tests.support.databases import QueryError, duck, mariadb, postgres, sqlite
from tests.support.paths import ROOT, TENNIS
from tests.support.tables import learnable

UCI = (
    *("adult", "car", "credit-g", "iris", "lenses", "mushroom"),
    *("nursery", "penguins", "soybean", "tic-tac-toe", "titanic", "vote"),
)


@pytest.fixture(scope="module")
def databases():
    """Every database that is installed runs each query, which is then written only once."""
    with ExitStack() as stack:
        running = []
        for start in sqlite, duck, postgres, mariadb:
            with suppress(pytest.skip.Exception):
                running.append(stack.enter_context(start()))
        yield running


@pytest.mark.parametrize("dialect", ["postgres", "mysql"])
def test_each_server_takes_part(databases, dialect):
    found = [database for database in databases if database.dialect == dialect]
    if not found:
        pytest.skip(f"needs a {dialect} server on PATH, and Unix sockets")
    check(found, treeviz.build(TENNIS), pd.read_csv(TENNIS))


def sql(tree, dialect=None, **options):
    return treeviz.draw(tree, "sql", dialect=dialect, **options).decode()


def saved(tree):
    treeviz.save(tree, "tree.json")
    return treeviz.load("tree.json")


def check(databases, tree, rows, expected=None):
    """A database's own dialect must be right. With none, only MySQL may fail."""
    expected = list(treeviz.predict(tree, rows).prediction if expected is None else expected)
    kind, plain = float if tree.schema.is_regression else lambda answer: answer, sql(tree)
    assert sql(saved(tree)) == plain
    for database in databases:
        database.load(rows)
        own = database.run(sql(tree, database.dialect))
        assert list(map(kind, own)) == expected, database.dialect
        if database.dialect == "mysql" and "1 = 1" not in plain:
            with pytest.raises(QueryError):
                database.run(plain)
        else:
            assert list(map(kind, database.run(plain))) == expected, database.dialect


def check_scores(databases, tree, rows):
    """The leaf and each class's probability must equal the columns of predict, to the last bit."""
    predicted = treeviz.predict(tree, rows)
    for database in databases:
        database.load(rows)
        assert database.run(sql(tree, database.dialect, returns="leaf")) == list(predicted.leaf)
        for name in tree.schema.classes:
            query = sql(tree, database.dialect, returns="probability", positive=name)
            assert list(map(float, database.run(query))) == list(predicted[f"p({name})"])


def check_fails(databases, tree, rows):
    for database in databases:
        database.load(rows)
        for dialect in database.dialect, None:
            with pytest.raises(QueryError):
                database.run(sql(tree, dialect))


def two_classes(cells, **options):
    """A table whose cells have the classes A, B, A, B and so on, and its tree."""
    classes = [*"AB" * len(cells)][: len(cells)]
    rows = pd.DataFrame({"x": pd.Series(cells).repeat(6), "y": np.repeat(classes, 6)})
    rows.to_csv("t.csv", index=False)
    return treeviz.build("t.csv", target="y", **options), rows.reset_index(drop=True)


def as_each_reader_loads(rows):
    """The rows as text, and as pandas and DuckDB read t.csv, where that differs."""
    frames = [rows, pd.read_csv("t.csv"), duckdb.read_csv("t.csv").df()]
    return [each for at, each in enumerate(frames) if not any(map(each.equals, frames[:at]))]


def shuffled(rows, seed=0):
    """Each column apart, so that rows reach nodes that never saw their values."""
    random = np.random.default_rng(seed)
    return rows.apply(lambda column: random.permutation(column.to_numpy()))


@pytest.mark.parametrize("name", UCI)
def test_every_uci_table(databases, shared, name):
    table = pd.read_csv(shared / "uci" / f"{name}.csv", na_values="?")
    table = table.sample(min(len(table), 120), random_state=0).reset_index(drop=True)
    for options in {}, {"algorithm": "c4.5"}, {"splits": "binary"}:
        tree = treeviz.build(table, **options)
        rows = table[tree.schema.names].dropna()[:50]
        check(databases, tree, pd.concat([rows, shuffled(rows)], ignore_index=True))


@settings(max_examples=12)
@given(learnable(classes=(0, 2, 3), rows=(60, 15, 3)), st.data())
def test_random_trees_on_values_that_they_never_saw(databases, made, data):
    tree = made.build(**data.draw(ways_to_grow("y" in made.options["numeric"])))
    random = np.random.default_rng(0)
    rows = {
        each.name: random.choice([*each.values, "new"] if each.values else np.arange(24) / 8, 150)
        for each in tree.schema.attributes
    }
    check(databases, tree, pd.DataFrame(rows))
    check_scores(databases, tree, pd.DataFrame(rows))


@pytest.mark.parametrize(
    "options", [{}, {"algorithm": "cart", "alpha": 0.003, "class_weight": "balanced"}]
)
def test_leaves_and_probabilities_of_credit_risks(databases, shared, options):
    table = pd.read_csv(shared / "uci" / "credit-g.csv")
    check_scores(databases, treeviz.build(table[:300], **options), table[300:500])


def test_a_class_weighted_import_gives_the_models_own_probabilities(databases):
    rows, targets = pd.DataFrame({"x": [1, 1, 1, 2, 2, 2, 2]}), list("AABAAAB")
    model = DecisionTreeClassifier(class_weight="balanced").fit(rows, targets)
    tree = treeviz.from_sklearn(model, rows, targets)
    for database in databases:
        database.load(rows)
        query = sql(tree, database.dialect, returns="probability")
        assert "is 'B'" in query and "the rarer class" in query
        found = list(map(float, database.run(query)))
        assert found == pytest.approx(model.predict_proba(rows)[:, 1])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"returns": "probability", "target": "Outlook"}, "needs --positive"),
        ({"positive": "No"}, "goes with --returns probability"),
    ],
)
def test_a_probability_needs_its_class_and_a_class_its_probability(options, message):
    with pytest.raises(treeviz.TreevizError, match=message):
        sql(TENNIS, **options)


@pytest.mark.parametrize("seed", range(3))
def test_an_imported_model_sends_new_values_where_it_does(databases, seed):
    random = np.random.default_rng(seed)
    rows = pd.DataFrame({name: random.choice([*"abcd", None], 80) for name in "pq"})
    model = make_pipeline(OneHotEncoder(handle_unknown="ignore"), DecisionTreeClassifier())
    targets = random.choice(["A", "B"], len(rows))
    tree = treeviz.from_sklearn(model.fit(rows, targets), rows, targets)
    check(databases, tree, pd.DataFrame({name: random.choice([*"abcdz"], 80) for name in "pq"}))


@pytest.mark.parametrize("seed", range(4))
def test_null_takes_the_branch_that_an_imported_model_names(databases, seed):
    random = np.random.default_rng(seed)
    rows = pd.DataFrame(
        {"p": random.choice([*"abcd", None], 90), "x": random.choice([*range(6), np.nan], 90)}
    )
    numbers = SimpleImputer(add_indicator=True) if seed % 2 else "passthrough"
    steps = make_column_transformer((OneHotEncoder(), ["p"]), (numbers, ["x"]))
    targets = random.choice(["A", "B"], len(rows))
    model = make_pipeline(steps, DecisionTreeClassifier(random_state=0)).fit(rows, targets)
    tree, others = treeviz.from_sklearn(model, rows, targets), shuffled(rows)
    check(databases, tree, others, model.predict(others).tolist())


def test_null_gives_null_only_where_it_is_tested(databases):
    rows = pd.DataFrame(
        {"Outlook": [None, "Sunny", "Overcast"], "Humidity": [None, None, None], "Wind": "Weak"}
    ).astype("string")
    tree = treeviz.build(TENNIS)
    check(databases, tree, rows, [None, None, "Yes"])


def test_names_and_values_stay_text(databases):
    texts = [*AWKWARD, "'); DROP TABLE t; --", "*/", "two\nlines", "${env:HOME}"]
    names = {"a": "a\" -- '", "y": "y\nOR 1"}
    rows = pd.DataFrame({"a": texts * 2, "y": texts * 2}).rename(columns=names)
    tree = treeviz.build(rows, categorical=list(rows))
    check(databases, tree, rows, texts * 2)


def test_thresholds_keep_every_digit(databases):
    close = np.random.default_rng(0).random(60)
    rows = pd.DataFrame({"x": [*close, *(close + 1e-13)], "y": ["A"] * 60 + ["B"] * 60})
    check(databases, treeviz.build(rows, target="y", numeric="x", no_id=True), rows)


@pytest.mark.parametrize(
    "cells",
    [
        ("7%", "9.5%", "10%", "120%"),
        ("-$5", "$900", "$1,200", "$10,000.50"),
        ("2 kg", "9.5 kg", "10 kg", "100 kg"),
        ("9.5", "900", "1,200.5", "10,000"),
        ("2,5", "9,5", "10,25", "1.000,5"),
        ("2.5", "9", "10", "100"),
        ("2024-12-31", "2025-01-01", "2025-01-02", "2025-02-01"),
        ("2024/12/31", "2025/01/01", "2025/01/02", "2025/02/01"),
        ("2025-01-01T09:00", "2025-01-01T09:30", "2025-01-01T10:00", "2025-01-02T08:00"),
        ("1", "2", "3", "4"),
        ("red", "blue", "Red", "BLUE"),
        ("True", "False", "True", "False"),
        ("yes", "no", "Yes", "NO"),
        (" red", "blue ", "red", "  blue"),
        ("red\t", "\u3000blue", "ｒｅｄ", "blue\xa0"),
        ("École", "Ecole", "ÉCOLE", "ecole"),
        ("e\u0301te\u0301", "好", "été", "坏"),
        (" 2.5", "9 ", " 10 ", "100"),
        (" 2024-12-31", "2025-01-01", " 2025-01-02", "2025-02-01 "),
        ("60K", "97.5K", "125K", "220K"),
        ("1.0", "2.0", "3.0", "4.0"),
    ],
)
@pytest.mark.parametrize("algorithm", ["id3", "c4.5"])
def test_columns_as_the_table_writes_them(databases, cells, algorithm):
    tree, rows = two_classes(cells, algorithm=algorithm)
    for loaded in as_each_reader_loads(rows):
        check(databases, tree, loaded, rows.y)


@pytest.mark.parametrize("cells", [("300.5", "1,200"), ("300,5", "1.200"), ("−300", "1 200")])
def test_a_saved_tree_reads_thousands_as_its_table_wrote_them(databases, cells):
    rows = pd.DataFrame({"x": cells * 2, "y": list("ABAB")})
    treeviz.save(treeviz.build(rows, numeric="x"), "tree.json")
    tree = treeviz.load("tree.json")
    check(databases, tree, rows, rows.y)


def test_a_saved_tree_reads_percentages_or_shares(databases):
    rows = pd.DataFrame({"x": ["7%", "9.5%", "10%", "120%"] * 2, "y": list("ABAB") * 2})
    treeviz.save(treeviz.build(rows), "tree.json")
    tree, shares = treeviz.load("tree.json"), rows.assign(x=[0.07, 0.095, 0.1, 1.2] * 2)
    check(databases, tree, rows, rows.y)
    check(databases, tree, shares, rows.y)


def test_a_number_with_no_logarithm_gives_null(databases):
    X = pd.DataFrame({"a": [1.0, 2, 30, 40]})
    model = make_pipeline(FunctionTransformer(np.log), DecisionTreeClassifier())
    tree = treeviz.from_sklearn(model.fit(X, list("ppqq")), X, list("ppqq"))
    rows = pd.DataFrame({"a": [-3, 0.5, 50]})
    check(databases, tree, rows, [None, "p", "q"])
    assert '"a" below 0 gives NULL' in sql(tree)


def test_new_rows_may_differ_in_case_and_spaces(databases):
    rows = pd.DataFrame({"Outlook": [" SUNNY", "rain "], "Humidity": "high", "Wind": " Strong"})
    check(databases, treeviz.build(TENNIS), rows, ["No", "No"])


@pytest.mark.parametrize(
    ("values", "cells"),
    [
        (["red", "blue"], ["blue\t", "\tBlue\r\n", "\xa0blue", "blue\u3000", "ｂｌｕｅ", "Blue."]),
        (["hiver", "été"], ["Été", "ÉTÉ", "éTÉ", "e\u0301te\u0301"]),
        (["Тверь", "Москва"], ["москва", "МОСКВА", "мОсква"]),
        (["weg", "Straße"], ["STRASSE", "strasse"]),
        (["a]^\\", "x-ray"], ["X–ray", "x-ray\u2009"]),
        (["好", "坏（旧）"], ["坏(旧)", "坏（旧)", "\u3000坏（旧）"]),
    ],
)
def test_a_spelling_that_the_table_never_had_agrees_or_stops_the_query(databases, values, cells):
    tree, _ = two_classes(values)
    assert set(treeviz.predict(tree, pd.DataFrame({"x": cells})).prediction) == {"B"}
    for database in databases:
        for query in sql(tree, database.dialect), sql(tree):
            for cell in cells:
                database.load(pd.DataFrame({"x": [cell]}))
                with suppress(QueryError):
                    assert database.run(query) == ["B"], (database.dialect, cell)
    new = ["rebel", "bred red", "Éclair", "new\t", "Тула", "很好（新）", "好好", "r.e.d"]
    check(databases, tree, pd.DataFrame({"x": values + new}), "AB" + "A" * len(new))


def test_a_numbered_category_with_a_zero_or_a_sign_agrees_or_stops_the_query(databases):
    tree, _ = two_classes(["2", "1"], categorical="x")
    for cell in "01", "+1":
        rows = pd.DataFrame({"x": [cell]})
        expected = list(treeviz.predict(tree, rows).prediction)
        for database in databases:
            database.load(rows)
            with suppress(QueryError):
                assert database.run(sql(tree, database.dialect)) == expected, database.dialect
    check(databases, tree, pd.DataFrame({"x": ["1", "10", "0", "0.5"]}), "BAAA")


def test_a_marker_has_only_its_own_letter_case(databases):
    tree, _ = two_classes(["Cl", "Na", "Mg", "K"], missing="NA,XX,mg")
    rows = pd.DataFrame({"x": ["na", "k", "xx"]})
    check(databases, tree, rows, "BBA")
    check(databases, tree, pd.DataFrame({"x": ["NA", "XX", "mg"]}), [None] * 3)


def test_a_workbook_with_wide_spaces_round_its_cells(databases):
    rows = pd.DataFrame({"x": ["好\u3000", "\xa0坏", "好", "坏\n"] * 2, "y": list("ABAB") * 2})
    rows.to_excel("t.xlsx", index=False)
    check(databases, treeviz.build("t.xlsx"), rows, rows.y)


def test_case_tells_values_apart_where_it_is_kept(databases):
    tree, rows = two_classes(["aa", "Aa", "AA", "áa"], keep_case=True)
    check(databases, tree, rows, rows.y)


@pytest.mark.parametrize(
    ("cells", "holes"),
    [
        (["1.5", "7.5", "8", "20"], ["-99", "-99.0", "NA", "?", " "]),
        ([1.5, 7.5, 8, 20], [-99]),
        ([1, 2], [-99]),
        (["red", "blue"], ["-99", "?", ""]),
        (["2025-01-01", "2025-02-01"], ["-99", "?", ""]),
    ],
)
def test_what_meant_missing_in_the_table_gives_null(databases, cells, holes):
    classes = [*"AB" * (len(cells) // 2)] * 3
    rows = pd.DataFrame({"x": cells * 3 + holes, "y": classes + ["A"] * len(holes)})
    tree = treeviz.build(rows, missing="-99")
    check(databases, tree, rows, classes + [None] * len(holes))


@pytest.mark.parametrize("tick", ["x", "yes", "1"])
def test_a_blank_takes_its_own_branch_in_a_ticked_column(databases, tick):
    tree, rows = two_classes([tick, ""])
    for loaded in as_each_reader_loads(rows):
        check(databases, tree, loaded, rows.y)


@pytest.mark.parametrize("algorithm", ["c4.5", "cart"])
def test_a_float32_means_the_number_that_it_prints_as(databases, algorithm):
    tenths = np.arange(1, 41) / 10
    tree, _ = two_classes(tenths[1::2], algorithm=algorithm)
    expected = treeviz.predict(tree, pd.DataFrame({"x": tenths})).prediction
    check(databases, tree, pd.DataFrame({"x": tenths.astype(np.float32)}), expected)
    check(databases, tree, pd.DataFrame({"x": [*tenths, *np.nextafter(tenths, 9)]}))


def test_large_whole_numbers_are_not_taken_for_float32(databases):
    tree, rows = two_classes([1700000001, 1700000100, 1700000128, 1700000200], algorithm="c4.5")
    check(databases, tree, rows, rows.y)


@pytest.mark.parametrize("held", [(False, True), (0, 1), (0.0, 1.0), ("FALSE", "TRUE")])
def test_booleans_however_they_are_held(databases, held):
    X, y = pd.DataFrame({"x": [False, True] * 3}), list("AB") * 3
    imported = treeviz.from_sklearn(DecisionTreeClassifier().fit(X, y), X, y)
    for tree in treeviz.build(X.assign(y=y)), imported:
        check(databases, tree, pd.DataFrame({"x": held}), "AB")


def test_a_timestamp_on_the_threshold_stays_below_it(databases):
    moments = ["2025-01-10 00:00:00", "2025-01-10 09:10:00", "2025-01-10 09:10:07.5", "2025-01-11"]
    tree, rows = two_classes(pd.to_datetime(moments, format="ISO8601"), algorithm="c4.5")
    check(databases, tree, rows, rows.y)


@pytest.mark.parametrize(
    ("cells", "misread"),
    [
        (["-1.5", "7.5", "8", "20"], ["NA", "", "-", "1,200", "NaN"]),
        (["2,5", "9,5", "10,25", "1.000,5"], [2.5]),
        (["2025-01-01", "2025-02-01"], ["1/15/2025", "2025-1-5", ""]),
        (["2025-01-01 09:00", "2025-01-01 10:00"], ["2025-01-01 09:00+08", "2025-01-01 9:00"]),
        (["1", "2"], ["2.00"]),
        (["60K", "97.5K", "125K", "220K"], [125000]),
        (["7%", "9.5%", "10%", "120%"], [10, "10", 9.5, -2]),
    ],
)
def test_a_cell_that_would_be_misread_stops_the_query(databases, cells, misread):
    tree, _ = two_classes(cells)
    for cell in misread:
        check_fails(databases, tree, pd.DataFrame({"x": [cell]}))


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("x", ["red", "blue"]),
        ("x", [1.5, 2.5]),
        ("x", ["2025-01-01", "2025-02-01"]),
        ("e", [1.5, 2.5]),
        ("Red", ["Red", "blue"]),
        ("it's `so`", ["it's `so`", "blue"]),
        ("1", [1, 2]),
        ("2.5", [1.5, 2.5]),
        ("2025-01-01", ["2025-01-01", "2025-02-01"]),
    ],
)
def test_a_column_under_another_name_stops_the_query(databases, name, cells):
    rows = pd.DataFrame({name: cells * 6, "y": list("AB") * 6})
    tree = treeviz.build(rows, target="y")
    check(databases, tree, rows, rows.y)
    check_fails(databases, tree, rows.rename(columns={name: f" {name}"}))


@pytest.mark.parametrize(
    ("cells", "advice"),
    [
        (["1/15/2025", "10/14/2025"], "2025-04-30"),
        (["1/15/25", "10/14/25"], "2025-04-30"),
        (["5 Jan 2025", "14 Oct 2025"], "2025-04-30"),
        (["2025-1-5", "2025-10-14"], "2025-04-30"),
        (["2025年1月5日", "2025年10月14日"], "2025-04-30"),
        (["2025-01-01T09:00+08:00", "2025-01-01T08:00Z"], "no time zone"),
        (["9:05", "14:30", "15:10", "16:45", "17:20", "18:00"], "as a number"),
        (["１.５", "2.5"], "plain numbers"),
        (["2 kg", "9.5 KG", "10 kg", "100 kg"], "plain numbers"),
    ],
)
def test_a_column_that_sql_cannot_compare_is_refused(cells, advice):
    tree, _ = two_classes(cells)
    for each in tree, saved(tree):
        with pytest.raises(treeviz.TreevizError, match=f'column "x".*{advice}'):
            sql(each)


def test_a_tree_saved_in_format_2_gives_right_sql(databases):
    folder = ROOT / "tests" / "tree" / "format_2"
    tree = treeviz.load(folder / "cart.json")
    check(databases, tree, pd.read_csv(folder / "customers.csv"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--dialect", "mysql"], "--dialect is for SQL"),
        (["--format", "sql", "--dialect", "access"], "duckdb"),
    ],
)
def test_an_option_that_would_do_nothing_is_refused(cli, arguments, message):
    result = cli("rules", TENNIS, *arguments)
    assert result.status == 2 and message in result.err


def test_the_dialect_is_for_the_sql_among_several_outputs(cli):
    assert cli("rules", TENNIS, "-o", "r.txt", "-o", "r.sql", "--dialect", "mysql").status == 0
    assert "`Outlook`" in Path("r.sql").read_text("utf-8")


def test_precision_sets_the_decimals_of_rules_in_words(cli, table):
    path = table("x,y\nu,a\nu,a\nu,b\nv,b\n")
    assert "precision 66.7%" in cli("rules", path).out
    assert "precision 66.667%" in cli("rules", path, "--precision", "5").out
