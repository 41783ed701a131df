"""A written tree is marked node by node, each on the rows that reach it.

The learner's own scores decide, so every way of breaking a tie is right.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from math import ulp
from typing import Literal, NamedTuple

import numpy as np

from treeviz.learn.given import Given
from treeviz.learn.grow import choose
from treeviz.learn.grower import Grower
from treeviz.learn.learner import learn
from treeviz.learn.scoring import Scorer
from treeviz.table.table import Table
from treeviz.tree import ties
from treeviz.tree.candidates import Candidate
from treeviz.tree.condition import Condition
from treeviz.tree.entries import Entries, Frontier
from treeviz.tree.growth import Growth
from treeviz.tree.model import Origin, Reason
from treeviz.tree.records import NONE
from treeviz.tree.text.reader import WrittenTree
from treeviz.tree.tree import Node, Tree

Kind = Literal["split", "threshold", "answer", "early", "late", "missing"]


@dataclass(frozen=True)
class Mistake:
    path: tuple[Condition, ...]
    kind: Kind
    message: str


@dataclass(frozen=True)
class Grade:
    """A grade lists the mistakes of one answer, from the top."""

    file: str
    mistakes: tuple[Mistake, ...] = ()
    error: str | None = None
    """The error says why the file could not be read, where it is one of several."""
    is_stopping_judged: bool = True
    """This is false where the options prune, so that no mistake is `early` or `late`."""

    @property
    def is_right(self) -> bool:
        return not self.mistakes and self.error is None


class Finding(NamedTuple):
    """A finding is a mistake before it is put into words."""

    node: Node
    kind: Kind
    better: Candidate | Reason | None = None
    """The learner would make this split here, or has this reason for making none."""
    last_digit: float = 1.0
    """A leaf's number is written in steps of this size: 0.01 for 2.50."""
    is_forced: bool = False
    """This is true where the options ask for the better split, whatever its score."""


def is_pruned(growth: Growth) -> bool:
    """Tell whether pruning decides where the tree stops, which no node shows by itself."""
    return growth.prune not in (None, "balanced")


def answering_node(leaf: Node) -> Node:
    """A leaf answers from its own samples, or without any from its parent's."""
    return leaf.parent if leaf.is_empty and leaf.parent else leaf


class Marker:
    """A marker judges written trees against one table, under one set of options."""

    def __init__(self, table: Table, growth: Growth, root: Node | None = None) -> None:
        """`root` has the first split, where the options force one."""
        self._table, self.growth, self._scorer = table, growth, Scorer(table, growth)
        self._root = root

    def tree_of(self, written: WrittenTree) -> Tree:
        """Pass the table down a written tree. A branch that it leaves out is not grown."""
        return Grower(self._scorer, Given.of(written, Reason.GIVEN)).tree()

    def findings(self, written: WrittenTree, tree: Tree) -> Iterator[Finding]:
        """Give the mistakes in preorder. `tree` is the written one with the table's rows on it."""
        has_answer = (written.stored.label != NONE) | ~np.isnan(written.stored.value)
        waiting = [(tree.root, 0)]
        while waiting:
            node, source = waiting.pop()
            if source != NONE and written.is_inner[source]:
                yield from self._at_split(node)
                branches = np.arange(0 if node.is_empty else written.branch_counts[source])
                sources = written.children(np.full(len(branches), source), branches)
                waiting += reversed(list(zip(node.children, sources.tolist(), strict=False)))
            elif source != NONE and has_answer[source]:
                yield from self._at_leaf(node, written.last_digits.item(source))
            elif not node.is_empty:
                yield Finding(node, "missing")

    def _at_leaf(self, node: Node, last_digit: float) -> Iterator[Finding]:
        if not is_pruned(self.growth) and isinstance(choice := self._choice(node), Candidate):
            yield Finding(node, "early", choice)
        if not _has_right_answer(node, last_digit):
            yield Finding(node, "answer", last_digit=last_digit)

    def _at_split(self, node: Node) -> Iterator[Finding]:
        choice = self._choice(node)
        if isinstance(choice, Reason):
            if not is_pruned(self.growth):
                yield Finding(node, "late", choice)
            return
        best = {each.attribute: each for each in node.candidates_in(node.tree.best_scores)}
        own = best.get(node.split or "")
        if self._root and not node.depth:
            # Only where the attribute alone is forced may another threshold tie.
            may_tie = self._root.is_forced and node.split == choice.attribute
            is_right = _partition(node) == _partition(self._root) or (
                may_tie and self._is_as_good(node, choice)
            )
            if not is_right:
                yield Finding(
                    node,
                    "threshold" if node.split == choice.attribute else "split",
                    choice,
                    is_forced=True,
                )
        elif own and own.eligible and not node.is_outscored and self._is_as_good(node, own):
            return
        elif not self._is_raised(node):
            is_leader = own and (own.tied or own == choice)
            yield Finding(node, "threshold", own) if is_leader else Finding(node, "split", choice)

    def _choice(self, node: Node) -> Candidate | Reason:
        """Ask the learner how it would split this node, or why it would not."""
        tree = node.tree
        if self._root and self._root.split and not node.depth:
            return next(filter(self._root.splits_by, self._root.candidates))
        if node.is_empty or not tree.observed.is_mixed[node.index]:
            return Reason.EMPTY if node.is_empty else Reason.PURE
        scores = tree.best_scores[tree.score_rows[[node.index]]]
        winners, reasons = choose(
            self._scorer,
            replace(scores, node=np.array([0])),
            Frontier.of(tree.samples, Entries.at_root(*node.entries)),
            tree.observed[[node.index]],
            np.array([NONE]),
            node.depth,
        )
        return Reason.of(reasons.item()) or tree.ranking(scores).candidate(0, winners.item())

    def _is_as_good(self, node: Node, best: Candidate) -> bool:
        """Tell whether a node's split ties with its attribute's best, and the rules allow it."""
        tree, own = node.tree, next(filter(node.splits_by, node.candidates))
        gap = own.score - best.score if tree.criterion.lowest_wins else own.gain - best.gain
        sizes = np.array([child.n_samples for child in node.children if not child.is_empty])
        return (
            abs(gap) <= tree.tolerances[node.index]
            and len(sizes) == branches_wanted(node)
            and ties.reaches(sizes, self.growth.min_leaf).sum() >= 2
        )

    def _is_raised(self, node: Node) -> bool:
        return self.growth.prune == "errors" and _partition(node) in self._raised_splits

    @cached_property
    def _raised_splits(self) -> set[object]:
        """C4.5 raises splits to nodes where they do not win, and its own tree is no mistake."""
        nodes = learn(self._table, self.growth).nodes
        return {_partition(node) for node in nodes if node.split and node.origin == Origin.RAISED}


def branches_wanted(node: Node) -> int:
    """Count the branches with samples that the learner would give a node's attribute."""
    tree = node.tree
    assert tree.table is not None and node.split is not None
    attribute = tree.schema.names.index(node.split)
    if tree.growth.splits == "binary" or tree.schema.is_numeric[attribute]:
        return 2
    codes = tree.table.column(attribute)[node.entries[0]]
    return len(np.unique(codes[codes >= 0]))


def _partition(node: Node) -> object:
    parts = (tuple(child.entries[0].tolist()) for child in node.children if not child.is_empty)
    return node.split, frozenset(parts)


def _has_right_answer(leaf: Node, last_digit: float) -> bool:
    tree, source = leaf.tree, answering_node(leaf)
    if source.mean is None:
        scored = tree.scored[[source.index]]
        return leaf.label_code in scored.classes.label[scored.is_majority]
    noise = 4 * ulp(source.mean) + ties.TOLERANCE * last_digit
    answer, text = float(leaf.prediction), tree.schema.target_scale.text
    # A date stands for its whole day, and is not rounded.
    return abs(answer - source.mean) <= last_digit / 2 + noise or text(answer) == text(source.mean)
