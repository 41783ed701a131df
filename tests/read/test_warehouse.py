import duckdb
import pytest

import treeviz
from tests.support.tables import make, outline


@pytest.mark.parametrize("criterion", ["gain", "gain-ratio", "gini"])
def test_grouped_counts_give_the_tree_of_the_raw_rows(criterion):
    raw = make(5, 3000, categories=3, numbers=1, values=3, classes=3, holes=0.05).frame
    names = ", ".join(raw.columns)
    counts = duckdb.from_df(raw.reset_index()).query(
        "raw", f"SELECT {names}, COUNT(*) AS n FROM raw GROUP BY {names} ORDER BY MIN(index)"
    )
    counts.to_parquet("counts.parquet")
    grouped = treeviz.build("counts.parquet", weight="n", criterion=criterion)
    assert len(grouped.samples) < len(raw) / 2
    assert outline(grouped, ids=False) == outline(
        treeviz.build(raw, criterion=criterion), ids=False
    )


def test_parquet_without_its_extra_names_it(table, monkeypatch):
    def lacking(*_):
        raise ImportError

    monkeypatch.setattr("pandas.read_parquet", lacking)
    with pytest.raises(treeviz.TreevizError, match="pip install pyarrow"):
        treeviz.build(table(b"PAR1\x15", "t.parquet"))
