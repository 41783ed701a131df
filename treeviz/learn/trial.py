"""What every way of trying attributes is given, and what it gives back."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from treeviz.base.segments import Flags, Floats, Ints
from treeviz.learn.frontier import Frontier
from treeviz.tree.impurity import Impurity


@dataclass(frozen=True, eq=False)
class Batch:
    """Some nodes of a level, and how their splits are judged.

    Impurity is worked out from *totals* over a set of entries: the weight of each class, or, if
    the target is a number, the weight and the weighted sum of deviations.
    """

    frontier: Frontier
    impurities: tuple[Impurity, ...]
    """The first picks each attribute's best split."""
    deviations: Floats | None
    tolerances: Floats
    """Per node: how near two masses must be to tie."""
    min_leaf: float = 0
    counts: Floats | None = None
    """How many samples each entry is, where that is not its weight."""

    @cached_property
    def in_samples(self) -> "Batch":
        """The same nodes with every sample weighing 1, as --min-leaf counts them."""
        if self.counts is None:
            return self
        return replace(self, frontier=replace(self.frontier, weights=self.counts), counts=None)

    @cached_property
    def total_count(self) -> int:
        return int(self.frontier.class_counts.max()) if self.deviations is None else 2

    @cached_property
    def units(self) -> Floats:
        """Per node: about 2^-61 of its weight. Totals are kept as whole numbers of these, which
        NumPy adds several times faster than floats, and without rounding."""
        return np.spacing(self.frontier.node_weights) / 256

    @cached_property
    def entry_units(self) -> Floats:
        return np.repeat(self.units, self.frontier.lengths)

    @cached_property
    def whole_weights(self) -> Ints:
        """In units, rounded up so that no entry weighs nothing."""
        return np.ceil(self.frontier.weights / self.entry_units).astype(np.int64)

    @cached_property
    def whole_deviations(self) -> Ints:
        """Weighted, in units."""
        assert self.deviations is not None
        return (self.whole_weights * self.deviations).astype(np.int64)

    @property
    def contributions(self) -> list[tuple[Ints | int, Ints]]:
        """Which total each entry adds to, and how many units."""
        if self.deviations is None:
            return [(self.frontier.local_classes, self.whole_weights)]
        return [(0, self.whole_weights), (1, self.whole_deviations)]

    def weights_and_amounts(self, totals: Floats) -> tuple[Floats, Floats]:
        """The weight that some totals stand for, and those that an impurity takes terms of."""
        return (totals.sum(axis=0), totals) if self.deviations is None else (totals[0], totals[1:])


@dataclass(frozen=True)
class Outcome:
    """Of each attribute's best split. Arrays are attributes x nodes, over the known values."""

    separates: Flags
    is_heavy_enough: Flags
    """Whether two of its branches reach the least weight of a leaf."""
    falls: dict[Impurity, Floats]
    """In mass."""
    branch_terms: Floats
    """The sum of w log2 w over the branches' weights, for the gain ratio."""
    known: Floats
    """The weight of the entries that have a value."""

    @classmethod
    def blank(cls, batch: Batch, attributes: int) -> "Outcome":
        """Where no attribute separates anything."""
        shape = attributes, len(batch.frontier)
        falls = {impurity: np.zeros(shape) for impurity in batch.impurities}
        never = np.zeros(shape, dtype=bool)
        return cls(never, never.copy(), falls, np.zeros(shape), np.zeros(shape))

    def put(self, places: Ints, part: "Outcome") -> None:
        """Fill in some candidates, by their flat positions."""
        self.separates.put(places, part.separates)
        self.is_heavy_enough.put(places, part.is_heavy_enough)
        self.branch_terms.put(places, part.branch_terms)
        self.known.put(places, part.known)
        for impurity, falls in self.falls.items():
            falls.put(places, part.falls[impurity])
