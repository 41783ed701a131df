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
from treeviz.tree.growth import Growth
from treeviz.tree.model import Origin, Reason
from treeviz.tree.node import Node
from treeviz.tree.records import NONE
from treeviz.tree.scores import Scores
from treeviz.tree.text.reader import WrittenTree
from treeviz.tree.tree import Tree

MistakeKind = Literal["split", "threshold", "answer", "early", "late", "missing"]


@dataclass(frozen=True)
class Mistake:
    path: tuple[Condition, ...]
    kind: MistakeKind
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
    kind: MistakeKind
    better: Candidate | Reason | None = None
    """The learner would make this split here, or has this reason for making none."""
    last_digit: float = 1.0
    """A leaf's number is written in steps of this size: 0.01 for 2.50."""
    is_forced: bool = False
    """This is true where the options ask for the better split, whatever its score."""


class Marker:
    """A marker judges written trees against one table, under one set of options."""

    def __init__(self, table: Table, growth: Growth, root: Node | None = None) -> None:
        """`root` has the first split, where the options force one."""
        self.growth, self._root, self._scorer = growth, root, Scorer(table, growth)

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
        choice = self._choice(node, node.tree.best_scores) if judges_stopping(self.growth) else None
        if isinstance(choice, Candidate):
            yield Finding(node, "early", choice)
        if not _has_right_answer(node, last_digit):
            yield Finding(node, "answer", last_digit=last_digit)

    def _at_split(self, node: Node) -> Iterator[Finding]:
        scores = node.tree.scores if _beats_the_search(node) else node.tree.best_scores
        choice, best = self._choice(node, scores), _best_alike(node, scores)
        ties_with_best = best and abs(lead(node, best)) <= node.tree.tolerances[node.index]
        is_well_cut = ties_with_best and not broken_rule(node)
        wins = best and best.eligible and is_well_cut and not node.is_outscored
        if isinstance(choice, Reason):
            if judges_stopping(self.growth):
                yield Finding(node, "late", choice)
        elif self._root and not node.depth:
            # Only where the attribute alone is forced may another threshold tie.
            is_named = node.split == choice.attribute
            may_tie = is_named and self._root.is_forced
            if not (may_tie and is_well_cut) and _partition(node) != _partition(self._root):
                yield Finding(node, "threshold" if is_named else "split", choice, is_forced=True)
        elif not wins and not self._is_raised(node):
            is_leader = best and (best.tied or best == choice)
            yield Finding(node, "threshold", best) if is_leader else Finding(node, "split", choice)

    def _choice(self, node: Node, scores: Scores) -> Candidate | Reason:
        """Ask the learner how it would split this node, or why it would not."""
        tree, at, depth = node.tree, [node.index], node.depth
        if self._root and self._root.split and not depth:
            return own_split(self._root)
        if node.is_empty or not tree.observed.is_mixed[node.index]:
            return Reason.EMPTY if node.is_empty else Reason.PURE
        scores = scores[tree.score_rows[at]]
        alone = replace(scores, node=np.array([0]))
        winners, reasons = choose(self._scorer, alone, tree.observed[at], tree.n_samples[at], depth)
        return Reason.of(reasons.item()) or tree.ranking(scores).candidate(0, winners.item())

    def _is_raised(self, node: Node) -> bool:
        return self.growth.prune == "errors" and _partition(node) in self._raised_splits

    @cached_property
    def _raised_splits(self) -> set[object]:
        """C4.5 raises splits to nodes where they do not win, and its own tree is no mistake."""
        nodes = learn(self._scorer.table, self.growth).nodes
        return {_partition(node) for node in nodes if node.split and node.origin == Origin.RAISED}


def judges_stopping(growth: Growth) -> bool:
    """Where pruning decides where the tree stops, no node shows that by itself."""
    return growth.prune in (None, "balanced")


def own_split(node: Node) -> Candidate:
    return next(filter(node.splits_by, node.candidates))


def lead(node: Node, other: Candidate) -> float:
    """Tell by how much a candidate is better than a node's own split."""
    own = own_split(node)
    if node.tree.criterion.lowest_wins:
        return own.score - other.score
    # Among one attribute's splits, the gain ratio leaves the choice to the gain.
    return other.gain - own.gain if other.attribute == own.attribute else other.score - own.score


def broken_rule(node: Node) -> Literal["undivided", "branches", "min-leaf"] | None:
    """Name the rule that a node's branches break, whatever their score."""
    tree, at = node.tree, node.tree.stored.split.item(node.index)
    sizes = np.array([child.n_samples for child in node.children if not child.is_empty])
    wanted = 2
    if tree.table and tree.growth.splits == "multiway" and not tree.schema.is_numeric[at]:
        codes = tree.table.column(at)[node.entries[0]]
        wanted = len(np.unique(codes[codes >= 0]))
    if len(sizes) < 2 or len(sizes) != wanted:
        return "undivided" if len(sizes) < 2 else "branches"
    return "min-leaf" if ties.reaches(sizes, tree.growth.min_leaf).sum() < 2 else None


def _best_alike(node: Node, scores: Scores) -> Candidate | None:
    """Find the best split on the attribute that a node splits on, if that is a candidate."""
    return next(filter(node.splits_by, node.candidates_in(scores)), None)


def _beats_the_search(node: Node) -> bool:
    """With many classes and values the learner tries few divisions, and can miss the best."""
    tree, at = node.tree, node.tree.stored.split[node.index]
    best = _best_alike(node, tree.best_scores)
    if not (best and best.division) or tree.schema.is_ordered[at] or len(node.stopped[0]):
        return False
    return lead(node, best) < 0 and not broken_rule(node)


def _partition(node: Node) -> object:
    parts = (tuple(child.entries[0].tolist()) for child in node.children if not child.is_empty)
    return node.split, frozenset(parts)


def answering_node(leaf: Node) -> Node:
    """A leaf answers from its own samples, or without any from its parent's."""
    return leaf.parent if leaf.is_empty and leaf.parent else leaf


def _has_right_answer(leaf: Node, last_digit: float) -> bool:
    tree, source = leaf.tree, answering_node(leaf)
    if source.mean is None:
        scored = tree.class_weighted[[source.index]]
        return leaf.label_code in scored.classes.label[scored.is_majority]
    noise = 4 * ulp(source.mean) + ties.TOLERANCE * last_digit
    answer, text = float(leaf.prediction), tree.schema.target_scale.text
    # A date stands for its whole day, and is not rounded.
    return abs(answer - source.mean) <= last_digit / 2 + noise or text(answer) == text(source.mean)
