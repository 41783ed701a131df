"""A heading has a figure's title, the lines under it, the legend and the key.

What would make a heading too tall goes under the tree, as footnotes.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import fsum

from treeviz.figure.figure import Card, Emphasis, Figure, Swatch
from treeviz.figure.scene.card import add_swatches, swatch_width
from treeviz.figure.scene.marks import Align, Box, Group, Mark, Stroke
from treeviz.figure.scene.text import Stack, Style, gap
from treeviz.figure.themes import FIRST_SHADE, SHADES, Theme

_SPACING = 12
_BETWEEN_NOTES = 20
_BETWEEN_TICKS = 10
_SAMPLE_WIDTH = 20
_RAMP_WIDTH = 170
_RAMP_HEIGHT = 7


def heading(figure: Figure, theme: Theme, most_width: float) -> Group:
    large, muted = Style(theme.ink, 16, bold=True), Style(theme.muted)
    is_ramp = bool(figure.legend) and figure.legend[0].colour >= FIRST_SHADE
    sides = _sides(figure.sides, theme, most_width) if figure.sides else None
    natural = max(
        sides.width if sides else 0,
        muted.width(figure.captions.bar) if is_ramp else 0,
        large.width(figure.title),
        _ramp(figure.legend, theme, most_width).width if is_ramp else 0,
        *map(muted.width, figure.subtitles),
        fsum(swatch_width(swatch, muted) + _SPACING for swatch in figure.legend),
        fsum(_SAMPLE_WIDTH + muted.width(text) + _SPACING for _, text in figure.key),
    )
    stack = Stack(min(natural, most_width))
    stack.text(figure.title, large)
    for subtitle in figure.subtitles:
        stack.text(subtitle, muted)
    if is_ramp:
        stack.space(3)
        stack.add(_ramp(figure.legend, theme, stack.width))
        stack.text(figure.captions.bar, muted)
    else:
        add_swatches(stack, figure.legend, theme, _SPACING)
    if sides:
        stack.space(3)
        stack.add(sides)
    key = [
        [gap(_SAMPLE_WIDTH) if at else _sample(emphasis, theme), muted.cell(line)]
        for emphasis, text in figure.key
        for at, line in enumerate(muted.wrap(text, stack.width - _SAMPLE_WIDTH))
    ]
    stack.flow(key, muted.height + 2, _SPACING)
    return stack.group()


def divided(figure: Figure, theme: Theme, width: float, height: float) -> tuple[Group, Figure]:
    """Draw as much of a heading as fits a size. The rest is returned, for the footnotes."""
    for top, rest in _divisions(figure):
        group = heading(top, theme, width)
        if group.height <= height:
            return group, rest
    return group, rest


def _divisions(figure: Figure) -> Iterator[tuple[Figure, Figure]]:
    """Move ever more out of a heading: the lines after its first, its key, and its colours."""
    top, lines = figure, figure.subtitles
    rest = replace(figure, title="", subtitles=(), legend=(), key=(), sides=())
    yield top, rest
    for kept in range(len(lines) - 1, 0, -1):
        top, rest = replace(top, subtitles=lines[:kept]), replace(rest, subtitles=lines[kept:])
        yield top, rest
    top, rest = replace(top, key=(), sides=()), replace(rest, key=top.key, sides=top.sides)
    yield top, rest
    yield replace(top, legend=()), replace(rest, legend=top.legend)


def footnotes(figure: Figure, theme: Theme, most_width: float) -> Group:
    """Set the legend, the key and the lines of a heading side by side, as far as they fit."""
    muted = Style(theme.muted)
    keys = heading(replace(figure, subtitles=()), theme, most_width)
    notes = [muted.cell(line) for text in figure.subtitles for line in muted.wrap(text, most_width)]
    natural = fsum(note.width + _BETWEEN_NOTES for note in notes) - _BETWEEN_NOTES
    stack = Stack(max(min(natural, most_width), keys.width))
    stack.add(keys)
    stack.flow([[note] for note in notes], muted.height, _BETWEEN_NOTES)
    return stack.group()


def _ramp(ticks: Sequence[Swatch], theme: Theme, most_width: float) -> Group:
    """Draw the shades over the numbers that they stand for, or as many of those as fit."""
    style = Style(theme.muted)
    # The labels at the ends are not centred, so they reach half as far again.
    label_width = 1.5 * max(style.width(tick.text) for tick in ticks) + _BETWEEN_TICKS
    width = min(max(_RAMP_WIDTH, label_width * (len(ticks) - 1)), most_width)
    # Each shade lies on the one before, so that no seam shows between them.
    marks: list[Mark] = [
        Box(width * at / SHADES, 0, width * (1 - at / SHADES), _RAMP_HEIGHT, theme.colour(shade))
        for at, shade in enumerate(range(FIRST_SHADE, FIRST_SHADE + SHADES))
    ]
    first, *inner, last = ticks
    top, step = _RAMP_HEIGHT + 1, width / (len(ticks) - 1)
    marks.append(style.cell(first.text).at(0, top))
    taken, end = style.width(first.text), width - style.width(last.text)
    for at, tick in enumerate(inner, start=1):
        half = style.width(tick.text) / 2
        if not taken + half + 6 <= at * step <= end - half - 6:
            continue
        taken = at * step + half
        marks.append(Box(at * step - 0.3, _RAMP_HEIGHT, 0.6, 2, theme.muted))
        marks.append(style.cell(tick.text, step, "center").at((at - 0.5) * step, top))
    marks.append(style.cell(last.text, width, "right").at(0, top))
    return Group(width, top + style.height, tuple(marks))


def _sides(ends: Sequence[Swatch], theme: Theme, most_width: float) -> Group:
    """Draw shades that deepen from 0, in the middle, towards the two ends."""
    style, (low, high), steps = Style(theme.muted), ends, SHADES // 2
    label_width = max(style.width(end.text) for end in ends) + _SPACING
    width = min(max(_RAMP_WIDTH, 2 * label_width), most_width)
    marks: list[Mark] = []
    for at in range(-steps, steps + 1):
        left = width * (at + steps) / SHADES
        shade = theme.addition((low if at < 0 else high).colour, abs(at) / steps)
        marks.append(Box(left, 0, width - left, _RAMP_HEIGHT, shade))
    labels: list[tuple[str, Align]] = [(low.text, "left"), ("0", "center"), (high.text, "right")]
    height = top = _RAMP_HEIGHT + 1.0
    for text, align in labels:
        for row, line in enumerate(style.wrap(text, (width - _SPACING) / 2 + 1)):
            marks.append(style.cell(line, width, align).at(0, top + row * style.height))
            height = max(height, top + (row + 1) * style.height)
    return Group(width, height, tuple(marks))


def _sample(emphasis: Emphasis, theme: Theme) -> Group:
    appearance = theme.appearance(Card("split", "", flow=1, emphasis=emphasis))
    border = theme.muted if emphasis == "plain" else appearance.border
    stroke = Stroke(border, min(appearance.pen, 1.8), appearance.is_dashed)
    return Group(_SAMPLE_WIDTH, 9, (Box(1, 0, 14, 9, appearance.fill, 2, stroke),))
