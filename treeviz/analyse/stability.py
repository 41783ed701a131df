"""Stability is how often each candidate would win, if a node's samples were drawn again."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from treeviz.base import progress
from treeviz.base.errors import TreevizError
from treeviz.base.segments import Floats, Ints
from treeviz.learn.folds import LARGEST_DRAW, whole_counts
from treeviz.learn.grow import choose
from treeviz.learn.scoring import Scorer
from treeviz.tree.entries import Entries, Frontier
from treeviz.tree.node import Node
from treeviz.tree.records import NONE

RESAMPLES = 100
_ENTRIES_AT_ONCE = 400_000
# At this depth, the depth limit never decides.
_ANY_DEPTH = -1


def win_shares(nodes: Sequence[Node], seed: int = 0) -> list[dict[str, float]]:
    """Give the share of bootstrap resamples that each candidate wins, at nodes of one tree.

    Tied winners share. A resample that would not be split has no winner.
    """
    if not nodes:
        return []
    tree = nodes[0].tree
    tree.refuse_if_boosted("stability", "other samples would also change the trees before it")
    if tree.table is None:
        raise TreevizError("stability needs the table, whose cells a saved tree does not keep.")
    scorer, shares = Scorer(tree.table, tree.growth), []
    for done, node in enumerate(nodes):
        progress.report("Resampling", done, len(nodes))
        wins = dict(zip(tree.schema.names, _wins(scorer, node, seed).tolist(), strict=True))
        shares.append(
            {each.attribute: wins[each.attribute] / RESAMPLES for each in node.candidates}
        )
    return shares


def resamples(node: Node, seed: int) -> Iterator[Floats]:
    """Give the weight of each of the node's rows, in each resample."""
    rows, weights = node.entries
    samples = node.tree.samples
    counts = whole_counts(samples, samples.weights)[rows]
    total, weight_of_one = int(counts.sum()), weights / counts
    # Each node has its own stream, so that it makes no difference which others are shown.
    random = np.random.RandomState([seed, node.number])
    for _ in range(RESAMPLES):
        drawn: Ints
        if total == len(rows):
            drawn = np.bincount(random.randint(total, size=total, dtype=np.int32), minlength=total)
        elif total <= LARGEST_DRAW:
            drawn = random.multinomial(total, counts / total)
        else:
            # Row by row, the total is free to vary, but only by about one part in 10,000.
            drawn = random.poisson(counts)
        yield drawn * weight_of_one


def _wins(scorer: Scorer, node: Node, seed: int) -> Floats:
    table, criterion, rows = scorer.table, scorer.criterion, node.entries[0]
    is_candidate = np.isin(table.schema.names, list(node.gains))
    wins = np.zeros(len(is_candidate))
    if not is_candidate.any():
        return wins
    waiting, at_once = resamples(node, seed), max(1, _ENTRIES_AT_ONCE // len(rows))
    while batch := list(islice(waiting, at_once)):
        # Each resample of the batch is a node of one frontier, and holds the rows that it drew.
        weights = np.concatenate(batch)
        drawn = np.flatnonzero(weights > 0)
        entries = Entries(np.tile(rows, len(batch))[drawn], drawn // len(rows), weights[drawn])
        frontier = Frontier.of(table.samples, entries)
        statistics = frontier.statistics(table.samples)
        frontier, statistics = frontier.keep(statistics.is_mixed), statistics[statistics.is_mixed]
        scores = scorer.score(frontier, np.tile(is_candidate, (len(frontier), 1)), explains=False)
        n_samples = frontier.n_samples(table.samples)
        winners, _ = choose(scorer, scores, statistics, n_samples, _ANY_DEPTH)
        leading = criterion.leaders(scores, criterion.tolerances(statistics))
        leading = leading[winners != NONE]
        wins += (leading / leading.sum(axis=1, keepdims=True)).sum(axis=0)
    return wins
