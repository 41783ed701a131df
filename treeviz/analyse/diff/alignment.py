"""The nodes of two trees are paired by their paths from the root, a level at a time."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import sqrt

import numpy as np

from treeviz.analyse.diff.terms import are_comparable, comparable_thresholds
from treeviz.base.segments import Array, Flags, Ints, owners, ranges, tally
from treeviz.table.schema import Attribute, Schema
from treeviz.tree import shape
from treeviz.tree.records import NONE, Coded, Records
from treeviz.tree.tree import Node, Tree

_SIDES_OF_A_THRESHOLD = ("<=", ">")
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


def named(tree: Tree, classes: Ints, numbers: Array | None) -> Array:
    """Give the names of these classes or, if the tree has none, the numbers."""
    return np.asarray(
        np.array(tree.schema.classes, object)[classes] if tree.schema.classes else numbers
    )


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

    def node(self, tree: Tree, pair: int) -> Node | None:
        index, branch = self.index.item(pair), self.branch.item(pair)
        return (
            None if index == NONE else Node(tree, index, None if self.is_stored[pair] else branch)
        )


class Side:
    """A side is one of the two trees, seen in the codes of their shared schema."""

    def __init__(self, tree: Tree, other: Tree, schema: Schema, attributes: list[int]) -> None:
        self.tree, self.attributes = tree, attributes
        self.splits = tree.of_splits(np.take(attributes, tree.splits.attribute), NONE)
        self.thresholds = comparable_thresholds(tree, other)
        self.answers = named(tree, tree.stored.label, tree.stored.value)
        self.is_divided = tree.of_splits(tree.splits.divisions.sizes > 0, False)
        # The values of all attributes stand end to end, so that one look-up translates many.
        shared_starts, self._starts = (
            np.cumsum(each.branch_counts) - each.branch_counts for each in (schema, tree.schema)
        )
        own = zip(tree.schema.attributes, attributes, strict=True)
        self._shared = np.concatenate([_codes(each, schema.attributes[at]) for each, at in own])
        self.own_codes = np.full(schema.branch_counts.sum(), NONE)
        indices = np.repeat(shared_starts[attributes], tree.schema.branch_counts) + self._shared
        self.own_codes[indices] = ranges(0, tree.schema.branch_counts)
        self._value_counts = schema.branch_counts

    def shared_codes(self, nodes: Ints | int, codes: Ints) -> Ints:
        """Translate values of the attributes that these nodes split on."""
        return self._shared[self._starts[self.tree.stored.split[nodes]] + codes]

    def branches_by_value(self, node: int) -> dict[int, int]:
        """Give the branch of each value that is in one of a node's sets, or has samples there."""
        tree, split = self.tree, self.tree.split_rows.item(node)
        if self.is_divided[node]:
            sets = tree.splits.divisions.sets(split)
            own = {code: branch for branch, codes in enumerate(sets) for code in codes}
        else:
            children = slice(*tree.first_child[node : node + 2])
            own = {code: code for code in tree.stored.branch[children].tolist()}
        values = self.shared_codes(node, np.fromiter(own, np.int64)).tolist()
        branches = dict(zip(values, own.values(), strict=True))
        if (unseen := tree.splits.unseen_branch.item(split)) == NONE:
            return branches
        return dict.fromkeys(range(self._value_counts[self.splits[node]]), unseen) | branches

    def follow(self, parents: Ints, branches: Ints) -> PairedNodes:
        children = self.tree.children(parents, branches)
        is_empty = (children == NONE) & (branches != NONE)
        return PairedNodes(np.where(is_empty, parents, children), branches, children != NONE)


def _codes(own: Attribute, shared: Attribute) -> Ints:
    codes = {value: at for at, value in enumerate(shared.values or _SIDES_OF_A_THRESHOLD)}
    return np.array([codes[value] for value in own.values or _SIDES_OF_A_THRESHOLD])


@dataclass(frozen=True, eq=False)
class Pairs(Records):
    """Pairs are in level order, and siblings in the new tree's order with the removed ones last."""

    parent: Ints
    old: PairedNodes
    new: PairedNodes
    kind: Ints
    """The kind says how the two decisions differ, or is NONE."""


class Alignment:
    """An alignment pairs the nodes, but for branches that are empty and alike in both trees."""

    def __init__(self, old: Tree, new: Tree) -> None:
        self.schema, old_attributes = _shared_schema(old.schema, new.schema)
        self.old = Side(old, new, self.schema, old_attributes)
        self.new = Side(new, old, self.schema, list(range(len(new.schema.names))))
        self._spread = sqrt(max(old.root.impurity, new.root.impurity))
        self.pairs = pairs = Pairs.join(list(self._pair_levels()))
        self.sides = (self.old, pairs.old), (self.new, pairs.new)
        self.first_child = shape.first_children(pairs.parent)
        self.levels = shape.levels_of(self.first_child)
        self.weights = np.maximum(
            pairs.old.of(old.statistics.weight, 0), pairs.new.of(new.statistics.weight, 0)
        )

    def differ(self, was: Array, now: Array) -> Flags:
        """Classes differ if they are not equal, and numbers if by more than noise."""
        if self.schema.classes:
            return np.asarray(was != now)
        sizes = np.maximum(np.abs(was), np.abs(now)) + self._spread
        return np.asarray(np.abs(now - was) > _NOISE_IN_A_MEAN * sizes)

    def gather_up(self, values: Array, combine: np.ufunc = np.add) -> Array:
        return shape.gather_up(values, self.pairs.parent, self.levels, combine)

    def predicts_alike(self) -> Flags:
        """Flag the pairs whose subtrees decide alike, even on a value that is in neither set."""
        old, new = self.pairs.old, self.pairs.new
        answers_differ = self._answers_differ(old.index, new.index)
        differs = (self.pairs.kind != NONE) | (self._is_divided(old, new) & answers_differ)
        return ~self.gather_up(differs, np.logical_or)

    def in_preorder(self, chosen: Ints) -> Ints:
        """Sort pairs as the new tree is numbered."""
        parents, sizes = self.pairs.parent, self.gather_up(np.ones(len(self.pairs), np.int64))
        earlier = np.cumsum(sizes) - sizes
        numbers = 1 + earlier - earlier[self.first_child[parents.clip(0)].clip(max=len(sizes) - 1)]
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

    def _pair_levels(self) -> Iterator[Pairs]:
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
            yield Pairs(parents, old, new, kinds)
            old, new = (
                self.old.follow(old.index[above], was),
                self.new.follow(new.index[above], now),
            )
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
            new_answer: (now == NONE) & self._answers_differ(old.index, new.index),
        }
        return np.select(list(tests.values()), [kind.code for kind in tests], NONE)

    def _by_value(self, pairs: Ints, old: PairedNodes, new: PairedNodes) -> Ints:
        """Match branches by value or by side of a threshold, as rows of (pair, old, new)."""
        counts, width = self.schema.branch_counts, self.schema.most_branches
        starts, splits = np.cumsum(counts) - counts, self.new.splits[new.index[pairs]]
        is_unshared = (self.old.own_codes == NONE) | (self.new.own_codes == NONE)
        # An empty branch answers as its parent does, so it can differ only where that does.
        needs_all = self._answers_differ(old.index[pairs], new.index[pairs])
        needs_all |= np.logical_or.reduceat(is_unshared, starts)[splits]
        lengths = counts[splits] * needs_all
        keys = [owners(lengths) * width + ranges(0, lengths)]
        for side, nodes in (self.old, old.index[pairs]), (self.new, new.index[pairs]):
            eldest = side.tree.first_child[nodes]
            lengths = side.tree.first_child[nodes + 1] - eldest
            above, branches = owners(lengths), side.tree.stored.branch[ranges(eldest, lengths)]
            keys.append(above * width + side.shared_codes(nodes[above], branches))
        above, values = np.divmod(tally(np.concatenate(keys))[0], width)
        was, now = (side.own_codes[starts[splits[above]] + values] for side in (self.old, self.new))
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

    def _answers_differ(self, old: Ints, new: Ints) -> Flags:
        return self.differ(self.old.answers[old], self.new.answers[new])
