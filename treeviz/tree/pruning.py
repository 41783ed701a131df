"""A tree records what pruning compared at each node, and the cuts that it made."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import isnan
from typing import NamedTuple

import numpy as np

from treeviz.base.segments import Flags, Floats, Ints
from treeviz.tree.model import Reason
from treeviz.tree.records import NONE, Records


@dataclass(frozen=True, eq=False)
class Cuts(Records):
    """Cuts are changes to a grown tree, in the order that pruning makes them."""

    node: Ints
    splits_as: Ints
    """This node's subtree is raised into it. With NONE, it becomes a leaf."""
    reason: Ints
    is_made: Flags
    """This is false for a cut on the cost path that only a higher alpha would make."""

    @classmethod
    def of(cls, nodes: Ints, reason: Reason) -> "Cuts":
        count = len(nodes)
        return cls(nodes, np.full(count, NONE), np.full(count, reason.code), np.ones(count, bool))

    @property
    def raises(self) -> bool:
        return bool((self.splits_as != NONE).any())


class Verdict(NamedTuple):
    """A verdict is what pruning compared at a node.

    Against validation rows that is the whole tree's accuracy or RMSE. Otherwise it is the node's
    own errors, in training if it collapsed and else estimated, or its cost before alpha.
    """

    as_leaf: float
    as_split: float
    leaves: int
    """In pruning by cost, the subtree had this many leaves."""
    as_raised: float | None
    """These are the errors with the heaviest branch in its place. They and the next are C4.5's."""
    replaced: str | None
    """A raised node took the place of a split on this attribute."""
    as_replaced: float
    """That split had these errors."""

    @property
    def alpha(self) -> float:
        """In pruning by cost, the node is better as a leaf from this cost of a leaf upwards."""
        return (self.as_leaf - self.as_split) / (self.leaves - 1)


@dataclass(frozen=True, eq=False)
class Verdicts(Records):
    """Each node has the fields of a `Verdict`, which are NaN, 0 or NONE where there is none."""

    as_leaf: Floats
    as_split: Floats
    leaves: Ints
    as_raised: Floats
    replaced: Ints
    as_replaced: Floats

    @classmethod
    def blank(cls, count: int) -> "Verdicts":
        as_leaf, as_split, as_raised, as_replaced = np.full((4, count), np.nan)
        leaves, replaced = np.zeros(count, dtype=np.int64), np.full(count, NONE)
        return cls(as_leaf, as_split, leaves, as_raised, replaced, as_replaced)

    def at(self, nodes: Ints) -> "Verdicts":
        """Take the verdicts on these nodes, with a blank one for NONE."""
        return Verdicts.join([self, Verdicts.blank(1)])[nodes]

    def on(self, node: int, names: Sequence[str]) -> Verdict | None:
        """Give the verdict on one node, given the attributes' names."""
        if isnan(self.as_leaf.item(node)):
            return None
        as_raised, replaced = self.as_raised.item(node), self.replaced.item(node)
        return Verdict(
            self.as_leaf.item(node),
            self.as_split.item(node),
            self.leaves.item(node),
            None if isnan(as_raised) else as_raised,
            None if replaced == NONE else names[replaced],
            self.as_replaced.item(node),
        )


@dataclass(frozen=True, eq=False)
class CostPath(Records):
    """A rising alpha leaves these ever smaller trees, from the tree as grown."""

    alpha: Floats
    """Each tree has the least alpha that gives it."""
    leaves: Ints
    impurity: Floats
    """A tree's impurity is the weighted mean over its leaves."""
    error: Floats
    """This is the cross-validated squared error of the shares or numbers, or NaN if not tried."""
    standard_error: Floats
    chosen: Flags
