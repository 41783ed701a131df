"""The header is the one of a file's first rows that names the columns."""

import re
from collections import Counter
from itertools import takewhile, zip_longest

from treeviz.base.errors import TreevizError
from treeviz.base.notes import warn_of_loss
from treeviz.options.declarations import ReadOptions
from treeviz.read.block.profile import Match, Profile
from treeviz.read.cells import HEAD_ROWS, Row, cell_at, head_of, next_filled, reach, within
from treeviz.read.numerals import is_number
from treeviz.table.area import column_letters

_MOST_PREAMBLE_ROWS = 3
_NO_UNIT = re.compile(r"[-–—/]?|\(-?\)|\[-?\]")
_UNDERLINE = re.compile(r"[-=:+ ]*[-=]{3}[-=:+ ]*")


def read_header(name: str, rows: list[Row], top: int, options: ReadOptions) -> tuple[Row, int]:
    """Return the names in the row `top`, up to the last one, and the index of the first sample."""
    names, *below = head_of(rows, top)
    if options["no_header"]:
        return list(map(column_letters, range(max(map(reach, [names, *below]))))), top
    second = rows[top + 1] if below else []
    names = _with_group_titles(names, rows[top - 1] if top else [], second)
    names = names[: reach(names)]
    if options["target"] not in names and _reads_as_data(names, below):
        raise TreevizError(
            f"{name} seems to have no header: line {top + 1} reads like data. "
            "Pass --no-header, or name the --target if that line is the header."
        )
    if has_units := _are_units(second, below[1:], len(names)):
        warn_of_loss(f"{name}: left out line {top + 2}, which reads as units")
    is_underlined = len(line := "".join(second)) >= 3 * len(names) and _UNDERLINE.fullmatch(line)
    return names, top + 2 if has_units or is_underlined else top + 1


def first_full_row(rows: list[Row]) -> int:
    """A title leaves most of the table's columns blank; a header may leave one or two."""
    head = head_of(rows)
    columns = zip_longest(*head, fillvalue="")
    in_use = [at for at, cells in enumerate(columns) if cells.count("") < len(head) / 2]
    usual_length = Counter(map(len, reversed(head))).most_common(1)[0][0]
    shortest = min(usual_length, len(in_use)) - 1
    above: set[int] = set()
    for index, row in enumerate(rows):
        filled = {at for at, cell in enumerate(row) if cell}
        is_full = filled >= set(in_use[1:]) or len(filled) > max(2, len(in_use) / 2)
        is_full_with_titles = min(len(filled), len(above)) > 1 and filled | above == set(in_use)
        if filled and (is_full or is_full_with_titles) and len(row) >= shortest:
            return index
        above = filled
    return next_filled(rows)


def header_row(rows: list[Row]) -> int:
    """Return the index of the first full row, or of a row of names a little beneath it."""
    start = first_full_row(rows)
    # A few lines about the table may be as wide as it. Then comes an empty row, and names.
    preamble = _run_at(rows, start)
    lower = next_filled(rows, start + len(preamble))
    names, *body = _run_at(rows, lower) or [[]]
    if len(preamble) <= _MOST_PREAMBLE_ROWS and len(body) >= 3 and names != rows[start]:
        profile = Profile(body)
        has_samples = any(profile.compare(row).count(Match.KNOWN_WORD) > 1 for row in preamble)
        start = lower if profile.is_named_by(names) and not has_samples else start
    # Group titles leave gaps or repeat. pandas leaves only the first column without a name.
    names, *body = head_of(rows, start + 1) or [[]]
    titles = [cell_at(rows[start], at) for at, cell in enumerate(names) if cell]
    are_groups = not all(titles[1:]) or len(set(titles)) < len(titles)
    if are_groups and len(body) >= 2 and Profile(body).is_named_by(names):
        return next_filled(rows, start + 1)
    return start


def _run_at(rows: list[Row], start: int) -> list[Row]:
    return list(takewhile(any, rows[start : start + HEAD_ROWS]))


def _with_group_titles(names: Row, titles: Row, first_sample: Row) -> Row:
    """A title names a column that has no name, and tells apart two that have the same."""
    if sum(map(bool, titles)) < 2:
        return names
    uses, completed, group = Counter(names), [], ""
    for name, title, cell in zip_longest(names, titles, first_sample, fillvalue=""):
        group = title or group
        if name:
            completed.append(f"{group} {name}".strip() if uses[name] > 1 else name)
        else:
            completed.append(title if cell else "")
    return completed


def _reads_as_data(names: Row, body: list[Row]) -> bool:
    if names == [str(index) for index in range(len(names))]:
        return False
    columns = zip_longest(*(row for row in body if row[: len(names)] != names), fillvalue="")
    like_data = [
        name in cells or (is_number(name) and any(map(is_number, cells)))
        for name, cells in zip_longest(names, columns, fillvalue="")
        if name
    ]
    return sum(like_data) > len(like_data) / 2 and (like_data[-1] or all(like_data[:-1]))


def _are_units(row: Row, body: list[Row], width: int) -> bool:
    """Return whether a row has words such as cm over numbers, and nothing over other columns."""
    lacks_a_unit = any(_NO_UNIT.fullmatch(cell_at(row, at)) for at in range(width))
    if len(body) < 3 or not lacks_a_unit or any(map(is_number, row)):
        return False
    matches = Profile(within(body, range(width))).compare(row)
    others = {at: cell_at(row, at) for at, each in enumerate(matches) if each != Match.WRONG_KIND}
    # A dash may be one of a column's values, beside a plus.
    is_sample = any(cell == cell_at(each, at) != "" for at, cell in others.items() for each in body)
    has_no_unit = all(map(_NO_UNIT.fullmatch, others.values()))
    return 0 < len(others) < len(matches) and has_no_unit and not is_sample
