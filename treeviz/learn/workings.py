"""The steps behind one candidate's score at one node, from the learner's own measures."""

from dataclasses import dataclass
from functools import cached_property
from math import fsum

import numpy as np

from treeviz.base.segments import Floats, Ints, groups_of
from treeviz.learn.frontier import Frontier
from treeviz.learn.ranks import ranks_of
from treeviz.learn.sweep import Sweeper
from treeviz.learn.thresholds import midpoints
from treeviz.learn.trial import Batch
from treeviz.table.schema import MISSING
from treeviz.table.table import Table
from treeviz.tree.candidates import Candidate
from treeviz.tree.columns import NONE
from treeviz.tree.divisions import Divisions
from treeviz.tree.impurity import ENTROPY, GINI, Impurity
from treeviz.tree.node import Node
from treeviz.tree.parts import Entries
from treeviz.tree.splits import Splits


@dataclass(frozen=True, eq=False)
class Subset:
    branch: int
    rows: Ints
    weights: Floats
    class_weights: Floats

    @cached_property
    def weight(self) -> float:
        return float(self.class_weights.sum())

    def impurity(self, measure: Impurity) -> float:
        return float(measure.of(self.class_weights))


@dataclass(frozen=True, eq=False)
class Cuts:
    """Every threshold that was tried, in order."""

    thresholds: Floats
    margins: Floats
    gains: Floats
    gini_indices: Floats


class Working:
    def __init__(self, table: Table, node: Node, candidate: Candidate) -> None:
        self._table, self._node = table, node
        self.attribute = table.schema.names.index(candidate.attribute)
        rows, weights = node.entries
        branches = self._split(candidate).branches(table, rows, np.zeros_like(rows))
        subsets = [
            self._subset(int(branches[part[0]]), rows[part], weights[part])
            for part in groups_of(branches - MISSING)
        ]
        self.unknown = subsets[0] if subsets[0].branch == MISSING else None
        self.branches = subsets[self.unknown is not None :]
        is_known = branches != MISSING
        self.known = self._subset(MISSING, rows[is_known], weights[is_known])

    def _split(self, candidate: Candidate) -> Splits:
        node, tree = self._node, self._node.tree
        if node.split == candidate.attribute:
            return tree.splits.take([tree.split_rows[node.index]])
        divisions = Divisions.none(1)
        if candidate.division:
            slot = tree.schema.slots[self.attribute]
            divisions = tree.scores.divisions[[tree.score_rows[node.index]], [slot]]
        threshold = np.array([np.inf if candidate.threshold is None else candidate.threshold])
        attribute, no_branch = np.array([self.attribute]), np.array([NONE])
        return Splits(attribute, threshold, threshold, divisions, no_branch, no_branch)

    def _subset(self, branch: int, rows: Ints, weights: Floats) -> Subset:
        classes, count = self._table.samples.classes[rows], len(self._table.schema.classes)
        return Subset(branch, rows, weights, np.bincount(classes, weights, count).astype(float))

    def weighted(self, measure: Impurity) -> float:
        """The branches' impurities, each by its share of the known rows."""
        return (
            fsum(each.weight * each.impurity(measure) for each in self.branches) / self.known.weight
        )

    @property
    def sizes(self) -> Floats:
        """What the intrinsic value is the entropy of. The missing rows are one more branch."""
        return np.array([each.weight for each in (*self.branches, self.unknown) if each])

    @property
    def intrinsic_value(self) -> float:
        return float(ENTROPY.of(self.sizes))

    def cuts(self) -> Cuts:
        table, node = self._table, self._node
        frontier = Frontier.of(table, Entries.at_root(*node.entries))
        values = table.column(self.attribute)[frontier.rows]
        ranks = ranks_of(values)[None, :]
        batch = Batch(frontier, (ENTROPY, GINI), None, np.zeros(1))
        sweep, entries = Sweeper(batch, len(values)).sweep(ranks)
        at, in_order = np.flatnonzero(sweep.is_cut[0]), values[entries[0]]
        falls = {each: (m[0, -1] - m[0, at]) / node.weight for each, m in sweep.masses.items()}
        return Cuts(
            *midpoints(in_order[at], in_order[at + 1]),
            falls[ENTROPY],
            frontier.impurities(GINI) - falls[GINI],
        )
