"""A panel shows the node in question: a column for each candidate, over its score.

Every size comes from the table's own text, so that each language gets the same layout.
"""

from collections.abc import Iterable
from math import fsum, isnan

from treeviz.figure.card.writer import CardWriter
from treeviz.figure.figure import Row
from treeviz.figure.scene.groups import column, gap, on_ground, row
from treeviz.figure.scene.marks import Align, Box, Group, Point
from treeviz.figure.scene.text import Style
from treeviz.figure.steps.frame import SMALLEST_TEXT, one_line
from treeviz.figure.themes import Theme, blend
from treeviz.table.table import Table
from treeviz.tree.tree import Node

HEADER, SCORE, NOTE = 26, 33, 16
"""These are the heights of a column's header, of its score and of a line of small text."""
PADDING = 6
_FINE_PRINT, _LARGEST_HEADER, _LARGEST_TEXT, _SCORE_SIZE = 9, 17, 22, 26
_LOWEST_ROW, _HIGHEST_ROW = 16, 52
# These widths are for the smallest text.
_NARROWEST_COLUMN, _WIDEST_COLUMN = 44, 120


class Panel:
    def __init__(
        self, node: Node, writer: CardWriter, theme: Theme, size: Point, is_answered: bool
    ) -> None:
        self.node, self.writer, self.say, self.theme = node, writer, writer.say, theme
        (self.width, self.height), self.is_answered = size, is_answered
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
            return dict.fromkeys(names, Row("", (self.say("step_unknown"),)))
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
        header = one_line(name, style, (body.width, HEADER), least=_FINE_PRINT)
        whole = column([on_ground(header, theme.ink if wins else theme.wash, 0), body])
        return on_ground(whole, blend(theme.ink, theme.paper, 0.11), 4) if wins else whole

    def score(self, candidate: Row, width: float) -> Group:
        style = Style(self.theme.ink if candidate.wins else self.theme.muted, _SCORE_SIZE, True)
        text = one_line(candidate.values[-1], style, (0.84 * width, SCORE), least=1)
        return Group(width, SCORE, (text.at(0.08 * width, 0),))

    def gain(self, candidate: Row) -> str:
        """The gain is given too where its ratio is the score."""
        return f"{self.say('gain')} {candidate.values[0]}" if len(candidate.values) > 1 else ""

    def note(self, text: str, width: float, align: Align = "center") -> Group:
        return one_line(text, self.small, (width, NOTE), align, _FINE_PRINT)

    def colour(self, class_name: str) -> str:
        return self.theme.colour(self.writer.target.colours[class_name])


class RowsPanel(Panel):
    def drawn(self) -> Group | None:
        """Draw the node's own rows, if it has them and they fit."""
        node, theme, table = self.node, self.theme, self.node.tree.table
        has_ratio = len(self.writer.headings(node.tree)) > 1
        space = self.height - HEADER - SCORE - (2 + has_ratio) * NOTE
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
                cells += gap(width, NOTE), one_line(self.score_name, self.small, (width, SCORE))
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
                texts.append([name, *("–" if isnan(c) else attribute.value_text(c) for c in cells)])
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
        width = max(header, *map(self.small.width, texts[1:])) + PADDING
        return min(max(width, _NARROWEST_COLUMN), _WIDEST_COLUMN)
