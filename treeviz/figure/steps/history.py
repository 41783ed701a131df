"""A pruned tree's past: the tree as it was grown, and the cuts that made it what it is."""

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

Position = tuple[int, ...]
"""(2, 0) is the first child of the root's third. Sorted positions are in preorder."""
View = dict[Position, Shown[Node]]
"""The nodes that a figure shows."""
_AFTER_EVERY_BRANCH = sys.maxsize


def position_of(node: Node) -> Position:
    branches = []
    while parent := node.parent:
        branches.append(node.branch)
        node = parent
    return tuple(reversed(branches))


def node_at(tree: Tree, position: Position) -> Node:
    node = tree.root
    for branch in position:
        node = node.child(branch)
    return node


def is_below(position: Position, top: Position) -> bool:
    return len(position) > len(top) and position[: len(top)] == top


def view_of(shown: Sequence[Shown[Node]]) -> View:
    view = {}
    for place in shown:
        position = position_of(place.item)
        view[(*position[:-1], _AFTER_EVERY_BRANCH) if place.rest else position] = place
    return view


def parents_of(positions: Sequence[Position]) -> list[int | None]:
    """The place of each one's parent among these positions."""
    places = {position: at for at, position in enumerate(positions)}
    return [places.get(position[:-1]) if position else None for position in positions]


def in_preorder(view: Mapping[Position, Shown[Node]]) -> list[Shown[Node]]:
    positions = sorted(view)
    return [
        replace(view[position], parent=parent)
        for position, parent in zip(positions, parents_of(positions), strict=True)
    ]


class Cut(NamedTuple):
    position: Position
    before: Node
    after: Node
    """A leaf, or the subtree that C4.5 raised."""


class History:
    """Of the subtree at `top`. Where its past is not known, it counts as grown just as it is."""

    def __init__(self, top: Node) -> None:
        self.top, self._pruning = top, _pruning_to_show(top)
        self._grown = self._pruning.grown if self._pruning else top.tree
        self.grown_top = node_at(self._grown, position_of(top))
        self._as_leaves: dict[Node, Node] = {}

    def before_pruning(self, final: View) -> tuple[View, list[Cut]]:
        """The grown tree's nodes in place of these, and the cuts among them, each still folded.

        A leaf that has a frame of its own does not share a card.
        """
        view: View = {}
        cuts: list[Cut] = []
        for position, place in final.items():
            if any(is_below(position, each.position) for each in cuts):
                continue
            nodes = place.rest or place.alike or (place.item,)
            grown = [node_at(self._grown, position_of(node)) for node in nodes]
            if place.rest:
                view[position] = replace(place, item=grown[0], rest=tuple(grown))
                continue
            kept = []
            for before, after in zip(grown, nodes, strict=True):
                is_raised = after.raised_over and before != after and not place.is_folded
                if before.split and (after.split is None or is_raised):
                    cuts.append(Cut(position_of(after), before, after))
                    view[cuts[-1].position] = Shown(before, place.parent, is_folded=True)
                elif is_pruned_leaf(before):
                    view[position_of(before)] = Shown(before, place.parent)
                else:
                    kept.append(before)
            if kept:
                alike = tuple(kept) if len(kept) > 1 else ()
                view[position_of(kept[0])] = replace(place, item=kept[0], alike=alike)
        return view, cuts

    def in_order(self, cuts: list[Cut], grown: View) -> list[Cut]:
        """Put these cuts in pruning's order, among those that it made inside their subtrees."""
        if (pruning := self._pruning) is None:
            return []
        made = pruning.cuts[pruning.cuts.is_made]
        turns = {node: turn for turn, node in reversed(list(enumerate(made.node.tolist())))}
        became_leaves = set(made.node[made.splits_as == NONE].tolist())
        inner = [
            Cut(position, shown.item, self._as_leaf(pruning, shown.item))
            for position, shown in grown.items()
            if shown.item.split and not shown.rest and shown.item.index in became_leaves
            if any(is_below(position, each.position) for each in cuts)
            if _is_cut_first(shown.item, turns)
        ]
        return sorted([*cuts, *inner], key=lambda each: turns[each.before.index])

    def _as_leaf(self, pruning: Pruning, node: Node) -> Node:
        if node not in self._as_leaves:
            tree = cut(node.tree, pruning.cuts[pruning.cuts.node == node.index])
            tree = replace(tree, verdicts=pruning.verdicts.at(tree.stored.source))
            self._as_leaves[node] = node_at(tree, position_of(node))
        return self._as_leaves[node]


def _is_cut_first(node: Node, turns: Mapping[int, int]) -> bool:
    """A node that was cut after a raise above it was judged on other samples than it shows."""
    above = node.parent
    while above and turns.get(above.index, inf) > turns[node.index]:
        above = above.parent
    return above is None


def _pruning_to_show(top: Node) -> Pruning | None:
    """Give the pruning whose cuts follow the growth. Pre-pruning's are part of the growth."""
    tree = top.tree
    if tree.verdicts is None or tree.growth.prune == "pre":
        return None
    if tree.pruning is None:
        note("a saved tree does not keep what pruning cut; to see each cut, render its table")
    return None if is_below_a_raise(top) else tree.pruning
