"""The table of a card's candidates: a name, a mark, a bar, and a column for each heading."""

from math import fsum

from treeviz.figure.model import Card, Row
from treeviz.figure.scene.marks import Box, Group
from treeviz.figure.scene.stack import SMALL_SIZE, Stack, Style, gap
from treeviz.figure.themes import Theme, blend

_WIDEST_NAME = 150
_BAR_WIDTH = 30
_BAR_HEIGHT = 4
_INSET = 3


class CandidateTable:
    def __init__(self, card: Card, theme: Theme, caption: str) -> None:
        self._card, self._theme = card, theme
        self._small = small = Style(theme.muted, SMALL_SIZE)
        self._caption = small.cell(caption)
        rows = [(row, self._style(row)) for row in card.rows]
        self._mark = max(small.room(row.mark) + 4 if row.mark else 0 for row in card.rows)
        self._bar = _BAR_WIDTH if any(row.bar is not None for row in card.rows) else 0
        self._values = []
        for at, heading in enumerate(card.headings):
            # The first heading may reach back over the bar.
            needed = small.room(heading) - (0 if at else self._bar + self._mark)
            self._values.append(max(needed, *(s.room(row.values[at]) for row, s in rows)) + 5)
        name = min(max(style.room(row.name) for row, style in rows), _WIDEST_NAME) + 4
        headings = self._caption.width + small.room(card.headings[0]) + 6
        first = max(name + self._mark + self._bar + self._values[0], headings)
        self.least_width = first + fsum(self._values[1:]) + 2 * _INSET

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
        name = stack.width - 2 * _INSET - self._mark - self._bar - fsum(self._values)
        first, *others = style.wrap(row.name, name - 3) or [""]
        if row.wins:
            stack.shade((1 + len(others)) * style.height, self._theme.wash)
        values = [
            style.cell(text, width, "right")
            for text, width in zip(row.values, self._values, strict=True)
        ]
        mark = self._small.cell(row.mark, self._mark)
        cells = [gap(_INSET), style.cell(first, name), mark, self._gain_bar(row), *values]
        stack.line(cells, style.height)
        for line in others:
            stack.line([gap(_INSET), style.cell(line)], style.height)

    def _style(self, row: Row) -> Style:
        colour = self._theme.ink if row.wins or row.contends else self._theme.muted
        return Style(colour, bold=row.wins)

    def _gain_bar(self, row: Row) -> Group:
        if row.bar is None:
            return gap(self._bar)
        theme = self._theme
        track = blend(theme.line, theme.wash, 0.4) if row.wins else theme.wash
        parts = [Box(0, 0, self._bar, _BAR_HEIGHT, track)]
        if row.bar > 0:
            fill = theme.ink if row.wins else theme.line
            parts.append(Box(0, 0, row.bar * self._bar, _BAR_HEIGHT, fill))
        return Group(self._bar, _BAR_HEIGHT, tuple(parts))
