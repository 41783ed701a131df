"""The page of a diff stores the nodes of both trees, and a report of the flips."""

from dataclasses import replace

import numpy as np

from treeviz.analyse.diff.alignment import ChangeKind
from treeviz.figure.card.writer import CardWriter
from treeviz.figure.diff.changes import ChangeWriter
from treeviz.figure.diff.overlay import OverlayNode
from treeviz.figure.figure import Card
from treeviz.output.explorer.contents import Contents, stored_children
from treeviz.report.diff_report import consequences, flip_blocks
from treeviz.report.document import Block
from treeviz.tree.records import NONE
from treeviz.tree.tree import Node


class DiffContents(Contents[OverlayNode]):
    def children(self, item: OverlayNode) -> list[OverlayNode]:
        if item.standing != "both" or item.pair is None:
            return [self.below(item, child) for child in stored_children(item.node)]
        pairs = sorted(
            item.overlay.pairs_below(item.pair), key=lambda each: (each[0] == NONE, each[0])
        )
        return [child for _, pair in pairs for child in item.overlay.items(pair)]

    def below(self, item: OverlayNode, child: Node) -> OverlayNode:
        return replace(item, node=child, pair=None)

    def side(self, item: OverlayNode) -> int:
        return int(item.standing == "old")

    def old_node(self, item: OverlayNode) -> Node | None:
        if item.standing != "both" or item.pair is None:
            return None
        diff = item.overlay.diff
        return diff.alignment.old.node(diff.old, item.pair)

    def is_changed(self, item: OverlayNode) -> bool:
        return item.change is not None or item.hidden_changes > 0

    def is_step(self, item: OverlayNode) -> bool:
        change = item.change
        return change is not None and not (item.standing == "old" and change.new)

    def panel_card(self, item: OverlayNode, writer: CardWriter) -> Card:
        card, change = self.subject.card(item, writer), item.change
        if change is None or change.kind == ChangeKind.NUMBERS or item.standing == "old":
            return card
        return card._replace(title=ChangeWriter(writer).decision(change))

    def report(self) -> list[Block]:
        """A branch has only its own samples' flips: a rule may name values of other rows."""
        top, options = self.subject.tops[0], self.subject.options
        diff = top.overlay.diff
        if self.starts_at_root:
            return list(consequences(diff, options))
        flips, (new_rows, old_rows) = diff.flipped[0], self.rows()
        new_rows = np.concatenate([new_rows, diff.shared_samples.new_rows[old_rows]])
        is_here = np.where(
            flips.is_old_row, np.isin(flips.row, old_rows), np.isin(flips.row, new_rows)
        )
        return list(flip_blocks(diff, flips.take(is_here), options))
