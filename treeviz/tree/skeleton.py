"""The nodes and splits of a tree, or of several side by side: enough to route and to predict."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property
from typing import final

import numpy as np

from treeviz.base.segments import Array, Flags, Floats, Ints, find
from treeviz.table.schema import Schema
from treeviz.tree import shape
from treeviz.tree.columns import NONE
from treeviz.tree.criterion import Criterion
from treeviz.tree.growth import Growth
from treeviz.tree.impurity import GINI
from treeviz.tree.parts import ClassWeights, Nodes
from treeviz.tree.splits import Splits


@dataclass(frozen=True, eq=False, repr=False)
class Skeleton(ABC):
    schema: Schema
    growth: Growth
    stored: Nodes
    splits: Splits
    """One for each stored node that splits."""

    @property
    @abstractmethod
    def class_weights(self) -> ClassWeights:
        """Of every stored node."""

    @cached_property
    def scored_classes(self) -> ClassWeights:
        """The same as the scores saw them: times each class's own weight."""
        held, factors = self.class_weights, self.growth.class_weight
        return replace(held, weight=held.weight * np.take(factors, held.label)) if factors else held

    @cached_property
    def scored_weights(self) -> Floats:
        if not self.growth.class_weight:
            return self.stored.weight
        return np.bincount(self.scored_classes.node, self.scored_classes.weight).astype(float)

    @cached_property
    def criterion(self) -> Criterion:
        return self.growth.scoring

    @cached_property
    def impurities(self) -> Floats:
        """Each node's, as the criterion measures it."""
        nodes = self.stored
        if self.criterion.impurity == "gini":
            held = self.scored_classes
            terms = np.bincount(held.node, GINI.term(held.weight / self.scored_weights[held.node]))
            return np.maximum(GINI.mass(np.ones(len(nodes)), terms), 0)
        return nodes.variance if self.criterion.impurity == "variance" else nodes.entropy

    @cached_property
    def impurity_removed(self) -> Floats:
        """By each node's split, times the node's weight."""
        masses, below = self.scored_weights * self.impurities, slice(self.root_count, None)
        after = np.bincount(self.stored.parent[below], masses[below], len(masses))
        return np.where(self.is_inner, np.maximum(masses - after, 0), 0)

    @cached_property
    def is_inner(self) -> Flags:
        return self.stored.split != NONE

    @cached_property
    def split_rows(self) -> Ints:
        """Each node's place among the splits, or NONE."""
        return np.where(self.is_inner, np.cumsum(self.is_inner) - 1, NONE)

    def of_splits(self, values: Array, at_leaves: float) -> Array:
        """A value for each split, as one for each node."""
        spread = np.full(len(self.stored), at_leaves, dtype=values.dtype)
        spread[self.is_inner] = values
        return spread

    @cached_property
    def thresholds(self) -> Floats:
        """The threshold that each node splits at; NaN at any other."""
        return self.of_splits(self.splits.threshold, np.nan)

    @cached_property
    def branch_counts(self) -> Ints:
        return self.of_splits(self.splits.branch_counts(self.schema), 0)

    @property
    def root_count(self) -> int:
        return int(self.first_child[0])

    @cached_property
    def roots(self) -> Ints:
        """Each node's root."""
        return self.inherited(np.arange(len(self.stored)), self.stored.parent == NONE)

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

    def below(self, is_marked: Flags) -> Flags:
        """Whether each node has a marked one above it."""
        return self.sum_down(is_marked.astype(np.int64)) > is_marked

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


@final
@dataclass(frozen=True, eq=False, repr=False)
class Forest(Skeleton):
    """Trees grown only to be pruned or scored, with no losers' scores and no samples."""

    held: ClassWeights

    @property
    def class_weights(self) -> ClassWeights:
        return self.held
