"""A threshold sweeps through each node's entries, in order of value."""

from functools import cached_property

import numpy as np

from treeviz.base.segments import Flags, Floats, Ints, ranges, runs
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
    """A sweep sorts a batch's entries by value, and measures the impurity at every cut point.

    Sorting numbers is far quicker than argsort, so each key is one number with three fields: the
    node, the value's rank, and a *tag* that finds the entry again. Where a class's entries are
    *alike*, as each weighs 1 and is one sample, the class is tag enough. Then most keys fit in 32
    bits, which sort twice as fast.
    """

    def __init__(self, batch: Batch, row_count: int) -> None:
        self.batch, self._frontier = batch, batch.frontier
        frontier = batch.frontier
        self._is_unweighted = bool((frontier.weights == 1).all())
        self._are_alike = self._is_unweighted and batch.deviations is None and batch.counts is None
        if self._are_alike:
            tags = frontier.groups.spread(batch.local_classes)
        else:
            tags = np.arange(len(frontier.rows))
        spans = runs(frontier.lengths, _SORTED_AT_ONCE)
        self._spans = [slice(frontier.starts[s.start], frontier.ends[s][-1] + 1) for s in spans]
        # Each span is sorted apart, so its nodes are numbered from 0.
        nodes = ranges(0, np.array([span.stop - span.start for span in spans]))
        self._tag_bits, self._rank_bits = int(tags.max()).bit_length(), row_count.bit_length()
        # Ranks are raised by one, which puts the missing first.
        keys = frontier.spread(((nodes << self._rank_bits) + 1) << self._tag_bits) + tags
        bits = int(nodes.max()).bit_length() + self._rank_bits + self._tag_bits
        self._keys = keys.astype(np.int32) if bits < 32 else keys

    def cut_points(self, ranks: Ints) -> tuple[CutPoints, Ints]:
        """Take attributes x entries. Give too the sorted keys, for `ranks_in`."""
        keys = np.left_shift(ranks, self._tag_bits, dtype=self._keys.dtype)
        keys += self._keys
        for span in self._spans:
            keys[:, span].sort(axis=1)
        tags = keys & ((1 << self._tag_bits) - 1)
        keys >>= self._tag_bits
        is_possible = np.empty(ranks.shape, dtype=bool)
        np.not_equal(keys[:, 1:], keys[:, :-1], out=is_possible[:, :-1])
        is_possible[:, self._frontier.ends] = False
        if ranks.min() != MISSING:
            return self._measured(tags, is_possible, None), keys
        is_known = self.ranks_in(keys) != MISSING
        return self._measured(tags, is_possible & is_known, is_known), keys

    def ranks_in(self, keys: Ints) -> Ints:
        return (keys & ((1 << self._rank_bits) - 1)) - 1

    def _measured(self, tags: Ints, is_possible: Flags, is_known: Flags | None) -> CutPoints:
        batch, frontier, impurities = self.batch, self._frontier, {}
        unweighted = self._unweighted if self._is_unweighted and is_known is None else None
        is_looked_up = self._are_alike and batch.target_totals <= _MOST_LOOKED_UP
        if ENTROPY in batch.impurities and unweighted and is_looked_up:
            impurities[ENTROPY] = unweighted.entropies(tags)
        wanted, entries = [each for each in batch.impurities if each not in impurities], tags
        if wanted and self._are_alike:
            # A class's first entry stands for any of them.
            entries = frontier.group_starts.take(tags + self._first_groups)

        def in_order(fixed: Ints) -> Ints:
            return fixed.take(entries) if is_known is None else fixed.take(entries) * is_known

        def sides_of(fixed: Ints, units: Floats = batch.entry_units) -> Sides:
            return Sides.of(fixed, frontier, units, same_sums=is_known is None)

        if unweighted:
            fixed_weights, weights = None, unweighted.sides
        else:
            fixed_weights = in_order(batch.fixed_weights)
            weights = sides_of(fixed_weights)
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
        return CutPoints(frontier, is_possible, impurities, weights, samples)

    @cached_property
    def _first_groups(self) -> Ints:
        return self._frontier.spread(self._frontier.class_weights.starts)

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
    def _unweighted(self) -> Unweighted:
        return Unweighted(self.batch)


def _of_one_amount(impurity: Impurity, weights: Sides, amounts: Sides) -> Floats:
    """Measure the impurity from the sum of the targets, or the weight of one of two classes."""
    if impurity is ENTROPY:
        others = Sides(weights.left - amounts.left, weights.right - amounts.right)
        return weights.terms - amounts.terms - others.terms
    variances = VARIANCE.weighted(weights.left, np.square(amounts.left))
    variances += VARIANCE.weighted(weights.right, np.square(amounts.right))
    # With two classes, the Gini value is twice the variance of being in the first.
    return 2 * variances if impurity is GINI else variances
