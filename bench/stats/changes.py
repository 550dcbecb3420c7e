"""Which of many paired differences are real, with one 5% budget of false alarms for them all."""

import numpy as np
from numpy.typing import NDArray

from bench.stats.intervals import ALPHA, Flags, Floats, holm

#: Most real changes touch every condition, and the pooled tests are few and the least noisy.
#: An even split would spend nearly everything on the many tests of single conditions.
POOLED_SHARE = 0.8


def _adjusted(p: Floats, toward: Flags, pooled: Flags) -> Floats:
    """Adjusted one-sided p-values: the chance that any falls under ALPHA by luck is at most ALPHA.

    The pooled tests and the others are two families, each with Holm's correction and its share.

    Parameters
    ----------
    p : (tests,) two-sided, NaN for no test
    toward : (tests,) whether the difference points the way that is being tested
    pooled : (tests,) whether the test is over all conditions
    """
    one_sided = np.where(toward, p / 2, 1 - p / 2)
    adjusted = np.empty(len(p))
    for family, share in (pooled, POOLED_SHARE), (~pooled, 1 - POOLED_SHARE):
        adjusted[family] = holm(one_sided[family]) / share
    return adjusted.clip(max=1)


def directions(
    gain: Floats, movement: Floats, p: Floats, min_effect: Floats, pooled: Flags
) -> tuple[NDArray[np.str_], Floats]:
    """Better, worse or unchanged for each test, and its adjusted p. All arrays are (tests,).

    `gain` is the difference with more as better, and `movement` the mean size of the rows'
    differences. Where that is under `min_effect`, no choice of signs could give a verdict, so
    the test takes none of the budget: systems that did not change do not hide one that did.
    """
    p = np.where((movement >= min_effect) & (movement > 0), p, np.nan)
    adjusted = np.where(gain < 0, _adjusted(p, gain < 0, pooled), _adjusted(p, gain > 0, pooled))
    real = (adjusted < ALPHA) & (np.abs(gain) >= min_effect)
    return np.select([real & (gain < 0), real], ["worse", "better"], "unchanged"), adjusted
