"""The workings show what the learner did at one node, for a reader who follows it by hand.

A tree keeps only results, so the steps are taken again: the samples are parted by a candidate, its
search is run for every alternative, and a subtree is put back as pruning found it.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress

import numpy as np

from treeviz.base.segments import Flags, Floats, Ints
from treeviz.learn.c45 import equal_within, least_side
from treeviz.learn.given import Given
from treeviz.learn.grower import Grower
from treeviz.learn.scoring import Scorer
from treeviz.learn.search import divisions
from treeviz.learn.search.batch import Batch
from treeviz.learn.search.counting import count_values
from treeviz.learn.search.cut_points import CutPoints
from treeviz.learn.search.sorting import Sweep
from treeviz.learn.search.thresholds import midpoints, ranks_of
from treeviz.learn.targets import target_of
from treeviz.table.schema import MISSING
from treeviz.table.table import Table
from treeviz.tree.candidates import Candidate
from treeviz.tree.entries import Entries, Frontier
from treeviz.tree.growth import Boosting
from treeviz.tree.impurity import IMPURITIES, boosting_loss
from treeviz.tree.model import Origin, Reason
from treeviz.tree.node import Node
from treeviz.tree.predict import predict_rows, route
from treeviz.tree.pruning import Cuts, Verdict
from treeviz.tree.records import NONE
from treeviz.tree.splits import Divisions, Splits
from treeviz.tree.ties import C45_TOLERANCE, reaches
from treeviz.tree.tree import Tree


def table_of(tree: Tree) -> Table:
    assert tree.table is not None, "a saved tree has no workings"
    return tree.table


def own_candidate(node: Node) -> Candidate | None:
    """Find the candidate that the node splits on."""
    return next((each for each in node.candidates if each.attribute == node.split), None)


def branches_taken(node: Node, candidate: Candidate) -> Ints:
    """Give the branch that each of a node's samples takes by a candidate, or MISSING or UNSEEN."""
    tree, rows = node.tree, node.entries[0]
    attribute = np.array([tree.schema.names.index(candidate.attribute)])
    if node.splits_by(candidate):
        split = tree.splits.take([tree.split_rows[node.index]])
    elif candidate.separates:
        split = tree.best_scores.best_splits(tree.schema, tree.score_rows[[node.index]], attribute)
    else:
        # It has no best split, so all its numbers take one branch, and each category its own.
        split = Splits.of(attribute, np.array([np.inf]), np.zeros(1), Divisions.none(1))
    return split.branches(table_of(tree), rows, np.zeros_like(rows))


@dataclass(frozen=True, eq=False)
class Subset:
    """A Subset is some of a tree's rows, each with its weight there."""

    tree: Tree
    rows: Ints
    weights: Floats

    @classmethod
    def at(cls, node: Node) -> "Subset":
        tree = node.tree
        rows, weights = node.entries
        if tree.growth.class_weight:
            weights = weights * np.take(tree.growth.class_weight, tree.samples.classes[rows])
        return cls(tree, rows, weights)

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, which: Ints | Flags) -> "Subset":
        # Indices are several times as fast as flags.
        which = np.flatnonzero(which) if which.dtype == bool else which
        return Subset(self.tree, self.rows[which], self.weights[which])

    @cached_property
    def weight(self) -> float:
        return float(self.weights.sum())

    @cached_property
    def n_samples(self) -> float:
        return float(self.tree.samples.counts_of(self.rows, self.weights).sum())

    @cached_property
    def class_weights(self) -> Floats:
        classes, count = self.tree.samples.classes[self.rows], len(self.tree.schema.classes)
        return np.bincount(classes, self.weights, count).astype(float)

    @property
    def targets(self) -> Floats:
        return self.tree.samples.outcomes[self.rows]

    @cached_property
    def mean(self) -> float:
        first = self.targets[0]
        return float(first + np.average(self.targets - first, weights=self.weights))

    @cached_property
    def impurity(self) -> float:
        """The impurity is measured by the tree's criterion."""
        if self.tree.schema.is_regression:
            return float(np.average(np.square(self.targets - self.mean), weights=self.weights))
        return IMPURITIES[self.tree.criterion.impurity].of(self.class_weights)


class Alternatives:
    """These are all the thresholds or divisions by which an attribute could split a node."""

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
        is_possible = tried.is_possible[0]
        (impurities,) = tried.impurities[batch.impurities[0]]
        self.is_allowed = tried.allowed(self.least_side)[0, is_possible]
        # The learner measures numbers in standard deviations.
        removed = (impurities[-1] - impurities[is_possible]) * (node.variance or 1)
        self.decreases = removed / node.tree.class_weighted.weight.item(node.index)
        """These are the decreases in the node's impurity, before any penalty."""

    def _search(self, batch: Batch, candidate: Candidate) -> CutPoints:
        raise NotImplementedError


class Thresholds(Alternatives):
    def _search(self, batch: Batch, candidate: Candidate) -> CutPoints:
        values = self._column[batch.frontier.rows]
        tried, _ = Sweep(batch, len(values)).cut_points(ranks_of(values)[None, :])
        # A sweep has the missing values first, and NumPy puts them last.
        values, classes = -np.sort(-values)[::-1], len(self.tree.schema.classes)
        if self.tree.criterion.is_c45:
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


_PRUNED = (
    Reason.PRE_PRUNED,
    Reason.POST_PRUNED,
    Reason.COLLAPSED,
    Reason.ERROR_PRUNED,
    Reason.COST_PRUNED,
)


def is_pruned_leaf(node: Node) -> bool:
    """Say whether the node had a winning split, and pruning made it a leaf."""
    return node.reason in _PRUNED and bool(node.candidates)


def is_below_a_raise(node: Node) -> bool:
    """Say whether C4.5 raised a subtree above the node, and so changed its samples."""
    return node.parent is not None and node.parent.origin == Origin.RAISED


def before_the_cut(node: Node) -> Tree:
    """Give the node's subtree, with only the earlier cuts made."""
    return _passed_down(node, _source(node))


def leaves_if_raised(node: Node, branches: list[Node]) -> list[Node]:
    """Give the leaves of the node's heaviest branch, with all of the node's samples."""
    most = max(child.weight for child in branches)
    *_, heaviest = (child for child in branches if child.weight >= most - C45_TOLERANCE)
    return sorted(leaves_of(_passed_down(node, _source(heaviest))), key=lambda leaf: leaf.index)


def weakest_links(nodes: Iterable[Node]) -> Iterator[tuple[Node, Verdict]]:
    """Find the remaining splits that a higher alpha would cut before the one above."""
    for node in nodes:
        pruning, source = node.tree.pruning, _source(node)
        if pruning and node.split and source in pruning.cuts.node:
            verdict = pruning.verdicts.on(source, node.tree.schema.names)
            assert verdict is not None
            yield node, verdict


def leaves_of(tree: Tree) -> list[Node]:
    return [node for node in tree.nodes if node.split is None and not node.is_empty]


def _passed_down(node: Node, start: int) -> Tree:
    """Pass a node's samples down from node `start` of the grown tree."""
    pruning, source = node.tree.pruning, _source(node)
    assert pruning is not None
    cuts, given = pruning.cuts, Given.splits_of(pruning.grown)
    own = np.flatnonzero(cuts.node == source)
    is_judged = len(own) and cuts.splits_as[own[-1]] == NONE
    given.make(cuts[: own[-1]] if is_judged else cuts[cuts.is_made])
    if node.tree.growth.prune == "pre":
        # Pre-pruning judges a split before its branches have grown.
        given.make(Cuts.of(given.children(np.array([source]))[0], Reason.PRE_PRUNED))
    grower = Grower(Scorer(table_of(node.tree), node.tree.growth), given)
    tree = grower.tree(Entries.at_root(*node.entries), np.array([start]), explains=False)
    return replace(tree, verdicts=pruning.verdicts.at(tree.stored.source))


def _source(node: Node) -> int:
    return node.tree.stored.source.item(node.index)


def validation_losses(validation: Table, node: Node) -> tuple[Floats, Floats, Floats]:
    """Give each row's weight at a node, and its weighted loss without the node's split and with it.

    A loss is 1 for a wrong class, or the squared error.
    """
    arrivals = Entries.join([level.entries for level in route(node.tree, validation)])
    parts = np.bincount(arrivals.row, arrivals.weight * (arrivals.node == node.index))
    weights = parts * validation.samples.weights
    subtree, losses = before_the_cut(node), target_of(validation.samples).own_losses
    ends = predict_rows(subtree, validation).ends
    below = losses(subtree, ends)
    own = losses(node.tree, replace(ends, node=np.full(len(ends), node.index)))
    as_leaf, as_split = (np.bincount(ends.row, ends.weight * each) for each in (own, below))
    return weights, weights * as_leaf, weights * as_split
