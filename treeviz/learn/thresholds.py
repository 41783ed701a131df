"""Trying numeric attributes: sweep a threshold through each node's rows in order of value.

Moving one row across the threshold changes only its own class's term, so one running total
scores every threshold, however many the classes.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from treeviz.base.segments import Array, Flags, Floats, Ints, lengths_of, running_totals
from treeviz.learn.frontier import Frontier
from treeviz.learn.impurity import ENTROPY, GINI, x_log_x
from treeviz.learn.outcome import Outcome
from treeviz.table.schema import MISSING
from treeviz.tree.ties import TOLERANCE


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
class _Weighing:
    """The sides by node, and by group for each entry's own class."""

    nodes: _Sides
    groups: _Sides
    group_starts: Ints
    units: Floats
    """Per entry, in the groups' order."""

    @cached_property
    def entropy_steps(self) -> Ints:
        """How each entry, in crossing, changes its class's terms on both sides together."""
        terms, starts = (self.groups.terms / self.units).astype(np.int64), self.group_starts
        steps = np.empty_like(terms)
        np.subtract(terms[:, 1:], terms[:, :-1], out=steps[:, 1:])
        # A group begins with all of its weight on the right, and ends with it all on the left.
        steps[:, starts] = (
            terms[:, starts] - terms[:, starts + lengths_of(starts, terms.shape[1]) - 1]
        )
        return steps

    @cached_property
    def gini_steps(self) -> tuple[Floats, Floats]:
        own, left, right = self.groups.own, self.groups.left, self.groups.right
        return own * (2 * left - own), own * (2 * right + own)


@dataclass(frozen=True)
class Sweep:
    """Attributes x entries, each node's entries in order of value, the missing ones first."""

    entries: Ints
    is_cut: Flags
    """Whether a threshold fits between this entry and the next."""
    entropy_change: Floats
    """The branches' entropy mass, but for a constant per node."""
    gini_mass: Floats | None
    branch_terms: Floats


class ThresholdTrial:
    def __init__(self, frontier: Frontier, with_gini: bool, row_count: int) -> None:
        self._frontier = frontier
        self._with_gini = with_gini
        self._ends = frontier.starts + frontier.lengths - 1
        self._entry_bits = len(frontier.rows).bit_length()
        self._rank_bits = row_count.bit_length()

    def outcome(self, ranks: Ints, weights: Floats | None) -> tuple[Outcome, Ints, Ints]:
        """The best threshold's outcome, and the rows just below and above it."""
        frontier = self._frontier
        sweep = self.sweep(ranks, weights)
        masses = sweep.entropy_change if sweep.gini_mass is None else sweep.gini_mass
        best, separates = self._lowest_best(np.where(sweep.is_cut, masses, np.inf))

        def at_best(values: Array, offset: int = 0) -> Array:
            return values.ravel().take((best + offset) % values.size)

        entropy_mass = at_best(sweep.entropy_change) + self.entropy_offsets(sweep, weights)
        gini_mass = None if sweep.gini_mass is None else at_best(sweep.gini_mass)
        outcome = Outcome(separates, entropy_mass, at_best(sweep.branch_terms), gini_mass)
        return (
            outcome,
            frontier.rows[at_best(sweep.entries)],
            frontier.rows[at_best(sweep.entries, 1)],
        )

    def entropy_offsets(self, sweep: Sweep, weights: Floats | None) -> Floats:
        """What turns `entropy_change` into a mass: after its last entry, a node is whole."""
        frontier = self._frontier
        known = frontier.known_group_weights(weights)
        return frontier.masses(ENTROPY, known) - sweep.entropy_change[:, self._ends]

    def sweep(self, ranks: Ints, weights: Floats | None) -> Sweep:
        """`ranks` is attributes x entries, and `weights` is None where every one is 1."""
        entries, is_cut = self._in_order_of_value(ranks)
        row_starts = np.arange(len(ranks))[:, None] * ranks.shape[1]
        by_class = np.argsort(self._frontier.classes.take(entries), axis=1, kind="stable")
        by_class[1:] += row_starts[1:]
        if weights is None:
            weighing = self._even_weighing
        else:
            in_order = weights.ravel()[entries + row_starts]
            weighing = self._weighing(in_order, in_order.ravel()[by_class])

        def by_value(steps: Array) -> Array:
            moved = np.empty(ranks.shape, steps.dtype)
            moved.ravel()[by_class] = steps
            return moved

        # A node's steps sum to zero, so one running total can serve all the nodes.
        change = np.cumsum(by_value(weighing.entropy_steps), axis=1) * self._units
        np.subtract(weighing.nodes.terms, change, out=change)
        gini_mass = None
        if self._with_gini:
            gini_mass = self._gini_mass(weighing.nodes, *map(by_value, weighing.gini_steps))
        return Sweep(entries, is_cut, change, gini_mass, weighing.nodes.terms)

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

    def _weighing(self, by_value: Floats, by_class: Floats) -> _Weighing:
        frontier, (starts, lengths, units) = self._frontier, self._groups_by_class
        nodes = _Sides.of(by_value, frontier.starts, frontier.lengths)
        return _Weighing(nodes, _Sides.of(by_class, starts, lengths), starts, units)

    @cached_property
    def _even_weighing(self) -> _Weighing:
        """Where every weight is 1 the order makes no difference, so all attributes share this."""
        ones = self._frontier.weights[None, :]
        return self._weighing(ones, ones)

    def _gini_mass(self, sides: _Sides, left_steps: Floats, right_steps: Floats) -> Floats:
        starts, lengths = self._frontier.starts, self._frontier.lengths
        left = running_totals(left_steps, starts, lengths)
        right = _Sides.of(right_steps, starts, lengths).right
        return GINI.mass(sides.left, left) + GINI.mass(sides.right, right)

    def _lowest_best(self, masses: Floats) -> tuple[Ints, Flags]:
        """The flat position of each node's first threshold within the tolerance of its best."""
        frontier = self._frontier
        least = np.minimum.reduceat(masses, frontier.starts, axis=1)
        ceiling = np.repeat(least + TOLERANCE * frontier.node_weights, frontier.lengths, axis=1)
        near = np.flatnonzero(masses <= ceiling)
        starts = np.arange(len(masses))[:, None] * masses.shape[1] + frontier.starts
        return near[np.searchsorted(near, starts)], least < np.inf
