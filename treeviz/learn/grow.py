"""ID3, one level at a time."""

from dataclasses import dataclass

import numpy as np

from treeviz.base import progress
from treeviz.base.segments import Flags, Ints, stable_sort
from treeviz.learn.frontier import Frontier, Offspring, descend
from treeviz.learn.impurity import ENTROPY
from treeviz.learn.scoring import Scorer
from treeviz.table.table import Table
from treeviz.tree import ties
from treeviz.tree.parts import NONE, Entries, Growth, Nodes, Reason, Scores
from treeviz.tree.route import check_entry_count
from treeviz.tree.tree import Tree


def grow(table: Table, growth: Growth) -> Tree:
    levels = Levels(table, growth)
    offspring: Offspring | None = Offspring.root(table)
    available = np.ones((1, len(table.schema.attributes)), dtype=bool)
    scorer = Scorer(table, growth.criterion)
    while offspring:
        level = Level.scored(offspring, available, scorer)
        splits, reasons = choose_splits(level, len(levels), table, growth)
        levels.add(level, splits, reasons)
        offspring, available = level.children(table, splits)
    # Joining the levels is the peak of memory, and the scorer holds a rank for every number.
    del scorer
    return levels.tree()


@dataclass(frozen=True, eq=False)
class Level:
    offspring: Offspring
    labels: Ints
    leading_classes: Ints
    """How many classes tie for each node's majority."""
    is_mixed: Flags
    mixed: Frontier
    """The nodes of several classes. The next two fields have a row for each."""
    available: Flags
    scores: Scores

    @classmethod
    def scored(cls, offspring: Offspring, available: Flags, scorer: Scorer) -> "Level":
        frontier = offspring.frontier
        is_mixed = frontier.class_counts > 1
        mixed, available = frontier.keep(is_mixed), available[is_mixed]
        scores = scorer.score(mixed, available)
        return cls(offspring, *frontier.majorities(), is_mixed, mixed, available, scores)

    def children(
        self,
        table: Table,
        splits: Ints,
    ) -> tuple[Offspring | None, Flags]:
        """The next level, and its candidates. `splits` has an item per mixed node."""
        schema = table.schema
        inner = np.flatnonzero(splits != NONE)
        if not len(inner):
            return None, self.available
        chosen = splits[inner]
        is_numeric = schema.is_numeric[chosen]
        thresholds = np.full(len(inner), np.nan)
        thresholds[is_numeric] = self.scores.threshold[
            inner[is_numeric], schema.slots[chosen[is_numeric]]
        ]
        offspring = descend(table, self.mixed.keep(splits != NONE), chosen, thresholds)
        available = self.available[inner]
        available[np.arange(len(inner)), chosen] = is_numeric
        return offspring, available[offspring.parents]


def choose_splits(level: Level, depth: int, table: Table, growth: Growth) -> tuple[Ints, Ints]:
    """Each mixed node's attribute, or else the reason that it stays a leaf."""
    scores, criterion = level.scores, growth.criterion
    eligible = ties.eligible(scores.gain, scores.separates, criterion)
    leading = ties.leaders(ties.merits(scores.deciding, criterion), eligible)
    winners = ties.winners(leading, ties.preference(table.schema.names, growth.prefer))
    frontier, nearly = level.offspring.frontier, 1 - ties.TOLERANCE
    weights = frontier.node_weights[level.is_mixed]
    is_balanced = (level.leading_classes == frontier.class_counts)[level.is_mixed]
    stops = {
        Reason.INSEPARABLE: winners == NONE,
        Reason.MAX_DEPTH: np.full(len(winners), depth == growth.max_depth),
        Reason.LIGHT: weights < table.samples.one_row * nearly,
        Reason.MIN_SPLIT: weights < growth.min_split * nearly,
        Reason.BALANCED: is_balanced & (growth.prune == "balanced"),
        Reason.MIN_GAIN: scores.gain[np.arange(len(winners)), winners] < growth.min_gain * nearly,
    }
    reasons = np.full(len(winners), NONE)
    for reason, applies in reversed(stops.items()):
        reasons[applies] = reason.code
    return np.where(reasons == NONE, winners, NONE), reasons


class Levels:
    """Collects finished levels into a Tree."""

    def __init__(self, table: Table, growth: Growth) -> None:
        self._table, self._growth = table, growth
        self._nodes: list[Nodes] = []
        self._scores: list[Scores] = []
        self._entries: list[Entries] = []
        self._inner_above = np.array([NONE])
        self._node_count = self._entry_count = 0
        self._settled_weight = 0.0

    def __len__(self) -> int:
        return len(self._nodes)

    def add(self, level: Level, mixed_splits: Ints, mixed_reasons: Ints) -> None:
        offspring, frontier = level.offspring, level.offspring.frontier
        splits = np.full(len(frontier), NONE)
        reasons = np.full(len(frontier), Reason.PURE.code)
        splits[level.is_mixed], reasons[level.is_mixed] = mixed_splits, mixed_reasons
        nodes = Nodes(
            parent=self._inner_above[offspring.parents],
            branch=offspring.branches,
            share=offspring.shares,
            weight=frontier.node_weights,
            entropy=frontier.impurities(ENTROPY),
            label=level.labels,
            label_tied=level.leading_classes > 1,
            mixed=level.is_mixed,
            split=splits,
            reason=reasons,
        )
        indices = np.arange(len(frontier)) + self._node_count
        is_leaf = splits == NONE
        check_entry_count(self._entry_count + len(frontier.rows), len(self._table.samples))
        self._nodes.append(nodes)
        self._scores.append(level.scores)
        self._entries.append(self._by_row(frontier.entries_at(is_leaf, indices)))
        self._inner_above = indices[~is_leaf]
        self._node_count += len(frontier)
        self._entry_count += len(self._entries[-1])
        self._settled_weight += nodes.weight[is_leaf].sum()
        progress.report(
            f"Growing level {len(self)}", self._settled_weight, self._nodes[0].weight[0]
        )

    def _by_row(self, entries: Entries) -> Entries:
        return entries.take(stable_sort(entries.node * len(self._table.samples) + entries.row)[1])

    def tree(self) -> Tree:
        table = self._table
        parts = Nodes.join(self._nodes), Scores.join(self._scores), Entries.join(self._entries)
        return Tree(table.schema, table.samples, self._growth, *parts, table=table)
