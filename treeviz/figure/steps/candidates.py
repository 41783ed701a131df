"""A slide has a column for each of a node's candidates: its values there, and then its score."""

from math import isnan
from typing import NamedTuple

import numpy as np

from treeviz.base.segments import Ints, groups_of
from treeviz.figure.card.writer import CardWriter
from treeviz.figure.figure import Row
from treeviz.learn.workings.candidate import Subset
from treeviz.table.table import Table
from treeviz.tree.condition import ONLY_MISSING_ABOVE
from treeviz.tree.tree import Node


class CandidateColumn(NamedTuple):
    """While the slide asks, a column has only its attribute and a question mark."""

    attribute: str
    score: str
    test: str = ""
    """This is the attribute's best test, such as "≤ 0.381", if it has a choice of them."""
    gain: str = ""
    """The gain is given too where its ratio is the score."""
    mark: str = ""
    wins: bool = False
    bar: float = 0
    """The candidate's decrease in impurity is this share of the largest."""


def candidate_columns(
    node: Node, writer: CardWriter, is_answered: bool, most: int | None = None
) -> list[CandidateColumn]:
    """List the candidates in the table's order, which says nothing of their scores.

    Where only `most` can show, a question has the first and an answer has the best.
    """
    say, ranked = writer.say, [each.attribute for each in node.candidates]
    # A split that was given may be a weak candidate, or none at all.
    ranked = list(dict.fromkeys([node.split, *ranked] if node.split else ranked))
    listed = set(ranked[:most] if is_answered else ranked)
    names = [name for name in node.tree.schema.names if name in listed][:most]
    if not is_answered:
        return [CandidateColumn(name, say("step_unknown")) for name in names]
    attributes = (each.attribute for each in node.candidates)
    rows = dict(zip(attributes, writer.rows(node, node.candidates), strict=True))
    decreases = {each.attribute: max(node.decrease_by(each), 0) for each in node.candidates}
    columns, largest = [], max(decreases.values(), default=0) or 1
    for name in names:
        row = rows.get(name, Row("", ("–",)))
        test = row.name.removeprefix(say.name(name)).strip()
        gain = f"{say('gain')} {row.values[0]}" if len(row.values) > 1 else ""
        bar = decreases.get(name, 0) / largest
        columns.append(
            CandidateColumn(name, row.values[-1], test, gain, row.mark, name == ranked[0], bar)
        )
    return columns


def cells_of(node: Node, table: Table, name: str) -> list[str]:
    """Write one attribute's value in each of a node's rows. A missing one is a dash."""
    index = table.schema.names.index(name)
    attribute, cells = table.schema.attributes[index], table.column(index)[node.entries[0]].tolist()
    if attribute.values is None:
        return ["–" if isnan(cell) else attribute.value_text(cell) for cell in cells]
    return ["–" if cell < 0 else attribute.values[cell] for cell in cells]


def value_groups(
    node: Node, table: Table, name: str, writer: CardWriter, most: int
) -> list[tuple[str, Subset]]:
    """Part a node's samples by an attribute's values, or by a number's best threshold.

    Past `most` groups, the smallest share one.
    """
    say, index = writer.say, table.schema.names.index(name)
    samples, attribute = Subset(node.tree, *node.entries), table.schema.attributes[index]
    cells = table.column(index)[samples.rows]
    if attribute.values is None:
        best = next((each for each in node.candidates if each.attribute == name), None)
        threshold, values = np.inf, np.unique(cells[~np.isnan(cells)])
        labels = [attribute.value_text(values.item()) if len(values) == 1 else say("known")]
        if best and best.threshold is not None and best.threshold < ONLY_MISSING_ABOVE:
            threshold, labels = best.threshold, [f"{sign} {best.threshold_text}" for sign in "≤>"]
        is_missing, codes = np.isnan(cells), cells > threshold
    else:
        is_missing, codes, labels = cells < 0, cells, list(attribute.values)
    keys: Ints = np.where(is_missing, len(labels), codes.astype(np.int64))
    labels, parts = [*labels, say("missing")], list(groups_of(keys))
    others = []
    if len(parts) > most:
        by_weight = sorted(parts, key=lambda part: -samples.weights[part].sum())
        parts, rest = sorted(by_weight[: most - 1], key=lambda p: keys[p[0]]), by_weight[most - 1 :]
        others = [(say("more", n=len(rest)), samples.take(np.concatenate(rest)))]
    return [*((labels[keys[part[0]]], samples.take(part)) for part in parts), *others]
