"""An OutlineTable sets its columns side by side under their names, and joins its rows by lines."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from math import fsum
from typing import NamedTuple

from treeviz.figure.figure import Figure, depths_of
from treeviz.figure.outline.rows import OutlineRow, ScoreCell
from treeviz.figure.scene.card import class_bar
from treeviz.figure.scene.heading import heading
from treeviz.figure.scene.marks import (
    Align,
    Box,
    Branch,
    Group,
    Mark,
    Path,
    PlacedCard,
    Scene,
    Stroke,
)
from treeviz.figure.scene.text import SMALL_SIZE, Stack, Style
from treeviz.figure.themes import Theme, blend
from treeviz.wording.wording import Wording

ROW_HEIGHT = 16
CHIP_HEIGHT = 13
"""A chip is the coloured ground behind an answer or a score."""


@dataclass(frozen=True)
class OutlineContent:
    figure: Figure
    rows: Sequence[OutlineRow]
    attributes: Sequence[str]
    """These attributes have a column, in the table's order."""
    has_others: bool
    """One more column has the best of the other attributes."""
    score_name: str
    answer_name: str
    shows_working: bool
    shows_ids: bool
    is_tight: bool
    """Conditions wrap sooner and names overlap their columns, so that more columns fit."""


class OutlineColumn(NamedTuple):
    heading: str
    width: float
    align: Align
    draw: Callable[[int, Theme], Group]
    """This draws the cell of the row with a given index."""


def centred(group: Group) -> Group:
    return Group(group.width, ROW_HEIGHT, (group.at(0, (ROW_HEIGHT - group.height) / 2),))


def wrapped(text: str, style: Style, width: float, align: Align = "left") -> Group:
    """Set a text one row high, and higher by each further line."""
    stack, padding = Stack(width), (ROW_HEIGHT - style.height) / 2
    stack.space(padding)
    stack.text(text, style, align)
    return Group(width, max(stack.height + padding, ROW_HEIGHT), tuple(stack.marks))


INDENT = 8
_BAR, _TIGHT_BAR = 44, 28
_WIDEST_CONDITION, _TIGHT_CONDITION = 150, 104
_WIDEST_ANSWER = 90
_WIDEST_TEXT = 110


class FactColumns:
    def __init__(self, content: OutlineContent, say: Wording, theme: Theme) -> None:
        self._content, self._rows, self._say = content, content.rows, say
        self._small = Style(theme.muted, SMALL_SIZE)
        self._bold = Style(theme.ink, SMALL_SIZE, bold=True)
        self.depths = depths_of(content.figure.parents)
        self.conditions, self.answers = self._conditions(), self._answers()
        self.before_scores = list(self._before_scores())
        self.folded = self._texts(say("outline_folded"), [row.card.hides for row in self._rows])

    def _before_scores(self) -> Iterator[OutlineColumn]:
        content, rows, captions = self._content, self._rows, self._content.figure.captions
        if content.shows_working:
            yield self._texts("#", [row.card.number for row in rows])
        yield from (self.conditions, self.answers, self._bars())
        if any(row.card.is_shaded for row in rows):
            yield self._texts(captions.mean, [row.card.mean for row in rows], is_faint=False)
        yield self._texts("n", [row.card.samples for row in rows], is_faint=False)
        if content.shows_working:
            yield self._texts(captions.impurity, [row.card.impurity for row in rows])
        if content.shows_ids:
            yield self._texts(captions.ids, [row.card.ids for row in rows], "left")

    def _texts(
        self, name: str, texts: Sequence[str], align: Align = "right", is_faint: bool = True
    ) -> OutlineColumn:
        """A text that is too long is cut short. With no texts, the column has no width."""
        small = self._small
        widest = min(max(map(small.width, texts)), _WIDEST_TEXT)
        width = max(widest, small.width(name)) if any(texts) else 0

        def draw(at: int, theme: Theme) -> Group:
            style = small if is_faint else small._replace(colour=theme.ink)
            text, *overflow = style.wrap(texts[at], width) or [""]
            if overflow:
                text = style.wrap(texts[at], width - style.width("…"))[0] + "…"
            return centred(style.cell(text, width, align))

        return OutlineColumn(name if width else "", width, align, draw)

    def _conditions(self) -> OutlineColumn:
        name, rows = self._say("outline_branch"), self._rows
        most = _TIGHT_CONDITION if self._content.is_tight else _WIDEST_CONDITION
        styles = [self._bold._replace(bold=row.is_open) for row in rows]
        ends = (
            depth * INDENT + min(style.width(row.card.branch), most)
            for depth, style, row in zip(self.depths, styles, rows, strict=True)
        )
        width = max(self._small.width(name), *ends)

        def draw(at: int, theme: Theme) -> Group:
            indent, style = self.depths[at] * INDENT, styles[at]._replace(colour=theme.ink)
            text = wrapped(rows[at].card.branch, style, width - indent)
            return Group(width, text.height, (text.at(indent, 0),))

        return OutlineColumn(name, width, "left", draw)

    def _answers(self) -> OutlineColumn:
        name, rows = self._content.answer_name, self._rows
        widest = max(self._bold.width(row.card.title) for row in rows if not row.is_open)
        width = max(min(widest, _WIDEST_ANSWER) + 8, self._small.width(name))

        def draw(at: int, theme: Theme) -> Group:
            card, spare = rows[at].card, ROW_HEIGHT - CHIP_HEIGHT
            if rows[at].is_open:
                return Group(width, ROW_HEIGHT)
            style = self._bold._replace(colour=theme.muted if card.kind == "empty" else theme.ink)
            text = wrapped(card.title, style, width - 8, "center")
            chip = Box(0, spare / 2, width, text.height - spare, None, 3)
            if card.colour is None or card.kind == "empty":
                chip = chip._replace(stroke=Stroke(theme.line, 0.6, is_dashed=True))
            else:
                fill = blend(theme.colour(card.colour), theme.paper, 2 * theme.tint)
                if card.strength is not None:
                    fill = theme.addition(card.colour, card.strength)
                chip = chip._replace(fill=fill)
            return Group(width, text.height, (chip, text.at(4, 0)))

        return OutlineColumn(name, width, "center", draw)

    def _bars(self) -> OutlineColumn:
        width = _TIGHT_BAR if self._content.is_tight else _BAR

        def draw(at: int, theme: Theme) -> Group:
            return centred(class_bar(self._rows[at].card.bar, width, theme))

        return OutlineColumn("", width, "left", draw)


_WIDEST_NAME = 62


def score_columns(content: OutlineContent, say: Wording, theme: Theme) -> Iterator[OutlineColumn]:
    for name in content.attributes:
        cells = [row.cells.get(name) for row in content.rows]
        yield _column(say.name(name), cells, content.is_tight, theme)
    if content.has_others:
        cells = [_best_other(row, content.attributes) for row in content.rows]
        yield _column(say("outline_others"), cells, content.is_tight, theme)


def scores_height(row: OutlineRow) -> float:
    """A win rate stands under its score."""
    has_rates = any(cell.win_rate for cell in row.cells.values())
    return 2 * ROW_HEIGHT - 2 if has_rates else ROW_HEIGHT


def _best_other(row: OutlineRow, with_columns: Sequence[str]) -> ScoreCell | None:
    """A forced or raised winner need not rank first, and must still show."""
    others = [cell for name, cell in row.cells.items() if name not in with_columns]
    return next((cell for cell in others if cell.wins), others[0] if others else None)


def _column(
    title: str, cells: Sequence[ScoreCell | None], is_tight: bool, theme: Theme
) -> OutlineColumn:
    plain, bold = Style(theme.muted, SMALL_SIZE), Style(theme.ink, SMALL_SIZE, bold=True)
    score = max((bold.width(_text(cell)) for cell in cells if cell), default=0)
    word = max(map(plain.width, re.split(r"(?<=[-_/ ])", title)))
    width = score + 7 if is_tight else max(score + 8, min(word, _WIDEST_NAME) + 4)
    return OutlineColumn(title, width, "center", lambda at, theme: _drawn(cells[at], width, theme))


def _drawn(cell: ScoreCell | None, width: float, theme: Theme) -> Group:
    if cell is None:
        return Group(width, ROW_HEIGHT)
    shade = blend(theme.line, theme.paper, 0.08 + 0.5 * cell.strength**1.5)
    chip = Box(1.5, (ROW_HEIGHT - CHIP_HEIGHT) / 2, width - 3, CHIP_HEIGHT, shade, 2.5)
    if cell.wins:
        chip = chip._replace(stroke=Stroke(theme.ink, 1))
    elif cell.is_tied:
        chip = chip._replace(stroke=Stroke(theme.ink, 0.6, is_dashed=True))
    is_near = cell.wins or (cell.strength > 0.5 and not cell.is_barred)
    style = Style(theme.ink if is_near else theme.muted, SMALL_SIZE, cell.wins)
    text = centred(style.cell(_text(cell), width, "center"))
    marks: list[Mark] = [text] if cell.is_barred else [chip, text]
    if cell.win_rate:
        rate = style._replace(bold=False).cell(cell.win_rate, width, "center")
        marks.append(rate.at(0, ROW_HEIGHT - 1))
    return Group(width, ROW_HEIGHT, tuple(marks))


def _text(cell: ScoreCell) -> str:
    return f"({cell.score})" if cell.is_barred else cell.score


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
        if any(
            row.card.is_disputed or (content.shows_working and row.card.remarks)
            for row in content.rows
        ):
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
            body = self._row(at, row).at(margin, y)
            branch = None if parent is None else self._guide(at, parent, cards[parent].body, body)
            cards.append(PlacedCard(body, self._theme.appearance(row.card), branch))
            y += body.height
        return Scene(
            self.width, y + margin, self._theme.paper, (top.at(margin, margin),), tuple(cards)
        )

    def _remark(self, row: OutlineRow) -> Group:
        """A remark stands under the scores, if there are any."""
        drop = scores_height(row) - 2 if row.cells and self._scores else 0
        if not (row.card.remarks and (self._content.shows_working or row.card.is_disputed)):
            return Group(0, drop + 2)
        style = Style(self._theme.ink, SMALL_SIZE, True) if row.card.is_disputed else self._small
        text = wrapped(row.card.remarks[0], style, self._scores_width - 4)
        return Group(text.width, text.height + drop, (text.at(0, drop),))

    def _row_height(self, at: int) -> float:
        row, theme = self._content.rows[at], self._theme
        wrapping = self._facts.conditions, self._facts.answers
        return max(
            self._remark(row).height, *(column.draw(at, theme).height for column in wrapping)
        )

    def _row(self, at: int, row: OutlineRow) -> Group:
        theme, height = self._theme.on_card(row.card), self._row_height(at)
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

    def _guide(self, at: int, parent: int, above: Group, body: Group) -> Branch:
        left = self._margin + next(x for x, c in self._placed() if c is self._facts.conditions)
        x, y = left + self._facts.depths[parent] * INDENT + 2, body.y + ROW_HEIGHT / 2
        text = self._facts.conditions.draw(parent, self._theme)
        points = (x, above.y + text.height - 1), (x, y), (x, y), (x + INDENT - 4, y)
        is_strong = self._content.rows[at].card.emphasis == "strong"
        stroke = Stroke(self._theme.ink, 1.2) if is_strong else Stroke(self._theme.line, 0.7)
        return Branch(parent, Path(points, stroke), Group(0, 0).at(x, y))
