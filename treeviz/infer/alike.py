"""The two sides of a diff are read alike, where each alone would be guessed differently.

A schema is declared on a sheet, as an ARFF header is, so that the user's options come first.
"""

from dataclasses import replace

from treeviz.base import notes
from treeviz.base.errors import listed, quoted
from treeviz.infer import kinds, missing, notation
from treeviz.infer.columns import NamedColumns, notation_clues, roles_in
from treeviz.infer.numbers import NumberReading, read_numbers
from treeviz.infer.spellings import without_zero_decimals
from treeviz.infer.training import training_table
from treeviz.options.declarations import BuildOptions, ReadOptions
from treeviz.table.column import Column
from treeviz.table.schema import Attribute, Schema
from treeviz.table.sheet import Sheet
from treeviz.table.table import Table


def read_like_tree(sheet: Sheet, tree: Schema, options: BuildOptions) -> Table:
    """Read a table as the tree's own was read, unless an option says otherwise."""
    sheet = _spelt_as(sheet, [*(tree.left_out or ()), *tree.used_columns])
    if not options["target"] and tree.target not in sheet.columns:
        raise sheet.error(
            f"there is no column {quoted(tree.target)}, which the tree predicts. "
            "If the file needs a flag such as --sheet or --no-header, give it here too."
        )
    shared = {each.name: each for each in _with_target(tree) if each.name in sheet.columns}
    sheet = sheet.with_columns(_like(sheet.columns[name], shared[name], tree) for name in shared)
    numeric = [name for name in sheet.declared.get("numeric", ()) if name not in shared]
    categorical = [name for name in sheet.declared.get("categorical", ()) if name not in shared]
    for name, attribute in shared.items():
        if attribute.values is not None:
            categorical.append(name)
        elif kinds.is_numbers(_reading(sheet, name, tree)):
            numeric.append(name)
    declared = ReadOptions(numeric=numeric, categorical=categorical, missing=tree.missing)
    sheet = sheet.declaring(declared | roles_in(sheet, tree) | {"decimal": tree.decimal_mark})
    table = training_table(sheet, _options_like(tree, sheet, options))
    # The tree's categories were declared as such above, which must not free them from their order.
    freed, marks = sheet.find_all(options["categorical"]), table.schema.missing

    def is_ordered(name: str) -> bool:
        was_ordered = name in shared and shared[name].is_ordered and name not in freed
        return was_ordered and kinds.value_order(sheet.columns[name].without(marks)) is not None

    attributes = tuple(
        replace(each, is_ordered=True) if each.values and is_ordered(each.name) else each
        for each in table.schema.attributes
    )
    return replace(table, schema=replace(table.schema, attributes=attributes))


def _like(column: Column, attribute: Attribute, tree: Schema) -> Column:
    """Make a column's cells mean what they did for the tree, whatever would be guessed of them."""
    if attribute.values is None:
        return replace(column, scale=attribute.scale)
    # NA may be missing in this column, but a value in another.
    column = column.marked_missing(set(tree.missing).difference(attribute.values))
    column = without_zero_decimals(column, tree.decimal_mark)
    # A file of text does not say how a DataFrame's categories were ordered.
    if attribute.is_ordered and not column.order and {*column.texts} <= {*attribute.values, "?"}:
        column = replace(column, order=attribute.values)
    seems_ticked = len(set(column.texts) - {"?"}) == 1
    if column.known.all() or seems_ticked == bool(attribute.blank):
        return column
    return column.filled(~column.known, attribute.blank or "?")


def _options_like(tree: Schema, sheet: Sheet, given: BuildOptions) -> ReadOptions:
    """Leave out what the tree left out. If it has no record of that, leave out all it lacks."""
    named, options = NamedColumns.of(sheet, given), given.copy()
    # A role that the tree gave to no column is not guessed.
    options["no_id"] = not named.id
    options["no_weight"] = not (named.weight or named.count)
    if not (given["fold_case"] or given["keep_case"]):
        options["fold_case"], options["keep_case"] = tree.fold_case, not tree.fold_case
    if given["attributes"]:
        return options
    asked_for = sheet.find_all([*given["numeric"], *given["categorical"], *given["prefer"]])
    wanted = {*tree.names, *asked_for, sheet.match(given["root"] or "")}
    free = named.candidates(sheet, {named.id} - wanted)
    if wanted.isdisjoint(free):
        raise sheet.error(
            f"it has none of the tree's attributes, {listed(tree.names)}. "
            "To grow it on other columns, name them with --attributes."
        )
    known = set(free if tree.left_out is None else [*tree.left_out, *tree.used_columns])
    if others := [name for name in free if name in known and name not in wanted]:
        log = notes.warn if tree.left_out is None else notes.note
        log(f"{sheet.name}: left out {listed(others)}, which the tree lacks (--attributes)")
    options["ignore"] = (*given["ignore"], *others)
    if named.id in free:
        options["id"] = named.id
        options["attributes"] = list(set(free).difference(others))
    return options


def read_alike(old: Sheet, new: Sheet, options: BuildOptions) -> list[Table]:
    """Read two tables with the same IDs, kinds of column, missing markers and notation."""
    old = _spelt_as(old, list(new.columns))
    tables = []
    for sheet, other in ((old, new), (new, old)):
        mark = notation.proven(notation_clues(other, NamedColumns.of(other, options), options))
        tables.append(training_table(sheet.declaring({"decimal": mark}), options))
    schemas = [_agreeing(*tables), _agreeing(*tables[::-1])]
    if schemas == [table.schema for table in tables]:
        return tables
    notes.note("columns that would be guessed differently are read alike on both sides")
    with notes.held() as repeated:
        tables = [
            read_like_tree(old, schemas[0], options),
            read_like_tree(new, schemas[1], options),
        ]
        repeated.clear()
    return tables


def _agreeing(table: Table, other: Table) -> Schema:
    """Return a table's schema, changed where it gives way to the other's."""
    schema, sheet, other_sheet = table.schema, table.sheet, other.sheet
    assert sheet is not None and other_sheet is not None
    counterparts = {each.name: each for each in _with_target(other.schema)}

    def agreed(ours: Attribute) -> Attribute:
        name, theirs = ours.name, counterparts.get(ours.name, ours)
        if (ours.values is None) != (theirs.values is None):
            readings = _reading(sheet, name, schema), _reading(other_sheet, name, other.schema)
            has_words = any(reading.strays for reading in readings)
            return replace(ours, values=(ours.values or theirs.values) if has_words else None)
        if ours.values is None or theirs.values is None:
            lacks_signs = "%" in theirs.scale.unit and ours.scale.percent != theirs.scale.percent
            return theirs if lacks_signs else ours
        markers = missing.markers_in_text(other.schema.missing, sheet.columns[name])
        values = tuple(each for each in ours.values if each in theirs.values or each not in markers)
        may_be_ticked = theirs.blank or len(theirs.values) == 1
        return replace(ours, values=values, blank=ours.blank if may_be_ticked else None)

    *attributes, target = map(agreed, _with_target(schema))
    ids = sheet.columns.get(other.schema.id_column or "")
    has_their_ids = ids and ids.is_unique and not schema.id_column and ids.name != target.name
    id_column = other.schema.id_column if has_their_ids else schema.id_column
    # A column that may hold people's names on one side may on the other too.
    set_aside = set(other.schema.left_out or ()).difference(other.ignored)
    left_out = (*(schema.left_out or ()), *sorted(set_aside))
    return replace(
        schema,
        classes=target.values or (),
        attributes=tuple(each for each in attributes if each.name not in (*left_out, id_column)),
        id_column=id_column,
        missing=tuple(dict.fromkeys(schema.missing + other.schema.missing)),
        left_out=left_out,
    )


def _with_target(schema: Schema) -> list[Attribute]:
    target = Attribute(schema.target, schema.classes or None, schema.target_scale)
    return [*schema.attributes, replace(target, is_ordered=schema.has_declared_classes)]


def _reading(sheet: Sheet, name: str, schema: Schema) -> NumberReading:
    return read_numbers(missing.without(sheet.columns[name], schema.missing, schema.decimal_mark))


def _spelt_as(sheet: Sheet, names: list[str]) -> Sheet:
    """Rename each column whose name differs from one of `names` only in case or spacing."""
    loose = {sheet.match(name) or "": name for name in names}
    return sheet.renamed(loose | {name: name for name in names})
