"""The rows of an outline, measured into columns and drawn."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from math import fsum
from typing import NamedTuple

from treeviz.figure.model import Captions, Figure
from treeviz.figure.outline.lines import Cell, Line
from treeviz.figure.scene.classes import class_bar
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
from treeviz.figure.scene.stack import SMALL_SIZE, Stack, Style
from treeviz.figure.themes import Theme, blend
from treeviz.wording.wording import Wording

_ROW = 16
_CHIP = 13
_INDENT = 8
_GAP = 6
_BAR, _TIGHT_BAR = 44, 28
_WIDEST_CONDITION, _TIGHT_CONDITION = 150, 104
_WIDEST_ANSWER = 90
_WIDEST_IDS = 110
_WIDEST_NAME = 62
_LEAST_REMARK = 110
_OTHERS = ""


@dataclass(frozen=True)
class Content:
    figure: Figure
    lines: Sequence[Line]
    attributes: Sequence[str]
    """Those with a column, in the table's order."""
    has_others: bool
    """Whether one more column has the best of the other attributes."""
    score_name: str
    answer_name: str
    shows_working: bool
    shows_ids: bool
    is_tight: bool
    """Whether conditions wrap sooner and names overlap their columns, to make room for more."""


class _Column(NamedTuple):
    heading: str
    width: float
    align: Align
    draw: Callable[[int, Line, Theme], Group]


class OutlineTable:
    """Its size is known at once, and its marks are made only if the scene is asked for."""

    def __init__(self, content: Content, say: Wording, theme: Theme, margin: float) -> None:
        self._content, self._say, self._theme, self._margin = content, say, theme, margin
        self._small = Style(theme.muted, SMALL_SIZE)
        self._depths: list[int] = []
        for parent in content.figure.parents:
            self._depths.append(0 if parent is None else self._depths[parent] + 1)
        self._conditions, self._answers = self._condition_column(), self._answer_column()
        self._facts = list(self._fact_columns(content.figure.captions))
        self._scores = list(self._score_columns())
        self._scores_left = fsum(column.width + _GAP for column in self._facts)
        self._scores_width = fsum(column.width for column in self._scores)
        if content.shows_working and any(line.remark for line in content.lines):
            self._scores_width = max(self._scores_width, _LEAST_REMARK)
        self._folded = self._text_column(say("outline_folded"), lambda line: line.folded, "right")
        self._inner_width = self._scores_left + self._scores_width + self._folded.width
        self.width = self._inner_width + 2 * margin

    @property
    def height(self) -> float:
        rows = fsum(map(self._row_height, range(len(self._content.lines))))
        return self._top().height + rows + 2 * self._margin

    def scene(self) -> Scene:
        margin, top, parents = self._margin, self._top(), self._content.figure.parents
        cards: list[PlacedCard] = []
        y = margin + top.height
        for at, (line, parent) in enumerate(zip(self._content.lines, parents, strict=True)):
            face = self._row(at, line).at(margin, y)
            branch = None if parent is None else self._guide(at, parent, cards[parent].face, face)
            cards.append(PlacedCard(face, self._theme.look(line.card), branch))
            y += face.height
        return Scene(
            self.width, y + margin, self._theme.paper, (top.at(margin, margin),), tuple(cards)
        )

    def _fact_columns(self, captions: Captions) -> Iterator[_Column]:
        content, say = self._content, self._say
        if content.shows_working:
            yield self._text_column("#", lambda line: line.number, "right")
        yield self._conditions
        yield self._answers
        bar = _TIGHT_BAR if content.is_tight else _BAR
        yield _Column(
            "", bar, "left", lambda _, line, theme: _centred(class_bar(line.card.bar, bar, theme))
        )
        yield self._text_column("n", lambda line: line.samples, "right", is_faint=False)
        if content.shows_working:
            yield self._text_column(captions.impurity, lambda line: line.impurity, "right")
        if content.shows_ids:
            yield self._text_column(say("ids"), lambda line: line.ids, "left", most=_WIDEST_IDS)

    @property
    def _bold(self) -> Style:
        return Style(self._theme.ink, SMALL_SIZE, bold=True)

    def _text_column(
        self,
        name: str,
        text_of: Callable[[Line], str],
        align: Align,
        is_faint: bool = True,
        most: float = 200,
    ) -> _Column:
        small, texts = self._small, list(map(text_of, self._content.lines))
        width = max(min(max(map(small.room, texts)), most), small.room(name)) if any(texts) else 0

        def draw(_: int, line: Line, theme: Theme) -> Group:
            style = small if is_faint else small._replace(colour=theme.ink)
            first, *others = style.wrap(text_of(line), width) or [""]
            text = f"{style.wrap(text_of(line), width - style.room('…'))[0]}…" if others else first
            return _centred(style.cell(text, width, align))

        return _Column(name if width else "", width, align, draw)

    def _condition_column(self) -> _Column:
        name, lines = self._say("outline_branch"), self._content.lines
        most = _TIGHT_CONDITION if self._content.is_tight else _WIDEST_CONDITION
        width = max(
            self._small.room(name),
            *(
                depth * _INDENT + min(self._condition_style(line).room(line.condition), most)
                for depth, line in zip(self._depths, lines, strict=True)
            ),
        )

        def draw(at: int, line: Line, theme: Theme) -> Group:
            indent, style = self._depths[at] * _INDENT, self._condition_style(line)
            text = _wrapped(line.condition, style._replace(colour=theme.ink), width - indent)
            return Group(width, text.height, (text.at(indent, 0),))

        return _Column(name, width, "left", draw)

    def _condition_style(self, line: Line) -> Style:
        return self._bold._replace(bold=line.is_open)

    def _answer_column(self) -> _Column:
        name, lines = self._content.answer_name, self._content.lines
        widest = max(self._bold.room(line.card.title) for line in lines if not line.is_open)
        width = max(min(widest, _WIDEST_ANSWER) + 8, self._small.room(name))
        return _Column(name, width, "center", self._answer)

    def _answer(self, _: int, line: Line, theme: Theme) -> Group:
        card, width = line.card, self._answers.width
        if line.is_open:
            return Group(width, _ROW)
        style = self._bold._replace(colour=theme.muted if card.kind == "empty" else theme.ink)
        text = _wrapped(card.title, style, width - 8, "center")
        chip = Box(0, (_ROW - _CHIP) / 2, width, text.height - (_ROW - _CHIP), None, 3)
        if card.colour is None or card.kind == "empty":
            chip = chip._replace(stroke=Stroke(theme.line, 0.6, is_dashed=True))
        else:
            chip = chip._replace(fill=blend(theme.colour(card.colour), theme.paper, 2 * theme.tint))
        return Group(width, text.height, (chip, text.at(4, 0)))

    def _score_columns(self) -> Iterator[_Column]:
        content = self._content
        for name in [*content.attributes, _OTHERS] if content.has_others else content.attributes:
            title = self._say("outline_others") if name == _OTHERS else self._say.name(name)
            cells = [self._cell_of(line, name) for line in content.lines]
            texts = max((self._bold.room(_cell_text(cell)) for cell in cells if cell), default=0)
            words = max(map(self._small.room, re.split(r"(?<=[-_/ ])", title)))
            width = texts + 7 if content.is_tight else max(texts + 8, min(words, _WIDEST_NAME) + 4)
            yield _Column(title, width, "center", self._cell_drawer(cells, width))

    def _cell_of(self, line: Line, name: str) -> Cell | None:
        if name != _OTHERS:
            return line.cells.get(name)
        others = [cell for each, cell in line.cells.items() if each not in self._content.attributes]
        return min(others, key=lambda cell: not cell.wins, default=None)

    def _cell_drawer(
        self, cells: Sequence[Cell | None], width: float
    ) -> Callable[[int, Line, Theme], Group]:
        def draw(at: int, _: Line, theme: Theme) -> Group:
            cell = cells[at]
            if cell is None:
                return Group(width, _ROW)
            shade = blend(theme.line, theme.paper, 0.08 + 0.5 * cell.strength**1.5)
            stroke = Stroke(theme.ink, 1 if cell.wins else 0.6, is_dashed=not cell.wins)
            box = Box(1.5, (_ROW - _CHIP) / 2, width - 3, _CHIP, shade, 2.5)
            box = box._replace(stroke=stroke) if cell.wins or cell.is_tied else box
            is_near = cell.wins or (cell.strength > 0.5 and not cell.is_barred)
            style = Style(theme.ink if is_near else theme.muted, SMALL_SIZE, cell.wins)
            text = _centred(style.cell(_cell_text(cell), width, "center"))
            marks: tuple[Mark, ...] = (text,) if cell.is_barred else (box, text)
            if cell.stability:
                share = style._replace(bold=False).cell(cell.stability, width, "center")
                marks += (share.at(0, _ROW - 1),)
            return Group(width, _ROW, marks)

        return draw

    def _remark(self, line: Line) -> Group:
        """In place of the scores, or under them."""
        drop = _scores_height(line) - 2 if line.cells and self._scores else 0
        if not (line.remark and self._content.shows_working):
            return Group(0, drop + 2)
        text = _wrapped(line.remark, self._small, self._scores_width - 4)
        return Group(text.width, text.height + drop, (text.at(0, drop),))

    def _row_height(self, at: int) -> float:
        line, theme = self._content.lines[at], self._theme
        wrapping = self._conditions, self._answers
        return max(
            self._remark(line).height, *(column.draw(at, line, theme).height for column in wrapping)
        )

    def _row(self, at: int, line: Line) -> Group:
        theme, height = self._theme.behind(line.card), self._row_height(at)
        marks: list[Mark] = []
        if line.card.emphasis == "strong":
            marks.append(
                Box(-3, 0.5, self._inner_width + 6, height - 1, None, 3, Stroke(theme.line, 0.8))
            )
        marks += [column.draw(at, line, theme).at(x, 0) for x, column in self._placed()]
        marks.append(self._remark(line).at(self._scores_left + 4, 0))
        return Group(self._inner_width, height, tuple(marks))

    def _placed(self) -> Iterator[tuple[float, _Column]]:
        x = 0.0
        for columns, gap in (self._facts, _GAP), (self._scores, 0):
            for column in columns:
                yield x, column
                x += column.width + gap
        yield self._inner_width - self._folded.width, self._folded

    def _top(self) -> Group:
        """The figure's heading, and then those of the columns."""
        content, small, stack = self._content, self._small, Stack(self._inner_width)
        stack.add(heading(content.figure, self._theme, self._inner_width))
        stack.space(4)
        if self._scores:
            title, over = (
                self._say("outline_scores", score=content.score_name),
                Stack(self._scores_width),
            )
            over.text(title, small._replace(colour=self._theme.ink), "center")
            stack.add(Group(stack.width, over.height, (over.group().at(self._scores_left, 0),)))
        stack.add(self._column_names())
        stack.space(1)
        stack.shade(0.6, self._theme.line, radius=0)
        stack.space(3)
        return stack.group()

    def _column_names(self) -> Group:
        """Each just above its column. In a tight table, every other attribute's stands higher."""
        staggered = self._scores if self._content.is_tight else []
        names: list[tuple[Group, bool]] = []
        for x, column in self._placed():
            # A staggered name reaches to the middle of each neighbour, which is in the other tier.
            is_high = column in staggered[::2]
            reach = min(column.width / 2 - 2, self._inner_width - x - column.width)
            reach = reach if is_high or column in staggered[:-1] else 0
            name = Stack(column.width + 2 * reach)
            name.text(column.heading, self._small, column.align)
            names.append((name.group().at(x - reach, 0), is_high))
        low, high = (
            max((n.height for n, is_high in names if is_high == tier), default=0)
            for tier in (False, True)
        )
        marks: list[Mark] = []
        for group, is_high in names:
            marks.append(group.at(group.x, high + (0 if is_high else low) - group.height))
            if is_high:
                leader = (group.centre[0], high), (group.centre[0], high + low)
                marks.append(Path(leader, Stroke(self._theme.line, 0.5)))
        return Group(self._inner_width, low + high, tuple(marks))

    def _guide(self, at: int, parent: int, above: Group, face: Group) -> Branch:
        left = self._margin + next(x for x, c in self._placed() if c is self._conditions)
        x, y = left + self._depths[parent] * _INDENT + 2, face.y + _ROW / 2
        text = self._conditions.draw(parent, self._content.lines[parent], self._theme)
        points = (x, above.y + text.height - 1), (x, y), (x, y), (x + _INDENT - 4, y)
        is_strong = self._content.lines[at].card.emphasis == "strong"
        stroke = Stroke(self._theme.ink, 1.2) if is_strong else Stroke(self._theme.line, 0.7)
        return Branch(parent, Path(points, stroke), Group(0, 0).at(x, y))


def _scores_height(line: Line) -> float:
    """A share of resamples stands under its score."""
    return 2 * _ROW - 2 if any(cell.stability for cell in line.cells.values()) else _ROW


def _cell_text(cell: Cell) -> str:
    return f"({cell.score})" if cell.is_barred else cell.score


def _centred(group: Group) -> Group:
    return Group(group.width, _ROW, (group.at(0, (_ROW - group.height) / 2),))


def _wrapped(text: str, style: Style, width: float, align: Align = "left") -> Group:
    """One row high, and higher by each further line."""
    stack, padding = Stack(width), (_ROW - style.height) / 2
    stack.space(padding)
    stack.text(text, style, align)
    return Group(width, max(stack.height + padding, _ROW), tuple(stack.marks))
