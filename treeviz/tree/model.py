"""A model is splits and answers, with no rows. It is all that prediction and SQL need.

Nodes are flat arrays in level order. A branch that no sample ever reached is not stored: it follows
from the schema, and answers as its parent does. The models of several folds may stand side by side.
"""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np

from treeviz.base.errors import TreevizError
from treeviz.base.segments import Array, Flags, Floats, Ints, find
from treeviz.table.schema import Schema
from treeviz.tree.criterion import Criterion
from treeviz.tree.growth import Growth
from treeviz.tree.impurity import IMPURITIES
from treeviz.tree.records import NONE, Coded, Records
from treeviz.tree.shape import first_children, gather_up, levels_of
from treeviz.tree.splits import Splits
from treeviz.tree.statistics import Statistics


class Reason(Coded):
    """A reason says why a leaf is a leaf."""

    PURE = "pure"
    EMPTY = "empty"
    INSEPARABLE = "inseparable"
    LIGHT = "light"
    """Missing values have left the node with less than one sample."""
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
    GIVEN = "given"


class Origin(Coded):
    """An origin says where a node's split came from."""

    CHOSEN = "chosen"
    FORCED = "forced"
    """The user named the attribute, and the learner found its best split."""
    GIVEN = "given"
    """The user wrote the split or, at a leaf, the answer."""
    RAISED = "raised"
    """C4.5's pruning moved it up the tree, by itself or with a split above it."""
    IMPORTED = "imported"


@dataclass(frozen=True, eq=False)
class Nodes(Records):
    parent: Ints
    branch: Ints
    """This branch of the parent leads here."""
    share: Floats
    """This much of a row with a missing value comes here from the parent."""
    split: Ints
    """A node splits on this attribute, or on NONE."""
    reason: Ints
    """The reason says why it is a leaf, or is NONE."""
    origin: Ints
    label: Ints
    """It answers with this class."""
    value: Floats
    """It answers with this number."""
    source: Ints
    """It has this index in the model that this one was given or was pruned from, or NONE."""

    @classmethod
    def of(cls, parent: Ints, **known: Any) -> "Nodes":
        """Whatever is not known is left open, as NONE or NaN, for the learner to fill in."""
        blanks = {"branch": 0, "share": np.nan, "origin": np.int8(0), "value": np.nan}
        names = [field.name for field in fields(cls)[1:] if field.name not in known]
        return cls(parent, **known, **{n: np.full(len(parent), blanks.get(n, NONE)) for n in names})


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    schema: Schema
    growth: Growth
    stored: Nodes
    """Every node is stored here, except the empty branches."""
    splits: Splits
    """There is one for each stored node that splits."""
    training: Statistics
    """These statistics are of the samples that it was fitted on, and give the class shares."""

    @property
    def is_fitted(self) -> bool:
        """A model is not fitted if its splits have met no rows yet, as in a written tree."""
        return bool(self.training.weight[0])

    @cached_property
    def class_weighted(self) -> Statistics:
        """The scores and answers go by these statistics, in which --class-weight is applied."""
        return self.training.weighted(self.growth.class_weight)

    @cached_property
    def criterion(self) -> Criterion:
        return self.growth.scoring

    @cached_property
    def impurities(self) -> Floats:
        """Give each node's impurity, as the criterion measures it."""
        return self.class_weighted.impurity(IMPURITIES[self.criterion.impurity])

    @cached_property
    def impurity_removed(self) -> Floats:
        """Give the decrease in impurity by each node's split, times the node's weight."""
        before, below = self.class_weighted.weight * self.impurities, slice(self.root_count, None)
        after = np.bincount(self.stored.parent[below], before[below], len(before))
        return np.where(self.is_inner, np.maximum(before - after, 0), 0)

    @property
    def is_boosted(self) -> bool:
        return self.growth.boosting is not None

    @property
    def towards(self) -> str | None:
        """A boosted tree's positive answers favour this class."""
        return self.growth.boosting.towards if self.growth.boosting else None

    def favoured_by(self, addition: float) -> str | None:
        """Name the class that an addition to the score favours. A negative one may favour none."""
        others = [name for name in self.schema.classes if name != self.towards]
        if addition < 0 and self.towards is not None and len(others) == 1:
            return others[0]
        return self.towards if addition > 0 else None

    def refuse_if_boosted(self, what: str, why: str) -> None:
        if self.is_boosted:
            raise TreevizError(
                f"{what} is not for one tree of a boosted model: {why}. "
                "For one tree that stands for the whole model, use --imitate."
            )

    @property
    def answer_classes(self) -> tuple[str, ...]:
        """It answers with these classes. A boosted tree has none, as it adds to a score."""
        return () if self.is_boosted else self.schema.classes

    @property
    def answers(self) -> Array:
        """Each node's answer is a class code or a number."""
        return self.stored.label if self.answer_classes else self.stored.value

    @cached_property
    def may_be_cut(self) -> Flags:
        """Flag the splits that pruning may cut, which are those that the user did not decide."""
        return self.is_inner & ~np.isin(self.stored.origin, (Origin.FORCED.code, Origin.GIVEN.code))

    @cached_property
    def is_inner(self) -> Flags:
        return self.stored.split != NONE

    @cached_property
    def split_rows(self) -> Ints:
        """Give each node's index among the splits, or NONE."""
        return np.where(self.is_inner, np.cumsum(self.is_inner) - 1, NONE)

    def of_splits(self, values: Array, at_leaves: float) -> Array:
        """Turn a value for each split into one for each node."""
        spread = np.full(len(self.stored), at_leaves, dtype=values.dtype)
        spread[self.is_inner] = values
        return spread

    @cached_property
    def thresholds(self) -> Floats:
        """Give the threshold that each node splits at, or NaN."""
        return self.of_splits(self.splits.threshold, np.nan)

    @cached_property
    def branch_counts(self) -> Ints:
        return self.of_splits(self.splits.branch_counts(self.schema), 0)

    @property
    def root_count(self) -> int:
        return int(self.first_child[0])

    @cached_property
    def roots(self) -> Ints:
        """Give each node's root."""
        return self.inherited(np.arange(len(self.stored)), self.stored.parent == NONE)

    @cached_property
    def first_child(self) -> Ints:
        """Node i's stored children run from first_child[i] up to first_child[i + 1]."""
        return first_children(self.stored.parent)

    @cached_property
    def levels(self) -> list[slice]:
        return levels_of(self.first_child)

    def sum_up(self, values: Array) -> Array:
        """Add to each node's value those of all the nodes below it."""
        return gather_up(values, self.stored.parent, self.levels, np.add)

    def inherited(self, values: Array, has_own: Flags) -> Array:
        """Give each node's own value, or else that of its nearest ancestor that has one."""
        filled = values.copy()
        for level in self.levels[1:]:
            from_parents = filled[self.stored.parent[level]]
            filled[level] = np.where(has_own[level], filled[level], from_parents)
        return filled

    def sum_down(self, values: Array) -> Array:
        """Add to each node's value those of all the nodes above it."""
        totals = values.copy()
        for level in self.levels[1:]:
            totals[level] += totals[self.stored.parent[level]]
        return totals

    def below(self, is_marked: Flags) -> Flags:
        """Flag the nodes that have a marked one above them."""
        return self.sum_down(is_marked.astype(np.int64)) > is_marked

    @cached_property
    def sizes(self) -> Ints:
        """Count the nodes of each subtree, empty branches included."""
        return self.sum_up(self.branch_counts) + 1

    @cached_property
    def depths(self) -> Ints:
        return np.repeat(np.arange(len(self.levels)), [at.stop - at.start for at in self.levels])

    @cached_property
    def numbers(self) -> Ints:
        """Number the nodes in preorder from 1, counting empty branches."""
        below_earlier = np.cumsum(self.sizes - 1) - (self.sizes - 1)
        eldest = self.first_child[self.stored.parent[1:]]
        steps = np.ones(len(self.stored), dtype=np.int64)
        steps[1:] += self.stored.branch[1:] + below_earlier[1:] - below_earlier[eldest]
        return self.sum_down(steps)

    def branch_numbers(self, parents: Ints, branches: Ints) -> Ints:
        """Give the number of the node on each branch, be it empty or not."""
        keys = parents * self.schema.most_branches + branches
        earlier = np.searchsorted(self._branch_keys, keys) - 1
        after_parent = self.numbers[parents] + 1 + branches
        after_sibling = self.numbers[earlier] + self.sizes[earlier] - 1
        after_sibling = after_sibling + branches - self.stored.branch[earlier]
        return np.where(self.stored.parent[earlier] == parents, after_sibling, after_parent)

    @cached_property
    def _branch_keys(self) -> Ints:
        return self.stored.parent.astype(np.int64) * self.schema.most_branches + self.stored.branch

    def children(self, parents: Ints, branches: Ints) -> Ints:
        """Find the stored node on each branch, or NONE where it is empty or does not exist."""
        keys, wanted = self._branch_keys, parents * self.schema.most_branches + branches
        # A child is where it would be without empty branches, unless one comes before it.
        found = (self.first_child[parents] + branches).clip(0, len(keys) - 1)
        missed = np.flatnonzero(keys[found] != wanted)
        found[missed] = find(keys, wanted[missed])
        return np.where(branches >= 0, found, NONE)
