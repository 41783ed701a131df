"""Trying numeric attributes: by counting the rows of each value, or else by sorting the rows."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from treeviz.base.segments import Floats, Ints
from treeviz.learn import corrections
from treeviz.learn.blocks import blocks, gathered, is_worth_a_block
from treeviz.learn.counts import count_values, fits_in_table
from treeviz.learn.cuts import Cuts
from treeviz.learn.ranks import Ranks
from treeviz.learn.sweep import Sweeper
from treeviz.learn.trial import Batch, Outcome
from treeviz.table.table import Table
from treeviz.tree.growth import Growth


def midpoints(low: Floats, high: Floats) -> tuple[Floats, Floats]:
    """Thresholds between neighbouring values, and the distance to the nearer one."""
    with np.errstate(all="ignore"):
        middle = low / 2 + high / 2
        # Without rounding, 0.36 and 0.403 give 0.38150000000000006, and a figure says 0.3815.
        scale = 10.0 ** (13 - np.floor(np.log10(np.maximum(np.abs(low), np.abs(high)))))
        rounded = np.round(middle * scale) / scale
        thresholds = np.where((low < rounded) & (rounded < high), rounded, middle)
        thresholds = np.where((low <= thresholds) & (thresholds < high), thresholds, low)
        return thresholds, np.minimum(thresholds - low, high - thresholds)


@dataclass(frozen=True)
class BestThresholds:
    """Some numeric attributes x nodes."""

    slots: Ints
    ranks: Ints
    """Those attributes x entries."""
    outcome: Outcome
    below: Floats
    """The value just below the threshold."""
    above: Floats
    choices: Ints
    """Under C4.5's rules, how many thresholds there were to choose from."""


class ThresholdTrial:
    def __init__(self, table: Table, growth: Growth) -> None:
        self._table, self._min_leaf = table, growth.min_leaf
        self._is_corrected = growth.scoring.is_corrected
        self._ranks = Ranks(table.numbers)
        self._equal_within = np.zeros(len(table.numbers))
        if self._is_corrected:
            self._equal_within[:] = list(map(corrections.equal_within, table.numbers))
        self._is_countable = self._ranks.has_few & (self._equal_within == 0)

    def best(self, batch: Batch, slots: Ints) -> Iterator[BestThresholds]:
        """Of these numeric attributes, a few at a time."""
        if not len(slots):
            return
        value_counts = self._ranks.value_counts[slots]
        is_counted = self._is_countable[slots] & fits_in_table(batch, value_counts)
        if not is_worth_a_block(int(is_counted.sum()) * len(batch.frontier.rows)):
            is_counted[:] = False
        slots, counted = slots[np.argsort(~is_counted, kind="stable")], int(is_counted.sum())
        ranks = gathered(self._ranks.by_row, slots, batch.frontier.rows)
        if counted:
            yield self._by_counting(batch, slots[:counted], ranks[:counted])
        sweeper = Sweeper(batch, len(self._table.samples))
        for block in blocks(ranks, first=counted):
            yield self._by_sorting(sweeper, slots[block], ranks[block])

    def sweep(self, sweeper: Sweeper, slots: Ints, ranks: Ints) -> tuple[Cuts, Ints]:
        """Every threshold of some attributes, and the entries in order of value."""
        cuts, entries = sweeper.sweep(ranks)
        if (gaps := self._equal_within[slots, None]).any():
            values = self._table.numbers[slots[:, None], sweeper.batch.frontier.rows[entries]]
            cuts.is_cut[:, :-1] &= values[:, :-1] + gaps < values[:, 1:]
        return cuts, entries

    def least_side(self, known: Floats) -> Floats | float:
        """What each side of a threshold must weigh, given the weight that has a value."""
        if self._is_corrected:
            return corrections.least_side(known, len(self._table.schema.classes), self._min_leaf)
        return self._min_leaf

    def _by_counting(self, batch: Batch, slots: Ints, ranks: Ints) -> BestThresholds:
        outcome = Outcome.blank(batch, len(slots))
        below, above = np.full((2, *outcome.known.shape), np.nan)
        choices = np.zeros(below.shape, dtype=np.int64)
        for counts in count_values(batch, ranks, self._ranks.value_counts[slots]):
            best, part, part_choices = self._choose(counts.cuts(), counts.tolerances)
            places, own_slots = counts.places, slots[counts.attributes]
            outcome.put(places, part)
            choices.put(places, part_choices)
            below.put(places, self._ranks.values(own_slots, counts.values[best]))
            above.put(places, self._ranks.values(own_slots, counts.values[best + 1]))
        return BestThresholds(slots, ranks, outcome, below, above, choices)

    def _by_sorting(self, sweeper: Sweeper, slots: Ints, ranks: Ints) -> BestThresholds:
        cuts, entries = self.sweep(sweeper, slots, ranks)
        best, outcome, choices = self._choose(cuts, sweeper.batch.tolerances)
        rows, column_starts = sweeper.batch.frontier.rows, slots[:, None] * len(self._table.samples)
        below, above = (
            self._table.numbers.take(column_starts + rows.take(entries.take(at, mode="clip")))
            for at in (best, best + 1)
        )
        return BestThresholds(slots, ranks, outcome, below, above, choices)

    def _choose(self, cuts: Cuts, tolerances: Floats) -> tuple[Ints, Outcome, Ints]:
        is_allowed = cuts.allowed(self.least_side(cuts.known_count))
        best = cuts.best(is_allowed, tolerances)
        choices = cuts.count(is_allowed) if self._is_corrected else np.zeros_like(best)
        return best, cuts.outcome(best, is_allowed), choices
