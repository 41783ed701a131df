"""An Overlay merges two trees' aligned nodes, and sets a replaced subtree beside the new one."""

from typing import Literal, NamedTuple

import numpy as np

from treeviz.analyse.diff.alignment import ChangeKind
from treeviz.analyse.diff.diff import Change, Diff
from treeviz.tree.node import Node
from treeviz.tree.records import NONE

_UNMERGED = ChangeKind.SPLIT, ChangeKind.GROWN, ChangeKind.PRUNED, ChangeKind.REMOVED
# Nodes open in the order of these urgencies, to which a node's weight adds less than 1.
_DECISION, REPLACED, _NEW_NUMBERS = 3, 2, 1


class OverlayNode(NamedTuple):
    overlay: "Overlay"
    node: Node
    standing: Literal["both", "old", "new"]
    pair: int | None = None
    """The pair is None below a replaced node, and for a branch that is empty in both trees."""
    decisions: int = 0
    """So many decisions changed at and below it. Each counts on one card only."""

    @property
    def change(self) -> Change | None:
        diff, pair = self.overlay.diff, self.pair
        return None if pair is None or diff.kinds[pair] == NONE else Change(diff, pair)

    @property
    def is_decision(self) -> bool:
        """Tell whether the decision changed here, and not only the numbers."""
        return self.change is not None and self.change.kind != ChangeKind.NUMBERS

    @property
    def is_merged(self) -> bool:
        return self.standing == "both" and self.pair is not None

    @property
    def weight(self) -> float:
        return self.node.weight

    @property
    def size(self) -> int:
        return self.node.size + (int(self.overlay.old_nodes[self.pair]) if self.is_merged else 0)

    @property
    def urgency(self) -> float:
        """The paths to changed decisions open first, then what was replaced, then the rest."""
        if self.is_merged:
            return float(self.overlay.urgencies[self.pair])
        return self.weight * self.overlay.per_weight + (0 if self.standing == "both" else REPLACED)

    @property
    def pairs_below(self) -> range:
        first_child = self.overlay.diff.alignment.first_child
        return range(*first_child[self.pair :][:2]) if self.is_merged else range(0)

    @property
    def children(self) -> list["OverlayNode"]:
        overlay, branches = self.overlay, self.overlay.diff.alignment.new.nodes.branch
        items = [[OverlayNode(overlay, node, self.standing)] for node in self.node.children]
        for pair in self.pairs_below:
            if branches[pair] == NONE:
                items.append(overlay.items(pair))
            else:
                items[branches[pair]] = overlay.items(pair)
        return [item for each in items for item in each]


class Overlay:
    """Each of its arrays has an item for each pair of nodes, which sums up that pair's subtree."""

    def __init__(self, diff: Diff) -> None:
        self.diff, alignment = diff, diff.alignment
        is_decision = alignment.kinds != NONE
        self._is_old_apart = np.isin(alignment.kinds, [kind.code for kind in _UNMERGED])
        old_sizes = alignment.old.nodes.of(diff.old.sizes, 1)
        self.old_nodes = alignment.gather_up(old_sizes * self._is_old_apart)
        self._decisions = alignment.gather_up(is_decision.astype(np.int64))
        self.per_weight = 0.99 / alignment.weights.item(0)
        ranks = np.select([is_decision, diff.kinds != NONE], [_DECISION, _NEW_NUMBERS])
        ranks = ranks + self.per_weight * alignment.weights
        self.urgencies = alignment.gather_up(ranks, np.maximum)

    def tops(self, number: int) -> list[OverlayNode]:
        """Return what stands at the node with this number in the new tree."""
        wanted, top = self.diff.new.node(number), self.items(0)[-1]
        while top.node != wanted:
            by_node = {item.node: item for item in top.children if item.standing != "old"}
            top = by_node[top.node.child_towards(number)]
        return [top] if top.pair is None else self.items(top.pair)

    def items(self, pair: int) -> list[OverlayNode]:
        old, new = (side.node(pair) for side in self.diff.alignment.sides)
        decisions = self._decisions.item(pair)
        if old and new and not self._is_old_apart[pair]:
            return [OverlayNode(self, new, "both", pair, decisions)]
        before = [OverlayNode(self, old, "old", pair, 0 if new else decisions)] if old else []
        return [*before, OverlayNode(self, new, "new", pair, decisions)] if new else before
