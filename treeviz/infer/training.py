"""From a Sheet to the Table that a tree grows on: the guesses about its columns, in order."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from treeviz.base.errors import listed, quoted
from treeviz.base.notes import held, note
from treeviz.base.segments import Flags
from treeviz.infer import roles
from treeviz.infer.attributes import read_attributes
from treeviz.infer.columns import Cells, Named
from treeviz.infer.missing import given_markers
from treeviz.infer.notation import Evidence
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
class Precedent:
    """How the other side of a diff was read."""

    decimal: DecimalMark | None = None
    markers: tuple[str, ...] = ()
    scales: Mapping[str, Scale] = field(default_factory=dict)


def training_table(sheet: Sheet, options: ReadOptions, like: Precedent | None = None) -> Table:
    like = like or Precedent()
    named = Named.of(sheet, options)
    target, is_sample, target_markers = _find_samples(sheet, named, options, like)
    cells = _cells(sheet.take(is_sample), named, options, like, like.decimal)
    cells = replace(cells, found_markers=target_markers)
    decimal, markers = cells.decimal, cells.given_markers

    count = roles.likely_count(replace(cells, named=replace(named, target=target)), options)
    weight = None if named.weight == count else named.weight
    id_column = roles.find_id(cells.sheet, named, options, {target, weight, count})
    names = _candidate_names(sheet, named, {target, weight, count, id_column})
    if count not in (None, named.count, named.weight):
        roles.confirm_count(cells, str(count), id_column, names)

    cells = _with_found_markers(cells, [*names, target], like)
    cells = cells.take(rows_with_a_target(cells.sheet, cells.column(target)))
    cells = cells.take(roles.rows_with_weight(cells.sheet, weight, count))
    sheet = cells.sheet
    weights, counts = roles.row_weights(sheet, weight, count)
    cells = replace(cells, repeats=counts)

    answers = read_target(cells, target, options, names)
    found = read_attributes(cells, names, id_column, options, like.scales)
    used = {*names, target, weight, count, id_column}
    ignored = tuple(name for name in sheet.columns if name not in used)
    schema = Schema(
        target,
        answers.classes,
        found.attributes,
        id_column,
        weight,
        missing=tuple(dict.fromkeys(markers + cells.found_markers)),
        fold_case=not options["keep_case"],
        decimal=decimal or "either",
        target_scale=answers.scale,
        count_column=count,
        left_out=ignored + found.set_aside,
    )
    ids = roles.sample_ids(sheet, id_column)
    samples = Samples(ids, answers.codes, weights, answers.numbers, counts)
    _note_roles(sheet, schema, named)
    table = with_written(Table.of(schema, samples, found.columns, sheet))
    return replace(table, ignored=ignored, set_aside=found.set_aside)


def evidence(sheet: Sheet, named: Named, options: ReadOptions) -> Evidence:
    """What a training table's cells show of its notation."""
    labels = {named.id, *named.categorical, *filter(is_id_name, sheet.columns)} - {*named.numeric}
    markers = [*options["missing"], *split_lists(options["missing"])]
    return Evidence.of(sheet, labels, named.ignore, markers)


def _cells(
    sheet: Sheet, named: Named, options: ReadOptions, like: Precedent, usual: DecimalMark | None
) -> Cells:
    sheet, decimal = evidence(sheet, named, options).decided(options["decimal"], usual)
    markers = given_markers(options["missing"], sheet, decimal)
    markers += [text for text in like.markers if text.casefold() not in MARKERS]
    return Cells(sheet, named, decimal, markers)


def _find_samples(
    sheet: Sheet, named: Named, options: ReadOptions, like: Precedent
) -> tuple[str, Flags, list[str]]:
    """Find the target, the rows that are samples, and the words that mark a missing target.

    The columns are then read afresh, so that the other rows have no say in what they are.
    """
    usual = like.decimal or ("comma" if sheet.separator == ";" else "point")
    with held() as notes:
        cells = _cells(sheet, named, options, like, usual)
        target = find_target(cells, roles.likely_count(cells, options))
        if markers := cells.reading(target).markers:
            names = _candidate_names(sheet, named, {target, named.id, named.weight, named.count})
            cells = _with_found_markers(cells, [*names, target], like)
        notes.clear()
    column = cells.column(target)
    has_classes = (
        True if target in named.categorical else False if target in named.numeric else None
    )
    is_sample = sample_rows(cells.sheet, column, has_classes)
    return target, is_sample, [text for text in markers if text not in column.texts]


def _candidate_names(sheet: Sheet, named: Named, taken: set[str | None]) -> list[str]:
    if named.attributes:
        wanted = set(named.attributes)
        return [name for name in sheet.columns if name in wanted]
    taken = taken | set(named.ignore)
    return [name for name in sheet.columns if name not in taken]


def _with_found_markers(cells: Cells, names: list[str], like: Precedent) -> Cells:
    found = (text for name in names for text in cells.markers_among_numbers(name))
    own = list(dict.fromkeys([*found, *cells.found_markers]))
    theirs = [text for text in like.markers if text.casefold() in MARKERS]
    cells = replace(cells, found_markers=own + theirs)
    if own:
        note(f"{cells.sheet.name}: {listed(own)} among numbers means missing (--categorical)")
    for name in names if cells.found_markers else ():
        if not cells.markers_among_numbers(name) and name not in cells.named.categorical:
            _note_markers_in_text(cells, name)
    return cells


def _note_markers_in_text(cells: Cells, name: str) -> None:
    for marker in cells.reading(name).markers:
        where = f"{cells.sheet.name}: {quoted(marker)} in column {quoted(name)}"
        if marker not in cells.column(name).texts:
            note(f"{where} means missing, as it does among numbers (--categorical)")
        elif marker in cells.found_markers:
            note(f"{where} is a value like any other (--missing)")


def _note_roles(sheet: Sheet, schema: Schema, named: Named) -> None:
    guesses = [
        f"{role} {quoted(name)} ({flags})"
        for role, name, given, flags in (
            ("target", schema.target, named.target, "--target"),
            ("IDs from", schema.id_column, named.id, "--id, --no-id"),
            ("counts from", schema.count_column, named.count or named.weight, "--no-weight"),
        )
        if name and not given
    ]
    if guesses:
        note(f"{sheet.name}: {', '.join(guesses)}")
