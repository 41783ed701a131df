"""A table is a block of cells. People keep titles, sums, notes and other tables round it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

from treeviz.base.errors import TreevizError, quoted
from treeviz.base.notes import note, warn, warn_of_loss
from treeviz.options.reading import ReadOptions
from treeviz.read.block.edges import find_bottom, find_columns
from treeviz.read.block.header import (
    HEAD_ROWS,
    Header,
    begins_with_names,
    below_group_titles,
    below_preamble,
    find_header,
    first_full_row,
    with_group_titles,
)
from treeviz.read.cells import Row, columns_of_rows, frame_of_rows, reach, within
from treeviz.table.area import Area
from treeviz.table.sheet import Sheet, check_width, match_name


@dataclass(frozen=True)
class Block:
    header: Header
    body: Area
    margin: slice
    """A cell in these columns means that its row is too long for the header."""
    area: Area | None = None
    """The area covers the header and the body. It is None if --range named them."""

    def rows_of(self, rows: list[Row]) -> list[Row]:
        return [within(rows[index], self.body.columns) for index in self.body.rows]

    def sheet(self, name: str, rows: list[Row]) -> Sheet:
        names, body = self.header.names, self.rows_of(rows)
        columns = columns_of_rows(name, names, body)
        return replace(Sheet.of(name, columns, partial(frame_of_rows, names, body)), area=self.area)

    def check_row(self, name: str, line: int, row: Row) -> None:
        if any(row[self.margin]):
            raise TreevizError(
                f"{name}, line {line} has {reach(row) - self.body.columns.start} cells, but the "
                f"header has {len(self.header.names)}. Name every column, and put quotes round a "
                "cell that holds the separator, or name the table's cells with --range."
            )


def read_block(name: str, rows: list[Row], options: ReadOptions) -> Sheet:
    block = find_block(name, rows, options)
    for index in block.body.rows:
        block.check_row(name, index + 1, rows[index])
    return block.sheet(name, rows)


def find_block(
    name: str, rows: list[Row], options: ReadOptions, positions: Sequence[int] | None = None
) -> Block:
    """Find the table. If `rows` are only a long file's first and last, `positions` says which."""
    if options["range"] is not None:
        return _named_block(name, rows, Area.named(options["range"], len(rows)), options)
    head = _head(rows)
    if not head:
        raise TreevizError(f"{name} is empty.")
    check_width(name, max(map(reach, head.values())))
    span = find_columns(rows[_first_row(head, options) :], has_header=not options["no_header"])
    has_cells_before = any(any(row[: span.columns.start]) for row in head.values())
    left = span.columns.start if has_cells_before else 0
    header = _header(name, _head([row[left : span.columns.stop] for row in rows]), options)
    columns = range(left, left + len(header.names))
    body = [within(row, columns) for row in rows[header.body_start :]]
    target = options["target"] and match_name(options["target"], header.names)
    height, is_sure = find_bottom(header.names, body, header.names.index(target) if target else -1)
    end = header.body_start + height

    def area(stop: int, across: range) -> Area:
        last = positions[stop - 1] if positions else stop - 1
        return Area(range(header.start, last + 1), across)

    read = area(end, range(min(span.columns.start, columns.stop - 1), columns.stop))
    if span.other_columns or not is_sure:
        last_row = max(index for index, row in enumerate(rows) if any(row))
        raise _two_readings(name, read, area(last_row + 1, span.other_columns or read.columns))
    if header.body_start == header.start + 1 and begins_with_names(body[:height]):
        raise _two_headers(name, read)
    if span.has_spacer:
        note(f"{name}: read {read} as one table, across its empty column(s) (--range)")

    own_rows = rows[header.start : end]
    has_cells_after = any(any(row[columns.stop + 1 :]) for row in own_rows)
    margin = slice(columns.stop, columns.stop + 1 if has_cells_after else None)
    if not any(any(row[margin]) for row in own_rows[header.body_start - header.start :]):
        is_beside = has_cells_after or any(any(row[:left]) for row in own_rows)
        _note_surroundings(name, read, rows[: header.start], is_beside, rows[end:])
    return Block(header, Area(range(header.body_start, end), columns), margin, read)


def _named_block(name: str, rows: list[Row], area: Area, options: ReadOptions) -> Block:
    cut = [row[area.columns.start : area.columns.stop] for row in rows[: area.rows.stop]]
    head = _head([[]] * min(area.rows.start, len(cut)) + cut[area.rows.start :])
    if not head:
        raise TreevizError(f"{name} has nothing in {options['range']} (--range).")
    header = find_header(name, head, min(head), options)
    width = max(map(reach, cut[header.start :]))
    header = replace(header, names=within(header.names, range(width)))
    body = Area(range(header.body_start, area.rows.stop), area.columns[:width])
    return Block(header, body, margin=slice(0))


def _head(rows: list[Row]) -> dict[int, Row]:
    return dict(islice(((index, row) for index, row in enumerate(rows) if any(row)), HEAD_ROWS))


def _first_row(head: dict[int, Row], options: ReadOptions) -> int:
    start = first_full_row(head)
    return start if options["no_header"] else below_group_titles(head, below_preamble(head, start))


def _header(name: str, head: dict[int, Row], options: ReadOptions) -> Header:
    start = _first_row(head, options)
    if not options["no_header"]:
        head = head | {start: with_group_titles(head, start)}
    return find_header(name, head, start, options)


def _two_readings(name: str, smaller: Area, larger: Area) -> TreevizError:
    return TreevizError(
        f"{name}: the table may be {smaller}, or go on past the empty cells. "
        f"Pass --range {smaller} for the first, or --range {larger} for the second."
    )


def _two_headers(name: str, read: Area) -> TreevizError:
    lower = replace(read, rows=read.rows[1:])
    return TreevizError(
        f"{name}: line {lower.rows.start + 1} reads like a second row of names. Pass --range "
        f"{lower} if it names the columns, or --range {read} if it is a sample."
    )


def _note_surroundings(
    name: str, read: Area, above: list[Row], is_beside: bool, below: list[Row]
) -> None:
    if titles := sum(map(any, above)):
        note(f"{name}: skipped {titles} line(s) above the table (--range)")
    left_out = ["the cells beside it"] if is_beside else []
    if first := next(filter(any, below), None):
        left_out.append(f"what is below it, from {quoted(next(filter(None, first)))} on")
    if left_out:
        log = warn_of_loss if first else warn
        log(f"{name}: read {read} as the table, and left out {' and '.join(left_out)} (--range)")
