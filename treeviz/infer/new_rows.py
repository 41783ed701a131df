"""Rows to predict or validate on are coded by a tree's schema, with nothing guessed again."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from treeviz.base.errors import TreevizError, listed, quoted
from treeviz.base.notes import warn
from treeviz.base.segments import Array, Floats
from treeviz.infer import missing, notation, roles
from treeviz.infer.columns import NamedColumns, roles_in
from treeviz.infer.numbers import read_numbers
from treeviz.infer.samples import sample_rows, totals_with_no_target
from treeviz.infer.spellings import spelling_key, without_zero_decimals
from treeviz.options.declarations import ReadOptions
from treeviz.read.numerals import is_number
from treeviz.table.column import Column
from treeviz.table.scale import Scale
from treeviz.table.schema import MISSING, UNSEEN, Attribute, DecimalMark, Schema
from treeviz.table.sheet import Sheet
from treeviz.table.table import Samples, Table

_MADE_BY_A_STEP = (
    " If a step of a pipeline makes it, as PCA does, give rows that have that step's outputs. "
    "build and evaluate take raw rows, with the pipeline itself as the model."
)
_TRUTHS = {"false": "0", "true": "1"}


def code_rows(
    sheet: Sheet, schema: Schema, optional: Collection[str] = (), decimal: DecimalMark | None = None
) -> Table:
    """Code the rows. Only the target and `optional` attributes may be absent, as if missing."""
    sheet = _with_notation(sheet, schema, decimal)
    absent = Column("", np.full(len(sheet), MISSING), np.empty(0, dtype=object))
    # Only a model that was fitted elsewhere takes truths as numbers.
    advice = _MADE_BY_A_STEP if schema.truths_are_numbers else ""

    def cells(name: str, is_optional: bool) -> Column:
        found = sheet.match(name) if is_optional else sheet.find(name, advice)
        return sheet.columns[found] if found else absent

    def numbers(column: Column, scale: Scale, advice: str) -> Floats:
        if schema.truths_are_numbers and not column.holds_numbers:
            column = column.renamed([_TRUTHS.get(text.lower(), text) for text in column.texts])
        column = missing.without(column, schema.missing, schema.decimal_mark)
        return read_numbers(column, scale).per_row(sheet, advice)

    columns = []
    for attribute in schema.attributes:
        column = cells(attribute.name, attribute.name in optional)
        if attribute.values is None:
            cause = "The tree compares it with a threshold."
            columns.append(numbers(column, attribute.scale, cause))
            _check_lowest(sheet, attribute, columns[-1])
        else:
            columns.append(_codes(column, attribute.values, schema))
            # An absent column says nothing of whether it would be ticked.
            if attribute.blank is not None and column is not absent:
                columns[-1][~column.known] = attribute.values.index(attribute.blank)
    target, targets = cells(schema.target, True), None
    if not any(name.startswith("??") or name == "？" for name in schema.classes):
        target = missing.without_question_marks(target)
    if schema.is_regression:
        targets = numbers(target, schema.target_scale, "The tree predicts a number.")
        classes = np.where(np.isnan(targets), MISSING, 0)
    else:
        classes = _codes(target, schema.classes, schema)
    # A row with no target is not scored, so it may leave its weight and its count blank.
    named = roles_in(sheet, schema)
    weights, counts = roles.row_weights(sheet, named["weight"], named["count"], classes != MISSING)
    samples = Samples(sheet.row_numbers, classes, weights, targets, counts)
    return Table.of(schema, samples, columns, sheet)


def validation_table(sheet: Sheet, schema: Schema, decimal: DecimalMark | None = None) -> Table:
    """Code the rows that are samples, which leaves out totals and those with no target."""
    sheet = _with_notation(sheet, schema, decimal)
    is_sample = sample_rows(sheet, _target(sheet, schema), not schema.is_regression)
    table = code_rows(sheet.take(is_sample), schema)
    if not table.samples.weights[table.samples.classes != UNSEEN].any():
        wanted = f"one of the classes {listed(schema.classes)}" if schema.classes else "any weight"
        raise sheet.error(f"no row has {wanted}.")
    return table


def other_samples(sheet: Sheet, schema: Schema, options: ReadOptions) -> Table:
    """Code rows to show on a tree that grew on others. They keep their IDs, and any new class."""
    sheet, schema = _with_options(sheet, schema, options)
    if not sheet.match(schema.target):
        raise TreevizError(
            f"{sheet.name} has no column {quoted(schema.target)}, which the tree predicts. Without "
            "it, evaluate --model gives each leaf's share of the rows, and predict its answers."
        )
    table = validation_table(sheet, schema)
    assert table.sheet is not None
    has_weight = roles.rows_with_weight(table.sheet, schema.weight_column, schema.count_column)
    sheet, table = table.sheet.take(has_weight), table.take(np.flatnonzero(has_weight))
    classes = table.samples.classes
    new = sheet.columns[sheet.find(schema.target)].take(classes == UNSEEN)
    classes[classes == UNSEEN] = len(schema.classes) + new.codes.astype(classes.dtype)
    if new.texts:
        warn(f"{sheet.name}: the tree never answers {listed(new.texts)}, which it did not grow on")
    id_column = roles.sound_ids(sheet, schema.id_column)
    schema = replace(schema, classes=(*schema.classes, *new.texts), id_column=id_column)
    samples = replace(table.samples, ids=roles.sample_ids(sheet, id_column))
    used = set(map(sheet.match, schema.used_columns))
    ignored = tuple(name for name in sheet.columns if name not in used)
    return replace(table, schema=schema, samples=samples, sheet=sheet, ignored=ignored)


def rows_to_score(sheet: Sheet, schema: Schema, options: ReadOptions) -> Table:
    """Code rows to evaluate a tree on. Those with no target are kept, but not totals and notes."""
    sheet, schema = _with_options(sheet, schema, options)
    is_kept = np.full(len(sheet), True)
    if sheet.match(schema.target):
        target = missing.without_question_marks(_target(sheet, schema))
        if (has_target := target.known).any():
            judged = sheet.take(has_target), target.take(has_target)
            is_kept[has_target] = sample_rows(*judged, not schema.is_regression)
        is_kept &= ~totals_with_no_target(sheet, target)
    sheet = sheet.take(is_kept)
    rows = code_rows(sheet, schema)
    classes = rows.samples.classes
    is_note = (classes < 0) & (rows.codes < 0).all(axis=0) & np.isnan(rows.numbers).all(axis=0)
    # Above the foot of the table, such a row has new values, which monitoring must count.
    is_note = np.logical_and.accumulate(is_note[::-1])[::-1]
    sheet.warn_of_rows(is_note, "with no value that the tree knows")
    rows = rows.take(np.flatnonzero(~is_note & (rows.samples.weights > 0)))
    if not len(rows.samples):
        raise TreevizError(f"{sheet.name} has no row to pass down the tree.")
    if others := np.count_nonzero(rows.samples.classes == UNSEEN):
        known = f"one of the tree's classes, {listed(schema.classes)}"
        if rows.samples.classes.max() < 0:
            raise sheet.error(f"no row's {quoted(schema.target)} is {known}.")
        warn(f"{sheet.name}: in {others} row(s), {quoted(schema.target)} is not {known}")
    return rows


def _with_options(sheet: Sheet, schema: Schema, options: ReadOptions) -> tuple[Sheet, Schema]:
    """The tree declares each role, as a file's header does, so the user's options come first."""
    own = roles_in(sheet, schema)
    named = NamedColumns.of(sheet.declaring(own), options)
    weight, count = named.weight, named.count
    # --weight Freq names counts here if it did when the tree grew.
    if weight == own["count"] and not count:
        weight, count = None, weight
    markers = missing.given_markers(options["missing"], sheet, schema.decimal_mark)
    schema = replace(
        schema,
        target=sheet.find(options["target"]) if options["target"] else schema.target,
        id_column=named.id,
        weight_column=weight,
        count_column=count,
        missing=tuple(dict.fromkeys([*schema.missing, *markers])),
    )
    return _with_notation(sheet.declaring({"weight": weight}), schema, options["decimal"]), schema


def _target(sheet: Sheet, schema: Schema) -> Column:
    """Return the target's column, in which the cells that mean missing are so."""
    markers = [text for text in schema.missing if text not in schema.classes]
    target = missing.without(sheet.columns[sheet.find(schema.target)], markers, schema.decimal_mark)
    return target.keeping(~read_numbers(target).is_marker) if schema.is_regression else target


def _check_lowest(sheet: Sheet, attribute: Attribute, numbers: Floats) -> None:
    if attribute.lowest is not None and (is_below := numbers < attribute.lowest).any():
        row = int(is_below.argmax())
        raise TreevizError(
            f"{sheet.name}, row {sheet.row_numbers[row]}: {attribute.scale.text(numbers[row])} in "
            f"column {quoted(attribute.name)} is below {attribute.scale.text(attribute.lowest)}, "
            "and the model takes its logarithm or root. Correct the cell, or leave it empty."
        )


def _with_notation(sheet: Sheet, schema: Schema, given: DecimalMark | None) -> Sheet:
    """Rows use the tree's notation, unless their own cells prove another."""
    numeric = [each.name for each in schema.attributes if each.values is None]
    numeric += [schema.weight_column or "", schema.count_column or ""]
    numeric += [schema.target if schema.is_regression else ""]
    labels = {*schema.names, schema.target, schema.id_column or ""} - set(numeric)
    unused = sheet.columns.keys() - set(map(sheet.match, numeric))
    clues = notation.clues_in(sheet, set(map(sheet.match, labels)), unused, schema.missing)
    usual = schema.decimal_mark
    if schema.decimal is None:
        has_commas = any("," in clue.cell for clue in clues if not clue.proves)
        usual = "comma" if has_commas and sheet.separator == ";" else "point"
    return notation.decided(sheet, clues, given, usual)[0]


def _codes(column: Column, values: tuple[str, ...], schema: Schema) -> Array:
    exact = dict.fromkeys(schema.missing, MISSING) | {text: at for at, text in enumerate(values)}
    spelled, truths = spelling_key(schema.fold_case), _TRUTHS if schema.truths_are_numbers else {}

    def key(text: str) -> str:
        return truths.get(text.lower()) or spelled(text)

    alike = {key(text): at for at, text in enumerate(values)}

    def codes_of(cells: Column) -> Array:
        codes = [exact.get(text, alike.get(key(text), UNSEEN)) for text in cells.texts]
        return cells.spread(codes, MISSING, np.int32)

    codes = codes_of(column)
    if (codes == UNSEEN).any():
        shortened = without_zero_decimals(column, schema.decimal_mark and column.decimal)
        codes = np.where(codes == UNSEEN, codes_of(shortened), codes)
        codes = np.where(codes == UNSEEN, _codes_by_number(column, values, schema), codes)
    return codes


def _codes_by_number(column: Column, values: tuple[str, ...], schema: Schema) -> Array | int:
    """Categories of dates or whole numbers match in any notation: 1.500, 1,500 or 1500."""
    known = read_numbers(replace(Column.of_texts("", values), decimal=schema.decimal_mark))
    has_padding = any(text.startswith("0") and text != "0" and is_number(text) for text in values)
    is_exact = known.is_whole or known.scale.dates
    if len(known.distinct) < len(values) or not is_exact or has_padding:
        return UNSEEN
    indexes = {number: at for at, number in enumerate(known.numbers.tolist())}
    numbers = read_numbers(column, known.scale).numbers.tolist()
    return column.spread([indexes.get(each, UNSEEN) for each in numbers], MISSING, np.int32)
