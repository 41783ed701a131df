"""A Diff compares two trees, and a Change is a view of one pair of their nodes."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from treeviz.analyse.diff.alignment import Alignment, ChangeKind
from treeviz.analyse.diff.rules import DiffRule, Disagreement, Transition, disagreement
from treeviz.analyse.diff.samples import SampleWeights, SharedSamples
from treeviz.analyse.diff.settings import differences
from treeviz.analyse.diff.terms import in_same_terms
from treeviz.base.segments import Flags, Ints
from treeviz.tree.condition import Condition
from treeviz.tree.model import Origin
from treeviz.tree.node import Node
from treeviz.tree.records import NONE
from treeviz.tree.ties import TOLERANCE, ranked, variance_tolerance
from treeviz.tree.tree import Tree

_MAIN_SPLITS = 30
# It is a close call if a rival wins this often for each win of the chosen attribute.
_CLOSE_CALL = 0.2


class Resampling(NamedTuple):
    """Each of the two attributes wins this share of the resamples of each table."""

    old: dict[str, float]
    new: dict[str, float]
    is_near: bool
    """This is true if it was a close call in either table."""


@dataclass(frozen=True)
class Flip(Transition):
    id: str
    table: str
    """The ID is from this side's table: "new", or "old" for a sample that is only there."""


class Diff:
    def __init__(self, old: Tree, new: Tree, names: tuple[str, str] | None = None) -> None:
        """The `names` are those of the two files, where each side came from one."""
        self.old, self.new = in_same_terms(old, new)
        self.names = names
        self.differences = differences(self.old, self.new)
        # If the trees have no impurity in common, both are measured by their entropy.
        self.shares_an_impurity = old.criterion.impurity == new.criterion.impurity
        self.alignment = Alignment(self.old, self.new)
        self.samples = SharedSamples(self.alignment)
        holds_others, self.movers = self.samples.movements()
        kinds = self.alignment.kinds
        is_numbers = (kinds == NONE) & (holds_others | self._has_other_measures())
        self.kinds: Ints = np.where(is_numbers, ChangeKind.NUMBERS.code, kinds)
        self.resamplings: dict[int, Resampling] = {}

    def __repr__(self) -> str:
        counts = ", ".join(f"{count} {kind}" for kind, count in self.counts.items())
        return f"<Diff for {self.new.schema.target}: {counts or 'no changes'}>"

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        from treeviz.api.figures import notebook_display

        return notebook_display(self)

    @cached_property
    def changes(self) -> "list[Change]":
        return self.changes_at(np.flatnonzero(self.kinds != NONE))

    def changes_at(self, pairs: Ints) -> "list[Change]":
        """The changes come in the order of the new tree."""
        return [Change(self, pair) for pair in self.alignment.in_preorder(pairs).tolist()]

    @property
    def counts(self) -> dict[ChangeKind, int]:
        return self.counts_below(0)

    def counts_below(self, pair: int) -> dict[ChangeKind, int]:
        """Count each kind of change that occurs in one pair's subtree."""
        start, stop, kinds = pair, pair + 1, []
        while start < stop:
            kinds.append(self.kinds[start:stop])
            start, stop = self.alignment.first_child[[start, stop]]
        counts = np.bincount(np.concatenate(kinds) + 1)[1:].tolist()
        return {kind: count for kind, count in zip(ChangeKind, counts, strict=False) if count}

    @cached_property
    def flips(self) -> list[Flip]:
        """A flip is a sample that the two trees predict differently."""
        flips = self.samples.flips
        new_ids, old_ids = self.samples.ids_of(flips.sample)
        tables = ["new"] * len(new_ids) + ["old"] * len(old_ids)
        return list(map(Flip, flips.old.tolist(), flips.new.tolist(), new_ids + old_ids, tables))

    @property
    def unchecked(self) -> int:
        """This many samples could not be put to the other tree, for want of their cells."""
        # Like decisions can still flip a row whose missing values blend the branches.
        may_flip = self.old.spreads or self.new.spreads or not self.alignment.predicts_alike()[0]
        answers = self.samples.answers
        return round(answers.n_samples[~answers.is_checked].sum()) if may_flip else 0

    @property
    def rules(self) -> list[DiffRule]:
        """The rules say where the trees disagree on complete rows. The heaviest comes first."""
        return self.disagreement.rules

    @cached_property
    def disagreement(self) -> Disagreement:
        samples = self.samples
        is_estimated = not (samples.has_ids or samples.answers.is_checked.any())
        return disagreement(self.alignment, samples.flips, is_estimated)

    @cached_property
    def main_splits(self) -> set[int]:
        """These changed splits are worth resampling where every change is shown."""
        return set(self.heaviest(self.kinds == ChangeKind.SPLIT.code)[:_MAIN_SPLITS].tolist())

    def heaviest(self, is_chosen: Flags) -> Ints:
        """List some pairs, with the heaviest first."""
        return np.flatnonzero(is_chosen)[ranked(self.alignment.weights[is_chosen].tolist())]

    def _has_other_measures(self) -> Flags:
        """Flag the pairs where a gain differs or, for a numeric target, the mean or variance."""
        alignment, sides = self.alignment, self.alignment.sides
        tolerances = np.full(len(alignment.kinds), TOLERANCE)
        differs = np.zeros(len(alignment.kinds), dtype=bool)
        if self.new.schema.is_regression:
            # On other rows, the mean of a node's samples is not its answer.
            means = []
            for side in sides:
                own = side.tree.observed
                means.append(np.where(own.weight > 0, own.mean, side.answers)[side.nodes.index])
            was, now = (side.nodes.of(side.tree.observed.variance, 0) for side in sides)
            tolerances = variance_tolerance(means[1], np.maximum(was, now))
            differs = alignment.differ(*means) | (np.abs(now - was) > tolerances)
        rows = [side.nodes.of(side.tree.score_rows, NONE) for side in sides]
        both = np.flatnonzero((rows[0] != NONE) & (rows[1] != NONE))
        gains = np.full((2, len(both), len(alignment.schema.attributes)), np.nan)
        for at, side in enumerate(sides):
            gains[at][:, side.attributes] = side.tree.scores.gain[rows[at][both]]
        are_equal = np.isclose(gains[0], gains[1], 0, tolerances[both, None], equal_nan=True)
        differs[both] |= ~are_equal.all(axis=1)
        return differs


@dataclass(frozen=True, repr=False)
class Change:
    diff: Diff
    pair: int

    def __repr__(self) -> str:
        return f"<Change {self.kind} at {' and '.join(map(str, self.path)) or 'the root'}>"

    @property
    def kind(self) -> ChangeKind:
        return list(ChangeKind)[self.diff.kinds.item(self.pair)]

    @cached_property
    def old(self) -> Node | None:
        return self.diff.alignment.old.node(self.pair)

    @cached_property
    def new(self) -> Node | None:
        return self.diff.alignment.new.node(self.pair)

    @property
    def nodes(self) -> list[Node]:
        """These are the old node and the new, or the only one of an added or removed branch."""
        return [node for node in (self.old, self.new) if node]

    @property
    def path(self) -> tuple[Condition, ...]:
        return self.nodes[-1].path

    @property
    def transition(self) -> Transition:
        return Transition(self.nodes[0].prediction, self.nodes[-1].prediction)

    @property
    def shift(self) -> float | None:
        """The shift is how far the node's mean moved, where the target is a number."""
        return self.transition.shift if self.old and self.new else None

    @property
    def moved_values(self) -> list[str]:
        """These values of a changed division take another branch."""
        if self.kind != ChangeKind.DIVISION:
            return []
        alignment = self.diff.alignment
        old, new = (node.index for node in self.nodes)
        values = alignment.schema.attributes[alignment.new.splits[new]].values or ()
        return [values[code] for code in sorted(alignment.match_sets(old, new)[1])]

    @property
    def resampling(self) -> Resampling | None:
        """A changed split can be resampled if it was won on its score, in both tables."""
        from treeviz.analyse.stability import win_shares

        names, known = [node.split or "" for node in self.nodes], self.diff.resamplings
        if self.kind != ChangeKind.SPLIT or names[0] == names[1]:
            return None
        for node in self.nodes:
            was_won = node.origin in (Origin.CHOSEN, Origin.RAISED)
            if not was_won or node.tree.table is None or not set(names) <= node.gains.keys():
                return None
        if self.pair not in known:
            shares = (win_shares([node])[0] for node in self.nodes)
            old, new = ({name: each[name] for name in names} for each in shares)
            contests = (old[names[1]], old[names[0]]), (new[names[0]], new[names[1]])
            is_close = any(rival > 0 and rival >= _CLOSE_CALL * won for rival, won in contests)
            known[self.pair] = Resampling(old, new, is_close)
        return known[self.pair]

    @property
    def ties(self) -> list[bool]:
        """The two attributes of a changed split may tie in the old tree, and in the new."""
        chosen = {node.split for node in self.nodes}
        tied = ({each.attribute for each in node.candidates if each.tied} for node in self.nodes)
        return [len(chosen) > 1 and chosen <= names for names in tied]

    @property
    def is_tie(self) -> bool:
        """A change is a tie if both choices tie in both trees, and only the tie-break differs."""
        if self.kind != ChangeKind.LABEL:
            return self.kind == ChangeKind.SPLIT and all(self.ties)
        labels = {node.label for node in self.nodes}
        return all(labels <= _majority_classes(node) for node in self.nodes)

    @cached_property
    def _movers(self) -> SampleWeights:
        movers = self.diff.movers
        return movers[slice(*movers.pair.searchsorted((self.pair, self.pair + 1)))]

    @property
    def entered_rows(self) -> Ints:
        """These rows of the new table are new here, but not at the parent."""
        return self._movers.sample[self._movers.old == 0]

    @property
    def left_rows(self) -> Ints:
        return np.sort(self.diff.samples.old_rows[self._movers.sample[self._movers.new == 0]])

    @property
    def reclassed_rows(self) -> dict[Transition, list[int]]:
        """A row whose target changed is listed at the root, by its old and new target."""
        samples, reclassed = self.diff.samples, defaultdict(list)
        was, now = samples.targets
        for row in self._movers.sample[~self._movers.is_one_sided].tolist():
            reclassed[Transition(was.item(samples.old_rows[row]), now.item(row))].append(row)
        return reclassed

    @property
    def entered(self) -> list[str]:
        return self.diff.new.samples.ids_of(self.entered_rows)

    @property
    def left(self) -> list[str]:
        return self.diff.old.samples.ids_of(self.left_rows)

    @property
    def reclassed(self) -> dict[str, tuple[str | float, str | float]]:
        ids, groups = self.diff.new.samples.ids, self.reclassed_rows
        return {ids[row]: (each.old, each.new) for each, rows in groups.items() for row in rows}


def _majority_classes(node: Node) -> set[str]:
    """Name the classes that tie for the majority, unless the node keeps an answer regardless."""
    # An empty branch shares its parent's index, and takes its majority.
    weighted = node.tree.class_weighted[[node.index]]
    codes = [] if node.is_kept else weighted.classes.label[weighted.is_majority].tolist()
    return {node.tree.schema.classes[code] for code in codes}
