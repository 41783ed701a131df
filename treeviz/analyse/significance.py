"""Intervals and tests tell what chance alone could do to a rate or a mean."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from treeviz.base.segments import Flags, Floats, Ints, ratio
from treeviz.tree.records import Records

_LEVEL = 0.05
_Z = NormalDist().inv_cdf(1 - _LEVEL / 2)
# Student's t at that level, by degrees of freedom. Its logarithm is nearly straight in 1 / df.
_T = {np.inf: _Z, 30: 2.0423, 15: 2.1314, 10: 2.2281, 7: 2.3646, 5: 2.5706, 4: 2.7764}
_T |= {3: 3.1824, 2: 4.3027, 1: 12.7062}


@dataclass(frozen=True, eq=False)
class Means(Records):
    """Each group has a mean, and a rate is the mean of ones and zeros. An empty group has 0."""

    mean: Floats
    variance: Floats
    count: Floats
    """So many unweighted samples would give a mean that is as precise."""
    weight: Floats
    n_samples: Floats

    @classmethod
    def of(cls, groups: Ints, size: int, values: Floats, weights: Floats, each: Floats) -> "Means":
        """`each` is the weight of one of the samples that a value stands for."""

        def means(amounts: Floats) -> Floats:
            return ratio(np.bincount(groups, weights * amounts, size), total)

        total = np.bincount(groups, weights, size).astype(float)
        # Measuring from one of its own values leaves a constant group with no variance at all.
        origin = np.zeros(size)
        origin[groups] = values
        mean = origin + means(values - origin[groups])
        squares = np.square(values - mean[groups])
        variance = means(squares)
        typical = np.where(variance > 0, ratio(means(squares * each), variance), means(each))
        n_samples = np.bincount(groups, weights / each, size).astype(float)
        return cls(mean, variance, ratio(total, typical), total, n_samples)

    @classmethod
    def of_shares(cls, groups: Ints, size: int, weights: Floats, each: Floats) -> "Means":
        """A group's share is the rate, among all the values, of being in it."""
        own, total = cls.of(groups, size, np.ones(len(groups)), weights, each), weights.sum()
        share, inside = own.weight / total, np.bincount(groups, weights * each, size) / total
        variance = np.maximum(share * (1 - share), 0)
        squares = inside * np.square(1 - share) + (inside.sum() - inside) * np.square(share)
        typical = np.where(variance > 1e-12, ratio(squares, variance), inside.sum())
        return cls(share, variance, total / typical, own.weight, own.n_samples)

    @property
    def known(self) -> Floats:
        """Give the means, with NaN for an empty group."""
        return np.where(self.weight > 0, self.mean, np.nan)

    def wilson_interval(self) -> tuple[Floats, Floats]:
        """Wilson's interval for a rate holds even where a group has no positives."""
        count = np.where(self.count > 0, self.count, np.nan)
        centre = count * self.mean + _Z**2 / 2
        reach = _Z * np.sqrt(count * self.variance + _Z**2 / 4)
        low, high = np.clip(np.stack([centre - reach, centre + reach]) / (count + _Z**2), 0, 1)
        return low, high

    def t_interval(self) -> tuple[Floats, Floats]:
        """Student's interval for a mean is NaN with fewer than two samples."""
        freedom = np.where(self.count.round(6) >= 2, self.count - 1, np.nan)
        t = np.exp(np.interp(1 / freedom, 1 / np.array(list(_T)), np.log(list(_T.values()))))
        reach = t * np.sqrt(self.variance / freedom)
        return self.mean - reach, self.mean + reach


def rate_distances(then: Means, now: Means) -> Floats:
    """The G-test gives each change in a rate as a z-score. It suits small counts."""
    pooled = ratio(then.count * then.mean + now.count * now.mean, then.count + now.count)
    g = np.zeros(len(pooled))
    for side in (then, now):
        for seen, expected in ((side.mean, pooled), (1 - side.mean, 1 - pooled)):
            times = ratio(seen, expected)
            g += 2 * side.count * seen * np.log(np.where(times > 0, times, 1))
    return np.where((then.count > 0) & (now.count > 0), np.sqrt(np.maximum(g, 0)), np.nan)


def mean_distances(then: Means, now: Means) -> Floats:
    """Student's t-test gives each change in a mean as a z-score."""
    count = then.count + now.count
    freedom = np.where((then.count > 0) & (now.count > 0) & (count >= 3), count - 2, np.nan)
    within = then.count * then.variance + now.count * now.variance
    between = np.square(now.mean - then.mean) * ratio(then.count * now.count, count)
    explained = np.where((within == 0) & (between > 0), np.inf, ratio(between, within))
    # Wallace (1959) gives the z that is as rare as this t.
    return (8 * freedom + 1) / (8 * freedom + 3) * np.sqrt(freedom * np.log1p(explained))


def beyond_chance(distances: Floats) -> Flags:
    """Bonferroni's rule shares the level among all the tests. NaN stands for no test."""
    tests = max(int(np.count_nonzero(~np.isnan(distances))), 1)
    return distances > NormalDist().inv_cdf(1 - _LEVEL / 2 / tests)
