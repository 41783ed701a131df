"""A category's plot as marks: each branch's name, its bar or its points, and a number."""

from collections.abc import Iterator, Sequence

from treeviz.figure.charts.model import Bars, Strips, weight_of
from treeviz.figure.charts.parts import Pen, dot_radius, elided
from treeviz.figure.scene.marks import Box, Group, Mark

_BESIDE = 4
_NAMES_SHARE = 0.46
_STRIP_NAMES_SHARE = 0.4
_NUMBERS_SHARE = 0.3
_THICKEST_BAR = 13


def branches_height(count: int, is_regression: bool, pen: Pen) -> float:
    """There is room for one more row, of missing values. Without it, the others spread out."""
    rows = (count + 1) * pen.line_height
    return rows + pen.muted.height if is_regression else rows


def bar_marks(plot: Bars, width: float, height: float, pen: Pen) -> Iterator[Mark]:
    pitch = height / len(plot.bars)
    names = _column([bar.name for bar in plot.bars], width * _NAMES_SHARE, pitch, pen)
    left, thickness = names.width + _BESIDE, min(pitch - 3.5, _THICKEST_BAR)
    counts = [
        pen.muted.cell(elided(bar.weight_text, pen.muted, width * _NUMBERS_SHARE))
        for bar in plot.bars
    ]
    longest = width - left - _BESIDE - max(count.width for count in counts)
    heaviest = max(weight_of(bar.mix) for bar in plot.bars)
    yield names
    for row, (bar, count) in enumerate(zip(plot.bars, counts, strict=True)):
        middle, length = (row + 0.5) * pitch, longest * weight_of(bar.mix) / heaviest
        for start, part, colour in pen.stacked(bar.mix, length):
            yield Box(left + start, middle - thickness / 2, part, thickness, colour)
        yield count.at(left + length + _BESIDE, middle - count.height / 2)


def strip_marks(plot: Strips, width: float, height: float, pen: Pen) -> Iterator[Mark]:
    floor = height - pen.muted.height
    pitch = floor / len(plot.names)
    names = _column(plot.names, width * _STRIP_NAMES_SHARE, pitch, pen)
    texts = [cloud.mean.text if cloud.mean else "" for cloud in plot.clouds]
    means = _column(texts, width * _NUMBERS_SHARE, pitch, pen)
    left = names.width + _BESIDE
    span, thickness = width - left - _BESIDE - means.width, min(pitch - 6, _THICKEST_BAR)
    marks: list[Mark] = [*pen.tails(plot.levels, span, floor), pen.rule((0, floor), (span, floor))]
    radius = dot_radius(plot.clouds)
    for row, cloud in enumerate(plot.clouds):
        top = (row + 0.5) * pitch - thickness / 2
        marks += (
            pen.dot((level * span, top + place * thickness), radius, size, cloud.colour)
            for place, level, size in cloud.dots
        )
        if cloud.mean:
            x = cloud.mean.place * span
            marks.append(pen.mean((x, top - 1.5), (x, top + thickness + 1.5)))
    marks.append(pen.labels(plot.levels, span).at(0, floor))
    yield from (names, Group(span, height, tuple(marks), left), means.at(width - means.width, 0))


def _column(texts: Sequence[str], widest: float, pitch: float, pen: Pen) -> Group:
    cells = [pen.ink.cell(elided(text, pen.ink, widest)) for text in texts]
    placed = (cell.at(0, (row + 0.5) * pitch - cell.height / 2) for row, cell in enumerate(cells))
    return Group(max(cell.width for cell in cells), pitch * len(cells), tuple(placed))
