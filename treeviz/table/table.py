"""A Table holds the samples as coded arrays, which a Schema gives their meaning."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from treeviz.base.segments import Array, Flags, Floats, Ints, ratio
from treeviz.table.schema import Schema
from treeviz.table.sheet import Sheet


@dataclass(frozen=True, eq=False)
class Samples:
    ids: Array
    """The IDs are strings, or integers if they are row numbers."""
    classes: Ints
    """If the target is a number, each class is 0, or MISSING in a new row that has none."""
    weights: Floats
    """A row matters as much as its count times its weight."""
    targets: Floats | None = None
    """Each sample has a number here, if the target is one."""
    counts: Floats | None = None
    """Each row stands for this many samples alike. With None, it stands for one."""

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def is_weighted(self) -> bool:
        """Return whether some samples matter more than others, so that a weight is not a count."""
        return bool((self.weights != (1 if self.counts is None else self.counts)).any())

    @cached_property
    def sample_weights(self) -> Floats:
        """Return the weight of one of each row's samples."""
        return self.weights if self.counts is None else ratio(self.weights, self.counts)

    def counts_of(self, rows: Ints | slice, weights: Floats) -> Floats:
        """Return how many samples it takes for each of these rows to weigh so much."""
        return ratio(weights, self.sample_weights[rows]) if self.is_weighted else weights

    @cached_property
    def count(self) -> float:
        return float(self.counts_of(slice(None), self.weights).sum())

    def class_factors(self, class_weight: tuple[float, ...]) -> Floats:
        """Return how much each row's class matters. One that the tree lacks matters as 1."""
        return np.append(class_weight, 1)[self.classes.clip(-1, len(class_weight))]

    def effective_count(self, weights: Floats, class_weight: tuple[float, ...]) -> float:
        """Return how many unweighted samples would give as precise a mean (Kish, 1965)."""
        factors = self.class_factors(class_weight)
        shares = weights * factors / (total := float((weights * factors).sum()))
        return total / float((shares * self.sample_weights * factors).sum())

    def mean_weight(self, class_weight: tuple[float, ...]) -> float:
        """Return what the average sample weighs in the scores."""
        return float(self.weights @ self.class_factors(class_weight)) / self.count

    @property
    def outcomes(self) -> Array:
        """Return each row's class code, or its number."""
        return self.classes if self.targets is None else self.targets

    def take(self, rows: Ints) -> "Samples":
        targets = None if self.targets is None else self.targets[rows]
        counts = None if self.counts is None else self.counts[rows]
        return Samples(self.ids[rows], self.classes[rows], self.weights[rows], targets, counts)

    def ids_of(self, rows: Ints) -> list[str]:
        return list(map(str, self.ids[rows].tolist()))


@dataclass(frozen=True, eq=False)
class Table:
    schema: Schema
    samples: Samples
    codes: Ints
    """Each categorical attribute has a row of indexes into its values, MISSING or UNSEEN."""
    numbers: Floats
    """Each numeric attribute has a row of numbers, in which NaN is missing."""
    sheet: Sheet | None = field(default=None, repr=False)
    """The sheet has the same rows as text, with the columns that are not attributes."""
    ignored: tuple[str, ...] = ()
    """The user asked to leave these columns out."""
    gradients: Floats | None = None
    """A boosted tree has a row of gradients and one of hessians, with any weights in them."""

    @classmethod
    def of(
        cls,
        schema: Schema,
        samples: Samples,
        columns: Iterable[Array],
        sheet: Sheet | None = None,
    ) -> "Table":
        numeric = int(schema.is_numeric.sum())
        code_type = np.min_scalar_type(-schema.most_branches - 2)
        codes = np.empty((len(schema.attributes) - numeric, len(samples)), dtype=code_type)
        numbers = np.empty((numeric, len(samples)))
        for column, is_numeric, index in zip(
            columns, schema.is_numeric, schema.column_indices, strict=True
        ):
            (numbers if is_numeric else codes)[index] = column
        return cls(schema, samples, codes, numbers, sheet)

    def column(self, attribute: int) -> Array:
        kind = self.numbers if self.schema.is_numeric[attribute] else self.codes
        return kind[self.schema.column_indices[attribute]]

    @cached_property
    def has_missing(self) -> Flags:
        """Flag each attribute that some row lacks."""
        flags = np.empty(len(self.schema.attributes), dtype=bool)
        flags[self.schema.is_numeric] = np.isnan(self.numbers).any(axis=1)
        flags[~self.schema.is_numeric] = self.codes.min(axis=1, initial=0) < 0
        return flags

    def is_known(self, attributes: Ints, rows: Ints) -> Flags:
        """Return whether each of these cells has a value."""
        is_numeric = self.schema.is_numeric[attributes]
        columns = self.schema.column_indices[attributes]
        flags = np.empty(len(rows), dtype=bool)
        flags[is_numeric] = ~np.isnan(self.numbers[columns[is_numeric], rows[is_numeric]])
        flags[~is_numeric] = self.codes[columns[~is_numeric], rows[~is_numeric]] >= 0
        return flags

    def take(self, rows: Ints) -> "Table":
        samples = self.samples.take(rows)
        return Table(self.schema, samples, self.codes.take(rows, 1), self.numbers.take(rows, 1))
