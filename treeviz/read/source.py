"""From a file of any supported format, or a DataFrame, to a Sheet."""

from dataclasses import replace

from treeviz.base.errors import TreevizError
from treeviz.base.files import File
from treeviz.options.reading import ReadOptions
from treeviz.read.arff import is_arff, read_arff
from treeviz.read.contents import Contents
from treeviz.read.decoding import decode
from treeviz.read.delimited import read_delimited
from treeviz.read.documents import refuse_document, refuse_markup
from treeviz.read.markdown import boxed_table, markdown_table, without_fences
from treeviz.read.orange import orange_separator, read_orange, with_orange_flags
from treeviz.read.sheet import Sheet

_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_PARQUET_SIGNATURE = b"PAR1\x15"


def read_sheet(source: object, options: ReadOptions, as_written: bool = False) -> Sheet:
    """With `as_written`, the sheet keeps its rows just as they were given."""
    if not isinstance(source, File):
        return _sheet_of_frame(source, options, as_written)
    contents = _read_contents(source, options, as_written)
    sheet = replace(
        Sheet.of(source.name, contents.columns, as_written and not contents.is_block),
        declared=contents.declared,
        separator=contents.separator,
        decimal_comma=contents.decimal_comma,
        partitions=contents.partitions,
        area=contents.area,
    )
    if contents.is_block and not options["no_header"]:
        sheet = sheet.without_repeated_headers()
    if not as_written:
        return sheet
    given = contents.as_frame().iloc[sheet.places].reset_index(drop=True)
    return replace(sheet, given=given, places=sheet.row_numbers - 1)


def _sheet_of_frame(source: object, options: ReadOptions, as_written: bool) -> Sheet:
    from treeviz.read.frame import checked_frame, columns_of, refuse_lists, with_index

    name, frame = "the DataFrame", checked_frame(source)
    _refuse_range(name, options)
    if not as_written:
        refuse_lists(name, frame, options)
    sheet = Sheet.of(name, columns_of(name, with_index(frame)), keeps_blank_rows=as_written)
    return replace(sheet, given=frame)


def _read_contents(file: File, options: ReadOptions, as_written: bool) -> Contents:
    """Formats are told apart by content, as files are often misnamed."""
    refuse_document(file)
    if file.content.startswith(_WORKBOOK_SIGNATURES):
        from treeviz.read.workbook import read_workbook

        return read_workbook(file, options)
    if file.parts or file.content.startswith(_PARQUET_SIGNATURE):
        from treeviz.read.parquet import read_parquet

        _refuse_range(file.name, options)
        return read_parquet(file, options, as_written)
    text = decode(file, options["encoding"])
    if is_arff(text):
        _refuse_range(file.name, options)
        return read_arff(file.name, text)
    if options["range"] is None and (separator := orange_separator(file.name, text)):
        return read_orange(file.name, text, separator)
    if rows := boxed_table(text) or markdown_table(file.name, text):
        return Contents.of_block(file.name, rows, options)
    refuse_markup(file.name, text)
    return with_orange_flags(read_delimited(file.name, without_fences(text), options, as_written))


def _refuse_range(name: str, options: ReadOptions) -> None:
    if options["range"] is not None:
        raise TreevizError(f"--range is for workbooks and text tables, and {name} is neither.")
