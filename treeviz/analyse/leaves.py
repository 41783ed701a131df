"""Each leaf has a share of the rows and a rate: in training, and on other rows."""

from dataclasses import dataclass
from functools import cached_property
from math import isnan
from typing import Any, NamedTuple

import numpy as np

from treeviz.analyse.rules import Rule, leaf_rules
from treeviz.analyse.significance import Means, beyond_chance, mean_distances, rate_distances
from treeviz.base.segments import Array, Flags, Floats, Ints, ratio
from treeviz.table.schema import MISSING
from treeviz.table.table import Samples
from treeviz.tree.predict import Prediction, predict_own_samples
from treeviz.tree.tree import Node, Tree


class Ends(NamedTuple):
    """An end is the part of a row that stops at one node."""

    number: Ints
    node: Ints
    """The stored node with this index answers it."""
    outcome: Array
    """An outcome is a class code or a number."""
    has_target: Flags
    weight: Floats
    sample_weight: Floats

    @classmethod
    def of(cls, prediction: Prediction, samples: Samples) -> "Ends":
        ends, own = prediction.ends, samples.take(prediction.ends.row)
        weights = ends.weight * own.weights, own.sample_weights
        return cls(
            prediction.end_numbers, ends.node, own.outcomes, own.classes != MISSING, *weights
        )

    @classmethod
    def in_training(cls, tree: Tree) -> "Ends":
        if not tree.is_on_other_rows:
            return cls.of(predict_own_samples(tree), tree.samples)
        # The training rows are gone, so these ends only have the same statistics as they had.
        training, classes = tree.training, tree.training.classes
        at_leaf = np.tile(np.flatnonzero(~tree.is_inner[classes.node]), 2)
        node, weight = classes.node[at_leaf], classes.weight[at_leaf] / 2
        spread = np.sqrt(training.variance[node]) * np.repeat([-1, 1], len(node) // 2)
        outcome = classes.label[at_leaf] + training.mean[node] + spread
        each = np.full(len(node), tree.samples.mean_weight(()))
        return cls(tree.numbers[node], node, outcome, weight > 0, weight, each)


@dataclass(frozen=True, eq=False)
class LeafCounts:
    """One table's rows are counted by leaf. Only those that have a target go into the rates."""

    n_samples: Floats
    shares: Means
    rates: Means
    n_scored: Floats
    scored_weight: Floats

    @classmethod
    def of(cls, ends: Ends, leaves: Ints, size: int, values: Floats) -> "LeafCounts":
        known, counts = ends.has_target & (ends.weight > 0), ratio(ends.weight, ends.sample_weight)
        weights = ends.weight[known], ends.sample_weight[known]
        return cls(
            np.bincount(leaves, counts, size).astype(float),
            _shares(ends, leaves, size),
            Means.of(leaves[known], size, values[known], *weights),
            *(
                np.bincount(leaves, each * known, size).astype(float)
                for each in (counts, ends.weight)
            ),
        )


def _shares(ends: Ends, leaves: Ints, size: int) -> Means:
    """A leaf's share is the rate, among all the rows, of being in it."""
    total = ends.weight.sum()
    share = np.bincount(leaves, ends.weight, size) / total
    inside = np.bincount(leaves, ends.weight * ends.sample_weight, size) / total
    variance = np.maximum(share * (1 - share), 0)
    squares = inside * np.square(1 - share) + (inside.sum() - inside) * np.square(share)
    typical = np.where(variance > 1e-12, ratio(squares, variance), inside.sum())
    return Means(share, variance, total / typical)


@dataclass(frozen=True, eq=False)
class Leaves:
    """The leaves that any row reaches come in order of their rate in training, highest first.

    A rate is that of the positive class, or else of the leaf's own class, or it is a mean. Rows
    that stop at a split, for a value that it never saw, count as one more leaf.
    """

    tree: Tree
    positive: int | None
    numbers: Ints
    indices: Ints
    then: LeafCounts
    now: LeafCounts | None
    has_amounts: bool
    """This is true where the rates add up to a total, of which a leaf can hold a share."""

    @classmethod
    def of(cls, tree: Tree, positive: int | None, other: Ends | None = None) -> "Leaves":
        sides = [Ends.in_training(tree), *([] if other is None else [other])]
        nodes = np.full(tree.sizes[0] + 1, -1)
        for ends in sides:
            nodes[ends.number[ends.weight > 0]] = ends.node[ends.weight > 0]
        numbers = np.flatnonzero(nodes >= 0)

        def counted(ends: Ends, numbers: Ints) -> LeafCounts:
            leaves = np.zeros(len(nodes), dtype=np.int64)
            leaves[numbers] = np.arange(len(numbers))
            wanted = tree.stored.label[ends.node] if positive is None else positive
            values = ends.outcome if tree.schema.is_regression else ends.outcome == wanted
            return LeafCounts.of(ends, leaves[ends.number], len(numbers), values.astype(float))

        first = counted(sides[0], numbers)
        rates = first.rates.mean if tree.schema.is_regression else first.rates.mean.round(12)
        numbers = numbers[np.lexsort((-first.n_samples, -rates, first.n_samples == 0))]
        then, *now = (counted(ends, numbers) for ends in sides)
        has_amounts = positive is not None or (
            tree.schema.is_regression
            and not tree.schema.target_scale.dates
            and not any((ends.outcome < 0).any() for ends in sides)
        )
        return cls(
            tree, positive, numbers, nodes[numbers], then, next(iter(now), None), has_amounts
        )

    def __len__(self) -> int:
        return len(self.numbers)

    def node(self, at: int) -> Node:
        node, number = Node(self.tree, self.indices.item(at)), self.numbers.item(at)
        return node if node.number == number else node.child_towards(number)

    @cached_property
    def rules(self) -> dict[Node, Rule]:
        return leaf_rules(self.tree)

    @property
    def measure(self) -> str:
        return "mean" if self.tree.schema.is_regression else "rate"

    @cached_property
    def columns(self) -> dict[str, Array]:
        """The table has these columns, with NaN where a leaf has no such figure."""
        counts, is_numeric = self.now or self.then, self.tree.schema.is_regression
        rate, columns = self.measure, dict[str, Array]()
        columns |= {"samples": counts.n_samples, "share": counts.shares.mean}
        if counts.n_scored.any():
            low, high = counts.rates.t_interval() if is_numeric else counts.rates.wilson_interval()
            columns |= {"scored": counts.n_scored, rate: _rates(counts), "low": low, "high": high}
        amounts = counts.rates.mean * counts.scored_weight
        if self.has_amounts and (total := amounts.sum()):
            columns["lift"] = _rates(counts) * counts.scored_weight.sum() / total
            columns["found"] = np.minimum(amounts.cumsum() / total, 1)
        if self.now is not None:
            test = mean_distances if is_numeric else rate_distances
            shares = rate_distances(self.then.shares, self.now.shares)
            moved = beyond_chance(np.stack([shares, test(self.then.rates, self.now.rates)]))
            columns |= {"training_share": self.then.shares.mean, "share_moved": moved[0]}
            columns |= {f"training_{rate}": _rates(self.then), f"{rate}_moved": moved[1]}
        return columns

    def as_dict(self, at: int) -> dict[str, Any]:
        """Give one row of the table, with None for NaN."""
        node = self.node(at)
        tests = self.rules[node].conditions if node.split is None else node.path
        texts = [*map(str, tests), *([] if node.split is None else [f"{node.split} is new"])]
        about = {"leaf": node.number, "rule": " and ".join(texts), "prediction": node.prediction}
        cells = {name: column.item(at) for name, column in self.columns.items()}
        return about | {name: None if isnan(cell) else cell for name, cell in cells.items()}

    @property
    def psi(self) -> float | None:
        """The population stability index gives an empty leaf half a sample, to stay finite."""
        if self.now is None:
            return None
        shares = self.then.shares, self.now.shares
        then, now = (
            np.where(own.mean > 0, own.mean, np.minimum(0.5 / own.count, other.mean))
            for own, other in (shares, shares[::-1])
        )
        return float((now - then) @ np.log(now / then))

    @property
    def psi_by_chance(self) -> float:
        """Two tables from one population have about this index (Yurdakul and Naranjo, 2020)."""
        sides = (self.then.shares, (self.now or self.then).shares)
        return sum(float(((1 - side.mean) / side.count).sum()) for side in sides)


def _rates(counts: LeafCounts) -> Floats:
    return np.where(counts.n_scored > 0, counts.rates.mean, np.nan)
