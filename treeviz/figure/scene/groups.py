"""Groups of marks are set in rows and columns, so that nothing is placed by hand."""

from collections.abc import Iterable, Sequence
from itertools import accumulate

from treeviz.figure.scene.marks import Box, Group

SLACK = 0.01
"""What was measured to fit must not wrap for the rounding in a sum."""


def gap(width: float = 0, height: float = 0) -> Group:
    return Group(width, height)


def row(cells: Sequence[Group], line_height: float = 0) -> Group:
    """Set groups side by side, from the top. One that is lower than a line is centred in it."""
    *lefts, width = accumulate((cell.width for cell in cells), initial=0.0)
    marks = tuple(
        cell.at(x, max(line_height - cell.height, 0) / 2)
        for cell, x in zip(cells, lefts, strict=True)
    )
    return Group(width, max([line_height, *(cell.height for cell in cells)]), marks)


def column(cells: Sequence[Group]) -> Group:
    """Set groups one under another, from the left."""
    *tops, height = accumulate((cell.height for cell in cells), initial=0.0)
    marks = tuple(cell.at(0, y) for cell, y in zip(cells, tops, strict=True))
    return Group(max((cell.width for cell in cells), default=0), height, marks)


def flow(cells: Iterable[Group], width: float, spacing: float) -> Group:
    """Set groups in rows that wrap like words."""
    rows: list[list[Group]] = []
    for cell in cells:
        if rows and row([*rows[-1], cell]).width + spacing <= width + SLACK:
            rows[-1] += [gap(spacing), cell]
        else:
            rows.append([cell])
    return column(list(map(row, rows)))


def on_ground(group: Group, fill: str | None, radius: float = 2) -> Group:
    ground = Box(0, 0, group.width, group.height, fill, radius)
    return Group(group.width, group.height, (ground, group))
