"""A threshold sweeps through each node's entries, in order of value."""

from functools import cached_property

import numpy as np

from treeviz.base.segments import Flags, Floats, Ints, runs
from treeviz.learn.search.batch import Batch
from treeviz.learn.search.cut_points import CutPoints, Sides
from treeviz.learn.search.shortcuts import Deviations, ManyClasses, Unweighted
from treeviz.table.schema import MISSING
from treeviz.tree.impurity import ENTROPY, GINI, VARIANCE, Impurity

# With more classes at a node, one running total for them all is faster than one for each.
_FEW_TOTALS = 2
# Looking a class's entropy up is quicker, and so pays for a few more.
_MOST_LOOKED_UP = 4
# Entries are already in order of node, and short runs of nodes sort faster than one long one.
_SORTED_AT_ONCE = 2048


class Sweep:
    """A sweep sorts a batch's entries by value, and measures the impurity at every cut point."""

    def __init__(self, batch: Batch, row_count: int) -> None:
        self.batch, self._frontier = batch, batch.frontier
        self._entry_bits = len(batch.frontier.rows).bit_length()
        self._rank_bits = row_count.bit_length()

    def cut_points(self, ranks: Ints) -> tuple[CutPoints, Ints]:
        """Take attributes x entries. Give too each node's entries by value, the missing first."""
        batch, frontier = self.batch, self._frontier
        entries, is_possible, is_known = self._in_order_of_value(ranks)

        def in_order(fixed: Ints) -> Ints:
            return fixed.take(entries) if is_known is None else fixed.take(entries) * is_known

        def sides_of(fixed: Ints, units: Floats = batch.entry_units) -> Sides:
            return Sides.of(fixed, frontier, units, alike=is_known is None)

        unweighted = self._unweighted if is_known is None else None
        if unweighted:
            fixed_weights, weights = None, unweighted.sides
        else:
            fixed_weights = in_order(batch.fixed_weights)
            weights = sides_of(fixed_weights)

        impurities = {}
        if ENTROPY in batch.impurities and unweighted and batch.target_totals <= _MOST_LOOKED_UP:
            impurities[ENTROPY] = unweighted.entropies(entries)
        wanted = [each for each in batch.impurities if each not in impurities]
        if wanted and batch.target_totals > _FEW_TOTALS:
            impurities |= self._many_classes.impurities(wanted, entries, fixed_weights, weights)
        elif is_known is None and len(wanted) == 1 and ENTROPY not in wanted:
            impurities[wanted[0]] = self._deviations.impurities(entries, weights)
        elif wanted:
            amounts = sides_of(in_order(self._amounts))
            impurities |= {each: _of_one_amount(each, weights, amounts) for each in wanted}
        samples = weights
        if batch.counts is not None:
            samples = sides_of(in_order(batch.fixed_counts), frontier.spread(batch.units[-1]))
        return CutPoints(frontier, is_possible, impurities, weights, samples), entries

    def _in_order_of_value(self, ranks: Ints) -> tuple[Ints, Flags, Flags | None]:
        """Sort the entries. Flag those that a threshold may follow, and any that are known."""
        frontier = self._frontier
        keys = np.left_shift(ranks, self._entry_bits, dtype=np.int64)
        keys += self._node_and_entry
        for span in self._spans:
            keys[:, span].sort(axis=1)
        entries = keys & ((1 << self._entry_bits) - 1)
        keys >>= self._entry_bits
        is_possible = np.empty(ranks.shape, dtype=bool)
        np.not_equal(keys[:, 1:], keys[:, :-1], out=is_possible[:, :-1])
        is_possible[:, frontier.ends] = False
        if ranks.min() != MISSING:
            return entries, is_possible, None
        is_known = (keys & ((1 << self._rank_bits) - 1)) != 0
        return entries, is_possible & is_known, is_known

    @cached_property
    def _spans(self) -> list[slice]:
        bounds = np.append(self._frontier.starts, len(self._frontier.rows))
        nodes = runs(self._frontier.lengths, _SORTED_AT_ONCE)
        return [slice(bounds[some.start], bounds[some.stop]) for some in nodes]

    @cached_property
    def _node_and_entry(self) -> Ints:
        """This sort key has a gap for the rank, which is shifted by one to put missing first."""
        frontier, bits = self._frontier, self._entry_bits
        indices = np.arange(1 << bits, (1 << bits) + len(frontier.rows))
        return (frontier.owners << (bits + self._rank_bits)) + indices

    @cached_property
    def _amounts(self) -> Ints:
        """Each entry adds this to the sum of the targets, or to the first of two classes."""
        if self.batch.deviations is not None:
            return self.batch.fixed_deviations
        return self.batch.fixed_weights * self._frontier.groups.spread(
            self.batch.local_classes == 0
        )

    @cached_property
    def _deviations(self) -> Deviations:
        return Deviations(self.batch)

    @cached_property
    def _many_classes(self) -> ManyClasses:
        return ManyClasses(self.batch)

    @cached_property
    def _unweighted(self) -> Unweighted | None:
        return Unweighted(self.batch) if (self._frontier.weights == 1).all() else None


def _of_one_amount(impurity: Impurity, weights: Sides, amounts: Sides) -> Floats:
    """Measure the impurity from the sum of the targets, or the weight of one of two classes."""
    if impurity is ENTROPY:
        others = Sides(weights.left - amounts.left, weights.right - amounts.right)
        return weights.terms - amounts.terms - others.terms
    variances = VARIANCE.weighted(weights.left, np.square(amounts.left))
    variances += VARIANCE.weighted(weights.right, np.square(amounts.right))
    # With two classes, the Gini value is twice the variance of being in the first.
    return 2 * variances if impurity is GINI else variances
