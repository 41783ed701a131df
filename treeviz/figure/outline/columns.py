"""Each column of an outline has a width, and draws its own cells."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from treeviz.figure.figure import Figure, depths_of
from treeviz.figure.outline.rows import OutlineRow, ScoreCell
from treeviz.figure.scene.marks import Align, Box, Group, Mark, Stroke
from treeviz.figure.scene.swatches import class_bar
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
        name, rows = self._say("outline_answer"), self._rows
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
