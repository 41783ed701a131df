"""These rules find the target, and tell whether it holds classes or numbers."""

import re
from dataclasses import dataclass
from pathlib import PurePath

import numpy as np

from treeviz.base.errors import TreevizError, listed, quoted
from treeviz.base.notes import note, warn
from treeviz.base.segments import Floats, Ints
from treeviz.infer import kinds, roles
from treeviz.infer.columns import ParsedSheet, flag
from treeviz.infer.numbers import read_numbers
from treeviz.infer.spellings import as_categories
from treeviz.options.reading import ReadOptions
from treeviz.table.column import Column
from treeviz.table.scale import PLAIN, Scale
from treeviz.table.schema import MAX_CLASSES
from treeviz.table.sheet import Sheet

_TARGET_WORD = re.compile(r"class|label|target|类别|類別|标签|標籤")
_LARGEST = 1e100
"""Squares of larger numbers may overflow."""


@dataclass(frozen=True)
class CodedTarget:
    classes: tuple[str, ...]
    codes: Ints
    numbers: Floats | None = None
    scale: Scale = PLAIN
    is_declared: bool = False


def find_target(parsed: ParsedSheet, count: str | None) -> str:
    sheet, named = parsed.sheet, parsed.named
    if len(sheet.columns) < 2:
        raise TreevizError(
            f"{sheet.name} has only one column. If it has more, name the separator with --sep."
        )
    name = named.target or _guess_target(parsed, count)
    column = parsed.reading(name).column
    if kinds.is_ticked(column, sheet.columns[name]):
        raise TreevizError(
            f"{sheet.name}: the target {quoted(name)} holds only {quoted(column.texts[0])} and "
            "blanks, and a row with no target is left out. If a blank is a class, fill it in."
            + _offer_of_first(parsed, name)
        )
    return name


def _guess_target(parsed: ParsedSheet, count: str | None) -> str:
    sheet, named = parsed.sheet, parsed.named
    taken = {count, named.weight, named.id, *named.ignore, *named.attributes}
    free = [name for name in sheet.columns if name not in taken]
    if not free:
        raise TreevizError(f"{sheet.name} has no column left to be the target.")
    *others, last = [name for name in free if not kinds.is_remarks(sheet.columns[name])] or free
    if sheet.columns[last].known.mean() < 0.5:
        raise TreevizError(
            f"{sheet.name}: the last column, {quoted(last)}, is mostly blank. "
            f"Name the column to predict with --target.{_offer_of_first(parsed, last)}"
        )
    if _TARGET_WORD.search(last.casefold()) or _is_named_as_the_file(last, sheet):
        return last
    for name in others:
        is_named = _TARGET_WORD.fullmatch(name.casefold()) or _is_named_as_the_file(name, sheet)
        if is_named and _could_be_the_target(parsed, name):
            raise _which_target(parsed, {name: "by its name", last: "the last column"})
    stored = [name for name in others if name not in sheet.partitions]
    if last in sheet.partitions and stored:
        raise _which_target(
            parsed, {stored[-1]: "the parts' last column", last: "from the folders"}
        )
    return last


def _which_target(parsed: ParsedSheet, reasons: dict[str, str]) -> TreevizError:
    readings = ", or ".join(f"{quoted(name)}, {reason}" for name, reason in reasons.items())
    flags = " or ".join(_flags_for(parsed, name) for name in reasons)
    return TreevizError(
        f"{parsed.sheet.name}: the target could be {readings}. Pass {flags}."
        + _offer_of_first(parsed, *reasons)
    )


def _offer_of_first(parsed: ParsedSheet, *offered: str) -> str:
    """Return a sentence that offers the first column, where many tables keep the target."""
    sheet, named = parsed.sheet, parsed.named
    ids = roles.id_candidate(sheet, named, ReadOptions(no_id=False), set())
    taken = {ids, named.count, named.weight, *named.ignore, *named.attributes}
    first = next((name for name in sheet.columns if name not in taken), None)
    if first is None or first in offered or not _could_be_the_target(parsed, first):
        return ""
    return f" To predict the first column, pass {flag('target', first)}."


def _is_named_as_the_file(name: str, sheet: Sheet) -> bool:
    stem = PurePath(sheet.name).name.partition(".")[0]
    # A column A in a.csv is chance.
    is_word = len(stem) > 2 or not stem.isascii()
    return is_word and re.sub(r"[\W_]", "", name.casefold()) == re.sub(
        r"[\W_]", "", stem.casefold()
    )


def _could_be_the_target(parsed: ParsedSheet, name: str) -> bool:
    reading = parsed.reading(name)
    is_fit = parsed.could_be_classes(name) or kinds.is_quantity(reading)
    return is_fit and len(reading.column.values) > 1


def _flags_for(parsed: ParsedSheet, name: str) -> str:
    """Return the flags that make a column the target with no further question."""
    is_clear = parsed.could_be_classes(name) or kinds.is_quantity(parsed.reading(name))
    if is_clear or name in parsed.named.as_attributes:
        return flag("target", name)
    return f"{flag('target', name)} {flag('categorical', name)}"


def without_question_marks(column: Column) -> Column:
    """An exercise marks a row to be predicted with the class ???."""
    texts = [] if column.holds_numbers else column.texts
    return column.without({text for text in texts if not text.strip("?？ ")})


def read_target(
    parsed: ParsedSheet, name: str, options: ReadOptions, candidates: list[str]
) -> CodedTarget:
    named, reading = parsed.named, parsed.reading(name)
    if name in named.numeric:
        return _numbers(parsed, name)
    if name in named.categorical or reading.column.order or parsed.could_be_classes(name):
        return _classes(parsed, name, options)
    if named.target and kinds.is_quantity(reading):
        note(
            f"{parsed.sheet.name}: {quoted(name)} holds "
            f"{'many whole numbers' if reading.is_whole else 'decimals'}, "
            f"so this is a regression tree ({flag('categorical', name)})"
        )
        return _numbers(parsed, name)
    raise _question(parsed, name, candidates)


def _question(parsed: ParsedSheet, name: str, candidates: list[str]) -> TreevizError:
    sizes = {each: len(parsed.column(each).values) for each in [*candidates, name]}
    others = [
        each
        for each in candidates
        if 1 < sizes[each] <= MAX_CLASSES and parsed.could_be_classes(each)
    ]
    reading = parsed.reading(name)
    is_quantity = kinds.is_quantity(reading)
    held = "dates or times" if reading.scale.dates else "names"
    are_rare = sizes[name] > kinds.MANY_VALUES and kinds.names_the_rows(reading.column, None)
    choices = []
    if others:
        choices.append(f"--target could be {listed(sorted(others, key=sizes.__getitem__))}")
    if is_quantity:
        choices.append(f"{flag('numeric', name)} grows a regression tree")
    if sizes[name] <= MAX_CLASSES and reading.is_whole and not are_rare:
        choices.append(f"{flag('categorical', name)} makes each value a class")
    return TreevizError(
        f"{parsed.sheet.name}: the target {quoted(name)} seems to hold "
        f"{'measurements' if is_quantity else held}, not classes "
        f"({sizes[name]:,} different values). {'; '.join(choices) or 'Name another --target'}."
        + _offer_of_first(parsed, name)
    )


def _numbers(parsed: ParsedSheet, name: str) -> CodedTarget:
    sheet, reading = parsed.sheet, parsed.reading(name)
    if reading.scale.dates:
        reading = read_numbers(reading.column, PLAIN)
    numbers = reading.per_row(sheet, "Correct it, or name it with --missing.")
    if rows := sheet.row_numbers[np.abs(numbers) > _LARGEST].tolist():
        raise TreevizError(f"{sheet.name}: {quoted(name)} is beyond 1e100 in row {listed(rows)}.")
    return CodedTarget((), np.zeros(len(sheet), dtype=np.int8), numbers, reading.scale)


def _classes(parsed: ParsedSheet, name: str, options: ReadOptions) -> CodedTarget:
    column = as_categories(parsed.sheet, parsed.column(name), parsed.decimal, options)
    where = f"{parsed.sheet.name}: the target {quoted(name)}"
    if len(column.values) == 1:
        warn(f"{where} has only one class (--target)")
    if len(column.values) > MAX_CLASSES:
        raise TreevizError(
            f"{where} has {len(column.values):,} classes, and the limit is {MAX_CLASSES:,}."
        )
    return CodedTarget(*kinds.in_order(column, sorts_numbers=False), is_declared=bool(column.order))
