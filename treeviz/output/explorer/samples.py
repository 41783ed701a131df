"""A page stores its samples' IDs, the nodes where each ends and, if asked for, their cells."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from treeviz.analyse.rules import decoded
from treeviz.base.errors import TreevizError
from treeviz.base.segments import Floats, Ints
from treeviz.output.explorer.contents import Contents, PageNode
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


def packed_samples(contents: Contents[Any], page_nodes: list[PageNode]) -> list[dict[str, Any]]:
    """Pack the samples of each tree."""
    subject, samples = contents.subject, []
    with_cells, precision = subject.options["rows"], subject.options["precision"]
    for side, (tree, rows) in enumerate(zip(subject.trees, contents.rows(), strict=True)):
        nodes = (
            each.node if each.side == side else contents.old_node(each.item) for each in page_nodes
        )
        ends = [
            _ending_at(node, each.is_last) for each, node in zip(page_nodes, nodes, strict=True)
        ]
        # A prediction draws on every branch, which the page of a --node must not give away.
        is_blended = tree.spreads and contents.starts_at_root
        samples.append(
            {
                "ids": packed(tree.samples.ids[rows].tolist()),
                "entries": _entries(tree, rows, ends, precision),
                "visits": _visits(contents, side, rows, precision),
                "cells": _cells(tree, rows) if with_cells else None,
                "predictions": _predictions(tree, subject.writer.say) if is_blended else None,
            }
        )
    if with_cells and not any(each["cells"] for each in samples):
        raise TreevizError("--rows needs the table, whose cells a saved tree does not keep.")
    return samples


def _ending_at(node: Node | None, is_last: bool) -> tuple[Ints, Floats]:
    """Give the rows that go no further down the page than this node, and their weights."""
    if node is None or node.is_empty:
        return np.empty(0, dtype=np.int64), np.empty(0)
    if not is_last:
        return node.stopped
    return node.entries if node.size > 1 else node.tree.entries_below(node.index)


def _entries(tree: Tree, rows: Ints, ends: Sequence[tuple[Ints, Floats]], precision: int) -> Packed:
    """`ends` has the rows and weights that each node of the page lists."""
    found, weights = zip(*ends, strict=True)
    members = np.concatenate(found)
    parts = np.concatenate(weights) / tree.samples.weights[members]
    entries_at_ends = packed_records(
        row=packed_numbers(np.searchsorted(rows, members)),
        # The page adds parts up, so they keep more digits than it shows.
        part=packed_once_each(lambda at: float(f"{parts[at]:.{precision + 6}g}"), parts.round(12)),
    )
    return packed_lists(np.array(list(map(len, found))), entries_at_ends)


def _visits(contents: Contents[Any], side: int, rows: Ints, precision: int) -> Packed | None:
    """For each row, list where it ends in a diff's other tree, if that tree's table lacks it."""
    visitors = contents.visitors(side)
    top = visitors and contents.top_nodes()[1 - side]
    if not visitors or not top:
        return None
    visiting, prediction = visitors
    numbers = prediction.end_numbers
    is_here = (top.number <= numbers) & (numbers < top.number + top.size)
    ends = prediction.ends.take(is_here)
    records = packed_records(
        end=packed_numbers(numbers[is_here]),
        # The page has no card for an old empty branch of a shared node, and stops at that node.
        stop=packed_numbers(prediction.tree.numbers[ends.node]),
        part=packed(ends.weight.round(precision + 6).tolist()),
    )
    lengths = np.bincount(np.searchsorted(rows, visiting[ends.row]), minlength=len(rows))
    return packed_lists(lengths, records)


def _predictions(tree: Tree, say: Wording) -> Packed:
    """A sample that ends in several leaves gets their blend, which need be no one leaf's answer."""
    prediction, classes = predict_own_samples(tree), tree.answer_classes
    answers = prediction.labels if classes else prediction.values

    return packed_once_each(
        lambda row: prediction_text(decoded(classes, answers.item(row)), tree, say), answers
    )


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
