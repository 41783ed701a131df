"""Scoring every candidate at every node of a level.

There are three steps: count the samples of each value, measure how far a split would lower the
impurity, and turn the best decrease of each attribute into its gain.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from treeviz.base import threads
from treeviz.base.segments import Flags, Floats, Ints, ranges, ratio
from treeviz.learn import c45
from treeviz.learn.search.batch import Batch, BestSplits
from treeviz.learn.search.blocks import by_row, gathered, jobs, keep_freed_blocks
from treeviz.learn.search.categories import best_divisions, multiway_splits
from treeviz.learn.search.counting import count_values
from treeviz.learn.search.thresholds import ThresholdSearch
from treeviz.table.schema import MISSING
from treeviz.table.table import Table
from treeviz.tree import ties
from treeviz.tree.entries import Frontier
from treeviz.tree.growth import Growth
from treeviz.tree.impurity import ENTROPY, GINI, IMPURITIES, x_log_x
from treeviz.tree.records import NONE
from treeviz.tree.scores import Obstacle, Scores
from treeviz.tree.splits import Divisions, Splits
from treeviz.tree.statistics import Statistics

_ROUNDING_NOISE = 1e-12


class Scorer:
    def __init__(self, table: Table, growth: Growth) -> None:
        keep_freed_blocks()
        self.table, self.growth, self.criterion = table, growth, growth.scoring
        self.preference = ties.preference(table.schema.names, growth.prefer)

    def score(
        self,
        frontier: Frontier,
        statistics: Statistics,
        is_wanted: Flags,
        available: Flags,
        explains: bool,
    ) -> Scores:
        """The best split of each attribute at the wanted nodes.

        `available` is nodes x attributes, and false for a category that is used up. Unless the
        tree `explains` itself, a criterion with a score of its own gives its decrease as the gain.
        """
        schema, nodes = self.table.schema, np.flatnonzero(is_wanted)
        scores = replace(self.growth.blank_scores(schema, len(nodes)), node=nodes)
        if not len(nodes):
            return scores
        frontier, statistics, available = (
            frontier.keep(is_wanted),
            statistics[nodes],
            available[nodes],
        )
        if self.criterion.name == "gini":
            scores.score[:] = statistics.weighted(self.growth.class_weight).impurity(GINI)[:, None]
        divided: list[tuple[Ints, Divisions]] = []
        codes, thresholds = self._codes, self.thresholds

        def score_job(job: tuple[slice, slice]) -> None:
            some, attributes = job
            wanted = np.zeros(available.shape[1], dtype=bool)
            wanted[attributes] = available[some, attributes].any(axis=0)
            batch = self.batch(frontier.part(some), statistics, some, explains)
            for best in self._category_splits(
                batch, codes, np.flatnonzero(wanted & ~schema.is_numeric)
            ):
                self._record(batch, best, scores, some.start, divided)
            for best in thresholds.best_splits(batch, np.flatnonzero(wanted & schema.is_numeric)):
                self._record(batch, best, scores, some.start, divided)

        width = available.shape[1]
        threads.each(score_job, jobs(frontier, width), len(frontier.rows) * width)
        if not available.all():
            np.copyto(scores.gain, np.nan, where=~available)
            np.copyto(scores.score, np.nan, where=~available[:, : scores.score.shape[1]])
        return (
            replace(scores, divisions=_collected(scores.divisions, divided)) if divided else scores
        )

    def score_given(
        self,
        frontier: Frontier,
        statistics: Statistics,
        has_split: Flags,
        splits: Splits,
        scores: Scores,
    ) -> None:
        """Add to the scores what the given splits gain, as they may not be the best."""
        schema, rows = self.table.schema, np.flatnonzero(has_split[scores.node])
        nodes, is_reached = scores.node[rows], frontier.lengths > 0
        if not len(nodes):
            return
        frontier, splits = frontier.keep(has_split & is_reached), splits[is_reached[has_split]]
        statistics = statistics[nodes]
        batch = self.batch(frontier, statistics, slice(None), explains=True)
        scores.given_gain[rows] = 0
        if scores.score.size:
            scores.given_score[rows] = batch.gini if self.criterion.name == "gini" else 0
        branches = splits.branches(self.table, frontier.rows, frontier.nodes).clip(MISSING)
        sizes = np.array([schema.most_branches]), np.array([True])
        for counts in count_values(batch, branches[None, :], *sizes):
            made = multiway_splits(counts, min_leaf=0)
            at, attributes = rows[made.nodes], splits.attribute[made.nodes]
            penalties = np.zeros(len(at))
            if scores.penalty.size:
                is_numeric = schema.is_numeric[attributes]
                penalties[is_numeric] = scores.penalty[
                    at[is_numeric], schema.column_indices[attributes[is_numeric]]
                ]
            scores.given_gain[at], own_scores = self._gains(batch, made, penalties)
            scores.given_score[at] = np.nan if own_scores is None else own_scores

    def _gains(
        self, batch: Batch, best: BestSplits, penalties: Floats | None
    ) -> tuple[Floats, Floats | None]:
        """Each split's gain, and the criterion's own score if it has one."""
        weight = batch.node_weights[best.nodes]
        # Dividing by the whole node's weight scales a gain by the known share, as C4.5 does.
        decreases = {impurity: each / weight for impurity, each in best.decreases.items()}
        for each in decreases.values():
            np.copyto(each, 0, where=each < _ROUNDING_NOISE)
        gain = decreases.get(ENTROPY, decreases[batch.impurities[0]])
        if penalties is not None:
            gain = np.maximum(gain - penalties, 0)

        if self.criterion.name == "gain-ratio":
            # To C4.5, the rows with a missing value are one more branch.
            unknown = np.maximum(weight - best.known_weights, 0)
            intrinsic_value = (
                ENTROPY.weighted(weight, best.branch_terms + x_log_x(unknown)) / weight
            )
            return gain, ratio(gain, intrinsic_value)
        if self.criterion.name == "gini":
            gini_index = batch.gini[best.nodes] - decreases[GINI]
            return gain, np.where(gini_index < _ROUNDING_NOISE, 0, gini_index)
        return (gain if batch.variances is None else gain * batch.variances[best.nodes]), None

    def _record(
        self,
        batch: Batch,
        best: BestSplits,
        scores: Scores,
        first_row: int,
        divided: list[tuple[Ints, Divisions]],
    ) -> None:
        rows, columns = first_row + best.nodes, self.table.schema.column_indices[best.attributes]
        is_inseparable, penalties = self._has_one_target(batch, best), None
        obstacles = np.where(best.is_allowed, NONE, Obstacle.MIN_LEAF.code)
        if best.thresholds is not None:
            cells = rows * scores.threshold.shape[1] + columns
            best.thresholds[:, is_inseparable] = np.nan
            scores.threshold.put(cells, best.thresholds[0])
            scores.margin.put(cells, best.thresholds[1])
            if best.choices is not None:
                penalties = c45.penalty(best.choices, batch.n_samples[best.nodes])
                scores.penalty.put(cells, penalties)
        elif best.divisions is not None:
            divided.append((rows * scores.divisions.sizes.shape[1] + columns, best.divisions))

        gain, score = self._gains(batch, best, penalties)
        if penalties is not None:
            obstacles[best.is_allowed & (gain < self.criterion.tolerance)] = Obstacle.PENALTY.code
        obstacles[is_inseparable], gain[is_inseparable] = Obstacle.INSEPARABLE.code, 0
        cells = rows * scores.gain.shape[1] + best.attributes
        scores.gain.put(cells, gain)
        scores.obstacle.put(cells, obstacles)
        if score is not None:
            scores.score.put(cells, score)

    def _category_splits(
        self, batch: Batch, by_row: Ints, attributes: Ints
    ) -> Iterator[BestSplits]:
        if not len(attributes):
            return
        schema, min_leaf = self.table.schema, self.growth.min_leaf
        codes = gathered(by_row, schema.column_indices[attributes], batch.frontier.rows)
        sizes = schema.branch_counts[attributes], self.table.has_missing[attributes]
        for counts in count_values(batch, codes, *sizes):
            counts = replace(counts, attributes=attributes[counts.attributes])
            if self.growth.splits == "binary":
                yield best_divisions(counts, min_leaf, len(schema.classes) > 2)
            else:
                yield multiway_splits(counts, min_leaf)

    def _has_one_target(self, batch: Batch, best: BestSplits) -> Ints:
        """The splits whose rows with a value all share one target.

        Every branch would get the node's own mix, and the tree would peel off a row a level.
        C4.5 needs no such rule, as it wants some gain.
        """
        table, frontier = self.table, batch.frontier
        if self.criterion.is_corrected or not table.has_missing.any():
            return np.empty(0, dtype=np.int64)
        gains_nothing = (
            best.decreases[batch.impurities[0]] < ties.TOLERANCE * batch.node_weights[best.nodes]
        )
        suspects = np.flatnonzero(gains_nothing & table.has_missing[best.attributes])
        lengths = frontier.lengths[best.nodes[suspects]]
        rows = frontier.rows[ranges(frontier.starts[best.nodes[suspects]], lengths)]
        is_known = table.is_known(np.repeat(best.attributes[suspects], lengths), rows)
        targets, starts = (
            np.where(is_known, table.samples.outcomes[rows], np.nan),
            np.cumsum(lengths) - lengths,
        )
        return suspects[np.fmin.reduceat(targets, starts) == np.fmax.reduceat(targets, starts)]

    def batch(
        self, frontier: Frontier, statistics: Statistics, nodes: slice, explains: bool
    ) -> Batch:
        """Some nodes, ready to be counted. `frontier` holds these `nodes` of the statistics."""
        samples, growth, impurity = (
            self.table.samples,
            self.growth,
            IMPURITIES[self.criterion.impurity],
        )
        also_entropy = impurity is GINI and (explains or growth.min_gain > 0)
        counts = None
        if samples.is_weighted or growth.class_weight:
            counts = samples.counts_of(frontier.rows, frontier.weights)
        if growth.class_weight:
            factors = np.take(growth.class_weight, frontier.classes)
            frontier = replace(frontier, weights=frontier.weights * factors)
        tolerances = self.criterion.tolerances(statistics)[nodes]
        batch = Batch(
            frontier, (impurity, ENTROPY) if also_entropy else (impurity,), tolerances, counts
        )
        if samples.targets is None:
            return batch
        # Measured in standard deviations from their node's mean, targets of any size add up alike.
        variances, at = statistics.variance[nodes], frontier.nodes
        deviations = samples.targets[frontier.rows] - statistics.mean[nodes][at]
        deviations = ratio(deviations, np.sqrt(variances)[at])
        return replace(
            batch,
            tolerances=ratio(tolerances, variances),
            deviations=deviations,
            variances=variances,
        )

    def n_samples(self, frontier: Frontier, statistics: Statistics) -> Floats:
        if not self.table.samples.is_weighted:
            return statistics.weight
        counts = self.table.samples.counts_of(frontier.rows, frontier.weights)
        return np.bincount(frontier.nodes, counts, len(frontier)).astype(float)

    @cached_property
    def thresholds(self) -> ThresholdSearch:
        return ThresholdSearch(self.table, self.growth)

    @cached_property
    def _codes(self) -> Ints:
        return by_row(self.table.codes)


def _collected(blank: Divisions, divided: list[tuple[Ints, Divisions]]) -> Divisions:
    """From divisions in any order, each with its flat index among nodes x categories."""
    most = max(int(divisions.members.max()) for _, divisions in divided)
    sizes = np.zeros(blank.sizes.shape, dtype=np.min_scalar_type(-most - 1))
    for cells, divisions in divided:
        sizes.put(cells, divisions.sizes)
    starts = np.cumsum(sizes) - sizes.ravel()
    members = np.empty(sizes.sum(), dtype=sizes.dtype)
    for cells, divisions in divided:
        members[ranges(starts[cells], divisions.sizes)] = divisions.members
    return Divisions(sizes, members)
