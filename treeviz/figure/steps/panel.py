"""A panel shows the node in question: its rows, or their counts, over each candidate's score.

Every size comes from the table's own text, so that each language gets the same layout.
"""

from collections.abc import Iterable
from math import ceil, fsum, isnan

import numpy as np

from treeviz.base.segments import groups_of
from treeviz.figure.card.writer import CardWriter
from treeviz.figure.figure import Row
from treeviz.figure.scene.card import class_bar, swatches
from treeviz.figure.scene.groups import column, flow, gap, on_ground, row
from treeviz.figure.scene.marks import Align, Box, Group, Point
from treeviz.figure.scene.text import Style
from treeviz.figure.steps.frame import SMALLEST_TEXT, one_line, scaled
from treeviz.figure.themes import Theme, blend
from treeviz.learn.workings import Subset
from treeviz.table.table import Table
from treeviz.tree.condition import ONLY_MISSING_ABOVE
from treeviz.tree.node import Node

_HEADER, _SCORE, _NOTE = 26, 33, 16
"""These are the heights of a column's header, of its score and of a line of small text."""
_PADDING = 6
_FINE_PRINT, _LARGEST_HEADER, _LARGEST_TEXT, _SCORE_SIZE = 9, 17, 22, 26
_LOWEST_ROW, _HIGHEST_ROW = 16, 52
# These widths are for the smallest text.
_NARROWEST_COLUMN, _WIDEST_COLUMN = 44, 120
_GAP = 8
_NARROWEST_BLOCK = 145
_LOWEST_COUNT, _HIGHEST_COUNT = 20, 64
_FEWEST_COUNTS, _MOST_COUNTS = 3, 12
_COUNTED_CLASSES = 3
_SUMMARY_SCALE = 1.4

_Values = list[tuple[str, Subset]]
"""These pairs give the name of each of an attribute's values, and the samples that have it."""


def node_panel(
    node: Node, writer: CardWriter, theme: Theme, size: Point, is_answered: bool
) -> Group:
    given = node, writer, theme, size, is_answered
    return _RowsPanel(*given).drawn() or _CountsPanel(*given).drawn()


class _Panel:
    def __init__(
        self, node: Node, writer: CardWriter, theme: Theme, size: Point, is_answered: bool
    ) -> None:
        self.node, self.writer, self.say, self.theme = node, writer, writer.say, theme
        self.width, self.height = size
        self.is_answered = is_answered
        self.small = Style(theme.muted, SMALLEST_TEXT)
        heading = writer.headings(node.tree)[-1]
        self.score_name = heading if node.mean is None else self.say("decrease")
        # A split that was given may be a weak candidate, or none at all.
        ranked = filter(None, [node.split, *(each.attribute for each in node.candidates)])
        self.ranked = list(dict.fromkeys(ranked))

    def candidates(self, most: int | None = None) -> dict[str, Row]:
        """Word each attribute's best test and its scores, in an order that gives nothing away.

        Where only `most` can show, a question has the table's first and an answer has the best.
        """
        node, listed = self.node, set(self.ranked[:most] if self.is_answered else self.ranked)
        names = [name for name in node.tree.schema.names if name in listed][:most]
        if not self.is_answered:
            return dict.fromkeys(names, Row("", ("?",)))
        rows = dict.fromkeys(names, Row("", ("–",)))
        largest = max([0, *map(node.decrease_by, node.candidates)]) or 1
        for each in node.candidates:
            [words], bar = self.writer.rows(node, [each]), max(node.decrease_by(each), 0) / largest
            test = words.name.removeprefix(self.say.name(each.attribute)).strip()
            rows[each.attribute] = words._replace(name=test, bar=bar)
        return {name: rows[name]._replace(wins=name == self.ranked[0]) for name in names}

    def headed(self, name: str, size: float, body: Group, wins: bool) -> Group:
        """Put a header over a column. The winner's is dark, and its whole column is shaded."""
        theme = self.theme
        style = Style(theme.paper if wins else theme.ink, min(size, _LARGEST_HEADER), bold=True)
        header = one_line(name, style, (body.width, _HEADER), least=_FINE_PRINT)
        group = column([on_ground(header, theme.ink if wins else theme.wash, 0), body])
        return on_ground(group, blend(theme.ink, theme.paper, 0.11), 4) if wins else group

    def score(self, candidate: Row, width: float) -> Group:
        style = Style(self.theme.ink if candidate.wins else self.theme.muted, _SCORE_SIZE, True)
        text = one_line(candidate.values[-1], style, (0.84 * width, _SCORE), least=1)
        return Group(width, _SCORE, (text.at(0.08 * width, 0),))

    def gain(self, candidate: Row) -> str:
        """The gain is given too where its ratio is the score."""
        return f"{self.say('gain')} {candidate.values[0]}" if len(candidate.values) > 1 else ""

    def note(self, text: str, width: float, align: Align = "center") -> Group:
        return one_line(text, self.small, (width, _NOTE), align, _FINE_PRINT)

    def colour(self, class_name: str) -> str:
        return self.theme.colour(self.writer.target.colours[class_name])


class _RowsPanel(_Panel):
    def drawn(self) -> Group | None:
        """Draw the node's own rows, if it has them and they fit."""
        node, theme, table = self.node, self.theme, self.node.tree.table
        has_ratio = len(self.writer.headings(node.tree)) > 1
        space = self.height - _HEADER - _SCORE - (2 + has_ratio) * _NOTE
        pitch = min(space / len(node.entries[0]), _HIGHEST_ROW)
        if table is None or pitch < _LOWEST_ROW:
            return None
        candidates = self.candidates()
        texts, tints = self._texts(table, candidates)
        widths = list(map(self._least_width, texts))
        if (stretch := self.width / fsum(widths)) < 1:
            return None
        ink = Style(theme.ink, min(SMALLEST_TEXT * stretch, 0.75 * pitch, _LARGEST_TEXT))
        # All scores are of one size, which fits the narrowest column.
        narrowest, columns = min(widths[1:-1]) * stretch, []
        scored = dict(enumerate(candidates.values(), start=1))
        for at, (name, *values) in enumerate(texts):
            width, candidate = widths[at] * stretch, scored.get(at)
            rule = Group(width, 0, (Box(0, 0, width, 0.5, blend(theme.line, theme.paper, 0.5)),))
            cells = [column([one_line(value, ink, (width, pitch)), rule]) for value in values]
            if at == len(texts) - 1 and tints:
                cells = [on_ground(*each, radius=0) for each in zip(cells, tints, strict=True)]
            if at == 0:
                cells += gap(width, _NOTE), one_line(self.score_name, self.small, (width, _SCORE))
            if candidate:
                score = row([gap((width - narrowest) / 2), self.score(candidate, narrowest)])
                notes = [self.gain(candidate), candidate.mark] if has_ratio else [candidate.mark]
                cells += self.note(candidate.name, width), score
                cells += (self.note(text, width) for text in notes)
            wins = bool(candidate and candidate.wins)
            columns.append(self.headed(name, ink.size, column(cells), wins))
        return row(columns)

    def _texts(self, table: Table, attributes: Iterable[str]) -> tuple[list[list[str]], list[str]]:
        """Write each column under its name, and give each row the tint of its class."""
        say, schema, (rows, weights) = self.say, table.schema, self.node.entries
        texts = [[schema.id_column or "#", *self.node.ids]]
        for name in attributes:
            attribute = schema.attributes[index := schema.names.index(name)]
            cells, values = table.column(index)[rows].tolist(), attribute.values
            if values is None:
                texts.append([name, *("–" if isnan(c) else attribute.scale.text(c) for c in cells)])
            else:
                texts.append([name, *("–" if code < 0 else values[code] for code in cells)])
        if (weights != 1).any():
            texts.append([say("weight_column"), *map(say.weight, weights.tolist())])
        targets = table.samples.outcomes[rows].tolist()
        if schema.is_regression:
            return [*texts, [schema.target, *map(schema.target_scale.text, targets)]], []
        classes = [schema.classes[code] for code in targets]
        tints = [blend(self.colour(name), self.theme.paper, 0.3) for name in classes]
        return [*texts, [schema.target, *map(say.label, classes)]], tints

    def _least_width(self, texts: list[str]) -> float:
        header = Style("", _FINE_PRINT, bold=True).width(texts[0])
        width = max(header, *map(self.small.width, texts[1:])) + _PADDING
        return min(max(width, _NARROWEST_COLUMN), _WIDEST_COLUMN)


class _CountsPanel(_Panel):
    def drawn(self) -> Group:
        """Draw a block for each candidate, with a count for each of its values."""
        height = self.height - 3 * _NOTE
        most_across = int((self.width + _GAP) // (_NARROWEST_BLOCK + _GAP))
        most_down = int((height - _NOTE) // (_HEADER + _SCORE + 1.5 * _GAP))
        candidates = self.candidates(most_across * most_down)
        hidden = len(self.ranked) - len(candidates)
        down = max(ceil(len(candidates) / most_across), 2 if len(candidates) == 4 else 1)
        width = (self.width + _GAP) / max(ceil(len(candidates) / down), 2) - _GAP
        body = (height - _NOTE * bool(hidden)) / down - _GAP - _HEADER - _SCORE
        most = min(int((body - _NOTE) // _LOWEST_COUNT), _MOST_COUNTS)
        fits_counts = most >= _FEWEST_COUNTS
        most = most if fits_counts else _MOST_COUNTS
        values = {name: self._values(name, most) for name in candidates}
        lines = max(map(len, values.values())) if fits_counts else 0
        body = min(body, _NOTE + lines * _HIGHEST_COUNT) if lines else body
        inner, blocks = width - 2 * _PADDING, []
        for name, candidate in candidates.items():
            if lines:
                inside = self._counts(values[name], inner, (body - _NOTE) / lines)
            elif values[name]:
                inside = self._bars(values[name], inner, body)
            else:
                # A saved tree has no rows, and shows a bar for each gain.
                tall = (body - _PADDING) * (candidate.bar or 0)
                fill = self.theme.ink if candidate.wins else self.theme.line
                inside = Group(inner, body, (Box(inner / 2, body - tall, inner / 3, tall, fill),))
            blocks.append(self._block(name, candidate, inside._replace(height=body)))
        more = self.small.block(self.say("more", n=hidden) if hidden else "", self.width, "right")
        return column([self._summary(), flow(blocks, self.width, _GAP), more])

    def _summary(self) -> Group:
        """Draw the mix of the node's classes, which is also the key to the blocks' colours."""
        card, width, theme = self.writer.facts(self.node), self.width / _SUMMARY_SCALE, self.theme
        if card.counts:
            key = swatches(card.counts, width, theme, _GAP)
            summary = column([class_bar(card.bar, width, theme), gap(height=2), key])
        else:
            facts = self.writer.captions([self.node.tree]).facts(card)
            summary = Style(theme.ink).cell(self.say("comma").join(map(" ".join, facts[:2])))
        summary = scaled(summary, _SUMMARY_SCALE)
        return Group(self.width, 3 * _NOTE, (summary.at(0, (3 * _NOTE - summary.height) / 2),))

    def _block(self, name: str, candidate: Row, inside: Group) -> Group:
        texts = filter(None, [candidate.mark or self.score_name, self.gain(candidate)])
        notes = column([self.note(text, 0.38 * inside.width, "left") for text in texts])
        footer = row([notes, self.score(candidate, inside.width - notes.width)], _SCORE)
        body = row([gap(_PADDING), column([inside, footer]), gap(_PADDING)])
        title = f"{name} {candidate.name}".strip()
        block = self.headed(title, body.width / 11, body, candidate.wins)
        ground = blend(self.theme.wash, self.theme.paper, 0.4)
        return row([on_ground(block, ground, 4)], block.height + _GAP)

    def _counts(self, values: _Values, width: float, pitch: float) -> Group:
        """Write a line of numbers for each value, over a bar that is as long as its samples."""
        ink = Style(self.theme.ink, max(min(0.5 * pitch, width / 14), SMALLEST_TEXT))
        headings, numbers = self._numbers([part for _, part in values])
        least = width / max(len(headings) + 1.6, 4)
        widths = [max(least, max(map(ink.width, each)) + _PADDING) for each in numbers]
        name_width = width - fsum(widths)
        header = [gap(name_width)]
        for (heading, colour), each in zip(headings, widths, strict=True):
            # A long name is cut short, so a class's column has its colour too.
            key = [Box(_PADDING, _NOTE - 2, each - _PADDING, 2, colour)] if colour else []
            header.append(Group(each, _NOTE, (self.note(heading, each, "right").at(0, -1), *key)))
        lines, high = [row(header)], 0.72 * pitch
        for (name, part), *texts in zip(values, *numbers, strict=True):
            pairs = zip(texts, widths, strict=True)
            cells = [one_line(text, ink, (each, high), "right") for text, each in pairs]
            lines.append(row([one_line(name, ink, (name_width, high), "left"), *cells]))
            lines += self._bar(part, width, 0.17 * pitch), gap(height=0.11 * pitch)
        return column(lines)

    def _numbers(self, parts: list[Subset]) -> tuple[list[tuple[str, str]], list[list[str]]]:
        """Give the heading and colour of each column of numbers, and its numbers."""
        say, tree, counted = self.say, self.node.tree, self.node.counts
        sizes = [say.weight(part.n_samples) for part in parts]
        if self.node.mean is not None:
            means = [say.quantity(tree, part.mean) for part in parts]
            return [("n", ""), (say("card_mean"), "")], [sizes, means]
        if len(counted) > _COUNTED_CLASSES:
            return [("n", "")], [sizes]
        codes = map(tree.schema.classes.index, counted)
        numbers = [[say.weight(part.class_weights.item(code)) for part in parts] for code in codes]
        return [(say.label(name), self.colour(name)) for name in counted], numbers

    def _bars(self, values: _Values, width: float, height: float) -> Group:
        """With no space for numbers, the values' bars stand side by side."""
        full, thickness = width - 3 * (len(values) - 1), min(height - 2, _NOTE)
        bars = flow([self._bar(part, full, thickness) for _, part in values], width, 3)
        return column([gap(width, height - thickness), bars])

    def _bar(self, part: Subset, width: float, height: float) -> Group:
        classes, scale = self.node.tree.schema.classes, width / self.node.weight
        fills = list(map(self.colour, classes)) or [self.theme.line]
        weights = part.class_weights.tolist() if classes else [part.weight]
        pieces = zip(weights, fills, strict=True)
        return row([on_ground(gap(scale * each, height), fill, 0) for each, fill in pieces if each])

    def _values(self, name: str, most: int) -> _Values:
        """Part the samples by an attribute's values, or by a number's best threshold.

        Past `most` parts, the smallest share one.
        """
        say, node, table = self.say, self.node, self.node.tree.table
        if table is None:
            return []
        samples, index = Subset(node.tree, *node.entries), table.schema.names.index(name)
        attribute, cells = table.schema.attributes[index], table.column(index)[samples.rows]
        if attribute.values is None:
            best = next((each for each in node.candidates if each.attribute == name), None)
            threshold, known = np.inf, np.unique(cells[~np.isnan(cells)])
            names = [attribute.scale.text(known.item()) if len(known) == 1 else say("known")]
            if best and best.threshold is not None and best.threshold < ONLY_MISSING_ABOVE:
                threshold = best.threshold
                names = [f"{sign} {best.threshold_text}" for sign in "≤>"]
            codes = np.where(np.isnan(cells), len(names), cells > threshold)
        else:
            names = list(attribute.values)
            codes = np.where(cells < 0, len(names), cells.astype(np.int64))
        weights = np.bincount(codes, samples.weights)
        if (count := np.count_nonzero(weights)) > most:
            heaviest = np.argsort(-weights, kind="stable")[: most - 1]
            codes = np.where(np.isin(codes, heaviest), codes, len(names) + 1)
        names += say("missing"), say("more", n=count - most + 1)
        return [(names[codes[part[0]]], samples.take(part)) for part in groups_of(codes)]
