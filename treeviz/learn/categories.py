"""Trying a branch for each value: count every (value, class, node), and add up the masses."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from treeviz.base.segments import Array, Floats, Ints, starts_of, tally
from treeviz.learn.trial import Batch, Outcome
from treeviz.tree.impurity import ENTROPY, x_log_x
from treeviz.tree.ties import reaches

# Past this many cells an entry, sorting the entries is cheaper than a table with every cell.
CELLS_PER_ENTRY = 12


@dataclass(frozen=True)
class _Counts:
    cells: Array
    per_branch: Callable[[Array], Array]
    """Sums a number per cell over the classes."""
    per_node: Callable[[Array], Array]
    """Sums a number per branch over the values, giving attributes x nodes."""


class CategoryTrial:
    def __init__(self, batch: Batch) -> None:
        self._batch, self._frontier = batch, batch.frontier
        self._class_count = int(batch.frontier.class_counts.max())

    def outcome(self, codes: Ints, value_count: int, weights: Floats | None) -> Outcome:
        """`codes` is attributes x entries."""
        batch, frontier = self._batch, self._frontier
        table_size = value_count * self._class_count * len(frontier)
        fits = table_size <= CELLS_PER_ENTRY * len(frontier.rows)
        count = self._every_cell if fits else self._occurring_cells
        counts = count(codes, value_count, _flat(weights))
        branch_weights, amounts = counts.per_branch(counts.cells), counts.cells
        if batch.deviations is not None:
            amounts = count(codes, value_count, _flat(batch.amounts(weights, len(codes)))).cells
        branch_terms = counts.per_node(x_log_x(branch_weights))
        falls = {}
        for impurity, before in batch.known_masses(weights).items():
            terms = counts.per_branch(impurity.term(amounts))
            if impurity is ENTROPY:
                falls[impurity] = before - (branch_terms - counts.per_node(terms))
            else:
                falls[impurity] = before - counts.per_node(impurity.mass(branch_weights, terms))
        separates = is_heavy_enough = counts.per_node(branch_weights > 0) > 1
        if batch.min_leaf:
            is_heavy_enough = counts.per_node(reaches(branch_weights, batch.min_leaf)) > 1
        return Outcome(separates, is_heavy_enough, falls, branch_terms)

    @cached_property
    def _class_and_node(self) -> Ints:
        return self._frontier.local_classes * len(self._frontier) + self._frontier.nodes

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
        keys |= self._frontier.local_classes
        occurring, cells = tally(keys.ravel(), weights)
        branch_starts = starts_of(occurring >> class_bits)
        node_starts = starts_of(occurring[branch_starts] >> (class_bits + value_bits))
        return _Counts(
            cells.astype(float, copy=False),
            lambda per_cell: np.add.reduceat(per_cell, branch_starts),
            lambda per_branch: np.add.reduceat(per_branch, node_starts, dtype=float).reshape(shape),
        )


def _flat(weights: Floats | None) -> Floats | None:
    return None if weights is None else weights.ravel()
