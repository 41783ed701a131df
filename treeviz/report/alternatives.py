"""A solution lists the thresholds or divisions that an attribute was tried at, with scores."""

from collections.abc import Iterator

import numpy as np

from treeviz.learn.workings import Subset, Thresholds, TriedDivisions
from treeviz.report.arithmetic import Arithmetic
from treeviz.report.document import Block, Grid, Paragraph
from treeviz.report.work_table import THRESHOLD_SIDES, contents_in_a_cell, value_set
from treeviz.tree.candidates import Candidate
from treeviz.tree.node import Node
from treeviz.tree.ties import TOLERANCE
from treeviz.wording.wording import Wording

_MOST_LISTED = 20
_THRESHOLDS_ACROSS = 8


class AlternativeList(Arithmetic):
    def __init__(self, node: Node, candidate: Candidate, known: Subset, say: Wording) -> None:
        """The `known` samples are those that have a value for the attribute."""
        super().__init__(say, node)
        self._candidate, self._known, tree = candidate, known, node.tree
        self._is_threshold = not candidate.division
        search = Thresholds if self._is_threshold else TriedDivisions
        tried = search(node, candidate)
        self._tried, self.allowed = tried, int(tried.is_allowed.sum())
        removed = tried.decreases * tree.class_weighted.weight.item(node.index)
        # These are the branches' weighted impurities: for numbers, the squared error.
        left = np.maximum(known.weight * known.impurity - removed, 0)
        self._heading, self._scores = say("gain"), tried.decreases
        if say.is_regression:
            self._heading, self._scores = say("error_column"), left
        elif tree.criterion.formula == "index":
            self._heading = say(tree.criterion.name)
            self._scores = node.impurity - tried.decreases
        tolerance = TOLERANCE * left.max(initial=0) or 1
        self._is_best = left <= left[tried.is_allowed].min(initial=np.inf) + tolerance
        # In steps of the tolerance, so that those that tie keep their order.
        keys = np.round(left / tolerance), ~tried.is_allowed, np.arange(len(left)) != tried.taken
        self._listed: list[int] = sorted(np.lexsort(keys)[:_MOST_LISTED].tolist())

    def in_full(self) -> Iterator[Block]:
        say, taken, value = self.say, self._tried.taken, self._candidate.threshold_text
        if len(self._listed) < 2:
            return
        yield Paragraph.of(say("sentences").join(self._introduction()))
        names = (say("threshold"), *THRESHOLD_SIDES)
        if not self._is_threshold:
            names = say("division"), say("first_set"), say("second_set")
        chosen = [row for row, at in enumerate(self._listed) if at == taken]
        rows = list(map(self._row, self._listed))
        yield Grid((*names, self._heading, ""), rows, number_columns=[3], strong_rows=chosen)
        is_lowered = self._is_threshold and self._tried.tree.criterion.is_c45
        if is_lowered and taken is not None and self._name(taken) != value:
            yield Paragraph.of(say("lowered", midpoint=self._name(taken), value=value))

    def in_short(self) -> Iterator[Block]:
        """List only those allowed. Thresholds run across the page, and divisions down it."""
        say, allowed = self.say, [at for at in self._listed if self._tried.is_allowed[at]]
        if len(allowed) < 2:
            return
        phrase = "thresholds_of" if self._is_threshold else "divisions_of"
        headings = say(phrase, attribute=say.name(self._candidate.attribute)), self._heading
        rows = [(self._name(at), self.text(self._scores.item(at))) for at in allowed]
        if others := self.allowed - len(allowed):
            rows.append((say("more", n=others), ""))
        if not self._is_threshold:
            yield Grid(headings, rows, number_columns=[1])
            return
        for start in range(0, len(rows), _THRESHOLDS_ACROSS):
            names, scores = zip(headings, *rows[start : start + _THRESHOLDS_ACROSS], strict=True)
            yield Grid(names, [scores], number_columns=range(1, len(names)))

    def _introduction(self) -> Iterator[str]:
        say, tried, count = self.say, self._tried, len(self._scores)
        if isinstance(tried, TriedDivisions) and not tried.are_all:
            is_many = len(tried.tree.schema.classes) > 2
            order = "ordered_by_majority" if is_many else "ordered_by_share"
            yield say("own_order" if tried.attribute.is_ordered else order)
        yield say("midpoints" if self._is_threshold else "divisions", n=count)
        if self.allowed < count:
            yield say("least_side", n=say.weight(tried.least_side))
        if len(self._listed) < count:
            yield say("best_listed", n=len(self._listed))

    def _name(self, at: int) -> str:
        tried = self._tried
        if isinstance(tried, TriedDivisions):
            return " / ".join(value_set(values, self.say) for values in tried.sets(at))
        return tried.attribute.scale.threshold_text(
            tried.thresholds.item(at), tried.margins.item(at)
        )

    def _row(self, at: int) -> tuple[str, ...]:
        say, taken = self.say, self._tried.taken
        first = self._tried.goes_first(at, self._known.rows)
        sides = (contents_in_a_cell(self._known.take(side), self) for side in (first, ~first))
        # A raised node, or an imported model's, keeps a threshold that was chosen on other rows.
        best_is_taken = taken is not None and self._is_best[taken]
        mark = say("tie") if best_is_taken and self._is_best[at] else ""
        if not self._tried.is_allowed[at]:
            mark = say("obstacle_min-leaf")
        elif at == taken:
            mark = say("best" if best_is_taken else "chosen")
        return self._name(at), *sides, self.text(self._scores.item(at)), mark
