"""Empty rows and columns may end a table, or may only be spacing inside it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, pairwise

from treeviz.read.block.header import HEAD_ROWS, first_full_row
from treeviz.read.block.profile import CellMatch, Profile
from treeviz.read.cells import Row, within

_FEWEST_TO_JUDGE_BY = 3
# Two parts whose heights are this close may be one table with some cells missing.
_NEARLY_AS_TALL = 0.75
_FIRST_ROWS = 3


def find_bottom(names: Row, rows: list[Row], target: int) -> tuple[int, bool]:
    """Return how many of the rows beneath the header are the table's, and whether that is sure."""
    own: list[Row] = []
    end, profile = 0, Profile([])
    for run in filled_runs(rows):
        below = [row for row in rows[run.start : run.stop] if any(row) and row != names]
        if not below:
            continue
        if len(own) >= _FEWEST_TO_JUDGE_BY:
            if _is_heading(below[0], profile) or _is_another_table(below[:HEAD_ROWS], profile):
                rest = [row for row in rows[run.start :] if any(row)]
                if _has_no_samples(rest, profile, target):
                    return end, True
                if not all(_is_heading(row, profile) for row in rest):
                    return end, False
            if _are_copies(below, own, has_header=rows[run.start] == names):
                return end, False
        if len(own) < HEAD_ROWS:
            profile = Profile([*own, *below][:HEAD_ROWS])
        own += below
        end = run.stop
    return end, True


def filled_runs(rows: list[Row]) -> Iterator[range]:
    """Yield the stretches between empty rows. In a double-spaced file it takes two to end one."""
    filled = [index for index, row in enumerate(rows) if any(row)]
    steps = [after - before for before, after in pairwise(filled)]
    usual_step = min(steps[:_FEWEST_TO_JUDGE_BY], default=1)
    breaks = [at + 1 for at, step in enumerate(steps) if step > usual_step]
    for first, last in zip([0, *breaks], [*breaks, len(filled)], strict=True):
        if first < last:
            yield range(filled[first], filled[last - 1] + 1)


def _is_heading(row: Row, profile: Profile) -> bool:
    return len(row) - row.count("") == 1 < len(row) and not profile.compare(row).matching


def _is_another_table(rows: list[Row], profile: Profile) -> bool:
    first = profile.compare(rows[0])
    if first.count(CellMatch.WRONG_KIND):
        return first.is_mismatch
    # A new group of samples has new words too, but names do not recur beneath themselves.
    recurs = Profile(rows[1:]).compare(rows[0]).count(CellMatch.KNOWN_WORD)
    return len(rows) > 1 and first.is_mismatch and not recurs


def _has_no_samples(rows: list[Row], profile: Profile, target: int) -> bool:
    """Return whether a cell is of the wrong kind, and no row has a class or mostly matches."""
    compared = [profile.compare(row) for row in rows]
    return any(each.count(CellMatch.WRONG_KIND) for each in compared) and not any(
        each.cells[target] is CellMatch.KNOWN_WORD
        or (2 * each.matching > len(each.cells) and not each.count(CellMatch.WRONG_KIND))
        for each in compared
    )


def _are_copies(rows: list[Row], own: list[Row], has_header: bool) -> bool:
    """Homework copies a branch's rows below the table. Rows with IDs do not repeat by chance."""
    firsts = [row[0] for row in own[:HEAD_ROWS]]
    has_ids = len(set(firsts)) == len(firsts) > _FEWEST_TO_JUDGE_BY
    return (has_header or has_ids) and set(map(tuple, rows)) <= set(map(tuple, own))


@dataclass(frozen=True)
class ColumnSpan:
    columns: range
    other_columns: range | None = None
    """The table might have these columns instead, if the cells can be read in two ways."""
    has_spacer: bool = False


@dataclass(frozen=True, eq=False)
class _ColumnGroup:
    """A group is a run of neighbouring columns that are in use."""

    columns: range
    rows: list[Row]

    @cached_property
    def top(self) -> int:
        return first_full_row({index: row for index, row in enumerate(self.rows) if any(row)})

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
        """Return the height down to the last well-filled row, which leaves out any footnote."""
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


def find_columns(rows: list[Row], has_header: bool) -> ColumnSpan:
    """Find the table's columns, in rows that begin with the table's first."""
    rows = _down_to_first_gap(rows)
    used_ranges = _used_ranges(rows)
    if len(used_ranges) == 1:
        return ColumnSpan(used_ranges[0])
    groups = [
        _ColumnGroup(columns, [within(row, columns) for row in rows]) for columns in used_ranges
    ]
    main = _main_group(groups)
    names = main.names
    columns, other_columns = main.columns, None
    at = groups.index(main)
    for neighbours in (groups[at + 1 :], groups[:at][::-1]):
        for group in neighbours:
            is_aligned = group.top == main.top or group.is_index
            if not (group.is_table and is_aligned) or (has_header and names & group.names):
                break
            shorter, taller = sorted((group.height, main.height))
            both = range(
                min(columns.start, group.columns.start), max(columns.stop, group.columns.stop)
            )
            is_close = shorter >= _NEARLY_AS_TALL * taller
            is_level = shorter == taller or group.full_height == main.full_height
            if not (is_level or (is_close and len(group.columns) == 1)):
                other_columns = both if is_close else other_columns
                break
            columns, names = both, names | group.names
    return ColumnSpan(columns, other_columns, has_spacer=columns != main.columns)


def _down_to_first_gap(rows: list[Row]) -> list[Row]:
    """Sums further down may lie in any column. A gap among the first rows is only spacing."""
    end = next((run.stop for run in filled_runs(rows) if run.stop > _FIRST_ROWS), len(rows))
    return list(filter(any, rows[:end]))


def _used_ranges(rows: list[Row]) -> list[range]:
    named = {column for column, cell in enumerate(rows[0]) if cell}
    if len(named) == max(map(len, rows)):
        return [range(len(named))]
    used = sorted({column for row in rows for column, cell in enumerate(row) if cell})
    groups = (list(group) for _, group in groupby(enumerate(used), lambda at: at[1] - at[0]))
    return [range(group[0][1], group[-1][1] + 1) for group in groups]


def _main_group(groups: list[_ColumnGroup]) -> _ColumnGroup:
    """Return the first group that is not much smaller than the largest."""
    tables = [group for group in groups if group.is_table and len(group.columns) > 1] or groups
    largest = max(group.cell_count for group in groups)
    return next(group for group in [*tables, *groups] if group.cell_count >= largest / 2)
