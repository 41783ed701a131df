"""The table of a card's candidates: a name, a mark, a bar, and a column for each heading."""

import re
from math import fsum

from treeviz.figure.model import Card, Row
from treeviz.figure.scene.marks import Box, Group
from treeviz.figure.scene.stack import Stack, Style, gap
from treeviz.figure.themes import Theme, blend

_WIDEST_NAME = 150
_BAR_WIDTH = 30
_BAR_HEIGHT = 4
_INSET = 3
_INDENT = 8
_SPACING = 4
_SLACK = 0.01
_WIDEST_VALUES = 190
_BEFORE_VALUES = re.compile(r"(?<= in) (?=\{)|(?<= ∈) (?=\{)|(?<= =) ")


class CandidateTable:
    def __init__(self, card: Card, theme: Theme, caption: str, small_size: float) -> None:
        self._card, self._theme = card, theme
        self._small = small = Style(theme.muted, small_size)
        self._caption = small.cell(caption)
        rows = [(row, self._style(row)) for row in card.rows]
        self._bar = _BAR_WIDTH if any(row.bar is not None for row in card.rows) else 0
        self._values = []
        for at, heading in enumerate(card.headings):
            # The first heading may reach back over the bar.
            needed = small.room(heading) - (0 if at else self._bar)
            self._values.append(max(needed, *(s.room(row.values[at]) for row, s in rows)) + 5)
        parts = [(row, style, *_name_parts(row.name, style)) for row, style in rows]
        name = max(
            min(style.room(start), _WIDEST_NAME) + self._mark_width(row) + self._bar_width(row)
            for row, style, start, _ in parts
        )
        below = min(max(style.room(rest) for _, style, _, rest in parts), _WIDEST_VALUES)
        headings = self._caption.width + small.room(card.headings[0]) + 6
        first = max(name + self._values[0], headings)
        self.least_width = max(first + fsum(self._values[1:]), _INDENT + below) + 2 * _INSET

    def arranged(self, width: float) -> Group:
        stack, small = Stack(width), self._small
        stack.space(3)
        stack.shade(0.7, self._theme.wash, radius=0)
        stack.space(2)
        first = width - 2 * _INSET - self._caption.width - fsum(self._values[1:])
        headings = [
            small.cell(text, room, "right")
            for text, room in zip(self._card.headings, [first, *self._values[1:]], strict=True)
        ]
        stack.line([gap(_INSET), self._caption, *headings], small.height)
        for row in self._card.rows:
            self._add_row(stack, row)
        for line in small.wrap(self._card.more_rows, width - _INSET):
            stack.line([gap(_INSET), small.cell(line)], small.height)
        return stack.group()

    def _add_row(self, stack: Stack, row: Row) -> None:
        style = self._style(row)
        beside = self._mark_width(row) + self._bar_width(row) + fsum(self._values)
        name = stack.width - 2 * _INSET - beside
        fits = style.room(row.name) <= name + _SLACK
        start, rest = (row.name, "") if fits else _name_parts(row.name, style)
        first, *others = style.wrap(start, name) or [""]
        others += style.wrap(rest, stack.width - 2 * _INSET - _INDENT)
        if row.wins:
            stack.shade((1 + len(others)) * style.height, self._theme.wash)
        values = [
            style.cell(text, width, "right")
            for text, width in zip(row.values, self._values, strict=True)
        ]
        stack.line([gap(_INSET), style.cell(first, name), *self._aside(row), *values], style.height)
        for line in others:
            stack.line([gap(_INSET + _INDENT), style.cell(line)], style.height)

    def _aside(self, row: Row) -> list[Group]:
        """The mark and the bar."""
        between = _SPACING if self._bar_width(row) else 0
        mark = self._small.cell(row.mark, self._mark_width(row) - between, "right")
        return [mark, gap(between), self._gain_bar(row)]

    def _mark_width(self, row: Row) -> float:
        return self._small.room(row.mark) + 2 * _SPACING if row.mark else _SPACING

    def _bar_width(self, row: Row) -> float:
        """The mark of a candidate with no gain takes the place of its empty bar."""
        return 0 if row.mark and not (row.bar or row.wins or row.contends) else self._bar

    def _style(self, row: Row) -> Style:
        colour = self._theme.ink if row.wins or row.contends else self._theme.muted
        return Style(colour, bold=row.wins)

    def _gain_bar(self, row: Row) -> Group:
        if row.bar is None or not self._bar_width(row):
            return gap(self._bar_width(row))
        theme = self._theme
        track = blend(theme.line, theme.wash, 0.4) if row.wins else theme.wash
        parts = [Box(0, 0, self._bar, _BAR_HEIGHT, track)]
        if row.bar > 0:
            fill = theme.ink if row.wins else theme.line
            parts.append(Box(0, 0, row.bar * self._bar, _BAR_HEIGHT, fill))
        return Group(self._bar, _BAR_HEIGHT, tuple(parts))


def _name_parts(name: str, style: Style) -> tuple[str, str]:
    """A long division puts its values on a line of their own, which has the card's whole width."""
    start, *values = _BEFORE_VALUES.split(name, maxsplit=1)
    return (start, values[0]) if values and style.room(name) > _WIDEST_NAME else (name, "")
