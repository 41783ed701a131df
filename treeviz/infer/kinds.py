"""These rules tell whether a column holds categories, measurements or names."""

import re

import numpy as np

from treeviz.base.segments import Array, Floats
from treeviz.base.text import folded
from treeviz.infer.numbers import NumberReading, read_numbers
from treeviz.read.numerals import numeral
from treeviz.table.column import Column
from treeviz.table.schema import MAX_CLASSES, MISSING, Attribute

FEW_VALUES = 5
MANY_VALUES = 20
_MOST_NUMBERED_CLASSES = 12
_ROWS_IN_A_CLASS = 5
_PERSONS_NAME = re.compile(r"((first|last|full|given|family)[ _-]?|sur)?name|姓名|名字|氏名")
_REMARKS = re.compile(r"remarks?|notes|comments?|备注|備註|備考|说明|說明")


def is_numbers(reading: NumberReading) -> bool:
    """Return whether all cells are numbers, or so many that the words need explaining."""
    if not reading.is_stray.any() or not len(reading.distinct):
        return len(reading.distinct) > 0
    counts = reading.column.counts()
    share_of_words = counts[reading.is_stray].sum() / counts[~reading.is_marker].sum()
    if len(reading.distinct) <= FEW_VALUES:
        # 2, 3, 4, 5more are categories, since they repeat. 20, 30, 40, 50, 33, unknown are not.
        are_measurements = share_of_words < 0.5 and names_the_rows(reading.column, None)
        return bool(are_measurements) or all(map(_has_a_decimal_mark, reading.strays))
    # Tickets such as 113803 and "PC 17599" are names, though most are numbers.
    are_names = reading.is_stray.sum() > FEW_VALUES and names_the_rows(reading.column, None)
    return bool(share_of_words <= 0.1 or (share_of_words < 0.5 and not are_names))


def _has_a_decimal_mark(text: str) -> bool:
    written = numeral(text)
    return bool(written and written.proves and written.digits == text)


def names_the_rows(column: Column, row_counts: Floats | None) -> bool:
    if not column.holds_numbers and len(column.values) <= MAX_CLASSES:
        # Yes, YES and yes do not make a short column's cells differ.
        column = column.renamed([folded(text) for text in column.texts])
    distinct = len(column.values)
    if distinct <= FEW_VALUES:
        return False
    counts = column.counts(row_counts)
    if distinct > MANY_VALUES:
        return bool(counts[counts <= 2].sum() > counts.sum() / 2)
    return bool(distinct >= 0.75 * counts.sum())


def is_headed_as_names(column: Column) -> bool:
    """A few values that repeat under such a header are kinds of thing, such as oak and elm."""
    could_be_names = len(column.values) > FEW_VALUES or column.is_unique
    return could_be_names and bool(_PERSONS_NAME.fullmatch(column.name.casefold()))


def is_ticked(column: Column, as_written: Column) -> bool:
    """Return whether a column has one value and blanks. `as_written` still has its ? cells."""
    return len(column.order or column.values) == 1 and not as_written.known.all()


def is_remarks(column: Column) -> bool:
    name = column.name.casefold()
    # In German and French, a full column of this name holds grades.
    is_note = name == "note" and (column.known.mean() < 0.5 or names_the_rows(column, None))
    return bool(is_note or _REMARKS.fullmatch(name)) and not is_numbers(read_numbers(column))


def is_coded(reading: NumberReading, row_counts: Floats | None) -> bool:
    """Return whether a column holds whole numbers that stand for a few categories."""
    distinct = len(reading.distinct)
    return (
        distinct <= FEW_VALUES
        and reading.is_whole
        and not (reading.is_stray.any() or reading.scale.dates)
        and distinct < reading.column.counts(row_counts).sum()
    )


def is_quantity(reading: NumberReading) -> bool:
    """Return whether a column holds numbers with a mean worth predicting, as dates do not."""
    return is_numbers(reading) and not reading.scale.dates


def could_be_classes(reading: NumberReading, row_counts: Floats | None) -> bool:
    if not is_quantity(reading):
        return not names_the_rows(reading.column, row_counts)
    distinct, cells = len(reading.distinct), reading.column.counts(row_counts).sum()
    most = max(2, min(_MOST_NUMBERED_CLASSES, cells / _ROWS_IN_A_CLASS))
    return reading.is_whole and (distinct <= most or is_coded(reading, row_counts))


def value_order(column: Column) -> Array | None:
    """Return the indexes that sort the values, if their order is declared or all are numbers."""
    if column.order is not None:
        declared = {text: index for index, text in enumerate(column.order)}
        ranks = [declared.get(text, len(declared)) for text in column.texts]
        return np.argsort(ranks, kind="stable")
    if any(map(str.isalpha, column.texts)):
        return None
    numbers = read_numbers(column).distinct
    return np.argsort(numbers, kind="stable") if len(numbers) == len(column.texts) else None


def categorical_attribute(column: Column, keeps_order: bool = True) -> tuple[Attribute, Array]:
    """Return an attribute with the values sorted, if they have an order, and each row's code.

    Without `keeps_order`, a binary split may still divide the values in any way.
    """
    if (order := value_order(column)) is None:
        return Attribute(column.name, tuple(column.texts)), column.codes
    values = tuple(column.texts[value] for value in order)
    codes = column.spread(np.argsort(order), MISSING, column.codes.dtype)
    return Attribute(column.name, values, is_ordered=keeps_order), codes
