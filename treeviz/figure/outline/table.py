"""An outline has a row for each node's card. Lines join the rows, and columns line up the facts."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from math import fsum
from typing import NamedTuple

from treeviz.figure.card.styles import CardStyle
from treeviz.figure.figure import Card, Figure, depths_of
from treeviz.figure.outline.scores import ROW_HEIGHT, ScoreGrid, on_chip, padded, scores_at
from treeviz.figure.pages import Page
from treeviz.figure.scene.card import class_bar
from treeviz.figure.scene.groups import column, gap, row
from treeviz.figure.scene.heading import heading_parts
from treeviz.figure.scene.marks import Align, Box, Branch, Group, Path, PlacedCard, Scene, Stroke
from treeviz.figure.scene.text import SMALL_SIZE, Style
from treeviz.figure.scene.tree import MARGIN, MARGIN_ON_A_PAGE
from treeviz.figure.selection import Shown, select
from treeviz.figure.subject import Subject
from treeviz.figure.themes import blend
from treeviz.tree.tree import Node

# Wider rows than this are hard to follow with the eye.
_SCREEN = 1100, 1100
_GAP, _INDENT = 6, 8
# Under this width, conditions wrap sooner and bars are shorter, so that more scores fit.
_NARROW = 700
_WIDEST_ANSWER, _WIDEST_TEXT = 90, 110
_LEAST_REMARK = 110


class _Column(NamedTuple):
    name: Group
    """The name is as wide as the column."""
    cells: list[Group]


class Outline:
    def __init__(self, subject: Subject[Node], page: Page | None) -> None:
        self._subject = subject = subject.drawn_at(
            "full", {"full": CardStyle("full", id_length=14)}
        )
        self._say, self._theme, detail = (
            subject.writer.say,
            subject.theme,
            subject.options["detail"],
        )
        self._shows_ids = detail in (None, "full")
        self._shows_working = self._shows_ids or detail == "compact"
        self._small = Style(self._theme.muted, SMALL_SIZE)
        self._max_size = page.max_size(SMALL_SIZE) if page else _SCREEN
        self._margin = MARGIN_ON_A_PAGE if page else MARGIN
        self._card = cache(self._written)
        self._scores = cache(lambda node: scores_at(node, subject.writer))

    def fitted(self) -> tuple[Figure, Scene]:
        """Draw as many rows as the flags ask for, or else as fit."""
        subject, most = self._subject, int(self._max_size[1] // ROW_HEIGHT)
        # A row costs so little that even a slight split is worth showing.
        policy = replace(subject.policy(is_short=False), sharing_key=subject.sharing_key)

        def is_too_many(count: int) -> bool:
            return not self.holds(self._drawn(select(subject.tops, count, None, policy))[1])

        shown = subject.select(most)
        if not (
            subject.has_set_extent or (subject.size <= most and self.holds(self._drawn(shown)[1]))
        ):
            count = bisect_left(range(most + 1), True, lo=2, key=is_too_many) - 1
            shown = select(subject.tops, count, None, policy)
        subject.settle(shown)
        self._scores.cache_clear()
        return self._drawn(shown)

    def holds(self, scene: Scene) -> bool:
        return scene.width <= self._max_size[0] and scene.height <= self._max_size[1]

    def _written(self, shown: Shown[Node]) -> Card:
        writer, say, node, nodes = self._subject.writer, self._say, shown.item, shown.items
        branch = say("rest", n=len(nodes)) if shown.rest else say("outline_all")
        if (condition := node.condition) and not shown.rest:
            sign = " " if condition.op in ("<=", ">") else " = "
            branch = say.name(condition.attribute) + sign + say.branches(nodes)
        if len(nodes) == 1:
            card, hidden = writer.facts(node, shown.is_folded), shown.is_folded and node.size - 1
        else:
            card = writer.rest(nodes) if shown.rest else writer.shared(nodes)
            hidden = sum(each.size for each in shown.rest)
        has_remark = len(nodes) == 1 and (self._shows_working or card.is_disputed)
        return card._replace(
            number=f"{node.number}{'…' if len(nodes) > 1 else ''}",
            branch=branch,
            samples=writer.size(nodes),
            remarks=tuple(filter(None, [card.badge, *card.remarks])) if has_remark else (),
            meaning=card.meaning if has_remark else "",
            hides=f"+{hidden}" if hidden else "",
            emphasis=self._subject.emphasis(nodes),
        )

    def _drawn(self, shown: Sequence[Shown[Node]]) -> tuple[Figure, Scene]:
        """The IDs yield their column to attributes that win."""
        subject, cards = self._subject, [self._card(each.key) for each in shown]
        nodes = [each.item if len(each.items) == 1 else None for each in shown]
        splits = {n: self._scores(n) for n in nodes if n and n.split and self._shows_working}
        depths = depths_of([each.parent for each in shown])
        facts = list(self._facts(cards, depths))
        ids = self._texts(self._say("ids"), cards, lambda card: card.ids, "left")
        folded = self._texts(self._say("outline_folded"), cards, lambda card: card.hides)
        least = _LEAST_REMARK if any(card.remarks for card in cards) else 0
        for shows_ids in self._shows_ids, False:
            columns = [*facts, ids] if shows_ids else facts
            taken = fsum(each.name.width for each in (*columns, folded)) + 2 * self._margin
            grid = ScoreGrid(subject.trees[0], splits, subject.writer, self._max_size[0] - taken)
            if grid.has_space and taken + least <= self._max_size[0]:
                break
        cards = cards if shows_ids else [card._replace(ids="") for card in cards]
        figure = subject.figure(shown, cards)
        meanings = dict.fromkeys(card.meaning for card in cards if card.meaning)
        figure = replace(figure, subtitles=(*figure.subtitles, *grid.keys(), *meanings))
        names = grid.heading(self._theme, max(grid.width, least), overhang=folded.name.width)
        pairs = zip(cards, nodes, strict=True)
        scores = _Column(names, [self._score_cell(grid, names.width, *pair) for pair in pairs])
        return figure, self._scene(figure, [*columns, scores, folded], depths)

    def _scene(self, figure: Figure, columns: Sequence[_Column], depths: Sequence[int]) -> Scene:
        theme, margin, foot = self._theme, self._margin, max(each.name.height for each in columns)
        names = row([column([gap(height=foot - name.height), name]) for name, _ in columns])
        rule = Group(names.width, 4, (Box(0, 1, names.width, 0.6, theme.line),))
        top = column([*heading_parts(figure, theme, names.width), gap(height=4), names, rule])
        numbers, conditions, *_ = columns
        placed: list[PlacedCard] = []
        y = margin + top.height
        for at, (card, parent) in enumerate(zip(figure.cards, figure.parents, strict=True)):
            body, branch = row([each.cells[at] for each in columns], ROW_HEIGHT), None
            stroke = Stroke(theme.line, 0.7)
            if card.emphasis == "strong":
                frame = Box(-3, 0.5, body.width + 6, body.height - 1, None, 3, stroke)
                body, stroke = body._replace(marks=(frame, *body.marks)), Stroke(theme.ink, 1.2)
            if parent is not None:
                x = margin + numbers.name.width + depths[parent] * _INDENT + 2
                start = x, placed[parent].body.y + conditions.cells[parent].height - 1
                corner, end = (x, y + ROW_HEIGHT / 2), (x + _INDENT - 4, y + ROW_HEIGHT / 2)
                branch = Branch(parent, Path((start, corner, corner, end), stroke), gap().at(*end))
            placed.append(PlacedCard(body.at(margin, y), theme.appearance(card), branch))
            y += body.height
        size = names.width + 2 * margin, y + margin
        return Scene(*size, theme.paper, (top.at(margin, margin),), tuple(placed))

    def _ink(self, card: Card, bold: bool = False) -> Style:
        return Style(self._theme.around(card).ink, SMALL_SIZE, bold)

    def _facts(self, cards: Sequence[Card], depths: Sequence[int]) -> Iterator[_Column]:
        captions = self._subject.writer.captions(self._subject.trees)
        widest, bar = (104, 28) if self._max_size[0] < _NARROW else (150, 44)
        yield self._texts("#", cards, lambda card: card.number if self._shows_working else "")
        yield self._conditions(cards, depths, widest)
        yield self._answers(cards)
        yield _spaced(
            gap(bar), [class_bar(card.bar, bar, self._theme.around(card)) for card in cards]
        )
        yield self._texts(
            captions.mean, cards, lambda card: card.mean if card.has_rate else "", is_faint=False
        )
        yield self._texts("n", cards, lambda card: card.samples, is_faint=False)
        if self._shows_working:
            yield self._texts(captions.impurity, cards, lambda card: card.impurity)

    def _texts(
        self,
        name: str,
        cards: Sequence[Card],
        text_of: Callable[[Card], str],
        align: Align = "right",
        is_faint: bool = True,
    ) -> _Column:
        """A text that is too long is cut short. With no texts, the column has no width."""
        small, texts = self._small, list(map(text_of, cards))
        if not any(texts):
            return _Column(gap(), [gap()] * len(texts))
        width, cells = max(min(max(map(small.width, texts)), _WIDEST_TEXT), small.width(name)), []
        for card, text in zip(cards, texts, strict=True):
            if small.width(text) > width:
                text = small.wrap(text, width - small.width("…"))[0] + "…"
            cells.append((small if is_faint else self._ink(card)).cell(text, width, align))
        return _spaced(small.cell(name, width, align), cells)

    def _conditions(self, cards: Sequence[Card], depths: Sequence[int], widest: float) -> _Column:
        name, indents = self._say("outline_branch"), [depth * _INDENT for depth in depths]
        styles = (self._ink(card, bold=card.kind == "split") for card in cards)
        parts = list(zip(indents, styles, (card.branch for card in cards), strict=True))
        ends = (indent + min(style.width(text), widest) for indent, style, text in parts)
        width = max(self._small.width(name), *ends)
        cells = [row([gap(x), padded(text, style, width - x)]) for x, style, text in parts]
        return _spaced(self._small.cell(name, width), cells)

    def _answers(self, cards: Sequence[Card]) -> _Column:
        name = self._say("answer" if self._subject.trees[0].is_kept.any() else "outline_answer")
        titles = (card.title for card in cards if card.kind != "split")
        widest = min(max(map(self._small._replace(bold=True).width, titles)), _WIDEST_ANSWER)
        width = max(widest + 10, self._small.width(name))

        def answer(card: Card) -> Group:
            theme, style = self._theme.on_card(card), self._ink(card, bold=True)
            style = style._replace(colour=theme.muted) if card.kind == "empty" else style
            text = row([gap(5), padded(card.title, style, width - 10, "center"), gap(5)])
            if card.colour is None or card.kind == "empty":
                return on_chip(text, None, Stroke(theme.line, 0.6, is_dashed=True))
            if card.strength is not None:
                return on_chip(text, theme.shade(card.colour, card.strength))
            return on_chip(text, blend(theme.colour(card.colour), theme.paper, 2 * theme.tint))

        cells = [gap(width) if card.kind == "split" else answer(card) for card in cards]
        return _spaced(self._small.cell(name, width, "center"), cells)

    def _score_cell(self, grid: ScoreGrid, width: float, card: Card, node: Node | None) -> Group:
        """The scores are one column of the table, so that a remark can run across them."""
        style = self._ink(card, bold=True) if card.is_disputed else self._small
        text = self._say("comma").join(card.remarks)
        remark = [row([gap(4), padded(text, style, width - 4)])] if text else []
        return column([gap(width), grid.row(node, self._theme.around(card)), *remark])


def _spaced(name: Group, cells: Sequence[Group]) -> _Column:
    """Make a column, with a gap before the next."""
    name, *cells = (cell._replace(width=cell.width + _GAP) for cell in (name, *cells))
    return _Column(name, cells)
