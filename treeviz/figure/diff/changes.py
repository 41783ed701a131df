"""A change is put into words here, for a card and for the terminal alike."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from treeviz.analyse.diff.alignment import ChangeKind
from treeviz.analyse.diff.diff import Change, Diff, division_of
from treeviz.analyse.diff.samples import shift_of
from treeviz.analyse.score import Score
from treeviz.base.digits import shortest, whole_percent
from treeviz.base.segments import Ints
from treeviz.figure.card.writer import CardWriter
from treeviz.figure.figure import Row
from treeviz.table.table import Samples
from treeviz.tree.candidates import Candidate
from treeviz.tree.condition import ONLY_MISSING_ABOVE
from treeviz.tree.ties import TOLERANCE, ranked
from treeviz.tree.tree import Node, Tree
from treeviz.wording.id_list import id_list
from treeviz.wording.method import disagreements, kept_phrase, relation_to_model, weighting
from treeviz.wording.wording import Wording, distance_text, prediction_text, shift_text

ARROW = "→"
_ABSENT = "–"
_LISTED_VALUES = 3
_LISTED_MOVES = 12
Division = Sequence[Sequence[str]]


def becomes(before: str, after: str) -> str:
    """Join two texts with an arrow, or give one if they are the same."""
    return after if before == after else f"{before} {ARROW} {after}"


def turn_text(
    old: str | float, new: str | float, tree: Tree, say: Wording, arrow: str = ARROW
) -> str:
    """Word two predictions and, where they are numbers, how far apart they are."""
    say, shift = _telling_predictions_apart(old, new, tree, say), shift_of(old, new)
    text = f"{prediction_text(old, tree, say)} {arrow} {prediction_text(new, tree, say)}"
    return text if shift is None else f"{text} ({shift_text(shift, tree, say)})"


def _telling_predictions_apart(
    old: str | float, new: str | float, tree: Tree, say: Wording
) -> Wording:
    """Return a wording with enough decimals to see that a prediction moved."""
    for precision in range(say.precision, sys.float_info.dig):
        finer = replace(say, precision=precision)
        if prediction_text(old, tree, finer) != prediction_text(new, tree, finer):
            return finer
    return say


def share_an_impurity(old: Tree, new: Tree) -> bool:
    """Tell whether two trees use one impurity. If not, both are measured by their entropy."""
    return old.criterion.impurity == new.criterion.impurity


def is_weighted(old: Node, new: Node) -> bool:
    """Tell whether either node's class totals are weights, which do not add up to its n."""
    return old.tree.samples.is_weighted or new.tree.samples.is_weighted


def side_names(diff: Diff, say: Wording) -> str:
    return f" {ARROW} ".join(map(say.name, diff.names or (say("old"), say("new"))))


def verdict(diff: Diff, say: Wording, pair: int = 0) -> str:
    """Count the changes at and below a pair, which is the roots' unless another is given."""
    counts = diff.counts_below(pair)
    if not counts:
        return say("no_changes")
    kinds = say("comma").join(say(f"count_{kind}", n=n) for kind, n in counts.items())
    return say("same_decisions" if set(counts) == {ChangeKind.NUMBERS} else "differ", kinds=kinds)


def _cost_of_edits(diff: Diff, say: Wording) -> str:
    trees, is_regression = (diff.old, diff.new), diff.new.schema.is_regression
    errors = (Score.in_training(tree).loss for tree in trees)
    before, after = (
        distance_text(error**0.5, diff.new, say) if is_regression else say.percent(1 - error)
        for error in errors
    )
    measure = say("rmse" if is_regression else "accuracy")
    return say("on_their_rows", measure=measure, change=becomes(before, after))


def settings(diff: Diff, say: Wording) -> Iterator[str]:
    """Say what the trees are weighted by, and how else they were read or grown differently."""
    was_part, is_part = (relation_to_model(tree, say) for tree in (diff.old, diff.new))
    if was_part == is_part:
        yield from is_part
    else:
        for side, lines in ("old", was_part), ("new", is_part):
            yield from (say(side) + say("colon") + line for line in lines)
    weightings = [say("comma").join(weighting(tree, say)) for tree in (diff.old, diff.new)]
    if any(weightings):
        yield becomes(*(text or say("unweighted") for text in weightings))
    models = (tree.file_names[0] for tree in (diff.old, diff.new) if tree.is_on_other_rows)
    for name in dict.fromkeys(models):
        yield say("from_model", model=say.name(name) or say("earlier_tree"))
    for side, tree in ("old", diff.old), ("new", diff.new):
        yield from (say(side) + say("colon") + line for line in disagreements(tree.root, say))
    if diff.old.table is diff.new.table and (diff.old.written or diff.new.written):
        yield _cost_of_edits(diff, say)
    for each in diff.differences:
        if each.aspect in ("columns", "numeric", "classes"):
            for side, names in ("old", each.old), ("new", each.new):
                shown = list(map(say.label, names)) if each.aspect == "classes" else names
                if shown:
                    yield say(f"only_{each.aspect}", side=say(side), names=say.names(shown, 12))
        elif each.aspect not in ("weight", "class_weight"):
            was, now = (say.names(texts, 12) or say("unset") for texts in (each.old, each.new))
            if each.aspect == "units":
                yield say("other_units", change=becomes(was, now))
            else:
                yield f"{each.aspect.replace('_', '-')}: {becomes(was, now)}"


@dataclass(frozen=True)
class ChangeWriter:
    cards: CardWriter

    @property
    def say(self) -> Wording:
        return self.cards.say

    def decision(self, change: Change) -> str:
        """Say what the node decides, before and after."""
        old, new = change.old, change.new
        if old is None or new is None:
            return self.cards.title(change.node)
        if change.kind == ChangeKind.THRESHOLD:
            conditions = [node.branch_condition(0) for node in (old, new)]
            if ONLY_MISSING_ABOVE in (old.threshold, new.threshold):
                return becomes(*map(self.say.condition, conditions))
            was, now = (condition.value_text for condition in conditions)
            if was == now:
                was, now = (shortest(node.threshold or 0) for node in (old, new))
            return f"{self.say.name(str(new.split))} ≤ {becomes(was, now)}"
        if change.kind == ChangeKind.DIVISION:
            return self._moved_set(str(new.split), _two_sets(old), _two_sets(new))
        if change.kind == ChangeKind.MEAN:
            return turn_text(old.prediction, new.prediction, new.tree, self.say)
        if change.kind == ChangeKind.SPLIT and old.split == new.split:
            counts = becomes(*(str(len(node.children)) for node in (old, new)))
            return self.say("branch_count", split=self.cards.title(new), change=counts)
        return becomes(self.cards.title(old), self.cards.title(new))

    def _moved_set(self, attribute: str, was: Division, now: Division) -> str:
        """Word the smaller of the new sets, after the old set that is most like it."""
        say, after = self.say, min(now, key=len)
        before = min(was, key=lambda values: len(set(values) ^ set(after)))
        most = _LISTED_VALUES if self.cards.style.shortens else max(len(before), len(after))
        start = say("in_set", attribute=say.name(attribute), values=say.names(before, most))
        return becomes(start, f"{{{say.names(after, most)}}}")

    def impurity(self, old: Node, new: Node) -> str:
        if share_an_impurity(old.tree, new.tree):
            return becomes(self.say.impurity(old), self.say.impurity(new))
        return becomes(self.say.measure(old.entropy), self.say.measure(new.entropy))

    def mean(self, old: Node, new: Node) -> str:
        """Word the samples' means, or the answers where it is those that changed."""
        say = self.say
        if say.answer(old) != say.answer(new):
            return turn_text(old.prediction, new.prediction, new.tree, say)
        if not (old.is_kept or new.is_kept):
            return say.answer(new)
        means = (
            _ABSENT if each.is_empty else say.quantity(each.tree, each.mean or 0)
            for each in (old, new)
        )
        return becomes(*means)

    def samples(self, old: Node, new: Node) -> str:
        return becomes(self.say.weight(old.n_samples), self.say.weight(new.n_samples))

    def counts(self, diff: Diff, old: Node, new: Node) -> dict[str, str]:
        """Word each of the heaviest classes' counts, before and after."""
        say, vocabulary = self.say, diff.vocabulary
        weights = np.zeros((2, len(vocabulary.classes)))
        weights[0, vocabulary.old.classes] = old.class_weights
        weights[1, vocabulary.new.classes] = new.class_weights
        present = np.flatnonzero(weights.sum(axis=0)).tolist()
        present = ranked(weights.max(axis=0).tolist(), present)
        return {
            vocabulary.classes[at]: f"{say.label(vocabulary.classes[at])}: "
            + becomes(*map(say.weight, weights[:, at].tolist()))
            for at in sorted(present[: self.cards.style.listed_classes])
        }

    def headings(self, old: Node, new: Node) -> tuple[str, ...]:
        """The scores of two criteria cannot be compared, so each has its own column."""
        was, now = (self.cards.headings(node.tree) for node in (old, new))
        if was == now:
            return now
        sides = (was, "old"), (now, "new")
        return tuple(self.say("score_in", score=s[-1], side=self.say(side)) for s, side in sides)

    def rows(self, old: Node, new: Node, limit: int) -> tuple[list[Row], str]:
        """List the candidates of both sides, in the new ranking. Both winners always show."""
        was, now = ({each.attribute: each for each in node.candidates} for node in (old, new))
        names, needed = list(now | was), {old.split, new.split} - {None}
        if old.split == new.split:
            needed |= _most_changed(old.gains, new.gains)
        needed |= {rival.attribute} if (rival := new.rival) else set()
        kept = set(sorted(names, key=lambda name: name not in needed)[: max(limit, len(needed))])
        say = _telling_apart(old, new, self.say)
        cards, rows = replace(self.cards, say=say), []
        absent = (_ABSENT,) * len(cards.headings(new.tree))
        for name in (name for name in names if name in kept):
            sides = was.get(name), now.get(name)
            before, after = (
                cards.scores(node, each) if each else absent
                for node, each in zip((old, new), sides, strict=True)
            )
            is_tied = name in now and now[name].tied
            mark = "was_chosen" if name == old.split != new.split else "tie" if is_tied else ""
            if rival and name in (rival.attribute, new.split):
                mark = kept_phrase(new) if name == new.split else "best"
            is_alike = cards.headings(old.tree) == cards.headings(new.tree)
            values = tuple(map(becomes, before, after)) if is_alike else (before[-1], after[-1])
            title = self._candidate_name([each for each in sides if each])
            rows.append(Row(title, values, None, mark and say(mark), name == new.split, bool(mark)))
        return rows, say("more", n=len(names) - len(rows)) if len(rows) < len(names) else ""

    def _candidate_name(self, sides: list[Candidate]) -> str:
        was, now = sides[0].threshold_text, sides[-1].threshold_text
        if was and now and all(side.threshold != ONLY_MISSING_ABOVE for side in sides):
            return f"{self.say.name(sides[0].attribute)} ≤ {becomes(was, now)}"
        before, after = sides[0].division, sides[-1].division
        if before and after and set(map(frozenset, before)) != set(map(frozenset, after)):
            return self._moved_set(sides[0].attribute, before, after)
        return self.cards.candidate_name(sides[0] if before and not after else sides[-1])

    def close_call(self, change: Change) -> Iterator[str]:
        if not change.is_tie and (found := change.resampling):
            wins = self.say("comma").join(
                f"{self.say.name(name)} {becomes(*map(whole_percent, (share, found.new[name])))}"
                for name, share in found.old.items()
            )
            yield self.say("close_call" if found.is_near else "no_close_call", wins=wins)

    def causes(self, change: Change) -> Iterator[str]:
        say, diff = self.say, change.diff
        if values := change.moved_values:
            yield say("moved_values", values=say.names(values, _LISTED_MOVES))
        if change.is_tie:
            yield say("only_a_tie")
        elif change.kind == ChangeKind.SPLIT and any(change.ties):
            yield say("tied_before" if change.ties[0] else "tie_now")
        if not diff.movements.has_movers[change.pair]:
            return
        if len(rows := change.entered_rows):
            yield say("entered", ids=self.ids(diff.new.samples, rows))
        if len(rows := change.left_rows):
            yield say("left", ids=self.ids(diff.old.samples, rows))
        groups = sorted(change.reclassed_rows.items(), key=lambda group: -len(group[1]))
        for targets, members in groups[: self.cards.style.listed_classes]:
            ids = self.ids(diff.new.samples, np.array(members))
            finer = _telling_predictions_apart(*targets, diff.new, say)
            texts = (prediction_text(target, diff.new, finer) for target in targets)
            yield say("reclassed", ids=ids, classes=becomes(*texts))
        if others := sum(len(members) for _, members in groups[self.cards.style.listed_classes :]):
            yield say("more", n=others)

    def ids(self, samples: Samples, rows: Ints) -> str:
        length = self.cards.style.id_length if self.cards.style.shortens else sys.maxsize
        return id_list(samples, rows, samples.weights[rows], self.say, length)


def _two_sets(node: Node) -> Division:
    """Return the values on each side of a split in two, be they sets or single values."""
    filled = (child.branch for child in node.children if not child.is_empty)
    return division_of(node) or [[node.branch_condition(branch).value_text] for branch in filled]


def _most_changed(was: dict[str, float], now: dict[str, float]) -> set[str]:
    """Find the candidate whose gain moved most, or that came or went, if any did."""
    names = list(now | was)
    moves = [abs(was.get(name, -1) - now.get(name, -1)) for name in names]
    return {names[at] for at in ranked(moves)[:1] if moves[at] > TOLERANCE}


def _telling_apart(old: Node, new: Node, say: Wording) -> Wording:
    """Return a wording with enough decimals to see one winner overtake the other."""
    for node in (old, new):
        scores = [
            each.score for each in node.candidates if each.attribute in (old.split, new.split)
        ]
        if len(scores) == 2 and abs(scores[0] - scores[1]) > TOLERANCE * (node.variance or 1):
            while say.score(node, scores[0]) == say.score(node, scores[1]):
                say = replace(say, precision=say.precision + 1)
    return say
