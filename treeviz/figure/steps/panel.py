"""A panel shows the node in question: its rows, or their counts, over each candidate's score.

Every size comes from the table's own text, so that each language gets the same layout.
"""

from collections.abc import Sequence
from math import ceil, fsum

from treeviz.figure.card.writer import CardWriter
from treeviz.figure.scene.card import class_bar, swatches
from treeviz.figure.scene.marks import Box, Group, Mark, Point, gap
from treeviz.figure.scene.text import Stack, Style
from treeviz.figure.steps.candidates import (
    CandidateColumn,
    candidate_columns,
    cells_of,
    value_groups,
)
from treeviz.figure.steps.marks import SMALLEST_TEXT, one_line, scaled
from treeviz.figure.themes import Theme, blend
from treeviz.learn.workings.candidate import Subset
from treeviz.table.table import Table
from treeviz.tree.tree import Node

_LARGEST_TEXT = 22
_FINE_PRINT = 9
_SCORE_SIZE = 26
_HEADER = 26
_SCORE = 33
_NOTE = 16
_PADDING = 6
_GAP = 8
_LOWEST_ROW, _HIGHEST_ROW = 16, 52
# These widths are for the smallest text.
_NARROWEST_COLUMN, _WIDEST_COLUMN = 44, 120
_NARROWEST_BLOCK = 145
_LOWEST_COUNT, _HIGHEST_COUNT = 20, 64
_FEWEST_COUNTS, _MOST_COUNTS = 3, 12
_COUNTED_CLASSES = 3
_SUMMARY_SCALE = 1.4


class Panel:
    def __init__(self, node: Node, writer: CardWriter, theme: Theme, size: Point) -> None:
        self._node, self._writer, self._say, self._theme = node, writer, writer.say, theme
        self._width, self._height = size
        self._small = Style(theme.muted, SMALLEST_TEXT)
        self._counted = list(node.counts) if len(node.counts) <= _COUNTED_CLASSES else []
        heading = writer.headings(node.tree)[-1]
        self._score_name = heading if node.mean is None else self._say("decrease")

    def drawn(self, is_answered: bool) -> Group:
        table = self._node.tree.table
        rows = table and self._rows(table, is_answered)
        return rows or self._counts(table, is_answered)

    def _rows(self, table: Table, is_answered: bool) -> Group | None:
        """Draw the node's own rows, if they fit."""
        node, say, schema = self._node, self._say, table.schema
        (rows, weights), has_ratio = node.entries, len(self._writer.headings(node.tree)) > 1
        footer = _SCORE + (2 + has_ratio) * _NOTE
        row_height = min((self._height - _HEADER - footer) / len(rows), _HIGHEST_ROW)
        if row_height < _LOWEST_ROW:
            return None
        candidates = candidate_columns(node, self._writer, is_answered)
        targets = table.samples.outcomes[rows].tolist()
        if schema.is_regression:
            answers, colours = list(map(schema.target_scale.text, targets)), []
        else:
            answers = [say.label(schema.classes[code]) for code in targets]
            colours = [self._colour(schema.classes[code]) for code in targets]
        weight_column = [say("weight_column"), *map(say.weight, weights.tolist())]
        texts = [
            [schema.id_column or "#", *node.ids],
            *([each.attribute, *cells_of(node, table, each.attribute)] for each in candidates),
            *([weight_column] if (weights != 1).any() else []),
            [schema.target, *answers],
        ]
        widths = list(map(self._least_width, texts))
        if (stretch := self._width / fsum(widths)) < 1:
            return None
        size = min(SMALLEST_TEXT * stretch, 0.75 * row_height, _LARGEST_TEXT)
        ink, bottom = Style(self._theme.ink, size), _HEADER + len(rows) * row_height
        columns = []
        scored = dict(enumerate(candidates, start=1))
        for at, (name, *cells) in enumerate(texts):
            stack, candidate = Stack(widths[at] * stretch), scored.get(at)
            self._add_header(stack, name, bottom + footer, size, bool(candidate and candidate.wins))
            for row, cell in enumerate(cells):
                if colours and at == len(texts) - 1:
                    tint = blend(colours[row], self._theme.paper, 0.3)
                    stack.shade(row_height, tint, 0)
                stack.line([one_line(cell, ink, stack.width, "center")], row_height)
                self._add_rule(stack)
            if candidate:
                self._add_score(stack, candidate, has_ratio, min(widths[1:-1]) * stretch)
            elif at == 0:
                stack.space(_NOTE)
                stack.line([one_line(self._score_name, self._small, stack.width, "center")], _SCORE)
            columns.append(stack.group())
        panel = Stack(self._width)
        panel.line([column._replace(height=self._height) for column in columns], self._height)
        return panel.group()

    def _least_width(self, column: Sequence[str]) -> float:
        header = self._small._replace(size=_FINE_PRINT, bold=True).width(column[0])
        width = max(header, *map(self._small.width, column[1:])) + _PADDING
        return min(max(width, _NARROWEST_COLUMN), _WIDEST_COLUMN)

    def _add_score(
        self, stack: Stack, column: CandidateColumn, has_ratio: bool, width: float
    ) -> None:
        """Add a score in the narrowest column's `width`, so that all scores are of one size."""
        stack.line([one_line(column.test, self._small, stack.width, "center", _FINE_PRINT)], _NOTE)
        stack.line([gap((stack.width - width) / 2), self._score(column, width)], _SCORE)
        for note in (column.gain, column.mark) if has_ratio else (column.mark,):
            stack.line([one_line(note, self._small, stack.width, "center", _FINE_PRINT)], _NOTE)

    def _counts(self, table: Table | None, is_answered: bool) -> Group:
        """Draw a block for each candidate, with its counts or, without the table, a gain bar."""
        node, stack = self._node, Stack(self._width)
        stack.line([self._summary()], 3 * _NOTE)
        height = self._height - stack.height
        total = len(candidate_columns(node, self._writer, False))
        most_across = int((self._width + _GAP) // (_NARROWEST_BLOCK + _GAP))
        most_down = int((height - _NOTE) // (_HEADER + _SCORE + 1.5 * _GAP))
        columns = candidate_columns(node, self._writer, is_answered, most_across * most_down)
        down = max(ceil(len(columns) / most_across), 2 if len(columns) == 4 else 1)
        across = ceil(len(columns) / down)
        width = (self._width + _GAP) / max(across, 2) - _GAP
        body = (height - _NOTE * (total > len(columns))) / down - _GAP - _HEADER - _SCORE
        most = min(int((body - _NOTE) // _LOWEST_COUNT), _MOST_COUNTS)
        fits_counts = most >= _FEWEST_COUNTS
        most = most if fits_counts else _MOST_COUNTS
        groups = [
            value_groups(node, table, each.attribute, self._writer, most) if table else []
            for each in columns
        ]
        lines = max(map(len, groups)) if fits_counts else 0
        body = min(body, _NOTE + lines * _HIGHEST_COUNT) if lines else body
        blocks = [
            self._block(column, group, (width, body), lines)
            for column, group in zip(columns, groups, strict=True)
        ]
        stack.flow([[block] for block in blocks], blocks[0].height + _GAP, _GAP)
        if total > len(columns):
            stack.text(self._say("more", n=total - len(columns)), self._small, "right")
        return stack.group()

    def _summary(self) -> Group:
        """Draw the mix of the node's classes, which is also the key to the blocks' colours."""
        card, stack = self._writer.facts(self._node), Stack(self._width / _SUMMARY_SCALE)
        ink = Style(self._theme.ink)
        if card.counts:
            stack.add(class_bar(card.bar, stack.width, self._theme))
            stack.space(2)
            stack.add(swatches(card.counts, stack.width, self._theme, _GAP))
        else:
            facts = self._writer.captions([self._node.tree]).facts(card)
            stack.text(self._say("comma").join(map(" ".join, facts[:2])), ink)
        return scaled(stack.group(), _SUMMARY_SCALE)

    def _block(
        self, column: CandidateColumn, groups: Sequence[tuple[str, Subset]], body: Point, lines: int
    ) -> Group:
        (width, height), stack = body, Stack(body[0])
        stack.shade(_HEADER + height + _SCORE, blend(self._theme.wash, self._theme.paper, 0.4), 4)
        title = f"{column.attribute} {column.test}".strip()
        size = min(width / 11, _LARGEST_TEXT)
        self._add_header(stack, title, _HEADER + height + _SCORE, size, column.wins)
        inner = Stack(width - 2 * _PADDING)
        if lines:
            self._add_groups(inner, groups, (height - _NOTE) / lines)
        elif groups:
            # With no space for numbers, the values' bars stand side by side.
            full, thickness = inner.width - 3 * (len(groups) - 1), min(height - 2, _NOTE)
            inner.space(height - thickness)
            inner.flow([[self._bar(part, full, thickness)] for _, part in groups], thickness, 3)
        elif tall := (height - _PADDING) * column.bar:
            fill = self._theme.ink if column.wins else self._theme.line
            inner.marks.append(Box(inner.width / 2, height - tall, inner.width / 3, tall, fill))
        stack.line([gap(_PADDING), inner.group()._replace(height=height)], height)
        notes = Stack(0.38 * inner.width)
        for note in column.mark or self._score_name, column.gain:
            notes.add(one_line(note, self._small, notes.width, least=_FINE_PRINT))
        score = self._score(column, inner.width - notes.width)
        stack.line([gap(_PADDING), notes.group(), score], _SCORE)
        return stack.group()

    def _add_groups(self, stack: Stack, groups: Sequence[tuple[str, Subset]], pitch: float) -> None:
        """Add a line of numbers for each value, over a bar that is as long as its samples."""
        size = max(min(0.5 * pitch, stack.width / 14), SMALLEST_TEXT)
        ink, numbers = Style(self._theme.ink, size), [self._numbers(part) for _, part in groups]
        widths = [
            max(ink.width(each[at][1]) for each in numbers) + _PADDING
            for at in range(len(numbers[0]))
        ]
        widths = [max(width, stack.width / max(len(widths) + 1.6, 4)) for width in widths]
        name_width = stack.width - fsum(widths)
        headings = [
            one_line(name, self._small, width, "right", _FINE_PRINT)
            for (name, _), width in zip(numbers[0], widths, strict=True)
        ]
        stack.line([gap(name_width), *headings], _NOTE - 2)
        # A long name is cut short, so a class's column has its colour too.
        keys = [
            Group(width, 2, (Box(_PADDING, 0, width - _PADDING, 2, self._colour(name)),))
            for name, width in zip(self._counted, widths, strict=False)
        ]
        stack.line([gap(name_width), *keys], 2)
        for (name, part), pairs in zip(groups, numbers, strict=True):
            cells = [ink.cell(t, w, "right") for (_, t), w in zip(pairs, widths, strict=True)]
            stack.line([one_line(name, ink, name_width), *cells], 0.72 * pitch)
            stack.add(self._bar(part, stack.width, 0.17 * pitch))
            stack.space(0.11 * pitch)

    def _numbers(self, part: Subset) -> list[tuple[str, str]]:
        """List a group's numbers, each under its heading: one for each class, if they are few."""
        say, node = self._say, self._node
        size = "n", say.weight(part.n_samples)
        if node.mean is not None:
            return [size, (say("card_mean"), say.quantity(node.tree, part.mean))]
        if not self._counted:
            return [size]
        weights = zip(node.tree.schema.classes, part.class_weights.tolist(), strict=True)
        return [(say.label(name), say.weight(n)) for name, n in weights if name in self._counted]

    def _bar(self, part: Subset, width: float, height: float) -> Group:
        theme, classes = self._theme, self._node.tree.schema.classes
        fills = list(map(self._colour, classes))
        weights = part.class_weights.tolist() if classes else [part.weight]
        marks: list[Mark] = []
        left = 0.0
        for fill, weight in zip(fills or [theme.line], weights, strict=True):
            if length := width * weight / self._node.weight:
                marks.append(Box(left, 0, length, height, fill))
            left += length
        return Group(left, height, tuple(marks))

    def _colour(self, class_name: str) -> str:
        return self._theme.colour(self._writer.target.colours[class_name])

    def _add_header(self, stack: Stack, name: str, height: float, size: float, wins: bool) -> None:
        """Add a column's header. The winner's is dark, and its whole column is shaded."""
        theme = self._theme
        if wins:
            stack.shade(height, blend(theme.ink, theme.paper, 0.11), 4)
        stack.shade(_HEADER, theme.ink if wins else theme.wash, 0)
        style = Style(theme.paper if wins else theme.ink, min(size, 17), bold=True)
        stack.line([one_line(name, style, stack.width, "center", _FINE_PRINT)], _HEADER)

    def _add_rule(self, stack: Stack) -> None:
        stack.shade(0.5, blend(self._theme.line, self._theme.paper, 0.5), 0)

    def _score(self, column: CandidateColumn, width: float) -> Group:
        style = Style(self._theme.ink if column.wins else self._theme.muted, _SCORE_SIZE, True)
        text = one_line(column.score, style, 0.84 * width, "center", least=1)
        return Group(width, text.height, (text.at(0.08 * width, 0),))
