"""What must hold of a loaded tree, so that nothing later can fail on it."""

import numpy as np

from treeviz.base.segments import Array
from treeviz.tree.parts import NONE, Reason
from treeviz.tree.tree import Tree


class Damage(Exception):
    pass


def require(holds: object, fault: str) -> None:
    if not np.all(np.asarray(holds)):
        raise Damage(fault)


def check_sound(tree: Tree) -> None:
    schema, samples = tree.schema, tree.samples
    values = (attribute.values or () for attribute in schema.attributes)
    for names in (schema.names, schema.classes, samples.ids.tolist(), *values):
        require(len(set(names)) == len(names), "a name is repeated")
    require(schema.branch_counts > 0, "an attribute has no values")
    require(set(tree.growth.prefer) <= set(schema.names), "it prefers an unknown attribute")
    require(_within(samples.classes, 0, len(schema.classes)), "a sample has an unknown class")
    require(_within(samples.weights, 1e-100, 2e100), "a sample's weight is out of range")
    require(
        schema.id_column is not None or np.diff(samples.ids) > 0, "row numbers are out of order"
    )
    _check_shape(tree)
    _check_scores(tree)
    _check_entries(tree)
    _check_pruning(tree)


def _within(values: Array, low: float, high: float | Array) -> Array:
    return (low <= values) & (values < high)


def _check_shape(tree: Tree) -> None:
    nodes, schema = tree.stored, tree.schema
    count = len(nodes)
    require(count > 0 and nodes.parent[0] == NONE and nodes.branch[0] == 0, "it has no root")
    parents, branches = nodes.parent[1:], nodes.branch[1:]
    require(_within(parents, 0, np.arange(1, count)), "a node comes before its parent")
    require(_within(nodes.split, NONE, len(schema.attributes)), "a split is on no attribute")
    require(_within(branches, 0, tree.branch_counts[parents]), "a node is on no branch")
    require(np.diff(parents * schema.most_branches + branches) > 0, "nodes are out of order")
    is_leaf = nodes.split == NONE
    require(is_leaf == (np.diff(tree.first_child) == 0), "a split has no children")
    require(is_leaf == (nodes.reason != NONE), "a leaf lacks its reason, or a split has one")
    require(nodes.reason != Reason.EMPTY.code, "an empty branch is stored")
    require(_within(nodes.label, 0, len(schema.classes)), "a label is no class")
    require(_within(nodes.entropy, 0, 64), "an entropy is out of range")
    require(_within(nodes.share, 0, 1 + 1e-6), "a share is out of range")
    shared_out = np.bincount(parents, nodes.share[1:], count)
    require(is_leaf | np.isclose(shared_out, 1), "the shares of a split do not add up")


def _check_scores(tree: Tree) -> None:
    scores, split = tree.scores, tree.stored.split
    inner = np.flatnonzero(split != NONE)
    require(tree.stored.mixed[inner], "a split has no scores")
    is_candidate = ~np.isnan(scores.gain)
    require(~is_candidate | _within(scores.gain, 0, 64), "a gain is out of range")
    require(~is_candidate | _within(scores.deciding, 0, 64), "a score is out of range")
    require(is_candidate | ~scores.separates, "a candidate has no gain")
    require(scores.separates[tree.score_rows[inner], split[inner]], "a split is no candidate")
    has_threshold = scores.separates[:, tree.schema.is_numeric]
    is_placed = np.isfinite(scores.threshold) & (scores.margin >= 0)
    require(~has_threshold | is_placed, "a numeric candidate has no threshold")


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


def _check_pruning(tree: Tree) -> None:
    verdicts = tree.verdicts
    was_cut = np.isin(tree.stored.reason, (Reason.PRE_PRUNED.code, Reason.POST_PRUNED.code))
    if verdicts is None:
        require(~was_cut, "a pruned node has no accuracies")
        return
    require(len(verdicts) == len(tree.stored), "the accuracies have the wrong length")
    was_tried = was_cut | ~np.isnan(verdicts.as_leaf)
    for accuracy in (verdicts.as_leaf, verdicts.as_split):
        require(~was_tried | _within(accuracy, -1e-6, 1 + 1e-6), "an accuracy is out of range")
