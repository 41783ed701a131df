"""The plot of a category: a row for each branch."""

from typing import NamedTuple

import numpy as np

from treeviz.base.segments import Ints
from treeviz.figure.charts.model import Bar, Bars, Strips, weight_of
from treeviz.figure.charts.samples import NodeSamples
from treeviz.tree.ties import ranked
from treeviz.tree.tree import Node
from treeviz.wording.wording import Wording

_MOST_ROWS = 10
_LONGEST_SET = 14


class BranchRow(NamedTuple):
    name: str
    branches: list[Node]


def branch_rows(node: Node, say: Wording) -> list[BranchRow]:
    """Of too many branches, the lightest share the last row."""
    children = node.children
    if len(children) <= _MOST_ROWS:
        return [BranchRow(_name(child, say), [child]) for child in children]
    filled = [child.branch for child in children if not child.is_empty]
    own = set(ranked([child.weight for child in children], filled)[: _MOST_ROWS - 1])
    rest = [child for child in children if child.branch not in own]
    rows = [BranchRow(_name(child, say), [child]) for child in children if child.branch in own]
    return [*rows, BranchRow(say("more", n=len(rest)), rest)]


def _name(branch: Node, say: Wording) -> str:
    """A long set of values is given by its first. The branch itself names them all."""
    name, values = say.branch(branch), branch.condition and branch.condition.value
    if len(name) > _LONGEST_SET and isinstance(values, tuple) and len(values) > 1:
        return f"{say.name(values[0])} +{len(values) - 1}"
    return name


def branch_plot(samples: NodeSamples) -> Bars | Strips:
    node, say, tree = samples.node, samples.say, samples.node.tree
    split = np.full(len(samples.rows), tree.split_rows[node.index])
    taken = tree.splits.branches(samples.table, samples.rows, split)
    rows = branch_rows(node, say)
    members: list[Ints] = [
        np.flatnonzero(np.isin(taken, [child.branch for child in row.branches])) for row in rows
    ]
    if len(missing := np.flatnonzero(taken < 0)):
        rows.append(BranchRow(say("missing"), []))
        members.append(missing)
    names = tuple(row.name for row in rows)
    if not tree.schema.is_regression:
        mixes = list(map(samples.mix, members))
        counts = (say.rough_weight(weight_of(mix)) for mix in mixes)
        return Bars(tuple(map(Bar, names, mixes, counts)))
    clouds = (
        samples.cloud(among, None, row.branches[0] if len(row.branches) == 1 else None)
        for row, among in zip(rows, members, strict=True)
    )
    return Strips(names, tuple(clouds), samples.levels.ruler(tree.schema.target_scale))
