"""Naming a node by the branches that lead to it, which pruning leaves as they are."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace

from treeviz.figure.selection import Shown
from treeviz.tree.tree import Node, Tree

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
