"""The error curve shows overfitting: training and cross-validated error by number of leaves."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import ceil, floor, log, log10, sqrt

import numpy as np

from treeviz.analyse.evaluation import Evaluation
from treeviz.base.digits import amount, percent, rounded
from treeviz.base.segments import Array, Floats
from treeviz.figure.scene.marks import Box, Group, Mark, Path, Point, Scene, Stroke
from treeviz.figure.scene.text import SMALL_SIZE, Stack, Style, gap
from treeviz.figure.themes import Theme, blend
from treeviz.wording.wording import Wording

_MARGIN = 12
_WIDTH = 410
_PLOT_HEIGHT = 190
_KEY_LINE = 18
_MOST_DOTS = 40


@dataclass(frozen=True)
class _Axes:
    """Leaves run along a logarithmic scale, since the first few matter most."""

    left: float
    width: float
    most_leaves: float
    most_error: float

    def at(self, leaves: float, error: float) -> Point:
        x = self.left + 8 + (self.width - 16) * log(leaves) / log(self.most_leaves)
        return round(x, 2), round(_PLOT_HEIGHT * (1 - error / self.most_error), 2)

    def points(self, leaves: Array, errors: Floats) -> tuple[Point, ...]:
        return tuple(map(self.at, leaves.tolist(), errors.tolist()))


def curve_scene(result: Evaluation, say: Wording, theme: Theme, title: str | None) -> Scene:
    ink, muted = Style(theme.ink), Style(theme.muted)
    validated, training = Stroke(theme.colour(0), 1.8), Stroke(theme.muted, 1.3, is_dashed=True)
    page = Stack(_WIDTH)
    target = say.name(result.tree.schema.target)
    page.text(target if title is None else title, Style(theme.ink, 16, bold=True))
    page.text(say("curve_subtitle"), muted)
    names = say("curve_validated", n=result.folds.count), say("curve_training")
    key = [
        [_line_sample(stroke), gap(4), ink.cell(name)]
        for stroke, name in zip((validated, training), names, strict=True)
    ]
    page.flow([*key, [_diamond_sample(theme), ink.cell(_in_use(result, say))]], ink.height + 2, 12)
    page.space(6)
    page.text(say("curve_error"), muted)
    page.space(7)
    marks = tuple(_plot(result, theme, validated, training))
    page.add(Group(_WIDTH, _PLOT_HEIGHT + 18, marks))
    page.text(say("curve_leaves"), muted, "center")
    size = _WIDTH + 2 * _MARGIN, page.height + 2 * _MARGIN
    return Scene(*size, theme.paper, (page.group().at(_MARGIN, _MARGIN),))


def _in_use(result: Evaluation, say: Wording) -> str:
    error = percent(result.held_out.error) if result.rmse is None else rounded(result.rmse)
    return say("curve_in_use", leaves=say("leaf_count", n=result.leaves), error=error)


def _plot(result: Evaluation, theme: Theme, validated: Stroke, training: Stroke) -> Iterator[Mark]:
    curve, small = result.curve, Style(theme.muted, SMALL_SIZE)

    def shown(errors: Floats) -> Floats:
        return np.sqrt(np.maximum(errors, 0)) if result.is_regression else np.clip(errors, 0, 1)

    own = sqrt(result.held_out.error) if result.is_regression else result.held_out.error
    high = shown(curve.cross_validated + curve.standard_error)
    low = shown(curve.cross_validated - curve.standard_error)
    ticks = _error_ticks(max(float(high.max()), own, float(shown(curve.training).max())))
    labels = [rounded(t) if result.is_regression else f"{amount(100 * t)}%" for t in ticks]
    left = max(map(small.width, labels)) + 4
    axes = _Axes(left, _WIDTH - left, max(int(curve.leaves[0]), result.leaves, 2), ticks[-1])

    band = (*axes.points(curve.leaves, high), *axes.points(curve.leaves, low)[::-1])
    yield Path(band, None, blend(validated.colour, theme.paper, 0.16))
    for tick, label in zip(ticks, labels, strict=True):
        y = axes.at(1, tick)[1]
        rule = Stroke(blend(theme.line, theme.paper, 0.4) if tick else theme.line, 0.6)
        yield Path(((left, y), (_WIDTH, y)), rule)
        yield small.cell(label, left - 4, "right").at(0, y - small.height / 2)
    for leaves in _leaf_ticks(axes.most_leaves):
        x = axes.at(leaves, 0)[0]
        yield Path(((x, _PLOT_HEIGHT), (x, _PLOT_HEIGHT + 3)), Stroke(theme.line, 0.6))
        yield small.cell(str(leaves), 40, "center").at(x - 20, _PLOT_HEIGHT + 4)
    for errors, stroke in (curve.training, training), (curve.cross_validated, validated):
        points = axes.points(curve.leaves, shown(errors))
        if len(points) > 1:
            yield Path(points, stroke)
        for x, y in points if len(points) <= _MOST_DOTS else ():
            yield Box(x - 2, y - 2, 4, 4, stroke.colour, radius=2)
    x, y = axes.at(result.leaves, own)
    yield Path(((x, y), (x, _PLOT_HEIGHT)), Stroke(theme.ink, 0.6))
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


def _diamond_sample(theme: Theme) -> Group:
    return Group(_KEY_LINE + 4, 10, (_diamond((_KEY_LINE / 2, 5), theme),))


def _line_sample(stroke: Stroke) -> Group:
    return Group(_KEY_LINE, 0, (Path(((0, 0), (_KEY_LINE, 0)), stroke),))
