"""Rows of totals in a table, proved by their sums. All but a last one need a label."""

import re

import numpy as np

from treeviz.base.segments import Flags, Floats
from treeviz.read.column import Column
from treeviz.read.numerals import NOTATIONS, Notation, are_mostly_numerals, numeral

_WORD = (
    r"((grand|sub|column)[ -]?)?(total[es]?|sum)|all|totaal|(zwischen)?summe|(gesamt)?ergebnis"
    r"|gesamt|итого|всего|[合总總小共][计計]|[总總][和数數]|汇总|합계"
)
# Excel writes "North Total" under a group.
_LABEL = re.compile(rf"(.* )?({_WORD})([ :：].*)?", re.IGNORECASE)
_LABEL_COLUMNS = 3
_MOST_LABELS_TO_TRY = 1000


def is_total_label(text: str) -> bool:
    return bool(_LABEL.fullmatch(text))


def total_rows(columns: list[Column]) -> Flags:
    is_total = _labelled_totals(columns)
    if len(is_total) and not is_total.any():
        is_total[-1] = _ends_in_bare_sums(columns)
    return is_total


def _ends_in_bare_sums(columns: list[Column]) -> bool:
    """Whether each cell of the last row is blank, or the sum of the column above it."""
    filled = [column for column in columns if column.known[-1]]
    if not all(
        column.holds_numbers or numeral(column.values[column.codes[-1]]) for column in filled
    ):
        return False
    needed = 1 if len(filled) < len(columns) else 2
    return any(_telling_sums(filled, notation) >= needed for notation in NOTATIONS.values())


def _telling_sums(columns: list[Column], notation: Notation) -> int:
    """How many last cells are sums beyond chance, or 0 if any is no sum."""
    count = 0
    for column in columns:
        numbers = _numbers(column, notation)
        claim, addends = numbers[-1:], np.nan_to_num(numbers[:-1])
        if not _are_close(claim, addends.sum(keepdims=True)).all():
            return 0
        # Levels such as -1, 0 and 1 add up to 0 by design.
        if claim.any() and np.count_nonzero(addends) > 2:
            count += 1
    return count


def _labelled_totals(columns: list[Column]) -> Flags:
    """Every row with such a label, if each adds up its group or all the rows above it."""
    for column in columns[:_LABEL_COLUMNS]:
        if column.holds_numbers:
            continue
        # A column of very many values holds IDs, and can only end in a total.
        first = max(0, len(column.values) - _MOST_LABELS_TO_TRY)
        is_label = np.zeros(len(column.values), dtype=bool)
        is_label[first:] = list(map(is_total_label, column.values[first:]))
        if is_label.any():
            is_labelled = column.spread(is_label, False, bool)
            others = [other for other in columns if other is not column]
            if any(_add_up(is_labelled, others, notation) for notation in NOTATIONS.values()):
                return is_labelled
    return np.zeros(len(columns[0].codes), dtype=bool)


def _add_up(is_total: Flags, columns: list[Column], notation: Notation) -> bool:
    is_beyond_chance = False
    for column in columns:
        numbers = _numbers(column, notation)
        claims, addends = numbers[is_total], np.where(is_total, 0, np.nan_to_num(numbers))
        sums_so_far = addends.cumsum()[is_total]
        group_sums = np.diff(sums_so_far, prepend=0)
        is_right = _are_close(claims, group_sums) | _are_close(claims, sums_so_far)
        if not (is_right | np.isnan(claims)).all():
            return False
        has_several_addends = (addends != 0).cumsum()[is_total] > 2
        is_beyond_chance |= bool((is_right & has_several_addends).any())
    return is_beyond_chance


def _are_close(claims: Floats, sums: Floats) -> Flags:
    return np.isclose(claims, sums, rtol=1e-9)


def _numbers(column: Column, notation: Notation) -> Floats:
    """Each row's number, or NaN."""
    if column.holds_numbers:
        return column.spread(
            np.where(np.isinf(column.values), np.nan, column.values), np.nan, float
        )
    if not are_mostly_numerals(column.texts):
        return np.full(len(column.codes), np.nan)
    numbers = [
        notation.read(each.digits) if each else np.nan for each in map(numeral, column.texts)
    ]
    return column.spread(numbers, np.nan, float)
