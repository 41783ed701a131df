"""A fitted tree's splits, put as questions about the columns of X."""

from functools import cached_property
from typing import Any

import numpy as np

from treeviz.base.errors import TreevizError, listed
from treeviz.base.segments import Array, Flags, Floats, Ints
from treeviz.importers.attributes import Source, attribute_of_features
from treeviz.importers.preparation import Preparation, pick
from treeviz.importers.thresholds import for_doubles, last_before_crossing
from treeviz.table.schema import Schema
from treeviz.tree.condition import ONLY_MISSING_ABOVE
from treeviz.tree.growth import Growth
from treeviz.tree.model import Model, Nodes, Origin, Reason
from treeviz.tree.records import NONE
from treeviz.tree.shape import level_order
from treeviz.tree.splits import Divisions, Splits
from treeviz.tree.statistics import Statistics

# Past any measurement, and with room to be scaled in single precision.
_FAR = 1e30
_NEW_TEXT = "a value that no encoder has seen"


def structure(
    tree: Any, preparation: Preparation, sources: list[Source], schema: Schema, growth: Growth
) -> Model:
    """`tree` is the `tree_` of a scikit-learn model, and the nodes' sources are its own."""
    nodes = _Nodes(tree, preparation, sources)
    thresholds, lower_is_right = nodes.thresholds()
    divisions, first_is_right = nodes.divisions()
    is_turned = lower_is_right | first_is_right
    missing, unseen = nodes.sides_of(nodes.missing_cells), nodes.sides_of(nodes.new_cells)
    missing = nodes.where_reached(np.where(nodes.column == NONE, nodes.missing_side, missing))
    splits = Splits(
        nodes.attribute,
        thresholds,
        np.full(len(thresholds), np.nan),
        divisions,
        *(np.where(side == NONE, NONE, side ^ is_turned) for side in (missing, unseen)),
    )
    children = np.where(is_turned[:, None], nodes.children[:, ::-1], nodes.children)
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
        label=tree.value[order, 0].argmax(axis=1),
        source=order,
    )
    return Model(schema, growth, stored, splits[order[is_inner]], Statistics.blank(len(order)))


class _Nodes:
    """A *side* is scikit-learn's: 0 for left and 1 for right."""

    def __init__(self, tree: Any, preparation: Preparation, sources: list[Source]) -> None:
        self.preparation, self.sources = preparation, sources
        self.children = np.column_stack([tree.children_left, tree.children_right])
        is_leaf = tree.children_left == NONE
        # Each comes after its parent.
        self.inner: list[int] = np.flatnonzero(~is_leaf).tolist()
        self.feature = np.where(is_leaf, 0, tree.feature)
        self.limit = for_doubles(tree.threshold)
        self.missing_side = (tree.missing_go_to_left == 0).astype(np.int64)
        self.attribute = np.where(is_leaf, NONE, attribute_of_features(sources)[self.feature])
        columns = np.array([NONE if each.column is None else each.column for each in sources])
        self.column = np.where(is_leaf, NONE, columns[self.attribute])
        has_values = np.array([each.categories is not None for each in sources])
        self.is_divided = ~is_leaf & has_values[self.attribute]
        used = [sources[at] for at in np.unique(self.attribute[~is_leaf])]
        self.used = {each.column: each for each in used if each.column is not None}

    def sides(self, nodes: Ints | int, features: Floats) -> Ints:
        return np.where(np.isnan(features), self.missing_side[nodes], features > self.limit[nodes])

    def sides_of(self, cells: dict[int, Array]) -> Ints:
        """The side that one cell of each column takes, or NONE where the model refuses it."""
        sides = np.full(len(self.column), NONE)
        for column, features in self.preparation.try_each(cells).items():
            nodes = np.flatnonzero(self.column == column)
            sides[nodes] = self.sides(nodes, features[self.feature[nodes]])
        return sides

    def where_reached(self, missing: Ints) -> Ints:
        """The sides of missing cells, with NONE where a split above has sent them another way."""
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
        """As X writes them, since an imputer of NaN leaves None alone."""
        cells = {}
        for column, source in self.used.items():
            own = self.preparation.rows.iloc[:, column].to_numpy()
            kind = float if own.dtype.kind in "biuf" else object
            blank = np.array([np.nan], dtype=kind)
            cells[column] = own[source.is_missing][:1] if source.is_missing.any() else blank
        return cells

    @property
    def new_cells(self) -> dict[int, Array]:
        cells = {}
        for column, source in self.used.items():
            if (values := source.categories) is not None:
                is_text = isinstance(values[0], str)
                kind = object if values.dtype == object else float
                cells[column] = np.array([_NEW_TEXT if is_text else _FAR], dtype=kind)
        return cells

    def divisions(self) -> tuple[Divisions, Flags]:
        """Of the values that can reach each node, and whether the first is on its right side."""
        is_turned = np.zeros(len(self.column), dtype=bool)
        sizes, members = np.zeros(len(self.column), dtype=np.int64), [np.empty(0, dtype=np.int64)]
        if not self.is_divided.any():
            return Divisions(sizes, members[0]), is_turned
        values = {at: each.categories for at, each in self.used.items()}
        features = self._accepted({at: each for at, each in values.items() if each is not None})
        let_through: dict[int, dict[int, Ints]] = {0: {}}
        for node in self.inner:
            (left, right), above = self.children[node].tolist(), let_through.pop(node)
            let_through[left] = let_through[right] = above
            if self.is_divided[node]:
                at = self.attribute.item(node)
                codes = above.get(at, np.arange(len(self.sources[at].attribute.values or ())))
                sides = self.sides(node, pick(features, codes, self.feature[node]))
                let_through[left] = above | {at: codes[sides == 0]}
                let_through[right] = above | {at: codes[sides == 1]}
                sizes[node], is_turned[node] = len(codes), sides[0]
                members.append(2 * codes + (sides != sides[0]))
        return Divisions(sizes, np.concatenate(members)), is_turned

    def thresholds(self) -> tuple[Floats, Flags]:
        """In the units of X, and whether the lower values are on each node's right side."""
        thresholds = np.where(self.is_divided, np.nan, self.limit)
        is_turned = np.zeros(len(thresholds), dtype=bool)
        nodes = np.flatnonzero((self.column != NONE) & ~self.is_divided)
        if not len(nodes):
            return thresholds, is_turned
        ends, at_ends = self._ends(nodes)
        is_above = at_ends > self.limit[nodes, None]
        is_turned[nodes], crosses = is_above[:, 0], is_above[:, 0] != is_above[:, 1]
        # Where every number takes one side, the split parts them from the missing cells.
        thresholds[nodes] = ONLY_MISSING_ABOVE
        nodes = nodes[crosses]
        thresholds[nodes] = last_before_crossing(
            lambda places, numbers: self._features(nodes[places], numbers),
            self.limit[nodes],
            ends[crosses],
            at_ends[crosses],
        )
        return thresholds, is_turned

    def _ends(self, nodes: Ints) -> tuple[Floats, Floats]:
        """The lowest and the highest number to search between, and their features."""
        spans = {
            column: (np.fmin.reduce(source.cells), np.fmax.reduce(source.cells))
            for column, source in self.used.items()
        }
        ends = np.array([spans[column] for column in self.column[nodes].tolist()], dtype=float)
        at_ends = self._features(nodes, ends)
        # What an imputer fills in, such as -999, can put a threshold past every value.
        is_above = at_ends > self.limit[nodes, None]
        is_past = is_above[:, 0] == is_above[:, 1]
        for end, far in enumerate((-_FAR, _FAR)):
            cells = {
                at: self._as_held(at, np.array([far])) for at in set(self.column[nodes[is_past]])
            }
            for column, features in self.preparation.try_each(cells).items():
                found = features[self.feature[nodes]]
                wider = is_past & (self.column[nodes] == column) & np.isfinite(found)
                ends[wider, end], at_ends[wider, end] = far, found[wider]
        return ends, at_ends

    def _features(self, nodes: Ints, numbers: Floats) -> Floats:
        """What each node's feature is, for each number in its row of them."""
        rows, cells = np.empty(numbers.shape, dtype=np.int64), {}
        for column in np.unique(self.column[nodes]).tolist():
            own = self.column[nodes] == column
            values, places = np.unique(numbers[own], return_inverse=True)
            rows[own], cells[column] = places, self._as_held(column, values)
        return pick(self._accepted(cells), rows, self.feature[nodes, None])

    def _as_held(self, column: int, numbers: Floats) -> Array:
        """Steps work on a column of single precision in single precision."""
        return numbers.astype(np.float32) if self._is_single[column] else numbers

    @cached_property
    def _is_single(self) -> list[bool]:
        return [str(kind).lower() == "float32" for kind in self.preparation.rows.dtypes]

    def _accepted(self, cells: dict[int, Array]) -> Any:
        features = self.preparation.try_out(cells)
        if features is None:
            names = [self.preparation.names[column] for column in cells]
            raise TreevizError(
                f"the model does not take what X holds in one of {listed(names)}. "
                "Pass the rows that it was fitted on."
            )
        return features
