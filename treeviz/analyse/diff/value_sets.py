"""Sets of a category's values, numbered so that arrays of regions can hold them."""

import numpy as np

from treeviz.analyse.diff.vocabulary import Side
from treeviz.base.segments import Ints, owners, ranges

EVERY_VALUE = 0


class ValueSets:
    def __init__(self) -> None:
        # The first stands for EVERY_VALUE, of whichever attribute.
        self._sets: list[frozenset[int]] = [frozenset()]
        self._numbers: dict[frozenset[int], int] = {}

    def __getitem__(self, number: int) -> frozenset[int]:
        return self._sets[number]

    def sizes(self, numbers: Ints) -> Ints:
        """EVERY_VALUE counts as larger than any other."""
        sizes = np.fromiter(map(len, self._sets), np.int64, len(self._sets))
        sizes[EVERY_VALUE] = np.iinfo(np.int64).max
        return sizes[numbers]

    def cut(self, side: Side, nodes: Ints, numbers: Ints) -> tuple[Ints, Ints, Ints]:
        """Cut each set by its node's branches: each part's source, its branch and its number."""
        # All the splits with a branch for each value of one attribute cut a set alike.
        questions = np.where(side.is_divided[nodes], nodes, len(side.splits) + side.splits[nodes])
        keys = questions * len(self._sets) + numbers
        _, firsts, alike = np.unique(keys, return_index=True, return_inverse=True)
        cuts = [self._parts(side, nodes.item(at), numbers.item(at)) for at in firsts.tolist()]
        counts = np.array([len(parts) for parts in cuts], dtype=np.int64)
        parts = np.array([part for each in cuts for part in each], dtype=np.int64).reshape(-1, 2)
        chosen = parts[ranges((np.cumsum(counts) - counts)[alike], counts[alike])]
        return owners(counts[alike]), chosen[:, 0], chosen[:, 1]

    def _parts(self, side: Side, node: int, number: int) -> list[tuple[int, int]]:
        values = self._sets[number]
        if number == EVERY_VALUE:
            values = frozenset(range(len(side.own_values.by_attribute[side.splits[node]])))
        return [
            (branch, self._number(part)) for branch, part in side.by_branch(node, values).items()
        ]

    def _number(self, values: frozenset[int]) -> int:
        if values not in self._numbers:
            self._numbers[values] = len(self._sets)
            self._sets.append(values)
        return self._numbers[values]
