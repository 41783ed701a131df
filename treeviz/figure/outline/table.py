"""An OutlineTable sets the columns side by side under their names, and joins the rows by lines."""

from collections.abc import Iterator
from math import fsum

from treeviz.figure.outline.columns import (
    INDENT,
    ROW_HEIGHT,
    FactColumns,
    OutlineColumn,
    OutlineContent,
    score_columns,
    scores_height,
    wrapped,
)
from treeviz.figure.outline.rows import OutlineRow
from treeviz.figure.scene.heading import heading
from treeviz.figure.scene.marks import Box, Branch, Group, Mark, Path, PlacedCard, Scene, Stroke
from treeviz.figure.scene.text import SMALL_SIZE, Stack, Style
from treeviz.figure.themes import Theme
from treeviz.wording.wording import Wording

_GAP = 6
_LEAST_REMARK = 110


class OutlineTable:
    """The table's size is known at once, and its marks are made only for a scene."""

    def __init__(self, content: OutlineContent, say: Wording, theme: Theme, margin: float) -> None:
        self._content, self._say, self._theme, self._margin = content, say, theme, margin
        self._small = Style(theme.muted, SMALL_SIZE)
        self._facts = FactColumns(content, say, theme)
        self._scores = list(score_columns(content, say, theme))
        self._scores_left = fsum(column.width + _GAP for column in self._facts.before_scores)
        self._scores_width = fsum(column.width for column in self._scores)
        if content.shows_working and any(row.card.remarks for row in content.rows):
            self._scores_width = max(self._scores_width, _LEAST_REMARK)
        self._inner_width = self._scores_left + self._scores_width + self._facts.folded.width
        self.width = self._inner_width + 2 * margin

    @property
    def height(self) -> float:
        body = fsum(map(self._row_height, range(len(self._content.rows))))
        return self._top().height + body + 2 * self._margin

    def scene(self) -> Scene:
        margin, top, parents = self._margin, self._top(), self._content.figure.parents
        cards: list[PlacedCard] = []
        y = margin + top.height
        for at, (row, parent) in enumerate(zip(self._content.rows, parents, strict=True)):
            face = self._row(at, row).at(margin, y)
            branch = None if parent is None else self._guide(at, parent, cards[parent].face, face)
            cards.append(PlacedCard(face, self._theme.appearance(row.card), branch))
            y += face.height
        return Scene(
            self.width, y + margin, self._theme.paper, (top.at(margin, margin),), tuple(cards)
        )

    def _remark(self, row: OutlineRow) -> Group:
        """A remark stands under the scores, if there are any."""
        drop = scores_height(row) - 2 if row.cells and self._scores else 0
        if not (row.card.remarks and self._content.shows_working):
            return Group(0, drop + 2)
        text = wrapped(row.card.remarks[0], self._small, self._scores_width - 4)
        return Group(text.width, text.height + drop, (text.at(0, drop),))

    def _row_height(self, at: int) -> float:
        row, theme = self._content.rows[at], self._theme
        wrapping = self._facts.conditions, self._facts.answers
        return max(
            self._remark(row).height, *(column.draw(at, theme).height for column in wrapping)
        )

    def _row(self, at: int, row: OutlineRow) -> Group:
        theme, height = self._theme.behind(row.card), self._row_height(at)
        marks: list[Mark] = []
        if row.card.emphasis == "strong":
            marks.append(
                Box(-3, 0.5, self._inner_width + 6, height - 1, None, 3, Stroke(theme.line, 0.8))
            )
        marks += [column.draw(at, theme).at(x, 0) for x, column in self._placed()]
        marks.append(self._remark(row).at(self._scores_left + 4, 0))
        return Group(self._inner_width, height, tuple(marks))

    def _placed(self) -> Iterator[tuple[float, OutlineColumn]]:
        x = 0.0
        for columns, gap in (self._facts.before_scores, _GAP), (self._scores, 0):
            for column in columns:
                yield x, column
                x += column.width + gap
        yield self._inner_width - self._facts.folded.width, self._facts.folded

    def _top(self) -> Group:
        """Draw the figure's heading, and then those of the columns."""
        content, small, stack = self._content, self._small, Stack(self._inner_width)
        stack.add(heading(content.figure, self._theme, self._inner_width))
        stack.space(4)
        if self._scores:
            title = self._say("outline_scores", score=content.score_name)
            over = Stack(self._scores_width)
            over.text(title, small._replace(colour=self._theme.ink), "center")
            stack.add(Group(stack.width, over.height, (over.group().at(self._scores_left, 0),)))
        stack.add(self._column_names())
        stack.space(1)
        stack.shade(0.6, self._theme.line, radius=0)
        stack.space(3)
        return stack.group()

    def _column_names(self) -> Group:
        """Draw each name above its column. In a tight table, every other one stands higher."""
        staggered = self._scores if self._content.is_tight else []
        names: list[tuple[Group, bool]] = []
        for x, column in self._placed():
            # A staggered name reaches to the middle of each neighbour, which is higher or lower.
            is_high = column in staggered[::2]
            reach = min(column.width / 2 - 2, self._inner_width - x - column.width)
            reach = reach if is_high or column in staggered[:-1] else 0
            name = Stack(column.width + 2 * reach)
            name.text(column.heading, self._small, column.align)
            names.append((name.group().at(x - reach, 0), is_high))
        low = max((name.height for name, is_high in names if not is_high), default=0)
        high = max((name.height for name, is_high in names if is_high), default=0)
        marks: list[Mark] = []
        for group, is_high in names:
            marks.append(group.at(group.x, high + (0 if is_high else low) - group.height))
            if is_high:
                leader = (group.centre[0], high), (group.centre[0], high + low)
                marks.append(Path(leader, Stroke(self._theme.line, 0.5)))
        return Group(self._inner_width, low + high, tuple(marks))

    def _guide(self, at: int, parent: int, above: Group, face: Group) -> Branch:
        left = self._margin + next(x for x, c in self._placed() if c is self._facts.conditions)
        x, y = left + self._facts.depths[parent] * INDENT + 2, face.y + ROW_HEIGHT / 2
        text = self._facts.conditions.draw(parent, self._theme)
        points = (x, above.y + text.height - 1), (x, y), (x, y), (x + INDENT - 4, y)
        is_strong = self._content.rows[at].card.emphasis == "strong"
        stroke = Stroke(self._theme.ink, 1.2) if is_strong else Stroke(self._theme.line, 0.7)
        return Branch(parent, Path(points, stroke), Group(0, 0).at(x, y))
