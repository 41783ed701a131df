"""Every feature on a table and on ten times its rows, through Python and the command line."""

import logging
import math
import sys
import tempfile
from contextlib import chdir
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeClassifier
from tables import SHRINK, noisy_table
from timing import Work, heading, process, row, side_by_side

import treeviz
from treeviz import build, draw

TREEVIZ = Path(sys.executable).with_name("treeviz")
CHINESE_NAMES = ["年龄", "收入", "学历", "职业", "婚姻状况", "有自己的房子", "信贷情况", "所在城市"]
ROWS = max(50_000 // SHRINK, 5_000)


def written_tables(rows: int) -> pd.DataFrame:
    """Twelve category columns and four numeric ones, in every form that the features need."""
    random = np.random.default_rng(1)
    table = noisy_table(rows, 12, 4, 3)
    for at in range(4):
        table.insert(0, f"x{at}", random.normal(size=rows).round(2))
    ids = [f"customer-{number:040x}" for number in random.permutation(rows)]
    holes = (random.random(table.shape) < 0.1) & (table.columns != "y")
    for name, frame in {
        "plain": table,
        "most": table.sample(frac=0.9, random_state=1),
        "weights": table.assign(w=random.integers(1, 9, rows)),
        "holes": table.mask(holes),
        "ids": table.set_axis(pd.Index(ids, name="id")).reset_index(),
        "wide": noisy_table(rows // 100, 2000, 3, 2),
        "deep": pd.DataFrame({"x": np.arange(rows // 100) / 2, "y": np.arange(rows // 100) % 2}),
        "classes": noisy_table(rows, 12, min(300, rows // 10), 500),
        "fewer": noisy_table(rows // 5, 12, 200, 200),
        "values": noisy_table(rows, 4, min(3000, rows // 10), 3),
    }.items():
        frame.to_csv(f"{name}.csv", index=False)
    chinese = {f"a{at}": name for at, name in enumerate(CHINESE_NAMES)}
    table.rename(columns=chinese).to_csv("gbk.csv", index=False, encoding="gbk")
    table.to_csv("plain.csv.gz", index=False, compression={"method": "gzip", "compresslevel": 1})
    table.to_parquet("plain.parquet")
    table[: rows // 5].to_excel("plain.xlsx", index=False)
    return table


def features(rows: int) -> dict[str, tuple[Work, str]]:
    """For each: the call, given a grown tree where it takes one, and the whole command."""
    table = written_tables(rows)
    tree, other = build("plain.csv"), build("most.csv")
    treeviz.save(tree, "tree.json")
    treeviz.save(build("plain.csv", max_depth=4), "tree.txt")
    X = table.iloc[:, :-1].apply(lambda cells: cells if cells.dtype == float else cells.cat.codes)
    model = DecisionTreeClassifier().fit(X, table.y)

    def building(name: str, **options: str) -> tuple[Work, str]:
        flags = "".join(f" --{flag} {value}" for flag, value in options.items())
        return partial(build, name, **options), f"render {name}{flags}"

    def drawing(flags: str, **options: object) -> tuple[Work, str]:
        return partial(draw, tree, **options), f"render plain.csv {flags}"

    def compare() -> object:
        diff = treeviz.diff(tree, other)
        return diff.changes, diff.flips, diff.rules

    return {
        "CSV": building("plain.csv"),
        "GBK": building("gbk.csv"),
        "gzip": building("plain.csv.gz"),
        "Parquet": building("plain.parquet"),
        "Excel, a fifth of the rows": building("plain.xlsx"),
        "Long text IDs": building("ids.csv"),
        "Weights": building("weights.csv", weight="w"),
        "A tenth of the cells missing": building("holes.csv"),
        "2,000 columns, a hundredth of the rows": building("wide.csv"),
        "A level per row, a hundredth of the rows": building("deep.csv"),
        "300 values, 500 classes": building("classes.csv", categorical="y"),
        "Gain ratio": building("plain.csv", criterion="gain-ratio"),
        "Gini": building("plain.csv", criterion="gini"),
        "C4.5": building("plain.csv", algorithm="c4.5"),
        "CART, with its 10 folds": building("plain.csv", algorithm="cart"),
        "Binary splits, up to 3,000 values": building("values.csv", splits="binary"),
        "Regression": building("plain.csv", target="x0"),
        "Pre-pruning": building("plain.csv", prune="pre", validation="most.csv"),
        "Post-pruning": building("plain.csv", prune="post", validation="most.csv"),
        "Binary splits, 200 values and classes, a fifth of the rows": building(
            "fewer.csv", categorical="y", splits="binary"
        ),
        "Other rows on a tree": building("most.csv", model="tree.json"),
        "A written tree": building("plain.csv", model="tree.txt"),
        "grade": (
            partial(treeviz.grade, table, "tree.txt", max_depth=4),
            "grade plain.csv tree.txt --max-depth 4",
        ),
        "--imitate": (
            partial(build, table, model=tree, imitate=True),
            "render plain.csv --model tree.json --imitate",
        ),
        "save": (partial(treeviz.save, tree, "out.json"), "build plain.csv -o out.json"),
        "load": (partial(treeviz.load, "tree.json"), "render tree.json"),
        "predict": (
            partial(treeviz.predict, tree, table),
            "predict tree.json plain.csv -o out.csv",
        ),
        "diff": (compare, "diff plain.csv most.csv"),
        "diff, drawn": (
            lambda: draw(treeviz.diff(tree, other)),
            "diff plain.csv most.csv -o d.svg",
        ),
        "explain": (partial(treeviz.explain, tree), "explain plain.csv"),
        "evaluate": (partial(treeviz.evaluate, table), "evaluate plain.csv"),
        "evaluate, on a hold-out set": (
            partial(treeviz.evaluate, "most.csv", model=tree),
            "evaluate most.csv --model tree.json",
        ),
        "rules": (lambda: str(treeviz.rules(tree)), "rules tree.json"),
        "rules as SQL": (partial(draw, tree, "sql"), "rules tree.json -o out.sql"),
        "explain --blank": (
            partial(treeviz.explain, tree, blank=True),
            "explain plain.csv --blank",
        ),
        "--page a4": drawing("--page a4", page="a4"),
        "--charts": drawing("--charts", charts=True),
        "--layout outline": drawing("--layout outline", layout="outline"),
        "--stability": drawing("--stability", stability=True),
        "--steps": (
            partial(treeviz.render, tree, "steps.pdf", steps=True),
            "render plain.csv --steps -o steps.pdf",
        ),
        "--steps as PowerPoint": (
            partial(treeviz.render, tree, "steps.pptx", steps=True),
            "render plain.csv --steps -o steps.pptx",
        ),
        **{
            f"evaluate as {name}": (
                partial(treeviz.evaluate, table, f"report.{name}", max_depth=3),
                f"evaluate plain.csv --max-depth 3 -o report.{name}",
            )
            for name in ("docx", "pdf")
        },
        "html with charts": (
            partial(draw, tree, "html", charts=True),
            "render plain.csv --charts -o out.html",
        ),
        "from_sklearn": (partial(treeviz.from_sklearn, model, X, table.y), ""),
        **{
            name: (partial(draw, tree, name), f"render tree.json -o out.{name}")
            for name in ("svg", "png", "pdf", "dot", "mmd", "html")
        },
    }


def timed(call: Work, command: str) -> list[float]:
    works = [call, process(TREEVIZ, *command.split())] if command else [call]
    try:
        return side_by_side(*works, rounds=1)
    except (treeviz.TreevizError, RuntimeError) as error:
        # One feature that fails must not cost the others' measurements.
        failures.append(f"{command}: {error}")
        return [math.nan] * len(works)


def measure(rows: int) -> dict[str, list[float]]:
    return {
        name: timed(call, command)
        for name, (call, command) in features(rows).items()
        if any(word in name for word in sys.argv[1:] or [""])
    }


logging.disable()
failures: list[str] = []
with tempfile.TemporaryDirectory() as folder, chdir(folder):
    draw(build(noisy_table(100, 3, None, 2)))
    small, large = measure(ROWS // 10), measure(ROWS)
heading("Feature", f"Python, {ROWS:,} rows", "Against a tenth", "Whole command", "Against a tenth")
for name, times in large.items():
    pairs = [
        (f"{t:.2f} s", f"{t / tenth:.1f}×") for t, tenth in zip(times, small[name], strict=True)
    ]
    row(name, *pairs[0], *(pairs[1] if pairs[1:] else ("", "")))
row("`--help`", "", "", f"{side_by_side(process(TREEVIZ, '--help'))[0]:.2f} s", "")
if failures:
    sys.exit("\n".join(failures))
