"""An Excel or OpenDocument workbook has several sheets, of which one holds the table."""

import re
import zlib
from collections.abc import Collection, Iterator
from datetime import datetime, time
from functools import lru_cache
from io import BytesIO
from itertools import product
from xml.etree.ElementTree import Element, ParseError, fromstring
from zipfile import BadZipFile, ZipFile

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from treeviz.base.errors import TreevizError, listed, quoted, suggestion
from treeviz.base.files import File
from treeviz.base.notes import warn
from treeviz.options.declarations import ReadOptions
from treeviz.read.block.find import Block
from treeviz.read.cells import Grid, Number, Row, trimmed
from treeviz.table.area import address, column_number
from treeviz.table.sheet import Sheet

_ALWAYS_AFFORDABLE = 2_000_000
_MOST_EMPTY_CELLS_FOR_EACH_FILLED = 50
_FAULTS = (CalamineError, BadZipFile, ParseError, KeyError, ValueError, ArithmeticError, zlib.error)
_REMEMBERED_CELLS = 50_000
_BUILT_IN_PERCENT_FORMATS = {"9", "10"}
_LITERAL_IN_FORMAT = re.compile(r'"[^"]*"|[\\_*].')
# A cell that has only a style closes its own tag, or is closed at once.
_FILLED_CELL = re.compile(rb"<(?:\w+:)?c (?=[^>]*?\br=\"([A-Z]+)(\d+)\")([^>]*)(?<!/)>(?!</)")
_CELL_STYLE = re.compile(rb'\bs="(\d+)"')
_OFFICE, _STYLE, _TABLE, _TEXT = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}"
    for name in ("office", "style", "table", "text")
)
# One element can stand for any number of equal cells.
_MAX_ODS_CELLS = 20_000_000


def read_workbook(file: File, options: ReadOptions) -> Sheet:
    try:
        book = _OpenDocument(file) if b"opendocument" in file.content[:200] else _Excel(file)
        rows = _chosen_rows(file.name, book, options["sheet"])
    except TreevizError:
        raise
    except _FAULTS:
        raise TreevizError(
            f"{file.name} is a damaged or password-protected workbook, or another kind of archive."
        ) from None
    return Block(Grid(file.name, rows), options).sheet()


def _chosen_rows(name: str, book: "_Excel | _OpenDocument", wanted: str | int | None) -> list[Row]:
    if wanted is not None:
        sheets = {str(number): each for number, each in enumerate(book.names, start=1)}
        sheets |= {each: each for each in book.names}
        if str(wanted) not in sheets:
            hint = suggestion(str(wanted), book.names)
            raise TreevizError(f"{name} has no sheet {quoted(wanted)}. {hint}")
        return book.rows(sheets[str(wanted)])
    found = None
    for sheet in book.names:
        if sheet not in book.hidden and any(map(any, rows := book.rows(sheet))):
            # A sheet of one column is read only if there is no other: it is usually a cover.
            found = found or (sheet, rows)
            if sum(len(row) - row.count("") > 1 for row in rows) > 1:
                found = sheet, rows
                break
    if not found:
        hidden = listed(sorted(book.hidden))
        hint = hidden and f" Name a hidden one with --sheet: {hidden}."
        raise TreevizError(f"{name} has no sheet with a table on it.{hint}")
    if len(book.names) > 1:
        warn(f"{name}: read sheet {quoted(found[0])} of {listed(book.names)} (--sheet)")
    return found[1]


def _is_affordable(area: int, filled_count: int) -> bool:
    return area <= max(_ALWAYS_AFFORDABLE, _MOST_EMPTY_CELLS_FOR_EACH_FILLED * filled_count)


def _extent(name: str, sheet: str, filled: Collection[tuple[int, int]]) -> tuple[int, int]:
    """Return the height and width of the `filled` cells. Refuse those too far apart to load."""
    height = max((row for row, _ in filled), default=0) + 1
    width = max((column for _, column in filled), default=0) + 1
    if not _is_affordable(height * width, len(filled)):
        farthest = max(filled, key=lambda cell: (cell[0] + 1) * (cell[1] + 1))
        raise TreevizError(
            f"{name}: cell {address(*farthest)} of sheet {quoted(sheet)} is far from the others, "
            "and holds something, perhaps only a space. Delete it, or copy the table to a new "
            "workbook."
        )
    return height, width


class _Excel:
    """calamine reads the values of an Excel workbook, and its XML tells the percentages."""

    def __init__(self, file: File) -> None:
        self._file = file
        self._book = CalamineWorkbook.from_filelike(BytesIO(file.content))
        self.names = self._book.sheet_names
        self.hidden = {
            sheet.name
            for sheet in self._book.sheets_metadata
            if sheet.visible != SheetVisibleEnum.Visible or sheet.typ != SheetTypeEnum.WorkSheet
        }

    def rows(self, name: str) -> list[Row]:
        """Return the rows from cell A1 on. A cell merged down several rows is in each of them."""
        percentages = self._survey(name)
        sheet = self._book.get_sheet_by_name(name, load_merged_cells=True)
        # Most values repeat. True and 1 are equal, but are not shown alike.
        as_shown = lru_cache(maxsize=_REMEMBERED_CELLS, typed=True)(_excel_text)
        rows = [list(map(as_shown, row)) for row in sheet.to_python(skip_empty_area=False)]
        for row, column in percentages:
            if row < len(rows) and column < len(rows[row]) and type(rows[row][column]) is Number:
                rows[row][column] = Number.percentage(rows[row][column])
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
        if not styles and _is_affordable(_greatest_area(xml), xml.count(b"c>")):
            return []
        cells = {
            (int(row) - 1, column_number(letters.decode())): attributes
            for letters, row, attributes in _FILLED_CELL.findall(xml)
        }
        _extent(self._file.name, name, cells)
        return [
            index
            for index, attributes in cells.items()
            if (style := _CELL_STYLE.search(attributes)) and int(style[1]) in styles
        ]


def _greatest_area(xml: bytes) -> int:
    """Return a quick bound on the sheet's area, which spares most a look at every cell."""
    last_row = re.search(rb'\br="(\d+)"', xml[xml.rfind(b"row ") :])
    wide = {letters.decode() for letters in set(re.findall(rb' r="([A-Z]{2,3})\d', xml))}
    width = max(map(column_number, wide | {"Z"})) + 1
    return width * int(last_row[1]) if last_row else 0


def _sheet_path(archive: ZipFile, name: str) -> str:
    sheets = fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    attributes = {sheet.get("name"): sheet.attrib for sheet in sheets}[name]
    link = {key.rpartition("}")[2]: value for key, value in attributes.items()}["id"]
    links = fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = {each.get("Id"): each.attrib["Target"] for each in links}[link]
    path = "xl/" + target.removeprefix("/").removeprefix("xl/")
    return {stored.lower(): stored for stored in archive.namelist()}[path.lower()]


def _percent_styles(archive: ZipFile) -> set[int]:
    if "xl/styles.xml" not in archive.namelist():
        return set()
    styles = fromstring(archive.read("xl/styles.xml"))
    formats = _BUILT_IN_PERCENT_FORMATS | {
        custom.get("numFmtId")
        for custom in styles.iterfind("{*}numFmts/{*}numFmt")
        if "%" in _LITERAL_IN_FORMAT.sub("", custom.get("formatCode", ""))
    }
    cell_styles = enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
    return {index for index, style in cell_styles if style.get("numFmtId") in formats}


def _excel_text(cell: object) -> str:
    if isinstance(cell, str):
        return trimmed(cell)
    if isinstance(cell, bool):
        return "TRUE" if cell else "FALSE"
    if isinstance(cell, int | float):
        return Number.of(cell)
    if isinstance(cell, datetime) and cell.time() == time():
        return str(cell.date())
    return str(cell)


class _OpenDocument:
    """An .ods workbook is read from its XML, as calamine misses its merges and percentages."""

    def __init__(self, file: File) -> None:
        self._file_name = file.name
        with ZipFile(BytesIO(file.content)) as archive:
            content = fromstring(archive.read("content.xml"))
        sheets = content.iterfind(f".//{_OFFICE}spreadsheet/{_TABLE}table")
        self._sheets = {sheet.get(f"{_TABLE}name", ""): sheet for sheet in sheets}
        hiding = {
            style.get(f"{_STYLE}name")
            for style in content.iter(f"{_STYLE}style")
            if any(properties.get(f"{_TABLE}display") == "false" for properties in style)
        }
        self.names = list(self._sheets)
        self.hidden = {
            name for name in self.names if self._sheets[name].get(f"{_TABLE}style-name") in hiding
        }

    def rows(self, name: str) -> list[Row]:
        areas = list(_filled_areas(self._sheets[name]))
        if sum(len(down) * len(across) for down, across, _ in areas) > _MAX_ODS_CELLS:
            raise TreevizError(
                f"{self._file_name}: sheet {quoted(name)} has over {_MAX_ODS_CELLS:,} filled "
                "cells. Save it as CSV."
            )
        cells = {index: text for down, across, text in areas for index in product(down, across)}
        height, width = _extent(self._file_name, name, cells)
        return [[cells.get((row, column), "") for column in range(width)] for row in range(height)]


def _filled_areas(sheet: Element) -> Iterator[tuple[range, range, str]]:
    """Yield each text, after the rows and the columns that it fills."""
    top = 0
    for row in sheet.iter(f"{_TABLE}table-row"):
        height, left = _count(row, "rows-repeated"), 0
        for cell in row:
            width = _count(cell, "columns-repeated")
            if cell.tag == f"{_TABLE}table-cell" and (text := _ods_text(cell)):
                bottom = top + max(height, _count(cell, "rows-spanned"))
                yield range(top, bottom), range(left, left + width), text
            left += width
        top += height


def _count(element: Element, what: str) -> int:
    return int(element.get(f"{_TABLE}number-{what}", 1))


def _ods_text(cell: Element) -> str:
    match cell.get(f"{_OFFICE}value-type"):
        case "float" | "currency":
            return Number.of(float(cell.attrib[f"{_OFFICE}value"]))
        case "percentage":
            return Number.percentage(Number.of(float(cell.attrib[f"{_OFFICE}value"])))
        case "boolean":
            return cell.attrib[f"{_OFFICE}boolean-value"].upper()
        case "date":
            return cell.attrib[f"{_OFFICE}date-value"].removesuffix("T00:00:00").replace("T", " ")
    shown = "\n".join(map(_paragraph_text, cell.iterfind(f"{_TEXT}p")))
    return trimmed(shown or cell.get(f"{_OFFICE}string-value", ""))


def _paragraph_text(element: Element) -> str:
    if element.tag == f"{_TEXT}s":
        return " " * min(int(element.get(f"{_TEXT}c", 1)), 1000)
    own = {f"{_TEXT}tab": "\t", f"{_TEXT}line-break": "\n"}.get(element.tag, element.text or "")
    return own + "".join(_paragraph_text(child) + (child.tail or "") for child in element)
