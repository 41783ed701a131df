"""A grown tree, and the arrays derived from its stored ones."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, overload

import numpy as np

from treeviz.base.errors import TreevizError
from treeviz.base.segments import Floats, Ints, stable_sort, tally
from treeviz.table.table import Samples, Table
from treeviz.tree import ties
from treeviz.tree.columns import NONE
from treeviz.tree.node import Node
from treeviz.tree.parts import ClassWeights, CostPath, Entries, Scores, Verdicts
from treeviz.tree.skeleton import Skeleton


@dataclass(frozen=True, eq=False, repr=False)
class Tree(Skeleton):
    """A decision tree with all that explains it. Read it through `nodes`."""

    samples: Samples
    scores: Scores
    leaf_entries: Entries
    verdicts: Verdicts | None = None
    cost_path: CostPath | None = None
    table: Table | None = field(default=None)
    """The table it grew on. A saved tree does not keep it."""
    validation: Table | None = field(default=None)
    """The rows that it was pruned against. A saved tree does not keep them."""

    @property
    def nodes(self) -> Sequence[Node]:
        """Every node in preorder, empty branches included."""
        return _Preorder(self)

    @property
    def root(self) -> Node:
        return Node(self, 0)

    def node(self, number: int) -> Node:
        """The node with this number in a figure."""
        if not 1 <= number <= self.sizes[0]:
            raise TreevizError(f"there is no node {number}: they go from 1 to {self.sizes[0]}.")
        node = self.root
        while node.number != number:
            node = node.child_towards(number)
        return node

    @property
    def alpha(self) -> float | None:
        """The cost of a leaf that the tree was pruned at, given or chosen."""
        path = self.cost_path
        if self.growth.alpha is not None or path is None or not path.chosen.any():
            return self.growth.alpha
        return path.alpha[path.chosen].item()

    @property
    def importances(self) -> dict[str, float]:
        """Each attribute's share of all the impurity that the splits remove."""
        removed = np.bincount(
            self.splits.attribute, self.impurity_removed[self.is_inner], len(self.schema.names)
        )
        return dict(zip(self.schema.names, (removed / (removed.sum() or 1)).tolist(), strict=True))

    def __repr__(self) -> str:
        return (
            f"<Tree for {self.schema.target}: {self.sizes[0]} nodes, {len(self.samples)} samples>"
        )

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        from treeviz.api.figures import notebook_display

        return notebook_display(self)

    @cached_property
    def spreads(self) -> bool:
        """Whether missing values have sent any sample down several branches."""
        return len(self.leaf_entries) > len(self.samples)

    @cached_property
    def n_samples(self) -> Floats:
        """How many samples each node holds."""
        if not self.samples.is_weighted:
            return self.stored.weight
        entries = self.leaf_entries
        counts = self.samples.counts_of(entries.row, entries.weight)
        return self.sum_up(np.bincount(entries.node, counts, len(self.stored)))

    @cached_property
    def score_rows(self) -> Ints:
        return np.where(self.stored.mixed, np.cumsum(self.stored.mixed) - 1, NONE)

    @cached_property
    def class_weights(self) -> ClassWeights:
        entries, class_count = self.leaf_entries, max(len(self.schema.classes), 1)
        keys = entries.node * class_count + self.samples.classes[entries.row]
        bounds = np.searchsorted(entries.node, [level.start for level in self.levels[1:]])
        own = zip(np.split(keys, bounds), np.split(entries.weight, bounds), strict=True)
        levels: list[ClassWeights] = []
        for at, weights in reversed(list(own)):
            if levels:
                below = levels[-1]
                lifted = self.stored.parent[below.node] * class_count + below.label
                at, weights = np.append(at, lifted), np.append(weights, below.weight)
            cells, totals = tally(at, weights)
            levels.append(ClassWeights(cells // class_count, cells % class_count, totals))
        return ClassWeights.join(levels[::-1])

    @cached_property
    def preference(self) -> Ints:
        return ties.preference(self.schema.names, self.growth.prefer)

    @cached_property
    def _entries_in_preorder(self) -> tuple[Entries, Ints, Ints]:
        numbers, order = stable_sort(self.numbers[self.leaf_entries.node])
        starts = np.searchsorted(numbers, self.numbers)
        stops = np.searchsorted(numbers, self.numbers + self.sizes)
        return self.leaf_entries.take(order), starts, stops

    def entries_below(self, index: int) -> tuple[Ints, Floats]:
        """The rows and weights in a node's leaves."""
        entries, starts, stops = self._entries_in_preorder
        span = slice(starts[index], stops[index])
        return entries.row[span], entries.weight[span]


class _Preorder(Sequence[Node]):
    def __init__(self, tree: Tree) -> None:
        self._tree = tree

    def __len__(self) -> int:
        return int(self._tree.sizes[0])

    @overload
    def __getitem__(self, place: int) -> Node: ...
    @overload
    def __getitem__(self, place: slice) -> list[Node]: ...
    def __getitem__(self, place: int | slice) -> Node | list[Node]:
        numbers = range(1, len(self) + 1)
        if isinstance(place, slice):
            return [self._tree.node(number) for number in numbers[place]]
        return self._tree.node(numbers[place])

    def __iter__(self) -> Iterator[Node]:
        waiting = [self._tree.root]
        while waiting:
            node = waiting.pop()
            yield node
            waiting += reversed(node.children)
