"""A page's contents are the nodes and samples that it stores, without empty branches."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import Any, Generic, NamedTuple

import numpy as np

from treeviz.base.segments import Ints
from treeviz.figure.card.writer import CardWriter
from treeviz.figure.figure import Card
from treeviz.figure.selection import Item
from treeviz.figure.subject import Subject
from treeviz.tree.predict import Prediction
from treeviz.tree.tree import Node

MAX_NODES = 300_000
MAX_CANDIDATES = 6_000_000


class PageNode(NamedTuple):
    item: Any
    node: Node
    parent: int | None
    side: int
    """The side is the index of the node's tree: 1 for a node of a diff's old tree alone."""
    is_last: bool
    """The page holds nothing below a last node."""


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


def _values_at(node: Node, attribute: str) -> set[str]:
    """Find the values of a category that a node's samples have. A saved tree knows none."""
    table, schema = node.tree.table, node.tree.schema
    if table is None or attribute not in schema.names:
        return set()
    at = schema.names.index(attribute)
    codes = set(table.column(at)[node.entries[0]].tolist())
    return {text for code, text in enumerate(schema.attributes[at].values or ()) if code in codes}


class Contents(ABC, Generic[Item]):
    def __init__(self, subject: Subject[Item]) -> None:
        self.subject = subject
        self._values: dict[str, set[str]] = {}

    @abstractmethod
    def children(self, item: Item) -> list[Item]:
        """List an item's children, but only those empty branches that have something to say."""

    @abstractmethod
    def below(self, item: Item, child: Node) -> Item:
        """Make the item of a child that belongs to the same trees as its parent."""

    def side(self, item: Item) -> int:
        return 0

    def old_node(self, item: Item) -> Node | None:
        """Find the old tree's node, where one card stands for the nodes of both trees."""
        return None

    def is_changed(self, item: Item) -> bool:
        return False

    def is_step(self, item: Item) -> bool:
        """The buttons for the next and the previous change stop at each step."""
        return False

    @cached_property
    def starts_at_root(self) -> bool:
        """The page of a --node starts lower, and must give away nothing of the other branches."""
        return self.subject.node_of(self.subject.tops[0]).depth == 0

    @cached_property
    def is_measured_by_entropy(self) -> bool:
        """A diff shows entropy where its trees have no other impurity in common."""
        return len({tree.criterion.impurity for tree in self.subject.trees}) > 1

    def panel_card(self, item: Item, writer: CardWriter) -> Card:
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

    def nodes(self) -> list[PageNode]:
        """List the nodes that the page stores, in preorder."""
        subject, least = self.subject, self._least_weight()
        page_nodes: list[PageNode] = []
        waiting: list[tuple[Item, int | None]] = [(top, None) for top in reversed(subject.tops)]
        while waiting:
            item, parent = waiting.pop()
            children = self.children(item) if parent is None or item.weight > least else []
            waiting += [(child, len(page_nodes)) for child in reversed(children)]
            page_nodes.append(
                PageNode(item, subject.node_of(item), parent, self.side(item), not children)
            )
        return page_nodes

    def top_nodes(self) -> list[Node | None]:
        """Find the node at the top of the page, in each tree."""
        nodes = {self.side(top): self.subject.node_of(top) for top in self.subject.tops}
        return [nodes.get(0), nodes.get(1) or self.old_node(self.subject.tops[0])][
            : len(self.subject.trees)
        ]

    def rows(self) -> list[Ints]:
        """List each tree's samples that reach the page's top. No other may enter the file."""
        return [top.entries[0] if top else np.empty(0, dtype=np.int64) for top in self.top_nodes()]

    def names_a_value_of_other_rows(self, node: Node) -> bool:
        """An empty branch may name such a value, which the page of a --node must not give away."""
        condition = node.condition
        if self.starts_at_root or not node.is_empty or condition is None or condition.op != "=":
            return False
        name = condition.attribute
        if name not in self._values:
            self._values[name] = set().union(
                *(_values_at(top, name) for top in self.top_nodes() if top)
            )
        return condition.value not in self._values[name]

    def _least_weight(self) -> float:
        """Nodes no heavier than this stay folded, which keeps a page within its limit."""
        tops = [top for top in self.top_nodes() if top and not top.is_empty]
        weights = [np.empty(0)]
        for top in tops:
            tree = top.tree
            is_below = (tree.numbers > top.number) & (tree.numbers < top.number + top.size)
            weights.append(tree.statistics.weight[tree.stored.parent[is_below]])
        width = max(len(tree.schema.names) for tree in self.subject.trees)
        limit, of_parents = min(MAX_NODES, MAX_CANDIDATES // width) - 1, np.concatenate(weights)
        return -1 if len(of_parents) <= limit else np.sort(of_parents).item(-limit - 1) * (1 + 1e-9)


class TreeContents(Contents[Node]):
    def children(self, item: Node) -> list[Node]:
        if not self._is_marked(item):
            return stored_children(item)
        return [
            each for each in item.children if each.empty_branch is None or self._is_marked(each)
        ]

    def _is_marked(self, node: Node) -> bool:
        """A --highlight marks nodes, as does a --case, whose path may end in an empty branch."""
        return self.subject.emphasis([node]) == "strong"

    def below(self, item: Node, child: Node) -> Node:
        return child
