"""Rows to predict or validate on, coded against a tree's schema with nothing guessed again."""

from collections.abc import Collection

import numpy as np

from treeviz.base.errors import TreevizError, listed
from treeviz.base.segments import Array
from treeviz.base.text import folded
from treeviz.infer import roles
from treeviz.infer.numbers import read_numbers
from treeviz.infer.training import with_known_target
from treeviz.read.column import Column
from treeviz.read.sheet import Sheet
from treeviz.table.schema import MISSING, UNSEEN, Schema
from treeviz.table.table import Samples, Table

# scikit-learn fits on boolean columns as numbers.
_TRUTHS = {"false": "0", "true": "1"}


def code_rows(sheet: Sheet, schema: Schema, optional: Collection[str] = ()) -> Table:
    """An absent target or `optional` attribute counts as missing; any other is an error."""
    blank = Column("", np.full(len(sheet), MISSING), np.empty(0, dtype=object))

    def cells(name: str, is_optional: bool) -> Column:
        found = sheet.match(name) if is_optional else sheet.find(name)
        return sheet.columns[found] if found else blank

    columns = []
    for attribute in schema.attributes:
        column = cells(attribute.name, attribute.name in optional)
        if attribute.values is None:
            column = column.without(schema.missing)
            if not column.holds_numbers:
                column = column.renamed([_TRUTHS.get(text.lower(), text) for text in column.texts])
            reading = read_numbers(column, sheet.decimal_comma)
            columns.append(reading.per_row(sheet, "The tree compares it with a threshold."))
        else:
            columns.append(_codes(column, attribute.values, schema))
    target, targets = cells(schema.target, True), None
    if schema.is_regression:
        reading = read_numbers(target.without(schema.missing), sheet.decimal_comma)
        targets = reading.per_row(sheet, "The tree predicts a number.")
        classes = np.where(np.isnan(targets), MISSING, 0)
    else:
        classes = _codes(target, schema.classes, schema)
    weights = roles.row_weights(sheet, schema.weight_column and sheet.match(schema.weight_column))
    return Table.of(schema, Samples(sheet.row_numbers, classes, weights, targets), columns, sheet)


def validation_table(sheet: Sheet, schema: Schema) -> Table:
    markers = [text for text in schema.missing if text not in schema.classes]
    sheet = with_known_target(sheet, sheet.find(schema.target), markers)
    table = code_rows(sheet, schema)
    if not table.samples.weights[table.samples.classes != UNSEEN].any():
        raise TreevizError(f"{sheet.name}: no row has one of the classes {listed(schema.classes)}.")
    return table


def _codes(column: Column, values: tuple[str, ...], schema: Schema) -> Array:
    exact = dict.fromkeys(schema.missing, MISSING) | {text: at for at, text in enumerate(values)}
    alike = {folded(text): at for at, text in enumerate(values) if schema.fold_case}
    codes = [exact.get(text, alike.get(folded(text), UNSEEN)) for text in column.texts]
    return column.spread(codes, MISSING, np.int32)
