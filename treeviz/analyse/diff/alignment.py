"""Pairing the nodes of two trees by their branch paths, a level at a time."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

import numpy as np

from treeviz.analyse.diff.vocabulary import Side, Vocabulary
from treeviz.base.segments import Array, Flags, Floats, Ints, owners, ranges, tally
from treeviz.tree import shape
from treeviz.tree.columns import NONE, Columns


class Kind(StrEnum):
    """What changed at a node."""

    SPLIT = "split"
    THRESHOLD = "threshold"
    LABEL = "label"
    GROWN = "grown"
    PRUNED = "pruned"
    ADDED = "added"
    REMOVED = "removed"
    NUMBERS = "numbers"

    @property
    def code(self) -> int:
        return KINDS.index(self)


KINDS = tuple(Kind)
REPLACING = (Kind.SPLIT, Kind.GROWN, Kind.PRUNED)


@dataclass(frozen=True, eq=False)
class PairedNodes(Columns):
    """Nodes of one tree, in the terms of `Node`."""

    index: Ints
    """NONE where the tree has no such branch."""
    empty_branch: Ints
    """NONE where the node is stored."""

    @property
    def is_stored(self) -> Flags:
        return (self.index != NONE) & (self.empty_branch == NONE)

    def of(self, per_node: Array, otherwise: float) -> Array:
        return np.where(self.is_stored, per_node[self.index], otherwise)

    def numbers(self, side: Side) -> Ints:
        numbers, is_empty = side.tree.numbers[self.index], self.empty_branch != NONE
        numbers[is_empty] = side.tree.branch_numbers(
            self.index[is_empty], self.empty_branch[is_empty]
        )
        return numbers


def follow(side: Side, vocabulary: Vocabulary, parents: Ints, values: Ints) -> PairedNodes:
    """Where each shared value leads from a split."""
    branches = side.branches[vocabulary.first_values[side.splits[parents]] + values]
    children = side.tree.children(parents, branches)
    is_empty = (children == NONE) & (branches != NONE)
    return PairedNodes(np.where(is_empty, parents, children), np.where(is_empty, branches, NONE))


@dataclass(frozen=True, eq=False)
class Pairs(Columns):
    parent: Ints
    value: Ints
    kind: Ints
    """How the two decisions differ, or NONE."""


@dataclass(frozen=True, eq=False)
class Alignment:
    """Pairs in level order. Branches that are empty and alike in both trees are left out."""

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
        """The larger of each pair's two weights."""
        return np.maximum(*(nodes.of(side.tree.stored.weight, 0) for side, nodes in self.sides))

    @cached_property
    def decides_alike(self) -> Flags:
        """Whether the two subtrees make the same decisions throughout."""
        return ~self.gather_up(self.pairs.kind != NONE, np.logical_or)

    def in_preorder(self, chosen: Ints) -> Ints:
        """In the new tree's order, with a removed branch after its siblings."""
        side, is_removed = self.vocabulary.new, self.new.index[chosen] == NONE
        anchors = self.new.take(np.where(is_removed, self.pairs.parent[chosen], chosen))
        last = anchors.numbers(side) + is_removed * (side.tree.sizes[anchors.index] - 1)
        return chosen[np.lexsort((chosen, -anchors.index * is_removed, is_removed, last))]


def align(vocabulary: Vocabulary) -> Alignment:
    old = new = PairedNodes(np.array([0]), np.array([NONE]))
    parents, values = np.array([NONE]), np.array([0])
    is_lopsided = vocabulary.is_lopsided
    levels: list[tuple[Pairs, PairedNodes, PairedNodes]] = []
    pairs_above = 0
    while len(parents):
        kinds = _kinds(vocabulary, old, new)
        levels.append((Pairs(parents, values, kinds), old, new))
        splits_alike = np.isin(kinds, (NONE, Kind.THRESHOLD.code))
        inner = np.flatnonzero(splits_alike & (new.of(vocabulary.new.splits, NONE) != NONE))
        above, values = _branches(vocabulary, old.index[inner], new.index[inner], is_lopsided)
        old = follow(vocabulary.old, vocabulary, old.index[inner[above]], values)
        new = follow(vocabulary.new, vocabulary, new.index[inner[above]], values)
        parents = pairs_above + inner[above]
        pairs_above += len(kinds)
    pairs, olds, news = zip(*levels, strict=True)
    return Alignment(vocabulary, Pairs.join(pairs), PairedNodes.join(olds), PairedNodes.join(news))


def _kinds(vocabulary: Vocabulary, old: PairedNodes, new: PairedNodes) -> Ints:
    before, after = vocabulary.old, vocabulary.new
    was, now = old.of(before.splits, NONE), new.of(after.splits, NONE)
    thresholds = old.of(before.thresholds, np.nan), new.of(after.thresholds, np.nan)
    tests = {
        Kind.ADDED: old.index == NONE,
        Kind.REMOVED: new.index == NONE,
        Kind.GROWN: (was == NONE) & (now != NONE),
        Kind.PRUNED: (was != NONE) & (now == NONE),
        Kind.SPLIT: was != now,
        Kind.THRESHOLD: (thresholds[0] < thresholds[1]) | (thresholds[0] > thresholds[1]),
        Kind.LABEL: (now == NONE) & (before.labels[old.index] != after.labels[new.index]),
    }
    return np.select(list(tests.values()), [kind.code for kind in tests], NONE)


def _branches(
    vocabulary: Vocabulary, old: Ints, new: Ints, is_lopsided: Flags
) -> tuple[Ints, Ints]:
    """The branches that could differ below pairs of like splits: each one's pair and value."""
    splits, width = vocabulary.new.splits[new], int(vocabulary.value_counts.max())
    # An empty branch takes its parent's label, so it can differ only where that does.
    needs_all = is_lopsided[splits] | (vocabulary.old.labels[old] != vocabulary.new.labels[new])
    counts = vocabulary.value_counts[splits] * needs_all
    keys = [owners(counts) * width + ranges(0, counts)]
    for side, nodes in (vocabulary.old, old), (vocabulary.new, new):
        eldest = side.tree.first_child[nodes]
        counts = side.tree.first_child[nodes + 1] - eldest
        keys.append(owners(counts) * width + side.values[ranges(eldest, counts)])
    return np.divmod(tally(np.concatenate(keys))[0], width)
