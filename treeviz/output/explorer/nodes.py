"""The table of a page's nodes gives each one's parent, and says where its appearance is kept."""

from collections.abc import Collection, Iterator
from itertools import islice
from typing import Any

import numpy as np

from treeviz.base import progress
from treeviz.output.explorer import pack
from treeviz.output.explorer.appearances import Appearance, AppearanceWriter, Names
from treeviz.output.explorer.columns import ColumnWriter
from treeviz.output.explorer.contents import Contents, PageNode, stored_children
from treeviz.tree.node import Node

# A full card takes fifty times as long to write and arrange as a short one.
ALL_FULL_UP_TO = 1000
FULL_IN_A_LARGER_TREE = 250
MOST_CHARTS = 100


class NodeWriter(AppearanceWriter):
    def __init__(self, contents: Contents) -> None:
        super().__init__(contents)
        self._singles: list[Appearance] = []
        """These appearances are written one by one."""
        self._empty_rows: dict[object, int] = {}
        self._branches: dict[object, tuple[int, list[Names]]] = {}

    def packed(self, opening: Collection[Any]) -> dict[str, object]:
        """Pack the nodes. Those of the `opening` view are drawn in full, however light."""
        nodes, subject = self._contents.nodes, self._contents.subject
        urgencies = np.array([subject.urgency(each.item) for each in nodes])
        order = np.argsort(-urgencies.round(9), kind="stable")
        # The first table is of the singles, and each tree has one for its other nodes.
        tables: list[list[Any]] = [self._singles, *([] for _ in subject.trees)]
        locations = []
        for table, entry in self._entries(order.tolist(), opening):
            locations.append((table, len(tables[table])))
            tables[table].append(entry)
        records = pack.records(
            parent=pack.column([0 if each.parent is None else each.parent + 1 for each in nodes]),
            side=pack.column([each.side for each in nodes]),
            number=pack.column([each.node.number for each in nodes]),
            size=pack.column([each.node.size for each in nodes]),
            rank=pack.column(np.argsort(order).tolist()),
            is_step=pack.column([each.is_step for each in nodes]),
            empty_branches=pack.column(list(map(self._empty_branches, nodes))),
            table=pack.column([table for table, _ in locations]),
            row=pack.column([row for _, row in locations]),
        )
        old_nodes = list(map(self.in_old_tree, nodes)) if len(subject.trees) > 1 else []
        columns = (ColumnWriter(self, items).packed() if items else None for items in tables[1:])
        return {
            "nodes": records,
            "old_nodes": pack.column(old_nodes) if old_nodes else None,
            "appearances": [pack.column(self._singles), *columns],
            "branches": [list(map(tuple, names)) for _, names in self._branches.values()],
        }

    def _entries(self, order: list[int], opening: Collection[Any]) -> Iterator[tuple[int, Any]]:
        """Give each node's table with its appearance, or with its item for a ColumnWriter."""
        contents, nodes = self._contents, self._contents.nodes
        splits = (at for at in order if nodes[at].node.split and nodes[at].node.weight)
        charted = set(islice(splits, MOST_CHARTS if contents.subject.options["charts"] else 0))
        full = set(order if len(order) <= ALL_FULL_UP_TO else order[:FULL_IN_A_LARGER_TREE])
        for at, each in enumerate(nodes):
            if at % 2000 == 0:
                progress.report("Writing cards", at, len(nodes))
            if at in full or at in charted or each.parent is None or each.item in opening:
                yield 0, self.full(each, at in charted)
            elif each.node.is_empty or each.node.is_outscored or each.is_changed:
                yield 0, self.short(each.item)
            else:
                yield 1 + each.side, each.item

    def _empty_branches(self, page_node: PageNode) -> tuple[int, ...]:
        """If a split has empty branches, give the indices of its names and of their appearance."""
        item, node, _, is_last, side, *_ = page_node
        contents, tree, count = self._contents, node.tree, node.tree.branch_counts.item(node.index)
        if is_last or len(stored_children(node)) == count:
            return ()
        children = map(contents.page_node, contents.children(item))
        taken = {child.node.branch for child in children if child.side == side}
        if (branch := next((each for each in range(count) if each not in taken), None)) is None:
            return ()
        empty = contents.below(item, Node(tree, node.index, branch))
        kind = side, node.label, node.mean, node.label_tied, self.drawn.emphasis([empty])
        if kind not in self._empty_rows:
            self._empty_rows[kind] = len(self._singles)
            self._singles.append(self.empty(empty))
        # All the splits with a branch for each value of one attribute share a list.
        key = side, node.split if node.branch_condition(0).op == "=" else node.index
        if key not in self._branches:
            self._branches[key] = len(self._branches), list(map(self.names, node.children))
        return self._branches[key][0], self._empty_rows[kind]
