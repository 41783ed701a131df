"""polars' and Arrow's frames give what pandas' give."""

import subprocess
import sys
from datetime import date, datetime
from decimal import Decimal
from zoneinfo import ZoneInfo

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.compose import make_column_transformer
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier

import treeviz
from tests.support.paths import ROOT
from tests.support.tables import outline
from treeviz import TreeClassifier, TreeRegressor, TreevizError

SIZES = ["small", "medium", "large"]
OSLO = ZoneInfo("Europe/Oslo")
CELLS = {
    "size": ["large", "small", None, "medium"] * 6,
    "town": ["Oslo", None, "Bergen"] * 8,
    "member": [True, False, False, None, True, True] * 4,
    "visits": [None, *range(1, 12)] * 2,
    "price": [Decimal(n % 7) / 4 for n in range(24)],
    "day": [date(2024, 1 + n % 8, 3) for n in range(23)] + [None],
    "seen": [datetime(2024, 1, 1, n % 9, tzinfo=OSLO) for n in range(24)],
    "y": list("ppqpqqqppqpqqpppqqpqpqqp"),
}
PANDAS = pd.DataFrame(CELLS).astype(
    {"size": pd.CategoricalDtype(SIZES, ordered=True), "price": float, "day": "datetime64[s]"}
)
POLARS = pl.DataFrame(CELLS, schema_overrides={"size": pl.Enum(SIZES)})
ARROW = pa.table(CELLS | {"size": pa.array(PANDAS["size"])})
KINDS = {
    "polars": lambda names: POLARS.select(names),
    "lazy": lambda names: POLARS.lazy().select(names),
    "arrow": lambda names: ARROW.select(names),
    "batch": lambda names: ARROW.select(names).to_batches()[0],
}
NAMES = list(CELLS)
every_kind = pytest.mark.parametrize("frame", KINDS.values(), ids=KINDS)


@every_kind
def test_names_and_types_are_kept(frame):
    tree, expected = treeviz.build(frame(NAMES)), treeviz.build(PANDAS)
    assert tree.schema == expected.schema
    assert tree.schema.attributes[0].values == tuple(SIZES)
    assert outline(tree) == outline(expected)
    assert not treeviz.diff(frame(NAMES), PANDAS).changes
    predicted = treeviz.predict(expected, frame(NAMES[::-1]))
    assert predicted["p(q)"].equals(treeviz.predict(expected, PANDAS)["p(q)"])
    pruned = treeviz.build(PANDAS, prune="post", validation=frame(NAMES))
    assert outline(pruned) == outline(treeviz.build(PANDAS, prune="post", validation=PANDAS))


def test_a_row_is_a_case():
    tree = treeviz.build(PANDAS)
    for row in (
        POLARS.row(1, named=True),
        ARROW.to_pylist()[1],
        POLARS[1],
        ARROW[1:2],
        PANDAS[1:2],
    ):
        assert (
            treeviz.predict(tree, case=row)["p(q)"][0] == treeviz.predict(tree, PANDAS)["p(q)"][1]
        )


def test_a_query_of_duckdb_is_a_frame():
    query = duckdb.sql("SELECT * FROM (VALUES ('u', 'p'), ('v', 'q')) AS t(a, y)")
    assert treeviz.build(query).root.gains == {"a": 1}


@pytest.mark.parametrize("make", [pl.DataFrame, pa.table])
@pytest.mark.parametrize("kind", [int, Decimal])
def test_long_whole_numbers_beside_a_null_keep_their_digits(make, kind):
    tree = treeviz.build(pd.DataFrame({"a": ["u", "v"], "y": ["p", "q"]}))
    rows = make({"key": [kind(2**60 + 1), None], "a": ["u", "v"]})
    assert int(treeviz.predict(tree, rows)["key"][0]) == 2**60 + 1


@every_kind
@pytest.mark.parametrize(
    ("estimator", "y"), [(TreeClassifier, CELLS["y"]), (TreeRegressor, list(range(24)))]
)
def test_estimators_go_by_names_and_types(frame, estimator, y):
    model = estimator().fit(frame(NAMES[:-1]), pl.Series("outcome", y))
    expected = estimator().fit(PANDAS[NAMES[:-1]], pd.Series(y, name="outcome"))
    assert model.tree_.schema == expected.tree_.schema
    assert list(model.predict(frame(NAMES[:-1]))) == list(expected.predict(PANDAS[NAMES[:-1]]))
    with pytest.raises(ValueError, match="same order"):
        model.predict(frame(NAMES[-2::-1]))


def test_cross_validation_takes_polars():
    scores = [
        cross_val_score(TreeClassifier(), rows[NAMES[:-1]], rows["y"], cv=3).tolist()
        for rows in (POLARS, PANDAS)
    ]
    assert scores[0] == scores[1]


@pytest.mark.parametrize("output", ["default", "polars"])
@pytest.mark.parametrize("rows", [POLARS, ARROW], ids=["polars", "arrow"])
def test_an_imported_pipeline_predicts_as_the_model_does(rows, output):
    names = ["size", "town", "visits"]
    X, y, fitted_on = rows.select(names), rows["y"], POLARS.select(names)
    encoder = OneHotEncoder(sparse_output=False, handle_unknown="ignore")
    columns = make_column_transformer((encoder, ["size", "town"]), remainder="passthrough")
    model = make_pipeline(columns, DecisionTreeClassifier(random_state=0))
    model.set_output(transform=output).fit(fitted_on, np.array(y))
    tree = treeviz.from_sklearn(model, X, y)
    assert tree.schema.names == names
    assert list(treeviz.predict(tree, X)["p(q)"]) == pytest.approx(
        model.predict_proba(fitted_on)[:, 1]
    )


@pytest.mark.parametrize("make", [pl.DataFrame, pa.table, pd.DataFrame])
@pytest.mark.parametrize("cells", [[[1], [2, 3]], [{"k": 1}, {"k": 2}]], ids=["lists", "records"])
def test_a_column_of_lists_is_an_error_unless_it_is_left_out(make, cells):
    rows = make({"a": ["u", "v"], "tags": cells, "y": ["p", "q"]})
    pa.table(rows).to_pandas().to_parquet("rows.parquet")
    for source in (rows, "rows.parquet"):
        with pytest.raises(TreevizError, match=r'"tags" holds lists.*--ignore'):
            treeviz.build(source)
        tree = treeviz.build(source, ignore=["tags"])
        assert list(treeviz.predict(tree, source)["prediction"]) == ["p", "q"]
    with pytest.raises(TreevizError, match='"tags" holds lists'):
        TreeClassifier().fit(rows, ["p", "q"])


def test_polars_needs_no_pyarrow(tmp_path):
    POLARS.write_ipc(tmp_path / "rows.arrow")
    script = """
import sys
sys.modules["pyarrow"] = None
import polars, treeviz
print(treeviz.build(polars.read_ipc(sys.argv[1])).root.gains)
"""
    command = [sys.executable, "-c", script, tmp_path / "rows.arrow"]
    printed = subprocess.check_output(command, cwd=ROOT, text=True)
    assert printed.strip() == str(treeviz.build(PANDAS).root.gains)


@pytest.mark.parametrize("unit", ["D", "h", "ms"])
def test_an_estimator_splits_durations_at_a_threshold(unit):
    def waits(*amounts):
        return pd.DataFrame({"wait": pd.to_timedelta(amounts, unit=unit)})

    model = treeviz.TreeClassifier().fit(waits(-2, 0, 1, 9, 30), list("uuuvv"))
    assert model.predict(waits(-7, 4.5, 5.5, 100)).tolist() == list("uuvv")
