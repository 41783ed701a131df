"""The rows of one level pass down its splits, to make the next level."""

from typing import NamedTuple

import numpy as np

from treeviz.base.segments import Floats, Ints, lengths_of, ranges, ratio, stable_sort, starts_of
from treeviz.learn.given import Given
from treeviz.table.schema import MISSING, UNSEEN
from treeviz.table.table import Table
from treeviz.tree.entries import Entries, Frontier, spread
from treeviz.tree.records import NONE
from treeviz.tree.splits import Splits


class Children(NamedTuple):
    """The children are a new frontier, whose nodes hang from the splits of the level above."""

    frontier: Frontier
    parents: Ints
    branches: Ints
    shares: Floats
    sources: Ints
    """A child's source is its index in the given model, or NONE."""
    stopped: Entries
    """These entries stay at a split, because no branch has their value."""

    @classmethod
    def roots(cls, frontier: Frontier, sources: Ints) -> "Children":
        zeros = np.zeros(len(frontier), dtype=np.int64)
        stopped = Entries.at_root(zeros[:0], np.empty(0))
        return cls(frontier, zeros + NONE, zeros, np.ones(len(zeros)), sources, stopped)


def descend(
    table: Table, frontier: Frontier, splits: Splits, given: Given, sources: Ints
) -> Children:
    """Split every node. A branch becomes a child if a known value leads to it, or it is given."""
    branches = splits.branches(table, frontier.rows, frontier.owners)
    width = table.schema.most_branches
    unknown = np.flatnonzero(branches < 0)
    order, keys, lengths = _by_branch(frontier, branches, unknown, width)
    weights = frontier.weights.take(order)
    known_weights = np.add.reduceat(weights, np.cumsum(lengths) - lengths)

    below, above = given.children(sources)
    child_sources = np.full(len(keys), NONE)
    if len(below):
        given_keys = above * width + given.nodes.branch[below]
        reached, keys = keys, np.union1d(keys, given_keys)
        lengths = _at_keys(keys, reached, lengths, 0)
        known_weights = _at_keys(keys, reached, known_weights, 0)
        child_sources = _at_keys(keys, given_keys, below, NONE)
    parents, child_branches = np.divmod(keys, width)

    if given.model.is_fitted:
        shares = np.nan_to_num(given.nodes.share[child_sources])
    else:
        named = splits.missing_branch[parents]
        shares = np.where(named == NONE, _shares(known_weights, parents), child_branches == named)
    lacking, stopped = (
        Entries(at, frontier.owners[at], frontier.weights[at])
        for at in (unknown[branches[unknown] == code] for code in (MISSING, UNSEEN))
    )
    if len(lacking):
        first_child = np.searchsorted(parents, np.arange(len(frontier) + 1))
        parts = spread(lacking, first_child, shares, len(table.samples))
        order, weights, lengths = _merged(order, lengths, parts, frontier)
    children = Frontier(frontier.rows.take(order), frontier.classes.take(order), weights, lengths)
    stopped = Entries(frontier.rows[stopped.row], stopped.node, stopped.weight)
    return Children(children, parents, child_branches, shares, child_sources, stopped)


def _by_branch(
    frontier: Frontier, branches: Ints, unknown: Ints, width: int
) -> tuple[Ints, Ints, Ints]:
    """Sort the entries that take a branch by child, and give each child's key and length.

    A child's key is its parent x `width` + its branch.
    """
    if branches.max(initial=0) > 1:
        keys = frontier.owners * width
        keys += branches
        keys[unknown] = len(frontier) * width
        keys, order = (each[: len(keys) - len(unknown)] for each in stable_sort(keys))
        starts = starts_of(keys)
        return order, keys[starts], lengths_of(starts, len(keys))
    # Two branches are picked out in a third of the time that sorting takes.
    first, second = (branches == 0).nonzero()[0], (branches == 1).nonzero()[0]
    # With `first` and `second` end to end, node i's children run from bounds[i] to bounds[i + 1].
    edges = np.append(frontier.starts, len(branches))
    bounds = np.array([first.searchsorted(edges), second.searchsorted(edges) + len(first)]).T
    starts, lengths = bounds[:-1].ravel(), (bounds[1:] - bounds[:-1]).ravel()
    order = np.append(first, second).take(ranges(starts, lengths))
    reached = lengths.nonzero()[0]
    return order, reached // 2 * width + reached % 2, lengths[reached]


def _at_keys(all_keys: Ints, keys: Ints, values: np.ndarray, blank: int) -> np.ndarray:
    filled = np.full(len(all_keys), blank, dtype=values.dtype)
    filled[np.searchsorted(all_keys, keys)] = values
    return filled


def _shares(weights: Floats, parents: Ints) -> Floats:
    """Give each child's share of its siblings' weight. Where they have none, it is equal."""
    weights = np.where(np.bincount(parents, weights)[parents] > 0, weights, 1)
    return ratio(weights, np.bincount(parents, weights)[parents])


def _merged(
    order: Ints, lengths: Ints, parts: Entries, frontier: Frontier
) -> tuple[Ints, Floats, Ints]:
    """Put parts of entries among the children's own, where they keep the order of their classes."""
    bits = len(frontier.rows).bit_length()
    added, by_child = stable_sort(parts.node << bits | parts.row)
    keys = np.append((np.arange(len(lengths)) << bits).repeat(lengths) | order, added)
    # The stable sort finds that there are two runs in order, and only merges them.
    keys.sort(kind="stable")
    at = keys.searchsorted(added)
    keys &= (1 << bits) - 1
    weights = frontier.weights.take(keys)
    weights[at] = parts.weight[by_child]
    return keys, weights, lengths + np.bincount(parts.node, minlength=len(lengths))
