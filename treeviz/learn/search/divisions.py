"""A division parts a category's values into two sets.

With two classes or a numeric target, the best division is a cut point in the values' order of class
share or mean (Breiman and others, 1984). With more classes, every division of a few values is
tried; more values are put in order of their share of the node's majority class. Values that have
an order of their own are cut only in that.
"""

from functools import cache

import numpy as np

from treeviz.base.segments import Flags, Floats, Ints, Segments, runs
from treeviz.learn.search.batch import BestSplits
from treeviz.learn.search.counting import TABLE_SIZE, Counts
from treeviz.learn.search.cut_points import CutPoints, Sides
from treeviz.table.schema import Schema
from treeviz.tree.splits import Divisions
from treeviz.tree.ties import TOLERANCE

MOST_VALUES_TRIED_IN_FULL = 12


def best_divisions(counts: Counts, min_leaf: float, schema: Schema) -> BestSplits:
    """The second branch is the one without the first value."""
    lengths = counts.lengths
    has_many_classes = len(schema.classes) > 2 and counts.batch.deviations is None
    is_ordered = schema.is_ordered[counts.attributes]
    keys = np.where(counts.spread(is_ordered), 0, value_shares(counts, has_many_classes))
    is_few = (lengths > 2) & (lengths <= MOST_VALUES_TRIED_IN_FULL)
    is_searched = is_few & ~is_ordered & has_many_classes
    for size in set(lengths[is_searched].tolist()):
        candidates = np.flatnonzero(is_searched & (lengths == size))
        _try_every_division(counts, candidates, size, min_leaf, keys)

    # Complex numbers sort by their real parts first, and faster than lexsort does.
    order = np.argsort(counts.owners + 1j * keys, kind="stable")
    points = CutPoints.between_values(counts, order)
    if is_searched.any():
        is_between_sets = np.diff(keys[order], append=0) > 0
        points.is_possible[0] &= is_between_sets | ~counts.spread(is_searched)
    is_allowed = points.allowed(min_leaf)
    (best,) = points.best(is_allowed, counts.batch, counts.nodes)

    is_above = np.empty(len(order), dtype=bool)
    is_above[order] = np.arange(len(order)) > counts.spread(best)
    is_second = is_above != counts.spread(is_above[counts.starts])
    splits = points.splits_at(best, slice(None), is_allowed, counts.attributes, counts.nodes)
    return splits._replace(divisions=Divisions(lengths, 2 * counts.values + is_second))


def value_shares(counts: Counts, of_majority: bool) -> Floats:
    """Values are put in order of their mean, or their share of the first or the majority class."""
    amounts = counts.batch.amounts_of(counts.totals)
    own = amounts[0]
    if of_majority:
        known = counts.batch.amounts_of(counts.known_totals)
        majorities = (known >= known.max(axis=0) * (1 - TOLERANCE)).argmax(axis=0)
        own = amounts[counts.spread(majorities), np.arange(len(own))]
    return (own / counts.batch.weights_of(counts.totals)).round(12)


@cache
def every_division(values: int) -> Flags:
    """Flag, in values x divisions, those on the second branch. The first value never is."""
    return (2 * np.arange(1, 2 ** (values - 1)) >> np.arange(values)[:, None]) % 2 == 1


def division_points(counts: Counts, values: Ints, divisions: Flags) -> CutPoints:
    """Make a segment of these divisions for each row of `values`."""
    batch, totals = counts.batch, counts.totals.take(values, axis=1)
    impurity, amounts = batch.impurities[0], batch.amounts_of(totals)
    # A class with only one of the values is never parted, so its term is worked out just once.
    is_parted = np.count_nonzero(amounts, axis=2, keepdims=True) > 1
    whole_terms = impurity.term(amounts * ~is_parted).sum(axis=0)
    first = np.argsort(~is_parted, axis=0, kind="stable")[: is_parted.sum(axis=0).max()]
    parted = np.take_along_axis(amounts * is_parted, first, axis=0)

    def branch(members: Floats) -> Floats:
        weights = batch.weights_of(totals) @ members
        terms = impurity.term(parted @ members).sum(axis=0) + whole_terms @ members
        samples = weights if batch.counts is None else totals[-1] @ members
        return np.reshape([impurity.weighted(weights, terms), weights, samples], (3, 1, -1))

    sides = (branch(members.astype(float)) for members in (~divisions, divisions))
    impurities, weights, samples = map(Sides, *sides)
    return CutPoints(
        Segments(np.full(len(values), divisions.shape[1])),
        np.tile(divisions.any(axis=0), (1, len(values))),
        {impurity: impurities.left + impurities.right},
        weights,
        samples,
    )


def _try_every_division(
    counts: Counts, candidates: Ints, size: int, min_leaf: float, branches: Floats
) -> None:
    """For the candidates that have `size` values, write the best division into `branches`."""
    divisions = every_division(size)
    count = divisions.shape[1]
    values = counts.starts[candidates, None] + np.arange(size)
    parted = (np.count_nonzero(counts.fixed_totals.take(values, axis=1), axis=2) > 1).sum(axis=0)
    order = np.argsort(parted)
    for run in (order[run] for run in runs(count * (parted[order] + 2), TABLE_SIZE // 4)):
        points = division_points(counts, values[run], divisions)
        (best,) = points.best(points.allowed(min_leaf), counts.batch, counts.nodes[candidates[run]])
        branches[values[run]] = divisions.T[best % count]
