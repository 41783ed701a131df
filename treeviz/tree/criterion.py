"""A criterion picks a split: it says which candidates may win, and which of them does."""

from typing import Literal, NamedTuple, TypeVar

import numpy as np

from treeviz.base.segments import Flags, Floats, Ints
from treeviz.tree import ties
from treeviz.tree.records import NONE
from treeviz.tree.scores import Obstacle, Scores
from treeviz.tree.statistics import Statistics

Numbers = TypeVar("Numbers", float, Floats)


class Criterion(NamedTuple):
    name: str
    impurity: Literal["entropy", "gini", "variance"]
    """It measures a node by this impurity."""
    columns: tuple[str, ...]
    """A card lists these scores, and the last decides."""
    formula: Literal["decrease", "ratio", "index"] = "decrease"
    """The deciding score is the decrease in impurity, that over the intrinsic value, or the
    impurity that is left, as in the Gini index."""
    average_slack: float | None = None
    """A winner's gain may be this far below the average, if that is limited."""
    is_c45: bool = False
    """With C4.5's corrections, its rules for thresholds apply, and a winner needs a gain."""
    tolerance: float = ties.TOLERANCE

    @property
    def lowest_wins(self) -> bool:
        return self.formula == "index"

    def decrease(self, impurity: Numbers, gain: Numbers, score: Numbers) -> Numbers:
        """Tell how far a candidate with this gain and score would lower its node's impurity."""
        return impurity - score if self.formula == "index" else gain

    def merits(self, scores: Scores) -> Floats:
        """Give the deciding scores, turned so that higher is better."""
        return -scores.deciding if self.lowest_wins else scores.deciding

    def average_gain(self, scores: Scores) -> Floats:
        """Average the gains at each node, over the candidates that have a split to offer."""
        counts = scores.obstacle == NONE
        total = np.where(counts, scores.gain, 0).sum(axis=-1, keepdims=True)
        return total / np.maximum(counts.sum(axis=-1, keepdims=True), 1)

    def obstacles(self, scores: Scores) -> Ints:
        """Give the reason why each candidate cannot win, or NONE."""
        obstacles = scores.obstacle
        if self.is_c45:
            has_no_gain = (obstacles == NONE) & (scores.deciding <= self.tolerance)
            obstacles = np.where(has_no_gain, Obstacle.NO_GAIN.code, obstacles)
        if self.average_slack is not None:
            is_low = scores.gain < self.average_gain(scores) - self.average_slack
            obstacles = np.where((obstacles == NONE) & is_low, Obstacle.LOW_GAIN.code, obstacles)
        return obstacles

    def tolerances(self, statistics: Statistics) -> Floats:
        """Tell how near two scores must be to tie, at each node."""
        if self.impurity == "variance":
            return ties.variance_tolerance(statistics.mean, statistics.variance)
        return np.full(len(statistics), self.tolerance)

    def leaders(self, scores: Scores, tolerances: Floats) -> Flags:
        """Flag the candidates that tie for the best at each node."""
        is_eligible = self.obstacles(scores) == NONE
        merits = np.where(is_eligible, self.merits(scores), -np.inf)
        return is_eligible & (merits >= merits.max(axis=-1, keepdims=True) - tolerances[..., None])

    def winners(self, scores: Scores, tolerances: Floats, preference: Ints) -> Ints:
        """Give each node's winning attribute: the most preferred of its leaders, or NONE."""
        leading = self.leaders(scores, tolerances)[:, preference]
        first = leading.argmax(axis=1)
        return np.where(leading[np.arange(len(first)), first], preference[first], NONE)


_RATIO = Criterion(
    "gain-ratio", "entropy", ("gain", "gain-ratio"), "ratio", average_slack=ties.TOLERANCE
)
C45_RATIO = _RATIO._replace(average_slack=1e-3, is_c45=True, tolerance=ties.C45_TOLERANCE)
CRITERIA = {
    criterion.name: criterion
    for criterion in (
        Criterion("gain", "entropy", ("gain",)),
        _RATIO,
        Criterion("gini", "gini", ("gain", "gini"), "index"),
        Criterion("variance", "variance", ("variance",)),
    )
}
