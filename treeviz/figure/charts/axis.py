"""An axis has equal bins, with the threshold on an edge and each long tail gathered in one bin."""

from collections.abc import Iterator
from math import ceil, isqrt

import numpy as np

from treeviz.base.segments import Floats, Ints
from treeviz.table.scale import Scale

FARTHEST = 1e300
"""Differences of larger numbers could overflow."""
_FEWEST_BINS, _MOST_BINS = 8, 22
_TAIL_WIDTH = 2.5
# Tukey's fences lie this many interquartile ranges beyond the quartiles.
_FENCE = 1.5
# A tail is gathered only if it is longer than this share of the rest.
_LONG_TAIL = 0.5
# Edges move up by this share of a bin, or rounding would decide the bin of a value on an edge.
_NUDGE = 1e-6


class Axis:
    """A position on an axis runs from 0 to 1."""

    def __init__(self, values: Floats, scale: Scale, threshold: float | None = None) -> None:
        self.distinct, self._scale = np.unique(values), scale
        drawn, counts = np.unique(values.clip(-FARTHEST, FARTHEST), return_counts=True)
        bins = min(max(2 * isqrt(len(values)) + 2, _FEWEST_BINS), _MOST_BINS)
        grid, step = _grid(_without_tails(drawn, counts, threshold), threshold, bins)
        ends = [np.nextafter(drawn[0], -np.inf)] if drawn[0] <= grid[0] else []
        ends += [drawn[-1]] if drawn[-1] > grid[-1] else []
        self._edges = np.unique([*grid, *ends, *([] if threshold is None else [threshold])])
        self._is_tail = np.diff(self._edges) > 1.5 * step
        lengths = np.append(0, np.where(self._is_tail, _TAIL_WIDTH, 1).cumsum())
        self._positions = lengths / lengths[-1]
        self.spans = np.column_stack([self._positions[:-1], self._positions[1:]])
        """Each bin lies between these two positions."""
        self.tails = self.spans[self._is_tail].tolist()

    def positions(self, values: Floats) -> Floats:
        return np.interp(values, self._edges, self._positions)

    def position(self, value: float) -> float:
        return self.positions(np.array(value)).item()

    def bins(self, values: Floats) -> Ints:
        """A bin includes its upper edge, as the first branch includes the threshold."""
        return np.searchsorted(self._edges[1:-1], values)

    def ends(self) -> Iterator[tuple[float, str, str]]:
        """Give each end's position, its value, and the range of a tail that is gathered there."""
        bins = self.bins(self.distinct)
        for at in 0, -1:
            value, gathered = self.distinct.item(at), self.distinct[bins == bins[at]]
            low, high = self._text(gathered.item(0)), self._text(gathered.item(-1))
            # A dash would be lost among those of dates and negative numbers.
            tail = f"{low}{'…' if '-' in low + high else '–'}{high}"
            is_range = self._is_tail[bins[at]] and low != high
            yield self.position(value), self._text(value), tail if is_range else ""

    def _text(self, value: float) -> str:
        margin = np.diff(self._edges).min().item() / 10
        return min(self._scale.text(value), self._scale.threshold_text(value, margin), key=len)


def _without_tails(distinct: Floats, counts: Ints, threshold: float | None) -> Floats:
    """Give the distinct values that are in no long tail."""
    if len(distinct) < 3 or np.ptp(distinct) <= _MOST_BINS * np.diff(distinct).min():
        return distinct
    # Without a limit on one value's count, a column of mostly 0 would be all tail.
    totals = np.minimum(counts, (counts.sum() - counts.max()) / 5).cumsum()
    lower, upper = distinct[np.searchsorted(totals, [totals[-1] / 4, totals[-1] * 3 / 4])]
    reach = _FENCE * (upper - lower)
    low, high = distinct[(distinct >= lower - reach) & (distinct <= upper + reach)][[0, -1]]
    span = high - low
    if threshold is not None and low - span < threshold < high + span:
        low, high = min(low, threshold - span / 10), max(high, threshold + span / 10)
    low = low if low - distinct[0] > _LONG_TAIL * span else distinct[0]
    high = high if distinct[-1] - high > _LONG_TAIL * span else distinct[-1]
    return distinct[(distinct >= low) & (distinct <= high)]


def _grid(values: Floats, threshold: float | None, bins: int) -> tuple[Floats, float]:
    """Give even edges and their step.

    The step is a multiple of the values' spacing, or the bars would be high and low by turns.
    """
    low, high = values[[0, -1]].tolist()
    gaps = np.sort(np.diff(values)) if len(values) > 1 else np.array([abs(low) or 1])
    spacing = gaps.item(len(gaps) // 2 if len(values) > bins else 0)
    step = (high - low) / bins
    step = max(ceil(step / spacing - _NUDGE), 1) * spacing if spacing > step * _NUDGE else step
    is_near = threshold is not None and low - step <= threshold <= high + step
    anchor = threshold if threshold is not None and is_near else low - spacing / 2
    first, last = (ceil((end - anchor) / step - _NUDGE) for end in (low, high))
    counts = np.arange(first - 1, last + 1)
    return anchor + step * np.where(counts == 0, 0, counts + _NUDGE), step
