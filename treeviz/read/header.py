"""Which of a file's first rows names the columns."""

import re
from collections import Counter
from dataclasses import dataclass

from treeviz.base.errors import TreevizError
from treeviz.options.reading import ReadOptions
from treeviz.read.cells import Row, cell_at, column_letters, reach, within
from treeviz.read.likeness import Pattern, is_number

HEAD_ROWS = 200
_UNDERLINE = re.compile(r"[-=:+ ]*[-=]{3}[-=:+ ]*")


@dataclass(frozen=True)
class Header:
    names: list[str]
    """Up to the last column that has a name."""
    start: int
    body_start: int


def find_header(name: str, head: dict[int, Row], start: int, options: ReadOptions) -> Header:
    """The header of a table whose filled rows, by their places, begin at `start`."""
    below = [row for place, row in head.items() if place > start]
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
    return Header(names, start, start + 2 if is_underlined else start + 1)


def first_full_row(head: dict[int, Row]) -> int:
    """A title leaves most of the table's columns blank; a header may leave one or two."""
    filled = {at: {place for place, cell in enumerate(row) if cell} for at, row in head.items()}
    uses = Counter(place for places in filled.values() for place in places)
    in_use = sorted(place for place, count in uses.items() if count > len(head) / 2)
    usual_length = Counter(map(len, reversed(head.values()))).most_common(1)[0][0]
    for at, places in filled.items():
        is_full = places >= set(in_use[1:]) or len(places) > max(2, len(in_use) / 2)
        titled = filled.get(at - 1, set())
        is_full_with_titles = min(len(places), len(titled)) > 1 and places | titled == set(in_use)
        if (is_full or is_full_with_titles) and len(head[at]) >= min(usual_length, len(in_use)) - 1:
            return at
    return min(head)


def below_group_titles(head: dict[int, Row], start: int) -> int:
    """Group titles leave gaps or repeat, and the row beneath them is names, not data."""
    places = [place for place in head if place > start]
    if len(places) < 3:
        return start
    lower, *body = (head[place] for place in places)
    titles = [cell_at(head[start], column) for column, cell in enumerate(lower) if cell]
    if all(titles) and len(set(titles)) == len(titles):
        return start
    columns = range(reach(lower))
    likeness = Pattern(within(row, columns) for row in body).compare(lower)
    return places[0] if likeness.reads_as_names else start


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


def _reads_as_data(names: list[str], below: list[Row]) -> bool:
    if names == [str(place) for place in range(len(names))]:
        return False
    others = [row for row in below if row[: len(names)] != names]
    like_data = [
        any(_alike(name, cell) for cell in {cell_at(row, place) for row in others})
        for place, name in enumerate(names)
        if name
    ]
    return sum(like_data) > len(like_data) / 2 and (like_data[-1] or all(like_data[:-1]))


def _alike(one: str, other: str) -> bool:
    return one == other or (is_number(one) and is_number(other))
