"""The watermelon table to an SVG, as whole processes."""

import tempfile
from contextlib import chdir
from pathlib import Path

from timing import J48, PYTHON, TREEVIZ, WEKA, heading, process, row, side_by_side

MELONS = Path(__file__).resolve().parents[1] / "samples" / "watermelon.csv"
SCRIPT = """
import sys, graphviz, pandas as pd
from sklearn.tree import DecisionTreeClassifier, export_graphviz
table = pd.read_csv(sys.argv[1], index_col=0)
X, y = pd.get_dummies(table.iloc[:, :-1]), table.iloc[:, -1]
model = DecisionTreeClassifier(criterion="entropy").fit(X, y)
dot = export_graphviz(model, feature_names=X.columns, class_names=model.classes_, filled=True)
graphviz.Source(dot).render(outfile="sklearn.svg")
"""
PIPE = 'set -o pipefail; "$@" -g | dot -Tsvg -o weka.svg && grep -q 纹理 weka.svg'
# What the libraries cost with no line of treeviz, each step on top of those before it.
FLOOR = {
    "Python": "import gc, os; gc.disable(); os.environ['OPENBLAS_NUM_THREADS'] = '1'",
    "importing Typer": "import typer",
    "importing NumPy": "import numpy",
    "one chardet call": "import chardet; chardet.detect('好瓜,是'.encode() * 20)",
    "Graphviz, drawing one word": "import pygraphviz\n"
    "pygraphviz.AGraph(string='graph { word }').draw(format='svg', prog='dot')",
}

with tempfile.TemporaryDirectory() as folder, chdir(folder):
    # Weka would split on the IDs.
    lines = MELONS.read_text("utf-8").splitlines(keepends=True)
    Path("no_ids.csv").write_text("".join(line.partition(",")[2] for line in lines), "utf-8")
    steps = list(FLOOR.values())
    works = [
        process(TREEVIZ, "render", MELONS),
        process(PYTHON, "-c", SCRIPT, MELONS),
        process("bash", "-c", PIPE, "bash", *WEKA, J48, "-t", "no_ids.csv"),
        *(
            process(PYTHON, "-c", "\n".join([*steps[: at + 1], "os._exit(0)"]))
            for at in range(len(steps))
        ),
    ]
    side_by_side(*works, rounds=1)
    ours, script, weka, *floors = side_by_side(*works, rounds=11, enough=8)

heading("Watermelon CSV to SVG", "Time", "treeviz is faster by")
row("treeviz", f"{ours * 1000:.0f} ms", "")
row("pandas + scikit-learn + graphviz", f"{script * 1000:.0f} ms", f"{script / ours:.1f}×")
row("Weka's J48, piped to `dot`", f"{weka * 1000:.0f} ms", f"{weka / ours:.1f}×")
heading("Step", "Adds", "So far")
for name, before, after in zip(
    [*FLOOR, "treeviz itself"], [0, *floors], [*floors, ours], strict=True
):
    row(name, f"{(after - before) * 1000:.0f} ms", f"{after * 1000:.0f} ms")
