"""Typesetting a card, a branch's name and the figure's heading."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import fsum

from treeviz.figure.model import Captions, Card, Figure, Row, Swatch
from treeviz.figure.themes import Theme, blend
from treeviz.output.graph.label import Cell, Label, Style, gap, stripes

_WIDEST_TEXT = 150
_SWATCH = 6
_GAIN_BAR = 34
_INSET = 3


@dataclass(frozen=True)
class Typesetter:
    theme: Theme
    captions: Captions

    @property
    def ink(self) -> Style:
        return Style(self.theme.ink)

    @property
    def muted(self) -> Style:
        return Style(self.theme.muted)

    @property
    def small(self) -> Style:
        return Style(self.theme.muted, 9)

    @property
    def title(self) -> Style:
        return Style(self.theme.ink, 13, bold=True)

    def card(self, card: Card) -> Label:
        label = Label(self._width(card))
        if card.badge:
            self._badge(label, card)
        self._title(label, card)
        if card.bar:
            label.space(1)
            label.line([self._bar(card.bar, label.width)], 5)
            label.space(3)
        self._swatches(label, card.counts, self.ink, spacing=7)
        self._facts(label, card)
        for remark in card.remarks:
            label.text(remark, self.small)
        if card.rows:
            self._candidates(label, card)
        if card.hides:
            label.space(3)
            label.text(card.hides, replace(self.ink, size=9), "center", self.theme.wash)
            label.space(2)
        return label

    def branch(self, text: str, width: float) -> Label:
        lines = self.ink.wrap(text, width)
        label = Label(max(map(self.ink.room, lines), default=0) + 8)
        for line in lines:
            label.line([self.ink.cell(line, label.width, "center")], self.ink.height)
        return label

    def heading(self, figure: Figure, width: float) -> Label:
        large = replace(self.title, size=16)
        chips = [self._swatch_width(swatch, self.ink) + 12 for swatch in figure.legend]
        keys = [self.muted.room(text) + 34 for _, text in figure.key]
        natural = [
            large.room(figure.title),
            *map(self.muted.room, figure.subtitles),
            fsum(chips),
            fsum(keys),
        ]
        label = Label(min(max(natural), width))
        label.text(figure.title, large)
        for subtitle in figure.subtitles:
            label.text(subtitle, self.muted)
        self._swatches(label, figure.legend, self.ink, spacing=12)
        samples = [[self._key_box(look), self.muted.cell(text)] for look, text in figure.key]
        label.flow(samples, self.muted.height + 2, spacing=12)
        return label

    def _key_box(self, emphasis: str) -> Cell:
        theme = self.theme.faded if emphasis == "faded" else self.theme
        border = 'border="6"' if emphasis == "strong" else 'border="2"'
        style = f' style="dashed" bgcolor="{theme.wash}"' * (emphasis == "former")
        colour = (
            theme.ink
            if emphasis == "strong"
            else theme.line
            if emphasis == "faded"
            else theme.muted
        )
        size = 'fixedsize="true" width="48" height="30" align="left" cellborder="0"'
        return Cell(
            20, f'<table {border}{style} color="{colour}" {size}><tr><td></td></tr></table>'
        )

    def _width(self, card: Card) -> float:
        number = self.small.room(card.number) + 8 if card.number else 0
        wanted = [min(self._title_style(card).room(card.title), _WIDEST_TEXT) + number]
        wanted += [min(self._swatch_width(count, self.ink), _WIDEST_TEXT) for count in card.counts]
        facts = [self._fact_width(*fact) for fact in self.captions.facts(card)]
        wanted += [*facts, min(fsum(facts) + 8, 125) if card.rows else 0]
        wanted += [
            min(self.small.room(text) + 6, 130) for text in (card.hides, card.more_rows, card.badge)
        ]
        # Prose and lists get the width that sets them in about two lines.
        wanted += [min(self.small.room(text) * 0.58 + 6, 120) for text in card.remarks]
        if card.ids:
            caption, ids = self._fact_width(self.captions.ids, ""), self.ink.room(card.ids)
            wanted.append(caption + min(ids, max(64, ids * 0.4)))
        if card.rows:
            wanted.append(fsum(self._columns(card)) + 2 * _INSET)
        return max(*wanted, 24)

    def _title_style(self, card: Card) -> Style:
        if card.kind in ("rest", "empty"):
            return replace(
                self.title, colour=self.theme.muted, size=11 if card.kind == "rest" else 13
            )
        return self.title

    def _badge(self, label: Label, card: Card) -> None:
        theme, is_strong = self.theme, card.emphasis == "strong"
        style = Style(theme.paper if is_strong else theme.ink, 9, bold=True)
        label.space(3)
        label.text(card.badge, style, "center", theme.ink if is_strong else theme.card)
        label.space(1)

    def _title(self, label: Label, card: Card) -> None:
        style = self._title_style(card)
        if not card.number:
            label.text(card.title, style, "left" if card.bar else "center")
            return
        number = self.small.cell(card.number, align="right")
        for at, line in enumerate(style.wrap(card.title, label.width - number.width) or [""]):
            label.line(
                [style.cell(line, label.width - number.width), *[number] * (not at)], style.height
            )

    def _bar(self, bar: Sequence[Swatch], width: float) -> Cell:
        # Every class gets at least a sliver, and a hairline parts neighbours of like lightness.
        spare = width - 2 * len(bar) + 1
        parts, drawn, edge = [], 0.0, 0.0
        for swatch in bar:
            edge += swatch.share * spare
            length = int((edge - drawn) * 3) / 3
            drawn += length
            parts += [(self.theme.card, 1.0), (self.theme.colour(swatch.colour), 1 + length)]
        return stripes(parts[1:], 5, width)

    def _swatch_width(self, swatch: Swatch, style: Style) -> float:
        return _SWATCH + 3 + style.room(swatch.text)

    def _swatches(
        self, label: Label, swatches: Sequence[Swatch], style: Style, spacing: float
    ) -> None:
        chips = []
        for swatch in swatches:
            square = stripes([(self.theme.colour(swatch.colour), _SWATCH)], _SWATCH, _SWATCH + 3)
            width = label.width - square.width
            first, *others = style.wrap(swatch.text, width + 0.01) or [""]
            chips.append([square, style.cell(first, width if others else None)])
            chips += [[gap(square.width), style.cell(line, width)] for line in others]
        label.flow(chips, style.height, spacing)

    def _caption(self, caption: str) -> Cell:
        return self.muted.cell(
            caption, self.muted.room(caption) + (0 if caption.isascii() else 2) + 1
        )

    def _fact_width(self, caption: str, value: str) -> float:
        return self._caption(caption).width + self.ink.room(value)

    def _facts(self, label: Label, card: Card) -> None:
        facts = [
            [self._caption(name), self.ink.cell(value)] for name, value in self.captions.facts(card)
        ]
        label.flow(facts, self.ink.height, spacing=7)
        caption = self._caption(self.captions.ids)
        for at, line in enumerate(self.ink.wrap(card.ids, label.width - caption.width + 0.01)):
            lead = gap(caption.width) if at else caption
            label.line([lead, self.ink.cell(line, label.width - caption.width)], self.ink.height)

    def _row_style(self, row: Row) -> Style:
        return (
            replace(self.ink, bold=True) if row.wins else self.ink if row.contends else self.muted
        )

    def _columns(self, card: Card) -> list[float]:
        """The widths of the name, the mark, the bar and each value."""
        rows = [(row, self._row_style(row)) for row in card.rows]
        name = min(max(style.room(row.name) for row, style in rows), _WIDEST_TEXT) + 4
        mark = max(self.small.room(row.mark) + 4 * bool(row.mark) for row, _ in rows)
        bar = _GAIN_BAR if any(row.bar is not None for row in card.rows) else 0
        values = [
            max(style.room(row.values[at]) for row, style in rows)
            for at in range(len(card.headings))
        ]
        # The first heading may reach back over the bar.
        reach = [bar + mark, *[0] * len(values)]
        values = [
            max(w, self.small.room(text) - back) + 5
            for w, text, back in zip(values, card.headings, reach, strict=False)
        ]
        short = self.small.room(self.captions.candidate) + self.small.room(card.headings[0]) + 6
        return [max(name, short - mark - bar - values[0]), mark, bar, *values]

    def _candidates(self, label: Label, card: Card) -> None:
        theme, small = self.theme, self.small
        name, mark, bar, *values = self._columns(card)
        name = label.width - 2 * _INSET - mark - bar - fsum(values)
        label.space(3)
        label.space(2 / 3, theme.wash)
        label.space(1)
        caption = small.cell(self.captions.candidate)
        widths = [name + mark + bar + values[0] - caption.width, *values[1:]]
        headings = [
            small.cell(text, width, "right")
            for text, width in zip(card.headings, widths, strict=True)
        ]
        label.line([gap(_INSET), caption, *headings], small.height)
        for row in card.rows:
            style, ground = self._row_style(row), theme.wash if row.wins else None
            first, *others = style.wrap(row.name, name - 3) or [""]
            cells = [
                gap(_INSET),
                style.cell(first, name),
                small.cell(row.mark, mark),
                self._gain_bar(row, bar),
            ]
            cells += [
                style.cell(text, width, "right")
                for text, width in zip(row.values, values, strict=True)
            ]
            label.line(cells, style.height, ground)
            for line in others:
                label.line([gap(_INSET), style.cell(line, name)], style.height, ground)
        for line in small.wrap(card.more_rows, label.width - _INSET):
            label.line([gap(_INSET), small.cell(line)], small.height)
        label.space(1)

    def _gain_bar(self, row: Row, width: float) -> Cell:
        if row.bar is None:
            return gap(width)
        theme, filled = self.theme, round(row.bar * width * 3) / 3
        track = blend(theme.line, theme.wash, 0.4) if row.wins else theme.wash
        return stripes(
            [(theme.ink if row.wins else theme.line, filled), (track, width - filled)], 4
        )
