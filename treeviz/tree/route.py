"""Routing rows: the one rule that growing, pruning and predicting share."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from treeviz.base.errors import TreevizError
from treeviz.base.segments import Flags, Floats, Ints, ranges
from treeviz.table.schema import MISSING
from treeviz.table.table import Table
from treeviz.tree.columns import NONE
from treeviz.tree.parts import Entries
from treeviz.tree.skeleton import Skeleton

# A row with missing values is copied down every branch, and the copies multiply with depth.
MAX_EXTRA_ENTRIES = 20_000_000


def spread(entries: Entries, first_child: Ints, shares: Floats, row_count: int) -> Entries:
    """Move entries whose value is missing to each of their nodes' children, in shares."""
    eldest = first_child[entries.node]
    copies = first_child[entries.node + 1] - eldest
    check_entry_count(int(copies.sum()), row_count)
    children = ranges(eldest, copies)
    weights = np.repeat(entries.weight, copies) * shares[children]
    moved = Entries(np.repeat(entries.row, copies), children, weights)
    return moved if weights.all() else moved.take(weights > 0)


def check_entry_count(entries: int, rows: int) -> None:
    if entries > MAX_EXTRA_ENTRIES + 4 * rows:
        raise TreevizError(
            f"missing values spread {rows:,} rows into over {entries:,} parts, which is past the "
            "limit. Grow a smaller tree with --min-split or --max-depth."
        )


@dataclass(frozen=True)
class Arrivals:
    """The entries that reach one level of a tree, in no particular order."""

    entries: Entries
    stops: Flags
    """At a leaf, or before a branch that is empty or does not exist."""
    branches: Ints
    """The branch that each would take next; meaningless at a leaf."""


def route(tree: Skeleton, table: Table, roots: Ints | int = 0) -> Iterator[Arrivals]:
    """In a forest, `roots` says where each row starts."""
    count = len(table.samples)
    entries = Entries(np.arange(count), np.zeros(count, dtype=np.int64) + roots, np.ones(count))
    first_split = 0
    for level in tree.levels:
        split_count = int(tree.is_inner[level].sum())
        splits = tree.splits.take(slice(first_split, first_split + split_count))
        at_leaf = ~tree.is_inner[entries.node]
        branches: Ints = np.zeros(len(entries), dtype=np.int64)
        if split_count:
            places = np.maximum(tree.split_rows[entries.node] - first_split, 0)
            branches = splits.branches(table, entries.row, places)
        first_split += split_count
        children = tree.children(entries.node, branches)
        is_missing = branches == MISSING
        stops = at_leaf | ((children == NONE) & ~is_missing)
        yield Arrivals(entries, stops, branches)
        if stops.all():
            return
        going, lacking = np.flatnonzero(~stops & ~is_missing), np.flatnonzero(~stops & is_missing)
        moved = Entries(entries.row[going], children[going], entries.weight[going])
        if len(lacking):
            parts = spread(entries.take(lacking), tree.first_child, tree.stored.share, count)
            moved = Entries.join([moved, parts])
            check_entry_count(len(moved), count)
        entries = moved
