"""Reading the two sides of a diff alike, where each alone would be guessed differently."""

from collections.abc import Sequence
from dataclasses import replace
from typing import cast

from treeviz.base import notes
from treeviz.infer import kinds, missing
from treeviz.infer.named import Named
from treeviz.infer.numbers import MARKERS, read_numbers
from treeviz.infer.training import Precedent, evidence, training_table
from treeviz.options.reading import ReadOptions
from treeviz.read.sheet import Sheet
from treeviz.table.schema import Schema
from treeviz.table.table import Table


def tables_read_alike(
    sheets: Sequence[Sheet], fixed: Sequence[Schema], options: ReadOptions
) -> list[Table]:
    """The tables of a diff's sheets. `fixed` has the schema of each side that is already a tree."""
    if len(sheets) == 2:
        return _both(sheets[0], sheets[1], options)
    return [_like_tree(sheet, fixed[0], options) for sheet in sheets]


def _like_tree(sheet: Sheet, tree: Schema, options: ReadOptions) -> Table:
    """The table follows the tree, unless a flag says otherwise."""
    roles = {"target": tree.target, "id": tree.id_column, "weight": tree.weight_column}
    roles["count"] = tree.count_column
    sheet = _spelt_as(sheet, [*tree.names, *filter(None, roles.values())])
    followed: dict[str, object] = {
        role: name
        for role, name in roles.items()
        if name in sheet.columns and not options.get(role) and not options.get(f"no_{role}")
    }
    if options["no_weight"] or options["weight"]:
        followed.pop("count", None)
    followed["keep_case"] = options["keep_case"] or not (tree.fold_case or options["fold_case"])
    numeric, categorical = [], []
    for name, is_numeric in _kinds(tree).items():
        if name in sheet.columns:
            reading = read_numbers(missing.without(sheet.columns[name], tree.missing, None))
            if is_numeric and kinds.is_numbers(reading):
                numeric.append(name)
            elif not is_numeric and (kinds.is_numbers(reading) or not reading.is_marker.any()):
                categorical.append(name)
    options = _amended(sheet, cast(ReadOptions, {**options, **followed}), numeric, categorical)
    return training_table(sheet, options, _precedent(tree))


def _both(old: Sheet, new: Sheet, options: ReadOptions) -> list[Table]:
    sheets = [_spelt_as(old, list(new.columns)), new]
    marks = [evidence(sheet, Named.of(sheet, options), options).proven for sheet in sheets]
    with notes.held() as first_notes:
        tables = [
            training_table(sheet, options, Precedent(theirs))
            for sheet, theirs in zip(sheets, reversed(marks), strict=True)
        ]
        pairs = [(tables[0], tables[1]), (tables[1], tables[0])]
        each = [_agreeing(table, other, options) for table, other in pairs]
        if each == [options, options] and _have_same_meanings(*(t.schema for t in tables)):
            return tables
        first_notes.clear()
    notes.note("columns that would be guessed differently are read alike on both sides")
    markers = tuple(text for table in tables for text in _found_markers(table.schema))
    after = training_table(new, each[1], Precedent(marks[0], markers))
    like_new = replace(_precedent(after.schema), markers=markers)
    return [training_table(sheets[0], each[0], like_new), after]


def _spelt_as(sheet: Sheet, names: list[str]) -> Sheet:
    """With the other side's spelling of each name that differs only in letter case or spacing."""
    theirs = {sheet.match(name): name for name in names} | {name: name for name in names}
    columns = [replace(each, name=theirs.get(name, name)) for name, each in sheet.columns.items()]
    return replace(sheet, columns={column.name: column for column in columns})


def _precedent(schema: Schema) -> Precedent:
    scales = {each.name: each.scale for each in schema.attributes if each.values is None}
    return Precedent(schema.decimal_mark, schema.missing, scales)


def _found_markers(schema: Schema) -> set[str]:
    return {text for text in schema.missing if text.casefold() in MARKERS}


def _have_same_meanings(one: Schema, other: Schema) -> bool:
    ours, theirs = _precedent(one).scales, _precedent(other).scales
    return _found_markers(one) == _found_markers(other) and all(
        ours[name].percent == theirs[name].percent
        for name in ours.keys() & theirs.keys()
        if "%" in ours[name].unit + theirs[name].unit
    )


def _kinds(schema: Schema) -> dict[str, bool]:
    """Whether each attribute, and the target, is numeric."""
    attributes = {attribute.name: attribute.values is None for attribute in schema.attributes}
    return attributes | {schema.target: schema.is_regression}


def _agreeing(table: Table, other: Table, options: ReadOptions) -> ReadOptions:
    """The options with which a table is read as the other is."""
    assert table.sheet is not None
    theirs, numeric, categorical = _kinds(other.schema), [], []
    for name, is_numeric in _kinds(table.schema).items():
        if theirs.get(name, is_numeric) != is_numeric:
            can_be_numeric = _is_all_numbers(table, name) and _is_all_numbers(other, name)
            if can_be_numeric and not is_numeric:
                numeric.append(name)
            elif is_numeric and not can_be_numeric:
                categorical.append(name)
    options = _amended(table.sheet, options, numeric, categorical)
    # A column that may hold people's names on one side may on the other too.
    options["ignore"] = (*options["ignore"], *sorted({*table.schema.names} & {*other.set_aside}))
    ids = table.sheet.columns.get(other.schema.id_column or "")
    has_no_ids = not (table.schema.id_column or options["no_id"])
    if ids and ids.is_unique and has_no_ids and ids.name != table.schema.target:
        options["id"] = ids.name
    return options


def _amended(
    sheet: Sheet, options: ReadOptions, numeric: list[str], categorical: list[str]
) -> ReadOptions:
    named = sheet.find_all([*options["numeric"], *options["categorical"]])
    amended = options.copy()
    amended["numeric"] = (*options["numeric"], *(n for n in numeric if n not in named))
    amended["categorical"] = (*options["categorical"], *(n for n in categorical if n not in named))
    return amended


def _is_all_numbers(table: Table, name: str) -> bool:
    assert table.sheet is not None
    schema = table.schema
    column = missing.without(table.sheet.columns[name], schema.missing, schema.decimal_mark)
    return not read_numbers(column).is_stray.any()
