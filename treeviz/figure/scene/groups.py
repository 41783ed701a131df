"""Groups of marks are set in rows and columns, so that nothing is placed by hand."""

from collections.abc import Iterable

from treeviz.figure.scene.marks import Box, Group

SLACK = 0.01
"""What was measured to fit must not wrap for the rounding in a sum."""


def gap(width: float = 0, height: float = 0) -> Group:
    return Group(width, height)


def row(cells: Iterable[Group], line_height: float = 0) -> Group:
    """Set groups side by side, from the top. One that is lower than a line is centred in it."""
    marks, x, height = [], 0.0, line_height
    for cell in cells:
        if cell.marks:
            marks.append(cell.at(x, max(line_height - cell.height, 0) / 2))
        x, height = x + cell.width, max(height, cell.height)
    return Group(x, height, tuple(marks))


def column(cells: Iterable[Group]) -> Group:
    """Set groups one under another, from the left."""
    marks, width, y = [], 0.0, 0.0
    for cell in cells:
        if cell.marks:
            marks.append(cell.at(0, y))
        width, y = max(width, cell.width), y + cell.height
    return Group(width, y, tuple(marks))


def flow(cells: Iterable[Group], width: float, spacing: float) -> Group:
    """Set groups in rows that wrap like words."""
    rows: list[Group] = []
    for cell in cells:
        if rows and rows[-1].width + spacing + cell.width <= width + SLACK:
            cell = row([rows.pop(), gap(spacing), cell])
        rows.append(cell)
    return column(rows)


def on_ground(group: Group, fill: str | None, radius: float = 2) -> Group:
    ground = Box(0, 0, group.width, group.height, fill, radius)
    return Group(group.width, group.height, (ground, group))
