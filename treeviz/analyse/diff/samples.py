"""A change reaches samples in two ways: they move between nodes, or their predictions flip."""

from dataclasses import dataclass
from functools import cached_property
from itertools import repeat

import numpy as np

from treeviz.analyse.diff.alignment import Alignment, PairedNodes
from treeviz.analyse.diff.vocabulary import Side, Vocabulary
from treeviz.base.errors import TreevizError
from treeviz.base.segments import Array, Flags, Floats, Ints, find, stable_sort, starts_of
from treeviz.table.schema import INDEX_NAME
from treeviz.table.table import Table
from treeviz.tree.predict import Prediction, predict_own_samples, predict_rows
from treeviz.tree.records import NONE, Records
from treeviz.tree.ties import TOLERANCE
from treeviz.tree.tree import Tree


def _only_counts(tree: Tree) -> bool:
    """For a frame with no index of its own, pandas writes 0, 1, 2, which are no true IDs."""
    ids = tree.samples.ids
    return tree.schema.id_column == INDEX_NAME and ids.tolist() == list(map(str, range(len(ids))))


class SharedSamples:
    """Both trees' samples are numbered together: the new tree's, then the old tree's others."""

    def __init__(self, old: Tree, new: Tree) -> None:
        self._old, self._new = trees = old, new
        self.has_ids = all(t.schema.id_column for t in trees) and not all(map(_only_counts, trees))

    @cached_property
    def new_rows(self) -> Ints:
        """Each old sample has this row in the new table, or NONE."""
        old, new = self._old.samples.ids, self._new.samples.ids
        if not self.has_ids:
            return np.full(len(old), NONE)
        if np.array_equal(old, new):
            return np.arange(len(old))
        rows = dict(zip(new.tolist(), range(len(new)), strict=True))
        return np.fromiter(map(rows.get, old.tolist(), repeat(NONE)), np.int64, len(old))

    @cached_property
    def old_rows(self) -> Ints:
        """Each new sample has this row in the old table, or NONE."""
        rows, shared = np.full(len(self._new.samples), NONE), np.flatnonzero(self.new_rows != NONE)
        rows[self.new_rows[shared]] = shared
        return rows

    @property
    def old_samples(self) -> Ints:
        others = len(self._new.samples) + np.arange(len(self._old.samples))
        return np.where(self.new_rows == NONE, others, self.new_rows)

    def old_rows_of(self, samples: Ints) -> Ints:
        count = len(self._new.samples)
        return np.where(samples < count, self.old_rows.take(samples, mode="clip"), samples - count)


@dataclass(frozen=True, eq=False)
class SampleWeights(Records):
    """Each tree has this much of a sample at a pair. Without IDs, a class is one sample."""

    pair: Ints
    sample: Ints
    old: Floats
    new: Floats

    @property
    def differ(self) -> Flags:
        return np.abs(self.old - self.new) > TOLERANCE * np.maximum(self.old, self.new)

    def summed(self, sample_count: int) -> "SampleWeights":
        keys, order = stable_sort(self.pair * sample_count + self.sample)
        starts = starts_of(keys)
        sums = (np.add.reduceat(weights[order], starts) for weights in (self.old, self.new))
        return SampleWeights(*np.divmod(keys[starts], sample_count), *sums)


@dataclass(frozen=True, eq=False)
class Movements:
    holds_others: Flags
    """This flags each pair whose samples, their classes or their weights differ."""
    movers: SampleWeights
    """Each pair lists the samples whose difference begins there. Without IDs there are none."""

    @cached_property
    def has_movers(self) -> Flags:
        return np.bincount(self.movers.pair, minlength=len(self.holds_others)) > 0

    def at(self, pair: int) -> SampleWeights:
        start, stop = np.searchsorted(self.movers.pair, (pair, pair + 1))
        return self.movers.take(slice(start, stop))


def movements(alignment: Alignment, shared: SharedSamples) -> Movements:
    """Carry the samples that differ from the leaves to the root, where moves cancel out."""
    at_ends, is_reclassed = _weights_at_ends(alignment, shared)
    count, parents = len(is_reclassed), alignment.pairs.parent
    matters = is_reclassed.copy()
    matters[at_ends.sample[at_ends.differ]] = True
    at_ends = at_ends.take(matters[at_ends.sample])
    holds_others = np.zeros(len(alignment), dtype=bool)
    below, movers = at_ends.take(slice(0)), []
    for level in reversed(alignment.levels):
        ending = at_ends.take(slice(*np.searchsorted(at_ends.pair, (level.start, level.stop))))
        lifted = SampleWeights(parents[below.pair], below.sample, below.old, below.new)
        here = SampleWeights.join([ending, lifted]).summed(count)
        holds_others[here.pair[here.differ | is_reclassed[here.sample]]] = True
        if shared.has_ids:
            below = below.take((below.old == 0) | (below.new == 0))
            above = find(
                here.pair * count + here.sample, parents[below.pair] * count + below.sample
            )
            movers.append(below.take((here.old[above] > 0) & (here.new[above] > 0)))
        below = here
    at_root = (below.old == 0) | (below.new == 0) | is_reclassed[below.sample]
    movers.append(below.take(at_root & shared.has_ids))
    return Movements(holds_others, SampleWeights.join(movers[::-1]))


def _weights_at_ends(alignment: Alignment, shared: SharedSamples) -> tuple[SampleWeights, Flags]:
    """Weigh each sample at the pairs where the alignment ends, and flag changed targets."""
    vocabulary = alignment.vocabulary
    old, new = vocabulary.old, vocabulary.new
    if shared.has_ids:
        rows = shared.old_rows
        samples = [shared.old_samples, np.arange(len(rows))]
        is_reclassed = np.zeros(len(samples[0]) + len(samples[1]), dtype=bool)
        is_reclassed[: len(rows)] = (rows != NONE) & (old.targets[rows] != new.targets)
    else:
        samples = [
            side.targets if vocabulary.classes else side.tree.samples.classes for side in (old, new)
        ]
        is_reclassed = np.zeros(max(len(vocabulary.classes), 1), dtype=bool)
    parts = []
    for (side, nodes), sample in zip(alignment.sides, samples, strict=True):
        entries = side.tree.entries
        pairs = _covering_pairs(side, nodes)[entries.node]
        nothing = np.zeros(len(entries))
        weights = (entries.weight, nothing) if side is old else (nothing, entries.weight)
        parts.append(SampleWeights(pairs, sample[entries.row], *weights))
    return SampleWeights.join(parts).summed(len(is_reclassed)), is_reclassed


def _covering_pairs(side: Side, nodes: PairedNodes) -> Ints:
    """Each stored node is covered by its own pair, or by its nearest ancestor's."""
    tree, stored = side.tree, np.flatnonzero(nodes.is_stored)
    pairs = np.full(len(tree.stored), NONE)
    pairs[nodes.index[stored]] = stored
    return tree.inherited(pairs, pairs != NONE)


@dataclass(frozen=True, eq=False)
class Flips(Records):
    row: Ints
    is_old_row: Flags
    """This flags the rows of the old table that are not in the new one."""
    weight: Floats
    n_samples: Floats
    old: Array
    """An answer is a shared class code or a number."""
    new: Array
    old_leaf: Ints
    """A leaf is a node's number, or 0 for a sample that a missing value spreads over several."""
    new_leaf: Ints


def shift_of(old: str | float, new: str | float) -> float | None:
    """The shift is how far a predicted number moved. A class has no distance from another."""
    return None if isinstance(old, str) or isinstance(new, str) else new - old


def find_flips(vocabulary: Vocabulary, shared_samples: SharedSamples) -> tuple[Flips, int]:
    """Find the flips, and count the samples that could not be put to the other tree.

    A sample in both trees is looked up by its ID. Any other needs its cells, which a saved tree
    does not keep.
    """
    old, new, old_rows = vocabulary.old, vocabulary.new, shared_samples.old_rows
    was, now = (_Answers.of(side, predict_own_samples(side.tree)) for side in (old, new))

    def flips_among(owner: Side, rows: Ints, before: _Answers, after: _Answers) -> Flips:
        weights, is_old_row = owner.tree.samples.weights[rows], np.full(len(rows), owner is old)
        counts = owner.tree.samples.counts_of(rows, weights)
        answers = before.answer, after.answer
        flips = Flips(rows, is_old_row, weights, counts, *answers, before.leaf, after.leaf)
        return flips.take(vocabulary.differ(*answers))

    shared, arrivals = np.flatnonzero(old_rows != NONE), np.flatnonzero(old_rows == NONE)
    departures = np.flatnonzero(shared_samples.new_rows == NONE)
    parts = [flips_among(new, shared, was.take(old_rows[shared]), now.take(shared))]
    unchecked = 0
    if len(arrivals) and (table := recoded(new, old)):
        answers = _Answers.of(old, predict_rows(old.tree, table.take(arrivals)))
        parts.append(flips_among(new, arrivals, answers, now.take(arrivals)))
    else:
        unchecked += len(arrivals)
    if len(departures) and (table := recoded(old, new)):
        answers = _Answers.of(new, predict_rows(new.tree, table.take(departures)))
        flips = flips_among(old, departures, was.take(departures), answers)
        if not shared_samples.has_ids and new.tree.table:
            flips = flips.take(~_is_among(vocabulary, table.take(flips.row), new.tree.table))
        parts.append(flips)
    else:
        unchecked += len(departures)
    flips = Flips.join(parts)
    return flips.take(np.lexsort((flips.row, flips.is_old_row))), unchecked


@dataclass(frozen=True, eq=False)
class _Answers(Records):
    answer: Array
    leaf: Ints

    @classmethod
    def of(cls, side: Side, prediction: Prediction) -> "_Answers":
        answers = side.classes[prediction.labels] if len(side.classes) else prediction.values
        return cls(answers, np.where(prediction.is_blended, 0, prediction.leaves))


def recoded(owner: Side, judge: Side) -> Table | None:
    """Code one tree's table as rows for the other to predict."""
    table, schema = owner.tree.table, judge.tree.schema
    if table is None or table.sheet is None:
        return None
    from treeviz.infer.new_rows import code_rows

    try:
        return code_rows(table.sheet, schema, optional=schema.names)
    except TreevizError:
        return None


def _is_among(vocabulary: Vocabulary, rows: Table, table: Table) -> Flags:
    """Without IDs, a row is known by its cells, in the columns that both tables have."""
    import pandas as pd

    shared = vocabulary.old.attributes[vocabulary.old.attributes < len(table.schema.attributes)]
    if not len(shared) or not len(rows.samples):
        return np.zeros(len(rows.samples), dtype=bool)
    ours, theirs = (
        pd.util.hash_pandas_object(
            pd.DataFrame({at: each.column(at) for at in shared}), index=False
        )
        for each in (rows, table)
    )
    return ours.isin(theirs).to_numpy()
