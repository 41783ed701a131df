"""Text tables: CSV and its relatives."""

import re
import warnings
from collections.abc import Collection
from io import BytesIO
from itertools import islice
from typing import Any

import pandas as pd

from treeviz.data.decoding import decode
from treeviz.data.header import HEAD_ROWS, Header, find_header, too_many_cells
from treeviz.data.numbers import shows_decimal_comma
from treeviz.data.separators import Separator, guess_separator, named_separator
from treeviz.data.sheet import match_name
from treeviz.errors import TreevizError, listed
from treeviz.files import File
from treeviz.notes import warn
from treeviz.options import ReadOptions, split_lists

_EXCEL_HINT = re.compile(r'"?sep=(.)"?[^\w\n]*(?=\n)', re.IGNORECASE)
_PLAIN_NUMBER = re.compile(r"-?(0|[1-9]\d{0,14})([.,]\d+)?([eE][-+]?\d+)?|\??")


def read_delimited(file: File, options: ReadOptions, as_written: bool) -> tuple[pd.DataFrame, bool]:
    """The cells, and whether numbers have decimal commas."""
    text, separator = _text_and_separator(file, options)
    numbered = list(islice(separator.rows(text), HEAD_ROWS))
    head = [[cell.strip() for cell in row] for _, row in numbered]
    header = find_header(file.name, head, options)
    lines_above = numbered[header.body_start - 1][0] if header.body_start else 0
    body = "".join(text.split("\n", lines_above)[lines_above:]).rstrip("\n")
    del text
    head = head[header.body_start :]
    decimal_comma = shows_decimal_comma(head, separator.character)
    as_text = range(len(header.names)) if as_written else _named_as_text(header, options)
    types = _column_types(head, len(header.names), as_text)
    try:
        frame = _parse(body, separator, types, decimal_comma)
    except pd.errors.ParserError:
        *_, (last_line, last_row) = separator.rows(body)
        opening = lines_above + last_line - "".join(last_row).count("\n")
        raise TreevizError(f"{file.name}, line {opening}: a quote is never closed.") from None
    if not _is_plainly_rectangular(body, separator, frame):
        _check_rows(file.name, body, separator, header, lines_above)
    return frame.set_axis(header.names, axis="columns"), decimal_comma


def _text_and_separator(file: File, options: ReadOptions) -> tuple[str, Separator]:
    text = decode(file, options["encoding"]).replace("\r\n", "\n").replace("\r", "\n")
    # Old Windows programs end a file with Ctrl-Z.
    text = text.removesuffix("\x1a")
    given = options["sep"]
    if hint := _EXCEL_HINT.match(text):
        text, given = text[hint.end() :], given or hint[1]
    separator = guess_separator(text) if given is None else named_separator(given)
    return separator.standardised(text), separator


def _named_as_text(header: Header, options: ReadOptions) -> set[int]:
    wanted = [options["id"] or "", options["target"] or ""]
    wanted += split_lists(options["categorical"], header.names)
    names = {match_name(name, header.names) for name in wanted if name}
    return {0} | {place for place, name in enumerate(header.names) if name in names}


def _column_types(head: list[list[str]], width: int, as_text: Collection[int]) -> list[Any]:
    """How pandas can best hold each column; None lets it parse measurements as numbers."""
    types: list[Any] = []
    for place in range(width):
        cells = {row[place] for row in head if place < len(row)}
        if len(cells) <= 20:
            types.append("category" if len(head) > HEAD_ROWS / 2 else object)
        elif place not in as_text and all(map(_PLAIN_NUMBER.fullmatch, cells)):
            types.append(None)
        else:
            types.append(object)
    return types


def _parse(body: str, separator: Separator, types: list[Any], decimal_comma: bool) -> pd.DataFrame:
    names = [f"c{place}" for place in range(len(types))]
    measurements = [name for name, kind in zip(names, types, strict=True) if kind is None]
    with warnings.catch_warnings(action="ignore"):
        frame = pd.read_csv(
            BytesIO(f"{separator.character.join(names)}\n{body}".encode(errors="replace")),
            sep=separator.character,
            usecols=names,
            index_col=False,
            dtype={name: kind for name, kind in zip(names, types, strict=True) if kind},
            keep_default_na=False,
            na_values={name: ["", "?"] for name in measurements},
            decimal="," if decimal_comma else ".",
            float_precision="round_trip",
            skipinitialspace=True,
        )
    mixed = {name for name in measurements if frame[name].dtype.kind not in "iuf"}
    if mixed:
        types = [object if name in mixed else kind for name, kind in zip(names, types, strict=True)]
        return _parse(body, separator, types, decimal_comma)
    return frame


def _is_plainly_rectangular(body: str, separator: Separator, frame: pd.DataFrame) -> bool:
    """Counting marks spares a clean file the row-by-row check."""
    rows, width = frame.shape
    last = frame.iloc[:, -1]
    return (
        body.count("\n") == rows - 1
        and body.count(separator.character) == rows * (width - 1)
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
