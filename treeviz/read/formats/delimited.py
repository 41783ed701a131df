"""CSV and its relatives are text with a separator between the cells."""

import re
from dataclasses import replace

from treeviz.base.errors import TreevizError
from treeviz.base.notes import note, warn
from treeviz.options.declarations import ReadOptions
from treeviz.read.block.find import Block
from treeviz.read.block.header import first_full_row
from treeviz.read.cells import HEAD_ROWS, Row, head_of
from treeviz.read.formats import dialect, orange
from treeviz.table.sheet import Sheet, is_id_name

# Up to this many characters, reading in Python takes less time than importing pandas.
LONG_TEXT = 400_000
_EXCEL_HINT = re.compile(r'"?sep=(.)"?[^\w\n]*(?=\n)', re.IGNORECASE)


def read_delimited(name: str, text: str, options: ReadOptions, as_written: bool) -> Sheet:
    given = options["sep"]
    if hint := _EXCEL_HINT.match(text):
        text, given = text[hint.end() :], given or hint[1]
    text = dialect.without_habits_of_r(text)
    separator = dialect.guess_separator(text) if given is None else dialect.named_separator(given)
    text = separator.standardised(text)
    head, is_guessed = separator.first_rows(text), options["range"] is None
    if is_guessed and orange.has_declarations(name, head):
        return orange.read_orange(separator.grid(name, text))

    is_long = len(text) > LONG_TEXT and len(head) == HEAD_ROWS and is_guessed
    if is_long:
        from treeviz.read.formats import long_text
    grid = long_text.skim(name, text, separator) if is_long else separator.grid(name, text)
    if is_guessed and not options["no_header"]:
        if _has_row_names(text, head, separator.character):
            note(f"{name}: the header is one short, so the first column names the rows")
            grid.rows[0].insert(0, "")
        elif separator in dialect.SPACES and any(map(any, head)):
            _check_header_words(name, head)
    block = Block(grid, options)
    _warn_of_odd_rows(block, separator.character)
    if is_long:
        sheet = long_text.parse(text, separator.character, block, options, as_written)
    else:
        sheet = block.sheet()
    return orange.with_flags(replace(sheet, separator=separator.character))


def _has_row_names(text: str, head: list[Row], separator: str) -> bool:
    """Return whether the header lacks a cell over the row names, as R's write.table leaves it."""
    body = list(filter(None, head[1:]))
    if len(body) < 2 or len(head[0]) < 2 or is_id_name(head[0][0]):
        return False
    if any(len(row) != len(head[0]) + 1 for row in body) or not any(row[-1] for row in body):
        return False
    row_names = {row[0] for row in body}
    # A decimal comma or a value of two words also gives every row a cell too many.
    is_quoted = text.startswith('"') and text.startswith('"', text.find("\n") + 1)
    are_counted = separator != "," and all(map(str.isdecimal, row_names))
    return (is_quoted or are_counted or separator == "\t") and len(row_names) == len(body)


def _check_header_words(name: str, rows: list[Row]) -> None:
    top = first_full_row(rows)
    if 0 < (width := max(map(len, head_of(rows, top + 1)), default=0)) < len(rows[top]):
        raise TreevizError(
            f"{name}: split at spaces, line {top + 1} has {len(rows[top])} words, but the rows "
            f"have {width} cells. If a name has a space in it, put quotes round the name, or put "
            "commas between the cells. If the line is a title, use --range."
        )


def _warn_of_odd_rows(block: Block, separator: str) -> None:
    grid, width = block.grid, block.body.columns.stop

    def is_short(row: Row) -> bool:
        return len(row) < width and any(row)

    def swallows(row: Row) -> bool:
        broken = [cell for cell in row if "\n" in cell]
        return any(cell.count(separator) >= width - 1 for cell in broken)

    for is_odd, warning in (
        (is_short, "too few cells on {}; the last columns count as missing"),
        (swallows, "a quote on {} takes the next lines into one cell"),
    ):
        if odd := [index for index in block.body.rows if is_odd(grid.rows[index])]:
            others = f" and {len(odd) - 1:,} more" if odd[1:] else ""
            warn(f"{grid.name}: " + warning.format(f"line {grid.line(odd[0])}{others}"))
