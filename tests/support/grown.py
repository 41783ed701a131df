"""Trees of real tables, each grown once for all the tests that draw it."""

from functools import cache

import treeviz

_TARGETS = {"titanic": "Survived", "carseats": "Sales", "hitters": "LogSalary"}
# Choosing alpha for these by cross-validation would take longer than all their figures.
_ALPHAS = {"adult": 0.0003, "nursery": 0.0001}


def grown(path, algorithm="id3"):
    return _grown(path, algorithm)


@cache
def _grown(path, algorithm):
    alpha = _ALPHAS.get(path.stem) if algorithm == "cart" else None
    return treeviz.build(path, target=_TARGETS.get(path.stem), algorithm=algorithm, alpha=alpha)
