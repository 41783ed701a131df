"""Made-up tables with noisy classes, so that trees grow deep."""

import os

import numpy as np
import pandas as pd

NOISE = 0.3
SHRINK = int(os.environ.get("SHRINK", "1"))


def noisy_table(rows: int, columns: int, values: int | None, classes: int) -> pd.DataFrame:
    """Category columns, or numeric ones where `values` is None. Four of them set the class."""
    random = np.random.default_rng(rows + columns)
    table, signal = {}, np.zeros(rows)
    for at in range(columns):
        cells = random.integers(0, values, rows) if values else random.normal(size=rows).round(5)
        signal += cells * (at < 4)
        table[f"a{at}"] = _named(cells, "v", values) if values else cells
    labels = np.floor(signal).astype(int) % classes
    labels = np.where(random.random(rows) < NOISE, random.integers(0, classes, rows), labels)
    return pd.DataFrame(table | {"y": _named(labels, "k", classes)})


def regression_table(rows: int, columns: int) -> pd.DataFrame:
    """Numeric columns. The target is the sum of four, plus noise."""
    random = np.random.default_rng(rows + columns)
    table = pd.DataFrame(random.normal(size=(rows, columns)).round(5)).add_prefix("a")
    return table.assign(y=(table.iloc[:, :4].sum(axis=1) + random.normal(size=rows)).round(5))


def _named(codes: np.ndarray, stem: str, count: int) -> pd.Categorical:
    return pd.Categorical.from_codes(codes, pd.Index([f"{stem}{n}" for n in range(count)]))


def shape(rows: int, columns: int, values: int | None, classes: int) -> str:
    target = f"{classes} classes" if classes else "a numeric target"
    return f"{rows:,} × {columns}, {f'{values} values' if values else 'numeric'}, {target}"
