"""A FittedTree's splits test features. Here they become a Tree's, which test columns of X."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from treeviz.base.errors import TreevizError
from treeviz.base.segments import Floats, Ints
from treeviz.importers.features import Features, cells_at
from treeviz.importers.fitted import FittedTree
from treeviz.importers.rows import table_of
from treeviz.importers.thresholds import in_units_of_x
from treeviz.learn.grower import follow
from treeviz.table.schema import MISSING, UNSEEN, Schema
from treeviz.table.table import Samples
from treeviz.tree.growth import Growth
from treeviz.tree.model import Model, Nodes, Origin, Reason
from treeviz.tree.records import NONE
from treeviz.tree.splits import Divisions, Splits
from treeviz.tree.statistics import Statistics
from treeviz.tree.tree import Tree


class _Visit(NamedTuple):
    """The walk down a tree comes to a node by one branch of the parent that has this index."""

    node: int
    parent: int
    branch: int
    codes: dict[int, Ints]
    """These values of each categorical attribute can come here."""
    complete: frozenset[int]
    """The missing cells of these attributes have been sent elsewhere."""


def imported_tree(
    fitted: FittedTree,
    features: Features,
    schema: Schema,
    samples: Samples,
    growth: Growth,
    gradients: Floats | None = None,
) -> Tree:
    """Pass the samples down a tree's splits. Each node's `source` is its index in `fitted`."""
    table = table_of(schema, samples, [each.cells for each in features.attributes])
    if gradients is not None:
        table = replace(table, gradients=gradients[:, samples.weights > 0])
    incomplete = tuple(each.attribute.name for each in features.attributes if each.is_missing.any())
    growth = replace(growth, splits="binary", incomplete=incomplete)
    nodes, splits = _restated(fitted, features)
    model = Model(schema, growth, nodes, splits, Statistics.blank(len(nodes)))
    tree = follow(model, table, Reason.MODEL)
    tree.stored.source[:] = nodes.source[tree.stored.source]
    return tree


def _restated(tree: FittedTree, features: Features) -> tuple[Nodes, Splits]:
    """Walk down the tree in level order. Lower numbers, or the first value, take branch 0."""
    attribute = np.full(len(tree.feature), NONE)
    attribute[tree.is_inner] = features.attribute_of[tree.feature[tree.is_inner]]
    used = {at: features.attributes[at].attribute for at in set(attribute.tolist()) - {NONE}}
    codes: dict[int, Ints] = {at: np.arange(len(a.values)) for at, a in used.items() if a.values}
    if any(attribute[node] not in codes for node in tree.category_sets if tree.is_inner[node]):
        raise TreevizError(
            "the model divides categories that cannot be traced to a column of X. "
            "Pass the model alone, with the rows that it took."
        )
    thresholds, lower_is_right = in_units_of_x(tree, features)
    # These hold the features of every category, and of a missing or a new one that is accepted.
    encoded = features.probe(codes) if codes else None
    if_missing = features.probe_each({at: MISSING if at in codes else np.nan for at in used})
    if_unseen = features.probe_each(dict.fromkeys(codes, UNSEEN))

    missing, unseen = np.full((2, len(attribute)), NONE)
    sizes, members = np.zeros_like(attribute), [np.empty(0, dtype=np.int64)]
    visits = [_Visit(0, NONE, 0, codes, frozenset())]
    for index, (node, _, _, reaching, complete) in enumerate(visits):
        if (at := attribute.item(node)) == NONE:
            continue
        feature, swaps, below = tree.feature[node], lower_is_right.item(node), [reaching, reaching]
        if at in codes:
            is_right = tree.goes_right(node, cells_at(encoded, reaching[at], feature))
            swaps, branches = is_right.item(0), is_right != is_right[0]
            thresholds[node], sizes[node] = np.nan, len(branches)
            members.append(2 * reaching[at] + branches)
            below = [reaching | {at: reaching[at][branches == each]} for each in (0, 1)]
        if at in if_unseen:
            unseen[node] = bool(tree.goes_right(node, if_unseen[at][feature])) != swaps
        if at in if_missing and at not in complete:
            missing[node] = bool(tree.goes_right(node, if_missing[at][feature])) != swaps
        for branch in (0, 1):
            known = complete | {at} if missing.item(node) == 1 - branch else complete
            child = tree.children.item(node, branch ^ swaps)
            visits.append(_Visit(child, index, branch, below[branch], known))

    order, parents, taken = np.array([visit[:3] for visit in visits]).T
    inner = order[tree.is_inner[order]]
    nodes = Nodes.of(
        parents,
        branch=taken,
        split=attribute[order],
        reason=np.where(tree.is_inner[order], NONE, Reason.MODEL.code),
        origin=np.full(len(order), Origin.IMPORTED.code),
        source=order,
    )
    margins, divisions = np.full(len(inner), np.nan), Divisions(sizes[inner], np.hstack(members))
    splits = attribute[inner], thresholds[inner], margins, divisions, missing[inner], unseen[inner]
    return nodes, Splits(*splits)
