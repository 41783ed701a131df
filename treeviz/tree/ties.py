"""These rules say when scores and weights count as equal, and what comes first if they do."""

from collections.abc import Sequence

import numpy as np

from treeviz.base.segments import Flags, Floats, Ints

# The order of a sum changes its last digits, so equal scores are only nearly equal.
TOLERANCE = 1e-9
# C4.5 compares weights and scores more loosely, and its trees depend on that.
C45_TOLERANCE = 1e-6


def variance_tolerance(mean: Floats, variance: Floats) -> Floats:
    """The tolerance is relative to the variance, and no finer than the targets' last digit."""
    return TOLERANCE * variance + 2 * np.spacing(np.abs(mean)) * np.sqrt(variance)


def preference(names: list[str], prefer: tuple[str, ...]) -> Ints:
    """List the attributes in the order that wins ties: those preferred, then from the left."""
    first = [names.index(name) for name in dict.fromkeys(prefer)]
    return np.array(first + sorted(set(range(len(names))) - set(first)))


def ranked(
    merit: list[float], order: Sequence[int] | None = None, tolerance: float = TOLERANCE
) -> list[int]:
    """Sort the indices in `order`, or else all, best first. Those that tie keep their order."""
    order = range(len(merit)) if order is None else order
    level, top = {}, np.inf
    for attribute in sorted(order, key=merit.__getitem__, reverse=True):
        top = top if merit[attribute] >= top - tolerance else merit[attribute]
        level[attribute] = -top
    return sorted(order, key=level.__getitem__)


def reaches(weights: Floats, least: Floats | float) -> Flags:
    """Tell whether weights that were added up from fractions come to a limit."""
    return weights >= least - C45_TOLERANCE * np.minimum(least, 1)
