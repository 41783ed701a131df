"""A page stores its samples' IDs, the nodes where each ends and, if asked for, their cells."""

from typing import Any

import numpy as np

from treeviz.analyse.rules import decoded
from treeviz.base.errors import TreevizError
from treeviz.base.segments import Floats, Ints
from treeviz.output.explorer import pack
from treeviz.output.explorer.contents import Contents, PageNode
from treeviz.tree.predict import predict_own_samples
from treeviz.tree.tree import Tree


def packed_samples(contents: Contents) -> list[dict[str, Any]]:
    """Pack the samples of each tree."""
    subject, has_cells = contents.subject, contents.subject.options["rows"]
    samples = [
        {
            "ids": pack.column(tree.samples.ids[rows].tolist()),
            "entries": _entries(contents, side, rows),
            "visits": _visits(contents, side, rows),
            "cells": _cells(tree, rows) if has_cells else None,
            "predictions": _blends(contents, tree),
        }
        for side, (tree, rows) in enumerate(zip(subject.trees, contents.rows(), strict=True))
    ]
    if has_cells and not any(each["cells"] for each in samples):
        raise TreevizError("--rows needs the table, whose cells a saved tree does not keep.")
    return samples


def _entries(contents: Contents, side: int, rows: Ints) -> pack.Column:
    """For each node, list the rows that go no further down the page, and how much of each."""

    def ending_at(each: PageNode) -> tuple[Ints, Floats]:
        node = each.node if each.side == side else each.old_node
        if node is None or node.is_empty:
            return np.empty(0, dtype=np.int64), np.empty(0)
        if not each.is_last:
            return node.stopped
        return node.entries if node.size > 1 else node.tree.entries_below(node.index)

    found, weights = zip(*map(ending_at, contents.nodes), strict=True)
    members = np.concatenate(found)
    parts = np.concatenate(weights) / contents.subject.trees[side].samples.weights[members]
    records = pack.records(
        row=pack.numbers(np.searchsorted(rows, members)), part=_parts(parts, contents)
    )
    return pack.lists(np.array(list(map(len, found))), records)


def _parts(parts: Floats, contents: Contents) -> pack.Column:
    """The page adds parts of samples up, so they keep more digits than it shows."""
    digits = contents.subject.options["precision"] + 6
    return pack.once_each(lambda at: float(f"{parts[at]:.{digits}g}"), parts.round(12))


def _visits(contents: Contents, side: int, rows: Ints) -> pack.Column | None:
    """For each row, list where it ends in a diff's other tree, if that tree's table lacks it."""
    if not (visitors := contents.visitors(side)) or not (top := contents.tops[1 - side]):
        return None
    visiting, prediction = visitors
    numbers = prediction.end_numbers
    is_here = (top.number <= numbers) & (numbers < top.number + top.size)
    ends = prediction.ends.take(is_here)
    records = pack.records(
        end=pack.numbers(numbers[is_here]),
        # The page has no card for an old empty branch of a shared node, and stops at that node.
        stop=pack.numbers(prediction.tree.numbers[ends.node]),
        part=_parts(ends.weight, contents),
    )
    lengths = np.bincount(np.searchsorted(rows, visiting[ends.row]), minlength=len(rows))
    return pack.lists(lengths, records)


def _blends(contents: Contents, tree: Tree) -> pack.Column | None:
    """A sample that ends in several leaves gets their blend, which need be no one leaf's answer."""
    # A blend draws on every branch, which the page of a --node must not give away.
    if not (tree.spreads and contents.starts_at_root):
        return None
    prediction, say = predict_own_samples(tree), contents.subject.writer.say
    answers = prediction.labels if tree.answer_classes else prediction.values

    def text(row: int) -> str:
        return say.prediction(tree, decoded(tree.answer_classes, answers.item(row)))

    return pack.once_each(text, answers)


def _cells(tree: Tree, rows: Ints) -> list[tuple[str, pack.Column]] | None:
    table = tree.table
    if table is None or table.sheet is None:
        return None
    cells = []
    for name, column in table.sheet.columns.items():
        if name not in (*table.ignored, tree.schema.id_column):
            used, codes = np.unique(column.codes[rows], return_inverse=True)
            values = ["" if code < 0 else column.texts[code] for code in used.tolist()]
            cells.append((name, pack.coded(values, codes)))
    return cells
