"""A change reaches samples in two ways: they move between nodes, or their predictions flip."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import repeat

import numpy as np

from treeviz.analyse.diff.alignment import Alignment, names_or_numbers
from treeviz.base.errors import TreevizError
from treeviz.base.segments import (
    Array,
    Flags,
    Floats,
    Ints,
    find,
    row_hashes,
    stable_sort,
    starts_of,
)
from treeviz.table.schema import INDEX_NAME, Schema
from treeviz.table.table import Table
from treeviz.tree.predict import Prediction, predict_own_samples, predict_rows
from treeviz.tree.records import NONE, Records
from treeviz.tree.ties import TOLERANCE
from treeviz.tree.tree import Tree


@dataclass(frozen=True, eq=False)
class SampleWeights(Records):
    """Each tree holds this weight of a sample at a pair of nodes."""

    pair: Ints
    sample: Ints
    old: Floats
    new: Floats

    @property
    def differ(self) -> Flags:
        return np.abs(self.old - self.new) > TOLERANCE * np.maximum(self.old, self.new)

    @property
    def is_one_sided(self) -> Flags:
        return (self.old == 0) | (self.new == 0)

    def summed(self, sample_count: int) -> "SampleWeights":
        keys, order = stable_sort(self.pair * sample_count + self.sample)
        starts = starts_of(keys)
        sums = (np.add.reduceat(weights[order], starts) for weights in (self.old, self.new))
        return SampleWeights(*np.divmod(keys[starts], sample_count), *sums)


@dataclass(frozen=True, eq=False)
class SampleAnswers(Records):
    """Each of these samples is put to both trees, for an old and a new answer."""

    sample: Ints
    weight: Floats
    n_samples: Floats
    is_checked: Flags
    """This is false where one tree could not answer, for want of the sample's cells."""
    old: Array
    new: Array
    old_end: Ints
    """It ends at the node with this index, or NONE if a missing value spreads it over several."""
    new_end: Ints


class SharedSamples:
    """Both trees' samples are numbered together: the new tree's rows, then the old one's others."""

    def __init__(self, alignment: Alignment) -> None:
        self._alignment = alignment
        self._trees = old, new = alignment.old.tree, alignment.new.tree
        self.has_ids = bool(old.schema.id_column and new.schema.id_column)
        self.has_ids &= not (_has_pandas_index(old) and _has_pandas_index(new))
        self.new_count = len(new.samples)
        samples = np.full(len(old.samples), NONE)
        if self.has_ids and np.array_equal(old.samples.ids, new.samples.ids):
            samples = np.arange(self.new_count)
        elif self.has_ids:
            rows = dict(zip(new.samples.ids.tolist(), range(self.new_count), strict=True))
            samples[:] = list(map(rows.get, old.samples.ids.tolist(), repeat(NONE)))
        gone = np.flatnonzero(samples == NONE)
        samples[gone] = self.new_count + np.arange(len(gone))
        self.of_rows = samples, np.arange(self.new_count)
        """The rows of the old table, and then of the new, are these samples."""
        self.old_rows = np.full(self.new_count + len(gone), NONE)
        self.old_rows[samples] = np.arange(len(samples))
        self.unshared_rows = gone, np.flatnonzero(self.old_rows == NONE)
        self.targets = [
            names_or_numbers(tree, tree.samples.classes, tree.samples.targets)
            for tree in self._trees
        ]

    def ids_of(self, samples: Ints) -> tuple[list[str], list[str]]:
        """Give the IDs of those that are in the new table, and the old IDs of the others."""
        old, new = (tree.samples for tree in self._trees)
        is_new = samples < self.new_count
        return new.ids_of(samples[is_new]), old.ids_of(self.old_rows[samples[~is_new]])

    def movements(self) -> tuple[Flags, SampleWeights]:
        """Flag the pairs whose samples differ, and list each sample where its difference begins.

        The samples that differ are carried from the leaves to the root, and moves cancel out.
        """
        alignment = self._alignment
        at_ends, is_reclassed = self._at_ends()
        count, matters = len(is_reclassed), is_reclassed.copy()
        matters[at_ends.sample[at_ends.differ]] = True
        at_ends = at_ends[matters[at_ends.sample]]
        holds_others = np.zeros(len(alignment.parents), dtype=bool)
        below, movers = at_ends[:0], []
        for level in reversed(alignment.levels):
            ending = at_ends[slice(*np.searchsorted(at_ends.pair, (level.start, level.stop)))]
            lifted = replace(below, pair=alignment.parents[below.pair])
            here = SampleWeights.join([ending, lifted]).summed(count)
            holds_others[here.pair[here.differ | is_reclassed[here.sample]]] = True
            above = find(here.pair * count + here.sample, lifted.pair * count + lifted.sample)
            movers.append(below[below.is_one_sided & ~here.is_one_sided[above]])
            below = here
        movers.append(below[below.is_one_sided | is_reclassed[below.sample]])
        return holds_others, SampleWeights.join(movers[::-1]) if self.has_ids else below[:0]

    def _at_ends(self) -> tuple[SampleWeights, Flags]:
        """Weigh each sample at the last pair on its path, and flag those whose target changed."""
        if self.has_ids:
            samples, rows = list(self.of_rows), self.old_rows[: self.new_count]
            is_reclassed = np.zeros(len(self.old_rows), dtype=bool)
            is_reclassed[: len(rows)] = (rows != NONE) & (self.targets[0][rows] != self.targets[1])
        else:
            # Without IDs, all the rows of a class count as one sample.
            classes, samples = self._alignment.schema.classes, []
            for tree in self._trees:
                codes = list(map(classes.index, tree.schema.classes)) or [0]
                samples.append(np.take(codes, tree.samples.classes))
            is_reclassed = np.zeros(len(classes) or 1, dtype=bool)
        parts = []
        for at, side in enumerate(self._alignment.sides):
            entries, pairs = side.tree.entries, np.full(len(side.splits), NONE)
            pairs[side.nodes.index[side.nodes.is_stored]] = np.flatnonzero(side.nodes.is_stored)
            pairs = side.tree.inherited(pairs, pairs != NONE)
            weights = np.zeros((2, len(entries)))
            weights[at] = entries.weight
            parts.append(SampleWeights(pairs[entries.node], samples[at][entries.row], *weights))
        return SampleWeights.join(parts).summed(len(is_reclassed)), is_reclassed

    @cached_property
    def flips(self) -> SampleAnswers:
        """A flip is a sample that the two trees predict differently."""
        answers, (old, new) = self.answers, self._trees
        flips = answers[answers.is_checked & self._alignment.differ(answers.old, answers.new)]
        # A sample's cells may have been edited, and it is the new ones that meet a rule or not.
        in_new = np.flatnonzero((flips.sample < self.new_count) & self.has_ids)
        if table := recoded(new, flips.sample[in_new], old):
            flips.old_end[in_new] = _ends(predict_rows(old, table))
        return flips

    @cached_property
    def answers(self) -> SampleAnswers:
        """Each tree predicts its own samples, and any others whose cells are at hand.

        Without IDs, a row that is in both tables counts once: in the new one, if it can be checked.
        """
        count, dtype = len(self.old_rows), self.targets[0].dtype
        answers, ends = np.zeros((2, count), dtype), np.full((2, count), NONE)
        weights, counts = np.zeros((2, count))
        is_answered, repeats = np.zeros((2, count), dtype=bool), list[Ints]()
        for at, tree in enumerate(self._trees):
            own, rows = self.of_rows[at], self.unshared_rows[1 - at]
            weights[own] = tree.samples.weights
            counts[own] = tree.samples.counts_of(slice(None), tree.samples.weights)
            predictions = [(own, predict_own_samples(tree))]
            if table := recoded(self._trees[1 - at], rows, tree):
                predictions.append((self.of_rows[1 - at][rows], predict_rows(tree, table)))
                if not (self.has_ids or repeats):
                    repeats.append(own[_are_among(tree, table, self._trees[1 - at].schema)])
            for samples, found in predictions:
                answers[at, samples] = names_or_numbers(tree, found.labels, found.values)
                ends[at, samples] = _ends(found)
                is_answered[at, samples] = True
        is_checked = is_answered[0] & is_answered[1]
        every = SampleAnswers(np.arange(count), weights, counts, is_checked, *answers, *ends)
        return every[~np.isin(every.sample, repeats)]


def _ends(found: Prediction) -> Ints:
    return np.where(found.is_blended, NONE, found.ends.node[found.starts])


def _are_among(tree: Tree, others: Table, schema: Schema) -> Flags:
    """Flag the tree's rows that equal any of the others, in the columns that this schema has."""
    shared = [at for at, name in enumerate(tree.schema.names) if name in schema.names]
    if not (shared and tree.table):
        return np.zeros(len(tree.samples), dtype=bool)
    own, theirs = (row_hashes(list(map(table.column, shared))) for table in (tree.table, others))
    return np.isin(own, theirs)


def _has_pandas_index(tree: Tree) -> bool:
    """For a frame with no index of its own, pandas writes 0, 1, 2, which are no true IDs."""
    ids = tree.samples.ids
    return tree.schema.id_column == INDEX_NAME and ids.tolist() == list(map(str, range(len(ids))))


def recoded(owner: Tree, rows: Ints, judge: Tree) -> Table | None:
    """Code some of one tree's rows for the other, if their table has every column that it tests."""
    if not len(rows) or owner.table is None or owner.table.sheet is None:
        return None
    from treeviz.infer.new_rows import code_rows

    untested = np.delete(judge.schema.names, judge.splits.attribute).tolist()
    try:
        return code_rows(owner.table.sheet, judge.schema, optional=untested).take(rows)
    except TreevizError:
        return None
