"""Sweeping a threshold through each node's entries, in order of value."""

from functools import cached_property

import numpy as np

from treeviz.base.segments import Array, Flags, Floats, Ints, lengths_of, running_totals
from treeviz.learn.cuts import Cuts, Sides
from treeviz.learn.trial import Batch
from treeviz.table.schema import MISSING
from treeviz.tree.impurity import ENTROPY, GINI, VARIANCE, Impurity

# With more classes at a node, one running total for them all is faster than one for each.
_FEW_CLASSES = 2
_FEW_CLASSES_LOOKED_UP = 4


class Sweeper:
    def __init__(self, batch: Batch, row_count: int) -> None:
        self.batch, self._frontier = batch, batch.frontier
        self._entry_bits = len(batch.frontier.rows).bit_length()
        self._rank_bits = row_count.bit_length()

    def sweep(self, ranks: Ints) -> tuple[Cuts, Ints]:
        """The cuts of attributes x entries, and each node's entries by value, the missing first."""
        batch, frontier = self.batch, self._frontier
        entries, is_cut, is_known = self._in_order_of_value(ranks)

        def in_order(wholes: Ints) -> Ints:
            return wholes.take(entries) if is_known is None else wholes.take(entries) * is_known

        def sides_of(wholes: Ints) -> Sides:
            return Sides.of(wholes, frontier.lengths, batch.entry_units, alike=is_known is None)

        is_even = frontier.is_unweighted and is_known is None
        weights = None if is_even else in_order(batch.whole_weights)
        sides = self._even_sides if weights is None else sides_of(weights)
        if is_even and self._looks_up:
            masses = {ENTROPY: self._entropy_looked_up(entries)}
        elif is_even and batch.deviations is not None:
            masses = {VARIANCE: self._even_variance(entries)}
        elif batch.deviations is not None or batch.total_count <= _FEW_CLASSES:
            amounts = [sides_of(in_order(each)) for each in self._amounts]
            masses = {each: sides.masses(each, amounts) for each in batch.impurities}
        else:
            masses = self._many_class_masses(entries, weights, sides)
        return Cuts(frontier.lengths, is_cut, masses, sides), entries

    def _in_order_of_value(self, ranks: Ints) -> tuple[Ints, Flags, Flags | None]:
        """The entries, whether a threshold fits after each, and which have a value, unless all."""
        frontier = self._frontier
        keys = np.left_shift(ranks, self._entry_bits, dtype=np.int64)
        keys += self._node_and_entry
        keys.sort(axis=1)
        entries = keys & ((1 << self._entry_bits) - 1)
        keys >>= self._entry_bits
        is_cut = np.empty(ranks.shape, dtype=bool)
        np.not_equal(keys[:, 1:], keys[:, :-1], out=is_cut[:, :-1])
        is_cut[:, frontier.starts + frontier.lengths - 1] = False
        if ranks.min() != MISSING:
            return entries, is_cut, None
        is_known = (keys & ((1 << self._rank_bits) - 1)) != 0
        return entries, is_cut & is_known, is_known

    @cached_property
    def _node_and_entry(self) -> Ints:
        """A sort key with a gap for the rank, which is shifted by one to put missing first."""
        frontier, bits = self._frontier, self._entry_bits
        places = np.arange(1 << bits, (1 << bits) + len(frontier.rows))
        return (frontier.nodes << (bits + self._rank_bits)) + places

    @cached_property
    def _amounts(self) -> list[Ints]:
        """What each entry adds to each total that impurity takes a term of."""
        batch, classes = self.batch, self._frontier.local_classes
        if batch.deviations is not None:
            return [batch.whole_deviations]
        return [batch.whole_weights * (classes == each) for each in range(batch.total_count)]

    # Where every weight is 1 the order makes no difference, so all attributes share these.
    @cached_property
    def _even_sides(self) -> Sides:
        batch = self.batch
        return Sides.of(batch.whole_weights[None, :], self._frontier.lengths, batch.entry_units)

    @cached_property
    def _even_groups(self) -> "_Groups":
        return self._groups(self._whole_weights_by_class)

    def _even_variance(self, entries: Ints) -> Floats:
        """The two sides' sums of deviations cancel, so the left one's decides."""
        masses = np.cumsum(self._cancelling_deviations.take(entries), axis=1).astype(float)
        masses *= masses
        masses *= self._variance_factors
        return masses

    @cached_property
    def _cancelling_deviations(self) -> Ints:
        """Shifted to sum to exactly 0 at each node, so one running total serves all the nodes."""
        frontier, deviations = self._frontier, self.batch.whole_deviations
        shifts, remainders = np.divmod(frontier.per_group(deviations), frontier.lengths)
        deviations = deviations - np.repeat(shifts, frontier.lengths)
        deviations[frontier.starts] -= remainders
        return deviations

    @cached_property
    def _variance_factors(self) -> Floats:
        sides, squares = self._even_sides, np.square(self.batch.entry_units)[None, :]
        return VARIANCE.mass(sides.left, squares) + VARIANCE.mass(sides.right, squares)

    @property
    def _looks_up(self) -> bool:
        batch = self.batch
        return batch.impurities == (ENTROPY,) and batch.total_count <= _FEW_CLASSES_LOOKED_UP

    def _entropy_looked_up(self, entries: Ints) -> Floats:
        """Where every weight is 1, a class's terms depend only on how many of it have crossed."""
        classes, (first_table, *tables) = self._small_classes.take(entries), self._term_tables
        masses, others = self._even_sides.terms, np.arange(1, entries.shape[1] + 1)
        for local_class, table in enumerate(tables, start=1):
            crossed = np.cumsum((classes == local_class).astype(np.int64), axis=1)
            masses = masses - table.take(crossed)
            others = np.subtract(others, crossed, out=crossed)
        return masses - first_table.take(others)

    @cached_property
    def _small_classes(self) -> Ints:
        return self._frontier.local_classes.astype(np.int8)

    @cached_property
    def _term_tables(self) -> list[Floats]:
        """For each class: how far its terms have changed once 0, 1, 2... of its entries have
        crossed, through node after node. The change is back at 0 after each node."""
        frontier = self._frontier
        lengths = lengths_of(frontier.group_starts, len(frontier.rows))
        terms = Sides.of(self.batch.whole_weights, lengths, self.batch.entry_units).terms
        terms -= np.repeat(terms[frontier.group_starts + lengths - 1], lengths)
        classes = range(self.batch.total_count)
        return [np.append(0, terms[self._small_classes == each]) for each in classes]

    def _many_class_masses(
        self, entries: Ints, weights: Ints | None, sides: Sides
    ) -> dict[Impurity, Floats]:
        """An entry that crosses changes only its own class's terms, so one running total of such
        steps scores every threshold, however many the classes."""
        by_class = np.argsort(self._frontier.classes.take(entries), axis=1, kind="stable")
        by_class[1:] += np.arange(1, len(entries))[:, None] * entries.shape[1]
        groups = self._even_groups if weights is None else self._groups(weights.take(by_class))

        def by_value(steps: Array) -> Array:
            moved = np.empty(entries.size, steps.dtype)
            for places, own_steps in zip(
                by_class, np.broadcast_to(steps, entries.shape), strict=True
            ):
                moved[places] = own_steps
            return moved.reshape(entries.shape)

        masses = {}
        for impurity in self.batch.impurities:
            if impurity is ENTROPY:
                # A node's steps sum to zero, so one running total can serve all the nodes.
                change = np.cumsum(by_value(groups.entropy_steps), axis=1) * self._term_units
                masses[ENTROPY] = np.subtract(sides.terms, change, out=change)
            else:
                masses[GINI] = self._gini_mass(sides, *map(by_value, groups.gini_steps))
        return masses

    @cached_property
    def _term_units(self) -> Floats:
        return self.batch.entry_units * _TERM_SCALE

    @cached_property
    def _groups_by_class(self) -> tuple[Ints, Ints, Floats]:
        """The groups in order of class, their lengths, and their entries' units."""
        frontier = self._frontier
        order = np.argsort(frontier.classes[frontier.group_starts], kind="stable")
        lengths = lengths_of(frontier.group_starts, len(frontier.rows))[order]
        return order, lengths, np.repeat(self.batch.units[frontier.group_nodes[order]], lengths)

    @property
    def _whole_weights_by_class(self) -> Ints:
        return (1 / self._groups_by_class[2][None, :]).astype(np.int64)

    def _groups(self, weights_by_class: Ints) -> "_Groups":
        return _Groups(weights_by_class, *self._groups_by_class[1:])

    def _gini_mass(self, sides: Sides, left_steps: Floats, right_steps: Floats) -> Floats:
        starts, lengths = self._frontier.starts, self._frontier.lengths
        left = running_totals(left_steps, starts, lengths)
        gone = running_totals(right_steps, starts, lengths)
        right = np.maximum(np.repeat(gone[:, starts + lengths - 1], lengths, axis=1) - gone, 0)
        return GINI.mass(sides.left, left) + GINI.mass(sides.right, right)


# w log2 w can be some hundred times w, so it is totalled in larger units.
_TERM_SCALE = 512


class _Groups:
    """The sides of each entry's own class, with the entries in order of class."""

    def __init__(self, wholes: Ints, lengths: Ints, units: Floats) -> None:
        self._wholes, self._lengths, self._units = wholes, lengths, units
        self._sides = Sides.of(wholes, lengths, units)

    @cached_property
    def entropy_steps(self) -> Ints:
        """How each entry, in crossing, changes its class's terms on both sides together."""
        terms = (self._sides.terms / (self._units * _TERM_SCALE)).astype(np.int64)
        steps, ends = np.empty_like(terms), np.cumsum(self._lengths) - 1
        np.subtract(terms[:, 1:], terms[:, :-1], out=steps[:, 1:])
        # A group begins with all of its weight on the right, and ends with it all on the left.
        starts = ends + 1 - self._lengths
        steps[:, starts] = terms.take(starts, axis=1) - terms.take(ends, axis=1)
        return steps

    @cached_property
    def gini_steps(self) -> tuple[Floats, Floats]:
        own, left, right = self._wholes * self._units, self._sides.left, self._sides.right
        return own * (2 * left - own), own * (2 * right + own)
