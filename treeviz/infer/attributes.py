"""Which of the remaining columns are attributes, and of what kind."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial

import numpy as np

from treeviz.base.errors import TreevizError, listed, quoted
from treeviz.base.notes import note, warn
from treeviz.base.segments import Array
from treeviz.infer import kinds, roles
from treeviz.infer.cells import Cells
from treeviz.infer.dates import has_year_last
from treeviz.infer.named import flag
from treeviz.infer.numbers import Reading, read_numbers
from treeviz.infer.spellings import as_categories
from treeviz.options.reading import ReadOptions
from treeviz.table.scale import Scale
from treeviz.table.schema import Attribute


class _Kind(Enum):
    NUMBERS = auto()
    DATES = auto()
    CODES = auto()
    MIXED = auto()
    TEXT = auto()
    NAMES = auto()
    REPEATED_NAMES = auto()
    """Which cannot be the IDs."""
    REMARKS = auto()
    EMPTY = auto()


_SET_ASIDE = (_Kind.NAMES, _Kind.REPEATED_NAMES, _Kind.REMARKS)
_NOTES = {
    _Kind.NUMBERS: (note, "read {} as numeric (--categorical)"),
    _Kind.DATES: (note, "read {} as dates, in order (--categorical)"),
    _Kind.CODES: (note, "read {} as categories, for having few whole numbers (--numeric)"),
    _Kind.MIXED: (note, "read {} as categories, for having words among numbers (--missing)"),
    _Kind.NAMES: (warn, "set aside {}, as names of the rows (--categorical, --id)"),
    _Kind.REPEATED_NAMES: (warn, "set aside {}, as names of the rows (--categorical)"),
    _Kind.REMARKS: (warn, "set aside {}, as remarks (--categorical, --target)"),
    _Kind.EMPTY: (warn, "set aside {}, for having no values"),
}


@dataclass(frozen=True)
class Attributes:
    attributes: tuple[Attribute, ...]
    columns: Iterator[Array]
    """Made one at a time, so that a large table is never held twice."""
    set_aside: tuple[str, ...]


def read_attributes(
    cells: Cells,
    names: list[str],
    id_column: str | None,
    options: ReadOptions,
    scales: Mapping[str, Scale],
) -> Attributes:
    """`scales` are those of the other side of a diff."""
    attributes: list[Attribute] = []
    makers: list[Callable[[], Array]] = []
    guesses: dict[_Kind, list[str]] = defaultdict(list)
    asked_for, holes = cells.named.as_attributes, 0
    for name in names:
        kind = _kind(cells, name, id_column, name in asked_for)
        if name not in cells.named.numeric or kind is _Kind.EMPTY:
            guesses[kind].append(name)
        if kind in (*_SET_ASIDE, _Kind.EMPTY):
            continue
        column = cells.column(name)
        holes += len(column.codes) - int(np.count_nonzero(column.known))
        if kind in (_Kind.NUMBERS, _Kind.DATES):
            reading = _numbers(cells, name, scales.get(name))
            attributes.append(Attribute(name, None, reading.scale, reading.marks))
            makers.append(partial(reading.per_row, cells.sheet, ""))
        else:
            values, codes = kinds.in_order(as_categories(cells.sheet, column, options))
            attributes.append(Attribute(name, values))
            makers.append(partial(np.asarray, codes))
    set_aside = tuple(name for kind in _SET_ASIDE for name in guesses[kind])
    if not attributes:
        unused = [name for name in (id_column, *set_aside) if name]
        hint = f" To split on {listed(unused)}, name it with --attributes." if unused else ""
        raise TreevizError(f"{cells.sheet.name} has no attribute to split on.{hint}")
    for kind, (tell, phrase) in _NOTES.items():
        if guesses[kind]:
            tell(f"{cells.sheet.name}: {phrase.format(listed(guesses[kind]))}")
    if holes:
        note(f"{cells.sheet.name}: {holes:,} missing cell(s); such a row goes down every branch")
    return Attributes(tuple(attributes), (make() for make in makers), set_aside)


def _kind(cells: Cells, name: str, id_column: str | None, is_asked_for: bool) -> _Kind:
    column, reading = cells.column(name), cells.reading(name)
    if not len(column.values):
        return _Kind.EMPTY
    if name in cells.named.numeric:
        return _Kind.NUMBERS
    if name in cells.named.categorical or name == id_column or column.order:
        return _Kind.TEXT
    if not is_asked_for and column.is_unique and roles.has_id_name(column):
        return _Kind.NAMES
    if kinds.is_numbers(reading):
        if reading.scale.dates:
            return _Kind.DATES
        return _Kind.CODES if kinds.is_coded(reading, cells.repeats) else _Kind.NUMBERS
    if not len(reading.distinct) and all(map(has_year_last, column.texts)):
        raise TreevizError(
            f"{cells.sheet.name}: cannot tell the day from the month in dates such as "
            f"{quoted(column.texts[0])}. Write them as 2025-04-30, or leave them out with "
            f"{flag('ignore', name)}, or give each a branch with {flag('categorical', name)}."
        )
    if is_asked_for:
        return _Kind.TEXT
    if kinds.is_remarks(column):
        return _Kind.REMARKS
    if kinds.is_headed_as_names(column) or kinds.names_the_rows(column, cells.repeats):
        return _Kind.NAMES if column.is_unique else _Kind.REPEATED_NAMES
    return _Kind.MIXED if 2 * len(reading.distinct) > len(column.values) else _Kind.TEXT


def _numbers(cells: Cells, name: str, theirs: Scale | None) -> Reading:
    reading = cells.reading(name)
    if strays := reading.strays:
        choices = ["Correct it"]
        if len(strays) <= kinds.FEW_VALUES:
            choices.append(f"pass {' '.join(flag('missing', text) for text in strays)}")
        else:
            choices.append(f"name it and {len(strays) - 1:,} more with --missing")
        if name not in cells.named.numeric:
            choices.append(f"give each value a branch with {flag('categorical', name)}")
        raise reading.refusal(cells.sheet, f"{', or '.join(choices)}.")
    if theirs and "%" in theirs.unit + reading.scale.unit:
        # Both sides of a diff must agree whether 10% is 0.1 or 10.
        alike = read_numbers(reading.column, theirs)
        return reading if alike.is_stray.any() else alike
    return reading
