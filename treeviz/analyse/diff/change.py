"""A pair of aligned nodes, and what changed between them: a light view into a Diff's arrays."""

from dataclasses import dataclass
from functools import cached_property
from math import isclose
from typing import TYPE_CHECKING, cast

from treeviz.analyse.diff.alignment import KINDS, Kind, PairedNodes
from treeviz.analyse.diff.branches import match_sets
from treeviz.analyse.diff.flips import shift_of
from treeviz.analyse.diff.resampling import Resampling, resampling
from treeviz.analyse.diff.samples import SampleWeights
from treeviz.base.segments import Ints
from treeviz.tree.condition import Condition
from treeviz.tree.records import NONE
from treeviz.tree.ties import TOLERANCE
from treeviz.tree.tree import Node, Tree

if TYPE_CHECKING:
    from treeviz.analyse.diff.diff import Diff

Targets = tuple[str | float, str | float]
"""A sample's old and new class, or number."""


def node_at(tree: Tree, nodes: PairedNodes, pair: int) -> Node | None:
    index, branch = nodes.index.item(pair), nodes.empty_branch.item(pair)
    return None if index == NONE else Node(tree, index, None if branch == NONE else branch)


def division_of(node: Node) -> list[tuple[str, ...]] | None:
    """The values on each branch, of a split between two sets."""
    if node.split is None or not node.tree.splits.divisions.sizes[node.tree.split_rows[node.index]]:
        return None
    return [cast(tuple[str, ...], node.branch_condition(branch).value) for branch in (0, 1)]


@dataclass(frozen=True, repr=False)
class Change:
    diff: "Diff"
    pair: int

    def __repr__(self) -> str:
        return f"<Change {self.kind} at {' and '.join(map(str, self.path)) or 'the root'}>"

    @property
    def kind(self) -> Kind:
        return KINDS[self.diff.kinds.item(self.pair)]

    @cached_property
    def old(self) -> Node | None:
        return node_at(self.diff.old, self.diff.alignment.old, self.pair)

    @cached_property
    def new(self) -> Node | None:
        return node_at(self.diff.new, self.diff.alignment.new, self.pair)

    @property
    def node(self) -> Node:
        """The new tree's node, or the old tree's for a removed branch."""
        node = self.new or self.old
        assert node is not None
        return node

    @property
    def path(self) -> tuple[Condition, ...]:
        return self.node.path

    @property
    def shift(self) -> float | None:
        """How far the node's mean moved, where the target is a number."""
        return shift_of(self.old.prediction, self.new.prediction) if self.old and self.new else None

    @property
    def moved_values(self) -> list[str]:
        """Of a changed division: the values that go another way."""
        if self.kind != Kind.DIVISION or self.old is None or self.new is None:
            return []
        vocabulary = self.diff.vocabulary
        match = match_sets(vocabulary, self.old.index, self.new.index)
        values = vocabulary.attributes[vocabulary.new.splits[self.new.index]].values
        assert match is not None and values is not None
        return [values[code] for code in sorted(match.moved)]

    @property
    def resampling(self) -> Resampling | None:
        """Of a changed split between two tables: how often each attribute wins a resample."""
        if self.kind != Kind.SPLIT or self.old is None or self.new is None:
            return None
        known = self.diff.resamplings
        if self.pair not in known:
            known[self.pair] = resampling(self.old, self.new)
        return known[self.pair]

    @property
    def ties(self) -> list[bool]:
        """Of a changed split: whether the two attributes tie in the old tree, and in the new."""
        nodes = [node for node in (self.old, self.new) if node]
        chosen = {node.split for node in nodes}
        tied = ({each.attribute for each in node.candidates if each.tied} for node in nodes)
        return [len(chosen) > 1 and chosen <= names for names in tied]

    @property
    def is_tie(self) -> bool:
        """Whether both choices tie in both trees, so that only the tie-break differs."""
        old, new = self.old, self.new
        if old is None or new is None:
            return False
        if self.kind == Kind.SPLIT:
            return all(self.ties)
        if self.kind != Kind.LABEL:
            return False
        # An empty branch shares its parent's index, and takes its majority.
        counts = (Node(node.tree, node.index).counts for node in (old, new))
        return all(
            isclose(each.get(old.label, 0), each.get(new.label, 0), rel_tol=TOLERANCE)
            for each in counts
        )

    @cached_property
    def _movers(self) -> SampleWeights:
        return self.diff.movements.at(self.pair)

    @property
    def entered_rows(self) -> Ints:
        return self._movers.sample[self._movers.old == 0]

    @property
    def left_rows(self) -> Ints:
        """In the old table."""
        rows = self.diff.shared_samples.old_rows_of(self._movers.sample[self._movers.new == 0])
        rows.sort()
        return rows

    @property
    def reclassed_rows(self) -> dict[Targets, list[int]]:
        """Rows of the new table, by their old and new class or number."""
        vocabulary, movers = self.diff.vocabulary, self._movers
        rows = movers.sample[(movers.old > 0) & (movers.new > 0)]
        was = vocabulary.old.targets[self.diff.shared_samples.old_rows[rows]].tolist()
        now = vocabulary.new.targets[rows].tolist()
        groups: dict[Targets, list[int]] = {}
        for row, old, new in zip(rows.tolist(), was, now, strict=True):
            targets = vocabulary.prediction(old), vocabulary.prediction(new)
            groups.setdefault(targets, []).append(row)
        return groups

    @property
    def entered(self) -> list[str]:
        """The IDs of the samples that are new here, unless they are new at the parent too."""
        return self.diff.new.samples.ids_of(self.entered_rows)

    @property
    def left(self) -> list[str]:
        return self.diff.old.samples.ids_of(self.left_rows)

    @property
    def reclassed(self) -> dict[str, Targets]:
        """The old and new target of each sample whose target changed. Only the root has any."""
        ids = self.diff.new.samples.ids
        return {ids[row]: targets for targets, rows in self.reclassed_rows.items() for row in rows}
