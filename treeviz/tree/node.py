"""A node: a light view into a tree's arrays."""

from dataclasses import dataclass
from functools import cached_property
from math import isnan
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from treeviz.base.digits import shortest
from treeviz.base.segments import Floats, Ints, tally
from treeviz.tree.candidates import Candidate, candidates_at
from treeviz.tree.columns import NONE
from treeviz.tree.condition import Condition
from treeviz.tree.parts import REASONS, Reason, Verdicts

if TYPE_CHECKING:
    from treeviz.tree.tree import Tree


class Errors(NamedTuple):
    """A node's errors as C4.5's pruning saw them: in training if it collapsed, else estimated."""

    as_leaf: float
    as_split: float
    as_raised: float | None
    """With its heaviest branch in its place."""


class Raising(NamedTuple):
    """The split that stood where a raised node now stands."""

    attribute: str
    errors: float


class Costs(NamedTuple):
    """A node's part of the tree's impurity, when it was the weakest link."""

    as_leaf: float
    as_split: float
    leaves: int

    @property
    def alpha(self) -> float:
        """The cost of a leaf from which the node is better as one."""
        return (self.as_leaf - self.as_split) / (self.leaves - 1)


@dataclass(frozen=True, repr=False)
class Node:
    tree: "Tree"
    index: int
    """Its place in the tree's arrays. An empty branch has its parent's."""
    empty_branch: int | None = None

    def __repr__(self) -> str:
        says = f"{self.split}?" if self.split else self.label
        return f"<Node {self.number}: {says}>"

    def forget(self) -> None:
        """Drop what this view has cached: many views' samples outweigh the table."""
        for name in ("entries", "class_weights", "candidates"):
            vars(self).pop(name, None)

    @property
    def is_empty(self) -> bool:
        return self.empty_branch is not None

    @cached_property
    def number(self) -> int:
        """Its place in preorder, from 1 at the root."""
        if self.empty_branch is None:
            return self.tree.numbers.item(self.index)
        return self.tree.branch_numbers(
            np.array([self.index]), np.array([self.empty_branch])
        ).item()

    @property
    def depth(self) -> int:
        return self.tree.depths.item(self.index) + self.is_empty

    @property
    def size(self) -> int:
        """How many nodes its subtree has, itself included."""
        return 1 if self.is_empty else self.tree.sizes.item(self.index)

    @property
    def parent(self) -> "Node | None":
        index = self.index if self.is_empty else self.tree.stored.parent.item(self.index)
        return None if index == NONE else Node(self.tree, index)

    @property
    def branch(self) -> int:
        stored = self.tree.stored.branch[self.index]
        return int(stored) if self.empty_branch is None else self.empty_branch

    @property
    def children(self) -> list["Node"]:
        """A node per branch, in order."""
        tree = self.tree
        if self.split is None:
            return []
        start, stop = tree.first_child[self.index : self.index + 2].tolist()
        stored = dict(zip(tree.stored.branch[start:stop].tolist(), range(start, stop), strict=True))
        return [
            Node(tree, stored[branch]) if branch in stored else Node(tree, self.index, branch)
            for branch in range(tree.branch_counts[self.index])
        ]

    def child(self, branch: int) -> "Node":
        index = self.tree.children(np.array([self.index]), np.array([branch])).item()
        return Node(self.tree, self.index, branch) if index == NONE else Node(self.tree, index)

    def child_towards(self, number: int) -> "Node":
        """The child whose subtree has the node with this number."""
        branches = np.arange(self.tree.branch_counts[self.index])
        numbers = self.tree.branch_numbers(np.full(len(branches), self.index), branches)
        return self.child(int(np.searchsorted(numbers, number, side="right")) - 1)

    @property
    def condition(self) -> Condition | None:
        """The test on the branch that leads here."""
        parent = self.parent
        return None if parent is None else parent.branch_condition(self.branch)

    def branch_condition(self, branch: int) -> Condition:
        tree = self.tree
        return tree.splits.condition(tree.schema, tree.split_rows.item(self.index), branch)

    @property
    def path(self) -> tuple[Condition, ...]:
        conditions, node = [], self
        while parent := node.parent:
            conditions.append(parent.branch_condition(node.branch))
            node = parent
        return tuple(reversed(conditions))

    @cached_property
    def entries(self) -> tuple[Ints, Floats]:
        """Its samples' places in the table, in order, and the weight of each here."""
        if self.is_empty:
            return np.empty(0, dtype=int), np.empty(0)
        rows, weights = self.tree.entries_below(self.index)
        return (rows, weights) if self.split is None else tally(rows, weights)

    @property
    def ids(self) -> list[str]:
        return self.tree.samples.ids_of(self.entries[0])

    @property
    def weights(self) -> list[float]:
        return self.entries[1].tolist()

    @property
    def weight(self) -> float:
        return 0.0 if self.is_empty else self.tree.stored.weight.item(self.index)

    @property
    def n_samples(self) -> float:
        """How many samples it holds, which is its weight unless the rows are weighted."""
        return 0.0 if self.is_empty else self.tree.n_samples.item(self.index)

    @property
    def share(self) -> float:
        """How much of a row with a missing value comes here from the parent."""
        return 0.0 if self.is_empty else self.tree.stored.share.item(self.index)

    @property
    def takes_missing(self) -> bool:
        """Whether a model that was fitted on missing values sends them down this branch alone."""
        parent, tree = self.parent, self.tree
        if parent is None or parent.split not in tree.growth.incomplete:
            return False
        return tree.splits.missing_branch.item(tree.split_rows.item(parent.index)) == self.branch

    @cached_property
    def class_weights(self) -> Floats:
        rows, weights = self.entries
        classes = self.tree.samples.classes[rows]
        count = len(self.tree.schema.classes)
        return np.bincount(classes, weights, minlength=count)[:count].astype(float)

    @property
    def counts(self) -> dict[str, float]:
        """The weight of each class that has any here."""
        weights = zip(self.tree.schema.classes, self.class_weights.tolist(), strict=True)
        return {name: weight for name, weight in weights if weight}

    @property
    def entropy(self) -> float:
        return 0.0 if self.is_empty else self.tree.stored.entropy.item(self.index)

    @property
    def label_code(self) -> int:
        return self.tree.stored.label.item(self.index)

    @property
    def label(self) -> str:
        """Its class or, where the target is a number, its mean as text."""
        mean = self.mean
        return self.tree.schema.classes[self.label_code] if mean is None else shortest(mean)

    @property
    def prediction(self) -> str | float:
        """Its class or its mean."""
        return self.label if self.mean is None else self.mean

    @property
    def mean(self) -> float | None:
        """Where the target is a number. An empty branch has its parent's."""
        return self.tree.stored.mean.item(self.index) if self.tree.schema.is_regression else None

    @property
    def variance(self) -> float | None:
        return self.impurity if self.tree.schema.is_regression else None

    @property
    def impurity(self) -> float:
        """Its entropy, Gini value or variance: whichever the tree's criterion measures."""
        return 0.0 if self.is_empty else self.tree.impurities.item(self.index)

    @property
    def impurity_removed(self) -> float:
        """By its split, times its weight."""
        return 0.0 if self.is_empty else self.tree.impurity_removed.item(self.index)

    @property
    def label_tied(self) -> bool:
        return not self.is_empty and self.tree.stored.label_tied.item(self.index)

    @property
    def split(self) -> str | None:
        """The attribute that it splits on."""
        place = self.tree.stored.split.item(self.index)
        return None if place == NONE or self.is_empty else self.tree.schema.names[place]

    @property
    def threshold(self) -> float | None:
        threshold = self.tree.thresholds.item(self.index)
        return None if self.is_empty or isnan(threshold) else threshold

    @property
    def reason(self) -> Reason | None:
        code = self.tree.stored.reason.item(self.index)
        return Reason.EMPTY if self.is_empty else None if code == NONE else REASONS[code]

    @property
    def is_forced(self) -> bool:
        """Whether its split was named by the user, and not won."""
        return self.index == 0 and self.split is not None and self.split == self.tree.growth.root

    def _verdict(self, *prunings: str) -> Verdicts | None:
        verdicts = self.tree.verdicts
        if verdicts is None or self.is_empty or self.tree.growth.prune not in prunings:
            return None
        return None if np.isnan(verdicts.as_leaf[self.index]) else verdicts.take(self.index)

    @property
    def accuracies(self) -> tuple[float, float] | None:
        """The tree's validation accuracy, or RMSE, with this node as a leaf and as a split."""
        verdict = self._verdict("pre", "post")
        return None if verdict is None else (verdict.as_leaf.item(), verdict.as_split.item())

    @property
    def errors(self) -> Errors | None:
        if (verdict := self._verdict("errors")) is None:
            return None
        as_raised = None if np.isnan(verdict.as_raised) else verdict.as_raised.item()
        return Errors(verdict.as_leaf.item(), verdict.as_split.item(), as_raised)

    @property
    def raised_over(self) -> Raising | None:
        verdict = self._verdict("errors")
        if verdict is None or verdict.replaced == NONE:
            return None
        return Raising(self.tree.schema.names[verdict.replaced.item()], verdict.as_replaced.item())

    @property
    def costs(self) -> Costs | None:
        if (verdict := self._verdict("cost")) is None:
            return None
        return Costs(verdict.as_leaf.item(), verdict.as_split.item(), verdict.leaves.item())

    @property
    def gains(self) -> dict[str, float]:
        """Every candidate's information gain, or fall in variance, in the table's order."""
        row = self.tree.score_rows[self.index]
        if self.is_empty or row == NONE:
            return {}
        gains = zip(self.tree.schema.names, self.tree.scores.gain[row].tolist(), strict=True)
        return {name: gain for name, gain in gains if not isnan(gain)}

    @cached_property
    def candidates(self) -> list[Candidate]:
        """Every candidate, best first."""
        has_scores = not self.is_empty and self.tree.stored.mixed.item(self.index)
        return candidates_at(self.tree, self.index) if has_scores else []

    def fall_by(self, candidate: Candidate) -> float:
        """How far one of its candidates would lower its impurity."""
        is_gini = self.tree.criterion.impurity == "gini"
        return self.impurity - candidate.score if is_gini else candidate.gain

    @property
    def average_gain(self) -> float:
        """What a candidate's gain must reach for its gain ratio to count."""
        tree = self.tree
        return tree.criterion.average_gain(tree.scores.take(tree.score_rows[self.index])).item()
