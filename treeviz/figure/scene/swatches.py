"""Swatches are drawn as the bar of a node's classes, or as the squares that name them."""

from collections.abc import Sequence

from treeviz.figure.figure import Swatch
from treeviz.figure.scene.marks import Box, Group
from treeviz.figure.scene.text import Stack, Style, gap
from treeviz.figure.themes import Theme

_BAR_HEIGHT = 5
_SQUARE = 6
_SQUARE_WIDTH = 9


def class_bar(bar: Sequence[Swatch], width: float, theme: Theme) -> Group:
    # Every class gets at least a sliver, and a hairline parts neighbours of like lightness.
    spare = width - 2 * len(bar) + 1
    parts, x = [], 0.0
    for swatch in bar:
        length = 1 + swatch.share * spare
        parts.append(Box(x, 0, length, _BAR_HEIGHT, theme.colour(swatch.colour)))
        x += length + 1
    return Group(width, _BAR_HEIGHT, tuple(parts))


def swatch_width(swatch: Swatch, style: Style) -> float:
    return _SQUARE_WIDTH + style.width(swatch.text)


def add_swatches(stack: Stack, swatches: Sequence[Swatch], theme: Theme, spacing: float) -> None:
    style, width, chips = Style(theme.ink), stack.width - _SQUARE_WIDTH, []
    for swatch in swatches:
        square = Box(0, 0, _SQUARE, _SQUARE, theme.colour(swatch.colour))
        first, *others = style.wrap(swatch.text, width) or [""]
        name = style.cell(first, width if others else None)
        chips.append([Group(_SQUARE_WIDTH, _SQUARE, (square,)), name])
        chips += [[gap(_SQUARE_WIDTH), style.cell(line, width)] for line in others]
    stack.flow(chips, style.height, spacing)
