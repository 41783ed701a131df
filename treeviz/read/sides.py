"""Which columns are the table's, where empty columns part it from other cells."""

from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from treeviz.read.bottom import filled_runs
from treeviz.read.cells import Row, within
from treeviz.read.header import first_full_row

# Two parts whose heights are this close may be one table with some cells missing.
_NEARLY_AS_TALL = 0.75
_FIRST_ROWS = 3


@dataclass(frozen=True)
class Sides:
    columns: range
    other_columns: range | None = None
    """What they might be instead, if the cells can be read in two ways."""
    has_spacer: bool = False


@dataclass(frozen=True, eq=False)
class _Part:
    """Neighbouring columns that are in use."""

    columns: range
    rows: list[Row]

    @cached_property
    def top(self) -> int:
        return first_full_row({place: row for place, row in enumerate(self.rows) if any(row)})

    @property
    def names(self) -> set[str]:
        return set(filter(None, self.rows[self.top]))

    @cached_property
    def cell_count(self) -> int:
        return sum(len(row) - row.count("") for row in self.rows)

    @cached_property
    def height(self) -> int:
        return sum(map(any, self.rows))

    @cached_property
    def full_height(self) -> int:
        """The height down to the last well-filled row, as a footnote lies under one part only."""
        return max(
            at for at, row in enumerate(self.rows) if at == 0 or 2 * row.count("") < len(row)
        )

    @property
    def is_index(self) -> bool:
        """pandas leaves the first column without a name."""
        return self.columns == range(1) and self.top == 1

    @property
    def is_table(self) -> bool:
        is_named = all(self.rows[self.top][1:])
        return is_named and self.cell_count > self.height * len(self.columns) / 2


def find_sides(rows: list[Row], has_header: bool) -> Sides:
    """`rows` begin with the table's first."""
    rows = _down_to_first_gap(rows)
    stretches = _stretches(rows)
    if len(stretches) == 1:
        return Sides(stretches[0])
    parts = [_Part(columns, [within(row, columns) for row in rows]) for columns in stretches]
    main = _main_part(parts)
    names = main.names
    columns, other_columns = main.columns, None
    at = parts.index(main)
    for neighbours in (parts[at + 1 :], parts[:at][::-1]):
        for part in neighbours:
            is_aligned = part.top == main.top or part.is_index
            if not (part.is_table and is_aligned) or (has_header and names & part.names):
                break
            shorter, taller = sorted((part.height, main.height))
            both = range(
                min(columns.start, part.columns.start), max(columns.stop, part.columns.stop)
            )
            is_close = shorter >= _NEARLY_AS_TALL * taller
            is_level = shorter == taller or part.full_height == main.full_height
            if not (is_level or (is_close and len(part.columns) == 1)):
                other_columns = both if is_close else other_columns
                break
            columns, names = both, names | part.names
    return Sides(columns, other_columns, has_spacer=columns != main.columns)


def _down_to_first_gap(rows: list[Row]) -> list[Row]:
    """Sums further down may lie in any column. A gap among the first rows is only spacing."""
    end = next((run.stop for run in filled_runs(rows) if run.stop > _FIRST_ROWS), len(rows))
    return list(filter(any, rows[:end]))


def _stretches(rows: list[Row]) -> list[range]:
    named = {column for column, cell in enumerate(rows[0]) if cell}
    if len(named) == max(map(len, rows)):
        return [range(len(named))]
    used = sorted({column for row in rows for column, cell in enumerate(row) if cell})
    groups = (list(group) for _, group in groupby(enumerate(used), lambda at: at[1] - at[0]))
    return [range(group[0][1], group[-1][1] + 1) for group in groups]


def _main_part(parts: list[_Part]) -> _Part:
    """The first that is not much smaller than the largest."""
    tables = [part for part in parts if part.is_table and len(part.columns) > 1] or parts
    largest = max(part.cell_count for part in parts)
    return next(part for part in [*tables, *parts] if part.cell_count >= largest / 2)
