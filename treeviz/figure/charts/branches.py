"""A category's plot has a row for each branch, and one for missing values."""

from collections.abc import Iterator, Sequence

import numpy as np

from treeviz.base.segments import Ints
from treeviz.figure.charts.chart import Chart
from treeviz.figure.charts.plot import Plot, elided
from treeviz.figure.scene.marks import Box, Group, Mark
from treeviz.figure.themes import Theme
from treeviz.table.table import Table

_BESIDE = 4
_THICKEST_ROW = 13
_NUMBERS_SHARE = 0.3


class BranchPlot(Plot):
    def __init__(self, chart: Chart, theme: Theme, text_size: float) -> None:
        super().__init__(chart, theme, text_size)
        self.names = [name for name, _ in chart.rows]
        self.branches = [branches for _, branches in chart.rows]
        places = self._places(self.table, self.rows)
        if (places == len(chart.rows)).any():
            self.names.append(
                self.say("missing_or_new" if len(self.node.stopped[0]) else "missing")
            )
            self.branches.append([])
        self.parts = [places == at for at in range(len(self.names))]

    def bars(self, width: float, height: float) -> Iterator[Mark]:
        """Draw each row's classes as a bar, with its count."""
        pitch, weights = (
            height / len(self.names),
            [self.weights[p].sum().item() for p in self.parts],
        )
        texts = map(self.say.rough_weight, weights)
        # Bars that hold just the samples of the cards below must give the same numbers.
        if all(self.branches) and not self.node.tree.samples.is_weighted:
            texts = map(self.writer.size, self.branches)
        counts = [elided(text, self.muted, width * _NUMBERS_SHARE) for text in texts]
        yield (names := self._names(0.46 * width, pitch))
        left, thickness = names.width + _BESIDE, min(pitch - 3.5, _THICKEST_ROW)
        longest = width - left - _BESIDE - max(count.width for count in counts)
        for at, (part, count) in enumerate(zip(self.parts, counts, strict=True)):
            middle, length = (at + 0.5) * pitch, longest * weights[at] / max(weights)
            for start, piece, colour in self.stacked(part, length):
                yield Box(left + start, middle - thickness / 2, piece, thickness, colour)
            yield count.at(left + length + _BESIDE, middle - count.height / 2)

    def strips(self, width: float, height: float) -> Iterator[Mark]:
        """Draw each row's targets as dots, with their mean."""
        floor = height - self.muted.height
        pitch, thickness = floor / len(self.names), min(floor / len(self.names) - 6, _THICKEST_ROW)
        branches = [each[0] if len(each) == 1 else None for each in self.branches]
        means = list(map(self.mean_of, branches))
        cells = [
            elided(mean[1] if mean else "", self.ink, width * _NUMBERS_SHARE) for mean in means
        ]
        names, numbers = self._names(0.4 * width, pitch), _column(cells, pitch)
        span = width - names.width - numbers.width - 2 * _BESIDE
        marks = list(self.base(self.target_axis, span, floor))
        for at, (part, branch, mean) in enumerate(zip(self.parts, branches, means, strict=True)):
            top = (at + 0.5) * pitch - thickness / 2
            for position, target, radius in self.dots(part):
                marks.append(self.dot(target * span, top + position * thickness, radius, branch))
            if mean:
                x = mean[0] * span
                marks.append(self.mean_line((x, top - 1.5), (x, top + thickness + 1.5)))
        marks.append(self.labels(self.target_axis, span).at(0, floor))
        plot = Group(span, height, tuple(marks), names.width + _BESIDE)
        yield from (names, plot, numbers.at(width - numbers.width, 0))

    def _places(self, table: Table, samples: Ints) -> Ints:
        """Give the index of each sample's row. Those that take no branch come after the last."""
        tree, rows = self.node.tree, self.chart.rows
        # The last item is for a branch of -1.
        places = np.full(len(self.node.children) + 1, len(rows))
        for at, (_, branches) in enumerate(rows):
            places[[each.branch for each in branches]] = at
        split = np.full(len(samples), tree.split_rows[self.node.index])
        return places[tree.splits.branches(table, samples, split).clip(-1)]

    def _names(self, widest: float, pitch: float) -> Group:
        cells, case = [elided(name, self.ink, widest) for name in self.names], self.chart.case
        if case is not None and (at := self._places(case, np.arange(1)).item()) < len(
            self.chart.rows
        ):
            cells[at] = self.tag(self.names[at], widest + 3)
        return _column(cells, pitch)


def _column(cells: Sequence[Group], pitch: float) -> Group:
    placed = (cell.at(0, (at + 0.5) * pitch - cell.height / 2) for at, cell in enumerate(cells))
    return Group(max(cell.width for cell in cells), pitch * len(cells), tuple(placed))
