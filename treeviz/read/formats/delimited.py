"""CSV and its relatives are text with a separator between the cells."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from itertools import islice

from treeviz.base.errors import TreevizError, listed
from treeviz.base.notes import held, note, warn
from treeviz.options.reading import ReadOptions
from treeviz.read.block.find import Block, find_block
from treeviz.read.block.header import HEAD_ROWS, first_full_row
from treeviz.read.block.profile import Profile
from treeviz.read.cells import Row, within
from treeviz.read.formats.dialect import (
    Line,
    Separator,
    guess_separator,
    named_separator,
    with_doubled_quotes,
    without_bare_na,
)
from treeviz.table.sheet import Sheet, is_id_name

# Up to this many characters, reading in Python takes less time than importing pandas.
LONG_TEXT = 400_000
_EXCEL_HINT = re.compile(r'"?sep=(.)"?[^\w\n]*(?=\n)', re.IGNORECASE)


def read_delimited(name: str, text: str, options: ReadOptions, as_written: bool) -> Sheet:
    given = options["sep"]
    if hint := _EXCEL_HINT.match(text):
        text, given = text[hint.end() :], given or hint[1]
    text = without_bare_na(with_doubled_quotes(text))
    separator = guess_separator(text) if given is None else named_separator(given)
    text = separator.standardised(text)
    head = list(islice(separator.lines(name, text), 2 * HEAD_ROWS))
    if not options["no_header"] and options["range"] is None:
        if _has_row_names(text, head, separator):
            note(f"{name}: the header is one short, so the first column names the rows")
            head[0].cells.insert(0, "")
        elif separator.is_spaces:
            _check_header_words(name, head)
    sheet = None
    if len(text) > LONG_TEXT and len(head) == 2 * HEAD_ROWS and options["range"] is None:
        with held() as first_notes:
            sheet = _read_long(name, text, head, separator, options, as_written)
            if sheet is None:
                first_notes.clear()
    sheet = sheet or _read_whole(name, text, head, separator, options)
    return replace(sheet, separator=separator.character)


def _read_whole(
    name: str, text: str, head: list[Line], separator: Separator, options: ReadOptions
) -> Sheet:
    lines = head[:1] + _all_lines(name, text, separator)[1:]
    rows = [line.cells for line in lines]
    block = find_block(name, rows, options)
    _check_lines(name, (lines[index] for index in block.body.rows), block, separator)
    return block.sheet(name, rows)


def _read_long(
    name: str,
    text: str,
    head: list[Line],
    separator: Separator,
    options: ReadOptions,
    as_written: bool,
) -> Sheet | None:
    """Find the block from the first and last rows, and let pandas parse what is between.

    Return None if those rows are not enough, because the table may end somewhere between them.
    """
    from treeviz.read.formats.long_text import has_full_rows, parse_body, sheet_of_body

    line_count = text.count("\n") + 1
    tail = _last_lines(name, text, line_count, head[-1].last, separator)
    lines, extra_lines = head + tail, head[-1].last - len(head)
    rows = [line.cells for line in lines]
    positions = [*range(len(head)), *(line.first - 1 - extra_lines for line in tail)]
    block = find_block(name, rows, options, positions)
    if not block.body.rows:
        return block.sheet(name, rows)
    first, last = lines[block.body.rows.start].first, lines[block.body.rows.stop - 1].last
    body = text.encode(errors="replace").split(b"\n", first - 1)[-1]
    body = body.rsplit(b"\n", line_count - last)[0]
    sample = block.rows_of(rows)[:HEAD_ROWS]
    frame = parse_body(body, last - first + 1, block, sample, separator, options, as_written)
    if frame is None or not has_full_rows(frame, body, last - first + 1, block, separator):
        if _may_end_early(body, separator, block, sample):
            return None
        odd_lines = _all_lines(name, body.decode(), separator, first, block.body.columns.stop)
        _check_lines(name, odd_lines, block, separator)
    if frame is None:
        raise TreevizError(f"{name} cannot be read as a table. Check its quotes, and --sep.")
    return sheet_of_body(name, frame, block, sample)


def _may_end_early(body: bytes, separator: Separator, block: Block, sample: list[Row]) -> bool:
    """Return whether an empty row is followed by one that does not look like the table's."""
    profile = Profile(filter(any, sample))
    after_gap = rf"\n[ {re.escape(separator.character)}]*\n(?=(.+))".encode()
    gaps = islice(re.finditer(after_gap, body), HEAD_ROWS)
    rows = (row for gap in gaps for row in separator.first_rows(gap[1].decode(), 1))
    return any(
        cells != block.header.names and profile.compare(cells).is_mismatch
        for cells in (within(row, block.body.columns) for row in rows)
    )


def _all_lines(
    name: str, text: str, separator: Separator, start: int = 1, skipped_width: int | None = None
) -> list[Line]:
    *lines, added = separator.lines(name, text + "\n\n", start, skipped_width)
    # Only an open quote keeps the added line from being an empty row.
    if added.cells:
        raise TreevizError(f"{name}, line {added.first}: a quote is never closed.")
    return lines


def _last_lines(
    name: str, text: str, line_count: int, after: int, separator: Separator
) -> list[Line]:
    start, first, quotes = len(text), line_count + 1, 0
    # After an odd number of quotes, a line break is inside a cell.
    while first > after + 1 and (line_count - first < HEAD_ROWS or quotes % 2):
        if line_count - first > 10 * HEAD_ROWS:
            break
        end, start = start, text.rfind("\n", 0, start)
        first, quotes = first - 1, quotes + text.count('"', start, end)
    return list(separator.lines(name, text[start + 1 :], first))


def _has_row_names(text: str, head: list[Line], separator: Separator) -> bool:
    """Return whether the header lacks a cell over the row names, as R's write.table leaves it."""
    body = [line.cells for line in head[1:] if line.cells]
    if len(body) < 2 or len(head[0].cells) < 2 or is_id_name(head[0].cells[0]):
        return False
    if any(len(row) != len(head[0].cells) + 1 for row in body) or not any(row[-1] for row in body):
        return False
    row_names = [row[0] for row in body]
    # A decimal comma or a value of two words also gives every row a cell too many.
    is_quoted = text.startswith('"') and text.startswith('"', text.find("\n") + 1)
    are_counted = separator.character != "," and all(map(str.isdecimal, row_names))
    is_sure = is_quoted or are_counted or separator.character == "\t"
    return is_sure and len(set(row_names)) == len(row_names)


def _check_header_words(name: str, head: list[Line]) -> None:
    rows = {index: line.cells for index, line in enumerate(head) if any(line.cells)}
    if len(rows) < 2:
        return
    start = first_full_row(rows)
    widths = Counter(len(row) for index, row in rows.items() if index > start)
    if widths and len(rows[start]) > max(widths):
        raise TreevizError(
            f"{name}: split at spaces, line {head[start].first} has {len(rows[start])} words, but "
            f"the rows have {max(widths)} cells. If a name has a space in it, put quotes round "
            "the name, or put commas between the cells. If the line is a title, use --range."
        )


def _check_lines(name: str, lines: Iterable[Line], block: Block, separator: Separator) -> None:
    width = block.body.columns.stop
    short, swallowing = [], []
    for line in lines:
        block.check_row(name, line.first, line.cells)
        if len(line.cells) < width and any(line.cells):
            short.append(line.first)
        if line.last > line.first and any(
            cell.count(separator.character) >= width - 1 for cell in line.cells
        ):
            swallowing.append(line.first)
    if short:
        warn(f"{name}: too few cells on line {listed(short)}; the last columns count as missing")
    if swallowing:
        warn(f"{name}: a quote on line {listed(swallowing)} takes the next lines into one cell")
