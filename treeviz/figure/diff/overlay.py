"""An Overlay merges two trees' aligned nodes, and sets a replaced subtree beside the new one."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from treeviz.analyse.diff.alignment import ChangeKind
from treeviz.analyse.diff.diff import Change, Diff
from treeviz.tree.records import NONE
from treeviz.tree.tree import Node

Standing = Literal["both", "old", "new"]
_UNMERGED = ChangeKind.SPLIT, ChangeKind.GROWN, ChangeKind.PRUNED, ChangeKind.REMOVED


class Overlay:
    """Each of its arrays has an item for each pair of nodes, which sums up that pair's subtree."""

    def __init__(self, diff: Diff) -> None:
        self.diff, alignment, pairs = diff, diff.alignment, diff.alignment.pairs
        self._is_old_apart = np.isin(pairs.kind, [kind.code for kind in _UNMERGED])
        self.old_nodes = alignment.gather_up(self._is_old_apart * pairs.old.of(diff.old.sizes, 1))
        self.decisions = alignment.gather_up((pairs.kind != NONE).astype(np.int64))
        # A pair scores over 3 on the path to a changed decision, and more for a heavier one.
        self.per_weight = 0.99 / alignment.weights.item(0)
        ranks = np.select([pairs.kind != NONE, diff.kinds != NONE], [3, 1], 0)
        self.urgencies = alignment.gather_up(
            ranks + self.per_weight * alignment.weights, np.maximum
        )

    def tops(self, number: int) -> list["OverlayNode"]:
        """Return what stands at the node with this number in the new tree."""
        wanted, top = self.diff.new.node(number), self.items(0)[-1]
        while top.node != wanted:
            branch = top.node.child_towards(number)
            top = next(
                item for item in top.children if item.standing != "old" and item.node == branch
            )
        return [top] if top.pair is None else self.items(top.pair)

    def items(self, pair: int) -> list["OverlayNode"]:
        change = Change(self.diff, pair)
        if change.old and change.new and not self._is_old_apart[pair]:
            return [OverlayNode(self, change.new, "both", pair)]
        sides: dict[Standing, Node | None] = {"old": change.old, "new": change.new}
        return [OverlayNode(self, node, side, pair) for side, node in sides.items() if node]


@dataclass(frozen=True)
class OverlayNode:
    overlay: Overlay
    node: Node
    standing: Standing
    pair: int | None = None
    """The pair is None below a replaced node, and for a branch that is empty in both trees."""

    @property
    def change(self) -> Change | None:
        diff, pair = self.overlay.diff, self.pair
        return None if pair is None or diff.kinds[pair] == NONE else Change(diff, pair)

    @property
    def is_decision(self) -> bool:
        """Tell whether the decision changed here, and not only the numbers."""
        return self.pair is not None and bool(
            self.overlay.diff.alignment.pairs.kind[self.pair] != NONE
        )

    @property
    def is_merged(self) -> bool:
        return self.standing == "both" and self.pair is not None

    @property
    def is_replaced(self) -> bool:
        """A replaced node stands beside a new one, whose card tells the change."""
        return self.standing == "old" and bool(self.change and self.change.new)

    @property
    def weight(self) -> float:
        return self.node.weight

    @property
    def size(self) -> int:
        return self.node.size + (int(self.overlay.old_nodes[self.pair]) if self.is_merged else 0)

    @property
    def decisions(self) -> int:
        """Count the changed decisions at and below this node, each on one card only."""
        return (
            0 if self.pair is None or self.is_replaced else int(self.overlay.decisions[self.pair])
        )

    @property
    def urgency(self) -> float:
        """The paths to changed decisions open first, then what was replaced, then the rest."""
        if self.is_merged:
            return float(self.overlay.urgencies[self.pair])
        return self.weight * self.overlay.per_weight + (0 if self.standing == "both" else 2)

    @property
    def pairs_below(self) -> range:
        first_child = self.overlay.diff.alignment.first_child
        return range(*first_child[self.pair :][:2]) if self.is_merged else range(0)

    @property
    def children(self) -> list["OverlayNode"]:
        overlay, branches = self.overlay, self.overlay.diff.alignment.pairs.new.branch
        items = [[OverlayNode(overlay, node, self.standing)] for node in self.node.children]
        for pair in self.pairs_below:
            if branches[pair] == NONE:
                items.append(overlay.items(pair))
            else:
                items[branches[pair]] = overlay.items(pair)
        return [item for each in items for item in each]
