"""Before the learner starts, it may be given a first attribute, some splits, or all of them."""

from typing import NamedTuple

import numpy as np

from treeviz.base.segments import Flags, Ints, owners, ranges
from treeviz.table.schema import Schema
from treeviz.tree.growth import Growth
from treeviz.tree.model import Model, Nodes, Origin, Reason
from treeviz.tree.pruning import Cuts
from treeviz.tree.records import NONE
from treeviz.tree.splits import Splits
from treeviz.tree.statistics import Statistics


class Given(NamedTuple):
    """The learner follows this model, and decides whatever it leaves open.

    The arrays have an item for each of the model's nodes, and a last one, at index NONE, for any
    branch that the model lacks.
    """

    model: Model
    splits_as: Ints
    """Each node has the split and children of this one, or of NONE."""
    nodes: Nodes
    """A node with neither a split nor a reason is open, and its `split` is a forced attribute."""

    @classmethod
    def of(cls, model: Model, elsewhere: Reason | None) -> "Given":
        """A branch that the model lacks is a leaf for this reason, or else is grown."""
        reason = np.array([NONE if elsewhere is None else elsewhere.code])
        nodes = Nodes.join([model.stored, Nodes.of(np.array([NONE]), reason=reason)])
        return cls(model, np.where(nodes.split == NONE, NONE, np.arange(len(nodes))), nodes)

    @classmethod
    def by_options(cls, schema: Schema, growth: Growth) -> "Given":
        """Give one open node, with the attribute that --root forces."""
        root = Nodes.of(np.array([NONE]))
        given = cls.of(Model(schema, growth, root, Splits.none(), Statistics.blank(1)), None)
        if growth.root is not None:
            given.nodes.split[0] = schema.names.index(growth.root)
        return given

    @classmethod
    def splits_of(cls, grown: Model) -> "Given":
        """Give a grown tree's splits for other rows to take, as a raised subtree's are."""
        nodes = grown.stored
        reasons = np.where(nodes.reason == Reason.PURE.code, Reason.RAISED.code, nodes.reason)
        labels = np.where(nodes.origin == Origin.GIVEN.code, nodes.label, NONE)
        nodes = Nodes.of(nodes.parent, branch=nodes.branch, split=nodes.split, origin=nodes.origin)
        nodes.reason[:], nodes.label[:] = reasons, labels
        model = Model(grown.schema, grown.growth, nodes, grown.splits, Statistics.blank(len(nodes)))
        return cls.of(model, Reason.RAISED)

    def make(self, cuts: Cuts) -> None:
        """Cut or raise these nodes. Where one is listed twice, the later stands."""
        self.splits_as[cuts.node], self.nodes.reason[cuts.node] = cuts.splits_as, cuts.reason

    def has_split(self, sources: Ints) -> Flags:
        return self.splits_as[sources] != NONE

    def splits(self, sources: Ints) -> Splits:
        """Give the splits of these nodes, each of which must have one."""
        return self.model.splits[self.model.split_rows[self.splits_as[sources]]]

    def children(self, sources: Ints) -> tuple[Ints, Ints]:
        """List the model's nodes below these, and which of these each one is below."""
        followed, first_child = self.splits_as[sources], self.model.first_child
        counts = np.where(followed == NONE, 0, first_child[followed + 1] - first_child[followed])
        return ranges(first_child[followed], counts), owners(counts)
