"""The colour scale of a numeric target. A card's bar lies on the same axis."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, floor, log10
from typing import Self

import numpy as np

from treeviz.base.digits import grouped
from treeviz.figure.model import Swatch
from treeviz.figure.themes import FIRST_SHADE, SHADES, TRACK
from treeviz.table.scale import Scale
from treeviz.tree.ties import TOLERANCE
from treeviz.tree.tree import Tree

# A few extreme samples must not leave all the others one colour.
_TAILS = (0.02, 0.98)
_MOST_STEPS = 5
_SHORTEST_BAR = 0.03


@dataclass(frozen=True)
class Shading:
    ticks: tuple[float, ...]
    """Round numbers, evenly spaced from one end of the scale to the other."""
    scale: Scale
    means: tuple[float, float]
    """The lowest and the highest of any node."""

    @classmethod
    def of(cls, trees: Sequence[Tree]) -> Self | None:
        """None where the target is a class."""
        trees = [tree for tree in trees if tree.schema.is_regression]
        if not trees:
            return None
        targets = np.concatenate([np.asarray(tree.samples.targets) for tree in trees])
        means = np.concatenate([tree.statistics.mean for tree in trees])
        low, high = np.quantile(targets, _TAILS).tolist()
        if low == high:
            low, high = float(targets.min()), float(targets.max())
        ends = float(means.min()), float(means.max())
        return cls(_round_ticks(low, high), trees[0].schema.target_scale, ends)

    def colour(self, value: float) -> int:
        return FIRST_SHADE + round(self._place(value) * (SHADES - 1))

    def bar(self, mean: float, deviation: float) -> tuple[Swatch, ...]:
        """The axis, coloured for one standard deviation each side of the mean."""
        start, stop = self._place(mean - deviation), self._place(mean + deviation)
        length = max(stop - start, _SHORTEST_BAR)
        start = min(start, 1 - length)
        parts = (TRACK, start), (self.colour(mean), length), (TRACK, 1 - start - length)
        return tuple(Swatch(colour, "", round(share, 3)) for colour, share in parts if share > 1e-3)

    def legend(self) -> tuple[Swatch, ...]:
        texts = [grouped(self.scale.text(tick)) for tick in self.ticks]
        if self.means[0] < self.ticks[0]:
            texts[0] = f"≤ {texts[0]}"
        if self.means[1] > self.ticks[-1]:
            texts[-1] = f"≥ {texts[-1]}"
        return tuple(map(Swatch, map(self.colour, self.ticks), texts))

    def _place(self, value: float) -> float:
        low, high = self.ticks[0], self.ticks[-1]
        place = min(max((value - low) / (high - low), 0), 1)
        # The last digits of a sum must not choose between two shades.
        return round(place / TOLERANCE) * TOLERANCE


def _round_ticks(low: float, high: float) -> tuple[float, ...]:
    if high - low <= 1e-12 * abs(high):
        low, high = low - (abs(low) or 1) / 2, high + (abs(high) or 1) / 2
    power = floor(log10((high - low) / _MOST_STEPS))
    steps = (size * 10.0**power for size in (1, 2, 5, 10, 20))
    step = next(step for step in steps if ceil(high / step) - floor(low / step) <= _MOST_STEPS)
    counts = range(floor(low / step), ceil(high / step) + 1)
    return tuple(float(f"{count * step:.15g}") for count in counts)
