"""A loaded tree must pass these checks, so that nothing later can fail on it.

Each check relies on those before it.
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


def _within(values: Array, low: float, high: float | Array) -> Array:
    return (low <= values) & (values < high)


def check_model(model: Model) -> None:
    _check_names(model)
    _check_splits(model)
    nodes, count = model.stored, len(model.stored)
    require(count > 0 and nodes.parent[0] == NONE and nodes.branch[0] == 0, "it has no root")
    parents, branches = nodes.parent[1:], nodes.branch[1:]
    require(_within(parents, 0, np.arange(1, count)), "a node comes before its parent")
    require(_within(branches, 0, model.branch_counts[parents]), "a node is on no branch")
    require(np.diff(parents * model.schema.most_branches + branches) > 0, "nodes are out of order")
    require(model.is_inner == (nodes.reason == NONE), "a leaf lacks its reason, or a split has one")
    require(nodes.origin != NONE, "a node has no origin")
    shared = np.bincount(parents, nodes.share[1:], count)
    require(_within(nodes.share, 0, 1 + _SLACK), "a share is out of range")
    require(np.isclose(shared, model.is_inner), "the shares of a split's branches do not add up")
    is_class = _within(nodes.label, 0, max(len(model.schema.classes), 1))
    require(is_class & (np.abs(nodes.value) <= 1e100), "a node has no answer")


def _check_names(model: Model) -> None:
    schema, growth = model.schema, model.growth
    require(len(schema.attributes) > 0, "it has no attributes")
    values = (attribute.values or () for attribute in schema.attributes)
    for names in (schema.names, schema.classes, *values):
        require(len(set(names)) == len(names), "a name is repeated")
    require(schema.branch_counts > 0, "an attribute has no values")
    require(schema.is_regression == (growth.criterion == "variance"), "its criterion is wrong")
    require(model.towards in (None, *schema.classes), "its score is that of an unknown class")
    named = {*growth.prefer, growth.root} - {None}
    require(named <= set(schema.names), "an option names an unknown attribute")
    require((growth.prune == "errors") == (growth.confidence is not None), "an option is missing")
    require(len(growth.class_weight) in (0, len(schema.classes)), "a class has no weight")
    require(_within(np.array(growth.class_weight), 0, 1e100), "a class's weight is out of range")


def _check_divisions(model: Model, divisions: Divisions, value_counts: Array) -> None:
    sizes = divisions.sizes.ravel()
    owner, (values, branches) = owners(sizes), np.divmod(divisions.members, 2)
    require(_within(values, 0, value_counts.ravel()[owner]), "a division has an unknown value")
    require((np.diff(owner) > 0) | (np.diff(values) > 0), "a division is out of order")
    # An imported model may keep a branch for missing values alone.
    if not model.growth.imported_from:
        second = np.bincount(owner, branches, len(sizes))
        require((sizes == 0) | _within(second, 1, sizes), "a division has an empty branch")


def _check_splits(model: Model) -> None:
    splits, schema = model.splits, model.schema
    require(_within(model.stored.split, NONE, len(schema.attributes)), "a split is on no attribute")
    is_numeric = schema.is_numeric[splits.attribute]
    is_placed = np.isfinite(splits.threshold) & (splits.margin >= 0)
    require(np.where(is_numeric, is_placed, np.isnan(splits.threshold)), "a threshold is misplaced")
    _check_divisions(model, splits.divisions, schema.branch_counts[splits.attribute] * ~is_numeric)
    is_branch = _within(splits.missing_branch, NONE, splits.branch_counts(schema))
    require(is_branch, "missing values go down no branch")
    require(_within(splits.unseen_branch, NONE, 2), "unseen values go down no branch")


def check_samples(model: Model, samples: Samples, entries: Entries) -> None:
    require(len(set(samples.ids.tolist())) == len(samples) > 0, "an ID is repeated")
    is_numbered = model.schema.id_column is None
    require(not is_numbered or np.diff(samples.ids) > 0, "row numbers are out of order")
    class_count = max(len(model.schema.classes), 1)
    require(_within(samples.classes, 0, class_count), "a sample has an unknown class")
    require(samples.targets is None or np.abs(samples.targets) <= 1e100, "a sample has no target")
    for amounts in (samples.weights, samples.sample_weights):
        require(_within(amounts, 1e-100, 2e100), "a sample's weight is out of range")

    require(_within(entries.row, 0, len(samples)), "an entry names no sample")
    require(_within(entries.node, 0, len(model.stored)), "an entry names no node")
    require(np.diff(entries.node * len(samples) + entries.row) > 0, "entries are out of order")
    require((entries.weight > 0) & (entries.weight < 2e100), "an entry's weight is out of range")
    per_sample = np.bincount(entries.row, entries.weight, len(samples))
    require(np.isclose(per_sample, samples.weights, atol=0), "a sample's parts do not add up")


def check_tree(tree: Tree) -> None:
    training = tree.training
    is_class = _within(training.classes.label, 0, max(len(tree.schema.classes), 1))
    require(is_class & _within(training.classes.weight, 0, np.inf), "a class share is out of range")
    require(tree.is_fitted and np.isfinite(training.mean + training.variance), "it has no answers")
    require(_within(training.variance, 0, np.inf), "a variance is out of range")
    is_pure = tree.stored.reason == Reason.PURE.code
    require(~(is_pure & tree.observed.is_mixed), "a node is wrongly said to be pure")
    _check_scores(tree)
    _check_pruning(tree)


def _check_scores(tree: Tree) -> None:
    best, schema = tree.best_scores, tree.schema
    is_listed = _within(best.node, 0, len(tree.stored)).all() and np.diff(best.node) > 0
    require(is_listed, "scores are of no node")
    is_contested = (tree.is_inner & (tree.observed.weight > 0)) | (
        (tree.observed.classes.lengths > 1) & (not tree.is_boosted)
    )
    require(~is_contested | (tree.score_rows != NONE), "a node has no scores")
    is_kept_split = (tree.is_kept & tree.is_inner)[best.node]
    require(~is_kept_split | np.isfinite(best.given_gain), "a kept split has no gain")
    if (sizes := best.divisions.sizes).size:
        counts = np.broadcast_to(schema.branch_counts[~schema.is_numeric], sizes.shape)
        _check_divisions(tree, best.divisions, counts)

    for scores in (best, tree.scores):
        _check_ranges(tree, scores)
    inner = np.flatnonzero(tree.is_inner[best.node])
    own = tree.scores.obstacle[inner, tree.stored.split[best.node[inner]]]
    require(own != Obstacle.INSEPARABLE.code, "a split is no candidate")


def _check_ranges(tree: Tree, scores: Scores) -> None:
    schema = tree.schema
    is_candidate, separates = ~np.isnan(scores.gain), scores.obstacle != Obstacle.INSEPARABLE.code
    most = (tree.entropies + tree.observed.variance)[scores.node, None] * (1 + _SLACK) + _SLACK
    is_in_range = _within(scores.gain, 0, np.inf if tree.is_boosted else most)
    require(~is_candidate | is_in_range, "a gain is out of range")
    if scores.score.size:
        require(~is_candidate | _within(scores.score, 0, 64), "a score is out of range")
    require(_within(scores.obstacle, NONE, len(Obstacle)), "an obstacle is unknown")
    # A boosted tree may know the gains of its winners alone.
    require(is_candidate | ~separates | tree.is_boosted, "a candidate has no gain")
    has_threshold = np.isfinite(scores.threshold) & (scores.margin >= 0)
    require(
        ~separates[:, schema.is_numeric] | has_threshold, "a numeric candidate has no threshold"
    )
    require(_within(scores.penalty, 0, np.inf), "a penalty is out of range")


def _check_pruning(tree: Tree) -> None:
    verdicts, path, prune = tree.verdicts, tree.cost_path, tree.growth.prune
    was_cut = np.isin(tree.stored.reason, [reason.code for reason in _CUT_BY])
    allowed = [reason.code for reason, by in _CUT_BY.items() if by == prune]
    require(~was_cut | np.isin(tree.stored.reason, allowed), "a node is cut by another pruning")
    require((path is not None) == (prune == "cost"), "its path is not that of its pruning")
    if path is not None:
        require(len(path) > 0 and path.chosen.sum() <= 1, "its path has no one choice")
        for values in (path.alpha, path.leaves, path.impurity):
            require(_within(values, 0, np.inf), "its path is out of range")
    if verdicts is None:
        require(~was_cut, "a pruned node has no verdict")
        return
    require(len(verdicts) == len(tree.stored), "the verdicts have the wrong length")
    was_tried = was_cut | ~np.isnan(verdicts.as_leaf)
    is_accuracy = prune in ("pre", "post") and not tree.schema.is_regression
    for values in (verdicts.as_leaf, verdicts.as_split):
        is_sound = _within(values, -_SLACK, 1 + _SLACK if is_accuracy else np.inf)
        require(~was_tried | is_sound, "a verdict is out of range")
    require(prune != "cost" or ~was_tried | (verdicts.leaves > 1), "a verdict is out of range")
    require(_within(verdicts.replaced, NONE, len(tree.schema.names)), "a verdict is out of range")
    require((verdicts.replaced == NONE) | (verdicts.as_replaced >= 0), "a verdict is out of range")
