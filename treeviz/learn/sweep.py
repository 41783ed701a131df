"""Sweeping a threshold through each node's entries, in order of value."""

from functools import cached_property

import numpy as np

from treeviz.base.segments import Flags, Ints, runs
from treeviz.learn.cuts import Cuts, Sides
from treeviz.learn.many_classes import ManyClasses
from treeviz.learn.trial import Batch
from treeviz.learn.unweighted import Unweighted
from treeviz.table.schema import MISSING

# With more classes at a node, one running total for them all is faster than one for each.
_FEW_TOTALS = 2
# Entries are already in order of node, and short runs of nodes sort faster than one long one.
_SORTED_AT_ONCE = 4096


class Sweeper:
    def __init__(self, batch: Batch, row_count: int) -> None:
        self.batch, self._frontier = batch, batch.frontier
        self._unweighted = Unweighted(batch)
        self._entry_bits = len(batch.frontier.rows).bit_length()
        self._rank_bits = row_count.bit_length()

    def sweep(self, ranks: Ints) -> tuple[Cuts, Ints]:
        """The cuts of attributes x entries, and each node's entries by value, the missing first."""
        batch, frontier = self.batch, self._frontier
        entries, is_cut, is_known = self._in_order_of_value(ranks)

        def in_order(wholes: Ints) -> Ints:
            return wholes.take(entries) if is_known is None else wholes.take(entries) * is_known

        def sides_of(wholes: Ints) -> Sides:
            return Sides.of(wholes, frontier.lengths, batch.entry_units, alike=is_known is None)

        weights = masses = None
        if frontier.is_unweighted and is_known is None:
            sides, masses = self._unweighted.sides, self._unweighted.masses(entries)
        else:
            weights = in_order(batch.whole_weights)
            sides = sides_of(weights)
        if masses is None and batch.total_count <= _FEW_TOTALS:
            amounts = [sides_of(in_order(each)) for each in self._amounts]
            masses = {each: sides.masses(each, amounts) for each in batch.impurities}
        elif masses is None:
            masses = self._many_classes.masses(entries, weights, sides)
        counts = None
        if batch.counts is not None:
            counted = batch.in_samples
            counts = Sides.of(
                in_order(counted.whole_weights), frontier.lengths, counted.entry_units
            )
        return Cuts(frontier.lengths, is_cut, masses, sides, counts), entries

    def _in_order_of_value(self, ranks: Ints) -> tuple[Ints, Flags, Flags | None]:
        """The entries, whether a threshold fits after each, and which have a value, unless all."""
        frontier = self._frontier
        keys = np.left_shift(ranks, self._entry_bits, dtype=np.int64)
        keys += self._node_and_entry
        for span in self._spans:
            keys[:, span].sort(axis=1)
        entries = keys & ((1 << self._entry_bits) - 1)
        keys >>= self._entry_bits
        is_cut = np.empty(ranks.shape, dtype=bool)
        np.not_equal(keys[:, 1:], keys[:, :-1], out=is_cut[:, :-1])
        is_cut[:, frontier.starts + frontier.lengths - 1] = False
        if ranks.min() != MISSING:
            return entries, is_cut, None
        is_known = (keys & ((1 << self._rank_bits) - 1)) != 0
        return entries, is_cut & is_known, is_known

    @cached_property
    def _spans(self) -> list[slice]:
        bounds = np.append(self._frontier.starts, len(self._frontier.rows))
        nodes = runs(self._frontier.lengths, _SORTED_AT_ONCE)
        return [slice(bounds[some.start], bounds[some.stop]) for some in nodes]

    @cached_property
    def _node_and_entry(self) -> Ints:
        """A sort key with a gap for the rank, which is shifted by one to put missing first."""
        frontier, bits = self._frontier, self._entry_bits
        places = np.arange(1 << bits, (1 << bits) + len(frontier.rows))
        return (frontier.nodes << (bits + self._rank_bits)) + places

    @cached_property
    def _amounts(self) -> list[Ints]:
        """What each entry adds to each total that impurity takes a term of."""
        batch, classes = self.batch, self._frontier.local_classes
        if batch.deviations is not None:
            return [batch.whole_deviations]
        return [batch.whole_weights * (classes == each) for each in range(batch.total_count)]

    @cached_property
    def _many_classes(self) -> ManyClasses:
        return ManyClasses(self.batch)
