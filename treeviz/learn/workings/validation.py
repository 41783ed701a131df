"""The validation samples that reach one node, and how they fare with and without its split."""

from dataclasses import dataclass

import numpy as np

from treeviz.base.segments import Floats, Ints
from treeviz.learn.targets import target_of
from treeviz.learn.workings.subtrees import before_the_cut
from treeviz.table.table import Table
from treeviz.tree.entries import Entries
from treeviz.tree.predict import route
from treeviz.tree.tree import Node


@dataclass(frozen=True, eq=False)
class Comparison:
    """A loss is 1 for a wrong class, or the squared error."""

    rows: Ints
    weights: Floats
    losses_as_leaf: Floats
    losses_as_split: Floats


def compare(validation: Table, node: Node) -> Comparison:
    arrivals = Entries.join([level.entries for level in route(node.tree, validation)])
    here = arrivals.take(arrivals.node == node.index)
    here = here.take(np.argsort(here.row))
    weights = here.weight * validation.samples.weights[here.row]
    as_leaf = target_of(validation.samples).own_losses(node.tree, here)
    if not weights.any():
        return Comparison(here.row, weights, as_leaf, as_leaf)
    own, subtree = validation.take(here.row), before_the_cut(node).tree
    ends = Entries.join([level.entries.take(level.stops) for level in route(subtree, own)])
    losses = ends.weight * target_of(own.samples).own_losses(subtree, ends)
    return Comparison(here.row, weights, as_leaf, np.bincount(ends.row, losses).astype(float))
