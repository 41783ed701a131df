"""A row of an outline is a node's card, with a cell for each of its candidates."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from treeviz.figure.card.writer import CardWriter
from treeviz.figure.figure import Card
from treeviz.figure.selection import Shown
from treeviz.figure.subject import Subject
from treeviz.tree.tree import Node


class ScoreCell(NamedTuple):
    score: str
    strength: float
    """The candidate's merit is this share of the best at its node."""
    wins: bool
    is_tied: bool
    is_barred: bool
    win_rate: str


class OutlineRow(NamedTuple):
    card: Card
    cells: Mapping[str, ScoreCell]
    """The best candidate comes first. Only a split has any."""
    node: Node


def outline_row(shown: Shown[Node], subject: Subject[Node]) -> OutlineRow:
    writer, say, node, nodes = subject.writer, subject.writer.say, shown.item, shown.items
    if len(nodes) == 1:
        card, hidden = writer.facts(node, shown.is_folded), node.size - 1 if shown.is_folded else 0
        remark = say("comma").join(filter(None, [card.badge, *card.remarks]))
    else:
        card = writer.rest(nodes) if shown.rest else writer.shared(nodes)
        remark, hidden = "", sum(each.size for each in shown.rest)
    branch = say("rest", n=len(nodes)) if shown.rest else say("outline_all")
    if (condition := node.condition) and not shown.rest:
        sign = " " if condition.op in ("<=", ">") else " = "
        branch = say.name(condition.attribute) + sign + say.branches(nodes)
    card = card._replace(
        number=f"{node.number}{'…' if len(nodes) > 1 else ''}",
        branch=branch,
        samples=writer.size(nodes),
        remarks=(remark,) if remark else (),
        meaning=card.meaning if remark else "",
        hides=f"+{hidden}" if hidden else "",
        emphasis=subject.emphasis(nodes),
    )
    return OutlineRow(card, _cells(node, writer) if node.split and len(nodes) == 1 else {}, node)


def _cells(node: Node, writer: CardWriter) -> dict[str, ScoreCell]:
    candidates, is_lowest_best = node.candidates, node.tree.criterion.lowest_wins
    merits = [node.impurity - each.score if is_lowest_best else each.score for each in candidates]
    eligible = (merit for merit, each in zip(merits, candidates, strict=True) if each.eligible)
    best, cells = max(eligible, default=0) or 1, {}
    for each, merit in zip(candidates, merits, strict=True):
        score, wins = writer.scores(node, each)[-1], each.attribute == node.split
        is_barred = each.separates and not each.eligible and not wins
        cells[each.attribute] = ScoreCell(
            f"({score})" if is_barred else score,
            round(min(max(merit / best, 0), 1), 3),
            wins,
            each.tied and not wins,
            is_barred,
            "" if writer.win_rates is None else writer.win_rate(node, each),
        )
    return cells


def by_importance(rows: Sequence[OutlineRow]) -> list[str]:
    """Rank the attributes that win these splits by the impurity removed, then their rivals."""
    won: dict[str, float] = defaultdict(float)
    rivalled: dict[str, float] = defaultdict(float)
    for _, cells, node in rows:
        for name, cell in cells.items():
            rivalled[name] += cell.strength * node.weight
            won[name] += node.impurity_removed + node.weight * 1e-6 if cell.wins else 0
    return sorted(rivalled, key=lambda name: (-won[name], -rivalled[name]))
