"""A node's candidates are the attributes that it could have split on, ranked by their scores."""

from math import isnan
from typing import NamedTuple

import numpy as np

from treeviz.base.segments import Floats, Ints
from treeviz.table.schema import Schema
from treeviz.tree import ties
from treeviz.tree.criterion import Criterion
from treeviz.tree.records import NONE
from treeviz.tree.scores import Obstacle, Scores


class Candidate(NamedTuple):
    attribute: str
    gain: float
    """The gain is the decrease in entropy or, where the target is a number, in variance."""
    score: float
    """The score decides. It is the gain, the gain ratio or the Gini index."""
    threshold: float | None
    tied: bool
    """A tied candidate shares the best score with another."""
    obstacle: Obstacle | None
    """The obstacle says why it could not win, whatever its score."""
    threshold_text: str = ""
    division: tuple[tuple[str, ...], ...] | None = None
    """Under binary splits, these are a category's best two sets of values."""
    penalty: float = 0.0
    """C4.5 took this off the gain for trying many thresholds."""
    is_displaced: bool = False
    """A displaced candidate is the best split on an attribute that the node splits otherwise."""

    @property
    def separates(self) -> bool:
        """A candidate separates unless the rows with a value for it share one value or class."""
        return self.obstacle != Obstacle.INSEPARABLE

    @property
    def eligible(self) -> bool:
        return self.obstacle is None


class Ranking:
    """A ranking orders the candidates in some rows of scores, be they one node's or a tree's.

    Its arrays have the shape of the scores: a row for each node, and a column for each attribute.
    """

    def __init__(
        self,
        scores: Scores,
        schema: Schema,
        criterion: Criterion,
        tolerances: Floats,
        preference: Ints,
    ) -> None:
        self.scores, self._schema = scores, schema
        self.obstacles = criterion.obstacles(scores)
        leading = criterion.leaders(scores, tolerances)
        self.tied = leading & (leading.sum(axis=1, keepdims=True) > 1)
        self._merits, self._tolerances = criterion.merits(scores), tolerances
        self._preference: list[int] = preference.tolist()
        # Those that may win come first, and those that separate nothing come last.
        is_inseparable = self.obstacles == Obstacle.INSEPARABLE.code
        self._groups = np.where(is_inseparable, 2, self.obstacles != NONE)

    def order(self, row: int) -> list[int]:
        """List the attributes that are candidates in a row, best first."""
        gains = self.scores.gain[row].tolist()
        order = [at for at in self._preference if not isnan(gains[at])]
        order = ties.ranked(self._merits[row].tolist(), order, self._tolerances.item(row))
        return sorted(order, key=self._groups[row].tolist().__getitem__)

    def candidates(self, row: int) -> list[Candidate]:
        return [self.candidate(row, at) for at in self.order(row)]

    def candidate(self, row: int, at: int) -> Candidate:
        scores, attribute = self.scores, self._schema.attributes[at]
        cell = row, self._schema.column_indices.item(at)
        obstacle = Obstacle.of(self.obstacles.item(row, at))
        threshold, shown, division, penalty = None, "", None, 0.0
        separates, sizes = obstacle != Obstacle.INSEPARABLE, scores.divisions.sizes
        if separates and attribute.values is None:
            threshold = scores.threshold.item(cell)
            shown = attribute.scale.threshold_text(threshold, scores.margin.item(cell))
            penalty = scores.penalty.item(cell) if scores.penalty.size else 0.0
        elif separates and attribute.values and sizes.size and sizes.item(cell):
            sets = scores.divisions.sets(cell)
            division = tuple(tuple(attribute.values[code] for code in codes) for codes in sets)
        gain, score = scores.gain.item(row, at), scores.deciding.item(row, at)
        is_tied = self.tied.item(row, at)
        return Candidate(
            attribute.name, gain, score, threshold, is_tied, obstacle, shown, division, penalty
        )
