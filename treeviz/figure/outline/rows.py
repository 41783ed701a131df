"""A row of an outline is a node's card, with a cell for each of its candidates."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from treeviz.figure.card.counts import counts_of
from treeviz.figure.card.styles import OUTLINE
from treeviz.figure.figure import Card
from treeviz.figure.selection import Shown
from treeviz.figure.subject import Subject
from treeviz.tree.condition import Condition
from treeviz.tree.tree import Node


class ScoreCell(NamedTuple):
    score: str
    strength: float
    """The candidate's merit is this share of the best at its node."""
    wins: bool
    is_tied: bool
    is_barred: bool
    win_rate: str = ""


class OutlineRow(NamedTuple):
    card: Card
    cells: Mapping[str, ScoreCell]
    """The best candidate comes first. Only a split has any."""

    @property
    def is_open(self) -> bool:
        return self.card.kind == "split"


class RowWriter:
    def __init__(self, subject: Subject[Node]) -> None:
        self._subject, self._say = subject, subject.writer.say
        self._writer = replace(subject.writer, style=OUTLINE)
        self._rows: dict[Shown[Node], OutlineRow] = {}

    def row(self, shown: Shown[Node]) -> OutlineRow:
        if shown.key not in self._rows:
            is_single = len(shown.items) == 1
            card = self._single(shown) if is_single else self._several(shown)
            card = card._replace(
                samples=counts_of(shown.item.tree, self._say).size(shown.items),
                emphasis=self._subject.rest_emphasis(shown.items),
            )
            self._rows[shown.key] = OutlineRow(card, self._cells(shown.item) if is_single else {})
        return self._rows[shown.key]

    def settle(self, shown: Sequence[Shown[Node]]) -> None:
        """Work out the win rates, which are too slow for every try, once the rows are chosen."""
        if rates := self._writer.win_rates:
            rates.work_out(each.item for each in shown if len(each.items) == 1)
            self._rows.clear()

    def _single(self, shown: Shown[Node]) -> Card:
        say, node = self._say, shown.item
        card = self._writer.facts(node)
        remark = say("comma").join(filter(None, [card.badge, *card.remarks]))
        card = card._replace(
            number=str(node.number),
            branch=self._condition([node]) if node.depth else say("outline_all"),
            remarks=(remark,) if remark else (),
        )
        if shown.is_folded:
            card = card._replace(kind="folded", title=say.answer(node), hides=f"+{node.size - 1}")
            return self._writer.target.at_least(card, [node], say)
        return card

    def _several(self, shown: Shown[Node]) -> Card:
        nodes, hidden = shown.items, sum(node.size for node in shown.rest)
        return (self._writer.rest if shown.rest else self._writer.shared)(nodes)._replace(
            number=f"{shown.item.number}…",
            branch=self._say("rest", n=len(nodes)) if shown.rest else self._condition(nodes),
            remarks=(),
            hides=f"+{hidden}" if hidden else "",
        )

    def _condition(self, nodes: Sequence[Node]) -> str:
        condition = nodes[0].condition
        assert isinstance(condition, Condition)
        sign = " " if condition.op in ("<=", ">") else " = "
        return self._say.name(condition.attribute) + sign + self._say.branches(nodes)

    def _cells(self, node: Node) -> dict[str, ScoreCell]:
        if node.split is None:
            return {}
        candidates, is_lowest_best = node.candidates, node.tree.criterion.lowest_wins
        merits = [
            node.impurity - each.score if is_lowest_best else each.score for each in candidates
        ]
        eligible = (merit for merit, each in zip(merits, candidates, strict=True) if each.eligible)
        best, rates = max(eligible, default=0) or 1, self._writer.win_rates
        return {
            each.attribute: ScoreCell(
                self._writer.scores(node, each)[-1],
                round(min(max(merit / best, 0), 1), 3),
                each.attribute == node.split,
                each.tied,
                each.separates and not each.eligible and each.attribute != node.split,
                rates.text(node, each) if rates else "",
            )
            for each, merit in zip(candidates, merits, strict=True)
        }


def by_importance(shown: Sequence[Shown[Node]], rows: Sequence[OutlineRow]) -> list[str]:
    """Rank the attributes that win these splits by the impurity removed, then their rivals."""
    won: dict[str, float] = defaultdict(float)
    rivalled: dict[str, float] = defaultdict(float)
    for each, row in zip(shown, rows, strict=True):
        for name, cell in row.cells.items():
            rivalled[name] += cell.strength * each.item.weight
            if cell.wins:
                won[name] += each.item.impurity_removed + each.item.weight * 1e-6
    return sorted(rivalled, key=lambda name: (-won.get(name, 0), -rivalled[name]))
