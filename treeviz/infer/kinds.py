"""Whether a column holds categories, measurements or names."""

import numpy as np

from treeviz.base.segments import Array, Floats
from treeviz.infer.numbers import FEW_VALUES, Reading
from treeviz.read.column import Column
from treeviz.table.schema import MISSING, Attribute

_MANY_VALUES = 20


def known_cells(column: Column, repeats: Floats | None) -> float:
    """How many cells have a value, where a row of a frequency table stands for several."""
    return float(column.known.sum() if repeats is None else repeats[column.known].sum())


def names_the_rows(column: Column, repeats: Floats | None) -> bool:
    distinct, cells = len(column.values), known_cells(column, repeats)
    return FEW_VALUES < distinct == cells or distinct > max(_MANY_VALUES, cells / 2)


def is_coded(reading: Reading, repeats: Floats | None) -> bool:
    """Whole numbers that stand for a few categories."""
    distinct = len(reading.distinct)
    return (
        distinct <= FEW_VALUES
        and reading.is_whole
        and not reading.is_stray.any()
        and distinct < known_cells(reading.column, repeats)
    )


def could_be_classes(reading: Reading, repeats: Floats | None) -> bool:
    if not reading.is_numbers:
        return not names_the_rows(reading.column, repeats)
    distinct, cells = len(reading.distinct), known_cells(reading.column, repeats)
    return reading.is_whole and (
        distinct <= 2 or is_coded(reading, repeats) or distinct <= min(12, cells / 5)
    )


def as_categories(column: Column, reading: Reading) -> tuple[Attribute, Array]:
    """The attribute with its values in branch order, and each row's code."""
    texts = column.texts
    if column.order is not None:
        declared = {text: place for place, text in enumerate(column.order)}
        order = np.argsort([declared[text] for text in texts], kind="stable")
    elif len(reading.distinct) == len(texts):
        order = np.argsort(reading.distinct, kind="stable")
    else:
        return Attribute(column.name, tuple(texts)), column.codes
    codes = column.spread(np.argsort(order), MISSING, column.codes.dtype)
    return Attribute(column.name, tuple(texts[value] for value in order)), codes
