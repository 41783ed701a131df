"""C4.5, CART, regression and charts, each beside the program that people use for it today."""

import logging
import os
import tempfile
from contextlib import chdir

import dtreeviz
import pandas as pd
from sklearn.datasets import load_breast_cancer, load_wine
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from tables import SHRINK, regression_table
from timing import (
    J48,
    PYTHON,
    TREEVIZ,
    WEKA,
    Work,
    heading,
    output,
    process,
    row,
    self_timed,
    side_by_side,
)
from xgboost import XGBClassifier

import treeviz

RPART = """
library(rpart)
table <- read.csv("adult.csv", na.strings = c("?", ""), stringsAsFactors = TRUE)
formula <- reformulate(".", tail(names(table), 1))
control <- rpart.control(cp = 0, xval = 10, maxsurrogate = 0, minsplit = {0})
cat(system.time(rpart(formula, table, control = control))[["elapsed"]])
"""
BUILD = """
import time, pandas as pd, treeviz
table = pd.read_csv("adult.csv")
treeviz.build(table[:{0}], algorithm="cart")
start = time.perf_counter()
treeviz.build(table, algorithm="cart")
print(time.perf_counter() - start)
"""


def c45() -> tuple[Work, Work]:
    def weka() -> None:
        # Weka reports a failure with the status 0.
        assert b"Stratified cross-validation" in output(*WEKA, J48, "-t", "adult.csv")

    return process(TREEVIZ, "evaluate", "adult.csv", "--algorithm", "c4.5"), weka


def cart(rows_before: int | None = 100, rparts_min_split: int = 20) -> tuple[Work, Work]:
    """A hundred rows load the code. The whole table also starts the other process.

    By default rpart splits no node of under 20 rows, while treeviz grows every tree in full.
    """
    ours = self_timed(PYTHON, "-c", BUILD.format(rows_before))
    return ours, self_timed("Rscript", "-e", RPART.format(rparts_min_split))


def regression() -> tuple[Work, Work]:
    table = regression_table(200_000 // SHRINK, 16)
    X = table.iloc[:, :-1].to_numpy("f4")
    return lambda: treeviz.build(table, target="y"), lambda: DecisionTreeRegressor().fit(X, table.y)


def charts() -> tuple[Work, Work]:
    wine = load_wine()
    X, y, names = wine.data, wine.target, wine.feature_names
    model = DecisionTreeClassifier(max_depth=3, random_state=0).fit(X, y)
    works = (
        lambda: treeviz.draw(treeviz.from_sklearn(model, X, y), charts=True),
        lambda: dtreeviz.model(model, X, y, feature_names=names, target_name="y").view().svg(),
    )
    side_by_side(*works, rounds=1)
    return works


def boosted() -> tuple[Work, Work]:
    X, y = load_breast_cancer(return_X_y=True, as_frame=True)
    model, names = XGBClassifier(n_estimators=100, max_depth=3).fit(X, y), list(X.columns)
    works = (
        lambda: treeviz.draw(treeviz.from_sklearn(model, X, y, tree=2), charts=True),
        lambda: (
            dtreeviz.model(
                model,
                X,
                y,
                tree_index=2,
                feature_names=names,
                target_name="y",
                class_names=["0", "1"],
            )
            .view()
            .svg()
        ),
    )
    side_by_side(*works, rounds=1)
    return works


ROWS = [
    ("C4.5 with 10-fold evaluation on adult, whole process", c45, "Weka's J48", 4),
    ("CART with α chosen by 10 folds on adult, in process", cart, "rpart", 2),
    ("The same again, with its second process started", lambda: cart(None), "rpart", 2),
    ("The first again, with rpart's trees grown in full too", lambda: cart(100, 2), "rpart", 2),
    (f"A full regression tree, {200_000 // SHRINK:,} × 16", regression, "scikit-learn", 3),
    ("A three-level tree with charts, from a fitted model", charts, "dtreeviz", 10),
    ("The same for one of XGBoost's 100 trees", boosted, "dtreeviz", 10),
]

logging.disable()
adult = pd.read_csv(os.environ["ADULT"], dtype=str, keep_default_na=False)
heading("Work", "treeviz", "Peer", "Its time", "treeviz is faster by", "Goal")
with tempfile.TemporaryDirectory() as folder, chdir(folder):
    adult[: len(adult) // SHRINK].to_csv("adult.csv", index=False)
    for work, prepare, peer, goal in ROWS:
        ours, theirs = side_by_side(*prepare(), rounds=11, enough=8)
        row(work, f"{ours:.3f} s", peer, f"{theirs:.3f} s", f"{theirs / ours:.1f}×", f"{goal}×")
