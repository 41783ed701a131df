"""A node's work is one table with a group of rows for each candidate. Exercises leave it blank."""

from collections.abc import Collection, Mapping, Sequence
from itertools import accumulate

import numpy as np

from treeviz.learn.workings import Subset
from treeviz.report.arithmetic import Arithmetic
from treeviz.report.document import Tabular
from treeviz.tree.tree import Tree
from treeviz.wording.wording import Wording

THRESHOLD_SIDES = ("≤", ">")
BRANCH_COLUMNS = ("class ", "counts", "size", "mean", "impurity")
"""Every row fills the columns that begin so. The others are filled once for a candidate."""
Cells = dict[str, str]
"""A row's cells are keyed by column."""
_WORDS = ("attribute", "value", "counts", "note")
_MOST_NAMED_CLASSES = 4


def columns_of(tree: Tree, say: Wording) -> dict[str, str]:
    """Give every column that a table of this tree may have, with its heading."""
    criterion, classes = tree.criterion, tree.schema.classes
    columns = {"attribute": say("attribute"), "value": say("value_column")}
    if not classes:
        size = say("weight_column" if tree.samples.is_weighted else "count_column")
        columns |= {"size": size, "mean": say("card_mean")}
    elif len(classes) <= _MOST_NAMED_CLASSES:
        columns |= {f"class {at}": say.label(name) for at, name in enumerate(classes)}
    else:
        columns["counts"] = say("counts_column")
    columns["impurity"] = say.impurity_name(tree)
    columns["weighted"] = say("weighted_impurity", impurity=columns["impurity"])
    if criterion.is_c45 and tree.schema.is_numeric.any():
        columns["penalty"] = say("penalty_column")
    if criterion.formula == "index":
        return columns | {criterion.name: say(criterion.name)}
    columns["gain"] = say("gain" if classes else "decrease")
    if criterion.formula == "ratio":
        # With the longer heading, these further columns would not fit 100 characters.
        columns["weighted"] = say("weighted_column")
        columns |= {"intrinsic": "IV", criterion.name: say(criterion.name)}
    return columns


def branch_cells(name: str, subset: Subset, arithmetic: Arithmetic) -> Cells:
    say, cells = arithmetic.say, {"value": name, "impurity": arithmetic.impurity(subset).cell}
    if say.is_regression:
        mean = arithmetic.mean_text(subset.mean)
        return cells | {"size": say.weight(subset.weight), "mean": mean}
    counts = enumerate(subset.class_weights[:_MOST_NAMED_CLASSES].tolist())
    cells |= {f"class {at}": say.weight(weight) for at, weight in counts}
    return cells | {"counts": contents_in_a_cell(subset, arithmetic)}


def contents_in_a_cell(subset: Subset, arithmetic: Arithmetic) -> str:
    """Many classes' names would swamp a table, and an impurity needs only their counts."""
    if len(subset.tree.schema.classes) <= _MOST_NAMED_CLASSES:
        return arithmetic.contents(subset)
    say = arithmetic.say
    counts = np.sort(subset.class_weights[subset.class_weights > 0])[::-1]
    return say.names(list(map(say.weight, counts.tolist())))


def value_set(values: Sequence[str], say: Wording) -> str:
    return f"{{{say.names(values)}}}"


def work_table(
    columns: Mapping[str, str],
    groups: Sequence[Sequence[Cells]],
    winners: Collection[int] = (),
    is_form: bool = False,
) -> Tabular:
    rows = [tuple(cells.get(key, "") for key in columns) for group in groups for cells in group]
    numbers = [at for at, column in enumerate(columns) if column not in _WORDS]
    starts = [0, *accumulate(map(len, groups))]
    strong = [row for at in winners for row in range(starts[at], starts[at + 1])]
    return Tabular(tuple(columns.values()), rows, numbers, starts[1:-1], strong, is_form)
