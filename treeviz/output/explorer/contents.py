"""Which nodes and samples a page holds. Empty branches are left for the page to fill in."""

from abc import ABC, abstractmethod
from typing import Any, Generic, NamedTuple

import numpy as np

from treeviz.base.segments import Ints
from treeviz.figure.card.writer import CardWriter
from treeviz.figure.figure import Card
from treeviz.figure.selection import Item
from treeviz.figure.subject import Subject
from treeviz.report.document import Block
from treeviz.tree.tree import Node

MAX_NODES = 300_000
MAX_CANDIDATES = 6_000_000


class Held(NamedTuple):
    item: Any
    node: Node
    parent: int | None
    side: int
    """Its tree's place among the subject's: 1 for a node of a diff's old tree alone."""
    is_last: bool
    """Whether the page holds nothing below it."""


def stored_children(node: Node) -> list[Node]:
    if node.is_empty:
        return []
    start, stop = node.tree.first_child[node.index : node.index + 2].tolist()
    return [Node(node.tree, index) for index in range(start, stop)]


def _values_at(node: Node, attribute: str) -> set[str]:
    """Those of a category that a node's samples have. None are known of a saved tree."""
    table, schema = node.tree.table, node.tree.schema
    if table is None or attribute not in schema.names:
        return set()
    place = schema.names.index(attribute)
    codes = set(table.column(place)[node.entries[0]].tolist())
    return {
        text for code, text in enumerate(schema.attributes[place].values or ()) if code in codes
    }


class Contents(ABC, Generic[Item]):
    def __init__(self, subject: Subject[Item]) -> None:
        self.subject = subject
        self._values: dict[str, set[str]] = {}

    @abstractmethod
    def children(self, item: Item) -> list[Item]:
        """Without the empty branches, unless one has something to say."""

    @abstractmethod
    def below(self, item: Item, child: Node) -> Item:
        """The item of a child that belongs to the same trees as its parent."""

    def side(self, item: Item) -> int:
        return 0

    def former(self, item: Item) -> Node | None:
        """The old tree's node, where one card stands for the nodes of both trees."""
        return None

    def is_changed(self, item: Item) -> bool:
        return False

    def is_step(self, item: Item) -> bool:
        """Whether a walk from change to change stops here."""
        return False

    @property
    def is_measured_by_entropy(self) -> bool:
        """True in a diff of trees that have no other measure in common."""
        return len({tree.criterion.impurity for tree in self.subject.trees}) > 1

    def whole_card(self, item: Item, writer: CardWriter) -> Card:
        return self.subject.card(item, writer)

    def report(self) -> list[Block]:
        return []

    def held(self) -> list[Held]:
        """In preorder."""
        subject, least = self.subject, self._least_weight()
        held: list[Held] = []
        waiting: list[tuple[Item, int | None]] = [(top, None) for top in reversed(subject.tops)]
        while waiting:
            item, parent = waiting.pop()
            children = self.children(item) if parent is None or item.weight > least else []
            waiting += [(child, len(held)) for child in reversed(children)]
            held.append(Held(item, subject.node_of(item), parent, self.side(item), not children))
        return held

    def top_nodes(self) -> list[Node | None]:
        """In each tree."""
        nodes = {self.side(top): self.subject.node_of(top) for top in self.subject.tops}
        return [nodes.get(0), nodes.get(1) or self.former(self.subject.tops[0])][
            : len(self.subject.trees)
        ]

    def rows(self) -> list[Ints]:
        """Each tree's samples that reach the page's top. No other may enter the file."""
        return [top.entries[0] if top else np.empty(0, dtype=np.int64) for top in self.top_nodes()]

    def names_a_value_of_other_rows(self, node: Node) -> bool:
        """An empty branch may, and the page of a --node must not give that value away."""
        is_whole_tree = self.subject.node_of(self.subject.tops[0]).depth == 0
        condition = node.condition
        if is_whole_tree or not node.is_empty or condition is None or condition.op != "=":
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
        room, of_parents = min(MAX_NODES, MAX_CANDIDATES // width) - 1, np.concatenate(weights)
        return -1 if len(of_parents) <= room else np.sort(of_parents).item(-room - 1) * (1 + 1e-9)


class TreeContents(Contents[Node]):
    def children(self, item: Node) -> list[Node]:
        if not self._is_marked(item):
            return stored_children(item)
        return [child for child in item.children if not child.is_empty or self._is_marked(child)]

    def _is_marked(self, node: Node) -> bool:
        """By --highlight, or by a --case, whose way may end in an empty branch."""
        return self.subject.rest_emphasis([node]) == "strong"

    def below(self, item: Node, child: Node) -> Node:
        return child
