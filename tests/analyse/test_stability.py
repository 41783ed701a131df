from collections import Counter

import numpy as np
import pytest
from pytest import approx

import treeviz
from tests.support.paths import TENNIS, WATERMELON
from tests.support.reference import Reference
from tests.support.tables import make, with_a_pattern
from treeviz.analyse.stability import resamples, win_shares


@pytest.mark.parametrize("criterion", ["gain", "gini"])
@pytest.mark.parametrize(("holes", "weighted"), [(0, False), (0.15, True)])
def test_it_agrees_with_a_plain_loop(criterion, holes, weighted):
    made = with_a_pattern(make(4, 30, 3, 1, 3, 2, holes, weighted), 2, 2)
    root = made.build(criterion=criterion).root
    reference = Reference(made.rows, made.numeric, criterion)
    for node in (root, max(root.children, key=lambda child: child.size)):
        wins = Counter()
        for weights in resamples(node, 7):
            drawn = {int(id) - 1: w for id, w in zip(node.ids, weights, strict=True) if w}
            tried = {name: reference.attempt(drawn, name) for name in node.gains}
            sign = -1 if criterion == "gini" else 1
            merits = {name: sign * each[1] for name, each in tried.items() if each[3]}
            best = [name for name in merits if merits[name] >= max(merits.values()) - 1e-9]
            wins.update({name: 0.01 / len(best) for name in best})
        assert win_shares([node], 7) == [approx({name: wins[name] for name in node.gains})]


@pytest.mark.parametrize("counts", [[1, 1, 1, 1], [40, 10, 30, 20]])
def test_a_resample_draws_as_many_samples_as_there_are(table, counts):
    rows = "".join(f"{a},{n},{y}\n" for a, n, y in zip("pqrs", counts, "uvuv", strict=True))
    root = treeviz.build(table("a,n,y\n" + rows), count="n").root
    drawn = np.array(list(resamples(root, 0)))
    assert (drawn.sum(axis=1) == sum(counts)).all() and (drawn == drawn.round()).all()
    assert drawn.mean(axis=0) == approx(counts, rel=0.25) and drawn.std(axis=0).min() > 0.5


class WindowsRandomState(np.random.RandomState):
    def multinomial(self, n, pvals):
        return super().multinomial(np.int32(n), pvals)


def test_billions_of_samples_are_resampled_where_counts_have_32_bits(table, monkeypatch):
    monkeypatch.setattr(np.random, "RandomState", WindowsRandomState)
    counts = [1_600_000_000, 900_000_000, 4]
    rows = "".join(f"{a},{n},{y}\n" for a, n, y in zip("pqr", counts, "uvu", strict=True))
    root = treeviz.build(table("a,n,y\n" + rows), count="n").root
    drawn = np.array(list(resamples(root, 0)))
    assert drawn.sum(axis=1) == approx(sum(counts), rel=1e-3)
    assert drawn.mean(axis=0) == approx(counts, rel=1e-4, abs=1)
    assert drawn[:, 2].std() == approx(2, rel=0.25)


def test_texture_wins_the_watermelon_root_about_half_the_time():
    shares = win_shares([treeviz.build(WATERMELON).root])[0]
    assert 0.35 < shares["纹理"] < 0.65 and sum(shares.values()) == approx(1)


def test_the_trees_own_limits_hold():
    assert sum(win_shares([treeviz.build(TENNIS, min_leaf=8).root])[0].values()) == 0
    forced = win_shares([treeviz.build(TENNIS, root="Temperature").root])[0]
    assert forced == win_shares([treeviz.build(TENNIS).root])[0]
