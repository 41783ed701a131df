"""A card is drawn from top to bottom, in the width that its widest part asks for."""

import re
from collections.abc import Sequence
from functools import lru_cache
from math import fsum
from typing import NamedTuple

from treeviz.figure.charts.layout import chart_marks, chart_width
from treeviz.figure.figure import Captions, Card, Row, Swatch
from treeviz.figure.scene.marks import Box, Group, Point, Stroke
from treeviz.figure.scene.text import BODY_SIZE, SMALL_SIZE, Stack, Style, gap
from treeviz.figure.themes import Theme, blend

_WIDEST_TEXT = 150
_WIDEST_ASIDE = 76
_WIDEST_STOP = 135
_SIDE_PADDING = 7
_END_PADDING = 4
_CORNER = 4
_FACT_SPACING = 7
_FOLD_OFFSET = 3


class TypeSizes(NamedTuple):
    title: float
    small: float
    """No text in a figure is smaller."""


DENSE_TYPE = TypeSizes(13, SMALL_SIZE)
PLAIN_TYPE = TypeSizes(12, BODY_SIZE)


# Fitting a figure arranges the same cards again and again.
@lru_cache(maxsize=1024)
def card_body(
    card: Card, theme: Theme, captions: Captions, sizes: TypeSizes, least: Point = (0, 0)
) -> Group:
    least_width = least[0] - 2 * _SIDE_PADDING
    content = _Content(card, theme.on_card(card), captions, sizes).arranged(least_width)
    width = content.width + 2 * _SIDE_PADDING
    height = max(content.height + 2 * _END_PADDING, least[1])
    appearance = theme.appearance(card)
    stroke = Stroke(appearance.border, appearance.pen, appearance.is_dashed)
    frame = Box(0, 0, width, height, appearance.fill, _CORNER, stroke)
    frames = [frame]
    if card.hides:
        thin = stroke._replace(width=0.7)
        frames.insert(0, frame._replace(x=_FOLD_OFFSET, y=_FOLD_OFFSET, stroke=thin))
    return Group(width, height, (*frames, content.at(_SIDE_PADDING, _END_PADDING)))


class _Content:
    def __init__(self, card: Card, theme: Theme, captions: Captions, sizes: TypeSizes) -> None:
        self._card, self._theme = card, theme
        self._ink, self._small = Style(theme.ink), Style(theme.muted, sizes.small)
        is_blank = card.kind == "empty" or card.colour is None
        self._title = Style(theme.muted if is_blank else theme.ink, sizes.title, bold=True)
        self._is_badge_dark = card.emphasis == "strong" or card.is_disputed
        self._badge = Style(theme.paper if self._is_badge_dark else theme.ink, sizes.small, True)
        rate = self._ink._replace(bold=card.is_shaded)
        self._facts = [
            (self._caption(name), (rate if name == captions.mean else self._ink).cell(value))
            for name, value in captions.facts(card)
        ]
        self._fact_pairs = [self._facts[at : at + 2] for at in range(0, len(self._facts), 2)]
        self._ids_caption = self._caption(captions.ids)
        self._table = (
            CandidateTable(card, theme, captions.candidate, sizes.small) if card.rows else None
        )

    def arranged(self, least_width: float) -> Group:
        card, theme, stack = self._card, self._theme, Stack(max(self._width(), least_width))
        if card.badge:
            stack.space(2)
            ground = theme.card if card.emphasis == "former" else theme.wash
            ground = theme.ink if self._is_badge_dark else ground
            stack.text(card.badge, self._badge, "center", ground)
            stack.space(1)
        self._add_title(stack)
        stack.text(card.towards, self._ink, "left" if card.bar else "center")
        if card.chart:
            stack.add(chart_marks(card.chart, stack.width, theme, self._small.size))
        if card.bar:
            stack.space(1)
            stack.add(class_bar(card.bar, stack.width, theme))
            stack.space(3)
        add_swatches(stack, card.counts, theme, _FACT_SPACING)
        stack.text(card.share, self._ink)
        for pair in self._fact_pairs:
            stack.flow(pair, self._ink.height, _FACT_SPACING)
        self._add_ids(stack)
        for remark in card.remarks:
            stack.text(remark, self._small)
        if self._table:
            stack.add(self._table.arranged(stack.width))
        stack.text(card.hides, self._small, "left" if card.bar else "center")
        return stack.group()

    def _width(self) -> float:
        card, small = self._card, self._small
        number = small.width(card.number) + 8 if card.number else 0
        wanted = [24, min(self._title.width(card.title), _WIDEST_TEXT) + number]
        wanted += [
            min(self._ink.width(card.share), 90),
            min(self._ink.width(card.towards), _WIDEST_TEXT),
            min(small.width(card.hides), _WIDEST_ASIDE),
        ]
        wanted += [min(swatch_width(count, self._ink), _WIDEST_TEXT) for count in card.counts]
        facts = [caption.width + value.width for caption, value in self._facts]
        wanted += [*facts, fsum(facts[:2]) + _FACT_SPACING] if card.deviation else facts
        wanted.append(min(small.width(card.more_rows) + 6, 130))
        wanted.append(min(self._badge.width(card.badge) + 6, 130))
        # A leaf's short remark takes one line. Other prose and lists take about two.
        for width in map(small.width, card.remarks):
            is_short = card.kind == "leaf" and width <= _WIDEST_STOP
            wanted.append(width if is_short else min(width, max(60, width * 0.58 + 6), 120))
        if card.chart:
            wanted.append(chart_width(card.chart, small.size))
        if card.ids:
            ids = self._ink.width(card.ids)
            most = _WIDEST_TEXT if card.has_more_ids else max(64, ids * 0.4)
            wanted.append(self._ids_caption.width + min(ids, most))
        if self._table:
            wanted += [self._table.least_width, min(fsum(facts[:2]) + _FACT_SPACING, 125)]
        return max(wanted)

    def _caption(self, text: str) -> Group:
        muted = Style(self._theme.muted)
        return muted.cell(text, muted.width(text) + (2 if text.isascii() else 3))

    def _add_title(self, stack: Stack) -> None:
        card, style = self._card, self._title
        if not card.number:
            stack.text(card.title, style, "left" if card.bar else "center")
            return
        number = self._small.cell(card.number, align="right")
        width = stack.width - number.width
        first, *others = style.wrap(card.title, width) or [""]
        stack.line([style.cell(first, width), number], style.height)
        for line in others:
            stack.add(style.cell(line))

    def _add_ids(self, stack: Stack) -> None:
        caption, ink = self._ids_caption, self._ink
        for at, line in enumerate(ink.wrap(self._card.ids, stack.width - caption.width)):
            stack.line([gap(caption.width) if at else caption, ink.cell(line)], ink.height)


_WIDEST_NAME = 150
_BAR_WIDTH = 30
_GAIN_BAR_HEIGHT = 4
_INSET = 3
_INDENT = 8
_SPACING = 4
_SLACK = 0.01
_WIDEST_VALUES = 190
_BEFORE_VALUES = re.compile(r"(?<= in) (?=\{)|(?<= ∈) (?=\{)|(?<= =) ")


class CandidateTable:
    def __init__(self, card: Card, theme: Theme, caption: str, small_size: float) -> None:
        self._card, self._theme = card, theme
        self._small = small = Style(theme.muted, small_size)
        self._caption = small.cell(caption)
        rows = [(row, self._style(row)) for row in card.rows]
        self._bar = _BAR_WIDTH if any(row.bar is not None for row in card.rows) else 0
        self._values = []
        for at, heading in enumerate(card.headings):
            # The first heading may reach back over the bar.
            needed = small.width(heading) - (0 if at else self._bar)
            self._values.append(max(needed, *(s.width(row.values[at]) for row, s in rows)) + 5)
        parts = [(row, style, *_name_parts(row.name, style)) for row, style in rows]
        name = max(
            min(style.width(start), _WIDEST_NAME) + self._mark_width(row) + self._bar_width(row)
            for row, style, start, _ in parts
        )
        below = min(max(style.width(rest) for _, style, _, rest in parts), _WIDEST_VALUES)
        headings = self._caption.width + small.width(card.headings[0]) + 6
        first = max(name + self._values[0], headings)
        self.least_width = max(first + fsum(self._values[1:]), _INDENT + below) + 2 * _INSET

    def arranged(self, width: float) -> Group:
        stack, small = Stack(width), self._small
        stack.space(3)
        stack.shade(0.7, self._theme.wash, radius=0)
        stack.space(2)
        first = width - 2 * _INSET - self._caption.width - fsum(self._values[1:])
        headings = [
            small.cell(text, width, "right")
            for text, width in zip(self._card.headings, [first, *self._values[1:]], strict=True)
        ]
        stack.line([gap(_INSET), self._caption, *headings], small.height)
        for row in self._card.rows:
            self._add_row(stack, row)
        for line in small.wrap(self._card.more_rows, width - _INSET):
            stack.line([gap(_INSET), small.cell(line)], small.height)
        return stack.group()

    def _add_row(self, stack: Stack, row: Row) -> None:
        style = self._style(row)
        beside = self._mark_width(row) + self._bar_width(row) + fsum(self._values)
        name = stack.width - 2 * _INSET - beside
        fits = style.width(row.name) <= name + _SLACK
        start, rest = (row.name, "") if fits else _name_parts(row.name, style)
        first, *others = style.wrap(start, name) or [""]
        others += style.wrap(rest, stack.width - 2 * _INSET - _INDENT)
        if row.wins:
            stack.shade((1 + len(others)) * style.height, self._theme.wash)
        values = [
            style.cell(text, width, "right")
            for text, width in zip(row.values, self._values, strict=True)
        ]
        stack.line([gap(_INSET), style.cell(first, name), *self._aside(row), *values], style.height)
        for line in others:
            stack.line([gap(_INSET + _INDENT), style.cell(line)], style.height)

    def _aside(self, row: Row) -> list[Group]:
        """Draw a candidate's mark and its bar."""
        between = _SPACING if self._bar_width(row) else 0
        mark = self._small.cell(row.mark, self._mark_width(row) - between, "right")
        return [mark, gap(between), self._gain_bar(row)]

    def _mark_width(self, row: Row) -> float:
        return self._small.width(row.mark) + 2 * _SPACING if row.mark else _SPACING

    def _bar_width(self, row: Row) -> float:
        """The mark of a candidate with no gain replaces its empty bar."""
        return 0 if row.mark and not (row.bar or row.wins or row.contends) else self._bar

    def _style(self, row: Row) -> Style:
        colour = self._theme.ink if row.wins or row.contends else self._theme.muted
        return Style(colour, bold=row.wins)

    def _gain_bar(self, row: Row) -> Group:
        if row.bar is None or not self._bar_width(row):
            return gap(self._bar_width(row))
        theme = self._theme
        track = blend(theme.line, theme.wash, 0.4) if row.wins else theme.wash
        parts = [Box(0, 0, self._bar, _GAIN_BAR_HEIGHT, track)]
        if row.bar > 0:
            fill = theme.ink if row.wins else theme.line
            parts.append(Box(0, 0, row.bar * self._bar, _GAIN_BAR_HEIGHT, fill))
        return Group(self._bar, _GAIN_BAR_HEIGHT, tuple(parts))


def _name_parts(name: str, style: Style) -> tuple[str, str]:
    """A long division puts its values on a line of their own, as wide as the card."""
    start, *values = _BEFORE_VALUES.split(name, maxsplit=1)
    return (start, values[0]) if values and style.width(name) > _WIDEST_NAME else (name, "")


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
