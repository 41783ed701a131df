"""Text is measured, wrapped and stacked in lines.

Widths come from a fixed table, so that a layout never depends on a machine's fonts. They are added
with fsum, since sum rounds differently from Python 3.12 on.
"""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator
from functools import cache, lru_cache
from math import fsum
from typing import NamedTuple

from treeviz.base.text import visible
from treeviz.figure.scene.groups import SLACK, column, gap
from treeviz.figure.scene.marks import Align, Group, Text

# Advance widths of Arial and Helvetica, in hundredths of the font size.
_REGULAR = {
    **{19: "'", 22: "ijl", 26: "|", 28: " !,./:;I[\\]ft", 33: "()-`r{}“”²", 35: '"', 39: "*"},
    **{47: "^", 50: "Jcksvxyz", 56: "#$0123456789?L_abdeghnopqu–≤≥±≈", 58: "+<=>~×α−", 61: "FTZ"},
    **{67: "&ABEKPSVXY", 72: "CDHNRUw", 78: "GOQ∈", 83: "Mm", 89: "%", 94: "W", 101: "@→…"},
}
_BOLD = {
    **{28: "ijl", 33: "!:;[]ft", 39: "r{}", 47: '"', 50: "“”", 56: "Jcksvxy"},
    **{61: "?Lbdghnopqu", 72: "&ABK", 78: "w", 89: "m"},
}
_WIDTHS = {char: width / 100 for width, chars in _REGULAR.items() for char in chars}
_BOLD_WIDTHS = _WIDTHS | {char: width / 100 for width, chars in _BOLD.items() for char in chars}
# A machine without Arial draws with Noto Sans CJK, whose letters and signs run wider.
_LETTER_SLACK = 1.1
_FULL_WIDTH_IN_NOTO = "≤≥±×≈∈“”"
_UNKNOWN_WIDTH = 0.8
# What a line does not break within: a few set phrases, a Chinese character with the mark after
# it, or a word.
_WORD = re.compile(
    r"\s*(?:\+\d+ more|另 \d+ 个[，}]?|[^\s：，]+ [≤<=≥>] [^\s，]+，?|\d+ changes?\b|"
    r"(?:gain|ratio|Gini|decrease) \d\S*|"
    r"[\u4e00-\u9fff][，。、；：！？）,}]?|[^\s\u4e00-\u9fff，]+，?|，)"
)
# Part of a number would be read as another number.
_NUMBER_OR_CHARACTER = re.compile(r"-?\d+(?:[.,]\d+)*(?:e-?\d+)?|.", re.DOTALL)
_FEWEST_WITH_AN_END = 10


@cache
def _known_width(char: str, bold: bool) -> float | None:
    if unicodedata.combining(char):
        return 0
    if unicodedata.east_asian_width(char) in "WF":
        return 1.0 if unicodedata.category(char) != "So" else None
    return (_BOLD_WIDTHS if bold else _WIDTHS).get(unicodedata.normalize("NFD", char)[0])


@cache
def _char_width(char: str, bold: bool) -> float:
    width = _known_width(char, bold)
    if width is None:
        return 1.3 if unicodedata.category(char) == "So" else _UNKNOWN_WIDTH
    if char in _FULL_WIDTH_IN_NOTO:
        return 1.0
    return width * _LETTER_SLACK if char.isalpha() and width != 1 else width


@lru_cache(maxsize=8192)
def text_width(text: str, size: float, bold: bool = False) -> float:
    """Return the width to leave for a text, whichever font draws it."""
    return size * fsum(_char_width(char, bold) for char in text) * (1.04 if bold else 1) + 1


@lru_cache(maxsize=4096)
def drawn_width(text: str, size: float, bold: bool) -> float | None:
    """Return a text's width in Arial, or None for a script that the table does not cover."""
    widths = [width for char in text if (width := _known_width(char, bold)) is not None]
    return size * fsum(widths) if len(widths) == len(text) else None


BODY_SIZE = 10
SMALL_SIZE = 9
_LEADING = 1.4
# Capitals look centred on a line whose middle is this far above their baseline.
_HALF_CAPITAL = 0.36
_ANCHORS = {"left": 0, "center": 0.5, "right": 1}


class Style(NamedTuple):
    colour: str
    size: float = BODY_SIZE
    bold: bool = False

    @property
    def height(self) -> float:
        return self.size * _LEADING

    # Cards repeat the same few texts, and a cached Style holds nothing large.
    @lru_cache(maxsize=8192)  # noqa: B019
    def width(self, text: str) -> float:
        return text_width(visible(text), self.size, self.bold) if text else 0

    def wrap(self, text: str, width: float) -> list[str]:
        text, width, lines = visible(text), width + SLACK, [""]
        if self.width(text) <= width:
            return [text] if text.strip() else []
        for word in _WORD.findall(text):
            for piece in [word] if self.width(word.strip()) <= width else self._broken(word, width):
                if lines[-1] and self.width(lines[-1] + piece) > width:
                    lines.append("")
                lines[-1] += piece if lines[-1] else piece.lstrip()
        return [line for line in lines if line.strip()]

    def _broken(self, word: str, width: float) -> Iterator[str]:
        """Break what is too long for a line at its spaces and hyphens, or else anywhere."""
        # A minus sign stays with its digits.
        for part in re.split(r"(?<=[_/–])|(?<=-)(?!\d)|(?= )", word):
            yield from [part] if self.width(part) <= width else part

    @lru_cache(maxsize=4096)  # noqa: B019
    def cell(self, text: str, width: float | None = None, align: Align = "left") -> Group:
        """Set one line of text, in its own width unless given another."""
        width = self.width(text) if width is None else width
        if not text.strip():
            return gap(width)
        x, baseline = width * _ANCHORS[align], self.height / 2 + _HALF_CAPITAL * self.size
        mark = Text(x, baseline, visible(text), self.size, self.colour, self.bold, align)
        return Group(width, self.height, (mark,))

    def elided(self, text: str, most_width: float) -> str:
        """Shorten a text from its middle, since long names tend to differ at their ends."""
        if self.width(text) <= most_width + SLACK:
            return text
        pieces = _NUMBER_OR_CHARACTER.findall(text)

        def keeping(count: int) -> str:
            # Of a very short text, the start tells more than two scraps would.
            tail = count // 3 if count >= _FEWEST_WITH_AN_END else 0
            start, end = pieces[: count - tail], pieces[len(pieces) - tail :]
            return f"{''.join(start).rstrip()}…{''.join(end)}"

        def is_too_wide(count: int) -> bool:
            return self.width(keeping(count)) > most_width

        return keeping(bisect_left(range(1, len(pieces)), True, key=is_too_wide))

    def line(self, text: str, most_width: float, align: Align = "left") -> Group:
        """Set one line of text, in its own width, and shorten it if that is too much."""
        return self.cell(self.elided(text, most_width), None, align)

    def wrapped(self, text: str, most_width: float) -> Group:
        """Set text from the left, in the width of its longest line."""
        lines = self.wrap(text, most_width)
        return self.cell(lines[0]) if len(lines) == 1 else column(map(self.cell, lines))

    def block(self, text: str, width: float, align: Align = "left") -> Group:
        """Set text in as many lines as it needs, within exactly this width."""
        if self.width(text) <= width:
            return self.cell(text, width, align)
        return column(self.cell(line, width, align) for line in self.wrap(text, width))
