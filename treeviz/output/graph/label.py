"""Graphviz's HTML-like labels: lines of cells with fixed widths, and the escaping of text."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import fsum

from treeviz.base.text import visible
from treeviz.figure.scene.metrics import room, wrap
from treeviz.output.graph.fonts import BOLD_FONT

# Graphviz rounds every glyph's advance to a whole pixel and gives corners a fixed radius. Drawing
# at three times the size, then scaling down, evens the letter spacing and tightens the corners.
SCALE = 3
BODY_SIZE = 10
_LEADING = 1.5
_TABLE = '<table border="0" cellspacing="0" cellpadding="0"'
# Graphviz expands \N and \G even inside these labels, and older releases stumble on "]".
_ESCAPES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "\\": "\\\\", "]": "&#93;"})


def escape(text: str) -> str:
    return visible(text).translate(_ESCAPES)


def scaled(points: float) -> int:
    return round(points * SCALE)


@dataclass(frozen=True)
class Style:
    colour: str
    size: float = BODY_SIZE
    bold: bool = False

    @property
    def height(self) -> float:
        return self.size * _LEADING

    def room(self, text: str) -> float:
        return room(text, self.size, self.bold) if text else 0

    def wrap(self, text: str, width: float) -> list[str]:
        return wrap(text, width, self.size, self.bold)

    def cell(self, text: str, width: float | None = None, align: str = "left") -> "Cell":
        width = self.room(text) if width is None else width
        if not text.strip():
            return gap(width)
        font = f'color="{self.colour}"'
        font += f' point-size="{self.size * SCALE:g}"' * (self.size != BODY_SIZE)
        font += f' face="{BOLD_FONT}"' * self.bold
        return Cell(width, f"<font {font}>{escape(text)}</font>", f' align="{align}"')


@dataclass(frozen=True)
class Cell:
    width: float
    content: str = ""
    attributes: str = ""


def gap(width: float) -> Cell:
    return Cell(width)


def stripes(parts: Sequence[tuple[str, float]], height: float, width: float | None = None) -> Cell:
    """Coloured blocks side by side, from (colour, width) pairs, at the left of a cell."""
    blocks = [(colour, scaled(part)) for colour, part in parts if scaled(part) > 0]
    cells = "".join(
        f'<td bgcolor="{colour}" width="{part}" height="{scaled(height)}"></td>'
        for colour, part in blocks
    )
    total = sum(part for _, part in blocks)
    size = f'fixedsize="true" width="{total}" height="{scaled(height)}" align="left"'
    return Cell(max(width or 0, total / SCALE), f"{_TABLE} {size}><tr>{cells}</tr></table>")


@dataclass
class Label:
    width: float
    height: float = 0
    rows: list[str] = field(default_factory=list)

    def line(self, cells: Sequence[Cell], height: float, ground: str | None = None) -> None:
        """Cells from the left. Room left over stays at the right."""
        sized = [(cell, scaled(cell.width)) for cell in cells if scaled(cell.width) > 0]
        spare = scaled(self.width) - sum(width for _, width in sized)
        sized += [(gap(0), spare)] * (spare > 0)
        box = f'height="{scaled(height)}"' + (f' bgcolor="{ground}"' if ground else "")
        if len(sized) == 1:
            only, width = sized[0]
            self.rows.append(
                f'<tr><td {box} width="{width}"{only.attributes}>{only.content}</td></tr>'
            )
        else:
            inner = "".join(f'<td width="{w}"{c.attributes}>{c.content}</td>' for c, w in sized)
            self.rows.append(f"<tr><td {box}>{_TABLE}><tr>{inner}</tr></table></td></tr>")
        self.height += scaled(height) / SCALE

    def space(self, height: float, ground: str | None = None) -> None:
        self.line([], height, ground)

    def text(self, text: str, style: Style, align: str = "left", ground: str | None = None) -> None:
        for line in style.wrap(text, self.width):
            self.line([style.cell(line, self.width, align)], style.height, ground)

    def flow(self, chips: Sequence[Sequence[Cell]], height: float, spacing: float) -> None:
        """Groups of cells that wrap like words."""
        line: list[Cell] = []
        for chip in chips:
            if line and fsum(cell.width for cell in (*line, *chip)) + spacing > self.width:
                self.line(line, height)
                line = []
            line += [gap(spacing), *chip] if line else chip
        if line:
            self.line(line, height)

    def markup(self, table_attributes: str = "") -> str:
        if not self.rows:
            return ""
        return f"<{_TABLE}{table_attributes}>\n\t\t" + "\n\t\t".join(self.rows) + "\n\t</table>>"
