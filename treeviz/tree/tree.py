"""A grown tree, and the arrays derived from its stored ones."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, overload

import numpy as np

from treeviz.base.errors import TreevizError
from treeviz.base.segments import Array, Flags, Floats, Ints, find, stable_sort
from treeviz.table.schema import Schema
from treeviz.table.table import Samples, Table
from treeviz.tree import shape, ties
from treeviz.tree.node import Node
from treeviz.tree.parts import NONE, Entries, Growth, Nodes, Scores, Verdicts


@dataclass(frozen=True, eq=False, repr=False)
class Tree:
    """A decision tree with all that explains it. Read it through `nodes`."""

    schema: Schema
    samples: Samples
    growth: Growth
    stored: Nodes
    scores: Scores
    leaf_entries: Entries
    verdicts: Verdicts | None = None
    table: Table | None = field(default=None)
    """The table it grew on. A saved tree does not keep it."""

    @property
    def nodes(self) -> Sequence[Node]:
        """Every node in preorder, empty branches included."""
        return _Preorder(self)

    @property
    def root(self) -> Node:
        return Node(self, 0)

    def node(self, number: int) -> Node:
        """The node with this number in a figure."""
        if not 1 <= number <= self.sizes[0]:
            raise TreevizError(f"there is no node {number}: they go from 1 to {self.sizes[0]}.")
        node = self.root
        while node.number != number:
            node = node.child_towards(number)
        return node

    def __repr__(self) -> str:
        return (
            f"<Tree for {self.schema.target}: {self.sizes[0]} nodes, {len(self.samples)} samples>"
        )

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        from treeviz.api.figures import notebook_display

        return notebook_display(self)

    @cached_property
    def spreads(self) -> bool:
        """Whether missing values have sent any sample down several branches."""
        return len(self.leaf_entries) > len(self.samples)

    @cached_property
    def first_child(self) -> Ints:
        """Node i's stored children run from first_child[i] up to first_child[i + 1]."""
        return shape.first_children(self.stored.parent)

    @cached_property
    def levels(self) -> list[slice]:
        return shape.levels_of(self.first_child)

    def sum_up(self, values: Array) -> Array:
        """Each node's value plus those of all the nodes below it."""
        return shape.gather_up(values, self.stored.parent, self.levels, np.add)

    def inherited(self, values: Array, has_own: Flags) -> Array:
        """Each node's own value, or else that of its nearest ancestor that has one."""
        filled = values.copy()
        for level in self.levels[1:]:
            filled[level] = np.where(
                has_own[level], filled[level], filled[self.stored.parent[level]]
            )
        return filled

    def sum_down(self, values: Array) -> Array:
        """Each node's value plus those of all the nodes above it."""
        totals = values.copy()
        for level in self.levels[1:]:
            totals[level] += totals[self.stored.parent[level]]
        return totals

    @cached_property
    def branch_counts(self) -> Ints:
        split = self.stored.split
        return np.where(split == NONE, 0, self.schema.branch_counts[split])

    @cached_property
    def sizes(self) -> Ints:
        """How many nodes each subtree has, empty branches included."""
        return self.sum_up(self.branch_counts) + 1

    @cached_property
    def depths(self) -> Ints:
        return np.repeat(np.arange(len(self.levels)), [at.stop - at.start for at in self.levels])

    @cached_property
    def numbers(self) -> Ints:
        """Preorder numbers from 1, counting empty branches."""
        below_earlier = np.cumsum(self.sizes - 1) - (self.sizes - 1)
        eldest = self.first_child[self.stored.parent[1:]]
        steps = np.ones(len(self.stored), dtype=np.int64)
        steps[1:] += self.stored.branch[1:] + below_earlier[1:] - below_earlier[eldest]
        return self.sum_down(steps)

    def branch_numbers(self, parents: Ints, branches: Ints) -> Ints:
        """The number of the node on each branch, be it empty or not."""
        keys = parents * self.schema.most_branches + branches
        earlier = np.searchsorted(self._branch_keys, keys) - 1
        after_parent = self.numbers[parents] + 1 + branches
        after_sibling = self.numbers[earlier] + self.sizes[earlier] - 1
        after_sibling = after_sibling + branches - self.stored.branch[earlier]
        return np.where(self.stored.parent[earlier] == parents, after_sibling, after_parent)

    @cached_property
    def _branch_keys(self) -> Ints:
        return self.stored.parent.astype(np.int64) * self.schema.most_branches + self.stored.branch

    def children(self, parents: Ints, branches: Ints) -> Ints:
        """The stored node on each branch, or NONE where it is empty or does not exist."""
        keys, wanted = self._branch_keys, parents * self.schema.most_branches + branches
        # A child is where it would be without empty branches, unless one comes before it.
        found = (self.first_child[parents] + branches).clip(0, len(keys) - 1)
        missed = np.flatnonzero(keys[found] != wanted)
        found[missed] = find(keys, wanted[missed])
        return np.where(branches >= 0, found, NONE)

    @cached_property
    def score_rows(self) -> Ints:
        return np.where(self.stored.mixed, np.cumsum(self.stored.mixed) - 1, NONE)

    @cached_property
    def thresholds(self) -> Floats:
        """The threshold that each node splits at; NaN at any other."""
        split = self.stored.split
        at = np.flatnonzero((split != NONE) & self.schema.is_numeric[split])
        thresholds = np.full(len(split), np.nan)
        thresholds[at] = self.scores.threshold[self.score_rows[at], self.schema.slots[split[at]]]
        return thresholds

    @cached_property
    def preference(self) -> Ints:
        return ties.preference(self.schema.names, self.growth.prefer)

    @cached_property
    def _entries_in_preorder(self) -> tuple[Entries, Ints, Ints]:
        numbers, order = stable_sort(self.numbers[self.leaf_entries.node])
        starts = np.searchsorted(numbers, self.numbers)
        stops = np.searchsorted(numbers, self.numbers + self.sizes)
        return self.leaf_entries.take(order), starts, stops

    def entries_below(self, index: int) -> tuple[Ints, Floats]:
        """The rows and weights in a node's leaves."""
        entries, starts, stops = self._entries_in_preorder
        span = slice(starts[index], stops[index])
        return entries.row[span], entries.weight[span]


class _Preorder(Sequence[Node]):
    def __init__(self, tree: Tree) -> None:
        self._tree = tree

    def __len__(self) -> int:
        return int(self._tree.sizes[0])

    @overload
    def __getitem__(self, place: int) -> Node: ...
    @overload
    def __getitem__(self, place: slice) -> list[Node]: ...
    def __getitem__(self, place: int | slice) -> Node | list[Node]:
        numbers = range(1, len(self) + 1)
        if isinstance(place, slice):
            return [self._tree.node(number) for number in numbers[place]]
        return self._tree.node(numbers[place])

    def __iter__(self) -> Iterator[Node]:
        waiting = [self._tree.root]
        while waiting:
            node = waiting.pop()
            yield node
            waiting += reversed(node.children)
