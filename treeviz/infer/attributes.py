"""The columns with no other role become attributes, each of some kind, or are set aside."""

from collections.abc import Iterator
from dataclasses import replace
from enum import Enum

import numpy as np

from treeviz.base.errors import listed
from treeviz.base.notes import note, warn
from treeviz.base.segments import Array
from treeviz.infer import kinds, roles
from treeviz.infer.columns import ParsedSheet, flag
from treeviz.infer.spellings import as_categories
from treeviz.table.schema import Attribute
from treeviz.table.sheet import Sheet

_BLANK = "(blank)"


class _Kind(Enum):
    """A kind's value tells the user how its columns were read."""

    NUMBERS = "numeric (--categorical)"
    DATES = "dates or times, in order (--categorical)"
    TICKED = "ticked or not, so a blank is a value"
    CODES = "categories (--numeric)"
    TEXT = "categories"
    MIXED = "categories, for having words among numbers (--missing)"
    NAMES = "names of the rows (--categorical{or_ids})"
    IDS = "IDs"
    REMARKS = "remarks (--categorical, --target)"
    EMPTY = "empty"


_NOTED = (_Kind.NUMBERS, _Kind.DATES, _Kind.TICKED, _Kind.CODES)
_SET_ASIDE = (_Kind.NAMES, _Kind.IDS, _Kind.REMARKS)


def read_attributes(
    parsed: ParsedSheet, names: list[str], id_column: str | None
) -> tuple[tuple[Attribute, ...], Iterator[Array], tuple[str, ...]]:
    """Return the attributes, their codes or numbers, and the names that are set aside."""
    sheet, missing_count = parsed.sheet, 0
    attributes, codes = [], {}
    of_kind: dict[_Kind, list[str]] = {kind: [] for kind in _Kind}
    for name in names:
        kind = _kind(parsed, name, id_column)
        if kind in (*_SET_ASIDE, _Kind.EMPTY):
            of_kind[kind].append(name)
            continue
        if kind in (_Kind.NUMBERS, _Kind.DATES):
            column = parsed.column(name)
            attributes.append(_numeric_attribute(parsed, name))
        else:
            column, written = as_categories(parsed, name), sheet.columns[name]
            if kinds.is_ticked(column, written):
                kind = _Kind.TICKED
                column = replace(column, order=None).filled(~written.known, _BLANK)
            keeps_order = name not in parsed.named.categorical
            attribute, codes[name] = kinds.categorical_attribute(column, keeps_order)
            attributes.append(replace(attribute, blank=_BLANK if kind is _Kind.TICKED else None))
        missing_count += int(np.count_nonzero(~column.known))
        if name not in parsed.named.numeric:
            of_kind[kind].append(name)

    set_aside = tuple(name for kind in _SET_ASIDE for name in of_kind[kind])
    if not attributes:
        unused = listed(list(dict.fromkeys(filter(None, (id_column, *set_aside)))))
        hint = unused and f" IDs, names and remarks are not split on: {unused}."
        raise sheet.error(f"there is no attribute to split on.{hint}")
    _note_kinds(sheet, of_kind, missing_count)
    # Numbers are spread one column at a time, so that a large table is never held twice.
    columns = (
        codes[each.name] if each.values else parsed.reading(each.name).per_row(sheet, "")
        for each in attributes
    )
    return tuple(attributes), columns, set_aside


def _note_kinds(sheet: Sheet, of_kind: dict[_Kind, list[str]], missing_count: int) -> None:
    if read := [f"{listed(of_kind[kind])} as {kind.value}" for kind in _NOTED if of_kind[kind]]:
        note(f"{sheet.name}: read {'; '.join(read)}")
    if missing_count:
        cells = "cell" if missing_count == 1 else "cells"
        note(f"{sheet.name}: {missing_count:,} missing {cells}; such a row goes down every branch")
    if mixed := listed(of_kind[_Kind.MIXED], most=12):
        warn(f"{sheet.name}: read {mixed} as {_Kind.MIXED.value}")
    could_be_ids = any(sheet.columns[name].is_unique for name in of_kind[_Kind.NAMES])
    or_ids = ", --id" if could_be_ids else ""
    for kind in (*_SET_ASIDE, _Kind.EMPTY):
        if names := listed(of_kind[kind], most=12):
            warn(f"{sheet.name}: set aside {names}, as {kind.value.format(or_ids=or_ids)}")


def _kind(parsed: ParsedSheet, name: str, id_column: str | None) -> _Kind:
    column, reading = parsed.column(name), parsed.reading(name)
    is_asked_for = name in parsed.named.as_attributes
    if not len(column.values):
        return _Kind.EMPTY
    if name in parsed.named.numeric:
        return _Kind.NUMBERS
    if not is_asked_for and (name == id_column or roles.holds_ids(parsed, name)):
        return _Kind.IDS
    if name in parsed.named.categorical or column.order or name == id_column:
        return _Kind.TEXT
    if not is_asked_for and kinds.is_remarks(column):
        return _Kind.REMARKS
    if kinds.is_ticked(column, parsed.sheet.columns[name]):
        return _Kind.TEXT
    if reading.doubt:
        raise parsed.sheet.error(f"{reading.doubt}, or {_fallback_flag(parsed, name)}.")
    if kinds.is_numbers(reading):
        if reading.scale.dates:
            return _Kind.DATES
        return _Kind.CODES if kinds.is_coded(reading, parsed.row_counts) else _Kind.NUMBERS
    if is_asked_for:
        return _Kind.TEXT
    if kinds.is_headed_as_names(column) or kinds.names_the_rows(column, parsed.row_counts):
        return _Kind.NAMES
    return _Kind.MIXED if 2 * len(reading.distinct) > len(column.values) else _Kind.TEXT


def _fallback_flag(parsed: ParsedSheet, name: str) -> str:
    """Suggest a flag for a column that cannot be ordered, but never a branch for every row."""
    if kinds.names_the_rows(parsed.column(name), parsed.row_counts):
        return f"leave the column out with {flag('ignore', name)}"
    return f"give each value a branch with {flag('categorical', name)}"


def _numeric_attribute(parsed: ParsedSheet, name: str) -> Attribute:
    reading = parsed.reading(name)
    if strays := reading.strays:
        flags = " ".join(flag("missing", text) for text in strays[: kinds.FEW_VALUES])
        others = " and so on" if len(strays) > kinds.FEW_VALUES else ""
        fallback = "" if name in parsed.named.numeric else f", or {_fallback_flag(parsed, name)}"
        raise reading.error(parsed.sheet, f"Correct it, or pass {flags}{others}{fallback}.")
    return Attribute(name, None, reading.scale, reading.marks)
