"""Scoring every candidate at every node of a level."""

from dataclasses import replace

import numpy as np

from treeviz.base import threads
from treeviz.base.segments import Flags, Ints, ranges
from treeviz.learn.blocks import by_row, gathered, jobs, keep_freed_blocks
from treeviz.learn.categories import CategoryTrial
from treeviz.learn.counts import count_values
from treeviz.learn.divisions import best_divisions
from treeviz.learn.frontier import Frontier
from treeviz.learn.scoresheet import Scoresheet
from treeviz.learn.targets import Summary, target_of, varies
from treeviz.learn.thresholds import ThresholdTrial
from treeviz.learn.trial import Batch, Outcome
from treeviz.table.schema import MISSING
from treeviz.table.table import Table
from treeviz.tree.columns import NONE
from treeviz.tree.growth import Growth
from treeviz.tree.impurity import ENTROPY, IMPURITIES
from treeviz.tree.parts import Scores
from treeviz.tree.splits import Splits
from treeviz.tree.ties import TOLERANCE


class Scorer:
    def __init__(self, table: Table, growth: Growth) -> None:
        keep_freed_blocks()
        self.table, self.growth, self.criterion = table, growth, growth.scoring
        self.target = target_of(table.samples)
        self.thresholds = ThresholdTrial(table, growth)
        schema = table.schema
        categories = np.flatnonzero(~schema.is_numeric)
        # Attributes in one block share a table, so those with as many values go together.
        self._categories = categories[np.argsort(schema.branch_counts[categories], kind="stable")]
        self._codes = by_row(table.codes)

    def score(
        self, frontier: Frontier, summary: Summary, available: Flags, explains: bool = True
    ) -> Scores:
        """`available` is nodes x attributes, and false for a category that is used up.

        Unless it `explains`, a criterion with a score of its own gives its own fall as the gain.
        """
        schema, width = self.table.schema, available.shape[1]
        sheet = Scoresheet(schema, self.growth, len(frontier))
        try_categories = self._try_divisions if self.growth.splits == "binary" else self._try_values

        def score_job(job: tuple[slice, slice]) -> None:
            nodes, attributes = job
            wanted = np.zeros(width, dtype=bool)
            wanted[attributes] = available[nodes, attributes].any(axis=0)
            batch = self.batch(frontier.part(nodes), summary.take(nodes), explains)
            if len(categories := self._categories[wanted[self._categories]]):
                codes = gathered(self._codes, schema.slots[categories], batch.frontier.rows)
                try_categories(sheet, nodes, batch, categories, codes)
            for best in self.thresholds.best(batch, schema.slots[wanted & schema.is_numeric]):
                self._rule_out_one_target(batch, best.ranks, best.outcome)
                sheet.record_thresholds(nodes, batch, best)

        threads.each(score_job, jobs(frontier, width), len(frontier.rows) * width)
        sheet.gain *= self.target.units(summary)
        return sheet.scores(available)

    def score_as_made(
        self, frontier: Frontier, summary: Summary, splits: Splits, scores: Scores, rows: Ints
    ) -> None:
        """Let these `rows` of the scores show splits that were chosen elsewhere, not the best."""
        schema = self.table.schema
        batch = replace(self.batch(frontier, summary), min_leaf=0)
        branches = splits.branches(self.table, frontier.rows, frontier.nodes)[None, :]
        outcome = CategoryTrial(batch).outcome(branches.clip(MISSING), schema.most_branches)
        self._rule_out_one_target(batch, branches, outcome)
        numeric = np.flatnonzero(schema.is_numeric[splits.attribute])
        cells = rows[numeric], schema.slots[splits.attribute[numeric]]
        penalties = np.zeros((1, len(frontier)))
        if self.criterion.is_corrected:
            penalties[0, numeric] = scores.penalty[cells]
        made = Scoresheet(schema, self.growth, len(frontier))
        made.record(np.array([0]), slice(None), batch, outcome, penalties)
        scores.gain[rows, splits.attribute] = made.gain[0] * self.target.units(summary)
        if scores.score.size:
            scores.score[rows, splits.attribute] = made.score[0]
        scores.obstacle[rows, splits.attribute] = NONE
        scores.threshold[cells] = splits.threshold[numeric]
        scores.margin[cells] = splits.margin[numeric]

    def batch(self, frontier: Frontier, summary: Summary, explains: bool = True) -> Batch:
        criterion, target = self.criterion, self.target
        impurities = (IMPURITIES[criterion.impurity],)
        also_entropy = criterion.impurity == "gini" and (explains or self.growth.min_gain > 0)
        tolerances = criterion.tolerances(summary.mean, summary.variance) / target.units(summary)
        return Batch(
            frontier,
            (*impurities, ENTROPY) if also_entropy else impurities,
            target.deviations(frontier, summary),
            tolerances * frontier.node_weights,
            self.growth.min_leaf,
            frontier.counts(self.table.samples),
        )

    def _try_values(
        self, sheet: Scoresheet, nodes: slice, batch: Batch, attributes: Ints, codes: Ints
    ) -> None:
        trial, value_counts = CategoryTrial(batch), self.table.schema.branch_counts[attributes]
        for block in trial.blocks(value_counts):
            own_codes = codes[block]
            outcome = trial.outcome(own_codes, int(value_counts[block].max()))
            self._rule_out_one_target(batch, own_codes, outcome)
            sheet.record(attributes[block], nodes, batch, outcome)

    def _try_divisions(
        self, sheet: Scoresheet, nodes: slice, batch: Batch, attributes: Ints, codes: Ints
    ) -> None:
        schema, outcome = self.table.schema, Outcome.blank(batch, len(attributes))
        for counts in count_values(batch, codes, schema.branch_counts[attributes]):
            part, divisions = best_divisions(counts, len(schema.classes) > 2)
            outcome.put(counts.places, part)
            slots = schema.slots[attributes[counts.attributes]]
            sheet.record_divisions(slots, nodes.start + counts.nodes, divisions)
        self._rule_out_one_target(batch, codes, outcome)
        sheet.record(attributes, nodes, batch, outcome)

    def _rule_out_one_target(self, batch: Batch, codes: Ints, outcome: Outcome) -> None:
        """Where the known rows share one target, every branch would get the node's own mix, and
        the tree would peel off a row a level. C4.5 needs no such rule: it wants some gain."""
        if self.criterion.is_corrected or codes.min() != MISSING:
            return
        frontier = batch.frontier
        gains_nothing = outcome.falls[batch.impurities[0]] < TOLERANCE * frontier.node_weights
        attributes, nodes = np.nonzero(outcome.separates & gains_nothing)
        lengths = frontier.lengths[nodes]
        entries = ranges(frontier.starts[nodes], lengths)
        is_known = codes[np.repeat(attributes, lengths), entries] != MISSING
        outcome.separates[attributes, nodes] = varies(
            self.table.samples, frontier.rows[entries], is_known, lengths
        )
