"""The columns that describe a node: its condition, its answer, its samples."""

from collections.abc import Iterator, Sequence

from treeviz.figure.model import depths_of
from treeviz.figure.outline.columns import (
    CHIP_HEIGHT,
    ROW_HEIGHT,
    Column,
    Content,
    centred,
    wrapped,
)
from treeviz.figure.scene.classes import class_bar
from treeviz.figure.scene.marks import Align, Box, Group, Stroke
from treeviz.figure.scene.stack import SMALL_SIZE, Style
from treeviz.figure.themes import Theme, blend
from treeviz.wording.wording import Wording

INDENT = 8
_BAR, _TIGHT_BAR = 44, 28
_WIDEST_CONDITION, _TIGHT_CONDITION = 150, 104
_WIDEST_ANSWER = 90
_WIDEST_TEXT = 110


class FactColumns:
    def __init__(self, content: Content, say: Wording, theme: Theme) -> None:
        self._content, self._lines, self._say = content, content.lines, say
        self._small = Style(theme.muted, SMALL_SIZE)
        self._bold = Style(theme.ink, SMALL_SIZE, bold=True)
        self.depths = depths_of(content.figure.parents)
        self.conditions, self.answers = self._conditions(), self._answers()
        self.before_scores = list(self._before_scores())
        self.folded = self._texts(say("outline_folded"), [line.folded for line in self._lines])

    def _before_scores(self) -> Iterator[Column]:
        content, lines, captions = self._content, self._lines, self._content.figure.captions
        if content.shows_working:
            yield self._texts("#", [line.number for line in lines])
        yield from (self.conditions, self.answers, self._bars())
        yield self._texts("n", [line.samples for line in lines], is_faint=False)
        if content.shows_working:
            yield self._texts(captions.impurity, [line.impurity for line in lines])
        if content.shows_ids:
            yield self._texts(captions.ids, [line.ids for line in lines], "left")

    def _texts(
        self, name: str, texts: Sequence[str], align: Align = "right", is_faint: bool = True
    ) -> Column:
        """A text that is too long is cut short. With no texts, the column takes no room."""
        small = self._small
        widest = min(max(map(small.room, texts)), _WIDEST_TEXT)
        width = max(widest, small.room(name)) if any(texts) else 0

        def draw(at: int, theme: Theme) -> Group:
            style = small if is_faint else small._replace(colour=theme.ink)
            text, *overflow = style.wrap(texts[at], width) or [""]
            if overflow:
                text = style.wrap(texts[at], width - style.room("…"))[0] + "…"
            return centred(style.cell(text, width, align))

        return Column(name if width else "", width, align, draw)

    def _conditions(self) -> Column:
        name, lines = self._say("outline_branch"), self._lines
        most = _TIGHT_CONDITION if self._content.is_tight else _WIDEST_CONDITION
        styles = [self._bold._replace(bold=line.is_open) for line in lines]
        ends = (
            depth * INDENT + min(style.room(line.condition), most)
            for depth, style, line in zip(self.depths, styles, lines, strict=True)
        )
        width = max(self._small.room(name), *ends)

        def draw(at: int, theme: Theme) -> Group:
            indent, style = self.depths[at] * INDENT, styles[at]._replace(colour=theme.ink)
            text = wrapped(lines[at].condition, style, width - indent)
            return Group(width, text.height, (text.at(indent, 0),))

        return Column(name, width, "left", draw)

    def _answers(self) -> Column:
        name, lines = self._content.answer_name, self._lines
        widest = max(self._bold.room(line.card.title) for line in lines if not line.is_open)
        width = max(min(widest, _WIDEST_ANSWER) + 8, self._small.room(name))

        def draw(at: int, theme: Theme) -> Group:
            card, spare = lines[at].card, ROW_HEIGHT - CHIP_HEIGHT
            if lines[at].is_open:
                return Group(width, ROW_HEIGHT)
            style = self._bold._replace(colour=theme.muted if card.kind == "empty" else theme.ink)
            text = wrapped(card.title, style, width - 8, "center")
            chip = Box(0, spare / 2, width, text.height - spare, None, 3)
            if card.colour is None or card.kind == "empty":
                chip = chip._replace(stroke=Stroke(theme.line, 0.6, is_dashed=True))
            else:
                fill = blend(theme.colour(card.colour), theme.paper, 2 * theme.tint)
                chip = chip._replace(fill=fill)
            return Group(width, text.height, (chip, text.at(4, 0)))

        return Column(name, width, "center", draw)

    def _bars(self) -> Column:
        width = _TIGHT_BAR if self._content.is_tight else _BAR

        def draw(at: int, theme: Theme) -> Group:
            return centred(class_bar(self._lines[at].card.bar, width, theme))

        return Column("", width, "left", draw)
