"""A Tree adds to a Model the samples at each node, and what they say of its splits."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, overload

import numpy as np

from treeviz.base.errors import TreevizError
from treeviz.base.segments import Flags, Floats, Ints, stable_sort
from treeviz.table.table import Samples, Table
from treeviz.tree import ties
from treeviz.tree.candidates import Ranking
from treeviz.tree.entries import Entries
from treeviz.tree.impurity import ENTROPY
from treeviz.tree.model import Model, Origin
from treeviz.tree.node import Node
from treeviz.tree.pruning import CostPath, Cuts, Verdicts
from treeviz.tree.records import NONE
from treeviz.tree.scores import Scores
from treeviz.tree.statistics import Statistics

# A split that removes less of its node's impurity would leave every bar there nearly empty.
_WEAK_SPLIT = 0.25


@dataclass(frozen=True, eq=False, repr=False)
class Tree(Model):
    """A Tree is a model, the rows at each node, and every candidate's score. See `nodes`."""

    samples: Samples
    entries: Entries
    """The samples end here. They are sorted by node and then by row."""
    observed: Statistics
    """These are the samples' statistics: `training` itself, unless that was on other rows."""
    best_scores: Scores
    """These are the scores of each attribute's best split, whatever split the node has."""
    verdicts: Verdicts | None = None
    cost_path: CostPath | None = None
    whole_model: Callable[[Table], Floats] | None = None
    """Beside one tree of many, all of them give each row its class probabilities or number."""
    pruning: "Pruning | None" = None
    """This records what pruning did. A saved tree does not keep it."""
    table: Table | None = None
    """This table holds its samples. A saved tree does not keep it."""
    validation: Table | None = None
    """It was pruned against these rows. A saved tree does not keep them."""
    file_names: tuple[str, str] = ("", "")
    """On other rows, these name the model's file or library, and the rows' file, if known."""
    written: Model | None = None
    """It was grown from this written tree, if any. A saved tree does not keep it."""

    @property
    def nodes(self) -> Sequence[Node]:
        """List every node in preorder, empty branches included."""
        return _Preorder(self)

    @property
    def root(self) -> Node:
        return Node(self, 0)

    def node(self, number: int) -> Node:
        """Find the node with this number in a figure."""
        if not 1 <= number <= self.sizes[0]:
            raise TreevizError(f"there is no node {number}: they go from 1 to {self.sizes[0]}.")
        node = self.root
        while node.number != number:
            node = node.child_towards(number)
        return node

    @property
    def alpha(self) -> float | None:
        """The tree was pruned at this cost of a leaf, which was given or chosen."""
        path = self.cost_path
        if self.growth.alpha is not None or path is None or not path.chosen.any():
            return self.growth.alpha
        return path.alpha[path.chosen].item()

    @property
    def importances(self) -> dict[str, float]:
        """Give each attribute's share of the impurity that the splits remove, or of their gains."""
        names, by_split = self.schema.names, self.impurity_removed[self.is_inner]
        removed = np.bincount(self.splits.attribute, by_split, len(names))
        return dict(zip(names, (removed / (removed.sum() or 1)).tolist(), strict=True))

    def __repr__(self) -> str:
        size = f"{self.sizes[0]} nodes, {len(self.samples)} samples"
        return f"<Tree for {self.schema.target}: {size}>"

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        from treeviz.api.figures import notebook_display

        return notebook_display(self)

    @cached_property
    def spreads(self) -> bool:
        """Tell whether missing values have sent any sample down several branches."""
        return len(self.entries) > len(self.samples)

    @cached_property
    def n_samples(self) -> Floats:
        """Count the samples that each node holds."""
        if not self.samples.is_weighted:
            return self.observed.weight
        entries = self.entries
        counts = self.samples.counts_of(entries.row, entries.weight)
        return self.sum_up(np.bincount(entries.node, counts, len(self.stored)))

    @cached_property
    def class_weighted(self) -> Statistics:
        return self.observed.weighted(self.growth.class_weight)

    @property
    def is_on_other_rows(self) -> bool:
        """Tell whether the model was fitted on other samples than these."""
        return self.training is not self.observed

    @cached_property
    def entropies(self) -> Floats:
        return self.class_weighted.impurity(ENTROPY)

    @cached_property
    def scores(self) -> Scores:
        """Give the best scores, but with each given split in place of its attribute's best."""
        best = self.best_scores
        rows = np.flatnonzero(~np.isnan(best.given_gain) & self.is_inner[best.node])
        if not len(rows):
            return best
        return best.with_given(self.schema, rows, self.splits[self.split_rows[best.node[rows]]])

    @cached_property
    def score_rows(self) -> Ints:
        """Give each node's row of the scores, or NONE."""
        rows = np.full(len(self.stored), NONE)
        rows[self.best_scores.node] = np.arange(len(self.best_scores))
        return rows

    @cached_property
    def impurity_removed(self) -> Floats:
        """A boosted split removes loss, and its gain says how much."""
        if not self.is_boosted:
            return super().impurity_removed
        scores, gains = self.scores, np.zeros(len(self.stored))
        gains[scores.node] = scores.gain[np.arange(len(scores)), self.stored.split[scores.node]]
        return np.where(self.is_inner, gains, 0)

    @cached_property
    def full_gains(self) -> Floats:
        """A split can gain at most the node's impurity or, in a boosted tree, its best gain."""
        if not self.is_boosted:
            return self.impurities
        gains = np.zeros(len(self.stored))
        gains[self.scores.node] = np.fmax.reduce(self.scores.gain, axis=1, initial=0)
        return gains

    @cached_property
    def bar_gains(self) -> Floats:
        """A full bar stands for the node's impurity or, if some split is weak, its best gain."""
        full, best = self.full_gains, np.zeros(len(self.stored))
        if (self.impurity_removed >= _WEAK_SPLIT * full * self.class_weighted.weight)[
            self.is_inner
        ].all():
            return full
        for scores in self.scores, self.best_scores:
            gains = self.criterion.decrease(full[scores.node, None], scores.gain, scores.deciding)
            np.maximum.at(best, scores.node, np.fmax.reduce(gains, axis=1, initial=0))
        return np.where((best > self.tolerances) & (not self.is_boosted), best, full)

    @cached_property
    def tolerances(self) -> Floats:
        return self.criterion.tolerances(self.observed)

    @cached_property
    def preference(self) -> Ints:
        return ties.preference(self.schema.names, self.growth.prefer)

    @cached_property
    def is_kept(self) -> Flags:
        """Flag the nodes whose split or answer stands whatever these samples say."""
        return (self.stored.origin == Origin.GIVEN.code) | self.is_on_other_rows

    @cached_property
    def winners(self) -> Ints:
        """Give the attribute that would win each node on these samples, or NONE."""
        best, winners = self.best_scores, np.full(len(self.stored), NONE)
        tolerances = self.tolerances[best.node]
        winners[best.node] = self.criterion.winners(best, tolerances, self.preference)
        return np.where(self.observed.is_mixed, winners, NONE)

    @cached_property
    def is_outscored(self) -> Flags:
        """Flag each kept split that its samples would not choose. A tie is no loss."""
        is_outscored = self.is_kept & self.is_inner & (self.observed.weight > 0)
        nodes = np.flatnonzero(is_outscored & (self.winners != NONE))
        rows, criterion, tolerances = self.score_rows[nodes], self.criterion, self.tolerances[nodes]
        own, best = self.scores[rows], self.best_scores[rows]
        cells = np.arange(len(nodes)), self.stored.split[nodes]
        # Among one attribute's splits, the gain ratio leaves the choice to the gain.
        shortfalls = own.score - best.score if criterion.lowest_wins else best.gain - own.gain
        is_bettered = criterion.leaders(best, tolerances)[cells] & (shortfalls[cells] > tolerances)
        is_outscored[nodes] = is_bettered | ~criterion.leaders(own, tolerances)[cells]
        return is_outscored

    @cached_property
    def is_outvoted(self) -> Flags:
        """Flag each leaf that keeps an answer which is not its samples' majority."""
        classes = self.class_weighted.classes
        agrees = self.class_weighted.is_majority & (
            classes.label == self.stored.label[classes.owners]
        )
        is_reached_leaf = ~self.is_inner & (classes.lengths > 0)
        return self.is_kept & is_reached_leaf & (classes.total(agrees) == 0)

    def ranking(self, scores: Scores) -> Ranking:
        """Rank the candidates in some of this tree's rows of scores."""
        tolerances = self.tolerances[scores.node]
        return Ranking(scores, self.schema, self.criterion, tolerances, self.preference)

    @cached_property
    def _entries_in_preorder(self) -> tuple[Entries, Ints, Ints]:
        numbers, order = stable_sort(self.numbers[self.entries.node])
        starts = np.searchsorted(numbers, self.numbers)
        stops = np.searchsorted(numbers, self.numbers + self.sizes)
        return self.entries.take(order), starts, stops

    def entries_below(self, index: int) -> tuple[Ints, Floats]:
        """Give the rows and weights in a node's leaves."""
        entries, starts, stops = self._entries_in_preorder
        span = slice(starts[index], stops[index])
        return entries.row[span], entries.weight[span]


class Pruning(NamedTuple):
    """This holds the grown tree, to which a node's `source` leads back, and what pruning did."""

    grown: Tree
    cuts: Cuts
    verdicts: Verdicts
    """There is an item for each of the grown tree's nodes."""


class _Preorder(Sequence[Node]):
    def __init__(self, tree: Tree) -> None:
        self._tree = tree

    def __len__(self) -> int:
        return int(self._tree.sizes[0])

    @overload
    def __getitem__(self, index: int) -> Node: ...
    @overload
    def __getitem__(self, index: slice) -> list[Node]: ...
    def __getitem__(self, index: int | slice) -> Node | list[Node]:
        numbers = range(1, len(self) + 1)
        if isinstance(index, slice):
            return [self._tree.node(number) for number in numbers[index]]
        return self._tree.node(numbers[index])

    def __iter__(self) -> Iterator[Node]:
        waiting = [self._tree.root]
        while waiting:
            node = waiting.pop()
            yield node
            waiting += reversed(node.children)
