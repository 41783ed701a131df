"""A solution lists the thresholds or divisions that an attribute was tried at, with scores."""

from collections.abc import Iterator

import numpy as np

from treeviz.learn.workings.alternatives import (
    Alternatives,
    OrderedDivisions,
    Thresholds,
    TriedDivisions,
)
from treeviz.report.document import Block, Grid, Paragraph
from treeviz.report.node_text import THRESHOLD_SIDES, contents_in_a_cell, value_set
from treeviz.tree.ties import TOLERANCE
from treeviz.wording.wording import Wording

_MOST_LISTED = 20
_THRESHOLDS_ACROSS = 8
_SCORE_HEADINGS = {"entropy": "gain", "gini": "gini_index_column", "variance": "error_column"}


class AlternativeList:
    def __init__(self, alternatives: Alternatives, say: Wording) -> None:
        self._all, self._say, self._working = alternatives, say, alternatives.working
        self._tree = self._working.node.tree
        self._is_threshold = isinstance(alternatives, Thresholds)
        self._score_heading = say(_SCORE_HEADINGS[self._tree.criterion.impurity])
        impurities = alternatives.impurities
        is_other = np.arange(len(impurities)) != alternatives.taken
        # In steps of the tolerance, so that those that tie keep their order.
        levels = np.round(impurities / (TOLERANCE * impurities.max(initial=0) or 1))
        best_first = np.lexsort((levels, ~alternatives.is_allowed, is_other))
        self._listed: list[int] = sorted(best_first[:_MOST_LISTED].tolist())

    def in_full(self) -> Iterator[Block]:
        say = self._say
        yield Paragraph.of(say("sentences").join(self._introduction()))
        sides = THRESHOLD_SIDES if self._is_threshold else (say("first_set"), say("second_set"))
        rows = [
            (
                self._name(at),
                *(contents_in_a_cell(side, say) for side in self._all.sides(at)),
                self._score(at),
                self._mark(at),
            )
            for at in self._listed
        ]
        taken = [row for row, at in enumerate(self._listed) if at == self._all.taken]
        headings = (
            say("threshold" if self._is_threshold else "division"),
            *sides,
            self._score_heading,
            "",
        )
        yield Grid(headings, rows, number_columns=[3], strong_rows=taken)
        yield from self._lowering()

    def in_short(self) -> Iterator[Block]:
        """List only those allowed. Thresholds run across the page, and divisions down it."""
        say = self._say
        allowed = [at for at in self._listed if self._all.is_allowed[at]]
        if len(allowed) < 2:
            return
        name = say.name(self._working.candidate.attribute)
        headings = (
            say("thresholds_of" if self._is_threshold else "divisions_of", attribute=name),
            self._score_heading,
        )
        rows = [(self._name(at), self._score(at)) for at in allowed]
        if others := int(self._all.is_allowed.sum()) - len(allowed):
            rows.append((say("more", n=others), ""))
        if not self._is_threshold:
            yield Grid(headings, rows, number_columns=[1])
            return
        for start in range(0, len(rows), _THRESHOLDS_ACROSS):
            names, scores = zip(headings, *rows[start : start + _THRESHOLDS_ACROSS], strict=True)
            yield Grid(names, [scores], number_columns=range(1, len(names)))

    def _introduction(self) -> Iterator[str]:
        say, count, schema = self._say, len(self._all), self._tree.schema
        if isinstance(self._all, OrderedDivisions):
            of_classes = "ordered_by_majority" if len(schema.classes) > 2 else "ordered_by_share"
            by_target = "ordered_by_mean" if schema.is_regression else of_classes
            yield say("own_order" if schema.is_ordered[self._working.attribute] else by_target)
        yield say("midpoints" if self._is_threshold else "divisions", n=count)
        if not self._all.is_allowed.all():
            yield say("least_side", n=say.weight(self._working.least_branch))
        if len(self._listed) < count:
            yield say("best_listed", n=len(self._listed))

    def _lowering(self) -> Iterator[Block]:
        taken, threshold = self._all.taken, self._working.candidate.threshold_text
        is_lowered = self._is_threshold and self._tree.criterion.is_corrected
        if is_lowered and taken is not None and self._name(taken) != threshold:
            yield Paragraph.of(self._say("lowered", midpoint=self._name(taken), value=threshold))

    def _name(self, at: int) -> str:
        attribute = self._tree.schema.attributes[self._working.attribute]
        if isinstance(self._all, Thresholds):
            tried = self._all
            return attribute.threshold_text(tried.thresholds.item(at), tried.margins.item(at))
        assert isinstance(self._all, TriedDivisions) and attribute.values is not None
        return " / ".join(
            value_set([attribute.values[code] for code in codes], self._say)
            for codes in self._all.sets(at)
        )

    def _score(self, at: int) -> str:
        decrease, impurity = self._all.decreases.item(at), self._all.impurities.item(at)
        gini_index = self._working.node.impurity - decrease
        scores = {"entropy": decrease, "gini": gini_index, "variance": impurity}
        return self._say.measure(scores[self._tree.criterion.impurity])

    def _mark(self, at: int) -> str:
        impurities, is_allowed = self._all.impurities, self._all.is_allowed
        if not is_allowed[at]:
            return self._say("obstacle_min-leaf")
        is_best = impurities <= impurities[is_allowed].min() + TOLERANCE * impurities.max()
        taken = self._all.taken
        # A raised node, or an imported model's, keeps a threshold that was chosen on other rows.
        if taken is None or not is_best[taken]:
            return self._say("chosen") if at == taken else ""
        return self._say("best" if at == taken else "tie") if is_best[at] else ""
