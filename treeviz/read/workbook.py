"""Excel and OpenDocument workbooks."""

from datetime import datetime, time
from io import BytesIO

import pandas as pd
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from treeviz.base.errors import TreevizError, listed, quoted, suggestion
from treeviz.base.files import File
from treeviz.base.notes import warn
from treeviz.options.reading import ReadOptions
from treeviz.read.column import clean
from treeviz.read.header import HEAD_ROWS, find_header, too_many_cells


def read_workbook(file: File, options: ReadOptions) -> pd.DataFrame:
    try:
        sheet = _chosen_sheet(file, options)
        rows = [list(map(_as_shown, row)) for row in sheet.to_python(skip_empty_area=False)]
    except CalamineError:
        raise TreevizError(
            f"{file.name} is a damaged or password-protected workbook, or another kind of archive."
        ) from None
    head = [list(map(clean, row)) for row in rows[:HEAD_ROWS]]
    header = find_header(file.name, head, options)
    width = len(header.names)
    # A cell merged down several rows is the value of each, but only the first holds it.
    for (top, place), (bottom, _) in () if _is_open_document(file) else sheet.merged_cell_ranges:
        if top >= header.body_start and place < width:
            for row in rows[top + 1 : bottom + 1]:
                row[place] = rows[top][place]
    for line, row in enumerate(rows[header.body_start :], start=header.body_start + 1):
        if any(map(clean, row[width:])):
            raise too_many_cells(file.name, line, list(map(clean, row)), header)
    body = [row[:width] for row in rows[header.body_start :]]
    return pd.DataFrame(body, columns=header.names)


def _chosen_sheet(file: File, options: ReadOptions) -> CalamineSheet:
    book = CalamineWorkbook.from_filelike(BytesIO(file.content))
    names = book.sheet_names
    wanted = None if options["sheet"] is None else str(options["sheet"])
    if wanted is not None and wanted not in names:
        if not (wanted.isdecimal() and 1 <= int(wanted) <= len(names)):
            hint = suggestion(wanted, names)
            raise TreevizError(f"{file.name} has no sheet {quoted(wanted)}. {hint}")
        wanted = names[int(wanted) - 1]
    for name in [wanted] if wanted else names:
        sheet = book.get_sheet_by_name(name, load_merged_cells=not _is_open_document(file))
        if wanted or sheet.width > 1:
            if not wanted and len(names) > 1:
                warn(f"{file.name}: read sheet {quoted(name)} of {listed(names)} (--sheet)")
            return sheet
    raise TreevizError(f"{file.name} has no sheet with a table on it.")


def _is_open_document(file: File) -> bool:
    """calamine cannot tell which cells of these are merged."""
    return b"opendocument" in file.content[:200]


def _as_shown(cell: object) -> object:
    if isinstance(cell, bool):
        return "TRUE" if cell else "FALSE"
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**53:
        return int(cell)
    if isinstance(cell, datetime) and cell.time() == time():
        return cell.date()
    return cell
