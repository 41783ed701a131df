"""Files that may hold a table, but are not read. The refusal says what to do."""

import re

from treeviz.base.errors import TreevizError
from treeviz.base.files import File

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
# Each is known by how it begins, and has a way to export a table.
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


def refuse_document(file: File) -> None:
    for kind, signature, part in _DOCUMENTS:
        if file.content.startswith(signature) and part in file.content:
            raise TreevizError(f"{file.name} is {kind}, which treeviz does not read. {_PASTE}")
    for kind, opening, export in _STATISTICS_FILES:
        if re.match(opening, file.content, re.DOTALL):
            raise TreevizError(
                f"{file.name} is {kind} data file, which treeviz does not read. "
                f"To export it as CSV, open it there and {export}."
            )


def refuse_markup(name: str, text: str) -> None:
    if _LATEX.search(text, 0, 4096):
        raise TreevizError(
            f"{name} is LaTeX, which treeviz does not read. Copy the table's rows into a .csv "
            "file, with a comma in place of each & and without the \\\\ and \\hline."
        )
    if _HTML.match(text):
        raise TreevizError(f"{name} is HTML or XML, which treeviz does not read. {_PASTE}")
