"""The page of a diff stores the nodes of both trees, and a report of the flips."""

from dataclasses import replace

import numpy as np

from treeviz.analyse.diff.alignment import ChangeKind
from treeviz.analyse.diff.diff import Diff
from treeviz.analyse.diff.samples import Flips, recoded
from treeviz.base.segments import Ints, groups_of
from treeviz.figure.card.writer import CardWriter
from treeviz.figure.diff.changes import ChangeWriter, turn_text
from treeviz.figure.diff.overlay import OverlayNode
from treeviz.figure.figure import Card
from treeviz.output.explorer.contents import Contents, ReportLine, stored_children
from treeviz.report.diff_report import flip_count, flip_groups, rule_blocks
from treeviz.report.document import Heading, Paragraph
from treeviz.tree.predict import Prediction, predict_rows
from treeviz.tree.records import NONE
from treeviz.tree.tree import Node

_LEAST_RULES = 8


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

    @property
    def _diff(self) -> Diff:
        return self.subject.tops[0].overlay.diff

    @property
    def shares_ids(self) -> bool:
        return self._diff.shared_samples.has_ids

    def visitors(self, side: int) -> tuple[Ints, Prediction] | None:
        vocabulary, shared = self._diff.vocabulary, self._diff.shared_samples
        sides, rows = (vocabulary.new, vocabulary.old), self.rows()[side]
        rows = rows[(shared.old_rows, shared.new_rows)[side][rows] == NONE]
        table = recoded(sides[side], sides[1 - side]) if len(rows) else None
        return (rows, predict_rows(sides[1 - side].tree, table.take(rows))) if table else None

    def report(self) -> list[ReportLine]:
        """A branch has only its own samples' flips: a rule may name values of other rows."""
        diff, say = self._diff, self.subject.writer.say
        flips = diff.flipped[0] if self.starts_at_root else self._flips_here()
        lines = [ReportLine("h2", flip_count(diff, flips, say))]
        if diff.unchecked and not diff.disagreement.is_estimated:
            lines.append(ReportLine("p", say("unchecked", n=diff.unchecked)))
        if self.starts_at_root:
            rules = diff.disagreement.flip_rules
            lines += self._rule_lines(flips, rules)
            flips = flips.take(np.flatnonzero(rules == NONE))
            lines += [ReportLine("h2", say("ui_no_rule"))] if len(flips) else []
        for group in map(flips.take, flip_groups(diff, flips)):
            old, new = (diff.vocabulary.prediction(each.item(0)) for each in (group.old, group.new))
            lines.append(ReportLine("p", turn_text(old, new, diff.new, say), *self._ids(group)))
        return lines

    def _rule_lines(self, flips: Flips, rules: Ints) -> list[ReportLine]:
        """List each rule over its flips. The first few are listed even if they have none."""
        count = max(int(rules.max(initial=0)) + 1, self.subject.options["cards"] or _LEAST_RULES)
        groups = {rules.item(group[0]): flips.take(group) for group in groups_of(rules - NONE)}
        heading, *paragraphs = rule_blocks(self._diff, self.subject.writer.say, count)
        assert isinstance(heading, Heading)
        texts = (
            "".join(map(str, each.parts)) for each in paragraphs if isinstance(each, Paragraph)
        )
        return [ReportLine("h2", heading.text)] + [
            ReportLine("p", text, *(self._ids(groups[at]) if at in groups else ()))
            for at, text in enumerate(texts)
        ]

    def _ids(self, flips: Flips) -> tuple[list[str], list[str]]:
        new, old = self._diff.new.samples, self._diff.old.samples
        return new.ids_of(flips.row[~flips.is_old_row]), old.ids_of(flips.row[flips.is_old_row])

    def _flips_here(self) -> Flips:
        flips, (new_rows, old_rows) = self._diff.flipped[0], self.rows()
        new_rows = np.concatenate([new_rows, self._diff.shared_samples.new_rows[old_rows]])
        return flips.take(
            np.where(flips.is_old_row, np.isin(flips.row, old_rows), np.isin(flips.row, new_rows))
        )
