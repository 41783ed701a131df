"""Reading the two sides of a diff alike, where each alone would be guessed differently."""

from collections.abc import Sequence
from typing import TypeVar, cast

from treeviz.infer.numbers import read_numbers
from treeviz.options.reading import ReadOptions
from treeviz.read.sheet import Sheet
from treeviz.table.schema import Schema
from treeviz.table.table import Table

Options = TypeVar("Options", bound=ReadOptions)


def following(schema: Schema, sheet: Sheet, options: Options) -> Options:
    """Give a table's columns the roles that they have in a tree, unless a flag says otherwise."""
    roles = {"target": schema.target, "id": schema.id_column, "weight": schema.weight_column}
    return cast(
        Options,
        {**options}
        | {
            role: name
            for role, name in roles.items()
            if name in sheet.columns and not options.get(role) and not options.get(f"no_{role}")
        },
    )


def agreeing(
    tables: Sequence[Table], fixed: Sequence[Schema], options: Sequence[Options]
) -> list[dict[str, object]]:
    """For each table, the options to add so that it is read as the other side is."""
    others = [*fixed] or [table.schema for table in reversed(tables)]
    return [
        _same_ids(table, other, each) | _same_kinds(table, other, tables, each)
        for table, other, each in zip(tables, others, options, strict=True)
    ]


def _same_ids(table: Table, other: Schema, options: ReadOptions) -> dict[str, object]:
    assert table.sheet is not None
    ids, schema = table.sheet.columns.get(other.id_column or ""), table.schema
    is_free = not (schema.id_column or options["no_id"] or other.id_column == schema.target)
    return {"id": ids.name} if ids and ids.is_unique and is_free else {}


def _same_kinds(
    table: Table, other: Schema, tables: Sequence[Table], options: ReadOptions
) -> dict[str, object]:
    assert table.sheet is not None
    is_fixed = len(tables) == 1
    theirs = {attribute.name: attribute.values is None for attribute in other.attributes}
    named = table.sheet.find_all([*options["numeric"], *options["categorical"]])
    # A column that may hold people's names on one side may on the other too.
    set_aside = {name for each in tables for name in each.set_aside}
    ignore = [name for name in table.schema.names if name in set_aside]
    numeric, categorical = [], [name for name in table.set_aside if is_fixed and name in theirs]
    for attribute in table.schema.attributes:
        name, is_numeric = attribute.name, attribute.values is None
        if theirs.get(name, is_numeric) == is_numeric or name in named:
            continue
        can_be_numeric = all(_is_all_numbers(each, name) for each in tables)
        if not is_numeric and can_be_numeric:
            numeric.append(name)
        elif is_numeric and (is_fixed or not can_be_numeric):
            categorical.append(name)
    amended = {
        "ignore": ignore and (*options["ignore"], *ignore),
        "numeric": numeric and (*options["numeric"], *numeric),
        "categorical": categorical and (*options["categorical"], *categorical),
    }
    return {option: names for option, names in amended.items() if names}


def _is_all_numbers(table: Table, name: str) -> bool:
    assert table.sheet is not None
    column = table.sheet.columns[name].without(table.schema.missing)
    return not read_numbers(column).is_stray.any()
