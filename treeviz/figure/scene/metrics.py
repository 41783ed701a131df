"""Text widths from a fixed table, so that a layout never depends on a machine's fonts.

Widths are added with fsum, since sum rounds differently from Python 3.12 on.
"""

import re
import unicodedata
from functools import cache, lru_cache
from math import fsum

# Advance widths of Arial and Helvetica, in hundredths of the font size.
_REGULAR = {
    **{19: "'", 22: "ijl", 26: "|", 28: " !,./:;I[\\]ft", 33: "()-`r{}", 35: '"', 39: "*", 47: "^"},
    **{50: "Jcksvxyz", 56: "#$0123456789?L_abdeghnopqu–≤≥±", 58: "+<=>~×α", 61: "FTZ"},
    **{67: "&ABEKPSVXY", 72: "CDHNRUw", 78: "GOQ", 83: "Mm", 89: "%", 94: "W", 101: "@→…"},
}
_BOLD = {
    **{28: "ijl", 33: "!:;[]ft", 39: "r{}", 47: '"', 56: "Jcksvxy", 61: "?Lbdghnopqu"},
    **{72: "&ABK", 78: "w", 89: "m"},
}
_WIDTHS = {char: width / 100 for width, chars in _REGULAR.items() for char in chars}
_BOLD_WIDTHS = _WIDTHS | {char: width / 100 for width, chars in _BOLD.items() for char in chars}
# A machine without Arial draws with Noto Sans CJK, whose letters and signs run wider.
_LETTER_SLACK = 1.1
_FULL_WIDTH_IN_NOTO = "≤≥±×"
_UNKNOWN_WIDTH = 0.8
# What a line does not break within: a few set phrases, a Chinese character with the mark after
# it, or a word.
_WORD = re.compile(
    r"\s*(?:\+\d+ more|另 \d+ 个，?|\S+ ≤ \S+|α [=≥] \S+|\d+ changes?\b|"
    r"(?:gain|ratio|Gini|fall) \d\S*|"
    r"[\u4e00-\u9fff][，。、；：！？）]?|[^\s\u4e00-\u9fff，]+，?|，)"
)


@cache
def _known_width(char: str, bold: bool) -> float | None:
    if unicodedata.combining(char):
        return 0
    if unicodedata.east_asian_width(char) in "WF":
        return 1.0 if unicodedata.category(char) != "So" else None
    return (_BOLD_WIDTHS if bold else _WIDTHS).get(unicodedata.normalize("NFD", char)[0])


@cache
def _char_room(char: str, bold: bool) -> float:
    width = _known_width(char, bold)
    if width is None:
        return 1.3 if unicodedata.category(char) == "So" else _UNKNOWN_WIDTH
    if char in _FULL_WIDTH_IN_NOTO:
        return 1.0
    return width * _LETTER_SLACK if char.isalpha() and width != 1 else width


@lru_cache(maxsize=8192)
def room(text: str, size: float, bold: bool = False) -> float:
    """The width to leave for a text, whichever font draws it."""
    return size * fsum(_char_room(char, bold) for char in text) * (1.04 if bold else 1) + 1


def drawn_width(text: str, size: float, bold: bool) -> float | None:
    """The width in Arial, or None with a script that the table does not cover."""
    widths = [width for char in text if (width := _known_width(char, bold)) is not None]
    return size * fsum(widths) if len(widths) == len(text) else None


def wrap(text: str, width: float, size: float, bold: bool = False) -> list[str]:
    if room(text, size, bold) <= width:
        return [text] if text.strip() else []
    lines = [""]
    for word in _WORD.findall(text):
        fits = room(word.strip(), size, bold) <= width
        for piece in [word] if fits else _broken(word, width, size, bold):
            if lines[-1] and room(lines[-1] + piece, size, bold) > width:
                lines.append("")
            lines[-1] += piece if lines[-1] else piece.lstrip()
    return [line for line in lines if line.strip()]


def _broken(word: str, width: float, size: float, bold: bool) -> list[str]:
    """A word too long for a line breaks after its hyphens if it can, and anywhere if not."""
    parts = re.split(r"(?<=[-_/–])", word)
    return [p for part in parts for p in ([part] if room(part, size, bold) <= width else part)]
