"""The cuts that a pruned tree forgets: those inside a subtree that later went as a whole."""

from typing import NamedTuple, cast

import numpy as np

from treeviz.base.segments import Flags, Floats, Ints
from treeviz.figure.steps.positions import node_at, position_of
from treeviz.learn.descend import whole_table
from treeviz.learn.prune.cost import WeakestLinks
from treeviz.learn.prune.cut import cut
from treeviz.learn.prune.errors import ErrorPruning, estimated_errors
from treeviz.learn.prune.validation import post_verdicts
from treeviz.table.table import Table
from treeviz.tree.columns import NONE
from treeviz.tree.node import Node
from treeviz.tree.parts import REASONS, Reason, Verdicts
from treeviz.tree.skeleton import Forest
from treeviz.tree.ties import TOLERANCE
from treeviz.tree.tree import Tree


class Pruning(NamedTuple):
    """What pruning found at each stored node of the grown tree."""

    is_cut: Flags
    """Whether it became a leaf in a step of its own."""
    reasons: Ints
    verdicts: Verdicts
    turns: Floats
    """The lower, the earlier. Within a turn, pruning goes from the bottom."""

    def as_leaf(self, node: Node) -> Node:
        is_node = np.arange(len(self.is_cut)) == node.index
        tree = cut(node.tree, is_node, REASONS[self.reasons[node.index]], self.verdicts)
        return node_at(tree, position_of(node))


def pruning_of(grown: Tree) -> Pruning:
    if grown.validation is not None:
        return _by_validation(grown, grown.validation)
    return _by_cost(grown) if grown.growth.prune == "cost" else _by_errors(grown)


def _by_validation(grown: Tree, validation: Table) -> Pruning:
    is_cut, verdicts = post_verdicts(grown, validation)
    reasons = np.full(len(is_cut), Reason.POST_PRUNED.code)
    return Pruning(is_cut, reasons, verdicts, np.zeros(len(is_cut)))


def _by_cost(grown: Tree) -> Pruning:
    links = WeakestLinks(grown)
    goes_before_parent = links.alphas < links.alphas[grown.stored.parent] * (1 - TOLERANCE)
    reasons = np.full(len(grown.stored), Reason.COST_PRUNED.code)
    return Pruning(grown.is_inner & goes_before_parent, reasons, links.verdicts(), links.alphas)


def _by_errors(grown: Tree) -> Pruning:
    table, confidence, weights = grown.table, grown.growth.confidence, grown.stored.weight
    assert table is not None and confidence is not None
    pruning = ErrorPruning(cast(Forest, grown), table, whole_table(table))
    reasons, is_leaf = pruning.plan.reason_at, grown.is_inner & (pruning.plan.split_at == NONE)
    is_collapsed = is_leaf & (reasons == Reason.COLLAPSED.code)
    majorities, held = np.zeros(len(weights)), grown.class_weights
    np.maximum.at(majorities, held.node, held.weight)
    # A node that was cut only after a raise was judged on other samples than its card shows.
    own_estimates = estimated_errors(weights, np.maximum(weights - majorities, 0), confidence)
    is_cut = is_collapsed | (is_leaf & np.isclose(pruning.verdicts.as_leaf, own_estimates))
    turns = np.where(is_collapsed, 0.0, 1.0)
    return Pruning(is_cut & ~grown.below(is_collapsed), reasons, pruning.verdicts, turns)
