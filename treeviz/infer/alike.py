"""The two sides of a diff are read alike, where each alone would be guessed differently."""

from dataclasses import replace
from math import isnan

from treeviz.base import notes
from treeviz.base.errors import TreevizError, listed, quoted
from treeviz.infer import kinds, missing
from treeviz.infer.columns import NamedColumns
from treeviz.infer.numbers import MARKERS, read_numbers
from treeviz.infer.spellings import without_zero_decimals
from treeviz.infer.training import Conventions, evidence, training_table
from treeviz.options.commands import BuildOptions
from treeviz.options.reading import ReadOptions
from treeviz.table.column import Column
from treeviz.table.scale import Scale
from treeviz.table.schema import Attribute, Schema
from treeviz.table.sheet import Sheet
from treeviz.table.table import Table


def read_like_tree(sheet: Sheet, tree: Schema, options: BuildOptions) -> Table:
    """Read a table as the tree's own was read, unless an option says otherwise."""
    sheet = _spelt_as(sheet, _columns_known_to(tree))
    reading = _with_columns_of(tree, sheet, _with_roles_of(tree, sheet, options))
    if not (options["fold_case"] or options["keep_case"]):
        reading["fold_case"], reading["keep_case"] = tree.fold_case, not tree.fold_case

    columns, numeric, categorical = dict(sheet.columns), [], []
    target = Attribute(tree.target, tree.classes or None, tree.target_scale)
    for attribute in (each for each in (*tree.attributes, target) if each.name in columns):
        name = attribute.name
        if attribute.values is not None:
            column = _with_missing_marked(columns[name], attribute.values, tree)
            if not column.holds_numbers:
                column = column.renamed(without_zero_decimals(column, tree.decimal_mark))
            columns[name] = _with_blanks_as(column, attribute.blank)
            categorical.append(name)
            continue
        columns[name] = _with_dates_in_order(columns[name], attribute.scale)
        if kinds.is_numbers(read_numbers(missing.without(columns[name], tree.missing, None))):
            numeric.append(name)
    sheet = replace(sheet, columns=columns)
    amended = _amended(sheet, reading, numeric, categorical)
    table = training_table(sheet, amended, _conventions_of(tree))
    # The tree's categories were named as such above, which must not free them from their order.
    ordered = {each.name for each in tree.attributes if each.is_ordered}
    ordered -= {*sheet.find_all(options["categorical"])}
    attributes = tuple(
        replace(each, is_ordered=kinds.has_order(columns[each.name]))
        if each.name in ordered
        else each
        for each in table.schema.attributes
    )
    return replace(table, schema=replace(table.schema, attributes=attributes))


def _columns_known_to(tree: Schema) -> list[str]:
    roles = filter(None, (tree.target, tree.id_column, tree.weight_column, tree.count_column))
    return [*(tree.left_out or ()), *tree.names, *roles]


def _with_roles_of(tree: Schema, sheet: Sheet, options: BuildOptions) -> BuildOptions:
    """Give the columns the tree's roles. A role that the tree gave to none is not guessed."""
    given = [options["target"], options["id"], options["weight"], options["count"]]
    taken = {sheet.find(name) for name in given if name} | {*sheet.find_all(options["ignore"])}

    def free(name: str | None, is_refused: bool) -> str | None:
        return name if name in sheet.columns and name not in taken and not is_refused else None

    if not options["target"] and tree.target not in sheet.columns:
        raise TreevizError(
            f"{sheet.name} has no column {quoted(tree.target)}, which the tree predicts. "
            "If the file needs a flag such as --sheet or --no-header, give it here too."
        )
    roles = options.copy()
    roles["target"] = options["target"] or tree.target
    roles["id"] = options["id"] or free(tree.id_column, options["no_id"])
    roles["weight"] = options["weight"] or free(tree.weight_column, options["no_weight"])
    roles["count"] = options["count"] or free(tree.count_column, options["no_weight"])
    roles["no_id"] = not roles["id"]
    roles["no_weight"] = not (roles["weight"] or roles["count"])
    return roles


def _with_columns_of(tree: Schema, sheet: Sheet, options: BuildOptions) -> ReadOptions:
    """Leave out what the tree left out. If it has no record of that, leave out all it lacks."""
    if options["attributes"]:
        return options
    roles = [options["target"], options["weight"], options["count"]]
    taken = {*sheet.find_all([*filter(None, roles), *options["ignore"]])}
    asked_for = [*options["numeric"], *options["categorical"], *options["prefer"]]
    wanted = {*tree.names, *sheet.find_all(asked_for), sheet.match(options["root"] or "")} - {None}
    ids = options["id"] and sheet.find(options["id"])
    if ids and ids not in wanted:
        taken.add(ids)
    free = [name for name in sheet.columns if name not in taken]
    if wanted.isdisjoint(free):
        raise TreevizError(
            f"{sheet.name} has none of the tree's attributes, {listed(tree.names)}. "
            "To grow it on other columns, name them with --attributes."
        )
    known = set(free if tree.left_out is None else _columns_known_to(tree))
    others = [name for name in free if name in known and name not in wanted]
    if others:
        log = notes.warn if tree.left_out is None else notes.note
        log(f"{sheet.name}: left out {listed(others)}, which the tree lacks (--attributes)")
    chosen = options.copy()
    # An added column is not asked for by name, so that names and remarks are still set aside.
    if ids in wanted or known.issuperset(free):
        chosen["attributes"] = [name for name in free if name not in others]
    chosen["ignore"] = (*options["ignore"], *others)
    return chosen


def _with_missing_marked(column: Column, values: tuple[str, ...], tree: Schema) -> Column:
    """Mark the tree's missing words as ?, since NA may be missing here but a value elsewhere."""
    markers = set(tree.missing) - set(values)
    if column.holds_numbers or markers.isdisjoint(column.texts):
        return column
    return column.renamed(["?" if text in markers else text for text in column.texts])


def _with_blanks_as(column: Column, value: str | None) -> Column:
    """Make the blanks this value, or missing, whatever would be guessed about them."""
    is_ticked = len(set(column.texts) - {"?"}) == 1
    if column.known.all() or is_ticked == bool(value):
        return column
    return column.filled(~column.known, value or "?")


def _with_dates_in_order(column: Column, scale: Scale) -> Column:
    """Where no date shows whether the day or the month is first, the tree's order holds."""
    if not scale.date_order or read_numbers(column).scale.date_order:
        return column
    days = zip(column.texts, read_numbers(column, scale).numbers.tolist(), strict=True)
    return column.renamed([text if isnan(day) else scale.text(day) for text, day in days])


def read_alike(old: Sheet, new: Sheet, options: ReadOptions) -> list[Table]:
    """Read two tables with the same kinds of column, missing markers and notation."""
    sheets = [_spelt_as(old, list(new.columns)), new]
    marks = [evidence(sheet, NamedColumns.of(sheet, options), options).proven for sheet in sheets]
    with notes.held() as first_notes:
        tables = [
            training_table(sheet, options, Conventions(theirs))
            for sheet, theirs in zip(sheets, reversed(marks), strict=True)
        ]
        pairs = [(tables[0], tables[1]), (tables[1], tables[0])]
        each = [_agreeing(table, other, options) for table, other in pairs]
        gaps = [_ticked_here_alone(table.schema, other.schema) for table, other in pairs]
        are_read_alike = each == [options, options] and not any(gaps)
        if are_read_alike and _have_same_meanings(*(table.schema for table in tables)):
            return tables
        first_notes.clear()
    notes.note("columns that would be guessed differently are read alike on both sides")
    markers = tuple(text for table in tables for text in _found_markers(table.schema))
    old, new = map(_with_blanks_missing, sheets, gaps)
    after = training_table(new, each[1], Conventions(marks[0], markers))
    like_new = replace(_conventions_of(after.schema), markers=markers)
    return [training_table(old, each[0], like_new), after]


def _ticked_here_alone(schema: Schema, other: Schema) -> list[str]:
    """Return the columns of one value and blanks that have more values on the other side."""
    varied = {a.name for a in other.attributes if not a.blank and len(a.values or ()) != 1}
    return [each.name for each in schema.attributes if each.blank and each.name in varied]


def _with_blanks_missing(sheet: Sheet, names: list[str]) -> Sheet:
    marked = {name: _with_blanks_as(sheet.columns[name], None) for name in names}
    return replace(sheet, columns=sheet.columns | marked)


def _spelt_as(sheet: Sheet, names: list[str]) -> Sheet:
    """Rename each column whose name differs from one of `names` only in case or spacing."""
    theirs = {sheet.match(name): name for name in names} | {name: name for name in names}
    columns = [replace(each, name=theirs.get(name, name)) for name, each in sheet.columns.items()]
    return replace(sheet, columns={column.name: column for column in columns})


def _conventions_of(schema: Schema) -> Conventions:
    scales = {each.name: each.scale for each in schema.attributes if each.values is None}
    return Conventions(schema.decimal_mark, schema.missing, scales)


def _found_markers(schema: Schema) -> set[str]:
    return {text for text in schema.missing if text.casefold() in MARKERS}


def _have_same_meanings(one: Schema, other: Schema) -> bool:
    ours, theirs = _conventions_of(one).scales, _conventions_of(other).scales
    return _found_markers(one) == _found_markers(other) and all(
        ours[name].percent == theirs[name].percent
        for name in ours.keys() & theirs.keys()
        if "%" in ours[name].unit + theirs[name].unit
    )


def _kinds(schema: Schema) -> dict[str, bool]:
    """Return whether each attribute, and the target, is numeric."""
    attributes = {attribute.name: attribute.values is None for attribute in schema.attributes}
    return attributes | {schema.target: schema.is_regression}


def _agreeing(table: Table, other: Table, options: ReadOptions) -> ReadOptions:
    """Return the options with which a table is read as the other is."""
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
