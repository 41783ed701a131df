"""The nodes of the level being grown, and the rows at them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from treeviz.base.segments import (
    Array,
    Flags,
    Floats,
    Ints,
    lengths_of,
    owners,
    stable_sort,
    starts_of,
    tally,
)
from treeviz.table.table import Samples, Table
from treeviz.tree.impurity import Impurity
from treeviz.tree.parts import Entries
from treeviz.tree.ties import TOLERANCE


@dataclass(frozen=True, eq=False)
class Frontier:
    """Entries sorted by node and then by class, so that both are segments.

    A *group* is the entries of one class at one node. A numeric target has one group a node.
    """

    rows: Ints
    classes: Ints
    weights: Floats
    lengths: Ints
    """How many entries each node has."""

    @classmethod
    def of(cls, table: Table, entries: Entries) -> "Frontier":
        """Every node from 0 to the last must have an entry."""
        class_count = max(len(table.schema.classes), 1)
        classes = table.samples.classes[entries.row].astype(np.min_scalar_type(class_count))
        order = stable_sort(entries.node * class_count + classes)[1]
        lengths = np.bincount(entries.node)
        return cls(entries.row[order], classes[order], entries.weight[order], lengths)

    @classmethod
    def joined(cls, table: Table, parts: Entries) -> "Frontier":
        """As `of`, but the parts of a row that are at one node become one entry."""
        samples, class_count = table.samples, max(len(table.schema.classes), 1)
        groups: Ints = parts.node * class_count + samples.classes.take(parts.row)
        keys, weights = tally(groups * len(samples) + parts.row, parts.weight)
        groups = keys // len(samples)
        rows = keys - groups * len(samples)
        classes = samples.classes.take(rows).astype(np.min_scalar_type(class_count))
        return cls(rows, classes, weights, lengths_of(starts_of(groups // class_count), len(rows)))

    def __len__(self) -> int:
        return len(self.lengths)

    @cached_property
    def starts(self) -> Ints:
        return np.cumsum(self.lengths) - self.lengths

    @cached_property
    def nodes(self) -> Ints:
        return owners(self.lengths)

    @cached_property
    def is_unweighted(self) -> bool:
        return bool((self.weights == 1).all())

    @cached_property
    def group_starts(self) -> Ints:
        begins = np.empty(len(self.rows), dtype=bool)
        np.not_equal(self.classes[1:], self.classes[:-1], out=begins[1:])
        begins[self.starts] = True
        return np.flatnonzero(begins)

    @cached_property
    def group_nodes(self) -> Ints:
        return self.nodes[self.group_starts]

    @cached_property
    def group_weights(self) -> Floats:
        if self.is_unweighted:
            return lengths_of(self.group_starts, len(self.rows)).astype(float)
        return self.per_group(self.weights)

    @cached_property
    def first_groups(self) -> Ints:
        return starts_of(self.group_nodes)

    @cached_property
    def class_counts(self) -> Ints:
        return lengths_of(self.first_groups, len(self.group_starts))

    @cached_property
    def node_weights(self) -> Floats:
        return self.per_node(self.group_weights)

    @cached_property
    def local_classes(self) -> Ints:
        """Each entry's class, numbered among those at its node, which keeps tables small."""
        groups = np.arange(len(self.group_starts)) - self.first_groups[self.group_nodes]
        return np.repeat(groups, lengths_of(self.group_starts, len(self.rows)))

    def counts(self, samples: Samples) -> Floats | None:
        """How many samples each entry is, or None where that is its weight."""
        if not samples.is_weighted:
            return None
        return samples.counts_of(self.rows, self.weights)

    def node_counts(self, samples: Samples) -> Floats:
        counts = self.counts(samples)
        return self.node_weights if counts is None else np.add.reduceat(counts, self.starts)

    def per_node(self, per_group: Array) -> Array:
        return np.add.reduceat(per_group, self.first_groups, axis=-1)

    def per_group(self, per_entry: Array) -> Array:
        return np.add.reduceat(per_entry, self.group_starts, axis=-1)

    def impurities(self, impurity: Impurity) -> Floats:
        """Of each node's classes."""
        terms = self.per_node(impurity.term(self.group_weights))
        return np.maximum(impurity.mass(self.node_weights, terms) / self.node_weights, 0)

    @cached_property
    def majority_weights(self) -> Floats:
        return np.maximum.reduceat(self.group_weights, self.first_groups)

    def majorities(self) -> tuple[Ints, Ints]:
        """Each node's heaviest class, the first of any that tie, and how many tie."""
        floor = self.majority_weights * (1 - TOLERANCE)
        leading = np.flatnonzero(self.group_weights >= floor[self.group_nodes])
        firsts = starts_of(self.group_nodes[leading])
        labels = self.classes[self.group_starts[leading[firsts]]].astype(np.int64)
        return labels, lengths_of(firsts, len(leading))

    def keep(self, nodes: Flags) -> "Frontier":
        if nodes.all():
            return self
        kept = np.flatnonzero(np.repeat(nodes, self.lengths))
        return Frontier(
            self.rows.take(kept),
            self.classes.take(kept),
            self.weights.take(kept),
            self.lengths[nodes],
        )

    def part(self, nodes: slice) -> "Frontier":
        lengths = self.lengths[nodes]
        if len(lengths) == len(self):
            return self
        span = slice(self.starts[nodes.start], self.starts[nodes.start] + lengths.sum())
        return Frontier(self.rows[span], self.classes[span], self.weights[span], lengths)

    def entries_at(self, nodes: Flags, indices: Ints) -> Entries:
        kept = np.flatnonzero(np.repeat(nodes, self.lengths))
        at = np.repeat(indices[nodes], self.lengths[nodes])
        return Entries(self.rows[kept], at, self.weights[kept])
