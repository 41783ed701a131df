"""The comparison of two trees. Each part is worked out when it is first asked for."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from treeviz.analyse.diff.alignment import KINDS, Alignment, Kind, align
from treeviz.analyse.diff.change import Change
from treeviz.analyse.diff.flips import Flips, find_flips, shift_of
from treeviz.analyse.diff.resampling import Resampling
from treeviz.analyse.diff.rules import Disagreement, Rule, disagreement
from treeviz.analyse.diff.samples import Movements, SharedSamples, movements
from treeviz.analyse.diff.settings import Difference, differences
from treeviz.analyse.diff.vocabulary import Vocabulary
from treeviz.base.errors import TreevizError, quoted
from treeviz.base.segments import Flags, Ints
from treeviz.tree.records import NONE
from treeviz.tree.ties import TOLERANCE, ranked, variance_tolerance
from treeviz.tree.tree import Tree

_MAIN_SPLITS = 30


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
    def changes(self) -> list[Change]:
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
