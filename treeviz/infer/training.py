"""A Sheet becomes the Table that a tree grows on. The guesses are made here, in their order."""

from dataclasses import replace

import numpy as np

from treeviz.base.errors import listed, quoted
from treeviz.base.notes import held, note
from treeviz.infer import roles
from treeviz.infer.attributes import read_attributes
from treeviz.infer.columns import ParsedSheet
from treeviz.infer.samples import rows_with_a_target, sample_rows
from treeviz.infer.written import with_written
from treeviz.options.declarations import ReadOptions
from treeviz.table.schema import Schema
from treeviz.table.sheet import Sheet
from treeviz.table.table import Samples, Table


def training_table(sheet: Sheet, options: ReadOptions, has_attributes: bool = True) -> Table:
    """Without `has_attributes` only the samples are read, for a model that has its own columns."""
    parsed, target = _samples_and_target(sheet, options)
    named = parsed.named
    count = roles.likely_count(parsed, target)
    weight = None if named.weight == count else named.weight
    meant_as_ids = roles.id_candidate(parsed, {target, weight, count})
    is_attribute = meant_as_ids in named.as_attributes and not named.id
    id_column = roles.sound_ids(parsed.sheet, meant_as_ids, warns=not is_attribute)
    names = named.candidates(sheet, {target, count, id_column})
    if count and count not in (named.count, named.weight):
        roles.confirm_count(parsed, count, id_column, names)
    _note_roles(parsed, target, id_column, count)
    if has_attributes:
        _note_markers(parsed, names)
    markers = tuple(dict.fromkeys(parsed.given_markers + parsed.found_markers))

    parsed.keep(rows_with_a_target(parsed.sheet, parsed.column(target)))
    parsed.keep(roles.rows_with_weight(parsed.sheet, weight, count))
    sheet = parsed.sheet
    weights, parsed.row_counts = roles.row_weights(sheet, weight, count)

    predicted, outcomes = roles.read_target(parsed, target, names)
    attributes, columns, set_aside = (
        read_attributes(parsed, names, meant_as_ids) if has_attributes else ((), (), ())
    )
    used = {*names, target, weight, count, id_column}
    ignored = tuple(name for name in sheet.columns if name not in used)
    schema = Schema(
        target,
        predicted.values or (),
        attributes,
        id_column,
        weight,
        missing=markers,
        fold_case=not options["keep_case"],
        decimal=parsed.decimal or "either",
        target_scale=predicted.scale,
        count_column=count,
        left_out=ignored + set_aside,
        has_declared_classes=predicted.is_ordered,
    )
    ids = roles.sample_ids(sheet, id_column)
    if schema.is_regression:
        samples = Samples(ids, np.zeros(len(sheet), np.int8), weights, outcomes, parsed.row_counts)
    else:
        samples = Samples(ids, outcomes, weights, None, parsed.row_counts)
    return replace(with_written(Table.of(schema, samples, columns, sheet)), ignored=ignored)


def _samples_and_target(sheet: Sheet, options: ReadOptions) -> tuple[ParsedSheet, str]:
    """The samples are parsed afresh, so that the other rows have no say in what a column is."""
    usual = sheet.declared.get("decimal") or ("comma" if sheet.separator == ";" else "point")
    with held() as notes:
        whole = ParsedSheet(sheet.declaring({"decimal": usual}), options)
        notes.clear()
    target = roles.find_target(whole, roles.likely_count(whole, whole.named.target))
    column, named = whole.column(target), whole.named
    has_classes = target in named.categorical if target in named.as_attributes else None
    is_sample = sample_rows(whole.sheet, column, has_classes)
    # These words went with the rows that have no target, but mean missing in new rows too.
    gone = [text for text in whole.reading(target).markers if text not in column.texts]
    sheet = sheet.declaring({"missing": [*sheet.declared.get("missing", ()), *gone]})
    return ParsedSheet(sheet.take(is_sample), options), target


def _note_roles(parsed: ParsedSheet, target: str, id_column: str | None, count: str | None) -> None:
    named = parsed.named
    guesses = [
        f"{role} {quoted(name)} ({flags})"
        for role, name, given, flags in (
            ("target", target, named.target, "--target"),
            ("IDs from", id_column, named.id, "--id, --no-id"),
            ("counts from", count, named.count or named.weight, "--no-weight"),
        )
        if name and not given
    ]
    if guesses:
        note(f"{parsed.sheet.name}: {', '.join(guesses)}")


def _note_markers(parsed: ParsedSheet, names: list[str]) -> None:
    if not (found := parsed.found_markers):
        return
    note(f"{parsed.sheet.name}: {listed(found)} among numbers means missing (--categorical)")
    for name in names:
        if parsed.holds_numbers(name) or name in parsed.named.categorical:
            continue
        for marker in parsed.reading(name).markers:
            where = f"{parsed.sheet.name}: {quoted(marker)} in column {quoted(name)}"
            if marker not in parsed.column(name).texts:
                note(f"{where} means missing, as it does among numbers (--categorical)")
            elif marker in found:
                note(f"{where} is a value like any other (--missing)")
