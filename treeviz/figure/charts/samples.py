"""A node's samples as a chart counts them: by the colour of their class, or as points."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from treeviz.base.segments import Floats, Ints
from treeviz.figure.cards import CardWriter
from treeviz.figure.charts.axis import Axis
from treeviz.figure.charts.model import Cloud, Dot, Mix, Tick
from treeviz.figure.themes import COLOURED_CLASSES
from treeviz.table.table import Table
from treeviz.tree.tree import Node
from treeviz.wording.wording import Wording

_MOST_DOTS = 220
# However light a branch, it keeps this many dots.
_FEWEST_DOTS = 12
# Multiples of this, less their whole part, fill the interval from 0 to 1 evenly.
_GOLDEN_RATIO = (5**0.5 - 1) / 2


@dataclass(frozen=True, eq=False)
class NodeSamples:
    """`among` is always some places in the node's own list of samples."""

    node: Node
    table: Table
    writer: CardWriter

    @property
    def say(self) -> Wording:
        return self.writer.say

    @cached_property
    def rows(self) -> Ints:
        return self.node.entries[0]

    @cached_property
    def weights(self) -> Floats:
        return self.node.entries[1]

    def mixes(self, among: Ints, groups: Ints, count: int) -> list[Mix]:
        """The classes of each of `count` groups."""
        palette = np.array([self.writer.colours[name] for name in self.table.schema.classes])
        colours, width = palette[self.table.samples.classes[self.rows[among]]], palette.max() + 1
        weights = np.bincount(groups * width + colours, self.weights[among], count * width)
        return [
            tuple((colour, weight) for colour, weight in enumerate(group) if weight)
            for group in weights.reshape(count, width).tolist()
        ]

    def mix(self, among: Ints) -> Mix:
        return self.mixes(among, np.zeros_like(among), 1)[0]

    @cached_property
    def targets(self) -> Floats:
        return np.asarray(self.table.samples.targets)[self.rows]

    @cached_property
    def levels(self) -> Axis:
        return Axis.of(self.targets)

    def cloud(self, among: Ints, places: Floats | None, branch: Node | None) -> Cloud:
        """Without `places`, the dots are spread evenly. A `branch` gives its mean and colour."""
        levels = self.levels.places(self.targets[among])
        order = np.argsort(levels) if places is None else np.lexsort((levels, places))
        weights = self.weights[among][order]
        room = max(round(_MOST_DOTS * weights.sum() / self.node.weight), _FEWEST_DOTS)
        kept, sizes = thinned(weights, len(weights) if len(self.rows) <= _MOST_DOTS else room)
        spread = (0.5 + np.arange(len(kept)) * _GOLDEN_RATIO) % 1
        across = spread if places is None else places[order[kept]]
        dots = map(Dot, across.tolist(), levels[order[kept]].tolist(), sizes.tolist())
        if branch is None or branch.mean is None or branch.is_empty:
            return Cloud(tuple(dots), None, COLOURED_CLASSES)
        mean = Tick(self.levels.place(branch.mean), self.say.answer(branch))
        return Cloud(tuple(dots), mean, self.writer.colour(branch) or COLOURED_CLASSES)


def thinned(weights: Floats, room: int) -> tuple[Ints, Floats]:
    """Which samples to draw and how large: all of them, or those at even steps of weight."""
    kept = np.arange(len(weights))
    if len(weights) > room:
        totals = weights.cumsum()
        steps = (np.arange(room) + 0.5) * totals[-1] / room
        kept, hits = np.unique(np.searchsorted(totals, steps), return_counts=True)
        weights = hits.astype(float)
    return kept, weights / weights.max(initial=0)
