"""A tree records what pruning compared at each node, and the cuts that it made."""

from dataclasses import dataclass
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


@dataclass(frozen=True, eq=False)
class Verdicts(Records):
    """A verdict is what pruning compared at a node, or NaN where it did not.

    Against validation rows that is the whole tree's accuracy or RMSE. Otherwise it is the node's
    own errors, estimated or in training, or its cost before alpha.
    """

    as_leaf: Floats
    as_split: Floats
    leaves: Ints
    """In pruning by cost, the subtree had this many leaves."""
    as_raised: Floats
    """These are the errors with the heaviest branch in its place. They and the next are C4.5's."""
    replaced: Ints
    """A raised node took the place of a split on this attribute, or of NONE."""
    as_replaced: Floats

    @classmethod
    def blank(cls, count: int) -> "Verdicts":
        as_leaf, as_split, as_raised, as_replaced = np.full((4, count), np.nan)
        leaves, replaced = np.zeros(count, dtype=np.int64), np.full(count, NONE)
        return cls(as_leaf, as_split, leaves, as_raised, replaced, as_replaced)

    def at(self, nodes: Ints) -> "Verdicts":
        """Take the verdicts on these nodes, with a blank one for NONE."""
        return Verdicts.join([self, Verdicts.blank(1)])[nodes]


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


class Errors(NamedTuple):
    """C4.5's pruning saw these errors at a node: in training if it collapsed, else estimated."""

    as_leaf: float
    as_split: float
    as_raised: float | None
    """These are its errors if its heaviest branch replaced it."""


class Raising(NamedTuple):
    """This split stood where a raised node now stands."""

    attribute: str
    errors: float


class Costs(NamedTuple):
    """A node had this part of the tree's impurity when it was the weakest link."""

    as_leaf: float
    as_split: float
    leaves: int

    @classmethod
    def of(cls, verdict: Verdicts) -> "Costs":
        return cls(verdict.as_leaf.item(), verdict.as_split.item(), verdict.leaves.item())

    @property
    def alpha(self) -> float:
        """From this cost of a leaf upwards, the node is better as a leaf."""
        return (self.as_leaf - self.as_split) / (self.leaves - 1)
