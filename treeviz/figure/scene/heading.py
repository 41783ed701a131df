"""A heading has a figure's title, the lines under it, the legend and the key.

It takes the corner beside the root. What would make it too tall goes under the tree, as footnotes.
"""

from collections.abc import Iterator, Sequence
from math import fsum
from typing import NamedTuple

from treeviz.figure.figure import Card, Emphasis, Figure
from treeviz.figure.scene.card import swatches
from treeviz.figure.scene.groups import SLACK, column, flow, gap, row
from treeviz.figure.scene.marks import Box, Group, Mark, Point
from treeviz.figure.scene.text import Style
from treeviz.figure.themes import FIRST_SHADE, SHADES, Theme

_SPACING, _BETWEEN_NOTES = 12, 20
_SAMPLE_WIDTH = 20
_SCALE_WIDTH, _SCALE_HEIGHT = 170, 7
_BESIDE, _BELOW = 16, 10
_NARROWEST = 150
# Readers look for a heading on the left, so it moves right only to save this much height.
_WORTH_CHANGING_SIDES = 30


def heading_parts(figure: Figure, theme: Theme, width: float) -> list[Group]:
    """Draw the title, each line, the legend, the sides and the key. What is absent has no size."""
    muted, legend, sides = Style(theme.muted), figure.legend, gap()
    if legend and legend[0].colour >= FIRST_SHADE:
        scale = _scale(theme.palette[FIRST_SHADE:], [tick.text for tick in legend], muted, width)
        colours = column([scale, muted.wrapped(figure.captions.bar, width)])
    else:
        colours = swatches(legend, width, theme, _SPACING)
    if figure.sides:
        # The shades deepen from 0, in the middle, towards the two ends.
        (low, high), half = figure.sides, SHADES // 2
        steps = range(-half, half + 1)
        shades = [theme.shade((low if at < 0 else high).colour, abs(at) / half) for at in steps]
        sides = _scale(shades, [low.text, "0", high.text], muted, width)
    key = flow((_key(*each, theme, width) for each in figure.key), width, _SPACING)
    title = Style(theme.ink, 16, bold=True).wrapped(figure.title, width)
    return [title, *(muted.wrapped(line, width) for line in figure.subtitles), colours, sides, key]


def _scale(shades: Sequence[str], labels: Sequence[str], style: Style, most_width: float) -> Group:
    """Draw shades over evenly spaced labels, or as many of those as fit."""
    first, *inner, last = labels
    # A label at an end is not centred, so all of it lies between two ticks.
    reach = max(map(style.width, labels)) + max(map(style.width, inner), default=0) / 2 + 10
    width = min(max(_SCALE_WIDTH, reach * (len(labels) - 1)), most_width)
    top, step, half = _SCALE_HEIGHT + 1, width / (len(labels) - 1), (width - _SPACING) / 2
    # Each shade lies on the one before, so that no seam shows between them.
    marks: list[Mark] = [
        Box(width * at / len(shades), 0, width * (1 - at / len(shades)), _SCALE_HEIGHT, shade)
        for at, shade in enumerate(shades)
    ]
    ends = row([style.block(first, half), gap(_SPACING), style.block(last, half, "right")])
    taken, end = min(style.width(first), half), width - min(style.width(last), half)
    for at, label in enumerate(inner, start=1):
        x, reach = at * step, style.width(label) / 2
        if taken + reach + 2 <= x <= end - reach - 2:
            marks.append(Box(x - 0.3, _SCALE_HEIGHT, 0.6, 2, style.colour))
            marks.append(style.cell(label, align="center").at(x - reach, top))
            taken = x + reach + 4
    return column([gap(height=3), Group(width, top + ends.height, (*marks, ends.at(0, top)))])


def _key(emphasis: Emphasis, text: str, theme: Theme, width: float) -> Group:
    """Draw a small card with this emphasis, and say what it means."""
    fill, border, *_ = theme.colours_of(Card("split", "", flow=1, emphasis=emphasis))
    colour, muted = theme.muted if emphasis == "plain" else border.colour, Style(theme.muted)
    sample = Box(1, 0, 14, 9, fill, 2, border._replace(colour=colour, width=min(border.width, 1.8)))
    meaning = muted.wrapped(text, width - _SAMPLE_WIDTH)
    return row([Group(_SAMPLE_WIDTH, 9, (sample,)), meaning], muted.height + 2)


class Placement(NamedTuple):
    """A Placement has the heading and footnotes, and says how far the tree moves to clear them."""

    group: Group
    """The group is as large as the whole figure, and holds all of it but the tree."""
    right: float
    down: float
    cost: float
    """The cost is the figure's height, and more if the heading is on the right."""


def placements(
    figure: Figure, theme: Theme, cards: Sequence[Box], tree: Point, most: Point
) -> Iterator[Placement]:
    """Yield the ways to set a heading of at `most` this size round a `tree` of these `cards`."""
    level = [card for card in cards if card.y < _BELOW]
    on_left = max(min(card.x for card in level) - _BESIDE, _NARROWEST)
    on_right = tree[0] - max(card.x + card.width for card in level) - _BESIDE
    widths = dict.fromkeys([(most[0], False), (min(on_left, most[0]), False)])
    if figure.style.shows_flow and on_right >= _NARROWEST:
        widths[on_right, True] = None
    notes_width = max(most[0], tree[0])
    for width, is_right in widths:
        parts = heading_parts(figure, theme, width)
        moved = _overflow(parts, most[1])
        heading = column([part for at, part in enumerate(parts) if at not in moved])
        if width < most[0] and heading.height > most[1]:
            continue
        notes = heading_parts(figure, theme, notes_width) if moved else []
        footnotes = flow((notes[at] for at in moved), notes_width, _BETWEEN_NOTES)
        left = tree[0] - heading.width if is_right else 0
        side, foot = left + heading.width + _BESIDE, heading.height and heading.height + _BELOW
        covered = [c for c in cards if left < c.x + c.width and c.x < side - SLACK and c.y < foot]
        moves = [(0.0, max((foot - card.y for card in covered), default=0))]
        moves += [(side - min(card.x for card in covered), 0)] if covered and not is_right else []
        for right, down in moves:
            size = max(tree[0] + right, heading.width), max(tree[1] + down, heading.height)
            below = [gap(height=_BELOW), footnotes] if moved else []
            group = column([Group(*size, (heading.at(left, 0),)), *below])
            yield Placement(group, right, down, group.height + _WORTH_CHANGING_SIDES * is_right)
        if not (covered or moved):
            return


def _overflow(parts: Sequence[Group], most_height: float) -> list[int]:
    """Pick the parts that become footnotes: the lines after the first, the key, then colours."""
    indices = range(len(parts))
    waiting = [at for at in (*indices[-3:], *indices[2:-3]) if parts[at].height]
    height = fsum(part.height for part in parts)
    moved: list[int] = []
    while waiting and height > most_height:
        moved.insert(0, waiting.pop())
        height -= parts[moved[0]].height
    return moved
