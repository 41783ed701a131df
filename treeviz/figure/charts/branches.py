"""A category's plot has a row for each branch, and one for missing values."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from treeviz.base.segments import Flags, Ints
from treeviz.figure.charts.plot import Plot
from treeviz.figure.scene.marks import Box, Group, Mark
from treeviz.table.table import Table
from treeviz.tree.node import Node

_BESIDE = 4
_THICKEST_ROW = 13
_NUMBERS_SHARE = 0.42


class PlotRow(NamedTuple):
    name: str
    branches: list[Node]
    part: Flags


class BranchPlot(Plot):
    @cached_property
    def rows(self) -> list[PlotRow]:
        """The chart's rows are followed by one for any samples that take no branch."""
        indices, own = self._row_indices(self.table, self.sample_rows), self.chart.rows
        rows = [PlotRow(name, nodes, indices == at) for at, (name, nodes) in enumerate(own)]
        if (without_branch := indices == len(own)).any():
            name = self.say("missing_or_new" if len(self.node.stopped[0]) else "missing")
            rows.append(PlotRow(name, [], without_branch))
        return rows

    def bars(self, width: float, height: float) -> Iterator[Mark]:
        """Draw each row's classes as a bar, with its count."""
        pitch = height / len(self.rows)
        weights = [self.weights[row.part].sum().item() for row in self.rows]
        texts = map(self.say.rough_weight, weights)
        # Bars that hold just the samples of the cards below must give the same numbers.
        if all(row.branches for row in self.rows) and not self.node.tree.samples.is_weighted:
            texts = map(self.writer.size, (row.branches for row in self.rows))
        counts = [self.muted.line(text, width * _NUMBERS_SHARE) for text in texts]
        yield (names := self._names(0.46 * width, pitch))
        left, thickness = names.width + _BESIDE, min(pitch - 3.5, _THICKEST_ROW)
        longest = width - left - _BESIDE - max(count.width for count in counts)
        for at, (row, count) in enumerate(zip(self.rows, counts, strict=True)):
            middle, length = (at + 0.5) * pitch, longest * weights[at] / max(weights)
            for start, piece, colour in self.stacked(row.part, length):
                yield Box(left + start, middle - thickness / 2, piece, thickness, colour)
            yield count.at(left + length + _BESIDE, middle - count.height / 2)

    def strips(self, width: float, height: float) -> Iterator[Mark]:
        """Draw each row's targets as dots, with their mean."""
        floor = height - self.muted.height
        pitch = floor / len(self.rows)
        thickness = min(pitch - 6, _THICKEST_ROW)
        branches = [row.branches[0] if len(row.branches) == 1 else None for row in self.rows]
        means = list(map(self.mean_of, branches))
        texts = (mean[1] if mean else "" for mean in means)
        cells = [self.ink.line(text, width * _NUMBERS_SHARE) for text in texts]
        names, numbers = self._names(0.4 * width, pitch), _column(cells, pitch)
        span = width - names.width - numbers.width - 2 * _BESIDE
        marks = list(self.base(self.target_axis, span, floor))
        for at, (row, branch, mean) in enumerate(zip(self.rows, branches, means, strict=True)):
            top = (at + 0.5) * pitch - thickness / 2
            for position, target, radius in self.dots(row.part):
                marks.append(self.dot(target * span, top + position * thickness, radius, branch))
            if mean:
                x = mean[0] * span
                marks.append(self.mean_line((x, top - 1.5), (x, top + thickness + 1.5)))
        marks.append(self.labels(self.target_axis, span).at(0, floor))
        plot = Group(span, height, tuple(marks), names.width + _BESIDE)
        yield from (names, plot, numbers.at(width - numbers.width, 0))

    def _row_indices(self, table: Table, samples: Ints) -> Ints:
        """Give the index of each sample's row. Those that take no branch come after the last."""
        tree, rows = self.node.tree, self.chart.rows
        # The last item is for a branch of -1.
        indices = np.full(len(self.node.children) + 1, len(rows))
        for at, (_, branches) in enumerate(rows):
            indices[[each.branch for each in branches]] = at
        split = np.full(len(samples), tree.split_rows[self.node.index])
        return indices[tree.splits.branches(table, samples, split).clip(-1)]

    def _names(self, widest: float, pitch: float) -> Group:
        cells = [self.ink.line(row.name, widest) for row in self.rows]
        if self.chart.case is not None:
            at = self._row_indices(self.chart.case, np.arange(1)).item()
            if at < len(self.chart.rows):
                cells[at] = self.tag(self.rows[at].name, widest + 3)
        return _column(cells, pitch)


def _column(cells: Sequence[Group], pitch: float) -> Group:
    placed = (cell.at(0, (at + 0.5) * pitch - cell.height / 2) for at, cell in enumerate(cells))
    return Group(max(cell.width for cell in cells), pitch * len(cells), tuple(placed))
