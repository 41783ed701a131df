"""Collecting the levels that `grow` yields into a model, or into a tree with its samples."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TypeVar

import numpy as np

from treeviz.base import progress
from treeviz.base.segments import Ints
from treeviz.learn import c45
from treeviz.learn.given import Given
from treeviz.learn.grow import Level, grow
from treeviz.learn.scoring import Scorer
from treeviz.tree.entries import Entries, Frontier, check_entry_count
from treeviz.tree.model import Model, Nodes, Origin
from treeviz.tree.records import NONE, Records
from treeviz.tree.scores import Scores
from treeviz.tree.statistics import Statistics
from treeviz.tree.tree import Tree

Record = TypeVar("Record", bound=Records)


def grow_tree(scorer: Scorer, given: Given, rows: Entries) -> Tree:
    """Grow one tree, with its samples and every candidate's score."""
    tree = tree_of(grow(scorer, Frontier.of(scorer.table.samples, rows), given), scorer, given)
    if scorer.criterion.is_corrected:
        c45.lower_thresholds(tree, scorer.table, rows, given.model.is_fitted)
    return tree


def grow_models(scorer: Scorer, given: Given, rows: Entries) -> Model:
    """Grow a model from each node of `rows`, which are in order of node."""
    levels = grow(scorer, Frontier.of(scorer.table.samples, rows), given, explains=False)
    model = _model(_numbered(levels), scorer, given)[0]
    if scorer.criterion.is_corrected:
        c45.lower_thresholds(model, scorer.table, rows, given.model.is_fitted)
    return model


def tree_of(levels: Iterable[Level], scorer: Scorer, given: Given) -> Tree:
    table, scores, entries = scorer.table, list[Scores](), list[Entries]()

    def keeping_samples() -> Iterator[tuple[Level, Ints, int]]:
        for level, parents, first in _numbered(levels):
            stopped, settled = (
                level.children.stopped,
                level.children.frontier.entries_at(~level.is_inner),
            )
            if len(stopped):
                stopped = replace(stopped, node=parents[stopped.node])
                entries[-1] = Entries.join([entries[-1], stopped]).merged(len(table.samples))
            entries.append(replace(settled, node=settled.node + first).merged(len(table.samples)))
            scores.append(replace(level.scores, node=level.scores.node + first))
            yield level, parents, first

    model, observed = _model(keeping_samples(), scorer, given)
    parts = model.schema, model.growth, model.stored, model.splits, model.training
    return Tree(*parts, table.samples, _joined(entries), observed, _joined(scores), table=table)


def _numbered(levels: Iterable[Level]) -> Iterator[tuple[Level, Ints, int]]:
    """Each level, with the indices of the splits above it and of its own first node."""
    parents = np.array([NONE])
    first = row_count = settled_entries = 0
    total_weight = settled_weight = 0.0
    for depth, level in enumerate(levels):
        frontier, is_leaf = level.children.frontier, ~level.is_inner
        if not depth:
            row_count, total_weight = len(frontier.rows), level.statistics.weight.sum()
        check_entry_count(settled_entries + len(frontier.rows), row_count)
        yield level, parents, first
        parents, first = first + np.flatnonzero(level.is_inner), first + len(frontier)
        settled_entries += int(frontier.lengths[is_leaf].sum())
        settled_weight += level.statistics.weight[is_leaf].sum()
        progress.report(f"Growing level {depth + 1}", settled_weight, total_weight)


def _model(
    levels: Iterable[tuple[Level, Ints, int]], scorer: Scorer, given: Given
) -> tuple[Model, Statistics]:
    """The model, and the statistics of the rows that went down it."""
    columns, splits, statistics = [], [], []
    for level, parents, _ in levels:
        at = level.children
        columns.append((parents[at.parents], at.branches, at.shares, level.reasons, at.sources))
        splits.append(level.splits)
        statistics.append(level.statistics)
    parent, branch, share, reason, source = map(np.concatenate, zip(*columns, strict=True))
    columns.clear()
    all_splits, observed = _joined(splits), _joined(statistics)
    split = np.full(len(parent), NONE)
    split[reason == NONE] = all_splits.attribute

    theirs = given.nodes
    origin = theirs.origin[source]
    is_forced = ~given.has_split(source) & (split != NONE) & (split == theirs.split[source])
    origin[is_forced] = Origin.FORCED.code
    training = observed
    if given.model.is_fitted:
        training = Statistics.join([given.model.training, Statistics.blank(1)])[source]
    label, value = theirs.label[source], theirs.value[source]
    has_answer = (training.weight > 0) | (label != NONE) | ~np.isnan(value)
    label = np.where(label == NONE, training.weighted(scorer.growth.class_weight).majority, label)
    value = np.where(np.isnan(value), training.mean, value)

    nodes = Nodes(parent, branch, share, split, reason, origin, label, value, source)
    model = Model(scorer.table.schema, scorer.growth, nodes, all_splits, training)
    if not has_answer.all():
        label[:], value[:] = model.inherited(label, has_answer), model.inherited(value, has_answer)
    return model, observed


def _joined(levels: list[Record]) -> Record:
    """Empties the list, so that only one kind of record at a time is held twice."""
    joined = type(levels[0]).join(levels)
    levels.clear()
    return joined
