"""These rules find the target, and tell whether it holds classes or numbers."""

import re
from pathlib import PurePath

import numpy as np

from treeviz.base.errors import TreevizError, listed, quoted
from treeviz.base.notes import note, warn
from treeviz.base.segments import Array
from treeviz.infer import kinds, roles
from treeviz.infer.columns import ParsedSheet, flag
from treeviz.infer.numbers import read_numbers
from treeviz.infer.spellings import as_categories
from treeviz.table.scale import PLAIN
from treeviz.table.schema import MAX_CLASSES, Attribute

_TARGET_WORD = re.compile(r"class|label|target|类别|類別|标签|標籤")
_LARGEST = 1e100
"""Squares of larger numbers may overflow."""


def find_target(parsed: ParsedSheet, count: str | None) -> str:
    sheet = parsed.sheet
    if len(sheet.columns) < 2:
        raise sheet.error("there is only one column. If there are more, name their --sep.")
    name = parsed.named.target or _guess_target(parsed, count)
    if kinds.is_ticked(column := parsed.reading(name).column, sheet.columns[name]):
        problem = f"the target {quoted(name)} holds only {quoted(column.texts[0])} and blanks"
        advice = "A row with no target is left out: if a blank is a class, fill it in"
        raise _question(parsed, f"{problem}. {advice}", name)
    return name


def _guess_target(parsed: ParsedSheet, count: str | None) -> str:
    sheet, named = parsed.sheet, parsed.named
    taken = {count, named.weight, named.id, *named.ignore, *named.attributes}
    if not (free := [name for name in sheet.columns if name not in taken]):
        raise sheet.error("no column is left to be the target.")
    *others, last = [name for name in free if not kinds.is_remarks(sheet.columns[name])] or free
    if sheet.columns[last].known.mean() < 0.5:
        problem = f"the last column, {quoted(last)}, is mostly blank"
        raise _question(parsed, f"{problem}. Name the column to predict with --target", last)
    if _TARGET_WORD.search(last.casefold()) or _is_named_as(last, sheet.name):
        return last
    rivals = [
        (name, "by its name")
        for name in others
        if _TARGET_WORD.fullmatch(name.casefold()) or _is_named_as(name, sheet.name)
        if _could_be_the_target(parsed, name)
    ]
    if last in sheet.partitions:
        stored = [name for name in others if name not in sheet.partitions]
        rivals += [(name, "the last that the parts hold") for name in stored[-1:]]
    for rival, reason in rivals:
        problem = (
            f"the target could be {quoted(rival)}, {reason}, or {quoted(last)}, the last column"
        )
        advice = f"Pass {flag('target', rival)} or {flag('target', last)}"
        raise _question(parsed, f"{problem}. {advice}", rival, last)
    return last


def _question(parsed: ParsedSheet, question: str, *offered: str) -> TreevizError:
    """Every question offers the first column too, where many tables keep the target."""
    named = parsed.named
    taken = {roles.id_candidate(parsed, set()), named.count, named.weight, *named.ignore}
    for first in [name for name in parsed.sheet.columns if name not in taken][:1]:
        if first not in (*offered, *named.attributes) and _could_be_the_target(parsed, first):
            question += f". To predict the first column, pass {flag('target', first)}"
    return parsed.sheet.error(f"{question}.")


def _is_named_as(name: str, file_name: str) -> bool:
    stem = PurePath(file_name).name.partition(".")[0]
    ours, theirs = (re.sub(r"[\W_]", "", text.casefold()) for text in (name, stem))
    # A column A in a.csv is chance.
    return ours == theirs and (len(stem) > 2 or not stem.isascii())


def _could_be_the_target(parsed: ParsedSheet, name: str) -> bool:
    reading = parsed.reading(name)
    is_fit = parsed.could_be_classes(name) or kinds.is_quantity(reading)
    return is_fit and len(reading.column.values) > 1


def read_target(parsed: ParsedSheet, name: str, candidates: list[str]) -> tuple[Attribute, Array]:
    """Return what the target holds, and each row's class code or number."""
    sheet, named, reading = parsed.sheet, parsed.named, parsed.reading(name)
    if name not in named.numeric:
        if name in named.categorical or reading.column.order or parsed.could_be_classes(name):
            return _classes(parsed, name)
        if not (named.target and kinds.is_quantity(reading)):
            raise _not_classes(parsed, name, candidates)
        held = "many whole numbers" if reading.is_whole else "decimals"
        instead = flag("categorical", name)
        note(f"{sheet.name}: {quoted(name)} holds {held}, so this is a regression tree ({instead})")
    reading = read_numbers(reading.column, PLAIN) if reading.scale.dates else reading
    numbers = reading.per_row(sheet, "Correct it, or name it with --missing.")
    if rows := sheet.row_numbers[np.abs(numbers) > _LARGEST].tolist():
        raise sheet.error(f"{quoted(name)} is beyond 1e100 in row {listed(rows)}.")
    return Attribute(name, None, reading.scale), numbers


def _classes(parsed: ParsedSheet, name: str) -> tuple[Attribute, Array]:
    column, target = as_categories(parsed, name), f"the target {quoted(name)}"
    if (count := len(column.values)) == 1:
        warn(f"{parsed.sheet.name}: {target} has only one class (--target)")
    if count > MAX_CLASSES:
        raise parsed.sheet.error(
            f"{target} has {count:,} classes, and the limit is {MAX_CLASSES:,}."
        )
    classes, codes = kinds.in_order(column) if column.order else (column.texts, column.codes)
    return Attribute(name, tuple(classes), is_ordered=bool(column.order)), codes


def _not_classes(parsed: ParsedSheet, name: str, candidates: list[str]) -> TreevizError:
    sizes = {each: len(parsed.column(each).values) for each in [*candidates, name]}
    few = [
        each for each in sorted(candidates, key=sizes.__getitem__) if 1 < sizes[each] <= MAX_CLASSES
    ]
    reading, choices = parsed.reading(name), []
    held = "dates or times" if reading.scale.dates else "names"
    if others := list(filter(parsed.could_be_classes, few)):
        choices.append(f"--target could be {listed(others)}")
    if kinds.is_quantity(reading):
        held = "measurements"
        choices.append(f"{flag('numeric', name)} grows a regression tree")
    are_rare = sizes[name] > kinds.MANY_VALUES and kinds.names_the_rows(reading.column, None)
    if sizes[name] <= MAX_CLASSES and reading.is_whole and not are_rare:
        choices.append(f"{flag('categorical', name)} makes each value a class")
    problem = f"the target {quoted(name)} seems to hold {held}, not classes"
    advice = "; ".join(choices) or "Name another --target"
    return _question(parsed, f"{problem} ({sizes[name]:,} different values). {advice}", name)
