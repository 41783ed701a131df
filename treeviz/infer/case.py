"""A case is one row that a user gives: `--case "Outlook=Sunny, Wind=Weak"`, a dict or a Series."""

from collections.abc import Collection, Mapping

import pandas as pd

from treeviz.base.errors import TreevizError, quoted, suggestion
from treeviz.base.text import pairs_in
from treeviz.infer.new_rows import code_rows
from treeviz.read.formats.frames import as_pandas, columns_of
from treeviz.table.schema import UNSEEN, DecimalMark, Schema
from treeviz.table.sheet import Sheet, match_name
from treeviz.table.table import Table


def read_case(
    given: object, schema: Schema, other_columns: Collection[str], decimal: DecimalMark | None
) -> tuple[dict[str, object], Table]:
    """Return the cells, under the tree's own names, and a table of that one row.

    An attribute that is left out is missing. `other_columns` may be given, and are not used.
    """
    columns, unknown = [*schema.used_columns, *other_columns], []
    cells: dict[str, object] = {}
    for written, value in _pairs(as_pandas(given), schema, columns):
        if (name := match_name(str(written), schema.names)) is None:
            if not match_name(str(written), set(columns)):
                unknown.append(str(written))
        elif name in cells:
            raise TreevizError(f"--case gives {quoted(name)} twice.")
        elif not pd.api.types.is_scalar(value):
            raise TreevizError(f"--case is one row, so {quoted(name)} takes one value.")
        else:
            cells[name] = value
    absent = [name for name in schema.names if name not in cells]
    # Beside every attribute, a further name cannot be a misspelling of one.
    if unknown and absent:
        hint = suggestion(unknown[0], absent)
        raise TreevizError(f"--case names {quoted(unknown[0])}, which is no attribute. {hint}")
    if not cells:
        raise TreevizError(f"--case gives no attribute. {suggestion('', absent)}")
    sheet = Sheet.of("--case", columns_of("--case", pd.DataFrame([cells])))
    table = code_rows(sheet, schema, optional=absent, decimal=decimal)
    for at, attribute in enumerate(schema.attributes):
        if attribute.values is not None and table.column(at)[0] == UNSEEN:
            text = str(cells[attribute.name])
            hint = suggestion(text, attribute.values)
            raise sheet.error(f"{quoted(attribute.name)} has no value {quoted(text)}. {hint}")
    return cells, table


def _pairs(given: object, schema: Schema, columns: list[str]) -> list[tuple[object, object]]:
    if isinstance(given, pd.DataFrame):
        if len(given) != 1:
            raise TreevizError(f"a case is one row, and this DataFrame has {len(given):,}.")
        return [(name, cells.iloc[0]) for name, cells in given.items()]
    if isinstance(given, Mapping | pd.Series):
        return list(given.items())
    if not isinstance(given, str):
        raise TreevizError(f"--case takes text, a dict or a Series, not {type(given).__name__}.")
    first = schema.attributes[0]
    example = quoted(f"{first.name}={first.values[0] if first.values else 1}")
    pairs = pairs_in(given.strip().rstrip(",，"), columns, "--case", example)
    return [(name, value.strip()) for name, value in pairs]
