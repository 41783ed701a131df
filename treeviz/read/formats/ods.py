"""OpenDocument workbooks are read from their XML, as calamine misses merges and percentages."""

import zlib
from collections.abc import Iterator
from io import BytesIO
from itertools import product
from xml.etree.ElementTree import Element, ParseError, fromstring
from zipfile import BadZipFile, ZipFile

from treeviz.base.errors import TreevizError, quoted
from treeviz.base.files import File
from treeviz.read.cells import Number, Percentage, Row, trimmed
from treeviz.read.formats.workbook import check_extent, damaged

_OFFICE, _STYLE, _TABLE, _TEXT = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}"
    for name in ("office", "style", "table", "text")
)
# One element can stand for any number of equal cells.
MAX_CELLS = 20_000_000


class OpenDocument:
    def __init__(self, file: File) -> None:
        self._file_name = file.name
        try:
            with ZipFile(BytesIO(file.content)) as archive:
                content = fromstring(archive.read("content.xml"))
        except (BadZipFile, KeyError, ParseError, zlib.error):
            raise damaged(file.name) from None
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
        try:
            areas = list(_filled_areas(self._sheets[name]))
        except (ValueError, KeyError, ArithmeticError):
            raise damaged(self._file_name) from None
        if sum(len(down) * len(across) for down, across, _ in areas) > MAX_CELLS:
            raise TreevizError(
                f"{self._file_name}: sheet {quoted(name)} has over {MAX_CELLS:,} filled cells. "
                "Save it as CSV."
            )
        cells = {index: text for down, across, text in areas for index in product(down, across)}
        check_extent(self._file_name, name, cells)
        rows: list[Row] = [[] for _ in range(max(cells, default=(0, 0))[0] + 1)]
        for (row, column), text in cells.items():
            rows[row] += [""] * (column + 1 - len(rows[row]))
            rows[row][column] = text
        width = max(map(len, rows))
        return [row + [""] * (width - len(row)) for row in rows]


def _filled_areas(sheet: Element) -> Iterator[tuple[range, range, str]]:
    """Yield each text, after the rows and the columns that it fills."""
    top = 0
    for row in sheet.iter(f"{_TABLE}table-row"):
        height, left = _count(row, "rows-repeated"), 0
        for cell in row:
            width = _count(cell, "columns-repeated")
            if cell.tag == f"{_TABLE}table-cell" and (text := _as_shown(cell)):
                bottom = top + max(height, _count(cell, "rows-spanned"))
                yield range(top, bottom), range(left, left + width), text
            left += width
        top += height


def _count(element: Element, what: str) -> int:
    return int(element.get(f"{_TABLE}number-{what}", 1))


def _as_shown(cell: Element) -> str:
    match cell.get(f"{_OFFICE}value-type"):
        case "float" | "currency":
            return Number.of(float(cell.attrib[f"{_OFFICE}value"]))
        case "percentage":
            return Percentage.of(cell.attrib[f"{_OFFICE}value"])
        case "boolean":
            return cell.attrib[f"{_OFFICE}boolean-value"].upper()
        case "date":
            return cell.attrib[f"{_OFFICE}date-value"].removesuffix("T00:00:00").replace("T", " ")
    shown = "\n".join(map(_text, cell.iterfind(f"{_TEXT}p")))
    return trimmed(shown or cell.get(f"{_OFFICE}string-value", ""))


def _text(element: Element) -> str:
    if element.tag == f"{_TEXT}s":
        return " " * min(int(element.get(f"{_TEXT}c", 1)), 1000)
    own = {f"{_TEXT}tab": "\t", f"{_TEXT}line-break": "\n"}.get(element.tag, element.text or "")
    return own + "".join(_text(child) + (child.tail or "") for child in element)
