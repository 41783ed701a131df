"""A split is the question that a node asks, which decides the branch that a row takes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from treeviz.base.segments import Flags, Floats, Ints, find, owners, ranges
from treeviz.table.schema import MISSING, UNSEEN, Schema
from treeviz.table.table import Table
from treeviz.tree.condition import Condition
from treeviz.tree.records import NONE, Records


@dataclass(frozen=True, eq=False)
class Divisions:
    """This is an array, of any shape, of divisions of a category's values into two sets.

    Each lists only the values that its node holds.
    """

    sizes: Ints
    """Each divides this many values, or 0 where there is no division."""
    members: Ints
    """All their values stand end to end, in order, each as 2 x its code + its branch."""

    @classmethod
    def none(cls, *shape: int) -> "Divisions":
        return cls(np.zeros(shape, dtype=np.int8), np.empty(0, dtype=np.int8))

    @classmethod
    def join(cls, parts: Sequence["Divisions"]) -> "Divisions":
        sizes = np.concatenate([part.sizes for part in parts])
        return cls(sizes, np.concatenate([part.members for part in parts]))

    def __getitem__(self, which: Any) -> "Divisions":
        sizes = self.sizes[which]
        if not len(self.members):
            return Divisions(sizes, self.members)
        return Divisions(sizes, self.members[ranges(self._starts[which].ravel(), sizes.ravel())])

    @cached_property
    def _starts(self) -> Ints:
        return np.cumsum(self.sizes).reshape(self.sizes.shape) - self.sizes

    @cached_property
    def _owners(self) -> Ints:
        return owners(self.sizes)

    def sets(self, index: int | tuple[int, int]) -> tuple[list[int], list[int]]:
        """Give the codes of the values on each branch of one division."""
        start = self._starts.item(index)
        members = self.members[start : start + self.sizes.item(index)].tolist()
        first, second = ([m // 2 for m in members if m % 2 == branch] for branch in (0, 1))
        return first, second

    def set_sizes(self, indices: Ints, branches: Ints) -> Ints:
        keys = 2 * self._owners + (self.members & 1)
        return np.bincount(keys, minlength=2 * len(self.sizes))[2 * indices + branches]

    def branches(self, indices: Ints, values: Ints) -> Ints:
        """Give the branch that each value takes in its division, or UNSEEN if it is in neither."""
        width = max(int(self.members.max()) // 2, int(values.max(initial=0))) + 1
        keys, wanted = self._owners * width + (self.members >> 1), indices * width + values
        # Looking up is faster than searching, unless the table would be mostly empty.
        if len(self.sizes) * width <= 16 * len(wanted):
            table = np.full(len(self.sizes) * width, UNSEEN, dtype=np.int8)
            table[keys] = self.members & 1
            return table.take(wanted, mode="clip")
        found = find(keys, wanted)
        return np.where(found < 0, UNSEEN, self.members[found] % 2)


@dataclass(frozen=True, eq=False)
class Splits(Records):
    """A split is at a threshold, between two sets of values, or else has a branch per value."""

    attribute: Ints
    threshold: Floats
    """The threshold is NaN for a category."""
    margin: Floats
    """The nearest value at the node lies this far from the threshold."""
    divisions: Divisions
    missing_branch: Ints
    """Missing values take this branch. With NONE, they go down every branch in shares."""
    unseen_branch: Ints
    """A value in neither set takes this branch. With NONE, its row stops."""

    @classmethod
    def of(
        cls, attribute: Ints, threshold: Floats, margin: Floats, divisions: Divisions
    ) -> "Splits":
        """Make splits that name no branch for missing and unseen values."""
        no_branch = np.full(len(attribute), NONE, np.int8)
        return cls(attribute, threshold, margin, divisions, no_branch, no_branch)

    @classmethod
    def none(cls) -> "Splits":
        return cls.of(np.empty(0, dtype=np.int64), np.empty(0), np.empty(0), Divisions.none(0))

    def branch_counts(self, schema: Schema) -> Ints:
        return np.where(self.divisions.sizes > 0, 2, schema.branch_counts[self.attribute])

    def branches(self, table: Table, rows: Ints, indices: Ints) -> Ints:
        """Give the branch that each row takes at its split, or MISSING or UNSEEN."""
        offsets = (table.schema.column_indices[self.attribute] * len(table.samples)).take(indices)
        offsets += rows
        is_category = ~table.schema.is_numeric[self.attribute]
        if is_category.all():
            branches = self._by_value(table.codes.take(offsets), indices)
        else:
            # What a category's offset fetches here is replaced below.
            values = table.numbers.take(offsets, mode="clip")
            branches = (values > self.threshold.take(indices)).astype(table.codes.dtype)
            branches[np.isnan(values)] = MISSING
            if is_category.any():
                at = is_category.take(indices).nonzero()[0]
                branches[at] = self._by_value(table.codes.take(offsets.take(at)), indices.take(at))
        for code, named in ((MISSING, self.missing_branch), (UNSEEN, self.unseen_branch)):
            if (named != NONE).any():
                lost = np.flatnonzero(branches == code)
                branches[lost] = np.where(named == NONE, code, named)[indices[lost]]
        return branches

    def _by_value(self, codes: Ints, indices: Ints) -> Ints:
        if not len(self.divisions.members):
            return codes
        is_divided = (self.divisions.sizes > 0).take(indices) & (codes >= 0)
        return np.where(is_divided, self.divisions.branches(indices, codes), codes)

    def stays_available(self, schema: Schema, indices: Ints, branches: Ints) -> Flags:
        """Say whether the attribute is still a candidate below each branch."""
        is_open = schema.is_numeric[self.attribute][indices]
        if len(self.divisions.members):
            is_divided = self.divisions.sizes[indices] > 0
            is_open |= is_divided & (self.divisions.set_sizes(indices, branches.clip(0, 1)) > 1)
        return is_open

    def condition(self, schema: Schema, index: int, branch: int) -> Condition:
        attribute = schema.attributes[self.attribute.item(index)]
        if attribute.values is None:
            threshold = self.threshold.item(index)
            shown = attribute.scale.threshold_text(threshold, self.margin.item(index))
            return Condition(attribute.name, ">" if branch else "<=", threshold, shown)
        if self.divisions.sizes.item(index):
            codes = self.divisions.sets(index)[branch]
            return Condition(attribute.name, "in", tuple(attribute.values[c] for c in codes))
        return Condition(attribute.name, "=", attribute.values[branch])
