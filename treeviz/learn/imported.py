"""Annotating a binary tree that was grown elsewhere: its splits, with our samples and scores."""

from dataclasses import dataclass, replace

import numpy as np

from treeviz.base.errors import TreevizError
from treeviz.base.segments import Floats, Ints
from treeviz.learn.descend import whole_table
from treeviz.learn.follow import Plan, follow, steps
from treeviz.learn.frontier import Frontier
from treeviz.learn.levels import tree_of
from treeviz.learn.scoring import Scorer
from treeviz.learn.targets import Summary, target_of
from treeviz.table.table import Table
from treeviz.tree.columns import NONE
from treeviz.tree.divisions import Divisions
from treeviz.tree.growth import Growth
from treeviz.tree.parts import Reason, Scores
from treeviz.tree.splits import Splits
from treeviz.tree.tree import Tree

_ROOT = np.array([0])


@dataclass(frozen=True, eq=False)
class Model:
    """An item per node, the root first."""

    splits: Splits
    """At a leaf, the attribute is NONE."""
    children: Ints
    """Nodes x 2."""
    weight: Floats
    answers: Floats
    """Nodes x the share of each class, or x the one mean."""


def annotate(table: Table, growth: Growth, model: Model) -> Tree:
    count, root = len(model.splits), whole_table(table)
    factors = np.array(growth.class_weight or [1.0] * max(len(table.schema.classes), 1))
    root = replace(root, weights=root.weights * factors[root.classes])
    plan = Plan(
        model.splits,
        np.where(model.splits.attribute == NONE, NONE, np.arange(count)),
        lambda nodes, branches: model.children[nodes, branches],
        np.full(count, Reason.MODEL.code),
    )
    is_mixed, target = np.zeros(count, dtype=bool), target_of(table.samples)
    visited: list[Ints] = []
    for step in steps(table, plan, root, _ROOT):
        summary = target.summary(step.children.frontier)
        _check_fitted_on(table, step.children.frontier, summary, model, step.places)
        is_mixed[step.places] = summary.mixed
        visited.append(step.places)
    # Rounding can make scikit-learn split a node whose samples all have one target.
    plan = replace(plan, split_at=np.where(is_mixed, plan.split_at, NONE))
    is_kept = np.zeros(count, dtype=bool)
    is_kept[0] = is_kept[model.children[plan.split_at != NONE]] = True
    places = np.concatenate(visited)

    levels = follow(Scorer(table, growth), plan, steps(table, plan, root, _ROOT))
    tree = tree_of(levels, table, growth)
    # Where classes tie, the model's own rounding decides.
    labels = model.answers[places[is_kept[places]]].argmax(axis=1)
    stored, entries = replace(tree.stored, label=labels), tree.leaf_entries
    if growth.class_weight:
        weights = entries.weight / factors[table.samples.classes[entries.row]]
        entries = replace(entries, weight=weights)
        stored = replace(
            stored, weight=tree.sum_up(np.bincount(entries.node, weights, len(labels)))
        )
    return replace(tree, stored=stored, leaf_entries=entries, scores=_as_divided(tree))


def _check_fitted_on(
    table: Table, frontier: Frontier, summary: Summary, model: Model, nodes: Ints
) -> None:
    if (targets := table.samples.targets) is None:
        at, classes = nodes[frontier.group_nodes], frontier.classes[frontier.group_starts]
        agrees = np.allclose(frontier.group_weights, model.weight[at] * model.answers[at, classes])
    else:
        rounding = 1e-9 * np.abs(targets).max()
        agrees = np.allclose(summary.mean, model.answers[nodes, 0], rtol=0, atol=rounding)
    if not (agrees and np.allclose(frontier.node_weights, model.weight[nodes])):
        raise TreevizError(
            "X and y are not the rows that the model was fitted on. "
            "Pass those, and its sample_weight if it had one. "
            "For a tree of a forest, pass the forest and tree=. "
            "With missing values, fit it with scikit-learn 1.8 or later."
        )


def _as_divided(tree: Tree) -> Scores:
    """The scores, with the model's own division of each chosen category in place of the best."""
    best, made = tree.scores.divisions, tree.splits.divisions
    divided = np.flatnonzero(made.sizes)
    rows = tree.score_rows[tree.is_inner][divided]
    picks = np.arange(best.sizes.size).reshape(best.sizes.shape)
    picks[rows, tree.schema.slots[tree.splits.attribute[divided]]] = best.sizes.size + divided
    both = Divisions.join([Divisions(best.sizes.ravel(), best.members), made])
    return replace(tree.scores, divisions=both[picks])
