"""A card is drawn from top to bottom, in the width that its widest part asks for."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from math import fsum

from treeviz.figure.card.styles import CardStyle
from treeviz.figure.figure import Captions, Card, Row, Swatch
from treeviz.figure.scene.groups import column, flow, gap, on_ground, row
from treeviz.figure.scene.marks import Align, Box, Group, Point, flattened
from treeviz.figure.scene.text import Style
from treeviz.figure.themes import Theme, blend

_WIDEST_TEXT = 150
_WIDEST_STOP = 135
_SIDE_PADDING, _END_PADDING = 7, 4
_FACT_SPACING = 7
_FOLD_OFFSET = 3
_SQUARE, _SQUARE_WIDTH = 6, 9
_BAR_HEIGHT = 5
_GAIN_BAR_WIDTH, _GAIN_BAR_HEIGHT = 30, 4
_INSET, _INDENT, _SPACING = 3, 8, 4
_WIDEST_VALUES = 190
_BEFORE_VALUES = re.compile(r"(?<= in) (?=\{)|(?<= ∈) (?=\{)|(?<= =) ")


# Fitting a figure arranges the same cards again and again.
@lru_cache(maxsize=1024)
def card_body(
    card: Card, theme: Theme, captions: Captions, style: CardStyle, least: Point = (0, 0)
) -> Group:
    content = _Content(card, theme.on_card(card), captions, style)
    inner_width = max(*content.wanted_widths(), least[0] - 2 * _SIDE_PADDING)
    inside = column(content.parts(inner_width)).at(_SIDE_PADDING, _END_PADDING)
    width, height = inner_width + 2 * _SIDE_PADDING, max(inside.height + 2 * _END_PADDING, least[1])
    fill, border, *_ = theme.colours_of(card)
    frame = Box(0, 0, width, height, fill, 4, border)
    behind = frame._replace(x=_FOLD_OFFSET, y=_FOLD_OFFSET, stroke=border._replace(width=0.7))
    marks = (behind, frame, inside) if card.hides else (frame, inside)
    # Nested groups slow the garbage collector by the thousand. A chart waits until it is painted.
    return Group(width, height, marks if card.chart else tuple(flattened(marks)))


class _Content:
    """The content of a card first asks for a width, and is then drawn in the one that it gets."""

    def __init__(self, card: Card, theme: Theme, captions: Captions, style: CardStyle) -> None:
        self._card, self._theme = card, theme
        self._ink, self._small = Style(theme.ink), Style(theme.muted, style.small_size)
        colour = theme.muted if card.kind == "empty" or card.colour is None else theme.ink
        self._title = Style(colour, 13 if style.shows_working else 12, bold=True)
        mean = self._ink._replace(bold=card.has_rate)
        self._facts = [
            row([self._caption(name), (mean if name == captions.mean else self._ink).cell(value)])
            for name, value in captions.facts(card)
        ]
        self._ids_caption = self._caption(captions.ids)
        self._table = card.rows and _CandidateTable(card, theme, captions.candidate, self._small)

    def wanted_widths(self) -> Iterator[float]:
        """Each part asks for the width of its text, up to a limit past which it wraps."""
        card, ink, small = self._card, self._ink, self._small
        number = small.width(card.number) + 8 if card.number else 0
        yield max(min(self._title.width(card.title), _WIDEST_TEXT) + number, 24)
        yield min(small._replace(bold=True).width(card.badge) + 6, 130)
        yield min(ink.width(card.towards), _WIDEST_TEXT)
        yield min(ink.width(card.share), 90)
        yield min(small.width(card.hides), 76)
        yield from (min(_SQUARE_WIDTH + ink.width(each.text), _WIDEST_TEXT) for each in card.counts)
        yield from (fact.width for fact in self._facts)
        if card.deviation or card.rows:
            pair = fsum(fact.width for fact in self._facts[:2]) + _FACT_SPACING
            yield pair if card.deviation else min(pair, 125)
        # A leaf's short remark takes one line. Other prose and lists take about two.
        for width in map(small.width, card.remarks):
            is_short = card.kind == "leaf" and width <= _WIDEST_STOP
            yield width if is_short else min(width, max(60, width * 0.58 + 6), 120)
        if ids := ink.width(card.ids):
            most = _WIDEST_TEXT if card.has_more_ids else max(64, ids * 0.4)
            yield self._ids_caption.width + min(ids, most)
        if card.chart:
            yield card.chart.least_width(small.size)
        if self._table:
            yield from self._table.wanted_widths()

    def parts(self, width: float) -> Iterator[Group]:
        card, theme, ink, small = self._card, self._theme, self._ink, self._small
        align: Align = "left" if card.bar else "center"
        if card.badge:
            yield from (gap(height=2), self._badge(width), gap(height=1))
        number = small.cell(card.number, align="right")
        title_align = "left" if card.number else align
        title = self._title.block(card.title, width - number.width, title_align)
        yield row([title, number], self._title.height)
        yield ink.block(card.towards, width, align)
        if card.chart:
            yield card.chart.drawn(width, theme, small.size)
        if card.bar:
            yield from (gap(height=1), class_bar(card.bar, width, theme), gap(height=3))
        yield swatches(card.counts, width, theme, _FACT_SPACING)
        yield ink.block(card.share, width)
        yield from (flow(self._facts[at : at + 2], width, _FACT_SPACING) for at in (0, 2))
        if card.ids:
            yield row([self._ids_caption, ink.block(card.ids, width - self._ids_caption.width)])
        yield from (small.block(remark, width) for remark in card.remarks)
        if self._table:
            yield from self._table.parts(width)
        yield small.block(card.hides, width, "left" if card.remarks else align)

    def _caption(self, text: str) -> Group:
        muted = Style(self._theme.muted)
        return muted.cell(text, muted.width(text) + (2 if text.isascii() else 3))

    def _badge(self, width: float) -> Group:
        card, theme = self._card, self._theme
        ink, ground = theme.ink, theme.card if card.emphasis == "former" else theme.wash
        if card.emphasis == "strong" or card.is_disputed:
            ink, ground = theme.paper, theme.ink
        style = Style(ink, self._small.size, bold=True)
        return on_ground(style.block(card.badge, width, "center"), ground)


class _CandidateTable:
    def __init__(self, card: Card, theme: Theme, caption: str, small: Style) -> None:
        self._card, self._theme, self._small = card, theme, small
        self._caption = small.cell(caption)
        # The first heading may reach back over the bars.
        bar = 0 if card.rows[0].bar is None else _GAIN_BAR_WIDTH
        self._widths = [
            max(small.width(heading) - (0 if at else bar), *self._value_widths(at)) + 5
            for at, heading in enumerate(card.headings)
        ]
        self._scores = list(map(self._score, card.rows))

    def wanted_widths(self) -> Iterator[float]:
        card, small = self._card, self._small
        yield min(small.width(card.more_rows) + 6, 130)
        first_heading = self._caption.width + small.width(card.headings[0]) + 6
        yield first_heading + fsum(self._widths[1:]) + 2 * _INSET
        for candidate, score in zip(card.rows, self._scores, strict=True):
            name, values = map(self._style(candidate).width, self._name_parts(candidate))
            yield min(name, _WIDEST_TEXT) + score.width + 2 * _INSET
            yield _INDENT + min(values, _WIDEST_VALUES) + 2 * _INSET

    def parts(self, width: float) -> Iterator[Group]:
        card, small, wash, inner = self._card, self._small, self._theme.wash, width - 2 * _INSET
        yield from (gap(height=3), Group(width, 2, (Box(0, 0, width, 0.7, wash),)))
        widths = [inner - self._caption.width - fsum(self._widths[1:]), *self._widths[1:]]
        yield row([gap(_INSET), self._caption, *_right_aligned(card.headings, small, widths)])
        for candidate, score in zip(card.rows, self._scores, strict=True):
            style, (name, values) = self._style(candidate), self._name_parts(candidate)
            line = row([style.block(name, inner - score.width), score])
            if values:
                line = column([line, row([gap(_INDENT), style.block(values, inner - _INDENT)])])
            line = row([gap(_INSET), line, gap(_INSET)])
            yield on_ground(line, wash) if candidate.wins else line
        yield row([gap(_INSET), small.block(card.more_rows, width - _INSET)])

    def _style(self, candidate: Row) -> Style:
        is_near = candidate.wins or candidate.contends
        return Style(self._theme.ink if is_near else self._theme.muted, bold=candidate.wins)

    def _value_widths(self, at: int) -> Iterator[float]:
        return (self._style(each).width(each.values[at]) for each in self._card.rows)

    def _name_parts(self, candidate: Row) -> tuple[str, str]:
        """A long division puts its values on a line of their own, as wide as the card."""
        start, *values = _BEFORE_VALUES.split(candidate.name, maxsplit=1)
        is_long = values and self._style(candidate).width(candidate.name) > _WIDEST_TEXT
        return (start, values[0]) if is_long else (candidate.name, "")

    def _score(self, candidate: Row) -> Group:
        """Draw a candidate's mark, bar and values. The mark replaces an empty bar of a loser."""
        style, share, text = self._style(candidate), candidate.bar, candidate.mark
        mark = [gap(_SPACING), self._small.cell(text, align="right")] if text else []
        values = _right_aligned(candidate.values, style, self._widths)
        if share is None or (text and not (share or candidate.wins or candidate.contends)):
            return row([gap(_SPACING), *mark, *values], style.height)
        theme, width, height = self._theme, _GAIN_BAR_WIDTH, _GAIN_BAR_HEIGHT
        track, fill = theme.wash, theme.line
        if candidate.wins:
            track, fill = blend(theme.line, theme.wash, 0.4), theme.ink
        filled = (Box(0, 0, share * width, height, fill),) if share else ()
        bar = on_ground(Group(width, height, filled), track, radius=0)
        return row([*mark, gap(_SPACING), bar, *values], style.height)


def _right_aligned(texts: Sequence[str], style: Style, widths: Sequence[float]) -> list[Group]:
    return [style.cell(text, width, "right") for text, width in zip(texts, widths, strict=True)]


def class_bar(bar: Sequence[Swatch], width: float, theme: Theme) -> Group:
    # Every class gets at least a sliver, and a hairline parts neighbours of like lightness.
    spare = width - 2 * len(bar) + 1
    parts, x = [], 0.0
    for swatch in bar:
        length = 1 + swatch.share * spare
        parts.append(Box(x, 0, length, _BAR_HEIGHT, theme.colour(swatch.colour)))
        x += length + 1
    return Group(width, _BAR_HEIGHT, tuple(parts))


def swatches(legend: Sequence[Swatch], width: float, theme: Theme, spacing: float) -> Group:
    """Draw each text after a square of its colour."""
    style, chips = Style(theme.ink), []
    for swatch in legend:
        square = Box(0, 0, _SQUARE, _SQUARE, theme.colour(swatch.colour))
        name = style.wrapped(swatch.text, width - _SQUARE_WIDTH)
        chips.append(row([Group(_SQUARE_WIDTH, _SQUARE, (square,)), name], style.height))
    return flow(chips, width, spacing)
