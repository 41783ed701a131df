"""The columns of scores: one for each attribute, shaded, with the winner outlined."""

import re
from collections.abc import Iterator, Sequence

from treeviz.figure.outline.columns import CHIP_HEIGHT, ROW_HEIGHT, Column, Content, centred
from treeviz.figure.outline.lines import Cell, Line
from treeviz.figure.scene.marks import Box, Group, Mark, Stroke
from treeviz.figure.scene.stack import SMALL_SIZE, Style
from treeviz.figure.themes import Theme, blend
from treeviz.wording.wording import Wording

_WIDEST_NAME = 62


def score_columns(content: Content, say: Wording, theme: Theme) -> Iterator[Column]:
    for name in content.attributes:
        cells = [line.cells.get(name) for line in content.lines]
        yield _column(say.name(name), cells, content.is_tight, theme)
    if content.has_others:
        cells = [_best_other(line, content.attributes) for line in content.lines]
        yield _column(say("outline_others"), cells, content.is_tight, theme)


def scores_height(line: Line) -> float:
    """A win rate stands under its score."""
    has_rates = any(cell.win_rate for cell in line.cells.values())
    return 2 * ROW_HEIGHT - 2 if has_rates else ROW_HEIGHT


def _best_other(line: Line, with_columns: Sequence[str]) -> Cell | None:
    """A forced or raised winner need not rank first, and must still show."""
    others = [cell for name, cell in line.cells.items() if name not in with_columns]
    return next((cell for cell in others if cell.wins), others[0] if others else None)


def _column(title: str, cells: Sequence[Cell | None], is_tight: bool, theme: Theme) -> Column:
    plain, bold = Style(theme.muted, SMALL_SIZE), Style(theme.ink, SMALL_SIZE, bold=True)
    score = max((bold.room(_text(cell)) for cell in cells if cell), default=0)
    word = max(map(plain.room, re.split(r"(?<=[-_/ ])", title)))
    width = score + 7 if is_tight else max(score + 8, min(word, _WIDEST_NAME) + 4)
    return Column(title, width, "center", lambda at, theme: _drawn(cells[at], width, theme))


def _drawn(cell: Cell | None, width: float, theme: Theme) -> Group:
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


def _text(cell: Cell) -> str:
    return f"({cell.score})" if cell.is_barred else cell.score
