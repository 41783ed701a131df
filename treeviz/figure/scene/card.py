"""A card's face: its parts from top to bottom, in the width that the widest of them asks for."""

from functools import lru_cache
from math import fsum
from typing import NamedTuple

from treeviz.figure.charts.marks import chart_face, chart_width
from treeviz.figure.model import Captions, Card
from treeviz.figure.scene.candidates import CandidateTable
from treeviz.figure.scene.classes import add_swatches, class_bar, swatch_width
from treeviz.figure.scene.marks import Box, Group, Mark, Point, Stroke
from treeviz.figure.scene.stack import BODY_SIZE, SMALL_SIZE, Stack, Style, gap
from treeviz.figure.themes import Theme

_WIDEST_TEXT = 150
_WIDEST_ASIDE = 76
_SIDE_PADDING = 7
_END_PADDING = 4
_CORNER = 4
_FACT_SPACING = 7
_PILE_STEP = 3


class TypeSizes(NamedTuple):
    title: float
    small: float
    """No text in a figure is smaller."""


DENSE_TYPE = TypeSizes(13, SMALL_SIZE)
PLAIN_TYPE = TypeSizes(12, BODY_SIZE)


# Fitting a figure arranges the same cards again and again.
@lru_cache(maxsize=1024)
def card_face(
    card: Card, theme: Theme, captions: Captions, sizes: TypeSizes, least: Point = (0, 0)
) -> Group:
    least_width = least[0] - 2 * _SIDE_PADDING
    content = _Content(card, theme.behind(card), captions, sizes).arranged(least_width)
    width = content.width + 2 * _SIDE_PADDING
    height = max(content.height + 2 * _END_PADDING, least[1])
    look = theme.look(card)
    stroke = Stroke(look.border, look.pen, look.is_dashed)
    frames: list[Mark] = [Box(0, 0, width, height, look.fill, _CORNER, stroke)]
    if card.hides:
        under = Box(
            _PILE_STEP, _PILE_STEP, width, height, look.fill, _CORNER, stroke._replace(width=0.7)
        )
        frames.insert(0, under)
    return Group(width, height, (*frames, content.at(_SIDE_PADDING, _END_PADDING)))


class _Content:
    def __init__(self, card: Card, theme: Theme, captions: Captions, sizes: TypeSizes) -> None:
        self._card, self._theme = card, theme
        self._ink, self._small = Style(theme.ink), Style(theme.muted, sizes.small)
        is_blank = card.kind == "empty" or card.colour is None
        self._title = Style(theme.muted if is_blank else theme.ink, sizes.title, bold=True)
        self._badge = Style(
            theme.paper if card.emphasis == "strong" else theme.ink, sizes.small, True
        )
        self._facts = [
            (self._caption(name), self._ink.cell(value)) for name, value in captions.facts(card)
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
            ground = {"strong": theme.ink, "former": theme.card}.get(card.emphasis, theme.wash)
            stack.text(card.badge, self._badge, "center", ground)
            stack.space(1)
        self._add_title(stack)
        if card.chart:
            stack.add(chart_face(card.chart, stack.width, theme, self._small.size))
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
        number = small.room(card.number) + 8 if card.number else 0
        wanted = [24, min(self._title.room(card.title), _WIDEST_TEXT) + number]
        wanted += [min(self._ink.room(card.share), 90), min(small.room(card.hides), _WIDEST_ASIDE)]
        wanted += [min(swatch_width(count, self._ink), _WIDEST_TEXT) for count in card.counts]
        facts = [caption.width + value.width for caption, value in self._facts]
        wanted += [*facts, fsum(facts[:2]) + _FACT_SPACING] if card.deviation else facts
        wanted.append(min(small.room(card.more_rows) + 6, 130))
        wanted.append(min(self._badge.room(card.badge) + 6, 130))
        # Prose and lists get the width that sets them in about two lines.
        wanted += [
            min(room, max(60, room * 0.58 + 6), 120) for room in map(small.room, card.remarks)
        ]
        if card.chart:
            wanted.append(chart_width(card.chart, small.size))
        if card.ids:
            ids = self._ink.room(card.ids)
            wanted.append(self._ids_caption.width + min(ids, max(64, ids * 0.4)))
        if self._table:
            wanted += [self._table.least_width, min(fsum(facts[:2]) + _FACT_SPACING, 125)]
        return max(wanted)

    def _caption(self, text: str) -> Group:
        muted = Style(self._theme.muted)
        return muted.cell(text, muted.room(text) + (2 if text.isascii() else 3))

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
