"""Scoring every candidate at every node of a level."""

from dataclasses import replace

import numpy as np

from treeviz.base import threads
from treeviz.base.segments import Flags, Floats, Ints, ranges
from treeviz.learn import corrections
from treeviz.learn.blocks import blocks, jobs
from treeviz.learn.categories import CategoryTrial
from treeviz.learn.divisions import DivisionTrial
from treeviz.learn.frontier import Frontier
from treeviz.learn.targets import Summary, target_of
from treeviz.learn.thresholds import Sweep, ThresholdTrial, midpoints, ranks_of
from treeviz.learn.trial import Batch, Outcome
from treeviz.table.schema import MISSING
from treeviz.table.table import Table
from treeviz.tree.columns import NONE
from treeviz.tree.divisions import Divisions
from treeviz.tree.growth import Growth
from treeviz.tree.impurity import ENTROPY, GINI, IMPURITIES, ratio, x_log_x
from treeviz.tree.parts import Obstacle, Scores
from treeviz.tree.splits import Splits

_ROUNDING_NOISE = 1e-12


class Scorer:
    def __init__(self, table: Table, growth: Growth) -> None:
        self.table, self.growth, self.criterion = table, growth, growth.scoring
        self.target = target_of(table.samples)
        schema = table.schema
        self._numeric = np.flatnonzero(schema.is_numeric)
        categories = np.flatnonzero(~schema.is_numeric)
        # Attributes in one block share a table, so those with as many values go together.
        self._categories = categories[np.argsort(schema.branch_counts[categories], kind="stable")]
        ranks = np.array(threads.each(ranks_of, table.numbers, table.numbers.size), ndmin=2)
        # Deep in a tree a node's rows lie far apart, so each row's cells are kept side by side.
        self._codes = np.ascontiguousarray(table.codes.T)
        self._ranks = np.ascontiguousarray(ranks.T)
        self._equal_within = np.zeros(len(self._numeric))
        if self.criterion.is_corrected:
            self._equal_within[:] = list(map(corrections.equal_within, table.numbers))

    def score(
        self, frontier: Frontier, summary: Summary, available: Flags, explains: bool = True
    ) -> Scores:
        """`available` is nodes x attributes, and false for a category that is used up.

        Unless it `explains`, a criterion with a score of its own gives its own fall as the gain.
        """
        count, width = available.shape
        scores = self._blank(count)
        divided: list[tuple[Ints, slice, Divisions]] = []

        def score_job(job: tuple[slice, slice]) -> None:
            nodes, attributes = job
            wanted = np.zeros(width, dtype=bool)
            wanted[attributes] = available[nodes, attributes].any(axis=0)
            batch = self.batch(frontier.part(nodes), summary.take(nodes), explains)
            part = scores.take((slice(None), nodes))
            divided.extend((at, nodes, each) for at, each in self._try_values(batch, wanted, part))
            self._try_thresholds(batch, wanted, part)

        threads.each(score_job, jobs(frontier, width), len(frontier.rows) * width)
        scores.gain[:] *= self.target.units(summary)
        for values in (scores.gain, scores.score):
            values[~available.T[: len(values)]] = np.nan
        scores.obstacle[~available.T] = Obstacle.INSEPARABLE.code
        return Scores(
            gain=scores.gain.T,
            score=scores.score.T,
            obstacle=scores.obstacle.T,
            threshold=scores.threshold.T,
            margin=scores.margin.T,
            penalty=scores.penalty.T,
            divisions=self._in_order(divided, count),
        )

    def score_as_made(
        self, frontier: Frontier, summary: Summary, splits: Splits, scores: Scores, rows: Ints
    ) -> None:
        """Let these `rows` of the scores show splits that were chosen elsewhere, not the best."""
        schema = self.table.schema
        batch = replace(self.batch(frontier, summary), min_leaf=0)
        branches = splits.branches(self.table, frontier.rows, frontier.nodes)[None, :]
        weights = known_weights(frontier, branches)
        outcome = CategoryTrial(batch).outcome(branches.clip(0), schema.most_branches, weights)
        numeric = np.flatnonzero(schema.is_numeric[splits.attribute])
        cells = rows[numeric], schema.slots[splits.attribute[numeric]]
        penalties = np.zeros((1, len(frontier)))
        if self.criterion.is_corrected:
            penalties[0, numeric] = scores.penalty[cells]
        made = self._blank(len(frontier))
        self._record(made, np.array([0]), batch, weights, outcome, penalties)
        scores.gain[rows, splits.attribute] = made.gain[0] * self.target.units(summary)
        if scores.score.size:
            scores.score[rows, splits.attribute] = made.score[0]
        scores.obstacle[rows, splits.attribute] = NONE
        scores.threshold[cells] = splits.threshold[numeric]
        scores.margin[cells] = splits.margin[numeric]

    def batch(self, frontier: Frontier, summary: Summary, explains: bool = True) -> Batch:
        criterion, target = self.criterion, self.target
        impurities = (IMPURITIES[criterion.impurity],)
        also_entropy = criterion.impurity == "gini" and (explains or self.growth.min_gain > 0)
        tolerances = criterion.tolerances(summary.mean, summary.variance) / target.units(summary)
        return Batch(
            frontier,
            (*impurities, ENTROPY) if also_entropy else impurities,
            target.deviations(frontier, summary),
            tolerances * frontier.node_weights,
            self.growth.min_leaf,
        )

    def sweep(
        self, trial: ThresholdTrial, batch: Batch, slots: Ints, ranks: Ints, weights: Floats | None
    ) -> Sweep:
        """Every threshold of some numeric attributes."""
        sweep = trial.sweep(ranks, weights)
        if (gaps := self._equal_within[slots, None]).any():
            values = self.table.numbers[slots[:, None], batch.frontier.rows[sweep.entries]]
            sweep.is_cut[:, :-1] &= values[:, :-1] + gaps < values[:, 1:]
        return sweep

    def least_side(self, batch: Batch, weights: Floats | None) -> Floats | None:
        """What each side of a threshold must weigh, if anything."""
        min_leaf, known = self.growth.min_leaf, batch.known_weights(weights)
        if self.criterion.is_corrected:
            return corrections.least_side(known, len(self.table.schema.classes), min_leaf)
        return np.full(len(batch.frontier), min_leaf) if min_leaf else None

    def _blank(self, count: int) -> Scores:
        """Attributes x nodes, which is the way that blocks fill them in."""
        width, numeric = len(self.table.schema.attributes), len(self._numeric)
        return Scores(
            gain=np.zeros((width, count)),
            score=np.zeros((width if len(self.criterion.columns) > 1 else 0, count)),
            obstacle=np.zeros((width, count), dtype=np.int8),
            threshold=np.full((numeric, count), np.nan),
            margin=np.full((numeric, count), np.nan),
            penalty=np.zeros((numeric if self.criterion.is_corrected else 0, count)),
            divisions=Divisions.none(0, count),
        )

    def _try_values(
        self, batch: Batch, wanted: Flags, scores: Scores
    ) -> list[tuple[Ints, Divisions]]:
        schema, frontier, divided = self.table.schema, batch.frontier, []
        trial: CategoryTrial | DivisionTrial = CategoryTrial(batch)
        if self.growth.splits == "binary":
            trial = DivisionTrial(batch, len(schema.classes) > 2)
        attributes = self._categories[wanted[self._categories]]
        for block, codes in blocks(attributes, self._codes, schema.slots, frontier.rows):
            weights = known_weights(frontier, codes)
            if weights is not None:
                np.maximum(codes, 0, out=codes)
            outcome = trial.outcome(codes, int(schema.branch_counts[block].max()), weights)
            self._record(scores, block, batch, weights, outcome)
            if outcome.divisions:
                divided.append((schema.slots[block], outcome.divisions))
        return divided

    def _try_thresholds(self, batch: Batch, wanted: Flags, scores: Scores) -> None:
        table, schema, frontier = self.table, self.table.schema, batch.frontier
        trial = ThresholdTrial(batch, len(table.samples))
        attributes = self._numeric[wanted[self._numeric]]
        for block, ranks in blocks(attributes, self._ranks, schema.slots, frontier.rows):
            slots, weights = schema.slots[block], known_weights(frontier, ranks)
            sweep = self.sweep(trial, batch, slots, ranks, weights)
            best, penalties = trial.best(sweep, self.least_side(batch, weights)), None
            if self.criterion.is_corrected and best.allowed is not None:
                penalties = corrections.penalty(best.allowed, frontier.node_weights)
                scores.penalty[slots] = penalties
            self._record(scores, block, batch, weights, best.outcome, penalties)
            low, high = (table.numbers[slots[:, None], rows] for rows in (best.below, best.above))
            low[scores.obstacle[block] == Obstacle.INSEPARABLE.code] = np.nan
            scores.threshold[slots], scores.margin[slots] = midpoints(low, high)

    def _record(
        self,
        scores: Scores,
        block: Ints,
        batch: Batch,
        weights: Floats | None,
        outcome: Outcome,
        penalties: Floats | None = None,
    ) -> None:
        whole, separates = batch.frontier.node_weights, outcome.separates
        # Where the known rows share one target, every branch would get the node's own mix, and
        # the tree would peel off a row a level. C4.5 needs no such rule: it wants some gain.
        if weights is not None and not self.criterion.is_corrected:
            separates = separates & self.target.varies(batch.frontier, weights)
        # Dividing by the whole weight scales a gain by the known share, as C4.5 does.
        falls = {impurity: fall / whole for impurity, fall in outcome.falls.items()}
        for fall in falls.values():
            fall[~separates | (fall < _ROUNDING_NOISE)] = 0
        gains = falls.get(ENTROPY, falls[batch.impurities[0]])
        obstacles = np.full(gains.shape, NONE, dtype=np.int8)
        if penalties is not None:
            gains = np.maximum(gains - penalties, 0)
            obstacles[gains < self.criterion.tolerance] = Obstacle.PENALTY.code
        obstacles[~outcome.is_heavy_enough] = Obstacle.MIN_LEAF.code
        obstacles[~separates] = Obstacle.INSEPARABLE.code
        scores.gain[block], scores.obstacle[block] = gains, obstacles
        if self.criterion.name == "gini":
            indices = batch.frontier.impurities(GINI) - falls[GINI]
            scores.score[block] = np.where(indices < _ROUNDING_NOISE, 0, indices)
        elif self.criterion.name == "gain-ratio":
            # To C4.5, the rows with a missing value are one more branch.
            unknown = np.maximum(whole - batch.known_weights(weights), 0)
            intrinsic = ENTROPY.mass(whole, outcome.branch_terms + x_log_x(unknown)) / whole
            scores.score[block] = ratio(gains, intrinsic)

    def _in_order(self, divided: list[tuple[Ints, slice, Divisions]], count: int) -> Divisions:
        """The blocks' divisions as one array of nodes x categories."""
        if self.growth.splits != "binary":
            return Divisions.none(count, 0)
        most = self.table.schema.most_branches
        sizes = np.zeros((count, len(self._categories)), dtype=np.min_scalar_type(-most - 1))
        for slots, nodes, divisions in divided:
            sizes[nodes, slots] = divisions.sizes.T
        starts = np.cumsum(sizes).reshape(sizes.shape) - sizes
        members = np.empty(sizes.sum(), dtype=np.min_scalar_type(-2 * most))
        for slots, nodes, divisions in divided:
            places = ranges(starts[nodes, slots].T.ravel(), divisions.sizes.ravel())
            members[places] = divisions.members
        return Divisions(sizes, members)


def known_weights(frontier: Frontier, codes: Ints) -> Floats | None:
    """Attributes x entries, with 0 where the value is missing. None where every one is 1."""
    if frontier.is_unweighted and codes.min() != MISSING:
        return None
    return frontier.weights * (codes != MISSING)
