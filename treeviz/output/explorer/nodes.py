"""The table of a page's nodes gives each one's parent, and says where its appearance is kept."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import numpy as np

from treeviz.base import progress
from treeviz.output.explorer.appearances import Appearance, AppearanceWriter
from treeviz.output.explorer.contents import Contents, PageNode
from treeviz.output.explorer.packing import packed
from treeviz.tree.tree import Node

# A full card takes fifty times as long to write and arrange as a short one.
ALL_FULL_UP_TO = 1000
FULL_IN_A_LARGER_TREE = 250
MOST_CHARTS = 100


class NodeRecord(NamedTuple):
    parent: int
    """The parent is given by its index plus 1, or as 0 if there is none."""
    side: int
    number: int
    size: int
    rank: int
    """A node of lower rank is shown sooner."""
    is_step: bool
    empty_branches: int
    """Empty branches are given by their index in the page's list plus 1, or as 0 for none."""
    table: int
    """The node's appearance is in table 0 if it was written by itself, or else in 1 + side."""
    row: int


class NodeWriter:
    def __init__(self, contents: Contents[Any]) -> None:
        self._contents, self.appearances = contents, AppearanceWriter(contents)
        self._singles: list[Appearance] = []
        self._empty_branches: dict[tuple[int, int], int] = {}
        """A key is the index of a list of branches, and the row of an empty branch's appearance."""
        self._branches: list[list[tuple[str, str]]] = []
        self._branch_indices: dict[object, int] = {}
        self._empty_rows: dict[object, int] = {}

    def packed(self, page_nodes: Sequence[PageNode], opening: Collection[Any]) -> dict[str, object]:
        contents = self._contents
        urgencies = np.array([contents.subject.urgency(each.item) for each in page_nodes])
        ranks = np.argsort(np.argsort(-urgencies.round(9), kind="stable")).tolist()
        most_full = len(page_nodes) if len(page_nodes) <= ALL_FULL_UP_TO else FULL_IN_A_LARGER_TREE
        charted = self._charted(page_nodes, ranks) if contents.subject.options["charts"] else set()
        plain: list[list[PageNode]] = [[] for _ in contents.subject.trees]
        nodes = []
        for at, (each, rank) in enumerate(zip(page_nodes, ranks, strict=True)):
            if at % 2000 == 0:
                progress.report("Writing cards", at, len(page_nodes))
            item, node = each.item, each.node
            if rank < most_full or each.parent is None or at in charted or item in opening:
                table, row, appearance = 0, len(self._singles), self.appearances.full(each)
                self._singles.append(
                    self.appearances.with_chart(appearance, node) if at in charted else appearance
                )
            elif node.is_empty or node.is_outscored or contents.is_changed(item):
                table, row = 0, len(self._singles)
                self._singles.append(self.appearances.short(item))
            else:
                table, row = 1 + each.side, len(plain[each.side])
                plain[each.side].append(each)
            parent = 0 if each.parent is None else each.parent + 1
            empty_branches = 0 if each.is_last else self._empty_branches_of(each)
            facts = each.side, node.number, node.size, rank, contents.is_step(item)
            nodes.append(NodeRecord(parent, *facts, empty_branches, table, row))
        tables = [
            self.appearances.many_short(some, side) if some else packed([])
            for side, some in enumerate(plain)
        ]
        old_nodes = [
            self.appearances.old_node(
                each, None if each.parent is None else page_nodes[each.parent]
            )
            for each in (page_nodes if len(contents.subject.trees) > 1 else ())
        ]
        return {
            "nodes": packed(nodes),
            "old_nodes": packed(old_nodes) if old_nodes else None,
            "appearances": [packed(self._singles), *tables],
            "empty_branches": list(self._empty_branches),
            "branches": self._branches,
        }

    def _charted(self, page_nodes: Sequence[PageNode], ranks: Sequence[int]) -> set[int]:
        splits = [at for at, each in enumerate(page_nodes) if each.node.split and each.node.weight]
        return set(sorted(splits, key=ranks.__getitem__)[:MOST_CHARTS])

    def _empty_branches_of(self, page_node: PageNode) -> int:
        node, tree = page_node.node, page_node.node.tree
        stored = tree.first_child.item(node.index + 1) - tree.first_child.item(node.index)
        branch_count = tree.branch_counts.item(node.index)
        if stored == branch_count:
            return 0
        contents, drawn = self._contents, self.appearances.drawn
        children = (
            each
            for each in contents.children(page_node.item)
            if contents.side(each) == page_node.side
        )
        taken = {drawn.node_of(child).branch for child in children}
        free = (branch for branch in range(branch_count) if branch not in taken)
        if (branch := next(free, None)) is None:
            return 0
        item = contents.below(page_node.item, Node(tree, node.index, branch))
        key = page_node.side, node.label, node.mean, node.label_tied, drawn.emphasis([item])
        if key not in self._empty_rows:
            self._empty_rows[key] = len(self._singles)
            self._singles.append(self.appearances.empty(item, page_node.side))
        empty_branches = self._branches_of(page_node), self._empty_rows[key]
        return self._empty_branches.setdefault(empty_branches, len(self._empty_branches) + 1)

    def _branches_of(self, page_node: PageNode) -> int:
        """All the splits with a branch for each value of one attribute share a list."""
        node = page_node.node
        key = page_node.side, node.split if node.branch_condition(0).op == "=" else node.index
        if key not in self._branch_indices:
            self._branch_indices[key] = len(self._branches)
            self._branches.append(list(map(self.appearances.names, node.children)))
        return self._branch_indices[key]
