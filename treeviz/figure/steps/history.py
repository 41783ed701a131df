"""A pruned tree's history is the tree as it was grown, and the cuts that changed it."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import inf
from typing import NamedTuple

from treeviz.base.notes import note
from treeviz.figure.selection import Shown
from treeviz.learn.prune.cut import cut
from treeviz.learn.workings.pruning import is_below_a_raise, is_pruned_leaf
from treeviz.tree.records import NONE
from treeviz.tree.tree import Node, Pruning, Tree

NodePosition = tuple[int, ...]
"""A position names a node by its branches, which pruning leaves as they are.

(2, 0) is the first child of the root's third. Sorted positions are in preorder.
"""
View = dict[NodePosition, Shown[Node]]
"""A view holds the nodes that a figure shows."""
_AFTER_EVERY_BRANCH = sys.maxsize


def position_of(node: Node) -> NodePosition:
    branches = []
    while parent := node.parent:
        branches.append(node.branch)
        node = parent
    return tuple(reversed(branches))


def node_at(tree: Tree, position: NodePosition) -> Node:
    node = tree.root
    for branch in position:
        node = node.child(branch)
    return node


def is_below(position: NodePosition, top: NodePosition) -> bool:
    return len(position) > len(top) and position[: len(top)] == top


def view_of(shown: Sequence[Shown[Node]]) -> View:
    view = {}
    for each in shown:
        position = position_of(each.item)
        view[(*position[:-1], _AFTER_EVERY_BRANCH) if each.rest else position] = each
    return view


def parents_of(positions: Sequence[NodePosition]) -> list[int | None]:
    """Give the index of each position's parent among these positions."""
    indices = {position: at for at, position in enumerate(positions)}
    return [indices.get(position[:-1]) if position else None for position in positions]


class Cut(NamedTuple):
    position: NodePosition
    before: Node
    after: Node
    """The node becomes a leaf, or the subtree that C4.5 raised."""


def as_grown(top: Node) -> Node:
    """Find a node as it was before pruning. One whose past is not known stands for itself."""
    tree = top.tree
    # Pre-pruning's cuts are shown as part of the growth.
    if tree.verdicts is None or tree.growth.prune == "pre":
        return top
    if tree.pruning is None:
        note("a saved tree does not keep what pruning cut; to see each cut, render its table")
        return top
    return top if is_below_a_raise(top) else node_at(tree.pruning.grown, position_of(top))


class History:
    """A history leads from a subtree as it was grown to the nodes that the last frame shows."""

    def __init__(self, grown_top: Node, final: View) -> None:
        self.top, self.grown_top, self.final = final[min(final)].item, grown_top, final
        self.kept: View = {}
        """These are the grown tree's nodes that stand where the final ones do."""
        self.cuts: list[Cut] = []
        """These are the cuts of those nodes, in no order."""
        self._as_leaves: dict[Node, Node] = {}
        for position, shown in final.items():
            if not self._is_below_a_cut(position):
                self._add_as_grown(position, shown)

    def grown_view(self, cut_subtrees: Sequence[Shown[Node]]) -> View:
        """Show the grown tree, with this much of what pruning removes."""
        grown = dict(self.kept)
        for position, shown in view_of(cut_subtrees).items():
            # In its own subtree a cut node is the top, but here it has its branch.
            grown[position] = replace(shown, parent=grown.get(position, shown).parent)
        return grown

    def cuts_in(self, grown: View) -> list[Cut]:
        """Give the cuts in pruning's order, with those made inside subtrees that went later."""
        if (pruning := self.top.tree.pruning) is None or not self.cuts:
            return []
        made = pruning.cuts[pruning.cuts.is_made]
        turns = {node: turn for turn, node in reversed(list(enumerate(made.node.tolist())))}
        became_leaves = set(made.node[made.splits_as == NONE].tolist())
        inner = [
            Cut(position, shown.item, self._as_leaf(pruning, shown.item))
            for position, shown in grown.items()
            if shown.item.split and not shown.rest and shown.item.index in became_leaves
            if self._is_below_a_cut(position) and _is_cut_first(shown.item, turns)
        ]
        return sorted([*self.cuts, *inner], key=lambda each: turns[each.before.index])

    def _is_below_a_cut(self, position: NodePosition) -> bool:
        return any(is_below(position, each.position) for each in self.cuts)

    def _add_as_grown(self, position: NodePosition, shown: Shown[Node]) -> None:
        """Record a card's nodes as grown. A leaf with a frame of its own gets its own card."""
        nodes = shown.items
        grown = [node_at(self.grown_top.tree, position_of(node)) for node in nodes]
        if shown.rest:
            self.kept[position] = replace(shown, item=grown[0], rest=tuple(grown))
            return
        sharing = []
        for before, after in zip(grown, nodes, strict=True):
            is_raised = after.raised_over and before != after and not shown.is_folded
            if before.split and (after.split is None or is_raised):
                self.cuts.append(Cut(position_of(before), before, after))
                self.kept[position_of(before)] = Shown(before, shown.parent, is_folded=True)
            elif is_pruned_leaf(before):
                self.kept[position_of(before)] = Shown(before, shown.parent)
            else:
                sharing.append(before)
        if sharing:
            alike = tuple(sharing) if len(sharing) > 1 else ()
            self.kept[position_of(sharing[0])] = replace(shown, item=sharing[0], alike=alike)

    def _as_leaf(self, pruning: Pruning, node: Node) -> Node:
        if node not in self._as_leaves:
            tree = cut(node.tree, pruning.cuts[pruning.cuts.node == node.index])
            tree = replace(tree, verdicts=pruning.verdicts.at(tree.stored.source))
            self._as_leaves[node] = node_at(tree, position_of(node))
        return self._as_leaves[node]


def _is_cut_first(node: Node, turns: Mapping[int, int]) -> bool:
    """Tell whether a node was cut before any ancestor, and so on the samples that it shows."""
    above = node.parent
    while above and turns.get(above.index, inf) > turns[node.index]:
        above = above.parent
    return above is None
