"""Intervals and tests on plain arrays.

Every pooled score is a ratio of sums: a mean is sum(score) / sum(1), and word accuracy is
sum(100 (N - S - D - I)) / sum(N). So one estimator serves means, gains and differences.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri, stdtr, stdtrit

Floats = NDArray[np.float64]
Codes = NDArray[np.intp]
Flags = NDArray[np.bool_]

ALPHA = 0.05


@dataclass(frozen=True)
class Estimate:
    """A value, its 95% interval, and the two-sided p for a true value of 0. Each (..., groups)."""

    value: Floats
    low: Floats
    high: Floats
    p: Floats


def group_sums(values: Floats | Flags, groups: Codes, n_groups: int) -> Floats:
    """Sum (..., rows) into (..., n_groups). A NaN spoils its own group only."""
    lines = values.reshape(int(np.prod(values.shape[:-1])), len(groups))
    sums = np.array([np.bincount(groups, line, n_groups) for line in lines], dtype=float)
    return sums.reshape(*values.shape[:-1], n_groups)


def estimate(
    values: Floats, weights: Floats, clusters: Codes, groups: Codes, n_groups: int
) -> Estimate:
    """sum(values) / sum(weights) in each group, by a leave-one-cluster-out jackknife.

    The interval is Student's t with one degree of freedom fewer than the group has clusters.
    A group that holds a NaN gets NaN, and a group of one cluster gets no interval.

    Parameters
    ----------
    values : (..., rows)
    weights : (rows,)
    clusters : (rows,) codes from 0. Rows of one cluster may be correlated in any way. With a
        second column, of seeds, what these add to the variance is added too (Cameron, Gelbach and
        Miller, 2011), weighted by the seeds' own t, since they are few (Banerjee, 1961).
    groups : (rows,) codes from 0 to n_groups - 1
    """

    def jackknife(codes: Codes) -> tuple[Floats, Floats, Floats]:
        return _jackknife(values, weights, codes, groups, n_groups)

    with np.errstate(divide="ignore", invalid="ignore"):
        value, variance, n = jackknife(clusters if clusters.ndim == 1 else clusters[:, 0])
        if clusters.ndim == 2:
            _, between_seeds, seeds = jackknife(clusters[:, 1])
            _, counted_twice, _ = jackknife(
                np.unique(clusters, axis=0, return_inverse=True)[1].ravel()
            )
            doubt = stdtrit(seeds - 1, 1 - ALPHA / 2) / stdtrit(n - 1, 1 - ALPHA / 2)
            variance = variance + np.fmax((between_seeds - counted_twice) * doubt**2, 0)
        error = np.sqrt(variance)
        p = 2 * stdtr(n - 1, -np.abs(value) / error)
        # Where all clusters agree exactly, as word counts can, t is infinite: use the sign test.
        agree = error <= 1e-12 * np.abs(value)
        p = np.where(agree, np.where(value == 0, 1, 2 ** (1 - n)), p)
        half = stdtrit(n - 1, 1 - ALPHA / 2) * error
        return Estimate(value, value - half, value + half, p)


def _jackknife(
    values: Floats, weights: Floats, clusters: Codes, groups: Codes, n_groups: int
) -> tuple[Floats, Floats, Floats]:
    """Each group's ratio, its variance, and its number of clusters, which is NaN under two."""
    stride = clusters.max(initial=0) + 1
    cells, cell_of_row = np.unique(groups * stride + clusters, return_inverse=True)
    group = cells // stride
    top, bottom = (group_sums(x, cell_of_row, len(cells)) for x in (values, weights))
    top_sum, bottom_sum = (group_sums(x, group, n_groups) for x in (top, bottom))
    n = np.bincount(group, minlength=n_groups).astype(float)
    n[n < 2] = np.nan
    without = (top_sum[..., group] - top) / (bottom_sum[group] - bottom)
    spread = without - (group_sums(without, group, n_groups) / n)[..., group]
    return top_sum / bottom_sum, (n - 1) / n * group_sums(spread**2, group, n_groups), n


def wilson(share: Floats, trials: Floats) -> tuple[Floats, Floats]:
    """Wilson's 95% interval for a share of independent trials."""
    z2 = ndtri(1 - ALPHA / 2) ** 2
    with np.errstate(divide="ignore", invalid="ignore"):
        centre = trials * share + z2 / 2
        half = np.sqrt(z2 * (trials * share * (1 - share) + z2 / 4))
    return (centre - half) / (trials + z2), (centre + half) / (trials + z2)


def holm(p: Floats) -> Floats:
    """Holm's adjusted p-values for one family of tests. A NaN is no test, and stays NaN."""
    order = np.argsort(p)[: np.count_nonzero(~np.isnan(p))]
    adjusted = np.full(len(p), np.nan)
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1))
    return adjusted.clip(max=1)
