"""Trying numeric attributes: sweep a threshold through each node's rows in order of value.

Moving one row across the threshold changes only its own class's term, so one running total
scores every threshold, however many the classes.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from treeviz.base.segments import Array, Flags, Floats, Ints, lengths_of, running_totals
from treeviz.learn.trial import Batch, Outcome, best_cuts
from treeviz.table.schema import MISSING
from treeviz.tree.impurity import ENTROPY, GINI, VARIANCE, Impurity, x_log_x
from treeviz.tree.ties import reaches


def ranks_of(numbers: Floats) -> Ints:
    """Each value's place among the distinct values. Sorting these is faster than sorting floats."""
    order = np.argsort(numbers)
    in_order = numbers[order]
    steps = np.zeros(len(numbers), dtype=np.int32)
    steps[1:] = in_order[1:] != in_order[:-1]
    ranks = np.empty_like(steps)
    ranks[order] = np.cumsum(steps, out=steps)
    ranks[np.isnan(numbers)] = MISSING
    return ranks


def midpoints(low: Floats, high: Floats) -> tuple[Floats, Floats]:
    """Thresholds between neighbouring values, and the distance to the nearer one."""
    with np.errstate(all="ignore"):
        middle = low / 2 + high / 2
        # Without rounding, 0.36 and 0.403 give 0.38150000000000006, and a figure says 0.3815.
        scale = 10.0 ** (13 - np.floor(np.log10(np.maximum(np.abs(low), np.abs(high)))))
        rounded = np.round(middle * scale) / scale
        thresholds = np.where((low < rounded) & (rounded < high), rounded, middle)
        thresholds = np.where((low <= thresholds) & (thresholds < high), thresholds, low)
        return thresholds, np.minimum(thresholds - low, high - thresholds)


@dataclass(frozen=True)
class _Sides:
    """Weights on the two sides of a threshold that lies just after each entry."""

    own: Floats
    left: Floats
    right: Floats

    @classmethod
    def of(cls, weights: Floats, starts: Ints, lengths: Ints) -> "_Sides":
        left = running_totals(weights, starts, lengths)
        totals = np.repeat(left[:, starts + lengths - 1], lengths, axis=1)
        return cls(weights, left, np.maximum(totals - left, 0))

    @cached_property
    def terms(self) -> Floats:
        return x_log_x(self.left) + x_log_x(self.right)


@dataclass(frozen=True)
class _Groups:
    """The sides of each entry's own class, with the entries in order of class."""

    sides: _Sides
    group_starts: Ints
    units: Floats
    """Per entry, in the groups' order."""

    @cached_property
    def entropy_steps(self) -> Ints:
        """How each entry, in crossing, changes its class's terms on both sides together."""
        terms, starts = (self.sides.terms / self.units).astype(np.int64), self.group_starts
        steps = np.empty_like(terms)
        np.subtract(terms[:, 1:], terms[:, :-1], out=steps[:, 1:])
        # A group begins with all of its weight on the right, and ends with it all on the left.
        steps[:, starts] = (
            terms[:, starts] - terms[:, starts + lengths_of(starts, terms.shape[1]) - 1]
        )
        return steps

    @cached_property
    def gini_steps(self) -> tuple[Floats, Floats]:
        own, left, right = self.sides.own, self.sides.left, self.sides.right
        return own * (2 * left - own), own * (2 * right + own)


@dataclass(frozen=True)
class Sweep:
    """Attributes x entries, each node's entries in order of value, the missing ones first."""

    entries: Ints
    is_cut: Flags
    """Whether a threshold fits between this entry and the next."""
    masses: dict[Impurity, Floats]
    """The two branches', but for a constant per node. After its last entry, a node is whole."""
    sides: _Sides


@dataclass(frozen=True)
class BestThresholds:
    """Attributes x nodes."""

    outcome: Outcome
    below: Ints
    """The row just below the threshold."""
    above: Ints
    allowed: Ints | None
    """How many thresholds there were to choose from, where their sides must weigh enough."""


class ThresholdTrial:
    def __init__(self, batch: Batch, row_count: int) -> None:
        self._batch = batch
        self._frontier = frontier = batch.frontier
        self._ends = frontier.starts + frontier.lengths - 1
        self._entry_bits = len(frontier.rows).bit_length()
        self._rank_bits = row_count.bit_length()

    def best(self, sweep: Sweep, least_side: Floats | None) -> BestThresholds:
        batch, frontier, sides = self._batch, self._frontier, sweep.sides
        is_allowed = allowed = None
        if least_side is not None:
            least = np.repeat(least_side, frontier.lengths, axis=-1)
            is_allowed = sweep.is_cut & reaches(np.minimum(sides.left, sides.right), least)
            allowed = np.add.reduceat(is_allowed, frontier.starts, axis=1, dtype=np.int64)
        deciding = sweep.masses[batch.impurities[0]]
        best = best_cuts(deciding, sweep.is_cut, is_allowed, frontier.lengths, batch.tolerances)

        def at_best(values: Array, offset: int = 0) -> Array:
            return values.ravel().take((best + offset) % values.size)

        separates = at_best(sweep.is_cut)
        outcome = Outcome(
            separates,
            separates if allowed is None else allowed > 0,
            {impurity: m[:, self._ends] - at_best(m) for impurity, m in sweep.masses.items()},
            x_log_x(at_best(sides.left)) + x_log_x(at_best(sides.right)),
        )
        below, above = (frontier.rows[at_best(sweep.entries, offset)] for offset in (0, 1))
        return BestThresholds(outcome, below, above, allowed)

    def sweep(self, ranks: Ints, weights: Floats | None) -> Sweep:
        """`ranks` is attributes x entries."""
        entries, is_cut = self._in_order_of_value(ranks)
        row_starts = np.arange(len(ranks))[:, None] * ranks.shape[1]
        in_order = None if weights is None else weights.ravel()[entries + row_starts]
        frontier = self._frontier
        if in_order is None:
            sides = self._even_sides
        else:
            sides = _Sides.of(in_order, frontier.starts, frontier.lengths)
        if self._batch.deviations is None:
            return Sweep(entries, is_cut, self._class_masses(entries, in_order, sides), sides)
        amounts = self._batch.deviations.take(entries)
        sums = running_totals(amounts * sides.own, frontier.starts, frontier.lengths)
        rest = np.repeat(sums[:, self._ends], frontier.lengths, axis=1) - sums
        masses = VARIANCE.mass(sides.left, sums * sums) + VARIANCE.mass(sides.right, rest * rest)
        return Sweep(entries, is_cut, {VARIANCE: masses}, sides)

    def _class_masses(
        self, entries: Ints, weights: Floats | None, sides: _Sides
    ) -> dict[Impurity, Floats]:
        by_class = np.argsort(self._frontier.classes.take(entries), axis=1, kind="stable")
        by_class[1:] += np.arange(1, len(entries))[:, None] * entries.shape[1]
        groups = self._even_groups if weights is None else self._groups(weights.ravel()[by_class])

        def by_value(steps: Array) -> Array:
            moved = np.empty(entries.shape, steps.dtype)
            moved.ravel()[by_class] = steps
            return moved

        masses = {}
        if ENTROPY in self._batch.impurities:
            # A node's steps sum to zero, so one running total can serve all the nodes.
            change = np.cumsum(by_value(groups.entropy_steps), axis=1) * self._units
            masses[ENTROPY] = np.subtract(sides.terms, change, out=change)
        if GINI in self._batch.impurities:
            masses[GINI] = self._gini_mass(sides, *map(by_value, groups.gini_steps))
        return masses

    @cached_property
    def _units(self) -> Floats:
        """Per entry: the last bit of its node's weight. Entropy is totalled in whole numbers of
        these, which NumPy adds ten times faster than floats, and without error."""
        frontier = self._frontier
        return np.repeat(np.spacing(frontier.node_weights) * 2, frontier.lengths)

    @cached_property
    def _node_and_entry(self) -> Ints:
        """A sort key with a gap for the rank, which is shifted by one to put missing first."""
        frontier, bits = self._frontier, self._entry_bits
        return (
            (frontier.nodes << (bits + self._rank_bits))
            + (1 << bits)
            + np.arange(len(frontier.rows))
        )

    def _in_order_of_value(self, ranks: Ints) -> tuple[Ints, Flags]:
        keys = np.left_shift(ranks, self._entry_bits, dtype=np.int64)
        keys += self._node_and_entry
        keys.sort(axis=1)
        entries = keys & ((1 << self._entry_bits) - 1)
        keys >>= self._entry_bits
        is_cut = np.empty(ranks.shape, dtype=bool)
        np.not_equal(keys[:, 1:], keys[:, :-1], out=is_cut[:, :-1])
        is_cut[:, self._ends] = False
        if ranks.min() == MISSING:
            is_cut &= (keys & ((1 << self._rank_bits) - 1)) != 0
        return entries, is_cut

    @cached_property
    def _groups_by_class(self) -> tuple[Ints, Ints, Floats]:
        frontier = self._frontier
        order = np.argsort(frontier.classes[frontier.group_starts], kind="stable")
        lengths = lengths_of(frontier.group_starts, len(frontier.rows))[order]
        units = np.repeat(self._units[frontier.group_starts[order]], lengths)
        return np.cumsum(lengths) - lengths, lengths, units

    def _groups(self, weights_by_class: Floats) -> _Groups:
        starts, lengths, units = self._groups_by_class
        return _Groups(_Sides.of(weights_by_class, starts, lengths), starts, units)

    # Where every weight is 1 the order makes no difference, so all attributes share these two.
    @cached_property
    def _even_sides(self) -> _Sides:
        frontier = self._frontier
        return _Sides.of(frontier.weights[None, :], frontier.starts, frontier.lengths)

    @cached_property
    def _even_groups(self) -> _Groups:
        return self._groups(self._frontier.weights[None, :])

    def _gini_mass(self, sides: _Sides, left_steps: Floats, right_steps: Floats) -> Floats:
        starts, lengths = self._frontier.starts, self._frontier.lengths
        left = running_totals(left_steps, starts, lengths)
        right = _Sides.of(right_steps, starts, lengths).right
        return GINI.mass(sides.left, left) + GINI.mass(sides.right, right)
