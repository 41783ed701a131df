"""An outline has a row for each node's card, and a column of scores for each attribute."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import accumulate
from math import fsum
from typing import NamedTuple

from treeviz.figure.card.styles import OUTLINE
from treeviz.figure.card.writer import CardWriter
from treeviz.figure.figure import Card, Figure, depths_of
from treeviz.figure.pages import Page
from treeviz.figure.scene.card import class_bar
from treeviz.figure.scene.groups import SLACK, column, gap, row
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
)
from treeviz.figure.scene.text import SMALL_SIZE, Style
from treeviz.figure.scene.tree import MARGIN, MARGIN_ON_A_PAGE
from treeviz.figure.selection import Shown, select
from treeviz.figure.subject import Subject
from treeviz.figure.themes import Theme, blend
from treeviz.tree.node import Node
from treeviz.tree.tree import Tree

# Wider rows than this are hard to follow with the eye.
_SCREEN = 1100, 1100
_GAP, _INDENT = 6, 8
# Under this width, conditions wrap sooner and bars are shorter, so that more scores fit.
_NARROW = 700
_WIDEST_ANSWER, _WIDEST_TEXT = 90, 110
_LEAST_REMARK = 110
_ROW_HEIGHT = 16
_MOST_COLUMNS = 30
_WIDEST_NAME = 66


class ScoreCell(NamedTuple):
    text: str
    strength: float
    """The candidate's merit is this share of the best at its node."""
    wins: bool
    is_tied: bool
    is_barred: bool
    win_rate: str


Scores = Mapping[str, ScoreCell]
"""A split has a score for each attribute, the best first."""


def fitted_outline(subject: Subject[Node], page: Page | None) -> tuple[Figure, Scene, bool]:
    """Draw as many rows as the flags ask for, or else as fit, and tell whether they do."""
    subject = subject.drawn_at(subject.writer.style.detail, OUTLINE)
    width, height = page.max_size(SMALL_SIZE) if page else _SCREEN
    margin, most = MARGIN_ON_A_PAGE if page else MARGIN, int(height // _ROW_HEIGHT)
    row_of = cache(partial(_row, subject))

    def drawn(shown: Sequence[Shown[Node]]) -> tuple[Figure, Scene, bool]:
        cards, scores = zip(*(row_of(each.key) for each in shown), strict=True)
        table = _Table(subject, shown, cards, scores, width - 2 * margin)
        scene = table.scene(margin)
        return table.figure, scene, scene.width <= width and scene.height <= height

    def fits(shown: Sequence[Shown[Node]]) -> bool:
        return drawn(shown)[-1]

    shown = subject.select(most)
    if not subject.has_set_extent and (subject.size > most or not fits(shown)):
        # A row costs so little that even a slight split is worth showing.
        policy = replace(subject.policy(lacks_space=False), sharing_key=subject.sharing_key)
        rows = partial(select, subject.tops, policy=policy)
        shown = rows(bisect_left(range(2, most + 1), True, key=lambda n: not fits(rows(n))) + 1)
    subject.find_win_rates(shown)
    row_of.cache_clear()
    return drawn(shown)


def _row(subject: Subject[Node], shown: Shown[Node]) -> tuple[Card, Scores]:
    """A row has a card's facts, with its whole condition, and any split's scores."""
    writer, say, node, nodes = subject.writer, subject.writer.say, shown.item, shown.items
    is_single, shows_working = len(nodes) == 1, writer.style.shows_working
    branch = say("rest", n=len(nodes)) if shown.rest else say("outline_all")
    if (condition := node.condition) and not shown.rest:
        sign = " " if condition.op in ("<=", ">") else " = "
        values = say.branch(node) if is_single else say.branches(nodes)
        branch = say.name(condition.attribute) + sign + values
    if is_single:
        card, hidden = writer.facts(node, shown.is_folded), node.size - 1 if shown.is_folded else 0
    else:
        card = writer.rest(nodes) if shown.rest else writer.shared(nodes)
        hidden = sum(each.size for each in shown.rest)
    has_remark = is_single and (shows_working or card.is_disputed)
    card = card._replace(
        number=f"{node.number}{'' if is_single else '…'}" if shows_working else "",
        branch=branch,
        samples=writer.size(nodes),
        impurity=card.impurity if shows_working else "",
        remarks=tuple(filter(None, [card.badge, *card.remarks])) if has_remark else (),
        meaning=card.meaning if has_remark else "",
        hides=f"+{hidden}" if hidden else "",
        emphasis=subject.emphasis(nodes),
    )
    return card, _scores_at(node, writer) if is_single and node.split and shows_working else {}


def _scores_at(node: Node, writer: CardWriter) -> Scores:
    candidates, is_lowest_best = node.candidates, node.tree.criterion.lowest_wins
    merits = [node.impurity - each.score if is_lowest_best else each.score for each in candidates]
    eligible = (merit for merit, each in zip(merits, candidates, strict=True) if each.eligible)
    best, scores = max(eligible, default=0) or 1, {}
    for each, merit in zip(candidates, merits, strict=True):
        text, wins = writer.scores(node, each)[-1], each.attribute == node.split
        is_barred = each.separates and not each.eligible and not wins
        scores[each.attribute] = ScoreCell(
            f"({text})" if is_barred else text,
            round(min(max(merit / best, 0), 1), 3),
            wins,
            each.tied and not wins,
            is_barred,
            "" if writer.win_rates is None else writer.win_rate(node, each),
        )
    return scores


def _by_importance(splits: Mapping[Node, Scores]) -> list[str]:
    """Rank the attributes that win these splits by the impurity removed, then their rivals."""
    won: dict[str, float] = defaultdict(float)
    rivalled: dict[str, float] = defaultdict(float)
    for node, scores in splits.items():
        for name, score in scores.items():
            rivalled[name] += score.strength * node.weight
            won[name] += node.impurity_removed + node.weight * 1e-6 if score.wins else 0
    return sorted(rivalled, key=lambda name: (-won[name], -rivalled[name]))


class ScoreGrid:
    """A grid has the most important attributes that fit a width, and the best of the others."""

    def __init__(
        self, tree: Tree, splits: Mapping[Node, Scores], writer: CardWriter, most_width: float
    ) -> None:
        self._tree, self._splits, self._writer = tree, splits, writer
        say, ranked, bold = writer.say, _by_importance(splits), Style("", SMALL_SIZE, bold=True)
        texts = {score.text for scores in splits.values() for score in scores.values()}
        least = max(map(bold.width, texts), default=0) + 7

        def ample_width(name: str) -> float:
            word = max(map(bold.width, re.split(r"(?<=[-_/ ])", say.name(name))))
            return max(least, min(word + 2, _WIDEST_NAME))

        needed = ranked[: writer.top or len({node.split for node in splits})]
        self.has_space = fsum(map(ample_width, needed)) + least <= most_width
        """The attributes that win, or those of `--top`, fit with ease."""
        count = writer.top or min(max(int(most_width // least) - 1, 1), _MOST_COLUMNS)
        # A column for the best of the others would be as wide as the only other.
        self._has_others = count + 1 < len(ranked)
        kept = ranked[:count] if self._has_others else ranked
        self._attributes = [name for name in tree.schema.names if name in kept]
        self._names = [*self._attributes, say("outline_others")][: len(kept) + self._has_others]
        ample = list(map(ample_width, self._names))
        self._is_tight = fsum(ample) > most_width
        self._widths = [least] * len(ample) if self._is_tight else ample
        self.width = fsum(self._widths)

    def keys(self) -> Iterator[str]:
        """Yield a line of the heading for all that does not explain itself."""
        scores = [each for own in self._splits.values() for each in self._cells(own) if each]
        applies = {
            "outline_columns": self._has_others,
            "outline_barred": any(score.is_barred for score in scores),
            "outline_tied": any(score.is_tied for score in scores),
            "outline_wins": any(score.win_rate for score in scores),
        }
        counts = {"n": len(self._attributes), "total": len(self._tree.schema.names)}
        return (self._writer.say(phrase, **counts) for phrase in applies if applies[phrase])

    def heading(self, theme: Theme, width: float, overhang: float) -> Group:
        """Draw each name above its scores. In a tight grid, every other one stands higher."""
        say, small = self._writer.say, Style(theme.muted, SMALL_SIZE)
        names, rights = [], accumulate(self._widths)
        for at, (name, own) in enumerate(zip(self._names, self._widths, strict=True)):
            # A staggered name reaches to the middle of each neighbour. Only a high one overhangs.
            right, reach = next(rights), own / 2 - 2 if self._is_tight else 0
            after = min(reach, self.width - right + (0 if at % 2 else overhang))
            align: Align = "right" if after < reach - SLACK else "center"
            block = small.block(say.name(name), reach + own + after, align)
            names.append(block.at(right - own - reach, 0))
        high, low = (names[::2], names[1::2]) if self._is_tight else ([], names)
        upper, lower = (max((block.height for block in line), default=0) for line in (high, low))
        marks: list[Mark] = [block.at(block.x, upper + lower - block.height) for block in low]
        for block in high:
            x = block.x + self._widths[0] - 2
            leader = Path(((x, upper), (x, upper + lower)), Stroke(theme.line, 0.5))
            marks += [block.at(block.x, upper - block.height), leader]
        title = say("outline_scores", score=self._writer.headings(self._tree)[-1]) if names else ""
        above = Style(theme.ink, SMALL_SIZE).block(title, width, "center")
        return column([above, Group(width, upper + lower, tuple(marks))])

    def row(self, scores: Scores, theme: Theme) -> Group:
        cells = zip(self._cells(scores), self._widths, strict=True)
        return row([_drawn(score, width, theme) if score else gap(width) for score, width in cells])

    def _cells(self, scores: Scores) -> list[ScoreCell | None]:
        others = (score for name, score in scores.items() if name not in self._attributes)
        # A forced or raised winner need not rank first, and must still show.
        best = [max(others, key=lambda score: score.wins, default=None)] if self._has_others else []
        return [*map(scores.get, self._attributes), *best]


class _Column(NamedTuple):
    name: Group
    """The name is as wide as the column."""
    cells: list[Group]


class _Table:
    """A table has the most scores that fit its width. The IDs yield to attributes that win."""

    def __init__(
        self,
        subject: Subject[Node],
        shown: Sequence[Shown[Node]],
        cards: Sequence[Card],
        scores: Sequence[Scores],
        width: float,
    ) -> None:
        tree, writer, self._theme = subject.trees[0], subject.writer, subject.theme
        self._say, self._cards = writer.say, cards
        self._small = Style(self._theme.muted, SMALL_SIZE)
        self._indents = [depth * _INDENT for depth in depths_of([each.parent for each in shown])]
        captions = writer.captions([tree])
        widest, bar = (104, 28) if width < _NARROW else (150, 44)
        facts = [
            self._texts("#", [card.number for card in cards]),
            self._conditions(widest),
            self._answers(self._say("answer" if tree.is_kept.any() else "label")),
            _spaced(gap(bar), [class_bar(c.bar, bar, self._theme.around(c)) for c in cards]),
            self._texts(captions.mean, [c.mean if c.has_rate else "" for c in cards], is_dark=True),
            self._texts("n", [card.samples for card in cards], is_dark=True),
            self._texts(captions.impurity, [card.impurity for card in cards]),
        ]
        ids = self._texts(captions.ids, [card.ids for card in cards], "left")
        folded = self._texts(self._say("outline_folded"), [card.hides for card in cards])
        splits = {each.item: own for each, own in zip(shown, scores, strict=True) if own}
        least = _LEAST_REMARK if any(card.remarks for card in cards) else 0
        spare = width - fsum(each.name.width for each in (*facts, folded))
        grid = ScoreGrid(tree, splits, writer, spare - ids.name.width)
        if writer.style.detail == "full" and grid.has_space and least + ids.name.width <= spare:
            facts.append(ids)
        else:
            grid = ScoreGrid(tree, splits, writer, spare)
            cards = [card._replace(ids="") for card in cards]
        names = grid.heading(self._theme, max(grid.width, least), overhang=folded.name.width)
        self._columns = [*facts, self._scores(names, grid, scores), folded]
        figure = subject.figure(shown, list(cards))
        meanings = dict.fromkeys(card.meaning for card in cards if card.meaning)
        self.figure = replace(figure, subtitles=(*figure.subtitles, *grid.keys(), *meanings))

    def scene(self, margin: float) -> Scene:
        theme, columns = self._theme, self._columns
        foot = max(each.name.height for each in columns)
        names = row([column([gap(height=foot - name.height), name]) for name, _ in columns])
        rule = Group(names.width, 4, (Box(0, 1, names.width, 0.6, theme.line),))
        top = column([*heading_parts(self.figure, theme, names.width), gap(height=4), names, rule])
        (numbers, conditions, *_), y = columns, margin + top.height
        placed: list[PlacedCard] = []
        for at, (card, parent) in enumerate(zip(self._cards, self.figure.parents, strict=True)):
            body, branch = row([each.cells[at] for each in columns], _ROW_HEIGHT), None
            stroke = Stroke(theme.line, 0.7)
            if card.emphasis == "strong":
                frame = Box(-3, 0.5, body.width + 6, body.height - 1, None, 3, stroke)
                body, stroke = body._replace(marks=(frame, *body.marks)), Stroke(theme.ink, 1.2)
            if parent is not None:
                x = margin + numbers.name.width + self._indents[parent] + 2
                start = x, placed[parent].body.y + conditions.cells[parent].height - 1
                corner, end = (x, y + _ROW_HEIGHT / 2), (x + _INDENT - 4, y + _ROW_HEIGHT / 2)
                branch = Branch(parent, Path((start, corner, corner, end), stroke), gap().at(*end))
            placed.append(PlacedCard(body.at(margin, y), theme.colours_of(card), branch))
            y += body.height
        heading = (top.at(margin, margin),)
        return Scene(names.width + 2 * margin, y + margin, theme.paper, heading, tuple(placed))

    def _ink(self, card: Card, bold: bool = False) -> Style:
        return Style(self._theme.around(card).ink, SMALL_SIZE, bold)

    def _texts(
        self, name: str, texts: Sequence[str], align: Align = "right", is_dark: bool = False
    ) -> _Column:
        """A text that is too long is cut short. With no texts, the column has no width."""
        if not any(texts):
            return _Column(gap(), [gap()] * len(texts))
        small, cells = self._small, []
        width = max(min(max(map(small.width, texts)), _WIDEST_TEXT), small.width(name))
        for card, text in zip(self._cards, texts, strict=True):
            style = self._ink(card) if is_dark else small
            cells.append(style.cell(small.elided(text, width), width, align))
        return _spaced(small.cell(name, width, align), cells)

    def _conditions(self, widest: float) -> _Column:
        name, texts = self._say("outline_branch"), [card.branch for card in self._cards]
        styles = [self._ink(card, bold=card.kind == "split") for card in self._cards]
        parts = list(zip(self._indents, styles, texts, strict=True))
        ends = (indent + min(style.width(text), widest) for indent, style, text in parts)
        width = max(self._small.width(name), *ends)
        cells = [row([gap(x), _padded(text, style, width - x)]) for x, style, text in parts]
        return _spaced(self._small.cell(name, width), cells)

    def _answers(self, name: str) -> _Column:
        titles = (card.title for card in self._cards if card.kind != "split")
        widest = min(max(map(self._small._replace(bold=True).width, titles)), _WIDEST_ANSWER)
        width = max(widest + 10, self._small.width(name))

        def answer(card: Card) -> Group:
            theme, style = self._theme.on_card(card), self._ink(card, bold=True)
            style = style._replace(colour=theme.muted) if card.kind == "empty" else style
            text = row([gap(5), _padded(card.title, style, width - 10, "center"), gap(5)])
            if card.colour is None or card.kind == "empty":
                return _on_chip(text, None, Stroke(theme.line, 0.6, is_dashed=True))
            if card.strength is not None:
                return _on_chip(text, theme.shade(card.colour, card.strength))
            return _on_chip(text, theme.chip(card.colour))

        cells = [gap(width) if card.kind == "split" else answer(card) for card in self._cards]
        return _spaced(self._small.cell(name, width, "center"), cells)

    def _scores(self, names: Group, grid: ScoreGrid, scores: Sequence[Scores]) -> _Column:
        """The scores are one column of the table, so that a remark can run across them."""
        cells = []
        for card, own in zip(self._cards, scores, strict=True):
            style = self._ink(card, bold=True) if card.is_disputed else self._small
            text = self._say("comma").join(card.remarks)
            remark = [row([gap(4), _padded(text, style, names.width - 4)])] if text else []
            drawn = grid.row(own, self._theme.around(card))
            cells.append(column([gap(names.width), drawn, *remark]))
        return _Column(names, cells)


def _spaced(name: Group, cells: Sequence[Group]) -> _Column:
    """Make a column, with a gap before the next."""
    name, *cells = (cell._replace(width=cell.width + _GAP) for cell in (name, *cells))
    return _Column(name, cells)


def _drawn(score: ScoreCell, width: float, theme: Theme) -> Group:
    is_near = score.wins or (score.strength > 0.5 and not score.is_barred)
    style = Style(theme.ink if is_near else theme.muted, SMALL_SIZE)
    cell = _padded(score.text, style._replace(bold=score.wins), width, "center")
    if not score.is_barred:
        tie = Stroke(theme.ink, 0.6, is_dashed=True) if score.is_tied else None
        shade = blend(theme.line, theme.paper, 0.08 + 0.5 * score.strength**1.5)
        cell = _on_chip(cell, shade, Stroke(theme.ink, 1) if score.wins else tie)
    return column([cell, style.cell(score.win_rate, width, "center")]) if score.win_rate else cell


def _padded(text: str, style: Style, width: float, align: Align = "left") -> Group:
    """Set a text one row high, and higher by each further line."""
    block, padding = style.block(text, width, align), (_ROW_HEIGHT - style.height) / 2
    return Group(width, block.height + 2 * padding, (block.at(0, padding),))


def _on_chip(cell: Group, fill: str | None, stroke: Stroke | None = None) -> Group:
    """A chip is the coloured ground behind an answer or a score."""
    chip = Box(1.5, 1.5, cell.width - 3, cell.height - 3, fill, 2.5, stroke)
    return cell._replace(marks=(chip, *cell.marks))
