"""A pruned tree's history is the tree as it was grown, and the cuts that changed it."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, reduce
from typing import NamedTuple

from treeviz.base.notes import note
from treeviz.figure.selection import Shown
from treeviz.learn.prune.cut import cut
from treeviz.learn.workings import is_below_a_raise, is_pruned_leaf
from treeviz.tree.node import Node
from treeviz.tree.records import NONE
from treeviz.tree.tree import Tree

NodePosition = tuple[int, ...]
"""A position names a node by its branches, which pruning leaves as they are.

(2, 0) is the first child of the root's third. Sorted positions are in preorder.
"""
View = dict[NodePosition, Shown[Node]]
"""A view holds the nodes that a figure shows."""
_AFTER_EVERY_BRANCH = sys.maxsize


class Cut(NamedTuple):
    position: NodePosition
    before: Node
    after: View
    """The node becomes a leaf, or the subtree that C4.5 raised."""


class History:
    def __init__(self, shown: Sequence[Shown[Node]]) -> None:
        """Trace the history of the nodes that the last frame shows."""
        self.top, self._final = shown[0].item, _view_of(shown)
        self.grown_top = _as_grown(self.top)
        self.kept: View = {}
        """These are the grown tree's nodes that stand where the final ones do."""
        self.cut_nodes: dict[NodePosition, Node] = {}
        """These are the ones among them that become a leaf, or are replaced by a branch."""
        self.has_unseen_cuts = False
        self._as_leaf = cache(self._cut_alone)
        for position, each in self._final.items():
            if not self._is_cut_away(position):
                self._add_as_grown(position, each)

    def grown(self, cut_subtrees: Sequence[Shown[Node]]) -> View:
        """Show the grown tree, with this much of what pruning removes."""
        view = dict(self.kept)
        for position, shown in _view_of(cut_subtrees).items():
            # In its own subtree a cut node is the top, but here it has its branch.
            view[position] = replace(shown, parent=view.get(position, shown).parent)
        return dict(sorted(view.items()))

    def cuts(self, grown: View) -> Iterator[Cut]:
        """Replay the cuts that a view shows, with those made inside subtrees that went later."""
        if (pruning := self.top.tree.pruning) is None or not self.cut_nodes:
            return
        made = pruning.cuts[pruning.cuts.is_made]
        leaves = set(made.node[made.splits_as == NONE].tolist())
        splits = (at for at, each in grown.items() if each.item.split and not each.rest)
        uncut = {grown[at].item.index: at for at in splits}
        for index in made.node.tolist():
            if (at := uncut.pop(index, None)) is None:
                continue
            # Whatever is cut below a raise no longer has the samples that its card shows.
            uncut = {index: other for index, other in uncut.items() if not is_below(other, at)}
            before, parent = grown[at].item, grown[at].parent
            after = _node_at(self.top.tree, at) if at in self.cut_nodes else None
            if after and after.split:
                raised = {p: each for p, each in self._final.items() if p == at or is_below(p, at)}
                yield Cut(at, before, raised)
            elif after or (index in leaves and self._is_cut_away(at)):
                yield Cut(at, before, {at: Shown(after or self._as_leaf(before), parent)})

    def _is_cut_away(self, position: NodePosition) -> bool:
        return any(is_below(position, top) for top in self.cut_nodes)

    def _add_as_grown(self, position: NodePosition, shown: Shown[Node]) -> None:
        """Record a card's nodes as grown. A leaf with a frame of its own gets its own card."""
        grown = [_node_at(self.grown_top.tree, _position_of(node)) for node in shown.items]
        if shown.rest or shown.is_folded:
            self.kept[position] = replace(shown, item=grown[0], rest=shown.rest and tuple(grown))
            self.has_unseen_cuts |= [n.size for n in grown] != [n.size for n in shown.items]
            return
        sharing = []
        for before, after in zip(grown, shown.items, strict=True):
            at = _position_of(before)
            is_raised = after.verdict and after.verdict.replaced and before != after
            if before.split and (after.split is None or is_raised):
                self.cut_nodes[at] = before
                self.kept[at] = Shown(before, shown.parent, is_folded=True)
            elif is_pruned_leaf(before):
                self.kept[at] = Shown(before, shown.parent)
            else:
                sharing.append(before)
        if sharing:
            alike = tuple(sharing) if len(sharing) > 1 else ()
            self.kept[_position_of(sharing[0])] = replace(shown, item=sharing[0], alike=alike)

    def _cut_alone(self, node: Node) -> Node:
        """Give the leaf that a node was, until a cut above it took it away."""
        pruning = self.top.tree.pruning
        assert pruning is not None
        tree = cut(node.tree, pruning.cuts[pruning.cuts.node == node.index])
        tree = replace(tree, verdicts=pruning.verdicts.at(tree.stored.source))
        return _node_at(tree, _position_of(node))


def is_below(position: NodePosition, top: NodePosition) -> bool:
    return len(position) > len(top) and position[: len(top)] == top


def parents_of(positions: Sequence[NodePosition]) -> list[int | None]:
    """Give the index of each position's parent among these positions."""
    indices = {position: at for at, position in enumerate(positions)}
    return [indices.get(position[:-1]) if position else None for position in positions]


def _position_of(node: Node) -> NodePosition:
    branches = []
    while parent := node.parent:
        branches.append(node.branch)
        node = parent
    return tuple(reversed(branches))


def _node_at(tree: Tree, position: NodePosition) -> Node:
    return reduce(Node.child, position, tree.root)


def _view_of(shown: Sequence[Shown[Node]]) -> View:
    view = {}
    for each in shown:
        position = _position_of(each.item)
        view[(*position[:-1], _AFTER_EVERY_BRANCH) if each.rest else position] = each
    return view


def _as_grown(top: Node) -> Node:
    """Find a node as it was before pruning. One whose past is not known stands for itself."""
    tree = top.tree
    # Pre-pruning's cuts are shown as part of the growth.
    if tree.verdicts is None or tree.growth.prune == "pre":
        return top
    if tree.pruning is None:
        note("a saved tree does not keep what pruning cut; to see each cut, render its table")
        return top
    return top if is_below_a_raise(top) else _node_at(tree.pruning.grown, _position_of(top))
