"""Putting two trees in the same terms: one spelling of each column, and one form of percentages."""

from dataclasses import replace

import numpy as np

from treeviz.base.segments import Floats
from treeviz.table.scale import Scale
from treeviz.table.schema import Schema
from treeviz.tree.tree import Tree


def in_same_terms(old: Tree, new: Tree) -> tuple[Tree, Tree]:
    """Each is the tree as given, or a copy of it that predicts the same."""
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
    return [
        *schema.names,
        schema.target,
        *filter(None, [schema.weight_column, schema.count_column]),
    ]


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
    """Those that the attribute has at any node, as a split or as a candidate."""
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
        nearest = nearest_of(known_thresholds, thresholds)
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


def nearest_of(ascending: Floats, numbers: Floats) -> Floats:
    return ascending[np.searchsorted(ascending[:-1] / 2 + ascending[1:] / 2, numbers)]
