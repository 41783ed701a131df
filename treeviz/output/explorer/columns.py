"""What the panel says of many nodes, worked out an array at a time.

The words are still a CardWriter's, which is asked only once for each text that recurs.
"""

from collections.abc import Callable
from itertools import chain
from typing import NamedTuple

import numpy as np

from treeviz.base.segments import Array, Floats, Ints
from treeviz.figure.card.writer import CardWriter
from treeviz.figure.figure import Card, Swatch
from treeviz.output.explorer.packing import (
    Packed,
    packed,
    packed_lists,
    packed_once_each,
    packed_records,
)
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
        rows = _candidate_rows(tree, self.indexes, writer)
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


def _candidate_rows(tree: Tree, indexes: Ints, writer: CardWriter) -> Packed:
    """Pack each node's list of candidates. The arrays here have an item for each candidate."""
    scores, ranking, schema = tree.scores, tree.ranking(tree.scores), tree.schema
    orders = [
        [] if row == NONE else ranking.order(row) for row in tree.score_rows[indexes].tolist()
    ]
    lengths = np.array(list(map(len, orders)))
    nodes = np.repeat(indexes, lengths)
    cells = tree.score_rows[nodes], np.fromiter(chain.from_iterable(orders), np.int64)
    rows, attributes = cells

    def once_each(word: Callable[[Node, Candidate], object], *keys: Array) -> Packed:
        def value_at(at: int) -> object:
            candidate = ranking.candidate(rows.item(at), attributes.item(at))
            return word(Node(tree, nodes.item(at)), candidate)

        return packed_once_each(value_at, *keys)

    def standing(node: Node, candidate: Candidate) -> dict[str, object]:
        (row,) = writer.rows(node, [candidate])
        return {"mark": row.mark, "wins": row.wins, "contends": row.contends}

    gains, deciding, impurities = scores.gain[cells], scores.deciding[cells], tree.impurities[nodes]
    decreases = impurities - deciding if tree.criterion.impurity == "gini" else gains
    shown = [_as_shown(each, writer.say.precision) for each in (gains, deciding)]
    if schema.is_regression:
        shown = [gains, impurities]
    obstacles, wins = ranking.obstacles[cells], tree.stored.split[nodes] == attributes
    separates = obstacles != Obstacle.INSEPARABLE.code
    best = scores.best_splits(schema, rows, attributes)
    own_sets = np.where(separates & (best.divisions.sizes > 0), rows, NONE)
    tests = attributes, separates, best.threshold, best.margin, own_sets
    records = packed_records(
        name=once_each(lambda _, candidate: writer.candidate_name(candidate), *tests),
        values=once_each(writer.scores, *shown),
        bar=_bars(decreases / np.where(impurities > 0, impurities, 1)),
        others=once_each(standing, obstacles, ranking.tied[cells], wins),
    )
    return packed_lists(lengths, records)


def _as_shown(numbers: Floats, decimals: int) -> Floats:
    """Equal only for numbers that are written alike. One near a half stays as it is."""
    is_near_half = np.abs(numbers * 10.0**decimals % 1 - 0.5) < 0.01
    return numbers if decimals > 9 else np.where(is_near_half, numbers, numbers.round(decimals))


def _bars(shares: Floats) -> Packed:
    steps = (shares.clip(0, 1) * _BAR_STEPS + 1e-6).round()
    return packed_once_each(lambda at: steps.item(at) / _BAR_STEPS, steps)
