"""The worked solution that a teacher would write on the board."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from treeviz.figure.cards import CardWriter
from treeviz.figure.selection import select_for
from treeviz.learn.workings import Subset, Working
from treeviz.options.drawing import ViewOptions
from treeviz.report.document import Block, Grid, Heading, Math, Paragraph
from treeviz.report.formulas import MOST_TERMS, Formulas, Term
from treeviz.report.trace import decision, introduction, opening, ranking, report_writer
from treeviz.table.table import Table
from treeviz.tree.candidates import Candidate
from treeviz.tree.impurity import ENTROPY, GINI, Impurity
from treeviz.tree.node import Node
from treeviz.tree.tree import Tree
from treeviz.wording.id_list import id_list

_MOST_CUTS = 20
_ID_ROOM = 120


def solution(tree: Tree, table: Table, options: ViewOptions) -> Iterator[Block]:
    top = tree.node(options["node"] or 1)
    is_one_node = options["node"] and options["depth"] is None and options["cards"] is None
    shown = select_for([top], options | {"depth": 0} if is_one_node else options)
    writer = report_writer(top, options, options["top"], _ID_ROOM)
    yield from islice(opening(top, shown, writer.say), 2 if is_one_node else None)
    yield Paragraph.of(writer.say("rounding"))
    for place in shown:
        if place.rest:
            yield Paragraph.of(writer.say("branches_left_out", n=len(place.rest)))
            continue
        yield from _Board(table, place.item, writer, Formulas(writer.say)).blocks()
        if place.is_folded and not is_one_node:
            yield Paragraph.of(writer.say("not_followed", n=place.item.size - 1))


@dataclass(frozen=True)
class _Board:
    table: Table
    node: Node
    writer: CardWriter
    formulas: Formulas

    @property
    def _criterion(self) -> str:
        return self.node.tree.growth.criterion

    def blocks(self) -> Iterator[Block]:
        node, say, formulas = self.node, self.writer.say, self.formulas
        yield from introduction(node, self.writer)
        if not node.is_empty:
            yield Paragraph.of(formulas.entropy("Ent(D)", node.class_weights, node.entropy))
        if node.candidates:
            if self._criterion == "gini":
                yield Paragraph.of(formulas.gini("Gini(D)", node.class_weights, self._gini))
            names = self.table.schema.names
            listed = self.writer.listed_candidates(node)[0]
            for candidate in sorted(listed, key=lambda each: names.index(each.attribute)):
                yield from self._candidate(candidate)
            yield Heading(say("choice"), level=3)
            yield from self._average_gain()
            yield from ranking(node, self.writer)
        yield from decision(node, say)

    @property
    def _gini(self) -> float:
        return float(GINI.of(self.node.class_weights))

    def _candidate(self, candidate: Candidate) -> Iterator[Block]:
        say, working = self.writer.say, Working(self.table, self.node, candidate)
        yield Heading(say.name(candidate.attribute), level=3)
        if not candidate.separates:
            is_one_class = np.count_nonzero(working.known.class_weights) == 1
            yield Paragraph.of(say("known_one_class" if is_one_class else "one_value"))
            return
        if unknown := working.unknown:
            counts = self._counts(working.known)
            yield Paragraph.of(say("lacking", ids=self._ids(unknown), counts=counts))
            yield Paragraph.of(*self._impurities(working.known))
        if candidate.threshold is not None:
            yield from self._cuts(working, candidate)
        heaviest = sorted(working.branches, key=lambda each: -round(each.weight, 9))[:MOST_TERMS]
        values = self.table.schema.attributes[working.attribute].values
        for subset in sorted(heaviest, key=lambda each: each.branch):
            name = (
                values[subset.branch]
                if values
                else f"{'≤>'[subset.branch]} {candidate.threshold_text}"
            )
            lead = say(
                "holds", samples=say.name(name), ids=self._ids(subset), counts=self._counts(subset)
            )
            yield Paragraph((lead, say("colon"), *self._impurities(subset)), "item")
        if others := len(working.branches) - len(heaviest):
            yield Paragraph((say("rest", n=others),), "item")
        yield from self._scores(working, candidate)

    def _scores(self, working: Working, candidate: Candidate) -> Iterator[Block]:
        say, formulas = self.writer.say, self.formulas
        yield Paragraph.of(say("weighted_entropy"), self._weighted_sum(working, ENTROPY))
        yield Paragraph.of(formulas.equation("Gain", self._fall(working, ENTROPY), candidate.gain))
        if self._criterion == "gain-ratio":
            intrinsic = working.intrinsic_value
            yield Paragraph.of(formulas.entropy("IV", working.sizes, intrinsic))
            quotient = f"{say.measure(candidate.gain)} / {say.measure(intrinsic)}"
            yield Paragraph.of(formulas.equation("Gain ratio", [quotient], candidate.score))
        elif self._criterion == "gini":
            lead = say("weighted_gini" if working.unknown else "gini_index")
            yield Paragraph.of(lead, self._weighted_sum(working, GINI))
            if working.unknown:
                terms = [f"{say.measure(self._gini)} - ", *self._fall(working, GINI)]
                yield Paragraph.of(say("gini_index"), formulas.equation("", terms, candidate.score))

    def _weighted_sum(self, working: Working, measure: Impurity) -> Math:
        parts = (
            (each.weight, each.impurity(measure)) for each in working.branches[: MOST_TERMS + 1]
        )
        return self.formulas.weighted_sum(parts, working.known.weight, working.weighted(measure))

    def _fall(self, working: Working, measure: Impurity) -> Term:
        say, known = self.writer.say, working.known
        fall = f"{say.measure(known.impurity(measure))} - {say.measure(working.weighted(measure))}"
        if working.unknown is None:
            return [fall]
        return [self.formulas.fraction(known.weight, self.node.weight), f" × ({fall})"]

    def _cuts(self, working: Working, candidate: Candidate) -> Iterator[Block]:
        say, cuts = self.writer.say, working.cuts()
        attribute = self.table.schema.attributes[working.attribute]
        by_gini = self._criterion == "gini"
        merit = -cuts.gini_indices if by_gini else cuts.gains
        best = np.sort(np.argsort(-merit.round(9), kind="stable")[:_MOST_CUTS]).tolist()
        phrase = "midpoints" if len(best) == len(merit) else "best_midpoints"
        yield Paragraph.of(say(phrase, n=len(merit), shown=len(best)))
        columns = [cuts.gains, *[cuts.gini_indices] * by_gini]
        rows = [
            (
                attribute.threshold_text(cuts.thresholds.item(at), cuts.margins.item(at)),
                *(say.measure(column.item(at)) for column in columns),
                say("best") * (cuts.thresholds.item(at) == candidate.threshold),
            )
            for at in best
        ]
        yield Grid((say("threshold"), say("gain"), *[say("gini")] * by_gini, ""), rows)

    def _average_gain(self) -> Iterator[Block]:
        if self._criterion == "gain-ratio":
            say, average = self.writer.say, self.node.average_gain
            yield Paragraph.of(say("average_gain", value=say.measure(average)))

    def _impurities(self, subset: Subset) -> Iterator[str | Math]:
        weights = subset.class_weights
        yield self.formulas.entropy("Ent", weights, subset.impurity(ENTROPY))
        if self._criterion == "gini":
            yield self.writer.say("comma")
            yield self.formulas.gini("Gini", weights, subset.impurity(GINI))

    def _ids(self, subset: Subset) -> str:
        return id_list(self.table.samples, subset.rows, subset.weights, self.writer.say, _ID_ROOM)

    def _counts(self, subset: Subset) -> str:
        say, classes = self.writer.say, self.table.schema.classes
        present = np.flatnonzero(subset.class_weights).tolist()
        return say.class_counts({classes[at]: subset.class_weights.item(at) for at in present})
