"""An evaluation has three curves: the error by number of leaves, the ROC curve and the gains."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from math import ceil, floor, log, log10

import numpy as np

from treeviz.analyse.evaluation import NO_ERROR_CURVE, Evaluation
from treeviz.analyse.ranking import CurveKind
from treeviz.base.digits import rounded
from treeviz.base.errors import TreevizError
from treeviz.base.segments import Array, Floats
from treeviz.figure.pages import page_named
from treeviz.figure.scene.marks import Box, Group, Mark, Path, Point, Scene, Stroke
from treeviz.figure.scene.text import SMALL_SIZE, Stack, Style, gap
from treeviz.figure.themes import Theme, blend
from treeviz.wording.method import relation_to_model
from treeviz.wording.wording import Wording, distance_text

_MARGIN = 12
_WIDTH = 410
_PLOT_HEIGHT = 190
_SQUARE_HEIGHT = 300
_WIDTH_IN_A_ROW = 280
_HEIGHT_IN_A_ROW = 130
_GAP_IN_A_ROW = 24
_TEXT_BLOCK = page_named("17x22")
_KEY_LINE = 18
_MOST_DOTS = 40
_MOST_POINTS = 1000


@dataclass(frozen=True)
class _Axes:
    """Leaves run along a logarithmic scale, since the first few matter most."""

    left: float
    width: float
    height: float
    most_leaves: float
    most_error: float

    def at(self, leaves: float, error: float) -> Point:
        x = self.left + 8 + (self.width - 16) * log(leaves) / log(self.most_leaves)
        return round(x, 2), round(self.height * (1 - error / self.most_error), 2)

    def points(self, leaves: Array, errors: Floats) -> tuple[Point, ...]:
        return tuple(map(self.at, leaves.tolist(), errors.tolist()))


@dataclass(frozen=True)
class _Chart:
    subtitle: str
    key: list[tuple[Group, str]]
    y_name: str
    plot: Group
    x_name: str


def curve_scene(
    result: Evaluation, kind: str, say: Wording, theme: Theme, title: str | None
) -> Scene:
    if obstacle := _obstacle(result, kind):
        raise TreevizError(obstacle)
    height = _PLOT_HEIGHT if kind == "errors" else _SQUARE_HEIGHT
    chart, page = _chart(result, kind, say, theme, (_WIDTH, height)), Stack(_WIDTH)
    target = say.name(result.tree.schema.target)
    page.text(target if title is None else title, Style(theme.ink, 16, bold=True))
    for line in (*relation_to_model(result.tree, say), chart.subtitle):
        page.text(line, Style(theme.muted))
    _add_key(page, chart, theme)
    _add_plot(page, chart, theme)
    size = _WIDTH + 2 * _MARGIN, page.height + 2 * _MARGIN
    return Scene(*size, theme.paper, (page.group().at(_MARGIN, _MARGIN),))


def curves_in_a_row(result: Evaluation, say: Wording, theme: Theme) -> tuple[Scene, str] | None:
    """Draw the first two curves that apply, side by side for a document, and name them."""
    kinds = [kind for kind in ("errors", "roc", "gains") if not _obstacle(result, kind)][:2]
    if not kinds:
        return None
    width = _WIDTH_IN_A_ROW if len(kinds) > 1 else _WIDTH
    charts = [_chart(result, kind, say, theme, (width, _HEIGHT_IN_A_ROW)) for kind in kinds]
    columns = [Stack(width) for _ in charts]
    for column, chart in zip(columns, charts, strict=True):
        column.text(chart.subtitle, Style(theme.ink, bold=True))
        _add_key(column, chart, theme)
    top = max(column.height for column in columns)
    for column, chart in zip(columns, charts, strict=True):
        column.space(top - column.height)
        _add_plot(column, chart, theme)
    step, margin = width + _GAP_IN_A_ROW, _MARGIN / 2
    marks = [column.group().at(margin + at * step, margin) for at, column in enumerate(columns)]
    size = marks[-1].x + width + margin, max(mark.height for mark in marks) + 2 * margin
    scene = _TEXT_BLOCK.scaled(Scene(*size, theme.paper, tuple(marks)))
    return scene, say("comma").join(chart.subtitle for chart in charts)


def _obstacle(result: Evaluation, kind: str) -> str | None:
    """Say why this curve cannot be drawn, if it cannot."""
    if kind == "errors":
        return None if result.folds else NO_ERROR_CURVE
    if result.held_out is None:
        return f"a curve needs rows that have a {result.tree.schema.target}."
    if result.is_regression and (kind == "roc" or not result.by_leaf.has_amounts):
        return (
            "--curve roc is for classes, and gains for classes or for amounts that are never "
            "negative."
        )
    if not (result.is_regression or result.positive):
        return f"--curve {kind} is about one class: name it with --positive."
    if result.held_out.ranking.curve("roc" if kind == "roc" else "gains") is None:
        advice = " in one fold. Lower --folds" if result.folds else ""
        return f"--curve {kind} needs both positive and other rows{advice}."
    return None


def _chart(result: Evaluation, kind: str, say: Wording, theme: Theme, size: Point) -> _Chart:
    if kind == "errors":
        return _error_chart(result, say, theme, size)
    return _ranking_chart(result, "roc" if kind == "roc" else "gains", say, theme, size)


def _add_key(page: Stack, chart: _Chart, theme: Theme) -> None:
    ink = Style(theme.ink)
    page.flow([[mark, gap(4), ink.cell(name)] for mark, name in chart.key], ink.height + 2, 12)


def _add_plot(page: Stack, chart: _Chart, theme: Theme) -> None:
    page.space(6)
    page.text(chart.y_name, Style(theme.muted))
    page.space(7)
    page.add(chart.plot)
    page.text(chart.x_name, Style(theme.muted), "center")


def _strokes(theme: Theme) -> tuple[Stroke, Stroke]:
    """Give the lines for new rows and for the training rows."""
    return Stroke(theme.colour(0), 1.8), Stroke(theme.muted, 1.3, is_dashed=True)


def _ranking_chart(
    result: Evaluation, kind: CurveKind, say: Wording, theme: Theme, size: Point
) -> _Chart:
    (width, height), (new, training) = size, _strokes(theme)
    small = Style(theme.muted, SMALL_SIZE)
    left, right = small.width("100%") + 4, width - small.width("100%") / 2

    def at(x: float, y: float) -> Point:
        return round(left + (right - left) * x, 2), round(height * (1 - y), 2)

    ticks = [(step / 5, f"{20 * step}%") for step in range(6)]
    across = [(at(share, 0)[0], label) for share, label in ticks]
    up = [(at(0, share)[1], label) for share, label in ticks]
    chance = Stroke(theme.line, 0.9)
    marks = [*_grid(across, up, (left, right), theme), Path((at(0, 0), at(1, 1)), chance)]
    key = [(_line_sample(chance), say("curve_chance"))]
    new_name = say("curve_folds", n=result.folds.count) if result.folds else say("curve_these_rows")
    lines = (result.training, training, say("curve_own_rows")), (result.held_out, new, new_name)
    for score, stroke, name in lines:
        if score is None or (curve := score.ranking.curve(kind)) is None:
            continue
        kept = np.unique(np.linspace(0, len(curve[0]) - 1, _MOST_POINTS).round().astype(int))
        marks.append(Path(tuple(map(at, *(side[kept].tolist() for side in curve))), stroke))
        auc = (
            f"{say('comma')}AUC {say.measure(score.auc[0])}" if score.auc and kind == "roc" else ""
        )
        key.insert(0, (_line_sample(stroke), name + auc))
    positive = say.label(result.positive or "")
    subtitle, y_name, x_name = (
        say(f"{kind}_{part}", name=positive) for part in ("subtitle", "y", "x")
    )
    return _Chart(subtitle, key, y_name, Group(width, height + 18, tuple(marks)), x_name)


def _grid(
    across: Iterable[tuple[float, str]], up: list[tuple[float, str]], span: Point, theme: Theme
) -> Iterator[Mark]:
    """Draw the labelled ticks of both axes. The first of those that go up is the base line."""
    small, (left, right), base = Style(theme.muted, SMALL_SIZE), span, up[0][0]
    for y, label in up:
        rule = Stroke(theme.line if y == base else blend(theme.line, theme.paper, 0.4), 0.6)
        yield Path(((left, y), (right, y)), rule)
        yield small.cell(label, left - 4, "right").at(0, y - small.height / 2)
    for x, label in across:
        yield Path(((x, base), (x, base + 3)), Stroke(theme.line, 0.6))
        yield small.cell(label, 40, "center").at(x - 20, base + 4)


def _error_chart(result: Evaluation, say: Wording, theme: Theme, size: Point) -> _Chart:
    validated, training = _strokes(theme)
    own, tree = result.curve.in_use, result.tree
    assert result.folds is not None
    error = say.measure(own) if result.rmse is None else distance_text(result.rmse, tree, say)
    in_use = say("curve_in_use", leaves=say("leaf_count", n=result.leaves), error=error)
    key = [
        (_line_sample(validated), say("curve_validated", n=result.folds.count)),
        (_line_sample(training), say("curve_training")),
        (Group(_KEY_LINE, 10, (_diamond((_KEY_LINE / 2, 5), theme),)), in_use),
    ]
    y_name = say("curve_error_weighted" if tree.growth.class_weight else "curve_error")
    plot = Group(size[0], size[1] + 18, tuple(_plot(result, theme, *size)))
    return _Chart(say("curve_subtitle"), key, y_name, plot, say("curve_leaves"))


def _plot(result: Evaluation, theme: Theme, width: float, height: float) -> Iterator[Mark]:
    validated, training = _strokes(theme)
    curve, small = result.curve, Style(theme.muted, SMALL_SIZE)

    def shown(errors: Floats) -> Floats:
        return np.maximum(errors, 0) ** (0.5 if result.is_regression else 1)

    own = shown(np.array([curve.in_use])).item()
    high = shown(curve.cross_validated + curve.standard_error)
    low = shown(curve.cross_validated - curve.standard_error)
    ticks = _error_ticks(max(float(high.max()), own, float(shown(curve.training).max())))
    labels = list(map(rounded, ticks))
    left = max(map(small.width, labels)) + 4
    axes = _Axes(left, width - left, height, max(int(curve.leaves[0]), result.leaves, 2), ticks[-1])

    band = (*axes.points(curve.leaves, high), *axes.points(curve.leaves, low)[::-1])
    yield Path(band, None, blend(validated.colour, theme.paper, 0.16))
    across = [(axes.at(leaves, 0)[0], str(leaves)) for leaves in _leaf_ticks(axes.most_leaves)]
    up = [(axes.at(1, tick)[1], label) for tick, label in zip(ticks, labels, strict=True)]
    yield from _grid(across, up, (left, width), theme)
    for errors, stroke in (curve.training, training), (curve.cross_validated, validated):
        points = axes.points(curve.leaves, shown(errors))
        if len(points) > 1:
            yield Path(points, stroke)
        for x, y in points if len(points) <= _MOST_DOTS else ():
            yield Box(x - 2, y - 2, 4, 4, stroke.colour, radius=2)
    x, y = axes.at(result.leaves, own)
    yield Path(((x, y), (x, height)), Stroke(theme.ink, 0.6))
    yield _diamond((x, y), theme)


def _error_ticks(most: float) -> list[float]:
    """The ticks rise from 0, in at most six round steps."""
    most = most or 1
    power = 10.0 ** floor(log10(most / 6))
    step = next(size * power for size in (1, 2, 5, 10) if most / (size * power) <= 6)
    return [count * step for count in range(ceil(most / step) + 1)]


def _leaf_ticks(most: float) -> list[int]:
    sizes = (1, 2, 5) if most < 5000 else (1,)
    return [size * 10**power for power in range(10) for size in sizes if size * 10**power <= most]


def _diamond(centre: Point, theme: Theme) -> Path:
    x, y = centre
    corners = (x - 5, y), (x, y - 5), (x + 5, y), (x, y + 5), (x - 5, y)
    return Path(corners, Stroke(theme.ink, 0.9), theme.colour(1))


def _line_sample(stroke: Stroke) -> Group:
    return Group(_KEY_LINE, 0, (Path(((0, 0), (_KEY_LINE, 0)), stroke),))
