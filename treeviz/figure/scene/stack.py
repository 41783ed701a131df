"""Typesetting: styles of text, and lines stacked from the top."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import fsum
from typing import NamedTuple

from treeviz.base.text import visible
from treeviz.figure.scene.marks import Align, Box, Group, Mark, Text
from treeviz.figure.scene.metrics import room, wrap

BODY_SIZE = 10
SMALL_SIZE = 9
_LEADING = 1.4
# Capitals look centred on a line whose middle is this far above their baseline.
_HALF_CAPITAL = 0.36
_ANCHORS = {"left": 0, "center": 0.5, "right": 1}
# A line that was measured to fit must not wrap for the rounding in a sum.
_SLACK = 0.01


class Style(NamedTuple):
    colour: str
    size: float = BODY_SIZE
    bold: bool = False

    @property
    def height(self) -> float:
        return self.size * _LEADING

    def room(self, text: str) -> float:
        return room(visible(text), self.size, self.bold) if text else 0

    def wrap(self, text: str, width: float) -> list[str]:
        return wrap(visible(text), width + _SLACK, self.size, self.bold)

    def cell(self, text: str, width: float | None = None, align: Align = "left") -> Group:
        """One line of text, in its own width unless given another."""
        width = self.room(text) if width is None else width
        if not text.strip():
            return gap(width)
        x, baseline = width * _ANCHORS[align], self.height / 2 + _HALF_CAPITAL * self.size
        mark = Text(x, baseline, visible(text), self.size, self.colour, self.bold, align)
        return Group(width, self.height, (mark,))


def gap(width: float) -> Group:
    return Group(width, 0)


@dataclass
class Stack:
    width: float
    height: float = 0
    marks: list[Mark] = field(default_factory=list)

    def space(self, height: float) -> None:
        self.height += height

    def add(self, group: Group) -> None:
        self.line([group], group.height)

    def line(self, cells: Sequence[Group], height: float) -> None:
        """Cells from the left, each centred in the line's height."""
        x = 0.0
        for cell in cells:
            if cell.marks:
                self.marks.append(cell.at(x, self.height + (height - cell.height) / 2))
            x += cell.width
        self.height += height

    def shade(self, height: float, fill: str, radius: float = 2) -> None:
        """A ground for the lines that come next."""
        self.marks.append(Box(0, self.height, self.width, height, fill, radius))

    def text(
        self, text: str, style: Style, align: Align = "left", ground: str | None = None
    ) -> None:
        lines = style.wrap(text, self.width)
        if ground and lines:
            self.shade(len(lines) * style.height, ground)
        for line in lines:
            self.line([style.cell(line, self.width, align)], style.height)

    def flow(self, chips: Sequence[Sequence[Group]], height: float, spacing: float) -> None:
        """Runs of cells that wrap like words."""
        line: list[Group] = []
        for chip in chips:
            needed = fsum(cell.width for cell in (*line, *chip)) + spacing
            if line and needed > self.width + _SLACK:
                self.line(line, height)
                line = []
            line += [gap(spacing), *chip] if line else chip
        if line:
            self.line(line, height)

    def group(self) -> Group:
        return Group(self.width, self.height, tuple(self.marks))
