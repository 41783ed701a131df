"""The frames of growth ask and answer at each split, beside a map of the tree so far."""

from collections.abc import Iterator

from treeviz.figure.card.writer import CardWriter
from treeviz.figure.charts.chart import Chart
from treeviz.figure.charts.layout import chart_marks
from treeviz.figure.figure import Card
from treeviz.figure.scene.marks import Group, Point
from treeviz.figure.steps.frame import Frame, scaled
from treeviz.figure.steps.history import View
from treeviz.figure.steps.panel import node_panel
from treeviz.figure.steps.pruning import validation_change, why_a_leaf
from treeviz.figure.steps.tree_map import TreeMap
from treeviz.figure.subject import Subject
from treeviz.learn.workings import is_pruned_leaf, own_candidate
from treeviz.tree.model import Origin
from treeviz.tree.node import Node
from treeviz.wording.method import raising

_MAP_SHARE = 0.31
_BESIDE_MAP = 21
_CHART_HEIGHT, _CHART_SCALE = 150, 1.2
_LISTED_BRANCHES, _LISTED_CONDITIONS = 6, 3


def growth_frames(
    grown: View, subject: Subject[Node], area: Point, has_charts: bool
) -> Iterator[Frame]:
    writer, theme, (width, height) = subject.writer, subject.theme, area
    cards = {at: subject.card_for(shown) for at, shown in grown.items()}
    # A split that no sample reaches appears with its parent.
    asked = [
        at
        for at, card in cards.items()
        if card.kind == "split" or (card.kind == "leaf" and is_pruned_leaf(grown[at].item))
        if not grown[at].item.is_empty
    ]
    # Pre-pruning works out its accuracies a level at a time.
    asked.sort(key=len if subject.trees[0].growth.prune == "pre" else None)
    map_width, unknown = _MAP_SHARE * width, "?"
    tree_map = TreeMap(cards, theme, (map_width, height - _CHART_HEIGHT * has_charts), unknown)
    for turn, position in enumerate(asked):
        node, left = grown[position].item, width - map_width
        for is_answered in False, True:
            marks = [
                node_panel(node, writer, theme, (left - _BESIDE_MAP, height), is_answered),
                tree_map.drawn(position, set(asked[turn + is_answered :])).at(left, 0),
            ]
            if has_charts and is_answered and node.split:
                chart = chart_marks(Chart(node, writer), map_width / _CHART_SCALE, theme)
                chart = scaled(chart, min(_CHART_SCALE, _CHART_HEIGHT / chart.height))
                marks.append(chart.at(left, height - chart.height))
            statement, *details = (_answer if is_answered else _question)(node, writer)
            yield Frame(statement, details, Group(width, height, tuple(marks)), node)
        node.forget()


def _question(node: Node, writer: CardWriter) -> Iterator[str]:
    """Yield a caption's statement, and then its details."""
    say = writer.say
    yield say("step_ask", n=say.weight(node.n_samples))
    yield say.counts(node.counts)
    yield f"{say.impurity_name(node.tree).capitalize()} {say.impurity(node)}"
    if node.depth:
        yield say("below", path=say.path(node.path, _LISTED_CONDITIONS))


def _answer(node: Node, writer: CardWriter) -> Iterator[str]:
    say, branches = writer.say, node.children
    if node.split is None:
        best = writer.candidate_name(node.candidates[0])
        yield say("step_refused", candidate=best, answer=say.answer(node))
        yield why_a_leaf(node, say)
    else:
        yield _winner(node, writer)
        if node.tree.growth.prune == "pre" and node.accuracies:
            yield say("step_kept", change=validation_change(node, say))
        names = list(map(say.branch, branches[:_LISTED_BRANCHES]))
        names += [say("more", n=len(branches) - len(names))] if len(branches) > len(names) else []
        # A branch's name may contain commas.
        yield say("step_branches", names=say("semicolon").join(names))
    listing = Card("split", "", rows=writer.rows(node, node.candidates))
    yield from writer.mark_meanings([listing], node.tree)


def _winner(node: Node, writer: CardWriter) -> str:
    say, growth, winner = writer.say, node.tree.growth, own_candidate(node)
    name = writer.candidate_name(winner) if winner else say.name(node.split or "")
    if node.is_forced or node.origin == Origin.GIVEN:
        return say("step_forced" if node.is_forced else "step_given", candidate=name)
    if winner is None or node.origin == Origin.IMPORTED or raising(node, say):
        return say("step_splits", candidate=name)
    best = say(f"step_best_{growth.criterion}")
    if any(each.obstacle and each.separates for each in node.candidates):
        best = say("step_best_eligible", best=best)
    phrase = "step_wins"
    if winner.tied:
        phrase = "step_tie_preferred" if node.split in growth.prefer else "step_tie_first"
    return say(phrase, candidate=name, best=best, score=writer.scores(node, winner)[-1])
