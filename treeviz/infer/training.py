"""A Sheet becomes the Table that a tree grows on. The guesses are made here, in their order."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from treeviz.base.errors import listed, quoted
from treeviz.base.notes import held, note
from treeviz.base.segments import Flags
from treeviz.infer import roles
from treeviz.infer.attributes import read_attributes
from treeviz.infer.columns import NamedColumns, ParsedSheet
from treeviz.infer.missing import given_markers
from treeviz.infer.notation import NotationEvidence
from treeviz.infer.numbers import MARKERS
from treeviz.infer.samples import rows_with_a_target, sample_rows
from treeviz.infer.target import find_target, read_target
from treeviz.infer.written import with_written
from treeviz.options.option import split_lists
from treeviz.options.reading import ReadOptions
from treeviz.table.scale import Scale
from treeviz.table.schema import DecimalMark, Schema
from treeviz.table.sheet import Sheet, is_id_name
from treeviz.table.table import Samples, Table


@dataclass(frozen=True)
class Conventions:
    """The other side of a diff was read with this decimal mark, these markers and these scales."""

    decimal: DecimalMark | None = None
    markers: tuple[str, ...] = ()
    scales: Mapping[str, Scale] = field(default_factory=dict)


def training_table(sheet: Sheet, options: ReadOptions, like: Conventions | None = None) -> Table:
    like = like or Conventions()
    named = NamedColumns.of(sheet, options)
    target, is_sample, target_markers = _find_samples(sheet, named, options, like)
    parsed = _parse_sheet(sheet.take(is_sample), named, options, like, like.decimal)
    parsed = replace(parsed, found_markers=target_markers)
    decimal, markers = parsed.decimal, parsed.given_markers

    count = roles.likely_count(replace(parsed, named=replace(named, target=target)), options)
    weight = None if named.weight == count else named.weight
    id_column = roles.find_id(parsed.sheet, named, options, {target, weight, count})
    names = _candidate_names(sheet, named, {target, weight, count, id_column})
    if count not in (None, named.count, named.weight):
        roles.confirm_count(parsed, str(count), id_column, names)

    _note_roles(sheet, named, target, id_column, count)
    parsed = _with_found_markers(parsed, [*names, target], like)
    parsed = parsed.take(rows_with_a_target(parsed.sheet, parsed.column(target)))
    parsed = parsed.take(roles.rows_with_weight(parsed.sheet, weight, count))
    sheet = parsed.sheet
    weights, counts = roles.row_weights(sheet, weight, count)
    parsed = replace(parsed, row_counts=counts)

    answers = read_target(parsed, target, options, names)
    found = read_attributes(parsed, names, id_column, options, like.scales)
    used = {*names, target, weight, count, id_column}
    ignored = tuple(name for name in sheet.columns if name not in used)
    schema = Schema(
        target,
        answers.classes,
        found.attributes,
        id_column,
        weight,
        missing=tuple(dict.fromkeys(markers + parsed.found_markers)),
        fold_case=not options["keep_case"],
        decimal=decimal or "either",
        target_scale=answers.scale,
        count_column=count,
        left_out=ignored + found.set_aside,
        has_declared_classes=answers.is_declared,
    )
    ids = roles.sample_ids(sheet, id_column)
    samples = Samples(ids, answers.codes, weights, answers.numbers, counts)
    table = with_written(Table.of(schema, samples, found.columns, sheet))
    return replace(table, ignored=ignored, set_aside=found.set_aside)


def evidence(sheet: Sheet, named: NamedColumns, options: ReadOptions) -> NotationEvidence:
    """Return what a training table's cells show of its notation."""
    labels = {named.id, *named.categorical, *filter(is_id_name, sheet.columns)} - {*named.numeric}
    markers = [*options["missing"], *split_lists(options["missing"])]
    return NotationEvidence.of(sheet, labels, named.ignore, markers)


def _parse_sheet(
    sheet: Sheet,
    named: NamedColumns,
    options: ReadOptions,
    like: Conventions,
    usual: DecimalMark | None,
) -> ParsedSheet:
    sheet, decimal = evidence(sheet, named, options).decided(options["decimal"], usual)
    markers = given_markers(options["missing"], sheet, decimal)
    markers += [text for text in like.markers if text.casefold() not in MARKERS]
    return ParsedSheet(sheet, named, decimal, markers)


def _find_samples(
    sheet: Sheet, named: NamedColumns, options: ReadOptions, like: Conventions
) -> tuple[str, Flags, list[str]]:
    """Find the target, the rows that are samples, and the words that mark a missing target.

    The columns are then read afresh, so that the other rows have no say in what they are.
    """
    usual = like.decimal or ("comma" if sheet.separator == ";" else "point")
    with held() as notes:
        parsed = _parse_sheet(sheet, named, options, like, usual)
        target = find_target(parsed, roles.likely_count(parsed, options))
        if markers := parsed.reading(target).markers:
            names = _candidate_names(sheet, named, {target, named.id, named.weight, named.count})
            parsed = _with_found_markers(parsed, [*names, target], like)
        notes.clear()
    column = parsed.column(target)
    has_classes = (
        True if target in named.categorical else False if target in named.numeric else None
    )
    is_sample = sample_rows(parsed.sheet, column, has_classes)
    return target, is_sample, [text for text in markers if text not in column.texts]


def _candidate_names(sheet: Sheet, named: NamedColumns, taken: set[str | None]) -> list[str]:
    if named.attributes:
        wanted = set(named.attributes)
        return [name for name in sheet.columns if name in wanted]
    taken = taken | set(named.ignore)
    return [name for name in sheet.columns if name not in taken]


def _with_found_markers(parsed: ParsedSheet, names: list[str], like: Conventions) -> ParsedSheet:
    found = (text for name in names for text in parsed.markers_among_numbers(name))
    own = list(dict.fromkeys([*found, *parsed.found_markers]))
    theirs = [text for text in like.markers if text.casefold() in MARKERS]
    parsed = replace(parsed, found_markers=own + theirs)
    if own:
        note(f"{parsed.sheet.name}: {listed(own)} among numbers means missing (--categorical)")
    for name in names if parsed.found_markers else ():
        if not parsed.markers_among_numbers(name) and name not in parsed.named.categorical:
            _note_markers_in_text(parsed, name)
    return parsed


def _note_markers_in_text(parsed: ParsedSheet, name: str) -> None:
    for marker in parsed.reading(name).markers:
        where = f"{parsed.sheet.name}: {quoted(marker)} in column {quoted(name)}"
        if marker not in parsed.column(name).texts:
            note(f"{where} means missing, as it does among numbers (--categorical)")
        elif marker in parsed.found_markers:
            note(f"{where} is a value like any other (--missing)")


def _note_roles(
    sheet: Sheet, named: NamedColumns, target: str, id_column: str | None, count: str | None
) -> None:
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
        note(f"{sheet.name}: {', '.join(guesses)}")
