"""A threshold's plot has the samples along the attribute, over the score of every threshold."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from treeviz.base.segments import Flags, Floats
from treeviz.figure.charts.axis import Axis
from treeviz.figure.charts.plot import Plot
from treeviz.figure.scene.marks import Box, Group, Mark, Path, Point, Stroke
from treeviz.figure.themes import Theme, blend
from treeviz.learn.workings import Thresholds, boosted_thresholds, own_candidate

if TYPE_CHECKING:
    from treeviz.figure.charts.chart import Chart

_BESIDE_MISSING = 5
_MOST_STEPS = 120
_WIDEST_BAR = 20
_BETWEEN_BARS = 0.8
# A bar that is this many times the next is broken off, if it would flatten many others.
_TOWERING = 3
_MANY_BARS = 6
_BROKEN_HEIGHT = 1.6


class ThresholdPlot(Plot, ABC):
    def __init__(self, chart: "Chart", theme: Theme, text_size: float) -> None:
        super().__init__(chart, theme, text_size)
        assert chart.threshold is not None
        self.scale = self.table.schema.attributes[chart.attribute].scale
        self.values = self.table.column(chart.attribute)[self.sample_rows]
        self.is_missing, self.threshold = np.isnan(self.values), chart.threshold
        self.axis = Axis(self.values[~self.is_missing], self.scale, chart.threshold)

    @abstractmethod
    def samples(self, width: float, floor: float, missing: Group) -> Iterator[Mark]:
        """Draw the samples. Those without a value stand over the label `missing`."""

    def marks(self, width: float, floor: float, curve_top: float, height: float) -> Iterator[Mark]:
        """Draw the samples down to `floor`, the axis, and under that the curve of scores."""
        name, missing = self.say("chart_missing"), Group(0, 0)
        if self.is_missing.any():
            needed = min(max(map(self.muted.width, (name, self.missing_count()))), width / 3)
            missing = self.muted.cell(name, needed, "center").at(width - needed, floor)
            yield from (missing, self.rule((missing.x, floor), (width, floor)))
            width -= needed + _BESIDE_MISSING
        yield from self.base(self.axis, width, floor)
        yield from self.samples(width, floor, missing)
        yield self.labels(self.axis, width, self.threshold).at(0, floor)
        if (value := self.chart.case_number) is not None:
            yield from self._pin(value, width, floor)
        yield Group(width, height, tuple(self._curve(width, height - curve_top)), y=curve_top)

    def missing_count(self) -> str:
        return self.say.rough_weight(self.weights[self.is_missing].sum().item())

    def threshold_line(self, width: float, top: float, bottom: float) -> Path:
        x = self.axis.position(self.threshold) * width
        return Path(((x, top), (x, bottom)), Stroke(self.theme.ink, 1.1))

    def scores(self) -> tuple[Floats, Floats, Flags]:
        """Give the steps of the curve: each one's two ends, its score, and whether it is allowed.

        All thresholds between two neighbouring values divide the rows alike, and so score alike.
        """
        thresholds, scores, is_allowed = self._tried()
        above = np.searchsorted(self.axis.distinct, thresholds, side="right")
        spans = self.axis.positions(self.axis.distinct[np.column_stack([above - 1, above])])
        if len(spans) <= _MOST_STEPS:
            return spans, scores, is_allowed
        # Thresholds too close to tell apart are drawn as the best of them, so no peak is lost.
        slices = 2 * (spans[:, 0] * _MOST_STEPS).astype(int) + is_allowed
        best_first = np.argsort(-scores, kind="stable")
        kept = np.diff(spans).ravel() > 1 / _MOST_STEPS
        kept[best_first[np.unique(slices[best_first], return_index=True)[1]]] = True
        return spans[kept], scores[kept], is_allowed[kept]

    def _tried(self) -> tuple[Floats, Floats, Flags]:
        growth, gradients = self.node.tree.growth, self.table.gradients
        if growth.boosting is None and (chosen := own_candidate(self.node)):
            tried = Thresholds(self.node, chosen)
            return tried.thresholds, tried.decreases, tried.is_allowed
        if gradients is None or not (growth.boosting and growth.boosting.has_gradients):
            return np.empty(0), np.empty(0), np.empty(0, dtype=bool)
        gradients = gradients[:, self.sample_rows]
        return boosted_thresholds(self.values, gradients, growth.boosting, growth.min_leaf)

    def _curve(self, width: float, floor: float) -> Iterator[Mark]:
        spans, scores, is_allowed = self.scores()
        theme, rival = self.theme, self.chart.rival_score
        scale = (floor - 1) / (scores.max(initial=max(rival or 0, 0)).item() or 1)

        # Each run of steps is one shape, which is filled where its thresholds are allowed.
        for run in np.split(np.arange(len(scores)), np.diff(is_allowed).nonzero()[0] + 1):
            if xs := (spans[run] * width).ravel().tolist():
                ys = (floor - scale * scores[run].clip(0)).repeat(2).tolist()
                points = (xs[0], floor), *zip(xs, ys, strict=True), (xs[-1], floor)
                fill = blend(theme.line, theme.card, 0.4) if is_allowed[run[0]] else None
                yield Path(points, Stroke(theme.muted, 0.6), fill)
        yield self.rule((0, floor), (width, floor))
        if rival is not None:
            yield rival_line(width, floor - scale * max(rival, 0), theme)
        yield self.threshold_line(width, 0, floor)

    def _pin(self, value: float, width: float, floor: float) -> Iterator[Mark]:
        """Write a value above the plot, with an arrow down to its place on the axis."""
        x, tag = self.axis.position(value) * width, self.tag(self.scale.text(value), width - 3)
        yield Path(((x, 0), (x, floor)), Stroke(self.theme.card, 1.8))
        yield Path(((x, 0), (x, floor)), Stroke(self.theme.ink, 0.7, True))
        yield Path(((x - 2.5, floor - 4), (x + 2.5, floor - 4), (x, floor)), None, self.theme.ink)
        yield tag.at(min(max(x - tag.width / 2, 0), width - tag.width), -tag.height - 1)


def rival_line(width: float, y: float, theme: Theme) -> Path:
    return Path(((0, y), (width, y)), Stroke(theme.muted, 0.6, is_dashed=True))


class Histogram(ThresholdPlot):
    def samples(self, width: float, floor: float, missing: Group) -> Iterator[Mark]:
        bins = np.where(self.is_missing, -1, self.axis.bins(self.values))
        filled = np.unique(bins[~self.is_missing]).tolist()
        weights = np.bincount(bins + 1, self.weights)[1:][filled].tolist()
        thickness = min(np.diff(self.axis.spans).min().item() * width - _BETWEEN_BARS, _WIDEST_BAR)
        ranked, tallest = sorted(weights), floor - 2
        is_broken = len(filled) >= _MANY_BARS and ranked[-1] > _TOWERING * ranked[-2]
        ceiling = _BROKEN_HEIGHT * ranked[-2] if is_broken else ranked[-1]
        if self.is_missing.any():
            # This bar is as wide as its name, and its area is to scale with the others'.
            weight = self.weights[self.is_missing].sum().item() * thickness / missing.width
            ceiling = max(ceiling, weight * tallest / (tallest - self.muted.size - 2))
            height = tallest * weight / ceiling
            yield from self._bar(self.is_missing, (missing.x, floor), missing.width, height)
            count = self.muted.line(self.missing_count(), missing.width, "center")
            yield count.at(missing.centre[0] - count.width / 2, floor - height - count.height)
        for at, weight in zip(filled, weights, strict=True):
            left = self.axis.spans[at].mean().item() * width - thickness / 2
            height = tallest * min(weight / ceiling, 1)
            yield from self._bar(bins == at, (left, floor), thickness, height)
            if weight > ceiling:
                yield from self._break(left, left + thickness, weight, width)
        line = self.threshold_line(width, self.muted.size + 2 if is_broken else 1, floor + 1.5)
        # The card shows on both sides of the line, which would be lost against a dark bar.
        yield from (line._replace(stroke=Stroke(self.theme.card, 2.3)), line)

    def _bar(self, part: Flags, foot: Point, width: float, height: float) -> Iterator[Box]:
        for start, length, colour in self.stacked(part, height):
            yield Box(foot[0], foot[1] - start - length, width, length, colour)

    def _break(self, left: float, right: float, weight: float, width: float) -> Iterator[Mark]:
        """Draw a gap across a bar that is cut short, and its true weight beside it."""
        gap = (left - 0.3, 12), (right + 0.3, 9), (right + 0.3, 11), (left - 0.3, 14)
        yield Path(gap, None, self.theme.card)
        widest = width / 2 + left - right
        count = self.muted.line(self.say.rough_weight(weight), widest, "center")
        yield count.at(right + 1.5 if left < width / 2 else left - 1.5 - count.width, -2)


class Scatter(ThresholdPlot):
    def marks(self, width: float, floor: float, curve_top: float, height: float) -> Iterator[Mark]:
        yield (labels := self._target_labels(0.4 * width, floor))
        left = labels.width + 3
        marks = super().marks(width - left, floor, curve_top, height)
        yield Group(width - left, height, tuple(marks), left)

    def samples(self, width: float, floor: float, missing: Group) -> Iterator[Mark]:
        for low, high in self.target_axis.tails:
            yield Box(0, _y(high, floor), width, _y(low, floor) - _y(high, floor), self.theme.wash)
        yield self.rule((0, 2), (0, floor))
        sides = self.values <= self.threshold, self.values > self.threshold
        for side, branch in zip(sides, self.node.children, strict=True):
            for position, target, radius in self.dots(side, self.axis.positions(self.values[side])):
                yield self.dot(position * width, _y(target, floor), radius, branch)
        for position, target, radius in self.dots(self.is_missing):
            x = missing.x + (0.2 + 0.6 * position) * missing.width
            yield self.dot(x, _y(target, floor), radius, None)
        yield self.threshold_line(width, 2, floor + 1.5)
        cut = self.axis.position(self.threshold) * width
        for branch, (start, end) in zip(self.node.children, ((0, cut), (cut, width)), strict=True):
            if mean := self.mean_of(branch):
                y = _y(mean[0], floor)
                yield from (self.rule((-1.5, y), (start, y)), self.mean_line((start, y), (end, y)))

    def _target_labels(self, widest: float, floor: float) -> Group:
        """Write the two means, apart if they are close, and the target's ends if they fit."""
        line, lowest = self.ink.size * 1.1, floor - self.ink.size * 0.4

        def y_of(position: float) -> float:
            return min(max(_y(position, floor), line / 2), lowest)

        means = sorted(filter(None, map(self.mean_of, self.node.children)), reverse=True)
        upper, lower = y_of(means[0][0]), y_of(means[-1][0])
        upper = min(max(min(upper, (upper + lower - line) / 2), line / 2), lowest - line)
        heights = upper, max(lower, upper + line)
        labels = [(y, text, self.ink) for y, (_, text) in zip(heights, means, strict=False)]
        for position, text, _ in self.target_axis.ends():
            if all(abs(y_of(position) - y) >= line for y, _, _ in labels):
                labels.append((y_of(position), text, self.muted))
        cells = {y: style.line(text, widest, "right") for y, text, style in labels}
        width = max(cell.width for cell in cells.values())
        placed = (cell.at(width - cell.width, y - cell.height / 2) for y, cell in cells.items())
        return Group(width, floor, tuple(placed))


def _y(target_position: float, floor: float) -> float:
    return floor - target_position * (floor - 4)
