"""What every way of trying attributes is given, and what it gives back."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from treeviz.base.segments import Flags, Floats, Ints
from treeviz.learn.frontier import Frontier
from treeviz.tree.divisions import Divisions
from treeviz.tree.impurity import Impurity


@dataclass(frozen=True, eq=False)
class Batch:
    """Some nodes of a level, and how their splits are judged.

    Trials take `weights` as attributes x entries, with 0 where a value is missing, or as None
    where every one is 1. An entry's *amount* is what impurity is worked from: its weight, times
    its deviation if the target is a number.
    """

    frontier: Frontier
    impurities: tuple[Impurity, ...]
    """The first picks each attribute's best split."""
    deviations: Floats | None
    tolerances: Floats
    """Per node: how near two masses must be to tie."""
    min_leaf: float = 0

    def amounts(self, weights: Floats | None, attributes: int) -> Floats | None:
        if self.deviations is None:
            return weights
        if weights is None:
            return np.broadcast_to(self.deviations, (attributes, len(self.deviations)))
        return weights * self.deviations

    def known_weights(self, weights: Floats | None) -> Floats:
        """Per node: the weight of the entries that have a value."""
        frontier = self.frontier
        if weights is None:
            return frontier.node_weights
        return np.add.reduceat(weights, frontier.starts, axis=1)

    def known_masses(self, weights: Floats | None) -> dict[Impurity, Floats]:
        """Per node: the mass of the entries that have a value, before any split."""
        return self._whole_masses if weights is None else self._masses(weights)

    @cached_property
    def _whole_masses(self) -> dict[Impurity, Floats]:
        return self._masses(None)

    def _masses(self, weights: Floats | None) -> dict[Impurity, Floats]:
        frontier, amounts = self.frontier, self.amounts(weights, 1)
        groups = frontier.group_weights if amounts is None else frontier.per_group(amounts)
        known = self.known_weights(weights)
        return {
            impurity: impurity.mass(known, frontier.per_node(impurity.term(groups)))
            for impurity in self.impurities
        }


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
    divisions: Divisions | None = None


def best_cuts(
    masses: Floats, is_cut: Flags, is_allowed: Flags | None, lengths: Ints, tolerances: Floats
) -> Ints:
    """The flat position of the first cut that ties for the least mass, in each segment of each row.

    A segment with no allowed cut gives the best of the others, to show what was lost.
    """
    starts = np.cumsum(lengths) - lengths
    if is_allowed is not None:
        has_allowed = np.logical_or.reduceat(is_allowed, starts, axis=1)
        is_cut = is_allowed | (is_cut & np.repeat(~has_allowed, lengths, axis=1))
    masses = np.where(is_cut, masses, np.inf)
    least = np.minimum.reduceat(masses, starts, axis=1)
    near = np.flatnonzero(masses <= np.repeat(least + tolerances, lengths, axis=1))
    return near[np.searchsorted(near, np.arange(len(masses))[:, None] * masses.shape[1] + starts)]
