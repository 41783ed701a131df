"""A candidate's working holds the sets of samples behind its score at one node."""

from dataclasses import dataclass
from functools import cached_property
from math import fsum

import numpy as np

from treeviz.base.segments import Floats, Ints, groups_of
from treeviz.learn.c45 import least_side
from treeviz.table.schema import MISSING, UNSEEN
from treeviz.table.table import Table
from treeviz.tree.candidates import Candidate
from treeviz.tree.impurity import ENTROPY, IMPURITIES
from treeviz.tree.splits import Divisions, Splits
from treeviz.tree.tree import Node, Tree


def own_candidate(node: Node) -> Candidate | None:
    """Find the candidate that the node splits on."""
    return next((each for each in node.candidates if each.attribute == node.split), None)


@dataclass(frozen=True, eq=False)
class Subset:
    tree: Tree
    rows: Ints
    weights: Floats

    @classmethod
    def at(cls, node: Node) -> "Subset":
        tree, (rows, weights) = node.tree, node.entries
        if tree.growth.class_weight:
            weights = weights * np.take(tree.growth.class_weight, tree.samples.classes[rows])
        return cls(tree, rows, weights)

    def take(self, which: Ints) -> "Subset":
        return Subset(self.tree, self.rows[which], self.weights[which])

    @cached_property
    def weight(self) -> float:
        return float(self.weights.sum())

    @cached_property
    def n_samples(self) -> float:
        return float(self.tree.samples.counts_of(self.rows, self.weights).sum())

    @cached_property
    def class_weights(self) -> Floats:
        classes, count = self.tree.samples.classes[self.rows], len(self.tree.schema.classes)
        return np.bincount(classes, self.weights, count).astype(float)

    @property
    def targets(self) -> Floats:
        assert self.tree.samples.targets is not None
        return self.tree.samples.targets[self.rows]

    @cached_property
    def mean(self) -> float:
        first = self.targets[0]
        return float(first + np.average(self.targets - first, weights=self.weights))

    @cached_property
    def impurity(self) -> float:
        """The impurity is measured by the tree's criterion."""
        if self.tree.schema.is_regression:
            return float(np.average(np.square(self.targets - self.mean), weights=self.weights))
        return IMPURITIES[self.tree.criterion.impurity].of(self.class_weights)


class Working:
    """A working parts a node's samples by a candidate's best split."""

    def __init__(self, table: Table, node: Node, candidate: Candidate) -> None:
        self.table, self.node, self.candidate = table, node, candidate
        self.attribute = table.schema.names.index(candidate.attribute)
        self.column = table.column(self.attribute)
        self.samples = samples = Subset.at(node)
        branches = self._split().branches(table, samples.rows, np.zeros_like(samples.rows))
        self.has_unseen = bool((branches == UNSEEN).any())
        """Whether some value has no branch. Such a value is scored as missing."""
        branches = branches.clip(MISSING)
        self.branches = {
            int(branches[part[0]]): samples.take(part) for part in groups_of(branches - MISSING)
        }
        self.unknown = self.branches.pop(MISSING, None)
        self.known = samples.take(np.flatnonzero(branches != MISSING))

    def _split(self) -> Splits:
        node, tree, candidate = self.node, self.node.tree, self.candidate
        if node.splits_by(candidate):
            return tree.splits.take([tree.split_rows[node.index]])
        rows = tree.score_rows[[node.index]]
        split = tree.best_scores.best_splits(tree.schema, rows, np.array([self.attribute]))
        # An attribute that separates nothing has no split, so all its values take one branch.
        if not candidate.separates:
            return Splits.of(split.attribute, np.array([np.inf]), split.margin, Divisions.none(1))
        return split

    @property
    def separates(self) -> bool:
        """A kept split is a candidate even where its samples take only one branch."""
        return self.candidate.separates and len(self.branches) > 1

    @property
    def is_kept(self) -> bool:
        return self.node.is_kept and self.node.splits_by(self.candidate)

    @cached_property
    def weighted_impurity(self) -> float:
        """Each branch's impurity counts by its share of the rows that have a value."""
        parts = (each.weight * each.impurity for each in self.branches.values())
        return fsum(parts) / self.known.weight

    @property
    def sizes(self) -> Floats:
        """The intrinsic value is the entropy of these. Missing rows count as one more branch."""
        return np.array([each.weight for each in (*self.branches.values(), self.unknown) if each])

    @property
    def intrinsic_value(self) -> float:
        return ENTROPY.of(self.sizes)

    @property
    def least_branch(self) -> float:
        """At least two of the split's branches need this many samples."""
        tree, min_leaf = self.node.tree, self.node.tree.growth.min_leaf
        if tree.criterion.is_corrected and tree.schema.is_numeric[self.attribute]:
            known = np.array(self.known.n_samples)
            return float(least_side(known, len(tree.schema.classes), min_leaf))
        return min_leaf
