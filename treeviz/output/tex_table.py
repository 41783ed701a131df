"""A grid as a LaTeX table that keeps within the page's width."""

import re
from dataclasses import replace
from math import ceil
from typing import NamedTuple

from rich.cells import cell_len

from treeviz.output.tex_text import escape
from treeviz.report.document import BLANK, Grid

# In points.
_TEXT_WIDTH = 480
_COLUMN_GAP = 10.5
_LEAST_ROOM_TO_WRITE = 30
_LINES_KEPT_TOGETHER = 24
_FORM_LINES_ON_A_PAGE = 36
_BAR = re.compile("([█-▏]+)")
_WIDE_LETTER = re.compile("[A-Zmw%&#@≈≤≥<>=+→…]")
_LONG_WORD = re.compile(r"(?<=[!-~]{12})(?=[!-~])")


class _Font(NamedTuple):
    command: str
    letter: float
    """A generous guess at a letter's width."""


_FONTS = (_Font(r"\small", 5.2), _Font(r"\footnotesize", 4.8), _Font(r"\scriptsize", 4.3))
_LETTERS_WORTH_A_LINE = 24


def tex_table(grid: Grid) -> str:
    font, widths, wraps = _measured(grid)
    # Without set widths, a table that runs over pages lines up only when compiled twice.
    most_lines = _FORM_LINES_ON_A_PAGE if grid.is_form else _LINES_KEPT_TOGETHER
    heights = [_lines(row, widths, font) for row in grid.rows]
    is_long = sum(heights) > most_lines
    if not grid.group_starts and max(heights, default=1) > 1:
        # Rows of several lines would run together.
        grid = replace(grid, group_starts=range(1, len(grid.rows)))
    columns = [
        _column(width if wraps[at] or is_long else None, at in grid.number_columns)
        for at, width in enumerate(widths)
    ]

    def line(row: tuple[str, ...], is_strong: bool = False) -> str:
        cells = map(_cell, row, wraps)
        return " & ".join(rf"\textbf{{{c}}}" if is_strong and c else c for c in cells) + r" \\"

    rules = [r"\hline"] * 3 if grid.is_form else [r"\toprule", r"\midrule", r"\bottomrule"]
    head = [rules[0], line(grid.headings), rules[1]]
    body = []
    for at, row in enumerate(grid.rows):
        # A star forbids a new page before the next row.
        star = "*" if is_long and grid.group_starts and at + 1 not in grid.group_starts else ""
        body += [*_rules_above(grid, at), line(row, at in grid.strong_rows) + star]
    layout = f"|{'|'.join(columns)}|" if grid.is_form else "".join(columns)
    setting = font.command + (r"\renewcommand{\arraystretch}{1.55}" if grid.is_form else "")
    if not is_long:
        lines = [rf"\begin{{tabular}}{{{layout}}}", *head, *body, rules[2], r"\end{tabular}\par"]
    else:
        opening = rf"\begin{{longtable}}[l]{{{layout}}}"
        lines = [opening, *head, r"\endhead", *body, rules[2], r"\end{longtable}"]
    return "\n".join([f"{{{setting}", *lines, "}"])


def _rules_above(grid: Grid, row: int) -> list[str]:
    if row in grid.group_starts:
        return [r"\hline" if grid.is_form else r"\specialrule{0.1pt}{1pt}{1pt}"]
    if not grid.is_form or row == 0:
        return []
    # A cell that is filled once for a group stays one tall box.
    last = max((at for at, cell in enumerate(grid.rows[row]) if cell), default=0)
    return [rf"\cline{{2-{last + 1}}}"] if last else []


def _measured(grid: Grid) -> tuple[_Font, list[float], list[bool]]:
    """The largest font that will do, each column's width, and whether its text may wrap."""
    columns = list(zip(grid.headings, *grid.rows, strict=True))
    room = _TEXT_WIDTH - _COLUMN_GAP * len(columns)
    lengths = whole = [max(map(_length, column)) for column in columns]
    if sum(whole) * _FONTS[0].letter > room:
        # Headings wrap before cells do.
        lengths = [max(map(_length, (*heading.split(" "), *cells))) for heading, *cells in columns]
    least = sum(min(length, _LETTERS_WORTH_A_LINE) for length in lengths)
    font = next((font for font in _FONTS if least * font.letter <= room), _FONTS[-1])
    widths = [length * font.letter for length in lengths]
    if grid.is_form:
        widths = [max(width, _LEAST_ROOM_TO_WRITE) for width in widths]
        spare = max(room - sum(widths), 0) / len(widths)
        widths = [width + spare for width in widths]
    widest = _widest(widths, room)
    widths = [min(width, widest) for width in widths]
    wraps = [grid.is_form or w < n * font.letter for w, n in zip(widths, whole, strict=True)]
    return font, widths, wraps


def _lines(row: tuple[str, ...], widths: list[float], font: _Font) -> int:
    cells = zip(row, widths, strict=True)
    return max(ceil(_length(cell) * font.letter / width) if cell else 1 for cell, width in cells)


def _length(text: str) -> float:
    """In letters of average width."""
    return cell_len(text) + 0.6 * len(_WIDE_LETTER.findall(text))


def _widest(widths: list[float], room: float) -> float:
    """The width at which the wider columns must wrap, for all to fit."""
    for done, width in enumerate(sorted(widths)):
        share = room / (len(widths) - done)
        if width > share:
            return share
        room -= width
    return _TEXT_WIDTH


def _column(width: float | None, is_number: bool) -> str:
    if width is None:
        return "r" if is_number else "l"
    return rf">{{\ragged{'left' if is_number else 'right'}\arraybackslash}}p{{{width:.1f}pt}}"


def _cell(text: str, wraps: bool) -> str:
    def words(run: str) -> str:
        # So high a penalty breaks a word only where no line could hold it.
        return r"\penalty9000{}".join(map(escape, _LONG_WORD.split(run) if wraps else [run]))

    if text == BLANK:
        return ""
    return "".join(_bar(run) if _BAR.match(run) else words(run) for run in _BAR.split(text))


def _bar(blocks: str) -> str:
    """Each character after the full block is an eighth narrower."""
    length = sum(1 - (ord(block) - ord("█")) / 8 for block in blocks)
    return rf"\rule{{{length / 2:.3f}em}}{{1.2ex}}"
