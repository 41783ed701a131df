"""The frames of growth ask and answer at each split, beside a map of the tree so far."""

from collections.abc import Iterator

from treeviz.figure.card.writer import CardWriter
from treeviz.figure.charts.chart import Chart
from treeviz.figure.figure import Card
from treeviz.figure.scene.layout import Extent, Position, lay_out
from treeviz.figure.scene.marks import Box, Group, Mark, Path, Point, Stroke
from treeviz.figure.scene.text import Style
from treeviz.figure.scene.tree import elbow
from treeviz.figure.steps.frame import Frame, one_line, scaled
from treeviz.figure.steps.history import NodePosition, View, parents_of
from treeviz.figure.steps.panel import node_panel
from treeviz.figure.steps.pruning import validation_change, why_pruned
from treeviz.figure.subject import Subject
from treeviz.figure.themes import Theme
from treeviz.learn.workings import is_pruned_leaf, own_candidate
from treeviz.tree.model import Origin
from treeviz.tree.node import Node
from treeviz.wording.method import raising

_MAP_SHARE = 0.31
_BESIDE_MAP = 21
_CHART_HEIGHT, _CHART_SCALE = 150, 1.2
_LISTED_BRANCHES, _LISTED_CONDITIONS = 6, 3
_PITCH = 64
_WIDEST_LEVEL = 110
_LARGEST_TEXT, _SMALLEST_TEXT = 14, 8
_LINK = 0.16
"""The branches take this share of each level's width."""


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
    map_width = _MAP_SHARE * width
    tree_map = TreeMap(cards, theme, (map_width, height - _CHART_HEIGHT * has_charts))
    for turn, position in enumerate(asked):
        node, left = grown[position].item, width - map_width
        for is_answered in False, True:
            marks = [
                node_panel(node, writer, theme, (left - _BESIDE_MAP, height), is_answered),
                tree_map.drawn(position, set(asked[turn + is_answered :])).at(left, 0),
            ]
            if has_charts and is_answered and node.split:
                chart = Chart(node, writer).drawn(map_width / _CHART_SCALE, theme)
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
        yield why_pruned(node, say)
    else:
        yield _winner(node, writer)
        if node.tree.growth.prune == "pre" and node.verdict:
            yield say("step_kept", change=validation_change(node, say))
        names = list(map(say.branch, branches[:_LISTED_BRANCHES]))
        names += [say("more", n=len(branches) - len(names))] if len(branches) > len(names) else []
        # A branch's name may contain commas.
        yield say("step_branches", names=say("semicolon").join(names))
    yield from writer.mark_meanings(writer.rows(node, node.candidates), node.tree)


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


class TreeMap:
    """A map shows the tree so far, from left to right. Each node stays where it first appears."""

    def __init__(self, cards: dict[NodePosition, Card], theme: Theme, size: Point) -> None:
        """Lay out the grown tree once. A node that is still to split has the title "?"."""
        self._cards, self._theme, self._size = cards, theme, size
        laid_out = lay_out([Extent(_PITCH, 0, 0)] * len(cards), parents_of(list(cards)), 0)
        squeeze = min(size[1] / (max(each.centre for each in laid_out) + _PITCH / 2), 0.8)
        depths = [len(position) - len(next(iter(cards))) for position in cards]
        level = min(size[0] / (max(depths) + 1 - _LINK), _WIDEST_LEVEL)
        self._width = level * (1 - _LINK)
        self._text = min(_PITCH * squeeze / 2.8, self._width / 4, _LARGEST_TEXT)
        # A branch's name stands above its node.
        self._points = {
            position: (depth * level, each.centre * squeeze + self._text / 2)
            for position, depth, each in zip(cards, depths, laid_out, strict=True)
        }

    def drawn(self, focus: NodePosition, unanswered: set[NodePosition]) -> Group:
        theme, width, height = self._theme, self._width, 1.5 * self._text
        lines: list[Mark] = []
        nodes: list[Mark] = []
        for position, card in self._cards.items():
            if not unanswered.isdisjoint(position[:depth] for depth in range(len(position))):
                continue
            if position in unanswered:
                card = Card("split", "?", branch=card.branch, flow=1)
            (x, y), (fill, border, ink, _) = self._points[position], theme.colours_of(card)
            box = Box(x, y - height / 2, width, height, fill, 3, border)
            nodes += [box._replace(x=x + 2, y=box.y + 2)] if card.hides else []
            nodes.append(box._replace(fill=theme.ink) if position == focus else box)
            colour = theme.paper if position == focus else ink
            style = Style(colour, self._text, bold=card.kind == "split")
            title = one_line(card.title, style, (width - 2, height), least=_SMALLEST_TEXT)
            nodes.append(title.at(x + 1, box.y))
            if position and (parent := self._points.get(position[:-1])):
                style = Style(theme.muted, 0.9 * self._text)
                label = one_line(card.branch, style, (width, style.height), "left", _SMALLEST_TEXT)
                nodes.append(label.at(x, box.y - label.height))
                start, is_on_path = parent[0] + width, focus[: len(position)] == position
                points = elbow((parent[1], start), Position(y, x, (start + x) / 2))
                stroke = Stroke(theme.ink, 1.8) if is_on_path else Stroke(theme.line, 1)
                path = Path(tuple((along, across) for across, along in points), stroke, None, True)
                lines.insert(len(lines) if is_on_path else 0, path)
        return Group(*self._size, (*lines, *nodes))
