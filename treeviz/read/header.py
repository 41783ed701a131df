"""Where the header is, among the first rows of a file."""

import re
from collections import Counter
from dataclasses import dataclass

from treeviz.base.errors import TreevizError
from treeviz.base.notes import note
from treeviz.options.reading import ReadOptions
from treeviz.read.sheet import check_width

HEAD_ROWS = 200
_NUMBER = re.compile(r"[-+]?\d*[.,]?\d+")
_RULE = re.compile(r":?[-=]{3,}:?")


@dataclass(frozen=True)
class Header:
    names: list[str]
    """Up to the last column that has a name."""
    body_start: int


def find_header(name: str, head: list[list[str]], options: ReadOptions) -> Header:
    rows = {place: row for place, row in enumerate(head) if any(row)}
    if not rows:
        raise TreevizError(f"{name} is empty.")
    check_width(name, max(_reach(row) for row in rows.values()))
    start = _first_full_row(rows)
    if titles := sum(place < start for place in rows):
        note(f"{name}: skipped {titles} line(s) above the table")
    below = [row for place, row in rows.items() if place > start]
    if options["no_header"]:
        width = max(_reach(row) for row in [rows[start], *below])
        return Header([_letters(place) for place in range(width)], start)
    names = rows[start][: _reach(rows[start])]
    if options["target"] not in names and _reads_as_data(names, below):
        raise TreevizError(
            f"{name} seems to have no header: line {start + 1} reads like data. "
            "Pass --no-header, or name the --target if that line is the header."
        )
    underline = [cell for cell in rows.get(start + 1, []) if cell]
    is_underlined = len(underline) > 1 and all(map(_RULE.fullmatch, underline))
    return Header(names, start + 1 + is_underlined)


def too_many_cells(name: str, line: int, row: list[str], header: Header) -> TreevizError:
    return TreevizError(
        f"{name}, line {line} has {_reach(row)} cells, but the header has {len(header.names)}. "
        "Name every column, and put quotes round a cell that holds the separator."
    )


def _reach(row: list[str]) -> int:
    return next((len(row) - back for back, cell in enumerate(reversed(row)) if cell.strip()), 0)


def _first_full_row(rows: dict[int, list[str]]) -> int:
    """A title leaves most of the table's columns blank; a header may leave one or two."""
    filled = {at: {place for place, cell in enumerate(row) if cell} for at, row in rows.items()}
    uses = Counter(place for places in filled.values() for place in places)
    in_use = sorted(place for place, count in uses.items() if count > len(rows) / 2)
    usual_length = Counter(map(len, reversed(rows.values()))).most_common(1)[0][0]
    for at, places in filled.items():
        is_full = places >= set(in_use[1:]) or len(places) > max(2, len(in_use) / 2)
        if is_full and len(rows[at]) >= min(usual_length, len(in_use)) - 1:
            return at
    return min(rows)


def _reads_as_data(names: list[str], below: list[list[str]]) -> bool:
    if names == [str(place) for place in range(len(names))]:
        return False
    others = [row for row in below if row[: len(names)] != names]
    like_data = [
        any(_alike(name, cell) for cell in {row[place] for row in others if place < len(row)})
        for place, name in enumerate(names)
        if name
    ]
    return sum(like_data) > len(like_data) / 2 and (like_data[-1] or all(like_data[:-1]))


def _alike(one: str, other: str) -> bool:
    return one == other or bool(_NUMBER.fullmatch(one) and _NUMBER.fullmatch(other))


def _letters(place: int) -> str:
    """A column's name in a spreadsheet: A to Z, then AA."""
    return (_letters(place // 26 - 1) if place >= 26 else "") + chr(ord("A") + place % 26)
