"""What a tree says of rows: their classes and class shares, or their numbers, and their leaves."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from treeviz.base.segments import Flags, Floats, Ints, lengths_of, ranges, stable_sort, starts_of
from treeviz.table.schema import UNSEEN
from treeviz.table.table import Table
from treeviz.tree.columns import NONE
from treeviz.tree.parts import Entries
from treeviz.tree.route import route
from treeviz.tree.skeleton import Skeleton
from treeviz.tree.ties import TOLERANCE
from treeviz.tree.tree import Tree


@dataclass(frozen=True, eq=False)
class Prediction:
    tree: Skeleton
    ends: Entries
    """Where the parts of each row end, by row and then by node."""
    branches: Ints
    """Per end at a split: the empty branch that it takes, or UNSEEN."""

    @cached_property
    def starts(self) -> Ints:
        return starts_of(self.ends.row)

    @cached_property
    def unseen(self) -> Ints:
        """Per end: the attribute whose value the node has never seen, or NONE."""
        return np.where(self.branches == UNSEEN, self.tree.stored.split[self.ends.node], NONE)

    @cached_property
    def end_numbers(self) -> Ints:
        """The node numbers of the ends, which may be empty branches."""
        tree, nodes = self.tree, self.ends.node
        numbers, in_empty = tree.numbers[nodes], tree.is_inner[nodes] & (self.branches != UNSEEN)
        numbers[in_empty] = tree.branch_numbers(nodes[in_empty], self.branches[in_empty])
        return numbers

    @property
    def is_blended(self) -> Flags:
        return lengths_of(self.starts, len(self.ends)) > 1

    @property
    def leaves(self) -> Ints:
        """The number of the node that takes the most of each row."""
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
            labels[is_blended] = likeliest(class_shares(self.tree, blended))
        return labels

    @property
    def shares(self) -> Floats:
        """Rows x classes."""
        return class_shares(self.tree, self.ends)

    @property
    def values(self) -> Floats:
        """Where the target is a number: the leaves' means, by the row's share in each."""
        parts = self.ends.weight * self.tree.stored.mean[self.ends.node]
        return np.add.reduceat(parts, self.starts)


def likeliest(shares: Floats) -> Ints:
    """The class with the highest share in each row, or the first that ties."""
    return (shares >= shares.max(axis=1, keepdims=True) - TOLERANCE).argmax(axis=1)


def class_shares(tree: Skeleton, ends: Entries) -> Floats:
    """For each run of ends with one row: their nodes' class shares, weighed and added up."""
    held, class_count = tree.scored_classes, len(tree.schema.classes)
    bounds = np.append(starts_of(held.node), len(held))
    firsts = bounds[ends.node]
    counts = bounds[ends.node + 1] - firsts
    cells = ranges(firsts, counts)
    places = np.cumsum(np.diff(ends.row, prepend=-1) > 0) - 1
    parts = np.repeat(ends.weight / tree.scored_weights[ends.node], counts) * held.weight[cells]
    keys = np.repeat(places, counts) * class_count + held.label[cells]
    shares: Floats = np.bincount(keys, parts, (places[-1] + 1) * class_count)  # type: ignore[assignment]
    return shares.reshape(-1, class_count)


def predict_rows(tree: Skeleton, table: Table, roots: Ints | int = 0) -> Prediction:
    arrivals = [
        (at.entries.take(at.stops), at.branches[at.stops]) for at in route(tree, table, roots)
    ]
    ends = Entries.join([entries for entries, _ in arrivals])
    order = stable_sort(ends.row * len(tree.stored) + ends.node)[1]
    return Prediction(tree, ends.take(order), np.concatenate([part for _, part in arrivals])[order])


def predict_own_samples(tree: Tree) -> Prediction:
    """A tree needs no table for its own samples: its leaves list them."""
    entries = tree.leaf_entries.take(stable_sort(tree.leaf_entries.row)[1])
    ends = Entries(entries.row, entries.node, entries.weight / tree.samples.weights[entries.row])
    return Prediction(tree, ends, np.zeros_like(ends.row))
