"""Cross-validation chooses alpha, for the whole table or for each fold of an evaluation."""

from dataclasses import replace
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from treeviz.base.segments import Floats
from treeviz.learn.folds import Folds, HeldOut, whole_counts
from treeviz.learn.grower import Grower
from treeviz.learn.prune.cost import LossCurve, loss_curves, typical_alphas
from treeviz.table.table import Samples
from treeviz.tree.pruning import CostPath
from treeviz.tree.ties import TOLERANCE
from treeviz.tree.tree import Tree

FEWEST_TO_CHOOSE_ALPHA = 50


class CrossValidation(NamedTuple):
    """These are the losses of some folds' trees on their held-out rows, at every alpha."""

    curves: list[LossCurve]
    weights: Floats
    """This much of each row takes part."""

    def choose(self, path: CostPath, samples: Samples, class_weight: tuple[float, ...]) -> CostPath:
        """Add each tree's error, and choose the smallest within one standard error of the best."""
        alphas = typical_alphas(path)
        weight = (self.weights * samples.class_factors(class_weight)).sum()
        losses = np.sum([curve.at(alphas) for curve in self.curves], axis=0)
        error, squares = np.maximum(losses / weight, 0)
        count = samples.effective_count(self.weights, class_weight)
        standard_error = np.sqrt(np.maximum(squares - error * error, 0) / count)
        best = np.argmin(error)
        within = error <= error[best] + standard_error[best] + TOLERANCE * error[-1]
        chosen = np.arange(len(path)) == np.flatnonzero(within)[-1]
        return replace(path, error=error, standard_error=standard_error, chosen=chosen)


def tree_and_cross_validation(grower: Grower) -> tuple[Tree, CrossValidation | None]:
    """Grow the whole table's tree, while other cores start on any folds that it needs."""
    growth, samples = grower.scorer.growth, grower.scorer.table.samples
    if not (growth.folds and _are_enough(samples, samples.weights)):
        return grower.tree(), None
    folds = Folds.of(samples, samples.weights, growth.folds, growth.seed or 0)
    tasks = [partial(_curves, grower, folds, batch) for batch in folds.batches()]
    tree, *curves = grower.on_every_core([grower.tree, *tasks], folds.count)
    return tree, CrossValidation(list(chain(*curves)), samples.weights)


def cross_validation(grower: Grower, folds: Folds, held_at_once: int = 1) -> CrossValidation:
    batches = folds.batches(held_at_once)
    tasks = [partial(_curves, grower, folds, batch) for batch in batches]
    curves = grower.on_every_core(tasks, sum(map(len, batches)))
    return CrossValidation(list(chain(*curves)), folds.weights)


def nested(grower: Grower, folds: Folds, seed: int) -> list[CrossValidation | None]:
    """For each fold, cross-validate the rest of the rows, if they are to choose its alpha.

    Their folds are the other outer ones, so the tree without folds i and j serves both.
    """
    growth, samples = grower.scorer.growth, grower.scorer.table.samples
    rests = {fold: folds.without((fold,)) for fold in range(folds.count) if growth.folds}
    inner = {fold: CrossValidation([], w) for fold, w in rests.items() if _are_enough(samples, w)}
    if folds.count == 2:
        for fold in inner:
            inner[fold] = cross_validation(grower, Folds.of(samples, rests[fold], 2, seed))
    elif inner:
        # A pair's first curve is on its first fold, and so belongs to the rest of its second.
        served = (fold for pair in chain(*folds.batches(2)) for fold in reversed(pair))
        for fold, curve in zip(served, cross_validation(grower, folds, 2).curves, strict=True):
            if fold in inner:
                inner[fold].curves.append(curve)
    return [inner.get(fold) for fold in range(folds.count)]


def _are_enough(samples: Samples, weights: Floats) -> bool:
    return bool(whole_counts(samples, weights).sum() >= FEWEST_TO_CHOOSE_ALPHA)


def _curves(grower: Grower, folds: Folds, batch: list[HeldOut]) -> list[LossCurve]:
    """Grow a tree without each set of folds, and give its losses on each of those."""
    models = grower.models(folds.training_rows(batch))
    tests = [(root, folds.test_rows(fold)) for root, held in enumerate(batch) for fold in held]
    return loss_curves(models, grower.scorer.table, tests)
