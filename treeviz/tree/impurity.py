"""An impurity is the entropy, the Gini index or the variance.

    Ent(D) = -Σ p log2 p, over the share p of each class in D

The learner works with *weighted impurity*: a set's weight times its impurity. Those of a split's
branches simply add up, and each needs only the set's weight and a sum of one term per class.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from treeviz.base.segments import Array, Floats, ratio

_TINY = np.finfo(float).tiny


def x_log_x(weights: Array) -> Floats:
    """Give w log2 w, which is 0 where w is."""
    terms = np.maximum(weights, _TINY)
    np.log2(terms, out=terms)
    terms *= weights
    return terms


def weighted_entropy(weight: Array, terms: Array) -> Floats:
    """W × Ent = -W Σ (w/W) log2 (w/W) = W log2 W - Σ w log2 w, over the classes' weights w."""
    return x_log_x(weight) - terms


def weighted_gini(weight: Array, terms: Array) -> Floats:
    """W × Gini = W (1 - Σ (w/W)²) = W - Σ w² / W."""
    return weight - terms / np.maximum(weight, _TINY)


def weighted_variance(weight: Array, terms: Array) -> Floats:
    """W × Var = Σ w y² - (Σ w y)² / W, without the first sum, which no split changes."""
    return terms / -np.maximum(weight, _TINY)


class Impurity(NamedTuple):
    name: str
    term: Callable[[Array], Array]
    """The terms are summed. Each is a function of a class's weight, or of the one sum Σ w y."""
    weighted: Callable[[Array, Array], Floats]

    def of(self, class_weights: Floats) -> float:
        """Give the impurity of one set: the entropy of weights 9 and 5 is 0.940."""
        weight, terms = class_weights.sum(keepdims=True), self.term(class_weights).sum()
        return max(ratio(self.weighted(weight, np.array([terms])), weight).item(), 0.0)


def boosting_loss(l1: float, l2: float, unit: float) -> Impurity:
    """The loss is -G² / (H + λ), for sums of gradients G, in `unit`s, and of hessians H."""

    def term(gradients: Array) -> Array:
        return np.square(np.maximum(np.abs(gradients) * unit - l1, 0))

    return Impurity(
        "boosting", term, lambda hessians, terms: weighted_variance(hessians + l2, terms)
    )


ENTROPY = Impurity("entropy", x_log_x, weighted_entropy)
GINI = Impurity("gini", np.square, weighted_gini)
VARIANCE = Impurity("variance", np.square, weighted_variance)
IMPURITIES = {each.name: each for each in (ENTROPY, GINI, VARIANCE)}
