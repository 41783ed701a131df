"""A workbook's cells are read as their owner sees them."""

from datetime import date, datetime

import pandas as pd
import pytest
from odf.style import Style, TableProperties
from odf.table import CoveredTableCell, TableCell

import treeviz
from tests.support.sheets import POTS, SEEDS, as_ods, as_xlsx, assert_is_seeds, ods_cell
from treeviz import TreevizError
from treeviz.base.files import File
from treeviz.options.declarations import ReadOptions
from treeviz.options.option import resolve
from treeviz.read.source import read_sheet


def texts(content):
    sheet = read_sheet(File("book", content), resolve(ReadOptions, {}))
    return [column.texts for column in sheet.columns.values()]


def test_a_hidden_sheet_is_read_only_when_named(table):
    def hide_behind_seeds(sheet):
        data = sheet.parent.create_sheet("Data")
        for row in SEEDS:
            data.append(row)
        sheet.sheet_state, sheet.parent.active = "hidden", 1

    path = table(as_xlsx([["Code", "Group"], *map(list, ["ax", "by", "ax"])], hide_behind_seeds))
    assert_is_seeds(treeviz.build(path))
    assert treeviz.build(path, sheet="Sheet").schema.target == "Group"


def test_a_hidden_sheet_of_an_open_document_is_passed_over():
    with pd.ExcelWriter("book.ods") as writer:
        pd.DataFrame({"a": list("pq"), "y": list("uv")}).to_excel(writer, sheet_name="key")
        pd.DataFrame(POTS, columns=SEEDS[0]).to_excel(writer, sheet_name="data", index=False)
        hidden = Style(name="hidden", family="table")
        hidden.addElement(TableProperties(display="false"))
        writer.book.automaticstyles.addElement(hidden)
        writer.sheets["key"].setAttribute("stylename", hidden)
    assert_is_seeds(treeviz.build("book.ods"))


def test_merged_cells_are_filled_in_an_open_document(table):
    merged = [[ods_cell("clay", numberrowsspanned=2), *POTS[0][1:]]]
    merged += [[CoveredTableCell(), *POTS[1][1:]]]
    assert_is_seeds(treeviz.build(table(as_ods([SEEDS[0], *merged, *POTS[2:]]))))


@pytest.mark.parametrize(
    ("cell", "text"), [("XFD1048576", "x"), ("XFD3000", " "), ("Z1048576", " ")]
)
def test_a_far_cell_is_named_before_the_sheet_is_loaded(table, cell, text):
    with pytest.raises(TreevizError, match=f"cell {cell} of"):
        treeviz.build(table(as_xlsx(SEEDS, lambda sheet: sheet.__setitem__(cell, text))))


def test_far_cells_with_only_a_format_cost_nothing(table):
    book = as_xlsx(SEEDS, lambda sheet: setattr(sheet["XFD1048576"], "number_format", "0%"))
    assert_is_seeds(treeviz.build(table(book)))
    empty = TableCell(numbercolumnsrepeated=10**9)
    assert_is_seeds(treeviz.build(table(as_ods([*SEEDS, [empty]]))))


def test_percentages_and_dates_are_read_as_shown():
    names, days = ["share", "size", "day"], [date(2024, 1, 31), datetime(2024, 2, 1, 9, 30)]
    shown = [["10%", "7.25%"], ["0.5", "2"], ["2024-01-31", "2024-02-01 09:30:00"]]

    def set_formats(sheet):
        for cell, code in {"A2": "0%", "A3": "0.0%", "B2": '0.0"%"'}.items():
            sheet[cell].number_format = code

    rows = list(zip([0.1, 0.0725], [0.5, 2], days, strict=True))
    assert texts(as_xlsx([names, *rows], set_formats)) == shown
    elements = [
        [ods_cell(share, valuetype="percentage"), size, TableCell(valuetype="date", datevalue=day)]
        for share, size, day in (
            (share, size, pd.Timestamp(day).isoformat()) for share, size, day in rows
        )
    ]
    assert texts(as_ods([names, *elements])) == shown


def test_numbers_that_a_spreadsheet_shows_alike_are_never_parted(table):
    rows = [["x", "y"], [0.1 + 0.2, "a"], [0.3, "b"], [0.5, "b"]]
    assert treeviz.build(table(as_ods(rows))).root.threshold == 0.4
