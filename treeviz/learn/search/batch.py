"""A search is given a Batch of nodes, and gives back their BestSplits."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from treeviz.base.segments import Flags, Floats, Ints, ranges, ratio
from treeviz.table.table import Table
from treeviz.tree.entries import Frontier
from treeviz.tree.growth import Boosting, Growth
from treeviz.tree.impurity import ENTROPY, GINI, IMPURITIES, Impurity, boosting_loss
from treeviz.tree.splits import Divisions
from treeviz.tree.ties import TOLERANCE

_LEAST_HESSIAN = 1e-16


@dataclass(frozen=True, eq=False)
class Batch:
    """Some nodes of a level, and the *totals* that a search adds up over sets of their entries.

    The totals are the weight of each class or, for a numeric target, the weight and the weighted
    sum of the targets. Where samples are weighted, a last total counts them. Totals are held in
    fixed point, as whole numbers of tiny units, which NumPy adds faster and without rounding.
    """

    frontier: Frontier
    impurities: tuple[Impurity, ...]
    """The criterion's impurity comes first. Entropy follows Gini where the gain is wanted too."""
    tolerances: Floats
    """How near two scores must be to tie, at each node."""
    needs_branch_terms: bool
    counts: Floats | None
    """How many samples each entry is, where that is not its weight."""
    deviations: Floats | None = None
    """Each entry's numeric target, in standard deviations from its node's mean."""
    variances: Floats | None = None
    """A decrease per unit of weight is multiplied by this, to give the gain."""
    boosting: Boosting | None = None
    min_leaf: float = 0.0
    """In a boosted tree, this bears on which side takes the missing values."""
    surcharges: Floats | None = None
    """Each node's gains are less by this, where its branches have a larger l2 than it has."""

    @classmethod
    def of(cls, frontier: Frontier, table: Table, growth: Growth, explains: bool) -> "Batch":
        if growth.boosting is not None:
            batch = cls._of_gradients(frontier, table, growth.boosting)
            return replace(batch, min_leaf=growth.min_leaf)
        samples = table.samples
        criterion, statistics = growth.scoring, frontier.statistics(samples)
        impurities: tuple[Impurity, ...] = (IMPURITIES[criterion.impurity],)
        if impurities == (GINI,) and (explains or growth.min_gain > 0):
            impurities += (ENTROPY,)
        counts = None
        if samples.is_weighted or growth.class_weight:
            counts = samples.counts_of(frontier.rows, frontier.weights)
        if growth.class_weight:
            factors = np.take(growth.class_weight, frontier.classes)
            frontier = replace(frontier, weights=frontier.weights * factors)
        tolerances, is_ratio = criterion.tolerances(statistics), criterion.formula == "ratio"
        if samples.targets is None:
            return cls(frontier, impurities, tolerances, is_ratio, counts)
        # Measured in standard deviations from their node's mean, targets of any size add up alike.
        variances, at = statistics.variance, frontier.nodes
        deviations = ratio(
            samples.targets[frontier.rows] - statistics.mean[at], np.sqrt(variances)[at]
        )
        tolerances = ratio(tolerances, variances)
        return cls(frontier, impurities, tolerances, is_ratio, counts, deviations, variances)

    @classmethod
    def _of_gradients(cls, frontier: Frontier, table: Table, boosting: Boosting) -> "Batch":
        """A boosted tree is a regression tree of -g / h, in which each row weighs h."""
        assert table.gradients is not None
        counts = table.samples.counts_of(frontier.rows, frontier.weights)
        gradients, hessians = table.gradients[:, frontier.rows]
        hessians = np.maximum(hessians, _LEAST_HESSIAN)
        sizes, weights = np.add.reduceat([np.abs(gradients), hessians], frontier.starts, axis=1)
        unit = float((sizes / weights).max()) or 1
        frontier = replace(frontier, weights=hessians)
        loss, tolerances = (
            boosting_loss(boosting.l1, boosting.l2, unit),
            TOLERANCE * (sizes / weights) ** 2,
        )
        steps = gradients / hessians / -unit
        return cls(frontier, (loss,), tolerances, False, counts, steps, weights, boosting)

    def smoothed(self, table: Table) -> "Batch":
        """Give the batch that scores the smoothed categories of a boosted tree."""
        assert self.boosting is not None and table.gradients is not None
        own, frontier = self.boosting, self.frontier
        larger = replace(own, l2=own.l2 + own.category_l2)
        batch = self._of_gradients(frontier, table, larger)
        sums = np.add.reduceat(table.gradients[:, frontier.rows], frontier.starts, axis=1)
        squares = np.maximum(np.abs(sums[0]) - own.l1, 0) ** 2
        surcharges = ratio(squares, sums[1] + own.l2) - ratio(squares, sums[1] + larger.l2)
        return replace(batch, counts=self.counts, min_leaf=self.min_leaf, surcharges=surcharges)

    @cached_property
    def node_totals(self) -> Floats:
        """The totals of each node with a numeric target, over all of its entries."""
        fixed = [units for _, units in self.contributions]
        return np.add.reduceat(fixed, self.frontier.starts, axis=1) * self.units

    @cached_property
    def node_weights(self) -> Floats:
        return self.frontier.class_weights.per_node(self.frontier.class_weights.weight)

    @cached_property
    def n_samples(self) -> Floats:
        if self.counts is None:
            return self.node_weights
        return np.add.reduceat(self.counts, self.frontier.starts)

    @cached_property
    def node_impurities(self) -> Floats:
        """Measure the impurity of each node's classes, as the criterion does."""
        classes, impurity = self.frontier.class_weights, self.impurities[0]
        terms = classes.per_node(impurity.term(classes.weight))
        return np.maximum(impurity.weighted(self.node_weights, terms) / self.node_weights, 0)

    @cached_property
    def target_totals(self) -> int:
        return int(self.frontier.class_weights.lengths.max()) if self.deviations is None else 2

    @property
    def total_count(self) -> int:
        return self.target_totals + (self.counts is not None)

    @cached_property
    def local_classes(self) -> Ints:
        """Each entry's class, numbered among those at its node, which keeps tables small."""
        lengths = self.frontier.class_weights.lengths
        return np.repeat(ranges(0, lengths), self.frontier.group_lengths)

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
        return np.repeat(self.units[0], self.frontier.lengths)

    @cached_property
    def fixed_weights(self) -> Ints:
        """Rounded up, so that no entry weighs nothing."""
        return np.ceil(self.frontier.weights / self.entry_units).astype(np.int64)

    @cached_property
    def fixed_deviations(self) -> Ints:
        assert self.deviations is not None
        return (self.frontier.weights * self.deviations / self.entry_units).astype(np.int64)

    @cached_property
    def fixed_counts(self) -> Ints:
        assert self.counts is not None
        return (self.counts / self.units[-1][self.frontier.nodes]).astype(np.int64)

    @cached_property
    def contributions(self) -> list[tuple[Ints | int, Ints]]:
        """Which total each entry adds to, and how many units it adds."""
        parts: list[tuple[Ints | int, Ints]] = [(self.local_classes, self.fixed_weights)]
        if self.deviations is not None:
            parts = [(0, self.fixed_weights), (1, self.fixed_deviations)]
        return parts if self.counts is None else [*parts, (self.target_totals, self.fixed_counts)]

    def weights_of(self, totals: Floats) -> Floats:
        return totals[: self.target_totals].sum(axis=0) if self.deviations is None else totals[0]

    def amounts_of(self, totals: Floats) -> Floats:
        """Pick the totals that `Impurity.term` takes: class weights, or the sum of the targets."""
        return totals[: self.target_totals] if self.deviations is None else totals[1:2]

    def weighted_impurity(self, impurity: Impurity, totals: Floats, weights: Floats) -> Floats:
        return impurity.weighted(weights, impurity.term(self.amounts_of(totals)).sum(axis=0))


@dataclass(frozen=True, eq=False)
class BestSplits:
    """An item for each candidate, which is an attribute that has two or more values at a node."""

    attributes: Ints
    nodes: Ints
    decreases: dict[Impurity, Floats]
    """The decrease in impurity among the rows that have a value, times their weight."""
    is_allowed: Flags
    """Whether two of its branches get enough samples."""
    known_weights: Floats
    """The weight of the rows that have a value."""
    branch_terms: Floats | None
    """The sum of w log2 w over the branches' weights, if the gain ratio needs it."""
    thresholds: Floats | None = None
    """Two rows: the thresholds, and their margins."""
    choices: Ints | None = None
    """Under C4.5's rules, how many thresholds there were to choose from."""
    divisions: Divisions | None = None
