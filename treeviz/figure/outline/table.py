"""An outline sets its columns side by side under their names, and joins its rows by lines."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import accumulate
from math import fsum
from typing import Any, NamedTuple

from treeviz.base.errors import TreevizError
from treeviz.figure.card.styles import CardStyle
from treeviz.figure.figure import Card, Figure, depths_of
from treeviz.figure.outline.rows import OutlineRow, ScoreCell, by_importance, outline_row
from treeviz.figure.pages import Page
from treeviz.figure.scene.card import class_bar
from treeviz.figure.scene.heading import heading_parts
from treeviz.figure.scene.marks import (
    Align,
    Box,
    Branch,
    Group,
    Mark,
    Path,
    PlacedCard,
    Scene,
    Stroke,
    column,
    gap,
    row,
)
from treeviz.figure.scene.text import SMALL_SIZE, Style
from treeviz.figure.scene.tree import MARGIN, MARGIN_ON_A_PAGE
from treeviz.figure.selection import Shown, select
from treeviz.figure.subject import Subject
from treeviz.figure.themes import Theme, blend
from treeviz.tree.tree import Node

# Wider rows than this are hard to follow with the eye.
_SCREEN = 1100, 1100
_MOST_COLUMNS = 30
_ROW_HEIGHT, _CHIP_HEIGHT = 16, 13
_GAP, _INDENT = 6, 8
_BAR, _TIGHT_BAR = 44, 28
_WIDEST_CONDITION, _TIGHT_CONDITION = 150, 104
_WIDEST_ANSWER, _WIDEST_NAME, _WIDEST_TEXT = 90, 62, 110
_LEAST_REMARK = 110


def fitted_outline(subject: Subject[Any], page: Page | None) -> tuple[Figure, Scene, bool]:
    """Draw as many rows as the flags ask for, or else as fit. Tell whether they do fit."""
    if len(subject.trees) > 1:
        raise TreevizError("--layout outline is for one tree, not a diff.")
    if subject.options["direction"] is not None:
        raise TreevizError("--direction is for --layout tree: an outline always runs down.")
    subject = subject.drawn_at("outline", {"outline": CardStyle("full", id_length=14)})
    width, height = page.max_size(SMALL_SIZE) if page else _SCREEN
    margin, most = MARGIN_ON_A_PAGE if page else MARGIN, int(height // _ROW_HEIGHT)
    row_of = cache(lambda key: outline_row(key, subject))

    def drawn(shown: Sequence[Shown[Node]]) -> tuple[Figure, Scene, bool]:
        table = _Table(subject, [row_of(each.key) for each in shown], shown, width - 2 * margin)
        scene = table.scene(margin)
        return table.figure, scene, scene.width <= width and scene.height <= height

    shown = subject.select(most)
    if not subject.has_set_extent and (subject.size > most or not drawn(shown)[2]):
        # A row costs so little that even a slight split is worth showing.
        policy = replace(subject.policy(is_short=False), sharing_key=subject.sharing_key)
        folds = [select(subject.tops, count, None, policy) for count in range(1, most + 1)]
        shown = folds[bisect_left(folds, True, lo=1, key=lambda fold: not drawn(fold)[2]) - 1]
    subject.settle(shown)
    row_of.cache_clear()
    return drawn(shown)


class _Column(NamedTuple):
    name: Group
    cells: list[Group]


class _Table:
    """A table keeps the most columns that fit. IDs, then white space, yield to those that win."""

    def __init__(
        self,
        subject: Subject[Node],
        rows: list[OutlineRow],
        shown: Sequence[Shown[Node]],
        width: float,
    ) -> None:
        self._subject, self._rows, self._cards = subject, rows, [each.card for each in rows]
        self._say, self._theme, detail = (
            subject.writer.say,
            subject.theme,
            subject.options["detail"],
        )
        self._small, self._depths = (
            Style(self._theme.muted, SMALL_SIZE),
            depths_of([each.parent for each in shown]),
        )
        self._shows_working, top = detail in (None, "full", "compact"), subject.options["top"]
        self._ranked = by_importance(rows) if self._shows_working else []
        counts = range(1, min(len(self._ranked), _MOST_COLUMNS) + 1)
        winners = len({name for each in rows for name, cell in each.cells.items() if cell.wins})
        self._folded = self._texts(self._say("outline_folded"), "hides")

        def is_too_wide(count: int) -> bool:
            facts = fsum(each.name.width + _GAP for each in self._facts) + self._folded.name.width
            return facts + self._scores_width(self._scores(count)) > width

        for shows_ids, self._is_tight in (
            (detail in (None, "full"), False),
            (False, False),
            (False, True),
        ):
            self._facts = [each for each in self._fact_columns(shows_ids) if each.name.width]
            if not is_too_wide(top or min(winners, len(counts))):
                break
        count = top or max(bisect_left(counts, True, key=is_too_wide), 1)
        self._scored = self._scores(count)
        cards = self._cards if shows_ids else [card._replace(ids="") for card in self._cards]
        figure = subject.figure(shown, cards)
        self.figure = replace(figure, subtitles=(*figure.subtitles, *self._keys(count)))

    def scene(self, margin: float) -> Scene:
        theme, spacers = self._theme, _Column(gap(_GAP), [gap(_GAP)] * len(self._rows))
        columns = [each for fact in self._facts for each in (fact, spacers)]
        columns += [self._score_column(), self._folded]
        names = _on_one_foot([each.name for each in columns])
        rule = Group(names.width, 3, (Box(0, 0, names.width, 0.6, theme.line),))
        heading = heading_parts(self.figure, theme, names.width)
        top = column([*heading, gap(height=4), names, gap(height=1), rule]).at(margin, margin)
        left = margin + (self._facts[0].name.width + _GAP if self._shows_working else 0)
        conditions, y = self._facts[self._shows_working].cells, margin + top.height
        placed: list[PlacedCard] = []
        for at, (card, parent) in enumerate(zip(self._cards, self.figure.parents, strict=True)):
            body, branch = row([each.cells[at] for each in columns], _ROW_HEIGHT), None
            stroke = Stroke(theme.line, 0.7)
            if card.emphasis == "strong":
                frame = Box(-3, 0.5, body.width + 6, body.height - 1, None, 3, stroke)
                body, stroke = body._replace(marks=(frame, *body.marks)), Stroke(theme.ink, 1.2)
            if parent is not None:
                x, middle = left + self._depths[parent] * _INDENT + 2, y + _ROW_HEIGHT / 2
                start = x, placed[parent].body.y + conditions[parent].height - 1
                points = start, (x, middle), (x, middle), (x + _INDENT - 4, middle)
                branch = Branch(parent, Path(points, stroke), gap().at(x, middle))
            placed.append(PlacedCard(body.at(margin, y), theme.appearance(card), branch))
            y += body.height
        return Scene(names.width + 2 * margin, y + margin, theme.paper, (top,), tuple(placed))

    def _keys(self, count: int) -> Iterator[str]:
        """Yield a line of the heading for all that does not explain itself."""
        cells = [cell for _, cells in self._scored for cell in cells if cell]
        applies = {
            "outline_columns": count + 1 < len(self._ranked),
            "outline_barred": any(cell.is_barred for cell in cells),
            "outline_tied": any(cell.is_tied for cell in cells),
            "outline_wins": any(cell.win_rate for cell in cells),
        }
        total = len(self._subject.trees[0].schema.names)
        yield from (self._say(key, shown=count, total=total) for key in applies if applies[key])
        yield from dict.fromkeys(
            card.meaning for card in self._cards if card.meaning and self._remark(card)
        )

    def _ink(self, card: Card, bold: bool = False) -> Style:
        return Style(self._theme_of(card).ink, SMALL_SIZE, bold)

    def _theme_of(self, card: Card) -> Theme:
        return self._theme.faded if card.emphasis == "faded" else self._theme

    def _fact_columns(self, shows_ids: bool) -> Iterator[_Column]:
        cards, captions = self._cards, self._subject.writer.captions(self._subject.trees)
        if self._shows_working:
            yield self._texts("#", "number")
        yield from (self._conditions(), self._answers())
        bar = _TIGHT_BAR if self._is_tight else _BAR
        yield _Column(gap(bar), [class_bar(card.bar, bar, self._theme_of(card)) for card in cards])
        if any(card.has_rate for card in cards):
            yield self._texts(captions.mean, "mean", is_faint=False)
        yield self._texts("n", "samples", is_faint=False)
        if self._shows_working:
            yield self._texts(captions.impurity, "impurity")
        if shows_ids:
            yield self._texts(captions.ids, "ids", "left")

    def _texts(
        self, name: str, fact: str, align: Align = "right", is_faint: bool = True
    ) -> _Column:
        """A text that is too long is cut short. With no texts, the column has no width."""
        small, texts = self._small, [getattr(card, fact) for card in self._cards]
        if not any(texts):
            return _Column(gap(), [gap()] * len(texts))
        width, cells = max(min(max(map(small.width, texts)), _WIDEST_TEXT), small.width(name)), []
        for card, text in zip(self._cards, texts, strict=True):
            if small.width(text) > width:
                text = small.wrap(text, width - small.width("…"))[0] + "…"
            cells.append((small if is_faint else self._ink(card)).cell(text, width, align))
        return _Column(small.cell(name, width, align), cells)

    def _conditions(self) -> _Column:
        name = self._say("outline_branch")
        most = _TIGHT_CONDITION if self._is_tight else _WIDEST_CONDITION
        cells = [
            (depth * _INDENT, self._ink(card, bold=card.kind == "split"), card.branch)
            for card, depth in zip(self._cards, self._depths, strict=True)
        ]
        ends = (indent + min(style.width(text), most) for indent, style, text in cells)
        width = max(self._small.width(name), *ends)
        return _Column(
            self._small.cell(name, width),
            [row([gap(x), _lines(text, style, width - x)]) for x, style, text in cells],
        )

    def _answers(self) -> _Column:
        name = self._say("answer" if self._subject.trees[0].is_kept.any() else "outline_answer")
        titles = [card.title for card in self._cards if card.kind != "split"]
        widest = max(map(self._small._replace(bold=True).width, titles))
        width = max(min(widest, _WIDEST_ANSWER) + 8, self._small.width(name))

        def answer(card: Card) -> Group:
            theme, style = self._theme.on_card(card), self._ink(card, bold=True)
            style = style._replace(colour=theme.muted) if card.kind == "empty" else style
            text = row([gap(4), _lines(card.title, style, width - 8, "center"), gap(4)])
            if card.colour is None or card.kind == "empty":
                return _on_chip(text, 0, None, Stroke(theme.line, 0.6, is_dashed=True))
            if card.strength is not None:
                return _on_chip(text, 0, theme.shade(card.colour, card.strength))
            return _on_chip(text, 0, blend(theme.colour(card.colour), theme.paper, 2 * theme.tint))

        cells = [gap(width) if card.kind == "split" else answer(card) for card in self._cards]
        return _Column(self._small.cell(name, width, "center"), cells)

    def _scores(self, count: int) -> list[tuple[str, list[ScoreCell | None]]]:
        """List the cells of the first `count` attributes, and then of the best of the others."""
        say, ranked, rows = self._say, self._ranked, [each.cells for each in self._rows]
        # A column for the best of the others would be as wide as the only other.
        kept = set(ranked if count + 1 >= len(ranked) else ranked[:count])
        names = (name for name in self._subject.trees[0].schema.names if name in kept)
        columns = [(say.name(name), [cells.get(name) for cells in rows]) for name in names]
        if len(kept) < len(ranked):
            # A forced or raised winner need not rank first, and must still show.
            others = ([cells[name] for name in cells if name not in kept] for cells in rows)
            best = [max(cells, key=lambda cell: cell.wins, default=None) for cells in others]
            columns.append((say("outline_others"), best))
        return columns

    def _score_width(self, name: str, cells: list[ScoreCell | None]) -> float:
        bold = self._small._replace(bold=True)
        score = max((bold.width(cell.score) for cell in cells if cell), default=0)
        word = max(map(self._small.width, re.split(r"(?<=[-_/ ])", name)))
        return score + 7 if self._is_tight else max(score + 8, min(word, _WIDEST_NAME) + 4)

    def _scores_width(self, scores: list[tuple[str, list[ScoreCell | None]]]) -> float:
        least = _LEAST_REMARK if any(map(self._remark, self._cards)) else 0
        return max(fsum(self._score_width(*each) for each in scores), least)

    def _remark(self, card: Card) -> str:
        return "".join(card.remarks) if self._shows_working or card.is_disputed else ""

    def _score_column(self) -> _Column:
        """The scores are one column of the table, so that a remark can run across them."""
        scored, width, cells = self._scored, self._scores_width(self._scored), []
        widths = [self._score_width(*each) for each in scored]
        for at, (card, own, _) in enumerate(self._rows):
            theme, text = self._theme_of(card), self._remark(card)
            scores = [
                _score(each[at], w, theme) for (_, each), w in zip(scored, widths, strict=True)
            ]
            style = self._ink(card, bold=True) if card.is_disputed else self._small
            remark = [row([gap(4), _lines(text, style, width - 4)])] if text else []
            cells.append(column([gap(width), *([row(scores)] if own else []), *remark]))
        if not scored:
            return _Column(gap(width), cells)
        title = self._say(
            "outline_scores", score=self._subject.writer.headings(self._subject.trees[0])[-1]
        )
        above = Style(self._theme.ink, SMALL_SIZE).block(title, width, "center")
        return _Column(column([above, self._score_names(widths)]), cells)

    def _score_names(self, widths: Sequence[float]) -> Group:
        """Draw each name above its scores. In a tight table, every other one stands higher."""
        low: list[Group] = []
        high: list[Group] = []
        *lefts, total = accumulate(widths, initial=0.0)
        for at, ((name, _), x, width) in enumerate(zip(self._scored, lefts, widths, strict=True)):
            # A staggered name reaches to the middle of each neighbour, which is higher or lower.
            reach = min(width / 2 - 2, total - x - width) if self._is_tight else 0
            text = self._small.block(name, width + 2 * reach, "center").at(x - reach, 0)
            (high if self._is_tight and at % 2 == 0 else low).append(text)
        upper, lower = (max((name.height for name in tier), default=0) for tier in (high, low))
        marks: list[Mark] = [name.at(name.x, upper + lower - name.height) for name in low]
        for text in high:
            leader = (text.centre[0], upper), (text.centre[0], upper + lower)
            marks += [
                text.at(text.x, upper - text.height),
                Path(leader, Stroke(self._theme.line, 0.5)),
            ]
        return Group(total, upper + lower, tuple(marks))


def _score(cell: ScoreCell | None, width: float, theme: Theme) -> Group:
    """A win rate stands under its score."""
    if cell is None:
        return gap(width)
    is_near = cell.wins or (cell.strength > 0.5 and not cell.is_barred)
    style = Style(theme.ink if is_near else theme.muted, SMALL_SIZE)
    score = _lines(cell.score, style._replace(bold=cell.wins), width, "center")
    if not cell.is_barred:
        tie = Stroke(theme.ink, 0.6, is_dashed=True) if cell.is_tied else None
        shade = blend(theme.line, theme.paper, 0.08 + 0.5 * cell.strength**1.5)
        score = _on_chip(score, 1.5, shade, Stroke(theme.ink, 1) if cell.wins else tie)
    return column([score, style.cell(cell.win_rate, width, "center")])


def _lines(text: str, style: Style, width: float, align: Align = "left") -> Group:
    """Set a text one row high, and higher by each further line."""
    block, padding = style.block(text, width, align), (_ROW_HEIGHT - style.height) / 2
    return Group(width, block.height + 2 * padding, (block.at(0, padding),))


def _on_chip(text: Group, inset: float, fill: str | None, stroke: Stroke | None = None) -> Group:
    """A chip is the coloured ground behind an answer or a score."""
    spare = _ROW_HEIGHT - _CHIP_HEIGHT
    chip = Box(inset, spare / 2, text.width - 2 * inset, text.height - spare, fill, 3, stroke)
    return text._replace(marks=(chip, *text.marks))


def _on_one_foot(groups: Sequence[Group]) -> Group:
    height = max(group.height for group in groups)
    return row([column([gap(height=height - group.height), group]) for group in groups])
