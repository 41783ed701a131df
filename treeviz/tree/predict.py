"""Rows pass down a model, which gives their answers, class shares and leaves."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from treeviz.base.segments import Flags, Floats, Ints, lengths_of, stable_sort, starts_of
from treeviz.table.schema import MISSING, UNSEEN
from treeviz.table.table import Table
from treeviz.tree.entries import Entries, check_entry_count, spread
from treeviz.tree.model import Model
from treeviz.tree.records import NONE
from treeviz.tree.ties import TOLERANCE
from treeviz.tree.tree import Tree


class Arrivals(NamedTuple):
    """These entries reach one level of a tree, in no particular order."""

    entries: Entries
    stops: Flags
    """An entry stops at a leaf, or before a branch that is empty or does not exist."""
    branches: Ints
    """Each would take this branch next. At a leaf it means nothing."""


def route(tree: Model, table: Table, roots: Ints | int = 0) -> Iterator[Arrivals]:
    """Pass every row down, a level at a time. Among several models, `roots` picks each row's."""
    count = len(table.samples)
    entries = Entries(np.arange(count), np.zeros(count, dtype=np.int64) + roots, np.ones(count))
    first_split = 0
    for level in tree.levels:
        split_count = int(tree.is_inner[level].sum())
        splits = tree.splits.take(slice(first_split, first_split + split_count))
        at_leaf = ~tree.is_inner[entries.node]
        branches: Ints = np.zeros(len(entries), dtype=np.int64)
        if split_count:
            indices = np.maximum(tree.split_rows[entries.node] - first_split, 0)
            branches = splits.branches(table, entries.row, indices)
        first_split += split_count
        children = tree.children(entries.node, branches)
        is_missing = branches == MISSING
        stops = at_leaf | ((children == NONE) & ~is_missing)
        yield Arrivals(entries, stops, branches)
        if stops.all():
            return
        going, lacking = np.flatnonzero(~stops & ~is_missing), np.flatnonzero(~stops & is_missing)
        moved = Entries(entries.row[going], children[going], entries.weight[going])
        if len(lacking):
            parts = spread(entries.take(lacking), tree.first_child, tree.stored.share, count)
            moved = Entries.join([moved, parts])
            check_entry_count(len(moved), count)
        entries = moved


@dataclass(frozen=True, eq=False)
class Prediction:
    tree: Model
    ends: Entries
    """The parts of each row end here. They are sorted by row and then by node."""
    branches: Ints
    """An end at a split takes this empty branch, or is UNSEEN."""

    @cached_property
    def starts(self) -> Ints:
        return starts_of(self.ends.row)

    @cached_property
    def unseen(self) -> Ints:
        """Give each end the attribute whose value its node has never seen, or NONE."""
        return np.where(self.branches == UNSEEN, self.tree.stored.split[self.ends.node], NONE)

    @cached_property
    def end_numbers(self) -> Ints:
        """Give the node numbers of the ends, which may be empty branches."""
        tree, nodes = self.tree, self.ends.node
        numbers, in_empty = tree.numbers[nodes], tree.is_inner[nodes] & (self.branches != UNSEEN)
        numbers[in_empty] = tree.branch_numbers(nodes[in_empty], self.branches[in_empty])
        return numbers

    @property
    def is_blended(self) -> Flags:
        return lengths_of(self.starts, len(self.ends)) > 1

    @property
    def leaves(self) -> Ints:
        """Give the number of the node that takes the most of each row."""
        starts, weights = self.starts, self.ends.weight
        most = np.maximum.reduceat(weights, starts)[self.ends.row]
        heaviest = np.flatnonzero(weights >= most - TOLERANCE)
        return self.end_numbers[heaviest[np.searchsorted(heaviest, starts)]]

    @property
    def labels(self) -> Ints:
        labels = self.tree.stored.label[self.ends.node[self.starts]]
        is_blended = self.is_blended
        if is_blended.any() and not self.tree.schema.is_regression:
            blended = self.ends.take(is_blended[self.ends.row])
            labels[is_blended] = likeliest(class_shares(self.tree, blended, weighted=True))
        return labels

    @property
    def shares(self) -> Floats:
        """Give rows x classes of the true shares, or of an imported model's own probabilities."""
        return class_shares(self.tree, self.ends, weighted=bool(self.tree.growth.imported_from))

    @property
    def values(self) -> Floats:
        """Average the leaves' numbers, by the row's share in each leaf."""
        parts = self.ends.weight * self.tree.stored.value[self.ends.node]
        return np.add.reduceat(parts, self.starts)


def likeliest(shares: Floats) -> Ints:
    """Give the class with the highest share in each row, or the first that ties."""
    return (shares >= shares.max(axis=1, keepdims=True) - TOLERANCE).argmax(axis=1)


def class_shares(model: Model, ends: Entries, weighted: bool) -> Floats:
    """Add up the class shares of each row's ends, by how much of the row is at each."""
    training = model.training.weighted(model.growth.class_weight if weighted else ())
    nodes, classes, width = ends.node, training.classes, len(model.schema.classes)
    if not training.weight.all():
        nodes = model.inherited(np.arange(len(training)), training.weight > 0)[nodes]
    items, lengths = classes.items_of(nodes), classes.lengths[nodes]
    rows = np.cumsum(np.diff(ends.row, prepend=-1) > 0) - 1
    parts = np.repeat(ends.weight / training.weight[nodes], lengths) * classes.weight[items]
    keys = np.repeat(rows, lengths) * width + classes.label[items]
    return np.bincount(keys, parts, (rows[-1] + 1) * width).astype(float).reshape(-1, width)


def predict_rows(tree: Model, table: Table, roots: Ints | int = 0) -> Prediction:
    parts, branches = [], []
    for level in route(tree, table, roots):
        parts.append(level.entries.take(level.stops))
        branches.append(level.branches[level.stops])
    ends = Entries.join(parts)
    order = stable_sort(ends.row * len(tree.stored) + ends.node)[1]
    return Prediction(tree, ends.take(order), np.concatenate(branches)[order])


def predict_own_samples(tree: Tree) -> Prediction:
    """A tree needs no table for its own samples: its leaves list them."""
    entries = tree.entries.take(stable_sort(tree.entries.row)[1])
    ends = Entries(entries.row, entries.node, entries.weight / tree.samples.weights[entries.row])
    return Prediction(tree, ends, np.full(len(ends), UNSEEN))
