"""A file of any supported format, or a DataFrame, becomes a Sheet here. Others are refused."""

import re
from dataclasses import replace

import numpy as np

from treeviz.base.errors import TreevizError
from treeviz.base.files import File
from treeviz.base.notes import warn_of_loss
from treeviz.options.declarations import ReadOptions
from treeviz.read.block.find import Block
from treeviz.read.cells import Grid
from treeviz.read.formats import arff
from treeviz.read.formats.decoding import decode
from treeviz.read.formats.delimited import read_delimited
from treeviz.read.formats.markdown import drawn_table, without_fences
from treeviz.table.sheet import Sheet

_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_PARQUET_SIGNATURE = b"PAR1\x15"
_PASTE = "Copy the table into a spreadsheet, and save that as .xlsx or .csv."
# Each is known by how it begins, and by the name of a part that it holds.
_DOCUMENTS = (
    ("a PDF", b"%PDF-", b""),
    ("a Word document", b"PK\x03\x04", b"word/document.xml"),
    ("a Word document", b"\xd0\xcf\x11\xe0", "WordDocument\0".encode("utf-16-le")),
    ("an RTF document", b"{\\rtf", b""),
    ("an OpenDocument text", b"PK\x03\x04", b"mimetypeapplication/vnd.oasis.opendocument.text"),
    ("a PowerPoint presentation", b"PK\x03\x04", b"ppt/presentation.xml"),
    ("a Numbers document", b"PK\x03\x04", b"Index/Document.iwa"),
)
# Each is known by how it begins, and has its own command to export a table.
_STATISTICS_FILES = (
    ("an SPSS", rb"\$FL[23]@\(#\)|.{40}ASCII SPSS PORT FILE", "choose File > Export > CSV Data"),
    ("a Stata", rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01", "run: export delimited table.csv"),
    (
        "a SAS",
        rb"\0{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}LIB",
        'run: proc export data=NAME outfile="table.csv" dbms=csv; run',
    ),
)
_LATEX = re.compile(r"^[ \t]*\\(documentclass|begin\{(tabular|table|longtable|array))", re.M)
_HTML = re.compile(r"\s*<(!doctype html|html|table[ >]|\?xml)", re.IGNORECASE)


def read_sheet(source: object, options: ReadOptions, as_written: bool = False) -> Sheet:
    """Read a File or a frame. Rows to predict are read `as_written`, so that all come back."""
    if isinstance(source, File):
        sheet = _read_file(source, options, as_written)
    else:
        from treeviz.read.formats.frames import read_frame

        sheet = read_frame("the DataFrame", source, options, as_written)
    is_block = sheet.area is not None
    if options["range"] is not None:
        if not is_block:
            raise TreevizError(f"--range is for workbooks and text tables, not {sheet.name}.")
        # Nothing in a range is taken for a total.
        sheet = replace(sheet, area=None)
    if is_block or not as_written:
        sheet = _without_spacers(sheet, may_repeat_header=is_block and not options["no_header"])
    return sheet if as_written else replace(sheet, as_frame=None)


def _without_spacers(sheet: Sheet, may_repeat_header: bool) -> Sheet:
    """Leave out the blank rows and repeated headers, and number the others afresh."""
    is_filled, is_header = np.full(len(sheet), False), np.full(len(sheet), may_repeat_header)
    for name, column in sheet.columns.items():
        is_filled |= column.known
        if is_header.any():
            is_header &= column.spread(column.values == name, False, bool)
    if not (is_row := is_filled & ~is_header).any():
        raise TreevizError(f"{sheet.name} has no rows of data.")
    if is_header.any():
        warn_of_loss(f"{sheet.name}: left out {is_header.sum()} row(s) that repeat the header")
    return replace(sheet.take(is_row), row_numbers=np.arange(1, is_row.sum() + 1))


def _read_file(file: File, options: ReadOptions, as_written: bool) -> Sheet:
    """Formats are told apart by content, as files are often misnamed."""
    _refuse_document(file)
    if file.content.startswith(_WORKBOOK_SIGNATURES):
        from treeviz.read.formats.workbook import read_workbook

        return read_workbook(file, options)
    if file.parts or file.content.startswith(_PARQUET_SIGNATURE):
        from treeviz.read.formats.parquet import read_parquet

        return read_parquet(file, options, as_written)
    text = decode(file, options["encoding"])
    if arff.OPENING.match(text):
        return arff.read_arff(file.name, text)
    if rows := drawn_table(file.name, text):
        return Block(Grid(file.name, rows), options).sheet()
    if _LATEX.search(text, 0, 4096):
        raise TreevizError(
            f"{file.name} is LaTeX, which treeviz does not read. Copy the table's rows into a .csv "
            "file, with a comma in place of each & and without the \\\\ and \\hline."
        )
    if _HTML.match(text):
        raise TreevizError(f"{file.name} is HTML or XML, which treeviz does not read. {_PASTE}")
    return read_delimited(file.name, without_fences(text), options, as_written)


def _refuse_document(file: File) -> None:
    for kind, signature, part in _DOCUMENTS:
        if file.content.startswith(signature) and part in file.content:
            raise TreevizError(f"{file.name} is {kind}, which treeviz does not read. {_PASTE}")
    for kind, opening, export in _STATISTICS_FILES:
        if re.match(opening, file.content, re.DOTALL):
            raise TreevizError(
                f"{file.name} is {kind} data file, which treeviz does not read. "
                f"To export it as CSV, open it there and {export}."
            )
