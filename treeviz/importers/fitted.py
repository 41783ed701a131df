"""Every library's model is read as a FittedModel, and each of its trees as plain arrays."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Integral
from typing import Any

import numpy as np

from treeviz.base.errors import TreevizError
from treeviz.base.notes import warn
from treeviz.base.segments import Array, Flags, Floats, Ints
from treeviz.importers.features import Features
from treeviz.importers.inputs import Inputs
from treeviz.table.schema import Schema
from treeviz.table.table import Samples
from treeviz.tree.records import NONE
from treeviz.tree.tree import Tree


@dataclass(frozen=True, eq=False, kw_only=True)
class FittedTree:
    """A FittedTree is another library's tree, with an item in each array for each node.

    A *side* is 0 for left and 1 for right. A feature above the threshold goes right.
    """

    children: Ints
    """Each node has a left and a right child, which are NONE at a leaf."""
    feature: Ints
    threshold: Floats
    missing_side: Flags
    weight: Floats
    """The library recorded this weight of samples, or sum of hessians."""
    gain: Floats
    value: Floats
    """A node answers with class shares or a number, or adds this to a boosted model's score."""
    category_sets: Mapping[int, Ints] = field(default_factory=dict)
    """At each of these nodes, the listed codes take `set_side`, and all others the other side."""
    set_side: int = 0

    def __post_init__(self) -> None:
        parent_counts = np.bincount(self.children[self.is_inner].ravel(), minlength=1)
        if parent_counts[0] or parent_counts.max() > 1 or len(parent_counts) > len(self.children):
            raise ValueError("the nodes do not form a tree")

    @property
    def is_inner(self) -> Flags:
        return self.children[:, 0] != NONE

    def goes_right(self, node: int, values: Floats) -> Flags:
        if node in self.category_sets:
            is_right = np.isin(values, self.category_sets[node], invert=not self.set_side)
            return np.where(np.isnan(values), bool(self.missing_side[node]), is_right)
        threshold = self.threshold[node]
        return ~(values <= threshold) if self.missing_side[node] else values > threshold

    def leaves(self, matrix: Floats) -> Ints:
        """Give the leaf of each row of features. It is quickest if each column is contiguous."""
        leaves, children = np.empty(len(matrix), dtype=np.int64), self.children.tolist()
        waiting = [(0, np.arange(len(matrix)))]
        while waiting:
            node, rows = waiting.pop()
            left, right = children[node]
            if left == NONE:
                leaves[rows] = node
            elif len(rows):
                is_right = self.goes_right(node, matrix[:, self.feature[node]].take(rows))
                waiting += [(left, rows.compress(~is_right)), (right, rows.compress(is_right))]
        return leaves


@dataclass(frozen=True, eq=False, kw_only=True)
class FittedModel(ABC):
    """A FittedModel is one or more trees. A Forest averages them, and a Booster adds them up."""

    name: str
    trees: Sequence[Any]
    inputs: Inputs
    classes: Array | None
    """These are None where the model predicts a number."""

    @property
    def class_count(self) -> int:
        return 0 if self.classes is None else len(self.classes)

    def index_of(self, wanted: int | None) -> int:
        """Check which tree is wanted. As in a list, -1 is the last."""
        count = len(self.trees)
        if wanted is None:
            if count > 1:
                warn(
                    f"this is the first of the model's {count} trees; --tree picks another, and "
                    "--imitate grows one tree for them all"
                )
            return 0
        if isinstance(wanted, Integral) and -count <= wanted < count:
            return int(wanted) % count
        if count == 1:
            raise TreevizError("--tree picks one tree of many, and this model is a single tree.")
        raise TreevizError(f"--tree must be a whole number from 0 to {count - 1}, not {wanted!r}.")

    def arrays(self, index: int) -> FittedTree:
        """Give one tree as the library has it, on its own features."""
        return self.trees[index]

    def classes_for(self, y: Any, features: Features) -> Array | None:
        return self.classes

    @abstractmethod
    def tree(self, index: int, features: Features, schema: Schema, samples: Samples) -> Tree:
        """Give one tree with its samples, which the model may or may not have been fitted on."""


def for_doubles(thresholds: Floats) -> Floats:
    """Move thresholds so that they split doubles as they would once rounded to float32."""
    below = thresholds.astype(np.float32)
    below = np.where(below > thresholds, np.nextafter(below, np.float32(-np.inf)), below)
    halfway = below.astype(float) / 2 + np.nextafter(below, np.float32(np.inf)).astype(float) / 2
    last = np.where(halfway.astype(np.float32) > below, np.nextafter(halfway, -np.inf), halfway)
    # A split of the missing values from all others has an infinite threshold.
    return np.nan_to_num(last)


def codes_in(bitset: Array) -> Ints:
    """List the bits that are set in words of 32 bits: 5, 1 give 0, 2, 32."""
    return np.flatnonzero(np.unpackbits(bitset.astype("<u4").view(np.uint8), bitorder="little"))
