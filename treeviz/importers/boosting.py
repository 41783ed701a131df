"""A Booster is a boosted model of any library. Here one of its trees gets its samples and gains.

The rows go through the earlier rounds, which gives the gradients that this tree was fitted to.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal

import numpy as np
import pandas as pd

from treeviz.base.errors import TreevizError, listed
from treeviz.base.notes import note, warn
from treeviz.base.segments import Array, Floats, ratio
from treeviz.importers.features import Features
from treeviz.importers.fitted import FittedModel
from treeviz.importers.splits import imported_tree
from treeviz.table.schema import Schema
from treeviz.table.table import Samples
from treeviz.tree.growth import Boosting, Growth
from treeviz.tree.model import Reason
from treeviz.tree.ties import TOLERANCE
from treeviz.tree.tree import Tree


@dataclass(frozen=True)
class Objective:
    """An objective says what a model's scores stand for, and what each tree is fitted to.

    Its loss is the squared error for the target, Tweedie's deviance for a log, or else log loss.
    """

    unit: Literal["log-odds", "score", "log", "target"]
    steepness: float = 1.0
    """Log-odds are the score times this."""
    power: float = 1.0
    """A Tweedie power of 1 gives Poisson's deviance, and 2 the gamma deviance."""
    hessian_factor: float = 1.0
    unknown: str = ""
    """This names another loss, or a setting, under which the gradients are not known."""

    def predictions(self, scores: Floats) -> Floats:
        """Turn rows x scores into probabilities or numbers, in the same shape."""
        if self.unit == "log-odds":
            return np.exp(-np.logaddexp(0, -self.steepness * scores))
        if self.unit == "score" and scores.shape[1] > 1:
            odds = np.exp(scores - scores.max(axis=1, keepdims=True))
            return odds / odds.sum(axis=1, keepdims=True)
        return np.exp(scores) if self.unit == "log" else scores

    def scores(self, predicted: Floats) -> Floats:
        """Turn probabilities or numbers back into scores."""
        if self.unit == "target":
            return predicted
        odds = ratio(predicted, 1 - predicted) if self.unit == "log-odds" else predicted
        return np.log(np.maximum(odds, 1e-15)) / self.steepness

    def derivatives(self, predicted: Floats, y: Floats) -> tuple[Floats, Floats]:
        """Give each row's gradient and hessian. For a class, y is 1 or 0."""
        if self.unit == "target":
            return predicted - y, np.ones(len(y))
        if self.unit == "log":
            observed, expected = y * predicted ** (1 - self.power), predicted ** (2 - self.power)
            hessians = (2 - self.power) * expected - (1 - self.power) * observed
            return expected - observed, self.hessian_factor * hessians
        hessians = self.steepness**2 * predicted * (1 - predicted)
        return self.steepness * (predicted - y), self.hessian_factor * hessians


def approximations(**applies: bool) -> Any:
    """List the approximations that apply: rows=False, bins=True give ("bins",)."""
    return tuple(kind for kind in applies if applies[kind])


@dataclass(frozen=True, eq=False, kw_only=True)
class Booster(FittedModel):
    """A Booster's trees are those that it predicts with. Each round adds to every score in turn."""

    base: Floats
    """Each score starts from this. With three or more classes, each has a score of its own."""
    holds_start: bool = False
    """The first round holds the start, which is the rows' mean, and `base` is only near it."""
    parallel: int = 1
    """Each round has this many trees for each score."""
    objective: Objective
    boosting: Boosting
    """This needs only the penalties and the approximations."""
    smoothed: Sequence[int] = ()
    """These features' splits have the penalty for categories."""
    min_leaf: float = 0.0
    omits_root_term: bool = False
    """HistGradientBoosting records a root's gain without taking off the root's own term."""
    class_weight: Any = None
    """This is as in scikit-learn, by the codes of the classes."""
    row_factors: Callable[[Array], Floats]
    """This takes the class codes or numbers, and says how much each row's gradient counts."""
    row_share: float = 1.0
    """Each tree was fitted on this share of the rows, drawn at random."""

    def __post_init__(self) -> None:
        if any(tree.feature.max() >= self.inputs.count for tree in self.trees):
            raise ValueError("a tree tests a feature that the model lacks")

    def predictions(self, matrix: Floats, rounds: float = np.inf) -> Floats:
        """Give rows x class probabilities, or each row's number, after so many rounds."""
        scores = np.repeat(self.base[:, None].astype(float), len(matrix), axis=1)
        for index, tree in enumerate(self.trees):
            round, output = self._place(index)
            if round < rounds:
                scores[output] += tree.value.take(tree.leaves(matrix))
        found = self.objective.predictions(scores.T)
        if not self.class_count:
            return found[:, 0]
        return np.hstack([1 - found, found]) if len(self.base) == 1 else found

    def classes_for(self, y: Any, features: Features) -> Array | None:
        """Give the classes in the model's order. Where it has only codes, y may have names."""
        own = np.arange(self.class_count)
        if self.classes is None or list(map(str, self.classes)) != list(map(str, own)):
            return self.classes
        codes, labels = pd.factorize(np.ravel(y), sort=True)
        if set(map(str, labels)) <= set(map(str, own)) or set(labels) <= set(own):
            return own.astype(bool) if labels.dtype == bool else own
        if len(labels) != len(own) or len(codes) != len(features.rows) or (codes < 0).any():
            raise TreevizError(
                f"the model has {len(own)} classes, and the target must hold one for each row. "
                f"It has {len(labels):,} different values (y, --target)."
            )
        # A model gives each class its highest probabilities on the rows of that class.
        early = pd.DataFrame(self.predictions(features.matrix, rounds=10))
        order = early.groupby(codes).mean().to_numpy().argmax(axis=0)
        labels = labels[order if len(set(order)) == len(own) else own]
        names = listed([str(label) for label in labels])
        note(f"the model numbers its classes from 0; they are taken as {names}")
        return labels

    def tree(self, index: int, features: Features, schema: Schema, samples: Samples) -> Tree:
        """Losers are shown only if the rows give the gains that the model recorded."""
        fitted, (round, output), y = self.trees[index], self._place(index), samples.outcomes
        weights = self._with_class_weights(samples)
        start = self._start(y, weights) if self.holds_start and not round else self.base
        factors = self.row_factors(y)
        weights = weights * factors
        gradients = weights * replace(self, base=start)._derivatives(index, features.matrix, y)
        kept = replace(samples, weights=samples.weights * (weights > 0))
        growth = self._growth(index, features, schema)
        tree = imported_tree(fitted, features, schema, kept, growth, gradients)
        tree = replace(tree, whole_model=partial(features.whole_model, self.predictions))
        nodes = tree.stored
        nodes.value[:] = fitted.value[nodes.source]
        nodes.reason[~tree.is_inner & (tree.observed.weight > 0)] = Reason.MODEL.code

        gains, unknown = fitted.gain[nodes.source], self.objective.unknown
        if self.omits_root_term:
            gains[0] -= gradients[0].sum() ** 2 / (gradients[1].sum() + self.boosting.l2)
        if not unknown and self._was_fitted_on(tree, fitted.weight[nodes.source], gains):
            nodes.value[:] += (self.base - start)[output]
            # A gain on some of the rows cannot be ranked among gains on them all.
            return _with_gains(tree, gains if self.row_share == 1 else winners_gains(tree))
        features.inputs.refuse_guesses()
        if not unknown and not factors.all():
            # These are other rows, so early stopping held none of them out.
            return replace(self, row_factors=np.ones_like).tree(index, features, schema, samples)
        if unknown:
            note(f"no losing candidates are shown, as the gradients of {unknown} are not known")
        else:
            warn(
                "no losing candidates are shown, as these rows do not give the gains that the "
                "model recorded. It was fitted on other rows or weights, or with a constraint, an "
                "objective or a random draw that it does not record"
            )
        return _with_gains(tree, fitted.gain[nodes.source], has_losers=False)

    def _place(self, index: int) -> tuple[int, int]:
        """Give a tree's round, and the index of the score that it adds to."""
        return divmod(index // self.parallel, len(self.base))

    def _favoured(self, index: int) -> int:
        """Give the class that a tree's positive answers favour."""
        return self._place(index)[1] if len(self.base) > 1 else 1

    def _derivatives(self, index: int, matrix: Floats, y: Array) -> Floats:
        """Give each row's gradient and hessian, under the rounds before a tree."""
        if self.objective.unknown:
            return np.array([np.zeros(len(y)), np.ones(len(y))])
        predicted, favoured = self.predictions(matrix, self._place(index)[0]), self._favoured(index)
        if self.classes is not None:
            predicted, y = predicted[:, favoured], (y == favoured).astype(float)
        return np.array(self.objective.derivatives(predicted, y))

    def _growth(self, index: int, features: Features, schema: Schema) -> Growth:
        smoothed = sorted({features.attribute_of[each] for each in self.smoothed})
        boosting = replace(
            self.boosting,
            round=self._place(index)[0],
            towards=schema.classes[self._favoured(index)] if schema.classes else None,
            unit=self.objective.unit if self.objective.steepness == 1 else "score",
            smoothed=tuple(schema.names[at] for at in smoothed),
        )
        return Growth(
            "variance" if schema.is_regression else "gain",
            imported_from=self.name,
            min_leaf=self.min_leaf,
            boosting=boosting,
            tree_index=index,
            tree_count=len(self.trees),
        )

    def _with_class_weights(self, samples: Samples) -> Floats:
        if self.class_weight is None:
            return samples.weights
        from sklearn.utils.class_weight import compute_sample_weight

        return samples.weights * compute_sample_weight(self.class_weight, samples.outcomes)

    def _start(self, y: Array, weights: Floats) -> Floats:
        """Give the scores that predict the rows' mean, or their shares of the classes."""
        count = self.class_count
        sums = np.bincount(y, weights, count) if count else np.array([y @ weights])
        return self.objective.scores(sums[-len(self.base) :] / weights.sum())

    def _was_fitted_on(self, tree: Tree, covers: Floats, gains: Floats) -> bool:
        """Tell whether the tree's rows give what the library recorded, as far as chance allows."""
        assert tree.table is not None and tree.table.gradients is not None
        (gradients, hessians), entries = tree.table.gradients, tree.entries

        def sums(values: Floats) -> Floats:
            return tree.sum_up(np.bincount(entries.node, values[entries.row], len(gains)))

        if (share := self.row_share) < 1:
            deviation = np.sqrt(share * (1 - share) * sums(hessians**2))
            errors = np.abs(share * sums(hessians) - covers)
            return bool((errors <= 6 * deviation + hessians.max())[1:].all())
        # A gain is a difference of large terms, which a library may hold in single precision.
        terms = sums(np.abs(gradients)) ** 2 / np.maximum(sums(hessians), 1e-16)
        is_close = np.abs(winners_gains(tree) - gains) <= 1e-3 * np.abs(gains) + 1e-5 * terms
        return bool(is_close[tree.is_inner].all())


def winners_gains(tree: Tree) -> Floats:
    """Give the gain of each node's own split, or NaN."""
    return np.append(tree.best_scores.given_gain, np.nan)[tree.score_rows]


def _with_gains(tree: Tree, gains: Floats, has_losers: bool = True) -> Tree:
    """Give each node's winner its item of `gains`."""
    scores, boosting = tree.best_scores, tree.growth.boosting
    assert boosting is not None
    recorded, causes = np.where(tree.is_inner, gains, np.nan)[scores.node], boosting.approximations
    if has_losers:
        # The model's rounding is passed on to the losers, or one that ties would seem to lead.
        rounding = ratio(np.nan_to_num(recorded), np.nan_to_num(scores.given_gain))
        gain = scores.gain * np.where(np.abs(rounding - 1) < 1e-3, rounding, 1)[:, None]
        # A file may hide constraints, which are worth a mention only where some loser leads.
        if not (scores.gain > scores.given_gain[:, None] * (1 + TOLERANCE)).any():
            causes = tuple(each for each in causes if each != "other")
    else:
        is_winner = tree.stored.split[scores.node, None] == np.arange(scores.gain.shape[1])
        gain = np.where(is_winner, recorded[:, None], np.nan)
    boosting = replace(boosting, has_gradients=has_losers, approximations=causes)
    scores = replace(scores, gain=gain, given_gain=recorded)
    return replace(tree, best_scores=scores, growth=replace(tree.growth, boosting=boosting))
