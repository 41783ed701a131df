"""The header is the one of a file's first rows that names the columns."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import count

from treeviz.base.errors import TreevizError
from treeviz.base.notes import warn_of_loss
from treeviz.options.reading import ReadOptions
from treeviz.read.block.profile import CellMatch, Profile, is_number
from treeviz.read.cells import Row, cell_at, reach, within
from treeviz.table.area import column_letters

HEAD_ROWS = 200
_MOST_PREAMBLE_ROWS = 3
_FEWEST_UNDER_A_SECOND_HEADER = 8
_NO_UNIT = re.compile(r"[-–—/]?|\(-?\)|\[-?\]")
_UNDERLINE = re.compile(r"[-=:+ ]*[-=]{3}[-=:+ ]*")


@dataclass(frozen=True)
class Header:
    names: list[str]
    """The names go up to the last column that has one."""
    start: int
    body_start: int


def find_header(name: str, head: dict[int, Row], start: int, options: ReadOptions) -> Header:
    """Return the header at row `start`. `head` holds the first filled rows, by their index."""
    below = [row for index, row in head.items() if index > start]
    if options["no_header"]:
        width = max(map(reach, [head[start], *below]))
        return Header(list(map(column_letters, range(width))), start, start)
    names = head[start][: reach(head[start])]
    if options["target"] not in names and _reads_as_data(names, below):
        raise TreevizError(
            f"{name} seems to have no header: line {start + 1} reads like data. "
            "Pass --no-header, or name the --target if that line is the header."
        )
    underline = "".join(head.get(start + 1, []))
    is_underlined = len(underline) >= 3 * len(names) and _UNDERLINE.fullmatch(underline)
    has_units = start + 1 in head and _are_units(below[0], below[1:], range(len(names)))
    if has_units:
        warn_of_loss(f"{name}: left out line {start + 2}, which reads as units")
    return Header(names, start, start + 2 if is_underlined or has_units else start + 1)


def first_full_row(head: dict[int, Row]) -> int:
    """A title leaves most of the table's columns blank; a header may leave one or two."""
    filled = {at: {index for index, cell in enumerate(row) if cell} for at, row in head.items()}
    uses = Counter(index for indexes in filled.values() for index in indexes)
    in_use = sorted(index for index, times in uses.items() if times > len(head) / 2)
    usual_length = Counter(map(len, reversed(head.values()))).most_common(1)[0][0]
    for at, indexes in filled.items():
        is_full = indexes >= set(in_use[1:]) or len(indexes) > max(2, len(in_use) / 2)
        titled = filled.get(at - 1, set())
        is_full_with_titles = min(len(indexes), len(titled)) > 1 and indexes | titled == set(in_use)
        if (is_full or is_full_with_titles) and len(head[at]) >= min(usual_length, len(in_use)) - 1:
            return at
    return min(head)


def below_preamble(head: dict[int, Row], start: int) -> int:
    """A few lines about the table may be as wide as it. Then comes an empty row, and names."""
    gap = next(index for index in count(start) if index not in head)
    indexes = [index for index in head if index > gap]
    length = sum(index == indexes[0] + at for at, index in enumerate(indexes))
    if gap - start > _MOST_PREAMBLE_ROWS or length <= max(gap - start, 3):
        return start
    names, *body = (head[index] for index in indexes[:length])
    profile = Profile(within(row, range(len(names))) for row in body)
    if any(
        profile.compare(head[index]).count(CellMatch.KNOWN_WORD) > 1 for index in range(start, gap)
    ):
        return start
    return indexes[0] if names != head[start] and _are_names(names, body) else start


def below_group_titles(head: dict[int, Row], start: int) -> int:
    """Group titles leave gaps or repeat, and the row beneath them is names, not data."""
    indexes = [index for index in head if index > start]
    if len(indexes) < 3:
        return start
    lower, *body = (head[index] for index in indexes)
    titles = [cell_at(head[start], column) for column, cell in enumerate(lower) if cell]
    # pandas leaves the first column without a name.
    if all(titles[1:]) and len(set(titles)) == len(titles):
        return start
    return indexes[0] if _are_names(lower, body) else start


def with_group_titles(head: dict[int, Row], start: int) -> Row:
    """A title names a column that has no name, and tells apart two that have the same."""
    names, titles = head[start], head.get(start - 1, [])
    if sum(map(bool, titles)) < 2:
        return names
    uses = Counter(names)
    completed, group = [], ""
    for column in range(max(len(names), len(titles))):
        name, title = cell_at(names, column), cell_at(titles, column)
        group = title or group
        if name:
            completed.append(f"{group} {name}".strip() if uses[name] > 1 else name)
        else:
            completed.append(title if cell_at(head.get(start + 1, []), column) else "")
    return completed


def begins_with_names(body: list[Row]) -> bool:
    """Return whether the first row is as unlike the others as a translated header would be."""
    others = list(filter(any, body[1:HEAD_ROWS]))
    if len(others) < _FEWEST_UNDER_A_SECOND_HEADER or not all(body[0]):
        return False
    match = Profile(others).compare(body[0])
    return match.reads_as_names and match.count(CellMatch.WRONG_KIND, CellMatch.NEW_WORD) > 2


def _are_names(row: Row, body: list[Row]) -> bool:
    columns = range(reach(row))
    return Profile(within(other, columns) for other in body).compare(row).reads_as_names


def _are_units(row: Row, body: list[Row], columns: range) -> bool:
    """Return whether a row has words such as cm over numbers, and nothing over other columns."""
    cells = within(row, columns)
    if len(body) < 3 or any(map(is_number, cells)):
        return False
    matches = Profile(within(other, columns) for other in body).compare(cells).cells
    others = [column for column in columns if matches[column] is not CellMatch.WRONG_KIND]
    # A dash may be one of a column's values, beside a plus.
    is_sample = any(
        cells[at] and cells[at] == cell_at(other, at) for at in others for other in body
    )
    has_no_unit = all(_NO_UNIT.fullmatch(cells[column]) for column in others)
    return 0 < len(others) < len(cells) and has_no_unit and not is_sample


def _reads_as_data(names: list[str], below: list[Row]) -> bool:
    if names == [str(index) for index in range(len(names))]:
        return False
    others = [row for row in below if row[: len(names)] != names]
    like_data = [
        any(_alike(name, cell) for cell in {cell_at(row, index) for row in others})
        for index, name in enumerate(names)
        if name
    ]
    return sum(like_data) > len(like_data) / 2 and (like_data[-1] or all(like_data[:-1]))


def _alike(one: str, other: str) -> bool:
    return one == other or (is_number(one) and is_number(other))
