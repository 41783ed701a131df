"""The attributes that a node could have split on, with their scores."""

from math import isnan
from typing import NamedTuple

from treeviz.base.segments import Floats, Ints
from treeviz.table.schema import Schema
from treeviz.tree import ties
from treeviz.tree.criterion import Criterion
from treeviz.tree.scores import Obstacle, Scores


class Candidate(NamedTuple):
    attribute: str
    gain: float
    """The decrease in entropy or, where the target is a number, in variance."""
    score: float
    """What decides: the gain, the gain ratio or the Gini index."""
    threshold: float | None
    tied: bool
    """Whether it shares the best score with another."""
    obstacle: Obstacle | None
    """Why it could not win, whatever its score."""
    threshold_text: str = ""
    division: tuple[tuple[str, ...], ...] | None = None
    """Under binary splits: a category's best two sets of values."""
    penalty: float = 0.0
    """What C4.5 took off the gain for trying many thresholds."""

    @property
    def separates(self) -> bool:
        """False where the rows that have a value for it share one value, or one class."""
        return self.obstacle != Obstacle.INSEPARABLE

    @property
    def eligible(self) -> bool:
        return self.obstacle is None


def ranked_candidates(
    scores: Scores, schema: Schema, criterion: Criterion, tolerance: Floats, preference: Ints
) -> list[Candidate]:
    """The candidates in one row of scores, best first."""
    leading = criterion.leaders(scores, tolerance)
    tied = (leading & (leading.sum() > 1)).tolist()
    gains, deciding = scores.gain.tolist(), scores.deciding.tolist()
    obstacles = list(map(Obstacle.of, criterion.obstacles(scores).tolist()))
    order = [at for at in preference.tolist() if not isnan(gains[at])]
    order = ties.ranked(criterion.merits(scores).tolist(), order, float(tolerance))
    order.sort(key=lambda at: (obstacles[at] is not None, obstacles[at] == Obstacle.INSEPARABLE))
    candidates = []
    for at in order:
        attribute, column = schema.attributes[at], schema.column_indices.item(at)
        threshold, shown, division, penalty = None, "", None, 0.0
        separates = obstacles[at] != Obstacle.INSEPARABLE
        if separates and attribute.values is None:
            threshold = scores.threshold.item(column)
            shown = attribute.threshold_text(threshold, scores.margin.item(column))
            penalty = scores.penalty.item(column) if len(scores.penalty) else 0.0
        elif separates and attribute.values and len(scores.divisions.sizes):
            sets = scores.divisions.sets(column)
            division = tuple(tuple(attribute.values[code] for code in codes) for codes in sets)
        scored = attribute.name, gains[at], deciding[at]
        candidates.append(
            Candidate(*scored, threshold, tied[at], obstacles[at], shown, division, penalty)
        )
    return candidates
