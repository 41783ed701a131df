"""Rows among a table's samples that are none: subtotals, and dots for rows that are not shown."""

import numpy as np

from treeviz.base.errors import listed
from treeviz.base.notes import warn
from treeviz.base.segments import Flags
from treeviz.read.column import Column
from treeviz.read.sheet import Sheet
from treeviz.read.totals import total_rows

_ELLIPSES = {"...", "....", "......", "…", "……", "⋯", "⋮"}


def without_inserts(sheet: Sheet, can_name_range: bool) -> Sheet:
    for find, what in ((_rows_of_dots, "only dots"), (total_rows, "totals")):
        is_insert = find(list(sheet.columns.values()))
        if is_insert.any() and not is_insert.all():
            rows = listed(sheet.row_numbers[is_insert].tolist())
            override = " (--range)" if can_name_range else ""
            warn(f"{sheet.name}: left out row {rows}, for holding {what}{override}")
            sheet = sheet.take(~is_insert)
    return sheet


def _rows_of_dots(columns: list[Column]) -> Flags:
    is_dots = np.ones(len(columns[0].codes), dtype=bool)
    for column in reversed(columns):
        is_dots &= ~column.without(_ELLIPSES).known
        if not is_dots.any():
            break
    return is_dots
