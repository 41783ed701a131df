"""A chart's words give its size, so a figure is fitted before any sample is plotted."""

from collections.abc import Callable, Iterator

import numpy as np

from treeviz.analyse.decision_path import DecisionPath
from treeviz.base.errors import TreevizError
from treeviz.figure.card.writer import CardWriter
from treeviz.figure.charts.axis import FARTHEST
from treeviz.figure.figure import Card
from treeviz.learn.workings import own_candidate
from treeviz.table.table import Table
from treeviz.tree.node import Node
from treeviz.tree.ties import ranked
from treeviz.tree.tree import Tree

_MOST_ROWS = 10
_LONGEST_SET = 14


class Chart:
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
            yield say(f"curve_{tree.criterion.impurity}")
        if self.rival_score is not None:
            yield say("chart_dashes")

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


def with_chart(card: Card, node: Node, writer: CardWriter, path: DecisionPath | None) -> Card:
    """Put a chart in place of a card's bar. It repeats no score that the card lists."""
    chart = Chart(node, writer, path)
    if card.rows:
        chart.score_text, chart.rival_text = "", "" if len(card.rows) > 1 else chart.rival_text
    card = card._replace(chart=chart, bar=())
    if writer.style.detail != "summary":
        return card
    number = f"{writer.say('samples')} {card.samples}"
    return card._replace(number=number, samples="", mean=card.mean if card.has_rate else "")


def table_of(tree: Tree) -> Table:
    if tree.table is None:
        raise TreevizError(
            "--charts needs the table: a saved tree does not keep its samples' attributes."
        )
    return tree.table
