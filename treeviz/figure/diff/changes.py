"""A change is put into words here, for a card and for the terminal alike."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from treeviz.analyse.diff.alignment import ChangeKind
from treeviz.analyse.diff.diff import Change, Diff
from treeviz.analyse.diff.rules import Transition
from treeviz.analyse.score import Score
from treeviz.base.digits import shortest, whole_percent
from treeviz.base.segments import Ints
from treeviz.figure.card.writer import CardWriter
from treeviz.figure.figure import Row
from treeviz.tree.candidates import Candidate
from treeviz.tree.condition import ONLY_MISSING_ABOVE
from treeviz.tree.node import Node
from treeviz.tree.ties import TOLERANCE, ranked
from treeviz.tree.tree import Tree
from treeviz.wording.id_list import id_list
from treeviz.wording.method import disagreements, kept_phrase, relation_to_model, weighting
from treeviz.wording.wording import Wording

ARROW = "→"
_ABSENT = "–"
_LISTED_VALUES = 3
_LISTED_NAMES = 12
Division = Sequence[Sequence[str]]


def becomes(before: str, after: str) -> str:
    """Join two texts with an arrow, or give one if they are the same."""
    return after if before == after else f"{before} {ARROW} {after}"


def _score_becomes(before: str, after: str) -> str:
    """Each node chooses the decimals of its scores, but 0.00 and 0 are one number."""
    is_same = _ABSENT not in (before, after) and float(before) == float(after)
    return after if is_same else becomes(before, after)


def transition_text(transition: Transition, tree: Tree, say: Wording, arrow: str = ARROW) -> str:
    """Word two predictions and, where they are numbers, how far apart they are."""

    def texts(say: Wording) -> list[str]:
        return [say.prediction(tree, each) for each in (transition.old, transition.new)]

    say = say.telling_apart(texts)
    text = f" {arrow} ".join(texts(say))
    return f"{text} ({say.shift(tree, transition.shift)})" if transition.shift else text


def ids_text(tree: Tree, rows: Ints, cards: CardWriter) -> str:
    length = cards.style.id_length if cards.style.shortens else sys.maxsize
    return id_list(tree.samples, rows, tree.samples.weights[rows], cards.say, length)


def side_names(diff: Diff, say: Wording) -> str:
    return f" {ARROW} ".join(map(say.name, diff.names or (say("old"), say("new"))))


def verdict(diff: Diff, say: Wording, pair: int = 0) -> str:
    """Count the changes at and below a pair, which is the roots' unless another is given."""
    counts = diff.counts_below(pair)
    if not counts:
        return say("no_changes")
    kinds = say("comma").join(say(f"count_{kind}", n=n) for kind, n in counts.items())
    return say("same_decisions" if set(counts) == {ChangeKind.NUMBERS} else "differ", kinds=kinds)


def settings(diff: Diff, say: Wording) -> Iterator[str]:
    """Say what the trees are weighted by, and how else they were read or grown differently."""
    trees = {"old": diff.old, "new": diff.new}
    weightings = [say("comma").join(weighting(tree, say)) for tree in trees.values()]
    if any(weightings):
        yield becomes(*(text or say("unweighted") for text in weightings))
    for name in dict.fromkeys(t.file_names[0] for t in trees.values() if t.is_on_other_rows):
        yield say("from_model", model=say.name(name) or say("earlier_tree"))
    was, now = (relation_to_model(tree, say) for tree in trees.values())
    yield from now if was == now else ()
    for (side, tree), relation in zip(trees.items(), (was, now), strict=True):
        lines = *(relation if was != now else ()), *disagreements(tree.root, say)
        yield from (say(side) + say("colon") + line for line in lines)
    if diff.old.table is diff.new.table and (diff.old.written or diff.new.written):
        scores = (_own_score(tree, say) for tree in trees.values())
        yield say("on_their_rows", change=becomes(*scores))
    for each in diff.differences:
        if each.aspect in ("columns", "numeric", "classes"):
            for side, names in ("old", each.old), ("new", each.new):
                shown = list(map(say.label, names)) if each.aspect == "classes" else names
                if text := say.names(shown, _LISTED_NAMES):
                    yield say(f"only_{each.aspect}", side=say(side), names=text)
        elif each.aspect not in ("weight", "class_weight"):
            before, after = (say.names(texts, _LISTED_NAMES) for texts in (each.old, each.new))
            change = becomes(before or say("unset"), after or say("unset"))
            phrase = "other_units" if each.aspect == "units" else "other_option"
            yield say(phrase, option=each.aspect.replace("_", "-"), change=change)


def _own_score(tree: Tree, say: Wording) -> str:
    loss = Score.in_training(tree).loss
    return say.percent(1 - loss) if tree.schema.classes else say.distance(tree, loss**0.5)


class ChangeWriter:
    """A ChangeWriter words one change. An added or removed node is both its old and its new."""

    def __init__(self, change: Change, cards: CardWriter) -> None:
        self.change, self.cards, self.say = change, cards, cards.say
        self.old, self.new = self.nodes = change.nodes[0], change.nodes[-1]
        self.has_numbers = self.old is not self.new and any(node.weight for node in self.nodes)
        self.is_weighted = any(node.tree.samples.is_weighted for node in self.nodes)

    def decision(self) -> str:
        """Say what the node decides, before and after."""
        old, new, say, kind = self.old, self.new, self.say, self.change.kind
        if kind == ChangeKind.THRESHOLD:
            conditions = [node.branch_condition(0) for node in self.nodes]
            if ONLY_MISSING_ABOVE in (old.threshold, new.threshold):
                return becomes(*map(say.condition, conditions))
            was, now = (condition.value_text for condition in conditions)
            if was == now:
                was, now = (shortest(node.threshold or 0) for node in self.nodes)
            return f"{say.name(str(new.split))} ≤ {becomes(was, now)}"
        if kind == ChangeKind.DIVISION:
            return self._moved_set(str(new.split), _two_sets(old), _two_sets(new))
        if kind == ChangeKind.MEAN:
            return transition_text(self.change.transition, new.tree, say)
        if kind == ChangeKind.SPLIT and old.split == new.split:
            was, now = (str(len(node.children)) for node in self.nodes)
            if was == now:
                return becomes(*(say.condition(node.branch_condition(0)) for node in self.nodes))
            return say("branch_count", split=self.cards.title(new), change=becomes(was, now))
        return becomes(*map(self.cards.title, self.nodes))

    def _moved_set(self, attribute: str, was: Division, now: Division) -> str:
        """Word the smaller of the new sets that changed, after the old set most like it."""
        say, after = self.say, min(now, key=lambda values: (_is_among(values, was), len(values)))
        before = min(was, key=lambda values: len(set(values) ^ set(after)))
        most = _LISTED_VALUES if self.cards.style.shortens else max(len(before), len(after))
        start = say("in_set", attribute=say.name(attribute), values=say.names(before, most))
        return becomes(start, f"{{{say.names(after, most)}}}")

    def impurity(self) -> str:
        if self.change.diff.shares_an_impurity:
            return _score_becomes(*map(self.say.impurity, self.nodes))
        return becomes(*(self.say.measure(node.entropy) for node in self.nodes))

    def mean(self) -> str:
        """Word the samples' means, which on other rows are not the answers."""
        say, tree = self.say, self.new.tree
        was, now = (say.quantity(tree, n.mean or 0) if n.weight else _ABSENT for n in self.nodes)
        if was == now or _ABSENT in (was, now):
            return becomes(was, now)
        return transition_text(Transition(self.old.mean or 0, self.new.mean or 0), tree, say)

    def samples(self) -> str:
        return becomes(*(self.say.weight(node.n_samples) for node in self.nodes))

    def counts(self) -> dict[str, str]:
        """Word each of the heaviest classes' counts, before and after."""
        say, was, now = self.say, self.old.counts, self.new.counts
        classes = self.change.diff.alignment.schema.classes
        counts = {c: (was.get(c, 0), now.get(c, 0)) for c in classes if c in was or c in now}
        heaviest = ranked(list(map(max, counts.values())))[: self.cards.style.listed_classes]
        return {
            name: f"{say.label(name)}: {becomes(*map(say.weight, counts[name]))}"
            for at, name in enumerate(counts)
            if at in heaviest
        }

    def headings(self) -> tuple[str, ...]:
        """The scores of two criteria cannot be compared, so each has its own column."""
        was, now = (self.cards.headings(node.tree) for node in self.nodes)
        if was == now:
            return now
        sides = (was, "old"), (now, "new")
        return tuple(self.say("bracketed", text=s[-1], aside=self.say(side)) for s, side in sides)

    def rows(self, limit: int) -> tuple[list[Row], str]:
        """List the candidates of both sides, in the new ranking. Both winners always show."""
        old, new, rival = self.old, self.new, self.new.rival
        say = self._showing_overtaking(self._showing_overtaking(self.say, old), new)
        was, now = ({each.attribute: each for each in node.candidates} for node in self.nodes)
        marks = {name: "tie" for name in now if now[name].tied}
        if old.split and old.split != new.split:
            marks[old.split] = "was_chosen"
        if rival and new.split:
            marks |= {rival.attribute: "best", new.split: kept_phrase(new)}
        names, needed = list(now | was), {old.split, new.split, rival and rival.attribute} - {None}
        if old.split == new.split:
            needed |= _most_changed(old.gains, new.gains)
        kept = set(sorted(names, key=lambda name: name not in needed)[: max(limit, len(needed))])
        cards, rows = replace(self.cards, say=say), []
        absent = (_ABSENT,) * len(cards.headings(new.tree))
        is_alike = cards.headings(old.tree) == cards.headings(new.tree)
        for name in filter(kept.__contains__, names):
            before = cards.scores(old, was[name]) if name in was else absent
            after = cards.scores(new, now[name]) if name in now else absent
            values = (*map(_score_becomes, before, after),) if is_alike else (before[-1], after[-1])
            title = self._candidate_name(was.get(name) or now[name], now.get(name) or was[name])
            mark = say(marks[name]) if name in marks else ""
            rows.append(Row(title, values, None, mark, name == new.split, bool(mark)))
        return rows, say("more", n=len(names) - len(rows)) if len(rows) < len(names) else ""

    def _showing_overtaking(self, say: Wording, node: Node) -> Wording:
        """Return a wording with enough decimals to see which of the two winners leads here."""
        winners = self.old.split, self.new.split
        scores = [each.score for each in node.candidates if each.attribute in winners]
        if len(scores) < 2 or abs(scores[0] - scores[1]) <= TOLERANCE * (node.variance or 1):
            return say
        return say.telling_apart(lambda say: (say.score(node, each) for each in scores))

    def _candidate_name(self, old: Candidate, new: Candidate) -> str:
        texts = old.threshold_text, new.threshold_text
        if all(texts) and ONLY_MISSING_ABOVE not in (old.threshold, new.threshold):
            return f"{self.say.name(new.attribute)} ≤ {becomes(*texts)}"
        before, after = old.division, new.division
        if before and after and not _is_among(min(after, key=len), before):
            return self._moved_set(new.attribute, before, after)
        if (before and after) or not (old.separates and new.separates):
            return self.cards.candidate_name(new if new.separates else old)
        return becomes(*map(self.cards.candidate_name, (old, new)))

    def close_call(self) -> Iterator[str]:
        if not self.change.is_tie and (found := self.change.resampling):
            wins = self.say("comma").join(
                f"{self.say.name(name)} {becomes(*map(whole_percent, (share, found.new[name])))}"
                for name, share in found.old.items()
            )
            yield self.say("close_call" if found.is_near else "no_close_call", wins=wins)

    def causes(self) -> Iterator[str]:
        say, change, diff, cards = self.say, self.change, self.change.diff, self.cards
        if values := change.moved_values:
            yield say("moved_values", values=say.names(values, _LISTED_NAMES))
        if change.is_tie:
            yield say("only_a_tie")
        elif change.kind == ChangeKind.SPLIT and any(change.ties):
            yield say("tied_before" if change.ties[0] else "tie_now")
        if len(change.entered_rows):
            yield say("entered", ids=ids_text(diff.new, change.entered_rows, cards))
        if len(change.left_rows):
            yield say("left", ids=ids_text(diff.old, change.left_rows, cards))
        groups = sorted(change.reclassed_rows.items(), key=lambda group: -len(group[1]))
        for targets, rows in groups[: cards.style.listed_classes]:
            classes = becomes(*map(self._target, (targets.old, targets.new)))
            yield say("reclassed", ids=ids_text(diff.new, np.array(rows), cards), classes=classes)
        if others := sum(len(rows) for _, rows in groups[cards.style.listed_classes :]):
            yield say("more", n=others)

    def _target(self, target: str | float) -> str:
        """Write a sample's own target, with every digit that its table has."""
        scale = self.new.tree.schema.target_scale
        return self.say.label(target) if isinstance(target, str) else scale.text(target)


def _is_among(values: Sequence[str], sets: Division) -> bool:
    return set(values) in map(set, sets)


def _two_sets(node: Node) -> Division:
    """Return the values on each side of a split in two, be they sets or single values."""
    values = [(child, node.branch_condition(child.branch).value) for child in node.children]
    sets = [value for _, value in values if isinstance(value, tuple)]
    return sets or [[str(value)] for child, value in values if child.empty_branch is None]


def _most_changed(was: dict[str, float], now: dict[str, float]) -> set[str]:
    """Find the candidate whose gain moved most, or that came or went, if any did."""
    names = list(now | was)
    moves = [abs(was.get(name, -1) - now.get(name, -1)) for name in names]
    return {names[at] for at in ranked(moves)[:1] if moves[at] > TOLERANCE}
