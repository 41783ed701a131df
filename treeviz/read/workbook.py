"""Workbooks: which sheet holds the table, and its cells as rows."""

from typing import Protocol

from treeviz.base.errors import TreevizError, listed, quoted, suggestion
from treeviz.base.files import File
from treeviz.base.notes import warn
from treeviz.options.reading import ReadOptions
from treeviz.read.cells import Row
from treeviz.read.contents import Contents


class Workbook(Protocol):
    names: list[str]
    """Of all its sheets, in order."""
    hidden: set[str]

    def rows(self, name: str) -> list[Row]:
        """From cell A1 on. A cell merged down several rows is in each of them."""


def read_workbook(file: File, options: ReadOptions) -> Contents:
    book = _opened(file)
    if options["sheet"] is None:
        rows = _first_table(file.name, book)
    else:
        rows = book.rows(_sheet_name(file.name, book.names, str(options["sheet"])))
    return Contents.of_block(file.name, rows, options)


def _opened(file: File) -> Workbook:
    if b"opendocument" in file.content[:200]:
        from treeviz.read.ods import OpenDocument

        return OpenDocument(file)
    from treeviz.read.excel import Excel

    return Excel(file)


def _first_table(file_name: str, book: Workbook) -> list[Row]:
    """A sheet of one column is read only if there is no other: it is usually a cover."""
    filled: dict[str, list[Row]] = {}
    for name in book.names:
        if name not in book.hidden and any(map(any, rows := book.rows(name))):
            filled[name] = rows
            if sum(len(row) - row.count("") > 1 for row in rows) > 1:
                break
    else:
        if not filled:
            hint = f" Name a hidden one with --sheet: {listed(sorted(book.hidden))}."
            raise TreevizError(
                f"{file_name} has no sheet with a table on it.{hint if book.hidden else ''}"
            )
        name = next(iter(filled))
    if len(book.names) > 1:
        warn(f"{file_name}: read sheet {quoted(name)} of {listed(book.names)} (--sheet)")
    return filled[name]


def _sheet_name(file_name: str, names: list[str], wanted: str) -> str:
    if wanted in names:
        return wanted
    if wanted.isdecimal() and 1 <= int(wanted) <= len(names):
        return names[int(wanted) - 1]
    raise TreevizError(f"{file_name} has no sheet {quoted(wanted)}. {suggestion(wanted, names)}")
