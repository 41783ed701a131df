"""A candidate's score comes from subsets of a node's samples, one for each of its branches."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from treeviz.base.segments import Flags, Floats, Ints
from treeviz.table.table import Table
from treeviz.tree.candidates import Candidate
from treeviz.tree.impurity import IMPURITIES
from treeviz.tree.splits import Divisions, Splits
from treeviz.tree.tree import Node, Tree


def table_of(tree: Tree) -> Table:
    assert tree.table is not None, "a saved tree has no workings"
    return tree.table


def own_candidate(node: Node) -> Candidate | None:
    """Find the candidate that the node splits on."""
    return next((each for each in node.candidates if each.attribute == node.split), None)


def branches_taken(node: Node, candidate: Candidate) -> Ints:
    """Give the branch that each of a node's samples takes by a candidate, or MISSING or UNSEEN."""
    tree, (rows, _) = node.tree, node.entries
    attribute = np.array([tree.schema.names.index(candidate.attribute)])
    if node.splits_by(candidate):
        split = tree.splits.take([tree.split_rows[node.index]])
    elif candidate.separates:
        split = tree.best_scores.best_splits(tree.schema, tree.score_rows[[node.index]], attribute)
    else:
        # It has no best split, so all its numbers take one branch, and each category its own.
        split = Splits.of(attribute, np.array([np.inf]), np.zeros(1), Divisions.none(1))
    return split.branches(table_of(tree), rows, np.zeros_like(rows))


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

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, which: Ints | Flags) -> "Subset":
        # Indices are several times as fast as flags.
        which = np.flatnonzero(which) if which.dtype == bool else which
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
        return self.tree.samples.outcomes[self.rows]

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
