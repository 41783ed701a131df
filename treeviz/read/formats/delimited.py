"""CSV and its relatives are text with a separator between the cells."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice

from treeviz.base.errors import TreevizError, listed
from treeviz.base.notes import held, note, warn
from treeviz.options.reading import ReadOptions
from treeviz.read.block.find import Block, find_block
from treeviz.read.block.header import HEAD_ROWS, first_full_row
from treeviz.read.block.profile import Pattern
from treeviz.read.cells import Row, stripped, within
from treeviz.read.contents import Contents
from treeviz.read.formats.dialect import (
    Separator,
    guess_separator,
    named_separator,
    with_doubled_quotes,
    without_bare_na,
)
from treeviz.table.sheet import is_id_name

# Up to this many characters, reading in Python takes less time than importing pandas.
LONG_TEXT = 400_000
_EXCEL_HINT = re.compile(r'"?sep=(.)"?[^\w\n]*(?=\n)', re.IGNORECASE)


@dataclass(frozen=True)
class _Line:
    """A row and the lines that it is on: several, if a quoted cell holds a line break."""

    first: int
    last: int
    cells: Row


def read_delimited(name: str, text: str, options: ReadOptions, as_written: bool) -> Contents:
    given = options["sep"]
    if hint := _EXCEL_HINT.match(text):
        text, given = text[hint.end() :], given or hint[1]
    text = without_bare_na(with_doubled_quotes(text))
    separator = guess_separator(text) if given is None else named_separator(given)
    text = separator.standardised(text)
    head = list(islice(_lines(text, separator), 2 * HEAD_ROWS))
    if not options["no_header"] and options["range"] is None:
        if _has_row_names(text, head, separator):
            note(f"{name}: the header is one short, so the first column names the rows")
            head[0].cells.insert(0, "")
        elif separator.is_spaces:
            _check_header_words(name, head)
    is_long = len(text) > LONG_TEXT and len(head) == 2 * HEAD_ROWS and options["range"] is None
    with held() as first_notes:
        contents = _read_long(name, text, head, separator, options, as_written) if is_long else None
        if contents is None:
            first_notes.clear()
            contents = _read_whole(name, text, head, separator, options)
    return replace(contents, separator=separator.character, is_block=True)


def _read_whole(
    name: str, text: str, head: list[_Line], separator: Separator, options: ReadOptions
) -> Contents:
    lines = head[:1] + _all_lines(name, text, separator)[1:]
    rows = [line.cells for line in lines]
    block = find_block(name, rows, options)
    _check_lines(name, (lines[place] for place in block.body.rows), block, separator)
    return replace(Contents.of_rows(name, block.header.names, block.rows_of(rows)), area=block.area)


def _read_long(
    name: str,
    text: str,
    head: list[_Line],
    separator: Separator,
    options: ReadOptions,
    as_written: bool,
) -> Contents | None:
    """The block is found from the first and last rows, and pandas parses what is between.

    None if those rows are not enough, because the table may end somewhere between them.
    """
    from treeviz.read.formats.long_text import own_header, parse_body

    line_count = text.count("\n") + 1
    lines = head + _last_lines(text, line_count, head[-1].last, separator)
    rows = [line.cells for line in lines]
    extra_lines = head[-1].last - len(head)
    places = [*range(len(head)), *(line.first - 1 - extra_lines for line in lines[len(head) :])]
    block = find_block(name, rows, options, places)
    if not block.body.rows:
        return Contents.of_rows(name, block.header.names, [])
    first, last = lines[block.body.rows.start].first, lines[block.body.rows.stop - 1].last
    body = own_header(block, separator) + _between_lines(
        text.encode(errors="replace"), first, line_count - last
    )
    sample = block.rows_of(rows)[:HEAD_ROWS]
    contents, is_plain = parse_body(
        name, body, last - first + 1, block, sample, separator, options, as_written
    )
    if not is_plain:
        if _may_end_early(body, separator, block, sample):
            return None
        odd_lines = _all_lines(name, body.decode(), separator, first - 1, block.body.columns.stop)
        _check_lines(name, odd_lines, block, separator)
    if contents is None:
        raise TreevizError(f"{name} cannot be read as a table. Check its quotes, and --sep.")
    return contents


def _may_end_early(body: bytes, separator: Separator, block: Block, sample: list[Row]) -> bool:
    """Whether an empty row is followed by one that does not look like the table's."""
    pattern = Pattern(filter(any, sample))
    after_gap = rf"\n[ {re.escape(separator.character)}]*\n(?=(.+))".encode()
    for gap in islice(re.finditer(after_gap, body), HEAD_ROWS):
        _, row = next(separator.rows(gap[1].decode()))
        cells = within(row, block.body.columns)
        if cells != block.header.names and pattern.compare(cells).is_foreign:
            return True
    return False


def _lines(
    text: str, separator: Separator, start: int = 1, skipped_width: int | None = None
) -> Iterator[_Line]:
    """Rows on one line that have `skipped_width` cells are passed over, which saves time."""
    first = start
    for count, cells in separator.written_rows(text):
        last = start + count - 1
        if len(cells) != skipped_width or last > first:
            yield _Line(first, last, stripped(cells))
        first = last + 1


def _all_lines(
    name: str, text: str, separator: Separator, start: int = 1, skipped_width: int | None = None
) -> list[_Line]:
    *lines, added = _lines(text + "\n\n", separator, start, skipped_width)
    # Only an open quote keeps the added line from being an empty row.
    if added.cells:
        raise TreevizError(f"{name}, line {added.first}: a quote is never closed.")
    return lines


def _last_lines(text: str, line_count: int, after: int, separator: Separator) -> list[_Line]:
    start, first, quotes = len(text), line_count + 1, 0
    # After an odd number of quotes, a line break is inside a cell.
    while first > after + 1 and (line_count - first < HEAD_ROWS or quotes % 2):
        if line_count - first > 10 * HEAD_ROWS:
            break
        end, start = start, text.rfind("\n", 0, start)
        first, quotes = first - 1, quotes + text.count('"', start, end)
    return list(_lines(text[start + 1 :], separator, first))


def _between_lines(content: bytes, first: int, lines_below: int) -> memoryview:
    start, end = 0, len(content)
    for _ in range(first - 1):
        start = content.index(b"\n", start) + 1
    for _ in range(lines_below):
        end = content.rindex(b"\n", 0, end)
    return memoryview(content)[start:end]


def _has_row_names(text: str, head: list[_Line], separator: Separator) -> bool:
    """R's write.table gives the column of row names no place in the header."""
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


def _check_header_words(name: str, head: list[_Line]) -> None:
    rows = {place: line.cells for place, line in enumerate(head) if any(line.cells)}
    if len(rows) < 2:
        return
    start = first_full_row(rows)
    widths = Counter(len(row) for place, row in rows.items() if place > start)
    if widths and len(rows[start]) > max(widths):
        raise TreevizError(
            f"{name}: split at spaces, line {head[start].first} has {len(rows[start])} words, but "
            f"the rows have {max(widths)} cells. If a name has a space in it, put quotes round "
            "the name, or put commas between the cells. If the line is a title, use --range."
        )


def _check_lines(name: str, lines: Iterable[_Line], block: Block, separator: Separator) -> None:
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
