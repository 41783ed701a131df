"""Every candidate at every node of a level is scored: count, measure impurity, keep the best."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from treeviz.base import threads
from treeviz.base.segments import Flags, Floats, Ints, Segments, ranges
from treeviz.learn import c45
from treeviz.learn.gain import deciding_scores, gains, multiway_splits
from treeviz.learn.search.batch import Batch, BestSplits
from treeviz.learn.search.blocks import CellsByRow, by_class_count, jobs, keep_freed_blocks
from treeviz.learn.search.counting import count_values
from treeviz.learn.search.divisions import best_divisions
from treeviz.learn.search.gradients import GradientBatch
from treeviz.learn.search.thresholds import ThresholdSearch
from treeviz.table.schema import MISSING
from treeviz.table.table import Table
from treeviz.tree import ties
from treeviz.tree.entries import Frontier
from treeviz.tree.growth import Growth
from treeviz.tree.records import NONE
from treeviz.tree.scores import Obstacle, Scores
from treeviz.tree.splits import Divisions, Splits


class Scorer:
    """A scorer finds and scores the candidates of one table, under one set of options."""

    def __init__(self, table: Table, growth: Growth) -> None:
        keep_freed_blocks()
        self.table, self.growth, self.criterion = table, growth, growth.scoring
        self.preference = ties.preference(table.schema.names, growth.prefer)
        smoothed = growth.boosting.smoothed if growth.boosting else ()
        self._is_smoothed = np.array([name in smoothed for name in table.schema.names], dtype=bool)

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process needs only the coded cells, and works out the rest for itself."""
        table = self.table
        samples = replace(table.samples, ids=np.arange(len(table.samples)))
        return Scorer, (Table(table.schema, samples, table.codes, table.numbers), self.growth)

    def score(self, frontier: Frontier, available: Flags, explains: bool) -> Scores:
        """Find the best split of each attribute at each node.

        `available` is nodes x attributes, and false for a category that is used up. Unless the
        tree `explains` itself, the Gini index gives its own decrease as the gain.
        """
        scores = self.growth.blank_scores(self.table.schema, len(frontier))
        if not len(frontier):
            return scores
        width, divided = available.shape[1], list[tuple[Ints, Divisions]]()
        codes, thresholds, is_numeric = self._codes, self._thresholds, self.table.schema.is_numeric

        def score_job(job: tuple[slice, slice]) -> None:
            nodes, attributes = job
            for indices, part in by_class_count(frontier.part(nodes)):
                score_block(part, nodes.start + indices, attributes)

        def score_block(part: Frontier, nodes: Ints, attributes: slice) -> None:
            wanted = np.zeros(width, dtype=bool)
            wanted[attributes] = available[nodes, attributes].any(axis=0)
            batches = self._batches(part, explains)
            batch = batches[0][0]
            if self.criterion.formula == "index":
                scores.score[nodes, attributes] = batch.node_impurities[:, None]
            for own, is_own in batches:
                categories = np.flatnonzero(wanted & is_own & ~is_numeric)
                for best in self._category_splits(own, codes, categories):
                    divided.extend(self._record(own, best, scores, nodes))
            for best in thresholds.best_splits(batch, np.flatnonzero(wanted & is_numeric)):
                self._record(batch, best, scores, nodes)

        # Only sorting leaves the GIL free for long enough that threads gain.
        cells = len(frontier.rows) * thresholds.always_sorted
        threads.each(score_job, jobs(frontier, width, threads.count_for(cells)), cells)
        np.copyto(scores.gain, np.nan, where=~available)
        np.copyto(scores.score, np.nan, where=~available[:, : scores.score.shape[1]])
        return replace(scores, divisions=_collected(scores.divisions, divided))

    def score_given(self, frontier: Frontier, splits: Splits, scores: Scores, rows: Ints) -> None:
        """Add to these rows of the scores what their given splits gain."""
        schema = self.table.schema
        penalties = np.zeros(len(rows))
        if scores.penalty.size:
            numeric = np.flatnonzero(schema.is_numeric[splits.attribute])
            columns = schema.column_indices[splits.attribute[numeric]]
            penalties[numeric] = scores.penalty[rows[numeric], columns]
        batches, is_index = self._batches(frontier, True), self.criterion.formula == "index"
        scores.given_gain[rows] = 0
        scores.given_score[rows] = batches[0][0].node_impurities if is_index else 0
        # The branches are counted as the values of one attribute.
        branches = splits.branches(self.table, frontier.rows, frontier.owners).clip(MISSING)
        sizes = np.array([schema.most_branches]), np.array([True])
        for own, is_own in batches:
            for counts in count_values(own, np.array([0]), branches[None, :], *sizes):
                made = multiway_splits(counts, min_leaf=0)
                gain = gains(own, made, penalties[made.nodes])
                at, applies = rows[made.nodes], is_own[splits.attribute[made.nodes]]
                scores.given_gain[at[applies]] = gain[applies]
                if scores.score.size:
                    scores.given_score[at] = deciding_scores(self.criterion, own, made, gain)

    def _batches(self, frontier: Frontier, explains: bool) -> list[tuple[Batch, Flags]]:
        """Give the batch of these nodes, and another for any categories that LightGBM smooths."""
        table, growth, is_smoothed = self.table, self.growth, self._is_smoothed
        if growth.boosting is None:
            return [(Batch(frontier, table, growth, explains), ~is_smoothed)]
        kinds = [(0.0, ~is_smoothed)]
        if is_smoothed.any():
            kinds.append((growth.boosting.category_l2, is_smoothed))
        return [(GradientBatch(frontier, table, growth, l2), is_own) for l2, is_own in kinds]

    def _category_splits(
        self, batch: Batch, codes_by_row: CellsByRow, attributes: Ints
    ) -> Iterator[BestSplits]:
        if not len(attributes):
            return
        schema, min_leaf = self.table.schema, self.growth.min_leaf
        codes = codes_by_row.take(schema.column_indices[attributes], batch.frontier.rows)
        sizes = schema.branch_counts[attributes], self.table.has_missing[attributes]
        for counts in count_values(batch, attributes, codes, *sizes):
            if self.growth.splits == "binary":
                yield best_divisions(counts, min_leaf, schema)
            else:
                yield multiway_splits(counts, min_leaf)

    def _record(
        self, batch: Batch, best: BestSplits, scores: Scores, nodes: Ints
    ) -> list[tuple[Ints, Divisions]]:
        """Write these splits' scores. Their divisions, whose sizes vary, are left to the caller."""
        rows, columns = nodes[best.nodes], self.table.schema.column_indices[best.attributes]
        inseparable, penalties = self._with_one_target(batch, best), None
        if best.thresholds is not None:
            cells = rows * scores.threshold.shape[1] + columns
            best.thresholds[:, inseparable] = np.nan
            scores.threshold.put(cells, best.thresholds[0])
            scores.margin.put(cells, best.thresholds[1])
            if best.choices is not None:
                penalties = c45.penalty(best.choices, batch.n_samples[best.nodes])
                scores.penalty.put(cells, penalties)

        gain = gains(batch, best, penalties)
        obstacles = np.full(len(gain), NONE, dtype=np.int8)
        if penalties is not None:
            obstacles[gain < self.criterion.tolerance] = Obstacle.PENALTY.code
        obstacles[~best.is_allowed] = Obstacle.MIN_LEAF.code
        obstacles[inseparable], gain[inseparable] = Obstacle.INSEPARABLE.code, 0
        cells = rows * scores.gain.shape[1] + best.attributes
        scores.gain.put(cells, gain)
        scores.obstacle.put(cells, obstacles)
        if scores.score.size:
            scores.score.put(cells, deciding_scores(self.criterion, batch, best, gain))
        if best.divisions is None:
            return []
        return [(rows * scores.divisions.sizes.shape[1] + columns, best.divisions)]

    def _with_one_target(self, batch: Batch, best: BestSplits) -> Ints:
        """Find the splits whose rows with a value all share one target.

        Every branch would get the node's own mix, and the tree would peel off a row a level.
        C4.5 needs no such rule, as it wants some gain.
        """
        table, frontier = self.table, batch.frontier
        may_lack = table.has_missing.any() and table.has_missing[best.attributes].any()
        if self.criterion.is_c45 or self.growth.boosting or not may_lack:
            return np.empty(0, dtype=np.int64)
        least = ties.TOLERANCE * batch.node_weights[best.nodes]
        gains_nothing = best.decreases[batch.impurities[0]] < least
        lacks_some = best.known_weights < (1 - 1e-14) * batch.node_weights[best.nodes]
        suspects = np.flatnonzero(gains_nothing & lacks_some)
        lengths = frontier.lengths[best.nodes[suspects]]
        rows = frontier.rows[ranges(frontier.starts[best.nodes[suspects]], lengths)]
        is_known = table.is_known(np.repeat(best.attributes[suspects], lengths), rows)
        targets: Floats = np.where(is_known, table.samples.outcomes[rows], np.nan)
        starts = Segments(lengths).starts
        return suspects[np.fmin.reduceat(targets, starts) == np.fmax.reduceat(targets, starts)]

    @cached_property
    def _thresholds(self) -> ThresholdSearch:
        return ThresholdSearch(self.table, self.growth)

    @cached_property
    def _codes(self) -> CellsByRow:
        """A value that the schema lacks, as other rows may have, is scored as missing."""
        codes = self.table.codes
        return CellsByRow(codes.clip(MISSING) if codes.min(initial=0) < MISSING else codes)


def _collected(blank: Divisions, divided: list[tuple[Ints, Divisions]]) -> Divisions:
    """Put divisions in order, given each one's flat index among nodes x categories."""
    if not divided:
        return blank
    most = max(int(divisions.members.max()) for _, divisions in divided)
    sizes = np.zeros(blank.sizes.shape, dtype=np.min_scalar_type(-most - 1))
    for cells, divisions in divided:
        sizes.put(cells, divisions.sizes)
    starts = np.cumsum(sizes) - sizes.ravel()
    members = np.empty(sizes.sum(), dtype=sizes.dtype)
    for cells, divisions in divided:
        members[ranges(starts[cells], divisions.sizes)] = divisions.members
    return Divisions(sizes, members)
