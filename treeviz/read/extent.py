"""A sheet is held as a rectangle, so one stray cell far away could take all the memory."""

from collections.abc import Collection

from treeviz.base.errors import TreevizError, quoted
from treeviz.read.cells import address

_ALWAYS_AFFORDABLE = 2_000_000
_MOST_EMPTY_CELLS_FOR_EACH_FILLED = 50


def is_affordable(area: int, filled_count: int) -> bool:
    return area <= max(_ALWAYS_AFFORDABLE, _MOST_EMPTY_CELLS_FOR_EACH_FILLED * filled_count)


def check_extent(file_name: str, sheet_name: str, filled: Collection[tuple[int, int]]) -> None:
    """`filled` holds the row and column of each cell that is not empty."""
    height = max((row for row, _ in filled), default=0) + 1
    width = max((column for _, column in filled), default=0) + 1
    if not is_affordable(height * width, len(filled)):
        farthest = max(filled, key=lambda cell: (cell[0] + 1) * (cell[1] + 1))
        raise TreevizError(
            f"{file_name}: cell {address(*farthest)} of sheet {quoted(sheet_name)} is far from the "
            "others, and holds something, perhaps only a space. Delete it, or copy the table to "
            "a new workbook."
        )


def damaged(file_name: str) -> TreevizError:
    return TreevizError(
        f"{file_name} is a damaged or password-protected workbook, or another kind of archive."
    )
