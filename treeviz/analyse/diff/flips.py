"""The samples that two trees predict differently."""

from dataclasses import dataclass

import numpy as np

from treeviz.analyse.diff.samples import SharedSamples
from treeviz.analyse.diff.vocabulary import Side, Vocabulary
from treeviz.base.errors import TreevizError
from treeviz.base.segments import Array, Flags, Floats, Ints
from treeviz.table.table import Table
from treeviz.tree.predict import Prediction, predict_own_samples, predict_rows
from treeviz.tree.records import NONE, Records


@dataclass(frozen=True, eq=False)
class Flips(Records):
    row: Ints
    is_old_row: Flags
    """Whether the row is the old table's, and is not in the new one."""
    weight: Floats
    n_samples: Floats
    old: Array
    """A shared class, or a number."""
    new: Array
    old_leaf: Ints
    """A node's number, or 0 for a sample that a missing value spreads over several."""
    new_leaf: Ints


@dataclass(frozen=True, eq=False)
class _Answers(Records):
    prediction: Array
    leaf: Ints

    @classmethod
    def of(cls, side: Side, prediction: Prediction) -> "_Answers":
        is_regression = side.tree.schema.is_regression
        answers = prediction.values if is_regression else side.classes[prediction.labels]
        return cls(answers, np.where(prediction.is_blended, 0, prediction.leaves))


def shift_of(old: str | float, new: str | float) -> float | None:
    """How far a predicted number moved. A class has no distance from another."""
    return None if isinstance(old, str) or isinstance(new, str) else new - old


def find_flips(vocabulary: Vocabulary, shared_samples: SharedSamples) -> tuple[Flips, int]:
    """The flips, and how many samples could not be put to the other tree.

    A sample in both trees is looked up by its ID. Any other needs its cells, which a saved tree
    does not keep.
    """
    old, new = vocabulary.old, vocabulary.new
    was, now = (_Answers.of(side, predict_own_samples(side.tree)) for side in (old, new))
    shared = np.flatnonzero(shared_samples.old_rows != NONE)
    parts = [
        _flips(
            vocabulary, shared, was.take(shared_samples.old_rows[shared]), now.take(shared), False
        )
    ]
    arrivals = np.flatnonzero(shared_samples.old_rows == NONE)
    departures = np.flatnonzero(shared_samples.new_rows == NONE)
    unchecked = 0
    if len(arrivals) and (table := _recoded(new, old)):
        answers = _Answers.of(old, predict_rows(old.tree, table.take(arrivals)))
        parts.append(_flips(vocabulary, arrivals, answers, now.take(arrivals), False))
    else:
        unchecked += len(arrivals)
    if len(departures) and (table := _recoded(old, new)):
        answers = _Answers.of(new, predict_rows(new.tree, table.take(departures)))
        flips = _flips(vocabulary, departures, was.take(departures), answers, True)
        if not shared_samples.has_ids and new.tree.table:
            flips = flips.take(~_is_among(vocabulary, table.take(flips.row), new.tree.table))
        parts.append(flips)
    else:
        unchecked += len(departures)
    flips = Flips.join(parts)
    return flips.take(np.lexsort((flips.row, flips.is_old_row))), unchecked


def _flips(
    vocabulary: Vocabulary, rows: Ints, was: _Answers, now: _Answers, is_old_row: bool
) -> Flips:
    owner = vocabulary.old if is_old_row else vocabulary.new
    weights = owner.tree.samples.weights[rows]
    flips = Flips(
        rows,
        np.full(len(rows), is_old_row),
        weights,
        owner.tree.samples.counts_of(rows, weights),
        was.prediction,
        now.prediction,
        was.leaf,
        now.leaf,
    )
    return flips.take(vocabulary.differ(was.prediction, now.prediction))


def _recoded(owner: Side, judge: Side) -> Table | None:
    """One tree's table, as rows for the other to predict."""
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
