"""A diff compares two trees. Each of its parts is worked out when it is first asked for."""

from dataclasses import dataclass
from functools import cached_property
from math import isclose
from typing import Any, cast

import numpy as np

from treeviz.analyse.diff.alignment import KINDS, Alignment, Kind, PairedNodes, align, match_sets
from treeviz.analyse.diff.rules import Disagreement, Rule, disagreement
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
from treeviz.tree.records import NONE
from treeviz.tree.ties import TOLERANCE, ranked, variance_tolerance
from treeviz.tree.tree import Node, Tree

_MAIN_SPLITS = 30


# A rival that wins this often, for each win of the chosen attribute, is a near one.
_NEAR = 0.2


@dataclass(frozen=True)
class Resampling:
    """The share of resamples that each of the two attributes wins, in each table."""

    old: dict[str, float]
    new: dict[str, float]
    is_near: bool


def resampling(old: Node, new: Node) -> Resampling | None:
    """None unless both trees have their tables, and both splits were won on their scores."""
    from treeviz.analyse.stability import win_shares

    was, now = old.split, new.split
    if was is None or now is None or was == now:
        return None
    if not all(_can_resample(node) and {was, now} <= node.gains.keys() for node in (old, new)):
        return None
    before, after = (
        {name: shares[name] for name in (was, now)}
        for shares in win_shares([old]) + win_shares([new])
    )
    is_near = _is_near(before[now], before[was]) or _is_near(after[was], after[now])
    return Resampling(before, after, is_near)


def _can_resample(node: Node) -> bool:
    return node.tree.table is not None and not (node.is_forced or node.tree.growth.imported_from)


def _is_near(rival: float, chosen: float) -> bool:
    return rival > 0 and rival >= _NEAR * chosen


@dataclass(frozen=True)
class Flip:
    id: str
    old: str | float
    new: str | float
    table: str
    """The side whose table the ID is from: "new", or "old" for a sample that is only there."""

    @property
    def shift(self) -> float | None:
        """How far a predicted number moved."""
        return shift_of(self.old, self.new)


@dataclass(frozen=True, eq=False, repr=False)
class Diff:
    old: Tree
    new: Tree
    names: tuple[str, str] | None = None
    """Of the two files, where both sides came from one."""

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
        """In the order of the new tree."""
        pairs = self.alignment.in_preorder(np.flatnonzero(self.kinds != NONE))
        return [Change(self, pair) for pair in pairs.tolist()]

    @property
    def counts(self) -> dict[Kind, int]:
        """How many changes there are of each kind that occurs."""
        counts = np.bincount(self.kinds + 1, minlength=len(KINDS) + 1)[1:].tolist()
        return {kind: count for kind, count in zip(KINDS, counts, strict=True) if count}

    @cached_property
    def flips(self) -> list[Flip]:
        """The samples whose prediction differs."""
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
        """How many samples could not be put to the other tree, for want of their cells."""
        # Like decisions can still flip a row whose missing values blend the branches.
        may_flip = self.old.spreads or self.new.spreads or not self.alignment.predicts_alike[0]
        return self.flipped[1] if may_flip else 0

    @property
    def rules(self) -> list[Rule]:
        """Where the trees disagree on complete rows, the heaviest first."""
        return self.disagreement.rules

    @cached_property
    def disagreement(self) -> Disagreement:
        flips, unchecked = self.flipped
        is_none_checked = unchecked == len(self.old.samples) + len(self.new.samples)
        must_estimate = is_none_checked and not self.shared_samples.has_ids
        return disagreement(self.alignment, None if must_estimate else flips)

    @cached_property
    def differences(self) -> list[Difference]:
        """In the columns, the classes and the options."""
        return differences(self.vocabulary)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.old, self.new)

    @cached_property
    def alignment(self) -> Alignment:
        return align(self.vocabulary)

    @cached_property
    def shared_samples(self) -> SharedSamples:
        return SharedSamples(self.vocabulary)

    @cached_property
    def movements(self) -> Movements:
        return movements(self.alignment, self.shared_samples)

    @cached_property
    def flipped(self) -> tuple[Flips, int]:
        return find_flips(self.vocabulary, self.shared_samples)

    @cached_property
    def resamplings(self) -> dict[int, Resampling | None]:
        """By pair: those that have been asked for, since each takes a hundred scorings."""
        return {}

    @cached_property
    def main_splits(self) -> set[int]:
        """The changed splits that are worth resampling where every change is shown."""
        pairs = np.flatnonzero(self.alignment.pairs.kind == Kind.SPLIT.code)
        return set(self.heaviest(pairs)[:_MAIN_SPLITS].tolist())

    def heaviest(self, pairs: Ints) -> Ints:
        """The pairs, with the heaviest first."""
        weights = self.alignment.weights[pairs].tolist()
        return pairs[ranked(weights)]

    @cached_property
    def kinds(self) -> Ints:
        """Per pair: its kind of change, or NONE."""
        kinds = self.alignment.pairs.kind
        has_other_numbers = self.movements.holds_others | self._has_other_measures()
        return np.where((kinds == NONE) & has_other_numbers, Kind.NUMBERS.code, kinds)

    def _has_other_measures(self) -> Flags:
        """Per pair: whether a gain differs or, for a numeric target, the mean or the variance."""
        (before, old), (after, new) = sides = self.alignment.sides
        tolerances = np.full(len(self.alignment), TOLERANCE)
        differs = np.zeros(len(self.alignment), dtype=bool)
        if self.vocabulary.is_regression:
            means = before.predictions[old.index], after.predictions[new.index]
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
"""A sample's old and new class, or number."""


def node_at(tree: Tree, nodes: PairedNodes, pair: int) -> Node | None:
    index, branch = nodes.index.item(pair), nodes.empty_branch.item(pair)
    return None if index == NONE else Node(tree, index, None if branch == NONE else branch)


def division_of(node: Node) -> list[tuple[str, ...]] | None:
    """The values on each branch, of a split between two sets."""
    if node.split is None or not node.tree.splits.divisions.sizes[node.tree.split_rows[node.index]]:
        return None
    return [cast(tuple[str, ...], node.branch_condition(branch).value) for branch in (0, 1)]


@dataclass(frozen=True, repr=False)
class Change:
    diff: Diff
    pair: int

    def __repr__(self) -> str:
        return f"<Change {self.kind} at {' and '.join(map(str, self.path)) or 'the root'}>"

    @property
    def kind(self) -> Kind:
        return KINDS[self.diff.kinds.item(self.pair)]

    @cached_property
    def old(self) -> Node | None:
        return node_at(self.diff.old, self.diff.alignment.old, self.pair)

    @cached_property
    def new(self) -> Node | None:
        return node_at(self.diff.new, self.diff.alignment.new, self.pair)

    @property
    def node(self) -> Node:
        """The new tree's node, or the old tree's for a removed branch."""
        node = self.new or self.old
        assert node is not None
        return node

    @property
    def path(self) -> tuple[Condition, ...]:
        return self.node.path

    @property
    def shift(self) -> float | None:
        """How far the node's mean moved, where the target is a number."""
        return shift_of(self.old.prediction, self.new.prediction) if self.old and self.new else None

    @property
    def moved_values(self) -> list[str]:
        """Of a changed division: the values that go another way."""
        if self.kind != Kind.DIVISION or self.old is None or self.new is None:
            return []
        vocabulary = self.diff.vocabulary
        match = match_sets(vocabulary, self.old.index, self.new.index)
        values = vocabulary.attributes[vocabulary.new.splits[self.new.index]].values
        assert match is not None and values is not None
        return [values[code] for code in sorted(match.moved)]

    @property
    def resampling(self) -> Resampling | None:
        """Of a changed split between two tables: how often each attribute wins a resample."""
        if self.kind != Kind.SPLIT or self.old is None or self.new is None:
            return None
        known = self.diff.resamplings
        if self.pair not in known:
            known[self.pair] = resampling(self.old, self.new)
        return known[self.pair]

    @property
    def ties(self) -> list[bool]:
        """Of a changed split: whether the two attributes tie in the old tree, and in the new."""
        nodes = [node for node in (self.old, self.new) if node]
        chosen = {node.split for node in nodes}
        tied = ({each.attribute for each in node.candidates if each.tied} for node in nodes)
        return [len(chosen) > 1 and chosen <= names for names in tied]

    @property
    def is_tie(self) -> bool:
        """Whether both choices tie in both trees, so that only the tie-break differs."""
        old, new = self.old, self.new
        if old is None or new is None:
            return False
        if self.kind == Kind.SPLIT:
            return all(self.ties)
        if self.kind != Kind.LABEL:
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
        """In the old table."""
        rows = self.diff.shared_samples.old_rows_of(self._movers.sample[self._movers.new == 0])
        rows.sort()
        return rows

    @property
    def reclassed_rows(self) -> dict[Targets, list[int]]:
        """Rows of the new table, by their old and new class or number."""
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
        """The IDs of the samples that are new here, unless they are new at the parent too."""
        return self.diff.new.samples.ids_of(self.entered_rows)

    @property
    def left(self) -> list[str]:
        return self.diff.old.samples.ids_of(self.left_rows)

    @property
    def reclassed(self) -> dict[str, Targets]:
        """The old and new target of each sample whose target changed. Only the root has any."""
        ids = self.diff.new.samples.ids
        return {ids[row]: targets for targets, rows in self.reclassed_rows.items() for row in rows}
