"""A chart as one group of marks: its plot, and under it the scores that decided."""

from collections.abc import Iterable

from treeviz.figure.charts.branch_marks import bar_marks, branches_height, strip_marks
from treeviz.figure.charts.model import Bars, Chart, Plot, Strips
from treeviz.figure.charts.parts import Pen, elided
from treeviz.figure.charts.threshold_marks import rival_line, threshold_height, threshold_marks
from treeviz.figure.scene.marks import Group, Mark
from treeviz.figure.scene.stack import Stack, Style, gap
from treeviz.figure.themes import Theme

_NARROWEST = 124
_WIDEST = 200
_LEAST_AXIS = 85
_WIDEST_SCORES = 172
_BETWEEN_SCORES = 5
_KEY_ROOM = 12


def chart_width(chart: Chart, size: float) -> float:
    """The least that it asks of its card."""
    style = Style("", size)
    names = max(map(style.room, chart.branches), default=0)
    # Three values stand under an axis, each about as long as the cut's.
    plot = max(3.2 * style.room(chart.cut), 2.2 * names)
    if chart.is_regression:
        plot = max(plot, names + _LEAST_AXIS) + style.room(chart.mean)
    rival = _KEY_ROOM + style.room(chart.rival)
    one_line = style.room(chart.score) + _BETWEEN_SCORES + rival
    scores = one_line if one_line <= _WIDEST_SCORES else min(rival, _WIDEST_SCORES)
    return max(min(plot, _WIDEST), scores, _NARROWEST)


def chart_face(chart: Chart, width: float, theme: Theme, size: float) -> Group:
    """Without a plot it is as large, and blank."""
    pen, stack = Pen(theme, size), Stack(width)
    height = threshold_height(width, chart.is_regression, pen)
    if chart.branches:
        height = branches_height(len(chart.branches), chart.is_regression, pen)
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
    """The split's own, and the next best attribute's after a sample of its dashed line."""
    rival = pen.muted.cell(elided(chart.rival, pen.muted, width - _KEY_ROOM))
    if chart.has_rival_line and chart.rival:
        key = rival_line(_KEY_ROOM - 2.5, pen).at(0, rival.height / 2)
        rival = Group(_KEY_ROOM + rival.width, rival.height, (key, rival.at(_KEY_ROOM, 0)))
    return pen.ink.cell(elided(chart.score, pen.ink, width)), rival


def _marks(plot: Plot | None, width: float, height: float, pen: Pen) -> Iterable[Mark]:
    if plot is None:
        return ()
    if isinstance(plot, Bars):
        return bar_marks(plot, width, height, pen)
    if isinstance(plot, Strips):
        return strip_marks(plot, width, height, pen)
    return threshold_marks(plot, width, pen)
