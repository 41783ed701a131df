"""Annotating a binary tree that was grown elsewhere: its splits, with our samples and scores."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from treeviz.base.errors import TreevizError
from treeviz.base.segments import Floats, Ints
from treeviz.learn.descend import whole_table
from treeviz.learn.follow import Plan, Step, follow, steps
from treeviz.learn.frontier import Frontier
from treeviz.learn.levels import tree_of
from treeviz.learn.scoring import Scorer
from treeviz.table.table import Table
from treeviz.tree.columns import NONE
from treeviz.tree.divisions import Divisions
from treeviz.tree.growth import Growth
from treeviz.tree.parts import Reason
from treeviz.tree.splits import Splits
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
    count = len(model.split)
    splits = Splits(
        model.split,
        model.threshold,
        np.zeros(count),
        Divisions.none(count),
        model.missing_branch,
        np.full(count, NONE),
    )
    # With class weights, rounding can make scikit-learn split a node of one class.
    is_leaf = (model.split == NONE) | (np.count_nonzero(model.shares, axis=1) == 1)
    plan = Plan(
        splits,
        np.where(is_leaf, NONE, np.arange(count)),
        lambda nodes, branches: model.children[nodes, branches],
        np.full(count, Reason.MODEL.code),
    )
    places: list[Ints] = []

    def checked_steps() -> Iterator[Step]:
        for step in steps(table, plan, whole_table(table), np.array([0])):
            _check_fitted_on(step.children.frontier, model, step.places)
            places.append(step.places)
            yield step

    tree = tree_of(follow(Scorer(table, growth), plan, checked_steps()), table, growth)
    labels = model.shares[np.concatenate(places)].argmax(axis=1)
    return replace(tree, stored=replace(tree.stored, label=labels))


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
