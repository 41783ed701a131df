"""Charts are put on a figure's cards, or drawn alone for one node."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from treeviz.analyse.decision_path import DecisionPath
from treeviz.base.errors import TreevizError
from treeviz.figure.card.writer import CardWriter
from treeviz.figure.charts.axis import FARTHEST
from treeviz.figure.charts.marks import chart_marks
from treeviz.figure.charts.model import Chart, Plot
from treeviz.figure.charts.plots import NodeSamples, branch_plot, branch_rows, threshold_plot
from treeviz.figure.figure import Card, Figure
from treeviz.figure.scene.marks import Group
from treeviz.figure.scene.text import BODY_SIZE
from treeviz.figure.themes import Theme
from treeviz.learn.workings.candidate import own_candidate
from treeviz.tree.candidates import Candidate
from treeviz.tree.tree import Node, Tree
from treeviz.wording.wording import Wording


def node_chart(node: Node, width: float, theme: Theme, writer: CardWriter) -> Group | None:
    """Draw one node's chart. There is none for a leaf, or without the table."""
    if node.split is None or node.tree.table is None:
        return None
    chart = _blank_chart(node, writer)._replace(plot=plot_of(node, writer))
    return chart_marks(chart, width, theme, BODY_SIZE)


def check_tables(trees: Sequence[Tree]) -> None:
    if any(tree.table is None for tree in trees):
        raise TreevizError(
            "--charts needs the table: a saved tree does not keep its samples' attributes."
        )


def with_blank_chart(
    card: Card, node: Node, writer: CardWriter, path: DecisionPath | None = None
) -> Card:
    """Put a chart with no plot in place of a card's bar. It repeats no score that is listed."""
    chart = _blank_chart(node, writer)
    if chart.threshold and path and path.part_at(node):
        chart = chart._replace(has_case=path.has_value(str(node.split)))
    if card.rows:
        chart = chart._replace(score="", rival="" if len(card.rows) > 1 else chart.rival)
    card = card._replace(chart=chart, bar=())
    if writer.style.detail == "summary":
        card = card._replace(number=f"{writer.say('samples')} {card.samples}", samples="", mean="")
        return writer.target.at_least(card, [node], writer.say)
    return card


def with_plots(
    figure: Figure, nodes: Sequence[Node], writer: CardWriter, path: DecisionPath | None
) -> Figure:
    """Fill each card's blank chart with its node's plot."""
    cards = [
        card._replace(chart=card.chart and card.chart._replace(plot=plot_of(node, writer, path)))
        for card, node in zip(figure.cards, nodes, strict=True)
    ]
    return replace(figure, cards=cards)


def with_chart_key(figure: Figure, trees: Sequence[Tree], say: Wording) -> Figure:
    charts = [card.chart for card in figure.cards if card.chart]
    lines = []
    if any(chart.is_regression for chart in charts):
        lines.append(say("chart_means"))
    elif charts and any(tree.samples.is_weighted for tree in trees):
        lines.append(say("chart_weights"))
    boosting = trees[0].growth.boosting
    if any(chart.threshold for chart in charts) and (not boosting or boosting.has_gradients):
        lines += dict.fromkeys(say(f"curve_{tree.criterion.impurity}") for tree in trees)
    if any(chart.has_rival_line for chart in charts):
        lines.append(say("chart_dashes"))
    return replace(figure, subtitles=(*figure.subtitles, *lines))


def plot_of(node: Node, writer: CardWriter, path: DecisionPath | None = None) -> Plot:
    assert node.tree.table is not None
    case = path.row if path and path.part_at(node) else None
    samples, threshold = NodeSamples(node, node.tree.table, writer, case), _threshold(node)
    if threshold is None:
        plot: Plot = branch_plot(samples)
    else:
        chosen, rival = own_candidate(node), _rival(node)
        assert chosen is not None
        plot = threshold_plot(samples, chosen, threshold, _on_curve(node, rival))
    node.forget()
    return plot


def _blank_chart(node: Node, writer: CardWriter) -> Chart:
    say, has_threshold = writer.say, _threshold(node) is not None
    chosen, rival = own_candidate(node), _rival(node)
    has_line, score, versus = has_threshold and _on_curve(node, rival) is not None, "", ""
    if chosen and writer.style.shows_target:
        heading = writer.headings(node.tree)[-1] if node.mean is None else say("chart_gain")
        score = f"{heading} {writer.scores(node, chosen)[-1]}"
    if rival and writer.style.shows_target:
        versus = f"{say.name(rival.attribute)} {writer.scores(node, rival)[-1]}"
        versus = versus if has_line else say("chart_rival", rival=versus)
    return Chart(
        () if has_threshold else tuple(row.name for row in branch_rows(node, say)),
        say.threshold(node) if has_threshold else "",
        "" if node.mean is None else say.quantity(node.tree, node.mean),
        score,
        versus,
        has_line,
    )


def _threshold(node: Node) -> float | None:
    """Give the threshold if there is an axis to draw it on."""
    threshold, table = node.threshold, node.tree.table
    # An imported model's threshold past every number only parts the missing from the known.
    if threshold is None or abs(threshold) >= FARTHEST or table is None:
        return None
    # The samples at a kept split may all lack the number.
    values = table.column(node.tree.stored.split.item(node.index))[node.entries[0]]
    return None if np.isnan(values).all() else threshold


def _rival(node: Node) -> Candidate | None:
    """Find the best of the other candidates that could have won."""
    others = (each for each in node.candidates if each.attribute != node.split)
    return next((each for each in others if each.eligible), None)


def _on_curve(node: Node, rival: Candidate | None) -> float | None:
    """Give a rival's height on the curve of gains, where a gain ratio cannot be drawn."""
    if rival is None or node.tree.criterion.formula == "ratio":
        return None
    return node.decrease_by(rival)
