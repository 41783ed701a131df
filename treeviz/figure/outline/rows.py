"""What each row of an outline says, and which attributes deserve a column."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import fsum
from typing import NamedTuple

from treeviz.base.digits import whole_percent
from treeviz.figure.card.styles import OUTLINE
from treeviz.figure.figure import Card
from treeviz.figure.selection import Shown
from treeviz.figure.tree_subject import TreeSubject
from treeviz.tree.condition import Condition
from treeviz.tree.tree import Node
from treeviz.wording.id_list import id_list

_ID_ROOM = 14
_WIDEST_SHARE = "100%"


class Cell(NamedTuple):
    """One candidate at one node."""

    score: str
    strength: float
    """Its merit, as a share of the best at the node."""
    wins: bool
    is_tied: bool
    is_barred: bool
    win_rate: str = ""


class Line(NamedTuple):
    card: Card
    """For its answer, colours and emphasis."""
    number: str
    condition: str
    samples: str
    impurity: str
    ids: str
    cells: Mapping[str, Cell]
    """Best first. Only a split has any."""
    remark: str
    folded: str

    @property
    def is_open(self) -> bool:
        return self.card.kind == "split" and not self.folded


class LineWriter:
    def __init__(self, subject: TreeSubject) -> None:
        self._subject, self._writer, self._say = subject, subject.writer, subject.writer.say
        self._summary = replace(subject.writer, style=OUTLINE)
        self._lines: dict[Shown[Node], Line] = {}

    def line(self, place: Shown[Node]) -> Line:
        key = place.anywhere
        if key not in self._lines:
            self._lines[key] = self._written(place)
        return self._lines[key]

    def with_win_rates(self, shown: Sequence[Shown[Node]], lines: Sequence[Line]) -> list[Line]:
        """Resampling is slow, so lines only keep room for its shares until they are chosen."""
        rates, settled = self._writer.win_rates, list(lines)
        if rates is None:
            return settled
        splits = {at: shown[at].item for at, line in enumerate(lines) if line.cells}
        rates.work_out(splits.values())
        for at, node in splits.items():
            shares = rates.at(node) or {}
            cells = {
                name: cell._replace(win_rate=whole_percent(shares[name]))
                for name, cell in lines[at].cells.items()
            }
            settled[at] = lines[at]._replace(cells=cells)
        return settled

    def _written(self, place: Shown[Node]) -> Line:
        say, nodes = self._say, place.rest or place.alike or (place.item,)
        card = self._card(place)._replace(emphasis=self._subject.rest_emphasis(nodes))
        weight = say.weight(fsum(node.n_samples for node in nodes))
        if len(nodes) > 1:
            hidden = sum(node.size for node in place.rest)
            branches = say("rest", n=len(nodes)) if place.rest else self._condition(nodes)
            return Line(
                card,
                f"{nodes[0].number}…",
                branches,
                weight,
                "",
                "",
                {},
                "",
                f"+{hidden}" if hidden else "",
            )
        node = nodes[0]
        is_root = place.parent is None and not node.depth
        return Line(
            card,
            str(node.number),
            say("outline_all") if is_root else self._condition(nodes),
            weight,
            "" if node.is_empty else say.impurity(node),
            id_list(node.tree.samples, *node.entries, say, _ID_ROOM),
            self._cells(node),
            say("forced") if node.is_forced else say("comma").join(self._writer.remarks(node)),
            f"+{node.size - 1}" if place.is_folded else "",
        )

    def _card(self, place: Shown[Node]) -> Card:
        if place.rest:
            return self._summary.rest(place.rest)
        if place.alike:
            return self._summary.shared(place.alike)
        return (self._summary.folded if place.is_folded else self._summary.card)(place.item)

    def _condition(self, nodes: Sequence[Node]) -> str:
        condition = nodes[0].condition
        assert isinstance(condition, Condition)
        sign = " " if condition.op in ("<=", ">") else " = "
        return self._say.name(condition.attribute) + sign + self._say.branches(nodes)

    def _cells(self, node: Node) -> dict[str, Cell]:
        if node.split is None:
            return {}
        candidates, is_lowest_best = node.candidates, node.tree.criterion.lowest_wins
        merits = [
            node.impurity - each.score if is_lowest_best else each.score for each in candidates
        ]
        eligible = (merit for merit, each in zip(merits, candidates, strict=True) if each.eligible)
        best = max(eligible, default=0) or 1
        return {
            each.attribute: Cell(
                self._writer.scores(node, each)[-1],
                round(min(max(merit / best, 0), 1), 3),
                each.attribute == node.split,
                each.tied,
                each.separates and not each.eligible and each.attribute != node.split,
                "" if self._writer.win_rates is None else _WIDEST_SHARE,
            )
            for each, merit in zip(candidates, merits, strict=True)
        }


def by_importance(shown: Sequence[Shown[Node]], lines: Sequence[Line]) -> list[str]:
    """The attributes that win these splits, by the impurity that they remove; then their rivals."""
    won: dict[str, float] = defaultdict(float)
    rivalled: dict[str, float] = defaultdict(float)
    for place, line in zip(shown, lines, strict=True):
        for name, cell in line.cells.items():
            rivalled[name] += cell.strength * place.item.weight
            if cell.wins:
                won[name] += place.item.impurity_removed + place.item.weight * 1e-6
    return sorted(rivalled, key=lambda name: (-won.get(name, 0), -rivalled[name]))
