"""What must hold of a loaded tree, so that nothing later can fail on it or contradict it."""

import numpy as np

from treeviz.base.segments import Array, Floats, owners, starts_of
from treeviz.tree.columns import NONE
from treeviz.tree.divisions import Divisions
from treeviz.tree.impurity import ENTROPY
from treeviz.tree.parts import OBSTACLES, Obstacle, Reason
from treeviz.tree.tree import Tree

_CUT_BY = {
    Reason.PRE_PRUNED: "pre",
    Reason.POST_PRUNED: "post",
    Reason.COLLAPSED: "errors",
    Reason.ERROR_PRUNED: "errors",
    Reason.COST_PRUNED: "cost",
}
# Numbers that are worked out again may differ by this much, relative to their size.
_SLACK = 1e-6


class Damage(Exception):
    pass


def require(holds: object, fault: str) -> None:
    if not np.all(np.asarray(holds)):
        raise Damage(fault)


def check_sound(tree: Tree) -> None:
    """Each check relies on those before it."""
    with np.errstate(all="ignore"):
        _check_names(tree)
        _check_samples(tree)
        _check_splits(tree)
        _check_shape(tree)
        _check_entries(tree)
        (_check_means if tree.schema.is_regression else _check_labels)(tree)
        _check_scores(tree)
        _check_pruning(tree)
        _check_choices(tree)


def _within(values: Array, low: float, high: float | Array) -> Array:
    return (low <= values) & (values < high)


def _agree(stored: Array, worked: Array, scale: Floats | float = 1) -> Array:
    return np.abs(stored - worked) <= _SLACK * scale


def _check_names(tree: Tree) -> None:
    schema, growth = tree.schema, tree.growth
    values = (attribute.values or () for attribute in schema.attributes)
    for names in (schema.names, schema.classes, tree.samples.ids.tolist(), *values):
        require(len(set(names)) == len(names), "a name is repeated")
    require(schema.branch_counts > 0, "an attribute has no values")
    named = {*growth.prefer, growth.root} - {None}
    require(named <= set(schema.names), "an option names an unknown attribute")
    require((growth.prune == "errors") == (growth.confidence is not None), "an option is missing")


def _check_samples(tree: Tree) -> None:
    samples, class_count = tree.samples, max(len(tree.schema.classes), 1)
    require(_within(samples.classes, 0, class_count), "a sample has an unknown class")
    require(_within(samples.weights, 1e-100, 2e100), "a sample's weight is out of range")
    require(samples.targets is None or np.isfinite(samples.targets), "a sample has no target")
    is_numbered = tree.schema.id_column is None
    require(not is_numbered or np.diff(samples.ids) > 0, "row numbers are out of order")


def _check_divisions(tree: Tree, divisions: Divisions, value_counts: Array) -> None:
    sizes = divisions.sizes.ravel()
    owner, (values, branches) = owners(sizes), np.divmod(divisions.members, 2)
    require(_within(values, 0, value_counts.ravel()[owner]), "a division has an unknown value")
    require((np.diff(owner) > 0) | (np.diff(values) > 0), "a division is out of order")
    # An imported model may keep a branch for missing values alone.
    if not tree.growth.imported_from:
        second = np.bincount(owner, branches, len(sizes))
        require((sizes == 0) | _within(second, 1, sizes), "a division has an empty branch")


def _check_splits(tree: Tree) -> None:
    splits, schema = tree.splits, tree.schema
    require(_within(tree.stored.split, NONE, len(schema.attributes)), "a split is on no attribute")
    is_numeric = schema.is_numeric[splits.attribute]
    is_placed = np.isfinite(splits.threshold) & (splits.margin >= 0)
    require(np.where(is_numeric, is_placed, np.isnan(splits.threshold)), "a threshold is misplaced")
    _check_divisions(tree, splits.divisions, schema.branch_counts[splits.attribute] * ~is_numeric)
    is_branch = _within(splits.missing_branch, NONE, splits.branch_counts(schema))
    require(is_branch, "missing values go down no branch")
    require(_within(splits.unseen_branch, NONE, 2), "unseen values go down no branch")


def _check_shape(tree: Tree) -> None:
    nodes = tree.stored
    count = len(nodes)
    require(count > 0 and nodes.parent[0] == NONE and nodes.branch[0] == 0, "it has no root")
    parents, branches = nodes.parent[1:], nodes.branch[1:]
    require(_within(parents, 0, np.arange(1, count)), "a node comes before its parent")
    require(_within(branches, 0, tree.branch_counts[parents]), "a node is on no branch")
    require(np.diff(parents * tree.schema.most_branches + branches) > 0, "nodes are out of order")
    require(tree.is_inner == (np.diff(tree.first_child) > 0), "a split has no children")
    require(tree.is_inner == (nodes.reason == NONE), "a leaf lacks its reason, or a split has one")
    require(nodes.reason != Reason.EMPTY.code, "an empty branch is stored")
    require(nodes.mixed == (nodes.reason != Reason.PURE.code), "a leaf has the wrong reason")
    named = tree.splits.missing_branch[tree.split_rows[parents]]
    shares = np.where(named == NONE, nodes.weight[1:] / nodes.weight[parents], branches == named)
    is_weighted = bool(tree.growth.class_weight)
    require(is_weighted or _agree(nodes.share[1:], shares), "a share is not that of its branch")


def _check_entries(tree: Tree) -> None:
    entries, nodes, samples = tree.leaf_entries, tree.stored, tree.samples
    require(_within(entries.row, 0, len(samples)), "an entry names no sample")
    require(_within(entries.node, 0, len(nodes)), "an entry names no node")
    require(nodes.split[entries.node] == NONE, "an entry is not at a leaf")
    require(np.diff(entries.node * len(samples) + entries.row) > 0, "entries are out of order")
    require((entries.weight > 0) & (entries.weight < 2e100), "an entry's weight is out of range")
    per_sample = np.bincount(entries.row, entries.weight, len(samples))
    require(np.isclose(per_sample, samples.weights, atol=0), "a sample's parts do not add up")
    per_node = tree.sum_up(np.bincount(entries.node, entries.weight, len(nodes)))
    is_right = (per_node > 0) & np.isclose(per_node, nodes.weight, atol=0)
    require(is_right, "a node's weight is not that of its samples")


def _check_labels(tree: Tree) -> None:
    nodes, held = tree.stored, tree.scored_classes
    shares = held.weight / tree.scored_weights[held.node]
    behind = np.maximum.reduceat(shares, starts_of(held.node))[held.node] - shares
    is_label = held.label == nodes.label[held.node]
    leads = np.bincount(held.node, is_label & (behind <= _SLACK))
    require(leads, "a node's class is not that of most of its samples")
    surely, perhaps = (np.bincount(held.node, behind <= slack) > 1 for slack in (0, _SLACK))
    require(np.where(nodes.label_tied, perhaps, ~surely), "a majority is wrongly said to tie")
    require(nodes.mixed == (np.bincount(held.node) > 1), "a node is wrongly said to be pure")
    entropy = -np.bincount(held.node, ENTROPY.term(shares))
    require(_agree(nodes.entropy, entropy), "a node's entropy is not that of its samples")


def _check_means(tree: Tree) -> None:
    """Each node is checked against its own samples if it is a leaf, and else its children."""
    nodes, entries, targets = tree.stored, tree.leaf_entries, tree.samples.targets
    assert targets is not None
    at = np.append(entries.node, nodes.parent[1:])
    shares = np.append(entries.weight, nodes.weight[1:]) / nodes.weight[at]
    offsets = np.append(targets[entries.row], nodes.mean[1:]) - nodes.mean[at]
    inner_variances = np.append(np.zeros(len(entries)), nodes.variance[1:])
    variances = np.bincount(at, shares * (offsets**2 + inner_variances))
    spread = np.sqrt(variances) + np.spacing(np.abs(nodes.mean)) / _SLACK
    require(_agree(np.bincount(at, shares * offsets), 0 * spread, 4 * spread), "a mean is wrong")
    require(_agree(nodes.variance, variances, 8 * spread**2), "a variance is wrong")
    require(nodes.mixed == (nodes.variance > 0), "a node is wrongly said to be pure")


def _check_scores(tree: Tree) -> None:
    scores, schema, nodes = tree.scores, tree.schema, tree.stored
    is_candidate, separates = ~np.isnan(scores.gain), scores.obstacle != Obstacle.INSEPARABLE.code
    whole = (nodes.variance if schema.is_regression else nodes.entropy)[nodes.mixed, None]
    most = whole * (1 + _SLACK) + (0 if schema.is_regression else _SLACK)
    require(~is_candidate | ((scores.gain >= 0) & (scores.gain <= most)), "a gain is out of range")
    if scores.score.size:
        require(~is_candidate | _within(scores.score, 0, 64), "a score is out of range")
    require(_within(scores.obstacle, NONE, len(OBSTACLES)), "an obstacle is unknown")
    require(is_candidate | ~separates, "a candidate has no gain")
    is_placed = np.isfinite(scores.threshold) & (scores.margin >= 0)
    require(~separates[:, schema.is_numeric] | is_placed, "a numeric candidate has no threshold")
    require(_within(scores.penalty, 0, np.inf), "a penalty is out of range")
    if (sizes := scores.divisions.sizes).size:
        counts = np.broadcast_to(schema.branch_counts[~schema.is_numeric], sizes.shape)
        _check_divisions(tree, scores.divisions, counts)
        require(~separates[:, ~schema.is_numeric] | (sizes > 0), "a candidate has no division")


def _check_choices(tree: Tree) -> None:
    """A split must be the one that its scores speak of, and must do what they say."""
    scores, splits, schema, nodes = tree.scores, tree.splits, tree.schema, tree.stored
    inner = np.flatnonzero(tree.is_inner)
    rows, is_numeric = tree.score_rows[inner], schema.is_numeric[splits.attribute]
    chosen = rows, splits.attribute
    require(scores.obstacle[chosen] != Obstacle.INSEPARABLE.code, "a split is no candidate")
    cells = rows[is_numeric], schema.slots[splits.attribute[is_numeric]]
    is_same = scores.threshold[cells] == splits.threshold[is_numeric]
    require(is_same, "a threshold is not the one that was scored")
    # Missing values, C4.5's penalty and raising each make a gain differ from what the split did.
    if tree.spreads or tree.criterion.is_corrected or tree.growth.prune == "errors":
        return
    impurities = nodes.variance if schema.is_regression else nodes.entropy
    after = np.bincount(nodes.parent[1:], (impurities * tree.scored_weights)[1:], len(nodes))
    gains = (impurities - after / tree.scored_weights)[inner]
    tolerances = tree.criterion.tolerances(nodes.mean[inner], nodes.variance[inner])
    is_same = np.abs(scores.gain[chosen] - gains) <= 1000 * tolerances
    require(is_same, "a split's gain is not that of its branches")
    if not tree.growth.imported_from:
        wins = tree.criterion.leaders(scores.take(rows), tolerances)[
            np.arange(len(rows)), chosen[1]
        ]
        require(wins[1 if tree.growth.root else 0 :], "a split is not its node's best candidate")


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
