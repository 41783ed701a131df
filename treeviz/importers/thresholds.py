"""Thresholds are found in the user's units, exact to the last bit.

A threshold on a scaled feature is not worked back by formula, which rounding would spoil. Numbers
are passed through the steps themselves, until two neighbours are found that take different sides.
"""

from collections.abc import Callable

import numpy as np

from treeviz.base.segments import Flags, Floats, Ints

_SIGN = np.int64(-(2**63))
_NUMBERS_A_ROUND = 2048


def for_doubles(thresholds: Floats) -> Floats:
    """Move thresholds so that they split doubles as they would once rounded to float32."""
    below = thresholds.astype(np.float32)
    below = np.where(below > thresholds, np.nextafter(below, np.float32(-np.inf)), below)
    halfway = below.astype(float) / 2 + np.nextafter(below, np.float32(np.inf)).astype(float) / 2
    last = np.where(halfway.astype(np.float32) > below, np.nextafter(halfway, -np.inf), halfway)
    # A split of the missing values from all others has an infinite threshold.
    return np.nan_to_num(last)


def last_before_crossing(
    features_of: Callable[[Ints, Floats], Floats], limits: Floats, ends: Floats, at_ends: Floats
) -> Floats:
    """Find, for each limit, the highest number whose feature is on the lower end's side.

    `ends` is limits x 2, and their features `at_ends` lie on different sides. `features_of` takes
    the indices of some limits and a row of numbers for each.
    """
    ranks, at_ends = _ranks(ends), at_ends.copy()
    while len(pending := np.flatnonzero(ranks[:, 0] + 1 < ranks[:, 1])):
        tried = _to_try(ranks[pending], at_ends[pending], limits[pending])
        found = features_of(pending, _numbers(tried))
        tried = np.column_stack([ranks[pending, 0], tried, ranks[pending, 1]])
        found = np.column_stack([at_ends[pending, 0], found, at_ends[pending, 1]])
        is_above: Flags = found > limits[pending, None]
        around = (is_above != is_above[:, :1]).argmax(axis=1)[:, None] + [-1, 0]
        ranks[pending] = np.take_along_axis(tried, around, axis=1)
        at_ends[pending] = np.take_along_axis(found, around, axis=1)
    return _numbers(ranks[:, 0])


def _to_try(ranks: Ints, at_ends: Floats, limits: Floats) -> Ints:
    """List even steps between the ends, and the numbers near where a straight line would cross."""
    count = min(max(_NUMBERS_A_ROUND // len(ranks), 2), 64)
    low, high = ranks[:, :1], ranks[:, 1:]
    steps = low + np.maximum(high // count - low // count, 1) * np.arange(1, count)
    first, last = _numbers(ranks).T
    with np.errstate(all="ignore"):
        guesses = first + (last - first) * (limits - at_ends[:, 0]) / np.diff(at_ends)[:, 0]
    near = _ranks(np.nan_to_num(guesses))[:, None] + np.arange(-count // 2, count // 2 + 1)
    return np.sort(np.hstack([steps, near]).clip(low, high), axis=1)


def _ranks(numbers: Floats) -> Ints:
    """Number the doubles in order from 0, so that neighbours differ by 1."""
    bits = np.ascontiguousarray(numbers).view(np.int64)
    return np.where(bits < 0, _SIGN - bits, bits)


def _numbers(ranks: Ints) -> Floats:
    return np.where(ranks < 0, _SIGN - ranks, ranks).view(float)
