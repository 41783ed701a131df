"""A search is given a Batch of nodes, and gives back their BestSplits."""

from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from treeviz.base.segments import Flags, Floats, Ints, ranges, ratio
from treeviz.table.table import Table
from treeviz.tree.entries import Frontier
from treeviz.tree.growth import Growth
from treeviz.tree.impurity import ENTROPY, IMPURITIES, Impurity
from treeviz.tree.splits import Divisions


class Batch:
    """A batch is some nodes of a level, and the *totals* that a search adds up over their entries.

    The totals are the weight of each class or, for a numeric target, the weight and the weighted
    sum of the targets. Where samples are weighted, a last total counts them. Totals are held in
    fixed point, as whole numbers of tiny units, which NumPy adds faster and without rounding.
    """

    impurities: tuple[Impurity, ...]
    """The criterion's impurity comes first. Entropy follows Gini where the gain is wanted too."""
    counts: Floats | None = None
    """Each entry is this many samples, where that is not its weight."""
    deviations: Floats | None = None
    """Each entry's numeric target is this many standard deviations from its node's mean."""
    needs_branch_terms = False

    def __init__(self, frontier: Frontier, table: Table, growth: Growth, explains: bool) -> None:
        samples, criterion = table.samples, growth.scoring
        statistics = frontier.statistics(samples)
        self.tolerances = criterion.tolerances(statistics)
        self.needs_branch_terms = criterion.formula == "ratio"
        self.impurities = (IMPURITIES[criterion.impurity],)
        if criterion.formula == "index" and (explains or growth.min_gain > 0):
            self.impurities += (ENTROPY,)
        if samples.is_weighted or growth.class_weight:
            self.counts = samples.counts_of(frontier.rows, frontier.weights)
        if growth.class_weight:
            factors = np.take(growth.class_weight, frontier.classes)
            frontier = replace(frontier, weights=frontier.weights * factors)
        self.frontier, self._statistics = frontier, statistics.weighted(growth.class_weight)
        if samples.targets is not None:
            # Measured in standard deviations, targets of any size add up alike.
            deviations = samples.targets[frontier.rows] - frontier.spread(statistics.mean)
            self.deviations = ratio(deviations, frontier.spread(np.sqrt(statistics.variance)))
            self.tolerances = ratio(self.tolerances, statistics.variance)

    def in_own_units(self, gains: Floats, nodes: Ints) -> Floats:
        """Undo the scaling of a numeric target, in the gains at these nodes."""
        return gains if self.deviations is None else gains * self._statistics.variance[nodes]

    @cached_property
    def node_weights(self) -> Floats:
        return self.frontier.class_weights.total(self.frontier.class_weights.weight)

    @cached_property
    def n_samples(self) -> Floats:
        if self.counts is None:
            return self.node_weights
        return np.add.reduceat(self.counts, self.frontier.starts)

    @cached_property
    def node_impurities(self) -> Floats:
        """Measure the impurity of each node's classes, as the criterion does."""
        return self._statistics.impurity(self.impurities[0])

    @cached_property
    def target_totals(self) -> int:
        return int(self.frontier.class_weights.lengths.max()) if self.deviations is None else 2

    @property
    def total_count(self) -> int:
        return self.target_totals + (self.counts is not None)

    @cached_property
    def local_classes(self) -> Ints:
        """Number each group's class among those at its node, which keeps tables small."""
        return ranges(0, self.frontier.class_weights.lengths)

    @cached_property
    def units(self) -> Floats:
        """A fixed-point unit is about 2^-61 of its node's total.

        The array is totals x nodes, or has one row if all the totals share their units.
        """
        if self.counts is None:
            return np.spacing(self.node_weights)[None, :] / 256
        return np.spacing([*[self.node_weights] * self.target_totals, self.n_samples]) / 256

    @cached_property
    def entry_units(self) -> Floats:
        return self.frontier.spread(self.units[0])

    @cached_property
    def fixed_weights(self) -> Ints:
        """The weights are rounded up, so that no entry weighs nothing."""
        return np.ceil(self.frontier.weights / self.entry_units).astype(np.int64)

    @cached_property
    def fixed_deviations(self) -> Ints:
        assert self.deviations is not None
        return (self.frontier.weights * self.deviations / self.entry_units).astype(np.int64)

    @cached_property
    def fixed_counts(self) -> Ints:
        assert self.counts is not None
        return (self.counts / self.frontier.spread(self.units[-1])).astype(np.int64)

    @cached_property
    def contributions(self) -> list[tuple[Ints, Ints]]:
        """Say which total each group adds to, and how many units each of its entries adds."""
        firsts = np.zeros_like(self.local_classes)
        parts = [(self.local_classes, self.fixed_weights)]
        if self.deviations is not None:
            parts = [(firsts, self.fixed_weights), (firsts + 1, self.fixed_deviations)]
        if self.counts is not None:
            parts.append((firsts + self.target_totals, self.fixed_counts))
        return parts

    def in_table(self, width: int, first: int = 0) -> list[tuple[Ints, Ints]]:
        """Give the contributions, with the index at which each entry's row of a table begins.

        The table is totals x nodes x `width`, and lies in a flat array from index `first`.
        """
        frontier = self.frontier
        nodes = frontier.class_weights.owners
        return [
            (frontier.groups.spread((total * len(frontier) + nodes) * width + first), units)
            for total, units in self.contributions
        ]

    def weights_of(self, totals: Floats) -> Floats:
        return totals[: self.target_totals].sum(axis=0) if self.deviations is None else totals[0]

    def amounts_of(self, totals: Floats) -> Floats:
        """Pick the totals that `Impurity.term` takes: class weights, or the sum of the targets."""
        return totals[: self.target_totals] if self.deviations is None else totals[1:2]

    def weighted_impurity(self, impurity: Impurity, totals: Floats, weights: Floats) -> Floats:
        return impurity.weighted(weights, impurity.term(self.amounts_of(totals)).sum(axis=0))


class BestSplits(NamedTuple):
    """There is an item for each candidate: an attribute that has two or more values at a node."""

    attributes: Ints
    nodes: Ints
    decreases: dict[Impurity, Floats]
    """A decrease in impurity is among the rows that have a value, and times their weight."""
    is_allowed: Flags
    """A split is allowed if two of its branches get enough samples."""
    known_weights: Floats
    """The rows that have a value weigh this much."""
    branch_terms: Floats | None
    """The gain ratio needs this sum of w log2 w over the branches' weights."""
    thresholds: Floats | None = None
    """The first row has the thresholds, and the second their margins."""
    choices: Ints | None = None
    """Under C4.5's rules, there were this many thresholds to choose from."""
    divisions: Divisions | None = None
