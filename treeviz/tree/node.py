"""A Node is a view of one node in the arrays of a Tree."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import isnan
from typing import TYPE_CHECKING

import numpy as np

from treeviz.base.digits import shortest
from treeviz.base.segments import Floats, Ints, tally
from treeviz.tree.candidates import Candidate
from treeviz.tree.condition import Condition
from treeviz.tree.model import Origin, Reason
from treeviz.tree.pruning import Verdict
from treeviz.tree.records import NONE
from treeviz.tree.scores import Scores

if TYPE_CHECKING:
    from treeviz.tree.tree import Tree


@dataclass(frozen=True, repr=False)
class Node:
    """A node is a light view into a tree's arrays."""

    tree: "Tree"
    index: int
    """It has this index in the tree's arrays. An empty branch has its parent's."""
    empty_branch: int | None = None
    """An empty branch is this branch of its parent."""

    def __repr__(self) -> str:
        says = f"{self.split}?" if self.split else self.label
        return f"<Node {self.number}: {says}>"

    def forget(self) -> None:
        """Drop what this view has cached: many views' samples outweigh the table."""
        for name in ("entries", "class_weights", "candidates"):
            vars(self).pop(name, None)

    @property
    def _is_stored(self) -> bool:
        """An empty branch that only follows from the schema has no item in the arrays."""
        return self.empty_branch is None

    def _own(self, values: Floats) -> float:
        """Give its item of one of the tree's arrays, or 0 if it is not stored."""
        return values.item(self.index) if self.empty_branch is None else 0.0

    # Its place in the tree

    @cached_property
    def number(self) -> int:
        """Nodes are numbered in preorder, from 1 at the root."""
        if self.empty_branch is None:
            return self.tree.numbers.item(self.index)
        parents, branches = np.array([self.index]), np.array([self.empty_branch])
        return self.tree.branch_numbers(parents, branches).item()

    @property
    def depth(self) -> int:
        return self.tree.depths.item(self.index) + (not self._is_stored)

    @property
    def size(self) -> int:
        """Its subtree has this many nodes, itself included."""
        return self.tree.sizes.item(self.index) if self._is_stored else 1

    @property
    def parent(self) -> "Node | None":
        index = self.tree.stored.parent.item(self.index) if self._is_stored else self.index
        return None if index == NONE else Node(self.tree, index)

    @property
    def branch(self) -> int:
        stored = self.tree.stored.branch[self.index]
        return int(stored) if self.empty_branch is None else self.empty_branch

    @property
    def children(self) -> list["Node"]:
        """There is a child for each branch, in order."""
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
        """Find the child whose subtree has the node with this number."""
        branches = np.arange(self.tree.branch_counts[self.index])
        numbers = self.tree.branch_numbers(np.full(len(branches), self.index), branches)
        return self.child(int(np.searchsorted(numbers, number, side="right")) - 1)

    @property
    def condition(self) -> Condition | None:
        """The condition is the test on the branch that leads here."""
        parent = self.parent
        return None if parent is None else parent.branch_condition(self.branch)

    def branch_condition(self, branch: int) -> Condition:
        tree = self.tree
        condition = tree.splits.condition(tree.schema, tree.split_rows.item(self.index), branch)
        return replace(condition, is_boosted=True) if tree.is_boosted else condition

    @property
    def path(self) -> tuple[Condition, ...]:
        conditions, node = [], self
        while parent := node.parent:
            conditions.append(parent.branch_condition(node.branch))
            node = parent
        return tuple(reversed(conditions))

    @property
    def share(self) -> float:
        """This much of a row with a missing value comes here from the parent."""
        return self._own(self.tree.stored.share)

    @property
    def takes_missing(self) -> bool:
        """Tell whether a model that was fitted on missing values sends them all this way."""
        parent, tree = self.parent, self.tree
        if parent is None or parent.split not in tree.growth.incomplete:
            return False
        return tree.splits.missing_branch.item(tree.split_rows.item(parent.index)) == self.branch

    # Its samples

    @property
    def is_empty(self) -> bool:
        """No sample reaches an empty node. On other rows or in a written tree, it may split."""
        return not self._own(self.tree.observed.weight)

    @cached_property
    def entries(self) -> tuple[Ints, Floats]:
        """Give its samples' rows in the table, in order, and the weight of each here."""
        if not self._is_stored:
            return np.empty(0, dtype=int), np.empty(0)
        rows, weights = self.tree.entries_below(self.index)
        return (rows, weights) if self.split is None else tally(rows, weights)

    @property
    def stopped(self) -> tuple[Ints, Floats]:
        """These rows and weights end at its split, because no branch has their value."""
        entries, span = self.tree.entries, slice(0)
        if self.split is not None:
            span = slice(*np.searchsorted(entries.node, [self.index, self.index + 1]))
        return entries.row[span], entries.weight[span]

    @property
    def ids(self) -> list[str]:
        return self.tree.samples.ids_of(self.entries[0])

    @property
    def weights(self) -> list[float]:
        return self.entries[1].tolist()

    @property
    def weight(self) -> float:
        return self._own(self.tree.observed.weight)

    @property
    def n_samples(self) -> float:
        """It holds this many samples, which is its weight unless the rows are weighted."""
        return self._own(self.tree.n_samples)

    @cached_property
    def class_weights(self) -> Floats:
        weights, classes = np.zeros(len(self.tree.schema.classes)), self.tree.observed.classes
        if len(weights) and self._is_stored:
            items = classes.span_of(self.index)
            weights[classes.label[items]] = classes.weight[items]
        return weights

    @property
    def counts(self) -> dict[str, float]:
        """Give the weight of each class that has any here."""
        weights = zip(self.tree.schema.classes, self.class_weights.tolist(), strict=True)
        return {name: weight for name, weight in weights if weight}

    @property
    def mean(self) -> float | None:
        """This is the mean of its samples' numeric targets or, without samples, its answer."""
        if not self.tree.schema.is_regression:
            return None
        means = self.tree.stored.value if self.is_empty else self.tree.observed.mean
        return means.item(self.index)

    @property
    def variance(self) -> float | None:
        return self.impurity if self.tree.schema.is_regression else None

    @property
    def entropy(self) -> float:
        return self._own(self.tree.entropies)

    @property
    def impurity(self) -> float:
        """This is its entropy, Gini value or variance, as the tree's criterion has it."""
        return self._own(self.tree.impurities)

    # Its answer

    @property
    def prediction(self) -> str | float:
        """It answers with this class or number. A boosted tree adds the number to the score."""
        classes = self.tree.answer_classes
        return classes[self.label_code] if classes else self.tree.stored.value.item(self.index)

    @property
    def label(self) -> str:
        """The label is its answer as text."""
        answer = self.prediction
        return answer if isinstance(answer, str) else shortest(answer)

    @property
    def label_code(self) -> int:
        return self.tree.stored.label.item(self.index)

    @property
    def label_tied(self) -> bool:
        """Tell whether a tie for the majority decided its answer."""
        is_by_majority = not (self.is_kept or self.tree.is_boosted)
        return is_by_majority and self._own(self.tree.class_weighted.majority_count) > 1

    @property
    def reason(self) -> Reason | None:
        code = self.tree.stored.reason.item(self.index)
        return Reason.of(code) if self._is_stored else Reason.EMPTY

    @property
    def verdict(self) -> Verdict | None:
        """The verdict is what the tree's pruning compared here, if anything."""
        verdicts, names = self.tree.verdicts, self.tree.schema.names
        return verdicts.on(self.index, names) if verdicts is not None and self._is_stored else None

    # Its split, and the candidates for it

    @property
    def split(self) -> str | None:
        """It splits on this attribute."""
        attribute = self.tree.stored.split.item(self.index)
        return self.tree.schema.names[attribute] if attribute != NONE and self._is_stored else None

    @property
    def threshold(self) -> float | None:
        threshold = self.tree.thresholds.item(self.index)
        return threshold if self._is_stored and not isnan(threshold) else None

    @property
    def origin(self) -> Origin | None:
        return Origin.of(self.tree.stored.origin.item(self.index)) if self._is_stored else None

    @property
    def is_forced(self) -> bool:
        """Tell whether its split was named by the user, and not won."""
        return self.split is not None and self.origin == Origin.FORCED and not self.is_kept

    @property
    def impurity_removed(self) -> float:
        """This is the decrease in impurity by its split, times its weight."""
        return self._own(self.tree.impurity_removed)

    @property
    def full_gain(self) -> float:
        """No split of it could gain more than this."""
        return self._own(self.tree.full_gains)

    @property
    def gains(self) -> dict[str, float]:
        """Give each candidate's information gain, decrease in variance or boosted gain, by name."""
        row = self.tree.score_rows[self.index]
        if not self._is_stored or row == NONE:
            return {}
        gains = zip(self.tree.schema.names, self.tree.scores.gain[row].tolist(), strict=True)
        return {name: gain for name, gain in gains if not isnan(gain)}

    @cached_property
    def candidates(self) -> list[Candidate]:
        """List every candidate, best first."""
        candidates, rival = self.candidates_in(self.tree.scores), self.rival
        if self.is_outscored and (rival is None or (rival.is_displaced and not rival.tied)):
            return [each._replace(tied=False) for each in candidates]
        return candidates

    def candidates_in(self, scores: Scores) -> list[Candidate]:
        """Rank its candidates by the tree's `scores` or its `best_scores`."""
        tree, row = self.tree, self.tree.score_rows.item(self.index)
        if not self._is_stored or row == NONE:
            return []
        return tree.ranking(scores[row : row + 1]).candidates(0)

    def splits_by(self, candidate: Candidate) -> bool:
        return candidate.attribute == self.split and not candidate.is_displaced

    def decrease_by(self, candidate: Candidate) -> float:
        """Tell how far one of its candidates would lower its impurity."""
        return self.tree.criterion.decrease(self.impurity, candidate.gain, candidate.score)

    @property
    def average_gain(self) -> float:
        """A candidate's gain must reach this for its gain ratio to count."""
        tree = self.tree
        return tree.criterion.average_gain(tree.scores.take(tree.score_rows[self.index])).item()

    # What its samples say of a split or an answer that they did not choose

    @property
    def is_kept(self) -> bool:
        """Tell whether its split or answer was learned on other rows, or written by hand."""
        tree = self.tree
        return tree.is_kept.item(self.index) if self._is_stored else tree.is_on_other_rows

    @property
    def is_outscored(self) -> bool:
        """Tell whether it keeps a split where its samples would choose `rival`, or no split."""
        return self._is_stored and self.is_kept and self.tree.is_outscored.item(self.index)

    @property
    def rival(self) -> Candidate | None:
        """The rival is the candidate that would win in place of its kept split."""
        if not self.is_outscored or (winner := self.tree.winners.item(self.index)) == NONE:
            return None
        name, candidates = self.tree.schema.names[winner], self.candidates_in(self.tree.best_scores)
        best = next(each for each in candidates if each.attribute == name)
        return best._replace(is_displaced=name == self.split)

    @property
    def outvoted_by(self) -> str | None:
        """Name the majority class of a leaf that keeps another answer."""
        tree = self.tree
        if not (self._is_stored and self.is_kept and tree.is_outvoted.item(self.index)):
            return None
        return tree.schema.classes[tree.class_weighted[[self.index]].majority.item()]
