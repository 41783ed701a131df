"""What is said of one change, on a card and in the terminal alike."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from treeviz.compare.alignment import Kind
from treeviz.compare.change import Change
from treeviz.compare.diff import Diff
from treeviz.data.table import Samples
from treeviz.digits import shortest
from treeviz.figure.cards import CardWriter
from treeviz.figure.id_list import id_list
from treeviz.figure.model import Row
from treeviz.figure.wording import Wording
from treeviz.segments import Ints
from treeviz.tree.node import Candidate, Node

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
                if names:
                    yield say(f"only_{each.aspect}", side=say(side), names=say.names(names, 12))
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
            vocabulary.classes[at]: f"{say.name(vocabulary.classes[at])}: "
            + _if_other(*map(say.weight, weights[:, at].tolist()))
            for at in sorted(present[: self.cards.listed_classes])
        }

    def headings(self, old: Node, new: Node) -> tuple[str, ...]:
        criteria = [self.say(node.tree.growth.criterion) for node in (old, new)]
        return tuple(dict.fromkeys((self.say("gain"), _if_other(*criteria))))

    def rows(self, old: Node, new: Node, room: int | None = None) -> tuple[list[Row], str]:
        """The candidates of both sides, in the new ranking. Both winners always show."""
        was, now = ({each.attribute: each for each in node.candidates} for node in (old, new))
        names, winners = list(now | was), {old.split, new.split} - {None}
        room = self.cards.room_for(len(names)) if room is None else room
        kept = set(sorted(names, key=lambda name: name not in winners)[: max(room, len(winners))])
        width = len(self.headings(old, new))
        rows = [
            self._row(was.get(name), now.get(name), width, name == old.split, name == new.split)
            for name in names
            if name in kept
        ]
        return rows, self.say("more", n=len(names) - len(rows)) if len(rows) < len(names) else ""

    def _row(
        self, was: Candidate | None, now: Candidate | None, width: int, won: bool, wins: bool
    ) -> Row:
        say, latest = self.say, now or was
        assert latest is not None
        values = [
            [say.measure(each.gain), say.measure(each.score)] if each else [_ABSENT] * 2
            for each in (was, now)
        ]
        name = self.cards.candidate_name(latest)
        if was and now and was.threshold_text and now.threshold_text:
            name = (
                f"{say.name(now.attribute)} ≤ {_if_other(was.threshold_text, now.threshold_text)}"
            )
        mark = say("was_chosen") if won and not wins else say("tie") if now and now.tied else ""
        return Row(name, tuple(map(becomes, *values))[:width], None, mark, wins)

    def causes(self, change: Change) -> Iterator[str]:
        say, diff = self.say, change.diff
        if change.is_tie:
            yield say("only_a_tie")
        if not diff.movements.has_movers[change.pair]:
            return
        if len(rows := change.entered_rows):
            yield say("entered", ids=self.ids(diff.new.samples, rows))
        if len(rows := change.left_rows):
            yield say("left", ids=self.ids(diff.old.samples, rows))
        groups = sorted(change.reclassed_rows.items(), key=lambda group: -len(group[1]))
        for classes, members in groups[: self.cards.listed_classes]:
            ids = self.ids(diff.new.samples, np.array(members))
            yield say("reclassed", ids=ids, classes=becomes(*map(say.name, classes)))
        if others := sum(len(members) for _, members in groups[self.cards.listed_classes :]):
            yield say("more", n=others)

    def ids(self, samples: Samples, rows: Ints) -> str:
        room = self.cards.id_room or sys.maxsize
        return id_list(samples, rows, samples.weights[rows], self.say, room)
