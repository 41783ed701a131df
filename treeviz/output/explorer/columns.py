"""The many light nodes of a large tree are worded a column at a time.

All the words are a CardWriter's, but it is asked only once for each text that recurs. That makes
the page of 18,000 nodes about five times as quick to write.
"""

from collections.abc import Callable, Hashable
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from treeviz.base.segments import Array, Floats, ratio
from treeviz.figure.card.counts import counts_of
from treeviz.figure.figure import Card, Row
from treeviz.output.explorer import pack
from treeviz.output.explorer.appearances import AppearanceWriter, details_of
from treeviz.tree.candidates import Candidate
from treeviz.tree.model import Reason
from treeviz.tree.node import Node
from treeviz.tree.records import NONE
from treeviz.tree.scores import Obstacle

# A bar is under fifty pixels long.
_BAR_STEPS = 50


class ColumnWriter:
    """A ColumnWriter packs short appearances, for stored nodes of one tree that have no change."""

    def __init__(self, appearances: AppearanceWriter, items: list[Any]) -> None:
        self._appearances, self._items, self._writer = appearances, items, appearances.panel_writer
        self._nodes = list(map(appearances.drawn.node_of, items))
        self._tree, self._indices = self._nodes[0].tree, np.array([n.index for n in self._nodes])

    def packed(self) -> pack.Column:
        tree, indices, drawn = self._tree, self._indices, self._appearances.drawn
        say, target = self._writer.say, self._writer.target
        emphases = np.array([drawn.emphasis([item]) for item in self._items])
        flows = (tree.observed.weight[indices] / self._writer.total_weight).round(2)
        colours, sizes = indices if target.positive else tree.answers[indices], tree.sizes[indices]

        def edge(at: int) -> str:
            colour, emphasis = target.colour(self._nodes[at]), emphases.item(at)
            card = Card("leaf", "", flow=flows.item(at), colour=colour, emphasis=emphasis)
            return self._appearances.drawings.edge(card)

        # Two branches with equal keys are the same test.
        parents, splits = tree.stored.parent[indices], tree.splits
        rows = tree.split_rows[parents]
        tests = splits.attribute, splits.threshold, splits.margin, splits.missing_branch
        own_sets = np.where(splits.divisions.sizes[rows] > 0, parents, NONE)
        branches = tree.stored.branch[indices], own_sets, *(each[rows] for each in tests)
        return pack.records(
            others=self._once_each(self._appearances.names, *branches),
            edge=pack.once_each(edge, colours, flows, emphases),
            colour=self._once_each(target.colour, colours),
            emphasis=pack.column(emphases.tolist()),
            answer=self._once_each(say.answer, tree.answers[indices]),
            hides=pack.once_each(lambda at: self._appearances.hides(self._items[at]), sizes),
            details=self._details(),
        )

    def _once_each(self, word: Callable[[Node], Hashable], *keys: Array) -> pack.Column:
        """Pack what `word` says of the nodes, asking it once for all those with equal keys."""
        return pack.once_each(lambda at: word(self._nodes[at]), *keys)

    def _details(self) -> pack.Column:
        tree, writer, stored = self._tree, self._writer, self._tree.stored[self._indices]
        columns = {"rows": self._candidate_rows()}
        keys: list[Array] = [self._indices]
        if tree.answer_classes and not writer.target.positive:
            columns |= self._class_columns()
            # Remarks recur, except those on pruning and on what is kept, which are a node's own.
            if tree.verdicts is None and not tree.is_kept.any():
                is_tied = tree.class_weighted.majority_count[self._indices] > 1
                keys = [stored.split, stored.origin, stored.label, stored.reason, is_tied]
        blanks: dict[str, Any] = dict.fromkeys(columns) | {"headings": writer.headings(tree)}

        def other_facts(node: Node) -> Card:
            card = writer.facts(node)
            node.forget()
            return details_of(card)._replace(**blanks)

        return pack.records(others=self._once_each(other_facts, *keys), **columns)

    def _class_columns(self) -> dict[str, pack.Column]:
        """Pack the details that follow from the nodes' classes: this halves a large page's time."""
        tree, indices, say = self._tree, self._indices, self._writer.say
        classes, counts = tree.observed.classes[indices], counts_of(tree, say)
        names = [tree.schema.classes[label] for label in classes.label.tolist()]
        colour = pack.once_each(lambda at: self._writer.target.colours[names[at]], classes.label)
        weights = replace(tree.observed.classes, weight=counts.classes)[indices].weight

        def count(at: int) -> str:
            return f"{say.label(names[at])}: {counts.text(weights.item(at))}"

        text = pack.once_each(count, classes.label, weights)
        share = _bars(classes.weight / tree.observed.weight[indices[classes.owners]])
        is_pure = (tree.stored.reason[indices] == Reason.PURE.code) & ~tree.is_outvoted[indices]
        is_obvious = is_pure & (not tree.samples.is_weighted)

        def size(at: int) -> str:
            return "" if is_obvious[at] else counts.size([self._nodes[at]])

        # A diff shows entropy where its trees have no other impurity in common.
        if len({each.criterion.impurity for each in self._appearances.drawn.trees}) > 1:
            impurity = self._once_each(lambda node: say.measure(node.entropy), indices)
        else:
            impurity = self._once_each(say.impurity, self._as_shown(tree.impurities[indices]))
        return {
            "counts": pack.lists(classes.lengths, pack.records(colour=colour, text=text)),
            "bar": pack.lists(classes.lengths, pack.records(colour=colour, share=share)),
            "samples": pack.once_each(size, is_obvious, counts.sizes[indices], classes.lengths > 0),
            "impurity": impurity,
        }

    def _candidate_rows(self) -> pack.Column:
        """Pack each node's list of candidates. The arrays here have an item for each candidate."""
        tree, writer, scores = self._tree, self._writer, self._tree.scores
        ranking, score_rows = tree.ranking(scores), tree.score_rows[self._indices].tolist()
        orders = [[] if row == NONE else ranking.order(row) for row in score_rows]
        lengths = np.array(list(map(len, orders)))
        nodes = np.repeat(self._indices, lengths)
        cells = rows, attributes = tree.score_rows[nodes], np.fromiter(chain(*orders), np.int64)

        def once_each(word: Callable[[Node, Candidate], Hashable], *keys: Array) -> pack.Column:
            def value_at(at: int) -> Hashable:
                candidate = ranking.candidate(rows.item(at), attributes.item(at))
                return word(Node(tree, nodes.item(at)), candidate)

            return pack.once_each(value_at, *keys)

        def marks(node: Node, candidate: Candidate) -> Row:
            return writer.rows(node, [candidate])[0]._replace(name="", values=(), bar=None)

        gains, deciding = scores.gain[cells], scores.deciding[cells]
        impurity = tree.full_gains[nodes]
        decreases = tree.criterion.decrease(impurity, gains, deciding)
        shown = map(self._as_shown, (gains, deciding)) if tree.answer_classes else (gains, impurity)
        obstacles, wins = ranking.obstacles[cells], tree.stored.split[nodes] == attributes
        separates = obstacles != Obstacle.INSEPARABLE.code
        best = scores.best_splits(tree.schema, rows, attributes)
        own_sets = np.where(separates & (best.divisions.sizes > 0), rows, NONE)
        tests = attributes, separates, best.threshold, best.margin, own_sets
        candidates = pack.records(
            name=once_each(lambda _, candidate: writer.candidate_name(candidate), *tests),
            values=once_each(writer.scores, *shown),
            bar=_bars(ratio(decreases, tree.bar_gains[nodes])),
            others=once_each(marks, obstacles, ranking.tied[cells], wins),
        )
        return pack.lists(lengths, candidates)

    def _as_shown(self, numbers: Floats) -> Floats:
        """Round numbers so that only those that are written alike become equal."""
        decimals = self._writer.say.precision
        is_near_half = np.abs(numbers * 10.0**decimals % 1 - 0.5) < 0.01
        return numbers if decimals > 9 else np.where(is_near_half, numbers, numbers.round(decimals))


def _bars(shares: Floats) -> pack.Column:
    steps = (shares.clip(0, 1) * _BAR_STEPS + 1e-6).round()
    return pack.once_each(lambda at: steps.item(at) / _BAR_STEPS, steps)
