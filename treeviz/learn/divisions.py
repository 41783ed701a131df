"""Trying to divide a category's values in two.

With two classes or a numeric target, the best division is a cut in the values' order of class
share or mean (Breiman and others, 1984). With more classes, every division of a few values is
tried; more values are put in order of their share of the node's majority class.
"""

from dataclasses import replace
from functools import cache

import numpy as np

from treeviz.base.segments import Flags, Floats, Ints, owners, runs
from treeviz.learn.counts import TABLE_SIZE, ValueCounts
from treeviz.learn.cuts import Cuts, Sides
from treeviz.learn.trial import Outcome
from treeviz.tree.divisions import Divisions
from treeviz.tree.ties import TOLERANCE

MOST_VALUES_TRIED_IN_FULL = 12


def best_divisions(counts: ValueCounts, has_many_classes: bool) -> tuple[Outcome, Divisions]:
    """Of each candidate. The second branch is the one without the first value."""
    weights, amounts = counts.batch.weights_and_amounts(counts.totals.astype(float))
    lengths = counts.lengths
    merits = value_shares(weights, amounts, lengths, has_many_classes)
    is_searched = has_many_classes & (lengths > 2) & (lengths <= MOST_VALUES_TRIED_IN_FULL)
    for size in np.unique(lengths[is_searched]).tolist():
        _search(counts, np.flatnonzero(lengths == size), size, merits)
    # Complex numbers sort by their real parts first, and faster than lexsort does.
    order = np.argsort(owners(lengths) + 1j * merits, kind="stable")
    cuts = counts.cuts(order)
    if is_searched.any():
        cuts.is_cut[0, :-1] &= (np.diff(merits[order]) > 0) | ~np.repeat(is_searched, lengths)[:-1]
    is_allowed = cuts.allowed(counts.batch.min_leaf)
    best = cuts.best(is_allowed, counts.tolerances)
    is_above = np.empty(len(order), dtype=bool)
    is_above[order] = np.arange(len(order)) > np.repeat(best[0], lengths)
    is_second = is_above != np.repeat(is_above[counts.starts], lengths)
    return cuts.outcome(best, is_allowed), Divisions(lengths, 2 * counts.values + is_second)


@cache
def every_division(values: int) -> Flags:
    """Values x divisions: whether each is on the second branch. The first value never is."""
    return (2 * np.arange(1, 2 ** (values - 1)) >> np.arange(values)[:, None]) % 2 == 1


def value_shares(weights: Floats, amounts: Floats, lengths: Ints, of_majority: bool) -> Floats:
    """What puts values in order: their mean, or their share of the first or the majority class."""
    own = amounts[0]
    if of_majority:
        wholes = np.add.reduceat(amounts, np.cumsum(lengths) - lengths, axis=1)
        majorities = (wholes >= wholes.max(axis=0) * (1 - TOLERANCE)).argmax(axis=0)
        own = amounts[np.repeat(majorities, lengths), np.arange(len(weights))]
    return (own / weights).round(12)


def _search(counts: ValueCounts, candidates: Ints, size: int, branches: Floats) -> None:
    """Try every division of the candidates that have `size` values, and note the best."""
    batch, divisions = counts.batch, every_division(size)
    batch, count = replace(batch, impurities=batch.impurities[:1]), divisions.shape[1]
    for run in runs(np.full(len(candidates), count * len(counts.totals)), TABLE_SIZE // 4):
        some = candidates[run]
        values = counts.starts[some, None] + np.arange(size)
        cuts = division_cuts(replace(counts, batch=batch), values, divisions)
        best = cuts.best(cuts.allowed(batch.min_leaf), batch.tolerances[counts.nodes[some]])
        branches[values] = divisions.T[best[0] % count]


def division_cuts(counts: ValueCounts, values: Ints, divisions: Flags) -> Cuts:
    """A segment of divisions for each row of `values`."""
    totals, count = counts.totals.take(values, axis=1) * counts.units[values], divisions.shape[1]
    sides = (totals @ each.astype(float) for each in (~divisions, divisions))
    cuts = Cuts.of(
        counts.batch,
        Sides(*(side.reshape(len(totals), -1) for side in sides)),
        np.full(len(values), count),
        np.tile(divisions.any(axis=0), len(values)),
    )
    if counts.in_samples is None:
        return cuts
    return replace(cuts, counts=division_cuts(counts.in_samples, values, divisions).sides)
