"""A chart's words give its size, so a figure is fitted before any sample is plotted."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache

import numpy as np

from treeviz.analyse.decision_path import DecisionPath
from treeviz.figure.card.writer import CardWriter
from treeviz.figure.charts.axis import FARTHEST
from treeviz.figure.charts.branches import BranchPlot
from treeviz.figure.charts.threshold import Histogram, Scatter, rival_line
from treeviz.figure.figure import Card
from treeviz.figure.scene.groups import column, flow, gap
from treeviz.figure.scene.marks import Group, Mark
from treeviz.figure.scene.text import BODY_SIZE, Style
from treeviz.figure.themes import Theme
from treeviz.learn.workings import own_candidate, table_of
from treeviz.tree.node import Node
from treeviz.tree.ties import ranked

_MOST_ROWS = 10
_LONGEST_SET = 14
_NARROWEST, _WIDEST = 124, 200
_SHORTEST_AXIS = 85
_WIDEST_SCORES = 172
_BETWEEN_SCORES = 5
_KEY_WIDTH = 12


class Chart:
    """A Chart is the plot of a split's samples, over the scores that decided the split."""

    def __init__(
        self,
        node: Node,
        writer: CardWriter,
        path: DecisionPath | None = None,
        branch_name: Callable[[Node], str] | None = None,
    ) -> None:
        self.node, self.writer, self.table = node, writer, table_of(node.tree)
        self.attribute = node.tree.stored.split.item(node.index)
        self.case = path.row if path and path.part_at(node) else None
        """This table holds the highlighted row, if that comes here."""
        self.threshold = node.threshold if self._has_axis() else None
        self.rows = [] if self.threshold is not None else self._rows(branch_name)
        """Without a threshold, these are the name and the branches of each row."""
        others = (each for each in node.candidates if each.attribute != node.split)
        rival = next((each for each in others if each.eligible), None)
        # A gain ratio cannot be drawn on a curve of gains.
        is_drawn = self.threshold is not None and node.tree.criterion.formula != "ratio"
        self.rival_score = node.decrease_by(rival) if rival and is_drawn else None
        say, self.score_text, self.rival_text = writer.say, "", ""
        if writer.style.shows_target and (chosen := own_candidate(node)):
            heading = writer.headings(node.tree)[-1] if node.mean is None else say("chart_gain")
            self.score_text = f"{heading} {writer.scores(node, chosen)[-1]}"
        if writer.style.shows_target and rival:
            text = f"{say.name(rival.attribute)} {writer.scores(node, rival)[-1]}"
            self.rival_text = text if is_drawn else say("chart_rival", rival=text)

    @property
    def case_number(self) -> float | None:
        """Give the highlighted row's value, if it has one and the chart has an axis for it."""
        if self.case is None or self.threshold is None:
            return None
        value = self.case.column(self.attribute).item()
        return None if np.isnan(value) else float(value)

    def key(self) -> Iterator[str]:
        """Write the lines of a heading that explain the chart."""
        say, tree, boosting = self.writer.say, self.node.tree, self.node.tree.growth.boosting
        if tree.schema.is_regression or tree.samples.is_weighted:
            yield say("chart_means" if tree.schema.is_regression else "chart_weights")
        if self.threshold is not None and (not boosting or boosting.has_gradients):
            yield say("curve_boosted" if boosting else f"curve_{tree.criterion.impurity}")
        if self.rival_score is not None:
            yield say("chart_dashes")

    def least_width(self, text_size: float) -> float:
        style, say, node = Style("", text_size), self.writer.say, self.node
        names = max((style.width(name) for name, _ in self.rows), default=0)
        # Three values stand under an axis, each about as long as the threshold's.
        plot = 2.2 * names if self.rows else 3.2 * style.width(say.threshold(node))
        if node.mean is not None:
            mean = style.width(say.quantity(node.tree, node.mean))
            plot = max(plot, names + _SHORTEST_AXIS) + mean
        rival = _KEY_WIDTH + style.width(self.rival_text)
        one_line = style.width(self.score_text) + _BETWEEN_SCORES + rival
        scores = one_line if one_line <= _WIDEST_SCORES else min(rival, _WIDEST_SCORES)
        return max(min(plot, _WIDEST), scores, _NARROWEST)

    def drawn(self, width: float, theme: Theme, text_size: float = BODY_SIZE) -> Group:
        line = text_size * 1.25
        score = Style(theme.ink, text_size).line(self.score_text, width)
        rival = Style(theme.muted, text_size).line(self.rival_text, width - _KEY_WIDTH)
        if self.rival_text and self.rival_score is not None:
            key = rival_line(_KEY_WIDTH - 2.5, rival.height / 2, theme)
            rival = Group(_KEY_WIDTH + rival.width, rival.height, (key, rival.at(_KEY_WIDTH, 0)))
        spacing = max(width - score.width - rival.width, _BETWEEN_SCORES)
        cells = (cell.at(0, (line - cell.height) / 2) for cell in (score, rival) if cell.marks)
        scores = flow((Group(cell.width, line, (cell,)) for cell in cells), width, spacing)
        case = gap(height=0 if self.case_number is None else line + 1)
        return column([case, self._plot(width, theme, text_size, line), gap(height=1), scores])

    def _plot(self, width: float, theme: Theme, text_size: float, line: float) -> Group:
        has_dots = self.table.schema.is_regression
        # A histogram keeps its shape on a wider card, within limits. Dots need more height.
        usual = min(max(0.19 * width, 29), 44)
        floor = round(1.45 * usual if has_dots else usual)
        height = floor + line + round(0.42 * usual)
        if self.rows:
            # This allows for a row of missing values. Without one, the others spread out.
            height = (len(self.rows) + 1) * line + has_dots * Style("", text_size).height

        def draw() -> Iterator[Mark]:
            if self.rows:
                plot = BranchPlot(self, theme, text_size)
                yield from (plot.strips if has_dots else plot.bars)(width, height)
            else:
                kind = Scatter if has_dots else Histogram
                yield from kind(self, theme, text_size).marks(width, floor, floor + line, height)
            self.node.forget()

        return Group(width, height, _Deferred(draw))

    def _has_axis(self) -> bool:
        # An imported model's threshold past every number only parts the missing from the known.
        if self.node.threshold is None or abs(self.node.threshold) >= FARTHEST:
            return False
        # The samples at a kept split may all lack the number.
        return not np.isnan(self.table.column(self.attribute)[self.node.entries[0]]).all()

    def _rows(self, branch_name: Callable[[Node], str] | None) -> list[tuple[str, list[Node]]]:
        """Each branch has a row. Where they are too many, the lightest share the last."""
        say, children = self.writer.say, self.node.children

        def name_of(branch: Node) -> str:
            """A long set of values is given by its first. The branch itself names them all."""
            name = (branch_name or say.branch)(branch)
            values = branch.condition and branch.condition.value
            if len(name) > _LONGEST_SET and isinstance(values, tuple) and len(values) > 1:
                return f"{say.name(values[0])} +{len(values) - 1}"
            return name

        if len(children) <= _MOST_ROWS:
            return [(name_of(child), [child]) for child in children]
        filled = [child.branch for child in children if not child.is_empty]
        own = set(ranked([child.weight for child in children], filled)[: _MOST_ROWS - 1])
        rest = [child for child in children if child.branch not in own]
        rows = [(name_of(child), [child]) for child in children if child.branch in own]
        return [*rows, (say("more", n=len(rest)), rest)]


class _Deferred:
    """These marks are drawn only when they are painted, since fitting tries many more cards."""

    def __init__(self, draw: Callable[[], Iterable[Mark]]) -> None:
        self._marks = cache(lambda: tuple(draw()))

    def __iter__(self) -> Iterator[Mark]:
        return iter(self._marks())


def with_chart(card: Card, node: Node, writer: CardWriter, path: DecisionPath | None) -> Card:
    """Put a chart in place of a card's bar. It repeats no score that the card lists."""
    chart = Chart(node, writer, path)
    if card.rows:
        chart.score_text = ""
    if len(card.rows) > 1:
        chart.rival_text = ""
    card = card._replace(chart=chart, bar=())
    if writer.style.detail != "summary":
        return card
    number = f"{writer.say('samples')} {card.samples}"
    return card._replace(number=number, samples="", mean=card.mean if card.has_rate else "")
