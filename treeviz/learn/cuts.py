"""Cutting a line of items in two: entries or values, in some order, with a segment a candidate."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np

from treeviz.base.segments import Array, Flags, Floats, Ints, accumulated
from treeviz.learn.trial import Batch, Outcome
from treeviz.tree.impurity import Impurity, x_log_x
from treeviz.tree.ties import reaches


@dataclass(frozen=True)
class Sides:
    """A total on each side of the cut that follows each item."""

    left: Floats
    right: Floats

    @classmethod
    def of(cls, wholes: Ints, lengths: Ints, units: Floats, alike: bool = False) -> "Sides":
        """From each item's whole units. Rows are `alike` if their segments have the same sums."""
        # This may overflow, which leaves the differences right.
        running = accumulated(wholes)
        after = (running[:1] if alike else running).take(np.cumsum(lengths) - 1, axis=-1)
        before = np.zeros_like(after)
        before[..., 1:] = after[..., :-1]
        right = (np.repeat(after, lengths, axis=-1) - running).astype(float)
        running -= np.repeat(before, lengths, axis=-1)
        left = running.astype(float)
        left *= units
        right *= units
        return cls(left, right)

    @cached_property
    def terms(self) -> Floats:
        return x_log_x(self.left) + x_log_x(self.right)

    def masses(self, impurity: Impurity, amounts: list["Sides"]) -> Floats:
        """Of both sides together, where these are the weights."""
        left = impurity.mass(self.left, _added(impurity.term(each.left) for each in amounts))
        left += impurity.mass(self.right, _added(impurity.term(each.right) for each in amounts))
        return left


@dataclass(frozen=True)
class Cuts:
    """Arrays are rows x items, or one row that holds for all."""

    lengths: Ints
    is_cut: Flags
    """Whether a split may fall between this item and the next."""
    masses: dict[Impurity, Floats]
    """The two branches', but for a constant per segment. After its last item, it is whole."""
    sides: Sides
    """The two branches' weights."""
    counts: Sides | None = None
    """The two branches' numbers of samples, where those are not their weights."""

    @classmethod
    def of(cls, batch: Batch, totals: Sides, lengths: Ints, is_cut: Flags) -> "Cuts":
        """One row, from the batch's totals x items."""
        left, right = (batch.weights_and_amounts(side) for side in (totals.left, totals.right))
        masses = {
            impurity: _added(
                impurity.mass(weights, impurity.term(amounts).sum(axis=0, keepdims=True))
                for weights, amounts in (left, right)
            )
            for impurity in batch.impurities
        }
        return cls(lengths, is_cut[None, :], masses, Sides(left[0][None, :], right[0][None, :]))

    @cached_property
    def _ends(self) -> Ints:
        return np.cumsum(self.lengths) - 1

    @cached_property
    def _starts(self) -> Ints:
        return self._ends + 1 - self.lengths

    @cached_property
    def known(self) -> Floats:
        """Each segment's weight."""
        return self.sides.left.take(self._ends, axis=1)

    @property
    def known_count(self) -> Floats:
        return (self.counts or self.sides).left.take(self._ends, axis=1)

    def allowed(self, least_side: Floats | float) -> Flags:
        """The cuts that leave enough weight on both sides."""
        if isinstance(least_side, np.ndarray):
            least_side = np.repeat(least_side, self.lengths, axis=-1)
        elif not least_side:
            return self.is_cut
        sides = self.counts or self.sides
        return self.is_cut & reaches(np.minimum(sides.left, sides.right), least_side)

    def count(self, flags: Flags) -> Ints:
        return np.add.reduceat(flags, self._starts, axis=1, dtype=np.int64)

    def best(self, is_allowed: Flags, tolerances: Floats) -> Ints:
        """The flat position of the first cut that ties for the least mass, in each segment.

        A segment with no allowed cut gives the best of the others, to show what was lost.
        """
        is_tried, lengths, starts = self.is_cut, self.lengths, self._starts
        if is_allowed is not is_tried:
            has_allowed = np.logical_or.reduceat(is_allowed, starts, axis=1)
            is_tried = is_allowed | (is_tried & np.repeat(~has_allowed, lengths, axis=1))
        masses = np.where(is_tried, next(iter(self.masses.values())), np.inf)
        least = np.minimum.reduceat(masses, starts, axis=1)
        near = np.flatnonzero(masses <= np.repeat(least + tolerances, lengths, axis=1))
        if len(near) == least.size:
            return near.reshape(least.shape)
        row_starts = np.arange(len(masses))[:, None] * masses.shape[1]
        return near[np.searchsorted(near, row_starts + starts)]

    def outcome(self, best: Ints, is_allowed: Flags) -> Outcome:
        in_row = best - np.arange(len(best))[:, None] * self.is_cut.shape[1]

        def at_best(values: Array) -> Array:
            return values.take(best if len(values) > 1 else in_row)

        return Outcome(
            at_best(self.is_cut),
            at_best(is_allowed),
            {each: m.take(self._ends, axis=1) - at_best(m) for each, m in self.masses.items()},
            x_log_x(at_best(self.sides.left)) + x_log_x(at_best(self.sides.right)),
            self.known,
        )


def _added(parts: Iterable[Floats]) -> Floats:
    return reduce(np.add, parts)
