"""The attributes, values and classes of two trees, matched by name and numbered together."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from treeviz.base.segments import Flags, Floats, Ints
from treeviz.base.text import folded
from treeviz.table.schema import Attribute, Schema
from treeviz.tree.columns import NONE
from treeviz.tree.tree import Tree

_SIDES_OF_A_THRESHOLD = ("<=", ">")
_SINGLE = 2 * float(np.finfo(np.float32).eps)


@dataclass(frozen=True, eq=False)
class Side:
    """One tree, and how its own codes translate to and from the shared ones."""

    tree: Tree
    attributes: Ints
    classes: Ints
    splits: Ints
    """Per stored node, as are the next three: its shared attribute, or NONE."""
    labels: Ints
    thresholds: Floats
    values: Ints
    """The shared value on the branch that leads to it."""
    branches: Ints
    """Per shared value of every attribute, end to end: this tree's branch, or NONE."""


class Vocabulary:
    """The new tree's terms in their own order, then those that only the old tree has."""

    def __init__(self, old: Tree, new: Tree) -> None:
        fold = old.schema.fold_case and new.schema.fold_case
        self.classes, old_classes = _merged(new.schema.classes, old.schema.classes, fold)
        self.attributes, old_attributes, old_values = _shared_attributes(
            old.schema, new.schema, fold
        )
        shared = Schema(new.schema.target, self.classes, self.attributes)
        self.value_counts = shared.branch_counts
        self.first_values = np.cumsum(self.value_counts) - self.value_counts
        self.old = self._side(old, old_attributes, old_values, old_classes)
        self.new = self._side(
            new,
            np.arange(len(new.schema.attributes)),
            [np.arange(count) for count in new.schema.branch_counts],
            np.arange(len(new.schema.classes)),
        )
        if old.growth.imported_from and not new.growth.imported_from:
            self.old = _snapped(self.old, self.new)
        elif new.growth.imported_from and not old.growth.imported_from:
            self.new = _snapped(self.new, self.old)

    @property
    def is_lopsided(self) -> Flags:
        """Per attribute: whether it has a value that only one tree knows."""
        one_sided = (self.old.branches == NONE) | (self.new.branches == NONE)
        return np.logical_or.reduceat(one_sided, self.first_values)

    def _side(self, tree: Tree, attributes: Ints, values: list[Ints], classes: Ints) -> Side:
        branches = np.full(self.value_counts.sum(), NONE)
        for attribute, own in zip(attributes, values, strict=True):
            branches[self.first_values[attribute] + own] = np.arange(len(own))
        nodes, counts = tree.stored, tree.schema.branch_counts
        firsts = (np.cumsum(counts) - counts)[nodes.split[nodes.parent]]
        return Side(
            tree,
            attributes,
            classes,
            np.where(nodes.split == NONE, NONE, attributes[nodes.split]),
            classes[nodes.label],
            tree.thresholds,
            np.concatenate(values)[firsts + nodes.branch],
            branches,
        )


def _snapped(model: Side, other: Side) -> Side:
    """A model's thresholds are in single precision. Within that, they are the other tree's."""
    thresholds, tree = model.thresholds.copy(), model.tree
    for attribute in np.intersect1d(model.splits[~np.isnan(thresholds)], other.splits).tolist():
        at = np.flatnonzero(model.splits == attribute)
        theirs = np.unique(other.thresholds[other.splits == attribute])
        nearest = theirs[np.searchsorted(theirs[:-1] / 2 + theirs[1:] / 2, thresholds[at])]
        margins = tree.splits.margin[tree.split_rows[at]]
        slack = np.minimum(_SINGLE * np.abs(nearest) + _SINGLE * margins, margins)
        is_same = (np.abs(nearest - thresholds[at]) < slack) & (margins < np.finfo(np.float32).max)
        thresholds[at[is_same]] = nearest[is_same]
    return replace(model, thresholds=thresholds)


def _shared_attributes(
    old: Schema, new: Schema, fold: bool
) -> tuple[tuple[Attribute, ...], Ints, list[Ints]]:
    """A column that is numeric on one side only is two attributes."""
    shared = list(new.attributes)
    places = {(each.name, each.values is None): at for at, each in enumerate(shared)}
    old_places, old_values = [], []
    for attribute in old.attributes:
        at = places.get((attribute.name, attribute.values is None), len(shared))
        shared += [attribute] * (at == len(shared))
        values, own = _merged(
            shared[at].values or _SIDES_OF_A_THRESHOLD,
            attribute.values or _SIDES_OF_A_THRESHOLD,
            fold,
        )
        shared[at] = Attribute(attribute.name, attribute.values and values)
        old_places.append(at)
        old_values.append(own)
    return tuple(shared), np.array(old_places), old_values


def _merged(new: Sequence[str], old: Sequence[str], fold: bool) -> tuple[tuple[str, ...], Ints]:
    """All the names, and where each old one is among them."""
    names, in_old = list(new), set(old)
    exact = {name: at for at, name in enumerate(new)}
    # Each table keeps its commonest spelling of a word, and the two may differ.
    alike = {folded(name): at for name, at in exact.items() if fold and name not in in_old}
    places = []
    for name in old:
        places.append(exact[name] if name in exact else alike.pop(folded(name), len(names)))
        names += [name] * (places[-1] == len(names))
    return tuple(names), np.array(places)
