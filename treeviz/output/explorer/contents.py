"""A page's contents are the nodes and samples that it stores, without empty branches."""

from collections.abc import Sequence
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np

from treeviz.base.segments import Ints
from treeviz.figure.card.writer import CardWriter
from treeviz.figure.figure import Card
from treeviz.figure.subject import Subject
from treeviz.tree.node import Node
from treeviz.tree.predict import Prediction

MAX_NODES = 300_000
MAX_CANDIDATES = 6_000_000


class PageNode(NamedTuple):
    item: Any
    node: Node
    parent: int | None = None
    is_last: bool = False
    """The page holds nothing below a last node."""
    side: int = 0
    """The side is the index of the node's tree: 1 for a node of a diff's old tree alone."""
    old_node: Node | None = None
    """This is the old tree's node, where one card stands for the nodes of both trees."""
    is_changed: bool = False
    is_step: bool = False
    """The buttons for the next and the previous change stop at each step."""


class ReportLine(NamedTuple):
    tag: str
    text: str
    new_ids: Sequence[str] = ()
    """These samples are listed under the line, each as a link."""
    old_ids: Sequence[str] = ()


def stored_children(node: Node) -> list[Node]:
    if node.split is None:
        return []
    start, stop = node.tree.first_child[node.index : node.index + 2].tolist()
    return [Node(node.tree, index) for index in range(start, stop)]


class Contents:
    """These are the contents of one tree, whose items are its nodes. A diff has a subclass."""

    def __init__(self, subject: Subject[Any]) -> None:
        self.subject, self._values_of = subject, cache(self._find_values)
        self.starts_at_root = subject.node_of(subject.tops[0]).depth == 0
        """The page of a --node starts lower, and must give away nothing of the other branches."""
        first = list(map(self.page_node, subject.tops))
        nodes = {each.side: each.node for each in first}
        tops = nodes.get(0), nodes.get(1) or first[0].old_node
        self.tops = tops[: len(subject.trees)]
        """Each tree has this node at the top of the page, if it has any there."""

    def children(self, item: Any) -> list[Any]:
        """List an item's children, but no empty branch unless a highlighted path ends in it."""
        emphasis = self.subject.emphasis
        if emphasis([item]) != "strong":
            return stored_children(item)
        return [n for n in item.children if n.empty_branch is None or emphasis([n]) == "strong"]

    def below(self, item: Any, child: Node) -> Any:
        """Make the item of a child that belongs to the same trees as its parent."""
        return child

    def page_node(self, item: Any, parent: int | None = None, is_last: bool = False) -> PageNode:
        return PageNode(item, item, parent, is_last)

    def panel_card(self, item: Any, writer: CardWriter) -> Card:
        return self.subject.card(item, writer)

    def report(self) -> list[ReportLine]:
        return []

    @property
    def shares_ids(self) -> bool:
        """One ID means one sample in every tree, where a row's number may not."""
        return True

    def visitors(self, side: int) -> tuple[Ints, Prediction] | None:
        """Give the rows that only this side's table has, and where they end in the other tree."""
        return None

    @cached_property
    def nodes(self) -> list[PageNode]:
        """The page stores these nodes, in preorder."""
        subject, least = self.subject, self._least_weight()
        nodes: list[PageNode] = []
        waiting: list[tuple[Any, int | None]] = [(top, None) for top in reversed(subject.tops)]
        while waiting:
            item, parent = waiting.pop()
            children = self.children(item) if parent is None or item.weight > least else []
            waiting += [(child, len(nodes)) for child in reversed(children)]
            nodes.append(self.page_node(item, parent, is_last=not children))
        return nodes

    def rows(self) -> list[Ints]:
        """List each tree's samples that reach the page's top. No other may enter the file."""
        return [top.entries[0] if top else np.empty(0, dtype=np.int64) for top in self.tops]

    def names_a_value_of_other_rows(self, node: Node) -> bool:
        """An empty branch may name such a value, which the page of a --node must not give away."""
        if self.starts_at_root or not node.is_empty or (condition := node.condition) is None:
            return False
        return condition.op == "=" and condition.value not in self._values_of(condition.attribute)

    def _find_values(self, attribute: str) -> set[str]:
        """Find the values of a category that the page's samples have. A saved tree knows none."""
        values = set()
        for top in self.tops:
            if top and (table := top.tree.table) and attribute in table.schema.names:
                at = table.schema.names.index(attribute)
                codes = set(table.column(at)[top.entries[0]].tolist())
                texts = enumerate(table.schema.attributes[at].values or ())
                values |= {text for code, text in texts if code in codes}
        return values

    def _least_weight(self) -> float:
        """Nodes no heavier than this stay folded, which keeps a page within its limit."""
        weights = [np.empty(0)]
        for top in (top for top in self.tops if top and not top.is_empty):
            tree = top.tree
            is_below = (tree.numbers > top.number) & (tree.numbers < top.number + top.size)
            weights.append(tree.observed.weight[tree.stored.parent[is_below]])
        width = max(len(tree.schema.names) for tree in self.subject.trees)
        limit, of_parents = min(MAX_NODES, MAX_CANDIDATES // width) - 1, np.concatenate(weights)
        return -1 if len(of_parents) <= limit else np.sort(of_parents).item(-limit - 1) * (1 + 1e-9)
