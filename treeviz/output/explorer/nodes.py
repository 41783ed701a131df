"""The table of a page's nodes: where each hangs, and where its look is kept."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import numpy as np

from treeviz.base import progress
from treeviz.output.explorer.contents import Contents, Held
from treeviz.output.explorer.looks import Look, Looks
from treeviz.output.explorer.packing import packed
from treeviz.tree.tree import Node

# A full card takes fifty times as long to write and arrange as a short one.
ALL_FULL_UP_TO = 1000
FULL_IN_A_LARGER_TREE = 250
MOST_CHARTS = 100


class PageNode(NamedTuple):
    parent: int
    """Its place from 1, or 0 for none."""
    side: int
    number: int
    size: int
    rank: int
    """The lower, the sooner it shows."""
    is_step: bool
    gaps: int
    """Where it has empty branches: a place from 1 among the gaps."""
    table: int
    """Of looks: 0 for those written one by one, and then each tree's others."""
    row: int


class NodeWriter:
    def __init__(self, contents: Contents[Any]) -> None:
        self._contents, self.looks = contents, Looks(contents)
        self._singles: list[Look] = []
        self._gaps: dict[tuple[int, int], int] = {}
        """Each is a place among the lists of branches, and the row of an empty branch's look."""
        self._branches: list[list[tuple[str, str]]] = []
        self._branch_places: dict[object, int] = {}
        self._empty_rows: dict[object, int] = {}

    def packed(self, held: Sequence[Held], opening: Collection[Any]) -> dict[str, object]:
        contents = self._contents
        urgencies = np.array([contents.subject.urgency(each.item) for each in held])
        ranks = np.argsort(np.argsort(-urgencies.round(9), kind="stable")).tolist()
        most_full = len(held) if len(held) <= ALL_FULL_UP_TO else FULL_IN_A_LARGER_TREE
        charted = self._charted(held, ranks) if contents.subject.options["charts"] else set()
        plain: list[list[Held]] = [[] for _ in contents.subject.trees]
        nodes = []
        for at, (each, rank) in enumerate(zip(held, ranks, strict=True)):
            if at % 2000 == 0:
                progress.report("Writing cards", at, len(held))
            item, node = each.item, each.node
            if rank < most_full or each.parent is None or at in charted or item in opening:
                table, row, look = 0, len(self._singles), self.looks.full(each)
                self._singles.append(self.looks.with_chart(look, node) if at in charted else look)
            elif node.is_empty or contents.is_changed(item):
                table, row = 0, len(self._singles)
                self._singles.append(self.looks.short(item))
            else:
                table, row = 1 + each.side, len(plain[each.side])
                plain[each.side].append(each)
            parent = 0 if each.parent is None else each.parent + 1
            gaps = 0 if each.is_last else self._gaps_of(each)
            facts = each.side, node.number, node.size, rank, contents.is_step(item)
            nodes.append(PageNode(parent, *facts, gaps, table, row))
        tables = [
            self.looks.many_short(some, side) if some else packed([])
            for side, some in enumerate(plain)
        ]
        formers = [
            self.looks.former(each, None if each.parent is None else held[each.parent])
            for each in (held if len(contents.subject.trees) > 1 else ())
        ]
        return {
            "nodes": packed(nodes),
            "formers": packed(formers) if formers else None,
            "looks": [packed(self._singles), *tables],
            "gaps": list(self._gaps),
            "branches": self._branches,
        }

    def _charted(self, held: Sequence[Held], ranks: Sequence[int]) -> set[int]:
        splits = [at for at, each in enumerate(held) if each.node.split is not None]
        return set(sorted(splits, key=ranks.__getitem__)[:MOST_CHARTS])

    def _gaps_of(self, held: Held) -> int:
        node, tree = held.node, held.node.tree
        stored = tree.first_child.item(node.index + 1) - tree.first_child.item(node.index)
        branch_count = tree.branch_counts.item(node.index)
        if stored == branch_count:
            return 0
        contents, drawn = self._contents, self.looks.drawn
        children = (
            each for each in contents.children(held.item) if contents.side(each) == held.side
        )
        taken = {drawn.node_of(child).branch for child in children}
        free = (branch for branch in range(branch_count) if branch not in taken)
        if (branch := next(free, None)) is None:
            return 0
        item = contents.below(held.item, Node(tree, node.index, branch))
        key = held.side, node.label, node.mean, node.label_tied, drawn.rest_emphasis([item])
        if key not in self._empty_rows:
            self._empty_rows[key] = len(self._singles)
            self._singles.append(self.looks.empty(item, held.side))
        gaps = self._branches_of(held), self._empty_rows[key]
        return self._gaps.setdefault(gaps, len(self._gaps) + 1)

    def _branches_of(self, held: Held) -> int:
        """All the splits with a branch for each value of one attribute share a list."""
        node = held.node
        key = held.side, node.split if node.branch_condition(0).op == "=" else node.index
        if key not in self._branch_places:
            self._branch_places[key] = len(self._branches)
            self._branches.append(list(map(self.looks.names, node.children)))
        return self._branch_places[key]
