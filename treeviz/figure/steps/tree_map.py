"""A map shows the tree so far, from left to right. Each node stays where it first appears."""

from collections.abc import Iterable

from treeviz.figure.scene.layout import Extent, Position, lay_out
from treeviz.figure.scene.marks import Box, Group, Mark, Path, Point, Stroke
from treeviz.figure.scene.text import Style
from treeviz.figure.scene.tree import elbow
from treeviz.figure.steps.history import NodePosition, parents_of
from treeviz.figure.steps.marks import one_line
from treeviz.figure.steps.script import Step
from treeviz.figure.themes import Theme

_PITCH = 64
_WIDEST_LEVEL = 110
_LARGEST_TEXT, _SMALLEST_TEXT = 14, 8
_LINK = 0.16
"""The branches take this share of each level's width."""


class TreeMap:
    def __init__(self, positions: Iterable[NodePosition], theme: Theme, size: Point) -> None:
        """Lay out the map once, for the `positions` of the fully grown tree."""
        ordered, (width, height) = sorted(positions), size
        laid_out = lay_out([Extent(_PITCH, 0, 0)] * len(ordered), parents_of(ordered), 0)
        squeeze = min(height / (max(each.centre for each in laid_out) + _PITCH / 2), 0.8)
        depths = [len(position) - len(ordered[0]) for position in ordered]
        level = min(width / (max(depths) + 1 - _LINK), _WIDEST_LEVEL)
        self._theme, self._size, self._width = theme, size, level * (1 - _LINK)
        self._text = min(_PITCH * squeeze / 2.8, self._width / 4, _LARGEST_TEXT)
        # A branch's name stands above its node.
        self._points = {
            position: (depth * level, each.centre * squeeze + self._text / 2)
            for position, depth, each in zip(ordered, depths, laid_out, strict=True)
        }

    def drawn(self, step: Step) -> Group:
        theme, width, height = self._theme, self._width, 1.5 * self._text
        lines: list[Mark] = []
        nodes: list[Mark] = []
        for position, card in sorted(step.cards.items()):
            (x, y), is_focus = self._points[position], position == step.focus
            appearance, top = theme.appearance(card), y - height / 2
            border = appearance.border
            if card.hides:
                nodes.append(Box(x + 2, top + 2, width, height, appearance.fill, 3, border))
            nodes.append(
                Box(x, top, width, height, theme.ink if is_focus else appearance.fill, 3, border)
            )
            style = Style(
                theme.paper if is_focus else appearance.ink, self._text, card.kind == "split"
            )
            title = one_line(card.title, style, width - 2, "center", _SMALLEST_TEXT)
            nodes.append(title.at(x + 1, y - title.height / 2))
            if position and (parent := self._points.get(position[:-1])):
                style = Style(theme.muted, 0.9 * self._text)
                label = one_line(card.branch, style, width, least=_SMALLEST_TEXT)
                nodes.append(label.at(x, top - label.height))
                start = parent[0] + width
                points = elbow((parent[1], start), Position(y, x, (start + x) / 2))
                is_on_path = step.focus is not None and step.focus[: len(position)] == position
                stroke = Stroke(theme.ink, 1.8) if is_on_path else Stroke(theme.line, 1)
                path = Path(tuple((along, across) for across, along in points), stroke, None, True)
                lines.insert(len(lines) if is_on_path else 0, path)
        return Group(*self._size, (*lines, *nodes))
