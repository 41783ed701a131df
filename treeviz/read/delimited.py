"""Text tables: CSV and its relatives."""

import re
from itertools import islice

import pandas as pd

from treeviz.base.errors import TreevizError, listed
from treeviz.base.files import File
from treeviz.base.notes import warn
from treeviz.options.reading import ReadOptions
from treeviz.read.decoding import decode
from treeviz.read.header import HEAD_ROWS, Header, find_header, too_many_cells
from treeviz.read.parsing import column_types, named_as_text, parse, shows_decimal_comma
from treeviz.read.separators import Separator, guess_separator, named_separator

_EXCEL_HINT = re.compile(r'"?sep=(.)"?[^\w\n]*(?=\n)', re.IGNORECASE)


def read_delimited(file: File, options: ReadOptions, as_written: bool) -> tuple[pd.DataFrame, bool]:
    """The cells, and whether numbers have decimal commas."""
    text, separator = _text_and_separator(file, options)
    numbered = list(islice(separator.rows(text), HEAD_ROWS))
    head = [[cell.strip() for cell in row] for _, row in numbered]
    header = find_header(file.name, head, options)
    lines_above = numbered[header.body_start - 1][0] if header.body_start else 0
    names = [f"c{place}" for place in range(len(header.names))]
    # A header of our own fixes the width. Each step replaces the last, as a table may be huge.
    text = "".join(text.split("\n", lines_above)[lines_above:])
    text = f"{separator.character.join(names)}\n{text}"
    body = text.encode(errors="replace")
    del text
    head, line_count = head[header.body_start :], body.count(b"\n") - _final_breaks(body)
    decimal_comma = shows_decimal_comma(head, separator.character)
    as_text = range(len(names)) if as_written else named_as_text(header, head, options)
    types = dict(zip(names, column_types(head, len(names), line_count, as_text), strict=True))
    try:
        frame = parse(body, separator, types, decimal_comma)
    except pd.errors.ParserError:
        *_, (last_line, last_row) = separator.rows(body.decode().rstrip("\n"))
        opening = lines_above - 1 + last_line - "".join(last_row).count("\n")
        raise TreevizError(f"{file.name}, line {opening}: a quote is never closed.") from None
    if line_count != len(frame) or not _is_plainly_rectangular(body, separator, frame):
        _check_rows(file.name, body.decode(), separator, header, lines_above - 1)
    return frame.set_axis(header.names, axis="columns"), decimal_comma


def _text_and_separator(file: File, options: ReadOptions) -> tuple[str, Separator]:
    text = decode(file, options["encoding"])
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    # Old Windows programs end a file with Ctrl-Z.
    text = text.removesuffix("\x1a")
    given = options["sep"]
    if hint := _EXCEL_HINT.match(text):
        text, given = text[hint.end() :], given or hint[1]
    separator = guess_separator(text) if given is None else named_separator(given)
    return separator.standardised(text), separator


def _final_breaks(body: bytes) -> int:
    tail = body[-100:]
    return len(tail) - len(tail.rstrip(b"\n"))


def _is_plainly_rectangular(body: bytes, separator: Separator, frame: pd.DataFrame) -> bool:
    """Counting marks spares a clean file the row-by-row check."""
    rows, width = frame.shape
    last = frame.iloc[:, -1]
    return (
        body.count(separator.character.encode()) == (rows + 1) * (width - 1)
        and not (last.isna() | (last == "")).any()
    )


def _check_rows(name: str, body: str, separator: Separator, header: Header, above: int) -> None:
    width = len(header.names)
    short, swallowing = [], []
    first_line = 1
    for last_line, row in separator.rows(body):
        if len(row) > width and any(cell.strip() for cell in row[width:]):
            raise too_many_cells(name, above + first_line, row, header)
        if len(row) < width and any(cell.strip() for cell in row):
            short.append(above + first_line)
        if last_line > first_line and any(
            "\n" in cell and cell.count(separator.character) >= width - 1 for cell in row
        ):
            swallowing.append(above + first_line)
        first_line = last_line + 1
    if short:
        warn(f"{name}: too few cells on line {listed(short)}; the last columns count as missing")
    if swallowing:
        warn(f"{name}: a quote on line {listed(swallowing)} takes the next lines into one cell")
