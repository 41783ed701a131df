"""A FittedTree's splits test features. Here they become a Model's, which test columns of X."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from numbers import Integral
from typing import Any, Literal, Self

import numpy as np

from treeviz.base.errors import TreevizError, listed
from treeviz.base.segments import Array, Flags, Floats, Ints
from treeviz.importers.features import FAR, Features, TracedAttribute, cells_at
from treeviz.importers.thresholds import last_before_crossing
from treeviz.learn.grower import follow
from treeviz.learn.prune.cut import cut
from treeviz.table.schema import Schema
from treeviz.table.table import Table
from treeviz.tree.condition import ONLY_MISSING_ABOVE
from treeviz.tree.growth import Growth
from treeviz.tree.model import Model, Nodes, Origin, Reason
from treeviz.tree.pruning import Cuts
from treeviz.tree.records import NONE
from treeviz.tree.shape import level_order
from treeviz.tree.splits import Divisions, Splits
from treeviz.tree.statistics import Statistics
from treeviz.tree.tree import Tree


@dataclass(frozen=True, eq=False, kw_only=True)
class BinaryTree:
    """A BinaryTree is another library's tree, as arrays with parents before children.

    A *side* is 0 for left and 1 for right. A feature above the threshold goes right.
    """

    children: Ints
    """Each node has a left and a right child, which are NONE at a leaf."""
    feature: Ints
    threshold: Floats
    missing_side: Ints
    weight: Floats
    """The library recorded this weight of samples at each node."""
    value: Floats
    """Each node has a row of class shares, or of one number."""
    category_sets: Mapping[int, Ints] = field(default_factory=dict)
    """At each of these nodes, the listed codes take `set_side`, and all others the other side."""
    set_side: int = 0

    def goes_right(self, node: int, values: Floats) -> Flags:
        if node in self.category_sets:
            is_right = np.isin(values, self.category_sets[node], invert=not self.set_side)
            return np.where(np.isnan(values), bool(self.missing_side[node]), is_right)
        threshold = self.threshold[node]
        return ~(values <= threshold) if self.missing_side[node] else values > threshold

    def leaves(self, matrix: Floats) -> Ints:
        """Give the leaf of each row of features. It is quickest if each column is contiguous."""
        leaves, children = np.empty(len(matrix), dtype=np.int64), self.children.tolist()
        waiting = [(0, np.arange(len(matrix)))]
        while waiting:
            node, rows = waiting.pop()
            left, right = children[node]
            if left == NONE:
                leaves[rows] = node
            elif len(rows):
                is_right = self.goes_right(node, matrix[:, self.feature[node]].take(rows))
                waiting += [(left, rows.compress(~is_right)), (right, rows.compress(is_right))]
        return leaves

    def in_level_order(self) -> Self:
        """Number the nodes afresh from the root, without any that pruning has cut off."""
        order, children = [0], self.children.tolist()
        for node in order:
            order += children[node] if children[node][0] != NONE else []
            if len(order) > len(children):
                raise ValueError("the nodes do not form a tree")
        indices = np.full(len(children) + 1, NONE)
        indices[order] = np.arange(len(order))
        parts = {each.name: getattr(self, each.name) for each in fields(self)}
        parts |= {name: part[order] for name, part in parts.items() if isinstance(part, np.ndarray)}
        parts["children"] = indices[parts["children"]]
        parts["category_sets"] = {
            indices.item(node): codes for node, codes in self.category_sets.items()
        }
        return replace(self, **parts)


@dataclass(frozen=True, eq=False, kw_only=True)
class FittedTree(BinaryTree):
    """A FittedTree's answers follow from its samples, as a decision tree's or a forest's do."""

    name: str
    criterion: Literal["gain", "gini", "variance"]
    classes: Array | None
    index: int | None
    """This is its index in its forest, or None for a tree that stands alone."""
    weigh: Callable[[Ints, Floats], tuple[Floats, Floats | None, tuple[float, ...]]]
    """This turns class codes and sample_weight into row weights, counts and class weights."""


def tree_index(wanted: int, count: int) -> int:
    """Check which of many trees is wanted. As in a list, -1 is the last."""
    if not isinstance(wanted, Integral) or not -count <= wanted < count:
        raise TreevizError(f"--tree must be a whole number from 0 to {count - 1}, not {wanted!r}.")
    return int(wanted) % count


def imported_growth(name: str, criterion: Any, attributes: list[TracedAttribute]) -> Growth:
    incomplete = tuple(each.attribute.name for each in attributes if each.is_missing.any())
    return Growth(criterion, imported_from=name, splits="binary", incomplete=incomplete)


def imported_tree(fitted: FittedTree, model: Model, table: Table) -> Tree:
    """Pass the table down the model, and check that it is the one that the model was fitted on."""
    tree = follow(model, table, Reason.MODEL)
    weights, values = fitted.weight[model.stored.source], fitted.value[model.stored.source]
    found = tree.scored
    if (targets := tree.samples.targets) is None:
        at, labels = found.classes.node, found.classes.label
        agrees = np.allclose(found.classes.weight, weights[at] * values[at, labels])
    else:
        agrees = np.allclose(found.mean, values[:, 0], rtol=0, atol=1e-9 * np.abs(targets).max())
    if not (agrees and np.allclose(found.weight, weights)):
        raise TreevizError(
            "X and y are not the rows that the model was fitted on. "
            "Pass those, and its sample_weight if it had one. "
            "For other rows, give them with model=from_sklearn(model, X, y). "
            "For a tree of a forest, pass the forest and tree=. "
            "With missing values, fit it with scikit-learn 1.8 or later."
        )
    # Rounding can make scikit-learn split a node whose samples all have one target.
    return cut(tree, Cuts.of(np.flatnonzero(tree.is_inner & ~tree.observed.is_mixed), Reason.PURE))


def imported_model(
    tree: BinaryTree,
    features: Features,
    attributes: list[TracedAttribute],
    schema: Schema,
    growth: Growth,
) -> Model:
    """Restate a tree's splits on the attributes. Each node's `source` is its index in `tree`."""
    nodes = _SplitTranslator(tree, features, attributes)
    thresholds, lower_is_right = nodes.thresholds()
    divisions, first_is_right = nodes.divisions()
    is_swapped = lower_is_right | first_is_right
    missing, unseen = nodes.sides_of(nodes.missing_cells), nodes.sides_of(nodes.new_cells)
    missing = nodes.where_reached(np.where(nodes.column == NONE, tree.missing_side, missing))
    splits = Splits(
        nodes.attribute,
        thresholds,
        np.full(len(thresholds), np.nan),
        divisions,
        *(np.where(side == NONE, NONE, side ^ is_swapped) for side in (missing, unseen)),
    )
    children = np.where(is_swapped[:, None], tree.children[:, ::-1], tree.children)
    parents, branches = np.full(len(splits), NONE), np.zeros(len(splits), dtype=np.int64)
    for branch in (0, 1):
        parents[children[nodes.inner, branch]] = nodes.inner
        branches[children[nodes.inner, branch]] = branch
    order, parents = level_order(parents, branches)
    is_inner = nodes.attribute[order] != NONE
    stored = Nodes.of(
        parents,
        branch=branches[order],
        split=nodes.attribute[order],
        reason=np.where(is_inner, NONE, Reason.MODEL.code),
        origin=np.full(len(order), Origin.IMPORTED.code),
        # Where classes tie, the model's own rounding decides.
        label=tree.value[order].argmax(axis=1),
        source=order,
    )
    return Model(schema, growth, stored, splits[order[is_inner]], Statistics.blank(len(order)))


class _SplitTranslator:
    """The translator finds each split's threshold or sets of values, by probing the steps."""

    def __init__(
        self, tree: BinaryTree, features: Features, attributes: list[TracedAttribute]
    ) -> None:
        self.features, self.attributes = features, attributes
        self.tree, self.children, self.threshold = tree, tree.children, tree.threshold
        is_leaf = tree.children[:, 0] == NONE
        self.inner: list[int] = np.flatnonzero(~is_leaf).tolist()
        self.feature = np.where(is_leaf, 0, tree.feature)
        attribute_of_feature = np.empty(len(features.lineages), dtype=np.int64)
        for at, each in enumerate(attributes):
            attribute_of_feature[each.feature_indices] = at
        self.attribute = np.where(is_leaf, NONE, attribute_of_feature[self.feature])
        columns = np.array([NONE if each.column is None else each.column for each in attributes])
        self.column = np.where(is_leaf, NONE, columns[self.attribute])
        has_values = np.array([each.categories is not None for each in attributes])
        self.is_categorical = ~is_leaf & has_values[self.attribute]
        if any(not self.is_categorical[node] for node in tree.category_sets if node != NONE):
            raise TreevizError(
                "the model divides categories that cannot be traced to a column of X. "
                "Pass the model alone, with the rows that it took."
            )
        used = [attributes[at] for at in np.unique(self.attribute[~is_leaf])]
        self.used = {each.column: each for each in used if each.column is not None}

    def sides(self, node: int, values: Floats) -> Ints:
        return self.tree.goes_right(node, values).astype(np.int64)

    def sides_of(self, cells: dict[int, Array]) -> Ints:
        """Give the side that one cell of each column takes, or NONE where the model refuses it."""
        sides = np.full(len(self.column), NONE)
        for column, row in self.features.probe_each(cells).items():
            for node in np.flatnonzero(self.column == column).tolist():
                sides[node] = self.sides(node, row[self.feature[node]])
        return sides

    def where_reached(self, missing: Ints) -> Ints:
        """Set to NONE the side of a missing cell at each node that such a cell never reaches."""
        sides, attributes, children = (
            each.tolist() for each in (missing, self.attribute, self.children)
        )
        sent_away: dict[int, frozenset[int]] = {0: frozenset()}
        for node in self.inner:
            above, side = sent_away.pop(node), sides[node]
            sent_away |= dict.fromkeys(children[node], above)
            if attributes[node] in above:
                sides[node] = NONE
            elif side != NONE:
                sent_away[children[node][1 - side]] = above | {attributes[node]}
        return np.array(sides)

    @property
    def missing_cells(self) -> dict[int, Array]:
        return {column: self.features.missing_cell(each) for column, each in self.used.items()}

    @property
    def new_cells(self) -> dict[int, Array]:
        return {at: each.new_cell for at, each in self.used.items() if each.categories is not None}

    def divisions(self) -> tuple[Divisions, Flags]:
        """Divide the values that can reach each node, and tell whether the first goes right."""
        is_swapped = np.zeros(len(self.column), dtype=bool)
        sizes, members = np.zeros(len(self.column), dtype=np.int64), [np.empty(0, dtype=np.int64)]
        if not self.is_categorical.any():
            return Divisions(sizes, members[0]), is_swapped
        values = {at: each.categories for at, each in self.used.items()}
        matrix = self._accepted({at: each for at, each in values.items() if each is not None})
        reaching: dict[int, dict[int, Ints]] = {0: {}}
        for node in self.inner:
            (left, right), above = self.children[node].tolist(), reaching.pop(node)
            reaching[left] = reaching[right] = above
            if self.is_categorical[node]:
                at = self.attribute.item(node)
                codes = above.get(at, np.arange(len(self.attributes[at].attribute.values or ())))
                sides = self.sides(node, cells_at(matrix, codes, self.feature[node]))
                reaching[left] = above | {at: codes[sides == 0]}
                reaching[right] = above | {at: codes[sides == 1]}
                sizes[node], is_swapped[node] = len(codes), sides[0]
                members.append(2 * codes + (sides != sides[0]))
        return Divisions(sizes, np.concatenate(members)), is_swapped

    def thresholds(self) -> tuple[Floats, Flags]:
        """Give each threshold in the units of X, and tell whether the lower values go right."""
        thresholds = np.where(self.is_categorical, np.nan, self.threshold)
        is_swapped = np.zeros(len(thresholds), dtype=bool)
        nodes = np.flatnonzero((self.column != NONE) & ~self.is_categorical)
        if not len(nodes):
            return thresholds, is_swapped
        ends, at_ends = self._ends(nodes)
        is_above = at_ends > self.threshold[nodes, None]
        is_swapped[nodes], crosses = is_above[:, 0], is_above[:, 0] != is_above[:, 1]
        # Where every number takes one side, the split parts them from the missing cells.
        thresholds[nodes] = ONLY_MISSING_ABOVE
        nodes = nodes[crosses]
        thresholds[nodes] = last_before_crossing(
            lambda indices, numbers: self._feature_values(nodes[indices], numbers),
            self.threshold[nodes],
            ends[crosses],
            at_ends[crosses],
        )
        return thresholds, is_swapped

    def _ends(self, nodes: Ints) -> tuple[Floats, Floats]:
        """Give the lowest and the highest number to search between, and their features."""
        spans = {
            column: (np.fmin.reduce(each.cells), np.fmax.reduce(each.cells))
            for column, each in self.used.items()
        }
        ends = np.array([spans[column] for column in self.column[nodes].tolist()], dtype=float)
        at_ends = self._feature_values(nodes, ends)
        # What an imputer fills in, such as -999, can put a threshold past every value.
        is_above = at_ends > self.threshold[nodes, None]
        is_past = is_above[:, 0] == is_above[:, 1]
        for end, far in enumerate((-FAR, FAR)):
            cells = {
                at: self._as_held(at, np.array([far])) for at in set(self.column[nodes[is_past]])
            }
            for column, row in self.features.probe_each(cells).items():
                found = row[self.feature[nodes]]
                wider = is_past & (self.column[nodes] == column) & np.isfinite(found)
                ends[wider, end], at_ends[wider, end] = far, found[wider]
        return ends, at_ends

    def _feature_values(self, nodes: Ints, numbers: Floats) -> Floats:
        """Compute each node's feature for each number in that node's row of `numbers`."""
        rows, cells = np.empty(numbers.shape, dtype=np.int64), {}
        for column in np.unique(self.column[nodes]).tolist():
            own = self.column[nodes] == column
            values, indices = np.unique(numbers[own], return_inverse=True)
            rows[own], cells[column] = indices, self._as_held(column, values)
        return cells_at(self._accepted(cells), rows, self.feature[nodes, None])

    def _as_held(self, column: int, numbers: Floats) -> Array:
        """Steps work on a column of single precision in single precision."""
        return numbers.astype(np.float32) if self._is_single[column] else numbers

    @cached_property
    def _is_single(self) -> list[bool]:
        return [str(kind).lower() == "float32" for kind in self.features.rows.dtypes]

    def _accepted(self, cells: dict[int, Array]) -> Any:
        matrix = self.features.probe(cells)
        if matrix is None:
            names = [self.features.names[column] for column in cells]
            raise TreevizError(
                f"the model does not take what X holds in one of {listed(names)}. "
                "Pass the rows that it was fitted on."
            )
        return matrix
