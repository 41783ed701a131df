"""A map shows the tree so far, from left to right. Each node stays where it first appears."""

from treeviz.figure.figure import Card
from treeviz.figure.scene.layout import Extent, Position, lay_out
from treeviz.figure.scene.marks import Box, Group, Mark, Path, Point, Stroke
from treeviz.figure.scene.text import Style
from treeviz.figure.scene.tree import elbow
from treeviz.figure.steps.frame import one_line
from treeviz.figure.steps.history import NodePosition, parents_of
from treeviz.figure.themes import Theme

_PITCH = 64
_WIDEST_LEVEL = 110
_LARGEST_TEXT, _SMALLEST_TEXT = 14, 8
_LINK = 0.16
"""The branches take this share of each level's width."""


class TreeMap:
    def __init__(
        self, cards: dict[NodePosition, Card], theme: Theme, size: Point, unknown: str
    ) -> None:
        """Lay out the grown tree once. A node that is still to split has the title `unknown`."""
        self._cards, self._theme, self._size, self._unknown = cards, theme, size, unknown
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
                card = Card("split", self._unknown, branch=card.branch, flow=1)
            (x, y), (fill, border, ink, _) = self._points[position], theme.appearance(card)
            box = Box(x, y - height / 2, width, height, fill, 3, border)
            nodes += [box._replace(x=x + 2, y=box.y + 2)] if card.hides else []
            nodes.append(box._replace(fill=theme.ink) if position == focus else box)
            style = Style(
                theme.paper if position == focus else ink, self._text, card.kind == "split"
            )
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
