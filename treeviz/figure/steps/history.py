"""A pruned tree's past: the tree as it was grown, and the cuts that made it what it is."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from treeviz.base.notes import note
from treeviz.figure.selection import Shown
from treeviz.figure.steps.positions import Position, View, is_below, node_at, position_of
from treeviz.learn.learner import learn
from treeviz.learn.prune.cost import WeakestLinks
from treeviz.learn.prune.cut import cut
from treeviz.tree.node import Node
from treeviz.tree.parts import Reason
from treeviz.tree.ties import TOLERANCE
from treeviz.tree.tree import Tree
from treeviz.wording.method import is_pruned


class Cut(NamedTuple):
    position: Position
    before: Node
    after: Node
    """A leaf, or the subtree that C4.5 raised."""


class History:
    """Of the subtree at `top`. Where its past is not known, it counts as grown just as it is."""

    def __init__(self, top: Node) -> None:
        self.top, self._pruned = top, top.tree
        self.grown_top = node_at(_as_grown(top), position_of(top))
        self._grown = self.grown_top.tree
        self.is_regrown = self._grown is not self._pruned
        self._passing_leaves: dict[Node, Node] = {}

    def before_pruning(self, final: View) -> tuple[View, list[Cut]]:
        """The grown tree's nodes in place of these, and the cuts among them, each still folded."""
        if not self.is_regrown:
            return final, []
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
                if before.split and (after.split is None or after.raised_over):
                    cuts.append(Cut(position_of(after), before, after))
                    view[cuts[-1].position] = Shown(before, place.parent, is_folded=True)
                else:
                    kept.append(before)
            if kept:
                alike = tuple(kept) if len(kept) > 1 else ()
                view[position_of(kept[0])] = replace(place, item=kept[0], alike=alike)
        return view, cuts

    def in_order(self, cuts: list[Cut], grown: View) -> list[Cut]:
        """As pruning made them: the weakest link first, or else from the bottom."""
        if cuts and self._pruned.growth.prune == "cost":
            alphas, cuts = self._links.alphas, [*cuts, *self._weaker_links(cuts, grown)]
            return sorted(cuts, key=lambda each: (alphas[each.before.index], each.position))
        return sorted(
            cuts,
            key=lambda each: (
                each.after.reason != Reason.COLLAPSED,
                -len(each.position),
                each.position,
            ),
        )

    @cached_property
    def _links(self) -> WeakestLinks:
        return WeakestLinks(self._grown)

    def _weaker_links(self, cuts: list[Cut], grown: View) -> Iterator[Cut]:
        """Splits that were cut at a lower alpha, inside a subtree that later went as a whole."""
        alphas = self._links.alphas
        for position, place in grown.items():
            node, parent = place.item, place.item.parent
            if place.rest or node.split is None or parent is None:
                continue
            is_weaker = alphas[node.index] < alphas[parent.index] * (1 - TOLERANCE)
            if is_weaker and any(is_below(position, each.position) for each in cuts):
                yield Cut(position, node, self._as_leaf(node))

    def _as_leaf(self, node: Node) -> Node:
        if node not in self._passing_leaves:
            is_cut = np.arange(len(self._grown.stored)) == node.index
            tree = cut(self._grown, is_cut, Reason.COST_PRUNED, self._links.verdicts())
            self._passing_leaves[node] = node_at(tree, position_of(node))
        return self._passing_leaves[node]


def _as_grown(top: Node) -> Tree:
    tree, growth = top.tree, top.tree.growth
    if growth.prune not in ("post", "errors", "cost") or not is_pruned(tree):
        return tree
    if tree.table is None:
        note("a saved tree does not keep what pruning cut; to see each cut, render its table")
        return tree
    position = position_of(top)
    if any(node_at(tree, position[:depth]).raised_over for depth in range(len(position))):
        return tree
    grown = learn(tree.table, replace(growth, prune=None))
    # Its heading is to tell of the whole method, pruning included.
    return replace(grown, growth=growth, cost_path=tree.cost_path)
