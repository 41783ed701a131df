"""What a tree stores: flat arrays, one item per node in level order.

Only nodes that hold samples are stored. A branch that none reaches is derived from the schema.
"""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from treeviz.base.segments import Flags, Floats, Ints
from treeviz.tree.columns import NONE, Columns
from treeviz.tree.divisions import Divisions


class Reason(StrEnum):
    """Why a leaf is a leaf."""

    PURE = "pure"
    EMPTY = "empty"
    INSEPARABLE = "inseparable"
    LIGHT = "light"
    BALANCED = "balanced"
    MAX_DEPTH = "max-depth"
    MIN_SPLIT = "min-split"
    MIN_GAIN = "min-gain"
    PRE_PRUNED = "pre-pruned"
    POST_PRUNED = "post-pruned"
    MODEL = "model"
    MIN_LEAF = "min-leaf"
    NO_GAIN = "no-gain"
    COLLAPSED = "collapsed"
    ERROR_PRUNED = "error-pruned"
    COST_PRUNED = "cost-pruned"
    RAISED = "raised"

    @property
    def code(self) -> int:
        return REASONS.index(self)


REASONS = tuple(Reason)


class Obstacle(StrEnum):
    """Why a candidate cannot win."""

    INSEPARABLE = "inseparable"
    """The rows that have a value for it share one value, or one class."""
    MIN_LEAF = "min-leaf"
    """No split on it has two branches that weigh enough."""
    PENALTY = "penalty"
    """C4.5's charge for trying many thresholds takes all its gain."""
    NO_GAIN = "no-gain"
    LOW_GAIN = "low-gain"
    """Its gain is below the average, so its gain ratio does not count."""

    @property
    def code(self) -> int:
        return OBSTACLES.index(self)


OBSTACLES = tuple(Obstacle)


@dataclass(frozen=True, eq=False)
class Nodes(Columns):
    parent: Ints
    branch: Ints
    """Which of the parent's branches leads here."""
    share: Floats
    """How much of a row with a missing value comes here from the parent."""
    weight: Floats
    entropy: Floats
    """0 where the target is a number, as are the label and its tie."""
    label: Ints
    label_tied: Flags
    mean: Floats
    """0 where the target is a class, as is the variance."""
    variance: Floats
    mixed: Flags
    """Whether its samples' targets differ, so that it has a row of Scores."""
    split: Ints
    """The attribute that it splits on, or NONE."""
    reason: Ints


@dataclass(frozen=True, eq=False)
class Scores(Columns):
    """A row per mixed node and a column per attribute. An array that does not apply has none."""

    gain: Floats
    """The fall in entropy, or in variance. NaN is not a candidate."""
    score: Floats
    """The criterion's own score, where that is not the gain."""
    obstacle: Ints
    """NONE, or one that the attribute meets by itself. Criterion adds those of the contest."""
    threshold: Floats
    """Numeric attributes only, as are the next two."""
    margin: Floats
    """How far the nearest value at the node lies from the threshold."""
    penalty: Floats
    """What C4.5 took off the gain."""
    divisions: Divisions
    """Categories only, under binary splits."""

    @property
    def deciding(self) -> Floats:
        return self.score if self.score.shape[-1] else self.gain


@dataclass(frozen=True, eq=False)
class ClassWeights(Columns):
    """The weight of each class that a node holds, by node and then by class."""

    node: Ints
    label: Ints
    weight: Floats


@dataclass(frozen=True, eq=False)
class Entries(Columns):
    """Which rows are at which nodes. A row with a missing value is at several, in parts."""

    row: Ints
    node: Ints
    weight: Floats

    @classmethod
    def at_root(cls, rows: Ints, weights: Floats) -> "Entries":
        return cls(rows, np.zeros(len(rows), dtype=np.int64), weights)


@dataclass(frozen=True, eq=False)
class Verdicts(Columns):
    """What pruning compared at each node; NaN where it did not.

    Against validation rows that is the whole tree's accuracy or RMSE. Otherwise it is the node's
    own errors, estimated or in training, or its cost before alpha.
    """

    as_leaf: Floats
    as_split: Floats
    leaves: Ints
    """Cost only: how many leaves the subtree had."""
    as_raised: Floats
    """Estimated errors only, as are the next two: with the heaviest branch in its place."""
    replaced: Ints
    """The attribute whose split a raised node took the place of, or NONE."""
    as_replaced: Floats

    @classmethod
    def blank(cls, count: int) -> "Verdicts":
        as_leaf, as_split, as_raised, as_replaced = np.full((4, count), np.nan)
        leaves, replaced = np.zeros(count, dtype=np.int64), np.full(count, NONE)
        return cls(as_leaf, as_split, leaves, as_raised, replaced, as_replaced)


@dataclass(frozen=True, eq=False)
class CostPath(Columns):
    """The ever smaller trees that a rising alpha leaves, from the tree as grown."""

    alpha: Floats
    """The least that gives this tree."""
    leaves: Ints
    impurity: Floats
    """The weighted mean over its leaves."""
    error: Floats
    """Cross-validated: the share of wrong classes, or the mean squared error. NaN if not tried."""
    standard_error: Floats
    chosen: Flags
