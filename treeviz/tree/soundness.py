"""The arrays of a loaded tree must agree with each other, so that nothing later can fail on it.

Each array has already been checked by itself, and each check relies on those before it.
"""

import numpy as np

from treeviz.base.segments import Array, owners
from treeviz.table.table import Samples
from treeviz.tree.entries import Entries
from treeviz.tree.model import Model, Reason
from treeviz.tree.records import NONE
from treeviz.tree.scores import Obstacle, Scores
from treeviz.tree.splits import Divisions
from treeviz.tree.tree import Tree

_CUT_BY = {
    Reason.PRE_PRUNED: "pre",
    Reason.POST_PRUNED: "post",
    Reason.COLLAPSED: "errors",
    Reason.ERROR_PRUNED: "errors",
    Reason.COST_PRUNED: "cost",
}
_SLACK = 1e-6


class Damage(Exception):
    pass


def require(holds: object, fault: str) -> None:
    if not np.all(np.asarray(holds)):
        raise Damage(fault)


def check_model(model: Model) -> None:
    _check_names(model)
    _check_splits(model)
    nodes, count = model.stored, len(model.stored)
    require(count > 0 and nodes.parent[0] == NONE and nodes.branch[0] == 0, "it has no root")
    parents, branches = nodes.parent[1:], nodes.branch[1:]
    require((parents >= 0) & (parents < np.arange(1, count)), "a node comes before its parent")
    require(branches < model.branch_counts[parents], "a node is on no branch")
    require(np.diff(parents * model.schema.most_branches + branches) > 0, "nodes are out of order")
    require(model.is_inner == (nodes.reason == NONE), "a leaf lacks its reason, or a split has one")
    shared = np.bincount(parents, nodes.share[1:], count)
    require(np.isclose(shared, model.is_inner), "the shares of a split's branches do not add up")
    require(_is_class(model, nodes.label), "a node has no answer")


def _is_class(model: Model, labels: Array) -> Array:
    return labels < max(len(model.schema.classes), 1)


def _check_names(model: Model) -> None:
    schema, growth = model.schema, model.growth
    values = (attribute.values or () for attribute in schema.attributes)
    for names in (schema.names, schema.classes, *values):
        require(len(set(names)) == len(names), "a name is repeated")
    require(bool(schema.names) and schema.branch_counts > 0, "it lacks attributes or their values")
    require(schema.is_regression == (growth.criterion == "variance"), "its criterion is wrong")
    require(model.towards in (None, *schema.classes), "its score is that of an unknown class")
    require({*growth.prefer, growth.root} <= {*schema.names, None}, "an option names no attribute")
    require((growth.prune == "errors") == (growth.confidence is not None), "an option is missing")
    require(len(growth.class_weight) in (0, len(schema.classes)), "a class has no weight")
    require([0 <= each < 1e100 for each in growth.class_weight], "a class's weight is out of range")


def _check_divisions(model: Model, divisions: Divisions, value_counts: Array) -> None:
    sizes = divisions.sizes.ravel()
    owner, (values, branches) = owners(sizes), np.divmod(divisions.members, 2)
    require(values < value_counts.ravel()[owner], "a division has an unknown value")
    require((np.diff(owner) > 0) | (np.diff(values) > 0), "a division is out of order")
    # An imported model may keep a branch for missing values alone.
    if not model.growth.imported_from:
        second = np.bincount(owner, branches, len(sizes))
        require((sizes == 0) | ((second > 0) & (second < sizes)), "a division has an empty branch")


def _check_splits(model: Model) -> None:
    splits, schema = model.splits, model.schema
    require(splits.attribute < len(schema.attributes), "a split is on no attribute")
    is_numeric = schema.is_numeric[splits.attribute]
    is_placed = np.isfinite(splits.threshold) & (splits.margin >= 0)
    require(np.where(is_numeric, is_placed, np.isnan(splits.threshold)), "a threshold is misplaced")
    _check_divisions(model, splits.divisions, schema.branch_counts[splits.attribute] * ~is_numeric)
    require(splits.missing_branch < splits.branch_counts(schema), "missing values take no branch")


def check_samples(model: Model, samples: Samples, entries: Entries) -> None:
    require(len(set(samples.ids.tolist())) == len(samples) > 0, "an ID is repeated")
    is_numbered = model.schema.id_column is None
    require(not is_numbered or np.diff(samples.ids) > 0, "row numbers are out of order")
    require(_is_class(model, samples.classes), "a sample has an unknown class")
    require(entries.row < len(samples), "an entry names no sample")
    require(entries.node < len(model.stored), "an entry names no node")
    require(np.diff(entries.node * len(samples) + entries.row) > 0, "entries are out of order")
    require(entries.weight > 0, "an entry has no weight")
    per_sample = np.bincount(entries.row, entries.weight, len(samples))
    require(np.isclose(per_sample, samples.weights, atol=0), "a sample's parts do not add up")


def check_tree(tree: Tree) -> None:
    require(tree.is_fitted and _is_class(tree, tree.training.classes.label), "it has no answers")
    is_pure = tree.stored.reason == Reason.PURE.code
    require(~(is_pure & tree.observed.is_mixed), "a node is wrongly said to be pure")
    _check_scores(tree)
    _check_pruning(tree)


def _check_scores(tree: Tree) -> None:
    best, schema = tree.best_scores, tree.schema
    require(np.diff(best.node, append=len(tree.stored)) > 0, "scores are of no node")
    is_reached_split = tree.is_inner & (tree.observed.weight > 0)
    is_mixed = (tree.observed.classes.lengths > 1) & (not tree.is_boosted)
    require(~(is_reached_split | is_mixed) | (tree.score_rows != NONE), "a node has no scores")
    is_kept_split = (tree.is_kept & tree.is_inner)[best.node]
    require(~is_kept_split | np.isfinite(best.given_gain), "a kept split has no gain")
    if (sizes := best.divisions.sizes).size:
        counts = np.broadcast_to(schema.branch_counts[~schema.is_numeric], sizes.shape)
        _check_divisions(tree, best.divisions, counts)
    for scores in (best, tree.scores):
        _check_candidates(tree, scores)
    inner = np.flatnonzero(tree.is_inner[best.node])
    own = tree.scores.obstacle[inner, tree.stored.split[best.node[inner]]]
    require(own != Obstacle.INSEPARABLE.code, "a split is no candidate")


def _check_candidates(tree: Tree, scores: Scores) -> None:
    is_absent, is_inseparable = np.isnan(scores.gain), scores.obstacle == Obstacle.INSEPARABLE.code
    most = (tree.entropies + tree.observed.variance)[scores.node, None] * (1 + _SLACK) + _SLACK
    is_in_range = (scores.gain >= 0) & ((scores.gain < most) | tree.is_boosted)
    require(is_absent | is_in_range, "a gain is out of range")
    if scores.score.size:
        require(is_absent | ((scores.score >= 0) & (scores.score < 64)), "a score is out of range")
    # A boosted tree may know the gains of its winners alone.
    require(~is_absent | is_inseparable | tree.is_boosted, "a candidate has no gain")
    has_threshold = np.isfinite(scores.threshold) & (scores.margin >= 0)
    require(is_inseparable[:, tree.schema.is_numeric] | has_threshold, "a threshold is missing")


def _check_pruning(tree: Tree) -> None:
    verdicts, path, prune = tree.verdicts, tree.cost_path, tree.growth.prune
    for reason, method in _CUT_BY.items():
        is_cut = tree.stored.reason == reason.code
        require(~is_cut | (method == prune), "a node is cut by another pruning")
        has_verdict = verdicts is not None and ~np.isnan(verdicts.as_leaf)
        require(~is_cut | has_verdict, "a pruned node has no verdict")
    require((path is not None) == (prune == "cost"), "its path is not that of its pruning")
    require(path is None or (len(path) > 0 and path.chosen.sum() <= 1), "its path has no choice")
    if verdicts is None:
        return
    require(len(verdicts) == len(tree.stored), "the verdicts have the wrong length")
    tried = verdicts[~np.isnan(verdicts.as_leaf)]
    is_accuracy = prune in ("pre", "post") and not tree.schema.is_regression
    values, most = np.stack([tried.as_leaf, tried.as_split]), 1 if is_accuracy else np.inf
    require((values >= -_SLACK) & (values < most + _SLACK), "a verdict is out of range")
    require(prune != "cost" or tried.leaves > 1, "a pruned subtree has one leaf")
    raised = verdicts[verdicts.replaced != NONE]
    is_known = (raised.replaced < len(tree.schema.names)) & (raised.as_replaced >= 0)
    require(is_known, "a raised node replaced no split")
