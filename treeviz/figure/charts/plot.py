"""Every plot draws a node's samples in the same ways: as bars of classes, or as dots on axes."""

from collections.abc import Iterator
from functools import cached_property
from math import fsum
from typing import TYPE_CHECKING

import numpy as np

from treeviz.base.segments import Flags, Floats, Ints
from treeviz.figure.charts.axis import Axis
from treeviz.figure.scene.marks import Box, Group, Mark, Path, Point, Stroke
from treeviz.figure.scene.text import Style
from treeviz.figure.themes import COLOURED_CLASSES, FIRST_SHADE, Theme
from treeviz.tree.node import Node

if TYPE_CHECKING:
    from treeviz.figure.charts.chart import Chart

# A bar is never so short that a sample goes unseen.
_SHORTEST_BAR = 0.9
_FEW_DOTS, _MOST_DOTS = 30, 220
# However light a branch, it keeps this many dots.
_FEWEST_DOTS = 12
_LIGHTEST_DOT = 0.3
_SEE_THROUGH = "b0"
# Multiples of this, less their integer part, fill the interval from 0 to 1 evenly.
_GOLDEN_RATIO = (5**0.5 - 1) / 2
_BETWEEN_LABELS = 4
_TAG_PADDING = 3


class Plot:
    """A Plot draws a node's samples. A `part` is a mask that picks some of them."""

    def __init__(self, chart: "Chart", theme: Theme, text_size: float) -> None:
        self.chart, self.node, self.table, self.theme = chart, chart.node, chart.table, theme
        self.writer, self.say = chart.writer, chart.writer.say
        self.sample_rows, self.weights = chart.node.entries
        self.muted, self.ink = Style(theme.muted, text_size), Style(theme.ink, text_size)
        self.bold = Style(theme.ink, text_size, bold=True)

    def stacked(self, part: Flags, length: float) -> Iterator[tuple[float, float, str]]:
        """Give the start, the length and the colour of each class's piece of a part's bar."""
        weights = np.bincount(self._colours[part], self.weights[part]).tolist()
        total, start = fsum(weights), 0.0
        # Only the positive class has a shade. It comes first, as in a card's bar.
        for colour, weight in sorted(enumerate(weights), key=lambda each: each[0] < FIRST_SHADE):
            if weight:
                piece = max(length, _SHORTEST_BAR) * (weight / total)
                yield start, piece, self.theme.colour(colour)
                start += piece

    @cached_property
    def _colours(self) -> Ints:
        palette = np.array([self.writer.target.colours[name] for name in self.table.schema.classes])
        return palette[self.table.samples.classes[self.sample_rows]]

    @cached_property
    def targets(self) -> Floats:
        return np.asarray(self.table.samples.targets)[self.sample_rows]

    @cached_property
    def target_axis(self) -> Axis:
        return Axis(self.targets, self.table.schema.target_scale)

    def mean_of(self, branch: Node | None) -> tuple[float, str] | None:
        """Give the position of a branch's mean on the target's axis, and its text."""
        if branch is None or branch.mean is None or branch.is_empty:
            return None
        return self.target_axis.position(branch.mean), self.say.quantity(branch.tree, branch.mean)

    def dots(
        self, part: Flags, positions: Floats | None = None
    ) -> Iterator[tuple[float, float, float]]:
        """Give each dot's position, that of its target, and its radius.

        Without `positions`, the dots spread evenly.
        """
        heights, weights = self.target_axis.positions(self.targets[part]), self.weights[part]
        order = np.argsort(heights) if positions is None else np.lexsort((heights, positions))
        most = max(round(_MOST_DOTS * weights.sum() / self.node.weight), _FEWEST_DOTS)
        count = len(self.sample_rows)
        kept, sizes = thinned(weights[order], most if count > _MOST_DOTS else len(order))
        spread = (0.5 + np.arange(len(kept)) * _GOLDEN_RATIO) % 1
        across = spread if positions is None else positions[order[kept]]
        radii = (2.2 if count <= _FEW_DOTS else 1.4) * np.sqrt(sizes.clip(_LIGHTEST_DOT))
        return zip(across.tolist(), heights[order[kept]].tolist(), radii.tolist(), strict=True)

    def dot(self, x: float, y: float, radius: float, branch: Node | None) -> Path:
        """A dot is two curves, which look round at this size and take few points."""
        colour = self.writer.target.colour(branch) if branch else COLOURED_CLASSES
        left, right, top, bottom = x - radius, x + radius, y - radius * 4 / 3, y + radius * 4 / 3
        upper = (left, y), (left, top), (right, top), (right, y)
        lower = (right, bottom), (left, bottom), (left, y)
        return Path((*upper, *lower), None, self.theme.colour(colour) + _SEE_THROUGH, True)

    def rule(self, start: Point, end: Point) -> Path:
        return Path((start, end), Stroke(self.theme.line, 0.6))

    def mean_line(self, start: Point, end: Point) -> Path:
        return Path((start, end), Stroke(self.theme.ink, 1.3))

    def tag(self, text: str, widest: float) -> Group:
        """A tag writes a value of the highlighted row, light on dark."""
        label = self.bold._replace(colour=self.theme.card).line(text, widest, "center")
        width, height = label.width + _TAG_PADDING, self.bold.size + 1.5
        label = label.at(_TAG_PADDING / 2, (height - label.height) / 2)
        return Group(width, height, (Box(0, 0, width, height, self.theme.ink, 2), label))

    def base(self, axis: Axis, width: float, floor: float) -> Iterator[Mark]:
        """Draw an axis's line. A tail has its own background, and two strokes break the line."""
        for start, end in axis.tails:
            yield Box(start * width, 0, (end - start) * width, floor, self.theme.wash)
            joint = width * (start + 0.012 if start else end - 0.012)
            for x in joint - 1, joint + 1:
                slash = (x - 1, floor + 2), (x + 1, floor - 2.5)
                yield Path(slash, Stroke(self.theme.muted, 0.6))
        yield self.rule((0, floor), (width, floor))

    def labels(self, axis: Axis, width: float, threshold: float | None = None) -> Group:
        """Write the threshold under an axis, and the values at its ends where they fit."""

        def under(position: float, text: str, style: Style = self.muted) -> Group:
            cell = style.line(text, width, "center")
            return cell.at(min(max(position * width - cell.width / 2, 0), width - cell.width), 0)

        ends, kept = list(axis.ends()), []
        corners = [under(side, text) for side, (_, text, _) in enumerate(ends)]
        if threshold is not None:
            position = axis.position(threshold)
            label = under(position, self.say.threshold(self.node), self.bold)
            kept.append(_between(label, position * width, *corners))
        for (position, text, tail), corner in zip(dict.fromkeys(ends), corners, strict=False):
            texts = [tail, text] if 0 < self.muted.width(tail) < width / 2 else [text]
            choices = [*(under(position, each) for each in texts), corner]
            kept += [cell for cell in choices if _is_clear(cell, kept)][:1]
        return Group(width, self.muted.height, tuple(kept))


def thinned(weights: Floats, most: int) -> tuple[Ints, Floats]:
    """Choose which samples to draw and how large: all, or those at even steps of weight."""
    kept = np.arange(len(weights))
    if len(weights) > most:
        totals = weights.cumsum()
        steps = (np.arange(most) + 0.5) * totals[-1] / most
        kept, hits = np.unique(np.searchsorted(totals, steps), return_counts=True)
        weights = hits.astype(float)
    return kept, weights / weights.max(initial=0)


def _between(label: Group, x: float, low: Group, high: Group) -> Group:
    """The threshold's label moves aside for an end's, as long as it still reaches `x`."""
    least, most = low.x + low.width + _BETWEEN_LABELS, high.x - _BETWEEN_LABELS - label.width
    left = min(max(label.x, least), most)
    return label.at(left, 0) if least <= most and left - 2 <= x <= left + label.width + 2 else label


def _is_clear(label: Group, others: list[Group]) -> bool:
    gaps = (max(label.x - each.x - each.width, each.x - label.x - label.width) for each in others)
    return all(gap >= _BETWEEN_LABELS - 0.01 for gap in gaps)
