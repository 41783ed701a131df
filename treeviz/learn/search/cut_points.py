"""A cut point parts a line of items in two. Thresholds and divisions are both cut points."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from treeviz.base.segments import Array, Flags, Floats, Ints, Segments, accumulated
from treeviz.learn.search.batch import Batch, BestSplits
from treeviz.learn.search.counting import Counts
from treeviz.learn.search.gradients import GradientBatch
from treeviz.tree.impurity import Impurity, x_log_x
from treeviz.tree.ties import reaches


@dataclass(frozen=True)
class Sides:
    """These total both sides of each item's cut point: 2, 1, 4 give 2, 3, 7 and 5, 4, 0."""

    left: Floats
    right: Floats

    @classmethod
    def of(cls, fixed: Ints, segments: Segments, units: Floats, same_sums: bool = False) -> "Sides":
        """Add up the items, in fixed point. With `same_sums`, rows differ only in their order."""
        # This may overflow, which leaves the differences right.
        running = accumulated(fixed)
        after = (running[:1] if same_sums else running).take(segments.ends, axis=-1)
        before = np.zeros(after.shape, dtype=np.int64)
        before[..., 1:] = after[..., :-1]
        right = segments.spread(after) - running
        running -= segments.spread(before)
        return cls(running * units, right * units)

    @cached_property
    def terms(self) -> Floats:
        return x_log_x(self.left) + x_log_x(self.right)


@dataclass(frozen=True)
class CutPoints:
    """A cut point follows each item, which is a value or an entry. Each candidate has a segment.

    Arrays are attributes x items, or have one row that serves all the attributes.
    """

    segments: Segments
    is_possible: Flags
    """A cut point is possible if a split may fall between its item and the next."""
    impurities: dict[Impurity, Floats]
    """This is the two branches' weighted impurity, but for a constant per segment.

    After a segment's last item, all of it is in one branch.
    """
    weights: Sides
    samples: Sides

    @classmethod
    def of(cls, batch: Batch, totals: Sides, segments: Segments, is_possible: Flags) -> "CutPoints":
        """Make one row of cut points, from each of the batch's totals on both sides."""
        left, right = batch.weights_of(totals.left), batch.weights_of(totals.right)
        impurities = {
            each: (
                batch.weighted_impurity(each, totals.left, left)
                + batch.weighted_impurity(each, totals.right, right)
            )[None, :]
            for each in batch.impurities
        }
        weights = Sides(left[None, :], right[None, :])
        samples = weights if batch.counts is None else Sides(totals.left[-1:], totals.right[-1:])
        return cls(segments, is_possible[None, :], impurities, weights, samples)

    @classmethod
    def between_values(cls, counts: Counts, order: Ints | None = None) -> "CutPoints":
        fixed = counts.fixed_totals if order is None else counts.fixed_totals.take(order, axis=1)
        is_possible = np.ones(len(counts.values), dtype=bool)
        is_possible[counts.ends] = False
        batch = counts.batch
        known = Sides.of(fixed, counts, counts.units)
        if not isinstance(batch, GradientBatch):
            return cls.of(batch, known, counts, is_possible)
        missing = counts.spread(batch.totals_of(counts.nodes) - counts.known_totals)
        goes_left, is_heavy = batch.send_missing(known.left, known.right, missing)
        # After a segment's last item, the whole node is on the left.
        goes_left |= ~is_possible
        totals = Sides(known.left + missing * goes_left, known.right + missing * ~goes_left)
        points = cls.of(batch, totals, counts, is_possible & is_heavy)
        points.impurities[batch.impurities[0]][0, is_possible & ~is_heavy] = np.inf
        return points

    @property
    def n_samples(self) -> Floats:
        """Count the samples in each segment."""
        return self.samples.left.take(self.segments.ends, axis=1)

    def allowed(self, least: Floats | float) -> Flags:
        """Flag the cut points that leave enough samples on both sides."""
        if isinstance(least, np.ndarray):
            least = self.segments.spread(least)
        elif not least:
            return self.is_possible
        return self.is_possible & reaches(np.minimum(self.samples.left, self.samples.right), least)

    def count(self, flags: Flags) -> Ints:
        return np.add.reduceat(flags, self.segments.starts, axis=1, dtype=np.int64)

    def best(self, is_allowed: Flags, batch: Batch, nodes: Ints | slice) -> Ints:
        """Find each segment's first cut point that ties for the least impurity, by flat index.

        A segment with no allowed cut point gives the best of the others, to show what was lost.
        """
        is_tried, segments = self.is_possible, self.segments
        if is_allowed is not is_tried:
            has_allowed = np.logical_or.reduceat(is_allowed, segments.starts, axis=1)
            is_tried = is_allowed | (is_tried & segments.spread(~has_allowed))
        impurities = self.impurities[batch.impurities[0]].copy()
        impurities.put(np.flatnonzero(~is_tried), np.inf)
        return segments.first_near_least(impurities, (batch.tolerances * batch.node_weights)[nodes])

    def splits_at(
        self, points: Ints, segments: Ints | slice, is_allowed: Flags, attributes: Ints, nodes: Ints
    ) -> BestSplits:
        """Give the splits at these flat indices, which lie in these segments."""
        width = self.is_possible.shape[1]
        in_row = points - points // width * width
        last = points - in_row + self.segments.ends[segments]

        def at(values: Array) -> Array:
            return values.take(points if len(values) == len(self.is_possible) else in_row)

        left, right = at(self.weights.left), at(self.weights.right)
        decreases = {each: own.take(last) - at(own) for each, own in self.impurities.items()}
        terms = x_log_x(left) + x_log_x(right)
        return BestSplits(attributes, nodes, decreases, at(is_allowed), left + right, terms)
