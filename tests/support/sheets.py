"""A small table whose tree is known, and ways to save rows as people do."""

import csv
import io

import openpyxl
import pytest
from odf import table as ods
from odf.opendocument import OpenDocumentSpreadsheet
from odf.text import P

NAMES = ["Soil", "Light", "Sprouted"]
POTS = [
    row.split()
    for row in (
        *("clay sun no", "clay shade no", "loam sun yes", "loam shade yes"),
        *("sand sun yes", "sand shade no", "loam sun yes", "clay sun no"),
    )
]
SEEDS = [NAMES, *POTS]


def assert_is_seeds(tree):
    """Only sand is mixed, so Soil gains 1 - 2/8; Light gains 1 - 5/8 H(2/5) - 3/8 H(1/3)."""
    assert (tree.schema.target, len(tree.root.ids)) == ("Sprouted", 8)
    assert tree.root.gains == pytest.approx({"Soil": 0.75, "Light": 0.049}, abs=5e-4)


def beside(left, right, gap=1):
    width, height = max(map(len, left)) + gap, max(len(left), len(right))
    left, right = (rows + [[]] * (height - len(rows)) for rows in (left, right))
    return [[*a, *[""] * (width - len(a)), *b] for a, b in zip(left, right, strict=True)]


def as_text(rows, separator=",", padded=True, **dialect):
    width = max(map(len, rows)) if padded else 0
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, **{"lineterminator": "\n"} | dialect)
    writer.writerows([*row, *[""] * (width - len(row))] for row in rows)
    return text.getvalue()


def as_xlsx(rows, change=lambda sheet: None):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append([None if cell == "" else cell for cell in row])
    change(book.active)
    return _saved(book)


def as_ods(rows):
    """A cell is a number, a text, or an element made by the caller."""
    book, sheet = OpenDocumentSpreadsheet(), ods.Table(name="Sheet")
    book.spreadsheet.addElement(sheet)
    for row in rows:
        sheet.addElement(element := ods.TableRow())
        for cell in row:
            element.addElement(ods_cell(cell) if isinstance(cell, str | int | float) else cell)
    return _saved(book)


def ods_cell(value, **attributes):
    if not isinstance(value, str):
        return ods.TableCell(**{"valuetype": "float", "value": value} | attributes)
    cell = ods.TableCell(valuetype="string", **attributes)
    cell.addElement(P(text=value))
    return cell


def _saved(book):
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()
