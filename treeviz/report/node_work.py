"""A solution works through each node, and writes out a formula the first time it is met."""

from collections.abc import Iterator, Sequence

import numpy as np

from treeviz.figure.card.writer import CardWriter
from treeviz.learn.workings.alternatives import alternatives_of
from treeviz.learn.workings.candidate import Subset, Working, own_candidate
from treeviz.report.alternatives import AlternativeList
from treeviz.report.arithmetic import Arithmetic, SolutionDetail
from treeviz.report.document import Block, Heading, Paragraph, Text
from treeviz.report.node_text import (
    candidate_note,
    contents,
    decision,
    node_heading,
    obstacles,
    samples_at,
)
from treeviz.report.work_table import WorkTable, named_branches
from treeviz.table.table import Table
from treeviz.tree.tree import Node
from treeviz.wording.id_list import id_list

ID_LENGTH = 120


class NodeWork:
    def __init__(
        self, table: Table, node: Node, writer: CardWriter, detail: SolutionDetail
    ) -> None:
        self._table, self._node, self._writer, self._detail = table, node, writer, detail
        self._arithmetic = Arithmetic.at(node, writer.say)
        self._say = self._arithmetic.say

    def blocks(self) -> Iterator[Block]:
        node, writer = self._node, self._writer
        yield node_heading(node, writer.say)
        if not node.is_empty:
            yield from self._own_impurity()
        if node.candidates:
            yield from self._candidates()
        yield from decision(node, writer)
        yield from self._shares_of_the_missing()

    def _shares_of_the_missing(self) -> Iterator[Block]:
        node = self._node
        if not node.tree.spreads or (chosen := own_candidate(node)) is None:
            return
        working = Working(self._table, node, chosen)
        if working.unknown and node.tree.is_on_other_rows:
            lacking = working.unknown.take(
                np.flatnonzero(~np.isin(working.unknown.rows, node.stopped[0]))
            )
            shares = self._say("comma").join(
                self._say.measure(each.share) for each in node.children
            )
            if len(lacking.rows):
                yield Paragraph.of(self._say("shared_as_before", ids=self._ids(lacking)), shares)
        elif working.unknown and working.branches:
            lead = self._say("shared_out", ids=self._ids(working.unknown))
            yield Paragraph.of(lead, self._arithmetic.branch_shares(working))

    def _own_impurity(self) -> Iterator[Block]:
        subset = Subset.at(self._node)
        impurity = self._arithmetic.impurity(subset, "(D)")
        samples = samples_at(self._node, self._writer)
        if not self._detail.writes_out(self._node, "impurity"):
            yield Paragraph.of(samples, self._say("semicolon"), impurity.in_short)
            return
        yield Paragraph.of(samples)
        if subset.tree.schema.is_regression:
            yield Paragraph.of(self._arithmetic.mean(subset).in_full)
        yield Paragraph.of(impurity.in_full)

    def _candidates(self) -> Iterator[Block]:
        node, names = self._node, self._table.schema.names
        listed, more = self._writer.listed_candidates(node)
        listed = sorted(listed, key=lambda each: names.index(each.attribute))
        workings = [Working(self._table, node, candidate) for candidate in listed]
        written_out = [each for each in workings if self._is_written_out(each)]
        for working in written_out:
            yield from self._in_full(working)
        if written_out:
            yield Heading(self._say("choice"), level=3)
        if self._detail.is_by_hand:
            yield from self._alternatives([each for each in workings if each not in written_out])
        notes = [candidate_note(node, each, self._writer) for each in listed]
        yield WorkTable(self._arithmetic).grid(workings, notes)
        if any(each.has_unseen for each in workings):
            yield Paragraph.of(self._say("new_is_missing"))
        if more:
            yield Paragraph.of(more)
        if average := self._arithmetic.average_gain(node):
            is_new = self._detail.writes_out(node, "average")
            value = average.in_full if is_new else average.cell
            yield Paragraph.of(self._say("average_gain"), value)
        yield from obstacles(node, listed, self._writer.say)

    def _is_written_out(self, working: Working) -> bool:
        candidate = working.candidate
        if not working.separates:
            return self._node == self._detail.node_in_full
        formulas = {
            "scores": True,
            "kept": working.is_kept,
            "missing": working.unknown is not None,
            "threshold": candidate.threshold is not None,
            "division": sum(map(len, candidate.division or ())) > 2,
            "penalty": candidate.penalty > 0,
        }
        return self._detail.writes_out(self._node, *(name for name in formulas if formulas[name]))

    def _alternatives(self, workings: Sequence[Working]) -> Iterator[Block]:
        for alternatives in filter(None, map(alternatives_of, workings)):
            yield from AlternativeList(alternatives, self._say).in_short()

    def _in_full(self, working: Working) -> Iterator[Block]:
        say, arithmetic, candidate = self._say, self._arithmetic, working.candidate
        yield Heading(say.name(candidate.attribute), level=3)
        if working.is_kept:
            name = self._writer.candidate_name(candidate)
            kept = "kept_split" if self._node.tree.is_on_other_rows else "written_split"
            yield Paragraph.of(
                say(kept if working.separates else "kept_one_branch", candidate=name)
            )
            if not working.separates:
                return
        if not candidate.separates:
            values = working.column[working.known.rows]
            yield Paragraph.of(say("known_alike" if (values != values[:1]).any() else "one_value"))
            return
        if working.unknown:
            ids, counts = self._ids(working.unknown), contents(working.known, say)
            yield Paragraph.of(
                say("lacking_or_new" if working.has_unseen else "lacking", ids=ids, counts=counts)
            )
            yield Paragraph.of(arithmetic.impurity(working.known).in_full)
        alternatives = alternatives_of(working)
        if alternatives is not None and len(alternatives) > 1:
            yield from AlternativeList(alternatives, say).in_full()
        branches = named_branches(working, say)
        yield from (Paragraph(self._branch(*branch), "item") for branch in branches)
        if others := len(working.branches) - len(branches):
            yield Paragraph((say("rest", n=others),), "item")
        if self._table.schema.is_regression:
            yield Paragraph.of(say("squared_error_is"), arithmetic.squared_error(working).in_full)
        if alternatives and candidate.penalty:
            allowed = int(alternatives.is_allowed.sum())
            penalty = arithmetic.penalty(working, allowed)
            yield Paragraph.of(say("penalty_is", n=allowed), penalty.in_full)
        leads = {
            "weighted": f"weighted_{self._node.tree.criterion.impurity}",
            "gini": "gini_index",
            "gain": "decrease_is",
        }
        for column, equation in arithmetic.scores(working).items():
            lead = () if equation.name else (say(leads[column]),)
            yield Paragraph.of(*lead, equation.in_full)

    def _branch(self, name: str, subset: Subset) -> tuple[Text, ...]:
        say = self._say
        lead = say("holds", samples=name, ids=self._ids(subset), counts=contents(subset, say))
        return lead, say("colon"), self._arithmetic.impurity(subset).in_full

    def _ids(self, subset: Subset) -> str:
        rows, weights = self._node.entries
        own = weights[np.searchsorted(rows, subset.rows)]
        return id_list(self._table.samples, subset.rows, own, self._writer.say, ID_LENGTH)
