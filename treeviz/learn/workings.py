"""The steps behind one candidate's score at one node, from the learner's own measures."""

from dataclasses import dataclass
from functools import cached_property
from math import fsum

import numpy as np

from treeviz.base.segments import Floats, Ints, groups_of
from treeviz.learn.frontier import Frontier
from treeviz.learn.impurity import ENTROPY, GINI, Impurity
from treeviz.learn.scoring import known_weights
from treeviz.learn.thresholds import ThresholdTrial, midpoints, ranks_of
from treeviz.table.schema import MISSING
from treeviz.table.table import Table
from treeviz.tree.node import Candidate, Node
from treeviz.tree.route import branches_of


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
        threshold = np.inf if candidate.threshold is None else candidate.threshold
        splits, thresholds = np.array([self.attribute]), np.array([threshold])
        branches = branches_of(table, rows, np.zeros_like(rows), splits, thresholds)
        if node.tree.growth.imported_from and node.split == candidate.attribute:
            branches[branches == MISSING] = round(node.child(1).share)
        subsets = [
            self._subset(int(branches[part[0]]), rows[part], weights[part])
            for part in groups_of(branches - MISSING)
        ]
        self.unknown = subsets[0] if subsets[0].branch == MISSING else None
        self.branches = subsets[self.unknown is not None :]
        is_known = branches != MISSING
        self.known = self._subset(MISSING, rows[is_known], weights[is_known])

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
        frontier = Frontier.of(self._table, *self._node.entries)
        values = self._table.column(self.attribute)[frontier.rows]
        ranks = ranks_of(values)[None, :]
        weights = known_weights(frontier, ranks)
        trial = ThresholdTrial(frontier, True, len(values))
        sweep = trial.sweep(ranks, weights)
        assert sweep.gini_mass is not None
        at, in_order = np.flatnonzero(sweep.is_cut[0]), values[sweep.entries[0]]

        def decrease(measure: Impurity, masses: Floats) -> Floats:
            return (
                self.known.weight * self.known.impurity(measure) - masses[0, at]
            ) / self._node.weight

        return Cuts(
            *midpoints(in_order[at], in_order[at + 1]),
            decrease(ENTROPY, sweep.entropy_change + trial.entropy_offsets(sweep, weights)),
            frontier.impurities(GINI) - decrease(GINI, sweep.gini_mass),
        )
