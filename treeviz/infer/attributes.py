"""The columns with no other role become attributes, each of some kind, or are set aside."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import partial

import numpy as np

from treeviz.base.errors import TreevizError, listed, quoted
from treeviz.base.notes import note, warn
from treeviz.base.segments import Array
from treeviz.infer import kinds, roles
from treeviz.infer.columns import ParsedSheet, flag
from treeviz.infer.dates import doubtful_times, has_doubtful_century, looks_like_a_date, seconds_of
from treeviz.infer.numbers import NumberReading, read_numbers
from treeviz.infer.spellings import as_categories
from treeviz.options.reading import ReadOptions
from treeviz.table.scale import Scale
from treeviz.table.schema import Attribute

_BLANK = "(blank)"
_CELLS_TO_TRY = 20


class _Kind(Enum):
    NUMBERS = auto()
    DATES = auto()
    CODES = auto()
    MIXED = auto()
    TEXT = auto()
    TICKED = auto()
    NAMES = auto()
    IDS = auto()
    FAULTY_IDS = auto()
    """The ID column repeats or has blanks. `find_id` has warned of it."""
    REMARKS = auto()
    EMPTY = auto()


_SET_ASIDE = (_Kind.NAMES, _Kind.IDS, _Kind.FAULTY_IDS, _Kind.REMARKS)
_READINGS = {
    _Kind.NUMBERS: "numeric (--categorical)",
    _Kind.DATES: "dates or times, in order (--categorical)",
    _Kind.TICKED: "ticked or not, so a blank is a value",
    _Kind.CODES: "categories (--numeric)",
}
_WARNINGS = {
    _Kind.MIXED: "read {names} as categories, for having words among numbers (--missing)",
    _Kind.NAMES: "set aside {names}, as names of the rows (--categorical{id_flag})",
    _Kind.IDS: "set aside {names}, as IDs",
    _Kind.REMARKS: "set aside {names}, as remarks (--categorical, --target)",
    _Kind.EMPTY: "set aside {names}, for having no values",
}


@dataclass(frozen=True)
class CodedAttributes:
    attributes: tuple[Attribute, ...]
    columns: Iterator[Array]
    """The columns are made one at a time, so that a large table is never held twice."""
    set_aside: tuple[str, ...]


def read_attributes(
    parsed: ParsedSheet,
    names: list[str],
    id_column: str | None,
    options: ReadOptions,
    scales: Mapping[str, Scale],
) -> CodedAttributes:
    """Make attributes of the named columns. `scales` are those of the other side of a diff."""
    attributes: list[Attribute] = []
    makers: list[Callable[[], Array]] = []
    guesses: dict[_Kind, list[str]] = defaultdict(list)
    others = set[str | None](parsed.sheet.columns).difference(names)
    meant_as_ids = id_column or roles.id_candidate(parsed.sheet, parsed.named, options, others)
    holes = 0
    for name in names:
        kind, column = _kind(parsed, name, meant_as_ids), parsed.column(name)
        if kind in (_Kind.NUMBERS, _Kind.DATES):
            reading = _numbers(parsed, name, scales.get(name))
            attributes.append(Attribute(name, None, reading.scale, reading.marks))
            makers.append(partial(reading.per_row, parsed.sheet, ""))
        elif kind not in (*_SET_ASIDE, _Kind.EMPTY):
            column, blank = as_categories(parsed.sheet, column, parsed.decimal, options), None
            if kinds.is_ticked(column, parsed.sheet.columns[name]):
                kind, blank = _Kind.TICKED, _BLANK
                is_blank = ~parsed.sheet.columns[name].known
                column = replace(column, order=None).filled(is_blank, _BLANK)
            values, codes = kinds.in_order(column)
            is_ordered = name not in parsed.named.categorical and kinds.has_order(column)
            attributes.append(Attribute(name, values, blank=blank, is_ordered=is_ordered))
            makers.append(partial(np.asarray, codes))
        if kind not in (*_SET_ASIDE, _Kind.EMPTY):
            holes += int(np.count_nonzero(~column.known))
        if name not in parsed.named.numeric or kind is _Kind.EMPTY:
            guesses[kind].append(name)
    set_aside = tuple(name for kind in _SET_ASIDE for name in guesses[kind])
    if not attributes:
        unused = [name for name in (id_column, *set_aside) if name]
        hint = f" IDs, names and remarks are not split on: {listed(unused)}." if unused else ""
        raise TreevizError(f"{parsed.sheet.name} has no attribute to split on.{hint}")
    _note_guesses(parsed, guesses, holes)
    return CodedAttributes(tuple(attributes), (make() for make in makers), set_aside)


def _note_guesses(parsed: ParsedSheet, guesses: Mapping[_Kind, list[str]], holes: int) -> None:
    file = parsed.sheet.name
    read = [f"{listed(guesses[kind])} as {how}" for kind, how in _READINGS.items() if guesses[kind]]
    if read:
        note(f"{file}: read {'; '.join(read)}")
    if holes:
        cells = "cell" if holes == 1 else "cells"
        note(f"{file}: {holes:,} missing {cells}; such a row goes down every branch")
    could_be_ids = any(parsed.column(name).is_unique for name in guesses[_Kind.NAMES])
    for kind, phrase in _WARNINGS.items():
        if names := listed(guesses[kind], most=12):
            warn(f"{file}: {phrase.format(names=names, id_flag=', --id' if could_be_ids else '')}")


def _kind(parsed: ParsedSheet, name: str, id_column: str | None) -> _Kind:
    column, reading = parsed.column(name), parsed.reading(name)
    is_asked_for = name in parsed.named.as_attributes
    if not len(column.values):
        return _Kind.EMPTY
    if name in parsed.named.numeric:
        return _Kind.NUMBERS
    if name == id_column:
        return _Kind.TEXT if is_asked_for else _Kind.FAULTY_IDS
    if not is_asked_for and roles.holds_ids(parsed, name):
        return _Kind.IDS
    if name in parsed.named.categorical or column.order:
        return _Kind.TEXT
    if not is_asked_for and kinds.is_remarks(column):
        return _Kind.REMARKS
    if kinds.is_ticked(column, parsed.sheet.columns[name]):
        return _Kind.TEXT
    if doubt := _doubt_about_times(reading):
        raise TreevizError(f"{parsed.sheet.name}: {doubt}, or {_fallback_flag(parsed, name)}.")
    if kinds.is_numbers(reading):
        if reading.scale.dates:
            return _Kind.DATES
        return _Kind.CODES if kinds.is_coded(reading, parsed.row_counts) else _Kind.NUMBERS
    if is_asked_for:
        return _Kind.TEXT
    if kinds.is_headed_as_names(column) or kinds.names_the_rows(column, parsed.row_counts):
        return _Kind.NAMES
    return _Kind.MIXED if 2 * len(reading.distinct) > len(column.values) else _Kind.TEXT


def _doubt_about_times(reading: NumberReading) -> str | None:
    """Return what keeps a column of dates or times from being ordered, and how to mend it."""
    if reading.column.holds_numbers:
        return None
    texts, where = reading.column.texts, f"in column {quoted(reading.column.name)}"
    tried = texts[:_CELLS_TO_TRY]
    dates = list(filter(looks_like_a_date, tried))
    if any(map(seconds_of, tried)) and (doubtful := doubtful_times(texts)):
        return f"{quoted(min(doubtful))} {where} may be hours or minutes. Write it as 0:59:30"
    if reading.scale.dates:
        if has_doubtful_century(texts):
            return f"cannot tell the century of the dates {where}. Write them as 2025-04-30"
    elif 2 * len(dates) > len(tried):
        return (
            f"cannot tell the day, month and year apart in dates such as {quoted(dates[0])} "
            f"{where}. Write them as 2025-04-30"
        )
    return None


def _fallback_flag(parsed: ParsedSheet, name: str) -> str:
    """Suggest a flag for a column that cannot be ordered, but never a branch for every row."""
    if kinds.names_the_rows(parsed.column(name), parsed.row_counts):
        return f"leave the column out with {flag('ignore', name)}"
    return f"give each value a branch with {flag('categorical', name)}"


def _numbers(parsed: ParsedSheet, name: str, theirs: Scale | None) -> NumberReading:
    reading = parsed.reading(name)
    if strays := reading.strays:
        choices = ["Correct it"]
        if len(strays) <= kinds.FEW_VALUES:
            choices.append(f"pass {' '.join(flag('missing', text) for text in strays)}")
        else:
            choices.append(f"name it and {len(strays) - 1:,} more with --missing")
        if name not in parsed.named.numeric:
            choices.append(_fallback_flag(parsed, name))
        raise reading.error(parsed.sheet, f"{', or '.join(choices)}.")
    if theirs and "%" in theirs.unit + reading.scale.unit:
        # Both sides of a diff must agree whether 10% is 0.1 or 10.
        alike = read_numbers(reading.column, theirs)
        return reading if alike.is_stray.any() else alike
    return reading
