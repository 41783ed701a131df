"""These rules find the column for each role: the target, the counts, the weights and the IDs."""

import re
from itertools import takewhile
from pathlib import PurePath

import numpy as np

from treeviz.base.errors import TreevizError, listed, quoted
from treeviz.base.notes import note, warn
from treeviz.base.segments import Array, Flags, Floats
from treeviz.infer import kinds
from treeviz.infer.columns import ParsedSheet, flag
from treeviz.infer.numbers import read_numbers
from treeviz.infer.spellings import as_categories
from treeviz.table.column import Column
from treeviz.table.scale import PLAIN
from treeviz.table.schema import INDEX_NAME, MAX_CLASSES, Attribute
from treeviz.table.sheet import PLAIN_ID_NAMES, Sheet, is_id_name

_TARGET_WORD = re.compile(r"class|label|target|类别|類別|标签|標籤")
_LARGEST = 1e100
"""Squares of larger numbers may overflow."""
_COUNT_NAMES = {"count", "freq", "count(*)", "count_star()", "计数", "計數", "频数", "頻數"}
# 7, D7, 第7天 or $x_7$, but not 7kg.
_SERIAL = re.compile(r"(?P<stem>[^\d.,+-]\D*)?(?P<number>\d{1,18})(?(stem)[天号號个例$}]*)")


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
    if not rivals:
        return last
    rival, reason = rivals[0]
    problem = f"the target could be {quoted(rival)}, {reason}, or {quoted(last)}, the last column"
    advice = f"Pass {flag('target', rival)} or {flag('target', last)}"
    raise _question(parsed, f"{problem}. {advice}", rival, last)


def _question(parsed: ParsedSheet, question: str, *offered: str) -> TreevizError:
    """Every question offers the first column too, where many tables keep the target."""
    named = parsed.named
    taken = {id_candidate(parsed, set()), named.count, named.weight, *named.ignore}
    first = next((name for name in parsed.sheet.columns if name not in taken), None)
    if first and first not in (*offered, *named.attributes) and _could_be_the_target(parsed, first):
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
    sheet, column = parsed.sheet, as_categories(parsed, name)
    target = f"the target {quoted(name)}"
    if (count := len(column.values)) == 1:
        warn(f"{sheet.name}: {target} has only one class (--target)")
    if count > MAX_CLASSES:
        raise sheet.error(f"{target} has {count:,} classes, and the limit is {MAX_CLASSES:,}.")
    if column.order:
        return kinds.categorical_attribute(column)
    return Attribute(name, tuple(column.texts)), column.codes


def _not_classes(parsed: ParsedSheet, name: str, candidates: list[str]) -> TreevizError:
    sizes = {each: len(parsed.column(each).values) for each in [*candidates, name]}
    others = [each for each in candidates if 1 < sizes[each] <= MAX_CLASSES]
    others = sorted(filter(parsed.could_be_classes, others), key=sizes.__getitem__)
    choices = [f"--target could be {listed(others)}"] if others else []
    reading = parsed.reading(name)
    held = "dates or times" if reading.scale.dates else "names"
    if kinds.is_quantity(reading):
        held = "measurements"
        choices.append(f"{flag('numeric', name)} grows a regression tree")
    are_rare = sizes[name] > kinds.MANY_VALUES and kinds.names_the_rows(reading.column, None)
    if sizes[name] <= MAX_CLASSES and reading.is_whole and not are_rare:
        choices.append(f"{flag('categorical', name)} makes each value a class")
    problem = f"the target {quoted(name)} seems to hold {held}, not classes"
    advice = "; ".join(choices) or "Name another --target"
    return _question(parsed, f"{problem} ({sizes[name]:,} different values). {advice}", name)


def likely_count(parsed: ParsedSheet, target: str | None) -> str | None:
    """A column of whole numbers with a name such as Freq holds counts, even under --weight."""
    named = parsed.named
    if named.count or parsed.options["no_weight"]:
        return named.count
    taken = {target, named.id, *named.ignore, *named.as_attributes} - {named.weight}
    for name in [named.weight] if named.weight else parsed.sheet.columns:
        if name.casefold() in _COUNT_NAMES and name not in taken:
            reading = parsed.reading(name)
            if kinds.is_quantity(reading) and reading.is_whole:
                return name
    return None


def confirm_count(
    parsed: ParsedSheet, count: str, id_column: str | None, candidates: list[str]
) -> None:
    """A column surely counts samples only in a frequency table: distinct rows of categories."""
    sheet, counts = parsed.sheet, parsed.reading(count)
    row_counts = np.fmax(counts.column.spread(counts.written, 1, float), 1)
    has_measurements = any(
        kinds.is_quantity(parsed.reading(name))
        and not kinds.is_coded(parsed.reading(name), row_counts)
        for name in candidates
        if name not in parsed.named.categorical
    )
    codes = np.array([column.codes for name, column in sheet.columns.items() if name != count])
    has_repeats = not np.diff(codes[:, np.lexsort(codes)]).any(axis=0).all()
    if id_column or has_measurements or has_repeats:
        raise sheet.error(
            f"column {quoted(count)} could count samples or be an attribute. "
            f"Pass {flag('count', count)} for the first, or --no-weight for the second."
        )


def row_weights(
    sheet: Sheet, weight: str | None, count: str | None, are_needed: Flags | bool = True
) -> tuple[Floats, Floats | None]:
    """Return each row's count times its weight, and its count if the table has those."""

    def amounts(name: str, role: str) -> Floats:
        column = sheet.columns[name].without({"?"})
        numbers = read_numbers(column, PLAIN).per_row(sheet, f"Correct this {role}.")
        for is_wrong, fault in (
            (np.isnan(numbers) & are_needed, "missing"),
            (numbers < 0, "negative"),
            ((numbers > 1e100) | ((numbers > 0) & (numbers < 1e-100)), "outside 1e-100 to 1e100"),
            ((numbers % 1 > 0) & (role == "count"), "no whole number, as only --weight allows,"),
        ):
            if rows := sheet.row_numbers[is_wrong].tolist():
                raise sheet.error(f"the {role} {quoted(name)} is {fault} in row {listed(rows)}.")
        return np.nan_to_num(numbers, nan=1)

    weights = amounts(weight, "weight") if weight else np.ones(len(sheet))
    counts = amounts(count, "count") if count else None
    return (weights if counts is None else counts * weights), counts


def rows_with_weight(sheet: Sheet, weight: str | None, count: str | None) -> Flags:
    has_weight = row_weights(sheet, weight, count)[0] > 0
    if not has_weight.any():
        raise sheet.error("no row has a weight above 0.")
    sheet.warn_of_rows(~has_weight, "of weight 0 (--no-weight)")
    return has_weight


def sound_ids(sheet: Sheet, name: str | None, warns: bool = True) -> str | None:
    """Return the name, unless its IDs repeat or are blank, and so cannot name the samples."""
    if name is None or (column := sheet.columns[name]).is_unique:
        return name
    repeated = [column.texts[value] for value in np.flatnonzero(column.counts() > 1)]
    blank_rows = sheet.row_numbers[~column.known].tolist()
    fault = f"repeats {listed(repeated)}" if repeated else f"is blank in row {listed(blank_rows)}"
    if warns:
        warn(f"{sheet.name}: the ID column {quoted(name)} {fault}, so rows are numbered from 1")
    return None


def id_candidate(parsed: ParsedSheet, roles: set[str | None]) -> str | None:
    """Return the column that was meant to hold the IDs, whether or not they all differ."""
    sheet, named = parsed.sheet, parsed.named
    if named.id or parsed.options["no_id"]:
        return named.id
    taken = {*roles, *named.ignore, *named.numeric}
    first = next(iter(sheet.columns.values()))
    is_only_attribute = sheet.columns.keys() - {*named.ignore, *roles} == {first.name}
    may_be_serial = first.name not in named.categorical and not is_only_attribute
    is_first = first.name not in taken and (
        _has_id_name(first) or (may_be_serial and _is_serial(first, int(sheet.row_numbers[-1])))
    )
    if not is_first or first.name == INDEX_NAME:
        for name, column in sheet.columns.items():
            if name.casefold() in PLAIN_ID_NAMES and column.is_unique and name not in taken:
                return name
    return first.name if is_first else None


def holds_ids(parsed: ParsedSheet, name: str) -> bool:
    """Return whether a column's name marks it as IDs. A store_id that rows share does not."""
    column = parsed.column(name)
    return _has_id_name(column) and (
        column.is_unique
        or name == next(iter(parsed.sheet.columns))
        or name.casefold() in PLAIN_ID_NAMES
        or kinds.names_the_rows(column, parsed.row_counts)
    )


def _has_id_name(column: Column) -> bool:
    # "passengerid" is one, but "humid" and "acid" are not.
    may_be_one = len(column.name) > 5 and column.name.casefold().endswith("id") and column.is_unique
    return is_id_name(column.name) or (may_be_one and all(map(_SERIAL.fullmatch, column.texts)))


def _is_serial(column: Column, row_count: int) -> bool:
    """Return whether a column runs 1, 2, 3 or D1, D2, D3. A long one may have gaps or be mixed."""
    if (count := len(column.values)) < max(2, 0.9 * len(column.codes)):
        return False
    stems, numbers = {""}, column.values
    if not column.holds_numbers:
        found = list(takewhile(bool, map(_SERIAL.fullmatch, column.texts)))
        stems = {(each["stem"] or "").casefold() for each in found if each}
        numbers = np.array([int(each["number"]) for each in found if each])
    if len(numbers) < count or len(stems) > 1 or (numbers != np.floor(numbers)).any():
        return False
    counts_up = bool((np.diff(numbers) == 1).all())
    if stems != {""}:
        # "user1234567" may identify a person, so only numbers near the row count pass.
        return counts_up or (count > kinds.FEW_VALUES and numbers.max() <= 100 * row_count)
    if count <= kinds.FEW_VALUES:
        return counts_up and numbers[0] == 1
    return counts_up or (numbers.min() in (0, 1, 2) and numbers.max() <= 1.25 * row_count)


def sample_ids(sheet: Sheet, id_column: str | None) -> Array:
    if id_column is None:
        return sheet.row_numbers
    return np.array(sheet.columns[id_column].texts, dtype=object)
