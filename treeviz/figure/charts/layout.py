"""A chart is laid out as its plot, over the scores that decided the split."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache

from treeviz.figure.charts.branches import BranchPlot
from treeviz.figure.charts.chart import Chart
from treeviz.figure.charts.plot import elided
from treeviz.figure.charts.threshold import Histogram, Scatter, rival_line
from treeviz.figure.scene.marks import Group, Mark, column, flow, gap
from treeviz.figure.scene.text import BODY_SIZE, Style
from treeviz.figure.themes import Theme

_NARROWEST, _WIDEST = 124, 200
_SHORTEST_AXIS = 85
_WIDEST_SCORES = 172
_BETWEEN_SCORES = 5
_KEY_WIDTH = 12


class _Deferred:
    """These marks are drawn only when they are painted, since fitting tries many more cards."""

    def __init__(self, draw: Callable[[], Iterable[Mark]]) -> None:
        self._marks = cache(lambda: tuple(draw()))

    def __iter__(self) -> Iterator[Mark]:
        return iter(self._marks())


def chart_width(chart: Chart, size: float) -> float:
    """Give the least width that a chart needs on its card."""
    style, say, node = Style("", size), chart.writer.say, chart.node
    names = max((style.width(name) for name, _ in chart.rows), default=0)
    # Three values stand under an axis, each about as long as the threshold's.
    plot = 2.2 * names if chart.rows else 3.2 * style.width(say.threshold(node))
    if node.mean is not None:
        plot = max(plot, names + _SHORTEST_AXIS) + style.width(say.quantity(node.tree, node.mean))
    rival = _KEY_WIDTH + style.width(chart.rival_text)
    one_line = style.width(chart.score_text) + _BETWEEN_SCORES + rival
    scores = one_line if one_line <= _WIDEST_SCORES else min(rival, _WIDEST_SCORES)
    return max(min(plot, _WIDEST), scores, _NARROWEST)


def chart_marks(chart: Chart, width: float, theme: Theme, size: float = BODY_SIZE) -> Group:
    line, muted = size * 1.25, Style(theme.muted, size)
    score = elided(chart.score_text, Style(theme.ink, size), width)
    rival = elided(chart.rival_text, muted, width - _KEY_WIDTH)
    if chart.rival_text and chart.rival_score is not None:
        key = rival_line(_KEY_WIDTH - 2.5, rival.height / 2, theme)
        rival = Group(_KEY_WIDTH + rival.width, rival.height, (key, rival.at(_KEY_WIDTH, 0)))
    spacing = max(width - score.width - rival.width, _BETWEEN_SCORES)
    cells = (cell.at(0, (line - cell.height) / 2) for cell in (score, rival) if cell.marks)
    scores = flow((Group(cell.width, line, (cell,)) for cell in cells), width, spacing)
    case = gap(height=0 if chart.case_number is None else line + 1)
    return column([case, _plot(chart, width, theme, size, line), gap(height=1), scores])


def _plot(chart: Chart, width: float, theme: Theme, size: float, line: float) -> Group:
    is_number = chart.table.schema.is_regression
    # A histogram keeps its shape on a wider card, within limits. Dots need more height.
    usual = min(max(0.19 * width, 29), 44)
    floor = round(1.45 * usual if is_number else usual)
    height = floor + line + round(0.42 * usual)
    if chart.rows:
        # This allows for a row of missing values. Without one, the others spread out.
        height = (len(chart.rows) + 1) * line + is_number * Style("", size).height

    def draw() -> Iterator[Mark]:
        if chart.rows:
            plot = BranchPlot(chart, theme, size)
            yield from (plot.strips if is_number else plot.bars)(width, height)
        else:
            kind = Scatter if is_number else Histogram
            yield from kind(chart, theme, size).marks(width, floor, floor + line, height)
        chart.node.forget()

    return Group(width, height, _Deferred(draw))
