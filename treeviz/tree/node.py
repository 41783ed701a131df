"""A node: a light view into a tree's arrays."""

from dataclasses import dataclass
from functools import cached_property
from math import isnan
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from treeviz.base.segments import Floats, Ints, tally
from treeviz.tree import ties
from treeviz.tree.condition import Condition
from treeviz.tree.parts import NONE, REASONS, Reason

if TYPE_CHECKING:
    from treeviz.tree.tree import Tree


class Candidate(NamedTuple):
    attribute: str
    gain: float
    score: float
    """What decides: the gain, the gain ratio or the Gini index."""
    threshold: float | None
    tied: bool
    """Whether it shares the best score with another."""
    separates: bool
    """False where the rows that have a value for it share one value, or one class."""
    eligible: bool
    """False too where the gain ratio passes it over for a gain below the average."""
    threshold_text: str = ""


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
        if self.attribute is None:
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
        split = tree.stored.split.item(self.index)
        attribute = tree.schema.attributes[split]
        if attribute.values is not None:
            return Condition(attribute.name, "=", attribute.values[branch])
        threshold = tree.thresholds.item(self.index)
        margin = tree.scores.margin[tree.score_rows[self.index], tree.schema.slots[split]]
        shown = attribute.threshold_text(threshold, float(margin))
        return Condition(attribute.name, ">" if branch else "<=", threshold, shown)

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
        return (rows, weights) if self.attribute is None else tally(rows, weights)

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
    def share(self) -> float:
        """How much of a row with a missing value comes here from the parent."""
        return 0.0 if self.is_empty else self.tree.stored.share.item(self.index)

    @cached_property
    def class_weights(self) -> Floats:
        rows, weights = self.entries
        classes = self.tree.samples.classes[rows]
        return np.bincount(classes, weights, minlength=len(self.tree.schema.classes)).astype(float)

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
        return self.tree.schema.classes[self.label_code]

    @property
    def label_tied(self) -> bool:
        return not self.is_empty and self.tree.stored.label_tied.item(self.index)

    @property
    def attribute(self) -> int | None:
        """The place of `split` in the schema."""
        split = self.tree.stored.split.item(self.index)
        return None if split == NONE or self.empty_branch is not None else split

    @property
    def split(self) -> str | None:
        attribute = self.attribute
        return None if attribute is None else self.tree.schema.names[attribute]

    @property
    def threshold(self) -> float | None:
        threshold = self.tree.thresholds.item(self.index)
        return None if self.is_empty or isnan(threshold) else threshold

    @property
    def reason(self) -> Reason | None:
        code = self.tree.stored.reason.item(self.index)
        return Reason.EMPTY if self.is_empty else None if code == NONE else REASONS[code]

    @property
    def accuracies(self) -> tuple[float, float] | None:
        """The tree's validation accuracy with this node as a leaf and as a split, if tried."""
        verdicts = self.tree.verdicts
        if verdicts is None or self.is_empty or np.isnan(verdicts.as_leaf[self.index]):
            return None
        return float(verdicts.as_leaf[self.index]), float(verdicts.as_split[self.index])

    @property
    def gains(self) -> dict[str, float]:
        """Every candidate's information gain, in the table's order."""
        row = self.tree.score_rows[self.index]
        if self.is_empty or row == NONE:
            return {}
        gains = zip(self.tree.schema.names, self.tree.scores.gain[row].tolist(), strict=True)
        return {name: gain for name, gain in gains if not isnan(gain)}

    @cached_property
    def candidates(self) -> list[Candidate]:
        """Every candidate, best first."""
        tree, row = self.tree, self.tree.score_rows[self.index]
        if self.is_empty or row == NONE:
            return []
        schema, scores = tree.schema, tree.scores.take(row)
        merit = ties.merits(scores.deciding, tree.growth.criterion)
        is_eligible = ties.eligible(scores.gain, scores.separates, tree.growth.criterion)
        leading = ties.leaders(merit, is_eligible)
        gains, deciding = scores.gain.tolist(), scores.deciding.tolist()
        separates, eligible = scores.separates.tolist(), is_eligible.tolist()
        tied = (leading & (leading.sum() > 1)).tolist()
        order = [at for at in tree.preference.tolist() if not isnan(gains[at])]
        order = ties.ranked(merit.tolist(), order)
        order.sort(key=lambda at: (not eligible[at], not separates[at]))
        candidates = []
        for at in order:
            threshold, shown = None, ""
            if schema.attributes[at].values is None and separates[at]:
                slot = schema.slots[at]
                threshold, margin = float(scores.threshold[slot]), float(scores.margin[slot])
                shown = schema.attributes[at].threshold_text(threshold, margin)
            candidates.append(
                Candidate(
                    schema.names[at],
                    gains[at],
                    deciding[at],
                    threshold,
                    tied[at],
                    separates[at],
                    eligible[at],
                    shown,
                )
            )
        return candidates
