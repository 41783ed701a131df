"""Scoring every candidate at every node of a level."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from treeviz.base import threads
from treeviz.base.segments import Flags, Floats, Ints, starts_of
from treeviz.learn.categories import CategoryTrial
from treeviz.learn.frontier import Frontier
from treeviz.learn.impurity import ENTROPY, GINI, Impurity, ratio, x_log_x
from treeviz.learn.outcome import Outcome
from treeviz.learn.thresholds import ThresholdTrial, midpoints, ranks_of
from treeviz.options.learning import Criterion
from treeviz.table.schema import MISSING
from treeviz.table.table import Table
from treeviz.tree.parts import Scores

# Work is cut into blocks of about this many entries x attributes: few enough to stay in the
# processor's cache, and enough that NumPy does the work, which lets threads run side by side.
_BLOCK = 1 << 17
_ROUNDING_NOISE = 1e-12


class Scorer:
    def __init__(self, table: Table, criterion: Criterion) -> None:
        self._table = table
        self._criterion = criterion
        schema = table.schema
        self._numeric = np.flatnonzero(schema.is_numeric)
        categories = np.flatnonzero(~schema.is_numeric)
        # Attributes in one block share a table, so those with as many values go together.
        self._categories = categories[np.argsort(schema.branch_counts[categories], kind="stable")]
        ranks = np.array(threads.each(ranks_of, table.numbers, table.numbers.size), ndmin=2)
        # Deep in a tree a node's rows lie far apart, so each row's cells are kept side by side.
        self._codes, self._ranks = (
            np.ascontiguousarray(table.codes.T),
            np.ascontiguousarray(ranks.T),
        )

    def score(self, frontier: Frontier, available: Flags) -> Scores:
        """`available` is nodes x attributes, and false for a category used higher up."""
        count, width = available.shape
        scores = Scores(
            gain=np.zeros((width, count)),
            separates=np.zeros((width, count), dtype=bool),
            other=np.zeros((width * (self._criterion != "gain"), count)),
            threshold=np.full((len(self._numeric), count), np.nan),
            margin=np.full((len(self._numeric), count), np.nan),
        )

        def score_share(share: tuple[slice, slice]) -> None:
            nodes, attributes = share
            wanted = np.zeros(width, dtype=bool)
            wanted[attributes] = available[nodes, attributes].any(axis=0)
            self._score_batch(frontier.part(nodes), wanted, scores.take((slice(None), nodes)))

        threads.each(score_share, _shares(frontier, width), len(frontier.rows) * width)
        for values in (scores.gain, scores.other):
            values[~available.T[: len(values)]] = np.nan
        separates = scores.separates.T & available
        return Scores(scores.gain.T, separates, scores.other.T, scores.threshold.T, scores.margin.T)

    def _score_batch(self, batch: Frontier, wanted: Flags, scores: Scores) -> None:
        """Fill in `scores`, which here is attributes x nodes."""
        table, schema = self._table, self._table.schema
        with_gini = self._criterion == "gini"
        categories = CategoryTrial(batch, with_gini)
        thresholds = ThresholdTrial(batch, with_gini, len(table.samples))
        attributes = self._categories[wanted[self._categories]]
        for block, codes in _blocks(attributes, self._codes, schema.slots, batch.rows):
            weights = known_weights(batch, codes)
            if weights is not None:
                np.maximum(codes, 0, out=codes)
            outcome = categories.outcome(codes, int(schema.branch_counts[block].max()), weights)
            self._record(scores, block, batch, weights, outcome)
        attributes = self._numeric[wanted[self._numeric]]
        for block, ranks in _blocks(attributes, self._ranks, schema.slots, batch.rows):
            slots = schema.slots[block]
            weights = known_weights(batch, ranks)
            outcome, below, above = thresholds.outcome(ranks, weights)
            self._record(scores, block, batch, weights, outcome)
            low, high = table.numbers[slots[:, None], below], table.numbers[slots[:, None], above]
            low[~scores.separates[block]] = np.nan
            scores.threshold[slots], scores.margin[slots] = midpoints(low, high)

    def _record(
        self, scores: Scores, block: Ints, batch: Frontier, weights: Floats | None, outcome: Outcome
    ) -> None:
        whole = batch.node_weights
        known_groups = batch.known_group_weights(weights)
        # Where the known rows are of one class, every branch would get the node's own mix, and
        # the tree would peel off a row a level without ever parting the classes.
        separates = outcome.separates
        if weights is not None:
            separates = separates & (batch.per_node(np.sign(known_groups)) > 1)

        def decrease(impurity: Impurity, mass_after: Floats) -> Floats:
            # Dividing by the whole weight scales a gain by the known share, as C4.5 does.
            fall = (batch.masses(impurity, known_groups) - mass_after) / whole
            fall[~separates | (fall < _ROUNDING_NOISE)] = 0
            return fall

        gains = decrease(ENTROPY, outcome.entropy_mass)
        scores.gain[block], scores.separates[block] = gains, separates
        if outcome.gini_mass is not None:
            indices = batch.impurities(GINI) - decrease(GINI, outcome.gini_mass)
            scores.other[block] = np.where(indices < _ROUNDING_NOISE, 0, indices)
        elif self._criterion == "gain-ratio":
            # To C4.5, the rows with a missing value are one more branch.
            unknown = np.maximum(whole - batch.per_node(known_groups), 0)
            intrinsic = ENTROPY.mass(whole, outcome.branch_terms + x_log_x(unknown)) / whole
            scores.other[block] = ratio(gains, intrinsic)


def known_weights(batch: Frontier, codes: Ints) -> Floats | None:
    """Attributes x entries, with 0 where the value is missing. None where every one is 1."""
    if batch.is_unweighted and codes.min() != MISSING:
        return None
    return batch.weights * (codes != MISSING)


def _blocks(attributes: Ints, cells: Ints, slots: Ints, rows: Ints) -> Iterator[tuple[Ints, Ints]]:
    """A few attributes at a time, with their cells in these rows as attributes x entries."""
    if not len(attributes):
        return
    gathered = np.empty((len(attributes), len(rows)), dtype=cells.dtype)
    step = max(1, _BLOCK // cells.shape[1])
    for start in range(0, len(rows), step):
        span = slice(start, start + step)
        gathered[:, span] = cells.take(rows[span], axis=0).T[slots[attributes]]
    size = max(1, _BLOCK // len(rows))
    for start in range(0, len(attributes), size):
        yield attributes[start : start + size], gathered[start : start + size]


def _shares(frontier: Frontier, width: int) -> list[tuple[slice, slice]]:
    """Pieces of work for the threads: runs of nodes, each with some or all of the attributes."""
    if not len(frontier):
        return []
    large = np.flatnonzero(frontier.lengths > _BLOCK)
    cuts = np.union1d(starts_of(frontier.starts // _BLOCK), [*large, len(frontier)]).tolist()
    is_uneven = len(cuts) <= 4 * threads.COUNT or len(large) > 0
    ways = min(width, threads.COUNT) if is_uneven and len(frontier.rows) * width > _BLOCK else 1
    return [
        (slice(start, stop), slice(way, None, ways))
        for start, stop in pairwise(cuts)
        for way in range(ways)
    ]
