"""A diff compares two trees. Each of its parts is worked out when it is first asked for."""

from dataclasses import dataclass
from functools import cached_property
from math import isclose
from typing import Any, cast

import numpy as np

from treeviz.analyse.diff.alignment import Alignment, ChangeKind, align, match_sets
from treeviz.analyse.diff.rules import DiffRule, Disagreement, disagreement
from treeviz.analyse.diff.samples import (
    Flips,
    Movements,
    SampleWeights,
    SharedSamples,
    find_flips,
    movements,
    shift_of,
)
from treeviz.analyse.diff.settings import Difference, differences
from treeviz.analyse.diff.vocabulary import Vocabulary
from treeviz.base.errors import TreevizError, quoted
from treeviz.base.segments import Flags, Ints
from treeviz.tree.condition import Condition
from treeviz.tree.model import Origin
from treeviz.tree.records import NONE
from treeviz.tree.ties import TOLERANCE, ranked, variance_tolerance
from treeviz.tree.tree import Node, Tree

_MAIN_SPLITS = 30


# It is a close call if a rival wins this often for each win of the chosen attribute.
_CLOSE_CALL = 0.2


@dataclass(frozen=True)
class Resampling:
    """Each of the two attributes wins this share of the resamples of each table."""

    old: dict[str, float]
    new: dict[str, float]
    is_near: bool
    """This is true if it was a close call in either table."""


def _resampling(old: Node, new: Node) -> Resampling | None:
    """Resampling needs both tables, and two splits that were won on their scores."""
    from treeviz.analyse.stability import win_shares

    was, now = old.split, new.split
    if was is None or now is None or was == now:
        return None
    for node in old, new:
        was_won = node.origin in (Origin.CHOSEN, Origin.RAISED)
        if not was_won or node.tree.table is None or not {was, now} <= node.gains.keys():
            return None
    before, after = (
        {name: shares[name] for name in (was, now)}
        for shares in win_shares([old]) + win_shares([new])
    )
    contests = (before[now], before[was]), (after[was], after[now])
    is_close = any(rival > 0 and rival >= _CLOSE_CALL * chosen for rival, chosen in contests)
    return Resampling(before, after, is_close)


@dataclass(frozen=True)
class Flip:
    id: str
    old: str | float
    new: str | float
    table: str
    """The ID is from this side's table: "new", or "old" for a sample that is only there."""

    @property
    def shift(self) -> float | None:
        """The shift is how far a predicted number moved."""
        return shift_of(self.old, self.new)


@dataclass(frozen=True, eq=False, repr=False)
class Diff:
    old: Tree
    new: Tree
    names: tuple[str, str] | None = None
    """These name the two files, where each side came from one."""

    def __post_init__(self) -> None:
        was, now = self.old.schema.target, self.new.schema.target
        if was != now:
            raise TreevizError(
                f"the trees predict different targets, {quoted(was)} and {quoted(now)}. "
                "Compare trees of one column, which --target names."
            )
        if self.old.schema.is_regression != self.new.schema.is_regression:
            raise TreevizError(
                f"one tree predicts {quoted(now)} as a number, and the other as classes. "
                "Grow both with --numeric, or both with --categorical, for that column."
            )

    def __repr__(self) -> str:
        counts = ", ".join(f"{count} {kind}" for kind, count in self.counts.items())
        return f"<Diff for {self.new.schema.target}: {counts or 'no changes'}>"

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        from treeviz.api.figures import notebook_display

        return notebook_display(self)

    @cached_property
    def changes(self) -> "list[Change]":
        """The changes come in the order of the new tree."""
        pairs = self.alignment.in_preorder(np.flatnonzero(self.kinds != NONE))
        return [Change(self, pair) for pair in pairs.tolist()]

    @property
    def counts(self) -> dict[ChangeKind, int]:
        """Each kind of change that occurs is counted."""
        counts = np.bincount(self.kinds + 1, minlength=len(ChangeKind) + 1)[1:].tolist()
        return {kind: count for kind, count in zip(ChangeKind, counts, strict=True) if count}

    def counts_below(self, pair: int) -> dict[ChangeKind, int]:
        """Each kind of change is counted in one pair's subtree."""
        flags = {kind: (self.kinds == kind.code).astype(np.int64) for kind in self.counts}
        counts = {kind: self.alignment.gather_up(each).item(pair) for kind, each in flags.items()}
        return {kind: count for kind, count in counts.items() if count}

    @cached_property
    def flips(self) -> list[Flip]:
        """A flip is a sample that the two trees predict differently."""
        flips, named = self.flipped[0], self.vocabulary.prediction
        ids = self.new.samples.ids_of(flips.row[~flips.is_old_row])
        ids += self.old.samples.ids_of(flips.row[flips.is_old_row])
        columns = flips.old.tolist(), flips.new.tolist(), flips.is_old_row.tolist()
        return [
            Flip(sample, named(was), named(now), "old" if is_old else "new")
            for sample, was, now, is_old in zip(ids, *columns, strict=True)
        ]

    @property
    def unchecked(self) -> int:
        """This many samples could not be put to the other tree, for want of their cells."""
        # Like decisions can still flip a row whose missing values blend the branches.
        may_flip = self.old.spreads or self.new.spreads or not self.alignment.predicts_alike[0]
        return self.flipped[1] if may_flip else 0

    @property
    def rules(self) -> list[DiffRule]:
        """The rules say where the trees disagree on complete rows. The heaviest comes first."""
        return self.disagreement.rules

    @cached_property
    def disagreement(self) -> Disagreement:
        flips, unchecked = self.flipped
        is_none_checked = unchecked == len(self.old.samples) + len(self.new.samples)
        must_estimate = is_none_checked and not self.shared_samples.has_ids
        return disagreement(self.alignment, None if must_estimate else flips)

    @cached_property
    def differences(self) -> list[Difference]:
        """The trees may differ in their columns, their classes and their options."""
        return differences(self.vocabulary)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.old, self.new)

    @cached_property
    def alignment(self) -> Alignment:
        return align(self.vocabulary)

    @cached_property
    def shared_samples(self) -> SharedSamples:
        return SharedSamples(self.old, self.new)

    @cached_property
    def movements(self) -> Movements:
        return movements(self.alignment, self.shared_samples)

    @cached_property
    def flipped(self) -> tuple[Flips, int]:
        return find_flips(self.vocabulary, self.shared_samples)

    @cached_property
    def resamplings(self) -> dict[int, Resampling | None]:
        """Each pair's resampling is kept once it is asked for, as it takes a hundred scorings."""
        return {}

    @cached_property
    def main_splits(self) -> set[int]:
        """These changed splits are worth resampling where every change is shown."""
        pairs = np.flatnonzero(self.alignment.pairs.kind == ChangeKind.SPLIT.code)
        return set(self.heaviest(pairs)[:_MAIN_SPLITS].tolist())

    def heaviest(self, pairs: Ints) -> Ints:
        """Sort pairs with the heaviest first."""
        return pairs[ranked(self.alignment.weights[pairs].tolist())]

    @cached_property
    def kinds(self) -> Ints:
        """Each pair has the code of a kind of change, or NONE."""
        kinds = self.alignment.pairs.kind
        has_other_numbers = self.movements.holds_others | self._has_other_measures()
        return np.where((kinds == NONE) & has_other_numbers, ChangeKind.NUMBERS.code, kinds)

    def _has_other_measures(self) -> Flags:
        """Flag the pairs where a gain differs or, for a numeric target, the mean or variance."""
        (before, old), (after, new) = sides = self.alignment.sides
        tolerances = np.full(len(self.alignment), TOLERANCE)
        differs = np.zeros(len(self.alignment), dtype=bool)
        if self.new.schema.is_regression:
            means = before.means[old.index], after.means[new.index]
            was, now = (nodes.of(side.tree.statistics.variance, 0) for side, nodes in sides)
            tolerances = variance_tolerance(means[1], np.maximum(was, now))
            differs = self.vocabulary.differ(*means) | (np.abs(now - was) > tolerances)
        rows = [nodes.of(side.tree.score_rows, NONE) for side, nodes in sides]
        both = np.flatnonzero((rows[0] != NONE) & (rows[1] != NONE))
        gains = np.full((2, len(both), len(self.vocabulary.attributes)), np.nan)
        for at, (side, _) in enumerate(sides):
            gains[at][:, side.attributes] = side.tree.scores.gain[rows[at][both]]
        are_equal = np.isclose(gains[0], gains[1], 0, tolerances[both, None], equal_nan=True)
        differs[both] |= ~are_equal.all(axis=1)
        return differs


Targets = tuple[str | float, str | float]
"""These are a sample's old and new class, or number."""


def division_of(node: Node) -> list[tuple[str, ...]] | None:
    """A split between two sets has these values on each branch."""
    if node.split is None or not node.tree.splits.divisions.sizes[node.tree.split_rows[node.index]]:
        return None
    return [cast(tuple[str, ...], node.branch_condition(branch).value) for branch in (0, 1)]


@dataclass(frozen=True, repr=False)
class Change:
    """A change is a light view into a Diff's arrays, at one pair of nodes."""

    diff: Diff
    pair: int

    def __repr__(self) -> str:
        return f"<Change {self.kind} at {' and '.join(map(str, self.path)) or 'the root'}>"

    @property
    def kind(self) -> ChangeKind:
        return list(ChangeKind)[self.diff.kinds.item(self.pair)]

    @cached_property
    def old(self) -> Node | None:
        return self.diff.alignment.old.node(self.diff.old, self.pair)

    @cached_property
    def new(self) -> Node | None:
        return self.diff.alignment.new.node(self.diff.new, self.pair)

    @property
    def node(self) -> Node:
        """This is the new tree's node, or the old tree's for a removed branch."""
        node = self.new or self.old
        assert node is not None
        return node

    @property
    def path(self) -> tuple[Condition, ...]:
        return self.node.path

    @property
    def shift(self) -> float | None:
        """The shift is how far the node's mean moved, where the target is a number."""
        return shift_of(self.old.prediction, self.new.prediction) if self.old and self.new else None

    @property
    def moved_values(self) -> list[str]:
        """These values of a changed division take another branch."""
        if self.kind != ChangeKind.DIVISION or self.old is None or self.new is None:
            return []
        vocabulary = self.diff.vocabulary
        match = match_sets(vocabulary, self.old.index, self.new.index)
        values = vocabulary.attributes[vocabulary.new.splits[self.new.index]].values
        assert match is not None and values is not None
        return [values[code] for code in sorted(match.moved)]

    @property
    def resampling(self) -> Resampling | None:
        """For a changed split, this says how often each attribute wins a resample."""
        if self.kind != ChangeKind.SPLIT or self.old is None or self.new is None:
            return None
        known = self.diff.resamplings
        if self.pair not in known:
            known[self.pair] = _resampling(self.old, self.new)
        return known[self.pair]

    @property
    def ties(self) -> list[bool]:
        """The two attributes of a changed split may tie in the old tree, and in the new."""
        nodes = [node for node in (self.old, self.new) if node]
        chosen = {node.split for node in nodes}
        tied = ({each.attribute for each in node.candidates if each.tied} for node in nodes)
        return [len(chosen) > 1 and chosen <= names for names in tied]

    @property
    def is_tie(self) -> bool:
        """A change is a tie if both choices tie in both trees, and only the tie-break differs."""
        old, new = self.old, self.new
        if old is None or new is None:
            return False
        if self.kind == ChangeKind.SPLIT:
            return all(self.ties)
        if self.kind != ChangeKind.LABEL:
            return False
        # An empty branch shares its parent's index, and takes its majority.
        counts = (Node(node.tree, node.index).counts for node in (old, new))
        return all(
            isclose(each.get(old.label, 0), each.get(new.label, 0), rel_tol=TOLERANCE)
            for each in counts
        )

    @cached_property
    def _movers(self) -> SampleWeights:
        return self.diff.movements.at(self.pair)

    @property
    def entered_rows(self) -> Ints:
        return self._movers.sample[self._movers.old == 0]

    @property
    def left_rows(self) -> Ints:
        """The samples that left have these rows in the old table."""
        rows = self.diff.shared_samples.old_rows_of(self._movers.sample[self._movers.new == 0])
        rows.sort()
        return rows

    @property
    def reclassed_rows(self) -> dict[Targets, list[int]]:
        """Rows of the new table are grouped by their old and new class or number."""
        vocabulary, movers = self.diff.vocabulary, self._movers
        rows = movers.sample[(movers.old > 0) & (movers.new > 0)]
        was = vocabulary.old.targets[self.diff.shared_samples.old_rows[rows]].tolist()
        now = vocabulary.new.targets[rows].tolist()
        groups: dict[Targets, list[int]] = {}
        for row, old, new in zip(rows.tolist(), was, now, strict=True):
            targets = vocabulary.prediction(old), vocabulary.prediction(new)
            groups.setdefault(targets, []).append(row)
        return groups

    @property
    def entered(self) -> list[str]:
        """These are the IDs of the samples that are new here, but not at the parent."""
        return self.diff.new.samples.ids_of(self.entered_rows)

    @property
    def left(self) -> list[str]:
        return self.diff.old.samples.ids_of(self.left_rows)

    @property
    def reclassed(self) -> dict[str, Targets]:
        """A sample whose target changed is listed at the root, with its old and new target."""
        ids = self.diff.new.samples.ids
        return {ids[row]: targets for targets, rows in self.reclassed_rows.items() for row in rows}
