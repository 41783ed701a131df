"""The nodes of two trees are paired by their paths from the root, a level at a time."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from treeviz.analyse.diff.vocabulary import Side, Vocabulary
from treeviz.base.segments import Array, Flags, Floats, Ints, owners, ranges, tally
from treeviz.tree import shape
from treeviz.tree.records import NONE, Coded, Records
from treeviz.tree.tree import Node, Tree


@dataclass(frozen=True, eq=False)
class BranchPairs(Records):
    parent: Ints
    old: Ints
    """This is a branch, or NONE where only the other tree has it."""
    new: Ints


class SetMatch(NamedTuple):
    """This pairs the branches of two splits, of which one at least is between two sets."""

    branches: list[tuple[int, int]]
    moved: frozenset[int]
    """These shared values take another branch."""


def match_sets(vocabulary: Vocabulary, old: int, new: int) -> SetMatch | None:
    """Each set goes with the one that shares more of its values, if both nodes split in two."""
    before, after = vocabulary.old, vocabulary.new
    olds, news = _branches_in_use(before, old), _branches_in_use(after, new)
    if len(olds) != 2 or len(news) != 2:
        return None
    values = before.values_at(old) | after.values_at(new)
    was, now = before.by_branch(old, values), after.by_branch(new, values)

    def staying(branches: list[tuple[int, int]]) -> frozenset[int]:
        first, second = (was.get(a, frozenset()) & now.get(b, frozenset()) for a, b in branches)
        return first | second

    straight, crossed = (list(zip(order, news, strict=True)) for order in (olds, olds[::-1]))
    branches = max(straight, crossed, key=lambda each: len(staying(each)))
    moved = values - staying(branches)
    branches += [(NONE, at) for at in range(after.tree.branch_counts[new]) if at not in news]
    branches += [(at, NONE) for at in range(before.tree.branch_counts[old]) if at not in olds]
    return SetMatch(branches, moved)


def _branches_in_use(side: Side, node: int) -> list[int]:
    return [0, 1] if side.is_divided[node] else side.stored_branches(node)


def match_values(vocabulary: Vocabulary, parents: Ints, old: Ints, new: Ints) -> BranchPairs:
    """Pair branches by value or by side of a threshold, unless they are empty and alike."""
    before, after = vocabulary.old, vocabulary.new
    splits, width = after.splits[new], int(vocabulary.schema.branch_counts.max())
    # An empty branch predicts as its parent does, so it can differ only where that does.
    answers_differ = vocabulary.differ(before.predictions[old], after.predictions[new])
    needs_all = vocabulary.has_unshared_value[splits] | answers_differ
    counts = np.where(needs_all, vocabulary.schema.branch_counts[splits], 0)
    keys = [owners(counts) * width + ranges(0, counts)]
    for side, nodes in (before, old), (after, new):
        eldest = side.tree.first_child[nodes]
        counts = side.tree.first_child[nodes + 1] - eldest
        above, branches = owners(counts), side.tree.stored.branch[ranges(eldest, counts)]
        values = side.shared_values.at(side.tree.stored.split[nodes[above]], branches)
        keys.append(above * width + values)
    above, values = np.divmod(tally(np.concatenate(keys))[0], width)
    was, now = (side.own_values.at(splits[above], values) for side in (before, after))
    return BranchPairs(parents[above], was, now)


class ChangeKind(Coded):
    """The kind of a change says what changed at a node."""

    SPLIT = "split"
    THRESHOLD = "threshold"
    DIVISION = "division"
    LABEL = "label"
    MEAN = "mean"
    GROWN = "grown"
    PRUNED = "pruned"
    ADDED = "added"
    REMOVED = "removed"
    NUMBERS = "numbers"


REPLACING = (ChangeKind.SPLIT, ChangeKind.GROWN, ChangeKind.PRUNED)


@dataclass(frozen=True, eq=False)
class PairedNodes(Records):
    """These are one tree's nodes in some pairs, in the terms of `Node`."""

    index: Ints
    """The index is NONE where the tree has no such branch."""
    empty_branch: Ints
    """This is NONE where the node is stored."""

    @property
    def is_stored(self) -> Flags:
        return (self.index != NONE) & (self.empty_branch == NONE)

    def of(self, per_node: Array, otherwise: float) -> Array:
        return np.where(self.is_stored, per_node[self.index], otherwise)

    def node(self, tree: Tree, pair: int) -> Node | None:
        index, branch = self.index.item(pair), self.empty_branch.item(pair)
        return None if index == NONE else Node(tree, index, None if branch == NONE else branch)

    def numbers(self, side: Side) -> Ints:
        numbers, is_empty = side.tree.numbers[self.index], self.empty_branch != NONE
        numbers[is_empty] = side.tree.branch_numbers(
            self.index[is_empty], self.empty_branch[is_empty]
        )
        return numbers


def follow(side: Side, parents: Ints, branches: Ints) -> PairedNodes:
    """Follow each branch to the node on it."""
    children = side.tree.children(parents, branches)
    is_empty = (children == NONE) & (branches != NONE)
    return PairedNodes(np.where(is_empty, parents, children), np.where(is_empty, branches, NONE))


@dataclass(frozen=True, eq=False)
class Pairs(Records):
    parent: Ints
    branch: Ints
    """This branch of the new tree leads here. It is NONE for one that was removed."""
    kind: Ints
    """The kind says how the two decisions differ, or is NONE."""


@dataclass(frozen=True, eq=False)
class Alignment:
    """The pairs are in level order. Branches that are empty and alike in both are left out."""

    vocabulary: Vocabulary
    pairs: Pairs
    old: PairedNodes
    new: PairedNodes

    def __len__(self) -> int:
        return len(self.pairs)

    @property
    def sides(self) -> tuple[tuple[Side, PairedNodes], ...]:
        return (self.vocabulary.old, self.old), (self.vocabulary.new, self.new)

    @cached_property
    def first_child(self) -> Ints:
        return shape.first_children(self.pairs.parent)

    @cached_property
    def levels(self) -> list[slice]:
        return shape.levels_of(self.first_child)

    def gather_up(self, values: Array, combine: np.ufunc = np.add) -> Array:
        return shape.gather_up(values, self.pairs.parent, self.levels, combine)

    @cached_property
    def weights(self) -> Floats:
        """A pair's weight is the larger of its two nodes' weights."""
        return np.maximum(*(nodes.of(side.tree.statistics.weight, 0) for side, nodes in self.sides))

    @cached_property
    def decides_alike(self) -> Flags:
        """A pair decides alike if its two subtrees have the same splits and leaves throughout."""
        return ~self.gather_up(self.pairs.kind != NONE, np.logical_or)

    @cached_property
    def predicts_alike(self) -> Flags:
        """A pair predicts alike if it also agrees on values in neither set of a split."""
        (before, old), (after, new) = self.sides
        is_divided = old.of(before.is_divided, False) | new.of(after.is_divided, False)
        answers_differ = self.vocabulary.differ(
            before.predictions[old.index], after.predictions[new.index]
        )
        return self.decides_alike & ~self.gather_up(is_divided & answers_differ, np.logical_or)

    def in_preorder(self, chosen: Ints) -> Ints:
        """Sort pairs in the new tree's order, with a removed branch after its siblings."""
        side, is_removed = self.vocabulary.new, self.new.index[chosen] == NONE
        anchors = self.new.take(np.where(is_removed, self.pairs.parent[chosen], chosen))
        last = anchors.numbers(side) + np.where(is_removed, side.tree.sizes[anchors.index] - 1, 0)
        deepest_first = np.where(is_removed, -anchors.index, 0)
        return chosen[np.lexsort((chosen, deepest_first, is_removed, last))]


def align(vocabulary: Vocabulary) -> Alignment:
    old = new = PairedNodes(np.array([0]), np.array([NONE]))
    parents, branches = np.array([NONE]), np.array([0])
    levels: list[tuple[Pairs, PairedNodes, PairedNodes]] = []
    pairs_above = 0
    while len(parents):
        kinds, below = _compare(vocabulary, old, new)
        levels.append((Pairs(parents, branches, kinds), old, new))
        old = follow(vocabulary.old, old.index[below.parent], below.old)
        new = follow(vocabulary.new, new.index[below.parent], below.new)
        parents, branches = pairs_above + below.parent, below.new
        pairs_above += len(kinds)
    pairs, olds, news = zip(*levels, strict=True)
    return Alignment(vocabulary, Pairs.join(pairs), PairedNodes.join(olds), PairedNodes.join(news))


def _compare(
    vocabulary: Vocabulary, old: PairedNodes, new: PairedNodes
) -> tuple[Ints, BranchPairs]:
    """Find the kind of change at each pair of one level, and the pairs of branches to follow."""
    before, after = vocabulary.old, vocabulary.new
    kinds = _kinds(vocabulary, old, new)
    splits_alike = np.isin(kinds, (NONE, ChangeKind.THRESHOLD.code)) & new.of(
        after.tree.is_inner, False
    )
    is_divided = old.of(before.is_divided, False) | new.of(after.is_divided, False)
    by_sets: list[tuple[int, int, int]] = []
    for pair in np.flatnonzero(splits_alike & is_divided).tolist():
        match = match_sets(vocabulary, old.index.item(pair), new.index.item(pair))
        if match is None:
            kinds[pair] = ChangeKind.SPLIT.code
        else:
            kinds[pair] = ChangeKind.DIVISION.code if match.moved else NONE
            by_sets += [(pair, was, now) for was, now in match.branches]
    plain = np.flatnonzero(splits_alike & ~is_divided)
    below = BranchPairs.join(
        [
            match_values(vocabulary, plain, old.index[plain], new.index[plain]),
            BranchPairs(*np.array(by_sets, dtype=np.int64).reshape(-1, 3).T),
        ]
    )
    return kinds, below.take(np.argsort(below.parent, kind="stable"))


def _kinds(vocabulary: Vocabulary, old: PairedNodes, new: PairedNodes) -> Ints:
    before, after = vocabulary.old, vocabulary.new
    was, now = old.of(before.splits, NONE), new.of(after.splits, NONE)
    thresholds = old.of(before.thresholds, np.nan), new.of(after.thresholds, np.nan)
    answers_differ = vocabulary.differ(before.predictions[old.index], after.predictions[new.index])
    tests = {
        ChangeKind.ADDED: old.index == NONE,
        ChangeKind.REMOVED: new.index == NONE,
        ChangeKind.GROWN: (was == NONE) & (now != NONE),
        ChangeKind.PRUNED: (was != NONE) & (now == NONE),
        ChangeKind.SPLIT: was != now,
        ChangeKind.THRESHOLD: (thresholds[0] < thresholds[1]) | (thresholds[0] > thresholds[1]),
        ChangeKind.LABEL if vocabulary.classes else ChangeKind.MEAN: (now == NONE) & answers_differ,
    }
    return np.select(list(tests.values()), [kind.code for kind in tests], NONE)
