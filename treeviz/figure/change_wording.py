"""What is said of one change, on a card and in the terminal alike."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from treeviz.analyse.diff.alignment import Kind
from treeviz.analyse.diff.change import Change
from treeviz.analyse.diff.diff import Diff
from treeviz.base.digits import shortest
from treeviz.base.segments import Ints
from treeviz.figure.cards import CardWriter
from treeviz.figure.model import Row
from treeviz.table.table import Samples
from treeviz.tree.candidates import Candidate
from treeviz.tree.node import Node
from treeviz.tree.ties import TOLERANCE
from treeviz.wording.id_list import id_list
from treeviz.wording.wording import Wording

_ABSENT = "–"


def becomes(before: str, after: str) -> str:
    return f"{before} → {after}"


def _if_other(before: str, after: str) -> str:
    return after if before == after else becomes(before, after)


def side_names(diff: Diff, say: Wording) -> str:
    return becomes(*map(say.name, diff.names or (say("old"), say("new"))))


def verdict(diff: Diff, say: Wording) -> str:
    counts = diff.counts
    if not counts:
        return say("no_changes")
    kinds = say("comma").join(
        say("kind_count", n=n, kind=say(f"kind_{k}")) for k, n in counts.items()
    )
    return say("same_decisions" if set(counts) == {Kind.NUMBERS} else "differ", kinds=kinds)


def settings(diff: Diff, say: Wording) -> Iterator[str]:
    for each in diff.differences:
        if each.aspect in ("columns", "numeric", "classes"):
            for side, names in ("old", each.old), ("new", each.new):
                shown = list(map(say.label, names)) if each.aspect == "classes" else names
                if shown:
                    yield say(f"only_{each.aspect}", side=say(side), names=say.names(shown, 12))
        else:
            was, now = (say.names(texts, 12) or say("unset") for texts in (each.old, each.new))
            yield f"{each.aspect.replace('_', '-')}: {becomes(was, now)}"


@dataclass(frozen=True)
class ChangeWriter:
    cards: CardWriter

    @property
    def say(self) -> Wording:
        return self.cards.say

    def decision(self, change: Change) -> str:
        """What the node decides, before and after."""
        old, new = change.old, change.new
        if old is None or new is None:
            return self.cards.title(change.node)
        if change.kind == Kind.THRESHOLD:
            was, now = (node.branch_condition(0).value_text for node in (old, new))
            if was == now:
                was, now = (shortest(node.threshold or 0) for node in (old, new))
            return f"{self.say.name(str(new.split))} ≤ {becomes(was, now)}"
        return _if_other(self.cards.title(old), self.cards.title(new))

    def entropy(self, old: Node, new: Node) -> str:
        return becomes(self.say.measure(old.entropy), self.say.measure(new.entropy))

    def samples(self, old: Node, new: Node) -> str:
        return _if_other(self.say.weight(old.weight), self.say.weight(new.weight))

    def counts(self, diff: Diff, old: Node, new: Node) -> dict[str, str]:
        """By class, for the heaviest classes."""
        say, vocabulary = self.say, diff.vocabulary
        weights = np.zeros((2, len(vocabulary.classes)))
        weights[0, vocabulary.old.classes] = old.class_weights
        weights[1, vocabulary.new.classes] = new.class_weights
        present = np.flatnonzero(weights.sum(axis=0)).tolist()
        present.sort(key=lambda at: -round(weights[:, at].max(), 6))
        return {
            vocabulary.classes[at]: f"{say.label(vocabulary.classes[at])}: "
            + _if_other(*map(say.weight, weights[:, at].tolist()))
            for at in sorted(present[: self.cards.listed_classes])
        }

    def headings(self, old: Node, new: Node) -> tuple[str, ...]:
        """The scores of two criteria cannot be compared, but their gains can."""
        is_alike = old.tree.growth.criterion == new.tree.growth.criterion
        return self.cards.headings(new.tree)[: None if is_alike else 1]

    def rows(self, old: Node, new: Node, room: int | None = None) -> tuple[list[Row], str]:
        """The candidates of both sides, in the new ranking. Both winners always show."""
        was, now = ({each.attribute: each for each in node.candidates} for node in (old, new))
        names, needed = list(now | was), {old.split, new.split} - {None}
        if old.split == new.split:
            needed |= _most_changed(old.gains, new.gains)
        room = self.cards.room_for(len(names)) if room is None else room
        kept = set(sorted(names, key=lambda name: name not in needed)[: max(room, len(needed))])
        say, width = _telling_apart(old, new, self.say), len(self.headings(old, new))
        rows = []
        for name in (name for name in names if name in kept):
            sides = was.get(name), now.get(name)
            scores = [
                (say.measure(each.gain), say.measure(each.score)) if each else (_ABSENT, _ABSENT)
                for each in sides
            ]
            is_tied = name in now and now[name].tied
            mark = "was_chosen" if name == old.split != new.split else "tie" if is_tied else ""
            values = tuple(map(becomes, *scores))[:width]
            title = self._candidate_name([each for each in sides if each])
            rows.append(Row(title, values, None, mark and say(mark), name == new.split, bool(mark)))
        return rows, say("more", n=len(names) - len(rows)) if len(rows) < len(names) else ""

    def _candidate_name(self, sides: list[Candidate]) -> str:
        was, now = sides[0].threshold_text, sides[-1].threshold_text
        if was and now:
            return f"{self.say.name(sides[0].attribute)} ≤ {_if_other(was, now)}"
        return self.cards.candidate_name(sides[-1])

    def causes(self, change: Change) -> Iterator[str]:
        say, diff = self.say, change.diff
        if change.is_tie:
            yield say("only_a_tie")
        elif change.kind == Kind.SPLIT and any(change.ties):
            yield say("tied_before" if change.ties[0] else "tie_now")
        if not diff.movements.has_movers[change.pair]:
            return
        if len(rows := change.entered_rows):
            yield say("entered", ids=self.ids(diff.new.samples, rows))
        if len(rows := change.left_rows):
            yield say("left", ids=self.ids(diff.old.samples, rows))
        groups = sorted(change.reclassed_rows.items(), key=lambda group: -len(group[1]))
        for classes, members in groups[: self.cards.listed_classes]:
            ids = self.ids(diff.new.samples, np.array(members))
            yield say("reclassed", ids=ids, classes=becomes(*map(say.label, classes)))
        if others := sum(len(members) for _, members in groups[self.cards.listed_classes :]):
            yield say("more", n=others)

    def ids(self, samples: Samples, rows: Ints) -> str:
        room = self.cards.id_room or sys.maxsize
        return id_list(samples, rows, samples.weights[rows], self.say, room)


def _most_changed(was: dict[str, float], now: dict[str, float]) -> set[str]:
    """The candidate whose gain moved most, or that came or went, if any did."""
    moves = {name: abs(was.get(name, -1) - now.get(name, -1)) for name in now | was}
    most = max(moves, key=lambda name: round(moves[name], 9), default="")
    return {most} if moves.get(most, 0) > TOLERANCE else set()


def _telling_apart(old: Node, new: Node, say: Wording) -> Wording:
    """With enough decimals to see one winner overtake the other."""
    for node in (old, new):
        scores = [
            each.score for each in node.candidates if each.attribute in (old.split, new.split)
        ]
        if len(scores) == 2 and abs(scores[0] - scores[1]) > TOLERANCE:
            while say.measure(scores[0]) == say.measure(scores[1]):
                say = replace(say, precision=say.precision + 1)
    return say
