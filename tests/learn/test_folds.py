import numpy as np
from pytest import approx

import treeviz
from treeviz.learn.folds import Folds


class WindowsRandomState(np.random.RandomState):
    def binomial(self, n, p):
        nine_deviations = 9 * np.sqrt(n * p * (1 - p))
        assert nine_deviations.max() ** 2 < 2**31
        return super().binomial(n, p)


def test_billions_of_samples_are_dealt_where_counts_have_32_bits(table, monkeypatch):
    monkeypatch.setattr(np.random, "RandomState", WindowsRandomState)
    samples = treeviz.build(table("a,n,y\np,1950000000,u\nq,30000000,v\n"), count="n").samples
    held = Folds.of(samples, samples.weights, 5, 0).held_out
    assert np.bincount(held.row, held.weight).tolist() == [1_950_000_000, 30_000_000]
    assert held.weight == approx([390_000_000, 6_000_000] * 5, rel=0.01)
