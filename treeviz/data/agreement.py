"""Reading the two sides of a diff alike, where each alone would be guessed differently."""

from collections.abc import Sequence
from typing import TypeVar, cast

from treeviz.data.numbers import read_numbers
from treeviz.data.sheet import Sheet
from treeviz.data.table import Schema, Table
from treeviz.options import ReadOptions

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
) -> list[Options]:
    """Each table's options, amended to give it the other side's IDs and kinds of column."""
    others = [*fixed] or [table.schema for table in reversed(tables)]
    return [
        _amended(table, other, bool(fixed), tables, each)
        for table, other, each in zip(tables, others, options, strict=True)
    ]


def _amended(
    table: Table, other: Schema, is_fixed: bool, tables: Sequence[Table], options: Options
) -> Options:
    assert table.sheet is not None
    columns, amended = table.sheet.columns, {**options}
    ids = columns.get(other.id_column or "")
    if ids and ids.is_unique and not (table.schema.id_column or options["no_id"]):
        amended["id"] = None if ids.name == table.schema.target else ids.name
    theirs = {attribute.name: attribute.values is None for attribute in other.attributes}
    named = table.sheet.find_all([*options["numeric"], *options["categorical"]])
    for attribute in table.schema.attributes:
        name, is_numeric = attribute.name, attribute.values is None
        if theirs.get(name, is_numeric) == is_numeric or name in named:
            continue
        can_be_numeric = all(_is_all_numbers(each, name) for each in tables)
        if not is_numeric and can_be_numeric:
            amended["numeric"] = (*cast(Sequence[str], amended["numeric"]), name)
        elif is_numeric and (is_fixed or not can_be_numeric):
            amended["categorical"] = (*cast(Sequence[str], amended["categorical"]), name)
    return cast(Options, amended)


def _is_all_numbers(table: Table, name: str) -> bool:
    assert table.sheet is not None
    column = table.sheet.columns[name].without(table.schema.missing)
    return not read_numbers(column, table.sheet.decimal_comma).is_stray.any()
