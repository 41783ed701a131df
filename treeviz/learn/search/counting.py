"""Counting gives the totals of each value that each attribute has at each node."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from math import prod

import numpy as np

from treeviz.base.segments import (
    Flags,
    Floats,
    Ints,
    Segments,
    accumulated,
    lengths_of,
    runs,
    stable_sort,
    starts_of,
)
from treeviz.learn.search.batch import Batch
from treeviz.learn.search.blocks import is_worth_a_block

# Past this many cells an entry, sorting the entries is cheaper than a table with every cell.
CELLS_PER_ENTRY = 12
# About the most numbers in one table, whatever the numbers of values and classes.
TABLE_SIZE = 1 << 19
# Attributes are counted jointly while their values' combinations fit in a byte.
_MOST_COMBINATIONS = 256


@dataclass(frozen=True, eq=False)
class Counts(Segments):
    """Each candidate, an attribute with two or more values at a node, has a segment of them."""

    batch: Batch
    attributes: Ints
    nodes: Ints
    lengths: Ints
    values: Ints
    fixed_totals: Ints
    """The array is the batch's totals x values."""

    @cached_property
    def units(self) -> Floats:
        return self.spread(self.batch.units.take(self.nodes, axis=1))

    @cached_property
    def totals(self) -> Floats:
        return self.fixed_totals * self.units

    @cached_property
    def known_totals(self) -> Floats:
        """Give the batch's totals x candidates, over all the rows that have a value."""
        # This may overflow, which leaves the differences right.
        running = accumulated(self.fixed_totals).take(self.ends, axis=1)
        return np.diff(running, prepend=0) * self.batch.units[:, self.nodes]


def fits_in_table(batch: Batch, value_counts: Ints) -> Flags:
    cells = value_counts * (batch.total_count * len(batch.frontier))
    return cells <= CELLS_PER_ENTRY * len(batch.frontier.rows)


def count_values(
    batch: Batch, attributes: Ints, codes: Ints, value_counts: Ints, has_missing: Flags
) -> Iterator[Counts]:
    """Count the values of these attributes, whose `codes` are an array of attributes x entries."""
    fits = fits_in_table(batch, value_counts)
    table_sizes = (value_counts + has_missing) * batch.total_count * len(batch.frontier)
    sizes = np.where(fits, table_sizes, 4 * codes.shape[1])
    for count, is_chosen in ((_every_cell, fits), (_occurring_cells, ~fits)):
        chosen = np.flatnonzero(is_chosen)
        for some in (chosen[run] for run in runs(sizes[chosen], TABLE_SIZE)):
            layout = _Layout(attributes[some], value_counts[some], has_missing[some])
            yield from count(batch, codes if len(some) == len(codes) else codes[some], layout)


class _Layout:
    """A node's row of the table has a column for each value, after one for any missing cells."""

    def __init__(self, attributes: Ints, value_counts: Ints, has_missing: Flags) -> None:
        self.sizes = value_counts + has_missing
        self.firsts = np.cumsum(self.sizes) - value_counts
        """Each attribute's first value has this column."""
        self.starts = self.firsts - has_missing
        self.attributes = np.repeat(attributes, self.sizes)
        self.width = len(self.attributes)
        self.values = np.arange(self.width) - np.repeat(self.firsts, self.sizes)


def _every_cell(batch: Batch, codes: Ints, layout: _Layout) -> Iterator[Counts]:
    frontier = batch.frontier
    # One spare cell comes first, so that a missing value's code of -1 is never before the start.
    flat = np.zeros(1 + batch.total_count * len(frontier) * layout.width, dtype=np.int64)
    table, keys = flat[1:].reshape(-1, layout.width), np.empty(codes.shape[1], dtype=np.int64)
    in_table = cache(batch.in_table)
    most = min(_MOST_COMBINATIONS, codes.shape[1] // len(table))
    for group in _groups(layout.sizes.tolist(), most if is_worth_a_block(codes.size) else 0):
        if len(group) > 1:
            _count_jointly(table, in_table(1), codes, layout, group)
            continue
        own_codes, from_first_value = codes[group[0]], flat[layout.firsts[group[0]] :]
        for starts, units in in_table(layout.width, first=1):
            np.add.at(from_first_value, np.add(own_codes, starts, out=keys), units)
    totals = table.reshape(batch.total_count, -1)
    occurs = (totals != 0).any(axis=0)
    occurs.reshape(-1, layout.width)[:, layout.values < 0] = False
    cells = np.flatnonzero(occurs)
    return _in_pieces(batch, layout, cells, lambda kept: totals.take(cells[kept], axis=1))


def _groups(sizes: list[int], most: int) -> list[list[int]]:
    """Group attributes with few values, so that each group has at most so many combinations."""
    groups: list[list[int]] = []
    for at in sorted(range(len(sizes)), key=sizes.__getitem__):
        if groups and prod(sizes[each] for each in groups[-1]) * sizes[at] <= most:
            groups[-1].append(at)
        else:
            groups.append([at])
    return groups


def _count_jointly(
    table: Ints, parts: list[tuple[Ints, Ints]], codes: Ints, layout: _Layout, group: list[int]
) -> None:
    """One pass counts each combination of several attributes' values, and sums give their own."""
    sizes = layout.sizes[group].tolist()
    combinations = np.zeros(codes.shape[1], dtype=np.uint8)
    for at, size in zip(group, sizes, strict=True):
        combinations *= np.uint8(size % 256)
        combinations += codes[at].astype(np.uint8)
        combinations += np.uint8(layout.firsts[at] - layout.starts[at])
    joint = np.zeros(prod(sizes) * len(table), dtype=np.int64)
    for rows, units in parts:
        keys = np.multiply(combinations, len(table), dtype=np.int64)
        keys += rows
        np.add.at(joint, keys, units)
    for at, size in zip(group, sizes, strict=True):
        joint = joint.reshape(size, -1, len(table))
        table[:, layout.starts[at] : layout.starts[at] + size] = joint.sum(axis=1).T
        joint = joint.sum(axis=0)


def _occurring_cells(batch: Batch, codes: Ints, layout: _Layout) -> Iterator[Counts]:
    known = np.flatnonzero(codes >= 0)
    keys = batch.frontier.owners * layout.width + layout.firsts[:, None] + codes
    keys, order = stable_sort(keys.take(known))
    entries, starts = known[order] % codes.shape[1], starts_of(keys)
    bounds = np.append(starts, len(keys))

    def totals(kept: Ints) -> Ints:
        low, high = kept[0], kept[-1] + 1
        cells = np.repeat(np.arange(high - low), np.diff(bounds[low : high + 1]))
        own = entries[bounds[low] : bounds[high]]
        table = np.zeros(batch.total_count * (high - low), dtype=np.int64)
        for total, units in batch.contributions:
            rows = total.take(batch.frontier.groups.owners.take(own))
            np.add.at(table, rows * (high - low) + cells, units[own])
        return table.reshape(batch.total_count, -1).take(kept - low, axis=1)

    return _in_pieces(batch, layout, keys[starts], totals)


def _in_pieces(
    batch: Batch, layout: _Layout, cells: Ints, totals: Callable[[Ints], Ints]
) -> Iterator[Counts]:
    """Make counts of the cells that occur, given in order, with a function for their totals."""
    columns = cells - cells // layout.width * layout.width
    values = layout.values.take(columns)
    candidates = cells - values
    # A candidate needs two values, so a cell is kept if it shares one with a neighbour.
    joins = np.zeros(len(cells) + 1, dtype=bool)
    np.equal(candidates[1:], candidates[:-1], out=joins[1:-1])
    kept = (joins[:-1] | joins[1:]).nonzero()[0]
    starts = starts_of(candidates.take(kept))
    lengths, firsts = lengths_of(starts, len(kept)), kept.take(starts)
    attributes, nodes = layout.attributes.take(columns.take(firsts)), cells[firsts] // layout.width
    for run in runs(lengths * batch.total_count, TABLE_SIZE // 4):
        own = kept[starts[run.start] :][: lengths[run].sum()]
        yield Counts(batch, attributes[run], nodes[run], lengths[run], values[own], totals(own))
