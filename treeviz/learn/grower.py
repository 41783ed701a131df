"""A grower collects the levels that `grow` yields into a model, or a tree with its samples."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

import numpy as np

from treeviz.base import processes, progress
from treeviz.base.segments import Ints
from treeviz.learn import c45
from treeviz.learn.given import Given
from treeviz.learn.grow import Level, grow
from treeviz.learn.scoring import Scorer
from treeviz.table.table import Table
from treeviz.tree.entries import Entries, check_entry_count
from treeviz.tree.growth import Growth
from treeviz.tree.model import Model, Nodes, Origin, Reason
from treeviz.tree.records import NONE, Records
from treeviz.tree.scores import Scores
from treeviz.tree.splits import Splits
from treeviz.tree.statistics import Statistics
from treeviz.tree.tree import Tree

Record = TypeVar("Record", bound=Records)


class Grower(NamedTuple):
    """A grower makes unpruned trees on one table, with one set of options."""

    scorer: Scorer
    given: Given

    @classmethod
    def of(cls, table: Table, growth: Growth, written: Model | None = None) -> "Grower":
        """What is `written` is kept, and what it leaves open is grown."""
        given = Given.of(written, None) if written else Given.by_options(table.schema, growth)
        return cls(Scorer(table, growth), given)

    @classmethod
    def like(cls, tree: Tree) -> "Grower":
        """Give the grower of this tree, which must still have its table."""
        assert tree.table is not None
        return cls.of(tree.table, tree.growth, tree.written)

    def tree(
        self, rows: Entries | None = None, start: Ints | None = None, explains: bool = True
    ) -> Tree:
        """Grow one tree on these rows or on all, and keep its samples and scores."""
        table, scores, ends = self.scorer.table, list[Scores](), list[Entries]()
        rows = Entries.of_all(table.samples) if rows is None else rows

        def keep_samples(level: Level) -> None:
            own_ends = level.ends().merged(len(table.samples))
            ends.append(replace(own_ends, node=own_ends.node + level.first))
            scores.append(replace(level.scores, node=level.scores.node + level.first))

        model, observed = self._grow(rows, start, explains, keep_samples)
        parts = model.schema, model.growth, model.stored, model.splits, model.training
        tree = Tree(*parts, table.samples, _joined(ends), observed, _joined(scores), table=table)
        if self.scorer.criterion.is_c45 and start is None:
            c45.lower_thresholds(tree, table, rows, self.given.model.is_fitted)
        return tree

    def models(self, rows: Entries) -> Model:
        """Grow a model from each node of `rows`, which are in order of node."""
        model, _ = self._grow(rows, None, explains=False)
        if self.scorer.criterion.is_c45:
            c45.lower_thresholds(model, self.scorer.table, rows, self.given.model.is_fitted)
        return model

    def on_every_core(self, tasks: Sequence[Callable[[], Any]], tree_count: int) -> list[Any]:
        """Give the results of some tasks, which grow so many trees between them."""
        table = self.scorer.table
        rows = len(table.samples)
        return processes.shared(tasks, rows, tree_count * rows * len(table.schema.attributes))

    def _grow(
        self,
        rows: Entries,
        start: Ints | None,
        explains: bool,
        on_level: Callable[[Level], None] = lambda _: None,
    ) -> tuple[Model, Statistics]:
        """Join the levels into a model, and give too the statistics of the rows that went down."""
        nodes, splits, statistics = list[Nodes](), list[Splits](), list[Statistics]()
        entries_in_leaves, weight_in_leaves, total_weight = 0, 0.0, rows.weight.sum()
        for level in grow(Level.of_roots(self.scorer, self.given, rows, start), explains):
            check_entry_count(entries_in_leaves + len(level.frontier.rows), len(rows))
            on_level(level)
            nodes.append(level.nodes)
            splits.append(level.splits)
            statistics.append(level.statistics)
            is_leaf = level.nodes.split == NONE
            entries_in_leaves += int(level.frontier.lengths[is_leaf].sum())
            weight_in_leaves += level.statistics.weight[is_leaf].sum()
            progress.report(f"Growing level {level.depth + 1}", weight_in_leaves, total_weight)
        observed = _joined(statistics)
        return self._with_answers(_joined(nodes), _joined(splits), observed), observed

    def _with_answers(self, nodes: Nodes, splits: Splits, observed: Statistics) -> Model:
        """A node answers as given, or else with its majority or mean, or else as its parent."""
        given, growth = self.given, self.scorer.growth
        theirs = given.nodes[nodes.source]
        is_named = (nodes.split != NONE) & (nodes.split == theirs.split)
        theirs.origin[is_named & ~given.has_split(nodes.source)] = Origin.FORCED.code
        training = observed
        if given.model.is_fitted:
            training = Statistics.join([given.model.training, Statistics.blank(1)])[nodes.source]
        majority = training.weighted(growth.class_weight).majority
        label = np.where(theirs.label == NONE, majority, theirs.label)
        value = np.where(np.isnan(theirs.value), training.mean, theirs.value)
        nodes = replace(nodes, origin=theirs.origin, label=label, value=value)
        model = Model(self.scorer.table.schema, growth, nodes, splits, training)
        has_answer = (training.weight > 0) | (theirs.label != NONE) | ~np.isnan(theirs.value)
        if not has_answer.all():
            label[:] = model.inherited(label, has_answer)
            value[:] = model.inherited(value, has_answer)
        return model


def follow(model: Model, table: Table, elsewhere: Reason | None) -> Tree:
    """Pass a table's rows down a model. `Given.of` says what becomes of a branch that it lacks."""
    return Grower(Scorer(table, model.growth), Given.of(model, elsewhere)).tree()


def _joined(levels: list[Record]) -> Record:
    """Join records and empty their list, so that only one kind at a time is held twice."""
    joined = type(levels[0]).join(levels)
    levels.clear()
    return joined
