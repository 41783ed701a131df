"""Trying a branch for each value: count every (value, class, node), and add up the masses."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from treeviz.base.segments import Array, Floats, Ints, starts_of, tally
from treeviz.learn.counts import fits_in_table
from treeviz.learn.trial import Batch, Outcome
from treeviz.table.schema import MISSING
from treeviz.tree.impurity import ENTROPY, Impurity, x_log_x
from treeviz.tree.ties import reaches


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

    def outcome(self, codes: Ints, value_count: int) -> Outcome:
        """`codes` is attributes x entries."""
        batch, frontier = self._batch, self._frontier
        weights, (known, before) = None, self._before_any_split
        if codes.min() == MISSING:
            weights, codes = frontier.weights * (codes != MISSING), np.maximum(codes, 0)
            known, before = self._weights_and_masses(weights)
        elif not frontier.is_unweighted:
            weights = frontier.weights
        count = self._every_cell if fits_in_table(batch, value_count) else self._occurring_cells
        counts = count(codes, value_count, _flat(weights, codes))
        branch_weights, amounts = counts.per_branch(counts.cells), counts.cells
        if batch.deviations is not None:
            deviations = batch.deviations if weights is None else batch.deviations * weights
            amounts = count(codes, value_count, _flat(deviations, codes)).cells
        branch_terms = counts.per_node(x_log_x(branch_weights))
        falls = {}
        for impurity, mass in before.items():
            terms = counts.per_branch(impurity.term(amounts))
            if impurity is ENTROPY:
                falls[impurity] = mass - (branch_terms - counts.per_node(terms))
            else:
                falls[impurity] = mass - counts.per_node(impurity.mass(branch_weights, terms))
        separates = is_heavy_enough = counts.per_node(branch_weights > 0) > 1
        if batch.min_leaf:
            is_heavy_enough = counts.per_node(reaches(branch_weights, batch.min_leaf)) > 1
        return Outcome(separates, is_heavy_enough, falls, branch_terms, known)

    @cached_property
    def _before_any_split(self) -> tuple[Floats, dict[Impurity, Floats]]:
        return self._weights_and_masses(self._frontier.weights)

    def _weights_and_masses(self, weights: Floats) -> tuple[Floats, dict[Impurity, Floats]]:
        """Of each node, if its entries had these weights."""
        batch, frontier = self._batch, self._frontier
        groups = frontier.per_group(weights)
        known = frontier.per_node(groups)
        if batch.deviations is not None:
            groups = frontier.per_group(weights * batch.deviations)
        return known, {
            impurity: impurity.mass(known, frontier.per_node(impurity.term(groups)))
            for impurity in batch.impurities
        }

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


def _flat(weights: Floats | None, codes: Ints) -> Floats | None:
    if weights is None:
        return None
    return (weights if weights.size == codes.size else np.tile(weights, len(codes))).ravel()
