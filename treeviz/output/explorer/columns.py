"""What the panel says of many nodes, worked out an array at a time.

The words are still a CardWriter's, which is asked only once for each text that recurs.
"""

from collections.abc import Callable
from functools import lru_cache
from math import isnan
from typing import NamedTuple

import numpy as np

from treeviz.base.segments import Array, Floats, Ints, owners
from treeviz.figure.card.writer import CardWriter
from treeviz.figure.figure import Card, Swatch
from treeviz.output.explorer.packing import (
    Packed,
    packed,
    packed_lists,
    packed_once_each,
    packed_records,
)
from treeviz.tree import ties
from treeviz.tree.candidates import Candidate
from treeviz.tree.model import Reason
from treeviz.tree.records import NONE
from treeviz.tree.scores import Obstacle
from treeviz.tree.tree import Node, Tree

# A bar is under fifty pixels long.
_BAR_STEPS = 50


class _Spread(NamedTuple):
    """What a panel says of a numeric target."""

    bar: tuple[Swatch, ...]
    mean: str
    deviation: str
    impurity: str
    samples: str
    counts: tuple[Swatch, ...] = ()


class NodeColumns:
    """Of some stored nodes of one tree, none of them its root."""

    def __init__(self, tree: Tree, indexes: Ints, writer: CardWriter) -> None:
        self.tree, self.indexes, self._writer = tree, indexes, writer
        self.stored = tree.stored.take(indexes)

    def once_each(self, word: Callable[[Node], object], *keys: Array) -> Packed:
        return packed_once_each(lambda at: word(Node(self.tree, self.indexes.item(at))), *keys)

    @property
    def branch_keys(self) -> tuple[Array, ...]:
        """Equal where the branches that lead to two nodes are the same test."""
        tree, parents = self.tree, self.stored.parent
        splits, at = tree.splits, tree.split_rows[parents]
        own_sets = np.where(splits.divisions.sizes[at] > 0, parents, NONE)
        tests = splits.attribute, splits.threshold, splits.margin, splits.missing_branch
        return self.stored.branch, own_sets, *(each[at] for each in tests)

    def details(self, by_entropy: bool) -> Packed:
        """`by_entropy` gives the entropy even in a tree that was grown by the Gini index."""
        tree, stored, writer = self.tree, self.stored, self._writer
        is_tied = tree.scored.majority_count[self.indexes] > 1
        # Pruning's remarks quote numbers of the node's own.
        keys = (
            [stored.split, stored.label, stored.value, stored.reason, is_tied]
            if tree.verdicts is None
            else [self.indexes]
        )
        words = self.once_each(self._words, *keys)
        rows = _Candidates(tree, self.indexes, writer).packed()
        if tree.schema.is_regression:
            spreads = [self._spread(Node(tree, index)) for index in self.indexes.tolist()]
            return packed_records(others=words, rows=rows, **packed(spreads)["fields"])
        # A pure node's one class says how many samples it has, unless that total is a weight.
        counts_suffice = (stored.reason == Reason.PURE.code) & (not tree.samples.is_weighted)
        sizes = np.where(counts_suffice, 0, tree.n_samples[self.indexes])
        samples = packed_once_each(
            lambda at: "" if counts_suffice[at] else writer.say.weight(sizes.item(at)), sizes
        )
        if by_entropy:
            impurity = self.once_each(lambda node: writer.say.measure(node.entropy), self.indexes)
        else:
            impurities = _as_shown(tree.impurities[self.indexes], writer.say.precision)
            impurity = self.once_each(writer.say.impurity, impurities)
        return packed_records(
            others=words, rows=rows, samples=samples, impurity=impurity, **self._classes()
        )

    def _words(self, node: Node) -> dict[str, object]:
        writer = self._writer
        return {
            "title": writer.title(node),
            "remarks": writer.remarks(node),
            "headings": writer.headings(node.tree),
        }

    def _spread(self, node: Node) -> _Spread:
        card = self._writer.target.in_full(Card("leaf", ""), [node], self._writer.say, 0)
        impurity = self._writer.say.impurity(node)
        return _Spread(card.bar, card.mean, card.deviation, impurity, card.samples)

    def _classes(self) -> dict[str, Packed]:
        tree, writer, held = self.tree, self._writer, self.tree.statistics.classes[self.indexes]
        lengths = held.lengths
        names = [tree.schema.classes[label] for label in held.label.tolist()]
        colour = packed_once_each(lambda at: writer.target.colours[names[at]], held.label)
        text = packed_once_each(
            lambda at: writer.say.count(names[at], held.weight.item(at)), held.label, held.weight
        )
        share = _bars(held.weight / tree.statistics.weight[self.indexes[held.node]])
        return {
            "counts": packed_lists(lengths, packed_records(colour=colour, text=text)),
            "bar": packed_lists(lengths, packed_records(colour=colour, share=share)),
        }


class _Candidates:
    """Those of all the nodes in one run, each node's best first."""

    def __init__(self, tree: Tree, indexes: Ints, writer: CardWriter) -> None:
        self._tree, self._writer = tree, writer
        criterion, scores = tree.criterion, tree.scores
        tolerances = tree.tolerances[scores.node]
        self._lengths, attributes = _ranked(tree, tree.score_rows[indexes], tolerances)
        nodes = np.repeat(indexes, self._lengths)
        rows, obstacles = tree.score_rows[nodes], criterion.obstacles(scores)
        obstacles = obstacles[rows, attributes]
        order = np.lexsort(
            (
                obstacles == Obstacle.INSEPARABLE.code,
                obstacles != NONE,
                owners(self._lengths),
            )
        )
        self._nodes, self._attributes, self._obstacles = nodes, attributes[order], obstacles[order]
        self._cells = rows, self._attributes
        leading = criterion.leaders(scores, tolerances)
        self._tied = leading[self._cells] & (leading.sum(axis=1) > 1)[rows]
        self._wins = tree.stored.split[nodes] == self._attributes
        self._gains, self._scores = scores.gain[self._cells], scores.deciding[self._cells]

    def packed(self) -> Packed:
        tree, precision = self._tree, self._writer.say.precision
        impurities = tree.impurities[self._nodes]
        removed = impurities - self._scores if tree.criterion.impurity == "gini" else self._gains
        keys = [_as_shown(self._gains, precision), _as_shown(self._scores, precision)]
        if tree.schema.is_regression:
            keys = [self._gains, impurities]
        rows = packed_records(
            name=self._names(),
            values=packed_once_each(self._values, *keys),
            bar=_bars(removed / np.where(impurities > 0, impurities, 1)),
            others=packed_once_each(self._standing, self._obstacles, self._tied, self._wins),
        )
        return packed_lists(self._lengths, rows)

    def _node(self, at: int) -> Node:
        return Node(self._tree, self._nodes.item(at))

    def _values(self, at: int) -> tuple[str, ...]:
        candidate = Candidate("", self._gains.item(at), self._scores.item(at), None, False, None)
        return self._writer.scores(self._node(at), candidate)

    def _standing(self, at: int) -> dict[str, object]:
        code, is_tied = self._obstacles.item(at), self._tied.item(at)
        candidate = Candidate("", 0, 0, None, is_tied, Obstacle.of(code))
        mark = self._writer.rows(self._node(at), [candidate])[0].mark
        return {"mark": mark, "wins": self._wins.item(at), "contends": is_tied}

    def _names(self) -> Packed:
        tree, (rows, places) = self._tree, self._cells
        attributes, scores = tree.schema.attributes, tree.scores
        separates = self._obstacles != Obstacle.INSEPARABLE.code
        is_numeric = np.array([each.values is None for each in attributes])[places]
        has_threshold = separates & is_numeric
        has_division = separates & ~is_numeric & (scores.divisions.sizes.size > 0)
        thresholds, margins = np.full((2, len(rows)), np.nan)
        cells = rows[has_threshold], tree.schema.column_indices[places[has_threshold]]
        thresholds[has_threshold], margins[has_threshold] = (
            scores.threshold[cells],
            scores.margin[cells],
        )
        candidates_of = lru_cache(1)(
            lambda node: {each.attribute: each for each in node.candidates}
        )

        def name(at: int) -> str:
            attribute, threshold = attributes[places.item(at)], thresholds.item(at)
            if has_division[at]:
                return self._writer.candidate_name(candidates_of(self._node(at))[attribute.name])
            shown = (
                "" if isnan(threshold) else attribute.threshold_text(threshold, margins.item(at))
            )
            return self._writer.candidate_name(
                Candidate(attribute.name, 0, 0, threshold, False, None, shown)
            )

        return packed_once_each(
            name, places, thresholds, margins, np.where(has_division, rows, NONE)
        )


def _ranked(tree: Tree, rows: Ints, tolerances: Floats) -> tuple[Ints, Ints]:
    """How many candidates each row of scores has, and their attributes in order of merit."""
    merits, preference = tree.criterion.merits(tree.scores), tree.preference
    is_candidate = ~np.isnan(tree.scores.gain[:, preference])
    lengths, attributes = np.zeros(len(rows), dtype=np.int64), []
    for at in np.flatnonzero(rows != NONE).tolist():
        row = rows.item(at)
        order = preference[is_candidate[row]].tolist()
        attributes += ties.ranked(merits[row].tolist(), order, tolerances.item(row))
        lengths[at] = len(order)
    return lengths, np.array(attributes, dtype=np.int64)


def _as_shown(numbers: Floats, decimals: int) -> Floats:
    """Equal only for numbers that are written alike. One near a half stays as it is."""
    is_near_half = np.abs(numbers * 10.0**decimals % 1 - 0.5) < 0.01
    return numbers if decimals > 9 else np.where(is_near_half, numbers, numbers.round(decimals))


def _bars(shares: Floats) -> Packed:
    steps = (shares.clip(0, 1) * _BAR_STEPS + 1e-6).round()
    return packed_once_each(lambda at: steps.item(at) / _BAR_STEPS, steps)
