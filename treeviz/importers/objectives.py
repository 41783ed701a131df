"""An objective says what a boosted model's scores stand for, and what each tree is fitted to."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from treeviz.base.segments import Floats

Derivatives = Callable[[Floats, Floats], tuple[Floats, Floats]]
"""These take each row's prediction and target, and give its gradient and hessian by the score.

For classes, the prediction is the probability of the tree's class, and the target is 1 or 0.
"""


@dataclass(frozen=True)
class Objective:
    unit: Literal["log-odds", "score", "log", "target"]
    derivatives: Derivatives | None = None
    """These are None where they are not known, and then no losers are shown."""
    steepness: float = 1.0
    """Log-odds are the score times this."""
    why_no_losers: str = ""
    """The user is told this where there are no derivatives."""

    def without_gradients(self, why: str) -> "Objective":
        return replace(self, derivatives=None, why_no_losers=why)

    def predictions(self, scores: Floats) -> Floats:
        """Turn rows x scores into probabilities or numbers, in the same shape."""
        if self.unit == "log-odds":
            return np.exp(-np.logaddexp(0, -self.steepness * scores))
        if self.unit == "score" and scores.shape[1] > 1:
            odds = np.exp(scores - scores.max(axis=1, keepdims=True))
            return odds / odds.sum(axis=1, keepdims=True)
        return np.exp(scores) if self.unit == "log" else scores


def squared_error(predicted: Floats, y: Floats) -> tuple[Floats, Floats]:
    return predicted - y, np.ones(len(y))


def log_loss(predicted: Floats, y: Floats, factor: float = 1) -> tuple[Floats, Floats]:
    """With many classes, some libraries multiply the hessian by a `factor`."""
    return predicted - y, factor * predicted * (1 - predicted)


def poisson(predicted: Floats, y: Floats, factor: float = 1) -> tuple[Floats, Floats]:
    return predicted - y, factor * predicted


def tweedie(predicted: Floats, y: Floats, power: float) -> tuple[Floats, Floats]:
    """A power of 2 gives the gamma deviance."""
    observed, expected = y * predicted ** (1 - power), predicted ** (2 - power)
    return expected - observed, (2 - power) * expected - (1 - power) * observed
