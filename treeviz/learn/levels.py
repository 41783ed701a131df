"""Finished levels, collected into a tree or a forest."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from treeviz.base import progress
from treeviz.base.segments import Flags, Ints, stable_sort
from treeviz.learn.descend import Children
from treeviz.learn.targets import Summary
from treeviz.table.table import Table
from treeviz.tree.columns import NONE, Columns
from treeviz.tree.growth import Growth
from treeviz.tree.parts import ClassWeights, Nodes, Scores
from treeviz.tree.route import check_entry_count
from treeviz.tree.skeleton import Forest
from treeviz.tree.splits import Splits
from treeviz.tree.tree import Tree

Records = TypeVar("Records", bound=Columns)


@dataclass(frozen=True, eq=False)
class Level:
    children: Children
    summary: Summary
    reasons: Ints
    """Why each node is a leaf, or NONE where it has one of the splits."""
    splits: Splits
    scores: Scores | None

    @property
    def is_leaf(self) -> Flags:
        return self.reasons != NONE


def tree_of(levels: Iterable[Level], table: Table, growth: Growth) -> Tree:
    nodes, splits, scores, entries = [], [], [], []
    for level, stored, indices in _numbered(levels):
        assert level.scores is not None
        settled = level.children.frontier.entries_at(level.is_leaf, indices)
        nodes.append(stored)
        splits.append(level.splits)
        scores.append(level.scores)
        entries.append(
            settled.take(stable_sort(settled.node * len(table.samples) + settled.row)[1])
        )
    parts = _joined(nodes), _joined(splits), table.samples, _joined(scores)
    return Tree(table.schema, growth, *parts, _joined(entries), table=table)


def forest_of(levels: Iterable[Level], table: Table, growth: Growth) -> Forest:
    nodes, splits, held = [], [], []
    for level, stored, indices in _numbered(levels):
        frontier = level.children.frontier
        labels = frontier.classes[frontier.group_starts].astype(np.int64)
        nodes.append(stored)
        splits.append(level.splits)
        held.append(ClassWeights(indices[frontier.group_nodes], labels, frontier.group_weights))
    parts = _joined(nodes), _joined(splits), _joined(held)
    return Forest(table.schema, growth, *parts)


def _joined(levels: list[Records]) -> Records:
    """Empties the list, so that only one kind of record at a time is held twice."""
    whole = type(levels[0]).join(levels)
    levels.clear()
    return whole


def _numbered(levels: Iterable[Level]) -> Iterator[tuple[Level, Nodes, Ints]]:
    """Each level with its nodes as they are stored, and their places among all the nodes."""
    inner_above = np.array([NONE])
    node_count = row_count = settled_entries = 0
    whole_weight = settled_weight = 0.0
    for depth, level in enumerate(levels):
        children, frontier, summary = level.children, level.children.frontier, level.summary
        if not depth:
            row_count, whole_weight = len(frontier.rows), frontier.node_weights.sum()
        check_entry_count(settled_entries + len(frontier.rows), row_count)
        attributes = np.full(len(frontier), NONE)
        attributes[~level.is_leaf] = level.splits.attribute
        nodes = Nodes(
            parent=inner_above[children.parents],
            branch=children.branches,
            share=children.shares,
            weight=frontier.node_weights,
            entropy=summary.entropy,
            label=summary.label,
            label_tied=summary.label_tied,
            mean=summary.mean,
            variance=summary.variance,
            mixed=summary.mixed,
            split=attributes,
            reason=level.reasons,
        )
        indices = np.arange(len(frontier)) + node_count
        yield level, nodes, indices
        inner_above, node_count = indices[~level.is_leaf], node_count + len(frontier)
        settled_entries += int(frontier.lengths[level.is_leaf].sum())
        settled_weight += nodes.weight[level.is_leaf].sum()
        progress.report(f"Growing level {depth + 1}", settled_weight, whole_weight)
