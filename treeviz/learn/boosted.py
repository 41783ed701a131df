"""A boosted tree's splits are all given. Its winners show the gains that the model recorded."""

from dataclasses import replace

import numpy as np

from treeviz.base.segments import Floats, ratio
from treeviz.tree.tree import Tree


def with_recorded_gains(tree: Tree, gains: Floats) -> Tree:
    """Give each node's winner its item of `gains`. Without gradients, it is the only candidate."""
    assert tree.growth.boosting is not None
    scores = tree.best_scores
    recorded = np.where(tree.is_inner, gains, np.nan)[scores.node]
    if tree.growth.boosting.has_gradients:
        # The model's rounding is passed on to the losers, or one that ties would seem to lead.
        rounding = ratio(np.nan_to_num(recorded), np.nan_to_num(scores.given_gain))
        gain = scores.gain * np.where(np.abs(rounding - 1) < 1e-3, rounding, 1)[:, None]
    else:
        attributes = np.arange(scores.gain.shape[1])
        is_winner = tree.stored.split[scores.node, None] == attributes
        gain = np.where(is_winner, recorded[:, None], np.nan)
    return replace(tree, best_scores=replace(scores, gain=gain, given_gain=recorded))


def without_gradients(tree: Tree) -> Tree:
    assert tree.growth.boosting is not None
    boosting = replace(tree.growth.boosting, has_gradients=False)
    return replace(tree, growth=replace(tree.growth, boosting=boosting))


def winners_gains(tree: Tree) -> Floats:
    """Give the gain of each node's own split, or NaN."""
    return np.append(tree.best_scores.given_gain, np.nan)[tree.score_rows]
