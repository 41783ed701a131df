"""Entropy, the Gini index and variance, in a form that adds up.

A set's *mass* is its weight times its impurity. Masses of branches add, and a mass needs only the
set's weight and a sum of one term per class, so no table of shares is ever built.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from treeviz.base.segments import Array, Floats, ratio

_TINY = np.finfo(float).tiny


def x_log_x(weights: Array) -> Floats:
    terms = np.maximum(weights, _TINY)
    np.log2(terms, out=terms)
    terms *= weights
    return terms


@dataclass(frozen=True)
class Impurity:
    term: Callable[[Array], Array]
    mass: Callable[[Array, Array], Floats]
    """From a set's weight and the sum of its classes' terms."""

    def of(self, class_weights: Floats) -> Floats:
        """The impurity of each set of class weights along the last axis."""
        weight = class_weights.sum(axis=-1, keepdims=True)
        terms = self.term(class_weights).sum(axis=-1, keepdims=True)
        return np.maximum(ratio(self.mass(weight, terms), weight), 0)[..., 0]


# W · -Σ (w/W) log2 (w/W)  =  W log2 W - Σ w log2 w
ENTROPY = Impurity(x_log_x, lambda weight, terms: x_log_x(weight) - terms)
# W · (1 - Σ (w/W)²)  =  W - Σ w² / W
GINI = Impurity(np.square, lambda weight, terms: weight - ratio(terms, weight))
# Here the one "class weight" is the sum of w·y.  W · variance  =  Σ w y² - (Σ w y)² / W, and the
# first term is left out, since no split changes it.
VARIANCE = Impurity(np.square, lambda weight, terms: -ratio(terms, weight))
IMPURITIES = {"entropy": ENTROPY, "gini": GINI, "variance": VARIANCE}
