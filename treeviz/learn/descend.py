"""From the nodes of one level to their children."""

from dataclasses import dataclass

import numpy as np

from treeviz.base.segments import Flags, Floats, Ints, lengths_of, stable_sort, starts_of
from treeviz.learn.frontier import Frontier
from treeviz.table.schema import MISSING, Schema
from treeviz.table.table import Table
from treeviz.tree.columns import NONE
from treeviz.tree.parts import Entries
from treeviz.tree.route import spread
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
    branches = splits.branches(table, frontier.rows, frontier.nodes)
    missing = np.flatnonzero(branches == MISSING)
    order, lengths, parents, child_branches = _by_branch(frontier, branches, missing)
    weights = frontier.weights.take(order)
    known_weights = np.add.reduceat(weights, np.cumsum(lengths) - lengths)
    named = splits.missing_branch[parents]
    shares = known_weights / np.bincount(parents, known_weights)[parents]
    shares = np.where(named == NONE, shares, child_branches == named)
    if len(missing):
        first_child = np.searchsorted(parents, np.arange(len(frontier) + 1))
        lacking = Entries(missing, frontier.nodes[missing], frontier.weights[missing])
        parts = spread(lacking, first_child, shares, len(table.samples))
        order, weights, lengths = _merged(order, lengths, parts, frontier)
    children = Frontier(frontier.rows.take(order), frontier.classes.take(order), weights, lengths)
    return Children(children, parents, child_branches, shares)


def _by_branch(frontier: Frontier, branches: Ints, missing: Ints) -> tuple[Ints, Ints, Ints, Ints]:
    """The entries that have a value, by child, and each child's length, parent and branch."""
    width = max(int(branches.max()), 0) + 1
    keys = frontier.nodes * width
    keys += branches
    keys[missing] = len(frontier) * width
    keys, order = (each[: len(keys) - len(missing)] for each in stable_sort(keys))
    starts = starts_of(keys)
    return order, lengths_of(starts, len(keys)), *np.divmod(keys[starts], width)


def _merged(
    order: Ints, lengths: Ints, parts: Entries, frontier: Frontier
) -> tuple[Ints, Floats, Ints]:
    """Put parts of entries among the children's own, where they keep the order of their classes."""
    count = len(frontier.rows)
    keys, by_child = stable_sort(parts.node * count + parts.row)
    places = np.searchsorted(np.repeat(np.arange(len(lengths)) * count, lengths) + order, keys)
    order = np.insert(order, places, parts.row[by_child])
    weights = frontier.weights.take(order)
    weights[places + np.arange(len(places))] = parts.weight[by_child]
    return order, weights, lengths + np.bincount(parts.node, minlength=len(lengths))


def still_available(schema: Schema, available: Flags, splits: Splits, children: Children) -> Flags:
    """Each child's candidates: its parent's, less a category that has only one value left."""
    parents = children.parents
    available = available[parents]
    is_open = splits.leaves_open(schema, parents, children.branches)
    available[np.arange(len(parents)), splits.attribute[parents]] = is_open
    return available
