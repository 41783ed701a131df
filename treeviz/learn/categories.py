"""Trying category attributes: count every (value, class, node), and add up the masses."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from treeviz.base.segments import Array, Floats, Ints, lengths_of, starts_of, tally
from treeviz.learn.frontier import Frontier
from treeviz.learn.impurity import GINI, x_log_x
from treeviz.learn.outcome import Outcome

# Past this many cells an entry, sorting the entries is cheaper than a table with every cell.
_CELLS_PER_ENTRY = 12


@dataclass(frozen=True)
class _Counts:
    cells: Array
    per_branch: Callable[[Array], Array]
    """Sums a number per cell over the classes."""
    per_node: Callable[[Array], Array]
    """Sums a number per branch over the values, giving attributes x nodes."""


class CategoryTrial:
    def __init__(self, frontier: Frontier, with_gini: bool) -> None:
        self._frontier = frontier
        self._with_gini = with_gini
        self._class_count = int(frontier.class_counts.max())

    def outcome(self, codes: Ints, value_count: int, weights: Floats | None) -> Outcome:
        """`codes` is attributes x entries, and `weights` is None where every one is 1."""
        frontier = self._frontier
        table_size = value_count * self._class_count * len(frontier)
        fits = table_size <= _CELLS_PER_ENTRY * len(frontier.rows)
        count = self._every_cell if fits else self._occurring_cells
        counts = count(codes, value_count, None if weights is None else weights.ravel())
        branch_weights = counts.per_branch(counts.cells)
        branch_terms = counts.per_node(x_log_x(branch_weights))
        entropy_mass = branch_terms - counts.per_node(counts.per_branch(x_log_x(counts.cells)))
        gini_mass = None
        if self._with_gini:
            squares = counts.per_branch(GINI.term(counts.cells))
            gini_mass = counts.per_node(GINI.mass(branch_weights, squares))
        return Outcome(
            counts.per_node(branch_weights > 0) > 1, entropy_mass, branch_terms, gini_mass
        )

    @cached_property
    def _local_classes(self) -> Ints:
        """Each entry's class, numbered among those at its node, which keeps tables small."""
        frontier = self._frontier
        groups = np.arange(len(frontier.group_starts)) - frontier.first_groups[frontier.group_nodes]
        return np.repeat(groups, lengths_of(frontier.group_starts, len(frontier.rows)))

    @cached_property
    def _class_and_node(self) -> Ints:
        return self._local_classes * len(self._frontier) + self._frontier.nodes

    def _every_cell(self, codes: Ints, value_count: int, weights: Floats | None) -> _Counts:
        shape = (len(codes), value_count, self._class_count, len(self._frontier))
        per_value = shape[2] * shape[3]
        keys = np.multiply(codes, per_value, dtype=np.int64)
        keys += self._class_and_node
        keys[1:] += np.arange(1, len(codes))[:, None] * (value_count * per_value)
        cells = np.bincount(keys.ravel(), weights, len(codes) * value_count * per_value)
        return _Counts(
            cells.astype(float, copy=False).reshape(shape),
            lambda per_cell: per_cell.sum(axis=2),
            lambda per_branch: per_branch.sum(axis=1),
        )

    def _occurring_cells(self, codes: Ints, value_count: int, weights: Floats | None) -> _Counts:
        shape = (len(codes), len(self._frontier))
        class_bits, value_bits = self._class_count.bit_length(), value_count.bit_length()
        keys = np.arange(shape[0])[:, None] * shape[1] + self._frontier.nodes
        keys <<= value_bits
        keys |= codes
        keys <<= class_bits
        keys |= self._local_classes
        occurring, cells = tally(keys.ravel(), weights)
        branch_starts = starts_of(occurring >> class_bits)
        node_starts = starts_of(occurring[branch_starts] >> (class_bits + value_bits))
        return _Counts(
            cells.astype(float, copy=False),
            lambda per_cell: np.add.reduceat(per_cell, branch_starts),
            lambda per_branch: np.add.reduceat(per_branch, node_starts, dtype=float).reshape(shape),
        )
