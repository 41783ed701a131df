"""What a tree says of rows: their labels, class shares and leaves."""

from dataclasses import dataclass

import numpy as np

from treeviz.base.segments import (
    Array,
    Flags,
    Floats,
    Ints,
    lengths_of,
    ranges,
    stable_sort,
    starts_of,
    tally,
)
from treeviz.table.schema import UNSEEN
from treeviz.table.table import Table
from treeviz.tree.parts import NONE, Entries
from treeviz.tree.route import route
from treeviz.tree.ties import TOLERANCE
from treeviz.tree.tree import Tree


@dataclass(frozen=True, eq=False)
class Prediction:
    tree: Tree
    ends: Entries
    """Where the parts of each row end, sorted by row."""
    end_numbers: Ints
    """The node numbers of those ends, which may be empty branches."""
    unseen: Ints
    """Per end: the attribute whose value the tree has never seen, or NONE."""

    @property
    def starts(self) -> Ints:
        return starts_of(self.ends.row)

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
        if is_blended.any():
            shares = self._shares(self.ends.take(is_blended[self.ends.row]))
            leading = shares >= shares.max(axis=1, keepdims=True) - TOLERANCE
            labels[is_blended] = leading.argmax(axis=1)
        return labels

    @property
    def shares(self) -> Floats:
        """Rows x classes."""
        return self._shares(self.ends)

    def _shares(self, ends: Entries) -> Floats:
        class_count = len(self.tree.schema.classes)
        nodes, classes, weights = _class_weights(self.tree, ends.node)
        firsts = np.searchsorted(nodes, ends.node)
        counts = np.searchsorted(nodes, ends.node, side="right") - firsts
        cells = ranges(firsts, counts)
        places = np.cumsum(np.diff(ends.row, prepend=-1) > 0) - 1
        parts = np.repeat(ends.weight / self.tree.stored.weight[ends.node], counts) * weights[cells]
        keys = np.repeat(places, counts) * class_count + classes[cells]
        shares: Array = np.bincount(keys, parts, (places[-1] + 1) * class_count)
        return shares.reshape(-1, class_count)


def _class_weights(tree: Tree, wanted: Ints) -> tuple[Ints, Ints, Floats]:
    """(node, class, weight) for every leaf and for the wanted inner nodes, sorted by node."""
    parts = [tree.leaf_entries]
    for index in np.unique(wanted[tree.stored.split[wanted] != NONE]).tolist():
        rows, weights = tree.entries_below(index)
        parts.append(Entries(rows, np.full(len(rows), index), weights))
    entries, class_count = Entries.join(parts), len(tree.schema.classes)
    keys, weights = tally(
        entries.node * class_count + tree.samples.classes[entries.row], entries.weight
    )
    return keys // class_count, keys % class_count, weights


def predict_rows(tree: Tree, table: Table) -> Prediction:
    arrivals = [(at.entries.take(at.stops), at.branches[at.stops]) for at in route(tree, table)]
    ends = Entries.join([entries for entries, _ in arrivals])
    order = stable_sort(ends.row)[1]
    ends, branches = ends.take(order), np.concatenate([part for _, part in arrivals])[order]
    splits = tree.stored.split[ends.node]
    numbers = tree.numbers[ends.node]
    in_empty = (splits != NONE) & (branches != UNSEEN)
    numbers[in_empty] = tree.branch_numbers(ends.node[in_empty], branches[in_empty])
    return Prediction(tree, ends, numbers, np.where(branches == UNSEEN, splits, NONE))


def predict_own_samples(tree: Tree) -> Prediction:
    """A tree needs no table for its own samples: its leaves list them."""
    entries = tree.leaf_entries.take(stable_sort(tree.leaf_entries.row)[1])
    ends = Entries(entries.row, entries.node, entries.weight / tree.samples.weights[entries.row])
    return Prediction(tree, ends, tree.numbers[ends.node], np.full(len(ends), NONE))
