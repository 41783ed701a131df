"""A table is a block of cells. People keep titles, sums, notes and other tables round it."""

from dataclasses import dataclass, replace

from treeviz.base.errors import TreevizError, quoted
from treeviz.base.notes import note, warn, warn_of_loss
from treeviz.options.declarations import ReadOptions
from treeviz.read.block import header
from treeviz.read.block.edges import find_bottom, find_columns
from treeviz.read.cells import Row, cell_at, line_of, reach, sheet_of_rows, within
from treeviz.table.area import Area, column_letters
from treeviz.table.sheet import Sheet, check_width, match_name


@dataclass(frozen=True)
class Block:
    names: list[str]
    body: Area
    area: Area
    """The area covers the header and the body."""

    def cut(self, rows: list[Row]) -> list[Row]:
        return within(rows[self.body.rows.start : self.body.rows.stop], self.body.columns)

    def sheet(self, name: str, rows: list[Row]) -> Sheet:
        return replace(sheet_of_rows(name, self.names, self.cut(rows)), area=self.area)


def find_block(name: str, rows: list[Row], options: ReadOptions) -> Block:
    if options["range"] is not None:
        return _named_block(name, rows, Area.named(options["range"], len(rows)), options)
    if not (head := header.head_of(rows)):
        raise TreevizError(f"{name} is empty.")
    check_width(name, max(map(reach, head)))
    first_row = header.first_full_row if options["no_header"] else header.header_row
    sure, possible = find_columns(rows[first_row(rows) :], has_header=not options["no_header"])
    # A column that is empty at first may be filled further down.
    left = sure.start if any(map(any, within(head, range(sure.start)))) else 0
    cells = within(rows, range(left, sure.stop))
    top = first_row(cells)
    names, start = _header(name, cells, top, options)
    columns = range(left, left + len(names))
    body = within(rows[start:], columns)
    target = match_name(options["target"] or "", names)
    height, is_sure = find_bottom(names, body, names.index(target) if target else -1)
    area = Area(range(top, start + height), range(min(sure.start, columns[-1]), columns.stop))

    if possible != sure or not is_sure:
        last = max(index for index, row in enumerate(rows) if any(row))
        larger = Area(range(top, last + 1), area.columns if possible == sure else possible)
        raise TreevizError(
            f"{name}: the table may be {area}, or go on past the empty cells. "
            f"Pass --range {area} for the first, or --range {larger} for the second."
        )
    samples = header.head_of(body[:height], 1)
    if start == top + 1 and samples and header.is_second_header(body[0], samples):
        raise TreevizError(
            f"{name}: line {start + 1} reads like a second row of names. Pass --range "
            f"{replace(area, rows=area.rows[1:])} if it names the columns, or --range {area} if it "
            "is a sample."
        )
    block = Block(names, Area(range(start, start + height), columns), area)
    _check_surroundings(name, rows, block)
    return block


def _named_block(name: str, rows: list[Row], area: Area, options: ReadOptions) -> Block:
    cells = [[]] * min(area.rows.start, len(rows))
    cells += within(rows[area.rows.start : area.rows.stop], area.columns)
    if (top := header.next_filled(cells)) == len(cells):
        raise TreevizError(f"{name} has nothing in {options['range']} (--range).")
    names, start = _header(name, cells, top, options)
    width = max(map(reach, cells))
    body = Area(range(start, area.rows.stop), area.columns[:width])
    return Block(names + [""] * (width - len(names)), body, area)


def _header(name: str, rows: list[Row], top: int, options: ReadOptions) -> tuple[list[str], int]:
    """Return the names in the row `top`, up to the last one, and the index of the first sample."""
    names, *below = header.head_of(rows, top)
    if options["no_header"]:
        return list(map(column_letters, range(max(map(reach, [names, *below]))))), top
    second = rows[top + 1] if below else []
    names = header.with_group_titles(names, rows[top - 1] if top else [], second)
    names = names[: reach(names)]
    if options["target"] not in names and header.reads_as_data(names, below):
        raise TreevizError(
            f"{name} seems to have no header: line {top + 1} reads like data. "
            "Pass --no-header, or name the --target if that line is the header."
        )
    if header.are_units(second, within(below[1:], range(len(names)))):
        warn_of_loss(f"{name}: left out line {top + 2}, which reads as units")
        return names, top + 2
    return names, top + 2 if header.is_underline(second, names) else top + 1


def _check_surroundings(name: str, rows: list[Row], block: Block) -> None:
    """Refuse a row that runs on past the header, and tell of the cells that are left out."""
    area, columns = block.area, block.body.columns
    own, is_beside = rows[area.rows.start : area.rows.stop], False
    for index in block.body.rows if within(own, columns) is not own else ():
        if cell_at(rows[index], columns.stop):
            raise TreevizError(
                f"{name}, line {line_of(rows, index)} has {reach(rows[index]) - columns.start} "
                f"cells, but the header has {len(columns)}. Name every column, and put quotes "
                "round a cell that holds the separator, or name the table's cells with --range."
            )
        is_beside |= any(rows[index][: columns.start] + rows[index][columns.stop :])
    if not all(any(cell_at(row, column) for row in own) for column in area.columns):
        note(f"{name}: read {area} as one table, across its empty column(s) (--range)")
    if titles := sum(map(any, rows[: area.rows.start])):
        note(f"{name}: skipped {titles} line(s) above the table (--range)")
    read = f"{name}: read {area} as the table, and left out"
    if is_beside or any(own[0][: columns.start] + own[0][columns.stop :]):
        warn(f"{read} the cells beside it (--range)")
    if below := [cell for row in header.head_of(rows, area.rows.stop) for cell in row if cell]:
        warn_of_loss(f"{read} what is below it, from {quoted(below[0])} on (--range)")
