"""Trying a branch for each value: count every (value, class, node), and add up the masses."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from treeviz.base.segments import Array, Floats, Ints, groups_of, runs, starts_of, tally
from treeviz.learn import blocks
from treeviz.learn.counts import fits_in_table
from treeviz.learn.trial import Batch, Outcome
from treeviz.table.schema import MISSING
from treeviz.tree.impurity import ENTROPY, Impurity, x_log_x
from treeviz.tree.ties import reaches

# Attributes share a count while their values' combinations fit in a byte.
_MOST_COMBINATIONS = 256
# Tables under this size cost too little to be worth a block of their own.
_SMALL_TABLE = 4096


@dataclass(frozen=True)
class _Counts:
    branch_weights: Floats
    amounts: Floats
    """Per cell: what an impurity takes terms of."""
    per_branch: Callable[[Array], Array]
    """Sums a number per cell over the classes."""
    per_node: Callable[[Array], Array]
    """Sums a number per branch over the values, giving attributes x nodes."""
    known: Floats
    known_masses: dict[Impurity, Floats]


class CategoryTrial:
    def __init__(self, batch: Batch) -> None:
        self._batch, self._frontier = batch, batch.frontier
        self._per_value = batch.total_count * len(batch.frontier)

    def blocks(self, value_counts: Ints) -> Iterator[Ints]:
        """The attributes that are best counted together: those whose tables are alike."""
        if not blocks.is_worth_a_block(len(value_counts) * len(self._frontier.rows)):
            yield np.arange(len(value_counts))
            return
        fits = fits_in_table(self._batch, value_counts)
        sizes = np.where(fits, value_counts * self._per_value, len(self._frontier.rows))
        magnitudes = np.log2(np.maximum(sizes, _SMALL_TABLE)).astype(np.int64)
        for alike in groups_of(np.where(fits, self._sharing(value_counts) * 64 + magnitudes, 0)):
            yield from (alike[run] for run in runs(sizes[alike], blocks.BLOCK))

    def outcome(self, codes: Ints, value_count: int) -> Outcome:
        """`codes` is attributes x entries."""
        batch = self._batch
        count = self._every_cell if fits_in_table(batch, value_count) else self._occurring_cells
        counts = count(codes, value_count)
        weights = counts.branch_weights
        branch_terms = counts.per_node(x_log_x(weights))
        falls = {}
        for impurity, before in counts.known_masses.items():
            terms = counts.per_branch(impurity.term(counts.amounts))
            if impurity is ENTROPY:
                falls[impurity] = before - (branch_terms - counts.per_node(terms))
            else:
                falls[impurity] = before - counts.per_node(impurity.mass(weights, terms))
        separates = is_heavy_enough = counts.per_node(weights > 0) > 1
        if batch.min_leaf and batch.counts is not None:
            counted = CategoryTrial(batch.in_samples).outcome(codes, value_count)
            is_heavy_enough = counted.is_heavy_enough
        elif batch.min_leaf:
            is_heavy_enough = counts.per_node(reaches(weights, batch.min_leaf)) > 1
        return Outcome(separates, is_heavy_enough, falls, branch_terms, counts.known)

    def _every_cell(self, codes: Ints, value_count: int) -> _Counts:
        batch = self._batch
        if codes.min() == MISSING:
            totals = self._table(codes - MISSING, value_count + 1)[:, :, 1:]
            known, amounts = batch.weights_and_amounts(totals.sum(axis=2))
            masses = {
                each: each.mass(known, each.term(amounts).sum(axis=0)) for each in batch.impurities
            }
        else:
            totals, (known, masses) = self._table(codes, value_count), self._before_any_split
        return _Counts(
            *batch.weights_and_amounts(totals),
            lambda per_cell: per_cell.sum(axis=0),
            lambda per_branch: per_branch.sum(axis=1),
            known,
            masses,
        )

    def _table(self, codes: Ints, value_count: int) -> Floats:
        """Totals x attributes x values x nodes."""
        sharing = 1
        if blocks.is_worth_a_block(codes.size):
            sharing = min(int(self._sharing(value_count)), len(codes))
        combinations = _combined(codes, value_count, sharing)
        table = np.zeros((len(combinations), value_count**sharing * self._per_value), np.int64)
        keys = np.empty(codes.shape[1], dtype=np.int64)
        for places, wholes in self._contributions:
            for own_table, own in zip(table, combinations, strict=True):
                np.multiply(own, self._per_value, out=keys, dtype=np.int64)
                keys += places
                np.add.at(own_table, keys, wholes)
        table = _separated(table, value_count, sharing, self._per_value)[: len(codes)]
        totals = table.reshape(len(codes), value_count, -1, len(self._frontier)).astype(float)
        totals *= self._batch.units
        return totals.transpose(2, 0, 1, 3)

    @cached_property
    def _contributions(self) -> list[tuple[Ints, Ints]]:
        nodes, count = self._frontier.nodes, len(self._frontier)
        return [(total * count + nodes, wholes) for total, wholes in self._batch.contributions]

    def _sharing(self, value_counts: Ints | int) -> Ints:
        """How many attributes can share one count, in a table that is smaller than the entries."""
        most = min(_MOST_COMBINATIONS, len(self._frontier.rows) / self._per_value)
        sharing: Ints = (np.log2(most) // np.log2(np.maximum(value_counts, 2))).astype(np.int64)
        return np.maximum(sharing, 1)

    def _occurring_cells(self, codes: Ints, value_count: int) -> _Counts:
        batch, frontier = self._batch, self._frontier
        weights, before = None, self._before_any_split
        if codes.min() == MISSING:
            weights, codes = frontier.weights * (codes != MISSING), np.maximum(codes, 0)
            before = self._weights_and_masses(weights)
        elif not frontier.is_unweighted:
            weights = np.broadcast_to(frontier.weights, codes.shape)
        shape = (len(codes), len(frontier))
        class_bits, value_bits = batch.total_count.bit_length(), value_count.bit_length()
        keys = np.arange(shape[0])[:, None] * shape[1] + frontier.nodes
        keys <<= value_bits
        keys |= codes
        keys <<= class_bits
        keys |= frontier.local_classes
        occurring, cells = tally(keys.ravel(), None if weights is None else weights.ravel())
        amounts = cells = cells.astype(float, copy=False)
        if batch.deviations is not None:
            deviations = batch.deviations * (np.ones(codes.shape) if weights is None else weights)
            amounts = tally(keys.ravel(), deviations.ravel())[1]
        branch_starts = starts_of(occurring >> class_bits)
        node_starts = starts_of(occurring[branch_starts] >> (class_bits + value_bits))
        return _Counts(
            np.add.reduceat(cells, branch_starts),
            amounts,
            lambda per_cell: np.add.reduceat(per_cell, branch_starts),
            lambda per_branch: np.add.reduceat(per_branch, node_starts, dtype=float).reshape(shape),
            *before,
        )

    @cached_property
    def _before_any_split(self) -> tuple[Floats, dict[Impurity, Floats]]:
        return self._weights_and_masses(None)

    def _weights_and_masses(self, weights: Floats | None) -> tuple[Floats, dict[Impurity, Floats]]:
        """Of each node, if its entries had these weights and not their own."""
        batch, frontier = self._batch, self._frontier
        if weights is None:
            weights, groups, known = frontier.weights, frontier.group_weights, frontier.node_weights
        else:
            groups = frontier.per_group(weights)
            known = frontier.per_node(groups)
        if batch.deviations is not None:
            groups = frontier.per_group(weights * batch.deviations)
        return known, {
            impurity: impurity.mass(known, frontier.per_node(impurity.term(groups)))
            for impurity in batch.impurities
        }


def _combined(codes: Ints, value_count: int, sharing: int) -> Ints:
    """Each run of `sharing` attributes as one, whose codes have theirs as digits."""
    if sharing == 1:
        return codes
    combinations = np.zeros((-(-len(codes) // sharing), codes.shape[1]), dtype=np.uint8)
    for digit in range(sharing):
        digits = codes[digit::sharing]
        combinations *= value_count
        combinations[: len(digits)] += digits.astype(np.uint8)
    return combinations


def _separated(table: Ints, value_count: int, sharing: int, per_value: int) -> Ints:
    """From the counts of combinations, those of each attribute: attributes x values x the rest."""
    if sharing == 1:
        return table
    separate = np.empty((len(table), sharing, value_count, per_value), dtype=np.int64)
    for digit in range(sharing):
        table = table.reshape(len(table), value_count, -1, per_value)
        separate[:, digit], table = table.sum(axis=2), table.sum(axis=1)
    return separate.reshape(-1, value_count, per_value)
