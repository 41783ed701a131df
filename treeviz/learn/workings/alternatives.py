"""An attribute's alternatives are all the thresholds or divisions that could split a node.

The learner keeps only the best of them, so its own search is run again here, for one node.
"""

from itertools import compress

import numpy as np

from treeviz.base.segments import Flags, Floats, Ints
from treeviz.learn.c45 import equal_within, least_side
from treeviz.learn.search import divisions
from treeviz.learn.search.batch import Batch
from treeviz.learn.search.counting import count_values
from treeviz.learn.search.cut_points import CutPoints
from treeviz.learn.search.sorting import Sweep
from treeviz.learn.search.thresholds import midpoints, ranks_of
from treeviz.learn.workings.candidate import table_of
from treeviz.table.schema import MISSING
from treeviz.tree.candidates import Candidate
from treeviz.tree.entries import Entries, Frontier
from treeviz.tree.growth import Boosting
from treeviz.tree.impurity import boosting_loss
from treeviz.tree.ties import reaches
from treeviz.tree.tree import Node


class Alternatives:
    taken: int | None
    """This is the alternative that the candidate stands for."""

    def __init__(self, node: Node, candidate: Candidate) -> None:
        self.tree, table = node.tree, table_of(node.tree)
        self.least_side = node.tree.growth.min_leaf
        at = table.schema.names.index(candidate.attribute)
        self.attribute, self._column = table.schema.attributes[at], table.column(at)
        rows = Frontier.of(table.samples, Entries.at_root(*node.entries))
        batch = Batch(rows, table, node.tree.growth, explains=False)
        tried = self._search(batch, candidate)
        is_possible, (impurities,) = tried.is_possible[0], tried.impurities[batch.impurities[0]]
        self.is_allowed = tried.allowed(self.least_side)[0, is_possible]
        # The learner measures numbers in standard deviations.
        removed = (impurities[-1] - impurities[is_possible]) * (node.variance or 1)
        self.decreases = removed / node.tree.scored.weight.item(node.index)
        """These are the decreases in the node's impurity, before any penalty."""

    def _search(self, batch: Batch, candidate: Candidate) -> CutPoints:
        raise NotImplementedError


class Thresholds(Alternatives):
    def _search(self, batch: Batch, candidate: Candidate) -> CutPoints:
        values = self._column[batch.frontier.rows]
        tried, (order,) = Sweep(batch, len(values)).cut_points(ranks_of(values)[None, :])
        values, classes = values[order], len(self.tree.schema.classes)
        if self.tree.criterion.is_corrected:
            tried.is_possible[0, :-1] &= values[:-1] + equal_within(self._column) < values[1:]
            self.least_side = least_side(tried.n_samples, classes, self.least_side).item()
        cuts = np.flatnonzero(tried.is_possible)
        below, above = values[cuts], values[cuts + 1]
        self.thresholds, self.margins = midpoints(below, above)
        # C4.5 and imported models set a threshold elsewhere in the gap than at its middle.
        gaps = np.flatnonzero((below <= candidate.threshold) & (above > candidate.threshold))
        self.taken = gaps.item() if len(gaps) else None
        return tried

    def goes_first(self, alternative: int, rows: Ints) -> Flags:
        return np.less_equal(self._column[rows], self.thresholds[alternative])


class TriedDivisions(Alternatives):
    """A few values are divided in every way. Others are put in order, and cut between each two."""

    def _search(self, batch: Batch, candidate: Candidate) -> CutPoints:
        codes, names = self._column[None, batch.frontier.rows].clip(MISSING), self.attribute.values
        assert names and candidate.division
        sizes = np.array([len(names)]), np.array([True])
        (counts,) = count_values(batch, np.array([0]), codes, *sizes)
        self._codes, self._order = counts.values, np.arange(len(counts.values))
        self._names, second = [names[code] for code in self._codes], set(candidate.division[1])
        is_second = np.array([name in second for name in self._names])
        # With two classes or numbers the learner tries only the ordered divisions. The best of all
        # is among them, unless --min-leaf rules some out.
        has_many_classes, is_ordered = len(self.tree.schema.classes) > 2, self.attribute.is_ordered
        finds_the_best = (has_many_classes or not self.least_side) and not is_ordered
        self.are_all = finds_the_best and len(is_second) <= divisions.MOST_VALUES_TRIED_IN_FULL
        if self.are_all:
            seconds = divisions.every_division(len(is_second))
            self.taken = int(((is_second != is_second[0]) == seconds.T).all(axis=1).argmax())
            # A line of cut points ends with every value on the first branch.
            seconds = np.pad(seconds, ((0, 0), (0, 1)))
            return divisions.division_points(counts, self._order[None], seconds)
        if not is_ordered:
            self._order = divisions.value_shares(counts, has_many_classes).argsort(kind="stable")
        changes = np.flatnonzero(np.diff(is_second[self._order]))
        self.taken = changes.item() if len(changes) == 1 else None
        return CutPoints.between_values(counts, self._order)

    def _is_first(self, alternative: int) -> Flags:
        if self.are_all:
            return ~divisions.every_division(len(self._codes))[:, alternative]
        is_low = np.argsort(self._order) <= alternative
        return np.equal(is_low, is_low[0])

    def sets(self, alternative: int) -> tuple[list[str], list[str]]:
        is_first = self._is_first(alternative)
        return list(compress(self._names, is_first)), list(compress(self._names, ~is_first))

    def goes_first(self, alternative: int, rows: Ints) -> Flags:
        return np.isin(self._column[rows], self._codes[self._is_first(alternative)])


def boosted_thresholds(
    values: Floats, gradients: Floats, boosting: Boosting, min_leaf: float
) -> tuple[Floats, Floats, Flags]:
    """Give every threshold, its boosted gain, and whether both its sides are heavy enough.

    The rows with a missing value go to the side that gains more.
    """
    loss, is_known = boosting_loss(boosting.l1, boosting.l2, 1), ~np.isnan(values)
    distinct, groups = np.unique(values[is_known], return_inverse=True)
    amounts = np.vstack([gradients, np.ones(len(values))])
    below = np.array([np.bincount(groups, each[is_known]).cumsum()[:-1] for each in amounts])
    total, missing = (each.sum(axis=1, keepdims=True) for each in (amounts, amounts[:, ~is_known]))
    left = np.stack([below, below + missing], axis=1)
    right = total[:, None] - left
    before, *after = (loss.weighted(h, loss.term(g)) for g, h, _ in (total, left, right))
    gains = before - after[0] - after[1]
    is_heavy = reaches(np.minimum(left[1], right[1]), boosting.least_hessian)
    is_heavy &= np.minimum(left[2], right[2]) >= min_leaf
    is_allowed = is_heavy[0] | is_heavy[1]
    return distinct[:-1], np.where(is_heavy | ~is_allowed, gains, -np.inf).max(axis=0), is_allowed
