"""The information gain, and the scores that are made from it.

    Gain(D, a) = Ent(D) - Σ |Dv| / |D| × Ent(Dv), over the values v of the attribute a

Times |D|, that is the weighted impurity before the split less that of its branches: the *decrease*.
A *candidate* is an attribute at a node. Every array here has an item for each candidate, or for
each value of each. *Totals* are the weight of each class, and *known* rows have a value.
"""

import numpy as np

from treeviz.base.segments import Floats, ratio
from treeviz.learn.search.batch import Batch, BestSplits
from treeviz.learn.search.counting import Counts
from treeviz.tree.criterion import Criterion
from treeviz.tree.impurity import ENTROPY, x_log_x
from treeviz.tree.ties import reaches

_ROUNDING_NOISE = 1e-12


def multiway_splits(counts: Counts, min_leaf: float) -> BestSplits:
    """Measure each candidate's decrease in impurity, if every value gets a branch."""
    batch = counts.batch
    known, branches = counts.known_totals, counts.totals
    weights, branch_weights = batch.weights_of(known), batch.weights_of(branches)
    decreases = {}
    for impurity in batch.impurities:
        before = batch.weighted_impurity(impurity, known, weights)
        after = counts.total(batch.weighted_impurity(impurity, branches, branch_weights))
        decreases[impurity] = before - after

    is_allowed = np.ones(len(weights), dtype=bool)
    if min_leaf:
        n_samples = branch_weights if batch.counts is None else branches[-1]
        is_allowed = counts.total(reaches(n_samples, min_leaf)) > 1
    terms = counts.total(x_log_x(branch_weights)) if batch.needs_branch_terms else None
    return BestSplits(counts.attributes, counts.nodes, decreases, is_allowed, weights, terms)


def gains(batch: Batch, splits: BestSplits, penalties: Floats | None) -> Floats:
    """Give each candidate's information gain, or decrease in variance.

    The divisor is the weight of all the node's rows, so a gain is scaled by the share of them that
    have a value, as in C4.5.
    """
    impurity = ENTROPY if ENTROPY in splits.decreases else batch.impurities[0]
    gain = _without_noise(splits.decreases[impurity] / batch.node_weights[splits.nodes])
    if penalties is not None:
        gain = np.maximum(gain - penalties, 0)
    return batch.in_own_units(gain, splits.nodes)


def deciding_scores(criterion: Criterion, batch: Batch, splits: BestSplits, gain: Floats) -> Floats:
    """Give the gain ratio or the Gini index, for a criterion that does not decide by the gain."""
    weights = batch.node_weights[splits.nodes]
    if criterion.formula == "index":
        decreases = _without_noise(splits.decreases[batch.impurities[0]] / weights)
        return _without_noise(batch.node_impurities[splits.nodes] - decreases)
    assert splits.branch_terms is not None
    # To C4.5, the rows with a missing value are one more branch.
    missing = np.maximum(weights - splits.known_weights, 0)
    intrinsic_value = ENTROPY.weighted(weights, splits.branch_terms + x_log_x(missing)) / weights
    return ratio(gain, intrinsic_value)


def _without_noise(values: Floats) -> Floats:
    np.copyto(values, 0, where=values < _ROUNDING_NOISE)
    return values
