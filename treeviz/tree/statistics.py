"""Statistics sum up the targets at each node: their classes, or their mean and variance."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from treeviz.base.segments import Flags, Floats, Ints, Segments, ranges, ratio, tally
from treeviz.tree.impurity import Impurity
from treeviz.tree.records import Records
from treeviz.tree.ties import TOLERANCE


@dataclass(frozen=True, eq=False)
class ClassWeights(Segments):
    """Each class that a node holds has a weight. They are sorted by node and then by class."""

    lengths: Ints
    """Each node holds this many classes."""
    label: Ints
    weight: Floats

    @classmethod
    def join(cls, parts: Sequence["ClassWeights"]) -> "ClassWeights":
        arrays = zip(*((part.lengths, part.label, part.weight) for part in parts), strict=True)
        return cls(*map(np.concatenate, arrays))

    def __getitem__(self, nodes: Any) -> "ClassWeights":
        items = self.items_of(nodes)
        return ClassWeights(self.lengths[nodes], self.label[items], self.weight[items])

    def items_of(self, nodes: Any) -> Ints:
        return ranges(self.starts[nodes], self.lengths[nodes])

    def span_of(self, node: int) -> slice:
        start = self.starts.item(node)
        return slice(start, start + self.lengths.item(node))


@dataclass(frozen=True, eq=False)
class Statistics(Records):
    """Each node has an item. A numeric target has one class, and classes have a mean of 0."""

    weight: Floats
    mean: Floats
    variance: Floats
    classes: ClassWeights

    @classmethod
    def blank(cls, count: int) -> "Statistics":
        """Make the statistics of nodes that hold no sample."""
        lengths, zeros = np.zeros(count, dtype=np.int64), np.zeros(count)
        return cls(zeros, zeros, zeros, ClassWeights(lengths, lengths[:0], zeros[:0]))

    def weighted(self, class_weight: tuple[float, ...]) -> "Statistics":
        """Multiply each class's weight by how much that class matters."""
        if not class_weight:
            return self
        weights = self.classes.weight * np.take(class_weight, self.classes.label)
        classes = replace(self.classes, weight=weights)
        return replace(self, weight=classes.total(weights), classes=classes)

    def weight_of(self, labels: Ints | int) -> Floats:
        """Give each node's weight of one class, or of the class that `labels` has for that node."""
        wanted = np.broadcast_to(labels, len(self))[self.classes.owners]
        return self.classes.total(self.classes.weight * (self.classes.label == wanted))

    @cached_property
    def is_mixed(self) -> Flags:
        return (self.classes.lengths > 1) | (self.variance > 0)

    def impurity(self, impurity: Impurity) -> Floats:
        if impurity.name == "variance":
            return self.variance
        terms = self.classes.total(impurity.term(self.classes.weight))
        values = ratio(impurity.weighted(self.weight, terms), self.weight)
        return np.where(self.classes.lengths > 1, np.maximum(values, 0), 0)

    @cached_property
    def majority_weight(self) -> Floats:
        most = np.zeros(len(self))
        np.maximum.at(most, self.classes.owners, self.classes.weight)
        return most

    @cached_property
    def is_majority(self) -> Flags:
        """Flag each item of `classes` that no class at its node outweighs."""
        return self.classes.weight >= self.majority_weight[self.classes.owners] * (1 - TOLERANCE)

    @cached_property
    def majority_count(self) -> Floats:
        """Count the classes that tie for the majority."""
        return self.classes.total(self.is_majority)

    @property
    def majority(self) -> Ints:
        """The majority is the heaviest class, or the first of those that tie."""
        labels = np.zeros(len(self), dtype=np.int64)
        leading = np.flatnonzero(self.is_majority)[::-1]
        labels[self.classes.owners[leading]] = self.classes.label[leading]
        return labels

    def pooled(self, groups: Ints, count: int) -> "Statistics":
        """Give the statistics of `count` groups, where node i is a part of `groups[i]`."""
        width = int(self.classes.label.max(initial=0)) + 1
        cells = groups[self.classes.owners] * width + self.classes.label
        keys, weights = tally(cells, self.classes.weight)
        classes = ClassWeights(np.bincount(keys // width, minlength=count), keys % width, weights)
        weight = classes.total(weights)
        shares = ratio(self.weight, weight[groups])
        # Measuring from one part's mean keeps a large offset out of every sum.
        origin = np.zeros(count)
        origin[groups[shares > 0]] = self.mean[shares > 0]
        offsets = self.mean - origin[groups]
        mean = np.bincount(groups, shares * offsets, count)
        squares = self.variance + np.square(offsets - mean[groups])
        variance = np.bincount(groups, shares * squares, count).astype(float)
        return Statistics(weight, origin + mean, variance, classes)
