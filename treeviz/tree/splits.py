"""The question that a node asks: which branch a row takes, and what each branch says."""

from dataclasses import dataclass

import numpy as np

from treeviz.base.segments import Flags, Floats, Ints
from treeviz.table.schema import MISSING, UNSEEN, Schema
from treeviz.table.table import Table
from treeviz.tree.columns import NONE, Columns
from treeviz.tree.condition import Condition
from treeviz.tree.divisions import Divisions


@dataclass(frozen=True, eq=False)
class Splits(Columns):
    """A split is at a threshold, between two sets of values, or else has a branch per value."""

    attribute: Ints
    threshold: Floats
    """NaN for a category."""
    margin: Floats
    """How far the nearest value at the node lies from the threshold."""
    divisions: Divisions
    missing_branch: Ints
    """Where missing values go, or NONE for down every branch in shares."""
    unseen_branch: Ints
    """Where a value in neither set goes, or NONE where its row stops."""

    def branch_counts(self, schema: Schema) -> Ints:
        return np.where(self.divisions.sizes > 0, 2, schema.branch_counts[self.attribute])

    def branches(self, table: Table, rows: Ints, places: Ints) -> Ints:
        """The branch that each row takes at its split, or MISSING or UNSEEN."""
        branches = self._values_or_sides(table, rows, places)
        if len(self.divisions.members):
            divided = np.flatnonzero((self.divisions.sizes > 0)[places] & (branches >= 0))
            branches[divided] = self.divisions.branches(places[divided], branches[divided])
        for code, named in ((MISSING, self.missing_branch), (UNSEEN, self.unseen_branch)):
            if (named != NONE).any():
                lost = np.flatnonzero(branches == code)
                branches[lost] = np.where(named == NONE, code, named)[places[lost]]
        return branches

    def _values_or_sides(self, table: Table, rows: Ints, places: Ints) -> Ints:
        offsets = (table.schema.slots[self.attribute] * len(table.samples)).take(places)
        offsets += rows
        at_threshold = table.schema.is_numeric[self.attribute]
        if not at_threshold.any():
            return table.codes.take(offsets).astype(np.int64)
        # Offsets meant for the other kind of column are clipped, and what they fetch is replaced.
        values = table.numbers.take(offsets, mode="clip")
        sides = (values > self.threshold.take(places)).astype(table.codes.dtype)
        sides[np.isnan(values)] = MISSING
        if not at_threshold.all():
            np.copyto(
                sides, table.codes.take(offsets, mode="clip"), where=(~at_threshold).take(places)
            )
        return sides.astype(np.int64)

    def leaves_open(self, schema: Schema, places: Ints, branches: Ints) -> Flags:
        """Whether the attribute could be asked about again below each branch."""
        is_open = schema.is_numeric[self.attribute][places]
        if len(self.divisions.members):
            is_divided = self.divisions.sizes[places] > 0
            is_open |= is_divided & (self.divisions.set_sizes(places, branches.clip(0, 1)) > 1)
        return is_open

    def condition(self, schema: Schema, place: int, branch: int) -> Condition:
        attribute = schema.attributes[self.attribute.item(place)]
        if attribute.values is None:
            threshold = self.threshold.item(place)
            shown = attribute.threshold_text(threshold, self.margin.item(place))
            return Condition(attribute.name, ">" if branch else "<=", threshold, shown)
        if self.divisions.sizes.item(place):
            codes = self.divisions.sets(place)[branch]
            return Condition(attribute.name, "in", tuple(attribute.values[c] for c in codes))
        return Condition(attribute.name, "=", attribute.values[branch])
