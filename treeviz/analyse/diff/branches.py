"""Which branch of the old split stands for which of the new, where both test one attribute."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from treeviz.analyse.diff.vocabulary import Side, Vocabulary
from treeviz.base.segments import Ints, owners, ranges, tally
from treeviz.tree.records import NONE, Records


@dataclass(frozen=True, eq=False)
class BranchPairs(Records):
    parent: Ints
    old: Ints
    """A branch, or NONE where only the other tree has it."""
    new: Ints


class SetMatch(NamedTuple):
    """The branches of two splits, of which one at least is between two sets of values."""

    branches: list[tuple[int, int]]
    moved: frozenset[int]
    """The shared values that go another way."""


def match_sets(vocabulary: Vocabulary, old: int, new: int) -> SetMatch | None:
    """Each set goes with the one that shares more of its values. None unless both split in two."""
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
    """By value, or by side of a threshold. Branches that must be empty and alike are left out."""
    before, after = vocabulary.old, vocabulary.new
    splits, width = after.splits[new], int(vocabulary.value_counts.max())
    # An empty branch predicts as its parent does, so it can differ only where that does.
    has_turned = vocabulary.differ(before.predictions[old], after.predictions[new])
    needs_all = vocabulary.is_lopsided[splits] | has_turned
    counts = np.where(needs_all, vocabulary.value_counts[splits], 0)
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
