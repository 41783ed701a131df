"""The page of a diff stores the nodes of both trees, and a report of the flips."""

import numpy as np

from treeviz.analyse.diff.diff import Diff
from treeviz.analyse.diff.samples import recoded
from treeviz.base.segments import Ints
from treeviz.figure.card.writer import CardWriter
from treeviz.figure.diff.changes import ChangeWriter, transition_text
from treeviz.figure.diff.overlay import OverlayNode
from treeviz.figure.figure import Card
from treeviz.output.explorer.contents import Contents, PageNode, ReportLine, stored_children
from treeviz.report.diff_report import LISTED_RULES, flip_groups, flip_summary, rule_lines
from treeviz.tree.node import Node
from treeviz.tree.predict import Prediction, predict_rows


class DiffContents(Contents):
    def children(self, item: OverlayNode) -> list[OverlayNode]:
        if item.is_merged:
            return [child for pair in item.pairs_below for child in item.overlay.items(pair)]
        return [self.below(item, child) for child in stored_children(item.node)]

    def below(self, item: OverlayNode, child: Node) -> OverlayNode:
        return OverlayNode(item.overlay, child, item.standing)

    def page_node(
        self, item: OverlayNode, parent: int | None = None, is_last: bool = False
    ) -> PageNode:
        is_old, has_change = item.standing == "old", item.change is not None
        return PageNode(item, item.node, parent, is_last, side=int(is_old))._replace(
            old_node=self._diff.alignment.old.node(item.pair or 0) if item.is_merged else None,
            is_changed=has_change or item.decisions > 0,
            is_step=has_change and (not is_old or item.decisions > 0),
        )

    def panel_card(self, item: OverlayNode, writer: CardWriter) -> Card:
        card, change = self.subject.card(item, writer), item.change
        if not (change and item.is_decision) or item.standing == "old":
            return card
        return card._replace(title=ChangeWriter(change, writer).decision())

    @property
    def _diff(self) -> Diff:
        return self.subject.tops[0].overlay.diff

    @property
    def shares_ids(self) -> bool:
        return self._diff.samples.has_ids

    def visitors(self, side: int) -> tuple[Ints, Prediction] | None:
        own, other = self.subject.trees[side], self.subject.trees[1 - side]
        rows = np.intersect1d(self.rows()[side], self._diff.samples.unshared_rows[1 - side])
        table = recoded(own, rows, other)
        return (rows, predict_rows(other, table)) if table else None

    def report(self) -> list[ReportLine]:
        """A branch has only its own samples' flips: a rule may name values of other rows."""
        diff, say, (new_rows, old_rows) = self._diff, self.subject.writer.say, self.rows()
        flips, ids_of = diff.samples.flips, diff.samples.ids_of
        flips = flips[np.isin(flips.sample, np.append(new_rows, diff.samples.of_rows[0][old_rows]))]
        heading, *unchecked = flip_summary(diff, flips, say)
        lines = [ReportLine("h2", heading), *(ReportLine("p", text) for text in unchecked)]
        if self.starts_at_root:
            # Each rule is listed over its flips, and the first few even if they have none.
            covered = {at: list(rule.flips) for at, rule in enumerate(diff.rules) if rule.flips}
            most = max(max(covered, default=0) + 1, self.subject.options["cards"] or LISTED_RULES)
            heading, *texts = rule_lines(diff, say, most)
            lines.append(ReportLine("h2", heading))
            for at, text in enumerate(texts):
                lines.append(ReportLine("p", text, *ids_of(flips.sample[covered.get(at, [])])))
            flips = flips[~np.isin(range(len(flips)), [at for r in diff.rules for at in r.flips])]
            lines += [ReportLine("h2", say("ui_no_rule"))] if len(flips) else []
        for transition, members in flip_groups(diff, flips):
            text = transition_text(transition, diff.new, say)
            lines.append(ReportLine("p", text, *ids_of(flips.sample[members])))
        return lines
