"""Annotating a binary tree that was grown elsewhere: its splits, with our samples and scores."""

from dataclasses import dataclass, replace

import numpy as np

from treeviz.base.errors import TreevizError
from treeviz.base.segments import Floats, Ints
from treeviz.learn.frontier import Frontier, Offspring, descend
from treeviz.learn.grow import Level, Levels
from treeviz.learn.impurity import ENTROPY, GINI
from treeviz.learn.scoring import Scorer
from treeviz.table.table import Table
from treeviz.tree.parts import NONE, Growth, Reason, Scores
from treeviz.tree.tree import Tree


@dataclass(frozen=True, eq=False)
class Model:
    """An item per node, the root first."""

    split: Ints
    threshold: Floats
    children: Ints
    """Nodes x 2."""
    missing_branch: Ints
    weight: Floats
    shares: Floats
    """Nodes x classes."""


def annotate(table: Table, growth: Growth, model: Model) -> Tree:
    levels, width = Levels(table, growth), len(table.schema.attributes)
    offspring, nodes = Offspring.root(table), np.array([0])
    scorer = Scorer(table, growth.criterion)
    while True:
        _check_fitted_on(offspring.frontier, model, nodes)
        level = Level.scored(offspring, np.ones((len(nodes), width), dtype=bool), scorer)
        splits = model.split[nodes[level.is_mixed]]
        reasons = np.where(splits == NONE, Reason.MODEL.code, NONE)
        levels.add(replace(level, labels=model.shares[nodes].argmax(axis=1)), splits, reasons)
        inner, parents = nodes[level.is_mixed][splits != NONE], level.mixed.keep(splits != NONE)
        if not len(inner):
            return levels.tree()
        chosen, thresholds = model.split[inner], model.threshold[inner]
        offspring = descend(table, parents, chosen, thresholds, model.missing_branch[inner])
        nodes = model.children[inner[offspring.parents], offspring.branches]
        cells = np.flatnonzero(splits != NONE), chosen
        _score_as_made(level.scores, cells, table, parents, offspring, thresholds)


def _check_fitted_on(frontier: Frontier, model: Model, nodes: Ints) -> None:
    at, classes = nodes[frontier.group_nodes], frontier.classes[frontier.group_starts]
    if not (
        np.allclose(frontier.node_weights, model.weight[nodes])
        and np.allclose(frontier.group_weights, model.weight[at] * model.shares[at, classes])
    ):
        raise TreevizError(
            "X and y are not the rows that the model was fitted on. "
            "Pass those, and its sample_weight if it had one. "
            "With missing values, fit it with scikit-learn 1.8 or later."
        )


def _score_as_made(
    scores: Scores,
    cells: tuple[Ints, Ints],
    table: Table,
    parents: Frontier,
    offspring: Offspring,
    thresholds: Floats,
) -> None:
    """The chosen attribute shows the model's own split, which need not be its best one."""
    children = offspring.frontier
    entropy, gini = (
        np.bincount(offspring.parents, children.masses(measure, children.group_weights))
        / parents.node_weights
        for measure in (ENTROPY, GINI)
    )
    scores.gain[cells] = np.maximum(parents.impurities(ENTROPY) - entropy, 0)
    if scores.other.size:
        scores.other[cells] = np.maximum(gini, 0)
    values = table.numbers[cells[1][parents.nodes], parents.rows]
    distances = np.abs(values - thresholds[parents.nodes])
    scores.margin[cells] = np.nan_to_num(np.fmin.reduceat(distances, parents.starts))
    scores.threshold[cells], scores.separates[cells] = thresholds, True
