"""The nodes of two trees are paired by their paths from the root, a level at a time."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import sqrt

import numpy as np

from treeviz.analyse.diff.terms import are_comparable, comparable_thresholds
from treeviz.base.segments import Array, Flags, Ints, owners, ranges, tally
from treeviz.table.schema import Schema
from treeviz.tree import shape
from treeviz.tree.node import Node
from treeviz.tree.records import NONE, Coded, Records
from treeviz.tree.tree import Tree

# The order of the rows changes the last few digits of a mean.
_NOISE_IN_A_MEAN = 1e-13


class ChangeKind(Coded):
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


def names_or_numbers(tree: Tree, classes: Ints, numbers: Array | None) -> Array:
    """Give the names of these classes or, if the tree has none, the numbers."""
    names = np.array(tree.schema.classes, dtype=object)
    return names[classes] if len(names) else np.asarray(numbers)


def _shared_schema(old: Schema, new: Schema) -> tuple[Schema, list[int]]:
    """Add to the new schema what only the old has, and find each old attribute in the result.

    A column whose two sides cannot be compared is two attributes.
    """
    attributes, indices = list(new.attributes), []
    by_name = {name: at for at, name in enumerate(new.names)}
    for each in old.attributes:
        at = by_name.get(each.name)
        if at is None or not are_comparable(each, attributes[at]):
            at = len(attributes)
            attributes.append(each)
        elif each.values is not None:
            values = dict.fromkeys((*(attributes[at].values or ()), *each.values))
            attributes[at] = replace(attributes[at], values=tuple(values))
        indices.append(at)
    classes = tuple(dict.fromkeys(new.classes + old.classes))
    return Schema(new.target, classes, tuple(attributes)), indices


@dataclass(frozen=True, eq=False)
class PairedNodes(Records):
    """These are one tree's nodes in some pairs."""

    index: Ints
    """An empty branch has its parent's index, and one that this tree lacks has NONE."""
    branch: Ints
    is_stored: Flags

    def of(self, per_node: Array, otherwise: float) -> Array:
        return np.where(self.is_stored, per_node[self.index], otherwise)


class Side:
    """A side is one of the two trees, seen in the codes of their shared schema."""

    nodes: PairedNodes
    """The alignment gives it a node for each pair."""

    def __init__(self, tree: Tree, other: Tree, schema: Schema, attributes: list[int]) -> None:
        self.tree, self.attributes, self._schema = tree, attributes, schema
        self.splits = tree.of_splits(np.take(attributes, tree.splits.attribute), NONE)
        self.thresholds = comparable_thresholds(tree, other)
        self.answers = names_or_numbers(tree, tree.stored.label, tree.stored.value)
        self.is_divided = tree.of_splits(tree.splits.divisions.sizes > 0, False)
        # For each shared attribute, these translate its values' codes one way and the other.
        size = 2, len(schema.attributes), schema.most_branches
        self.shared_codes, self.own_codes = np.full(size, NONE, dtype=np.int32)
        for own, at in zip(tree.schema.attributes, attributes, strict=True):
            shared = {value: code for code, value in enumerate(schema.attributes[at].values or ())}
            codes = [shared[value] for value in own.values] if own.values else [0, 1]
            self.shared_codes[at, : len(codes)] = codes
            self.own_codes[at, codes] = range(len(codes))

    def node(self, pair: int) -> Node | None:
        index, is_stored = self.nodes.index.item(pair), self.nodes.is_stored[pair]
        empty_branch = None if is_stored else self.nodes.branch.item(pair)
        return None if index == NONE else Node(self.tree, index, empty_branch)

    def branches_by_value(self, node: int) -> dict[int, int]:
        """Give the branch of each value that is in one of a node's sets, or has samples there."""
        tree, split, at = self.tree, self.tree.split_rows.item(node), self.splits.item(node)
        shared = self.shared_codes[at].item
        if not self.is_divided[node]:
            children = slice(*tree.first_child[node : node + 2])
            return {shared(branch): branch for branch in tree.stored.branch[children].tolist()}
        sets, unseen = tree.splits.divisions.sets(split), tree.splits.unseen_branch.item(split)
        others = () if unseen == NONE else range(self._schema.branch_counts[at])
        listed = {shared(code): branch for branch in (0, 1) for code in sets[branch]}
        return dict.fromkeys(others, unseen) | listed

    def follow(self, parents: Ints, branches: Ints) -> PairedNodes:
        children = self.tree.children(parents, branches)
        is_empty = (children == NONE) & (branches != NONE)
        return PairedNodes(np.where(is_empty, parents, children), branches, children != NONE)


class Alignment:
    """An alignment pairs the nodes, but for branches that are empty and alike in both trees.

    Pairs are in level order, and siblings in the new tree's order with the removed ones last.
    """

    def __init__(self, old: Tree, new: Tree) -> None:
        self.schema, old_attributes = _shared_schema(old.schema, new.schema)
        self.old = Side(old, new, self.schema, old_attributes)
        self.new = Side(new, old, self.schema, list(range(len(new.schema.names))))
        self.sides = self.old, self.new
        is_unshared = (self.old.own_codes == NONE) != (self.new.own_codes == NONE)
        self._has_unshared_value = is_unshared.any(axis=1)
        self._spread = sqrt(max(old.root.impurity, new.root.impurity))
        parents, kinds, olds, news = zip(*self._pair_levels(), strict=True)
        self.old.nodes, self.new.nodes = PairedNodes.join(olds), PairedNodes.join(news)
        self.parents, self.kinds = np.concatenate(parents), np.concatenate(kinds)
        """A kind says how the two decisions differ, or is NONE."""
        self.first_child = shape.first_children(self.parents)
        self.levels = shape.levels_of(self.first_child)
        self.weights = np.maximum(*(s.nodes.of(s.tree.observed.weight, 0) for s in self.sides))

    def differ(self, was: Array, now: Array) -> Flags:
        """Classes differ if they are not equal, and numbers if by more than noise."""
        if self.schema.classes:
            return np.asarray(was != now)
        sizes = np.maximum(np.abs(was), np.abs(now)) + self._spread
        return np.asarray(np.abs(now - was) > _NOISE_IN_A_MEAN * sizes)

    def gather_up(self, values: Array, combine: np.ufunc = np.add) -> Array:
        return shape.gather_up(values, self.parents, self.levels, combine)

    def predicts_alike(self) -> Flags:
        """Flag the pairs whose subtrees decide alike, even on a value that is in neither set."""
        old, new = self.old.nodes, self.new.nodes
        differs = (self.kinds != NONE) | (
            self._is_divided(old, new) & self._answers_differ(old, new)
        )
        return ~self.gather_up(differs, np.logical_or)

    def in_preorder(self, chosen: Ints) -> Ints:
        """Sort pairs as the new tree is numbered."""
        parents, sizes = self.parents, self.gather_up(np.ones_like(self.parents))
        earlier = np.cumsum(sizes) - sizes
        numbers = 1 + earlier - earlier[np.append(self.first_child[:-1], 0)[parents]]
        for level in self.levels[1:]:
            numbers[level] += numbers[parents[level]]
        return chosen[np.argsort(numbers[chosen])]

    def match_sets(self, old: int, new: int) -> tuple[dict[int, int], set[int]]:
        """Give each new branch the old one that shares more of its values, and those that moved.

        No branch is matched unless both nodes split in two.
        """
        was, now = self.old.branches_by_value(old), self.new.branches_by_value(new)
        olds = [0, 1] if self.old.is_divided[old] else list(was.values())
        news = [0, 1] if self.new.is_divided[new] else list(now.values())
        if len(olds) != 2 or len(news) != 2:
            return {}, set()

        def moved(matches: dict[int, int]) -> set[int]:
            staying = {value for value in now if was.get(value) == matches[now[value]]}
            return (was.keys() | now.keys()) - staying

        straight, crossed = (dict(zip(news, order, strict=True)) for order in (olds, olds[::-1]))
        matches = min(straight, crossed, key=lambda each: len(moved(each)))
        return matches, moved(matches)

    def _pair_levels(self) -> Iterator[tuple[Ints, Ints, PairedNodes, PairedNodes]]:
        old = new = PairedNodes(np.array([0]), np.array([0]), np.array([True]))
        parents, count = np.array([NONE]), 0
        while len(parents):
            kinds = self._kinds(old, new)
            goes_on = np.isin(kinds, (NONE, ChangeKind.THRESHOLD.code))
            goes_on &= new.of(self.new.splits, NONE) != NONE
            is_divided = self._is_divided(old, new)
            by_value = self._by_value(np.flatnonzero(goes_on & ~is_divided), old, new)
            by_set = self._by_set(np.flatnonzero(goes_on & is_divided), old, new, kinds)
            below = np.concatenate([by_value, np.array(list(by_set), np.int64).reshape(-1, 3)])
            above, was, now = below[np.argsort(below[:, 0], kind="stable")].T
            yield parents, kinds, old, new
            old = self.old.follow(old.index[above], was)
            new = self.new.follow(new.index[above], now)
            parents, count = count + above, count + len(kinds)

    def _kinds(self, old: PairedNodes, new: PairedNodes) -> Ints:
        was, now = old.of(self.old.splits, NONE), new.of(self.new.splits, NONE)
        before, after = old.of(self.old.thresholds, np.nan), new.of(self.new.thresholds, np.nan)
        new_answer = ChangeKind.LABEL if self.schema.classes else ChangeKind.MEAN
        tests = {
            ChangeKind.ADDED: old.index == NONE,
            ChangeKind.REMOVED: new.index == NONE,
            ChangeKind.GROWN: (was == NONE) & (now != NONE),
            ChangeKind.PRUNED: (was != NONE) & (now == NONE),
            ChangeKind.SPLIT: was != now,
            ChangeKind.THRESHOLD: (before < after) | (before > after),
            new_answer: (now == NONE) & self._answers_differ(old, new),
        }
        return np.select(list(tests.values()), [kind.code for kind in tests], NONE)

    def _by_value(self, pairs: Ints, old: PairedNodes, new: PairedNodes) -> Ints:
        """Match branches by value or by side of a threshold, as rows of (pair, old, new)."""
        splits, width = self.new.splits[new.index[pairs]], self.schema.most_branches
        # An empty branch answers as its parent does, so it can differ only where that does.
        needs_all = self._answers_differ(old, new)[pairs] | self._has_unshared_value[splits]
        lengths = self.schema.branch_counts[splits] * needs_all
        keys = [owners(lengths) * width + ranges(0, lengths)]
        for side, nodes in (self.old, old.index[pairs]), (self.new, new.index[pairs]):
            eldest = side.tree.first_child[nodes]
            lengths = side.tree.first_child[nodes + 1] - eldest
            above, branches = owners(lengths), side.tree.stored.branch[ranges(eldest, lengths)]
            keys.append(above * width + side.shared_codes[splits[above], branches])
        above, values = np.divmod(tally(np.concatenate(keys))[0], width)
        was, now = (side.own_codes[splits[above], values] for side in self.sides)
        return np.column_stack([pairs[above], was, now])

    def _by_set(
        self, pairs: Ints, old: PairedNodes, new: PairedNodes, kinds: Ints
    ) -> Iterator[tuple[int, int, int]]:
        """Match branches where a node has two sets of values, and put any change in `kinds`."""
        for pair in pairs.tolist():
            was, now = old.index.item(pair), new.index.item(pair)
            matches, moved = self.match_sets(was, now)
            if not matches:
                kinds[pair] = ChangeKind.SPLIT.code
                continue
            kinds[pair] = ChangeKind.DIVISION.code if moved else NONE
            for branch in range(self.new.tree.branch_counts[now]):
                yield pair, matches.get(branch, NONE), branch
            for branch in range(self.old.tree.branch_counts[was]):
                if branch not in matches.values():
                    yield pair, branch, NONE

    def _is_divided(self, old: PairedNodes, new: PairedNodes) -> Flags:
        return old.of(self.old.is_divided, False) | new.of(self.new.is_divided, False)

    def _answers_differ(self, old: PairedNodes, new: PairedNodes) -> Flags:
        return self.differ(self.old.answers[old.index], self.new.answers[new.index])
