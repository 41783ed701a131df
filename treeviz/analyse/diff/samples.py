"""Which pairs of nodes hold other samples, and which samples entered, left or changed class."""

from dataclasses import dataclass
from functools import cached_property
from itertools import repeat

import numpy as np

from treeviz.analyse.diff.alignment import Alignment, Places
from treeviz.analyse.diff.vocabulary import Side, Vocabulary
from treeviz.base.segments import Flags, Floats, Ints, find, stable_sort, starts_of
from treeviz.table.schema import INDEX_NAME
from treeviz.tree.columns import NONE, Columns
from treeviz.tree.ties import TOLERANCE
from treeviz.tree.tree import Tree


def _only_counts(tree: Tree) -> bool:
    """Whether the IDs are the 0, 1, 2 that pandas writes for a frame with no index of its own."""
    ids = tree.samples.ids
    return tree.schema.id_column == INDEX_NAME and ids.tolist() == list(map(str, range(len(ids))))


class Roster:
    """The samples of both trees, numbered together: the new tree's, then the old tree's others."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._old, self._new = vocabulary.old.tree, vocabulary.new.tree
        trees = self._old, self._new
        self.has_ids = all(t.schema.id_column for t in trees) and not all(map(_only_counts, trees))

    @cached_property
    def new_rows(self) -> Ints:
        """Each old sample's row in the new table, or NONE."""
        old, new = self._old.samples.ids, self._new.samples.ids
        if not self.has_ids:
            return np.full(len(old), NONE)
        if np.array_equal(old, new):
            return np.arange(len(old))
        rows = dict(zip(new.tolist(), range(len(new)), strict=True))
        return np.fromiter(map(rows.get, old.tolist(), repeat(NONE)), np.int64, len(old))

    @cached_property
    def old_rows(self) -> Ints:
        """Each new sample's row in the old table, or NONE."""
        rows, shared = np.full(len(self._new.samples), NONE), np.flatnonzero(self.new_rows != NONE)
        rows[self.new_rows[shared]] = shared
        return rows

    @property
    def old_members(self) -> Ints:
        others = len(self._new.samples) + np.arange(len(self._old.samples))
        return np.where(self.new_rows == NONE, others, self.new_rows)

    def old_rows_of(self, members: Ints) -> Ints:
        count = len(self._new.samples)
        return np.where(members < count, self.old_rows.take(members, mode="clip"), members - count)


@dataclass(frozen=True, eq=False)
class Holdings(Columns):
    """How much of a member each tree has at a pair. Without IDs, a member is a whole class."""

    pair: Ints
    member: Ints
    old: Floats
    new: Floats

    @property
    def differ(self) -> Flags:
        return np.abs(self.old - self.new) > TOLERANCE * np.maximum(self.old, self.new)

    def summed(self, member_count: int) -> "Holdings":
        keys, order = stable_sort(self.pair * member_count + self.member)
        starts = starts_of(keys)
        sums = (np.add.reduceat(weights[order], starts) for weights in (self.old, self.new))
        return Holdings(*np.divmod(keys[starts], member_count), *sums)


@dataclass(frozen=True, eq=False)
class Movements:
    holds_others: Flags
    """Per pair: whether its samples, their classes or their weights differ."""
    movers: Holdings
    """By pair: the samples whose difference begins there. Empty without IDs."""

    @cached_property
    def has_movers(self) -> Flags:
        return np.bincount(self.movers.pair, minlength=len(self.holds_others)) > 0

    def at(self, pair: int) -> Holdings:
        start, stop = np.searchsorted(self.movers.pair, (pair, pair + 1))
        return self.movers.take(slice(start, stop))


def movements(alignment: Alignment, roster: Roster) -> Movements:
    """Carry the samples that differ from the leaves to the root, where moves cancel out."""
    at_ends, is_reclassed = _holdings_at_ends(alignment, roster)
    count, parents = len(is_reclassed), alignment.pairs.parent
    matters = is_reclassed.copy()
    matters[at_ends.member[at_ends.differ]] = True
    at_ends = at_ends.take(matters[at_ends.member])
    holds_others = np.zeros(len(alignment), dtype=bool)
    below, movers = at_ends.take(slice(0)), []
    for level in reversed(alignment.levels):
        ending = at_ends.take(slice(*np.searchsorted(at_ends.pair, (level.start, level.stop))))
        lifted = Holdings(parents[below.pair], below.member, below.old, below.new)
        here = Holdings.join([ending, lifted]).summed(count)
        holds_others[here.pair[here.differ | is_reclassed[here.member]]] = True
        if roster.has_ids:
            below = below.take((below.old == 0) | (below.new == 0))
            above = find(
                here.pair * count + here.member, parents[below.pair] * count + below.member
            )
            movers.append(below.take((here.old[above] > 0) & (here.new[above] > 0)))
        below = here
    at_root = (below.old == 0) | (below.new == 0) | is_reclassed[below.member]
    movers.append(below.take(at_root & roster.has_ids))
    return Movements(holds_others, Holdings.join(movers[::-1]))


def _holdings_at_ends(alignment: Alignment, roster: Roster) -> tuple[Holdings, Flags]:
    """Each member at the pairs where the alignment ends, and whether its class changed."""
    old, new = alignment.vocabulary.old, alignment.vocabulary.new
    members = [side.classes[side.tree.samples.classes] for side in (old, new)]
    is_reclassed = np.zeros(len(alignment.vocabulary.classes), dtype=bool)
    if roster.has_ids:
        is_reclassed = np.zeros(len(members[0]) + len(members[1]), dtype=bool)
        rows = roster.old_rows
        is_reclassed[: len(rows)] = (rows != NONE) & (members[0][rows] != members[1])
        members = [roster.old_members, np.arange(len(rows))]
    parts = []
    for (side, places), member in zip(alignment.sides, members, strict=True):
        entries = side.tree.leaf_entries
        pairs = _covering_pairs(side, places)[entries.node]
        weights = entries.weight * (side is old), entries.weight * (side is new)
        parts.append(Holdings(pairs, member[entries.row], *weights))
    return Holdings.join(parts).summed(len(is_reclassed)), is_reclassed


def _covering_pairs(side: Side, places: Places) -> Ints:
    """Per stored node: its own pair, or that of its nearest ancestor that has one."""
    tree, stored = side.tree, np.flatnonzero(places.is_stored)
    pairs = np.full(len(tree.stored), NONE)
    pairs[places.index[stored]] = stored
    return tree.inherited(pairs, pairs != NONE)
