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
)
from treeviz.learn.impurity import Impurity
from treeviz.table.schema import MISSING
from treeviz.table.table import Table
from treeviz.tree.parts import NONE, Entries
from treeviz.tree.route import branches_of, spread_missing
from treeviz.tree.ties import TOLERANCE


@dataclass(frozen=True, eq=False)
class Frontier:
    """Entries sorted by node and then by class, so that both are segments.

    A *group* is the entries of one class at one node.
    """

    rows: Ints
    classes: Ints
    weights: Floats
    lengths: Ints
    """How many entries each node has."""

    @classmethod
    def of(cls, table: Table, rows: Ints, weights: Floats) -> "Frontier":
        classes, order = stable_sort(table.samples.classes[rows])
        narrow = classes.astype(np.min_scalar_type(len(table.schema.classes)))
        return cls(rows[order], narrow, weights[order], np.array([len(rows)]))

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
        return np.add.reduceat(self.weights, self.group_starts)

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
    def _whole_masses(self) -> dict[Impurity, Floats]:
        return {}

    def per_node(self, per_group: Array) -> Array:
        return np.add.reduceat(per_group, self.first_groups, axis=-1)

    def known_group_weights(self, weights: Floats | None) -> Floats:
        """Group weights under entry weights that are 0 where a value is missing."""
        if weights is None:
            return self.group_weights
        return np.add.reduceat(weights, self.group_starts, axis=-1)

    def masses(self, impurity: Impurity, group_weights: Floats) -> Floats:
        # Every block of attributes without missing values asks for those of the whole groups.
        known = self._whole_masses if group_weights is self.group_weights else {}
        if impurity not in known:
            terms = self.per_node(impurity.term(group_weights))
            known[impurity] = impurity.mass(self.per_node(group_weights), terms)
        return known[impurity]

    def impurities(self, impurity: Impurity) -> Floats:
        return np.maximum(self.masses(impurity, self.group_weights) / self.node_weights, 0)

    def majorities(self) -> tuple[Ints, Ints]:
        """Each node's heaviest class, the first of any that tie, and how many tie."""
        heaviest = np.maximum.reduceat(self.group_weights, self.first_groups)
        floor = heaviest * (1 - TOLERANCE)
        leading = np.flatnonzero(self.group_weights >= floor[self.group_nodes])
        firsts = starts_of(self.group_nodes[leading])
        labels = self.classes[self.group_starts[leading[firsts]]].astype(np.int64)
        return labels, lengths_of(firsts, len(leading))

    def keep(self, nodes: Flags) -> "Frontier":
        if nodes.all():
            return self
        kept = np.flatnonzero(np.repeat(nodes, self.lengths))
        return Frontier(
            self.rows[kept], self.classes[kept], self.weights[kept], self.lengths[nodes]
        )

    def part(self, nodes: slice) -> "Frontier":
        lengths = self.lengths[nodes]
        span = slice(self.starts[nodes.start], self.starts[nodes.start] + lengths.sum())
        return Frontier(self.rows[span], self.classes[span], self.weights[span], lengths)

    def entries_at(self, nodes: Flags, indices: Ints) -> Entries:
        kept = np.flatnonzero(np.repeat(nodes, self.lengths))
        at = np.repeat(indices[nodes], self.lengths[nodes])
        return Entries(self.rows[kept], at, self.weights[kept])


@dataclass(frozen=True, eq=False)
class Offspring:
    """A new frontier, and how each of its nodes hangs from the level above."""

    frontier: Frontier
    parents: Ints
    branches: Ints
    shares: Floats

    @classmethod
    def root(cls, table: Table) -> "Offspring":
        frontier = Frontier.of(table, np.arange(len(table.samples)), table.samples.weights)
        return cls(frontier, np.array([NONE]), np.array([0]), np.array([1.0]))


def descend(
    table: Table,
    frontier: Frontier,
    splits: Ints,
    thresholds: Floats,
    missing_branches: Ints | None = None,
) -> Offspring:
    """Split every node. Only a branch that a known value leads to becomes a child.

    Missing values go down every branch, unless an imported model names one for them.
    """
    width = table.schema.most_branches
    branches = branches_of(table, frontier.rows, frontier.nodes, splits, thresholds)
    if missing_branches is not None:
        branches = np.where(branches == MISSING, missing_branches[frontier.nodes], branches)
    is_missing = branches == MISSING
    has_missing = bool(is_missing.any())
    known = np.flatnonzero(~is_missing) if has_missing else slice(None)
    keys, order = stable_sort((frontier.nodes * width + branches)[known])
    starts = starts_of(keys)
    lengths = lengths_of(starts, len(keys))
    parents, child_branches = np.divmod(keys[starts], width)
    weights = frontier.weights[known][order]
    known_weights = np.add.reduceat(weights, starts)
    shares = known_weights / np.bincount(parents, known_weights)[parents]
    if missing_branches is not None:
        shares = (child_branches == missing_branches[parents]).astype(float)
    if not has_missing:
        children = Frontier(frontier.rows[order], frontier.classes[order], weights, lengths)
        return Offspring(children, parents, child_branches, shares)

    destinations = np.zeros(len(branches), dtype=np.int64)
    destinations[np.flatnonzero(~is_missing)[order]] = owners(lengths)
    first_child = np.searchsorted(parents, np.arange(len(frontier) + 1))
    entries = Entries(frontier.rows, frontier.nodes, frontier.weights)
    moved = spread_missing(entries, destinations, is_missing, first_child, shares)
    order = stable_sort(moved.node)[1]
    rows = moved.row[order]
    classes = table.samples.classes[rows].astype(frontier.classes.dtype)
    children = Frontier(rows, classes, moved.weight[order], np.bincount(moved.node))
    return Offspring(children, parents, child_branches, shares)
