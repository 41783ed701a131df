"""Choosing alpha by cross-validation, for the whole table or for each fold of an evaluation."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, combinations

import numpy as np

from treeviz.base.segments import Floats
from treeviz.learn.folds import Folds, HeldOut, whole_counts
from treeviz.learn.given import Given
from treeviz.learn.grower import grow_models
from treeviz.learn.prune.alpha import LossCurve, loss_curves, typical_alphas
from treeviz.learn.scoring import Scorer
from treeviz.tree.pruning import CostPath
from treeviz.tree.ties import TOLERANCE

FEWEST_TO_CHOOSE_ALPHA = 50


@dataclass(frozen=True, eq=False)
class CrossValidation:
    """The losses of some folds' trees on their held-out rows, at every alpha."""

    curves: list[LossCurve]
    weight: float
    count: float
    """How many unweighted samples would give as precise a mean loss."""

    @classmethod
    def of(cls, scorer: Scorer, weights: Floats, curves: list[LossCurve]) -> "CrossValidation":
        samples, class_weight = scorer.table.samples, scorer.growth.class_weight
        weight = float(weights @ samples.class_factors(class_weight))
        return cls(curves, weight, samples.effective_count(weights, class_weight))

    def choose(self, path: CostPath) -> CostPath:
        """Add each tree's error, and choose the smallest within one standard error of the best."""
        alphas = typical_alphas(path)
        losses = np.sum([curve.at(alphas) for curve in self.curves], axis=0)
        error, squares = np.maximum(losses / self.weight, 0)
        standard_error = np.sqrt(np.maximum(squares - error * error, 0) / self.count)
        best = np.argmin(error)
        within = error <= error[best] + standard_error[best] + TOLERANCE * error[-1]
        chosen = np.arange(len(path)) == np.flatnonzero(within)[-1]
        return replace(path, error=error, standard_error=standard_error, chosen=chosen)


def has_enough_samples(scorer: Scorer, weights: Floats) -> bool:
    return bool(whole_counts(scorer.table.samples, weights).sum() >= FEWEST_TO_CHOOSE_ALPHA)


@contextmanager
def cross_validating(
    scorer: Scorer, given: Given, folds: Folds
) -> Iterator[Callable[[], CrossValidation]]:
    """Other cores start on the folds, and the function that this yields waits for them."""
    work = partial(_curves, scorer, given, folds)
    with folds.started(work, [(fold,) for fold in range(folds.count)], scorer) as finish:
        yield lambda: CrossValidation.of(scorer, folds.weights, list(chain(*finish())))


def nested(scorer: Scorer, given: Given, folds: Folds, seed: int) -> list[CrossValidation | None]:
    """For each fold, a cross-validation on the rest of the rows, if they are enough.

    Its folds are the other outer ones. So the tree that is grown without folds i and j serves both.
    """
    rests = [folds.without((fold,)) for fold in range(folds.count)]
    is_enough = [has_enough_samples(scorer, weights) for weights in rests]
    if not any(is_enough):
        return [None] * folds.count
    inner: list[list[LossCurve]] = [[] for _ in rests]
    if folds.count == 2:
        for own, weights in zip(inner, rests, strict=True):
            halves = Folds.of(scorer.table.samples, weights, 2, seed)
            own += _curves(scorer, given, halves, [(0,), (1,)])
    else:
        pairs = list(combinations(range(folds.count), 2))
        with folds.started(partial(_curves, scorer, given, folds), pairs, scorer) as finish:
            curves = chain(*finish())
        for first, second in pairs:
            inner[second].append(next(curves))
            inner[first].append(next(curves))
    return [
        CrossValidation.of(scorer, weights, own) if enough else None
        for weights, own, enough in zip(rests, inner, is_enough, strict=True)
    ]


def _curves(scorer: Scorer, given: Given, folds: Folds, batch: list[HeldOut]) -> list[LossCurve]:
    """Grow a tree without each set of folds, and give its losses on each of those."""
    models = grow_models(scorer, given, folds.training_rows(batch))
    tests = [(root, folds.test_rows(fold)) for root, held in enumerate(batch) for fold in held]
    return loss_curves(models, scorer.table, tests)
