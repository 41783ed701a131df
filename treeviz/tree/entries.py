"""Entries say which rows are at which nodes. A row with a missing value is at several, in parts."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from treeviz.base.errors import TreevizError
from treeviz.base.segments import (
    Flags,
    Floats,
    Ints,
    Segments,
    lengths_of,
    ranges,
    stable_sort,
    tally,
)
from treeviz.table.table import Samples
from treeviz.tree.records import Records
from treeviz.tree.statistics import ClassWeights, Statistics

# A row with missing values is copied down every branch, and the copies multiply with depth.
MAX_EXTRA_ENTRIES = 20_000_000


@dataclass(frozen=True, eq=False)
class Entries(Records):
    """An entry is a row at a node, with the weight of it that is there."""

    row: Ints
    node: Ints
    weight: Floats

    @classmethod
    def at_root(cls, rows: Ints, weights: Floats) -> "Entries":
        return cls(rows, np.zeros(len(rows), dtype=np.int64), weights)

    @classmethod
    def of_all(cls, samples: Samples) -> "Entries":
        return cls.at_root(np.arange(len(samples)), samples.weights)

    def merged(self, row_count: int) -> "Entries":
        """Sort by node and then by row, and add up the parts of a row that are at one node."""
        keys, weights = tally(self.node * row_count + self.row, self.weight)
        return Entries(keys % row_count, keys // row_count, weights)


def spread(entries: Entries, first_child: Ints, shares: Floats, row_count: int) -> Entries:
    """Move entries whose value is missing to each of their nodes' children, in shares."""
    eldest = first_child[entries.node]
    copies = first_child[entries.node + 1] - eldest
    check_entry_count(int(copies.sum()), row_count)
    children = ranges(eldest, copies)
    weights = np.repeat(entries.weight, copies) * shares[children]
    moved = Entries(np.repeat(entries.row, copies), children, weights)
    return moved if weights.all() else moved.take(weights > 0)


def check_entry_count(entries: int, rows: int) -> None:
    if entries > MAX_EXTRA_ENTRIES + 4 * rows:
        raise TreevizError(
            f"missing values spread {rows:,} rows into over {entries:,} parts, which is past the "
            "limit. Grow a smaller tree with --min-split or --max-depth."
        )


@dataclass(frozen=True, eq=False)
class Frontier(Segments):
    """A frontier holds the entries of one level of a tree, sorted by node and then by class.

    So each node is a run of the arrays, and so is each *group*: the entries of one class at a node.
    """

    rows: Ints
    classes: Ints
    weights: Floats
    lengths: Ints
    """Each node has this many entries."""

    @classmethod
    def of(cls, samples: Samples, entries: Entries, node_count: int = 0) -> "Frontier":
        classes = samples.classes.take(entries.row)
        width = int(classes.max(initial=0)) + 1
        order = stable_sort(entries.node * width + classes)[1]
        classes = classes.astype(np.min_scalar_type(width))[order]
        lengths = np.bincount(entries.node, minlength=node_count)
        return cls(entries.row[order], classes, entries.weight[order], lengths)

    @classmethod
    def merging(cls, samples: Samples, parts: Entries, node_count: int) -> "Frontier":
        """Do as `of` does, but make one entry of the parts of a row that are at one node."""
        classes = samples.classes.take(parts.row)
        width = int(classes.max(initial=0)) + 1
        groups: Ints = parts.node * width + classes
        keys, weights = tally(groups * len(samples) + parts.row, parts.weight)
        groups = keys // len(samples)
        rows = keys - groups * len(samples)
        lengths = np.diff(np.searchsorted(groups, np.arange(node_count + 1) * width))
        classes = samples.classes.take(rows).astype(np.min_scalar_type(width))
        return cls(rows, classes, weights, lengths)

    @classmethod
    def join(cls, parts: Sequence["Frontier"]) -> "Frontier":
        arrays = ((part.rows, part.classes, part.weights, part.lengths) for part in parts)
        return cls(*map(np.concatenate, zip(*arrays, strict=True)))

    def __len__(self) -> int:
        return len(self.lengths)

    @cached_property
    def group_starts(self) -> Ints:
        begins = np.empty(len(self.rows) + 1, dtype=bool)
        np.not_equal(self.classes[1:], self.classes[:-1], out=begins[1:-1])
        begins[self.starts] = True
        return begins[:-1].nonzero()[0]

    @cached_property
    def groups(self) -> Segments:
        return Segments(lengths_of(self.group_starts, len(self.rows)))

    @cached_property
    def class_weights(self) -> ClassWeights:
        """The class weights have an item for each group."""
        starts = self.group_starts
        lengths = np.bincount(self.owners.take(starts), minlength=len(self))
        labels = self.classes[starts].astype(np.int64)
        return ClassWeights(lengths, labels, np.add.reduceat(self.weights, starts))

    def statistics(self, samples: Samples) -> Statistics:
        classes = self.class_weights
        mean, variance = np.zeros((2, len(self)))
        if samples.targets is not None:
            starts, values = self.group_starts, samples.targets[self.rows]
            # Measuring from one of the node's own values keeps a large offset out of every sum.
            firsts = values[starts]
            values -= self.groups.spread(firsts)
            offsets = np.add.reduceat(values * self.weights, starts) / classes.weight
            values -= self.groups.spread(offsets)
            squares = np.add.reduceat(values * values * self.weights, starts)
            mean[classes.owners] = firsts + offsets
            variance[classes.owners] = squares / classes.weight
        return Statistics(classes.total(classes.weight), mean, variance, classes)

    def n_samples(self, samples: Samples) -> Floats:
        """Count the samples that each node holds."""
        if not samples.is_weighted:
            return self.class_weights.total(self.class_weights.weight)
        return self.total(samples.counts_of(self.rows, self.weights))

    def keep(self, nodes: Flags) -> "Frontier":
        if nodes.all():
            return self
        kept = np.flatnonzero(np.repeat(nodes, self.lengths))
        rows, classes = self.rows.take(kept), self.classes.take(kept)
        return Frontier(rows, classes, self.weights.take(kept), self.lengths[nodes])

    def part(self, nodes: slice) -> "Frontier":
        lengths = self.lengths[nodes]
        if len(lengths) == len(self):
            return self
        span = slice(self.starts[nodes.start], self.starts[nodes.start] + lengths.sum())
        return Frontier(self.rows[span], self.classes[span], self.weights[span], lengths)

    def entries_at(self, nodes: Flags) -> Entries:
        kept = np.flatnonzero(np.repeat(nodes, self.lengths))
        at = np.repeat(np.flatnonzero(nodes), self.lengths[nodes])
        return Entries(self.rows[kept], at, self.weights[kept])
