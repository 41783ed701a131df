"""Thresholds are found in the user's units, exact to the last bit.

A threshold on a scaled feature is not worked back by formula, which rounding would spoil. Numbers
are passed through the steps themselves, until two neighbours are found that take different sides.
"""

import numpy as np

from treeviz.base.segments import Flags, Floats, Ints
from treeviz.importers.features import FAR, Features, cells_at
from treeviz.importers.fitted import FittedTree
from treeviz.tree.condition import ONLY_MISSING_ABOVE

_SIGN = np.int64(-(2**63))
_NUMBERS_A_ROUND = 2048
# A search may go this low and this high. The nearer ends are for steps that refuse the further,
# as a logarithm does, or that overflow on them.
_LOW_ENDS = 1 / FAR, -1 + 1e-7, -1e9, -FAR
_HIGH_ENDS = 1e9, FAR


def in_units_of_x(tree: FittedTree, features: Features) -> tuple[Floats, Flags]:
    """Give each node's threshold on its attribute, and tell whether the lower numbers go right."""
    thresholds, lower_is_right = tree.threshold.copy(), np.zeros(len(tree.threshold), dtype=bool)
    scaled = (a for a in features.attributes if a.column is not None and a.categories is None)
    nodes = tree.is_inner & np.isin(tree.feature, [at for each in scaled for at in each.features])
    if nodes.any():
        found = _search(features, tree.feature[nodes], tree.threshold[nodes])
        thresholds[nodes], lower_is_right[nodes] = found
    return thresholds, lower_is_right


def _search(features: Features, tested: Ints, limits: Floats) -> tuple[Floats, Flags]:
    """Find the last number before each tested feature crosses its limit, and the side it leaves."""
    ends, at_ends = _ends(features, tested, limits)
    starts_above, ends_above = (at_ends > limits[:, None]).T
    ranks, crosses = _ranks(ends), starts_above != ends_above
    while len(pending := np.flatnonzero(crosses & (ranks[:, 0] + 1 < ranks[:, 1]))):
        tried = _to_try(ranks[pending], at_ends[pending], limits[pending])
        found = _probe(features, tested[pending], _numbers(tried))
        has_crossed = (found > limits[pending, None]) != starts_above[pending, None]
        around = has_crossed.argmax(axis=1)[:, None] + [-1, 0]
        ranks[pending] = np.take_along_axis(tried, around, axis=1)
        at_ends[pending] = np.take_along_axis(found, around, axis=1)
    # Where every number takes one side, the split parts them from the missing cells.
    return np.where(crosses, _numbers(ranks[:, 0]), ONLY_MISSING_ABOVE), starts_above


def _ends(features: Features, tested: Ints, limits: Floats) -> tuple[Floats, Floats]:
    """Give the lowest and the highest number to search between, and their features."""
    attributes, columns = features.attribute_of[tested], features.attributes
    spans = np.array([[np.fmin.reduce(c.cells), np.fmax.reduce(c.cells)] for c in columns], float)
    ends = spans[attributes]
    at_ends = _probe(features, tested, ends)
    # On other rows, or where an imputer fills in -999, a threshold can be past every value.
    for end, numbers in enumerate((_LOW_ENDS, _HIGH_ENDS)):
        for far in numbers:
            is_past = np.equal(*(at_ends > limits[:, None]).T) | np.isnan(ends).any(axis=1)
            is_past &= ~(ends[:, 1] >= far if end else ends[:, 0] <= far)
            for at, row in features.probe_each(dict.fromkeys(attributes[is_past], far)).items():
                wider = is_past & (attributes == at) & np.isfinite(row[tested])
                ends[wider, end], at_ends[wider, end] = far, row[tested[wider]]
    return ends, at_ends


def _probe(features: Features, tested: Ints, numbers: Floats) -> Floats:
    """Compute each tested feature for every number in its row of `numbers`."""
    attributes, rows, cells = features.attribute_of[tested], np.empty(numbers.shape, int), {}
    for at in np.unique(attributes).tolist():
        cells[at], rows[attributes == at] = np.unique(
            numbers[attributes == at], return_inverse=True
        )
    return cells_at(features.probe(cells), rows, tested[:, None])


def _to_try(ranks: Ints, at_ends: Floats, limits: Floats) -> Ints:
    """List the ends, even steps between them, and the numbers near where a line would cross."""
    count = min(max(_NUMBERS_A_ROUND // len(ranks), 2), 64)
    low, high = ranks[:, :1], ranks[:, 1:]
    steps = low + np.maximum(high // count - low // count, 1) * np.arange(1, count)
    first, last = _numbers(ranks).T
    with np.errstate(all="ignore"):
        guesses = first + (last - first) * (limits - at_ends[:, 0]) / np.diff(at_ends)[:, 0]
    near = _ranks(np.nan_to_num(guesses))[:, None] + np.arange(-count // 2, count // 2 + 1)
    return np.sort(np.hstack([ranks, steps, near]).clip(low, high), axis=1)


def _ranks(numbers: Floats) -> Ints:
    """Number the doubles in order from 0, so that neighbours differ by 1."""
    bits = np.ascontiguousarray(numbers).view(np.int64)
    return np.where(bits < 0, _SIGN - bits, bits)


def _numbers(ranks: Ints) -> Floats:
    return np.where(ranks < 0, _SIGN - ranks, ranks).view(float)
