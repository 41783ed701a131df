"""The SQL is run by DuckDB and SQLite, and compared with predict."""

import sqlite3
from contextlib import closing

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
from tests.support.paths import TENNIS
from tests.support.tables import learnable

UCI = (
    *("adult", "car", "credit-g", "iris", "lenses", "mushroom"),
    *("nursery", "penguins", "soybean", "tic-tac-toe", "titanic", "vote"),
)
DUCK = duckdb.connect(config={"threads": 1})


def query(tree):
    return f"SELECT\n{treeviz.draw(tree, 'sql').decode()}FROM t"


def in_sqlite(tree, rows):
    with closing(sqlite3.connect(":memory:")) as database:
        rows.to_sql("t", database, index=False)
        return [answer for (answer,) in database.execute(query(tree))]


def in_duckdb(tree, rows):
    DUCK.register("t", rows)
    return [answer for (answer,) in DUCK.execute(query(tree)).fetchall()]


def check(tree, rows):
    expected = treeviz.predict(tree, rows).prediction.tolist()
    assert in_sqlite(tree, rows) == expected
    answers = in_duckdb(tree, rows)
    assert (list(map(float, answers)) if tree.schema.is_regression else answers) == expected


def shuffled(rows, seed=0):
    """Each column apart, so that rows reach nodes that never saw their values."""
    random = np.random.default_rng(seed)
    return rows.apply(lambda column: random.permutation(column.to_numpy()))


@pytest.mark.parametrize("name", UCI)
def test_every_uci_table(shared, name):
    table = pd.read_csv(shared / "uci" / f"{name}.csv", na_values="?")
    table = table.sample(min(len(table), 600), random_state=0).reset_index(drop=True)
    for options in {}, {"algorithm": "c4.5"}, {"splits": "binary"}:
        tree = treeviz.build(table, **options)
        rows = table[tree.schema.names].dropna()[:200]
        check(tree, pd.concat([rows, shuffled(rows)], ignore_index=True))


@settings(max_examples=30)
@given(learnable(classes=(0, 2, 3), rows=(60, 15, 3)), st.data())
def test_random_trees_on_values_that_they_never_saw(made, data):
    tree = made.build(**data.draw(ways_to_grow("y" in made.options["numeric"])))
    random = np.random.default_rng(0)
    rows = {
        each.name: random.choice([*each.values, "new"] if each.values else np.arange(24) / 8, 150)
        for each in tree.schema.attributes
    }
    check(tree, pd.DataFrame(rows))


@pytest.mark.parametrize("seed", range(3))
def test_an_imported_model_sends_new_values_where_it_does(seed):
    random = np.random.default_rng(seed)
    rows = pd.DataFrame({name: random.choice([*"abcd", None], 80) for name in "pq"})
    model = make_pipeline(OneHotEncoder(handle_unknown="ignore"), DecisionTreeClassifier())
    targets = random.choice(["A", "B"], len(rows))
    tree = treeviz.from_sklearn(model.fit(rows, targets), rows, targets)
    check(tree, pd.DataFrame({name: random.choice([*"abcdz"], 80) for name in "pq"}))


@pytest.mark.parametrize("seed", range(4))
def test_null_takes_the_branch_that_an_imported_model_names(seed):
    random = np.random.default_rng(seed)
    rows = pd.DataFrame(
        {"p": random.choice([*"abcd", None], 90), "x": random.choice([*range(6), np.nan], 90)}
    )
    numbers = SimpleImputer(add_indicator=True) if seed % 2 else "passthrough"
    steps = make_column_transformer((OneHotEncoder(), ["p"]), (numbers, ["x"]))
    targets = random.choice(["A", "B"], len(rows))
    model = make_pipeline(steps, DecisionTreeClassifier(random_state=0)).fit(rows, targets)
    tree, others = treeviz.from_sklearn(model, rows, targets), shuffled(rows)
    assert in_sqlite(tree, others) == in_duckdb(tree, others) == model.predict(others).tolist()


def test_null_gives_null_only_where_it_is_tested():
    rows = pd.DataFrame(
        {"Outlook": [None, "Sunny", "Overcast"], "Humidity": [None, None, None], "Wind": "Weak"}
    ).astype("string")
    tree = treeviz.build(TENNIS)
    assert in_sqlite(tree, rows) == in_duckdb(tree, rows) == [None, None, "Yes"]


def test_names_and_values_stay_text():
    texts = [*AWKWARD, "'); DROP TABLE t; --", "*/", "two\nlines"]
    names = {"a": "a\" -- '", "y": "y\nOR 1"}
    rows = pd.DataFrame({"a": texts * 2, "y": texts * 2}).rename(columns=names)
    tree = treeviz.build(rows, categorical=list(rows))
    assert in_sqlite(tree, rows) == in_duckdb(tree, rows) == texts * 2


def test_thresholds_keep_every_digit():
    close = np.random.default_rng(0).random(60)
    rows = pd.DataFrame({"x": [*close, *(close + 1e-13)], "y": ["A"] * 60 + ["B"] * 60})
    check(treeviz.build(rows, target="y", numeric="x", no_id=True), rows)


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
    ],
)
@pytest.mark.parametrize("algorithm", ["id3", "c4.5"])
def test_columns_as_the_table_writes_them(cells, algorithm):
    rows = pd.DataFrame({"x": np.repeat(cells, 6), "y": np.repeat(list("ABAB"), 6)})
    rows.to_csv("t.csv", index=False)
    tree = treeviz.build("t.csv", algorithm=algorithm)
    assert in_sqlite(tree, rows) == in_duckdb(tree, rows) == rows.y.tolist()
    assert in_sqlite(tree, pd.read_csv("t.csv")) == rows.y.tolist()
    assert in_duckdb(tree, DUCK.read_csv("t.csv").df()) == rows.y.tolist()


@pytest.mark.parametrize("cells", [("300.5", "1,200"), ("300,5", "1.200"), ("−300", "1 200")])
def test_a_saved_tree_reads_thousands_as_its_table_wrote_them(cells):
    rows = pd.DataFrame({"x": cells * 2, "y": list("ABAB")})
    treeviz.save(treeviz.build(rows, numeric="x"), "tree.json")
    tree = treeviz.load("tree.json")
    assert in_sqlite(tree, rows) == in_duckdb(tree, rows) == rows.y.tolist()


def test_a_saved_tree_reads_percentages_or_shares():
    rows = pd.DataFrame({"x": ["7%", "9.5%", "10%", "120%"] * 2, "y": list("ABAB") * 2})
    treeviz.save(treeviz.build(rows), "tree.json")
    tree, shares = treeviz.load("tree.json"), rows.assign(x=[0.07, 0.095, 0.1, 1.2] * 2)
    assert in_sqlite(tree, rows) == in_duckdb(tree, shares) == rows.y.tolist()


def test_a_number_with_no_logarithm_gives_null():
    X = pd.DataFrame({"a": [1.0, 2, 30, 40]})
    model = make_pipeline(FunctionTransformer(np.log), DecisionTreeClassifier())
    tree = treeviz.from_sklearn(model.fit(X, list("ppqq")), X, list("ppqq"))
    rows = pd.DataFrame({"a": [-3, 0.5, 50]})
    assert in_sqlite(tree, rows) == in_duckdb(tree, rows) == [None, "p", "q"]
    assert '"a" below 0 gives NULL' in query(tree)
