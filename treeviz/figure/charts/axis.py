"""An axis has equal bins, with the threshold on an edge and each long tail gathered in one bin."""

from dataclasses import dataclass
from itertools import pairwise
from math import ceil, isqrt

import numpy as np

from treeviz.base.segments import Flags, Floats, Ints
from treeviz.figure.charts.model import AxisLabels, Span, Tick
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


@dataclass(frozen=True, eq=False)
class Axis:
    distinct: Floats
    edges: Floats
    """A bin includes its upper edge, as the first branch includes the threshold."""
    edge_positions: Floats
    is_tail: Flags

    @classmethod
    def of(cls, values: Floats, threshold: float | None = None) -> "Axis":
        distinct = np.unique(values)
        drawn, counts = np.unique(values.clip(-FARTHEST, FARTHEST), return_counts=True)
        bins = min(max(2 * isqrt(len(values)) + 2, _FEWEST_BINS), _MOST_BINS)
        grid, step = _grid(_without_tails(drawn, counts, threshold), threshold, bins)
        ends = [np.nextafter(drawn[0], -np.inf)] if drawn[0] <= grid[0] else []
        ends += [drawn[-1]] if drawn[-1] > grid[-1] else []
        edges = np.unique([*grid, *ends, *([] if threshold is None else [threshold])])
        is_tail = np.diff(edges) > 1.5 * step
        positions = np.append(0, np.where(is_tail, _TAIL_WIDTH, 1).cumsum())
        return cls(distinct, edges, positions / positions[-1], is_tail)

    def positions(self, values: Floats) -> Floats:
        return np.interp(values, self.edges, self.edge_positions)

    def position(self, value: float) -> float:
        return self.positions(np.array(value)).item()

    def bins(self, values: Floats) -> Ints:
        return np.searchsorted(self.edges[1:-1], values)

    @property
    def spans(self) -> list[Span]:
        return list(pairwise(self.edge_positions.tolist()))

    def labels(self, scale: Scale) -> AxisLabels:
        margin, bins = np.diff(self.edges).min().item() / 10, self.bins(self.distinct)

        def text(value: float) -> str:
            return min(scale.text(value), scale.threshold_text(value, margin), key=len)

        def end(at: int) -> Tick:
            value, gathered = self.distinct.item(at), self.distinct[bins == bins[at]]
            low, high = text(gathered.item(0)), text(gathered.item(-1))
            # A dash would be lost among those of dates and negative numbers.
            tail = f"{low}{'…' if '-' in low + high else '–'}{high}"
            is_range = self.is_tail[bins[at]] and low != high
            return Tick(self.position(value), text(value), tail if is_range else "")

        tails = (span for span, is_tail in zip(self.spans, self.is_tail, strict=True) if is_tail)
        return AxisLabels((end(0), end(-1)), tuple(tails))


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
