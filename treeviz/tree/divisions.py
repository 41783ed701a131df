"""Divisions of a category's values into two sets, as binary splits make them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from treeviz.base.segments import Ints, find, owners, ranges
from treeviz.table.schema import UNSEEN


@dataclass(frozen=True, eq=False)
class Divisions:
    """An array of divisions, of any shape. Each lists only the values that its node holds."""

    sizes: Ints
    """How many values each divides, or 0 where there is no division."""
    members: Ints
    """All their values end to end, in order, each as 2 x its code + its branch."""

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

    def sets(self, place: int | tuple[int, int]) -> tuple[list[int], list[int]]:
        """The codes of the values on each branch of one division."""
        start = self._starts.item(place)
        members = self.members[start : start + self.sizes.item(place)].tolist()
        first, second = ([m // 2 for m in members if m % 2 == branch] for branch in (0, 1))
        return first, second

    def set_sizes(self, places: Ints, branches: Ints) -> Ints:
        keys = 2 * owners(self.sizes) + self.members % 2
        return np.bincount(keys, minlength=2 * len(self.sizes))[2 * places + branches]

    def branches(self, places: Ints, values: Ints) -> Ints:
        """The branch that each value takes in its division, or UNSEEN where it is in neither."""
        width = max(int(self.members.max()) // 2, int(values.max(initial=0))) + 1
        keys, wanted = owners(self.sizes) * width + self.members // 2, places * width + values
        # Looking up is faster than searching, unless the table would be mostly empty.
        if len(self.sizes) * width <= 16 * len(wanted):
            table = np.full(len(self.sizes) * width, UNSEEN, dtype=np.int8)
            table[keys] = self.members % 2
            return table[wanted]
        found = find(keys, wanted)
        return np.where(found < 0, UNSEEN, self.members[found] % 2)
