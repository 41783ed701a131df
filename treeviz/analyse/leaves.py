"""Each leaf has a share of the rows and a rate: in training, and on other rows.

A rate is that of the positive class, or else of the leaf's own class, or it is a mean.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from treeviz.analyse.rules import rules_at
from treeviz.analyse.significance import Means, beyond_chance, mean_distances, rate_distances
from treeviz.base.segments import Array, Floats, Ints
from treeviz.table.schema import MISSING
from treeviz.table.table import Samples
from treeviz.tree.predict import Prediction, predict_own_samples
from treeviz.tree.records import Records
from treeviz.tree.tree import Tree


@dataclass(frozen=True, eq=False)
class Ends(Records):
    """An end is the part of a row that stops at one node."""

    number: Ints
    label: Ints
    """The node answers with this class."""
    outcome: Floats
    """An outcome is a class code or a number, or NaN where the row has no target."""
    weight: Floats
    sample_weight: Floats

    @classmethod
    def of(cls, prediction: Prediction, samples: Samples) -> "Ends":
        parts, own = prediction.ends, samples.take(prediction.ends.row)
        label, weight = prediction.tree.stored.label[parts.node], parts.weight * own.weights
        outcome = np.where(own.classes == MISSING, np.nan, own.outcomes)
        return cls(prediction.end_numbers, label, outcome, weight, own.sample_weights)[weight > 0]

    @classmethod
    def in_training(cls, tree: Tree) -> "Ends":
        if not tree.is_on_other_rows:
            return cls.of(predict_own_samples(tree), tree.samples)
        # The training rows are gone, so these ends only have the same statistics as they had.
        training, classes = tree.training, tree.training.classes
        at_leaf = np.tile(np.flatnonzero(~tree.is_inner[classes.owners]), 2)
        node, weight = classes.owners[at_leaf], classes.weight[at_leaf] / 2
        spread = np.sqrt(training.variance[node]) * np.repeat([-1, 1], len(node) // 2)
        outcome = classes.label[at_leaf] + training.mean[node] + spread
        each = np.full(len(node), tree.samples.mean_weight(()))
        return cls(tree.numbers[node], tree.stored.label[node], outcome, weight, each)


class Leaves:
    """The leaves that any row reaches come in order of their rate in training, highest first.

    Rows that stop at a split, for a value that it never saw, count as one more leaf.
    """

    def __init__(self, tree: Tree, positive: str | None, other: Ends | None) -> None:
        self.tree, self.positive, self.is_monitored = tree, positive, other is not None
        sides = [Ends.in_training(tree), *([] if other is None else [other])]
        numbers = np.unique(np.concatenate([ends.number for ends in sides]))
        counted = [self._counted(ends, numbers) for ends in sides]
        shares, rates = counted[0]
        means = rates.mean if tree.schema.is_regression else rates.mean.round(12)
        order = np.lexsort((-shares.n_samples, -means, shares.n_samples == 0))
        self.numbers = numbers[order]
        self.training_shares, self.training_rates = shares[order], rates[order]
        self.shares, self.rates = (means[order] for means in counted[-1])
        # Amounts add up to a total, of which a leaf can hold a share.
        self.has_amounts = positive is not None or (
            tree.schema.is_regression
            and not tree.schema.target_scale.dates
            and not any((ends.outcome < 0).any() for ends in sides)
        )

    def _counted(self, ends: Ends, numbers: Ints) -> tuple[Means, Means]:
        """Give the leaves' shares and rates. Only rows that have a target go into the rates."""
        leaves, known = np.searchsorted(numbers, ends.number), ~np.isnan(ends.outcome)
        shares = Means.of_shares(leaves, len(numbers), ends.weight, ends.sample_weight)
        ends, values = ends[known], ends.outcome[known]
        if classes := self.tree.schema.classes:
            wanted = ends.label if self.positive is None else classes.index(self.positive)
            values = (values == wanted).astype(float)
        rates = Means.of(leaves[known], len(numbers), values, ends.weight, ends.sample_weight)
        return shares, rates

    @cached_property
    def rows(self) -> list[dict[str, Any]]:
        """Each leaf has a row of the table, with None where it has no such figure."""
        rates, is_numeric = self.rates, self.tree.schema.is_regression
        columns: dict[str, Array] = {"samples": self.shares.n_samples, "share": self.shares.mean}
        if rates.weight.any():
            low, high = rates.t_interval() if is_numeric else rates.wilson_interval()
            columns |= {"scored": rates.n_samples, "rate": rates.known, "low": low, "high": high}
        amounts = rates.mean * rates.weight
        if self.has_amounts and (total := amounts.sum()):
            columns["lift"] = rates.known * rates.weight.sum() / total
            columns["found"] = np.minimum(amounts.cumsum() / total, 1)
        if self.is_monitored:
            test = mean_distances if is_numeric else rate_distances
            shares = rate_distances(self.training_shares, self.shares)
            moved = beyond_chance(np.stack([shares, test(self.training_rates, rates)]))
            columns |= {"training_share": self.training_shares.mean, "share_moved": moved[0]}
            columns |= {"training_rate": self.training_rates.known, "rate_moved": moved[1]}
        cells = [np.ma.masked_invalid(each).tolist() for each in columns.values()]
        rows = zip(self.numbers.tolist(), *cells, strict=True)
        return [dict(zip(("leaf", *columns), row, strict=True)) for row in rows]

    @cached_property
    def splits(self) -> dict[int, str]:
        """Name the attribute of each split, by its node's number."""
        tree = self.tree
        names = (tree.schema.names[at] for at in tree.splits.attribute.tolist())
        return dict(zip(tree.numbers[tree.is_inner].tolist(), names, strict=True))

    def with_rules(self) -> list[dict[str, Any]]:
        """Give the rows with their rules and answers. The rate of a number is called its mean."""
        measure = "mean" if self.tree.schema.is_regression else "rate"
        table, rules = [], rules_at(self.tree, self.numbers.tolist())
        for row in self.rows:
            leaf, rule = row["leaf"], rules[row["leaf"]]
            tests = [*map(str, rule.conditions)]
            tests += [f"{self.splits[leaf]} is new"] if leaf in self.splits else []
            about = {"leaf": leaf, "rule": " and ".join(tests), "prediction": rule.prediction}
            table.append(about | {name.replace("rate", measure): row[name] for name in row})
        return table

    @property
    def psi(self) -> float:
        """The population stability index gives an empty leaf half a sample, to stay finite."""
        old, new = self.training_shares, self.shares
        then = np.where(old.mean > 0, old.mean, np.minimum(0.5 / old.count, new.mean))
        now = np.where(new.mean > 0, new.mean, np.minimum(0.5 / new.count, old.mean))
        return float((now - then) @ np.log(now / then))

    @property
    def psi_by_chance(self) -> float:
        """Two tables from one population have about this index (Yurdakul and Naranjo, 2020)."""
        sides = self.training_shares, self.shares
        return sum(float(((1 - side.mean) / side.count).sum()) for side in sides)
