"""What a tree stores: flat arrays, one item per node in level order.

Only nodes that hold samples are stored. A branch that none reaches is derived from the schema.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from enum import StrEnum
from typing import Any, Literal, Self

import numpy as np

from treeviz.base.segments import Flags, Floats, Ints
from treeviz.options.learning import Criterion

NONE = -1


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

    @property
    def code(self) -> int:
        return REASONS.index(self)


REASONS = tuple(Reason)


@dataclass(frozen=True)
class Growth:
    """The options that a tree was grown with."""

    criterion: Criterion = "gain"
    prefer: tuple[str, ...] = ()
    max_depth: int | None = None
    min_split: float = 0.0
    min_gain: float = 0.0
    prune: Literal["balanced", "pre", "post"] | None = None
    imported_from: str | None = None


@dataclass(frozen=True, eq=False)
class Columns:
    """Arrays of one length, cut and joined together."""

    def __len__(self) -> int:
        return len(getattr(self, fields(self)[0].name))

    def take(self, which: Any) -> Self:
        return type(self)(*(getattr(self, field.name)[which] for field in fields(self)))

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        return cls(*(np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(cls)))


@dataclass(frozen=True, eq=False)
class Nodes(Columns):
    parent: Ints
    branch: Ints
    """The parent's value that leads here; 0 and 1 are a threshold's two sides."""
    share: Floats
    """How much of a row with a missing value comes here from the parent."""
    weight: Floats
    entropy: Floats
    label: Ints
    label_tied: Flags
    mixed: Flags
    """Whether it holds several classes, and so has a row of Scores."""
    split: Ints
    reason: Ints


@dataclass(frozen=True, eq=False)
class Scores(Columns):
    """A row per mixed node and a column per attribute; NaN is not a candidate."""

    gain: Floats
    separates: Flags
    other: Floats
    """The gain ratio or Gini index. No columns where the gain decides."""
    threshold: Floats
    """Numeric attributes only, as is the margin."""
    margin: Floats
    """How far the nearest value at the node lies from the threshold."""

    @property
    def deciding(self) -> Floats:
        return self.other if self.other.shape[-1] else self.gain


@dataclass(frozen=True, eq=False)
class Entries(Columns):
    """Which rows are at which nodes. A row with a missing value is at several, in parts."""

    row: Ints
    node: Ints
    weight: Floats


@dataclass(frozen=True, eq=False)
class Verdicts(Columns):
    """The whole tree's validation accuracy as pruning tried each node; NaN where it did not."""

    as_leaf: Floats
    as_split: Floats
