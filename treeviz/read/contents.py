"""What a format's reader finds in a file: a table's cells, and what the file says about them."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np

from treeviz.options.reading import ReadOptions
from treeviz.read.block.find import find_block
from treeviz.read.cells import Number, Padded, Percentage, Row
from treeviz.table.area import Area
from treeviz.table.column import Column
from treeviz.table.sheet import check_width

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True)
class Contents:
    columns: list[Column]
    as_frame: Callable[[], "DataFrame"]
    """Only `predict` needs one, and pandas takes longer to import than a small table to read."""
    declared: ReadOptions = field(default_factory=ReadOptions)
    separator: str | None = None
    decimal_comma: bool = False
    partitions: frozenset[str] = frozenset()
    is_block: bool = False
    """Whether --range can name its cells."""
    area: Area | None = None
    """Where the table was found, if --range did not say."""

    @classmethod
    def of_rows(cls, name: str, names: list[str], rows: list[Row]) -> "Contents":
        """From rows that each have a cell for every name."""

        def as_frame() -> "DataFrame":
            from treeviz.read.formats.frames import frame_of

            return frame_of(names, rows)

        check_width(name, len(names))
        by_column = zip(names, zip(*rows, strict=True), strict=False)
        return cls([_column(*pair) for pair in by_column], as_frame)

    @classmethod
    def of_block(cls, name: str, rows: list[Row], options: ReadOptions) -> "Contents":
        """From all the rows of a sheet, somewhere among which is a table."""
        block = find_block(name, rows, options)
        for place in block.body.rows:
            block.check_row(name, place + 1, rows[place])
        contents = cls.of_rows(name, block.header.names, block.rows_of(rows))
        return replace(contents, is_block=True, area=block.area)

    @classmethod
    def of_frame(cls, name: str, frame: "DataFrame") -> "Contents":
        from treeviz.read.formats.frames import columns_of

        return cls(columns_of(name, frame), lambda: frame)


def _column(name: str, cells: tuple[str, ...]) -> Column:
    column = Column.of_texts(name, cells)
    padded = dict.fromkeys(cell.source for cell in cells if isinstance(cell, Padded))
    column = replace(column, untidy=(*column.untidy, *padded))
    kinds = set(map(type, filter(None, cells)))
    if kinds == {Number}:
        values = np.array([Number(text).value for text in column.texts])
        return replace(column, values=values)
    return replace(column, has_number_cells=bool(kinds & {Number, Percentage}))
