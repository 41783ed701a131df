"""From the nodes of one level to their children."""

from dataclasses import dataclass

import numpy as np

from treeviz.base.segments import Flags, Floats, Ints, lengths_of, owners, stable_sort, starts_of
from treeviz.learn.frontier import Frontier
from treeviz.table.schema import MISSING, Schema
from treeviz.table.table import Table
from treeviz.tree.columns import NONE
from treeviz.tree.parts import Entries
from treeviz.tree.route import spread_missing
from treeviz.tree.splits import Splits


@dataclass(frozen=True, eq=False)
class Children:
    """A new frontier, and how each of its nodes hangs from the splits of the level above."""

    frontier: Frontier
    parents: Ints
    branches: Ints
    shares: Floats

    @classmethod
    def roots(cls, frontier: Frontier) -> "Children":
        count = len(frontier)
        return cls(frontier, np.full(count, NONE), np.zeros(count, dtype=np.int64), np.ones(count))


def whole_table(table: Table) -> Frontier:
    """One node that holds every row."""
    return Frontier.of(table, Entries.at_root(np.arange(len(table.samples)), table.samples.weights))


def descend(table: Table, frontier: Frontier, splits: Splits) -> Children:
    """Split every node. Only a branch that a known value leads to becomes a child."""
    width = table.schema.most_branches
    branches = splits.branches(table, frontier.rows, frontier.nodes)
    is_missing = branches == MISSING
    is_whole = not is_missing.any()
    known = slice(None) if is_whole else np.flatnonzero(~is_missing)
    keys, order = stable_sort((frontier.nodes * width + branches)[known])
    starts = starts_of(keys)
    lengths = lengths_of(starts, len(keys))
    parents, child_branches = np.divmod(keys[starts], width)
    weights = frontier.weights[known][order]
    known_weights = np.add.reduceat(weights, starts)
    named = splits.missing_branch[parents]
    shares = known_weights / np.bincount(parents, known_weights)[parents]
    shares = np.where(named == NONE, shares, child_branches == named)
    if is_whole:
        children = Frontier(frontier.rows[order], frontier.classes[order], weights, lengths)
        return Children(children, parents, child_branches, shares)

    destinations = np.zeros(len(branches), dtype=np.int64)
    destinations[np.flatnonzero(~is_missing)[order]] = owners(lengths)
    first_child = np.searchsorted(parents, np.arange(len(frontier) + 1))
    entries = Entries(frontier.rows, frontier.nodes, frontier.weights)
    moved = spread_missing(entries, destinations, is_missing, first_child, shares)
    order = stable_sort(moved.node)[1]
    rows = moved.row[order]
    classes = table.samples.classes[rows].astype(frontier.classes.dtype)
    children = Frontier(rows, classes, moved.weight[order], np.bincount(moved.node))
    return Children(children, parents, child_branches, shares)


def still_available(schema: Schema, available: Flags, splits: Splits, children: Children) -> Flags:
    """Each child's candidates: its parent's, less a category that has only one value left."""
    parents = children.parents
    available = available[parents]
    is_open = splits.leaves_open(schema, parents, children.branches)
    available[np.arange(len(parents)), splits.attribute[parents]] = is_open
    return available
