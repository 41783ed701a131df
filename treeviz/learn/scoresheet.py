"""Turning what the trials find into the scores of a level."""

import numpy as np

from treeviz.base.segments import Flags, Floats, Ints, ranges, ratio
from treeviz.learn import corrections
from treeviz.learn.thresholds import BestThresholds, midpoints
from treeviz.learn.trial import Batch, Outcome
from treeviz.table.schema import Schema
from treeviz.tree.columns import NONE
from treeviz.tree.divisions import Divisions
from treeviz.tree.growth import Growth
from treeviz.tree.impurity import ENTROPY, GINI, x_log_x
from treeviz.tree.parts import Obstacle, Scores

_ROUNDING_NOISE = 1e-12


class Scoresheet:
    """Attributes x nodes, which is the way that blocks fill it in."""

    def __init__(self, schema: Schema, growth: Growth, count: int) -> None:
        self._schema, self._criterion = schema, growth.scoring
        self._numeric = np.flatnonzero(schema.is_numeric)
        width, numeric = len(schema.attributes), len(self._numeric)
        self.gain = np.zeros((width, count))
        self.score = np.zeros((width if len(self._criterion.columns) > 1 else 0, count))
        self._obstacle = np.zeros((width, count), dtype=np.int8)
        self._threshold, self._margin = np.full((2, numeric, count), np.nan)
        self._penalty = np.zeros((numeric if self._criterion.is_corrected else 0, count))
        self._divided_count = width - numeric if growth.splits == "binary" else 0
        self._divided: list[tuple[Ints, Ints, Divisions]] = []

    def record(
        self,
        attributes: Ints,
        nodes: slice,
        batch: Batch,
        outcome: Outcome,
        penalties: Floats | None = None,
    ) -> None:
        whole, is_inseparable = batch.frontier.node_weights, ~outcome.separates
        # Dividing by the whole weight scales a gain by the known share, as C4.5 does.
        falls = {impurity: fall / whole for impurity, fall in outcome.falls.items()}
        for fall in falls.values():
            np.copyto(fall, 0, where=is_inseparable | (fall < _ROUNDING_NOISE))
        gains = falls.get(ENTROPY, falls[batch.impurities[0]])
        obstacles = np.full(gains.shape, NONE, dtype=np.int8)
        if penalties is not None:
            gains = np.maximum(gains - penalties, 0)
            obstacles[gains < self._criterion.tolerance] = Obstacle.PENALTY.code
        obstacles[~outcome.is_heavy_enough] = Obstacle.MIN_LEAF.code
        obstacles[is_inseparable] = Obstacle.INSEPARABLE.code
        self.gain[attributes, nodes], self._obstacle[attributes, nodes] = gains, obstacles
        if self._criterion.name == "gini":
            indices = batch.frontier.impurities(GINI) - falls[GINI]
            self.score[attributes, nodes] = np.where(indices < _ROUNDING_NOISE, 0, indices)
        elif self._criterion.name == "gain-ratio":
            # To C4.5, the rows with a missing value are one more branch.
            unknown = np.maximum(whole - outcome.known, 0)
            intrinsic = ENTROPY.mass(whole, outcome.branch_terms + x_log_x(unknown)) / whole
            self.score[attributes, nodes] = ratio(gains, intrinsic)

    def record_thresholds(self, nodes: slice, batch: Batch, best: BestThresholds) -> None:
        penalties = None
        if self._criterion.is_corrected:
            penalties = corrections.penalty(best.choices, batch.in_samples.frontier.node_weights)
            self._penalty[best.slots, nodes] = penalties
        self.record(self._numeric[best.slots], nodes, batch, best.outcome, penalties)
        below = np.where(best.outcome.separates, best.below, np.nan)
        cells = best.slots, nodes
        self._threshold[cells], self._margin[cells] = midpoints(below, best.above)

    def record_divisions(self, slots: Ints, nodes: Ints, divisions: Divisions) -> None:
        """One for each pair of a category and a node."""
        self._divided.append((slots, nodes, divisions))

    def scores(self, available: Flags) -> Scores:
        """Nodes x attributes, as `available` is."""
        is_used_up = ~available.T
        for values in (self.gain, self.score):
            np.copyto(values, np.nan, where=is_used_up[: len(values)])
        self._obstacle[is_used_up] = Obstacle.INSEPARABLE.code
        return Scores(
            gain=self.gain.T,
            score=self.score.T,
            obstacle=self._obstacle.T,
            threshold=self._threshold.T,
            margin=self._margin.T,
            penalty=self._penalty.T,
            divisions=self._divisions(len(available)),
        )

    def _divisions(self, count: int) -> Divisions:
        if not self._divided_count:
            return Divisions.none(count, 0)
        most = self._schema.most_branches
        sizes = np.zeros((count, self._divided_count), dtype=np.min_scalar_type(-most - 1))
        for slots, nodes, divisions in self._divided:
            sizes[nodes, slots] = divisions.sizes
        starts = np.cumsum(sizes).reshape(sizes.shape) - sizes
        members = np.empty(sizes.sum(), dtype=np.min_scalar_type(-2 * most))
        for slots, nodes, divisions in self._divided:
            members[ranges(starts[nodes, slots], divisions.sizes)] = divisions.members
        return Divisions(sizes, members)
