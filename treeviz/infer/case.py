"""A case is one row that a user gives: `--case "Outlook=Sunny, Wind=Weak"`, a dict or a Series."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import pandas as pd

from treeviz.base.errors import TreevizError, quoted, suggestion
from treeviz.base.text import pairs_in
from treeviz.infer.new_rows import code_rows
from treeviz.read.formats.frames import as_pandas, columns_of
from treeviz.table.schema import UNSEEN, DecimalMark, Schema
from treeviz.table.sheet import Sheet, match_name
from treeviz.table.table import Table


@dataclass(frozen=True)
class Case:
    cells: dict[str, object]
    """The cells are those of the attributes that were given, under the tree's own names."""
    table: Table
    """The table holds this one row."""


def read_case(
    given: object,
    schema: Schema,
    other_columns: Collection[str] = (),
    decimal: DecimalMark | None = None,
) -> Case:
    """An attribute that is left out is missing. `other_columns` may be given, and are not used."""
    others = [*other_columns, *schema.used_columns]
    cells = _attributes(_pairs(given, schema, others), schema.names, others)
    columns = columns_of("--case", pd.DataFrame([cells]))
    sheet = Sheet.of("--case", columns)
    table = code_rows(sheet, schema, optional=schema.names, decimal=decimal)
    for at, attribute in enumerate(schema.attributes):
        if attribute.values is not None and table.column(at)[0] == UNSEEN:
            value = str(cells[attribute.name])
            raise TreevizError(
                f"--case: {quoted(attribute.name)} has no value {quoted(value)}. "
                + suggestion(value, attribute.values)
            )
    return Case(cells, table)


def _pairs(given: object, schema: Schema, others: list[str]) -> list[tuple[str, object]]:
    given = as_pandas(given)
    if isinstance(given, pd.DataFrame):
        if len(given) != 1:
            raise TreevizError(f"a case is one row, and this DataFrame has {len(given):,}.")
        return [(str(name), cells.iloc[0]) for name, cells in given.items()]
    if isinstance(given, Mapping | pd.Series):
        return [(str(name), value) for name, value in given.items()]
    if not isinstance(given, str):
        raise TreevizError(f"--case takes text, a dict or a Series, not {type(given).__name__}.")
    first = schema.attributes[0]
    example = quoted(f"{first.name}={first.values[0] if first.values else 1}")
    pairs = pairs_in(given.strip().rstrip(",，"), others, "--case", example)
    return [(name, value.strip()) for name, value in pairs]


def _attributes(
    pairs: list[tuple[str, object]], names: list[str], others: list[str]
) -> dict[str, object]:
    cells: dict[str, object] = {}
    unknown = []
    for written, value in pairs:
        name = match_name(written, names)
        if name in cells:
            raise TreevizError(f"--case gives {quoted(name)} twice.")
        if name is not None and not pd.api.types.is_scalar(value):
            raise TreevizError(f"--case is one row, so {quoted(name)} takes one value.")
        if name is not None:
            cells[name] = value
        elif match_name(written, others) is None:
            unknown.append(written)
    # Beside every attribute, a further name cannot be a misspelling of one.
    if unknown and len(cells) < len(names):
        hint = suggestion(unknown[0], [name for name in names if name not in cells])
        raise TreevizError(f"--case names {quoted(unknown[0])}, which is no attribute. {hint}")
    if not cells:
        raise TreevizError(f"--case gives no attribute. {suggestion('', names)}")
    return cells
