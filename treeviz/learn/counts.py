"""Counting the totals of each value that each attribute has at each node."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from treeviz.base.segments import Flags, Floats, Ints, lengths_of, runs, stable_sort, starts_of
from treeviz.learn.cuts import Cuts, Sides
from treeviz.learn.trial import Batch

# Past this many cells an entry, sorting the entries is cheaper than a table with every cell.
CELLS_PER_ENTRY = 12
# About the most numbers in one table, whatever the numbers of values and classes.
TABLE_SIZE = 1 << 19


def fits_in_table(batch: Batch, value_counts: Ints | int) -> Flags:
    cells = np.multiply(value_counts, batch.total_count * len(batch.frontier))
    return cells <= CELLS_PER_ENTRY * len(batch.frontier.rows)


@dataclass(frozen=True, eq=False)
class ValueCounts:
    """A segment of values for each candidate that has two or more at its node."""

    batch: Batch
    attributes: Ints
    """Per candidate: its place among those that were counted."""
    nodes: Ints
    lengths: Ints
    values: Ints
    totals: Ints
    """The batch's totals x values, in whole units."""
    in_samples: "ValueCounts | None" = None
    """The same with every sample weighing 1, where not all do."""

    @cached_property
    def starts(self) -> Ints:
        return np.cumsum(self.lengths) - self.lengths

    @cached_property
    def units(self) -> Floats:
        return np.repeat(self.batch.units[self.nodes], self.lengths)

    @property
    def places(self) -> Ints:
        """Each candidate's flat position in attributes x nodes."""
        return self.attributes * len(self.batch.frontier) + self.nodes

    @property
    def tolerances(self) -> Floats:
        return self.batch.tolerances[self.nodes]

    def cuts(self, order: Ints | None = None) -> Cuts:
        """Between each value and the next."""
        totals = self.totals if order is None else self.totals.take(order, axis=1)
        is_cut = np.ones(len(self.values), dtype=bool)
        is_cut[self.starts + self.lengths - 1] = False
        cuts = Cuts.of(self.batch, Sides.of(totals, self.lengths, self.units), self.lengths, is_cut)
        return replace(cuts, counts=self.in_samples.cuts(order).sides) if self.in_samples else cuts


def count_values(batch: Batch, codes: Ints, value_counts: Ints) -> Iterator[ValueCounts]:
    """`codes` is attributes x entries."""
    counted = _count_values(batch, codes, value_counts)
    if batch.counts is None:
        return counted
    pairs = zip(counted, _count_values(batch.in_samples, codes, value_counts), strict=True)
    return (replace(weighed, in_samples=in_samples) for weighed, in_samples in pairs)


def _count_values(batch: Batch, codes: Ints, value_counts: Ints) -> Iterator[ValueCounts]:
    fits = fits_in_table(batch, value_counts)
    table_sizes = (value_counts + 1) * batch.total_count * len(batch.frontier)
    sizes = np.where(fits, table_sizes, 4 * codes.shape[1])
    for count, is_chosen in ((_every_cell, fits), (_occurring_cells, ~fits)):
        chosen = np.flatnonzero(is_chosen)
        for some in (chosen[run] for run in runs(sizes[chosen], TABLE_SIZE)):
            for counts in count(batch, codes[some], _Columns(value_counts[some])):
                yield replace(counts, attributes=some[counts.attributes])


class _Columns:
    """A node's row of the table: per attribute, a column for MISSING and one for each value."""

    def __init__(self, value_counts: Ints) -> None:
        self.firsts = np.cumsum(value_counts + 1) - value_counts
        """The column of each attribute's first value."""
        self.attributes = np.repeat(np.arange(len(value_counts)), value_counts + 1)
        self.width = len(self.attributes)


def _every_cell(batch: Batch, codes: Ints, columns: _Columns) -> Iterator[ValueCounts]:
    size = len(batch.frontier) * columns.width
    table = np.zeros(batch.total_count * size, dtype=np.int64)
    row_starts = batch.frontier.nodes * columns.width + 1
    keys = np.empty_like(row_starts)
    for total, wholes in batch.contributions:
        starts = total * size + row_starts
        for first, own_codes in zip(columns.firsts.tolist(), codes, strict=True):
            np.add.at(table[first - 1 :], np.add(own_codes, starts, out=keys), wholes)
    totals = table.reshape(-1, size)
    occurs = (totals != 0).any(axis=0)
    occurs.reshape(-1, columns.width)[:, columns.firsts - 1] = False
    cells = np.flatnonzero(occurs)
    return _in_pieces(batch, columns, cells, lambda kept: totals.take(cells[kept], axis=1))


def _occurring_cells(batch: Batch, codes: Ints, columns: _Columns) -> Iterator[ValueCounts]:
    known = np.flatnonzero(codes >= 0)
    keys = batch.frontier.nodes * columns.width + columns.firsts[:, None] + codes
    keys, order = stable_sort(keys.take(known))
    entries, starts = known[order] % codes.shape[1], starts_of(keys)
    bounds = np.append(starts, len(keys))

    def totals(kept: Ints) -> Ints:
        low, high = kept[0], kept[-1] + 1
        cells = np.repeat(np.arange(high - low), np.diff(bounds[low : high + 1]))
        own = entries[bounds[low] : bounds[high]]
        table = np.zeros(batch.total_count * (high - low), dtype=np.int64)
        for total, wholes in batch.contributions:
            rows = total if isinstance(total, int) else total[own]
            np.add.at(table, rows * (high - low) + cells, wholes[own])
        return table.reshape(batch.total_count, -1).take(kept - low, axis=1)

    return _in_pieces(batch, columns, keys[starts], totals)


def _in_pieces(
    batch: Batch, columns: _Columns, cells: Ints, totals: Callable[[Ints], Ints]
) -> Iterator[ValueCounts]:
    """From the cells that occur, in order, and a way to get the totals of some of them."""
    nodes = cells // columns.width
    places = cells - nodes * columns.width
    attributes = columns.attributes.take(places)
    values = places - columns.firsts.take(attributes)
    starts = starts_of(cells - values)
    lengths = lengths_of(starts, len(cells))
    for run in runs(lengths * batch.total_count, TABLE_SIZE // 4):
        several = run.start + np.flatnonzero(lengths[run] > 1)
        if len(several):
            kept = starts[run.start] + np.flatnonzero(np.repeat(lengths[run] > 1, lengths[run]))
            at = starts[several]
            yield ValueCounts(
                batch, attributes[at], nodes[at], lengths[several], values[kept], totals(kept)
            )
