"""The attributes, values and classes of two trees are matched by name and numbered together."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import sqrt

import numpy as np

from treeviz.analyse.rules import decoded, value_sets
from treeviz.base.segments import Array, Flags, Floats, Ints
from treeviz.table.scale import Scale
from treeviz.table.schema import Attribute, Schema
from treeviz.tree.model import Origin
from treeviz.tree.records import NONE
from treeviz.tree.tree import Tree

_SIDES_OF_A_THRESHOLD = ("<=", ">")
_SINGLE_PRECISION = 2 * float(np.finfo(np.float32).eps)
# The order of the rows changes the last few digits of a mean.
_NOISE_IN_A_MEAN = 1e-13


class ValueCodes:
    """This table holds a code for each value of each attribute."""

    def __init__(self, by_attribute: Sequence[Ints]) -> None:
        self.by_attribute = by_attribute
        counts = np.array([len(codes) for codes in by_attribute])
        self._starts, self._codes = np.cumsum(counts) - counts, np.concatenate(by_attribute)

    def at(self, attributes: Ints, values: Ints | list[int]) -> Ints:
        return self._codes[self._starts[attributes] + np.asarray(values, dtype=np.int64)]


@dataclass(frozen=True, eq=False)
class Side:
    """A side is one of the two trees, with the translation of its codes to the shared ones."""

    tree: Tree
    attributes: Ints
    classes: Ints
    thresholds: Floats
    """Each stored node has its threshold, or NaN."""
    shared_values: ValueCodes
    """Each value of this tree's attributes has a shared code."""
    own_values: ValueCodes
    """Each shared value has this tree's code, or NONE."""

    def shared_answers(self, codes: Ints, numbers: Floats | None) -> Array:
        """Classes take their shared codes. Where there are no classes, the numbers answer."""
        return self.classes[codes] if len(self.classes) else np.asarray(numbers)

    @cached_property
    def splits(self) -> Ints:
        """Each stored node splits on a shared attribute, or on NONE."""
        return self.tree.of_splits(self.attributes[self.tree.splits.attribute], NONE)

    @cached_property
    def predictions(self) -> Array:
        return self.shared_answers(self.tree.stored.label, self.tree.stored.value)

    @cached_property
    def means(self) -> Array:
        """Give the mean of each node's samples, which on other rows is not its answer."""
        nodes, observed = self.tree.stored, self.tree.observed
        return self.shared_answers(
            nodes.label, np.where(observed.weight > 0, observed.mean, nodes.value)
        )

    @cached_property
    def is_divided(self) -> Flags:
        """A node is divided if it splits between two sets of values."""
        return self.tree.of_splits(self.tree.splits.divisions.sizes > 0, False)

    @cached_property
    def targets(self) -> Array:
        return self.shared_answers(self.tree.samples.classes, self.tree.samples.targets)

    def values_at(self, node: int) -> frozenset[int]:
        """These shared values lead from a split on a category to one of its stored children."""
        tree, split = self.tree, self.tree.split_rows.item(node)
        if tree.splits.unseen_branch[split] != NONE:
            return frozenset(range(len(self.own_values.by_attribute[self.splits[node]])))
        if self.is_divided[node]:
            codes = [code for each in tree.splits.divisions.sets(split) for code in each]
        else:
            codes = self.stored_branches(node)
        return frozenset(self.shared_values.at(tree.stored.split[node], codes).tolist())

    def stored_branches(self, node: int) -> list[int]:
        start, stop = self.tree.first_child[node : node + 2].tolist()
        return list(self.tree.stored.branch[start:stop].tolist())

    def by_branch(self, node: int, values: frozenset[int]) -> dict[int, frozenset[int]]:
        """Group shared values by the branch that they take. Those under NONE stop at the node."""
        shared = sorted(values)
        branches = self.own_values.at(self.splits[node], shared).tolist()
        if self.is_divided[node]:
            first, second = value_sets(self.tree, node, frozenset(branches))
            branches = [0 if code in first else 1 if code in second else NONE for code in branches]
        groups = defaultdict(list)
        for value, branch in zip(shared, branches, strict=True):
            groups[branch].append(value)
        return {branch: frozenset(group) for branch, group in groups.items()}


class Vocabulary:
    """The new tree's names keep their codes, and those that only the old tree has come after."""

    def __init__(self, old: Tree, new: Tree) -> None:
        fold = old.schema.fold_case and new.schema.fold_case
        self.classes, old_classes = _merged(new.schema.classes, old.schema.classes, fold)
        self.attributes, old_attributes, old_values = _shared_attributes(
            old.schema, new.schema, fold
        )
        self.schema = Schema(new.schema.target, self.classes, self.attributes)
        before = self._side(old, old_attributes, old_values, old_classes)
        after = self._side(
            new,
            np.arange(len(new.schema.attributes)),
            [np.arange(count) for count in new.schema.branch_counts],
            np.arange(len(new.schema.classes)),
        )
        self.old, self.new = _snapped(before, after), _snapped(after, before)

    @cached_property
    def has_unshared_value(self) -> Flags:
        """This flags each attribute that has a value which only one tree knows."""
        codes = zip(self.old.own_values.by_attribute, self.new.own_values.by_attribute, strict=True)
        return np.array([NONE in was or NONE in now for was, now in codes])

    def differ(self, was: Array, now: Array) -> Flags:
        """Shared classes differ if they are not equal, and numbers if by more than noise."""
        if self.classes:
            return np.asarray(was != now)
        spread = sqrt(max(side.tree.root.impurity for side in (self.old, self.new)))
        sizes = np.maximum(np.abs(was), np.abs(now)) + spread
        return np.asarray(np.abs(now - was) > _NOISE_IN_A_MEAN * sizes)

    def prediction(self, coded: float) -> str | float:
        return decoded(self.schema.classes, coded)

    def _side(self, tree: Tree, attributes: Ints, values: list[Ints], classes: Ints) -> Side:
        own_values = [np.full(count, NONE) for count in self.schema.branch_counts]
        for attribute, shared in zip(attributes, values, strict=True):
            own_values[attribute][shared] = np.arange(len(shared))
        codes = ValueCodes(values), ValueCodes(own_values)
        # Dates are whole days, so noon and the midnight before it are the same threshold.
        is_daily = np.array([each.scale.dates == "days" for each in tree.schema.attributes])
        thresholds = np.where(
            is_daily[tree.stored.split], np.floor(tree.thresholds), tree.thresholds
        )
        return Side(tree, attributes, classes, thresholds, *codes)


def _snapped(side: Side, other: Side) -> Side:
    """A rounded threshold is taken to be the other tree's, if only its rounding parts them.

    An imported one is in single precision, and a written time is to the microsecond.
    """
    thresholds, tree = side.thresholds.copy(), side.tree
    is_imported = tree.stored.origin == Origin.IMPORTED.code
    is_rounded = ~np.isnan(thresholds) & (is_imported | (tree.stored.origin == Origin.GIVEN.code))
    exact = np.where(other.tree.stored.origin == Origin.IMPORTED.code, NONE, other.splits)
    for attribute in np.intersect1d(side.splits[is_rounded], exact).tolist():
        at = np.flatnonzero(is_rounded & (side.splits == attribute))
        nearest = _nearest(np.unique(other.thresholds[exact == attribute]), thresholds[at])
        margins = tree.splits.margin[tree.split_rows[at]]
        slack = _SINGLE_PRECISION * np.abs(nearest) + _SINGLE_PRECISION * margins
        slack = np.where(is_imported[at], slack, 4 * np.spacing(np.abs(nearest)))
        is_near = np.abs(nearest - thresholds[at]) < np.minimum(slack, margins)
        is_same = is_near & (margins < np.finfo(np.float32).max)
        thresholds[at[is_same]] = nearest[is_same]
    return replace(side, thresholds=thresholds)


def unit_of(attribute: Attribute) -> str:
    scale = attribute.scale
    if scale.is_in_seconds:
        return "h:mm"
    return "YYYY-MM-DD" if scale.dates else scale.prefix + scale.unit.strip()


def are_comparable(one: Attribute, other: Attribute) -> bool:
    """A category does not compare with a number, nor grams with kilograms. No unit fits any."""
    if one.values is not None or other.values is not None:
        return one.values is not None and other.values is not None
    units = {unit_of(each).casefold() for each in (one, other)}
    return len(units - {""}) < 2 and bool(one.scale.dates) == bool(other.scale.dates)


def _shared_attributes(
    old: Schema, new: Schema, fold: bool
) -> tuple[tuple[Attribute, ...], Ints, list[Ints]]:
    """A column whose two sides cannot be compared is two attributes."""
    shared = list(new.attributes)
    by_name = {name: at for at, name in enumerate(new.names)}
    old_attributes, old_values = [], []
    for attribute in old.attributes:
        at = by_name.get(attribute.name)
        if at is None or not are_comparable(attribute, shared[at]):
            at = len(shared)
            shared.append(attribute)
        values, own = _merged(
            shared[at].values or _SIDES_OF_A_THRESHOLD,
            attribute.values or _SIDES_OF_A_THRESHOLD,
            fold,
        )
        shared[at] = replace(shared[at], values=attribute.values and values)
        old_attributes.append(at)
        old_values.append(own)
    return tuple(shared), np.array(old_attributes), old_values


def _merged(new: Sequence[str], old: Sequence[str], fold: bool) -> tuple[tuple[str, ...], Ints]:
    """Return all the names, and the index of each old one among them."""
    names = list(new)
    codes = {name: at for at, name in enumerate(new)}
    if unmatched := [name for name in old if name not in codes]:
        from treeviz.infer.spellings import spelling_key

        # Each table keeps its commonest spelling of a word, and the two may differ.
        key, in_old = spelling_key(fold), set(old)
        alike = {key(name): at for name, at in codes.items() if name not in in_old}
        for name in unmatched:
            codes[name] = alike.pop(key(name), len(names))
            if codes[name] == len(names):
                names.append(name)
    return tuple(names), np.array([codes[name] for name in old], dtype=np.int64)


def in_same_terms(old: Tree, new: Tree) -> tuple[Tree, Tree]:
    """Give two trees one spelling of each column and one form of percentages."""
    for tree in (old, new):
        tree.refuse_if_boosted(
            "diff", "it corrects the trees before it, and predicts nothing alone"
        )
    old = _spelt_as(old, new.schema)
    for name in set(old.schema.names) & set(new.schema.names):
        old = _with_percentages(old, new, name)
        new = _with_percentages(new, old, name)
    return old, new


def _spelt_as(tree: Tree, other: Schema) -> Tree:
    """Columns match as they do in `predict`, whatever their letter case and spacing."""
    ours, theirs = _column_names(tree.schema), _column_names(other)
    unmatched = [name for name in ours if name not in theirs]
    if not unmatched:
        return tree
    from treeviz.table.sheet import match_name

    spellings = {
        name: found
        for name in unmatched
        if (found := match_name(name, theirs)) and match_name(found, ours) == name
    }
    if not spellings:
        return tree

    def spelt(name: str) -> str:
        return spellings.get(name, name)

    schema, growth = tree.schema, tree.growth
    schema = replace(
        schema,
        target=spelt(schema.target),
        attributes=tuple(replace(each, name=spelt(each.name)) for each in schema.attributes),
        weight_column=schema.weight_column and spelt(schema.weight_column),
        count_column=schema.count_column and spelt(schema.count_column),
    )
    growth = replace(
        growth,
        prefer=tuple(map(spelt, growth.prefer)),
        root=growth.root and spelt(growth.root),
        incomplete=tuple(map(spelt, growth.incomplete)),
    )
    table = tree.table and replace(tree.table, schema=schema)
    return replace(tree, schema=schema, growth=growth, table=table)


def _column_names(schema: Schema) -> list[str]:
    amounts = filter(None, [schema.weight_column, schema.count_column])
    return [*schema.names, schema.target, *amounts]


def _with_percentages(tree: Tree, other: Tree, name: str) -> Tree:
    """Where the other tree holds 10% as 0.1, and this one as 10, this one holds it as 0.1 too."""
    at, other_at = tree.schema.names.index(name), other.schema.names.index(name)
    ours, theirs = tree.schema.attributes[at], other.schema.attributes[other_at]
    if ours.values is not None or theirs.values is not None:
        return tree
    if theirs.scale.unit.strip() != "%" or replace(ours.scale, percent=None) != Scale():
        return tree
    attributes = list(tree.schema.attributes)
    attributes[at] = replace(ours, scale=theirs.scale)
    schema = replace(tree.schema, attributes=tuple(attributes))
    tree = replace(tree, schema=schema, table=tree.table and replace(tree.table, schema=schema))
    holds_points = ours.scale.percent == "points"
    if ours.scale.percent is None:
        # Format 1 did not record it: 10% was 10 in a text file, and 0.1 in a workbook.
        holds_points = _usual_size(tree, at) > 10 * _usual_size(other, other_at)
    return _in_hundredths(tree, at, _thresholds(other, other_at)) if holds_points else tree


def _thresholds(tree: Tree, attribute: int) -> Floats:
    """List the thresholds that an attribute has at any node, as a split or as a candidate."""
    chosen = tree.splits.threshold[tree.splits.attribute == attribute]
    found = np.append(chosen, tree.scores.threshold[:, tree.schema.column_indices[attribute]])
    return np.unique(found[~np.isnan(found)])


def _usual_size(tree: Tree, attribute: int) -> float:
    sizes = np.abs(_thresholds(tree, attribute))
    return float(np.median(sizes)) if len(sizes) else np.nan


def _in_hundredths(tree: Tree, attribute: int, known_thresholds: Floats) -> Tree:
    splits, scores, table = tree.splits, tree.best_scores, tree.table
    by_split = np.where(splits.attribute == attribute, 100, 1)
    by_column = np.where(np.flatnonzero(tree.schema.is_numeric) == attribute, 100, 1)
    thresholds = splits.threshold / by_split
    if len(known_thresholds):
        # 15 / 100 and (0.1 + 0.2) / 2 are one threshold, but differ in the last digit.
        nearest = _nearest(known_thresholds, thresholds)
        is_same = (by_split > 1) & np.isclose(thresholds, nearest, rtol=1e-14, atol=0)
        thresholds[is_same] = nearest[is_same]
    return replace(
        tree,
        splits=replace(splits, threshold=thresholds, margin=splits.margin / by_split),
        best_scores=replace(
            scores, threshold=scores.threshold / by_column, margin=scores.margin / by_column
        ),
        table=table and replace(table, numbers=table.numbers / by_column[:, None]),
    )


def _nearest(ascending: Floats, numbers: Floats) -> Floats:
    return ascending[np.searchsorted(ascending[:-1] / 2 + ascending[1:] / 2, numbers)]
