"""A decision path is one row's route down a tree. A missing value makes it fork."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from treeviz.base.errors import TreevizError, quoted
from treeviz.base.segments import Floats, Ints, tally
from treeviz.table.schema import UNSEEN, DecimalMark
from treeviz.table.table import Table
from treeviz.tree import ties
from treeviz.tree.entries import Entries
from treeviz.tree.node import Node
from treeviz.tree.predict import Prediction, predict_rows
from treeviz.tree.tree import Tree


@dataclass(frozen=True, eq=False)
class DecisionPath:
    tree: Tree
    prediction: Prediction
    cells: dict[str, object] | None = None
    """These cells were given for a case. They are None for one of the tree's own samples."""
    row: Table | None = None
    """This holds the row's coded cells, which a saved tree does not keep for its samples."""

    @classmethod
    def of_sample(cls, tree: Tree, sample: str) -> Self:
        ids = tree.samples.ids
        is_number = ids.dtype != object and sample.isdecimal() and len(sample) < 19
        rows = np.flatnonzero(ids == (int(sample) if is_number else np.array(sample, dtype=object)))
        if not len(rows):
            examples = ", ".join(map(quoted, ids[:3]))
            raise TreevizError(f"no sample has the ID {quoted(sample)}. The first are {examples}.")
        held = tree.entries.take(tree.entries.row == rows[0])
        zeros = np.zeros_like(held.row)
        ends = Entries(zeros, held.node, held.weight / tree.samples.weights[rows[0]])
        row = tree.table and tree.table.take(rows[:1])
        return cls(tree, Prediction(tree, ends, zeros + UNSEEN), row=row)

    @classmethod
    def of_case(cls, tree: Tree, given: object, decimal: DecimalMark | None = None) -> Self:
        from treeviz.infer.case import read_case

        sheet = tree.table and tree.table.sheet
        cells, table = read_case(given, tree.schema, sheet.columns if sheet else (), decimal)
        tree = _with_margins_for(table, tree)
        return cls(tree, predict_rows(tree, table), cells, table)

    @property
    def answer(self) -> str | float:
        if not self.tree.answer_classes:
            return self.prediction.values.item()
        return self.tree.schema.classes[self.prediction.labels.item()]

    @cached_property
    def whole_answer(self) -> Floats | None:
        """Beside one tree of many, the whole model gives class probabilities or one number.

        It is NaN where the model refuses the row, as a pipeline may for a missing value.
        """
        if self.tree.whole_model is None or self.row is None:
            return None
        try:
            return self.tree.whole_model(self.row).ravel()
        except TreevizError:
            return np.array([np.nan])

    @cached_property
    def ends(self) -> dict[int, float]:
        """Give the number of each node where the row ends, and its part there, largest first."""
        numbers, parts = self.prediction.end_numbers.tolist(), self.prediction.ends.weight.tolist()
        return {numbers[at]: parts[at] for at in ties.ranked(parts)}

    @cached_property
    def splits(self) -> list[Node]:
        """List the splits that the row reaches, from the root down."""
        nodes = [self.tree.root]
        for node in nodes:
            nodes += filter(self.part_at, node.children)
        return [node for node in nodes if node.split is not None]

    @property
    def attributes(self) -> list[str]:
        return list(dict.fromkeys(str(node.split) for node in self.splits))

    def has_value(self, attribute: str) -> bool:
        """Tell whether the row is known to have a value for an attribute."""
        at = self.tree.schema.names.index(attribute)
        return self.row is not None and not self.row.has_missing[at]

    def part_at(self, node: Node) -> float:
        """Give the fraction of the row that reaches a node: the sum of its ends in that subtree."""
        numbers, parts = self._in_preorder
        start, stop = numbers.searchsorted([node.number, node.number + node.size])
        return float(parts[start:stop].sum())

    def leads_through(self, node: Node) -> bool:
        """Tell whether a node is on the path to the end that gets most of the row, if any does."""
        return node.number <= next(iter(self.ends), 0) < node.number + node.size

    @cached_property
    def _in_preorder(self) -> tuple[Ints, Floats]:
        return tally(self.prediction.end_numbers, self.prediction.ends.weight)


def _with_margins_for(case: Table, tree: Tree) -> Tree:
    """Copy the tree, with enough digits in each threshold to show which side the case is on."""
    schema, splits, scores = tree.schema, tree.splits, tree.best_scores
    numbers, values = case.numbers[:, 0], np.full(len(schema.attributes), np.nan)
    values[schema.is_numeric] = numbers
    at_splits = np.fmin(splits.margin, np.abs(values[splits.attribute] - splits.threshold))
    at_candidates = np.fmin(scores.margin, np.abs(numbers - scores.threshold))
    return replace(
        tree,
        splits=replace(splits, margin=at_splits),
        best_scores=replace(scores, margin=at_candidates),
    )
