"""An Overlay merges two trees' aligned nodes, and sets a replaced subtree beside the new one."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from treeviz.analyse.diff.alignment import REPLACING, ChangeKind
from treeviz.analyse.diff.diff import Change, Diff
from treeviz.base.segments import Floats, Ints
from treeviz.tree.records import NONE
from treeviz.tree.tree import Node

Standing = Literal["both", "old", "new"]


class Overlay:
    def __init__(self, diff: Diff) -> None:
        self.diff = diff
        self.total_weight = float(diff.alignment.weights[0])

    def tops(self, number: int) -> list["OverlayNode"]:
        """Return what stands at the node with this number in the new tree."""
        self.diff.new.node(number)
        items = self.items(0)
        while True:
            holder = next(item for item in items if item.holds(number))
            if holder.node.number == number:
                return [holder] if holder.pair is None else self.items(holder.pair)
            items = holder.children

    def items(self, pair: int) -> list["OverlayNode"]:
        diff, alignment = self.diff, self.diff.alignment
        old, new = alignment.old.node(diff.old, pair), alignment.new.node(diff.new, pair)
        if old and new and alignment.pairs.kind[pair] not in _REPLACING_CODES:
            return [OverlayNode(self, new, "both", pair)]
        sides: dict[Standing, Node | None] = {"old": old, "new": new}
        return [OverlayNode(self, node, side, pair) for side, node in sides.items() if node]

    def pairs_below(self, pair: int) -> list[tuple[int, int]]:
        """List the pairs below this one, each after its branch in the new tree, or NONE."""
        start, stop = self.diff.alignment.first_child[pair : pair + 2].tolist()
        branches = self.diff.alignment.pairs.branch[start:stop].tolist()
        return list(zip(branches, range(start, stop), strict=True))

    @cached_property
    def old_nodes_below(self) -> Ints:
        """Count the nodes in each pair's subtree that only the old tree has."""
        alignment = self.diff.alignment
        is_gone = np.isin(alignment.pairs.kind, (*_REPLACING_CODES, ChangeKind.REMOVED.code))
        return alignment.gather_up(np.where(is_gone, alignment.old.of(self.diff.old.sizes, 1), 0))

    @cached_property
    def changes_below(self) -> Ints:
        """Count the changed decisions in each pair's subtree, its own included."""
        alignment = self.diff.alignment
        return alignment.gather_up((alignment.pairs.kind != NONE).astype(np.int64))

    @cached_property
    def urgencies(self) -> Floats:
        """A pair scores over 3 on the path to a changed decision, and more for a heavier one."""
        alignment, kinds = self.diff.alignment, self.diff.kinds
        rank = np.select([kinds == NONE, kinds == ChangeKind.NUMBERS.code], [0, 1], 3)
        return alignment.gather_up(rank + 0.99 * alignment.weights / self.total_weight, np.maximum)


_REPLACING_CODES = [kind.code for kind in REPLACING]


@dataclass(frozen=True)
class OverlayNode:
    overlay: Overlay
    node: Node
    standing: Standing
    pair: int | None = None
    """The pair is None below a replaced node, and for a branch that is empty in both trees."""

    @property
    def change(self) -> Change | None:
        diff = self.overlay.diff
        return (
            None if self.pair is None or diff.kinds[self.pair] == NONE else Change(diff, self.pair)
        )

    @property
    def weight(self) -> float:
        return self.node.weight

    @property
    def size(self) -> int:
        if self.standing != "both" or self.pair is None:
            return self.node.size
        return self.node.size + self.overlay.old_nodes_below.item(self.pair)

    @property
    def hidden_changes(self) -> int:
        """Count the changed decisions at and below this node, each on one card only."""
        is_twin = self.standing == "old" and self.change and self.change.new
        return 0 if self.pair is None or is_twin else self.overlay.changes_below.item(self.pair)

    @property
    def urgency(self) -> float:
        """The paths to changed decisions open first, then what was replaced, then the rest."""
        share = 0.99 * self.weight / self.overlay.total_weight
        if self.standing != "both":
            return 2 + share
        return share if self.pair is None else self.overlay.urgencies.item(self.pair)

    @property
    def children(self) -> list["OverlayNode"]:
        overlay, nodes = self.overlay, self.node.children
        if self.standing != "both" or self.pair is None:
            return [OverlayNode(overlay, node, self.standing) for node in nodes]
        below, items = overlay.pairs_below(self.pair), []
        pairs = dict(below)
        for branch, node in enumerate(nodes):
            if branch in pairs:
                items += overlay.items(pairs[branch])
            else:
                items.append(OverlayNode(overlay, node, "both"))
        removed = [pair for branch, pair in below if branch == NONE]
        return items + [item for pair in removed for item in overlay.items(pair)]

    def holds(self, number: int) -> bool:
        return self.standing != "old" and 0 <= number - self.node.number < self.node.size
