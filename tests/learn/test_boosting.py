"""The gain of a boosted tree's candidates, against brute force."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from pytest import approx

from tests.support.tables import make
from treeviz.learn.learner import learn
from treeviz.tree.growth import Boosting


def best_gain(values, is_numeric, g, h, boosting, min_leaf):
    def worth(rows):
        return max(abs(g[rows].sum()) - boosting.l1, 0) ** 2 / (h[rows].sum() + boosting.l2)

    missing = np.isnan(values) if is_numeric else values < 0
    known = np.unique(values[~missing])
    sets = [known[:size] for size in range(1, len(known))]
    if not is_numeric:
        sets = [each for size in range(1, len(known)) for each in combinations(known, size)]
    lefts = [np.isin(values, each) | side for each in sets for side in (missing, False)]
    gains = [
        worth(left) + worth(~left) - worth(slice(None))
        for left in lefts
        if min(h[left].sum(), h[~left].sum()) >= boosting.least_hessian
        and min(left.sum(), (~left).sum()) >= min_leaf
    ]
    return max([0, *gains])


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("holes", [0, 0.2])
@pytest.mark.parametrize("boosting", [Boosting(), Boosting(1, 0.5, 2), Boosting(3)])
@pytest.mark.parametrize("min_leaf", [0, 25])
def test_every_candidates_gain_is_the_best_of_all(classes, holes, boosting, min_leaf):
    plain = make(2, 90, 2, 2, 4, classes, holes).build(max_depth=0, splits="binary")
    random = np.random.default_rng(0)
    g, h = random.normal(size=90), random.uniform(0.01, 0.25, 90)
    table = replace(plain.table, gradients=np.array([g, h]))
    gains = learn(table, replace(plain.growth, boosting=boosting, min_leaf=min_leaf)).root.gains
    for at, name in enumerate(table.schema.names):
        is_numeric = table.schema.is_numeric[at]
        best = best_gain(table.column(at), is_numeric, g, h, boosting, min_leaf * is_numeric)
        # Like the libraries, it tries the categories only in order of G / H.
        is_exact = is_numeric or (boosting == Boosting() and not holes and not min_leaf)
        assert gains[name] == approx(best) if is_exact else 0 < gains[name] <= best + 1e-9
