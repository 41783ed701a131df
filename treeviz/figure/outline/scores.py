"""An outline has a column of scores for each attribute, or for as many as fit."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import accumulate
from math import fsum
from typing import NamedTuple

from treeviz.figure.card.writer import CardWriter
from treeviz.figure.scene.groups import column, gap, row
from treeviz.figure.scene.marks import Align, Box, Group, Mark, Path, Stroke
from treeviz.figure.scene.text import SMALL_SIZE, Style
from treeviz.figure.themes import Theme, blend
from treeviz.tree.node import Node
from treeviz.tree.tree import Tree

ROW_HEIGHT = 16
_MOST_COLUMNS = 30
_WIDEST_NAME = 66


class Score(NamedTuple):
    text: str
    strength: float
    """The candidate's merit is this share of the best at its node."""
    wins: bool
    is_tied: bool
    is_barred: bool
    win_rate: str


Scores = Mapping[str, Score]
"""A split has a score for each attribute, the best first."""


def scores_at(node: Node, writer: CardWriter) -> Scores:
    candidates, is_lowest_best = node.candidates, node.tree.criterion.lowest_wins
    merits = [node.impurity - each.score if is_lowest_best else each.score for each in candidates]
    eligible = (merit for merit, each in zip(merits, candidates, strict=True) if each.eligible)
    best, scores = max(eligible, default=0) or 1, {}
    for each, merit in zip(candidates, merits, strict=True):
        text, wins = writer.scores(node, each)[-1], each.attribute == node.split
        is_barred = each.separates and not each.eligible and not wins
        scores[each.attribute] = Score(
            f"({text})" if is_barred else text,
            round(min(max(merit / best, 0), 1), 3),
            wins,
            each.tied and not wins,
            is_barred,
            "" if writer.win_rates is None else writer.win_rate(node, each),
        )
    return scores


def by_importance(splits: Mapping[Node, Scores]) -> list[str]:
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
        say, ranked, bold = writer.say, by_importance(splits), Style("", SMALL_SIZE, bold=True)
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
        counts = {"shown": len(self._attributes), "total": len(self._tree.schema.names)}
        return (self._writer.say(phrase, **counts) for phrase in applies if applies[phrase])

    def heading(self, theme: Theme, width: float, overhang: float) -> Group:
        """Draw each name above its scores. In a tight grid, every other one stands higher."""
        say, small = self._writer.say, Style(theme.muted, SMALL_SIZE)
        names, rights = [], accumulate(self._widths)
        for at, (name, own) in enumerate(zip(self._names, self._widths, strict=True)):
            # A staggered name reaches to the middle of each neighbour. Only a high one overhangs.
            right, reach = next(rights), own / 2 - 2 if self._is_tight else 0
            after = min(reach, self.width - right + (0 if at % 2 else overhang))
            block = small.block(
                say.name(name), reach + own + after, "right" if after < reach else "center"
            )
            names.append(block.at(right - own - reach, 0))
        high, low = (names[::2], names[1::2]) if self._is_tight else ([], names)
        upper, lower = (max((block.height for block in tier), default=0) for tier in (high, low))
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

    def _cells(self, scores: Scores) -> list[Score | None]:
        others = (score for name, score in scores.items() if name not in self._attributes)
        # A forced or raised winner need not rank first, and must still show.
        best = [max(others, key=lambda score: score.wins, default=None)] if self._has_others else []
        return [*map(scores.get, self._attributes), *best]


def _drawn(score: Score, width: float, theme: Theme) -> Group:
    is_near = score.wins or (score.strength > 0.5 and not score.is_barred)
    style = Style(theme.ink if is_near else theme.muted, SMALL_SIZE)
    cell = padded(score.text, style._replace(bold=score.wins), width, "center")
    if not score.is_barred:
        tie = Stroke(theme.ink, 0.6, is_dashed=True) if score.is_tied else None
        shade = blend(theme.line, theme.paper, 0.08 + 0.5 * score.strength**1.5)
        cell = on_chip(cell, shade, Stroke(theme.ink, 1) if score.wins else tie)
    return column([cell, style.cell(score.win_rate, width, "center")]) if score.win_rate else cell


def padded(text: str, style: Style, width: float, align: Align = "left") -> Group:
    """Set a text one row high, and higher by each further line."""
    block, padding = style.block(text, width, align), (ROW_HEIGHT - style.height) / 2
    return Group(width, block.height + 2 * padding, (block.at(0, padding),))


def on_chip(cell: Group, fill: str | None, stroke: Stroke | None = None) -> Group:
    """A chip is the coloured ground behind an answer or a score."""
    chip = Box(1.5, 1.5, cell.width - 3, cell.height - 3, fill, 2.5, stroke)
    return cell._replace(marks=(chip, *cell.marks))
