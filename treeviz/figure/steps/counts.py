"""A node with too many rows to list has a block for each candidate, with a count for each value."""

from math import ceil, fsum

import numpy as np

from treeviz.base.segments import groups_of
from treeviz.figure.figure import Row
from treeviz.figure.scene.card import class_bar, swatches
from treeviz.figure.scene.groups import column, flow, gap, on_ground, row
from treeviz.figure.scene.marks import Box, Group
from treeviz.figure.scene.text import Style
from treeviz.figure.steps.frame import SMALLEST_TEXT, one_line, scaled
from treeviz.figure.steps.panel import HEADER, NOTE, PADDING, SCORE, Panel
from treeviz.figure.themes import blend
from treeviz.learn.workings.candidate import Subset
from treeviz.tree.condition import ONLY_MISSING_ABOVE

_GAP = 8
_NARROWEST_BLOCK = 145
_LOWEST_COUNT, _HIGHEST_COUNT = 20, 64
_FEWEST_COUNTS, _MOST_COUNTS = 3, 12
_COUNTED_CLASSES = 3
_SUMMARY_SCALE = 1.4

Values = list[tuple[str, Subset]]
"""These pairs give the name of each of an attribute's values, and the samples that have it."""


class CountsPanel(Panel):
    def drawn(self) -> Group:
        height = self.height - 3 * NOTE
        most_across = int((self.width + _GAP) // (_NARROWEST_BLOCK + _GAP))
        most_down = int((height - NOTE) // (HEADER + SCORE + 1.5 * _GAP))
        candidates = self.candidates(most_across * most_down)
        hidden = len(self.ranked) - len(candidates)
        down = max(ceil(len(candidates) / most_across), 2 if len(candidates) == 4 else 1)
        width = (self.width + _GAP) / max(ceil(len(candidates) / down), 2) - _GAP
        body = (height - NOTE * bool(hidden)) / down - _GAP - HEADER - SCORE
        most = min(int((body - NOTE) // _LOWEST_COUNT), _MOST_COUNTS)
        fits_counts = most >= _FEWEST_COUNTS
        most = most if fits_counts else _MOST_COUNTS
        values = {name: self._values(name, most) for name in candidates}
        lines = max(map(len, values.values())) if fits_counts else 0
        body = min(body, NOTE + lines * _HIGHEST_COUNT) if lines else body
        inner, blocks = width - 2 * PADDING, []
        for name, candidate in candidates.items():
            if lines:
                inside = self._counts(values[name], inner, (body - NOTE) / lines)
            elif values[name]:
                inside = self._bars(values[name], inner, body)
            else:
                # A saved tree has no rows, and shows a bar for each gain.
                tall = (body - PADDING) * (candidate.bar or 0)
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
        return Group(self.width, 3 * NOTE, (summary.at(0, (3 * NOTE - summary.height) / 2),))

    def _block(self, name: str, candidate: Row, inside: Group) -> Group:
        texts = filter(None, [candidate.mark or self.score_name, self.gain(candidate)])
        notes = column([self.note(text, 0.38 * inside.width, "left") for text in texts])
        footer = row([notes, self.score(candidate, inside.width - notes.width)], SCORE)
        body = row([gap(PADDING), column([inside, footer]), gap(PADDING)])
        title = f"{name} {candidate.name}".strip()
        block = self.headed(title, body.width / 11, body, candidate.wins)
        ground = blend(self.theme.wash, self.theme.paper, 0.4)
        return row([on_ground(block, ground, 4)], block.height + _GAP)

    def _counts(self, values: Values, width: float, pitch: float) -> Group:
        """Write a line of numbers for each value, over a bar that is as long as its samples."""
        ink = Style(self.theme.ink, max(min(0.5 * pitch, width / 14), SMALLEST_TEXT))
        headings, numbers = self._numbers([part for _, part in values])
        least = width / max(len(headings) + 1.6, 4)
        widths = [max(least, max(map(ink.width, each)) + PADDING) for each in numbers]
        name_width = width - fsum(widths)
        header = [gap(name_width)]
        for (heading, colour), each in zip(headings, widths, strict=True):
            # A long name is cut short, so a class's column has its colour too.
            key = [Box(PADDING, NOTE - 2, each - PADDING, 2, colour)] if colour else []
            header.append(Group(each, NOTE, (self.note(heading, each, "right").at(0, -1), *key)))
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

    def _bars(self, values: Values, width: float, height: float) -> Group:
        """With no space for numbers, the values' bars stand side by side."""
        full, thickness = width - 3 * (len(values) - 1), min(height - 2, NOTE)
        bars = flow([self._bar(part, full, thickness) for _, part in values], width, 3)
        return column([gap(width, height - thickness), bars])

    def _bar(self, part: Subset, width: float, height: float) -> Group:
        classes, scale = self.node.tree.schema.classes, width / self.node.weight
        fills = list(map(self.colour, classes)) or [self.theme.line]
        weights = part.class_weights.tolist() if classes else [part.weight]
        pieces = zip(weights, fills, strict=True)
        return row([on_ground(gap(scale * each, height), fill, 0) for each, fill in pieces if each])

    def _values(self, name: str, most: int) -> Values:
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
            names = [attribute.value_text(known.item()) if len(known) == 1 else say("known")]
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
