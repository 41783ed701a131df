"""A numeric attribute's threshold is found by counting each value's rows, or by sorting them."""

from collections.abc import Iterator

import numpy as np

from treeviz.base import threads
from treeviz.base.segments import Flags, Floats, Ints
from treeviz.learn import c45
from treeviz.learn.search.batch import Batch, BestSplits
from treeviz.learn.search.blocks import CellsByRow, blocks, is_worth_a_block
from treeviz.learn.search.counting import Counts, count_values, fits_in_table
from treeviz.learn.search.cut_points import CutPoints
from treeviz.learn.search.gradients import GradientBatch
from treeviz.learn.search.sorting import Sweep
from treeviz.table.schema import MISSING
from treeviz.table.table import Table
from treeviz.tree.growth import Growth

# A column has few values if they are no more than this, or if each has many rows on average.
_FEW_VALUES = 256
_MANY_ROWS = 16


def midpoints(low: Floats, high: Floats) -> tuple[Floats, Floats]:
    """Give thresholds between neighbouring values, and the distance to the nearer one."""
    with np.errstate(all="ignore"):
        middle = low / 2 + high / 2
        # Without rounding, 0.36 and 0.403 give 0.38150000000000006, and a figure says 0.3815.
        scale = 10.0 ** (13 - np.floor(np.log10(np.maximum(np.abs(low), np.abs(high)))))
        rounded = np.round(middle * scale) / scale
        thresholds = np.where((low < rounded) & (rounded < high), rounded, middle)
        thresholds = np.where((low <= thresholds) & (thresholds < high), thresholds, low)
        return thresholds, np.minimum(thresholds - low, high - thresholds)


def ranks_of(numbers: Floats) -> Ints:
    """Rank each value among the distinct values: 7, 2, 7 give 1, 0, 1."""
    order = np.argsort(numbers)
    in_order = numbers[order]
    steps = np.zeros(len(numbers), dtype=np.int32)
    steps[1:] = in_order[1:] != in_order[:-1]
    ranks = np.empty_like(steps)
    ranks[order] = np.cumsum(steps, out=steps)
    ranks[np.isnan(numbers)] = MISSING
    return ranks


class ThresholdSearch:
    """The search holds numeric columns as ranks, which are faster to sort and can be counted."""

    def __init__(self, table: Table, growth: Growth) -> None:
        self._table, self._min_leaf, numbers = table, growth.min_leaf, table.numbers
        self._is_c45 = growth.scoring.is_c45
        ranks = np.array(threads.each(ranks_of, numbers, numbers.size), dtype=np.int32, ndmin=2)
        self._value_counts = ranks.max(axis=1, initial=MISSING)[: len(numbers)].astype(np.int64) + 1
        smallest_type = np.min_scalar_type(-self._value_counts.max(initial=1))
        self._ranks = CellsByRow(ranks.astype(smallest_type))
        self._equal_within = np.zeros(len(numbers))
        if self._is_c45:
            self._equal_within[:] = list(map(c45.equal_within, numbers))
        has_few = self._value_counts <= max(_FEW_VALUES, numbers.shape[1] // _MANY_ROWS)
        self._is_countable = (has_few & (self._equal_within == 0)) | bool(growth.boosting)
        self.always_sorted = int((~self._is_countable).sum())
        """So many columns have too many values to count."""
        # For each column's ranks, after one for its missing cells, this lists a row that has it.
        self._firsts = np.cumsum(self._value_counts + 1) - self._value_counts
        self._rows = np.zeros((self._value_counts + 1).sum(), dtype=np.int32)
        for first, own in zip(self._firsts, ranks, strict=False):
            self._rows[first + own] = np.arange(len(own))

    def best_splits(self, batch: Batch, attributes: Ints) -> Iterator[BestSplits]:
        if not len(attributes):
            return
        table, columns = self._table, self._table.schema.column_indices[attributes]
        is_counted = self._is_countable[columns] & fits_in_table(batch, self._value_counts[columns])
        if not is_worth_a_block(int(is_counted.sum()) * len(batch.frontier.rows)):
            is_counted[:] = False
        # Only counts can send the missing rows to either side.
        is_counted |= isinstance(batch, GradientBatch)
        order, counted = np.argsort(~is_counted, kind="stable"), int(is_counted.sum())
        attributes, columns = attributes[order], columns[order]
        ranks = self._ranks.take(columns, batch.frontier.rows)
        if counted:
            own = attributes[:counted]
            sizes = self._value_counts[columns[:counted]], table.has_missing[own]
            yield from map(self._by_counting, count_values(batch, own, ranks[:counted], *sizes))
        if counted == len(attributes):
            return
        sweep = Sweep(batch, len(table.samples))
        for block in blocks(ranks, first=counted):
            yield self._by_sorting(sweep, attributes[block], ranks[block])

    def _by_counting(self, counts: Counts) -> BestSplits:
        points = CutPoints.between_values(counts)
        is_allowed = self._allowed(points)
        (best,) = points.best(is_allowed, counts.batch, counts.nodes)
        below, above = self._values(counts.attributes, counts.values.take([best, best + 1]))
        splits = points.splits_at(best, slice(None), is_allowed, counts.attributes, counts.nodes)
        return splits._replace(
            thresholds=np.array(midpoints(below, above)),
            choices=points.count(is_allowed)[0] if self._is_c45 else None,
        )

    def _by_sorting(self, sweep: Sweep, attributes: Ints, ranks: Ints) -> BestSplits:
        points, keys = sweep.cut_points(ranks)
        if (gaps := self._equal_within[self._table.schema.column_indices[attributes], None]).any():
            values = self._values(attributes[:, None], sweep.ranks_in(keys))
            points.is_possible[:, :-1] &= values[:, :-1] + gaps < values[:, 1:]
        is_allowed = self._allowed(points)
        best = points.best(is_allowed, sweep.batch, slice(None))
        at, nodes = np.nonzero(points.is_possible.take(best))
        best, attributes = best[at, nodes], attributes[at]
        below, above = self._values(attributes, sweep.ranks_in(keys.take([best, best + 1])))
        return points.splits_at(best, nodes, is_allowed, attributes, nodes)._replace(
            thresholds=np.array(midpoints(below, above)),
            choices=points.count(is_allowed)[at, nodes] if self._is_c45 else None,
        )

    def _values(self, attributes: Ints, ranks: Ints) -> Floats:
        numbers, columns = self._table.numbers, self._table.schema.column_indices[attributes]
        rows = self._rows.take(self._firsts[columns] + ranks)
        return numbers.take(columns * numbers.shape[1] + rows)

    def _allowed(self, points: CutPoints) -> Flags:
        if not self._is_c45:
            return points.allowed(self._min_leaf)
        class_count = len(self._table.schema.classes)
        return points.allowed(c45.least_side(points.n_samples, class_count, self._min_leaf))
