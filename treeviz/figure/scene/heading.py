"""A figure's heading: its title, the lines under it, the classes, and what each emphasis means."""

from math import fsum

from treeviz.figure.model import Card, Emphasis, Figure
from treeviz.figure.scene.classes import add_swatches, swatch_width
from treeviz.figure.scene.marks import Box, Group, Stroke
from treeviz.figure.scene.stack import Stack, Style, gap
from treeviz.figure.themes import Theme

_SPACING = 12
_SAMPLE_ROOM = 20


def heading(figure: Figure, theme: Theme, most_width: float) -> Group:
    large, muted = Style(theme.ink, 16, bold=True), Style(theme.muted)
    natural = max(
        large.room(figure.title),
        *map(muted.room, figure.subtitles),
        fsum(swatch_width(swatch, muted) + _SPACING for swatch in figure.legend),
        fsum(_SAMPLE_ROOM + muted.room(text) + _SPACING for _, text in figure.key),
    )
    stack = Stack(min(natural, most_width))
    stack.text(figure.title, large)
    for subtitle in figure.subtitles:
        stack.text(subtitle, muted)
    add_swatches(stack, figure.legend, theme, _SPACING)
    key = [
        [gap(_SAMPLE_ROOM) if at else _sample(emphasis, theme), muted.cell(line)]
        for emphasis, text in figure.key
        for at, line in enumerate(muted.wrap(text, stack.width - _SAMPLE_ROOM))
    ]
    stack.flow(key, muted.height + 2, _SPACING)
    return stack.group()


def _sample(emphasis: Emphasis, theme: Theme) -> Group:
    look = theme.look(Card("split", "", emphasis=emphasis))
    border = theme.muted if emphasis == "plain" else look.border
    stroke = Stroke(border, min(look.pen, 1.8), look.is_dashed)
    return Group(_SAMPLE_ROOM, 9, (Box(1, 0, 14, 9, look.fill, 2, stroke),))
