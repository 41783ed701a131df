"""A node's work is one table with a group of rows for each candidate. Exercises leave it blank."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

from treeviz.learn.workings.candidate import Subset, Working
from treeviz.report.arithmetic import Arithmetic
from treeviz.report.document import Grid
from treeviz.report.formulas import MOST_TERMS
from treeviz.report.node_text import (
    MOST_NAMED_CLASSES,
    THRESHOLD_SIDES,
    contents_in_a_cell,
    value_set,
)
from treeviz.tree.model import Origin
from treeviz.tree.ties import ranked
from treeviz.tree.tree import Tree
from treeviz.wording.wording import Wording

_WORDS = ("attribute", "value", "counts", "note")
BRANCH_COLUMNS = ("class ", "counts", "size", "mean", "impurity")
"""Every row fills the columns that begin so. The others are filled once for a candidate."""
Cells = dict[str, str]
"""A row's cells are keyed by column."""


def columns_of(tree: Tree, say: Wording) -> dict[str, str]:
    """Give every column that a table of this tree may have, with its heading."""
    criterion, classes = tree.criterion, tree.schema.classes
    columns = {"attribute": say("attribute_column"), "value": say("value_column")}
    if tree.schema.is_regression:
        size = say("weight_column" if tree.samples.is_weighted else "count_column")
        columns |= {"size": size, "mean": say("card_mean")}
    elif len(classes) <= MOST_NAMED_CLASSES:
        columns |= {f"class {at}": say.label(name) for at, name in enumerate(classes)}
    else:
        columns["counts"] = say("counts_column")
    columns["impurity"] = say.impurity_name(tree)
    columns["weighted"] = say(f"weighted_{criterion.impurity}_column")
    if criterion.is_corrected and tree.schema.is_numeric.any():
        columns["penalty"] = say("penalty_column")
    if criterion.formula == "index":
        return columns | {"gini": say("gini_index_column")}
    columns["gain"] = say("decrease" if tree.schema.is_regression else "gain")
    if criterion.formula == "ratio":
        # With the longer heading, these further columns would not fit 100 characters.
        columns["weighted"] = say("weighted_column")
        columns |= {"intrinsic": "IV", "gain-ratio": say("gain-ratio")}
    return columns


def grouped(
    columns: Mapping[str, str],
    groups: Sequence[Sequence[Cells]],
    strong_groups: Collection[int] = (),
    is_form: bool = False,
) -> Grid:
    rows: list[tuple[str, ...]] = []
    starts = []
    for group in groups:
        starts.append(len(rows))
        rows += [tuple(cells.get(column, "") for column in columns) for cells in group]
    numbers = [at for at, column in enumerate(columns) if column not in _WORDS]
    strong = [starts[at] + row for at in strong_groups for row in range(len(groups[at]))]
    return Grid(tuple(columns.values()), rows, numbers, starts[1:], strong, is_form)


def named_branches(working: Working, say: Wording) -> list[tuple[str, Subset]]:
    """Name the branches in order, or only the heaviest if they are very many."""
    node, candidate, branches = working.node, working.candidate, working.branches
    values = working.table.schema.attributes[working.attribute].values

    def name(branch: int) -> str:
        # An imported split may also say where missing values go.
        if node.origin == Origin.IMPORTED and node.splits_by(candidate):
            return say.branch(node.child(branch))
        if candidate.division:
            return value_set(candidate.division[branch], say)
        if values:
            return say.name(values[branch])
        return f"{THRESHOLD_SIDES[branch]} {candidate.threshold_text}"

    subsets = list(branches.items())
    by_weight = ranked([subset.weight for _, subset in subsets])
    heaviest = (subsets[at] for at in sorted(by_weight[:MOST_TERMS]))
    return [(name(branch), subset) for branch, subset in heaviest]


@dataclass(frozen=True)
class WorkTable:
    arithmetic: Arithmetic

    def grid(self, workings: Sequence[Working], notes: Sequence[str]) -> Grid:
        """`notes` has what is said of each candidate in the last column."""
        node, say = workings[0].node, self.arithmetic.say
        groups = []
        for working, note in zip(workings, notes, strict=True):
            name = working.candidate.attribute
            first, *others = list(self._rows(working)) or [{}]
            first |= {"attribute": say.name(name), "note": note, **self._scores(working)}
            groups.append([first, *others])
        used = {column for group in groups for row in group for column in row if row[column]}
        columns = columns_of(node.tree, say) | {"note": ""}
        winners = [at for at, each in enumerate(workings) if node.splits_by(each.candidate)]
        return grouped({key: text for key, text in columns.items() if key in used}, groups, winners)

    def _rows(self, working: Working) -> Iterator[Cells]:
        say = self.arithmetic.say
        if not working.separates:
            is_category = not working.table.schema.is_numeric[working.attribute]
            if (is_category or working.is_kept) and len(working.branches) == 1:
                yield self._row(*named_branches(working, say)[0])
            return
        branches = named_branches(working, say)
        yield from (self._row(name, subset) for name, subset in branches)
        if others := len(working.branches) - len(branches):
            yield {"value": say("rest", n=others)}
        if working.unknown:
            yield self._row(say("known_row"), working.known)
            yield self._row(say("missing_row"), working.unknown) | {"impurity": ""}

    def _row(self, name: str, subset: Subset) -> Cells:
        arithmetic, say = self.arithmetic, self.arithmetic.say
        cells = {"value": name, "impurity": arithmetic.impurity(subset).cell}
        if subset.tree.schema.is_regression:
            return cells | {"size": say.weight(subset.weight), "mean": say.measure(subset.mean)}
        counts = enumerate(subset.class_weights[:MOST_NAMED_CLASSES].tolist())
        cells |= {f"class {at}": say.weight(weight) for at, weight in counts}
        return cells | {"counts": contents_in_a_cell(subset, say)}

    def _scores(self, working: Working) -> Cells:
        say, candidate = self.arithmetic.say, working.candidate
        if not working.separates:
            score = say.measure(candidate.score)
            return {"gain": say.measure(0), working.node.tree.criterion.name: score}
        cells = {column: each.cell for column, each in self.arithmetic.scores(working).items()}
        return cells | {"penalty": say.measure(candidate.penalty) if candidate.penalty else ""}
