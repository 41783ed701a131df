"""The tie rule: which candidates lead, and which of them wins."""

import numpy as np

from treeviz.base.segments import Flags, Floats, Ints
from treeviz.options.learning import Criterion

# The order of a sum changes its last digits, so equal scores are only nearly equal.
TOLERANCE = 1e-9


def merits(scores: Floats, criterion: Criterion) -> Floats:
    """Scores turned so that higher is better."""
    return -scores if criterion == "gini" else scores


def average_gain(gains: Floats, separates: Flags) -> Floats:
    total = np.where(separates, gains, 0).sum(axis=-1, keepdims=True)
    return total / np.maximum(separates.sum(axis=-1, keepdims=True), 1)


def eligible(gains: Floats, separates: Flags, criterion: Criterion) -> Flags:
    if criterion != "gain-ratio":
        return separates
    return separates & (gains >= average_gain(gains, separates) - TOLERANCE)


def leaders(merit: Floats, is_eligible: Flags) -> Flags:
    """Along the last axis: the eligible candidates that tie for the best."""
    contending = np.where(is_eligible, merit, -np.inf)
    return is_eligible & (contending >= contending.max(axis=-1, keepdims=True) - TOLERANCE)


def preference(names: list[str], prefer: tuple[str, ...]) -> Ints:
    """Attributes in the order that wins ties: those preferred, then from the left."""
    first = [names.index(name) for name in dict.fromkeys(prefer)]
    return np.array(first + sorted(set(range(len(names))) - set(first)))


def winners(leading: Flags, order: Ints) -> Ints:
    """Each node's winning attribute, or -1 where none is eligible."""
    return np.where(leading.any(axis=-1), order[leading[..., order].argmax(axis=-1)], -1)


def ranked(merit: list[float], order: list[int]) -> list[int]:
    """The attributes in `order`, best first; those that tie keep that order."""
    level, top = {}, np.inf
    for attribute in sorted(order, key=merit.__getitem__, reverse=True):
        top = top if merit[attribute] >= top - TOLERANCE else merit[attribute]
        level[attribute] = -top
    return sorted(order, key=level.__getitem__)
