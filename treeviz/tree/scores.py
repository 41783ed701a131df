"""Every candidate's score at each node is kept in arrays."""

from dataclasses import dataclass, replace

import numpy as np

from treeviz.base.segments import Floats, Ints
from treeviz.table.schema import Schema
from treeviz.tree.records import NONE, Coded, Records
from treeviz.tree.splits import Divisions, Splits


class Obstacle(Coded):
    """An obstacle says why a candidate cannot win."""

    INSEPARABLE = "inseparable"
    """The rows that have a value for it share one value, or one class."""
    MIN_LEAF = "min-leaf"
    """No split on it has two branches that weigh enough."""
    PENALTY = "penalty"
    """C4.5's charge for trying many thresholds takes all its gain."""
    NO_GAIN = "no-gain"
    LOW_GAIN = "low-gain"
    """Its gain is below the average, so its gain ratio does not count."""


@dataclass(frozen=True, eq=False)
class Scores(Records):
    """Scores have a row for each scored node, and a column for each attribute's best split.

    An array that does not apply has no columns.
    """

    node: Ints
    gain: Floats
    """The gain is the decrease in entropy or in variance. It is NaN for what is no candidate."""
    score: Floats
    """This is the criterion's own score, where that is not the gain."""
    obstacle: Ints
    """An obstacle here is the split's own, or NONE. `Criterion.obstacles` adds its rules'."""
    threshold: Floats
    """This array and the next two have columns for the numeric attributes only."""
    margin: Floats
    """The nearest value at the node lies this far from the threshold."""
    penalty: Floats
    """C4.5 took this off the gain."""
    divisions: Divisions
    """Under binary splits, this has a column for each category."""
    given_gain: Floats
    """A split that was given, and may not be the best, has this gain. Any other has NaN."""
    given_score: Floats

    @property
    def deciding(self) -> Floats:
        return self.score if self.score.shape[-1] else self.gain

    def best_splits(self, schema: Schema, rows: Ints, attributes: Ints) -> Splits:
        """Give the best split of one attribute at each of these rows."""
        is_numeric, columns = schema.is_numeric[attributes], schema.column_indices[attributes]
        cells = rows[is_numeric], columns[is_numeric]
        thresholds, margins = np.full((2, len(rows)), np.nan)
        thresholds[is_numeric], margins[is_numeric] = self.threshold[cells], self.margin[cells]
        divisions = Divisions.none(len(rows))
        if self.divisions.sizes.size:
            chosen = self.divisions[rows[~is_numeric], columns[~is_numeric]]
            divisions = Divisions(np.zeros(len(rows), dtype=chosen.sizes.dtype), chosen.members)
            divisions.sizes[~is_numeric] = chosen.sizes
        return Splits.of(attributes, thresholds, margins, divisions)

    def with_given(self, schema: Schema, rows: Ints, splits: Splits) -> "Scores":
        """Put the given split of each of these rows in place of its attribute's best."""
        gain, score, obstacle = self.gain.copy(), self.score.copy(), self.obstacle.copy()
        cells = rows, splits.attribute
        gain[cells], obstacle[cells] = self.given_gain[rows], NONE
        if score.size:
            score[cells] = self.given_score[rows]

        is_numeric = schema.is_numeric[splits.attribute]
        columns = schema.column_indices[splits.attribute]
        threshold, margin = self.threshold.copy(), self.margin.copy()
        cells = rows[is_numeric], columns[is_numeric]
        threshold[cells], margin[cells] = splits.threshold[is_numeric], splits.margin[is_numeric]

        best = self.divisions
        if not best.sizes.size and splits.divisions.sizes.any():
            best = Divisions.none(len(self), int((~schema.is_numeric).sum()))
        picks = np.arange(best.sizes.size).reshape(best.sizes.shape)
        if picks.size:
            cells = rows[~is_numeric], columns[~is_numeric]
            picks[cells] = picks.size + np.flatnonzero(~is_numeric)
        divisions = Divisions.join([Divisions(best.sizes.ravel(), best.members), splits.divisions])
        return replace(
            self,
            gain=gain,
            score=score,
            obstacle=obstacle,
            threshold=threshold,
            margin=margin,
            divisions=divisions[picks],
        )
