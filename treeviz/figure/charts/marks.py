"""A chart is drawn as marks: its plot, and under it the scores that decided the split."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from math import sqrt

from treeviz.figure.charts.model import (
    AxisLabels,
    Bars,
    Bin,
    Chart,
    ColourWeights,
    Dots,
    Histogram,
    Plot,
    Scatter,
    Strips,
    ThresholdPlot,
    ThresholdScore,
    Tick,
    weight_of,
)
from treeviz.figure.scene.marks import Box, Group, Mark, Path, Point, Stroke
from treeviz.figure.scene.text import Stack, Style, gap
from treeviz.figure.themes import Theme, blend

_BETWEEN_LABELS = 4
_TAG_PADDING = 3
_FEW_DOTS = 30
_LEAST_DOT = 0.3
_SEE_THROUGH = "b0"
# A bar is never so short that a sample goes unseen.
_LEAST_LENGTH = 0.9

_NARROWEST = 124
_WIDEST = 200
_LEAST_AXIS = 85
_WIDEST_SCORES = 172
_BETWEEN_SCORES = 5
_KEY_WIDTH = 12

# A histogram keeps its shape on a wider card, within these heights.
_HISTOGRAM_SHAPE = 0.19
_LOWEST_HISTOGRAM, _HIGHEST_HISTOGRAM = 29, 44
# These are multiples of a histogram's height.
_SCATTER_HEIGHT = 1.45
_CURVE_HEIGHT = 0.42
_WIDEST_BAR = 20
_BETWEEN_BARS = 0.8
_BESIDE_MISSING = 5
_WIDEST_TARGET_LABEL = 0.4
# A bar that is this many times the next is broken off, if it would flatten many others.
_TOWERING = 3
_MANY_BARS = 6
_BROKEN_HEIGHT = 1.6

_BESIDE = 4
_NAMES_SHARE = 0.46
_STRIP_NAMES_SHARE = 0.4
_NUMBERS_SHARE = 0.3
_THICKEST_BAR = 13


@dataclass(frozen=True)
class Pen:
    """A pen draws the marks that several kinds of chart share."""

    theme: Theme
    size: float

    @property
    def muted(self) -> Style:
        return Style(self.theme.muted, self.size)

    @property
    def ink(self) -> Style:
        return Style(self.theme.ink, self.size)

    @property
    def bold(self) -> Style:
        return Style(self.theme.ink, self.size, bold=True)

    @property
    def line_height(self) -> float:
        return self.size * 1.25

    def rule(self, start: Point, end: Point) -> Path:
        return Path((start, end), Stroke(self.theme.line, 0.6))

    def stacked(self, weights: ColourWeights, length: float) -> Iterator[tuple[float, float, str]]:
        """Give the start, the length and the colour of each class's part of a bar."""
        start, total = 0.0, weight_of(weights)
        for colour, weight in weights:
            part = max(length, _LEAST_LENGTH) * weight / total
            yield start, part, self.theme.colour(colour)
            start += part

    def mean(self, start: Point, end: Point) -> Path:
        return Path((start, end), Stroke(self.theme.ink, 1.3))

    def dot(self, centre: Point, largest: float, size: float, colour: int) -> Path:
        """A dot is two curves, which look round at this size and take few points."""
        (x, y), radius = centre, largest * sqrt(max(size, _LEAST_DOT))
        left, right, top, bottom = x - radius, x + radius, y - radius * 4 / 3, y + radius * 4 / 3
        upper = (left, y), (left, top), (right, top), (right, y)
        lower = (right, bottom), (left, bottom), (left, y)
        return Path((*upper, *lower), None, self.theme.colour(colour) + _SEE_THROUGH, True)

    def tag(self, text: str) -> Group:
        """A tag writes a value of the highlighted row, light on dark."""
        label = Style(self.theme.card, self.size, bold=True).cell(text, align="center")
        width, height = label.width + _TAG_PADDING, self.size + 1.5
        ground = Box(0, 0, width, height, self.theme.ink, 2)
        return Group(
            width, height, (ground, label.at(_TAG_PADDING / 2, (height - label.height) / 2))
        )

    def tails(self, axis: AxisLabels, width: float, height: float) -> Iterator[Box | Path]:
        """A tail has its own background, and two strokes that break the axis under it."""
        for start, end in axis.tails:
            yield Box(start * width, 0, (end - start) * width, height, self.theme.wash)
            joint = width * (start + 0.012 if start else end - 0.012)
            for x in (joint - 1, joint + 1):
                slash = (x - 1, height + 2), (x + 1, height - 2.5)
                yield Path(slash, Stroke(self.theme.muted, 0.6))

    def labels(self, axis: AxisLabels, width: float, threshold: Tick | None = None) -> Group:
        """Write the values under an axis.

        One that does not fit is left out, unless it is the threshold.
        """
        style, kept = self.muted, []
        corners = [_under(at, end.text, style, width) for at, end in enumerate(axis.ends)]
        if threshold:
            label = _under(threshold.position, threshold.text, self.bold, width)
            kept.append(_clear_of(label, threshold.position * width, corners))
        for end, corner in zip(dict.fromkeys(axis.ends), corners, strict=False):
            texts = [end.tail, end.text] if 0 < style.width(end.tail) < width / 2 else [end.text]
            choices = [*(_under(end.position, text, style, width) for text in texts), corner]
            kept += [cell for cell in choices if not _collides(cell, kept)][:1]
        return Group(width, self.muted.height, tuple(kept))


def _dot_radius(groups: Sequence[Dots]) -> float:
    return 2.2 if sum(len(group.dots) for group in groups) <= _FEW_DOTS else 1.4


def _elided(text: str, style: Style, width: float) -> str:
    """Shorten a text from its middle, since long names tend to differ at their ends."""
    shown, length = text, len(text)
    while style.width(shown) > width + 0.01 and length > 1:
        length -= 1
        shown = f"{text[: length - length // 3].rstrip()}…{text[len(text) - length // 3 :]}"
    return shown


def _under(position: float, text: str, style: Style, width: float) -> Group:
    text = _elided(text, style, width)
    needed = style.width(text)
    left = min(max(position * width - needed / 2, 0), width - needed)
    return style.cell(text, align="center").at(left, 0)


def _clear_of(label: Group, x: float, ends: Sequence[Group]) -> Group:
    """The threshold's label moves aside for an end's, as long as it still reaches `x`."""
    low, high = ends
    least, most = low.x + low.width + _BETWEEN_LABELS, high.x - _BETWEEN_LABELS - label.width
    left = min(max(label.x, least), most)
    return label.at(left, 0) if least <= most and left - 2 <= x <= left + label.width + 2 else label


def _collides(label: Group, others: Sequence[Group]) -> bool:
    gaps = (max(label.x - each.x - each.width, each.x - label.x - label.width) for each in others)
    return any(gap < _BETWEEN_LABELS - 0.01 for gap in gaps)


def chart_width(chart: Chart, size: float) -> float:
    """Give the least width that a chart needs on its card."""
    style = Style("", size)
    names = max(map(style.width, chart.branches), default=0)
    # Three values stand under an axis, each about as long as the threshold's.
    plot = max(3.2 * style.width(chart.threshold), 2.2 * names)
    if chart.is_regression:
        plot = max(plot, names + _LEAST_AXIS) + style.width(chart.mean)
    rival = _KEY_WIDTH + style.width(chart.rival)
    one_line = style.width(chart.score) + _BETWEEN_SCORES + rival
    scores = one_line if one_line <= _WIDEST_SCORES else min(rival, _WIDEST_SCORES)
    return max(min(plot, _WIDEST), scores, _NARROWEST)


def chart_marks(chart: Chart, width: float, theme: Theme, size: float) -> Group:
    """Draw a chart. One with no plot yet is blank, and of the same size."""
    pen, stack = Pen(theme, size), Stack(width)
    height = sum(_heights(width, chart.is_regression)) + pen.line_height
    if chart.branches:
        # This allows for a row of missing values. Without one, the others spread out.
        height = (len(chart.branches) + 1) * pen.line_height
        height += pen.muted.height if chart.is_regression else 0
    if chart.has_case:
        stack.space(pen.line_height + 1)
    stack.add(Group(width, height, tuple(_marks(chart.plot, width, height, pen))))
    stack.space(1)
    score, rival = _scores(chart, width, pen)
    spare = width - score.width - rival.width
    if score.marks and rival.marks and spare > _BETWEEN_SCORES - 0.01:
        stack.line([score, gap(spare), rival], pen.line_height)
    else:
        for line in (each for each in (score, rival) if each.marks):
            stack.line([line], pen.line_height)
    return stack.group()


def _scores(chart: Chart, width: float, pen: Pen) -> tuple[Group, Group]:
    """Write the split's score, and the rival's after a sample of its dashed line."""
    rival = pen.muted.cell(_elided(chart.rival, pen.muted, width - _KEY_WIDTH))
    if chart.has_rival_line and chart.rival:
        key = _rival_line(_KEY_WIDTH - 2.5, pen).at(0, rival.height / 2)
        rival = Group(_KEY_WIDTH + rival.width, rival.height, (key, rival.at(_KEY_WIDTH, 0)))
    return pen.ink.cell(_elided(chart.score, pen.ink, width)), rival


def _marks(plot: Plot | None, width: float, height: float, pen: Pen) -> Iterable[Mark]:
    if plot is None:
        return ()
    if isinstance(plot, Bars):
        return _bar_marks(plot, width, height, pen)
    if isinstance(plot, Strips):
        return _strip_marks(plot, width, height, pen)
    return _threshold_marks(plot, width, pen)


def _heights(width: float, is_regression: bool) -> tuple[int, int]:
    """Give the heights of the samples' plot and of the curve of scores."""
    height = min(max(width * _HISTOGRAM_SHAPE, _LOWEST_HISTOGRAM), _HIGHEST_HISTOGRAM)
    samples = height * _SCATTER_HEIGHT if is_regression else height
    return round(samples), round(height * _CURVE_HEIGHT)


def _threshold_marks(plot: ThresholdPlot, width: float, pen: Pen) -> Iterator[Mark]:
    """Draw the samples, the axis's values, and then the curve of scores."""
    samples = plot.samples
    count = samples.missing.weight_text if isinstance(samples.missing, Bin) else ""
    needed = min(max(map(pen.muted.width, (plot.missing_name, count))), width / 3)
    name = pen.muted.cell(plot.missing_name, needed, "center")
    height, curve_height = _heights(width, isinstance(samples, Scatter))
    left = 0.0
    if isinstance(samples, Scatter):
        labels = _target_labels(samples, width * _WIDEST_TARGET_LABEL, height, pen)
        left = labels.width + 3
        yield labels
    span = width - left - (name.width + _BESIDE_MISSING if samples.missing else 0)
    missing_box = Box(span + _BESIDE_MISSING, 0, name.width, height, None)
    marks: list[Mark] = [
        *pen.tails(plot.axis, span, height),
        pen.rule((0, height), (span, height)),
    ]
    if samples.missing:
        marks += [
            name.at(missing_box.x, height),
            pen.rule((missing_box.x, height), (width - left, height)),
        ]
    threshold = plot.threshold.position * span
    if isinstance(samples, Scatter):
        marks += _scatter(samples, span, threshold, missing_box, pen)
    else:
        marks += _histogram(samples, span, threshold, missing_box, pen)
    marks.append(pen.labels(plot.axis, span, plot.threshold).at(0, height))
    if plot.case:
        marks += _pin(plot.case, span, height, pen)
    curve = _curve(plot, span, curve_height, threshold, pen).at(0, height + pen.line_height)
    yield Group(width - left, curve.y + curve.height, (*marks, curve), left)


def _pin(case: Tick, width: float, floor: float, pen: Pen) -> Iterator[Mark]:
    """Write a value above the plot, with an arrow down to its place on the axis."""
    x, tag = case.position * width, pen.tag(_elided(case.text, pen.bold, width - _TAG_PADDING))
    shaft = (x, 0), (x, floor)
    yield Path(shaft, Stroke(pen.theme.card, 1.8))
    yield Path(shaft, Stroke(pen.theme.ink, 0.7, True))
    yield Path(((x - 2.5, floor - 4), (x + 2.5, floor - 4), (x, floor)), None, pen.theme.ink)
    yield tag.at(min(max(x - tag.width / 2, 0), width - tag.width), -tag.height - 1)


def _threshold_line(x: float, top: float, bottom: float, pen: Pen) -> Path:
    return Path(((x, top), (x, bottom)), Stroke(pen.theme.ink, 1.1))


def _histogram(
    plot: Histogram, width: float, threshold: float, missing_box: Box, pen: Pen
) -> Iterator[Mark]:
    narrowest = min(end - start for (start, end), _, _ in plot.bins) * width
    thickness = min(narrowest - _BETWEEN_BARS, _WIDEST_BAR)
    filled = [each for each in plot.bins if each.weights]
    weights = sorted(weight_of(each.weights) for each in filled)
    is_broken = len(filled) >= _MANY_BARS and weights[-1] > _TOWERING * weights[-2]
    ceiling = _BROKEN_HEIGHT * weights[-2] if is_broken else max(weights, default=0)
    floor, tallest = missing_box.height, missing_box.height - 2
    if plot.missing:
        # This bar is as wide as its name, and its area is to scale with the others'.
        weight = weight_of(plot.missing.weights) * thickness / missing_box.width
        spare = tallest - pen.size - 2
        ceiling = max(ceiling, weight * tallest / spare)
        height = tallest * weight / ceiling
        count = _elided(plot.missing.weight_text, pen.muted, missing_box.width)
        yield from _bar(
            plot.missing.weights, (missing_box.x, floor), missing_box.width, height, pen
        )
        top = floor - height - pen.muted.height
        yield pen.muted.cell(count, missing_box.width, "center").at(missing_box.x, top)
    for each in filled:
        left, weight = (sum(each.span) * width - thickness) / 2, weight_of(each.weights)
        yield from _bar(
            each.weights, (left, floor), thickness, tallest * min(weight / ceiling, 1), pen
        )
        if weight > ceiling:
            count = _elided(each.weight_text, pen.muted, width / 2 - thickness)
            yield from _break(left, thickness, count, left < width / 2, pen)
    line = _threshold_line(threshold, pen.size + 2 if is_broken else 1, floor + 1.5, pen)
    # The card shows on both sides of the line, which would be lost against a dark bar.
    yield from (line._replace(stroke=Stroke(pen.theme.card, 2.3)), line)


def _bar(
    weights: ColourWeights, foot: Point, width: float, height: float, pen: Pen
) -> Iterator[Box]:
    left, floor = foot
    for start, length, colour in pen.stacked(weights, height):
        yield Box(left, floor - start - length, width, length, colour)


def _break(left: float, width: float, count: str, is_at_left: bool, pen: Pen) -> Iterator[Mark]:
    """Draw a gap across a bar that is cut short, and its true weight beside it."""
    right, label = left + width, pen.muted.cell(count, align="center")
    gap = (left - 0.3, 12), (right + 0.3, 9), (right + 0.3, 11), (left - 0.3, 14)
    yield Path(gap, None, pen.theme.card)
    yield label.at(right + 1.5 if is_at_left else left - 1.5 - label.width, -2)


def _target_y(target: float, height: float) -> float:
    return height - target * (height - 4)


def _target_labels(plot: Scatter, widest: float, height: float, pen: Pen) -> Group:
    """Write the two means, apart if they are close, and the target's ends if they fit."""
    line, lowest = pen.size * 1.1, height - pen.size * 0.4

    def y_of(tick: Tick) -> float:
        return min(max(_target_y(tick.position, height), line / 2), lowest)

    means = sorted((side.mean for side in plot.sides if side.mean), reverse=True)
    upper, lower = y_of(means[0]), y_of(means[-1])
    upper = min(max(min(upper, (upper + lower - line) / 2), line / 2), lowest - line)
    heights = upper, max(lower, upper + line)
    labels = [(y, mean.text, pen.ink) for y, mean in zip(heights, means, strict=False)]
    for tick in plot.target_axis.ends:
        if all(abs(y_of(tick) - y) >= line for y, _, _ in labels):
            labels.append((y_of(tick), tick.text, pen.muted))
    width = min(max(style.width(text) for _, text, style in labels), widest)
    cells = (
        style.cell(_elided(text, style, width), width, "right").at(0, y - style.height / 2)
        for y, text, style in labels
    )
    return Group(width, height, tuple(cells))


def _scatter(
    plot: Scatter, width: float, threshold: float, missing_box: Box, pen: Pen
) -> Iterator[Mark]:
    y_of = partial(_target_y, height=missing_box.height)
    for low, high in plot.target_axis.tails:
        yield Box(0, y_of(high), width, y_of(low) - y_of(high), pen.theme.wash)
    yield pen.rule((0, 2), (0, missing_box.height))
    radius = _dot_radius(plot.sides)
    for side in plot.sides:
        for position, target, size in side.dots:
            yield pen.dot((position * width, y_of(target)), radius, size, side.colour)
    if plot.missing:
        for position, target, size in plot.missing.dots:
            x = missing_box.x + (0.2 + 0.6 * position) * missing_box.width
            yield pen.dot((x, y_of(target)), radius, size, plot.missing.colour)
    yield _threshold_line(threshold, 2, missing_box.height + 1.5, pen)
    for side, (start, end) in zip(plot.sides, ((0, threshold), (threshold, width)), strict=True):
        if side.mean:
            y = y_of(side.mean.position)
            yield pen.rule((-1.5, y), (start, y))
            yield pen.mean((start, y), (end, y))


def _curve(plot: ThresholdPlot, width: float, floor: float, threshold: float, pen: Pen) -> Group:
    theme = pen.theme
    best = max((plot.rival or 0, *(step.score for step in plot.scores))) or 1

    def y_of(score: float) -> float:
        return floor - (floor - 1) * max(score, 0) / best

    def outline(steps: Sequence[ThresholdScore]) -> tuple[Point, ...]:
        points = [(position * width, y_of(step.score)) for step in steps for position in step.span]
        return (points[0][0], floor), *points, (points[-1][0], floor)

    marks: list[Mark] = []
    if allowed := [step for step in plot.scores if step.is_allowed]:
        marks.append(Path(outline(allowed), None, blend(theme.line, theme.card, 0.4)))
    marks.append(pen.rule((0, floor), (width, floor)))
    if plot.scores:
        marks.append(Path(outline(plot.scores), Stroke(theme.muted, 0.6)))
    if plot.rival is not None:
        marks.append(_rival_line(width, pen).at(0, y_of(plot.rival)))
    return Group(width, floor, (*marks, _threshold_line(threshold, 0, floor, pen)))


def _rival_line(width: float, pen: Pen) -> Group:
    return Group(width, 0, (Path(((0, 0), (width, 0)), Stroke(pen.theme.muted, 0.6, True)),))


def _bar_marks(plot: Bars, width: float, height: float, pen: Pen) -> Iterator[Mark]:
    pitch = height / len(plot.bars)
    names = _column([bar.name for bar in plot.bars], width * _NAMES_SHARE, pitch, pen, plot.case)
    left, thickness = names.width + _BESIDE, min(pitch - 3.5, _THICKEST_BAR)
    counts = [
        pen.muted.cell(_elided(bar.weight_text, pen.muted, width * _NUMBERS_SHARE))
        for bar in plot.bars
    ]
    longest = width - left - _BESIDE - max(count.width for count in counts)
    heaviest = max(weight_of(bar.weights) for bar in plot.bars)
    yield names
    for row, (bar, count) in enumerate(zip(plot.bars, counts, strict=True)):
        middle, length = (row + 0.5) * pitch, longest * weight_of(bar.weights) / heaviest
        for start, part, colour in pen.stacked(bar.weights, length):
            yield Box(left + start, middle - thickness / 2, part, thickness, colour)
        yield count.at(left + length + _BESIDE, middle - count.height / 2)


def _strip_marks(plot: Strips, width: float, height: float, pen: Pen) -> Iterator[Mark]:
    floor = height - pen.muted.height
    pitch = floor / len(plot.names)
    names = _column(plot.names, width * _STRIP_NAMES_SHARE, pitch, pen, plot.case)
    texts = [group.mean.text if group.mean else "" for group in plot.groups]
    means = _column(texts, width * _NUMBERS_SHARE, pitch, pen)
    left = names.width + _BESIDE
    span, thickness = width - left - _BESIDE - means.width, min(pitch - 6, _THICKEST_BAR)
    marks: list[Mark] = [
        *pen.tails(plot.target_axis, span, floor),
        pen.rule((0, floor), (span, floor)),
    ]
    radius = _dot_radius(plot.groups)
    for row, group in enumerate(plot.groups):
        top = (row + 0.5) * pitch - thickness / 2
        marks += (
            pen.dot((target * span, top + position * thickness), radius, size, group.colour)
            for position, target, size in group.dots
        )
        if group.mean:
            x = group.mean.position * span
            marks.append(pen.mean((x, top - 1.5), (x, top + thickness + 1.5)))
    marks.append(pen.labels(plot.target_axis, span).at(0, floor))
    yield from (names, Group(span, height, tuple(marks), left), means.at(width - means.width, 0))


def _column(
    texts: Sequence[str], widest: float, pitch: float, pen: Pen, tagged: int | None = None
) -> Group:
    cells = [pen.ink.cell(_elided(text, pen.ink, widest)) for text in texts]
    if tagged is not None:
        cells[tagged] = pen.tag(_elided(texts[tagged], pen.bold, widest + _TAG_PADDING))
    placed = (cell.at(0, (row + 0.5) * pitch - cell.height / 2) for row, cell in enumerate(cells))
    return Group(max(cell.width for cell in cells), pitch * len(cells), tuple(placed))
