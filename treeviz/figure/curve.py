"""An evaluation has three curves: the error by number of leaves, the ROC curve and the gains."""

from collections.abc import Sequence
from math import inf, log

import numpy as np

from treeviz.analyse.evaluation import NO_ERROR_CURVE, Evaluation
from treeviz.analyse.score import CurveKind
from treeviz.base.digits import rounded
from treeviz.base.errors import TreevizError
from treeviz.base.segments import Array, Floats
from treeviz.figure.card.targets import round_ticks
from treeviz.figure.pages import page_named
from treeviz.figure.scene.groups import column, flow, gap, row
from treeviz.figure.scene.marks import Box, Group, Mark, Path, Point, Scene, Stroke
from treeviz.figure.scene.text import SMALL_SIZE, Style
from treeviz.figure.themes import Theme, blend
from treeviz.wording.method import relation_to_model
from treeviz.wording.wording import Wording

_MARGIN = 12
_WIDTH, _WIDTH_IN_A_ROW = 410, 280
_TEXT_BLOCK = page_named("17x22")
_KEY_LINE = 18
_MOST_DOTS = 40
_MOST_POINTS = 1000


def curve_scene(
    result: Evaluation, kind: str, say: Wording, theme: Theme, title: str | None
) -> Scene:
    if obstacle := _obstacle(result, kind):
        raise TreevizError(obstacle)
    graph = _Graph(result, kind, say, theme, (_WIDTH, 190 if kind == "errors" else 300))
    name = say.name(result.tree.schema.target) if title is None else title
    lines = [Style(theme.ink, 16, bold=True).block(name, _WIDTH)]
    for line in (*relation_to_model(result.tree, say), graph.subtitle):
        lines.append(Style(theme.muted).block(line, _WIDTH))
    return _scene(column([*lines, graph.key(), graph.plot()]), _MARGIN, theme)


def curves_in_a_row(result: Evaluation, say: Wording, theme: Theme) -> tuple[Scene, str] | None:
    """Draw the first two curves that apply, side by side for a document, and name them."""
    kinds = [kind for kind in ("errors", "roc", "gains") if not _obstacle(result, kind)][:2]
    if not kinds:
        return None
    width = _WIDTH_IN_A_ROW if len(kinds) > 1 else _WIDTH
    graphs = [_Graph(result, kind, say, theme, (width, 130)) for kind in kinds]
    bold, between = Style(theme.ink, bold=True), 2 * _MARGIN
    keys = [column([bold.block(graph.subtitle, width), graph.key()]) for graph in graphs]
    rows = (flow(each, inf, between) for each in (keys, [graph.plot() for graph in graphs]))
    scene = _TEXT_BLOCK.scaled(_scene(column(list(rows)), _MARGIN / 2, theme))
    return scene, say("comma").join(graph.subtitle for graph in graphs)


def _scene(page: Group, margin: float, theme: Theme) -> Scene:
    size = page.width + 2 * margin, page.height + 2 * margin
    return Scene(*size, theme.paper, (page.at(margin, margin),))


def _obstacle(result: Evaluation, kind: str) -> str | None:
    """Say why this curve cannot be drawn, if it cannot."""
    if kind == "errors":
        return None if result.folds else NO_ERROR_CURVE
    if not result.rows:
        return f"a curve needs rows that have a {result.tree.schema.target}."
    if result.is_regression and (kind == "roc" or not result.by_leaf.has_amounts):
        return (
            "--curve roc is for classes, and gains for classes or for amounts that are never "
            "negative."
        )
    if not (result.is_regression or result.positive):
        return f"--curve {kind} is about one class: name it with --positive."
    if result.ranking_curve("roc" if kind == "roc" else "gains") is None:
        advice = " in one fold. Lower --folds" if result.folds else ""
        return f"--curve {kind} needs both positive and other rows{advice}."
    return None


class _Graph:
    """A graph draws one kind of curve. Positions on its axes run from 0 to 1."""

    def __init__(
        self, result: Evaluation, kind: str, say: Wording, theme: Theme, size: Point
    ) -> None:
        self._result, self._say, self._theme = result, say, theme
        self._width, self._height = size
        self._new, self._training = Stroke(theme.colour(0), 1.8), Stroke(theme.muted, 1.3, True)
        self._marks: list[Mark] = []
        self._key: list[tuple[Path, str]] = []
        names = self._errors() if kind == "errors" else self._ranking(kind)
        self.subtitle, self._y_name, self._x_name = names

    def key(self) -> Group:
        ink = Style(self._theme.ink)
        items = ([Group(_KEY_LINE + 4, 0, (mark,)), ink.cell(name)] for mark, name in self._key)
        return flow((row(item, ink.height + 2) for item in items), self._width, 12)

    def plot(self) -> Group:
        style, width = Style(self._theme.muted), self._width
        above, below = style.block(self._y_name, width), style.block(self._x_name, width, "center")
        plot = Group(width, self._height + 18, tuple(self._marks))
        return column([gap(height=6), above, gap(height=7), plot, below])

    def _ranking(self, kind: str) -> Sequence[str]:
        """Draw the ROC curve or the gains, and name it and its axes."""
        result, say = self._result, self._say
        curve_kind: CurveKind = "roc" if kind == "roc" else "gains"
        ticks = {step / 5: f"{20 * step}%" for step in range(6)}
        self._add_axes(ticks, ticks)
        diagonal = self._points(np.arange(2.0), np.arange(2.0))
        self._add_line(diagonal, Stroke(self._theme.line, 0.9), say("curve_chance"))
        new = say("curve_folds", n=result.folds.count) if result.folds else say("these_rows")
        for score, stroke, name in (
            (result.training, self._training, say("curve_own_rows")),
            (result, self._new, new),
        ):
            if score is None or (curve := score.ranking_curve(curve_kind)) is None:
                continue
            kept = np.unique(np.linspace(0, len(curve[0]) - 1, _MOST_POINTS).round().astype(int))
            if score.auc is not None and kind == "roc":
                name += f"{say('comma')}AUC {say.measure(score.auc)}"
            self._add_line(self._points(curve[0][kept], curve[1][kept]), stroke, name)
        positive = say.label(result.positive or "")
        return [say(f"{kind}_{part}", name=positive) for part in ("subtitle", "y", "x")]

    def _errors(self) -> Sequence[str]:
        """Draw the errors. Leaves run along a logarithmic scale, as the first few matter most."""
        result, curve, say, tree = self._result, self._result.curve, self._say, self._result.tree
        assert result.folds is not None
        power = 0.5 if result.is_regression else 1
        high, low = (curve.cross_validated + sign * curve.standard_error for sign in (1, -1))
        worst = max(high.max(), curve.training.max(), curve.in_use, 0) ** power
        ticks = round_ticks(0, float(worst) or 1)
        most = max(int(curve.leaves[0]), result.leaves, 2)
        sizes = (1, 2, 5) if most < 5000 else (1,)
        leaves = [size * 10**digits for digits in range(10) for size in sizes]
        across = {log(each, most): str(each) for each in leaves if each <= most}
        self._add_axes(across, {tick / ticks[-1]: rounded(tick) for tick in ticks}, inset=8)

        def points(errors: Floats, leaves: Array = curve.leaves) -> tuple[Point, ...]:
            return self._points(np.log(leaves) / log(most), errors.clip(0) ** power / ticks[-1])

        band = blend(self._new.colour, self._theme.paper, 0.16)
        self._marks.insert(0, Path((*points(high), *points(low)[::-1]), None, band))
        validated = say("curve_validated", n=result.folds.count)
        for line, stroke, name in (
            (points(curve.training), self._training, say("curve_training")),
            (points(curve.cross_validated), self._new, validated),
        ):
            self._add_line(line, stroke, name)
            if len(line) <= _MOST_DOTS:
                self._marks += (Box(x - 2, y - 2, 4, 4, stroke.colour, radius=2) for x, y in line)
        [(x, y)] = points(np.array([curve.in_use]), np.array([result.leaves]))
        stem = Path(((x, y), (x, self._height)), Stroke(self._theme.ink, 0.6))
        self._marks += stem, self._diamond(x, y)
        rmse = result.rmse
        error = say.measure(curve.in_use) if rmse is None else say.distance(tree, rmse)
        in_use = say("curve_in_use", leaves=say("leaf_count", n=result.leaves), error=error)
        self._key.append((self._diamond(_KEY_LINE / 2, 0), in_use))
        y_name = say("curve_error_weighted" if tree.growth.class_weight else "curve_error")
        return say("curve_subtitle"), y_name, say("leaves_column")

    def _add_axes(self, across: dict[float, str], up: dict[float, str], inset: float = 0) -> None:
        """Draw the ticks at their positions, with their labels."""
        theme, small, base = self._theme, Style(self._theme.muted, SMALL_SIZE), self._height
        left = max(map(small.width, up.values())) + 4
        right = self._width - small.width(across[max(across)]) / 2
        self._left, self._right = left + inset, right - inset
        for position, label in up.items():
            y = base * (1 - position)
            colour = blend(theme.line, theme.paper, 0.4 if position else 1)
            self._marks.append(Path(((left, y), (right, y)), Stroke(colour, 0.6)))
            self._marks.append(small.cell(label, left - 4, "right").at(0, y - small.height / 2))
        for position, label in across.items():
            x = self._left + position * (self._right - self._left)
            self._marks.append(Path(((x, base), (x, base + 3)), Stroke(theme.line, 0.6)))
            self._marks.append(small.cell(label, 40, "center").at(x - 20, base + 4))

    def _points(self, across: Floats, up: Floats) -> tuple[Point, ...]:
        xs = np.interp(across, (0, 1), (self._left, self._right)).round(2)
        ys = np.interp(up, (0, 1), (self._height, 0)).round(2)
        return tuple(zip(xs.tolist(), ys.tolist(), strict=True))

    def _add_line(self, points: tuple[Point, ...], stroke: Stroke, name: str) -> None:
        """A line lies over those before it, and comes before them in the key."""
        self._marks += [Path(points, stroke)] if len(points) > 1 else []
        self._key.insert(0, (Path(((0, 0), (_KEY_LINE, 0)), stroke), name))

    def _diamond(self, x: float, y: float) -> Path:
        corners = (x - 5, y), (x, y - 5), (x + 5, y), (x, y + 5), (x - 5, y)
        return Path(corners, Stroke(self._theme.ink, 0.9), self._theme.colour(1))
