"""Two trees are put in the same terms: one spelling of each name, and one form of percentages."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace

import numpy as np

from treeviz.base.errors import TreevizError, quoted
from treeviz.base.segments import Floats
from treeviz.infer.spellings import spelling_key
from treeviz.table.scale import Scale
from treeviz.table.schema import Attribute, Schema
from treeviz.tree.model import Origin
from treeviz.tree.tree import Tree

_SINGLE_PRECISION = np.finfo(np.float32)


def in_same_terms(old: Tree, new: Tree) -> tuple[Tree, Tree]:
    for tree in old, new:
        tree.refuse_if_boosted(
            "diff", "it corrects the trees before it, and predicts nothing alone"
        )
    old = _spelt_as(old, new.schema)
    was, now = old.schema.target, new.schema.target
    if was != now:
        raise TreevizError(
            f"the trees predict different targets, {quoted(was)} and {quoted(now)}. "
            "Compare trees of one column, which --target names."
        )
    if old.schema.is_regression != new.schema.is_regression:
        raise TreevizError(
            f"one tree predicts {quoted(now)} as a number, and the other as classes. "
            "Grow both with --numeric, or both with --categorical, for that column."
        )
    before, after = (Attribute(now, None, tree.schema.target_scale) for tree in (old, new))
    if not are_comparable(before, after):
        raise TreevizError(
            f"one tree predicts {quoted(now)} in {unit_of(before)}, and the other in "
            f"{unit_of(after)}. Write that column in one unit in both tables."
        )
    attributes = *old.schema.attributes, *new.schema.attributes
    in_percent = {each.name for each in attributes if each.scale.unit.strip() == "%"}
    for name in in_percent.intersection(old.schema.names, new.schema.names):
        old = _with_percentages(old, new, name)
        new = _with_percentages(new, old, name)
    return old, new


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


def _spelt_as(tree: Tree, other: Schema) -> Tree:
    """Each table keeps its own spelling of a column, value or class, and the two may differ."""
    schema, growth = tree.schema, tree.growth
    column = _speller(_columns(schema), _columns(other), lambda name: (*name.casefold().split(),))
    key = spelling_key(schema.fold_case and other.fold_case)
    their_values = {each.name: each.values for each in other.attributes}

    def respelt(attribute: Attribute) -> Attribute:
        name, values, blank = column(attribute.name), attribute.values, attribute.blank
        value = _speller(values or (), their_values.get(name) or (), key)
        values = values and tuple(map(value, values))
        return replace(attribute, name=name, values=values, blank=blank and value(blank))

    schema = replace(
        schema,
        target=column(schema.target),
        classes=tuple(map(_speller(schema.classes, other.classes, key), schema.classes)),
        attributes=tuple(map(respelt, schema.attributes)),
        weight_column=schema.weight_column and column(schema.weight_column),
        count_column=schema.count_column and column(schema.count_column),
    )
    growth = replace(
        growth,
        prefer=tuple(map(column, growth.prefer)),
        root=growth.root and column(growth.root),
        incomplete=tuple(map(column, growth.incomplete)),
    )
    return tree if schema == tree.schema else replace(_with_schema(tree, schema), growth=growth)


def _columns(schema: Schema) -> list[str]:
    roles = schema.target, schema.weight_column, schema.count_column
    return [*schema.names, *filter(None, roles)]


def _speller(
    ours: Sequence[str], theirs: Sequence[str], key: Callable[[str], Hashable]
) -> Callable[[str], str]:
    """Make a function that spells a name of ours as they do, where the two have one key."""
    shared = set(ours) & set(theirs)
    spare = {key(name): name for name in theirs if name not in shared}
    spellings = {name: spare.pop(key(name), name) for name in ours if name not in shared}
    return lambda name: spellings.get(name, name)


def _with_schema(tree: Tree, schema: Schema) -> Tree:
    return replace(tree, schema=schema, table=tree.table and replace(tree.table, schema=schema))


def _with_percentages(tree: Tree, other: Tree, name: str) -> Tree:
    """Where the other tree holds 10% as 0.1, and this one as 10, this one holds it as 0.1 too."""
    at, attributes = tree.schema.names.index(name), list(tree.schema.attributes)
    ours, theirs = attributes[at], other.schema.attributes[other.schema.names.index(name)]
    is_plain = ours.values is None and replace(ours.scale, percent=None) == Scale()
    if not is_plain or theirs.scale.unit.strip() != "%":
        return tree
    attributes[at] = replace(ours, scale=theirs.scale)
    tree = _with_schema(tree, replace(tree.schema, attributes=tuple(attributes)))
    own, known = _every_threshold(tree, name), _every_threshold(other, name)
    holds_points = ours.scale.percent == "points"
    if ours.scale.percent is None and len(own) and len(known):
        # Format 1 did not record it: 10% was 10 in a text file, and 0.1 in a workbook.
        holds_points = bool(np.median(np.abs(own)) > 10 * np.median(np.abs(known)))
    if not holds_points:
        return tree
    splits, scores, table = tree.splits, tree.best_scores, tree.table
    by_split = np.where(splits.attribute == at, 100, 1)
    by_column = np.where(np.flatnonzero(tree.schema.is_numeric) == at, 100, 1)
    # 15 / 100 and (0.1 + 0.2) / 2 are one threshold, but differ in the last digit.
    slack = np.abs(splits.threshold) * 1e-16 * (by_split > 1)
    thresholds = _snapped(splits.threshold / by_split, known, slack)
    return replace(
        tree,
        splits=replace(splits, threshold=thresholds, margin=splits.margin / by_split),
        best_scores=replace(
            scores, threshold=scores.threshold / by_column, margin=scores.margin / by_column
        ),
        table=table and replace(table, numbers=table.numbers / by_column[:, None]),
    )


def _every_threshold(tree: Tree, name: str) -> Floats:
    """List the thresholds that an attribute has at any node, as a split or as a candidate."""
    at = tree.schema.names.index(name)
    chosen = tree.splits.threshold[tree.splits.attribute == at]
    found = np.append(chosen, tree.scores.threshold[:, tree.schema.column_indices[at]])
    return np.unique(found[~np.isnan(found)])


def comparable_thresholds(tree: Tree, other: Tree) -> Floats:
    """Give each node's threshold, or the other tree's where only rounding parts the two.

    An imported one is in single precision, and a written time is to the microsecond.
    """
    thresholds, theirs = _in_whole_days(tree), _in_whole_days(other)
    is_imported = tree.stored.origin == Origin.IMPORTED.code
    is_exact = (other.stored.origin != Origin.IMPORTED.code) & ~np.isnan(theirs)
    # A split of the missing from the known has an endless margin, and is like no other.
    margins = tree.of_splits(tree.splits.margin, np.nan)
    is_given = tree.stored.origin == Origin.GIVEN.code
    is_rounded = (is_imported | is_given) & (margins < _SINGLE_PRECISION.max)
    for attribute in np.unique(tree.stored.split[is_rounded]).tolist():
        at = np.flatnonzero(is_rounded & (tree.stored.split == attribute))
        is_alike = np.array(other.schema.names) == tree.schema.names[attribute]
        known = np.unique(theirs[is_exact & is_alike[other.stored.split]])
        sizes = np.abs(thresholds[at])
        in_single = 2 * float(_SINGLE_PRECISION.eps) * (sizes + margins[at])
        slack = np.where(is_imported[at], in_single, 4 * np.spacing(sizes))
        thresholds[at] = _snapped(thresholds[at], known, np.minimum(slack, margins[at]))
    return thresholds


def _in_whole_days(tree: Tree) -> Floats:
    """Dates are whole days, so noon and the midnight before it are the same threshold."""
    is_daily = np.array([each.scale.dates == "days" for each in tree.schema.attributes])
    return np.where(is_daily[tree.stored.split], np.floor(tree.thresholds), tree.thresholds)


def _snapped(numbers: Floats, known: Floats, slack: Floats) -> Floats:
    """Move each number to the nearest of those `known`, which ascend, if that is within `slack`."""
    if not len(known):
        return numbers
    nearest = known[np.searchsorted(known[:-1] / 2 + known[1:] / 2, numbers)]
    return np.where(np.abs(nearest - numbers) < slack, nearest, numbers)
