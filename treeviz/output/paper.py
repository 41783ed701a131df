"""The formats for paper share their page breaks, the fitting of tables, and scripts' patterns."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from math import ceil

from treeviz.figure.scene.text import text_width
from treeviz.report.document import BLANK, Block, Heading, Paragraph, Space, Tabular

CHINESE = re.compile(r"[\u3000-\u9fff\uff00-\uffef]")
_RIGHT_TO_LEFT = "[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]"
_WITHIN_A_NAME = "(?: ?[-0-9'\"/_\u200c\u200d]+ ?| )"
RIGHT_TO_LEFT_WORDS = re.compile(f"({_RIGHT_TO_LEFT}+(?:{_WITHIN_A_NAME}{_RIGHT_TO_LEFT}+)*)")

# These lengths are in points.
TEXT_WIDTH, CELL_PADDING = 481.9, 4
_TABLE_SIZES = (9, 8, 7)
_WIDEST_UNWRAPPED = 100
_LINES_KEPT_TOGETHER, _FORM_LINES_ON_A_PAGE = 24, 36
# A blank, and each block of a bar, take as much room as these texts do.
_AS_WIDE = str.maketrans({BLANK: "0.000", "█": "H"})


def title_of(blocks: Sequence[Block]) -> str:
    return next((block.text for block in blocks if isinstance(block, Heading)), "")


def with_page_breaks(blocks: Sequence[Block]) -> Iterator[tuple[Block, bool]]:
    """Give each block, and whether it must stay on a page with the next.

    A line stays with the table or space below it, and a verdict with its grounds.
    """
    for block, following in zip_longest(blocks, blocks[1:]):
        if isinstance(block, Tabular):
            yield block, block.is_form and isinstance(following, Paragraph)
        elif isinstance(block, Paragraph) and isinstance(following, Paragraph):
            yield block, "strong" in (block.tone, following.tone)
        else:
            yield block, isinstance(block, Paragraph) and isinstance(following, Tabular | Space)


class TableLayout:
    """A table gets the largest text in which only its headings and its long cells need to wrap."""

    def __init__(self, grid: Tabular, font_width: float) -> None:
        """The font is `font_width` times as wide as Arial."""

        def width(text: str) -> float:
            scaled = self.size * font_width
            return text_width(text.translate(_AS_WIDE), scaled, bold=True) + 2 * CELL_PADDING

        columns = list(zip(grid.headings, *grid.rows, strict=True))
        for size in _TABLE_SIZES:
            self.size = size
            unbroken = ((*heading.split(" "), *cells) for heading, *cells in columns)
            least = [min(max(map(width, texts)), _WIDEST_UNWRAPPED) for texts in unbroken]
            if sum(least) <= TEXT_WIDTH:
                break
        full = [max(map(width, column)) for column in columns]
        self.widths = _widened(_widened([0] * len(columns), least), full)
        if grid.is_form:
            self.widths = _widened(self.widths, [TEXT_WIDTH] * len(columns))
        self.wraps = [given < wanted for given, wanted in zip(self.widths, full, strict=True)]
        lines = [
            max(ceil(width(cell) / given) for cell, given in zip(row, self.widths, strict=True))
            for row in grid.rows
        ]
        most = _FORM_LINES_ON_A_PAGE if grid.is_form else _LINES_KEPT_TOGETHER
        self.is_long = sum(lines) > most
        """A long table may run over pages."""
        has_tall_rows = sum(lines) > len(lines)
        self.ruled_rows = grid.group_starts or (range(1, len(lines)) if has_tall_rows else ())
        """These have a line above them. Rows of several lines would run together without."""


def _widened(widths: Sequence[float], wanted: Sequence[float]) -> list[float]:
    """Share out the rest of the page. Columns that want little get all of it."""
    widths, count = list(widths), len(widths)
    for done, at in enumerate(sorted(range(count), key=lambda at: wanted[at] - widths[at])):
        widths[at] = min(wanted[at], widths[at] + (TEXT_WIDTH - sum(widths)) / (count - done))
    return widths
