"""The samples of a page: their IDs, where each ends and, if asked for, their cells."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from treeviz.base.segments import Ints
from treeviz.output.explorer.packing import (
    Packed,
    packed,
    packed_lists,
    packed_numbers,
    packed_once_each,
    packed_records,
    packed_values,
)
from treeviz.tree.predict import predict_own_samples
from treeviz.tree.tree import Node, Tree
from treeviz.wording.wording import Wording, prediction_text


def packed_samples(
    tree: Tree, rows: Ints, ends: Sequence[Node | None], with_cells: bool, precision: int
) -> dict[str, Any]:
    """`ends` has, for each node of the page, this tree's node whose samples it lists."""
    found: list[Ints] = [np.empty(0, dtype=np.int64)]
    lengths, weights = [], [np.empty(0)]
    for node in ends:
        if node is None or node.is_empty:
            lengths.append(0)
            continue
        entries = node.entries if node.size > 1 else tree.entries_below(node.index)
        found.append(entries[0])
        weights.append(entries[1])
        lengths.append(len(entries[0]))
    members = np.concatenate(found)
    parts = np.concatenate(weights) / tree.samples.weights[members]
    entries_at_ends = packed_records(
        row=packed_numbers(np.searchsorted(rows, members)),
        # The page adds parts up, so they keep more digits than it shows.
        part=packed_once_each(lambda at: float(f"{parts[at]:.{precision + 6}g}"), parts.round(12)),
    )
    return {
        "ids": packed(tree.samples.ids[rows].tolist()),
        "entries": packed_lists(np.array(lengths), entries_at_ends),
        "cells": _cells(tree, rows) if with_cells else None,
    }


def packed_predictions(tree: Tree, say: Wording) -> Packed:
    """A sample that ends in several leaves gets their blend, which need be no one leaf's answer."""
    prediction, classes = predict_own_samples(tree), tree.schema.classes
    answers = prediction.labels if classes else prediction.values

    def text(row: int) -> str:
        answer = answers.item(row)
        return prediction_text(classes[int(answer)] if classes else answer, tree, say)

    return packed_once_each(text, answers)


def _cells(tree: Tree, rows: Ints) -> list[tuple[str, Packed]] | None:
    table = tree.table
    if table is None or table.sheet is None:
        return None
    cells = []
    for name, column in table.sheet.columns.items():
        if name not in (*table.ignored, tree.schema.id_column):
            used, codes = np.unique(column.codes[rows], return_inverse=True)
            values = ["" if code < 0 else column.texts[code] for code in used.tolist()]
            cells.append((name, packed_values(values, codes)))
    return cells
