"""These array steps work on segments: runs of neighbouring items, such as the rows of one node."""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Ints: TypeAlias = NDArray[np.integer[Any]]
Floats: TypeAlias = NDArray[np.float64]
Flags: TypeAlias = NDArray[np.bool_]
Array: TypeAlias = NDArray[Any]
_LONG_ROW = 8192
# `repeat` and `reduceat` pay for each segment, so below this mean length indexing is quicker.
_SHORT_SEGMENT = 12
# Multiplying by this odd number, 2**64 over the golden ratio, spreads a bit over those above it.
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class Segments:
    """Segments divide an array's last axis: lengths 2, 1 stand for its items 0:2 and 2:3."""

    lengths: Ints

    def __init__(self, lengths: Ints) -> None:
        self.lengths = lengths

    @cached_property
    def ends(self) -> Ints:
        """Give the index of each segment's last item."""
        return self.lengths.cumsum() - 1

    @cached_property
    def starts(self) -> Ints:
        return self.lengths.cumsum() - self.lengths

    @cached_property
    def owners(self) -> Ints:
        return owners(self.lengths)

    @cached_property
    def _are_short(self) -> bool:
        return bool(self.lengths.sum() <= _SHORT_SEGMENT * len(self.lengths))

    def spread(self, values: Array) -> Array:
        """Give each item its segment's value: lengths 2, 1 and values 7, 9 give 7, 7, 9."""
        return values.take(self.owners, -1) if self._are_short else values.repeat(self.lengths, -1)

    def total(self, values: Array) -> Floats:
        """Add up each segment's items: lengths 2, 1 and values 3, 4, 5 give 7, 5."""
        return np.bincount(self.owners, values, len(self.lengths)).astype(float, copy=False)

    def first_near_least(self, values: Floats, slack: Floats) -> Ints:
        """Find each segment's first item that is within its slack of the least.

        No segment may be empty. The result is rows x segments, of indices into `values.flat`.
        """
        if len(values) == 1 and self._are_short:
            least = np.full(len(self.lengths), np.inf)
            np.minimum.at(least, self.owners, values[0])
            near = (values[0] <= self.spread(least + slack)).nonzero()[0]
            return near.take(starts_of(self.owners.take(near)))[None, :]
        least = np.minimum.reduceat(values, self.starts, axis=1)
        near = np.flatnonzero(values <= self.spread(least + slack))
        if len(near) == least.size:
            return near.reshape(least.shape)
        row_starts = np.arange(len(values))[:, None] * values.shape[1]
        return near[near.searchsorted(row_starts + self.starts)]


def ratio(top: Array, bottom: Array) -> Floats:
    """Divide, with 0 / 0 as 0."""
    with np.errstate(divide="ignore", invalid="ignore"):
        quotient: Floats = top / bottom
    np.copyto(quotient, 0, where=bottom <= 0)
    return quotient


def starts_of(keys: Array) -> Ints:
    """Find where each run of equal keys begins."""
    begins = np.empty(len(keys), dtype=bool)
    begins[:1] = True
    np.not_equal(keys[1:], keys[:-1], out=begins[1:])
    return begins.nonzero()[0]


def lengths_of(starts: Ints, total: int) -> Ints:
    lengths = np.empty_like(starts)
    lengths[:-1] = starts[1:]
    lengths[-1:] = total
    return lengths - starts


def owners(lengths: Ints) -> Ints:
    """Give each item's segment: lengths 2, 0, 1 give 0, 0, 2."""
    return np.arange(len(lengths)).repeat(lengths)


def ranges(starts: Ints | int, lengths: Ints) -> Ints:
    """Put several ranges end to end: starts 5, 9 and lengths 2, 1 give 5, 6, 9."""
    return np.arange(lengths.sum()) + (starts - (lengths.cumsum() - lengths)).repeat(lengths)


def runs(sizes: Ints, limit: int) -> list[slice]:
    """Group neighbours that begin within one `limit`: sizes 2, 2, 2 and limit 4 give 0:2, 2:3."""
    if sizes.sum() < limit:
        return [slice(0, len(sizes))] if len(sizes) else []
    bounds = starts_of((sizes.cumsum() - sizes) // limit).tolist()
    return [slice(start, stop) for start, stop in pairwise([*bounds, len(sizes)])]


def stable_sort(keys: Ints) -> tuple[Ints, Ints]:
    """Sort non-negative keys, and say where each came from."""
    bits = len(keys).bit_length()
    all_bits = int(keys.max(initial=0)).bit_length() + bits
    if all_bits > 63:
        order = np.argsort(keys, kind="stable")
        return keys[order], order
    # Sorting values is several times faster than argsort, so each key carries its position.
    packed: Array = keys.astype(np.int32 if all_bits < 32 else np.int64)
    packed <<= bits
    packed |= np.arange(len(keys), dtype=packed.dtype)
    packed.sort()
    packed = packed.astype(np.int64, copy=False)
    order = packed & ((1 << bits) - 1)
    packed >>= bits
    return packed, order


def groups_of(keys: Ints) -> list[Ints]:
    """List the positions of each non-negative key that occurs, in order of key."""
    keys, order = stable_sort(keys)
    return np.split(order, starts_of(keys))[1:]


def tally(keys: Ints, weights: Floats | None = None) -> tuple[Ints, Array]:
    """Give the keys that occur, in order, and the weight or count of each."""
    if weights is None:
        keys = np.sort(keys)
        starts = starts_of(keys)
        return keys[starts], lengths_of(starts, len(keys))
    keys, order = stable_sort(keys)
    starts = starts_of(keys)
    if len(starts) == len(keys):
        return keys, weights.take(order)
    return keys[starts], np.add.reduceat(weights.take(order), starts)


def find(sorted_keys: Ints, wanted: Ints) -> Ints:
    """Find each wanted key's position, or -1."""
    if not len(sorted_keys):
        return np.full(len(wanted), -1)
    positions = np.minimum(np.searchsorted(sorted_keys, wanted), len(sorted_keys) - 1)
    return np.where(sorted_keys[positions] == wanted, positions, -1)


def row_hashes(columns: Sequence[Array]) -> Ints:
    """Give each row of these columns a number, which is the same for rows with equal cells."""
    hashes = np.zeros(len(columns[0]), dtype=np.uint64)
    for cells in columns:
        # Every NaN gets the same bits, and so do 0 and -0.
        hashes ^= np.where(np.isnan(cells), np.nan, np.add(cells, 0, dtype=float)).view(np.uint64)
        hashes ^= hashes >> 32
        hashes *= _MIXER
        hashes ^= hashes >> 29
    return hashes


def accumulated(wholes: Ints | Flags) -> Ints:
    """Give cumulative sums along the last axis."""
    if wholes.ndim == 1 or wholes.shape[1] <= _LONG_ROW:
        return wholes.cumsum(axis=-1, dtype=np.int64)
    # NumPy lets other threads run only while it sums a single row.
    sums = np.empty(wholes.shape, dtype=np.int64)
    for row, own_sums in zip(wholes, sums, strict=True):
        row.cumsum(dtype=np.int64, out=own_sums)
    return sums


def running_totals(values: Floats, segments: Segments) -> Floats:
    """Give cumulative sums along each row that begin again with every segment."""
    starts, ends, lengths = segments.starts, segments.ends, segments.lengths
    totals = np.add.reduceat(values, starts, axis=1)
    # Each segment ends by taking itself back, so a heavy one costs the next no precision.
    running = values.copy()
    running[:, ends] -= totals
    np.cumsum(running, axis=1, out=running)
    running[:, lengths[0] :] -= np.repeat(running[:, ends[:-1]], lengths[1:], axis=1)
    running[:, ends] = totals
    return running
