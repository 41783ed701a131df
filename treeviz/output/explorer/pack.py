"""Records are packed as a few columns of text, which static/unpack.js reads one at a time.

This is small without compression, whose bytes would differ from one zlib to another.
"""

from collections.abc import Callable, Hashable, Sequence
from itertools import chain
from typing import Any

import numpy as np

from treeviz.base.segments import Array, Ints

# Printable ASCII that needs no escape in JSON or in a script element.
DIGITS = "".join(char for char in map(chr, range(35, 127)) if char not in "<\\")
_DIGIT_BYTES = np.frombuffer(DIGITS.encode(), dtype=np.uint8)

Column = dict[str, Any]


def column(values: Sequence[Any]) -> Column:
    """The values are all records, or all lists, or all plain. A dict may lack some keys."""
    first: Any = next((value for value in values if value is not None), None)
    if isinstance(first, dict):
        keys = dict.fromkeys(chain.from_iterable(values))
        return records(**{key: column([each.get(key) for each in values]) for key in keys})
    if hasattr(first, "_fields"):
        columns = map(column, zip(*values, strict=True))
        return records(**dict(zip(first._fields, columns, strict=True)))
    if isinstance(first, tuple | list):
        items = list(chain.from_iterable(filter(None, values)))
        return lists(np.array([len(each or ()) for each in values]), column(items))
    distinct, codes = _factorized(values)
    if len(distinct) > len(DIGITS) and all(type(each) is int and each >= 0 for each in distinct):
        return numbers(np.array(values))
    return coded(distinct, codes)


def _factorized(values: Sequence[Any]) -> tuple[list[Any], Ints]:
    """Return the distinct values, and the index of each value among them."""
    indices = {value: at for at, value in enumerate(dict.fromkeys(values))}
    return list(indices), np.fromiter(map(indices.__getitem__, values), np.int64, len(values))


def numbers(values: Ints) -> Column:
    """Pack integers from 0, each in as many digits as the largest needs."""
    base, width, largest = len(DIGITS), 0, int(values.max(initial=0))
    while base**width <= largest:
        width += 1
    digits = values[:, None] // base ** np.arange(width - 1, -1, -1) % base
    return {"count": len(values), "width": width, "text": _DIGIT_BYTES[digits].tobytes().decode()}


def records(**columns: Column) -> Column:
    """A column named `others` holds records, which supply the fields that have no column."""
    return {"fields": columns}


def lists(lengths: Ints, items: Column) -> Column:
    return {"lengths": column(lengths.tolist()), "items": items}


def coded(values: Sequence[object] | Column, codes: Ints) -> Column:
    """Each code is an index into the values, which may themselves be packed."""
    return numbers(codes) | {"values": values}


def once_each(value_at: Callable[[int], Hashable], *keys: Array) -> Column:
    """Pack a column, but ask for a value only at the first of the indices with equal keys."""
    codes: Ints = np.zeros(len(keys[0]), dtype=np.int64)
    for key in keys:
        codes = _ranks(codes * len(key) + _ranks(key))
    first_alike = np.unique(codes, return_index=True)[1][codes]
    found = list(map(value_at, np.unique(first_alike).tolist()))
    # Keys that differ only by noise come to one value, so the bytes are alike on every machine.
    values, indices = _factorized(found)
    are_tuples = any(isinstance(value, tuple) for value in values)
    return coded(column(values) if are_tuples else values, indices[_ranks(first_alike)])


def _ranks(values: Array) -> Ints:
    """Rank each value among the distinct ones: 7, 3, 7 give 1, 0, 1."""
    return np.unique(values, return_inverse=True)[1]
