"""calamine reads the values in Excel's workbooks, and their XML tells which are percentages."""

import re
import zlib
from datetime import datetime, time
from functools import lru_cache
from io import BytesIO
from xml.etree.ElementTree import Element, ParseError, fromstring
from zipfile import BadZipFile, ZipFile

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from treeviz.base.files import File
from treeviz.read.cells import Number, Percentage, Row, trimmed
from treeviz.read.formats.workbook import check_extent, damaged, is_affordable
from treeviz.table.area import column_number

_FAULTS = (CalamineError, BadZipFile, ParseError, KeyError, zlib.error)
_REMEMBERED_CELLS = 50_000
_BUILT_IN_PERCENT_FORMATS = {"9", "10"}
_LITERAL_IN_FORMAT = re.compile(r'"[^"]*"|[\\_*].')
# A cell that has only a style closes its own tag, or is closed at once.
_FILLED_CELL = re.compile(rb"<(?:\w+:)?c (?=[^>]*?\br=\"([A-Z]+)(\d+)\")([^>]*)(?<!/)>(?!</)")
_STYLE = re.compile(rb'\bs="(\d+)"')


class Excel:
    def __init__(self, file: File) -> None:
        self._file = file
        try:
            self._book = CalamineWorkbook.from_filelike(BytesIO(file.content))
        except CalamineError:
            raise damaged(file.name) from None
        self.names = self._book.sheet_names
        self.hidden = {
            sheet.name
            for sheet in self._book.sheets_metadata
            if sheet.visible != SheetVisibleEnum.Visible or sheet.typ != SheetTypeEnum.WorkSheet
        }

    def rows(self, name: str) -> list[Row]:
        try:
            percentages = self._survey(name)
            sheet = self._book.get_sheet_by_name(name, load_merged_cells=True)
            # Most values repeat. True and 1 are equal, but are not shown alike.
            as_shown = lru_cache(maxsize=_REMEMBERED_CELLS, typed=True)(_as_shown)
            rows = [list(map(as_shown, row)) for row in sheet.to_python(skip_empty_area=False)]
        except _FAULTS:
            raise damaged(self._file.name) from None
        for row, column in percentages:
            if row < len(rows) and column < len(rows[row]) and type(rows[row][column]) is Number:
                rows[row][column] = Percentage.of(rows[row][column])
        for (top, column), (bottom, _) in sheet.merged_cell_ranges:
            for covered in rows[top + 1 : bottom + 1]:
                covered[column : column + 1] = rows[top][column : column + 1]
        return rows

    def _survey(self, name: str) -> list[tuple[int, int]]:
        """Refuse a sheet that is too spread out to load, and find its percentages."""
        if not self._file.content.startswith(b"PK"):
            return []
        with ZipFile(BytesIO(self._file.content)) as archive:
            if "xl/workbook.xml" not in archive.namelist():
                return []
            xml, styles = archive.read(_sheet_path(archive, name)), _percent_styles(archive)
        if not styles and is_affordable(_greatest_area(xml), xml.count(b"c>")):
            return []
        cells = {
            (int(row) - 1, column_number(letters.decode())): attributes
            for letters, row, attributes in _FILLED_CELL.findall(xml)
        }
        check_extent(self._file.name, name, cells)
        return [
            index
            for index, attributes in cells.items()
            if (style := _STYLE.search(attributes)) and int(style[1]) in styles
        ]


def _greatest_area(xml: bytes) -> int:
    """Return a quick bound on the sheet's area, which spares most a look at every cell."""
    last_row = re.search(rb'\br="(\d+)"', xml[xml.rfind(b"row ") :])
    wide = {letters.decode() for letters in set(re.findall(rb' r="([A-Z]{2,3})\d', xml))}
    width = max(map(column_number, wide | {"Z"})) + 1
    return width * int(last_row[1]) if last_row else 0


def _part(archive: ZipFile, path: str) -> Element:
    return fromstring(archive.read(path))


def _sheet_path(archive: ZipFile, name: str) -> str:
    sheets = _part(archive, "xl/workbook.xml").iterfind(".//{*}sheet")
    attributes = {sheet.get("name"): sheet.attrib for sheet in sheets}[name]
    link = {key.rpartition("}")[2]: value for key, value in attributes.items()}["id"]
    links = _part(archive, "xl/_rels/workbook.xml.rels")
    target = {each.get("Id"): each.attrib["Target"] for each in links}[link]
    path = "xl/" + target.removeprefix("/").removeprefix("xl/")
    return {stored.lower(): stored for stored in archive.namelist()}[path.lower()]


def _percent_styles(archive: ZipFile) -> set[int]:
    if "xl/styles.xml" not in archive.namelist():
        return set()
    styles = _part(archive, "xl/styles.xml")
    formats = _BUILT_IN_PERCENT_FORMATS | {
        custom.get("numFmtId")
        for custom in styles.iterfind("{*}numFmts/{*}numFmt")
        if "%" in _LITERAL_IN_FORMAT.sub("", custom.get("formatCode", ""))
    }
    cell_styles = enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
    return {index for index, style in cell_styles if style.get("numFmtId") in formats}


def _as_shown(cell: object) -> str:
    if isinstance(cell, str):
        return trimmed(cell)
    if isinstance(cell, bool):
        return "TRUE" if cell else "FALSE"
    if isinstance(cell, int | float):
        return Number.of(cell)
    if isinstance(cell, datetime) and cell.time() == time():
        return str(cell.date())
    return str(cell)
