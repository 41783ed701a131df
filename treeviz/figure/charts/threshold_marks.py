"""A threshold's plot as marks: the samples, the axis's values, then the curve of scores."""

from collections.abc import Iterator, Sequence
from functools import partial

from treeviz.figure.charts.model import (
    Bin,
    Curve,
    End,
    Histogram,
    Mix,
    Scatter,
    Step,
    ThresholdPlot,
    Tick,
    weight_of,
)
from treeviz.figure.charts.parts import Pen, dot_radius, elided
from treeviz.figure.scene.marks import Box, Group, Mark, Path, Point, Stroke
from treeviz.figure.themes import blend

# A histogram keeps its shape on a wider card, within these heights.
_HISTOGRAM_SHAPE = 0.22
_LOWEST_HISTOGRAM, _HIGHEST_HISTOGRAM = 29, 44
# As multiples of a histogram's height.
_SCATTER_HEIGHT = 1.45
_CURVE_HEIGHT = 0.42
_WIDEST_BAR = 20
_BETWEEN_BARS = 0.8
_BESIDE_MISSING = 5
_WIDEST_LEVEL = 0.4
# A bar that is this many times the next is broken off, if it would flatten many others.
_TOWERING = 3
_MANY_BARS = 6
_BROKEN_HEIGHT = 1.6


def threshold_height(width: float, is_regression: bool, pen: Pen) -> float:
    return sum(_heights(width, is_regression)) + pen.line_height


def _heights(width: float, is_regression: bool) -> tuple[int, int]:
    """Of the samples' plot, and of the curve."""
    unit = min(max(width * _HISTOGRAM_SHAPE, _LOWEST_HISTOGRAM), _HIGHEST_HISTOGRAM)
    return round(unit * _SCATTER_HEIGHT if is_regression else unit), round(unit * _CURVE_HEIGHT)


def threshold_marks(plot: ThresholdPlot, width: float, pen: Pen) -> Iterator[Mark]:
    samples = plot.samples
    count = samples.missing.weight_text if isinstance(samples.missing, Bin) else ""
    room = min(max(map(pen.muted.room, (plot.missing_name, count))), width / 3)
    name = pen.muted.cell(plot.missing_name, room, "center")
    height, curve_height = _heights(width, isinstance(samples, Scatter))
    left = 0.0
    if isinstance(samples, Scatter):
        levels = _level_labels(samples, width * _WIDEST_LEVEL, height, pen)
        left = levels.width + 3
        yield levels
    span = width - left - (name.width + _BESIDE_MISSING if samples.missing else 0)
    aside = Box(span + _BESIDE_MISSING, 0, name.width, height, None)
    marks: list[Mark] = [
        *pen.tails(plot.ruler, span, height),
        pen.rule((0, height), (span, height)),
    ]
    if samples.missing:
        marks += [name.at(aside.x, height), pen.rule((aside.x, height), (width - left, height))]
    cut = plot.cut.place * span
    if isinstance(samples, Scatter):
        marks += _scatter(samples, span, cut, aside, pen)
    else:
        marks += _histogram(samples, span, cut, aside, pen)
    marks.append(pen.labels(plot.ruler, span, plot.cut).at(0, height))
    curve = _curve(plot.curve, span, curve_height, cut, pen).at(0, height + pen.line_height)
    yield Group(width - left, curve.y + curve.height, (*marks, curve), left)


def _cut_line(x: float, top: float, bottom: float, pen: Pen) -> Path:
    return Path(((x, top), (x, bottom)), Stroke(pen.theme.ink, 1.1))


def _histogram(plot: Histogram, width: float, cut: float, aside: Box, pen: Pen) -> Iterator[Mark]:
    narrowest = min(end - start for (start, end), _, _ in plot.bins) * width
    thickness = min(narrowest - _BETWEEN_BARS, _WIDEST_BAR)
    filled = [each for each in plot.bins if each.mix]
    weights = sorted(weight_of(each.mix) for each in filled)
    is_broken = len(filled) >= _MANY_BARS and weights[-1] > _TOWERING * weights[-2]
    ceiling = _BROKEN_HEIGHT * weights[-2] if is_broken else max(weights, default=0)
    floor, tallest = aside.height, aside.height - 2
    if plot.missing:
        # This bar is as wide as its name, and its area is to scale with the others'.
        weight, room = weight_of(plot.missing.mix) * thickness / aside.width, tallest - pen.size - 2
        ceiling = max(ceiling, weight * tallest / room)
        height, count = (
            tallest * weight / ceiling,
            elided(plot.missing.weight_text, pen.muted, aside.width),
        )
        yield from _bar(plot.missing.mix, (aside.x, floor), aside.width, height, pen)
        top = floor - height - pen.muted.height
        yield pen.muted.cell(count, aside.width, "center").at(aside.x, top)
    for each in filled:
        left, weight = (sum(each.span) * width - thickness) / 2, weight_of(each.mix)
        yield from _bar(each.mix, (left, floor), thickness, tallest * min(weight / ceiling, 1), pen)
        if weight > ceiling:
            count = elided(each.weight_text, pen.muted, width / 2 - thickness)
            yield from _break(left, thickness, count, left < width / 2, pen)
    line = _cut_line(cut, pen.size + 2 if is_broken else 1, floor + 1.5, pen)
    # The ground shows on both sides of the line, which would be lost against a dark bar.
    yield from (line._replace(stroke=Stroke(pen.theme.card, 2.3)), line)


def _bar(mix: Mix, foot: Point, width: float, height: float, pen: Pen) -> Iterator[Box]:
    left, floor = foot
    for start, length, colour in pen.stacked(mix, height):
        yield Box(left, floor - start - length, width, length, colour)


def _break(left: float, width: float, count: str, is_at_left: bool, pen: Pen) -> Iterator[Mark]:
    """A gap across a bar that is cut short, and its true weight beside it."""
    right, label = left + width, pen.muted.cell(count, align="center")
    gap = (left - 0.3, 12), (right + 0.3, 9), (right + 0.3, 11), (left - 0.3, 14)
    yield Path(gap, None, pen.theme.card)
    yield label.at(right + 1.5 if is_at_left else left - 1.5 - label.width, -2)


def _level_y(level: float, height: float) -> float:
    return height - level * (height - 4)


def _level_labels(plot: Scatter, widest: float, height: float, pen: Pen) -> Group:
    """The two means, moved apart if they are close, and the target's ends if room is left."""
    line, lowest = pen.size * 1.1, height - pen.size * 0.4

    def y_of(tick: Tick | End) -> float:
        return min(max(_level_y(tick.place, height), line / 2), lowest)

    means = sorted((side.mean for side in plot.sides if side.mean), reverse=True)
    upper, lower = y_of(means[0]), y_of(means[-1])
    upper = min(max(min(upper, (upper + lower - line) / 2), line / 2), lowest - line)
    heights = upper, max(lower, upper + line)
    labels = [(y, mean.text, pen.ink) for y, mean in zip(heights, means, strict=False)]
    for tick in plot.levels.ends:
        if all(abs(y_of(tick) - y) >= line for y, _, _ in labels):
            labels.append((y_of(tick), tick.text, pen.muted))
    width = min(max(style.room(text) for _, text, style in labels), widest)
    cells = (
        style.cell(elided(text, style, width), width, "right").at(0, y - style.height / 2)
        for y, text, style in labels
    )
    return Group(width, height, tuple(cells))


def _scatter(plot: Scatter, width: float, cut: float, aside: Box, pen: Pen) -> Iterator[Mark]:
    y_of = partial(_level_y, height=aside.height)
    for low, high in plot.levels.tails:
        yield Box(0, y_of(high), width, y_of(low) - y_of(high), pen.theme.wash)
    yield pen.rule((0, 2), (0, aside.height))
    radius = dot_radius(plot.sides)
    for side in plot.sides:
        for place, level, size in side.dots:
            yield pen.dot((place * width, y_of(level)), radius, size, side.colour)
    if plot.missing:
        for place, level, size in plot.missing.dots:
            x = aside.x + (0.2 + 0.6 * place) * aside.width
            yield pen.dot((x, y_of(level)), radius, size, plot.missing.colour)
    yield _cut_line(cut, 2, aside.height + 1.5, pen)
    for side, (start, end) in zip(plot.sides, ((0, cut), (cut, width)), strict=True):
        if side.mean:
            y = y_of(side.mean.place)
            yield pen.rule((-1.5, y), (start, y))
            yield pen.mean((start, y), (end, y))


def _curve(curve: Curve, width: float, floor: float, cut: float, pen: Pen) -> Group:
    theme = pen.theme
    best = max((curve.rival or 0, *(step.score for step in curve.steps))) or 1

    def y_of(score: float) -> float:
        return floor - (floor - 1) * max(score, 0) / best

    def outline(steps: Sequence[Step]) -> tuple[Point, ...]:
        points = [(place * width, y_of(step.score)) for step in steps for place in step.span]
        return (points[0][0], floor), *points, (points[-1][0], floor)

    marks: list[Mark] = []
    if allowed := [step for step in curve.steps if step.is_allowed]:
        marks.append(Path(outline(allowed), None, blend(theme.line, theme.card, 0.4)))
    marks.append(pen.rule((0, floor), (width, floor)))
    if curve.steps:
        marks.append(Path(outline(curve.steps), Stroke(theme.muted, 0.6)))
    if curve.rival is not None:
        marks.append(rival_line(width, pen).at(0, y_of(curve.rival)))
    return Group(width, floor, (*marks, _cut_line(cut, 0, floor, pen)))


def rival_line(width: float, pen: Pen) -> Group:
    return Group(width, 0, (Path(((0, 0), (width, 0)), Stroke(pen.theme.muted, 0.6, True)),))
