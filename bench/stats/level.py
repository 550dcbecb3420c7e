"""Telling a better denoiser from a quieter one.

SegSNR and word accuracy move with the volume alone. They are reported as they are defined, and
each row is also scored at a matched level. A difference that is gone there is not called better.
"""

import numpy as np

from bench.stats.intervals import ALPHA, Flags, Floats

DEPENDS_ON_LEVEL = "depends on level"
_ROUNDING = 1e-4


def depends_on_level(
    difference: Floats, matched: Floats, matched_p: Floats, min_effect: Floats | float
) -> Flags:
    """Whether a difference fails to hold at matched levels. It does hold where those are unknown.

    To hold, it must be significant there, and reach the least effect or half of its own size.
    """
    needed = np.maximum(np.minimum(min_effect, np.abs(difference) / 2), _ROUNDING)
    holds = (np.sign(difference) * matched >= needed) & ~(matched_p >= ALPHA)
    return np.asarray(~holds & ~np.isnan(matched))
