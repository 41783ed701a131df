"""Each attribute records how the table wrote its cells, so that SQL can read them alike."""

import math
import re
from dataclasses import replace

import numpy as np

from treeviz.base.segments import Floats
from treeviz.table.column import clean
from treeviz.table.schema import MISSING, Attribute, Schema, Written
from treeviz.table.table import Table

_PLAIN_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", re.ASCII)
_ISO_DATE = re.compile(r"\d{4}[-/]\d\d[-/]\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)?)?", re.ASCII)
_NUMBERS_TO_TRY = 20


def with_written(table: Table) -> Table:
    """Return the table, with each attribute told how the sheet wrote it."""
    attributes = tuple(
        replace(attribute, written=_written(table, at))
        for at, attribute in enumerate(table.schema.attributes)
    )
    return replace(table, schema=replace(table.schema, attributes=attributes))


def _written(table: Table, at: int) -> Written:
    assert table.sheet is not None
    attribute = table.schema.attributes[at]
    column = table.sheet.columns[attribute.name]
    # Each distinct cell gets what its rows were read as. The last entry is for the blanks.
    readings = np.zeros(len(column.values) + 1)
    readings[column.codes] = table.column(at)
    if attribute.values is None and column.holds_numbers:
        # A text file's question marks are already blanks in a column that was parsed as numbers.
        blanks = ("", "?") if table.sheet.separator and not column.known.all() else ()
        return Written(blanks, fits_float32=_fit_float32(readings[~np.isnan(readings)]))
    cells = dict(zip([*column.texts, ""], readings.tolist(), strict=True))
    if column.known.all():
        del cells[""]
    cells |= {cell: cells[clean(cell)] for cell in column.untidy if clean(cell) in cells}
    if attribute.values is None:
        return _written_numbers(cells, attribute, table.schema)
    values = {text: attribute.values[int(code)] for text, code in cells.items() if code != MISSING}
    return Written(
        missing=tuple(text for text in cells if text not in values),
        spellings=tuple((text, value) for text, value in values.items() if text != value),
    )


def _written_numbers(cells: dict[str, float], attribute: Attribute, schema: Schema) -> Written:
    missing = tuple(text for text, number in cells.items() if math.isnan(number))
    known = {text: number for text, number in cells.items() if not math.isnan(number)}
    if attribute.scale.dates:
        return Written(missing, is_plain=all(map(_ISO_DATE.fullmatch, known)))
    texts, numbers = list(known), list(known.values())
    for old, new in to_plain(attribute, schema).items():
        texts = [text.replace(old, new) for text in texts]
    is_plain = list(map(plain_number, texts)) == numbers
    return Written(missing, is_plain=is_plain, fits_float32=_fit_float32(np.array(numbers)))


def _fit_float32(numbers: Floats) -> bool:
    """Return whether the first few numbers and the largest print alike as float32, like 0.6."""
    tried = np.append(numbers[:_NUMBERS_TO_TRY], numbers.max(initial=0))
    with np.errstate(over="ignore"):
        return bool((tried.astype(np.float32).astype(str).astype(float) == tried).all())


def to_plain(attribute: Attribute, schema: Schema) -> dict[str, str]:
    """Return the replacements that turn a cell such as $1,200 into a plain number."""
    scale, has_commas = attribute.scale, schema.decimal == "comma"
    signs = [sign for sign in (scale.prefix, scale.unit.strip()) if sign]
    marks = attribute.marks or ""
    is_unknown = bool(signs) and attribute.marks is None
    grouping = ". '" if has_commas else ", '"
    replacements = dict.fromkeys(signs, "")
    replacements |= {mark: "" for mark in grouping if mark in marks or is_unknown}
    if "%" in signs or "%" in marks:
        replacements["%"] = "e-2" if scale.percent == "share" else ""
    if "−" in marks:
        replacements["−"] = "-"
    return replacements | ({",": "."} if has_commas else {})


def plain_number(text: str) -> float:
    """Return the number that every database reads in a text, or NaN."""
    return float(text) if _PLAIN_NUMBER.fullmatch(text) else math.nan
