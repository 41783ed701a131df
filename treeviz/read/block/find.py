"""A table is a block of cells. People keep titles, sums, notes and other tables round it."""

from dataclasses import replace

from treeviz.base.errors import TreevizError, quoted
from treeviz.base.notes import note, warn, warn_of_loss
from treeviz.options.declarations import ReadOptions
from treeviz.read.block.edges import find_bottom, find_columns
from treeviz.read.block.header import first_full_row, header_row, read_header
from treeviz.read.block.profile import Profile
from treeviz.read.cells import Grid, cell_at, head_of, next_filled, reach, sheet_of_rows, within
from treeviz.table.area import Area
from treeviz.table.sheet import Sheet, check_width, match_name

_FEWEST_UNDER_A_SECOND_HEADER = 8


class Block:
    """A block is found by its columns, then its header, then its bottom; or --range names it."""

    names: list[str]
    body: Area
    """The samples are in these of the grid's rows and columns."""
    area: Area
    """The header and the body are here in the file."""

    def __init__(self, grid: Grid, options: ReadOptions) -> None:
        self.grid = grid
        if options["range"] is None:
            self._find(options)
            self._check_surroundings()
        else:
            self._take(Area.named(options["range"], len(grid.rows)), options)
        self.rows = within(grid.rows[self.body.rows.start : self.body.rows.stop], self.body.columns)

    def sheet(self) -> Sheet:
        return replace(sheet_of_rows(self.grid.name, self.names, self.rows), area=self.area)

    def _take(self, area: Area, options: ReadOptions) -> None:
        cells = within(self.grid.rows[: area.rows.stop], area.columns)
        if (top := next_filled(cells, area.rows.start)) == len(cells):
            raise TreevizError(f"{self.grid.name} has nothing in {options['range']} (--range).")
        names, start = read_header(self.grid.name, [[]] * top + cells[top:], top, options)
        width = max(map(reach, cells[top:]))
        self.names, self.area = names + [""] * (width - len(names)), area
        self.body = Area(range(start, area.rows.stop), area.columns[:width])

    def _find(self, options: ReadOptions) -> None:
        name, rows = self.grid.name, self.grid.rows
        if not (head := head_of(rows)):
            raise TreevizError(f"{name} is empty.")
        check_width(name, max(map(reach, head)))
        first_row = first_full_row if options["no_header"] else header_row
        sure, possible = find_columns(rows[first_row(rows) :], not options["no_header"])
        # A column that is empty at first may be filled further down.
        left = sure.start if any(map(any, within(head, range(sure.start)))) else 0
        cells = within(rows, range(left, sure.stop))
        top = first_row(cells)
        names, start = read_header(name, cells, top, options)
        columns = range(left, left + len(names))
        body, target = within(rows[start:], columns), match_name(options["target"] or "", names)
        height, is_sure = find_bottom(names, body, names.index(target) if target else -1)
        across = range(min(sure.start, columns[-1]), columns.stop)
        area = Area(range(top, self.grid.position(start + height)), across)
        self.names, self.area = names, area
        self.body = Area(range(start, start + height), columns)

        if possible != sure or not is_sure:
            end = self.grid.position(len(rows) - next_filled(rows[::-1]))
            larger = Area(range(top, end), across if possible == sure else possible)
            raise TreevizError(
                f"{name}: the table may be {area}, or go on past the empty cells. "
                f"Pass --range {area} for the first, or --range {larger} for the second."
            )
        others = head_of(body[:height], 1)
        may_be_names = start == top + 1 and len(others) >= _FEWEST_UNDER_A_SECOND_HEADER
        if may_be_names and all(body[0]) and Profile(others).is_named_by(body[0], fewest=3):
            raise TreevizError(
                f"{name}: line {start + 1} reads like a second row of names. Pass --range "
                f"{replace(area, rows=area.rows[1:])} if it names the columns, or --range {area} "
                "if it is a sample."
            )

    def _check_surroundings(self) -> None:
        """Refuse a row that runs on past the header, and tell of the cells that are left out."""
        name, rows, area, columns = self.grid.name, self.grid.rows, self.area, self.body.columns
        if too_long := [index for index in self.body.rows if cell_at(rows[index], columns.stop)]:
            index = too_long[0]
            raise TreevizError(
                f"{name}, line {self.grid.line(index)} has {reach(rows[index]) - columns.start} "
                f"cells, but the header has {len(columns)}. Name every column, and put quotes "
                "round a cell that holds the separator, or name the table's cells with --range."
            )
        own = rows[area.rows.start : self.body.rows.stop]
        if not all(any(cell_at(row, column) for row in own) for column in area.columns):
            note(f"{name}: read {area} as one table, across its empty column(s) (--range)")
        if titles := sum(map(any, rows[: area.rows.start])):
            note(f"{name}: skipped {titles} line(s) above the table (--range)")
        read = f"{name}: read {area} as the table, and left out"
        if any(any(row[: columns.start] + row[columns.stop :]) for row in own):
            warn(f"{read} the cells beside it (--range)")
        if below := [cell for row in head_of(rows, self.body.rows.stop) for cell in row if cell]:
            warn_of_loss(f"{read} what is below it, from {quoted(below[0])} on (--range)")
