"""Empty rows and columns may end a table, or may only be spacing inside it."""

from itertools import groupby, zip_longest

import numpy as np

from treeviz.read.block.header import first_full_row
from treeviz.read.block.profile import Match, Profile
from treeviz.read.cells import HEAD_ROWS, Row, cell_at, head_of, within

_FEWEST_TO_JUDGE_BY = 3
# Two parts whose heights are this close may be one table with some cells missing.
_NEARLY_AS_TALL = 0.75


def find_bottom(names: Row, rows: list[Row], target: int) -> tuple[int, bool]:
    """Return how many of the rows beneath the header are the table's, and whether that is sure."""
    own: list[Row] = []
    end, profile = 0, Profile([])
    for run in _filled_runs(rows):
        below = [row for row in head_of(rows[run.start : run.stop]) if row != names]
        if below and len(own) >= _FEWEST_TO_JUDGE_BY:
            if _begins_something_else(below, profile):
                rest = list(filter(any, rows[run.start :]))
                if _has_no_samples(rest, profile, target):
                    return end, True
                # Footnotes have no target, and so are left out later.
                if not all(_is_heading(row, profile) for row in rest):
                    return end, False
            if _are_copies(below, own, has_header=rows[run.start] == names):
                return end, False
        if len(own) < HEAD_ROWS:
            own += below
            profile = Profile(own)
        end = run.stop if below else end
    return end, True


def _filled_runs(rows: list[Row]) -> list[range]:
    """Return the stretches between empty rows. In a double-spaced file it takes two to end one."""
    filled = np.flatnonzero(list(map(any, rows)))
    steps = np.diff(filled)
    breaks = np.flatnonzero(steps > min(steps[:_FEWEST_TO_JUDGE_BY], default=1)) + 1
    return [range(run[0], run[-1] + 1) for run in np.split(filled, breaks) if len(run)]


def _is_heading(row: Row, profile: Profile) -> bool:
    return sum(map(bool, row)) == 1 < len(profile.compare(row)) and not profile.count_alike(row)


def _begins_something_else(rows: list[Row], profile: Profile) -> bool:
    first = rows[0]
    matches = profile.compare(first)
    if Match.WRONG_KIND in matches:
        unlike = matches.count(Match.WRONG_KIND) + matches.count(Match.NEW_WORD)
        return unlike + len(matches) - sum(map(bool, first)) > profile.count_alike(first)
    if _is_heading(first, profile):
        return True
    # A new group of samples has new words too, but names do not recur beneath themselves.
    is_new = len(rows) > 1 and profile.is_named_by(first)
    return is_new and Match.KNOWN_WORD not in Profile(rows[1:]).compare(first)


def _has_no_samples(rows: list[Row], profile: Profile, target: int) -> bool:
    """Return whether a cell is of the wrong kind, and no row has a class or mostly matches."""
    has_wrong_kind = False
    for row in rows:
        matches = profile.compare(row)
        if Match.KNOWN_WORD in matches[target:][:1]:
            return False
        if Match.WRONG_KIND in matches:
            has_wrong_kind = True
        elif 2 * profile.count_alike(row) > len(matches):
            return False
    return has_wrong_kind


def _are_copies(rows: list[Row], own: list[Row], has_header: bool) -> bool:
    """Homework copies a branch's rows below the table. Rows with IDs do not repeat by chance."""
    firsts = [row[0] for row in own]
    has_ids = len(set(firsts)) == len(firsts) > _FEWEST_TO_JUDGE_BY
    return (has_header or has_ids) and all(row in own for row in rows)


class _ColumnGroup:
    """A group is a run of neighbouring columns that are in use."""

    def __init__(self, columns: range, all_rows: list[Row]) -> None:
        rows = within(all_rows, columns)
        filled = [sum(map(bool, row)) for row in rows]
        self.columns, self.top = columns, first_full_row(rows)
        self.names = set(filter(None, rows[self.top]))
        self.cell_count, self.height = sum(filled), np.count_nonzero(filled)
        # A footnote does not count towards the last well-filled row.
        self.last_full_row = max(np.flatnonzero(2 * np.array(filled) > len(columns)), default=0)
        is_named = all(cell_at(all_rows[self.top], column) for column in columns[1:])
        self.is_table = is_named and self.cell_count > self.height * len(columns) / 2


def find_columns(rows: list[Row], has_header: bool) -> tuple[range, range]:
    """Return the narrowest and the widest reading of the table's columns. Most often they agree.

    The `rows` begin with the table's first.
    """
    if all(rows[0]) and len(rows[0]) == max(map(len, rows)):
        return range(len(rows[0])), range(len(rows[0]))
    groups = _column_groups(rows)
    largest = max(group.cell_count for group in groups)
    tables = [group for group in groups if group.is_table and len(group.columns) > 1]
    main = next(group for group in [*tables, *groups] if group.cell_count >= largest / 2)
    at, names = groups.index(main), main.names
    sure, possible = list(main.columns), list(main.columns)
    for neighbours in (groups[at + 1 :], groups[:at][::-1]):
        for group in neighbours:
            # pandas leaves the first column without a name.
            is_aligned = group.top == main.top or (group.columns == range(1) and group.top == 1)
            if not (group.is_table and is_aligned) or (has_header and names & group.names):
                break
            shorter, taller = sorted((group.height, main.height))
            is_close = shorter >= _NEARLY_AS_TALL * taller
            is_level = shorter == taller or group.last_full_row == main.last_full_row
            if not (is_level or (is_close and len(group.columns) == 1)):
                possible += group.columns if is_close else []
                break
            sure, names = [*sure, *group.columns], names | group.names
    return _spanning(sure), _spanning(sure + possible)


def _column_groups(rows: list[Row]) -> list[_ColumnGroup]:
    # Sums further down may lie in any column. A gap among the first rows is only spacing.
    end = next((run.stop for run in _filled_runs(rows) if run.stop > _FEWEST_TO_JUDGE_BY), None)
    rows = list(filter(any, rows[:end]))
    is_used = list(map(any, zip_longest(*rows)))
    runs = groupby(range(len(is_used)), is_used.__getitem__)
    return [_ColumnGroup(_spanning(list(run)), rows) for are_used, run in runs if are_used]


def _spanning(columns: list[int]) -> range:
    return range(min(columns), max(columns) + 1)
